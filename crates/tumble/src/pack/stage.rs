//! What is drawn of a scene, for cameras and for pictures.
#![expect(missing_docs, reason = "it is exported only from `internal`")]

use crate::{BodyHandle, Collider, ColliderHandle, Drawn, ParticleKind, ParticleSetHandle, Scene, Shape, Visual};
use std::collections::BTreeMap;
use tumble_shaders::contract::look::ROPE_PIECES;

const WATER: [f32; 4] = [0.06, 0.4, 0.55, 0.6];
const ROPE: [f32; 4] = [0.55, 0.42, 0.25, 1.0];
const FLUID: [f32; 4] = [0.19, 0.54, 0.8, 1.0];
const SAND: [f32; 4] = [0.85, 0.72, 0.45, 1.0];
const SKINS: [[f32; 4]; 3] = [[0.8, 0.3, 0.4, 1.0], [0.45, 0.7, 0.45, 1.0], [0.6, 0.5, 0.85, 1.0]];
/// A fluid's balls are this much larger than its particles, so that no gaps show between them.
const FLUID_SWELL: f32 = 1.6;

/// A rope's radius, as a share of its length.
const ROPE_RADIUS: f32 = 0.005;

/// A place for one shape in each environment.
#[derive(Debug)]
pub struct Prop {
    /// Its place in [`Scene::drawn`].
    pub id: u32,
    pub drawn: Drawn,
    pub body: Option<BodyHandle>,
    pub collider: Option<ColliderHandle>,
    /// Its number among the places of its item.
    pub piece: u32,
    pub is_varied: bool,
    /// What it is for each of its collider's variants; or else, what it is.
    pub choices: Vec<Option<Visual>>,
}

/// A set of particles.
pub struct Swarm {
    pub id: u32,
    pub set: ParticleSetHandle,
    pub count: u32,
    pub is_fluid: bool,
    pub radius: f32,
    pub color: [f32; 4],
    /// The skin of a cloth or a soft body.
    pub faces: Vec<[u32; 3]>,
}

pub fn opacity(scene: &Scene, visual: &Visual) -> f32 {
    let of_material = || Some(scene.materials[scene.find_material(visual.material.as_ref()?)?].color);
    visual.color.or_else(of_material).map_or(1.0, |color| color[3])
}

fn of_collider(collider: &Collider, planar: bool) -> Vec<Vec<Option<Visual>>> {
    let places = collider.variants().iter().map(|own| own.visuals.len()).max().unwrap_or(0).max(1);
    let choices = |place: usize| match collider.variants() {
        [] => vec![Some(collider.clone().into())],
        all => Vec::from_iter(all.iter().map(|own| match &own.visuals[..] {
            [] => (place == 0).then(|| collider.as_variant(own, planar).into()),
            visuals => visuals.get(place).cloned(),
        })),
    };
    (0..places).map(choices).collect()
}

/// The water's mean surface, as the scene starts.
pub fn water(scene: &Scene) -> Option<Visual> {
    let up = scene.settings.up();
    scene.settings.water.map(|own| Visual::new(Shape::Plane { normal: up }).position(own.level * up).color(WATER))
}

/// Planes come first. Every shape has a colour or a material, and none is invisible. If `bare`, there are only the colliders,
/// all in their usual colours.
pub fn props(scene: &Scene, bare: bool) -> Vec<Prop> {
    let mut all = Vec::new();
    for (id, drawn) in (0..).zip(scene.drawn()) {
        let (body, collider, places) = match drawn {
            Drawn::Collider(handle) => {
                let Ok(own) = scene.collider(handle) else { continue };
                (scene.parent(handle).ok().flatten(), Some((handle, own)), of_collider(own, scene.settings.planar))
            }
            Drawn::Visual(body, place) if !bare => {
                let visuals = body.and_then(|body| scene.body(body).ok()).map_or(&scene.visuals, |body| &body.visuals);
                (body, None, vec![vec![visuals.get(place).cloned()]])
            }
            Drawn::Water if !bare => (None, None, vec![vec![water(scene)]]),
            Drawn::Rope(joint) => {
                let Ok(own) = scene.joint(joint) else { continue };
                let stops = scene.route(own).into_iter().map(|(stop, _)| {
                    let body = stop.body.and_then(|body| scene.body(body).ok());
                    body.map_or(stop.position, |body| body.position + body.rotation.normalize() * stop.position)
                });
                let spans = Vec::from_iter(Vec::from_iter(stops).windows(2).map(|pair| pair[0].distance(pair[1])));
                let length =
                    Some(own.axes[0].limits[1]).filter(|limit| limit.is_finite()).unwrap_or(spans.iter().sum());
                let radius = ROPE_RADIUS * length.clamp(1e-6, 4.0 * scene.settings.length_unit);
                let piece = Visual::new(Shape::Capsule { half_height: radius, radius }).color(ROPE);
                (None, None, vec![vec![Some(piece)]; spans.len() * ROPE_PIECES as usize])
            }
            _ => continue,
        };
        for (piece, mut choices) in (0..).zip(places) {
            for own in
                choices.iter_mut().flatten().filter(|own| bare || (own.color.is_none() && own.material.is_none()))
            {
                (own.color, own.material) =
                    (Some(scene.usual_color(body, collider.is_some_and(|own| own.1.sensor))), None);
            }
            choices.iter_mut().for_each(|own| drop(own.take_if(|own| opacity(scene, own) == 0.0)));
            let (is_varied, collider) =
                (collider.is_some_and(|own| !own.1.variants().is_empty()), collider.map(|own| own.0));
            all.extend(choices.iter().any(Option::is_some).then(|| Prop {
                id,
                drawn,
                body,
                collider,
                piece,
                is_varied,
                choices,
            }));
        }
    }
    all.sort_by_key(|own| !own.is_plane());
    all
}

impl Prop {
    pub fn is_plane(&self) -> bool {
        self.choices.iter().flatten().all(|own| matches!(own.shape, Shape::Plane { .. }))
    }
}

/// The faces that only one tetrahedron has.
fn boundary(tetrahedra: &[[u32; 4]]) -> Vec<[u32; 3]> {
    let mut uses = BTreeMap::new();
    for &[a, b, c, d] in tetrahedra {
        for mut face in [[a, b, c], [a, b, d], [a, c, d], [b, c, d]] {
            face.sort_unstable();
            *uses.entry(face).or_insert(0) += 1;
        }
    }
    uses.into_iter().filter_map(|(face, uses)| (uses == 1).then_some(face)).collect()
}

pub fn swarms(scene: &Scene) -> Vec<Swarm> {
    let swarm = |(id, drawn)| {
        let Drawn::Particles(handle) = drawn else { return None };
        let set = scene.particle_set(handle).ok().filter(|set| set.count() > 0)?;
        let radius = set.radius(scene.particle_system(set.system).ok()?.offsets(scene.settings.length_unit));
        let skin = SKINS[handle.index() % SKINS.len()];
        let (radius, color, faces) = match &set.kind {
            ParticleKind::Cloth(cloth) => (radius, skin, cloth.triangles.clone()),
            ParticleKind::Soft(solid) => (radius, skin, boundary(&solid.tetrahedra)),
            ParticleKind::Fluid => (FLUID_SWELL * radius, FLUID, Vec::new()),
            _ => (radius, SAND, Vec::new()),
        };
        Some(Swarm {
            id,
            set: handle,
            count: set.count() as u32,
            is_fluid: set.kind == ParticleKind::Fluid,
            radius,
            color,
            faces,
        })
    };
    (0..).zip(scene.drawn()).filter_map(swarm).collect()
}
