//! What an application declares that it may use, and the configuration and the kernels that follow from that.

use crate::api::query::Question;
use crate::device::pipelines::Wanted;
use crate::layout::config::{Capacity, Config, Kinds};
use crate::layout::constants::MAX_ITEMS;
use crate::layout::observed::Observed;
use crate::layout::plan;
use crate::layout::registry::Layout;
use crate::pack::atlas::Atlas;
use crate::pack::slot_map::SlotMap;
use crate::pack::topology::SlottedScene;
use crate::pack::{features, params};
use crate::runtime::group::Group;
use crate::runtime::program::{self, Recipe};
use crate::{Body, BodyKind, Collider, Decode, Error, FrictionModel, Gpu, Observation, Query, Scene, Schedule};
use tumble_shaders::Kernel;
use tumble_shaders::kernels::jobs;

/// 16 MiB. A large prefab is mostly added as a clone, which takes no room.
const MOST_SPARE_QUADS: usize = 1 << 20;

/// All that an application may do to a simulation later. What is declared compiles ahead and has room, so that it causes no
/// hitch and works in a [recording](crate::Simulation::record). Give it to [`crate::SimulationBuilder::needs`], or to
/// [`crate::Simulation::prepare`] while running.
///
/// ```
/// use tumble::{Body, Collider, Gpu, Needs, Query, Simulation, catalogue};
///
/// let grenade = Body::dynamic().ccd(true).collider(Collider::ball(0.1).restitution(0.5));
/// let needs = Needs::new().body(grenade.clone()).room(20, 20, 0).query(&Query::events());
/// let gpu = Gpu::new()?;
/// let mut sim = Simulation::builder(&catalogue::pyramid(2), 1).needs(&needs).build(&gpu)?;
/// let compiled = gpu.pipelines_compiled();
/// sim.add_body(.., grenade)?;
/// sim.step(1)?;
/// assert_eq!(gpu.pipelines_compiled(), compiled);
/// # Ok::<(), tumble::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Needs {
    prefabs: Vec<Scene>,
    /// Each with the words of one result.
    questions: Vec<(Question, usize)>,
    observed: Observed,
    /// Bodies, colliders and joints.
    room: [usize; 3],
    setters: bool,
    moves_fixed_bodies: bool,
}

impl Needs {
    /// Declares only additions, removals, resets and writes that need no further code.
    pub fn new() -> Self {
        Self::default()
    }

    /// Declares that bodies, colliders and joints like a scene's may be added. Sizes and other numbers may differ, as long as
    /// they do not turn on what is off in it, such as restitution. Its settings are ignored.
    pub fn prefab(mut self, scene: &Scene) -> Self {
        self.prefabs.push(scene.clone());
        self
    }

    /// Like [`Needs::prefab`], for one body.
    pub fn body(self, body: impl Into<Body>) -> Self {
        let mut scene = Scene::new();
        scene.add_body(body.into());
        self.prefab(&scene)
    }

    /// Like [`Needs::prefab`], for one collider with no body.
    pub fn collider(self, collider: impl Into<Collider>) -> Self {
        let mut scene = Scene::new();
        scene.add_collider(collider.into());
        self.prefab(&scene)
    }

    /// Declares queries of this kind, and has steps observe what they need. Its handles must be a scene's.
    pub fn query<T: Decode>(mut self, query: &Query<T>) -> Self {
        query.0.needs().into_iter().for_each(|observation| self.observed.add(observation));
        self.questions.push((query.0.clone(), T::WIDTH));
        self
    }

    /// Has steps record an observation.
    pub fn observe(mut self, observation: Observation) -> Self {
        self.observed.add(observation);
        self
    }

    /// Makes room for so many more bodies, colliders and joints than there are. A later call replaces these numbers.
    pub fn room(self, bodies: usize, colliders: usize, joints: usize) -> Self {
        Self { room: [bodies, colliders, joints], ..self }
    }

    /// Declares every setter, with any value. Steps are somewhat slower for it. Sleep, merging and added mass also need a
    /// prefab that has them.
    pub fn setters(self) -> Self {
        Self { setters: true, ..self }
    }

    /// Declares `set_kind` on bodies that the scene describes as fixed. In the wide schedule, every step then pays for them
    /// as for bodies that move.
    pub fn moving_fixed_bodies(self) -> Self {
        Self { moves_fixed_bodies: true, ..self }
    }

    /// The unread events to make room for: one for each collider that may be added.
    pub(super) fn likely_events(&self, config: &Config) -> u32 {
        if config.observed.events { self.room[1].min(MAX_ITEMS as usize) as u32 } else { 0 }
    }

    /// The atlas's room for shapes like the prefabs'. It is doubled, since those that are removed are kept for some frames.
    pub(super) fn spare_quads(&self, prefabs: &[Scene]) -> usize {
        let largest = prefabs.iter().map(Atlas::quads_of).max().unwrap_or(0);
        largest.saturating_mul(self.room[1]).saturating_mul(2).min(MOST_SPARE_QUADS)
    }

    /// The prefabs with a scene's settings, checked.
    pub(super) fn prefabs_for(&self, scene: &Scene) -> Result<Vec<Scene>, Error> {
        let fitted = |(number, prefab): (usize, &Scene)| {
            if prefab.particle_sets().next().is_some() {
                let reason = "put the set in the scene, with spare particles";
                return Err(Error::invalid(format!("prefab {number}"), "its particles", "given", reason));
            }
            let mut own = prefab.clone();
            own.settings = scene.settings.clone();
            (own.materials, own.textures) = if own.materials.is_empty() {
                (scene.materials.clone(), scene.textures.clone())
            } else {
                (own.materials, own.textures)
            };
            Ok(own.validate().map(|()| own)?)
        };
        self.prefabs.iter().enumerate().map(fitted).collect()
    }

    /// A configuration with all of that too. `given` is the schedule, if the user has chosen it.
    pub(super) fn widen(
        &self,
        mut config: Config,
        scene: &Scene,
        prefabs: &[Scene],
        given: Option<Schedule>,
    ) -> Result<Config, Error> {
        let all = || prefabs.iter().chain([scene]);
        for prefab in prefabs {
            config.features = config.features.union(features::of(prefab)?);
        }
        let spawns = prefabs.iter().flat_map(Scene::bodies).any(|(_, body)| body.kind != BodyKind::Fixed);
        config.features.hubs |= spawns && !config.features.mujoco;
        config.features.mixed |= spawns && config.features.articulations;
        if self.setters {
            let has_balls = all().flat_map(Scene::joints).any(|(_, joint)| joint.kind.turns_freely());
            config.features = features::with_all_options(config.features, has_balls, &scene.settings);
            config.features.looks_vary |= self.questions.iter().any(|own| matches!(own.0, Question::Images(_)));
        }
        let held = [scene.bodies().count(), scene.colliders().count(), scene.joints().count()];
        let slots = [&mut config.body_slots, &mut config.collider_slots, &mut config.joint_slots];
        for ((slots, held), more) in slots.into_iter().zip(held).zip(self.room) {
            let needed = held.saturating_add(more) as u64;
            Error::check_limit("the scene", needed, "limit of bodies, colliders or joints", MAX_ITEMS - 1)?;
            *slots = (*slots).max(needed as u32);
        }
        let items = config.body_slots.max(config.collider_slots) as usize;
        if config.is_fused() && plan::choose_schedule(given, items)? == Schedule::Wide {
            config.mapping = plan::mapping(Schedule::Wide, plan::of(config.mapping), items);
        }
        config.kinds = if self.moves_fixed_bodies { Kinds::AllVary } else { config.kinds };
        Ok(Config { varied: true, observed: config.observed.union(self.observed), ..config })
    }

    /// Gives a group what the queries need.
    pub(super) fn admit_queries(&self, group: &mut Group) -> Result<(), Error> {
        self.questions.iter().try_for_each(|(question, _)| question.admit(group))
    }

    /// Does that for each group, and returns its queries' kernels. A query need suit only one of the groups.
    pub(super) fn kernels_of_queries(&self, groups: &mut [Group]) -> Result<Vec<Vec<Kernel>>, Error> {
        groups.iter_mut().try_for_each(|group| self.admit_queries(group))?;
        let mut all = vec![Vec::new(); groups.len()];
        for (question, width) in &self.questions {
            let mut tasks = Vec::from_iter(groups.iter().map(|group| question.task(group, *width, None)));
            if tasks.iter().all(Result::is_err) {
                tasks.swap_remove(0)?;
            }
            for (kernels, task) in all.iter_mut().zip(tasks) {
                kernels.extend(task.iter().flat_map(|task| task.kernels()));
                if matches!(question, Question::Events { .. }) {
                    kernels.push(jobs::queries::TAKE_EVENTS);
                }
                // More colliders need more levels.
                if kernels.contains(&jobs::probes::BUILD_LEAVES) {
                    kernels.extend(crate::api::probes::BVH_KERNELS);
                }
            }
        }
        Ok(all)
    }
}

/// A group as it will be.
#[derive(Clone, Copy)]
pub(super) struct Outlook<'a> {
    pub gpu: &'a Gpu,
    pub config: Config,
    pub atlas: &'a Atlas,
    pub friction: FrictionModel,
}

impl Outlook<'_> {
    /// The kernels of the step, if the group held this scene.
    pub fn of_step(self, scene: &Scene, slot_map: &SlotMap) -> Vec<Wanted> {
        let (mut config, mut slot_map) = (self.config, slot_map.clone());
        config.body_slots = config.body_slots.max(slot_map.bodies.len() as u32);
        config.collider_slots = config.collider_slots.max(slot_map.colliders.len() as u32);
        config.joint_slots =
            config.joint_slots.max(scene.joints().last().map_or(0, |(last, _)| last.index() as u32 + 1));
        slot_map.grow(config.body_slots, config.collider_slots);
        let (topology, _) =
            SlottedScene { scene, slot_map: &slot_map, config: &config, atlas: self.atlas }.pack(self.gpu);
        let layout = Layout::new(&config, topology.counts(), Capacity { contacts: config.collider_slots, events: 1 });
        let (params, atlas_texture) =
            (params::of_scene(&scene.settings, &config, &topology), self.atlas.store.is_texture());
        Recipe { config, topology, params, atlas_texture, friction: self.friction }.kernels(self.gpu, &layout)
    }

    /// The kernels that the step gains with the prefabs' joints. One that is written out for their trees would be of no use.
    pub fn of_prefabs(self, prefabs: &[Scene]) -> Vec<Wanted> {
        let jointed = prefabs.iter().filter(|prefab| prefab.joints().next().is_some());
        let all = jointed.flat_map(|prefab| self.of_step(prefab, &SlotMap::of(prefab)));
        all.filter(|own| own.variant.unrolled.is_none()).collect()
    }

    pub fn of_jobs(self, kernels: impl IntoIterator<Item = Kernel>) -> impl Iterator<Item = Wanted> {
        let variant = program::variant(self.gpu, &self.config, self.atlas.store.is_texture());
        kernels.into_iter().map(move |kernel| Wanted { kernel, variant, known: Default::default() })
    }
}

/// The larger kernels that fill any new group.
pub(super) const STARTING: [Kernel; 5] = [
    jobs::parameters::WRITE_PARAMETERS,
    jobs::drive::DRIVE_BODIES,
    jobs::derive::DERIVE_MASSES,
    jobs::derive::DERIVE_BODIES,
    jobs::derive::DERIVE_BOXES,
];

/// The kernels of all writes, resets, edits and rebuilds.
pub(super) fn kernels_of_calls(gpu: &Gpu, config: &Config, envs: usize) -> Vec<Kernel> {
    let features = config.features;
    let modules = [
        (true, jobs::derive::ALL),
        (true, jobs::drive::ALL),
        (true, jobs::parameters::ALL),
        (true, jobs::transfer::ALL),
        (true, jobs::noise::ALL),
        (config.observed.events, &[jobs::queries::RENAME_IN_EVENTS]),
        (config.joint_slots > 0, jobs::joints::ALL),
        (features.articulations || features.mujoco, jobs::trees::ALL),
        (features.sleeping, jobs::rest::ALL),
        (features.mujoco, jobs::weights::ALL),
        (features.has_particles(), jobs::particles::ALL),
        (features.has_particles(), jobs::emission::ALL),
        (features.variants, jobs::variants::ALL),
        (features.characters, jobs::characters::ALL),
        (config.listed.effectors > 0, jobs::effectors::ALL),
        (crate::runtime::chain::pays(gpu, config, envs), jobs::chain::ALL),
    ];
    modules.into_iter().filter(|(is_used, _)| *is_used).flat_map(|(_, kernels)| kernels).copied().collect()
}
