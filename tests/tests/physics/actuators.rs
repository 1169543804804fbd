//! Actuators that share an axis, and actuators and sensors that only keep their places.

use crate::prelude::*;

#[test]
fn commands_of_one_kind_add_up_and_idle_actuators_and_blank_sensors_keep_their_places() {
    let mut scene = weightless();
    let [first, second] = [0.0, 5.0].map(|x| {
        let wheel = scene.add_body(lump(x * Vec3::X, 1.0, 2.0));
        scene.add_joint(Joint::revolute(None, wheel, Vec3::Z).articulated(true))
    });
    scene.actuators = vec![
        Actuator::effort(first).gear(2.0),
        Actuator::idle().name("muscle").range(0.0, 1.0),
        Actuator::effort(second),
        Actuator::effort(first).gear(-3.0).range(-1.0, 1.0),
    ];
    scene.sensors = vec![Sensor::blank(7), Sensor::new(SensorKind::AxisVelocity, second), Sensor::blank(1)];
    assert_eq!(Scene::from_toml(&scene.to_toml().unwrap()).unwrap(), scene);
    let mut placed = Scene::new();
    placed.add_assembly("copy", &scene, Vec3::ZERO, Quat::IDENTITY).unwrap();
    assert_eq!((placed.actuators.len(), placed.sensors.len()), (4, 3));
    placed.validate().unwrap();

    let mut run = ARRANGEMENTS[0].start(&scene);
    // The second call replaces the first, and does not add to it.
    (0..2).for_each(|_| run.sim.set_actions(.., vec![5.0, 1.0, 8.0, 4.0]).unwrap());
    run.seconds(1.0);
    assert_near("the shared axis", run.axis(first).velocity, (2.0 * 5.0 - 3.0) / 2.0, 1e-3);
    let readings = run.sim.query(0, &Query::sensors(&scene.sensors)).unwrap();
    assert_eq!(
        Vec::from_iter(readings.values().iter().map(|value| value.round())),
        [0., 0., 0., 0., 0., 0., 0., 4., 0.]
    );
}
