//! The uniform block of `shaders/common/bindings.wgsl`.

use crate::Error;
use crate::layout::config::{Config, Kinds};
use crate::pack::topology::Topology;
use encase::ShaderType;
use tumble_scene::Settings;

#[derive(Clone, Copy, Debug, Default, PartialEq, ShaderType)]
pub struct Params {
    pub env_count: u32,
    pub first_env: u32,
    pub first_state: u32,
    pub first_status: u32,
    body_slots: u32,
    collider_count: u32,
    joint_slots: u32,
    pub contact_capacity: u32,
    pub event_room: u32,
    pub replaying: u32,
    pub replay_until: u32,
    pub table_stride: u32,
    pub kept_stride: u32,
    pub scratch_stride: u32,
    pub word_stride: u32,
    table_start: u32,
    first_colliders: u32,
    candidate_table: u32,
    exceptions: u32,
    linkage: u32,
    multibody: u32,
    moving_colliders: u32,
    kinds_vary: u32,
    observes_contacts: u32,
    observes_events: u32,
    observes_accelerations: u32,
    observes_joint_forces: u32,
    pub substeps: u32,
    pub simplified_friction: u32,
    contact_frequency: f32,
    contact_damping_ratio: f32,
    max_push_speed: f32,
    slop: f32,
    margin: f32,
    recycling: f32,
    restitution_threshold: f32,
    length_unit: f32,
    cell_size: f32,
    particle_count: u32,
    particle_systems: u32,
    particle_sets: u32,
    particle_starts: u32,
    particle_joins: u32,
    cell_mask: u32,
    cell_step_y: u32,
    cell_step_z: u32,
    list_entries: u32,
    particle_rounds: u32,
    round_substeps: u32,
    per_particle_impulse: f32,
    pub wake_scale: f32,
    pub wake_depth: u32,
}

impl Params {
    /// The fields that follow from the scene. The public ones are left for each chunk and submit to fill in.
    pub fn new(settings: &Settings, config: &Config, topology: &Topology) -> Self {
        let (unit, sizes, places) = (settings.length_unit, config.particles, topology.particles);
        let [cell_step_y, cell_step_z] = sizes.cell_steps(settings.planar);
        Self {
            body_slots: config.body_slots + 1,
            collider_count: config.collider_slots,
            joint_slots: config.joint_slots,
            linkage: topology.linkage_row,
            multibody: topology.model_row,
            table_start: topology.rows,
            first_colliders: topology.first_colliders,
            candidate_table: topology.candidate_table,
            exceptions: 4 * topology.exception_row,
            moving_colliders: topology.moving_colliders,
            kinds_vary: (config.kinds != Kinds::AsDescribed).into(),
            observes_contacts: config.observed.contacts.into(),
            observes_events: config.observed.events.into(),
            observes_accelerations: config.observed.accelerations.into(),
            observes_joint_forces: config.records_joint_forces().into(),
            substeps: settings.substeps,
            contact_frequency: settings.contact_frequency.unwrap_or(0.0),
            contact_damping_ratio: settings.contact_damping_ratio,
            max_push_speed: settings.max_push_speed * unit,
            slop: settings.contact_slop * unit,
            margin: settings.contact_margin * unit,
            recycling: settings.contact_recycling * unit,
            restitution_threshold: settings.restitution_threshold * unit,
            length_unit: unit,
            cell_size: topology.cell_size,
            particle_count: sizes.count,
            particle_systems: places.systems,
            particle_sets: places.sets,
            particle_starts: places.starts,
            particle_joins: places.joins,
            cell_mask: sizes.cells.saturating_sub(1),
            cell_step_y,
            cell_step_z,
            list_entries: sizes.list_entries,
            particle_rounds: sizes.rounds,
            round_substeps: sizes.round_substeps,
            per_particle_impulse: places.typical_impulse.max(1e-30).recip(),
            wake_scale: settings.selective_wake.map_or(0.0, |wake| wake.scale),
            wake_depth: settings.selective_wake.map_or(0, |wake| wake.depth),
            ..Self::default()
        }
    }

    pub fn to_bytes(self) -> Result<Vec<u8>, Error> {
        let mut buffer = encase::UniformBuffer::new(Vec::new());
        buffer.write(&self).map_err(Error::device)?;
        let mut bytes = buffer.into_inner();
        bytes.resize(bytes.len().next_multiple_of(16), 0);
        Ok(bytes)
    }
}
