mod common;

use common::*;
use std::f32::consts::{FRAC_PI_2, FRAC_PI_3, FRAC_PI_6, TAU};
use tumble_scene::glam::{DVec3, Mat3, Quat, Vec3, Vec3Swizzles, vec3};
use tumble_scene::{Body, Collider, Compound, Decomposition, MassProperties, Scene, Shape};

fn cup(radius: f32, height: f32, wall: f32, sides: u32) -> Soup {
    let inner = radius - wall;
    lathe(&[[0.0, 0.0], [radius, 0.0], [radius, height], [inner, height], [inner, wall], [0.0, wall]], sides)
}

fn mug(sides: u32) -> Soup {
    cup(0.04, 0.095, 0.004, sides)
}

fn pipe(inner: f32, outer: f32, height: f32) -> Soup {
    lathe(&[[inner, 0.0], [outer, 0.0], [outer, height], [inner, height], [inner, 0.0]], 24)
}

fn torus(radius: f32, tube: f32) -> Soup {
    let angles = (0..=8).map(|step| (step % 8) as f32 * TAU / 8.0);
    lathe(&Vec::from_iter(angles.map(|angle| [radius + tube * angle.cos(), tube * angle.sin()])), 16)
}

fn moved((vertices, triangles): Soup, place: impl Fn(Vec3) -> Vec3) -> Soup {
    (vertices.into_iter().map(place).collect(), triangles)
}

/// Points on circles about Y, each of a radius and a height.
fn circles(circles: impl IntoIterator<Item = [f32; 2]>) -> Vec<Vec3> {
    lathe(&Vec::from_iter(circles), 37).0
}

/// Points on the surface of a cylinder about Y.
fn plug(radius: f32, low: f32, high: f32) -> Vec<Vec3> {
    let side = (0..=4).map(|step| [radius, low + (high - low) * step as f32 / 4.0]);
    circles(side.chain([0.0, 0.5].into_iter().flat_map(|share| [low, high].map(|y| [share * radius, y]))))
}

/// How far a point is outside all the pieces, at least. It is negative inside one.
fn clearance(pieces: &Compound) -> impl Fn(Vec3) -> f64 + use<> {
    let planes = Vec::from_iter(pieces.parts().iter().map(|(shape, ..)| {
        let Shape::Hull(hull) = shape else { panic!("{shape:?}") };
        Vec::from_iter(hull.faces().map(|face| {
            let corners = Vec::from_iter(face.iter().map(|&corner| hull.vertices()[corner as usize].as_dvec3()));
            let areas = corners.windows(2).map(|edge| (edge[0] - corners[0]).cross(edge[1] - corners[0]));
            (corners[0], areas.sum::<DVec3>().normalize())
        }))
    }));
    move |point| {
        let height = |&(corner, normal): &(DVec3, DVec3)| normal.dot(point.as_dvec3() - corner);
        planes.iter().map(|hull| hull.iter().map(height).fold(f64::MIN, f64::max)).fold(f64::MAX, f64::min)
    }
}

/// At default settings, the pieces hold every vertex and none of the `empty` points, and are at most `most`.
#[track_caller]
fn keeps(soup: &Soup, empty: &[Vec3], most: usize) {
    let mesh = mesh(soup);
    let (count, clearance) = (mesh.pieces().parts().len(), clearance(mesh.pieces()));
    assert!(count <= most, "{count} pieces");
    assert_eq!(empty.iter().find(|&&point| clearance(point) <= 0.0), None, "it is filled");
    let is_lost = |vertex: &&Vec3| clearance(**vertex) > 1e-5 + 1e-6 * f64::from(vertex.length());
    assert_eq!(mesh.vertices().iter().find(is_lost), None, "it is left out");
}

#[track_caller]
fn keeps_askew_and_far_away(soup: &Soup, empty: &[Vec3], most: usize) {
    let place = |point: Vec3| Quat::from_scaled_axis(vec3(0.3, -0.5, 0.8)) * point + vec3(20.0, -10.0, 30.0);
    keeps(&moved(soup.clone(), place), &Vec::from_iter(empty.iter().copied().map(place)), most);
}

/// Of a body with this shape, after saving and loading.
fn weight(shape: impl Into<Shape>) -> (Scene, MassProperties) {
    let mut scene = Scene::new();
    scene.add_body(Body::dynamic().collider(Collider::new(shape)));
    let scene = round_trip(&scene);
    let weight = scene.mass_properties(scene.bodies().next().unwrap().0).unwrap();
    (scene, weight)
}

#[test]
fn a_mug_keeps_its_wall_to_two_millimetres_and_its_floor_flat() {
    let empty = plug(0.034, 0.0041, 0.095);
    for sides in [24, 96] {
        keeps(&mug(sides), &empty, 24);
    }
    keeps_askew_and_far_away(&mug(37), &empty, 24);
}

#[test]
fn a_handle_that_overlaps_its_mug_stays_open() {
    let place = |point: Vec3| vec3(0.066, 0.05, 0.0) + Quat::from_rotation_x(FRAC_PI_2) * point;
    let hole = plug(0.018, -0.004, 0.004).into_iter().map(place);
    let empty = Vec::from_iter(hole.chain(plug(0.034, 0.0041, 0.095)));
    keeps(&joined(mug(24), moved(torus(0.025, 0.004), place)), &empty, 48);
}

#[test]
fn a_barrel_and_a_thimble_stay_hollow() {
    keeps(&cup(0.3, 1.0, 0.005, 32), &plug(0.28, 0.0051, 1.0), 24);
    keeps(&cup(0.008, 0.02, 0.0005, 32), &plug(0.0071, 0.00051, 0.02), 24);
}

#[test]
fn a_bowl_stays_hollow() {
    let arc = |radius: f32| {
        let angles = (0..=6).map(|step| step as f32 * FRAC_PI_2 / 6.0);
        angles.map(move |angle| [radius * angle.sin(), -radius * angle.cos()])
    };
    keeps(&lathe(&Vec::from_iter(arc(0.08).chain(arc(0.077).rev())), 24), &circles(arc(0.072)), 96);
}

#[test]
fn an_open_box_is_its_five_sides() {
    let tray = cup(0.2, 0.1, 0.003, 4);
    let empty = lathe(&[[0.1968, 0.0031], [0.1968, 0.1], [0.0, 0.0031]], 4).0;
    keeps(&tray, &empty, 5);
    keeps_askew_and_far_away(&tray, &empty, 5);
}

#[test]
fn a_long_pipe_and_a_funnel_keep_their_bores() {
    keeps_askew_and_far_away(&pipe(0.01, 0.012, 1.0), &plug(0.0093, 0.0, 1.0), 24);
    let profile = [[0.004, 0.0], [0.005, 0.0], [0.005, 0.05], [0.05, 0.11], [0.049, 0.11], [0.004, 0.05], [0.004, 0.0]];
    keeps(&lathe(&profile, 24), &[plug(0.0028, 0.0, 0.06), circles([[0.022, 0.08], [0.045, 0.11]])].concat(), 40);
}

#[test]
fn a_torus_a_nut_and_a_drilled_plate_keep_their_holes() {
    keeps(&torus(0.05, 0.015), &plug(0.032, -0.015, 0.015), 24);
    let to_hexagon = |point: Vec3| {
        let stretch = 0.866 / (point.x.atan2(point.z).rem_euclid(FRAC_PI_3) - FRAC_PI_6).cos();
        if point.xz().length() > 0.007 { point * vec3(stretch, 1.0, stretch) } else { point }
    };
    keeps(&moved(pipe(0.005, 0.01, 0.008), to_hexagon), &plug(0.0046, 0.0, 0.008), 24);
    let off_center = |point: Vec3| if point.xz().length() > 0.05 { point + vec3(0.04, 0.0, 0.02) } else { point };
    keeps(&moved(pipe(0.005, 0.1, 0.002), off_center), &plug(0.003, 0.0, 0.002), 16);
}

#[test]
fn a_sealed_cavity_stays_empty_and_its_walls_solid() {
    let safe = joined(cuboid(Vec3::ZERO, Vec3::ONE), inverted(cuboid(Vec3::ZERO, Vec3::splat(0.5))));
    keeps(&safe, &cuboid(Vec3::ZERO, Vec3::splat(0.49)).0, 16);
    let clearance = clearance(mesh(&safe).pieces());
    assert!(plug(0.75, -0.75, 0.75).into_iter().all(|point| clearance(point) < 1e-6));
}

#[test]
fn sheets_keep_their_cavities_too() {
    keeps(&lathe(&[[0.0, 0.0], [0.04, 0.0], [0.04, 0.1]], 24), &plug(0.037, 0.001, 0.1), 24);
    keeps(&lathe(&[[0.02, 0.0], [0.04, 0.0]], 24), &plug(0.017, 0.0, 0.0), 16);
}

#[test]
fn a_slightly_dented_ball_is_one_piece() {
    let angles = (0..=12).map(|step| step as f32 * TAU / 24.0);
    let ball = lathe(&Vec::from_iter(angles.map(|angle| [angle.sin().max(0.0), -angle.cos()])), 24);
    keeps(&moved(ball, |point| point * (1.0 + 0.03 * (9.0 * point.x).sin() * (8.0 * point.y).cos())), &[], 1);
}

#[test]
fn each_parameter_can_coarsen_it() {
    let (ring, default) = (mesh(&pipe(0.036, 0.04, 0.02)), Decomposition::default);
    let count = |parameters: Decomposition| ring.decompose(&parameters).unwrap().parts().len();
    let usual = count(default());
    assert!(count(default().concavity(0.15)) < usual && count(default().resolution(8)) < usual);
    assert_eq!((count(default().concavity(1.0)), count(default().max_hulls(5))), (1, 5));
}

#[test]
fn a_decomposed_mug_weighs_as_a_hollow_cylinder() {
    // The mass, its first moment along Y, and the moments about Y and about X at the origin.
    let cylinder = |radius: f64, low: f64, high: f64| {
        let mass = 1000.0 * std::f64::consts::PI * radius * radius * (high - low);
        let across = radius * radius / 4.0 + (low * low + low * high + high * high) / 3.0;
        [1.0, (low + high) / 2.0, radius * radius / 2.0, across].map(|share| mass * share)
    };
    let (outer, inner) = (cylinder(0.04, 0.0, 0.095), cylinder(0.036, 0.004, 0.095));
    let [mass, first, along, across] = [0, 1, 2, 3].map(|at| (outer[at] - inner[at]) as f32);
    let across = across - first * first / mass;
    let (_, found) = weight(mesh(&mug(192)).decompose(&Decomposition::default().max_hulls(2)).unwrap());
    assert!((found.mass / mass - 1.0).abs() < 1e-3, "{found:?}");
    assert!(found.center_of_mass.abs_diff_eq(first / mass * Vec3::Y, 1e-6), "{found:?}");
    assert!(found.inertia.abs_diff_eq(Mat3::from_diagonal(vec3(across, along, across)), 1e-3 * along), "{found:?}");
}

#[test]
fn a_decomposition_keeps_its_mass_within_a_compound() {
    let mug = mesh(&mug(8));
    let pieces = mug.decompose(&Decomposition::default().max_hulls(2)).unwrap();
    let pair = [-0.1, 0.1].map(|x| (pieces.clone().into(), x * Vec3::X, Quat::IDENTITY));
    let ((_, one), (_, both)) = (weight(mug), weight(Compound::new(pair).unwrap()));
    let inertia = 2.0 * (one.inertia + Mat3::from_diagonal(vec3(0.0, 0.01, 0.01)) * one.mass);
    assert!((both.mass / one.mass - 2.0).abs() < 1e-5 && both.inertia.abs_diff_eq(inertia, 1e-8), "{both:?}");
}

#[test]
fn the_pieces_of_an_open_mesh_weigh_as_themselves() {
    let pieces =
        mesh(&lathe(&[[0.04, 0.0], [0.04, 0.1]], 8)).decompose(&Decomposition::default().max_hulls(1)).unwrap();
    assert_eq!(volume(pieces.clone()), volume_of_parts(&pieces));
    assert!(!weight(pieces).0.to_toml().unwrap().contains("solid"));
}

#[test]
fn a_file_can_say_what_a_compound_weighs_as() {
    let text = r#"version = 1
        [[body]]
        [[body.collider]]
        shape = "compound"
        part = [{ shape = "ball", radius = 1 }]
        solid = { volume = 0.5, center = [0, 0.25, 0], inertia_per_mass = [1, 2, 2] }"#;
    let scene = round_trip(&Scene::from_toml(text).unwrap());
    let expected = MassProperties::new(500.0, 0.25 * Vec3::Y, Mat3::from_diagonal(vec3(500.0, 1000.0, 1000.0)));
    assert_eq!(scene.mass_properties(scene.bodies().next().unwrap().0).unwrap(), expected);
    faults(
        text,
        &[
            ("volume = 0.5", "volume = 0", "volume is 0.0; it must be positive"),
            ("volume = 0.5, ", "", "\"volume\" is missing"),
            ("0.25", "nan", "center"),
            ("[1, 2, 2]", "[1, -2, 2]", "positive definite"),
            ("[1, 2, 2]", "[1, 2, 2], mass = 1", "unknown key \"mass\""),
        ],
    );
}
