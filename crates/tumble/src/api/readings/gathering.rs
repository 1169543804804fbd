//! The job that gathers readings, as `shaders/jobs/records.wgsl` reads it.

use super::{Reading, Source};
use crate::api::probes::{self, Probing};
use crate::layout::constants::NONE;
use crate::pack::joints::rows::FAR;
use crate::pack::slot_map::body_index;
use crate::runtime::group::Group;
use crate::runtime::job::Task;
use crate::{BodyHandle, Error, Items, Keys, Plan};
use tumble_shaders::contract::{Adjustment, ReadingRecord, Words, reading};
use tumble_shaders::{Kernel, kernels};

const MOST_NUMBERS: usize = 1 << 24;
/// One invocation takes all of a record, so a long list of independent numbers is cut into several.
const LONGEST_LIST: usize = 64;
const RAY_WORDS: usize = 7;
/// In loop iterations: about what a ray takes, and what an invocation of a software driver gets. That spends as long
/// starting one as on several records.
const RAY_COST: usize = 32;
const CPU_RUN_COST: usize = 512;

/// The records for one kernel.
#[derive(Default)]
struct Runs {
    words: Vec<u32>,
    starts: Vec<u32>,
    /// Of the last run.
    cost: usize,
}

impl Runs {
    fn push(&mut self, budget: usize, cost: usize, kind: u32, place: usize, [list, tail]: [&[u32]; 2]) {
        self.cost = self.cost.saturating_add(cost);
        if self.starts.is_empty() || self.cost > budget {
            self.starts.push(self.words.len() as u32);
            self.cost = cost;
        }
        let (count, size) = (list.len() as u32, ReadingRecord::WORDS + (list.len() + tail.len()) as u32);
        self.words.extend([ReadingRecord { kind, place: place as u32, count, size }.words(), list, tail].concat());
    }

    /// Returns where the runs are listed.
    fn add_to(self, task: &mut Task, kernel: Kernel) -> u32 {
        let (first, count) = (task.attach(&self.words), self.starts.len() as u32);
        let ends = self.starts.into_iter().chain([self.words.len() as u32]).map(|start| first + start);
        task.run_in_teams(kernel, count);
        task.attach(&Vec::from_iter([count].into_iter().chain(ends)))
    }
}

/// What leaves numbers as they are.
const UNADJUSTED: Adjustment = Adjustment {
    width: 0,
    gain: 1.0,
    offset: 0.0,
    cutoff: FAR,
    reach: 0.0,
    deviation: 0.0,
    scale: 1.0,
    bounds: [-FAR, FAR],
};

pub struct Gathering<'a> {
    pub group: &'a Group,
    task: &'a mut Task,
    measured: Runs,
    rays: Runs,
    dynamics: Runs,
    adjusted: Runs,
    /// The cost up to which records share a run.
    budget: usize,
    /// The numbers of a row so far.
    width: usize,
}

impl Gathering<'_> {
    /// Adds a record whose numbers come next. `loops` is about how many iterations it takes, beyond its list.
    pub fn measure(&mut self, kind: u32, list: &[u32], tail: &[u32], loops: usize) {
        self.measured.push(self.budget, 1 + list.len() + loops, kind, self.width, [list, tail]);
    }

    /// Like `measure`, for a kind that needs the trees.
    pub fn measure_dynamics(&mut self, kind: u32, list: &[u32], tail: &[u32], loops: usize) {
        self.dynamics.push(self.budget, 1 + loops, kind, self.width, [list, tail]);
    }

    pub fn attach(&mut self, words: &[u32]) -> u32 {
        self.task.attach(words)
    }

    /// Adds records with one number for each entry of the list, and moves past those.
    pub fn measure_each(&mut self, kind: u32, list: &[u32], adjustment: Adjustment) -> Result<(), Error> {
        list.chunks(LONGEST_LIST).try_for_each(|part| {
            self.measure(kind, part, &[], 0);
            self.pass(part.len(), adjustment)
        })
    }

    /// Adds rays whose distances come next. A miss reads `miss`, or else its ray's range.
    pub fn cast(&mut self, probing: &Probing, miss: Option<f32>) -> Result<(), Error> {
        let varies =
            || Error::invalid("the rays of a reading", "their rows or bodies", "differing", "all must have the same");
        let words = probing.shared().ok_or_else(varies)?;
        probing.check(1)?;
        let tail = [self.task.attach(&probing.record(self.group)?), miss.map_or(NONE, f32::to_bits)];
        let together = (self.budget / RAY_COST).max(1);
        for (first, list) in (self.width..).step_by(together).zip(words.chunks(RAY_WORDS * together)) {
            self.rays.push(self.budget, list.len() / RAY_WORDS * RAY_COST, reading::RAYS, first, [list, &tail]);
        }
        Ok(())
    }

    /// Moves past some numbers, and has them adjusted.
    pub fn pass(&mut self, width: usize, adjustment: Adjustment) -> Result<(), Error> {
        let end = self.width.saturating_add(width);
        if end > MOST_NUMBERS {
            return Err(Error::invalid(
                "the readings",
                "a width",
                width,
                format!("all may have at most {MOST_NUMBERS} numbers"),
            ));
        }
        for first in (self.width..end).step_by(LONGEST_LIST).filter(|_| adjustment.words() != UNADJUSTED.words()) {
            let own = Adjustment { width: LONGEST_LIST.min(end - first) as u32, ..adjustment };
            self.adjusted.push(self.budget, own.width as usize, reading::ADJUSTMENT, first, [own.words(), &[]]);
        }
        self.width = end;
        Ok(())
    }

    pub fn contact_slots(&self) -> usize {
        self.group.buffers.layout.room.contacts as usize
    }

    pub fn body_indices(&self, bodies: &Items<BodyHandle>) -> Result<Vec<u32>, Error> {
        match bodies.0 {
            Some(_) => self.group.body_indices(bodies),
            None => Ok(self.group.scene.bodies().map(|(body, _)| body_index(body)).collect()),
        }
    }

    fn add_whole(&mut self, kind: u32, bodies: &Items<BodyHandle>, adjustment: Adjustment) -> Result<(), Error> {
        let (list, mut numbers) = (self.body_indices(bodies)?, vec![NONE; self.group.body_slots() + 1]);
        for (number, &body) in (0..).zip(&list) {
            if std::mem::replace(&mut numbers[body as usize], number) != NONE {
                return Err(Error::invalid(
                    self.group.body_label(body),
                    "its place in a reading",
                    "repeated",
                    "list it once",
                ));
            }
        }
        match kind {
            _ if list.is_empty() => {}
            reading::CONTACT_WRENCHES => self.measure(kind, &list, &numbers, 2 * self.contact_slots()),
            _ => self.measure(kind, &list, &[], list.len()),
        }
        self.pass(list.len() * if kind == reading::SPATIAL_INERTIAS { 10 } else { 6 }, adjustment)
    }

    fn add(&mut self, own: &Reading) -> Result<(), Error> {
        let ([reach, deviation], bounds) = (own.noise.spread(0), own.bounds.map(|bound| bound.clamp(-FAR, FAR)));
        let adjustment = Adjustment { reach, deviation, scale: own.scale, bounds, ..UNADJUSTED };
        match &own.source {
            Source::Sensors(listed) => self.add_sensors(listed, adjustment),
            Source::Axes(kind, axes) => self.measure_each(*kind, &self.group.axis_ids(axes)?, adjustment),
            Source::Whole(kind, bodies) => self.add_whole(*kind, bodies, adjustment),
            Source::Rays(probing) => self.cast(probing, None).and_then(|()| self.pass(probing.count(), adjustment)),
            Source::Parameter(name, owners) => self.add_parameter(name, owners, adjustment),
            Source::Dynamics(kind, site) => self.add_dynamics(*kind, site, adjustment),
            Source::Status(kind) => self.measure_each(*kind, &[0], adjustment),
        }
    }
}

/// Adds the kernels that gather the readings to a task, and returns the width of each reading.
pub fn gather(task: &mut Task, group: &Group, readings: &[Reading], keys: &Keys) -> Result<Vec<usize>, Error> {
    let budget = if group.plan() == Plan::Cpu { CPU_RUN_COST } else { 0 };
    let [measured, rays, dynamics, adjusted] = Default::default();
    let (mut all, mut widths) =
        (Gathering { group, task, measured, rays, dynamics, adjusted, budget, width: 0 }, Vec::new());
    for (number, reading) in readings.iter().enumerate() {
        let start = all.width;
        reading.check(number)?;
        all.add(reading)?;
        widths.push(all.width - start);
    }
    let Gathering { measured, rays, dynamics, adjusted, width, .. } = all;
    task.header.items = measured.add_to(task, kernels::jobs::gather::READ_SENSORS);
    // The trees and the BVH share scratch memory, so the one is done with before the other is built.
    if !dynamics.starts.is_empty() {
        task.run(kernels::jobs::dynamics::PREPARE_TREES, task.header.tree_count);
    }
    task.header.dynamics_runs = dynamics.add_to(task, kernels::jobs::dynamics::READ_DYNAMICS);
    if !rays.starts.is_empty() {
        probes::build_bvh(task, group);
    }
    task.header.ray_runs = rays.add_to(task, kernels::jobs::gather::READ_RAYS);
    task.header.adjustment_runs = adjusted.add_to(task, kernels::jobs::gather::ADJUST_READINGS);
    let is_noisy = readings.iter().any(|reading| reading.noise.spread(0) != [0.0; 2]);
    (task.result_words, task.keys) = (width, is_noisy.then(|| (keys.clone(), group.first_env)));
    Ok(widths)
}
