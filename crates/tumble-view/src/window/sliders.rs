//! A slider for each joint axis that can be driven or posed.

use super::edit::Edit;
use super::selection::Selection;
use super::session::Session;
use eframe::egui::{ScrollArea, Slider, SliderClamping, Ui};
use std::f32::consts::PI;
use tumble::{ActuatorKind, AxisHandle, Error, Joint, Query, Scene};

/// In radians or metres a second.
const FASTEST: f32 = 10.0;
const USUAL_EFFORT: f32 = 100.0;

pub fn is_angle(joint: &Joint, index: usize) -> bool {
    joint.kind.free().and_then(|free| (0..6).filter(|&axis| free[axis]).nth(index)).is_some_and(|axis| axis >= 3)
}

/// The command that an axis follows, if it has a motor or an actuator.
fn command(scene: &Scene, joint: &Joint, axis: AxisHandle) -> Option<ActuatorKind> {
    let motor = joint.axes[axis.index].motor;
    let own = [
        (motor.stiffness, ActuatorKind::Position),
        (motor.damping, ActuatorKind::Velocity),
        (motor.effort, ActuatorKind::Effort),
    ];
    let actuated = scene.actuators.iter().find(|actuator| actuator.axis == axis).map(|actuator| actuator.kind);
    actuated.or(own.into_iter().find(|(gain, _)| *gain != 0.0).map(|(_, kind)| kind))
}

fn strongest(scene: &Scene, joint: &Joint, axis: AxisHandle) -> f32 {
    let actuators = scene.actuators.iter().filter(|actuator| actuator.axis == axis);
    let efforts = actuators.flat_map(|own| own.range.map(|action| own.command(action).abs()));
    let most = efforts.reduce(f32::max).unwrap_or(f32::INFINITY).min(joint.axes[axis.index].motor.max_effort);
    if most.is_finite() { most } else { USUAL_EFFORT }
}

/// Those that have a slider.
pub fn axes(scene: &Scene) -> impl Iterator<Item = (AxisHandle, &Joint)> {
    let all = scene.axes().filter_map(|axis| Some((axis, scene.joint(axis.joint).ok()?)));
    all.filter(|&(axis, joint)| joint.articulated || command(scene, joint, axis).is_some())
}

pub fn show(ui: &mut Ui, session: &mut Session) -> Result<Vec<Edit>, Error> {
    let (scene, axes) = (&session.scene, Vec::from_iter(axes(&session.scene)));
    let handles = Vec::from_iter(axes.iter().map(|(axis, _)| *axis));
    let (states, mut edits) = (session.sim.query(session.env, &Query::joint_states(handles))?, Vec::new());
    let held = session.keyframe.as_deref().and_then(|name| scene.keyframes().find(|(own, _)| *own == name));
    ui.spacing_mut().slider_width = 80.0;
    let area = ScrollArea::both().id_salt("joints").max_height(0.5 * ui.available_height());
    area.show_rows(ui, ui.spacing().interact_size.y, axes.len(), |ui, shown| {
        for (&(axis, joint), state) in axes[shown.clone()].iter().zip(&states.values()[shown]) {
            let (own, kind) = (&joint.axes[axis.index], command(scene, joint, axis));
            let (scale, unit, reach) = if is_angle(joint, axis.index) {
                (180.0 / PI, "°", PI)
            } else {
                (1.0, "", scene.settings.length_unit)
            };
            let ends =
                [0, 1].map(|end| if own.limits[end].is_finite() { own.limits[end] } else { [-reach, reach][end] });
            let (value, [low, high], scale, suffix) = match kind {
                None => (state.position, ends, scale, unit.into()),
                Some(ActuatorKind::Position) => (own.motor.target_position, ends, scale, unit.into()),
                Some(ActuatorKind::Velocity) => {
                    (own.motor.target_velocity, [-FASTEST, FASTEST], scale, format!("{unit}/s"))
                }
                Some(_) => {
                    (own.motor.effort, [-1.0, 1.0].map(|side| side * strongest(scene, joint, axis)), 1.0, String::new())
                }
            };
            let mut commands = held.iter().flat_map(|(_, keyframe)| keyframe.commands());
            let mut shown =
                scale * commands.find(|&(at, own, _)| at == axis && Some(own) == kind).map_or(value, |own| own.2);
            let name = Selection::Joint(axis.joint).label(scene);
            let name = if joint.axes.len() > 1 { format!("{name}[{}]", axis.index) } else { name };
            let meaning = kind.map_or("Its position".into(), |kind| format!("Its motor's {} command", kind.name()));
            let slider = Slider::new(&mut shown, scale * low..=scale * high).clamping(SliderClamping::Edits);
            if ui.add(slider.suffix(suffix).text(name)).on_hover_text(meaning).changed() {
                let value = shown / scale;
                edits.push(kind.map_or(Edit::JointPosition(axis, value), |kind| Edit::Command(axis, kind, value)));
            }
        }
    });
    Ok(edits)
}
