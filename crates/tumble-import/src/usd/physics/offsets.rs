//! The offsets of a particle system: completed and mended as PhysX does, and then brought into a scene's ranges.

use crate::report::Error;
use crate::usd::prim::Prim;
use tumble_scene::ParticleSystem;

const RESOLUTION: &str = "particleContactOffset";
/// PhysX raises a contact offset to this many times a rest offset that reaches it.
const LEAST_RATIO: f32 = 1.01;
/// A scene's range for the radius of a particle, over the particle contact offset.
const LEAST_RADIUS: f32 = 0.25;
const MOST_FLUID_RADIUS: f32 = 0.99;
/// What a rest offset of 0 becomes, over the particle contact offset.
const LEAST_REST: f32 = 0.01;

/// The kinds of particle that a system has.
#[derive(Clone, Copy, Default)]
pub struct Phases {
    pub solid: bool,
    pub fluid: bool,
}

pub fn read(prim: Prim, phases: Phases, length_unit: f32, system: &mut ParticleSystem) -> Result<(), Error> {
    // One that is negative or infinite follows from the particle contact offset.
    let given = |name| Ok::<_, Error>(prim.number(name)?.map(|own| own as f32).filter(|own| (0.0..1e9).contains(own)));
    system.particle_contact_offset = given(RESOLUTION)?.filter(|&offset| offset > 0.0);
    (system.contact_offset, system.rest_offset) = (given("contactOffset")?, given("restOffset")?);
    (system.solid_rest_offset, system.fluid_rest_offset) = (given("solidRestOffset")?, given("fluidRestOffset")?);
    let asked = system.offsets(length_unit);
    let mut own = asked;
    if own.rest == 0.0 {
        own.rest = LEAST_REST * own.particle_contact;
        prim.warn("restOffset", format!("restOffset is 0; it is raised to {}", own.rest));
    }
    if own.contact <= own.rest {
        own.contact = LEAST_RATIO * own.rest;
    }
    if own.particle_contact <= own.solid_rest.max(own.fluid_rest) {
        own.particle_contact = LEAST_RATIO * own.solid_rest.max(own.fluid_rest);
    }

    // The radii that are in use give the particles their size and mass, so the particle contact offset yields first.
    let [solid, fluid] = [(phases.solid, own.solid_rest), (phases.fluid, own.fluid_rest)]
        .map(|(is_used, radius)| Some(radius).filter(|&radius| is_used && radius > 0.0));
    let most = solid.into_iter().chain(fluid).fold(f32::INFINITY, f32::min) / LEAST_RADIUS;
    let least = solid.unwrap_or(0.0).max(fluid.map_or(0.0, |radius| (radius / MOST_FLUID_RADIUS).next_up()));
    let in_physx = own.particle_contact;
    own.particle_contact = in_physx.min(most).max(least);
    if own.particle_contact < in_physx {
        let reason = "which is over 4 times a particle's radius";
        prim.warn(
            RESOLUTION,
            format!("{RESOLUTION} is {in_physx}, {reason}; it is lowered to {}", own.particle_contact),
        );
    }
    for (name, is_used, radius, most) in [
        ("solidRestOffset", phases.solid, &mut own.solid_rest, 1.0),
        ("fluidRestOffset", phases.fluid, &mut own.fluid_rest, MOST_FLUID_RADIUS),
    ] {
        let fitting = radius.clamp(LEAST_RADIUS * own.particle_contact, most * own.particle_contact);
        if is_used && fitting > *radius {
            prim.warn(name, format!("{name} is {radius}; it is raised to {fitting}, a quarter of {RESOLUTION}"));
        }
        *radius = fitting;
    }
    if own != asked {
        system.particle_contact_offset = Some(own.particle_contact);
        (system.contact_offset, system.rest_offset) = (Some(own.contact), Some(own.rest));
        (system.solid_rest_offset, system.fluid_rest_offset) = (Some(own.solid_rest), Some(own.fluid_rest));
    }
    Ok(())
}
