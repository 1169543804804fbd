//! Which primitive is chosen, its sizes and pose, and the other fits.

use super::solids::Solid;
use std::f32::consts::{PI, TAU};
use tumble_scene::glam::{Quat, Vec3, vec3};
use tumble_scene::{Decomposition, Fit, Model, Scene, Shape};

const SHIFT: Vec3 = vec3(3., -2., 5.);

fn turn() -> Quat {
    Quat::from_scaled_axis(vec3(0.7, -1.1, 0.4))
}

/// In an order that does not depend on which of a shape's equal poses was chosen.
pub fn sizes(shape: &Shape) -> Vec<f32> {
    match *shape {
        Shape::Ball { radius } => vec![radius],
        Shape::Cuboid { half_extents: sizes } | Shape::Ellipsoid { radii: sizes } => {
            let mut sizes = sizes.to_array();
            sizes.sort_by(f32::total_cmp);
            sizes.into()
        }
        Shape::Capsule { half_height, radius }
        | Shape::Cylinder { half_height, radius }
        | Shape::Cone { half_height, radius } => vec![half_height, radius],
        _ => Vec::new(),
    }
}

#[track_caller]
pub fn assert_shape(shape: &Shape, name: &str, expected: &[f32]) {
    for (size, expected) in sizes(shape).iter().zip(expected) {
        println!("figure\tsize\t{size}\t{expected}\t{}", 0.02 * expected);
    }
    let is_near = sizes(shape).iter().zip(expected).all(|(size, expected)| (size / expected - 1.0).abs() < 0.02);
    assert!(shape.name() == name && is_near, "{shape:?} is not a {name} of {expected:?}");
}

/// The solid is centred on the origin, and is turned and shifted here.
#[track_caller]
fn assert_best(solid: Solid, name: &str, expected: &[f32]) {
    let collider = solid.posed(SHIFT, turn()).model().fit(&Fit::Best).unwrap().collider;
    assert_shape(&collider.shape, name, expected);
    let least = expected.iter().copied().fold(f32::MAX, f32::min);
    assert!(collider.position.distance(SHIFT) < 0.02 * least, "{}", collider.position);
    let alignments = Vec3::AXES.map(|axis| (collider.rotation * Vec3::Y).dot(turn() * axis));
    let alignment = match name {
        "ball" => 1.0,
        "cone" => alignments[1],
        "capsule" | "cylinder" => alignments[1].abs(),
        _ => Vec3::from(alignments).abs().max_element(),
    };
    assert!(alignment > 0.999, "{alignments:?}");
}

#[test]
fn a_box_a_ball_and_a_wheel_are_a_cuboid_a_ball_and_a_cylinder() {
    assert_best(Solid::cuboid(vec3(0.5, 0.2, 0.3)), "cuboid", &[0.2, 0.3, 0.5]);
    assert_best(Solid::ball(0.4, 24, 0.0), "ball", &[0.4]);
    assert_best(Solid::cylinder(0.1, 0.35, 32, 0.0), "cylinder", &[0.1, 0.35]);
}

#[test]
fn shapes_without_principal_axes_are_found() {
    assert_best(Solid::cuboid(Vec3::splat(0.5)), "cuboid", &[0.5; 3]);
    assert_best(Solid::cuboid(vec3(0.5, 0.1, 0.5)), "cuboid", &[0.1, 0.5, 0.5]);
    assert_best(Solid::cylinder(0.75_f32.sqrt(), 1.0, 24, 0.0), "cylinder", &[0.866, 1.0]);
    assert_best(Solid::lathe(&[[0., -1.], [1., -1.], [0., 1.]], 24, 0.0), "cone", &[1.0, 1.0]);
}

#[test]
fn coarse_and_uneven_meshes_give_the_true_sizes() {
    for (sides, warp) in [(8, 0.0), (13, 0.6)] {
        assert_best(Solid::ball(0.4, sides, warp), "ball", &[0.4]);
        assert_best(Solid::cylinder(0.05, 0.4, sides, warp), "cylinder", &[0.05, 0.4]);
        assert_best(Solid::capsule(0.3, 0.1, sides, warp), "capsule", &[0.3, 0.1]);
        assert_best(Solid::lathe(&[[0., -0.2], [0.5, -0.2], [0., 0.2]], sides, warp), "cone", &[0.2, 0.5]);
        assert_best(Solid::ball(1.0, sides, warp).stretched(vec3(0.5, 0.2, 0.3)), "ellipsoid", &[0.2, 0.3, 0.5]);
    }
}

#[test]
fn slender_shapes_keep_their_ends() {
    assert_best(Solid::cylinder(1.0, 0.005, 12, 0.3), "cylinder", &[1.0, 0.005]);
    assert_best(Solid::capsule(1.0, 0.01, 12, 0.3), "capsule", &[1.0, 0.01]);
    assert_best(Solid::cuboid(vec3(1.0, 0.001, 0.02)), "cuboid", &[0.001, 0.02, 1.0]);
    assert_best(Solid::cylinder(0.001, 1.0, 20, 0.5), "cylinder", &[0.001, 1.0]);
}

#[test]
fn wheels_with_holes_spokes_and_round_tyres_are_cylinders() {
    assert_best(Solid::ring(0.1, 0.05, 0.35, 24), "cylinder", &[0.1, 0.35]);
    let spoke = |at: u8| {
        let heading = Quat::from_rotation_y(f32::from(at) * TAU / 5.0);
        Solid::cuboid(vec3(0.15, 0.01, 0.01)).posed(heading * vec3(0.17, 0., 0.), heading)
    };
    let wheel = Solid::ring(0.04, 0.3, 0.35, 24).with(Solid::ring(0.03, 0.01, 0.04, 8));
    assert_best((0..5).map(spoke).fold(wheel, Solid::with), "cylinder", &[0.04, 0.35]);
    let wide_hub = Solid::ring(0.04, 0.3, 0.35, 24).with(Solid::cylinder(0.08, 0.03, 8, 0.0));
    assert_best((0..5).map(spoke).fold(wide_hub, Solid::with), "cylinder", &[0.08, 0.35]);
    let tube =
        (0..=8).map(|at| (at as f32 * TAU / 8.0).sin_cos()).map(|(sine, cosine)| [0.3 + 0.05 * cosine, 0.05 * sine]);
    assert_best(Solid::lathe(&Vec::from_iter(tube), 24, 0.5), "cylinder", &[0.05, 0.35]);
}

#[test]
fn neither_the_unit_nor_the_distance_from_the_origin_matters() {
    let wheel = Solid::ring(0.1, 0.1, 0.35, 16);
    let expected = wheel.model().fit(&Fit::Best).unwrap().error;
    for (scale, shift) in [(1000.0, 4e4), (1e-3, 0.0), (1.0, 2000.0)] {
        let model = wheel.clone().stretched(Vec3::splat(scale)).posed(Vec3::splat(shift), turn()).model();
        let fitted = model.fit(&Fit::Best).unwrap();
        assert_shape(&fitted.collider.shape, "cylinder", &[0.1 * scale, 0.35 * scale]);
        assert!((fitted.error - expected).abs() < 0.01, "{} for {expected}", fitted.error);
    }
}

#[test]
fn a_near_tie_goes_to_the_simpler_shape() {
    assert_best(Solid::ball(1.0, 16, 0.0).stretched(vec3(1.0, 1.01, 0.995)), "ball", &[1.0]);
}

#[test]
fn a_named_primitive_holds_the_model_and_reports_the_volume_that_it_adds() {
    let cube = Solid::cuboid(Vec3::ONE).posed(SHIFT, turn()).model();
    let (ball, cylinder) = (cube.fit(&Fit::Ball).unwrap(), cube.fit(&Fit::Cylinder).unwrap());
    assert_shape(&ball.collider.shape, "ball", &[3_f32.sqrt()]);
    assert_shape(&cylinder.collider.shape, "cylinder", &[1.0, 2_f32.sqrt()]);
    assert!((cylinder.error - (1.0 - 2.0 / PI)).abs() < 1e-3 && cylinder.runners_up.is_empty());
    let best = cube.fit(&Fit::Best).unwrap();
    assert!(best.error == 0.0 && best.runners_up.len() == 5 && best.runners_up[0] == cylinder);
}

#[test]
fn an_unturned_model_gets_an_unturned_collider() {
    let collider = Solid::cuboid(vec3(3., 1., 2.)).model().fit(&Fit::Best).unwrap().collider;
    assert_eq!(collider.shape, Shape::Cuboid { half_extents: vec3(3., 1., 2.) });
    assert_eq!((collider.position, collider.rotation), (Vec3::ZERO, Quat::IDENTITY));
}

#[test]
fn finer_fits_have_smaller_errors_and_truer_masses() {
    let model = Solid::ring(0.1, 0.3, 0.5, 12).model();
    let truth = model.mass_properties(500.0).unwrap().mass;
    assert!((truth / (500.0 * 0.2 * 3.0 * (0.25 - 0.09)) - 1.0).abs() < 1e-4);
    let pieces = Fit::Decomposition(Decomposition::default().resolution(24).max_hulls(8));
    let expected = [(Fit::Hull, "hull", 0.35..0.37), (pieces, "compound", 0.0..0.2), (Fit::Mesh, "mesh", 0.0..1e-6)];
    for (fit, name, range) in expected {
        let fitted = model.fit(&fit).unwrap();
        assert!(fitted.collider.shape.name() == name && range.contains(&fitted.error), "{fitted:?}");
        let mut scene = Scene::new();
        let body = scene.add_body(model.body(&fit).unwrap());
        let excess = 1.0 - 2.0 * truth / scene.mass_properties(body).unwrap().mass;
        let expected = if fit == Fit::Hull { fitted.error } else { 0.0 };
        assert!((excess - expected).abs() < 0.01, "{name}: {excess}");
    }
}

#[test]
fn untidy_triangles_are_repaired() {
    let mut solid = Solid::cuboid(vec3(1., 2., 3.));
    solid.vertices.extend([solid.vertices[0], Vec3::splat(50.0)]);
    solid.triangles[0][0] = 8;
    solid.triangles[3].swap(0, 1);
    solid.triangles.extend([[1, 1, 2], solid.triangles[5]]);
    let mut inside_out = Solid::cuboid(vec3(1., 2., 3.));
    inside_out.triangles.iter_mut().for_each(|triangle| triangle.swap(0, 1));
    for model in [solid.model(), inside_out.model(), solid.model().scaled(vec3(-1., 1., 1.)).unwrap()] {
        assert!((model.mass_properties(1.0).unwrap().mass - 48.0).abs() < 1e-3);
        assert_eq!(model.fit(&Fit::Cuboid).unwrap().error, 0.0);
    }
}

#[test]
fn what_cannot_be_fitted_is_refused() {
    let corners = [Vec3::ZERO, Vec3::X, Vec3::Z, Vec3::X + Vec3::Z];
    let sheet = Model::from_triangles(&corners, &[[0, 2, 1], [1, 2, 3]]).unwrap();
    assert!(sheet.fit(&Fit::Mesh).is_ok());
    for (error, cause) in [
        (sheet.fit(&Fit::Best).err(), "it is flat"),
        (sheet.fit(&Fit::Hull).err(), "it is flat"),
        (sheet.fit(&Fit::Decomposition(Decomposition::default().max_hulls(0))).err(), "max_hulls is 0"),
        (sheet.scaled(vec3(1., 0., 1.)).err(), "scale is [1, 0, 1]"),
        (sheet.mass_properties(f32::NAN).err(), "density is NaN"),
        (Model::from_triangles(&corners, &[[0, 1, 4]]).err(), "index 4 is out of range"),
        (Model::from_triangles(&corners, &[]).err(), "no triangles"),
        (Model::from_triangles(&[Vec3::NAN; 3], &[[0, 1, 2]]).err(), "must be finite"),
    ] {
        let message = error.unwrap().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
