//! Measures an imported MJCF model against the figures that `benches/peers/mujoco_models.py` prints.

use crate::{Arrangement, Moment, gpu, nth_body};
use serde_json::Value;
use tumble::glam::{Mat3, Quat, Vec3};
use tumble::{AxisHandle, BodyKind, BodyState, ContactModel, FrictionCone, JointKind, Observation, Query};
use tumble::{Scene, SensorKind, Simulation};
use tumble_import::{Coordinate, Imported};

/// Below these, in kg and kg m², a body only marks a frame.
const WEIGHTLESS: [f32; 2] = [1e-4, 1e-8];

fn numbers(list: &Value) -> Vec<f32> {
    list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap() as f32).collect()
}

/// MuJoCo has w first.
fn quaternion(numbers: &[f32]) -> Quat {
    Quat::from_xyzw(numbers[1], numbers[2], numbers[3], numbers[0]).normalize()
}

fn turn_between(a: Quat, b: Quat) -> f32 {
    2.0 * (a.inverse() * b).xyz().length()
}

/// Unlike `f32::max`, it keeps a NaN.
fn largest(values: impl IntoIterator<Item = f32>) -> f32 {
    values.into_iter().map(f32::abs).max_by(f32::total_cmp).unwrap_or(0.0)
}

fn norm(values: impl Iterator<Item = f32>) -> f32 {
    values.map(|value| value * value).sum::<f32>().sqrt()
}

pub struct Comparison<'a> {
    pub imported: &'a Imported,
    pub figures: &'a Value,
    /// Unless it is to be the default.
    pub arrangement: Option<Arrangement>,
}

impl Comparison<'_> {
    /// The largest relative error of a mass or an inertia, or error of a centre of mass in metres.
    pub fn mass_error(&self) -> f32 {
        let [masses, centers, inertias] =
            ["mass", "center", "inertia"].map(|key| numbers(&self.figures["bodies"][key]));
        let scene = &self.imported.scene;
        assert_eq!(scene.bodies().count(), masses.len());
        largest(scene.bodies().enumerate().flat_map(|(index, (body, _))| {
            let (own, inertia) = (scene.mass_properties(body).unwrap(), Mat3::from_cols_slice(&inertias[9 * index..]));
            let center = own.center_of_mass.distance(Vec3::from_slice(&centers[3 * index..]));
            [
                (own.mass - masses[index]) / masses[index].max(WEIGHTLESS[0]),
                if masses[index] > 0.0 { center } else { 0.0 },
                largest((own.inertia - inertia).to_cols_array()) / largest(inertia.to_cols_array()).max(WEIGHTLESS[1]),
            ]
        }))
    }

    /// One environment, with MuJoCo's `qpos`, `qvel` and `ctrl`.
    pub fn start(&self, state: &Value) -> Simulation {
        self.start_batch(&self.imported.scene, std::slice::from_ref(state))
    }

    /// An environment for each state. The scene is the imported one, or a changed clone of it.
    fn start_batch(&self, scene: &Scene, states: &[Value]) -> Simulation {
        let envs = states.len();
        let mut sim = self.arrangement.map_or(Simulation::builder(scene, envs), |own| own.builder(scene, envs));
        if !scene.sensors.is_empty() {
            sim = sim
                .observe(Observation::Accelerations)
                .observe(Observation::JointForces)
                .observe(Observation::Contacts);
        }
        let mut sim = sim.build(gpu()).unwrap();
        states.iter().enumerate().for_each(|(env, state)| self.place(&mut sim, env, state));
        sim
    }

    fn place(&self, sim: &mut Simulation, env: usize, state: &Value) {
        let (qpos, qvel) = (numbers(&state["qpos"]), numbers(&state["qvel"]));
        let (mut qpos, mut qvel) = (&qpos[..], &qvel[..]);
        for coordinate in &self.imported.coordinates {
            match *coordinate {
                Coordinate::Free(body) => {
                    let pose = BodyState::default().position(Vec3::from_slice(qpos)).rotation(quaternion(&qpos[3..]));
                    let moving = pose.linear_velocity(Vec3::from_slice(qvel));
                    sim.set_state(env, body, moving.angular_velocity(pose.rotation * Vec3::from_slice(&qvel[3..])))
                }
                Coordinate::Ball(joint) => sim
                    .set_joint_position(env, joint, quaternion(qpos).to_scaled_axis().to_array())
                    .and(sim.set_joint_velocity(env, joint, &qvel[..3])),
                Coordinate::Axis(axis) => sim
                    .set_joint_position(env, axis, qpos[0] - self.reference(axis))
                    .and(sim.set_joint_velocity(env, axis, qvel[0])),
                _ => unreachable!(),
            }
            .unwrap();
            (qpos, qvel) = (&qpos[coordinate.positions()..], &qvel[coordinate.velocities()..]);
        }
        assert!(qpos.is_empty() && qvel.is_empty());
        act(sim, env, state);
    }

    /// Each environment's `qvel`.
    fn velocities(&self, sim: &mut Simulation) -> Vec<Vec<f32>> {
        let (state, mut rows) = (read(sim), vec![Vec::new(); sim.env_count()]);
        for coordinate in &self.imported.coordinates {
            let query = match *coordinate {
                Coordinate::Free(body) => {
                    for (env, row) in rows.iter_mut().enumerate() {
                        let BodyState { rotation, linear_velocity, angular_velocity, .. } = state.at(env, body);
                        row.extend(linear_velocity.to_array());
                        row.extend((rotation.inverse() * angular_velocity).to_array());
                    }
                    continue;
                }
                Coordinate::Ball(joint) => Query::joint_states(joint),
                Coordinate::Axis(axis) => Query::joint_states(axis),
                _ => unreachable!(),
            };
            let answer = sim.query(.., &query).unwrap();
            for (row, axes) in rows.iter_mut().zip(answer.values().chunks(coordinate.velocities())) {
                row.extend(axes.iter().map(|axis| axis.velocity));
            }
        }
        rows
    }

    /// For each recorded state in contact: the error of one step's change of `qvel`, over the length of MuJoCo's change.
    pub fn step_errors(&self, cone: FrictionCone) -> Vec<f32> {
        let Some(states) = self.figures["contact"].as_array() else { return Vec::new() };
        let mut scene = self.imported.scene.clone();
        scene.settings.cone = cone;
        let mut sim = self.start_batch(&scene, states);
        sim.step(1).unwrap();
        let errors = self.velocities(&mut sim).into_iter().zip(states).map(|(after, state)| {
            let (before, theirs) = (numbers(&state["qvel"]), numbers(&state[cone.name()]));
            let differences = (0..theirs.len()).map(|index| after[index] - before[index] - theirs[index]);
            norm(differences) / norm(theirs.iter().copied())
        });
        errors.collect()
    }

    /// The median of [`Self::step_errors`], unless the model never touches anything.
    pub fn step_error(&self, cone: FrictionCone) -> Option<f32> {
        let mut errors = self.step_errors(cone);
        errors.sort_by(f32::total_cmp);
        let last = errors.len().checked_sub(1)?;
        Some(errors[last / 2].midpoint(errors[last.div_ceil(2)]))
    }

    /// The largest error of a link's pose, in metres and radians, with every joint moved.
    pub fn pose_error(&self) -> f32 {
        let figures = &self.figures["bodies"];
        let (state, [positions, rotations]) =
            (read(&mut self.start(figures)), ["position", "rotation"].map(|key| numbers(&figures[key])));
        largest(self.imported.scene.bodies().enumerate().flat_map(|(index, (body, _))| {
            let BodyState { position, rotation, .. } = state.of(body);
            let turn = turn_between(rotation, quaternion(&rotations[4 * index..]));
            [position.distance(Vec3::from_slice(&positions[3 * index..])), turn]
        }))
    }

    fn reference(&self, axis: AxisHandle) -> f32 {
        self.imported.scene.joint(axis.joint).unwrap().axes[axis.index].reference
    }

    /// The largest difference between a joint and its entries of `qpos`.
    fn distance(&self, sim: &mut Simulation, mut qpos: &[f32]) -> f32 {
        let state = read(sim);
        largest(self.imported.coordinates.iter().map(|coordinate| {
            let own = qpos.split_off(..coordinate.positions()).unwrap();
            let mut positions = |query| Vec::from_iter(sim.query(0, &query).unwrap().values().iter().map(position_of));
            match *coordinate {
                Coordinate::Free(body) => largest([
                    state.of(body).position.distance(Vec3::from_slice(own)),
                    turn_between(state.of(body).rotation, quaternion(&own[3..])),
                ]),
                Coordinate::Ball(joint) => {
                    let turn = Vec3::from_slice(&positions(Query::joint_states(joint)));
                    turn_between(Quat::from_scaled_axis(turn), quaternion(own))
                }
                Coordinate::Axis(axis) => positions(Query::joint_states(axis))[0] + self.reference(axis) - own[0],
                _ => unreachable!(),
            }
        }))
    }

    /// Without contacts or limits: the largest error of a joint, over the furthest that any joint goes; and
    /// the simulation at the end.
    pub fn fly(&self) -> (f32, Simulation) {
        let (figures, scene) = (&self.figures["flight"], &self.imported.scene);
        // A ball's cone cannot be lifted from a running simulation.
        let mut unbound = scene.clone();
        for (handle, _) in scene.joints().filter(|(_, joint)| joint.kind == JointKind::Spherical) {
            let ball = unbound.joint_mut(handle).unwrap();
            *ball = ball.clone().limits(f32::NEG_INFINITY, f32::INFINITY);
            ball.cone = None;
        }
        let mut sim = self.start_batch(&unbound, std::slice::from_ref(figures));
        let samples = figures["samples"].as_array().unwrap();
        if scene.colliders().next().is_some() {
            sim.set_collider_enabled(0, .., false).unwrap();
        }
        for (handle, joint) in scene.joints().filter(|(_, joint)| joint.axes.len() == 1) {
            if joint.axes[0].is_limited() && joint.axes[0].limits[0] < joint.axes[0].limits[1] {
                sim.set_joint_limits(0, handle, (f32::NEG_INFINITY, f32::INFINITY)).unwrap();
            }
        }
        let travel = largest(samples.iter().map(|qpos| self.distance(&mut sim, &numbers(qpos))));
        let errors = samples.iter().map(|qpos| {
            sim.step(figures["steps"].as_u64().unwrap()).unwrap();
            self.distance(&mut sim, &numbers(qpos))
        });
        (largest(errors) / travel, sim)
    }

    /// After the flight: each named sensor's largest error, over its largest reading or 1.
    pub fn sensor_errors(&self, sim: &mut Simulation) -> Vec<(String, f32)> {
        let sensors = &self.imported.scene.sensors;
        let answer = sim.query(0, &Query::sensors(sensors)).unwrap();
        let mut readings = answer.values();
        let errors = sensors.iter().filter_map(|sensor| {
            let (own, name) = (readings.split_off(..sensor.kind.width()).unwrap(), sensor.name.clone()?);
            let theirs = numbers(&self.figures["flight"]["sensors"][&name]);
            let error = match sensor.kind {
                SensorKind::Rotation => turn_between(Quat::from_slice(own), quaternion(&theirs)),
                _ => largest(own.iter().zip(&theirs).map(|(a, b)| a - b)) / largest(theirs.iter().copied()).max(1.0),
            };
            Some((name, error))
        });
        errors.collect()
    }

    /// The height that is furthest off, and MuJoCo's. The trial is `early`, 2 s after the file's own start; `rest`, once
    /// MuJoCo has settled from there; or `lift`, after the moves of a mocap body.
    pub fn heights(&self, trial: &str) -> Option<[f32; 2]> {
        let (figures, scene) = (self.figures.get(trial).filter(|figures| !figures.is_null())?, &self.imported.scene);
        let (mut sim, steps) = (self.start(figures), figures["steps"].as_u64().unwrap());
        let mocap = scene.bodies().find(|(_, body)| body.kind == BodyKind::Kinematic).map(|(body, _)| body);
        match figures["moves"].as_array() {
            None => sim.step(steps).unwrap(),
            Some(moves) => moves.iter().enumerate().for_each(|(index, each)| {
                let numbers = numbers(&each["mocap"]);
                let pose = (Vec3::from_slice(&numbers), quaternion(&numbers[3..]));
                // MuJoCo's soft weld smooths the jumps of a mocap body. A rigid one would pass them on as jerks.
                if index == 0 || scene.settings.contact_model == ContactModel::Mujoco {
                    sim.set_pose(0, mocap.unwrap(), pose).unwrap();
                } else {
                    sim.set_next_pose(0, mocap.unwrap(), pose, steps as u32).unwrap();
                }
                act(&mut sim, 0, each);
                sim.step(steps).unwrap();
            }),
        }
        let (state, bodies) = (read(&mut sim), numbers(&figures["bodies"]));
        let own = bodies.iter().map(|&index| state.of(nth_body(scene, index as usize)).position.z);
        let pairs = own.zip(numbers(&figures["heights"])).map(<[f32; 2]>::from);
        pairs.max_by(|a, b| (a[0] - a[1]).abs().total_cmp(&(b[0] - b[1]).abs()))
    }

    /// How far MuJoCo's own heights in the trial `early` or `rest` move when its start is nudged by 1e-6.
    pub fn spread(&self, trial: &str) -> Option<f32> {
        self.figures[trial]["spread"].as_f64().map(|spread| spread as f32)
    }
}

fn position_of(axis: &tumble::JointState) -> f32 {
    axis.position
}

fn act(sim: &mut Simulation, env: usize, state: &Value) {
    let controls = numbers(&state["ctrl"]);
    if !controls.is_empty() {
        sim.set_actions(env, controls).unwrap();
    }
}

fn read(sim: &mut Simulation) -> Moment {
    let state = sim.read().unwrap();
    assert_eq!(state.faults().next(), None);
    Moment(state)
}
