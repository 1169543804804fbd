//! Sensors against statics and geometry. `mjcf` compares those of a moving arm with MuJoCo's.

use crate::prelude::*;

#[test]
fn touch_and_range_sensors_read_each_environment() {
    let mut scene = catalogue::ground();
    let crate_ = scene.add_body(body_at(0.25 * Vec3::Y, cube(0.25)).mass(3.0));
    let ball = scene.add_body(body_at(0.6 * Vec3::Y, Collider::ball(0.1)).mass(2.0));
    let at = |height: f32| Site::on(crate_).position(height * Vec3::Y);
    let looking = |angle: f32| at(0.0).rotation(Quat::from_rotation_z(angle.to_radians()));
    scene.sites.push(at(0.25).name("lid"));
    scene.sensors.extend([
        Sensor::new(SensorKind::Touch, crate_).name("all"),
        Sensor::new(SensorKind::Touch, at(0.25)).zone_radius(0.02),
        // Beyond the contact, along its normal; and beside it.
        Sensor::new(SensorKind::Touch, at(-0.4)).zone_half_extents(vec3(0.3, 0.01, 0.3)).zone_radius(0.0),
        Sensor::new(SensorKind::Touch, at(0.25).position(vec3(0.2, 0.25, 0.0))).zone_radius(0.05),
        Sensor::new(SensorKind::Range, looking(-30.0)),
        Sensor::new(SensorKind::Range, looking(90.0)).gain(2.0).offset(1.0),
        Sensor::new(SensorKind::Range, looking(10.0)),
        Sensor::new(SensorKind::CenterOfMass, vec![crate_, ball]).cutoff(0.3),
    ]);
    assert_eq!(Scene::from_toml(&scene.to_toml().unwrap()).unwrap(), scene);
    let query = Query::sensors(&scene.sensors);
    for arrangement in key_arrangements() {
        let mut run = arrangement.start_batch(&scene, 2);
        assert_refused(run.sim.query(.., &query), "observe(Observation::Contacts)");
        run.sim.observe(Observation::Contacts).unwrap();
        run.sim.set_position(1, ball, vec3(0.0, 0.1, 2.0)).unwrap();
        run.seconds(0.5);
        let answer = run.sim.query(.., &query).unwrap();
        let loaded = [7.0 * G, 2.0 * G, 5.0 * G, 0.0, 0.5, 1.5, -1.0, 0.0, 0.3, 0.0];
        let bare = [3.0 * G, 0.0, 3.0 * G, 0.0, 0.5, -1.0, -1.0, 0.0, 0.19, 0.3];
        assert_eq!(answer.values().len(), 20);
        for (number, (&value, expected)) in answer.values().iter().zip([loaded, bare].concat()).enumerate() {
            assert_near(number, value, expected, 0.005 + 0.002 * expected.abs());
        }
        let misplaced = Sensor::new(SensorKind::AxisPosition, crate_);
        assert_refused(run.sim.query(.., &Query::sensors([misplaced])), "it needs a subject of another sort");
    }
}
