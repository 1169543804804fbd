//! Bodies, a game's frames, a robot and particles on the browser's WebGPU, against closed forms. `cargo xtask browser` runs them.

use std::f32::consts::PI;
use tumble::glam::{Mat3, Vec3, vec3};
use tumble::{
    Actuator, Body, Collider, Error, Gpu, Joint, Motor, Needs, Observation, Query, Scene, Simulation, catalogue,
};
use wasm_bindgen::prelude::*;

const G: f32 = 9.81;

/// What was measured, its value, the right value, and how far apart they may be.
type Figure = (&'static str, f32, f32, f32);

/// Runs one check. Returns a line for each figure, which starts with "passed" or "failed".
#[wasm_bindgen]
pub async fn check(name: &str) -> Result<Vec<String>, JsError> {
    let (.., gpu) = crate::open().await?;
    let figures = match name {
        "bodies" => bodies(&gpu).await?,
        "frames" => frames(&gpu).await?,
        "robot" => robot(&gpu).await?,
        "particles" => particles(&gpu).await?,
        _ => return Err(JsError::new("there is no such check")),
    };
    let line = |(what, value, right, tolerance): Figure| {
        let verdict = if (value - right).abs() <= tolerance { "passed" } else { "failed" };
        format!("{verdict} {name}: {what} is {value}; it should be {right} within {tolerance}")
    };
    Ok(figures.into_iter().map(line).collect())
}

/// It starts with too little room for contacts, so buffers grow and steps are replayed.
async fn bodies(gpu: &Gpu) -> Result<Vec<Figure>, Error> {
    let mut scene = catalogue::pyramid(3);
    let top = scene.bodies().count() - 1;
    let cube = Collider::cuboid(0.5, 0.5, 0.5);
    let slider =
        scene.add_body(Body::dynamic().position(vec3(0., 0.5, 4.)).linear_velocity(3. * Vec3::X).collider(cube));
    let faller = scene.add_body(Body::dynamic().position(vec3(0., 50., -4.)));
    let mut sim = Simulation::builder(&scene, 3).contact_capacity(1).observe(Observation::Events).build(gpu)?;
    sim.step(30)?;
    let is_refused = matches!(sim.read(), Err(Error::WouldWait(_)));
    sim.wait_async().await?;
    sim.set_friction(2, .., 1.0)?;
    sim.reset(1..3)?;
    sim.step(60)?;
    let state = sim.read_async().await?;
    sim.reset(0)?;
    sim.step(60)?;
    let repeats = sim.read_async().await?.bodies(0)? == state.bodies(1)?;
    sim.remove_body(slider)?;
    let late =
        sim.add_body(.., Body::dynamic().position(vec3(9., 0.6, 0.)).collider(Collider::cuboid(0.5, 0.5, 0.5)))?;
    sim.step(30)?;
    let landed = sim.read_async().await?.body(0, late)?.position.y;
    Ok(vec![
        ("the top of a pyramid", state.bodies(0)?[top].position.y, 2.5, 0.01),
        ("the speed of a fall", -state.body(0, faller)?.linear_velocity.y, 1.5 * G, 1e-3),
        ("the length of a slide", state.body(1, slider)?.position.x, 9.0 / G, 0.02),
        ("that with twice the friction", state.body(2, slider)?.position.x, 4.5 / G, 0.02),
        ("the height of a body that was added", landed, 0.5, 0.01),
        ("whether a run repeats to the bit", repeats.into(), 1.0, 0.0),
        ("whether a blocking read is refused", is_refused.into(), 1.0, 0.0),
    ])
}

/// A ball is added in a recording, and falls. A ticket and a snapshot tell of it.
async fn frames(gpu: &Gpu) -> Result<Vec<Figure>, Error> {
    let (scene, ball) = (catalogue::ground(), Body::dynamic().position(9. * Vec3::Y).collider(Collider::ball(0.5)));
    let (needs, mut loaded) = (Needs::new().body(ball.clone()).room(1, 1, 0), 0.0);
    let builder = Simulation::builder(&scene, 1).needs(&needs).on_progress(|own| loaded = own.fraction());
    let (mut sim, compiled) = (builder.build_async(gpu).await?, gpu.pipelines_compiled());
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    let mut recording = sim.record(&mut encoder)?;
    let ball = recording.add_body(.., ball)?;
    let ticket = recording.step(30).and_then(|()| recording.request_state(..))?;
    drop(recording);
    gpu.queue().submit([encoder.finish()]);
    let saved = sim.snapshot_async(..).await?;
    sim.step(10)?;
    sim.wait_async().await?;
    sim.restore(&saved)?;
    let speeds =
        [ticket.take()?, sim.read_async().await?].map(|own| own.body(0, ball).map(|own| -own.linear_velocity.y));
    let [by_ticket, restored] = speeds;
    Ok(vec![
        ("the share that had loaded", loaded, 1.0, 0.0),
        ("the kernels that compiled later", (gpu.pipelines_compiled() - compiled) as f32, 0.0, 0.0),
        ("the speed by a ticket", by_ticket?, 0.5 * G, 1e-3),
        ("the speed after a restore", restored?, 0.5 * G, 1e-3),
    ])
}

/// An arm of two links. Its shoulder is a servo that turns about the vertical, and its forearm hangs freely.
async fn robot(gpu: &Gpu) -> Result<Vec<Figure>, Error> {
    let mut scene = Scene::new();
    let link = |y| Body::dynamic().position(y * Vec3::Y).mass(1.0).inertia(Mat3::from_diagonal(Vec3::splat(0.1)));
    let (upper, fore) = (scene.add_body(link(0.0)), scene.add_body(link(-0.5)));
    let servo = Joint::revolute(None, upper, Vec3::Y).motor(Motor::position(0.0, 50.0, 6.0));
    let shoulder = scene.add_joint(servo.articulated(true));
    let elbow = scene.add_joint(Joint::revolute(upper, fore, Vec3::Z).child_anchor(0.5 * Vec3::Y).articulated(true));
    scene.actuators.push(Actuator::position(shoulder));
    let mut sim = Simulation::new(gpu, &scene, 2)?;
    sim.set_actions(.., [1.0, 0.0])?;
    sim.set_joint_position(1, elbow, 0.05)?;
    sim.step(80)?;
    let axes = sim.query_async(.., &Query::joint_states(..)).await?;
    let period = 2.0 * PI * (0.35 / (0.5 * G)).sqrt();
    Ok(vec![
        ("the servo's angle", axes.env(0)?[0].position, 1.0, 0.005),
        ("the swing", axes.env(1)?[1].position, 0.05 * (2.0 * PI * 80.0 / 60.0 / period).cos(), 0.002),
    ])
}

/// The demo's water, coarser and without its boxes, settles to the depth that its volume gives.
async fn particles(gpu: &Gpu) -> Result<Vec<Figure>, Error> {
    const SPACING: f32 = 0.1;
    let mut scene = crate::demo::scene(SPACING)?;
    let water = Vec::from_iter(scene.particle_sets().map(|(set, _)| set))[0];
    for body in Vec::from_iter(scene.bodies().map(|(body, _)| body)) {
        scene.body_mut(body)?.enabled = false;
    }
    let mut sim = Simulation::new(gpu, &scene, 1)?;
    sim.step(120)?;
    let answer = sim.query_async(0, &Query::particles(water)).await?;
    let (all, count) = (answer.values().iter().map(|own| own.position), answer.values().len() as f32);
    let (mean, depth) = (all.clone().sum::<Vec3>() / count, count * SPACING.powi(3) / (1.2 * 0.6));
    let escaped = all.filter(|at| at.min_element() < 0.0 || at.x > 1.2 || at.z > 0.6).count();
    Ok(vec![
        ("the mean height", mean.y, 0.5 * depth, 0.4 * SPACING),
        ("the mean place along the tank", mean.x, 0.6, 0.15),
        ("the number that left it", escaped as f32, 0.0, 0.0),
    ])
}
