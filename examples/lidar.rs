//! Rolls a ball among rocks on a terrain in 256 environments, and scans the ground around each ball.

use tumble::glam::{Vec2, Vec3, vec3};
use tumble::{Body, Collider, Gpu, Probes, Query, Scene, Simulation, catalogue};

fn main() -> Result<(), tumble::Error> {
    let mut scene = Scene::new();
    scene.add_collider(Collider::new(catalogue::terrain(120, 0.5)?));
    let rock = Collider::new(catalogue::faceted_ball(12, 0.6)?);
    for x in [2., 4., 6.] {
        scene.add_body(Body::dynamic().position(vec3(x, 2., 1.)).collider(rock.clone()));
    }
    let ball = scene.add_body(Body::dynamic().position(vec3(3., 2., -1.)).collider(Collider::ball(0.3)));

    let mut sim = Simulation::new(&Gpu::new()?, &scene, 256)?;
    sim.set_linear_velocity(.., ball, Vec::from_iter((0..256).map(|env| Vec2::from_angle(env as f32).extend(0.))))?;
    sim.step(90)?;

    let (columns, above) = (48, 3.);
    let rays = Probes::height_scan([columns, 16], Vec2::new(0.2, 0.4), 10.).on(ball).upright(Vec3::Y);
    let hits = sim.query(.., &Query::ray_hits(rays.posed(above * Vec3::Y, Default::default())))?;
    println!("Around the ball of environment 17, ground from low (.) to high (@), and rocks (o):");
    for row in hits.env(17)?.chunks(columns) {
        let shade = |hit: &Option<tumble::RayHit>| match hit {
            Some(hit) if hit.body.is_some() => 'o',
            Some(hit) => b".:-=+*#@"[((4. * (hit.point.y + 1.)) as usize).min(7)] as char,
            None => ' ',
        };
        println!("{}", String::from_iter(row.iter().map(shade)));
    }
    Ok(())
}
