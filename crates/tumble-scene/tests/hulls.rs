mod common;

use common::{cuboid, lathe, refused, volume};
use fastrand::Rng;
use std::collections::HashSet;
use tumble_scene::glam::{DVec3, Quat, Vec2, Vec3, vec2, vec3};
use tumble_scene::internal::Solid;
use tumble_scene::{Hull, Polygon, Polyline};

fn random(rng: &mut Rng) -> Vec3 {
    2.0 * vec3(rng.f32(), rng.f32(), rng.f32()) - 1.0
}

/// Checks all that the narrowphase relies on.
#[track_caller]
fn hull(points: &[Vec3]) -> Hull {
    let hull = Hull::new(points).unwrap();
    let slack = 3e-5 * f64::from(points.iter().map(|point| point.length()).fold(0.0, f32::max));
    let mut edges = HashSet::new();
    for face in hull.faces() {
        let at = |i: usize| hull.vertices()[face[i % face.len()] as usize].as_dvec3();
        let normal = (0..face.len()).map(|i| (at(i) - at(0)).cross(at(i + 1) - at(0))).sum::<DVec3>().normalize();
        assert!(points.iter().all(|point| normal.dot(point.as_dvec3() - at(0)) < slack));
        for i in 0..face.len() {
            assert!(normal.dot(at(i) - at(0)).abs() < slack);
            assert!((at(i + 1) - at(i)).cross(at(i + 2) - at(i + 1)).dot(normal) > 0.0);
            assert!(edges.insert((face[i], face[(i + 1) % face.len()])));
        }
    }
    assert!(edges.iter().all(|&(from, to)| edges.contains(&(to, from))));
    assert_eq!(hull.vertices().len() + hull.faces().count(), 2 + edges.len() / 2);
    assert_eq!(Hull::new(hull.vertices()).unwrap(), hull);
    hull
}

#[test]
fn a_box_has_six_faces_however_it_is_turned_and_filled() {
    let mut rng = Rng::with_seed(1);
    for round in 0..200 {
        let (turn, shift) = (Quat::from_scaled_axis(3.0 * random(&mut rng)), random(&mut rng) * (round % 10) as f32);
        let half = (2.0 * random(&mut rng)).exp();
        let lattice = (0..125).map(|i| vec3((i % 5) as f32, (i / 5 % 5) as f32, (i / 25) as f32) / 2.0 - 1.0);
        let hull = hull(&Vec::from_iter(lattice.map(|point| shift + turn * (half * point))));
        assert_eq!(Vec::from_iter(hull.faces().map(<[u32]>::len)), [4; 6], "round {round}");
    }
}

#[test]
fn clouds_give_closed_convex_hulls() {
    let mut rng = Rng::with_seed(2);
    for round in 0..300 {
        let (turn, scale) = (Quat::from_scaled_axis(3.0 * random(&mut rng)), 10f32.powi(round % 13 - 6));
        let point = |_| match (round % 5, random(&mut rng)) {
            (0, point) => point,
            (1, point) => point.normalize(),
            (2, point) => point * vec3(1.0, 1.0, 1e-3),
            (3, point) => point.truncate().normalize().extend(point.z.signum()),
            (_, point) => point.round() + 10f32.powi(-4 - round % 4) * random(&mut rng),
        };
        hull(&Vec::from_iter((0..20 + round).map(point).map(|point| scale * (turn * point))));
    }
}

#[test]
fn a_cylinder_keeps_its_caps_whole() {
    let turn = Quat::from_scaled_axis(vec3(0.3, 0.8, -0.5));
    let points = lathe(&[[0.0, -1.0], [0.5, -1.0], [1.0, -1.0], [1.0, 0.0], [1.0, 1.0]], 64).0;
    let hull = hull(&Vec::from_iter(points.iter().map(|&point| turn * point)));
    assert_eq!((hull.vertices().len(), hull.faces().count()), (128, 66));
}

#[test]
fn a_finely_divided_rim_keeps_its_size() {
    let hull = Hull::new(&lathe(&[[1.0, 0.0], [1.0, 1.0]], 10_000).0).unwrap();
    assert!((volume(hull) - std::f64::consts::PI).abs() < 1e-3);
}

#[test]
fn unusable_points_are_refused() {
    let turn = Quat::from_rotation_x(0.7);
    let square = [Vec3::ZERO, Vec3::X, Vec3::Y, vec3(1.0, 1.0, 0.0)].map(|point| turn * point);
    refused(Hull::new(&square), "hull: points is flat");
    refused(Hull::new(&[Vec3::ZERO; 9]), "flat");
    refused(Hull::new(&square[..3]), "a hull needs at least 4");
    refused(Hull::new(&[Vec3::X, Vec3::Y, Vec3::NAN, Vec3::Z]), "at index 2; it must be finite");
    refused(Hull::new(&cuboid(Vec3::ZERO, Vec3::splat(1e30)).0), "at most 1e9");
    refused(Hull::new(&cuboid(Vec3::ZERO, Vec3::splat(1e-30)).0), "at least 1e-9");
    refused(Polygon::new(&[Vec2::ZERO, vec2(0.1, 0.3), vec2(0.3, 0.9)]), "polygon: points is flat");
    refused(Polygon::new(&[Vec2::ONE; 3]), "flat");
    refused(Polygon::new(&[Vec2::X, Vec2::Y]), "at least 3");
    refused(Polygon::new(&[Vec2::X, Vec2::Y, Vec2::INFINITY]), "finite");
    refused(Polyline::new(&[Vec2::X; 5]), "polyline: points is a list of 1");
    refused(Polyline::new(&[Vec2::X, Vec2::NAN]), "finite");
}

#[test]
fn a_polygon_is_the_hull_of_its_points() {
    let turn = Vec2::from_angle(0.4);
    let lattice = (0..20).map(|i| turn.rotate(vec2((i % 4) as f32, (i / 4) as f32)));
    let polygon = Polygon::new(&Vec::from_iter(lattice)).unwrap();
    assert_eq!((polygon.points().len(), polygon.prism().faces().count()), (4, 6));
    assert_eq!(Polygon::new(polygon.points()).unwrap(), polygon);
    assert!((Solid::of(&polygon.clone().into(), true).mass - 12.0).abs() < 1e-5);
    assert!((volume(polygon.prism().clone()) - 12.0 * 5.0).abs() < 1e-4);
}

#[test]
fn a_polyline_becomes_a_wall() {
    let line = Polyline::new(&[Vec2::ZERO, vec2(3.0, 0.0), vec2(3.0, 0.0), vec2(3.0, 4.0), Vec2::ZERO]).unwrap();
    let wall = line.wall();
    assert_eq!((line.points().len(), wall.vertices().len(), wall.triangles().len()), (4, 6, 6));
    assert!(wall.is_two_sided() && wall.vertices().iter().all(|vertex| vertex.z.abs() == 5.0));
}
