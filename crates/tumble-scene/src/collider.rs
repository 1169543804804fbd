use crate::{Shape, Softness};
use glam::{Quat, Vec3};

/// How two colliders' coefficients become the contact's. Of two different rules, the later one here wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum CombineRule {
    /// The mean.
    #[default]
    Average,
    /// The smaller.
    Min,
    /// The product, as in Bullet.
    Multiply,
    /// The larger.
    Max,
}

impl CombineRule {
    /// The word for this rule in scene files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Average => "average",
            Self::Min => "min",
            Self::Multiply => "multiply",
            Self::Max => "max",
        }
    }
}

/// Two colliders meet only if each belongs to a group that the other's filter accepts.
///
/// ```
/// use tumble_scene::CollisionGroups;
///
/// let (ground, limb) = (CollisionGroups::new(0b01, 0b11), CollisionGroups::new(0b10, 0b01));
/// assert!(limb.meets(ground) && !limb.meets(limb));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CollisionGroups {
    /// A bit for each group that the collider belongs to.
    pub memberships: u32,
    /// A bit for each group that it collides with.
    pub filter: u32,
}

impl CollisionGroups {
    /// In every group, colliding with every group.
    pub const ALL: Self = Self::new(u32::MAX, u32::MAX);
    /// Colliding with nothing.
    pub const NONE: Self = Self::new(0, 0);

    /// Groups from their two bit masks.
    pub const fn new(memberships: u32, filter: u32) -> Self {
        Self { memberships, filter }
    }

    /// Whether colliders with these two sets of groups collide.
    pub const fn meets(self, other: Self) -> bool {
        self.memberships & other.filter != 0 && other.memberships & self.filter != 0
    }
}

/// A shape with a pose and a material, and its own builder. Each field but the shape has a method of the same name
/// that sets it.
///
/// ```
/// use tumble_scene::{Collider, CombineRule};
///
/// let rubber_ball = Collider::ball(0.03).restitution(0.9).restitution_combine(CombineRule::Max);
/// assert_eq!((rubber_ball.friction, rubber_ball.restitution), (0.5, 0.9));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Collider {
    /// A label for reports and errors, and for [`crate::Scene::find_collider`].
    pub name: Option<String>,
    /// The geometry.
    pub shape: Shape,
    /// In the body's frame, or in the world's for a collider with no body.
    pub position: Vec3,
    /// In the same frame as the position; of any length but zero.
    pub rotation: Quat,
    /// Mass per cubic unit of length. Unset, it is 1000 kg/m³. In a planar scene, per square unit: 1000 kg/m².
    pub density: Option<f32>,
    /// The Coulomb friction coefficient.
    pub friction: f32,
    /// Rebound speed over approach speed, from 0 to 1.
    pub restitution: f32,
    /// Unset, the scene's rule applies.
    pub friction_combine: Option<CombineRule>,
    /// Unset, the scene's rule applies.
    pub restitution_combine: Option<CombineRule>,
    /// Rolling and spinning meet a torque of up to this times the radius times the load. A contact takes the larger
    /// coefficient and the larger ball or capsule radius; with neither shape round, the smallest half extent.
    pub rolling_resistance: f32,
    /// Of two colliders with different priorities, the higher one's friction, restitution and rolling resistance are
    /// the contact's.
    pub priority: i8,
    /// A contact has no friction if both colliders are lubricated, or if the one with the higher priority is.
    pub lubricated: bool,
    /// In MuJoCo's model, how its contacts give way.
    pub softness: Softness,
    /// In MuJoCo's model, the weight of its softness against that of another collider of the same priority.
    pub solmix: f32,
    /// In MuJoCo's model, which frictions act: none at 1, sliding at 3, also spinning at 4, and also rolling at 6.
    pub condim: u8,
    /// In MuJoCo's model, a contact pushes once the gap is below the sum of the two margins. It may be negative.
    pub margin: f32,
    /// In MuJoCo's model, the most torque about the normal for a unit load, which is a length.
    pub spinning_friction: f32,
    /// The same about each tangent.
    pub rolling_friction: f32,
    /// Whether it collides at all. One that does not still weighs, and meets the water and the air.
    pub collision: bool,
    /// Whether the water and the air lift it by the volume that it displaces. A sensor meets neither.
    pub buoyancy: bool,
    /// The drag coefficient, on the area that faces the flow. 0 is none.
    pub drag: f32,
    /// The lift coefficient of a plate is this times the sine and the cosine of its angle of attack. 0 is none.
    pub lift: f32,
    /// The coefficient of friction with the flow, on the whole surface. 0 is none.
    pub skin_drag: f32,
    /// What the collider collides with.
    pub collision_groups: CollisionGroups,
    /// Which of those it also pushes. Contacts with the rest are only reported.
    pub solver_groups: CollisionGroups,
    /// A sensor reports what overlaps it and pushes nothing. It has no mass unless it is given a density.
    pub sensor: bool,
    /// How fast the surface runs, like a conveyor belt's, in the collider's axes. Only the part along the surface acts.
    pub surface_velocity: Vec3,
    /// Particles rest at this distance plus their system's own rest offset.
    pub rest_offset: f32,
    /// Contacts with particles start at this plus their system's own contact offset. Unset, it is the rest offset.
    pub contact_offset: Option<f32>,
    /// For pictures: red, green and blue in sRGB, and opacity, each from 0 to 1. Unset, its body has one from a palette.
    pub color: Option<[f32; 4]>,
}

impl Collider {
    /// A collider of the given shape with friction 0.5 and no restitution.
    pub fn new(shape: impl Into<Shape>) -> Self {
        Self {
            name: None,
            shape: shape.into(),
            position: Vec3::ZERO,
            rotation: Quat::IDENTITY,
            density: None,
            friction: 0.5,
            restitution: 0.0,
            friction_combine: None,
            restitution_combine: None,
            rolling_resistance: 0.0,
            priority: 0,
            lubricated: false,
            softness: Softness::default(),
            solmix: 1.0,
            condim: 3,
            margin: 0.0,
            spinning_friction: 0.005,
            rolling_friction: 0.0001,
            collision: true,
            buoyancy: true,
            drag: 1.0,
            lift: 0.0,
            skin_drag: 0.0,
            collision_groups: CollisionGroups::ALL,
            solver_groups: CollisionGroups::ALL,
            sensor: false,
            surface_velocity: Vec3::ZERO,
            rest_offset: 0.0,
            contact_offset: None,
            color: None,
        }
    }

    /// A sphere.
    pub fn ball(radius: f32) -> Self {
        Self::new(Shape::Ball { radius })
    }

    /// A box with these half extents.
    pub fn cuboid(half_x: f32, half_y: f32, half_z: f32) -> Self {
        Self::new(Shape::Cuboid { half_extents: Vec3::new(half_x, half_y, half_z) })
    }

    /// A capsule along Y. `half_height` leaves out the caps.
    pub fn capsule(half_height: f32, radius: f32) -> Self {
        Self::new(Shape::Capsule { half_height, radius })
    }

    /// A cylinder along Y.
    pub fn cylinder(half_height: f32, radius: f32) -> Self {
        Self::new(Shape::Cylinder { half_height, radius })
    }

    /// A cone along Y, with its apex up.
    pub fn cone(half_height: f32, radius: f32) -> Self {
        Self::new(Shape::Cone { half_height, radius })
    }

    /// An ellipsoid with these radii.
    pub fn ellipsoid(x: f32, y: f32, z: f32) -> Self {
        Self::new(Shape::Ellipsoid { radii: Vec3::new(x, y, z) })
    }

    /// Level ground: a plane that faces +Y. For another normal, turn it or use [`Shape::Plane`].
    pub fn plane() -> Self {
        Self::new(Shape::Plane { normal: Vec3::Y })
    }

    /// Its collision groups, or none if it does not collide.
    pub fn effective_groups(&self) -> CollisionGroups {
        if self.collision { self.collision_groups } else { CollisionGroups::NONE }
    }

    /// Names the collider.
    #[must_use]
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    setters! {
        /// Sets the local position.
        position: Vec3,
        /// Sets the local rotation.
        rotation: Quat,
        /// Sets the density.
        density: f32,
        /// Sets the friction coefficient.
        friction: f32,
        /// Sets the restitution.
        restitution: f32,
        /// Sets this collider's rule for friction.
        friction_combine: CombineRule,
        /// Sets this collider's rule for restitution.
        restitution_combine: CombineRule,
        /// Sets the rolling resistance.
        rolling_resistance: f32,
        /// Sets the priority.
        priority: i8,
        /// Sets whether it is lubricated.
        lubricated: bool,
        /// Sets the softness.
        softness: Softness,
        /// Sets the weight of its softness.
        solmix: f32,
        /// Sets the dimension of its contacts.
        condim: u8,
        /// Sets the margin.
        margin: f32,
        /// Sets the spinning friction.
        spinning_friction: f32,
        /// Sets the rolling friction.
        rolling_friction: f32,
        /// Sets whether it collides.
        collision: bool,
        /// Sets whether it is buoyant.
        buoyancy: bool,
        /// Sets the drag coefficient.
        drag: f32,
        /// Sets the lift coefficient.
        lift: f32,
        /// Sets the coefficient of friction with the flow.
        skin_drag: f32,
        /// Sets the collision groups.
        collision_groups: CollisionGroups,
        /// Sets the solver groups.
        solver_groups: CollisionGroups,
        /// Sets whether the collider is a sensor.
        sensor: bool,
        /// Sets the surface velocity.
        surface_velocity: Vec3,
        /// Sets the rest offset against particles.
        rest_offset: f32,
        /// Sets the contact offset against particles.
        contact_offset: f32,
        /// Sets the colour.
        color: [f32; 4],
    }
}
