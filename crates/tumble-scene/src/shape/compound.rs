use super::{Shape, Solid};
use crate::SceneError;
use crate::pose::Pose;
use crate::validate::{self, Check, Problem, require};
use glam::{Quat, Vec3};
use std::sync::Arc;

pub const MOST_PARTS: usize = 512;

#[derive(PartialEq)]
pub(super) struct Data {
    parts: Vec<(Shape, Vec3, Quat)>,
    pub solid: Solid,
}

shared_shape! {
    /// Convex shapes that make one collider. Where they overlap, each counts towards the mass.
    ///
    /// ```
    /// use tumble_scene::{Compound, Shape, glam::{Quat, Vec3}};
    ///
    /// let weight = |side: f32| (Shape::Ball { radius: 0.1 }, side * Vec3::Y, Quat::IDENTITY);
    /// let bar = (Shape::Cylinder { half_height: 0.3, radius: 0.02 }, Vec3::ZERO, Quat::IDENTITY);
    /// let dumbbell = Compound::new([bar, weight(-0.3), weight(0.3)])?;
    /// assert_eq!(dumbbell.parts().len(), 3);
    /// # Ok::<(), tumble_scene::SceneError>(())
    /// ```
    Compound(Data), |compound| "{} parts", compound.parts().len()
}

impl Compound {
    /// From 1 to 512 shapes, each with its position and rotation: balls, cuboids, capsules, cylinders, cones,
    /// ellipsoids and hulls. A compound among them is replaced by its parts.
    pub fn new(parts: impl IntoIterator<Item = (Shape, Vec3, Quat)>) -> Result<Self, SceneError> {
        let mut flat = Vec::new();
        for (index, part) in parts.into_iter().enumerate() {
            Self::push(&mut flat, part).map_err(|problem| problem.of(format!("compound: part {index}")))?;
        }
        Self::checked(flat).map_err(|problem| problem.of("compound".into()))
    }

    /// Checks a part and adds it, or its own parts.
    pub(crate) fn push(
        parts: &mut Vec<(Shape, Vec3, Quat)>,
        (shape, position, rotation): (Shape, Vec3, Quat),
    ) -> Check {
        use Shape::*;
        validate::pose(position, rotation)?;
        // Normalising again could change the last bits, and a scene must read back as it was written.
        let exact = rotation.as_dquat();
        let rotation = if (exact.length() - 1.0).abs() < 2e-7 { rotation } else { exact.normalize().as_quat() };
        match shape {
            Compound(inner) => inner.parts().iter().try_for_each(|(shape, offset, turn)| {
                Self::push(parts, (shape.clone(), position + rotation * *offset, rotation * *turn))
            }),
            Ball { .. }
            | Cuboid { .. }
            | Capsule { .. }
            | Cylinder { .. }
            | Cone { .. }
            | Ellipsoid { .. }
            | Hull(_) => {
                validate::shape(&shape)?;
                require(parts.len() < MOST_PARTS, "shape", shape.name(), "a compound can have at most 512 parts")?;
                parts.push((shape, position, rotation));
                Ok(())
            }
            _ => {
                let reason = "a part must be a ball, cuboid, capsule, cylinder, cone, ellipsoid or hull";
                Err(Problem::new("shape", shape.name(), reason))
            }
        }
    }

    /// From parts that [`Compound::push`] gathered.
    pub(crate) fn checked(parts: Vec<(Shape, Vec3, Quat)>) -> Result<Self, Problem> {
        require(!parts.is_empty(), "parts", format_args!("empty"), "a compound needs at least one")?;
        Ok(Self::of(parts))
    }

    pub(super) fn of(parts: Vec<(Shape, Vec3, Quat)>) -> Self {
        let solids = parts
            .iter()
            .map(|(shape, position, rotation)| Solid::of(shape, false).posed(Pose::widened(*position, *rotation)));
        Self(Arc::new(Data { solid: Solid::sum(solids), parts }))
    }

    /// Each shape with its position and its rotation, a unit quaternion.
    pub fn parts(&self) -> &[(Shape, Vec3, Quat)] {
        &self.0.parts
    }
}
