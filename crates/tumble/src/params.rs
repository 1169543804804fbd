//! The uniform block of `shaders/common/bindings.wgsl`.

use crate::Error;
use crate::tables::Topology;
use encase::ShaderType;
use std::f64::consts::TAU;
use tumble_scene::Settings;

#[derive(Clone, Copy, Debug, Default, PartialEq, ShaderType)]
pub struct Params {
    pub env_count: u32,
    pub first_state: u32,
    pub first_status: u32,
    body_slots: u32,
    collider_count: u32,
    pub contact_capacity: u32,
    pub replaying: u32,
    pub replay_until: u32,
    pub kept_stride: u32,
    pub scratch_stride: u32,
    pub word_stride: u32,
    collider_table: u32,
    candidate_table: u32,
    moving_colliders: u32,
    pub substeps: u32,
    pub simplified_friction: u32,
    gravity_x: f32,
    gravity_y: f32,
    gravity_z: f32,
    time_step: f32,
    substep: f32,
    substep_rate: f32,
    bias_rate: f32,
    mass_scale: f32,
    firm_bias_rate: f32,
    firm_mass_scale: f32,
    max_push_speed: f32,
    slop: f32,
    margin: f32,
    recycling: f32,
    restitution_threshold: f32,
    length_unit: f32,
    cell_size: f32,
}

/// The bias rate and mass scale that make a contact an implicit damped spring (Erin Catto's soft step).
fn softness(frequency: f64, damping_ratio: f64, substep: f64) -> (f32, f32) {
    let angle = TAU * frequency * substep;
    let stiffness = angle * (2.0 * damping_ratio + angle);
    ((TAU * frequency / (2.0 * damping_ratio + angle)) as f32, (stiffness / (1.0 + stiffness)) as f32)
}

impl Params {
    /// The fields that follow from the scene. The public ones are left for each chunk and submit to fill in.
    pub fn new(settings: &Settings, topology: &Topology) -> Self {
        let substep = f64::from(settings.time_step) / f64::from(settings.substeps);
        // A spring that gets fewer than about eight substeps a period rings.
        let frequency = settings.contact_frequency.map_or(0.125 / substep, f64::from);
        let (bias_rate, mass_scale) = softness(frequency, settings.contact_damping_ratio.into(), substep);
        let (firm_bias_rate, firm_mass_scale) =
            softness(2.0 * frequency, settings.contact_damping_ratio.into(), substep);
        let (gravity, unit) = (settings.effective_gravity(), settings.length_unit);
        Self {
            body_slots: topology.body_slots,
            collider_count: topology.colliders.len() as u32,
            collider_table: topology.collider_table,
            candidate_table: topology.candidate_table,
            moving_colliders: topology.moving_colliders,
            substeps: settings.substeps,
            gravity_x: gravity.x,
            gravity_y: gravity.y,
            gravity_z: gravity.z,
            time_step: settings.time_step,
            substep: substep as f32,
            substep_rate: substep.recip() as f32,
            bias_rate,
            mass_scale,
            firm_bias_rate,
            firm_mass_scale,
            max_push_speed: settings.max_push_speed * unit,
            slop: settings.contact_slop * unit,
            margin: settings.contact_margin * unit,
            recycling: settings.contact_recycling * unit,
            restitution_threshold: settings.restitution_threshold * unit,
            length_unit: unit,
            cell_size: topology.cell_size,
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::state::{BodyState, RawStatus};
    use std::mem::offset_of;
    use tumble_shaders::{Module, Variant, compose};

    /// The size of a WGSL struct, and each member's name and offset.
    fn wgsl_layout(name: &str) -> (usize, Vec<(String, usize)>) {
        let source = compose(Module::FUSED_SOLVE, Variant::samples().next().unwrap()).unwrap();
        let module = naga::front::wgsl::parse_str(&source).unwrap();
        let named =
            |found: &&naga::Type| found.name.as_ref().is_some_and(|full| full.ends_with(&format!("bindings_{name}")));
        let found = module.types.iter().map(|(_, found)| found).find(named).unwrap();
        let naga::TypeInner::Struct { members, span } = &found.inner else { panic!("{name} is not a struct") };
        (*span as usize, members.iter().map(|member| (member.name.clone().unwrap(), member.offset as usize)).collect())
    }

    #[test]
    fn params_match_the_shaders() {
        let debug = format!("{:#?}", Params::default());
        let names = debug.lines().filter_map(|line| Some(line.trim().split_once(':')?.0.to_string()));
        let fields: Vec<_> = names.zip((0..).step_by(4)).collect();
        assert_eq!(wgsl_layout("Params"), (Params::min_size().get() as usize, fields));
    }

    #[test]
    fn public_buffers_match_the_shaders() {
        macro_rules! layout {
            ($type:ty: $($field:ident),*) => {
                (size_of::<$type>(), vec![$((stringify!($field).to_string(), offset_of!($type, $field))),*])
            };
        }
        assert_eq!(
            wgsl_layout("BodyState"),
            layout!(BodyState: position, flags, rotation, linear_velocity, angular_velocity)
        );
        assert_eq!(wgsl_layout("Status"), layout!(RawStatus: steps, faults, contacts));
    }
}
