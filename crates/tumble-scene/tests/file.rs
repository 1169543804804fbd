use tumble_scene::glam::{Mat3, Quat, Vec3, vec3};
use tumble_scene::*;

const VERSION_1: &str = include_str!("fixtures/version-1.toml");

fn version_1_scene() -> Scene {
    let settings = Settings::default()
        .time_step(0.01)
        .substeps(6)
        .gravity(vec3(0.0, 0.0, -981.0))
        .length_unit(100.0)
        .friction_model(FrictionModel::Simplified)
        .friction_combine(CombineRule::Multiply)
        .restitution_combine(CombineRule::Max)
        .contact_frequency(50.0)
        .contact_damping_ratio(8.0)
        .max_push_speed(2.0)
        .contact_slop(0.004)
        .contact_margin(0.03)
        .contact_recycling(0.0)
        .restitution_threshold(1.0);
    let chassis = Collider::cuboid(1.0, 2.0, 3.0)
        .position(vec3(0.0, 1e-3, 0.0))
        .rotation(Quat::from_rotation_z(90f32.to_radians()))
        .density(0.0078)
        .friction(0.9)
        .restitution(0.1)
        .friction_combine(CombineRule::Min)
        .restitution_combine(CombineRule::Average)
        .rolling_resistance(0.05)
        .collision_groups(CollisionGroups::new(0x8000_0001, 0))
        .solver_groups(CollisionGroups::new(2, 12))
        .sensor(true)
        .surface_velocity(0.5 * Vec3::Z);
    let cart = Body::dynamic()
        .name("cart \"A\"")
        .enabled(false)
        .position(vec3(1.0, 2.0, 3.0))
        .rotation(Quat::from_xyzw(0.0, 0.6, 0.0, 0.8))
        .linear_velocity(vec3(4.0, 5.0, 6.0))
        .angular_velocity(vec3(7.0, 8.0, 9.0))
        .mass(2.5)
        .center_of_mass(0.1 * Vec3::X)
        .inertia(Mat3::from_cols_array(&[2.0, 0.5, 0.0, 0.5, 3.0, 0.0, 0.0, 0.0, 4.0]))
        .linear_damping(Damping::Rate(0.2))
        .angular_damping(Damping::Fraction(0.5))
        .linear_factor(vec3(1.0, 0.0, 0.5))
        .angular_factor(Vec3::Y)
        .gravity_scale(-1.0)
        .dominance(-7);
    let mut scene = Scene::with_settings(settings);
    let lifted = BodyState::of(&cart).position(9.0 * Vec3::Z);
    let cart = scene.add_body(cart.collider(chassis).collider(Collider::capsule(2.0, 0.5)));
    let second = scene
        .add_body(Body::kinematic().inertia(Mat3::from_diagonal(vec3(1.0, 2.0, 3.0))).collider(Collider::ball(1.0)));
    scene.add_collider(Collider::new(Shape::Plane { normal: Vec3::Z }).name("floor"));
    scene.add_body(Body::fixed());
    let spun = BodyState::default()
        .rotation(Quat::from_xyzw(1.0, 0.0, 0.0, 0.0))
        .linear_velocity(Vec3::X)
        .angular_velocity(Vec3::Y);
    scene.set_keyframe("lifted", Keyframe::new().body(cart, lifted).body(second, spun));
    scene
}

#[test]
fn version_1_reads_whole_however_it_was_saved() {
    let windows = format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"));
    for text in [VERSION_1, &windows] {
        assert_eq!(Scene::from_toml(text).unwrap(), version_1_scene());
    }
    assert_ne!(Scene::from_toml(&VERSION_1.replace("radius = 0.5", "radius = 0.6")).unwrap(), version_1_scene());
}

#[test]
fn scenes_round_trip() {
    let mut awkward = catalogue::pyramid(3);
    let first = awkward.bodies().next().unwrap().0;
    let everyone = awkward.bodies().fold(Keyframe::new(), |frame, (body, _)| frame.body(body, BodyState::default()));
    awkward.set_keyframe("a \"heap\"", everyone);
    let third = awkward.bodies().nth(2).unwrap().0;
    awkward.remove_body(third).unwrap();
    awkward.remove_body(first).unwrap();
    // The first of these comes back wrong if it is read as an f64 and then narrowed.
    awkward.add_body(Body::dynamic().name("a\n'b' \\ é\u{7f}").position(vec3(
        7.038_531e-26,
        f32::MIN_POSITIVE / 3.0,
        -1e9,
    )));
    awkward.add_collider(Collider::ball(1.0 / 3.0));
    for scene in [Scene::new(), version_1_scene(), catalogue::churn(30), awkward] {
        let text = scene.to_toml().unwrap();
        assert_eq!(Scene::from_toml(&text).unwrap(), scene, "{text}");
    }
}

#[test]
fn faults_name_their_line_and_item() {
    for (from, to, expected) in [
        ("mass = 2.5", "mas = 2.5", r#"body "cart \"A\"": unknown key "mas"; did you mean "mass"?"#),
        ("linear_velocity", "velocity", r#"unknown key "velocity"; did you mean "linear_velocity"?"#),
        ("time_step", "timestep", r#"settings: unknown key "timestep"; did you mean "time_step"?"#),
        ("[settings]", "[setings]", r#"unknown key "setings"; did you mean "settings"?"#),
        ("radius = 0.5", "raduis = 0.5", r#"collider 1: unknown key "raduis"; did you mean "radius"?"#),
        ("gravity_scale", "zzz", r#"unknown key "zzz"; the nearest is"#),
        ("\"capsule\"", "\"capsul\"", r#"shape is "capsul"; did you mean "capsule"?"#),
        ("mass = 2.5", "mass = -0.3", "mass is -0.3; it must be positive"),
        ("mass = 2.5", "mass = \"2.5\"", r#"mass is "2.5"; it must be a number"#),
        ("friction = 0.9", "friction = nan", "collider 0: friction is NaN; it must be finite"),
        ("time_step = 0.01", "time_step = 0", "settings: time_step is 0.0; it must be positive"),
        ("[0, 0.6, 0, 0.8]", "[0, 0, 0, 0]", "a quaternion must be finite and not zero"),
        ("position = [1, 2, 3]", "position = [1, 2]", "position is [1, 2]; it must be three numbers"),
        ("axis = [0, 0, 2]", "axis = [0, 0, 0]", "rotation: axis is [0, 0, 0]; it must be a direction"),
        ("groups = [0, 31]", "groups = [32]", "group numbers from 0 to 31"),
        ("dominance = -7", "dominance = 300", "from -128 to 127"),
        ("kind = \"fixed\"", "name = 'cart \"A\"'", "another body has that name"),
        ("body = 1", "body = 7", r#"keyframe "lifted": body is 7; it must be the name of a body, or its number"#),
        ("body = 1", "body = 0", "it must be listed only once"),
        ("[0, 0, 9]", "[0, 0, inf]", r#"keyframe "lifted": body "cart \"A\"": position is [0.0, 0.0, inf]"#),
        ("version = 1", "version = 2", "a later file needs a later release"),
        ("mass = 2.5", "mass = 2,5", "not valid TOML"),
    ] {
        let line = 1 + VERSION_1.lines().position(|line| line.contains(from)).unwrap();
        let message = Scene::from_toml(&VERSION_1.replacen(from, to, 1)).unwrap_err().to_string();
        assert!(message.starts_with(&format!("line {line}: ")) && message.contains(expected), "{to}: {message}");
    }
    assert!(Scene::from_toml("").unwrap_err().to_string().contains("start the file with: version = 1"));
}

#[test]
fn a_file_cut_short_anywhere_is_refused_or_valid() {
    let accepted = (0..VERSION_1.len()).filter_map(|length| Scene::from_toml(&VERSION_1[..length]).ok());
    assert!(accepted.map(|scene| scene.validate().unwrap()).count() > 0);
}

#[test]
fn what_placing_an_assembly_spoils_is_refused_on_its_line() {
    let text = "version = 1\n[[assembly]]\nname = 'near'\nbody = { name = 'b', position = [9e8, 0, 0] }\n\
        [[assembly]]\nname = 'far'\ncopy = 'near'\nposition = [9e8, 0, 0]";
    let message = Scene::from_toml(text).unwrap_err().to_string();
    assert!(message.starts_with(r#"line 6: body "far/b": position is"#), "{message}");
}

#[test]
fn long_names_and_lists_count_against_the_copies_of_assemblies() {
    let pendulum = "body = {}\njoint = { kind = 'revolute', child = 0 }";
    for inner in [
        format!("body = {{ name = '{}' }}", "x".repeat(1 << 20)),
        format!("{pendulum}\nkeyframe = {{ name = '{}' }}", "x".repeat(1 << 20)),
    ] {
        let copies = String::from_iter((0..300).map(|at| format!("[[assembly]]\nname = '{at}'\ncopy = 'a'\n")));
        let text = format!("version = 1\n[[assembly]]\nname = 'a'\n{inner}\n{copies}");
        let message = Scene::from_toml(&text).map(drop).unwrap_err().to_string();
        assert!(message.contains("assemblies make more than 1000000 items"), "{message}");
    }
}

#[test]
fn overlapping_pins_are_refused_before_they_fill_the_memory() {
    let cloth = "kind = 'cloth'\nsheet = { corner = [0, 0, 0], sides = [[2, 0, 0], [0, 2, 0]] }";
    let pins = "{ shape = 'ball', radius = 9 },".repeat(10_000);
    let text = format!("version = 1\n[particle_system]\nspacing = 0.01\n[particles]\n{cloth}\npin = [{pins}]");
    let (started, message) = (std::time::Instant::now(), Scene::from_toml(&text).map(drop).unwrap_err().to_string());
    assert!(message.contains("a point can be pinned only once") && started.elapsed().as_secs() < 10, "{message}");
}

#[test]
fn a_misspelt_key_is_blamed_before_the_key_that_it_would_replace() {
    let text = "version = 1\nshape = { name = 'pea', shape = 'ball', radius = 1 }\ncollider = { sharedd = 'pea' }";
    let message = Scene::from_toml(text).unwrap_err().to_string();
    assert!(message.contains("unknown key \"sharedd\"; did you mean \"shared\"?"), "{message}");
}
