//! End effectors, as `shaders/state/effector_state.wgsl` reads them.

use crate::pack::joints::rows::{FAR, axis_id};
use crate::pack::joints::segments::Segments;
use crate::pack::slot_map::body_index;
use crate::{ActuatorKind, AxisHandle, EffectorControl, Scene, Site};
use tumble_shaders::contract::{DrivenAxis, EffectorRecord, Words, motor};

/// The length of a valid chain, from the first of these axes to the site.
pub fn reach(scene: &Scene, segments: &Segments, site: &Site, axes: &[AxisHandle]) -> f32 {
    let link = site.body.map_or(0, |body| segments.of_bodies[&body_index(body)]);
    let first = axes.iter().map(|axis| segments.of_axes[axis]).min().unwrap_or(link);
    let path = std::iter::successors(Some(link), |&index| Some(segments.all[index as usize].parent));
    let offsets = path.take_while(|&index| index > first).map(|index| segments.all[index as usize].offset.length());
    let length = offsets.sum::<f32>() + site.position.distance(segments.all[link as usize].anchor);
    if length > 1e-6 * scene.settings.length_unit { length } else { scene.settings.length_unit }
}

/// What an axis's actuators of one kind could command together. With none it is unbounded.
fn range(scene: &Scene, axis: AxisHandle, kind: ActuatorKind) -> [f32; 2] {
    let own = scene.actuators.iter().filter(|actuator| (actuator.axis, actuator.kind) == (axis, kind));
    let ends = own.map(|actuator| [-FAR, FAR].map(|action| actuator.command(action).clamp(-FAR, FAR)));
    ends.map(|[a, b]| [a.min(b), a.max(b)]).reduce(|a, b| [a[0] + b[0], a[1] + b[1]]).unwrap_or([-FAR, FAR])
}

/// The records and then their axes, for a place in the topology that starts at `first_quad`.
pub fn pack(scene: &Scene, first_quad: u32) -> Vec<u32> {
    if scene.effectors.is_empty() {
        return Vec::new();
    }
    let (segments, mut words, mut driven) = (Segments::of(scene), Vec::new(), Vec::new());
    for own in &scene.effectors {
        let axes = scene.axes_moving(&own.site, &own.joints);
        let (mode, kind) = match own.control {
            EffectorControl::DifferentialIk => (motor::BY_POSITION, ActuatorKind::Position),
            _ => (motor::BY_EFFORT, ActuatorKind::Effort),
        };
        let record = EffectorRecord {
            position: own.site.position,
            body: own.site.body.map_or(0, body_index),
            rotation: own.site.rotation.normalize().to_array(),
            axes: first_quad + scene.effectors.len() as u32 * EffectorRecord::QUADS + driven.len() as u32,
            axis_count: axes.len() as u32,
            reach: reach(scene, &segments, &own.site, &axes),
            turns: own.tracks_rotation.into(),
            stiffness: own.stiffness,
            angular_stiffness: own.angular_stiffness,
            posture_stiffness: own.posture_stiffness,
            damping_ratio: own.damping_ratio,
            mode,
            ..EffectorRecord::default()
        };
        words.extend(record.words());
        driven.extend(axes.into_iter().map(|axis| {
            let index = segments.of_axes[&axis];
            let segment = index - segments.bases().take_while(|&base| base < index).last().unwrap_or(0);
            DrivenAxis { axis: axis_id(axis), segment, range: range(scene, axis, kind) }
        }));
    }
    [&words[..], bytemuck::cast_slice(&driven)].concat()
}
