//! Exclusions, contact pairs, thrusters, sites, sensors and commands, as a scene holds them.

mod common;

use common::{faults, refused, round_trip};
use tumble_scene::glam::{Quat, Vec3, vec3};
use tumble_scene::*;

const FIXTURE: &str = include_str!("fixtures/version-1-sensors.toml");

fn fixture() -> Scene {
    let mut scene = Scene::new();
    let ice = scene.add_collider(Collider::plane().name("ice").priority(2).lubricated(true));
    let drone = scene.add_body(Body::dynamic().name("drone"));
    let skid = scene.attach_collider(drone, Collider::ball(0.25).name("skid")).unwrap();
    let parcel = scene.add_body(Body::dynamic().name("parcel").collider(Collider::ball(0.5)));
    let rotor = Joint::thruster(drone, Vec3::Y, 0.02 * Vec3::Y).name("rotor").child_anchor(0.5 * Vec3::X);
    let rotor = scene.add_joint(rotor);
    scene.exclusions = vec![Exclusion::among([drone, parcel]), Exclusion::among([Some(drone), None])];
    scene.contact_pairs.push(ContactPair::new(ice, skid).friction(0.1).restitution(0.25).rolling_resistance(0.01));
    let foot =
        Site::on(drone).name("foot").position(vec3(0.0, -0.25, 0.0)).rotation(Quat::from_xyzw(0.0, 1.0, 0.0, 0.0));
    let touch = Sensor::new(SensorKind::Touch, &foot).name("landed").cutoff(50.0);
    scene.sensors = vec![
        touch.zone_half_extents(vec3(0.1, 0.0, 0.1)).zone_radius(0.05),
        Sensor::new(SensorKind::Position, parcel).reference(&foot),
        Sensor::new(SensorKind::AxisEffort, rotor).gain(2.0).offset(-1.0),
        Sensor::new(SensorKind::CenterOfMass, vec![drone, parcel]),
    ];
    scene.sites.push(foot);
    scene.set_keyframe("hovering", Keyframe::new().command(rotor, ActuatorKind::Effort, 640.0));
    scene
}

#[test]
fn the_fixture_reads_whole_and_round_trips() {
    assert_eq!(Scene::from_toml(FIXTURE).unwrap(), fixture());
    round_trip(&fixture());
}

#[test]
fn faults_name_their_line_and_item() {
    faults(
        FIXTURE,
        &[
            ("priority = 2", "priority = 200", "priority"),
            ("torque = [0, 0.02, 0]", "parent = \"parcel\"", "a thruster has only a child"),
            (r#"["drone", "parcel"]"#, r#"["drone"]"#, "it needs two, or one and the world"),
            (r#"["drone", "parcel"]"#, r#"["drone", "drone"]"#, "list it once"),
            (r#"["ice", "skid"]"#, r#"["ice"]"#, "a list of two colliders"),
            (r#"["ice", "skid"]"#, r#"["skid", "skid"]"#, "they must be on two"),
            ("restitution = 0.25", "restitution = 2", "contact pair 0: restitution is 2"),
            (r#"site = "foot""#, r#"site = "hand""#, "the name of a site"),
            (r#""touch""#, r#""tuch""#, "touch"),
            ("gain = 2", "zone_radius = 2", "this kind of sensor has none"),
            ("[0, 1]", "[]", "it needs at least one"),
        ],
    );
}

#[test]
fn removing_a_body_removes_what_needs_it() {
    let mut scene = fixture();
    scene.remove_body(scene.find_body("drone").unwrap()).unwrap();
    assert!(scene.exclusions.is_empty() && scene.contact_pairs.is_empty() && scene.sites.is_empty());
    assert_eq!(scene.sensors, [Sensor::new(SensorKind::CenterOfMass, vec![scene.find_body("parcel").unwrap()])]);
    scene.validate().unwrap();
}

const WALKER: &str = r#"version = 1

[[collider]]
name = "floor"
shape = "plane"

[[body]]
name = "foot"
collider = [{ shape = "ball", radius = 0.5 }]

[[joint]]
kind = "revolute"
child = "foot"
direction = [0, 0, 1]
motor = { stiffness = 5, max_effort = 3, dynamics = { delay = 0.02, no_load_speed = 30 } }

[[sensor]]
kind = "contact"
bodies = ["foot"]
against_colliders = ["floor"]
readings = ["air_time", "force_history"]
history = 3
"#;

#[test]
fn contact_sensors_and_motor_dynamics_are_read_saved_and_checked() {
    let mut scene = Scene::from_toml(WALKER).unwrap();
    let (foot, floor) = (scene.find_body("foot").unwrap(), scene.find_collider("floor").unwrap());
    let readings = [ContactReading::AirTime, ContactReading::ForceHistory];
    assert_eq!(scene.sensors, [Sensor::contact(Contacts::of([foot]).against([floor]).readings(readings).history(3))]);
    assert_eq!(scene.sensors[0].width(), 10);
    round_trip(&scene);
    faults(
        WALKER,
        &[
            (r#""air_time""#, r#""airtime""#, "air_time"),
            (r#""air_time""#, r#""force_history""#, "list it once"),
            ("history = 3", "history = 0", "history is 0"),
            ("history = 3", "history = 65", "64"),
            (r#"["floor"]"#, r#"["flor"]"#, "flor"),
            ("delay = 0.02", "delay = 2", "at most 30 steps"),
            ("max_effort = 3, ", "", "it needs a stall_effort or a max_effort"),
            ("delay = 0.02", "target_limits = [0, 1]", "they need an integration"),
        ],
    );
    refused(Scene::from_toml(&WALKER.replace("force_history", "found")), "history is 3; it needs force_history");
    scene.remove_collider(floor).unwrap();
    assert!(scene.sensors.is_empty(), "against nothing, it would sense everything");
}
