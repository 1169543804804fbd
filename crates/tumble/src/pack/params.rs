//! Fills the uniform block that every kernel reads.

use crate::layout::config::{Config, Kinds};
use crate::pack::joints::rows::FAR;
use crate::pack::topology::Topology;
use tumble_scene::Settings;
pub use tumble_shaders::contract::Params;

/// The fields that follow from the scene. The rest are left for each chunk and submit to fill in.
pub fn of_scene(settings: &Settings, config: &Config, topology: &Topology) -> Params {
    let (unit, sizes, places) = (settings.length_unit, config.particles, &topology.particles);
    let [cell_step_y, cell_step_z] = sizes.cell_steps(settings.planar);
    Params {
        body_slots: config.body_slots + 1,
        collider_count: config.collider_slots,
        joint_slots: config.joint_slots,
        joint_graph: topology.joint_graph_quad,
        multibody: topology.model_quad,
        table_start: topology.quads,
        first_colliders: topology.first_colliders,
        candidate_table: topology.candidate_table,
        exceptions: 4 * topology.exception_quad,
        event_thresholds: topology.event_thresholds,
        event_threshold: settings.event_threshold.min(FAR),
        tracks: topology.track_quad,
        track_count: config.tracks.count,
        effectors: topology.effector_quad,
        effector_count: config.listed.effectors,
        moving_colliders: topology.moving_colliders,
        domain_count: config.domains(),
        kinds_vary: (config.kinds != Kinds::AsDescribed).into(),
        observes_contacts: config.observed.contacts.into(),
        observes_events: config.observed.events.into(),
        observes_accelerations: config.observed.accelerations.into(),
        observes_joint_forces: config.records_joint_forces().into(),
        substeps: config.substeps,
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
        particle_faces: places.faces,
        face_count: config.colliding_faces(),
        cell_mask: sizes.cells.saturating_sub(1),
        cell_step_y,
        cell_step_z,
        list_entries: sizes.list_entries,
        particle_rounds: sizes.rounds,
        round_substeps: sizes.round_substeps,
        per_particle_impulse: places.typical_impulse.max(1e-30).recip(),
        wake_stages: super::rest::wake_stages(settings, config.features),
        ..Params::default()
    }
}
