//! What a collider with variants, and its body, must satisfy.

use super::{Check, Planar, Problem, Range, require, shapes};
use crate::{Body, BodyKind, Collider, Variant};

const MOST_VARIANTS: usize = 1 << 16;

fn variant(collider: &Collider, own: &Variant, planar: Planar) -> Check {
    planar
        .shape(own.shape.name())
        .and_then(|()| super::shape(&own.shape))
        .and_then(|()| shapes::movable(&own.shape))?;
    own.mass.into_iter().try_for_each(|mass| Range::Mass.number("mass", mass))?;
    own.visuals.iter().try_for_each(super::visual)?;
    super::collider(&collider.as_variant(own, planar.0), Some(BodyKind::Dynamic), planar)
}

pub(super) fn check(collider: &Collider, parent: Option<BodyKind>, planar: Planar) -> Check {
    let Some(variants) = &collider.variants else { return Ok(()) };
    let count = format!("a list of {}", variants.len());
    require(
        (1..=MOST_VARIANTS).contains(&variants.len()),
        "variant",
        format_args!("{count}"),
        "it must have 1 to 65,536",
    )?;
    require(parent.is_some(), "variant", format_args!("{count}"), "only a collider on a body has variants")?;
    for (place, own) in variants.iter().enumerate() {
        let named = |problem: Problem| format!("{}", problem.of(super::label("variant", own.name.as_deref(), place)));
        variant(collider, own, planar)
            .map_err(|problem| Problem::new("variant", format_args!("{count}"), &named(problem)))?;
    }
    let first = (&variants[0].shape, variants[0].position, variants[0].rotation);
    let reason = "a collider with variants has the shape and the pose of each, so set theirs";
    require(first == (&collider.shape, collider.position, collider.rotation), "position", format_args!("set"), reason)
}

pub(crate) fn varied_body(body: &Body, colliders: &[&Collider]) -> Check {
    let mut varied = colliders.iter().filter(|own| own.variants.is_some());
    let Some(first) = varied.next() else { return Ok(()) };
    require(
        varied.next().is_none(),
        "collider",
        format_args!("varied twice"),
        "only one of a body's may have variants",
    )?;
    let has_masses = first.variants().iter().any(|own| own.mass.is_some());
    require(!has_masses || body.mass.is_none(), "mass", format_args!("set"), "it would replace its variants' masses")
}
