//! Finds the throw that leaves a brick nearest to a mark, by trying 1,024 at once. It reads back without blocking.

use tumble::glam::{Vec3, vec3};
use tumble::{Body, Collider, Gpu, Scene, Simulation};

const MARK: Vec3 = vec3(7., 0., 0.);

fn throw(env: usize) -> Vec3 {
    vec3(2. + 0.2 * (env % 32) as f32, 0.2 * (env / 32) as f32, 0.)
}

async fn search() -> Result<(), tumble::Error> {
    let mut scene = Scene::new();
    scene.add_collider(Collider::plane());
    scene.add_collider(Collider::cuboid(0.1, 1., 2.).position(vec3(3., 1., 0.)).name("wall"));
    let brick = scene.add_body(Body::dynamic().position(Vec3::Y).collider(Collider::cuboid(0.1, 0.03, 0.05)));

    let mut sim = Simulation::builder(&scene, 1024)
        .starting_state(|env, _, state| state.linear_velocity = throw(env))
        .build(&Gpu::new()?)?;
    sim.step(240)?;
    let state = sim.read_async().await?;

    let mut best = (f32::INFINITY, 0);
    for &env in state.envs() {
        let miss = state.body(env, brick)?.position.with_y(0.).distance(MARK);
        if miss < best.0 {
            best = (miss, env);
        }
    }
    println!("a throw at {:.1} m/s ends {:.3} m from the mark", throw(best.1), best.0);
    Ok(())
}

fn main() -> Result<(), tumble::Error> {
    pollster::block_on(search())
}
