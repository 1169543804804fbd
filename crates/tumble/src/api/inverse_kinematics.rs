//! Joint positions that take a site to a pose.

use crate::api::values::Encode;
use crate::api::write::Field;
use crate::pack::effectors;
use crate::pack::joints::segments::Segments;
use crate::pack::slot_map::body_index;
use crate::runtime::data::{Data, Form};
use crate::runtime::group::Group;
use crate::runtime::job::{Effect, Task};
use crate::{AxisHandle, Envs, Error, JointHandle, Query, Scene, Simulation, Site, Values};
use glam::{Quat, Vec3};
use std::sync::Arc;
use tumble_scene::internal::Range;
use tumble_shaders::contract::{IkRecord, Words};
use tumble_shaders::{Operation, kernels};

const ITEM: &str = "inverse kinematics";
const MOST_ATTEMPTS: u32 = 256;
/// The numbers that follow the positions in a row of results.
const VERDICT_WORDS: usize = 3;

/// A problem of inverse kinematics, with a target in the world for all environments or for each; and its own builder. It is
/// solved by damped least squares within each environment's joint limits, from where the joints are. The base stays where
/// it is, and couplings and collisions are not considered.
///
/// ```
/// use tumble::{Body, Collider, Gpu, Ik, Joint, Scene, Simulation, Site, glam::Vec3};
///
/// let mut scene = Scene::new();
/// let arm = scene.add_body(Body::dynamic().collider(Collider::ball(0.1)));
/// scene.add_joint(Joint::revolute(None, arm, Vec3::Z).articulated(true));
/// let mut sim = Simulation::new(&Gpu::new()?, &scene, 2)?;
/// let solutions = sim.solve_ik(.., &Ik::position(Site::on(arm).position(Vec3::X), [Vec3::Y, 2. * Vec3::Y]))?;
/// assert!(solutions[0].converged && (solutions[0].positions[0] - 1.571).abs() < 1e-3);
/// assert!(!solutions[1].converged);
/// # Ok::<(), tumble::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Ik {
    site: Site,
    targets: Arc<Data>,
    turns: bool,
    joints: Vec<JointHandle>,
    tolerance: Option<f32>,
    angle_tolerance: f32,
    attempts: u32,
}

/// What [`Simulation::solve_ik`] has found in one environment.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct IkSolution {
    /// For each of [`Ik::axes`]. If it has not converged, they are the nearest that it found.
    pub positions: Vec<f32>,
    /// Whether both errors are within their tolerances.
    pub converged: bool,
    /// The distance from the site to the target.
    pub position_error: f32,
    /// The angle between the two, or 0 if the rotation does not count.
    pub rotation_error: f32,
}

impl Ik {
    /// Takes a site to a position and a rotation.
    pub fn pose(site: impl Into<Site>, targets: impl Into<Values<(Vec3, Quat)>>) -> Self {
        Self::new(site.into(), targets.into().0, true)
    }

    /// Takes a site to a position, however it is then turned.
    pub fn position(site: impl Into<Site>, targets: impl Into<Values<Vec3>>) -> Self {
        Self::new(site.into(), targets.into().0, false)
    }

    fn new(site: Site, targets: Data, turns: bool) -> Self {
        let targets = targets.into();
        Self { site, targets, turns, joints: Vec::new(), tolerance: None, angle_tolerance: 1e-3, attempts: 16 }
    }

    /// Sets the joints that may move. By default those are [all that lead to the site](Scene::joints_to).
    pub fn joints(self, joints: impl IntoIterator<Item = JointHandle>) -> Self {
        Self { joints: joints.into_iter().collect(), ..self }
    }

    /// Sets how near is near enough. By default it is 0.1 mm.
    pub fn tolerance(self, distance: f32) -> Self {
        Self { tolerance: Some(distance), ..self }
    }

    /// The same for the angle. By default it is 0.001 rad.
    pub fn angle_tolerance(self, angle_tolerance: f32) -> Self {
        Self { angle_tolerance, ..self }
    }

    /// Sets how often it is tried, 16 times by default and at most 256. Every attempt after the first starts from random
    /// positions, so its solution may be far from where the joints are.
    pub fn attempts(self, attempts: u32) -> Self {
        Self { attempts, ..self }
    }

    /// The axes that it solves for.
    pub fn axes(&self, scene: &Scene) -> Vec<AxisHandle> {
        scene.axes_moving(&self.site, &self.joints)
    }

    fn form(&self) -> Form {
        if self.turns { <(Vec3, Quat)>::FORM } else { Vec3::FORM }
    }

    /// Whether each environment has a target of its own.
    pub(super) fn has_rows(&self) -> bool {
        !matches!(&*self.targets, Data::Host(words) if words.len() == self.form().width as usize)
    }

    /// Checks all that does not depend on a group, for a call with so many rows.
    pub(super) fn check(&self, rows: usize) -> Result<(), Error> {
        let (least, most) = Range::Positive.bounds();
        for (name, value) in [("tolerance", self.tolerance), ("angle_tolerance", Some(self.angle_tolerance))] {
            if let Some(value) = value.filter(|value| !(least..=most).contains(value)) {
                return Err(Error::invalid(ITEM, name, value, "it must be positive and finite"));
            }
        }
        if !(1..=MOST_ATTEMPTS).contains(&self.attempts) {
            return Err(Error::invalid(ITEM, "attempts", self.attempts, format!("it must be 1 to {MOST_ATTEMPTS}")));
        }
        let (field, width) = (Field::new("the target", Operation::Pose, Effect::Nothing), self.form().width as usize);
        match &*self.targets {
            Data::Device(data) => data.check("the targets", rows * width, wgpu::BufferUsages::COPY_SRC),
            Data::Noisy(..) => Err(Error::invalid(ITEM, "the targets", "noisy", "they cannot be drawn at random")),
            Data::Host(words) if self.has_rows() && words.len() != rows * width => {
                let reason = format!("it must be 1, or {rows} for the environments");
                Err(Error::invalid(ITEM, "the number of targets", words.len() / width, reason))
            }
            Data::Host(words) => (words.chunks(width).enumerate())
                .try_for_each(|(row, target)| field.check(self.form(), target, || format!("{ITEM}: row {row}"))),
        }
    }

    pub(super) fn add_to(&self, task: &mut Task, group: &Group) -> Result<(), Error> {
        let (scene, site) = (&*group.scene, &self.site);
        scene.validate_chain(ITEM, site, &self.joints)?;
        let (axes, segments) = (self.axes(scene), Segments::of(scene));
        let record = IkRecord {
            body: site.body.map_or(0, body_index),
            position: site.position,
            rotation: site.rotation.normalize().to_array(),
            reach: effectors::reach(scene, &segments, site, &axes),
            turns: self.turns.into(),
            tolerances: [self.tolerance.unwrap_or(1e-4 * scene.settings.length_unit), self.angle_tolerance],
        };
        task.set_items(&Vec::from_iter(axes.iter().map(|axis| segments.of_axes[axis])));
        task.header.records = task.attach(record.words());
        task.probes = Some((self.targets.clone(), if self.has_rows() { self.form().width as usize } else { 0 }));
        (task.result_words, task.workspace_words) = (axes.len() + VERDICT_WORDS, 1);
        (0..self.attempts).for_each(|_| task.run(kernels::jobs::inverse_kinematics::ATTEMPT_IK, 1));
        Ok(())
    }
}

impl Simulation {
    /// Waits for the queued steps, and solves inverse kinematics for each chosen environment. Nothing moves.
    /// [`Query::inverse_kinematics`] does the same into a buffer.
    pub fn solve_ik(&mut self, envs: impl Into<Envs>, problem: &Ik) -> Result<Vec<IkSolution>, Error> {
        let answer = self.query(envs, &Query::inverse_kinematics(problem.clone()))?;
        let solution = |&env: &usize| {
            let (positions, verdict) = answer.env(env).map(|row| row.split_at(row.len() - VERDICT_WORDS))?;
            let (converged, position_error, rotation_error) = (verdict[0] != 0.0, verdict[1], verdict[2]);
            Ok(IkSolution { positions: positions.into(), converged, position_error, rotation_error })
        };
        answer.envs().iter().map(solution).collect()
    }
}
