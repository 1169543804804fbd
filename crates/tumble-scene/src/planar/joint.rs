use super::rotation_of;
use crate::{BodyHandle, Joint, JointAxis, Motor};
use glam::{Vec2, Vec3};

/// Builds a [`Joint`] for a planar scene. A property of [`JointAxis`] is set for every axis. Couplings need no 2D form:
/// use [`Joint::gear`] and [`Joint::coupling`].
///
/// ```
/// use tumble_scene::planar::{Body2d, Joint2d};
/// use tumble_scene::{Motor, Scene, glam::vec2};
///
/// let mut scene = Scene::planar();
/// let [torso, leg] = [1., 0.5].map(|y| scene.add_body(Body2d::dynamic().position(vec2(0., y))));
/// scene.add_joint(Joint2d::free(torso));
/// scene.add_joint(Joint2d::revolute(torso, leg).motor(Motor::position(0., 50., 5.)).articulated(true));
/// scene.validate()?;
/// # Ok::<(), tumble_scene::SceneError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Joint2d(Joint);

impl From<Joint2d> for Joint {
    fn from(joint: Joint2d) -> Self {
        joint.0
    }
}

impl Joint2d {
    /// A weld.
    pub fn fixed(parent: impl Into<Option<BodyHandle>>, child: BodyHandle) -> Self {
        Self(Joint::fixed(parent, child))
    }

    /// A pin.
    pub fn revolute(parent: impl Into<Option<BodyHandle>>, child: BodyHandle) -> Self {
        Self(Joint::revolute(parent, child, Vec3::Z))
    }

    /// A slider along a direction in the child's frame.
    pub fn prismatic(parent: impl Into<Option<BodyHandle>>, child: BodyHandle, direction: Vec2) -> Self {
        Self(Joint::prismatic(parent, child, direction.extend(0.0)))
    }

    /// A rod that keeps the anchors a length apart.
    pub fn distance(parent: impl Into<Option<BodyHandle>>, child: BodyHandle, length: f32) -> Self {
        Self(Joint::distance(parent, child, length))
    }

    /// A rope that keeps them within a length.
    pub fn rope(parent: impl Into<Option<BodyHandle>>, child: BodyHandle, length: f32) -> Self {
        Self(Joint::rope(parent, child, length))
    }

    /// A spring between them.
    pub fn spring(
        parent: impl Into<Option<BodyHandle>>,
        child: BodyHandle,
        length: f32,
        stiffness: f32,
        damping: f32,
    ) -> Self {
        Self(Joint::spring(parent, child, length, stiffness, damping))
    }

    /// The root of an articulation that moves freely: an articulated joint to the world. Its axes are X, Y and the
    /// angle, in the frame in which the body starts.
    pub fn free(body: BodyHandle) -> Self {
        Self(Joint::six_axis(None, body, [true, true, false, false, false, true]).articulated(true))
    }

    forward! {
        /// Names the joint.
        name(name: impl Into<String>);
        /// Sets the child's angle in the parent's frame at position 0.
        rest_angle as rest_rotation(angle: f32) => rotation_of(angle);
        /// Replaces one axis.
        axis(index: usize, axis: JointAxis);
    }

    joint_properties!(planar_method);
    axis_properties!(planar_method);
}
