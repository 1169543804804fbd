//! Saves environments to the host, and puts them back.

mod columns;
mod derive;
mod fields;
mod file;
mod mirror;
mod version_1;

use crate::device::download::Wait;
use crate::layout::config::{Capacity, Config};
use crate::layout::observed::Observed;
use crate::layout::plan;
use crate::layout::registry::Section;
use crate::pack::slot_map::SlotMap;
use crate::runtime::describe::Blueprint;
use crate::runtime::group::{Group, RunState};
use crate::runtime::growth::Sizing;
use crate::runtime::job::{Input, Source, Task};
use crate::runtime::selection::{Index, Selection};
use crate::runtime::staging::Staging;
use crate::{Envs, Error, FrictionModel, Gpu, Scene, Simulation};
use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

/// The upload buffers of a restore are kept for the next, up to this size.
const MOST_KEPT_BYTES: u64 = 64 << 20;

/// Everything about some environments: their scene, state, caches, parameters, unread events and what they reset to.
///
/// On the same adapter and driver, and with the same schedule and plan, the future after a restore is the same to
/// the bit. Anywhere else it is the same up to rounding. A file from another release may
/// [lose its caches](Snapshot::has_caches).
///
/// ```
/// use tumble::{Gpu, Simulation, Snapshot, catalogue};
///
/// let mut sim = Simulation::new(&Gpu::new()?, &catalogue::pyramid(3), 4)?;
/// let bytes = sim.snapshot(2)?.to_bytes()?;
/// sim.step(10)?;
/// sim.restore(&Snapshot::from_bytes(&bytes)?)?;
/// assert_eq!(sim.read()?.status(2)?.steps, 0);
/// # Ok::<(), tumble::Error>(())
/// ```
#[derive(Clone)]
pub struct Snapshot {
    index: Index,
    steps: u64,
    /// One part for each group. Together they have the environments that the index holds, in its order.
    parts: Vec<Part>,
}

/// The environments from one group.
#[derive(Clone)]
struct Part {
    env_count: usize,
    scene: Arc<Scene>,
    slot_map: Arc<SlotMap>,
    /// Vacant collider slots that its contacts may name.
    quarantined: Vec<u32>,
    config: Config,
    room: Capacity,
    friction: FrictionModel,
    schedule_is_given: bool,
    contents: Contents,
    /// For each environment, what was observed only after its last step. It is empty if nothing was.
    unrecorded: Vec<Observed>,
}

/// The number of a part, and of an environment in it.
type Place = (usize, usize);

/// Each section with its words, environment after environment.
type Quads = Vec<(Section, Vec<u32>)>;

#[derive(Clone)]
enum Contents {
    /// The raw quads, as the GPU has them.
    Quads(Quads),
    /// The state and the parameters from a file whose caches do not suit this release. Some may be missing.
    Columns(Vec<columns::Column>),
}

impl Snapshot {
    /// The indices that the snapshot's environments had, in the order in which they were chosen.
    pub fn envs(&self) -> &[usize] {
        &self.index.envs
    }

    /// For each environment that the snapshot holds, the number of its part and its place in that part.
    fn places(&self) -> Vec<Place> {
        let of_part = |(number, part): (usize, &Part)| (0..part.env_count).map(move |env| (number, env));
        self.parts.iter().enumerate().flat_map(of_part).collect()
    }

    /// The part and the place of each of [`Snapshot::envs`].
    fn listed_places(&self) -> Vec<Place> {
        let places = self.places();
        self.index.rows().map(|row| places[row]).collect()
    }

    /// Whether the snapshot has the solver's caches, such as contacts and their impulses. It lacks them only if it is
    /// from a file of a release whose caches differ. Each restore then derives them again, and the future is only near
    /// the one that was saved.
    pub fn has_caches(&self) -> bool {
        self.parts.iter().all(|part| matches!(part.contents, Contents::Quads(_)))
    }

    /// Derives the caches that the snapshot lacks, without blocking. Restores then need not, which a browser requires.
    pub async fn derive_caches(&mut self, gpu: &Gpu) -> Result<(), Error> {
        for part in &mut self.parts {
            if let Contents::Columns(columns) = &part.contents {
                part.contents = Contents::Quads(part.derive(gpu, columns, Wait::InBackground).await?);
            }
        }
        Ok(())
    }
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Snapshot").field("env_count", &self.envs().len()).finish_non_exhaustive()
    }
}

/// The slots of a scene's bodies and colliders, in the scene's order.
fn slots(scene: &Scene, slot_map: &SlotMap) -> [Vec<u32>; 2] {
    [
        scene.bodies().map(|(body, _)| body.index() as u32).collect(),
        scene.colliders().filter_map(|(collider, ..)| slot_map.collider_slot(collider).ok()).collect(),
    ]
}

fn joint_slots(scene: &Scene) -> impl Iterator<Item = u32> {
    scene.joints().map(|(joint, _)| joint.index() as u32)
}

async fn export(group: &mut Group, envs: &Selection, wait: Wait) -> Result<Quads, Error> {
    group.catch_up(wait).await?;
    let (sections, mut quads) = (group.buffers.layout.sections(), Vec::new());
    let bytes = sections.iter().map(|section| 4 * (section.words() * envs.len()) as u64).sum();
    group.buffers.gpu.check_memory("the snapshot", bytes, 0)?;
    for section in sections {
        quads.push((section, group.fetch(&group.exporting(section), envs, wait).await?));
    }
    Ok(quads)
}

impl Part {
    async fn take(group: &mut Group, envs: &Selection, wait: Wait) -> Result<Self, Error> {
        let contents = Contents::Quads(export(group, envs, wait).await?);
        group.release_slots();
        let mut unrecorded = Vec::from_iter(envs.pairs().map(|(env, _)| group.unrecorded(env)));
        if unrecorded.iter().all(|&own| own == Observed::default()) {
            unrecorded.clear();
        }
        Ok(Self {
            unrecorded,
            contents,
            env_count: envs.len(),
            scene: group.scene.clone(),
            slot_map: group.slot_map.clone(),
            quarantined: group.slot_map.quarantined().collect(),
            config: group.buffers.config,
            room: group.buffers.layout.room,
            friction: group.run_state.friction,
            schedule_is_given: group.run_state.schedule_is_given,
        })
    }

    /// A new group like the one that the part was saved from, with all environments as the scene describes.
    fn new_group(&self, gpu: &Gpu, envs: Range<usize>, steps: u64) -> Result<Group, Error> {
        let mut slot_map = SlotMap::clone(&self.slot_map);
        slot_map.release(u64::MAX);
        let blueprint = Blueprint {
            stamps: None,
            envs,
            scene: self.scene.clone(),
            slot_map: Arc::new(slot_map),
            config: self.config,
            atlas: None,
            sizing: Sizing::Exactly(self.room),
            run_state: RunState::new(self.friction, self.schedule_is_given, steps),
        };
        Group::new(gpu, blueprint)
    }

    fn check_fits(&self, group: &Group, env: usize) -> Result<(), Error> {
        let same_scene = Arc::ptr_eq(&self.scene, &group.scene) || self.scene == group.scene;
        let same_joints = joint_slots(&self.scene).eq(joint_slots(&group.scene));
        if same_scene && same_joints && slots(&self.scene, &self.slot_map) == slots(&group.scene, &group.slot_map) {
            return Ok(());
        }
        Err(Error::snapshot(format!(
            "it is of another scene than environment {env}, or its items have been changed, added or removed since; \
             Simulation::from_snapshot opens it with its own"
        )))
    }

    /// Readies a group to take the part's environments, without changing those that it has. If the part replaces them
    /// all and needs another configuration, this returns a new group to put the part in.
    fn reserve(&self, group: &mut Group, replaces_all: bool) -> Result<Option<Group>, Error> {
        group.settle()?;
        let (own, saved) = (group.buffers.config, self.config);
        let mut config = Config {
            features: if replaces_all { saved.features } else { own.features.union(saved.features) },
            body_slots: own.body_slots.max(saved.body_slots),
            collider_slots: own.collider_slots.max(saved.collider_slots),
            joint_slots: own.joint_slots.max(saved.joint_slots),
            substeps: if replaces_all { saved.substeps } else { own.substeps },
            particles: if replaces_all { saved.particles } else { own.particles },
            varied: own.varied || saved.varied,
            kinds: if replaces_all { saved.kinds } else { own.kinds.max(saved.kinds) },
            ..own
        };
        let fits_fused = config.body_slots.max(config.collider_slots) as usize <= plan::FUSED_AT_MOST;
        let is_free = replaces_all && !group.run_state.schedule_is_given && plan::of(saved.mapping) == group.plan();
        if (fits_fused && is_free) || (!fits_fused && own.is_fused()) {
            config.mapping = saved.mapping;
        }
        if replaces_all && config != own {
            let mut successor = group.successor(group.scene.clone(), config, self.room)?;
            return successor.buffers.program(self.friction).map(|_| Some(successor));
        }
        group.reconfigure(config, self.room)?;
        group.buffers.program(if replaces_all { self.friction } else { group.run_state.friction }).map(|_| None)
    }

    /// Writes the part's environments into a group. `source` gives the part's environment that each row gets.
    fn put(
        &self,
        quads: &Quads,
        group: &mut Group,
        envs: &Selection,
        source: &dyn Fn(usize) -> usize,
    ) -> Result<(), Error> {
        let mut clearing = Task::new(&group.buffers);
        group.add_clearing(&mut clearing);
        group.run(&clearing, envs, Input::NONE)?;
        let (first_row, first) = (envs.rows.start, envs.pairs().next().map_or(0, |(_, row)| source(row)));
        let is_shared = envs.pairs().all(|(_, row)| source(row) == first);
        let is_in_order = envs.pairs().all(|(_, row)| source(row) == first + row - first_row);
        for (section, words) in quads {
            let width = section.words();
            let words = match () {
                () if is_shared => Cow::Borrowed(&words[first * width..][..width]),
                () if is_in_order => Cow::Borrowed(&words[first * width..][..envs.rows.len() * width]),
                () => {
                    let mut arranged = vec![0; envs.rows.len() * width];
                    for (_, row) in envs.pairs() {
                        arranged[(row - first_row) * width..][..width]
                            .copy_from_slice(&words[source(row) * width..][..width]);
                    }
                    Cow::Owned(arranged)
                }
            };
            let row_words = if is_shared { 0 } else { width };
            group.import(*section, envs, Input { source: Source::Host(&words), row_words, first_row })?;
            if !Staging::has_stock_for(words.len()) {
                // Otherwise timing would decide whether a later section can use the same upload buffer.
                group.settle()?;
            }
        }
        for &slot in &self.quarantined {
            Arc::make_mut(&mut group.slot_map).quarantine(slot, group.run_state.steps);
        }
        group.adopt(envs, self.config.features != group.buffers.config.features)?;
        if self.config.substeps == group.substeps() { Ok(()) } else { group.derive_substep(envs) }
    }
}

/// # Snapshots
impl Simulation {
    /// Waits for the queued steps, and saves chosen environments; `..` for all. The snapshot has them in the order of
    /// the list, and one that is listed several times takes no more memory.
    pub fn snapshot(&mut self, envs: impl Into<Envs>) -> Result<Snapshot, Error> {
        pollster::block_on(self.save(envs.into(), Wait::Blocking))
    }

    /// Like [`Simulation::snapshot`], without blocking.
    pub async fn snapshot_async(&mut self, envs: impl Into<Envs>) -> Result<Snapshot, Error> {
        self.save(envs.into(), Wait::InBackground).await
    }

    async fn save(&mut self, envs: Envs, wait: Wait) -> Result<Snapshot, Error> {
        let ((index, selection), mut parts) = (Index::new(envs, self.env_count())?, Vec::new());
        for (index, envs) in self.parts(&selection) {
            parts.push(Part::take(&mut self.groups[index], &envs, wait).await?);
        }
        Ok(Snapshot { parts, index, steps: self.steps() })
    }

    /// Puts a snapshot's environments back at their own indices, which must have the same scene as they had.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        self.restore_rows(&self.select(&snapshot.index.held)?, snapshot, &snapshot.places())
    }

    /// Restores a snapshot into other environments: each of [`Snapshot::envs`] into its [row](Envs) of the choice, or
    /// the snapshot's only environment into all that are chosen.
    pub fn restore_into(&mut self, envs: impl Into<Envs>, snapshot: &Snapshot) -> Result<(), Error> {
        let (selection, places) = (self.select(envs)?, snapshot.listed_places());
        match (&places[..], selection.rows.len()) {
            (&[only], rows) => self.restore_rows(&selection, snapshot, &vec![only; rows]),
            (_, rows) if rows == places.len() => self.restore_rows(&selection, snapshot, &places),
            (_, rows) => {
                let reason = format!("it must be {}, as in the snapshot", places.len());
                Err(Error::invalid("the environments", "their number", rows, reason))
            }
        }
    }

    /// `places` has the saved environment for each row.
    fn restore_rows(&mut self, selection: &Selection, snapshot: &Snapshot, places: &[Place]) -> Result<(), Error> {
        let mut moves = Vec::new();
        for (number, part) in snapshot.parts.iter().enumerate() {
            let own = selection.filtered(|row| places[row].0 == number);
            for (index, envs) in own.map_or(Vec::new(), |rows| self.parts(&rows)) {
                let group = &self.groups[index];
                part.check_fits(group, group.first_env + envs.pairs().next().map_or(0, |(env, _)| env))?;
                let replaces_all = envs.covers(group.envs().len());
                moves.push((number, index, envs, replaces_all));
            }
        }
        // Deriving can fail, so it comes before any group changes.
        let gpu = &self.groups[0].buffers.gpu;
        let quads = snapshot.parts.iter().map(|part| part.quads(gpu)).collect::<Result<Vec<_>, _>>()?;
        let mut successors = Vec::new();
        for &(number, index, _, replaces_all) in &moves {
            successors.push(snapshot.parts[number].reserve(&mut self.groups[index], replaces_all)?);
        }
        for ((number, index, envs, replaces_all), mut successor) in moves.into_iter().zip(successors) {
            let (part, group) = (&snapshot.parts[number], &mut self.groups[index]);
            let source = |row: usize| places[row].1;
            part.put(&quads[number], successor.as_mut().unwrap_or(group), &envs, &source)?;
            successor.map_or(Ok(()), |successor| group.give_way_to(successor))?;
            part.update_mirror(&quads[number], group, &envs, &source);
            if replaces_all {
                group.run_state.friction = part.friction;
            }
            if group.buffers.staging.bytes() > MOST_KEPT_BYTES {
                group.tidy()?;
            }
        }
        Ok(())
    }

    /// Makes a simulation of a snapshot's environments, numbered from 0 in its order, on any device. Handles from the
    /// simulation that was saved stay valid, unless the snapshot has been through a file; then find them in
    /// [`Group::scene`].
    pub fn from_snapshot(gpu: &Gpu, snapshot: &Snapshot) -> Result<Self, Error> {
        gpu.check()?;
        let mut groups: Vec<Group> = Vec::new();
        let quads = snapshot.parts.iter().map(|part| part.quads(gpu)).collect::<Result<Vec<_>, _>>()?;
        for places in snapshot.listed_places().chunk_by(|a, b| a.0 == b.0) {
            let (part, quads) = (&snapshot.parts[places[0].0], &quads[places[0].0]);
            let first = groups.last().map_or(0, |group| group.envs().end);
            let mut group = part.new_group(gpu, first..first + places.len(), snapshot.steps)?;
            let (everyone, source) = (group.everyone(), |row: usize| places[row].1);
            part.put(quads, &mut group, &everyone, &source)?;
            part.update_mirror(quads, &mut group, &everyone, &source);
            group.tidy()?;
            groups.push(group);
        }
        if groups.is_empty() {
            return Err(Error::snapshot("it holds no environments"));
        }
        Ok(Self { groups, rehearsing: false })
    }
}
