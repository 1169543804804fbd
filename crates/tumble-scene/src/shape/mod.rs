//! The geometry of colliders.

/// Defines a shape that keeps its data behind an `Arc`. The closure gives what `Debug` prints.
macro_rules! shared_shape {
    ($(#[$doc:meta])* $name:ident($data:ty), |$this:ident| $($summary:tt)*) => {
        $(#[$doc])*
        #[derive(Clone)]
        pub struct $name(pub(super) std::sync::Arc<$data>);

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                std::sync::Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                let $this = self;
                write!(f, "{}({})", stringify!($name), format_args!($($summary)*))
            }
        }

        impl From<$name> for crate::Shape {
            fn from(shape: $name) -> Self {
                Self::$name(shape)
            }
        }
    };
}

mod bounds;
mod compound;
mod copies;
mod decompose;
mod faces;
mod height_field;
mod hull;
mod inside;
mod mesh;
mod outline;
mod quickhull;
mod repair;
mod scaled;
mod solid;
mod weight;
mod winding;

pub use compound::Compound;
pub(crate) use compound::Parts;
pub use copies::Copies;
pub use decompose::Decomposition;
pub use height_field::HeightField;
pub use hull::Hull;
pub(crate) use inside::Inside;
pub use mesh::Mesh;
pub use outline::{Polygon, Polyline};
pub(crate) use scaled::Scaler;
pub use solid::{Solid, inertia_of, outer, turned};
pub(crate) use weight::Weight;

use glam::{Vec2, Vec3};
use std::sync::Arc;

/// The geometry of a collider, in the collider's frame.
///
/// Balls, capsules and planes serve in 2D as well. Clones of a shape with many points share them, here and on the GPU.
///
/// ```
/// use tumble_scene::{Collider, Shape};
///
/// assert_eq!(Collider::new(Shape::Ball { radius: 0.5 }), Collider::ball(0.5));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A solid sphere.
    Ball {
        /// The sphere's radius.
        radius: f32,
    },
    /// A solid box.
    Cuboid {
        /// Half the size along each axis.
        half_extents: Vec3,
    },
    /// Everything within `radius` of a segment along Y.
    Capsule {
        /// Half the segment's length, without the caps.
        half_height: f32,
        /// The radius of the shaft and the caps.
        radius: f32,
    },
    /// An endless plane, solid on the side away from its normal. Not for dynamic bodies.
    Plane {
        /// Points out of the solid side; of any length but zero.
        normal: Vec3,
    },
    /// A solid cylinder along Y.
    Cylinder {
        /// Half the distance between its ends.
        half_height: f32,
        /// The radius of its ends.
        radius: f32,
    },
    /// A solid cone, with its apex at `half_height` on Y and its base at `-half_height`.
    Cone {
        /// Half the distance from the base to the apex.
        half_height: f32,
        /// The radius of the base.
        radius: f32,
    },
    /// A solid ellipsoid.
    Ellipsoid {
        /// Half the size along each axis.
        radii: Vec3,
    },
    /// A convex polyhedron.
    Hull(Hull),
    /// A surface of triangles.
    Mesh(Mesh),
    /// Terrain on a grid. Not for dynamic bodies.
    HeightField(HeightField),
    /// Several convex shapes as one.
    Compound(Compound),
    /// A rectangle, for planar scenes.
    Rectangle {
        /// Half the size along each axis.
        half_extents: Vec2,
    },
    /// A convex polygon, for planar scenes.
    Polygon(Polygon),
    /// A chain of segments, for planar scenes. Not for dynamic bodies.
    Polyline(Polyline),
}

impl Shape {
    /// The word for this shape in scene files and reports.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Ball { .. } => "ball",
            Self::Cuboid { .. } => "cuboid",
            Self::Capsule { .. } => "capsule",
            Self::Plane { .. } => "plane",
            Self::Cylinder { .. } => "cylinder",
            Self::Cone { .. } => "cone",
            Self::Ellipsoid { .. } => "ellipsoid",
            Self::Hull(_) => "hull",
            Self::Mesh(_) => "mesh",
            Self::HeightField(_) => "height_field",
            Self::Compound(_) => "compound",
            Self::Rectangle { .. } => "rectangle",
            Self::Polygon(_) => "polygon",
            Self::Polyline(_) => "polyline",
        }
    }

    /// The address of the data that this shape shares with its clones, if it has any.
    #[doc(hidden)]
    pub fn identity(&self) -> Option<usize> {
        self.sharing().map(|(address, _)| address)
    }

    /// How many shapes share that data.
    pub(crate) fn holders(&self) -> usize {
        self.sharing().map_or(1, |(_, holders)| holders)
    }

    fn sharing(&self) -> Option<(usize, usize)> {
        fn of<T>(data: &Arc<T>) -> Option<(usize, usize)> {
            Some((Arc::as_ptr(data).addr(), Arc::strong_count(data)))
        }
        match self {
            Self::Hull(hull) => of(&hull.0),
            Self::Mesh(mesh) => of(&mesh.0),
            Self::HeightField(field) => of(&field.0),
            Self::Compound(compound) => of(&compound.0),
            Self::Polygon(polygon) => of(&polygon.0),
            Self::Polyline(polyline) => of(&polyline.0),
            _ => None,
        }
    }
}
