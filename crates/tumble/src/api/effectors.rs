//! The targets of end effectors.

use crate::api::drive::nothing;
use crate::api::values::Encode;
use crate::api::write::{Field, Listed, Targets, Write};
use crate::runtime::data::{Data, Form};
use crate::runtime::job::Effect;
use crate::{Envs, Error, Items, Simulation, Values};
use glam::{Quat, Vec3};
use tumble_shaders::Operation;

/// # End effectors
///
/// These calls take places among the scene's [effectors](crate::Scene::effectors). A target holds until it is changed,
/// released or reset, and the device works out the motors' commands before every step.
///
/// ```
/// use tumble::{Body, Collider, EndEffector, Gpu, Joint, Scene, Simulation, glam::{Quat, Vec3}};
///
/// let mut scene = Scene::new();
/// let lift = scene.add_body(Body::dynamic().collider(Collider::ball(0.1)));
/// scene.add_joint(Joint::prismatic(None, lift, Vec3::Y).articulated(true));
/// scene.effectors.push(EndEffector::operational_space(lift));
/// let mut sim = Simulation::new(&Gpu::new()?, &scene, 4)?;
/// sim.set_effector_pose(.., 0, (0.3 * Vec3::Y, Quat::IDENTITY))?;
/// sim.step(60)?;
/// assert!((sim.read()?.body(3, lift)?.position.y - 0.3).abs() < 1e-3);
/// # Ok::<(), tumble::Error>(())
/// ```
impl Simulation {
    /// Sets each effector's target, in the world.
    pub fn set_effector_pose(
        &mut self,
        envs: impl Into<Envs>,
        effectors: impl Into<Items<usize>>,
        poses: impl Into<Values<(Vec3, Quat)>>,
    ) -> Result<(), Error> {
        let field = Field::new("the target pose", Operation::EffectorPose, Effect::Nothing);
        self.aim(envs.into(), effectors.into(), field, poses.into().0, <(Vec3, Quat)>::FORM)
    }

    /// Sets each effector's target to where its site is now, moved by the first vector and turned by the second, a
    /// rotation vector. Both are in world axes.
    pub fn set_effector_action(
        &mut self,
        envs: impl Into<Envs>,
        effectors: impl Into<Items<usize>>,
        actions: impl Into<Values<(Vec3, Vec3)>>,
    ) -> Result<(), Error> {
        let field = Field::new("the action", Operation::EffectorAction, Effect::Nothing);
        let form = Form { off_plane: 0b01_1100, ..<(Vec3, Vec3)>::FORM };
        self.aim(envs.into(), effectors.into(), field, actions.into().0, form)
    }

    /// Takes effectors' targets away. Their motors follow their own commands again.
    pub fn release_effectors(
        &mut self,
        envs: impl Into<Envs>,
        effectors: impl Into<Items<usize>>,
    ) -> Result<(), Error> {
        let field = Field::new("the release", Operation::EffectorRelease, Effect::Nothing);
        self.aim(envs.into(), effectors.into(), field, Values::from(0.0).0, f32::FORM)
    }

    fn aim(&mut self, envs: Envs, effectors: Items<usize>, field: Field, data: Data, form: Form) -> Result<(), Error> {
        let targets = Targets::Listed(Listed::Effectors, effectors);
        self.write(envs, Write { targets, data, form, field, needs: &nothing })
    }
}
