use parry3d::math::Pose;
use parry3d::shape::SharedShape;
use tumble_scene::glam::{Mat3, Quat, Vec3, vec3};
use tumble_scene::{Body, Collider, MassProperties, Scene, Settings};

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
    let parts = [
        (Collider::ball(0.3), SharedShape::ball(0.3), 500.0),
        (Collider::cuboid(0.1, 0.4, 0.2), SharedShape::cuboid(0.1, 0.4, 0.2), 2700.0),
        (Collider::capsule(0.5, 0.15), SharedShape::capsule_y(0.5, 0.15), 900.0),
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
