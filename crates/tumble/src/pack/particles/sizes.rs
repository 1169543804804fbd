//! How much room and how many substeps a scene's particles get.

use super::{elements, lattice};
use crate::layout::config::ParticleSizes;
use glam::Vec3;
use tumble_scene::internal::Vessels;
use tumble_scene::{BodyKind, ParticleKind, ParticleOffsets, ParticleSet, ParticleSystem, ParticleSystemHandle, Scene};
use tumble_shaders::contract::particle_system::{MOST_BLENDING, SOLID_REACH};

/// With u = sqrt(gravity x depth), a substep lasts at most spacing / (u x this). A fluid is then compressed by under 2%
/// on average, and the lowest grains overlap by 4%.
const FLUID_PACE: f32 = 5.7;
const SOLID_PACE: f32 = 17.0;
/// A round lasts at most spacing / (u x this), so that neighbours are found before they have come far within reach.
const ROUND_PACE: f32 = 1.5;
/// A fluid's viscosity is at least this x u x spacing. Without it, deep water would never stop trembling.
const CALMING: f32 = 0.04;
/// The least depth that material is taken to have, in particle spacings.
const LEAST_DEPTH: f32 = 8.0;
/// Material is taken to fill nothing narrower than this many spacings.
const LEAST_WIDTH: f32 = 4.0;
/// A cloth that hangs from one particle stretches by under 1% at sqrt(this x particles x gravity / diagonal) substeps a second.
const GRASP_PACE: f32 = 1500.0;
/// In kg/m³.
pub const AIR_DENSITY: f32 = 1.2;
/// The drag coefficient of a flag that flutters, by its area.
const FLAG_DRAG: f32 = 0.1;
const MOST_DERIVED_SUBSTEPS: f32 = 256.0;
/// With more particles than this, lists are cut to what fits WebGPU's default binding.
const MANY_PARTICLES: u32 = 800_000;

fn members(scene: &Scene, system: ParticleSystemHandle) -> impl Iterator<Item = &ParticleSet> {
    scene.particle_sets().map(|(_, set)| set).filter(move |set| set.system == system && set.count() > 0)
}

/// Whether any two of a system's particles can meet.
pub fn has_neighbours(scene: &Scene, system: ParticleSystemHandle) -> bool {
    members(scene, system).count() > 1 || members(scene, system).any(ParticleSet::self_collides)
}

/// The furthest that a system's neighbours can be apart.
pub fn cell_size(scene: &Scene, system: ParticleSystemHandle, offsets: ParticleOffsets) -> f32 {
    let radii = || members(scene, system).map(|set| set.radius(offsets));
    let has_solids = members(scene, system).any(|set| set.kind != ParticleKind::Fluid);
    let touching = if has_solids { offsets.solid_rest + radii().fold(0.0, f32::max) } else { 0.0 };
    // The extra thousandth allows for rounding.
    1.001 * (2.0 * offsets.particle_contact).max(SOLID_REACH * touching)
}

/// How high a system's material may stand: as high as it starts, as a cube of its spare particles, up to an emitter, or as
/// deep as it could run into a vessel. A cloth may hang by any edge.
fn depth(scene: &Scene, handle: ParticleSystemHandle, offsets: ParticleOffsets) -> f32 {
    let down = scene.settings.effective_gravity().try_normalize().unwrap_or(Vec3::NEG_Y);
    let root = if scene.settings.planar { 0.5 } else { 1.0 / 3.0 };
    let extent = |sets: &mut dyn Iterator<Item = &ParticleSet>, axis: Vec3| {
        let heights = sets.flat_map(|set| &set.points).map(|point| point.dot(axis));
        let (low, high) = heights.fold((f32::MAX, f32::MIN), |(low, high), height| (low.min(height), high.max(height)));
        (high - low).max(0.0)
    };
    let spare = members(scene, handle).map(|set| set.spare).sum::<usize>() as f32;
    let loose =
        members(scene, handle).filter(|set| !set.kind.is_deformable()).map(ParticleSet::count).sum::<usize>() as f32;
    let vessels = Vessels::of(scene);
    let of_set = |set: &ParticleSet| {
        let spacing = 2.0 * set.radius(offsets);
        let least = spacing * spare.powf(root).max(LEAST_DEPTH);
        if set.kind.is_deformable() {
            return Vec3::AXES.map(|axis| extent(&mut [set].into_iter(), axis)).into_iter().fold(least, f32::max);
        }
        let (width, sides) = (LEAST_WIDTH * spacing, if scene.settings.planar { 1 } else { 2 });
        let volume = |count: f32| count * spacing.powi(sides + 1);
        let filled = set
            .emitter
            .map_or(0.0, |own| vessels.fall_from(vessels.nozzle(&own)).min(volume(spare) / width.powi(sides)));
        // Calls may put spare particles at any height.
        let highest = set.points.iter().copied().min_by(|a, b| a.dot(down).total_cmp(&b.dot(down)));
        let fall = if set.spare > 0 && set.emitter.is_none() {
            f32::MAX
        } else {
            highest.map_or(0.0, |point| vessels.fall_from(point))
        };
        least.max(filled).max(fall.min(vessels.deepest(volume(loose), width)))
    };
    members(scene, handle).map(of_set).fold(extent(&mut members(scene, handle), down), f32::max)
}

/// The acceleration with which a wind pulls on a cloth that is held in it.
fn wind_load(scene: &Scene, set: &ParticleSet, wind: Vec3, particle_mass: f32) -> f32 {
    let area = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|corner| set.points[corner as usize]);
        0.5 * (b - a).cross(c - a).length()
    };
    let pressure = 0.5 * AIR_DENSITY / scene.settings.length_unit.powi(3) * wind.length_squared();
    FLAG_DRAG * pressure * set.triangles().iter().map(area).sum::<f32>() / (particle_mass * set.count() as f32)
}

/// The substeps a second at which a body can lift a cloth by one point. No strands lead to that, as they do to a pin in the world.
fn grasp_rate(scene: &Scene, set: &ParticleSet, gravity: f32) -> f32 {
    let is_stiff = matches!(&set.kind, ParticleKind::Cloth(cloth) if cloth.stretch_stiffness.is_none());
    if !is_stiff || scene.bodies().all(|(_, body)| body.kind == BodyKind::Fixed) {
        return 0.0;
    }
    let (low, high) =
        set.points.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), &point| (low.min(point), high.max(point)));
    (GRASP_PACE * set.count() as f32 * gravity / low.distance(high)).sqrt()
}

/// The rounds a second in which a fluid can have all of its viscosity.
fn viscous_rate(scene: &Scene, system: &ParticleSystem, offsets: ParticleOffsets) -> f32 {
    let lattice = lattice::constants(2.0 * offsets.fluid_rest, 2.0 * offsets.particle_contact, scene.settings.planar);
    system.material.viscosity * lattice.laplacian * lattice.rest_sum / MOST_BLENDING
}

fn depth_of(scene: &Scene, handle: ParticleSystemHandle, system: &ParticleSystem) -> f32 {
    system.depth.unwrap_or_else(|| depth(scene, handle, system.offsets(scene.settings.length_unit)))
}

/// A fluid's least viscosity, over the square root of its gravity.
pub fn calming(scene: &Scene, handle: ParticleSystemHandle, system: &ParticleSystem) -> f32 {
    CALMING * depth_of(scene, handle, system).sqrt() * 2.0 * system.offsets(scene.settings.length_unit).fluid_rest
}

/// The rounds and the substeps that a system wants in a step.
fn pace(scene: &Scene, handle: ParticleSystemHandle, system: &ParticleSystem) -> [f32; 2] {
    let (settings, offsets) = (&scene.settings, system.offsets(scene.settings.length_unit));
    let gravity =
        (settings.effective_gravity().length() * system.material.gravity_scale.abs()).max(9.81 * settings.length_unit);
    let depth = depth_of(scene, handle, system);
    let (mut rounds, mut substeps) = (0.0f32, 0.0f32);
    for (set_handle, set) in scene.particle_sets().filter(|(_, set)| set.system == handle && set.count() > 0) {
        let thrown = set.velocities.iter().map(|velocity| velocity.length()).chain(set.emitter.map(|own| own.speed));
        let (mass, is_fluid) = (scene.particle_mass(set_handle).unwrap_or(1.0), set.kind == ParticleKind::Fluid);
        let load = gravity + system.wind.map_or(0.0, |wind| wind_load(scene, set, wind, mass));
        let speed = (load * depth).sqrt().max(0.5 * thrown.fold(0.0, f32::max));
        let crossings = speed * settings.time_step / (2.0 * set.radius(offsets));
        let ringing = elements::fastest_rate(set, mass).max(grasp_rate(scene, set, gravity)) * settings.time_step;
        let viscous = if is_fluid { viscous_rate(scene, system, offsets) * settings.time_step } else { 0.0 };
        rounds = rounds.max(ROUND_PACE * crossings).max(viscous);
        substeps =
            substeps.max(crossings * if is_fluid { FLUID_PACE } else { SOLID_PACE }).max(ringing).max(2.0 * viscous);
    }
    let substeps = system.substeps.map_or(substeps.min(MOST_DERIVED_SUBSTEPS), |given| given as f32);
    [rounds.min(0.5 * substeps), substeps]
}

/// The sizes for a valid scene whose bodies take this many substeps.
pub fn of(scene: &Scene, substeps: u32) -> ParticleSizes {
    let count = scene.particle_sets().map(|(_, set)| set.count() as u32).sum::<u32>();
    let systems = scene.particle_systems().count() as u32;
    if count == 0 {
        return ParticleSizes { systems, ..ParticleSizes::default() };
    }
    let (mut wanted, mut longest_run) = ([1.0f32; 2], 0.0f32);
    for (handle, system) in scene.particle_systems() {
        let (own, offsets) = (pace(scene, handle, system), system.offsets(scene.settings.length_unit));
        wanted = [wanted[0].max(own[0]), wanted[1].max(own[1])];
        let across = |set: &ParticleSet| {
            let spacing = set.radius(offsets) * if set.kind.is_deformable() { 1.5 } else { 2.0 };
            cell_size(scene, handle, offsets) / spacing
        };
        longest_run = members(scene, handle).map(|set| 3.0 * across(set).powi(3)).fold(longest_run, f32::max);
    }
    let rounds = (wanted[0] / substeps as f32).ceil();
    let spare_entries = if count > MANY_PARTICLES { 3 } else { 7 };
    ParticleSizes {
        count,
        systems,
        faces: scene.particle_sets().map(|(_, set)| set.triangles().len() as u32).sum(),
        sets: scene.particle_sets().count() as u32,
        has_emitters: scene.particle_sets().any(|(_, set)| set.emitter.is_some()),
        cells: count.max(128).next_power_of_two(),
        list_entries: (9 * (longest_run / 20.0).ceil() as u32 + spare_entries).next_multiple_of(2),
        rounds: rounds as u32,
        // A crowded fluid's first substep in a round only measures it.
        round_substeps: (wanted[1] / (rounds * substeps as f32)).ceil().max(2.0) as u32,
    }
}
