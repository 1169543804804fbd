//! Fills a group's slots from its scene: all of them when it is made, and single ones later.

use crate::layout::config::Config;
use crate::pack;
use crate::pack::added_mass;
use crate::pack::atlas::Atlas;
use crate::pack::joints::joint_graph::Role;
use crate::pack::media::{self};
use crate::pack::slot_map::SlotMap;
use crate::pack::topology::SlottedScene;
use crate::runtime::buffers::{Buffers, DirtyBvhs};
use crate::runtime::data::Form;
use crate::runtime::group::{Group, RunState};
use crate::runtime::growth::{Journal, Sizing};
use crate::runtime::job::{Effect, Input, Source, Task};
use crate::runtime::selection::Selection;
use crate::runtime::submits::Stamps;
use crate::{Body, BodyKind, BodyState, Error, Gpu, Scene, Settings};
use bytemuck::{Pod, Zeroable};
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;
use tumble_shaders::contract::{ColliderParameters, LookVector, SettingParameters};
use tumble_shaders::{Operation, kernels};

/// All that a group is made from.
pub struct Blueprint {
    pub envs: Range<usize>,
    pub scene: Arc<Scene>,
    pub slot_map: Arc<SlotMap>,
    pub config: Config,
    /// An atlas that holds the scene's shapes already, if there is one.
    pub atlas: Option<Atlas>,
    pub sizing: Sizing,
    pub run_state: RunState,
    /// Those of the group that this one replaces.
    pub stamps: Option<Arc<Stamps>>,
}

impl Group {
    /// Every environment starts as the scene describes.
    pub(crate) fn new(gpu: &Gpu, blueprint: Blueprint) -> Result<Self, Error> {
        let Blueprint { envs, scene, mut slot_map, config, atlas, sizing, run_state, stamps } = blueprint;
        let atlas = &atlas.map_or_else(|| Atlas::new(gpu, &[&scene], None), Ok)?;
        Arc::make_mut(&mut slot_map).grow(config.body_slots, config.collider_slots);
        let buffers = Buffers::new(
            gpu,
            SlottedScene { scene: &scene, slot_map: &slot_map, config: &config, atlas },
            envs.len(),
            sizing,
            stamps,
        )?;
        let run_state = RunState { dirty: DirtyBvhs { refit: true, resort: true }, ..run_state };
        let (journal, mirror) = (Journal::default(), Default::default());
        let mut group =
            Self { first_env: envs.start, scene, slot_map, buffers, journal, run_state, mirror, survey: None };
        std::thread::scope(|_scope| {
            // A software driver compiles each job as it comes, and the step can compile meanwhile.
            #[cfg(not(target_arch = "wasm32"))]
            {
                let kernels = group.buffers.kernels(run_state.friction);
                // Errors come again below.
                let compile = move || kernels.iter().try_for_each(|own| gpu.pipelines().compile(gpu, own).map(drop));
                drop(std::thread::Builder::new().spawn_scoped(_scope, compile));
            }
            group.fill()
        })?;
        group.buffers.program(run_state.friction)?;
        group.buffers.sort_bvhs()?;
        Ok(group)
    }

    fn fill(&mut self) -> Result<(), Error> {
        let Config { body_slots, collider_slots, .. } = self.buffers.config;
        let mut task = self.writing(Operation::Setting, &[0], size_of::<SettingParameters>());
        task.run(kernels::jobs::derive::DERIVE_SETTINGS, 1);
        let settings = [pack::tables::of_settings(&self.scene.settings)];
        self.run(&task, &self.everyone(), Input::shared(bytemuck::cast_slice(&settings)))?;
        if self.buffers.config.features.has_media() {
            self.describe(Operation::Media, &[0], &[pack::media::of_settings(&self.scene.settings)])?;
        }
        let (bodies, colliders) = (Vec::from_iter(0..=body_slots), Vec::from_iter(0..collider_slots));
        self.describe_colliders(&colliders)?;
        self.describe_bodies(&bodies[1..])?;
        self.start_as_described(&bodies[1..])?;
        self.describe_pairs()?;
        self.start_joints()?;
        self.start_particles()?;
        self.derive(&self.everyone(), &bodies, &colliders)?;
        self.start_asleep(&bodies)
    }

    fn describe_pairs(&mut self) -> Result<(), Error> {
        if self.buffers.config.contact_pairs == 0 {
            return Ok(());
        }
        let quads = Vec::from_iter(self.scene.contact_pairs.iter().map(pack::multibody::parameters::of_pair));
        self.describe(Operation::SoftPair, &Vec::from_iter(0..quads.len() as u32), &quads)
    }

    fn start_particles(&mut self) -> Result<(), Error> {
        let sizes = self.buffers.config.particles;
        if sizes.systems > 0 {
            let systems = self.scene.particle_systems().map(|(_, system)| pack::particles::tables::of_system(system));
            self.describe(Operation::SystemParameter, &Vec::from_iter(0..sizes.systems), &Vec::from_iter(systems))?;
        }
        if sizes.count == 0 {
            return Ok(());
        }
        let sets = self.scene.particle_sets().map(|(_, set)| pack::particles::tables::of_set(set));
        self.describe(Operation::SetParameter, &Vec::from_iter(0..sizes.sets), &Vec::from_iter(sets))?;
        let mut task = Task::new(&self.buffers);
        task.restart_particles(0..sizes.count);
        self.run(&task, &self.everyone(), Input::NONE)
    }

    /// A task that writes whole quads of parameters, which have been checked.
    pub(crate) fn writing(&self, operation: Operation, items: &[u32], bytes_each: usize) -> Task {
        let mut task = Task::new(&self.buffers);
        task.set_form(Form { width: bytes_each as u32 / 4, ..Form::floats(0) });
        task.set_items(items);
        task.write_parameters(operation, 0, self.buffers.config.features);
        task
    }

    pub(crate) fn describe<T: Pod>(&mut self, operation: Operation, items: &[u32], quads: &[T]) -> Result<(), Error> {
        let task = self.writing(operation, items, size_of::<T>());
        self.run(&task, &self.everyone(), Input::shared(bytemuck::cast_slice(quads)))
    }

    /// The body at an index on the GPU, unless that is the world's or empty.
    pub(crate) fn body_at(&self, index: u32) -> Option<&Body> {
        self.scene.body((*self.slot_map.bodies.get((index as usize).checked_sub(1)?)?)?).ok()
    }

    fn describe_each<T: Pod>(
        &mut self,
        operation: Operation,
        bodies: &[u32],
        of: fn(&Body, &Settings) -> T,
    ) -> Result<(), Error> {
        let quad = |&index: &u32| self.body_at(index).map_or(T::zeroed(), |body| of(body, &self.scene.settings));
        self.describe(operation, bodies, &Vec::from_iter(bodies.iter().map(quad)))
    }

    pub(crate) fn describe_bodies(&mut self, bodies: &[u32]) -> Result<(), Error> {
        let features = self.buffers.config.features;
        if features.has_rest() {
            self.describe_each(Operation::Rules, bodies, pack::rest::of_body)?;
        }
        if features.added_mass {
            self.describe_each(Operation::AddedMass, bodies, |body, _| {
                body.added_mass.map_or([0.0; 24], added_mass::pack)
            })?;
        }
        if features.characters {
            self.describe_each(Operation::CharacterParameter, bodies, pack::tables::of_character)?;
        }
        if features.start_forces {
            self.describe_each(Operation::StartForce, bodies, |body, _| body.force)?;
        }
        if features.looks_vary {
            self.describe_each(Operation::BodyColor, bodies, |_, _| LookVector::default())?;
        }
        self.describe_each(Operation::BodyParameter, bodies, pack::tables::of_body)
    }

    pub(crate) fn describe_colliders(&mut self, slots: &[u32]) -> Result<(), Error> {
        if self.buffers.config.features.has_media() {
            let roles = slots.iter().map(|&slot| self.slotted().collider(slot).map_or([0.0; 4], media::roles));
            self.describe(Operation::Roles, slots, &Vec::from_iter(roles))?;
        }
        if self.buffers.config.features.mujoco {
            let quads = |&slot: &u32| {
                self.slotted().collider(slot).map_or(Zeroable::zeroed(), pack::multibody::parameters::of_collider)
            };
            self.describe(Operation::SoftCollider, slots, &Vec::from_iter(slots.iter().map(quads)))?;
        }
        if self.buffers.config.features.variants {
            let choice = |&slot: &u32| {
                self.slotted().collider(slot).map(|own| pack::tables::first_choice(own, &self.scene.settings))
            };
            self.describe(
                Operation::VariantChoice,
                slots,
                &Vec::from_iter(slots.iter().map(choice).map(Option::unwrap_or_default)),
            )?;
        }
        if self.buffers.config.features.looks_vary {
            self.describe(Operation::ColliderColor, slots, &vec![LookVector::default(); slots.len()])?;
        }
        self.write_colliders(&self.everyone(), slots, true)
    }

    pub(crate) fn write_colliders(&mut self, envs: &Selection, slots: &[u32], enabled: bool) -> Result<(), Error> {
        let of = |collider| {
            let mut quads = pack::tables::of_collider(collider, &self.scene.settings, &self.buffers.atlas);
            quads.enabled = enabled.into();
            quads
        };
        let quads =
            Vec::from_iter(slots.iter().map(|&slot| self.slotted().collider(slot).map_or(Zeroable::zeroed(), of)));
        let task = self.writing(Operation::ColliderParameter, slots, size_of::<ColliderParameters>());
        self.run(&task, envs, Input::shared(bytemuck::cast_slice(&quads)))
    }

    pub(crate) fn described_state(&self, index: u32) -> BodyState {
        self.body_at(index).map_or(BodyState::default(), BodyState::of)
    }

    pub(crate) fn start_as_described(&mut self, bodies: &[u32]) -> Result<(), Error> {
        let states = Vec::from_iter(bodies.iter().map(|&index| self.described_state(index)));
        self.start(&self.everyone(), bodies, &states)
    }

    /// Puts bodies in the states that resets will go back to, kinds included. There is one row, or one for each of
    /// `envs`. [`Group::derive`] must follow.
    pub(crate) fn start(&mut self, envs: &Selection, bodies: &[u32], states: &[BodyState]) -> Result<(), Error> {
        let mut task = Task::new(&self.buffers);
        task.header.operation = Operation::Start as u32;
        task.set_form(Form { checked: 0, ..Form::BODY_STATE });
        task.set_items(bodies);
        task.run_over_items(kernels::jobs::drive::DRIVE_BODIES);
        let row_words = if states.len() == bodies.len() { 0 } else { bodies.len() * Form::BODY_STATE.width as usize };
        self.run(&task, envs, Input { source: Source::Host(bytemuck::cast_slice(states)), row_words, first_row: 0 })
    }

    /// If any body of a tree is affected, all trees follow their joints, and all their links are affected too.
    pub(crate) fn set_affected(&self, task: &mut Task, bodies: &[u32], colliders: &[u32]) {
        if task.header.tree_count == 0 || bodies.iter().all(|&body| self.role(body) == Role::Free) {
            task.header.tree_count = 0;
            return task.set_affected(bodies, colliders);
        }
        let moved = Vec::from_iter(self.buffers.topology.joint_graph.members().filter(|&body| self.may_move(body)));
        let handles = moved.iter().filter_map(|&body| self.slot_map.bodies[body as usize - 1]);
        let theirs = handles.flat_map(|body| self.slotted().slots_of(body));
        let joined = |listed: &[u32], more: Vec<u32>| {
            Vec::from_iter(BTreeSet::from_iter(more.into_iter().chain(listed.to_vec())))
        };
        task.set_affected(&joined(bodies, moved.clone()), &joined(colliders, theirs.collect()));
    }

    fn may_move(&self, body: u32) -> bool {
        self.body_at(body).is_some_and(|body| body.kind == BodyKind::Dynamic)
    }

    pub(crate) fn role(&self, body: u32) -> Role {
        self.buffers.topology.joint_graph.role(body)
    }

    /// Puts those of some bodies to sleep that start so. It must follow [`Group::derive`].
    pub(crate) fn start_asleep(&mut self, bodies: &[u32]) -> Result<(), Error> {
        if !bodies.iter().any(|&index| self.body_at(index).is_some_and(|own| own.asleep)) {
            return Ok(());
        }
        let mut task = Task::new(&self.buffers);
        task.set_affected(bodies, &[]);
        task.start_asleep();
        self.run(&task, &self.everyone(), Input::NONE)
    }

    /// Works out all that follows from some bodies' and colliders' states and parameters.
    pub(crate) fn derive(&mut self, envs: &Selection, bodies: &[u32], colliders: &[u32]) -> Result<(), Error> {
        let mut task = Task::new(&self.buffers);
        self.set_affected(&mut task, bodies, colliders);
        task.derive(Effect::Shape);
        self.run(&task, envs, Input::NONE)
    }
}
