//! Questions about chosen environments, answered on the host or into a buffer.

use crate::answer::Placement;
use crate::answer::{Acceleration, Answer, Contact, Decode, Event, ImuReading, JointForce, JointState, LIST_HEADER};
use crate::group::Group;
use crate::job::{NONE, Task};
use crate::mapping::Wait;
use crate::probes::Probing;
use crate::selection::{Index, Selection};
use crate::values::DeviceData;
use crate::{AxisHandle, BodyHandle, ColliderHandle, Envs, Error, Imu, Items, JointHandle};
use crate::{MassProperties, MergedGroup, Observation, Overlap, Probes, Ray, RayHit, Simulation, Volume};
use crate::{Particle, ParticleForce, Particles, Sensor, sensors};
use glam::Vec3;
use std::marker::PhantomData;
use tumble_scene::internal::ImuExt;
use tumble_shaders::Module;

/// Marks a party that is a collider, in `shaders/jobs/force_sums.wgsl`.
const COLLIDER: u32 = 1 << 31;
const SUM_WORDS: usize = 7;

/// One side of a contact: a whole body, or one collider. Both handles convert to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Party {
    /// All of a body's colliders.
    Body(BodyHandle),
    /// One collider, with or without a body.
    Collider(ColliderHandle),
}

impl From<BodyHandle> for Party {
    fn from(body: BodyHandle) -> Self {
        Self::Body(body)
    }
}

impl From<ColliderHandle> for Party {
    fn from(collider: ColliderHandle) -> Self {
        Self::Collider(collider)
    }
}

/// A question whose answer, in each environment, is a list of `T`. Forces and accelerations are means over the last
/// step, and are zero after a reset.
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
pub struct Query<T>(Question, PhantomData<fn() -> T>);

#[derive(Clone, Debug)]
enum Question {
    Contacts,
    Events,
    NetForces(Items<BodyHandle>),
    PairForces(Vec<(Party, Party)>),
    Accelerations(Items<BodyHandle>),
    Masses(Items<BodyHandle>),
    Placements(Vec<ColliderHandle>),
    MergedGroups(Items<BodyHandle>),
    Axes(Items<AxisHandle>),
    JointForces(Items<JointHandle>),
    JointSwitches(Items<JointHandle>),
    Imus(Vec<Imu>),
    Sensors(Vec<Sensor>),
    RayHits(Probing),
    Overlaps(Probing),
    Particles(Particles),
    ParticleForces(Items<BodyHandle>),
}

impl Query<Contact> {
    /// Every pair of colliders that touched in the last step, sensors included. A pair with a mesh, a height field or a
    /// compound comes once for each part that touched. It needs [`Observation::Contacts`].
    pub fn contacts() -> Self {
        Self(Question::Contacts, PhantomData)
    }
}

impl Query<Event> {
    /// Takes the events that have not been read, oldest first. It needs [`Observation::Events`].
    pub fn events() -> Self {
        Self(Question::Events, PhantomData)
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

/// What `tumble-view` draws from.
pub fn placements(colliders: Vec<ColliderHandle>) -> Query<Placement> {
    Query(Question::Placements(colliders), PhantomData)
}

impl Query<Option<MergedGroup>> {
    /// The group that each body has merged into, if any.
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
    /// What each joint carries. It needs [`Observation::JointForces`].
    pub fn joint_forces(joints: impl Into<Items<JointHandle>>) -> Self {
        Self(Question::JointForces(joints.into()), PhantomData)
    }
}

impl Query<bool> {
    /// Whether each joint is on. One that has broken is not.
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
    /// Each sensor's [numbers](crate::SensorKind::width) in turn: the scene's `&scene.sensors`, or any others. An
    /// accelerometer needs [`Observation::Accelerations`], a touch sensor [`Observation::Contacts`], and force and
    /// torque sensors [`Observation::JointForces`].
    pub fn sensors(sensors: impl IntoIterator<Item: Into<Sensor>>) -> Self {
        Self(Question::Sensors(sensors.into_iter().map(Into::into).collect()), PhantomData)
    }
}

impl Query<Option<RayHit>> {
    /// What each ray hits first. One that starts inside a convex shape hits it at once. Triangles stop rays from both
    /// sides.
    pub fn ray_hits(rays: Probes<Ray>) -> Self {
        Self(Question::RayHits(rays.0), PhantomData)
    }
}

impl Query<Overlap> {
    /// The colliders that hold each point. A mesh does if it is closed and one-sided, and a height field if the point is
    /// under it.
    pub fn point_overlaps(points: Probes<Vec3>) -> Self {
        Self(Question::Overlaps(points.0), PhantomData)
    }

    /// The colliders that each box touches or lies in.
    pub fn box_overlaps(boxes: Probes<Volume>) -> Self {
        Self(Question::Overlaps(boxes.0), PhantomData)
    }
}

impl Query<Particle> {
    /// Each of some particles, in their set's order.
    pub fn particles(particles: impl Into<Particles>) -> Self {
        Self(Question::Particles(particles.into()), PhantomData)
    }
}

impl Query<ParticleForce> {
    /// What particles did to each body, whether or not it gives way. It needs [`Observation::Contacts`].
    pub fn particle_forces(bodies: impl Into<Items<BodyHandle>>) -> Self {
        Self(Question::ParticleForces(bodies.into()), PhantomData)
    }
}

impl Question {
    fn is_list(&self) -> bool {
        matches!(self, Self::Contacts | Self::Events | Self::Overlaps(_))
    }

    fn probing(&self) -> Option<&Probing> {
        if let Self::RayHits(probing) | Self::Overlaps(probing) = self { Some(probing) } else { None }
    }

    fn check_observed(&self, group: &Group) -> Result<(), Error> {
        let needed = match self {
            Self::Contacts | Self::NetForces(_) | Self::PairForces(_) | Self::ParticleForces(_) => {
                Observation::Contacts
            }
            Self::Events => Observation::Events,
            Self::Accelerations(_) | Self::Imus(_) => Observation::Accelerations,
            Self::JointForces(_) => Observation::JointForces,
            Self::Sensors(listed) => {
                let lacks = |&needed: &Observation| !group.batch.config.observed.has(needed);
                let Some(needed) = listed.iter().filter_map(sensors::observation).find(lacks) else { return Ok(()) };
                needed
            }
            Self::Masses(_)
            | Self::Placements(_)
            | Self::MergedGroups(_)
            | Self::Axes(_)
            | Self::JointSwitches(_)
            | Self::RayHits(_)
            | Self::Overlaps(_)
            | Self::Particles(_) => {
                return Ok(());
            }
        };
        let reason = format!("call observe(Observation::{needed:?}) before the steps");
        let missing = || Error::invalid("query", "its subject", "not observed", reason);
        group.batch.config.observed.has(needed).then_some(()).ok_or_else(missing)
    }

    /// `width` is the words of one result. A list gets `room` for so many, or else for all that are likely.
    fn task(&self, group: &Group, width: usize, room: Option<u32>) -> Result<Task, Error> {
        self.check_observed(group)?;
        let (mut task, held) = (Task::reading(&group.batch), group.batch.layout.room);
        match self {
            Self::Contacts => {
                task.header.item_count = room.unwrap_or(held.contacts.max(1));
                task.run_over_items(Module::QUERIES, "export_contacts");
            }
            Self::Events => {
                task.header.item_count = room.unwrap_or(held.events + 2 * held.contacts);
                task.run_over_items(Module::QUERIES, "export_events");
            }
            Self::NetForces(bodies) => {
                add_force_sums(
                    &mut task,
                    held.contacts,
                    group.body_indices(bodies)?.into_iter().map(|body| [body, NONE]).collect(),
                );
            }
            Self::PairForces(pairs) => {
                let id = |party| match party {
                    Party::Body(body) => group.roster.body_index(body),
                    Party::Collider(collider) => group.roster.collider_slot(collider).map(|slot| slot | COLLIDER),
                };
                let keys = pairs.iter().map(|&(a, b)| Ok([id(a)?, id(b)?])).collect::<Result<_, Error>>()?;
                add_force_sums(&mut task, held.contacts, keys);
            }
            Self::Accelerations(bodies) | Self::Masses(bodies) => {
                task.set_items(&group.body_indices(bodies)?);
                let entry = if matches!(self, Self::Masses(_)) { "export_masses" } else { "export_accelerations" };
                task.run_over_items(Module::QUERIES, entry);
            }
            Self::Placements(colliders) => {
                task.set_items(&group.collider_slots(&colliders.clone().into())?);
                let center = |&handle| Ok(group.batch.atlas.geometry(&group.scene.collider(handle)?.shape).center);
                let centers = colliders.iter().map(center).collect::<Result<Vec<_>, Error>>()?;
                task.header.flags = task.attach(bytemuck::cast_slice(&centers));
                task.run_over_items(Module::QUERIES, "export_placements");
            }
            Self::MergedGroups(bodies) => {
                task.set_items(&group.body_indices(bodies)?);
                task.run_over_items(Module::QUERIES, "export_clusters");
            }
            Self::Axes(axes) => {
                task.set_items(&group.axis_ids(axes)?);
                task.run_over_items(Module::QUERIES, "export_axes");
            }
            Self::JointForces(joints) | Self::JointSwitches(joints) => {
                task.set_items(&group.joint_slots(joints)?);
                let is_force = matches!(self, Self::JointForces(_));
                task.run_over_items(
                    Module::QUERIES,
                    if is_force { "export_joint_forces" } else { "export_joint_switches" },
                );
            }
            Self::Imus(imus) => {
                imus.iter().enumerate().try_for_each(|(number, imu)| imu.validate(number))?;
                task.set_items(&group.body_indices(&Vec::from_iter(imus.iter().map(|imu| imu.body)).into())?);
                let mounts = imus
                    .iter()
                    .flat_map(|imu| imu.position.to_array().into_iter().chain(imu.rotation.normalize().to_array()));
                task.header.flags = task.attach(&Vec::from_iter(mounts.map(f32::to_bits)));
                task.run_over_items(Module::QUERIES, "export_imus");
            }
            Self::Sensors(listed) => task.result_words = sensors::read(&mut task, group, listed)? as usize,
            Self::Particles(particles) => {
                let ids = particles.ids(group)?;
                (task.header.argument, task.header.item_count) = (ids.start, ids.len() as u32);
                task.run_over_items(Module::PARTICLE_JOBS, "export_particles");
            }
            Self::ParticleForces(bodies) => {
                task.set_items(&group.body_indices(bodies)?);
                if group.batch.config.particles.count > 0 {
                    task.run_over_items(Module::PARTICLE_JOBS, "export_particle_forces");
                }
            }
            Self::RayHits(rays) => rays.cast(&mut task, group)?,
            Self::Overlaps(probes) => probes.overlap(&mut task, group, room.unwrap_or(probes.likely_overlaps()))?,
        }
        let entries = match self {
            Self::Overlaps(_) => task.header.argument,
            Self::Sensors(_) => return Ok(task),
            _ => task.header.item_count,
        };
        task.header.item_stride = width as u32;
        task.result_words = entries as usize * width + if self.is_list() { LIST_HEADER } else { 0 };
        Ok(task)
    }
}

fn add_force_sums(task: &mut Task, contact_slots: u32, asked: Vec<[u32; 2]>) {
    let mut keys = asked.clone();
    keys.sort_unstable();
    keys.dedup();
    let form = |[own, other]: [u32; 2]| own / COLLIDER + 2 * if other == NONE { 2 } else { other / COLLIDER };
    task.header.operation = keys.iter().fold(0, |forms, &key| forms | 1 << form(key));
    task.set_items(&Vec::from_iter(asked.iter().map(|key| keys.partition_point(|other| other < key) as u32)));
    (task.header.flags, task.header.argument) = (task.attach(keys.as_flattened()), keys.len() as u32);
    (task.header.collider_count, task.workspace_words) = (contact_slots, SUM_WORDS * keys.len());
    if !keys.is_empty() {
        task.run(Module::FORCE_SUMS, "size_forces", contact_slots);
        task.run(Module::FORCE_SUMS, "add_forces", contact_slots);
        task.run_over_items(Module::FORCE_SUMS, "export_forces");
    }
}

impl Group {
    fn take_events(&mut self, envs: &Selection, room: u32) -> Result<(), Error> {
        let mut task = Task::reading(&self.batch);
        task.header.item_count = room;
        task.run(Module::QUERIES, "take_events", 1);
        self.deliver(&task, envs, None)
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

    async fn answer<T: Decode>(&mut self, envs: Envs, question: &Question, wait: Wait) -> Result<Answer<T>, Error> {
        let selection = Selection::for_reading(envs.clone(), self.env_count())?;
        if let Some(probing) = question.probing() {
            if probing.varies && !self.select(envs)?.pairs().eq(selection.pairs()) {
                let reason = "probes for each environment need a range or a rising list, as the answer has";
                return Err(Error::invalid("the environments", "their order", "not that of their rows", reason));
            }
            probing.check(selection.rows.len())?;
        }
        let mut answer = Answer::new(Index::new(&selection, self.env_count()));
        let parts = self.parts(&selection);
        for (index, envs) in &parts {
            let group = &mut self.groups[*index];
            group.journal.settle(&mut group.batch, wait).await?;
            let mut task = question.task(group, T::WIDTH, None)?;
            let mut words = group.fetch(&task, envs, wait).await?;
            let longest = words.iter().step_by(task.result_words.max(1)).copied().max();
            if matches!(question, Question::Overlaps(_)) && longest > Some(task.header.argument) {
                task = question.task(group, T::WIDTH, longest)?;
                words = group.fetch(&task, envs, wait).await?;
            }
            for row in 0..envs.len() {
                answer.push(&words[row * task.result_words..][..task.result_words], question.is_list(), &group.roster);
            }
        }
        for (index, envs) in parts.iter().filter(|_| matches!(question, Question::Events)) {
            self.groups[*index].take_events(envs, u32::MAX)?;
        }
        Ok(answer)
    }

    /// Queues a question like a step. The answer goes to a buffer with the usage `COPY_DST`, which has exactly a
    /// [row](Envs) for each environment; docs/gpu-buffers.md has the layouts. For contacts, events and overlaps, the buffer's
    /// size sets how many a row has room for.
    pub fn query_into<T: Decode>(
        &mut self,
        envs: impl Into<Envs>,
        query: &Query<T>,
        target: wgpu::BufferSlice,
    ) -> Result<(), Error> {
        let (selection, question, target) = (self.select(envs)?, &query.0, DeviceData::from(target));
        let rows = selection.rows.len();
        question.probing().map_or(Ok(()), |probing| probing.check(rows))?;
        let room = (target.size as usize / 4 / rows.max(1)).saturating_sub(LIST_HEADER) / T::WIDTH;
        let room = room.clamp(1, NONE as usize) as u32;
        let mut tasks = Vec::new();
        for (index, envs) in self.parts(&selection) {
            let task = question.task(&self.groups[index], T::WIDTH, Some(room))?;
            target.check("the query's target", rows * task.result_words, wgpu::BufferUsages::COPY_DST)?;
            tasks.push((index, envs, task));
        }
        for (index, envs, task) in tasks {
            self.groups[index].deliver(&task, &envs, Some(&target))?;
            if matches!(question, Question::Events) {
                self.groups[index].take_events(&envs, room)?;
            }
        }
        Ok(())
    }
}
