//! The calls that control sleeping and merging.

use crate::api::drive::nothing;
use crate::api::values::Encode;
use crate::api::write::{Field, LARGEST, Scope, Targets, Write};
use crate::layout::config::{Config, Kinds};
use crate::pack::features::calls;
use crate::pack::joints::joint_graph::Role;
use crate::runtime::group::Group;
use crate::runtime::job::Effect;
use crate::{Body, BodyHandle, BodyKind, Envs, Error, Items, Merge, Simulation, Sleep, Values};
use std::mem::offset_of;
use tumble_shaders::Operation;
use tumble_shaders::contract::RestParameters;

const fn rule(name: &'static str, offset: usize) -> Field {
    Field { first_word: offset as u32 / 4, range: (0.0, LARGEST), ..Field::new(name, Operation::Rules, Effect::Motion) }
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

    /// Stops dynamic bodies and puts them to sleep at once, whatever their rules. A link takes its articulation along. They
    /// wake as any sleeper does, so put all of a heap to sleep, and do it after the calls that place it.
    pub fn put_to_sleep(&mut self, envs: impl Into<Envs>, bodies: impl Into<Items<BodyHandle>>) -> Result<(), Error> {
        let scope = Scope::Unless(|group, index| match group.body_at(index)? {
            body if body.character.is_some() => Some(("character", "set", "a character cannot sleep")),
            body if body.kind == BodyKind::Dynamic || group.buffers.config.kinds != Kinds::AsDescribed => None,
            body => Some(("kind", body.kind.name(), "only a dynamic body sleeps")),
        });
        let (targets, data) = (Targets::Bodies(bodies.into()), Values::<f32>::from(0.0).0);
        let field = Field { scope, ..Field::new("the sleep", Operation::PutToSleep, Effect::Nothing) };
        let needs = |_: &Group, items: &[u32], config: &mut Config| {
            config.features.sleeping |= !items.is_empty();
            Ok(())
        };
        self.write(envs.into(), Write { targets, data, form: f32::FORM, field, needs: &needs })
    }

    /// Sets the rule by which bodies sleep, and wakes them. Like what is [randomised](Simulation::set_mass), the rule
    /// outlasts resets.
    pub fn set_sleep(
        &mut self,
        envs: impl Into<Envs>,
        bodies: impl Into<Items<BodyHandle>>,
        rules: impl Into<Values<Sleep>>,
    ) -> Result<(), Error> {
        let objects = |rule: &[f32]| (!(1.0..=65_535.0).contains(&rule[4])).then_some("its steps must be 1 to 65535");
        let field = Field { objects: Some(objects), ..rule("the sleep rule", offset_of!(RestParameters, sleep)) };
        let scope = Scope::Bodies("sleep", |body| body.character.map(|_| "a character cannot sleep"));
        let (field, targets) = (Field { scope, ..field }, Targets::Bodies(bodies.into()));
        self.randomise::<Sleep>(envs.into(), targets, rules.into(), field, calls::sleep)
    }

    /// Sets the rule by which bodies merge, which outlasts resets. A body that may no longer merge leaves its merged
    /// group in the next step.
    pub fn set_merge(
        &mut self,
        envs: impl Into<Envs>,
        bodies: impl Into<Items<BodyHandle>>,
        rules: impl Into<Values<Merge>>,
    ) -> Result<(), Error> {
        let field = Field {
            scope: Scope::Bodies("merge", Body::bars_merging),
            refuses: Some((Role::Base, "a body in an articulation cannot merge")),
            ..rule("the merge rule", offset_of!(RestParameters, merge))
        };
        self.randomise::<Merge>(envs.into(), Targets::Bodies(bodies.into()), rules.into(), field, calls::merge)
    }
}
