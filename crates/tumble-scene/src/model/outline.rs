//! What fitting needs to know of a model's convex hull, about the hull's centroid.

use super::overlap::Triangle;
use crate::Hull;
use glam::{DMat3, DQuat, DVec3, Vec3, dvec3};

/// How many of the hull's largest faces suggest an axis.
const FACES: usize = 8;
/// Directions whose farthest points make the sample.
const DIRECTIONS: u32 = 64;

pub struct Outline {
    /// The centroid, in the model's frame.
    pub origin: DVec3,
    pub volume: f64,
    pub triangles: Vec<Triangle>,
    /// All that a primitive must hold.
    pub points: Vec<DVec3>,
    /// A few of those, from all round.
    pub sample: Vec<DVec3>,
    /// The principal axes, as a rotation.
    pub principal: DMat3,
    /// Makes the hull's spread equal in every direction.
    pub whitening: DMat3,
    /// Directions along which a primitive might lie. Faces supply them where, as in a cube, principal axes cannot.
    pub axes: Vec<DVec3>,
}

/// A hull's faces as fans.
pub fn triangles(hull: &Hull, place: impl Fn(Vec3) -> DVec3) -> Vec<Triangle> {
    let corner = |index: u32| place(hull.vertices()[index as usize]);
    let mut triangles = Vec::new();
    for face in hull.faces() {
        triangles.extend(face[1..].windows(2).map(|pair| [face[0], pair[0], pair[1]].map(corner)));
    }
    triangles
}

impl Outline {
    pub fn new(hull: &Hull, points: &[Vec3]) -> Self {
        let volume_of = |&[a, b, c]: &Triangle| a.dot(b.cross(c)) / 6.0;
        let corner = hull.vertices()[0].as_dvec3();
        let from_corner = triangles(hull, |point| point.as_dvec3() - corner);
        let volume: f64 = from_corner.iter().map(volume_of).sum();
        let moment: DVec3 = from_corner.iter().map(|each| each.iter().sum::<DVec3>() / 4.0 * volume_of(each)).sum();
        let origin = corner + moment / volume;
        let triangles = triangles(hull, |point| point.as_dvec3() - origin);
        let outer = |arm: DVec3| DMat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z);
        let spread = |each: &Triangle| {
            (each.map(outer).iter().sum::<DMat3>() + outer(each.iter().sum())) * (volume_of(each) / volume / 20.0)
        };
        let (principal, variances) = diagonalise(triangles.iter().map(spread).sum());
        let whitening = DMat3::from_diagonal(variances.map(|variance| variance.sqrt().recip())) * principal.transpose();
        let points = Vec::from_iter(points.iter().map(|point| point.as_dvec3() - origin));
        let axes = axes(principal, &triangles);
        let corners = Vec::from_iter(hull.vertices().iter().map(|point| point.as_dvec3() - origin));
        Self {
            origin,
            volume,
            triangles,
            sample: sample(&corners, whitening, &axes),
            points,
            principal,
            whitening,
            axes,
        }
    }
}

/// Jacobi's method, which unlike the closed form stays accurate when eigenvalues are equal.
fn diagonalise(matrix: DMat3) -> (DMat3, DVec3) {
    let mut axes = DMat3::IDENTITY;
    for sweep in 0..24 {
        let (p, q, about) = (sweep % 3, (sweep + 1) % 3, DVec3::AXES[(sweep + 2) % 3]);
        let turned = axes.transpose() * matrix * axes;
        let tangent = 2.0 * turned.col(p)[q] / (turned.col(p)[p] - turned.col(q)[q]);
        if !tangent.is_nan() {
            axes *= DMat3::from_quat(DQuat::from_axis_angle(about, tangent.atan() / 2.0));
        }
    }
    let variances = (axes.transpose() * matrix * axes).diagonal();
    (axes, variances.max(DVec3::splat(1e-16 * variances.max_element())))
}

fn axes(principal: DMat3, triangles: &[Triangle]) -> Vec<DVec3> {
    let mut areas = Vec::from_iter(triangles.iter().map(|[a, b, c]| (b - a).cross(c - a)));
    areas.sort_by(|a, b| b.length_squared().total_cmp(&a.length_squared()));
    let mut normals = Vec::<DVec3>::new();
    for normal in areas.into_iter().filter_map(DVec3::try_normalize) {
        if normals.len() < FACES && normals.iter().all(|other| other.dot(normal).abs() < 0.99) {
            normals.push(normal);
        }
    }
    DVec3::AXES.into_iter().chain(normals).chain(DVec3::AXES.map(|axis| principal * axis)).collect()
}

fn sample(corners: &[DVec3], whitening: DMat3, axes: &[DVec3]) -> Vec<DVec3> {
    let spiral = (0..DIRECTIONS).map(f64::from).map(|at| {
        const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;
        let (height, (sine, cosine)) = ((2.0 * at + 1.0) / f64::from(DIRECTIONS) - 1.0, (at * GOLDEN_ANGLE).sin_cos());
        let radius = (1.0 - height * height).sqrt();
        whitening.transpose() * dvec3(radius * cosine, height, radius * sine)
    });
    let farthest = |direction: DVec3| {
        let reaches = corners.iter().map(|corner| corner.dot(direction)).enumerate();
        reaches.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
    };
    let mut chosen = Vec::from_iter(spiral.chain(axes.iter().flat_map(|&axis| [axis, -axis])).filter_map(farthest));
    chosen.sort_unstable();
    chosen.dedup();
    chosen.into_iter().map(|index| corners[index]).collect()
}
