//! What a trajectory file holds for each time and environment.

use crate::options::{named_bodies, named_joints, named_sets};
use tumble::{Query, Scene, Simulation, State};

#[derive(Clone, Copy)]
enum Subject {
    Bodies,
    Axes,
    Particles,
}

/// Items that each have a name, and some numbers.
#[derive(Clone)]
pub struct Table {
    subject: Subject,
    /// What the items' names are of.
    pub noun: &'static str,
    pub names: Vec<String>,
    /// For items that share their names: what tells them apart, and the number of each.
    pub numbers: Option<(&'static str, Vec<u32>)>,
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
            numbers: None,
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
        Self {
            subject: Subject::Axes,
            noun: "joint",
            names,
            numbers: Some(("axis", axes)),
            columns: "position,velocity",
            arrays,
        }
    }

    pub fn of_particles(scene: &Scene) -> Self {
        let of_set = |(_, set, name): (_, &tumble::ParticleSet, String)| {
            (0..set.count() as u32).map(move |index| (name.clone(), index))
        };
        let (names, indices) = named_sets(scene).into_iter().flat_map(of_set).unzip();
        let arrays = &[("position", &[3usize] as &[usize]), ("velocity", &[3])];
        Self {
            subject: Subject::Particles,
            noun: "set",
            names,
            numbers: Some(("index", indices)),
            columns: "x,y,z,vx,vy,vz",
            arrays,
        }
    }

    /// The numbers of one item.
    pub fn width(&self) -> usize {
        self.arrays.iter().map(|(_, shape)| shape.iter().product::<usize>()).sum()
    }

    /// Every item's numbers, environment after environment. Those of a particle that is off are NaN.
    pub fn read(&self, sim: &mut Simulation, state: &State) -> Result<Vec<f32>, tumble::Error> {
        let mut numbers = Vec::new();
        match self.subject {
            Subject::Axes => {
                let axes = sim.query(.., &Query::joint_states(..))?;
                numbers.extend(axes.values().iter().flat_map(|axis| [axis.position, axis.velocity]));
            }
            Subject::Particles => {
                let sets = Vec::from_iter(sim.groups()[0].scene().particle_sets().map(|(set, _)| set));
                let answers =
                    sets.into_iter().map(|set| sim.query(.., &Query::particles(set))).collect::<Result<Vec<_>, _>>()?;
                for (&env, answer) in
                    state.envs().iter().flat_map(|env| answers.iter().map(move |answer| (env, answer)))
                {
                    for particle in answer.env(env)? {
                        let vectors = if particle.enabled {
                            [particle.position, particle.velocity]
                        } else {
                            [tumble::glam::Vec3::NAN; 2]
                        };
                        numbers.extend(vectors.iter().flat_map(|vector| vector.to_array()));
                    }
                }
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
