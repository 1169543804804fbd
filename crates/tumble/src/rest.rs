//! Sleeping and merging: their rules, their passes and their calls.

use crate::drive::nothing;
use crate::group::Group;
use crate::job::{Effect, Input, Task};
use crate::joints::linkage::Role;
use crate::params::Params;
use crate::roster::body_index;
use crate::values::Encode;
use crate::write::{Field, LARGEST, Scope, Targets, Write};
use crate::{Body, BodyHandle, Envs, Error, Items, Joint, Merge, Scene, Settings, Simulation, Sleep, Values};
use bytemuck::{Pod, Zeroable};
use std::collections::BTreeSet;
use std::mem::offset_of;
use std::ops::Range;
use tumble_scene::internal::BodyExt;
use tumble_shaders::{Features, Module, Operation};

/// The stages of `shaders/rest/stages.wgsl` that come before the broadphase.
pub const EARLY_STAGES: Range<u32> = 0..1;

/// A body's rows in `shaders/rest/rules.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct RuleRows {
    sleep: [f32; 6],
    merge: [f32; 5],
    padding: f32,
}

impl RuleRows {
    pub fn of(body: &Body, settings: &Settings) -> Self {
        let (sleep, merge) = (body.effective_sleep(settings), body.effective_merge(settings));
        Self { sleep: pack_sleep(sleep), merge: pack_merge(merge), padding: 0.0 }
    }
}

pub fn pack_sleep(sleep: Sleep) -> [f32; 6] {
    let Sleep { linear_speed, linear_acceleration, angular_speed, angular_acceleration, .. } = sleep;
    [linear_speed, linear_acceleration, angular_speed, angular_acceleration, sleep.steps as f32, sleep.enabled.into()]
}

pub fn pack_merge(merge: Merge) -> [f32; 5] {
    let Merge { linear_acceleration, angular_acceleration, contact_scale, .. } = merge;
    [merge.enabled.into(), merge.unmerge.into(), linear_acceleration, angular_acceleration, contact_scale]
}

pub fn note_features(features: &mut Features, scene: &Scene) {
    features.merging |= scene.bodies().any(|(_, body)| body.effective_merge(&scene.settings).enabled);
    features.full_inertia |= features.merging;
}

/// The stages that come between the narrowphase and the solver.
pub fn late_stages(features: Features, params: &Params) -> Range<u32> {
    let waking = if features.sleeping && params.wake_scale != 0.0 { params.wake_depth + 1 } else { 0 };
    EARLY_STAGES.end..waking + if features.merging { 7 } else { 5 }
}

const fn rule(name: &'static str, offset: usize) -> Field {
    Field { argument: offset as u32 / 4, range: (0.0, LARGEST), ..Field::new(name, Operation::Rules, Effect::Motion) }
}

/// # Sleeping and merging
///
/// [`crate::BodyState`] tells whether a body sleeps or is merged, and [`crate::Query::merged_groups`] with whom.
///
/// ```
/// use tumble::{Gpu, Simulation, Sleep, catalogue};
///
/// let mut scene = catalogue::pyramid(2);
/// scene.settings.sleep = Sleep::on();
/// let mut sim = Simulation::new(&Gpu::new()?, &scene, 2)?;
/// sim.step(90)?;
/// sim.wake(1, ..)?;
/// let state = sim.read()?;
/// assert!(state.bodies(0)?[0].is_asleep() && !state.bodies(1)?[0].is_asleep());
/// # Ok::<(), tumble::Error>(())
/// ```
impl Simulation {
    /// Wakes bodies at once. The wake spreads from them in the next step.
    pub fn wake(&mut self, envs: impl Into<Envs>, bodies: impl Into<Items<BodyHandle>>) -> Result<(), Error> {
        let (targets, data) = (Targets::Bodies(bodies.into()), Values::<f32>::from(0.0).0);
        let field = Field::new("the wake", Operation::Wake, Effect::Nothing);
        self.write(envs.into(), Write { targets, data, form: f32::FORM, field, needs: &nothing })
    }

    /// Sets when bodies sleep, and wakes them. Like what is [randomised](Simulation::set_mass), it outlasts resets.
    pub fn set_sleep(
        &mut self,
        envs: impl Into<Envs>,
        bodies: impl Into<Items<BodyHandle>>,
        rules: impl Into<Values<Sleep>>,
    ) -> Result<(), Error> {
        let objects = |rule: &[f32]| (!(1.0..=65_535.0).contains(&rule[4])).then_some("its steps must be 1 to 65535");
        let field = Field { objects: Some(objects), ..rule("the sleep rule", offset_of!(RuleRows, sleep)) };
        let targets = Targets::Bodies(bodies.into());
        self.randomise::<Sleep>(envs.into(), targets, rules.into(), field, |_, _, features| features.sleeping = true)
    }

    /// Sets when bodies merge, likewise. One that may no longer merge leaves its group in the next step.
    pub fn set_merge(
        &mut self,
        envs: impl Into<Envs>,
        bodies: impl Into<Items<BodyHandle>>,
        rules: impl Into<Values<Merge>>,
    ) -> Result<(), Error> {
        let field = Field {
            scope: Scope::Bodies("merge", Body::bars_merging),
            refuses: Some((Role::Base, "a body in an articulation cannot merge")),
            ..rule("the merge rule", offset_of!(RuleRows, merge))
        };
        self.randomise::<Merge>(envs.into(), Targets::Bodies(bodies.into()), rules.into(), field, |_, _, features| {
            (features.merging, features.merges_vary, features.full_inertia) = (true, true, true);
        })
    }
}

/// The bodies of the joints that one scene has and the other lacks, or has in another form.
pub fn rejoined_bodies(old: &Scene, new: &Scene) -> Vec<u32> {
    fn differing<'a>(one: &'a Scene, other: &'a Scene) -> impl Iterator<Item = &'a Joint> {
        let changed = one.joints().filter(|&(handle, joint)| other.joint(handle).ok() != Some(joint));
        changed.flat_map(|(_, joint)| {
            joint.kind.terms().iter().filter_map(|(axis, _)| one.joint(axis.joint).ok()).chain([joint])
        })
    }
    let ends = differing(old, new).chain(differing(new, old)).flat_map(|joint| [joint.parent, joint.child]);
    Vec::from_iter(BTreeSet::from_iter(ends.flatten().map(body_index)))
}

impl Group {
    /// Wakes bodies on which a joint has changed, and has them leave their groups.
    pub(crate) fn announce_joints(&mut self, bodies: &[u32]) -> Result<(), Error> {
        let mut task = Task::new(&self.batch);
        task.set_items(bodies);
        task.header.flags = 1;
        task.run_over_items(Module::DRIVE, "wake_bodies");
        self.run(&task, &self.everyone(), Input::NONE)
    }
}
