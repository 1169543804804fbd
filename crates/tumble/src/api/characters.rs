//! The commands of characters, and the query of their ground.

use crate::api::probes::build_bvh;
use crate::api::write::{Field, LARGEST, Scope};
use crate::runtime::group::Group;
use crate::runtime::job::{Effect, Task};
use crate::{Body, BodyHandle, Envs, Error, Items, Simulation, Values};
use glam::Vec3;
use tumble_shaders::{Operation, kernels};

const NO_CHARACTER: &str = "the body is not a character";

fn command(name: &'static str, operation: Operation) -> Field {
    let bars = |body: &Body| body.character.is_none().then_some(NO_CHARACTER);
    Field { scope: Scope::Bodies(name, bars), ..Field::new(name, operation, Effect::Nothing) }
}

/// # Characters
///
/// [`crate::Query::grounds`] tells what a [character](crate::Character) stands on.
///
/// ```
/// use tumble::{Body, Character, Collider, Gpu, Query, Simulation, catalogue, glam::Vec3};
///
/// let mut scene = catalogue::ground();
/// let player = Body::dynamic().position(0.9 * Vec3::Y).collider(Collider::capsule(0.6, 0.3));
/// let player = scene.add_body(player.character(Character::new()));
/// let mut sim = Simulation::new(&Gpu::new()?, &scene, 1)?;
/// sim.set_walk(.., player, 2. * Vec3::X)?;
/// sim.step(30)?;
/// assert!((sim.read()?.body(0, player)?.linear_velocity.x - 2.).abs() < 1e-3);
/// sim.jump(.., player, 4.)?;
/// sim.step(5)?;
/// assert!(sim.query(0, &Query::grounds(player))?.values()[0].is_none());
/// # Ok::<(), tumble::Error>(())
/// ```
impl Simulation {
    /// Sets the level velocity at which characters walk over their ground, in world axes. Its part along gravity is left out.
    /// It holds until it is changed or the environment is reset.
    pub fn set_walk(
        &mut self,
        envs: impl Into<Envs>,
        characters: impl Into<Items<BodyHandle>>,
        velocities: impl Into<Values<Vec3>>,
    ) -> Result<(), Error> {
        self.drive(envs.into(), characters.into(), velocities.into(), command("the walk", Operation::Walk))
    }

    /// Has characters leave their ground at an upward speed in the next step. One that is then in the air does not, and nor
    /// does one whose speed is 0.
    pub fn jump(
        &mut self,
        envs: impl Into<Envs>,
        characters: impl Into<Items<BodyHandle>>,
        speeds: impl Into<Values<f32>>,
    ) -> Result<(), Error> {
        let field = Field { range: (0.0, LARGEST), ..command("the jump", Operation::Jump) };
        self.drive(envs.into(), characters.into(), speeds.into(), field)
    }
}

impl Group {
    /// Of all bodies, those that are not characters have no ground.
    pub(super) fn add_grounds(&self, task: &mut Task, characters: &Items<BodyHandle>) -> Result<(), Error> {
        let bodies = self.body_indices(characters)?;
        let walks = |&index: &u32| self.body_at(index).is_some_and(|body| body.character.is_some());
        if let Some(&other) = bodies.iter().find(|index| characters.0.is_some() && !walks(index)) {
            return Err(Error::invalid(self.body_label(other), "its ground", "asked for", NO_CHARACTER));
        }
        if !self.buffers.config.features.characters {
            return Err(Error::invalid("query", "its subject", "grounds", "the scene has no character"));
        }
        task.set_items(&bodies);
        build_bvh(task, self);
        task.run_over_items(kernels::jobs::characters::EXPORT_GROUNDS);
        Ok(())
    }
}
