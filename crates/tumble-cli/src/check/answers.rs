//! Scenarios with known answers, which between them use every feature of the shaders. Units are SI.

use super::trial::{G, Run, Trial};
use anyhow::Result;
use std::f32::consts::{E, PI};
use tumble::glam::{Quat, Vec3, vec3};
use tumble::{
    CollisionGroups, FrictionCone, FrictionModel, Integrator, Merge, Observation, Particle, Probes, Query, Ray,
};
use tumble::{Ik, Output, Reading, Scene, Shot, catalogue};

pub const BODIES: &str = include_str!("scenes/bodies.toml");
pub const OBSERVED: [Observation; 3] = [Observation::Contacts, Observation::Events, Observation::Accelerations];

pub fn bodies(trial: &mut Trial) -> Result<()> {
    let mut run = trial.start(&Scene::from_toml(BODIES)?, &OBSERVED)?;
    run.seconds(1.0)?;
    let speed = |body| anyhow::Ok(run.body(body)?.linear_velocity);
    trial.near("speed of free fall", speed("stone")?.y, -G, 1e-3);
    trial.near("slide under friction", run.body("slider")?.position.x, 16.0 / G, 0.02);
    trial.near("speed once a ball rolls", speed("roller")?.x, 2.5, 0.02);
    trial.near("speed under rolling resistance", speed("resisted")?.x, 1.0 - 0.05 * G / 1.4, 0.02);
    trial.near("speed after a bounce", speed("bouncer")?.y, 1.0, 0.01);
    trial.near("speed under damping", speed("damped")?.x, 2.0 / E, 1e-3);
    trial.near("height along a locked axis", run.body("locked")?.position.y, 5.0, 1e-5);
    trial.near("speed of a dominant body", speed("dominant")?.x, 1.0, 1e-4);
    trial.near("speed with a priority and no friction", speed("skater")?.x, 2.0, 1e-3);
    trial.near("speed through an excluded body", speed("ghost")?.x, 1.0, 1e-4);
    trial.near("speed under a constant force", speed("pushed")?.x, 1.5, 1e-3);
    trial.near("speed on a conveyor", speed("parcel")?.x, 1.0, 0.01);
    trial.near("height of a capsule", run.body("log")?.position.y, 0.2, 3e-3);
    trial.near("height of a stack", run.body("top")?.position.y, 1.25, 5e-3);
    let spinner = run.body("spinner")?;
    let momentum = spinner.rotation * (vec3(2.0, 3.0, 4.0) * (spinner.rotation.inverse() * spinner.angular_velocity));
    trial.near("drift of angular momentum", momentum.distance(vec3(2.0, 12.0, 4.0)), 0.0, 0.03);
    let [tray, load] = [run.handle("tray")?, run.handle("load")?];
    trial.near("force of a tray on its load", run.first(Query::forces_between([(tray, load)]))?.y.abs(), 20.0 * G, 4.0);
    let imus = Query::imus(run.scene().imus.clone());
    trial.near("an IMU at rest", run.first(imus)?.acceleration.y, G, 0.05);
    trial.count("events of a sensor", run.all(Query::events())?.iter().filter(|event| event.is_sensor).count(), 2);
    let hit = run.first(Query::ray_hits(Probes::new([Ray::new(vec3(0.0, 3.0, 22.0), -Vec3::Y, 9.0)])))?;
    trial.near("length of a ray", hit.map_or(f32::NAN, |hit| hit.distance), 1.5, 5e-3);
    let points = Probes::new([vec3(0.0, 0.75, 22.0), vec3(0.0, 2.0, 22.0)]);
    trial.count("points inside bodies", run.all(Query::point_overlaps(points))?.len(), 1);
    trial.finish(&run)
}

pub fn shapes(trial: &mut Trial) -> Result<()> {
    let mut run = trial.start(&Scene::from_toml(include_str!("scenes/shapes.toml"))?, &[])?;
    run.sim.set_walk(.., run.handle("walker")?, Vec3::X)?;
    run.seconds(1.0)?;
    trial.near("height of a character on a step", run.body("walker")?.position.y, 0.5, 3e-3);
    for (what, body, height) in [
        ("height of a cylinder on a mesh", "cylinder", 0.3),
        ("height of a hull on a mesh", "hull", 0.0),
        ("height of a compound on a mesh", "dumbbell", 0.2),
        ("height of a cone on a height field", "cone", 1.3),
        ("height of an ellipsoid on a height field", "ellipsoid", 1.2),
    ] {
        trial.near(what, run.body(body)?.position.y, height, 3e-3);
    }
    trial.count("bullets through a thin wall", usize::from(run.body("bullet")?.position.x > 20.0), 0);
    trial.finish(&run)
}

/// Lets a pendulum of 1 m fall from the horizontal for a quarter of its period, and checks its speed at the bottom.
fn swing(trial: &mut Trial, run: &mut Run, tolerance: f32) -> Result<()> {
    // The complete elliptic integral for a swing of 90 degrees. The bob's own inertia adds a hundredth.
    let quarter = 1.854_074_7 * (1.01 / G).sqrt();
    run.seconds(quarter)?;
    let pendulum = run.axis("pendulum")?;
    trial.near("speed of a pendulum", -pendulum.velocity, (2.0 * G / 1.01).sqrt(), tolerance);
    trial.near("its angle after a quarter period", -pendulum.position, 0.5 * PI, 0.05);
    Ok(())
}

pub fn joints(trial: &mut Trial) -> Result<()> {
    let mut run = trial.start(&Scene::from_toml(include_str!("scenes/joints.toml"))?, &[Observation::JointForces])?;
    swing(trial, &mut run, 0.05)?;
    run.seconds(1.4)?;
    trial.near("speed of a motor", run.axis("drive")?.velocity, 2.0, 0.01);
    trial.near("speed through a gear", run.axis("driven")?.velocity, -1.0, 0.01);
    trial.near("position at a limit", run.axis("rail")?.position, -0.5, 2e-3);
    trial.near("speed at a speed limit", run.axis("governor")?.velocity, -0.25, 2e-3);
    trial.near("speed under a motor's least effort", run.axis("one way")?.velocity, -1.0, 0.01);
    trial.near("speed on a torque-speed curve", run.axis("weak")?.velocity, 6.0 * (1.0 - (-1f32).exp()), 0.02);
    trial.near("length of a rope", -run.body("hanger")?.position.y, 1.0, 2e-3);
    trial.near("force in the rope", run.first(Query::joint_forces(run.joint("rope")?))?.force.y, 2.0 * G, 0.1);
    trial.near("tension in two falls", -run.first(Query::joint_forces(run.joint("cable")?))?.force.y, G, 0.05);
    trial.near("length of a spring", -run.body("sprung")?.position.y, 1.0 + G / 100.0, 2e-3);
    trial.near("speed under thrust", run.body("rocket")?.linear_velocity.x, 6.0, 0.01);
    trial.near("height along a six-axis joint's locked row", run.body("floater")?.position.y, 0.0, 2e-3);
    trial.near("height at a ball joint's cone", run.body("swinger")?.position.y, -0.5f32.sin(), 5e-3);
    trial.count("overloaded welds that hold", run.first(Query::joints_enabled(run.joint("weld")?))?.into(), 0);
    trial.finish(&run)
}

pub fn trees(trial: &mut Trial) -> Result<()> {
    let mut run = trial.start(&Scene::from_toml(include_str!("scenes/trees.toml"))?, &[Observation::Contacts])?;
    run.sim.set_actions(.., vec![1.0; Run::ENVS])?;
    swing(trial, &mut run, 0.02)?;
    run.seconds(1.0)?;
    let servo = run.axis("servo")?.position;
    trial.near("sag of a servo", 1.0 - servo, 1.5 * G * servo.cos() / 1000.0, 2e-4);
    trial.near("height of a box on a link", run.body("box")?.position.y, -1.6, 3e-3);
    trial.near("force of the link on it", run.first(Query::contact_forces(run.handle("box")?))?.y, 2.0 * G, 0.2);
    trial.finish(&run)
}

pub fn media(trial: &mut Trial) -> Result<()> {
    let mut run = trial.start(&Scene::from_toml(include_str!("scenes/media.toml"))?, &[])?;
    run.seconds(3.0)?;
    // The air bears a little of each body too.
    trial.near("height of a raft", run.body("raft")?.position.y, 0.2 - 0.4 * 390.0 / 990.0, 5e-3);
    trial.near("terminal speed in water", -run.body("sinker")?.linear_velocity.y, (0.4 * G).sqrt(), 0.02);
    trial.near("terminal speed in air", -run.body("leaf")?.linear_velocity.y, (0.18 * G).sqrt(), 0.02);
    trial.near("speed with added mass", -run.body("laden")?.linear_velocity.y, 0.75 * G, 0.01);
    trial.finish(&run)
}

pub fn rest(trial: &mut Trial) -> Result<()> {
    let mut run = trial.start(&Scene::from_toml(include_str!("scenes/rest.toml"))?, &[])?;
    let [sleeper, rider] = [run.handle("sleeper")?, run.handle("rider")?];
    run.sim.set_merge(0, rider, Merge::off())?;
    run.seconds(2.0)?;
    trial.count("still columns that sleep", run.body("sleeper")?.is_asleep().into(), 1);
    trial.count("riders that have merged", run.body("rider")?.is_merged().into(), 1);
    trial.near("distance that one rides", run.body("rider")?.position.x, 1.0, 5e-3);
    run.sim.set_linear_velocity(.., sleeper, 4.0 * Vec3::Y)?;
    run.seconds(0.2)?;
    trial.near("speed of a sleeper that is thrown", run.body("sleeper")?.linear_velocity.y, 4.0 - 0.2 * G, 0.01);
    trial.finish(&run)
}

pub fn machines(trial: &mut Trial) -> Result<()> {
    let mut run = trial.start(&Scene::from_toml(include_str!("scenes/machines.toml"))?, &[])?;
    run.seconds(1.0)?;
    trial.near("a fall by leapfrog", -run.body("stone")?.position.y, 0.5 * G, 1e-4);
    trial.near("the fall of a body that starts asleep", run.body("sleeper")?.position.y, 0.0, 0.0);
    trial.near("speed of a link with added mass", -run.body("laden")?.linear_velocity.y, 0.25 * G, 0.01);
    trial.count("struck links that stay before a wall", (run.body("struck")?.position.x < 0.0).into(), 1);
    run.sim.put_to_sleep(.., run.handle("stone")?)?;
    run.seconds(0.1)?;
    trial.near("speed of a body that was put to sleep", run.body("stone")?.linear_velocity.y, 0.0, 0.0);
    trial.finish(&run)
}

pub fn picking(trial: &mut Trial) -> Result<()> {
    let mut run = trial.start(&Scene::from_toml(include_str!("scenes/picking.toml"))?, &[])?;
    let (object, lift, goal) = (run.handle("object")?, run.handle("lift")?, vec3(3.0, 1.1, 0.0));
    run.sim.set_variant(.., object, 1)?;
    run.sim.set_scale(.., object, 1.5)?;
    run.sim.set_body_color(.., object, Vec3::X)?;
    let found = run.sim.solve_ik(0, &Ik::position(lift, goal))?;
    trial.near("a slider's position by inverse kinematics", found[0].positions[0], 0.1, 1e-3);
    let efforts = run.all(Query::readings([Reading::bias_forces()]))?;
    trial.near("the bias forces of two bodies", efforts.iter().sum(), (2.0 + 108.0) * G, 0.1);
    run.sim.set_effector_pose(.., 0, (goal, Quat::IDENTITY))?;
    run.seconds(1.0)?;
    trial.near("the height of an end effector", run.body("lift")?.position.y, goal.y, 1e-3);
    let pixel = run.all(Query::images(Shot::new(0, [1, 1]).outputs([Output::Depth, Output::Rgb])))?;
    trial.near("the depth of a scaled variant at rest", f32::from_bits(pixel[0]), 1.7, 2e-3);
    let [red, green, ..] = pixel[1].to_le_bytes();
    trial.count("pixels of the colour that was set", usize::from(red / 2 > green), 1);
    trial.finish(&run)
}

pub fn planar(trial: &mut Trial) -> Result<()> {
    let mut scene = Scene::from_toml(include_str!("scenes/planar.toml"))?;
    scene.settings.friction_model = FrictionModel::Simplified;
    let mut run = trial.start(&scene, &[])?;
    run.seconds(1.0)?;
    trial.near("speed once a disc rolls, with simplified friction", run.body("disc")?.linear_velocity.x, 2.0, 0.02);
    trial.finish(&run)
}

/// The closed forms are those of the chapter "Computation" in MuJoCo's documentation.
fn soft(trial: &mut Trial, cone: FrictionCone, integrator: Integrator) -> Result<()> {
    let mut scene = Scene::from_toml(include_str!("scenes/soft.toml"))?;
    (scene.settings.cone, scene.settings.integrator) = (cone, integrator);
    let mut run = trial.start(&scene, &[Observation::JointForces])?;
    swing(trial, &mut run, 0.02)?;
    run.seconds(0.404)?;
    trial.near("sag of a soft contact", -1.8 - run.body("ball")?.position.y, 0.5 * G * 0.05 * 0.05, 2e-4);
    trial.near("speed once a ball rolls", run.body("slider")?.linear_velocity.x, 2.0 / 1.4, 0.03);
    trial.near("speed under a joint's friction and damping", run.axis("axle")?.velocity, 4.5 / E - 0.5, 0.01);
    trial.near(
        "force in a free-form hinge",
        run.first(Query::joint_forces(run.joint("hinge")?))?.force.y,
        2.0 * G,
        0.1,
    );
    // Stokes' drag on a ball as wide as the box of its inertia, 0.2 m.
    trial.near("terminal speed in viscous air", -run.body("mote")?.linear_velocity.y, 0.01 * G / (0.03 * PI), 0.01);
    trial.finish(&run)
}

pub fn pyramidal(trial: &mut Trial) -> Result<()> {
    soft(trial, FrictionCone::Pyramidal, Integrator::Implicit)
}

pub fn elliptic(trial: &mut Trial) -> Result<()> {
    soft(trial, FrictionCone::Elliptic, Integrator::Rk4)
}

fn mean(particles: &[Particle], of: impl Fn(&Particle) -> f32) -> f32 {
    particles.iter().map(of).sum::<f32>() / particles.len() as f32
}

fn lowest(particles: &[Particle]) -> f32 {
    particles.iter().map(|particle| particle.position.y).fold(f32::INFINITY, f32::min)
}

pub fn particles(trial: &mut Trial) -> Result<()> {
    let mut scene = Scene::from_toml(include_str!("scenes/particles.toml"))?;
    let tank = scene.bodies().map(|(tank, _)| tank).collect::<Vec<_>>()[0];
    for wall in catalogue::tank(vec3(0.3, 1.0, 0.3)) {
        scene.attach_collider(tank, wall.collision_groups(CollisionGroups::new(2, 2)))?;
    }
    let builder = trial.builder(&scene, 1).observe(Observation::Contacts).every_feature();
    let mut run = Run::of(builder.build(trial.gpu)?)?;
    run.sim.set_particle_forces(.., run.set("spark")?, 3.0 * Vec3::X)?;
    run.seconds(1.0)?;
    let water = run.particles("water")?;
    trial.near("mean height of still water", mean(&water, |particle| particle.position.y), 0.1, 4e-3);
    let weight = 0.125 * G * water.len() as f32;
    trial.near("its weight on the tank", -run.first(Query::particle_forces(tank))?.force.y, weight, 0.05 * weight);
    trial.near("speed of a falling drop", mean(&run.particles("drop")?, |particle| particle.velocity.y), -G, 0.02);
    trial.near("slide of a grain", mean(&run.particles("grain")?, |particle| particle.position.x), 4.0 / G, 0.02);
    trial.near("speed under a force", mean(&run.particles("spark")?, |particle| particle.velocity.x), 1.5, 0.01);
    trial.near("height of a towel on a table", lowest(&run.particles("towel")?), 0.025, 2e-3);
    trial.near("length of a curtain", -lowest(&run.particles("curtain")?), 0.5, 5e-3);
    trial.near("stretch of a soft bar", -lowest(&run.particles("bar")?) - 0.6, 1000.0 * G * 0.36 / 2e5, 2e-3);
    trial.near("live particles of a jet", run.particles("jet")?.len() as f32, 20.0, 1.0);
    run.sim.release_particles(.., run.set("curtain")?)?;
    run.seconds(0.5)?;
    trial.near(
        "speed of a released curtain",
        mean(&run.particles("curtain")?, |particle| particle.velocity.y),
        -G / 12.0,
        0.02,
    );
    trial.finish(&run)
}

/// More bodies than one workgroup solves.
pub fn pile(trial: &mut Trial) -> Result<()> {
    let scene = catalogue::pile(19);
    let mut sim = trial.builder(&scene, 1).build(trial.gpu)?;
    sim.step(60)?;
    let state = sim.read()?;
    let layer = |height: f32| ((height - 0.55) / 1.05).round();
    let errors = scene.bodies().map(|(handle, body)| {
        let place = body.position.with_y(0.5 + layer(body.position.y));
        state.body(0, handle).map(|now| now.position.distance(place))
    });
    let errors = errors.collect::<Result<Vec<_>, _>>()?;
    trial.near("furthest of 2,185 cubes from its place", errors.into_iter().fold(0.0, f32::max), 0.0, 0.03);
    Ok(())
}
