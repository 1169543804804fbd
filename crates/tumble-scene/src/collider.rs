use crate::{Shape, Softness, Variant};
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

properties! {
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
        pub name: Option<String> = None,
        /// The geometry.
        pub shape: Shape = shape,
        /// The position in the body's frame, or in the world's for a collider with no body.
        pub position: Vec3 = Vec3::ZERO,
        /// The rotation in the same frame as the position; of any length but zero.
        pub rotation: Quat = Quat::IDENTITY,
        /// For pictures: the name of one of the scene's [materials](crate::Scene::materials).
        pub material: Option<String> = None,
        pub(crate) variants: Option<std::sync::Arc<[Variant]>> = None,
    }
    fn with_defaults(shape: Shape);
    table collider_properties, prefix "" {
        /// Mass per cubic unit of length. Unset, it is 1000 kg/m³. In a planar scene, per square unit: 1000 kg/m².
        density: Option<f32> = None, NotNegative => set_density(f32, Mass);
        /// The Coulomb friction coefficient.
        friction: f32 = 0.5, NotNegative => set_friction(f32, Motion);
        /// Rebound speed over approach speed, from 0 to 1.
        restitution: f32 = 0.0, Fraction => set_restitution(f32, Motion);
        /// How its friction combines with another collider's. Unset, the scene's rule applies.
        friction_combine: Option<CombineRule> = None, Any;
        /// How its restitution combines with another collider's. Unset, the scene's rule applies.
        restitution_combine: Option<CombineRule> = None, Any;
        /// Rolling and spinning meet a torque of up to this times the radius times the load. A contact takes the larger
        /// coefficient and the larger ball or capsule radius; with neither shape round, the smallest half extent.
        rolling_resistance: f32 = 0.0, NotNegative => set_rolling_resistance(f32, Motion);
        /// Of two colliders with different priorities, the higher one's friction, restitution and rolling resistance are
        /// the contact's.
        priority: i8 = 0, Any;
        /// A contact has no friction if both colliders are lubricated, or if the one with the higher priority is.
        lubricated: bool = false, Any;
        /// In MuJoCo's model, how its contacts give way.
        softness: Softness = Softness::default(), Any, planar Absent, keys ["solref", "solimp"];
        /// In MuJoCo's model, the weight of its softness against that of another collider of the same priority.
        solmix: f32 = 1.0, NotNegative, planar Absent;
        /// In MuJoCo's model, which frictions act: none at 1, sliding at 3, also spinning at 4, and also rolling at 6.
        condim: u8 = 3, Condim, planar Absent;
        /// In MuJoCo's model, a contact pushes once the gap is below the sum of the two margins. It may be negative.
        margin: f32 = 0.0, Any, planar Absent;
        /// In MuJoCo's model, the most torque about the normal for a unit load, which is a length.
        spinning_friction: f32 = 0.005, NotNegative, planar Absent;
        /// In MuJoCo's model, the most torque about each tangent for a unit load, which is a length.
        rolling_friction: f32 = 0.0001, NotNegative, planar Absent;
        /// Whether it collides at all. One that does not still weighs, and meets the water and the air.
        collision: bool = true, Any;
        /// Whether the water and the air lift it by the volume that it displaces. A sensor meets neither.
        buoyancy: bool = true, Any;
        /// The drag coefficient, on the area that faces the flow. 0 is none.
        drag: f32 = 1.0, NotNegative;
        /// The lift coefficient of a plate is this times the sine and the cosine of its angle of attack. 0 is none.
        lift: f32 = 0.0, NotNegative;
        /// The coefficient of friction with the flow, on the whole surface. 0 is none.
        skin_drag: f32 = 0.0, NotNegative;
        /// What the collider collides with.
        collision_groups: CollisionGroups = CollisionGroups::ALL, Any, keys ["groups", "collides_with"];
        /// Which of the colliders that it meets it also pushes. Contacts with the rest are only reported.
        solver_groups: CollisionGroups = CollisionGroups::ALL, Any, keys ["solver_groups", "pushes"];
        /// A sensor reports what overlaps it and pushes nothing. It has no mass unless it is given a density.
        sensor: bool = false, Any;
        /// Its contacts have events only if they begin at this speed or more; infinite for none. If both colliders of a pair
        /// give one, the lower counts. If neither does, the scene's applies.
        event_threshold: Option<f32> = None, Bound;
        /// The application's own number. Events carry it, and Tumble does nothing else with it.
        user_data: u64 = 0, Any;
        /// How fast the surface runs, like a conveyor belt's, in the collider's axes. Only the part along the surface acts.
        surface_velocity: Vec3 = Vec3::ZERO, Any => set_surface_velocity(Vec3, Motion);
        /// Particles rest at this distance plus their system's own rest offset.
        rest_offset: f32 = 0.0, NotNegative;
        /// Contacts with particles start at this plus their system's own contact offset. Unset, it is the rest offset.
        contact_offset: Option<f32> = None, NotNegative;
        /// For pictures: red, green and blue in sRGB, and opacity, each from 0 to 1. Unset, its body has one from a palette.
        color: Option<[f32; 4]> = None, Fraction;
    }
}

impl Collider {
    /// A collider of the given shape with friction 0.5 and no restitution.
    pub fn new(shape: impl Into<Shape>) -> Self {
        Self::with_defaults(shape.into())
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

    /// The collider's collision groups, or none if it does not collide.
    pub fn effective_groups(&self) -> CollisionGroups {
        if self.collision { self.collision_groups } else { CollisionGroups::NONE }
    }

    /// Names the collider.
    #[must_use]
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Sets the material that it is drawn with, by its name.
    #[must_use]
    pub fn material(mut self, material: impl Into<String>) -> Self {
        self.material = Some(material.into());
        self
    }

    collider_properties!(builder_method);

    setters! {
        /// Sets the position in the body's frame.
        position: Vec3,
        /// Sets the rotation in the body's frame.
        rotation: Quat,
    }
}
