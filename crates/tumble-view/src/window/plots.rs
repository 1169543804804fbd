//! Chosen values of the inspected environment, over time.

use super::selection::Selection;
use super::session::Session;
use eframe::egui::{Label, Ui};
use egui_plot::{AxisHints, Line, Plot, PlotPoints};
use tumble::{AxisHandle, BodyHandle, BodyState, Error, JointState, Query};

/// In simulated seconds.
const SPAN: f64 = 20.0;

type Named<T> = (&'static str, fn(&T) -> f32);

pub const OF_PART: [Named<BodyState>; 11] = [
    ("x", |own| own.position.x),
    ("y", |own| own.position.y),
    ("z", |own| own.position.z),
    ("speed", |own| own.linear_velocity.length()),
    ("velocity x", |own| own.linear_velocity.x),
    ("velocity y", |own| own.linear_velocity.y),
    ("velocity z", |own| own.linear_velocity.z),
    ("spin, rad/s", |own| own.angular_velocity.length()),
    ("spin x, rad/s", |own| own.angular_velocity.x),
    ("spin y, rad/s", |own| own.angular_velocity.y),
    ("spin z, rad/s", |own| own.angular_velocity.z),
];
pub const OF_AXIS: [Named<JointState>; 3] =
    [("position", |own| own.position), ("velocity", |own| own.velocity), ("effort", |own| own.effort)];

/// With a place in its list of values.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Quantity {
    Part(BodyHandle, usize),
    Axis(AxisHandle, usize),
}

impl Quantity {
    fn label(self, session: &Session) -> String {
        match self {
            Self::Part(part, which) => format!("{}: {}", Selection::Body(part).label(&session.scene), OF_PART[which].0),
            Self::Axis(axis, which) => {
                format!("{}[{}]: {}", Selection::Joint(axis.joint).label(&session.scene), axis.index, OF_AXIS[which].0)
            }
        }
    }

    /// Nothing, if its part or its axis is gone.
    fn read(self, session: &mut Session) -> Result<Option<f32>, Error> {
        Ok(match self {
            Self::Part(part, which) => {
                session.scene.body(part).ok().map(|_| OF_PART[which].1(&session.state(Some(part))))
            }
            Self::Axis(axis, which) if session.scene.joint(axis.joint).is_ok_and(|own| axis.index < own.axes.len()) => {
                session.sim.query(session.env, &Query::joint_states(axis))?.values().first().map(OF_AXIS[which].1)
            }
            Self::Axis(..) => None,
        })
    }
}

#[derive(Default)]
pub struct Plots {
    /// Each with its times and values, one for each frame.
    pub traces: Vec<(Quantity, Vec<[f64; 2]>)>,
    env: usize,
}

impl Plots {
    pub fn add(&mut self, quantity: Quantity) {
        if self.traces.iter().all(|(own, _)| *own != quantity) {
            self.traces.push((quantity, Vec::new()));
        }
    }

    pub fn sample(&mut self, session: &mut Session) -> Result<(), Error> {
        let (now, is_same_env) = (session.seconds(), std::mem::replace(&mut self.env, session.env) == session.env);
        for (quantity, mut points) in std::mem::take(&mut self.traces) {
            let Some(value) = quantity.read(session)? else { continue };
            points.retain(|[time, _]| is_same_env && (now - SPAN..now).contains(time));
            points.push([now, value.into()]);
            self.traces.push((quantity, points));
        }
        Ok(())
    }

    pub fn show(&mut self, ui: &mut Ui, session: &Session) {
        let mut removed = None;
        ui.columns(self.traces.len(), |columns| {
            for (ui, (quantity, points)) in columns.iter_mut().zip(&self.traces) {
                ui.horizontal(|ui| {
                    removed =
                        removed.or(ui.small_button("×").on_hover_text("Remove it").clicked().then_some(*quantity));
                    let last = points.last().map_or(0.0, |[_, value]| *value);
                    ui.add(Label::new(format!("{} = {last:.4}", quantity.label(session))).truncate());
                });
                let line = Line::new("", PlotPoints::new(points.clone()));
                let values = AxisHints::new_y().label_spacing(10.0..=20.0).min_thickness(36.0);
                Plot::new(quantity).custom_y_axes(vec![values]).show(ui, |plot| plot.line(line));
            }
        });
        self.traces.retain(|(own, _)| Some(*own) != removed);
    }
}
