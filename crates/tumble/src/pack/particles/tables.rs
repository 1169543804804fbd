//! Packs a scene's particles as `shaders/particles` reads them: the topology, and each system's and set's parameters.

use super::{elements, lattice, sizes};
use crate::layout::config::ParticleSizes;
use crate::layout::constants::NONE;
use crate::pack::slot_map::body_index;
use crate::pack::tables::pack_plain;
use crate::{Error, Gpu};
use glam::{Vec2, Vec3, Vec4};
use tumble_scene::{BodyHandle, ParticleKind, ParticleMaterial, ParticleSet, ParticleSystem, Scene};
use tumble_shaders::contract::element::{KIND_SHIFT, QUAD_SHIFT};
use tumble_shaders::contract::particle::{JOINED, SELF_COLLIDES, SPARE, SYSTEM_SHIFT};
use tumble_shaders::contract::{
    DrainRecord, Joins, MaterialParameters, PinRecord, SetParameters, SetRecord, SystemParameters, SystemRecord, Words,
};

pub fn of_material(material: ParticleMaterial) -> MaterialParameters {
    let mut packed = MaterialParameters::default();
    macro_rules! line {
        ($doc:tt $field:ident: $type:tt $form:tt $setter:tt) => {
            packed.$field = material.$field;
        };
    }
    tumble_scene::particle_material_properties!(line);
    packed
}

pub fn of_system(system: &ParticleSystem) -> SystemParameters {
    let mut packed = SystemParameters {
        material: of_material(system.material),
        wind: system.wind.unwrap_or_default(),
        has_wind: system.wind.is_some().into(),
        ..SystemParameters::default()
    };
    pack_plain!(particle_system_properties, system => packed);
    packed.max_velocity = system.max_velocity.unwrap_or(1e18);
    packed
}

pub fn of_set(set: &ParticleSet) -> SetParameters {
    let mut packed = SetParameters::default();
    if let Some(emitter) = set.emitter {
        pack_plain!(emitter_properties, emitter => packed);
    }
    if let ParticleKind::Cloth(cloth) = &set.kind {
        pack_plain!(cloth_properties, cloth => packed);
        packed.stretch_stiffness = cloth.stretch_stiffness.unwrap_or(elements::RIGID);
    } else if let ParticleKind::Soft(soft) = &set.kind {
        pack_plain!(soft_body_properties, soft => packed);
    }
    packed
}

/// Where each part starts, in quads of the topology, and what else packing has found.
#[derive(Clone, Debug, Default)]
pub struct Places {
    pub systems: u32,
    pub sets: u32,
    pub starts: u32,
    pub joins: u32,
    pub faces: u32,
    /// For each set, its [`elements::budgets`].
    pub budgets: Vec<SetParameters>,
    /// The momentum of the lightest particle, at a metre a second.
    pub typical_impulse: f32,
}

struct Packer<'a> {
    scene: &'a Scene,
    places: Places,
    quads: Vec<[u32; 4]>,
    /// The faces that have been packed.
    face_count: u32,
}

fn bits(quad: Vec4) -> [u32; 4] {
    quad.to_array().map(f32::to_bits)
}

fn with_word(vector: Vec3, word: u32) -> [u32; 4] {
    [vector.x.to_bits(), vector.y.to_bits(), vector.z.to_bits(), word]
}

/// The points of a layer of an emitter's stream, in spacings, from the middle outward.
fn layer(radius: f32, planar: bool) -> Vec<Vec2> {
    let across = (2.0 * radius + 1e-3).floor().max(1.0) as u32;
    let place = |index: u32| index as f32 - 0.5 * (across - 1) as f32;
    let point = |at: u32| Vec2::new(place(at % across), if planar { 0.0 } else { place(at / across) });
    let mut points = Vec::from_iter((0..across * if planar { 1 } else { across }).map(point));
    points.retain(|point| point.length() <= radius);
    points.sort_by(|a, b| a.length().total_cmp(&b.length()));
    points
}

impl Packer<'_> {
    fn put(&mut self, at: u32, quads: &[[u32; 4]]) {
        self.quads[(at - self.places.systems) as usize..][..quads.len()].copy_from_slice(quads);
    }

    /// Appends quads, and returns the quad of the topology at which they start.
    fn append(&mut self, quads: impl IntoIterator<Item = [u32; 4]>) -> u32 {
        let first = self.places.systems + self.quads.len() as u32;
        self.quads.extend(quads);
        first
    }

    fn systems(&mut self) {
        let (scene, unit, planar) = (self.scene, self.scene.settings.length_unit, self.scene.settings.planar);
        for (index, (handle, system)) in (0..).zip(scene.particle_systems()) {
            let (offsets, groups) = (system.offsets(unit), system.collision_groups);
            let range = 2.0 * offsets.particle_contact;
            let drains = Vec::from_iter(system.drains.iter().map(|drain| DrainRecord {
                position: drain.position,
                rotation: drain.rotation.normalize().to_array(),
                half_extents: drain.half_extents.abs(),
                ..DrainRecord::default()
            }));
            let record = SystemRecord {
                range,
                fluid_radius: offsets.fluid_rest,
                solid_radius: offsets.solid_rest,
                cell: sizes::cell_size(scene, handle, offsets),
                rest_offset: offsets.rest,
                contact_offset: offsets.contact,
                collision_groups: [groups.memberships, groups.filter],
                lattice: lattice::constants(2.0 * offsets.fluid_rest, range, planar),
                most_neighbours: if sizes::has_neighbours(scene, handle) { system.max_neighborhood } else { 0 },
                first_drain: self.append(drains.iter().flat_map(Words::quads).copied()),
                drain_count: drains.len() as u32,
                air_density: sizes::AIR_DENSITY / unit.powi(if planar { 2 } else { 3 }),
                calming: sizes::calming(scene, handle, system),
                padding: 0,
            };
            self.put(self.places.systems + SystemRecord::QUADS * index, record.quads());
        }
    }

    fn header(&mut self, set: &ParticleSet, index: u32, first_particle: u32, spacing: f32) {
        let mut record = SetRecord { first_particle, direction: Vec3::X, spacing, ..SetRecord::default() };
        if let Some(emitter) = set.emitter {
            let points = layer(emitter.radius / spacing, self.scene.settings.planar);
            record.points = self.append(points.iter().map(|point| bits(point.extend(0.0).extend(0.0))));
            (record.body, record.point_count) = (emitter.body.map_or(0, body_index), points.len() as u32);
            (record.position, record.direction) = (emitter.position, emitter.direction.normalize());
        }
        self.put(self.places.sets + SetRecord::QUADS * index, record.quads());
    }

    fn starts(&mut self, set: &ParticleSet, index: u32, first: u32, mass: f32) {
        let system = self.scene.particle_systems().position(|(handle, _)| handle == set.system).unwrap_or(0) as u32;
        let flags =
            if set.kind.is_deformable() { JOINED | if set.self_collides() { SELF_COLLIDES } else { 0 } } else { 0 };
        let (word, sign) =
            (index | system << SYSTEM_SHIFT | flags, if set.kind == ParticleKind::Fluid { 1.0 } else { -1.0 });
        for (place, mass) in elements::masses(set, mass).into_iter().enumerate() {
            let point = set.points.get(place);
            let velocity =
                set.velocities.get(if set.velocities.len() == 1 { 0 } else { place }).copied().unwrap_or_default();
            let quads = [
                bits(point.copied().unwrap_or_default().extend(sign / mass)),
                with_word(velocity, word | if point.is_none() { SPARE } else { 0 }),
            ];
            self.put(self.places.starts + 2 * (first + place as u32), &quads);
        }
    }

    fn pin(&mut self, point: Vec3, holder: Option<BodyHandle>) -> u32 {
        let body = holder.and_then(|holder| self.scene.body(holder).ok());
        let local = body.map_or(point, |body| body.rotation.normalize().inverse() * (point - body.position));
        self.append([bytemuck::cast(PinRecord { point: local, body: holder.map_or(0, body_index) })])
    }

    fn joins(&mut self, set: &ParticleSet, first: u32, elements: &[elements::Element]) {
        let (mut lists, mut pins) = (vec![Vec::new(); set.count()], vec![NONE; set.count()]);
        let mut edges = vec![Vec::new(); set.count()];
        for element in elements {
            element.ends(first).for_each(|(place, edge)| edges[place as usize].push(edge));
            let Some((kind, record)) = element.record() else { continue };
            let quad =
                self.append([std::array::from_fn(|corner| first + element.corners[corner])].into_iter().chain(record));
            for (corner, &place) in (0..).zip(&element.corners) {
                lists[place as usize].push(kind << KIND_SHIFT | quad << QUAD_SHIFT | corner);
            }
        }
        let counts = Vec::from_iter(lists.iter().map(|list| list.len() as u32));
        for &[a, b, c] in set.triangles() {
            let quad = self.places.faces + self.face_count;
            self.put(quad, &[[first + a, first + b, first + c, NONE]]);
            [a, b, c].into_iter().for_each(|place| lists[place as usize].push(quad));
            self.face_count += 1;
        }
        for pin in &set.pins {
            pin.points.iter().for_each(|&place| pins[place as usize] = self.pin(set.points[place as usize], pin.body));
        }
        let mut words = lists.concat();
        words.resize(words.len().next_multiple_of(4), 0);
        let mut at = 4 * self.append(words.as_chunks().0.iter().copied());
        for (place, (list, edges)) in lists.into_iter().zip(edges).enumerate() {
            let (count, first_edge) = (counts[place], self.append(edges.iter().flat_map(Words::quads).copied()));
            let (edge_count, faces) = (edges.len() as u32, list.len() as u32 - count);
            let joins = Joins { first_edge, edge_count, padding: [0; 2], first: at, count, pin: pins[place], faces };
            self.put(self.places.joins + Joins::QUADS * (first + place as u32), joins.quads());
            at += list.len() as u32;
        }
    }
}

/// Refuses particles whose quads alone pass a binding. Packing them would first take many times that memory.
pub fn check_size(gpu: &Gpu, scene: &Scene) -> Result<(), Error> {
    let least_bytes = |set: &ParticleSet| {
        let (particles, quad) = (set.points.len() as u64, size_of::<[u32; 4]>() as u64);
        // An element has its quads, and a word in the list of each corner.
        match &set.kind {
            ParticleKind::Soft(soft) => 3 * quad * particles + (4 * quad + 16) * soft.tetrahedra.len() as u64,
            ParticleKind::Cloth(cloth) => {
                let edges = (3 * cloth.triangles.len() as u64 / 2).min(3 * particles);
                3 * quad * particles + 2 * quad * edges
            }
            _ => 2 * quad * (particles + set.spare.min(u32::MAX as usize) as u64),
        }
    };
    let sets = || scene.particle_sets().map(|(_, set)| set);
    let what = format!("an environment with {} particles", sets().map(|set| set.count() as u128).sum::<u128>());
    let bytes = sets().map(least_bytes).sum();
    Error::check_limit(&what, bytes, "max_storage_buffer_binding_size", gpu.binding_limit())
}

/// The quads of a valid scene, for a place in the topology.
pub fn pack(scene: &Scene, sizes: ParticleSizes, first_quad: u32) -> (Places, Vec<u32>) {
    if sizes.count == 0 {
        return Default::default();
    }
    let sets = first_quad + SystemRecord::QUADS * sizes.systems;
    let starts = sets + SetRecord::QUADS * sizes.sets;
    let joins = starts + 2 * sizes.count;
    let faces = joins
        + if scene.particle_sets().any(|(_, set)| set.kind.is_deformable()) { Joins::QUADS * sizes.count } else { 0 };
    let places =
        Places { systems: first_quad, sets, starts, joins, faces, budgets: Vec::new(), typical_impulse: f32::MAX };
    let mut packer =
        Packer { scene, places, quads: vec![[0; 4]; (faces + sizes.faces - first_quad) as usize], face_count: 0 };
    packer.systems();
    let (mut first, unit) = (0, scene.settings.length_unit);
    for (index, (handle, set)) in (0..).zip(scene.particle_sets()) {
        let (Ok(system), Ok(mass)) = (scene.particle_system(set.system), scene.particle_mass(handle)) else { continue };
        packer.header(set, index, first, 2.0 * set.radius(system.offsets(unit)));
        packer.starts(set, index, first, mass);
        let elements = elements::of(set, mass);
        if set.kind.is_deformable() {
            packer.joins(set, first, &elements);
        }
        packer.places.budgets.push(elements::budgets(&elements));
        packer.places.typical_impulse = packer.places.typical_impulse.min(mass * unit);
        first += set.count() as u32;
    }
    (packer.places, packer.quads.into_flattened())
}
