//! A control loop. Each of 256 paddles, with its own ball and its own gravity, tries to keep the ball in the air.

use tumble::glam::{Quat, Vec3, vec3};
use tumble::{Body, Collider, EventKind, Gpu, Observation, Query, Scene, Simulation};

const ENVS: usize = 256;
/// Steps between actions.
const HOLD: u32 = 3;

fn main() -> Result<(), tumble::Error> {
    let mut scene = Scene::new();
    let pit = scene.add_collider(Collider::plane().position(-Vec3::Y).sensor(true));
    let paddle = scene.add_body(Body::kinematic().collider(Collider::cuboid(0.15, 0.02, 0.15).restitution(1.)));
    let rubber = Collider::ball(0.05).restitution(1.);
    let ball = scene.add_body(Body::dynamic().position(Vec3::Y).collider(rubber));

    let mut sim = Simulation::builder(&scene, ENVS).observe(Observation::Events).build(&Gpu::new()?)?;
    sim.set_gravity(.., Vec::from_iter((0..ENVS).map(|env| vec3(0.002 * env as f32, -9.81, 0.))))?;
    let (mut hits, mut drops) = (0, 0);
    for turn in 1..=400 {
        let state = sim.read()?;
        let mut poses = Vec::new();
        for env in 0..ENVS {
            let under_ball = state.body(env, ball)?.position.with_y(0.);
            poses.push((state.body(env, paddle)?.position.move_towards(under_ball, 0.05), Quat::IDENTITY));
        }
        sim.set_next_pose(.., paddle, poses, HOLD)?;
        sim.step(HOLD.into())?;

        let events = sim.query(.., &Query::events())?;
        let mut done = vec![false; ENVS];
        for (env, done) in done.iter_mut().enumerate() {
            for event in events.env(env)?.iter().filter(|event| event.kind == EventKind::Begin) {
                *done |= event.colliders.contains(&pit);
                hits += usize::from(event.bodies.contains(&Some(paddle)));
            }
            drops += usize::from(*done);
        }
        sim.reset(done)?;
        if turn % 100 == 0 {
            println!("after {} steps: {hits} hits, {drops} balls dropped", sim.steps());
        }
    }
    Ok(())
}
