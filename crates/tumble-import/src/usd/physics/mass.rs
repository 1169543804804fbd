//! Mass properties: a mass wins over a density, a body's mass over its colliders', and a collider's density over its
//! body's and its material's.

use super::{Builder, Rigid};
use crate::report::Error;
use crate::usd::prim::{Prim, unit_quaternion};
use glam::{DMat3, DQuat, DVec3};
use std::collections::HashMap;
use tumble_scene::internal::{Pose, Solid, turned};
use tumble_scene::{BodyKind, ColliderHandle};

const INERTIA: &str = "physics:diagonalInertia";
/// In kg/m³.
const WATER: f64 = 1000.0;
/// A body with a mass and no shape turns like a ball of this radius, in metres.
const BARE_RADIUS: f64 = 0.1;
/// What a moment that is not positive becomes, as a share of the largest.
const LEAST_MOMENT: f64 = 1e-6;
/// Products of inertia that are less than this share of the largest moment come from rounding.
const ROUNDING: f64 = 1e-6;

/// What `PhysicsMassAPI` says on one prim, in the rigid frame of its body.
#[derive(Clone, Copy, Default)]
pub struct Given {
    pub mass: Option<f64>,
    pub density: Option<f64>,
    center: Option<DVec3>,
    moments: Option<DVec3>,
    /// In the prim's own frame, which is turned by `frame`.
    axes: Option<DQuat>,
    frame: DQuat,
}

/// The principal axes of a tensor, in the order that USD pairs with X, Y and Z. Jacobi's method gives that order if
/// each step removes the largest product of inertia, by the smaller of the two turns that do.
fn principal_axes(inertia: DMat3) -> DQuat {
    const STEPS: usize = 24;
    let mut axes = DQuat::IDENTITY;
    for _ in 0..STEPS {
        let own = turned(inertia, axes.inverse());
        let products = DVec3::new(own.y_axis.z, own.z_axis.x, own.x_axis.y);
        let (about, moments) = (products.abs().max_position(), own.diagonal());
        if products[about].abs() <= ROUNDING * moments.max_element() {
            break;
        }
        let angle = 0.5 * (2.0 * products[about] / (moments[(about + 1) % 3] - moments[(about + 2) % 3])).atan();
        axes *= DQuat::from_axis_angle(DVec3::AXES[about], angle);
    }
    axes
}

impl Given {
    fn is_explicit(self) -> bool {
        self.center.is_some() || self.moments.is_some() || self.axes.is_some()
    }

    /// With the mass and the centre that are given.
    fn weighed(self, shaped: Solid) -> Solid {
        let solid = self.mass.map_or(shaped, |mass| Solid { mass, ..shaped.times(mass / shaped.mass) });
        let center = self.center.unwrap_or(solid.center);
        Solid { center, inertia: solid.inertia_about(center), ..solid }
    }

    /// The principal axes turn the moments, or else the shape's own inertia.
    fn applied_to_collider(self, shaped: Solid) -> Solid {
        let axes = self.frame * self.axes.unwrap_or_default();
        let solid = self.weighed(Solid { inertia: turned(shaped.inertia, axes * self.frame.inverse()), ..shaped });
        Solid { inertia: self.moments.map_or(solid.inertia, |own| turned(DMat3::from_diagonal(own), axes)), ..solid }
    }

    /// The moments and the principal axes each replace those of the colliders. A body that gives its mass, its
    /// centre and its moments takes nothing from them.
    fn applied_to_body(self, shaped: Solid) -> Solid {
        let solid = self.weighed(shaped);
        if self.moments.is_none() && self.axes.is_none() {
            return solid;
        }
        let is_complete = self.mass.is_some() && self.center.is_some() && self.moments.is_some();
        let axes = if is_complete { DQuat::IDENTITY } else { principal_axes(solid.inertia) };
        let moments = self.moments.unwrap_or(turned(solid.inertia, axes.inverse()).diagonal());
        Solid { inertia: turned(DMat3::from_diagonal(moments), self.axes.unwrap_or(axes)), ..solid }
    }
}

impl<'a> Builder<'a> {
    /// Only the mass and the density.
    pub fn given_amount(&self, prim: Prim) -> Result<Given, Error> {
        let read = |name| Ok::<_, Error>(prim.positive(name)?.map(|amount| amount * self.kilograms));
        match prim.has("PhysicsMassAPI") {
            true => Ok(Given { mass: read("physics:mass")?, density: read("physics:density")?, ..Given::default() }),
            false => Ok(Given::default()),
        }
    }

    /// In the frame of a body, which the prim is or belongs to.
    fn given(&self, prim: Prim, body: Rigid) -> Result<Given, Error> {
        if !prim.has("PhysicsMassAPI") {
            return Ok(Given::default());
        }
        let to_body = body.pose.affine().inverse() * prim.world()?;
        let center = prim.vector("physics:centerOfMass")?.filter(|center| center.is_finite());
        let axes = prim.array("physics:principalAxes")?.filter(|&axes| axes != [0.0; 4]).map(unit_quaternion);
        let moments = prim.vector(INERTIA)?.filter(|moments| *moments != DVec3::ZERO).and_then(|moments| {
            let least = LEAST_MOMENT * moments.max_element();
            if least <= 0.0 {
                prim.warn(INERTIA, format!("{INERTIA} is {moments}, and no moment is positive; it is ignored"));
                return None;
            }
            if moments.min_element() <= 0.0 {
                prim.warn(INERTIA, format!("{INERTIA} is {moments}; each moment is raised to at least {least:e}"));
            }
            Some(moments.map(|moment| if moment > 0.0 { moment } else { least }) * self.kilograms)
        });
        let (center, frame) =
            (center.map(|center| to_body.transform_point3(center)), prim.pose()?.seen_from(body.pose).rotation);
        Ok(Given { center, moments, axes, frame, ..self.given_amount(prim)? })
    }

    pub fn weigh_bodies(&mut self) -> Result<(), Error> {
        let mut parts = HashMap::<_, Vec<_>>::new();
        for &(prim, handle) in &self.colliders {
            parts.entry(self.scene.parent(handle)?).or_default().push((prim, handle));
        }
        for body in Vec::from_iter(self.bodies.values().copied()) {
            self.weigh(body, parts.get(&Some(body.handle)).map_or(&[], Vec::as_slice))?;
        }
        Ok(())
    }

    /// Densities and a total mass stay as such in the scene. All else is worked out here.
    fn weigh(&mut self, body: Rigid<'a>, colliders: &[(Prim<'a>, ColliderHandle)]) -> Result<(), Error> {
        let (whole, mut lumps) = (self.given(body.prim, body)?, Vec::new());
        let mut is_explicit = whole.is_explicit();
        // The pieces of a mesh follow each other, and weigh as the whole.
        for &(prim, handle) in colliders.chunk_by(|a, b| a.0 == b.0).map(|pieces| &pieces[0]) {
            let own = if prim == body.prim { Given::default() } else { self.given(prim, body)? };
            is_explicit |= own.is_explicit() || self.split_meshes.contains_key(&prim.index);
            lumps.extend(self.weigh_collider(prim, handle, own, whole.density)?);
        }
        let shaped = Some(Solid::sum(lumps)).filter(|sum| sum.mass > 0.0);
        if shaped.is_none() && whole.mass.is_none() && body.kind == BodyKind::Dynamic {
            body.prim.warn("", "it has neither a mass nor a collider that weighs; it is given a mass of 1");
        }
        let lump = whole.applied_to_body(shaped.unwrap_or_else(|| self.bare(whole)));
        let held = self.scene.body_mut(body.handle)?;
        held.mass = whole.mass.map(|mass| mass as f32);
        if is_explicit || shaped.is_none() {
            held.mass = Some(lump.mass as f32);
            (held.center_of_mass, held.inertia) = (Some(lump.center.as_vec3()), Some(lump.inertia.as_mat3()));
        }
        Ok(())
    }

    fn bare(&self, given: Given) -> Solid {
        let radius = BARE_RADIUS * f64::from(self.scene.settings.length_unit);
        let moment = if given.mass.is_some() { 0.4 * radius * radius } else { 1.0 };
        let (mass, center) = (self.kilograms, given.center.unwrap_or_default());
        Solid { mass, center, inertia: DMat3::IDENTITY * (moment * mass) }
    }

    fn weigh_collider(
        &mut self,
        prim: Prim<'a>,
        handle: ColliderHandle,
        own: Given,
        of_body: Option<f64>,
    ) -> Result<Option<Solid>, Error> {
        // The scene's default material gives no density.
        let material = self.bound(prim, "PhysicsMaterialAPI")?;
        let of_material = material.map(|material| material.positive("physics:density")).transpose()?;
        let of_material = of_material.flatten().map(|density| density * self.kilograms);
        let water = WATER / f64::from(self.scene.settings.length_unit).powi(3);
        let collider = self.scene.collider_mut(handle)?;
        let unit = Solid::of(self.split_meshes.get(&prim.index).unwrap_or(&collider.shape), false);
        if collider.sensor || collider.density == Some(0.0) || !unit.mass.is_normal() {
            return Ok(None);
        }
        let density = own.mass.map(|mass| mass / unit.mass).or(own.density).or(of_body).or(of_material);
        collider.density = density.map(|density| density as f32);
        let pose = Pose::widened(collider.position, collider.rotation);
        Ok(Some(own.applied_to_collider(unit.times(density.unwrap_or(water)).posed(pose))))
    }
}
