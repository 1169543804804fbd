//! A posed primitive in double precision, with the few operations that fitting needs.

use crate::{Collider, Shape};
use glam::{DMat3, DQuat, DVec3, dvec3};
use std::f64::consts::PI;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Ball,
    Cuboid,
    Capsule,
    Cylinder,
    Cone,
    Ellipsoid,
}

/// A shift, a turn and a growth, each along the primitive's own three axes.
pub type Step = [f64; 9];

#[derive(Clone, Copy)]
pub struct Primitive {
    pub kind: Kind,
    pub center: DVec3,
    pub rotation: DQuat,
    /// Half extents. Round shapes have their radius in X and Z, and a capsule's Y leaves out the caps.
    pub size: DVec3,
}

impl Kind {
    pub const ALL: [Self; 6] = [Self::Ball, Self::Cuboid, Self::Capsule, Self::Cylinder, Self::Cone, Self::Ellipsoid];

    /// The entries of a step that change this kind.
    pub fn freedoms(self) -> &'static [usize] {
        match self {
            Self::Ball => &[0, 1, 2, 6],
            Self::Capsule | Self::Cylinder | Self::Cone => &[0, 1, 2, 3, 5, 6, 7],
            Self::Cuboid | Self::Ellipsoid => &[0, 1, 2, 3, 4, 5, 6, 7, 8],
        }
    }
}

impl Primitive {
    pub fn volume(&self) -> f64 {
        let DVec3 { x, y, z } = self.size;
        match self.kind {
            Kind::Ball | Kind::Ellipsoid => 4.0 / 3.0 * PI * x * y * z,
            Kind::Cuboid => 8.0 * x * y * z,
            Kind::Capsule => PI * x * z * (2.0 * y + 4.0 / 3.0 * x),
            Kind::Cylinder => 2.0 * PI * x * y * z,
            Kind::Cone => 2.0 / 3.0 * PI * x * y * z,
        }
    }

    /// The volume with a handicap, by which kinds compete: a near tie goes to the simpler.
    pub fn score(&self, points: &[DVec3]) -> f64 {
        // Some of the model's surface lies between its vertices, so a little overhang is to be expected.
        let overhang = || {
            let local = points.iter().map(|&point| self.rotation.inverse() * point);
            let (low, high) = local.fold((DVec3::MAX, DVec3::MIN), |(low, high), at| (low.min(at), high.max(at)));
            (2.0 * self.size / (high - low) / 1.04).max(DVec3::ONE).element_product().powi(3)
        };
        let handicap = match self.kind {
            Kind::Ball | Kind::Cuboid => 1.0,
            // Equal, since all that tells a long rod from a long capsule is a little volume at the ends.
            Kind::Capsule | Kind::Cylinder => 1.02,
            // These can save volume by reaching far past the model, as a lens does round a wheel with a wide hub.
            Kind::Cone => 1.02 * overhang(),
            Kind::Ellipsoid => 1.04 * overhang(),
        };
        self.volume() * handicap
    }

    /// How far a point lies beyond each of up to three smooth parts of the surface, as a share of the size there.
    pub fn excess(&self) -> impl Fn(&DVec3) -> [f64; 3] + use<> {
        let (kind, center, shaft) = (self.kind, self.center, self.size.y / self.size.x);
        let scale = if kind == Kind::Capsule { DVec3::splat(self.size.x) } else { self.size };
        let to_unit = DMat3::from_diagonal(scale.recip()) * DMat3::from_quat(self.rotation.inverse());
        let (a, b, c) = (to_unit.x_axis, to_unit.y_axis, to_unit.z_axis);
        move |point| {
            // Spelt out, because the vector operators make a debug build several times slower here.
            let (u, v, w) = (point.x - center.x, point.y - center.y, point.z - center.z);
            let (x, y, z) = (a.x * u + b.x * v + c.x * w, a.y * u + b.y * v + c.y * w, a.z * u + b.z * v + c.z * w);
            let across = x * x + z * z;
            match kind {
                Kind::Ball | Kind::Ellipsoid => [(across + y * y).sqrt() - 1.0, -1.0, -1.0],
                Kind::Cuboid => [x.abs() - 1.0, y.abs() - 1.0, z.abs() - 1.0],
                Kind::Capsule => {
                    let past = (y.abs() - shaft).max(0.0);
                    [(across + past * past).sqrt() - 1.0, -1.0, -1.0]
                }
                Kind::Cylinder => [across.sqrt() - 1.0, y.abs() - 1.0, -1.0],
                // The apex is blunted a little, or its kink would stall the search.
                Kind::Cone => [2.0 * ((across + 1e-6).sqrt() - 1e-3 * (1.0 + y) / 2.0) + y - 1.0, -y - 1.0, -1.0],
            }
        }
    }

    /// Resized about its centre until it just holds the points.
    pub fn around(self, points: &[DVec3]) -> Self {
        let worst = points.iter().map(self.excess()).fold([-1.0; 3], |a, b| std::array::from_fn(|at| b[at].max(a[at])));
        let [first, second, third] = worst.map(|excess| 1.0 + excess);
        let growth = match self.kind {
            Kind::Cuboid => dvec3(first, second, third),
            Kind::Capsule => dvec3(first, 1.0, first),
            Kind::Cylinder => dvec3(first, second, first),
            Kind::Ball | Kind::Cone | Kind::Ellipsoid => DVec3::splat(first.max(second)),
        };
        Self { size: self.size * growth, ..self }
    }

    /// Each entry is in a unit that changes the excess by about 1, however slender the shape.
    pub fn stepped(self, step: &Step) -> Self {
        let [shift, turn, growth] = [0, 3, 6].map(|at| DVec3::from_slice(&step[at..]));
        let growth = match self.kind {
            Kind::Ball => DVec3::splat(growth.x),
            Kind::Capsule => dvec3(growth.x, growth.y * (self.size.x / self.size.y).min(4.0), growth.x),
            Kind::Cylinder | Kind::Cone => dvec3(growth.x, growth.y, growth.x),
            Kind::Cuboid | Kind::Ellipsoid => growth,
        };
        let DVec3 { x, y, z } = self.size;
        let (reach, y) = if self.kind == Kind::Capsule { (DVec3::splat(x), x + y) } else { (self.size, y) };
        let ratio = |a: f64, b: f64| a.min(b) / a.max(b);
        let turn = DQuat::from_scaled_axis(turn * dvec3(ratio(y, z), ratio(z, x), ratio(x, y)));
        Self {
            center: self.center + self.rotation * (shift * reach),
            rotation: self.rotation * turn,
            size: self.size * growth.exp(),
            ..self
        }
    }

    /// Of the rotations that give the same solid, the smallest: an unturned model gets an unturned collider.
    fn straightened(self) -> Self {
        let up = self.rotation * DVec3::Y;
        let rotation = match self.kind {
            Kind::Ball => DQuat::IDENTITY,
            Kind::Capsule | Kind::Cylinder if up.y < 0.0 => DQuat::from_rotation_arc(DVec3::Y, -up),
            Kind::Capsule | Kind::Cylinder => DQuat::from_rotation_arc(DVec3::Y, up),
            // The shortest turn is ill-conditioned for a cone that points down.
            Kind::Cone if up.y < -0.5 => DQuat::from_rotation_arc(-DVec3::Y, up) * DQuat::from_rotation_x(PI),
            Kind::Cone => DQuat::from_rotation_arc(DVec3::Y, up),
            Kind::Cuboid | Kind::Ellipsoid => {
                let axes = Vec::from_iter(DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]));
                let pairs = axes.iter().flat_map(|&x| axes.iter().map(move |&y| (x, y)));
                let swaps = pairs.filter(|(x, y)| x.dot(*y) == 0.0).map(|(x, y)| DMat3::from_cols(x, y, x.cross(y)));
                let turned = |swap: &DMat3| self.rotation * DQuat::from_mat3(swap);
                let swap = swaps.max_by(|a, b| turned(a).w.abs().total_cmp(&turned(b).w.abs())).unwrap_or_default();
                return Self { rotation: turned(&swap), size: (swap.transpose() * self.size).abs(), ..self };
            }
        };
        Self { rotation, ..self }
    }

    /// `origin` is where the fitted points' origin lies in the model.
    pub fn collider(self, origin: DVec3) -> Collider {
        let Self { kind, center, rotation, size } = self.straightened();
        let (radii, radius, half_height) = (size.as_vec3(), size.x as f32, size.y as f32);
        let shape = match kind {
            Kind::Ball => Shape::Ball { radius },
            Kind::Cuboid => Shape::Cuboid { half_extents: radii },
            Kind::Capsule => Shape::Capsule { half_height, radius },
            Kind::Cylinder => Shape::Cylinder { half_height, radius },
            Kind::Cone => Shape::Cone { half_height, radius },
            Kind::Ellipsoid => Shape::Ellipsoid { radii },
        };
        // Rounding errors would otherwise show as positions such as 3e-17.
        let tidy = |vector: DVec3, unit: f64| vector.map(|part| if part.abs() < 1e-6 * unit { 0.0 } else { part });
        let rotation = if rotation.w < 0.0 { -rotation } else { rotation };
        let rotation = DQuat::from_vec4(tidy(rotation.xyz(), 1.0).extend(rotation.w)).normalize();
        Collider::new(shape).position(tidy(origin + center, size.min_element()).as_vec3()).rotation(rotation.as_quat())
    }
}
