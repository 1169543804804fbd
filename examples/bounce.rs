//! Drops a ball in 4,096 environments, and follows one of them.

use tumble::{Body, Collider, Gpu, Scene, Simulation, glam::vec3};

fn main() -> Result<(), tumble::Error> {
    let mut scene = Scene::new();
    scene.add_collider(Collider::plane().restitution(0.7));
    let ball =
        scene.add_body(Body::dynamic().position(vec3(0., 3., 0.)).collider(Collider::ball(0.5).restitution(0.7)));

    let mut sim = Simulation::new(&Gpu::new()?, &scene, 4096)?;
    for _ in 0..30 {
        sim.step(6)?;
        let height = sim.read_envs(17)?.body(17, ball)?.position.y;
        println!("{height:5.2} m {:>1$}", "o", (height * 20.) as usize);
    }
    Ok(())
}
