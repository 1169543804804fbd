//! Mass properties: a mass wins over a density, a body's mass over its colliders', and a collider's density over its
//! body's and its material's.

use super::{Builder, Rigid};
use crate::report::Error;
use crate::usd::prim::Prim;
use glam::{DMat3, DVec3};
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

/// What `PhysicsMassAPI` says on one prim, in its rigid frame.
#[derive(Clone, Copy, Default)]
pub struct Given {
    pub mass: Option<f64>,
    pub density: Option<f64>,
    center: Option<DVec3>,
    inertia: Option<DMat3>,
}

impl Given {
    fn applied_to(self, shaped: Solid) -> Solid {
        let solid = self.mass.map_or(shaped, |mass| Solid { mass, ..shaped.times(mass / shaped.mass) });
        let center = self.center.unwrap_or(solid.center);
        Solid { center, inertia: self.inertia.unwrap_or(solid.inertia_about(center)), ..solid }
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
        let rotation = prim.pose()?.seen_from(body.pose).rotation * prim.rotation("physics:principalAxes")?;
        let inertia = prim.vector(INERTIA)?.filter(|moments| *moments != DVec3::ZERO).map(|moments| {
            let least = LEAST_MOMENT * moments.abs().max_element();
            if moments.min_element() <= 0.0 {
                prim.warn(INERTIA, format!("{INERTIA} is {moments}; each moment is raised to at least {least:e}"));
            }
            let moments = moments.map(|moment| if moment > 0.0 { moment } else { least });
            turned(DMat3::from_diagonal(moments * self.kilograms), rotation)
        });
        Ok(Given { center: center.map(|center| to_body.transform_point3(center)), inertia, ..self.given_amount(prim)? })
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
        let mut is_explicit = whole.center.is_some() || whole.inertia.is_some();
        for &(prim, handle) in colliders {
            let own = if prim == body.prim { Given::default() } else { self.given(prim, body)? };
            is_explicit |= own.center.is_some() || own.inertia.is_some();
            lumps.extend(self.weigh_collider(prim, handle, own, whole.density)?);
        }
        let shaped = Some(Solid::sum(lumps)).filter(|sum| sum.mass > 0.0);
        if shaped.is_none() && whole.mass.is_none() && body.kind == BodyKind::Dynamic {
            body.prim.warn("", "it has neither a mass nor a collider that weighs; it is given a mass of 1");
        }
        let lump = whole.applied_to(shaped.unwrap_or_else(|| self.bare(whole)));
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
        let of_material = self.material_of(prim).map(|material| material.positive("physics:density")).transpose()?;
        let of_material = of_material.flatten().map(|density| density * self.kilograms);
        let water = WATER / f64::from(self.scene.settings.length_unit).powi(3);
        let collider = self.scene.collider_mut(handle)?;
        let unit = Solid::of(&collider.shape, false);
        if collider.sensor || !unit.mass.is_normal() {
            return Ok(None);
        }
        let density = own.mass.map(|mass| mass / unit.mass).or(own.density).or(of_body).or(of_material);
        collider.density = density.map(|density| density as f32);
        let pose = Pose::widened(collider.position, collider.rotation);
        Ok(Some(own.applied_to(unit.times(density.unwrap_or(water)).posed(pose))))
    }
}
