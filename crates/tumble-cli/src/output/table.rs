//! What a trajectory file holds for each time and environment.

use crate::options::{named_bodies, named_joints};
use tumble::{Query, Scene, Simulation, State};

#[derive(Clone, Copy)]
enum Subject {
    Bodies,
    Axes,
}

/// Items that each have a name, and some numbers.
#[derive(Clone)]
pub struct Table {
    subject: Subject,
    /// What the items' names are of.
    pub noun: &'static str,
    pub names: Vec<String>,
    /// For the axes of joints, which share their names: the number of each.
    pub axes: Option<Vec<u32>>,
    /// The CSV columns of an item's numbers.
    pub columns: &'static str,
    /// The same numbers as arrays, each with the shape that it has for one item.
    pub arrays: &'static [(&'static str, &'static [usize])],
}

impl Table {
    pub fn of_bodies(scene: &Scene) -> Self {
        Self {
            subject: Subject::Bodies,
            noun: "body",
            names: named_bodies(scene).into_iter().map(|(.., name)| name).collect(),
            axes: None,
            columns: "x,y,z,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz",
            arrays: &[("position", &[3]), ("rotation", &[4]), ("linear_velocity", &[3]), ("angular_velocity", &[3])],
        }
    }

    pub fn of_axes(scene: &Scene) -> Self {
        let of_joint = |(_, joint, name): (_, &tumble::Joint, String)| {
            (0..joint.axes.len() as u32).map(move |axis| (name.clone(), axis))
        };
        let (names, axes) = named_joints(scene).into_iter().flat_map(of_joint).unzip();
        let arrays = &[("position", &[] as &[usize]), ("velocity", &[])];
        Self { subject: Subject::Axes, noun: "joint", names, axes: Some(axes), columns: "position,velocity", arrays }
    }

    /// The numbers of one item.
    pub fn width(&self) -> usize {
        self.arrays.iter().map(|(_, shape)| shape.iter().product::<usize>()).sum()
    }

    /// Every item's numbers, environment after environment.
    pub fn read(&self, sim: &mut Simulation, state: &State) -> Result<Vec<f32>, tumble::Error> {
        let mut numbers = Vec::new();
        match self.subject {
            Subject::Axes => {
                let axes = sim.query(.., &Query::joint_states(..))?;
                numbers.extend(axes.values().iter().flat_map(|axis| [axis.position, axis.velocity]));
            }
            Subject::Bodies => {
                for &env in state.envs() {
                    for (handle, _) in sim.groups()[0].scene().bodies() {
                        let body = state.body(env, handle)?;
                        numbers.extend(body.position.to_array().into_iter().chain(body.rotation.to_array()));
                        numbers.extend([body.linear_velocity, body.angular_velocity].iter().flat_map(|v| v.to_array()));
                    }
                }
            }
        }
        Ok(numbers)
    }
}
