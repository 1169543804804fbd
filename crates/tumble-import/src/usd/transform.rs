//! Transform ops, and the rigid part of a transform.

use super::prim::Prim;
use crate::report::Error;
use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3};
use tumble_scene::internal::Pose;

const ORDER: &str = "xformOpOrder";

/// What is left of a transform without its scale and shear. A mirror counts as a scale of -1 on every axis.
pub fn rigid_part(transform: DAffine3) -> Pose {
    let mut axes = transform.matrix3 * transform.matrix3.determinant().signum();
    if !axes.determinant().is_normal() {
        return Pose { position: transform.translation, rotation: DQuat::IDENTITY };
    }
    // Averaging a matrix with its inverse transpose leads to the nearest rotation.
    for _ in 0..64 {
        let last = axes;
        axes = (last + last.inverse().transpose()) * 0.5;
        if axes.abs_diff_eq(last, 1e-14) {
            break;
        }
    }
    Pose { position: transform.translation, rotation: DQuat::from_mat3(&axes).normalize() }
}

/// How far a transform stretches each of its own axes.
pub fn scale_of(transform: DAffine3) -> DVec3 {
    let axes = transform.matrix3;
    DVec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length()) * axes.determinant().signum()
}

/// The turn that takes X to an axis, and Y to the next.
pub fn cycle(axis: usize) -> DQuat {
    let [x, y, z] = [0, 1, 2].map(|step| DVec3::AXES[(axis + step) % 3]);
    DQuat::from_mat3(&DMat3::from_cols(x, y, z))
}

fn turn(axis: u8, degrees: f64) -> DAffine3 {
    DAffine3::from_axis_angle(DVec3::AXES[usize::from(axis - b'X')], degrees.to_radians())
}

impl Prim<'_> {
    /// From its own frame to the world's.
    pub fn world(self) -> Result<DAffine3, Error> {
        if let Some(&world) = self.composed.world.get() {
            return Ok(world);
        }
        let mut order = self.words(ORDER)?;
        if !order.is_empty() && ["", "Scope"].contains(&self.type_name()) {
            self.warn(ORDER, "a Scope or a prim with no type has no transform; make it an Xform if its ops should act");
            order = &[];
        }
        let reset = order.iter().rposition(|op| op == "!resetXformStack!");
        let mut world = self.parent().filter(|_| reset.is_none()).map_or(Ok(DAffine3::IDENTITY), Self::world)?;
        for op in &order[reset.map_or(0, |at| at + 1)..] {
            world *= match op.strip_prefix("!invert!") {
                Some(name) => self.op(name)?.inverse(),
                None => self.op(op)?,
            };
        }
        if !world.is_finite() {
            return Err(self.error(ORDER, "gives a transform that is not finite"));
        }
        Ok(*self.composed.world.get_or_init(|| world))
    }

    pub fn pose(self) -> Result<Pose, Error> {
        self.world().map(rigid_part)
    }

    /// The scale and shear in its own frame.
    pub fn stretch(self) -> Result<DMat3, Error> {
        Ok(DMat3::from_quat(self.pose()?.rotation.inverse()) * self.world()?.matrix3)
    }

    fn op(self, name: &str) -> Result<DAffine3, Error> {
        if self.properties(name).next().is_none() {
            self.warn(ORDER, format!("{ORDER} lists {name}, which the prim does not have; it is passed over"));
        }
        let kind = name.split(':').nth(1).unwrap_or_default();
        let (verb, axes) = kind.split_at(kind.find(['X', 'Y', 'Z']).unwrap_or(kind.len()));
        let along = |axis: u8| DVec3::AXES[usize::from(axis - b'X')];
        let op = match (verb, axes.as_bytes()) {
            ("translate", []) => self.vector(name)?.map(DAffine3::from_translation),
            ("scale", []) => self.vector(name)?.map(DAffine3::from_scale),
            ("orient", []) => Some(DAffine3::from_quat(self.rotation(name)?)),
            // USD's vectors are rows, so its rows are columns here.
            ("transform", []) => self.array(name)?.map(|rows| DAffine3::from_mat4(DMat4::from_cols_array(&rows))),
            ("translate", &[axis]) => self.number(name)?.map(|shift| DAffine3::from_translation(along(axis) * shift)),
            ("scale", &[axis]) => self.number(name)?.map(|by| DAffine3::from_scale(1.0 + along(axis) * (by - 1.0))),
            ("rotate", &[axis]) => self.number(name)?.map(|degrees| turn(axis, degrees)),
            // The first letter acts first, and the angles are always listed as X, Y and Z.
            ("rotate", letters @ [b'X'..=b'Z', b'X'..=b'Z', b'X'..=b'Z']) => self.vector(name)?.map(|degrees| {
                letters.iter().fold(DAffine3::IDENTITY, |sum, &axis| turn(axis, degrees.dot(along(axis))) * sum)
            }),
            _ => return Err(self.error(ORDER, format!("lists {name:?}, which is not a transform op"))),
        };
        Ok(op.unwrap_or(DAffine3::IDENTITY))
    }
}
