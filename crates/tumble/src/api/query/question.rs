//! The task that answers each kind of query.

use super::decode::LIST_HEADER;
use crate::api::particles::Ids;
use crate::api::probes::Probing;
use crate::api::readings;
use crate::layout::constants::NONE;
use crate::pack::stage::Prop;
use crate::pack::tracks;
use crate::runtime::group::Group;
use crate::runtime::job::Task;
use crate::runtime::selection::Selection;
use crate::{AxisHandle, BodyHandle, Error, Imu, Items, JointHandle, Observation};
use crate::{Ik, Keys, Particles, Party, Reading, Shot};
use std::sync::Arc;
use tumble_shaders::contract::numbers::COLLIDER;
use tumble_shaders::{contract, kernels};

const SUM_WORDS: usize = contract::force_sums::SUM_WORDS as usize;

#[derive(Clone, Debug)]
pub enum Question {
    Contacts,
    Events { is_brief: bool },
    NetForces(Items<BodyHandle>),
    PairForces(Vec<(Party, Party)>),
    Accelerations(Items<BodyHandle>),
    Masses(Items<BodyHandle>),
    Placements(Arc<[Prop]>),
    Images(Shot),
    MergedGroups(Items<BodyHandle>),
    Axes(Items<AxisHandle>),
    JointForces(Items<JointHandle>),
    JointSwitches(Items<JointHandle>),
    Imus(Vec<Imu>),
    Readings(Arc<[Reading]>, Keys),
    Ik(Ik),
    RayHits(Probing),
    Overlaps(Probing),
    Grounds(Items<BodyHandle>),
    Particles(Particles),
    ParticleForces(Items<BodyHandle>),
}

impl Question {
    pub fn is_list(&self) -> bool {
        matches!(self, Self::Contacts | Self::Events { .. } | Self::Overlaps(_))
    }

    /// Whether it brings a row of inputs for each environment.
    pub fn has_rows(&self) -> bool {
        match self {
            Self::RayHits(probing) | Self::Overlaps(probing) => probing.varies,
            Self::Readings(_, keys) => keys.have_rows(),
            Self::Ik(problem) => problem.has_rows(),
            _ => false,
        }
    }

    /// Checks its inputs, for a call with so many rows.
    pub fn check_rows(&self, rows: usize) -> Result<(), Error> {
        match self {
            Self::RayHits(probing) | Self::Overlaps(probing) => probing.check(rows),
            Self::Readings(_, keys) => keys.check(rows),
            Self::Ik(problem) => problem.check(rows),
            Self::Images(shot) => shot.check(),
            _ => Ok(()),
        }
    }

    /// What steps must record for the question to be answered.
    pub fn needs(&self) -> Vec<Observation> {
        match self {
            Self::Contacts | Self::NetForces(_) | Self::PairForces(_) | Self::ParticleForces(_) => {
                vec![Observation::Contacts]
            }
            Self::Events { .. } => vec![Observation::Events],
            Self::Accelerations(_) | Self::Imus(_) => vec![Observation::Accelerations],
            Self::JointForces(_) => vec![Observation::JointForces],
            Self::Readings(listed, _) => listed.iter().flat_map(Reading::needs).collect(),
            Self::Masses(_)
            | Self::Placements(_)
            | Self::MergedGroups(_)
            | Self::Axes(_)
            | Self::JointSwitches(_)
            | Self::Ik(_)
            | Self::Images(_)
            | Self::RayHits(_)
            | Self::Overlaps(_)
            | Self::Grounds(_)
            | Self::Particles(_) => Vec::new(),
        }
    }

    /// Checks that a group can answer, and gives it what it needs for that.
    pub fn prepare(&self, group: &mut Group, envs: &Selection) -> Result<(), Error> {
        self.check_observed(group, envs)?;
        self.admit(group)
    }

    /// Adds to a group's atlas what the question needs there.
    pub fn admit(&self, group: &mut Group) -> Result<(), Error> {
        match self {
            Self::Images(_) => group.admit_looks(),
            Self::RayHits(probing) | Self::Overlaps(probing) => probing.admit_shape(group),
            _ => Ok(()),
        }
    }

    /// Refuses a question whose readings the last step did not record, since they would be false zeros.
    fn check_observed(&self, group: &Group, envs: &Selection) -> Result<(), Error> {
        for needed in self.needs() {
            if !group.observes(needed) {
                let reason = format!("call observe(Observation::{needed:?}) before the steps");
                return Err(Error::invalid("query", "its subject", "not observed", reason));
            }
            if let Some(env) = group.first_unrecorded(envs, needed) {
                let item = format!("environment {}", group.first_env + env);
                let reason = format!("take a step first, or call observe(Observation::{needed:?}) before the steps");
                return Err(Error::invalid(item, "its last step", "not observed", reason));
            }
        }
        Ok(())
    }

    /// The task that answers the question. `width` is the words of one result. A list has room for `room` entries, or
    /// else for all that are likely.
    pub fn task(&self, group: &Group, width: usize, room: Option<u32>) -> Result<Task, Error> {
        let (mut task, held) = (Task::reading(&group.buffers), group.buffers.layout.room);
        match self {
            Self::Contacts => {
                task.header.item_count = room.unwrap_or(held.contacts.max(1));
                task.run_over_items(kernels::jobs::queries::EXPORT_CONTACTS);
            }
            Self::Events { .. } => {
                task.header.item_count = room.unwrap_or(group.buffers.config.most_events(held));
                task.run_over_items(kernels::jobs::queries::EXPORT_EVENTS);
            }
            Self::NetForces(bodies) => {
                add_force_sums(
                    &mut task,
                    held.contacts,
                    group.body_indices(bodies)?.into_iter().map(|body| [body, NONE]).collect(),
                );
            }
            Self::PairForces(pairs) => {
                let id = |party| tracks::party_id(&group.slot_map, party);
                let keys = pairs.iter().map(|&(a, b)| Ok([id(a)?, id(b)?])).collect::<Result<_, Error>>()?;
                add_force_sums(&mut task, held.contacts, keys);
            }
            Self::Accelerations(bodies) | Self::Masses(bodies) => {
                task.set_items(&group.body_indices(bodies)?);
                let kernel = if matches!(self, Self::Masses(_)) {
                    kernels::jobs::queries::EXPORT_MASSES
                } else {
                    kernels::jobs::queries::EXPORT_ACCELERATIONS
                };
                task.run_over_items(kernel);
            }
            Self::Placements(props) => return group.add_placements(&mut task, props).map(|()| task),
            Self::Images(shot) => return shot.add_to(&mut task, group).map(|()| task),
            Self::MergedGroups(bodies) => {
                task.set_items(&group.body_indices(bodies)?);
                task.run_over_items(kernels::jobs::queries::EXPORT_CLUSTERS);
            }
            Self::Axes(axes) => {
                task.set_items(&group.axis_ids(axes)?);
                task.run_over_items(kernels::jobs::queries::EXPORT_AXES);
            }
            Self::JointForces(joints) | Self::JointSwitches(joints) => {
                task.set_items(&group.joint_slots(joints)?);
                let is_force = matches!(self, Self::JointForces(_));
                task.run_over_items(if is_force {
                    kernels::jobs::queries::EXPORT_JOINT_FORCES
                } else {
                    kernels::jobs::queries::EXPORT_JOINT_SWITCHES
                });
            }
            Self::Imus(imus) => {
                imus.iter().enumerate().try_for_each(|(number, imu)| imu.validate(number))?;
                let bodies = group.body_indices(&Vec::from_iter(imus.iter().map(|imu| imu.body)).into())?;
                let mount = |(imu, &body): (&Imu, _)| readings::mount(body, imu.position, imu.rotation);
                task.set_items(&bodies);
                task.header.records =
                    task.attach(bytemuck::cast_slice(&Vec::from_iter(imus.iter().zip(&bodies).map(mount))));
                task.run_over_items(kernels::jobs::queries::EXPORT_IMUS);
            }
            Self::Readings(listed, keys) => return readings::gather(&mut task, group, listed, keys).map(|_| task),
            Self::Ik(problem) => return problem.add_to(&mut task, group).map(|()| task),
            Self::Particles(particles) => {
                match particles.ids(group)? {
                    Ids::Run(ids) => (task.header.first_item, task.header.item_count) = (ids.start, ids.len() as u32),
                    Ids::List(ids) => task.set_items(&ids),
                }
                task.run_over_items(kernels::jobs::particles::EXPORT_PARTICLES);
            }
            Self::ParticleForces(bodies) => {
                task.set_items(&group.body_indices(bodies)?);
                if group.buffers.config.particles.count > 0 {
                    task.run_over_items(kernels::jobs::particles::EXPORT_PARTICLE_FORCES);
                }
            }
            Self::Grounds(characters) => group.add_grounds(&mut task, characters)?,
            Self::RayHits(rays) => rays.cast(&mut task, group)?,
            Self::Overlaps(probes) => probes.overlap(&mut task, group, room.unwrap_or(probes.likely_overlaps()))?,
        }
        let entries = match self {
            Self::Overlaps(_) => task.header.result_capacity,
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
    task.header.key_forms = keys.iter().fold(0, |forms, &key| forms | 1 << form(key));
    task.set_items(&Vec::from_iter(asked.iter().map(|key| keys.partition_point(|other| other < key) as u32)));
    (task.header.records, task.header.key_count) = (task.attach(keys.as_flattened()), keys.len() as u32);
    (task.header.collider_count, task.workspace_words) = (contact_slots, SUM_WORDS * keys.len());
    if !keys.is_empty() {
        task.run(kernels::jobs::force_sums::SIZE_FORCES, contact_slots);
        task.run(kernels::jobs::force_sums::ADD_FORCES, contact_slots);
        task.run_over_items(kernels::jobs::force_sums::EXPORT_FORCES);
    }
}
