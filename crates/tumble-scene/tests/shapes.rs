mod common;

use common::*;
use tumble_scene::glam::{Quat, Vec2, Vec3, vec2, vec3};
use tumble_scene::*;

const FIXTURE: &str = include_str!("fixtures/version-1-shapes.toml");

fn rock() -> Hull {
    Hull::new(&[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]).unwrap()
}

fn at_origin(shape: impl Into<Shape>) -> (Shape, Vec3, Quat) {
    (shape.into(), Vec3::ZERO, Quat::IDENTITY)
}

fn check(body: Body) -> Result<(), SceneError> {
    let mut scene = Scene::new();
    scene.add_body(body);
    scene.validate()
}

#[test]
fn the_fixture_reads_whole_and_round_trips() {
    let mut scene = Scene::new();
    let hills = HeightField::new(3, &[0.0, 0.5, 0.0, 1.0, 1.5, 2.0], vec2(20.0, 10.0)).unwrap();
    scene.add_collider(Collider::new(hills).name("hills"));
    let corners = [[0.0, 0.0], [0.0, 4.0], [4.0, 4.0], [4.0, 0.0]].map(|[x, z]| vec3(x, 3.0, z));
    scene.add_collider(Collider::new(Mesh::new(&corners, &[[0, 1, 2], [0, 2, 3]]).unwrap().two_sided(true)));
    let bullet = Body::dynamic().name("bullet").ccd(true).ccd_radius(0.05).ccd_threshold(0.1);
    let parts = [Collider::cylinder(0.2, 0.1), Collider::cone(0.15, 0.125), Collider::ellipsoid(0.1, 0.2, 0.3)];
    scene.add_body(parts.into_iter().fold(bullet, Body::collider));
    let head = (rock().into(), Vec3::Y, Quat::from_xyzw(0.0, 0.6, 0.0, 0.8));
    let club = Compound::new([head, at_origin(Shape::Ball { radius: 0.25 })]).unwrap();
    scene.add_body(Body::dynamic().name("club").collider(Collider::new(club).density(700.0)));
    scene.add_body(Body::dynamic().name("heap/stone").collider(Collider::new(rock()).friction(0.9)));

    let read = Scene::from_toml(FIXTURE).unwrap();
    assert_eq!(read, scene);
    let again = round_trip(&read);
    let [.., Shape::Compound(club), stone] = shapes(&again)[..] else { panic!() };
    assert_eq!(club.parts()[0].0.identity(), stone.identity());
}

#[test]
fn a_shared_shape_is_written_once() {
    let rock = rock();
    let turned = |i: u8| (rock.clone().into(), Vec3::X * f32::from(i), 3.0f32.mul_add(i.into(), 0.1));
    let parts = (0..50).map(turned).map(|(shape, at, angle)| (shape, at, Quat::from_rotation_y(angle) * 1.7));
    let chain = Compound::new(parts).unwrap();
    let mut scene = Scene::new();
    for shape in [Shape::from(chain), rock.into()].iter().cycle().take(5000) {
        scene.add_body(Body::dynamic().collider(Collider::new(shape.clone())));
    }
    let text = scene.to_toml().unwrap();
    assert!(text.matches("points").count() == 1 && text.len() < 300_000);
    let read = round_trip(&scene);
    assert!(shapes(&read).windows(3).all(|shapes| shapes[0].identity() == shapes[2].identity()));
}

#[test]
fn faults_name_their_line_and_item() {
    faults(
        FIXTURE,
        &[
            ("[0, 0, 1], [0.1, 0.1, 0.1]", "[1, 1, 0]", r#"shape "rock": points is flat"#),
            ("[0, 1, 0],", "[0, 1],", "points has [0, 1]; each entry must be a list of 3 finite numbers"),
            ("[4, 3, 4]", "[4, nan, 4]", "collider 1: vertices has [4, nan, 4]"),
            ("[0, 2, 3]", "[0, 2, 4]", "triangles has [0, 2, 4]; each entry must be a list of 3 places among the 4"),
            ("[1, 1.5, 2]", "[1, 1.5]", r#"collider "hills": heights has [1, 1.5]"#),
            ("[20, 10]", "[20, 0]", "size is [20.0, 0.0]; it must be positive"),
            ("\"height_field\"", "\"heightfield\"", r#"did you mean "height_field"?"#),
            ("half_height = 0.2", "half_height = 0", "half_height is 0.0; it must be positive"),
            ("[0.1, 0.2, 0.3]", "[0.1, -0.2, 0.3]", "collider 2: radii is [0.1, -0.2, 0.3]"),
            ("\"ellipsoid\"", "\"polygon\"", "must have planar = true"),
            ("radius = 0.25", "radius = -1", r#"body "club": collider 0: part 1: radius is -1.0"#),
            ("position = [0, 1, 0]", "friction = 1", r#"part 0: unknown key "friction""#),
            ("shared = \"rock\"", "shared = \"stone\"", "it must be the name of a [[shape]]"),
            ("friction = 0.9", "shape = \"ball\"", r#"since "shared" gives the shape"#),
            ("ccd_radius = 0.05", "ccd_radius = -1", "ccd_radius is -1.0; it must not be negative"),
        ],
    );
    let twice = "version = 1\nshape = [{ name = 'a', shape = 'plane' }, { name = 'a', shape = 'plane' }]";
    refused(Scene::from_toml(twice), "another shape has that name");
    refused(Scene::from_toml("version = 1\ncollider = { shape = 'compound' }"), r#"the key "part" is missing"#);
}

#[test]
fn a_file_cut_short_anywhere_is_refused_or_valid() {
    let accepted = (0..FIXTURE.len()).filter_map(|length| Scene::from_toml(&FIXTURE[..length]).ok());
    assert!(accepted.map(|scene| scene.validate().unwrap()).count() > 0);
}

#[test]
fn nested_compounds_are_flattened() {
    let turn = Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
    let inner = Compound::new([(rock().into(), Vec3::X, turn)]).unwrap();
    let outer = Compound::new([(inner.into(), Vec3::Z, turn * 2.0)]).unwrap();
    let [(Shape::Hull(_), position, rotation)] = outer.parts() else { panic!("{outer:?}") };
    assert!(position.abs_diff_eq(vec3(0.0, 1.0, 1.0), 1e-6) && rotation.abs_diff_eq(turn * turn, 1e-6));
}

#[test]
fn unusable_compounds_and_height_fields_are_refused() {
    refused(Compound::new([]), "compound: parts is empty");
    refused(Compound::new(std::iter::repeat(at_origin(rock()))), "part 512: shape is \"hull\"; a compound can have");
    refused(Compound::new([at_origin(Shape::Plane { normal: Vec3::Y })]), "part 0: shape is \"plane\"");
    refused(Compound::new([(rock().into(), Vec3::NAN, Quat::IDENTITY)]), "part 0: position");
    refused(HeightField::new(0, &[], Vec2::ONE), "height field: columns is 0");
    refused(HeightField::new(2, &[0.0; 5], Vec2::ONE), "they must fill 2 or more rows of 2");
    refused(HeightField::new(2, &[0.0; 2], Vec2::ONE), "they must fill 2 or more rows of 2");
    refused(HeightField::new(2, &[0.0, 0.0, f32::NAN, 0.0], Vec2::ONE), "heights is NaN at index 2");
    refused(HeightField::new(2002, &vec![0.0; 2002 * 2001], Vec2::ONE), "at most 4,000,000 cells");
    let terrain = Collider::new(HeightField::new(2, &[0.0; 4], Vec2::ONE).unwrap());
    refused(check(Body::dynamic().collider(terrain.clone())), "must be fixed or kinematic");
    check(Body::kinematic().collider(terrain)).unwrap();
}

#[test]
fn ccd_and_sleep_are_refused_where_they_would_do_nothing() {
    refused(check(Body::kinematic().ccd(true)), "only a dynamic body");
    refused(check(Body::dynamic().ccd_radius(0.1)), "ccd_radius is 0.1; it has no effect unless ccd is true");
    refused(check(Body::dynamic().ccd_threshold(0.0)), "ccd_threshold is 0.0; it has no effect");
    refused(check(Body::kinematic().asleep(true)), "only a dynamic body sleeps");
    refused(check(Body::dynamic().asleep(true).linear_velocity(Vec3::X)), "starts asleep has no velocity");
}
