//! What only cameras and pictures need. None of it changes the physics. docs/cameras.md is the manual.

mod camera;
mod light;
mod material;
mod texture;
#[expect(missing_docs, reason = "it is exported only from `internal`")]
pub(crate) mod triangles;

pub use camera::CameraSensor;
pub use light::{Light, Sky};
pub use material::{Material, Wrap};
pub use texture::Texture;

use crate::{BodyHandle, BodyKind, ColliderHandle, JointHandle, JointKind, ParticleSetHandle, Scene};

const PALETTE: [[f32; 3]; 6] =
    [[0.92, 0.55, 0.2], [0.3, 0.58, 0.85], [0.42, 0.72, 0.4], [0.85, 0.36, 0.36], [0.62, 0.5, 0.82], [0.9, 0.78, 0.3]];
const SCENERY: [f32; 3] = [0.66, 0.67, 0.66];

/// Something that a camera can see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Drawn {
    /// A collider, or the visuals of its variant.
    Collider(ColliderHandle),
    /// A visual, by its place among those of its body or of the world.
    Visual(Option<BodyHandle>, usize),
    /// A set of particles.
    Particles(ParticleSetHandle),
    /// The water's surface.
    Water,
    /// A rope.
    Rope(JointHandle),
}

impl Scene {
    /// What each number in a camera's segmentation stands for: the colliders, the visuals, the particle sets, the water and the ropes.
    pub fn drawn(&self) -> Vec<Drawn> {
        let owners =
            [(None, &self.visuals)].into_iter().chain(self.bodies().map(|(own, body)| (Some(own), &body.visuals)));
        let visuals = owners.flat_map(|(body, all)| (0..all.len()).map(move |place| Drawn::Visual(body, place)));
        let sets = self.particle_sets().map(|(set, _)| Drawn::Particles(set));
        let colliders = self.colliders().map(|(collider, ..)| Drawn::Collider(collider));
        let ropes = self
            .joints()
            .filter(|(_, own)| own.kind == JointKind::Rope || own.kind.is_cable())
            .map(|(joint, _)| Drawn::Rope(joint));
        colliders.chain(visuals).chain(sets).chain(self.settings.water.map(|_| Drawn::Water)).chain(ropes).collect()
    }

    /// The colour of a shape that has none, and no material.
    #[doc(hidden)]
    pub fn usual_color(&self, body: Option<BodyHandle>, is_sensor: bool) -> [f32; 4] {
        let moving = body.filter(|&body| self.body(body).is_ok_and(|body| body.kind != BodyKind::Fixed));
        let [red, green, blue] = moving.map_or(SCENERY, |body| PALETTE[body.index() % PALETTE.len()]);
        [red, green, blue, if is_sensor { 0.25 } else { 1.0 }]
    }

    /// The place among [`Scene::cameras`] of the one with this name.
    pub fn find_camera(&self, name: &str) -> Option<usize> {
        self.cameras.iter().position(|own| own.name.as_deref() == Some(name))
    }

    /// The place among [`Scene::lights`] of the one with this name.
    pub fn find_light(&self, name: &str) -> Option<usize> {
        self.lights.iter().position(|own| own.name.as_deref() == Some(name))
    }

    /// The place among [`Scene::materials`] of the one with this name.
    pub fn find_material(&self, name: &str) -> Option<usize> {
        self.materials.iter().position(|own| own.name == name)
    }

    /// The place among [`Scene::textures`] of the one with this name.
    pub fn find_texture(&self, name: &str) -> Option<usize> {
        self.textures.iter().position(|own| own.name == name)
    }

    /// Adds a material with its texture, unless the scene has their equals. Returns the material's name, which gets `#2`, `#3`
    /// and so on if another has it.
    pub fn add_material(&mut self, mut material: Material, texture: Option<Texture>) -> String {
        fn add<T: PartialEq>(all: &mut Vec<T>, mut item: T, name: fn(&mut T) -> &mut String) -> String {
            let wanted = name(&mut item).clone();
            for number in 2.. {
                let own = name(&mut item).clone();
                match all.iter_mut().position(|other| *name(other) == own) {
                    Some(place) if all[place] == item => return own,
                    Some(_) => *name(&mut item) = format!("{wanted}#{number}"),
                    None => break,
                }
            }
            let own = name(&mut item).clone();
            all.push(item);
            own
        }
        material.texture = texture.map(|own| add(&mut self.textures, own, |own| &mut own.name)).or(material.texture);
        add(&mut self.materials, material, |own| &mut own.name)
    }
}
