mod common;

use common::{cuboid, lathe, mesh};
use parry3d::math::Pose;
use parry3d::shape::SharedShape;
use std::f32::consts::PI;
use tumble_scene::glam::{Mat3, Quat, Vec2, Vec3, vec2, vec3};
use tumble_scene::planar::{Body2d, Collider2d};
use tumble_scene::{Body, Collider, Compound, Hull, MassProperties, Scene, Settings};

fn properties(body: Body, length_unit: f32) -> MassProperties {
    let mut scene = Scene::with_settings(Settings::default().length_unit(length_unit));
    let handle = scene.add_body(body);
    scene.mass_properties(handle).unwrap()
}

#[track_caller]
fn assert_properties(found: MassProperties, mass: f32, center: Vec3, inertia: Mat3) {
    assert!((found.mass - mass).abs() < 1e-5 * mass && found.center_of_mass.abs_diff_eq(center, 1e-5), "{found:?}");
    assert!(found.inertia.abs_diff_eq(inertia, 1e-4 * inertia.x_axis.x), "{found:?}, not {inertia}");
}

#[test]
fn a_compound_agrees_with_parry() {
    let points = [vec3(0.1, 0.0, 0.2), vec3(0.9, 0.1, 0.0), Vec3::Y, Vec3::Z, vec3(0.7, 0.8, 0.6)];
    let vase = lathe(&[[0.0, 0.0], [0.4, 0.0], [0.1, 0.5], [0.3, 0.7], [0.0, 0.8]], 7);
    let parts = [
        (Collider::ball(0.3), SharedShape::ball(0.3), 500.0),
        (Collider::cuboid(0.1, 0.4, 0.2), SharedShape::cuboid(0.1, 0.4, 0.2), 2700.0),
        (Collider::capsule(0.5, 0.15), SharedShape::capsule_y(0.5, 0.15), 900.0),
        (Collider::cylinder(0.3, 0.4), SharedShape::cylinder(0.3, 0.4), 800.0),
        (Collider::cone(0.6, 0.5), SharedShape::cone(0.6, 0.5), 1500.0),
        (Collider::new(Hull::new(&points).unwrap()), SharedShape::convex_hull(&points).unwrap(), 2000.0),
        (Collider::new(mesh(&vase)), SharedShape::trimesh(vase.0, vase.1).unwrap(), 3000.0),
    ];
    let (mut body, mut expected) = (Body::dynamic(), parry3d::mass_properties::MassProperties::default());
    for (index, (collider, shape, density)) in parts.into_iter().enumerate() {
        let offset = vec3(0.3, -0.7, 0.2) * index as f32 + vec3(0.1, 0.2, 0.4 * (index % 2) as f32);
        let rotation = Quat::from_scaled_axis(offset);
        body = body.collider(collider.position(offset).rotation(rotation).density(density));
        expected += shape.mass_properties(density).transform_by(&Pose::from_parts(offset, rotation));
        assert_properties(
            properties(body.clone(), 1.0),
            expected.mass(),
            expected.local_com,
            expected.reconstruct_inertia_matrix(),
        );
    }
}

#[test]
fn given_values_replace_computed_ones() {
    let brick = Body::dynamic().collider(Collider::cuboid(0.1, 0.3, 0.5).position(Vec3::X));
    let per_kilogram = Mat3::from_diagonal(vec3(1.36, 1.04, 0.4) / 12.0);
    assert_properties(properties(brick.clone(), 1.0), 120.0, Vec3::X, per_kilogram * 120.0);
    assert_properties(properties(brick.clone(), 10.0), 0.12, Vec3::X, per_kilogram * 0.12);
    assert_properties(properties(brick.clone().mass(12.0), 1.0), 12.0, Vec3::X, per_kilogram * 12.0);
    assert_properties(
        properties(brick.center_of_mass(Vec3::Y).inertia(Mat3::IDENTITY), 1.0),
        120.0,
        Vec3::Y,
        Mat3::IDENTITY,
    );
    assert_properties(properties(Body::dynamic(), 1.0), 1.0, Vec3::ZERO, Mat3::IDENTITY);
}

fn of_collider(collider: Collider) -> MassProperties {
    properties(Body::dynamic().collider(collider.density(1.0)), 1.0)
}

#[test]
fn shapes_agree_with_closed_forms() {
    let moments = |x, y, z| Mat3::from_diagonal(vec3(x, y, z));
    let ellipsoid = of_collider(Collider::ellipsoid(1.0, 2.0, 3.0));
    assert_properties(ellipsoid, 8.0 * PI, Vec3::ZERO, moments(13.0, 10.0, 5.0) * (8.0 * PI / 5.0));
    let cone = of_collider(Collider::cone(2.0, 1.5));
    assert_properties(cone, 3.0 * PI, -Vec3::Y, moments(0.9375, 0.675, 0.9375) * (3.0 * PI));

    let (center, half) = (vec3(1000.0, -2000.0, 500.0), vec3(1.0, 2.0, 3.0));
    let brick = cuboid(center, half);
    let shape = Collider::cuboid(1.0, 2.0, 1.5).shape;
    let halves = [-1.5, 1.5].map(|z| (shape.clone(), center + z * Vec3::Z, Quat::IDENTITY));
    let (hull, halves) = (Hull::new(&brick.0).unwrap(), Compound::new(halves).unwrap());
    for collider in [Collider::new(hull), Collider::new(mesh(&brick)), Collider::new(halves)] {
        assert_properties(of_collider(collider), 48.0, center, moments(13.0, 10.0, 5.0) * 16.0);
    }

    let corners = vec![Vec3::ZERO, 3.0 * Vec3::X, vec3(3.0, 4.0, 0.0), 4.0 * Vec3::Y];
    let sheet = of_collider(Collider::new(mesh(&(corners, vec![[0, 1, 2], [0, 2, 3]]))));
    assert_properties(sheet, 0.6, vec3(1.5, 2.0, 0.0), moments(16.0, 9.0, 25.0) * 0.05);
}

fn in_plane(colliders: &[Collider2d], length_unit: f32) -> MassProperties {
    let mut scene = Scene::with_settings(Settings::default().planar(true).length_unit(length_unit));
    let body = scene.add_body(colliders.iter().cloned().fold(Body2d::dynamic(), Body2d::collider));
    scene.mass_properties(body).unwrap()
}

#[test]
fn planar_shapes_weigh_by_area() {
    let disc = [Collider2d::ball(2.0)];
    assert_properties(in_plane(&disc, 1.0), 4000.0 * PI, Vec3::ZERO, Mat3::IDENTITY * (8000.0 * PI));
    assert_properties(in_plane(&disc, 10.0), 40.0 * PI, Vec3::ZERO, Mat3::IDENTITY * (80.0 * PI));

    let wedge = Collider2d::polygon(&[Vec2::ZERO, vec2(3.0, 0.0), vec2(0.0, 6.0)]).unwrap().density(1.0);
    assert_properties(in_plane(std::slice::from_ref(&wedge), 1.0), 9.0, vec3(1.0, 2.0, 0.0), Mat3::IDENTITY * 22.5);
    let wedges = [wedge.clone(), wedge.angle(PI).position(vec2(3.0, 6.0))];
    let rectangle = [Collider2d::rectangle(1.5, 3.0).position(vec2(1.5, 3.0)).density(1.0)];
    for colliders in [&wedges[..], &rectangle] {
        assert_properties(in_plane(colliders, 1.0), 18.0, vec3(1.5, 3.0, 0.0), Mat3::IDENTITY * 67.5);
    }

    let rim = (0..2000).map(|i| 0.5 * Vec2::from_angle(i as f32 * PI / 1000.0));
    let outline = Vec::from_iter(rim.flat_map(|point| [point + Vec2::Y, point - Vec2::Y]));
    let polygon = in_plane(&[Collider2d::polygon(&outline).unwrap()], 1.0);
    assert_properties(in_plane(&[Collider2d::capsule(1.0, 0.5)], 1.0), polygon.mass, Vec3::ZERO, polygon.inertia);
}
