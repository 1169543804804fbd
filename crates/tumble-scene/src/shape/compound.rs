use super::{Shape, Solid, Weight};
use crate::SceneError;
use crate::pose::Pose;
use crate::validate::{self, Check, Problem, require};
use glam::{Quat, Vec3};
use std::sync::Arc;

pub const MOST_PARTS: usize = 512;

type Part = (Shape, Vec3, Quat);

#[derive(PartialEq)]
pub(super) struct Data {
    parts: Vec<Part>,
    weight: Option<Weight>,
    pub solid: Solid,
}

shared_shape! {
    /// Convex shapes that make one collider. Where they overlap, each counts towards the mass. The
    /// [decomposition](crate::Mesh::decompose) of a closed mesh weighs as that mesh instead.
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
    /// ellipsoids and hulls. A compound among them is replaced by its parts, and keeps its mass.
    pub fn new(parts: impl IntoIterator<Item = (Shape, Vec3, Quat)>) -> Result<Self, SceneError> {
        let mut gathered = Parts::default();
        for (index, part) in parts.into_iter().enumerate() {
            gathered.push(part).map_err(|problem| problem.of(format!("compound: part {index}")))?;
        }
        gathered.finish(None).map_err(|problem| problem.of("compound".into()))
    }

    pub(super) fn of(parts: Vec<Part>, weight: Option<Weight>) -> Self {
        let solid = weight.map_or_else(|| Solid::sum(parts.iter().map(solid_of)), Weight::solid);
        Self(Arc::new(Data { parts, weight, solid }))
    }

    /// Each shape with its position and its rotation, a unit quaternion.
    pub fn parts(&self) -> &[(Shape, Vec3, Quat)] {
        &self.0.parts
    }

    pub(crate) fn weight(&self) -> Option<Weight> {
        self.0.weight
    }
}

fn solid_of((shape, position, rotation): &Part) -> Solid {
    Solid::of(shape, false).posed(Pose::widened(*position, *rotation))
}

/// A compound in the making.
#[derive(Default)]
pub(crate) struct Parts {
    flat: Vec<Part>,
    /// Of the parts as they were given.
    solids: Vec<Solid>,
    /// Whether one of those does not weigh as the sum of its own parts.
    has_weight: bool,
}

impl Parts {
    /// Checks a part and adds it, or its own parts.
    pub fn push(&mut self, part: Part) -> Check {
        self.flatten(part.clone())?;
        self.has_weight |= matches!(&part.0, Shape::Compound(inner) if inner.weight().is_some());
        self.solids.push(solid_of(&part));
        Ok(())
    }

    fn flatten(&mut self, (shape, position, rotation): Part) -> Check {
        use Shape::*;
        validate::pose(position, rotation)?;
        // Normalising again could change the last bits, and a scene must read back as it was written.
        let exact = rotation.as_dquat();
        let rotation = if (exact.length() - 1.0).abs() < 2e-7 { rotation } else { exact.normalize().as_quat() };
        match shape {
            Compound(inner) => inner.parts().iter().try_for_each(|(shape, offset, turn)| {
                self.flatten((shape.clone(), position + rotation * *offset, rotation * *turn))
            }),
            Ball { .. }
            | Cuboid { .. }
            | Capsule { .. }
            | Cylinder { .. }
            | Cone { .. }
            | Ellipsoid { .. }
            | Hull(_) => {
                validate::shape(&shape)?;
                require(self.flat.len() < MOST_PARTS, "shape", shape.name(), "a compound can have at most 512 parts")?;
                self.flat.push((shape, position, rotation));
                Ok(())
            }
            _ => {
                let reason = "a part must be a ball, cuboid, capsule, cylinder, cone, ellipsoid or hull";
                Err(Problem::new("shape", shape.name(), reason))
            }
        }
    }

    pub fn finish(self, given: Option<Weight>) -> Result<Compound, Problem> {
        require(!self.flat.is_empty(), "parts", format_args!("empty"), "a compound needs at least one")?;
        let inherited = self.has_weight.then(|| Solid::sum(self.solids)).and_then(Weight::of);
        Ok(Compound::of(self.flat, given.or(inherited)))
    }
}
