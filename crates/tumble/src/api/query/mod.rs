//! Questions about chosen environments, answered on the host or into a buffer.

mod answer;
mod decode;
mod events;
mod question;
mod tickets;

pub use answer::*;
pub use decode::Decode;
pub use events::{Event, EventKind};
pub use question::Question;
pub use tickets::Ticket;

use crate::device::download::Wait;
use crate::layout::constants::NONE;
use crate::pack::stage::Prop;
use crate::runtime::data::DeviceData;
use crate::runtime::group::Group;
use crate::runtime::job::Task;
use crate::runtime::selection::{Index, Selection};
use crate::{AxisHandle, BodyHandle, Envs, Error, Imu, Items, JointHandle, MassProperties};
use crate::{Cast, Ik, Keys, Particles, Party, Probes, Ray, Reading, Sensor, Shape, Shot, Simulation, Volume};
#[cfg(doc)]
use crate::{Observation, Output};
use decode::LIST_HEADER;
use glam::{Quat, Vec3};
use std::marker::PhantomData;
use std::sync::Arc;

/// A question whose answer, in each environment, is a list of `T`. Forces and accelerations are means over the last
/// step. They are zero at the start and after a reset, and are refused if the last step was not observed.
///
/// ```
/// use tumble::{Body, Collider, Gpu, Observation, Query, Scene, Simulation, glam::Vec3};
///
/// let mut scene = Scene::new();
/// scene.add_collider(Collider::plane());
/// let ball = scene.add_body(Body::dynamic().mass(2.).position(Vec3::Y).collider(Collider::ball(1.)));
/// let mut sim = Simulation::builder(&scene, 8).observe(Observation::Contacts).build(&Gpu::new()?)?;
/// sim.step(30)?;
/// let forces = sim.query(.., &Query::contact_forces(ball))?;
/// assert!((forces.env(5)?[0].y - 19.62).abs() < 0.01);
/// # Ok::<(), tumble::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Query<T>(pub(crate) Question, PhantomData<fn() -> T>);

impl Query<Contact> {
    /// Every pair of colliders that touched in the last step, sensors included. A pair with a mesh, a height field or a
    /// compound comes once for each part that touched. It needs [`Observation::Contacts`].
    pub fn contacts() -> Self {
        Self(Question::Contacts, PhantomData)
    }
}

impl Query<Event> {
    /// The events that have not been read, oldest first. Reading removes them. It needs [`Observation::Events`]. A GPU
    /// buffer gets a `TumbleEvent` for each.
    pub fn events() -> Self {
        Self(Question::Events { is_brief: true }, PhantomData)
    }

    /// The same, but a GPU buffer gets a `TumbleDetailedEvent`, which has all of an [`Event`]'s numbers.
    pub fn detailed_events() -> Self {
        Self(Question::Events { is_brief: false }, PhantomData)
    }
}

impl Query<Vec3> {
    /// The net contact force on each body, friction included. It needs [`Observation::Contacts`].
    pub fn contact_forces(bodies: impl Into<Items<BodyHandle>>) -> Self {
        Self(Question::NetForces(bodies.into()), PhantomData)
    }

    /// The contact force on the first of each pair from the second. It needs [`Observation::Contacts`].
    pub fn forces_between<A: Into<Party>, B: Into<Party>>(pairs: impl IntoIterator<Item = (A, B)>) -> Self {
        Self(Question::PairForces(pairs.into_iter().map(|(a, b)| (a.into(), b.into())).collect()), PhantomData)
    }
}

impl Query<Acceleration> {
    /// Each body's acceleration. It needs [`Observation::Accelerations`].
    pub fn accelerations(bodies: impl Into<Items<BodyHandle>>) -> Self {
        Self(Question::Accelerations(bodies.into()), PhantomData)
    }
}

impl Query<MassProperties> {
    /// Each body's present mass properties. A body that is not dynamic has its centre at its origin, unless given.
    pub fn mass_properties(bodies: impl Into<Items<BodyHandle>>) -> Self {
        Self(Question::Masses(bodies.into()), PhantomData)
    }
}

impl Query<u32> {
    /// What a camera sees: each of the shot's [outputs](Output) in turn. The first such query of a scene makes room for its
    /// meshes and textures, which waits, and so is refused in a recording.
    pub fn images(shot: Shot) -> Self {
        Self(Question::Images(shot), PhantomData)
    }
}

/// The lights and these shapes as `shaders/jobs/drawn.wgsl` places them, from which `tumble-view` draws.
pub fn placements(props: Arc<[Prop]>) -> Query<u32> {
    Query(Question::Placements(props), PhantomData)
}

impl Query<Option<MergedGroup>> {
    /// The merged group that each body is part of, if any.
    pub fn merged_groups(bodies: impl Into<Items<BodyHandle>>) -> Self {
        Self(Question::MergedGroups(bodies.into()), PhantomData)
    }
}

impl Query<JointState> {
    /// Each axis's position, velocity and motor effort.
    pub fn joint_states(axes: impl Into<Items<AxisHandle>>) -> Self {
        Self(Question::Axes(axes.into()), PhantomData)
    }
}

impl Query<JointForce> {
    /// The force and torque that each joint carries. It needs [`Observation::JointForces`].
    pub fn joint_forces(joints: impl Into<Items<JointHandle>>) -> Self {
        Self(Question::JointForces(joints.into()), PhantomData)
    }
}

impl Query<bool> {
    /// Whether each joint is switched on. A joint that has broken is off.
    pub fn joints_enabled(joints: impl Into<Items<JointHandle>>) -> Self {
        Self(Question::JointSwitches(joints.into()), PhantomData)
    }
}

impl Query<ImuReading> {
    /// What each IMU reads: the scene's `&scene.imus`, or any others. It needs [`Observation::Accelerations`].
    pub fn imus(imus: impl IntoIterator<Item: Into<Imu>>) -> Self {
        Self(Question::Imus(imus.into_iter().map(Into::into).collect()), PhantomData)
    }
}

impl Query<f32> {
    /// Each sensor's [numbers](Sensor::width) in turn: the scene's `&scene.sensors`, or any others. Sensors of
    /// acceleration need [`Observation::Accelerations`], those of touch and contact [`Observation::Contacts`], and those of
    /// force and torque [`Observation::JointForces`].
    pub fn sensors(sensors: impl IntoIterator<Item: Into<Sensor>>) -> Self {
        Self::readings([Reading::sensors(sensors)])
    }

    /// Each [reading](Reading)'s numbers in turn. The device gathers them all in one job, and they come in one buffer.
    pub fn readings(readings: impl IntoIterator<Item = Reading>) -> Self {
        Self(Question::Readings(readings.into_iter().collect(), 0.into()), PhantomData)
    }

    /// The position of each of the problem's [axes](Ik::axes); 1 if they reach the target, and otherwise 0; and their errors in
    /// distance and in angle. [`Simulation::solve_ik`] gives those by name.
    pub fn inverse_kinematics(problem: Ik) -> Self {
        Self(Question::Ik(problem), PhantomData)
    }

    /// Sets the keys of the readings' noise, which by default come from the seed 0. Give each episode its own.
    #[must_use]
    pub fn keys(mut self, keys: impl Into<Keys>) -> Self {
        if let Question::Readings(_, own) = &mut self.0 {
            *own = keys.into();
        }
        self
    }
}

impl Query<Option<RayHit>> {
    /// What each ray hits first. A ray that starts inside a convex shape hits it at once. Triangles stop rays from both
    /// sides.
    pub fn ray_hits(rays: Probes<Ray>) -> Self {
        Self(Question::RayHits(rays.0), PhantomData)
    }

    /// What a convex shape hits first in each cast. One that starts in touch with a collider hits it at once.
    pub fn shape_hits(shape: impl Into<Shape>, mut casts: Probes<Cast>) -> Self {
        casts.0.shape = Some(shape.into());
        Self(Question::RayHits(casts.0), PhantomData)
    }

    /// The nearest point of any collider to each point, within `range`, which may be infinite. A point that a collider
    /// [contains](Query::point_overlaps) is its own nearest.
    pub fn nearest_points(mut points: Probes<Vec3>, range: f32) -> Self {
        points.0.range = range;
        Self(Question::RayHits(points.0), PhantomData)
    }

    /// What each [character](crate::Character) stands on, or `None` while it is in the air or on too steep a slope. The
    /// distance is the gap under it, which is 0 unless it is stepping up or down.
    pub fn grounds(characters: impl Into<Items<BodyHandle>>) -> Self {
        Self(Question::Grounds(characters.into()), PhantomData)
    }
}

impl Query<Overlap> {
    /// The colliders that contain each point. A mesh can only if it is closed and one-sided, and a height field
    /// contains the points under it.
    pub fn point_overlaps(points: Probes<Vec3>) -> Self {
        Self(Question::Overlaps(points.0), PhantomData)
    }

    /// The colliders that each box touches or lies in.
    pub fn box_overlaps(boxes: Probes<Volume>) -> Self {
        Self(Question::Overlaps(boxes.0), PhantomData)
    }

    /// The colliders that a convex shape touches or lies in, at each `(position, rotation)`.
    pub fn shape_overlaps(shape: impl Into<Shape>, mut poses: Probes<(Vec3, Quat)>) -> Self {
        poses.0.shape = Some(shape.into());
        Self(Question::Overlaps(poses.0), PhantomData)
    }
}

impl Query<Particle> {
    /// The state of each chosen particle, in its set's order.
    pub fn particles(particles: impl Into<Particles>) -> Self {
        Self(Question::Particles(particles.into()), PhantomData)
    }
}

impl Query<ParticleForce> {
    /// The force and torque of particles on each body, whether or not it gives way. It needs [`Observation::Contacts`].
    pub fn particle_forces(bodies: impl Into<Items<BodyHandle>>) -> Self {
        Self(Question::ParticleForces(bodies.into()), PhantomData)
    }
}

impl Group {
    /// How many numbers each of some readings has in the group's environments.
    pub fn widths(&self, readings: &[Reading]) -> Result<Vec<usize>, Error> {
        crate::api::readings::gather(&mut Task::reading(&self.buffers), self, readings, &0.into())
    }

    /// The job is queued straight behind the steps, and made again in the rare case that some had to be replayed. Returns
    /// the words, and how many each environment has.
    async fn ask(
        &mut self,
        question: &Question,
        width: usize,
        envs: &Selection,
        wait: Wait,
    ) -> Result<(Vec<u32>, usize), Error> {
        self.follow_recordings(wait).await?;
        let mut room = None;
        loop {
            let task = question.task(self, width, room)?;
            let words = self.fetch(&task, envs, wait).await?;
            let longest = words.iter().step_by(task.result_words.max(1)).copied().max();
            if self.catch_up(wait).await? {
                continue;
            }
            if !matches!(question, Question::Overlaps(_)) || longest <= Some(task.header.result_capacity) {
                return Ok((words, task.result_words));
            }
            room = longest;
        }
    }
}

/// # Queries
impl Simulation {
    /// Waits for the queued steps, and answers a question for chosen environments.
    pub fn query<T: Decode>(&mut self, envs: impl Into<Envs>, query: &Query<T>) -> Result<Answer<T>, Error> {
        pollster::block_on(self.answer(envs.into(), &query.0, Wait::Blocking))
    }

    /// Like [`Simulation::query`], without blocking. If it is dropped unfinished, no event is lost.
    pub async fn query_async<T: Decode>(
        &mut self,
        envs: impl Into<Envs>,
        query: &Query<T>,
    ) -> Result<Answer<T>, Error> {
        self.answer(envs.into(), &query.0, Wait::InBackground).await
    }

    fn rows_for(&self, envs: Envs, question: &Question) -> Result<(Index, Selection), Error> {
        let (index, mut selection) = Index::new(envs.clone(), self.env_count())?;
        if question.has_rows() {
            selection = self.select(envs)?;
        }
        question.check_rows(selection.rows.len()).map(|()| (index, selection))
    }

    async fn answer<T: Decode>(&mut self, envs: Envs, question: &Question, wait: Wait) -> Result<Answer<T>, Error> {
        let (index, selection) = self.rows_for(envs, question)?;
        let (parts, mut results) = (self.parts(&selection), Vec::new());
        for (index, envs) in &parts {
            let group = &mut self.groups[*index];
            question.prepare(group, envs)?;
            results.push(group.ask(question, T::WIDTH, envs, wait).await?);
        }
        let mut fetched = vec![(&[][..], &*self.groups[0].slot_map); index.held.len()];
        for ((group, envs), (words, width)) in parts.iter().zip(&results) {
            let group = &self.groups[*group];
            for (place, (env, _)) in envs.pairs().enumerate() {
                fetched[index.row(group.first_env + env)?] = (&words[place * width..][..*width], &group.slot_map);
            }
        }
        let answer = Answer::new(index, &fetched, question.is_list());
        for (index, envs) in parts.iter().filter(|_| matches!(question, Question::Events { .. })) {
            self.groups[*index].take_events(envs, u32::MAX)?;
        }
        Ok(answer)
    }

    /// Queues a question like a step. The answer goes to a buffer with the usage `COPY_DST`, which has exactly a
    /// [row](Envs) for each environment; docs/gpu-buffers.md has the layouts. For contacts, events and overlaps, the
    /// buffer's size sets how many a row has room for.
    pub fn query_into<T: Decode>(
        &mut self,
        envs: impl Into<Envs>,
        query: &Query<T>,
        target: wgpu::BufferSlice,
    ) -> Result<(), Error> {
        let (selection, question, target) = (self.select(envs)?, &query.0, DeviceData::from(target));
        let rows = selection.rows.len();
        question.check_rows(rows)?;
        let width = if let Question::Events { is_brief: true } = question { events::BRIEF_WIDTH } else { T::WIDTH };
        let room = (target.size as usize / 4 / rows.max(1)).saturating_sub(LIST_HEADER) / width;
        let room = room.clamp(1, NONE as usize) as u32;
        let mut tasks = Vec::new();
        for (index, envs) in self.parts(&selection) {
            question.prepare(&mut self.groups[index], &envs)?;
            let task = question.task(&self.groups[index], width, Some(room))?;
            target.check("the query's target", rows * task.result_words, wgpu::BufferUsages::COPY_DST)?;
            tasks.push((index, envs, task));
        }
        for (index, envs, task) in tasks {
            self.groups[index].deliver(&task, &envs, Some(&target))?;
            if matches!(question, Question::Events { .. }) {
                self.groups[index].take_events(&envs, room)?;
            }
        }
        Ok(())
    }
}
