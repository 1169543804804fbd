//! The slowest frames of a prepared level, in which everything happens for the first time and 20 bodies become 2,000.
//!
//! `cargo bench --bench frames`. For cold caches, set `MESA_SHADER_CACHE_DISABLE=true` and an empty `TUMBLE_CACHE_DIR`.

use std::time::Instant;
use tumble::glam::{Quat, Vec3, vec3};
use tumble::{
    Body, BodyHandle, BodyKind, Cast, Character, Collider, ColliderHandle, Compound, Error, Gpu, Joint, Motor,
};
use tumble::{Needs, Probes, Query, Ray, Scene, Shape, Sheave, Simulation, Volume, catalogue, wgpu};

const BODIES: usize = 2000;
/// The frames between two things that happen.
const PAUSE: usize = 8;

type Happening = (String, Box<dyn Fn(&mut Simulation) -> Result<(), Error>>);

fn happening(name: &str, act: impl Fn(&mut Simulation) -> Result<(), Error> + 'static) -> Happening {
    (name.into(), Box::new(act))
}

fn cube() -> Collider {
    Collider::cuboid(0.25, 0.25, 0.25)
}

/// Just above a place of its own on the ground.
fn placed(number: usize, body: Body) -> Body {
    body.position(vec3(1.5 * (number % 50) as f32 - 37.0, 0.6, 1.5 * (number / 50) as f32 - 30.0))
}

fn prefabs() -> Result<Vec<(&'static str, Body)>, Error> {
    let (of, ball) = (|collider| Body::dynamic().collider(collider), || Collider::ball(0.25));
    let pair = Compound::new([-0.2, 0.2].map(|x| (ball().shape, x * Vec3::X, Quat::IDENTITY)))?;
    Ok(vec![
        ("ball", of(ball())),
        ("capsule", of(Collider::capsule(0.2, 0.2))),
        ("cylinder", of(Collider::cylinder(0.2, 0.3))),
        ("cone", of(Collider::cone(0.3, 0.3))),
        ("ellipsoid", of(Collider::ellipsoid(0.3, 0.2, 0.25))),
        ("hull", of(Collider::new(catalogue::faceted_ball(24, 0.3)?))),
        ("compound", of(Collider::new(pair))),
        ("height field", Body::fixed().collider(Collider::new(catalogue::terrain(4, 0.2)?))),
        ("bouncy ball", of(ball().restitution(0.7).rolling_resistance(0.01))),
        ("conveyor", of(cube().surface_velocity(Vec3::X))),
        ("sensor", of(cube()).collider(ball().sensor(true))),
        ("bullet", of(ball()).ccd(true)),
        ("character", of(Collider::capsule(0.3, 0.3)).character(Character::new())),
    ])
}

fn joints(a: BodyHandle, b: BodyHandle) -> [Joint; 11] {
    [
        Joint::fixed(a, b).break_force(1e5),
        Joint::revolute(a, b, Vec3::X).motor(Motor::velocity(0.0, 1.0)),
        Joint::prismatic(a, b, Vec3::X).limits(-1.0, 1.0),
        Joint::spherical(a, b).cone(1.0),
        Joint::universal(a, b, Vec3::X, Vec3::Y),
        Joint::cylindrical(a, b, Vec3::X),
        Joint::distance(a, b, 1.5),
        Joint::rope(a, b, 2.0),
        Joint::spring(a, b, 1.5, 100.0, 1.0),
        Joint::six_axis(a, b, [true, true, true, true, false, false]),
        Joint::cable(a, b, 200.0).over(Sheave::on(None).position(9.0 * Vec3::Y)),
    ]
}

fn setters(body: BodyHandle, collider: ColliderHandle) -> Vec<Happening> {
    macro_rules! calls {
        ($($name:ident($($argument:expr),*)),* $(,)?) => {
            vec![$(happening(stringify!($name), move |sim| sim.$name(.., $($argument),*))),*]
        };
    }
    calls![
        set_friction(collider, 0.2),
        set_restitution(collider, 0.2),
        set_density(collider, 500.0),
        set_half_extents(collider, vec3(0.2, 0.25, 0.3)),
        set_collider_enabled(collider, true),
        set_mass(body, 9.0),
        set_linear_damping(body, 0.1),
        set_gravity_scale(body, 0.9),
        set_kind(body, BodyKind::Dynamic),
        set_force(body, Vec3::X),
        apply_impulse(body, Vec3::Y),
        set_linear_velocity(body, Vec3::Y),
        set_enabled(body, true),
        set_gravity(-9.8 * Vec3::Y),
    ]
}

fn level() -> Result<(Scene, Needs, Vec<Happening>), Error> {
    let (mut scene, mut needs) = (catalogue::ground(), Needs::new().setters().room(BODIES, BODIES + 10, 20));
    let first = Vec::from_iter((0..20).map(|at| scene.add_body(placed(at, Body::dynamic().collider(cube())))));
    let mut all = setters(first[19], scene.colliders_of(first[19])?[0]);
    for (number, (name, body)) in prefabs()?.into_iter().enumerate() {
        needs = needs.body(body.clone());
        all.push(happening(name, move |sim| sim.add_body(.., placed(20 + number, body.clone())).map(drop)));
    }
    let mut jointed = scene.clone();
    for number in 0..11 {
        let joint = joints(first[number], first[number + 1])[number].clone();
        jointed.add_joint(joint.clone());
        all.push(happening(joint.kind.name(), move |sim| sim.add_joint(.., joint.clone()).map(drop)));
    }
    let (above, ball) = (5.0 * Vec3::Y, || Shape::Ball { radius: 0.3 });
    macro_rules! queries {
        ($($name:ident($($argument:expr),*)),* $(,)?) => {$(
            let query = Query::$name($($argument),*);
            needs = needs.query(&query);
            all.push(happening(stringify!($name), move |sim| sim.request(.., &query).map(drop)));
        )*};
    }
    queries![
        events(),
        contacts(),
        contact_forces(first[0]),
        ray_hits(Probes::new([Ray::new(above, Vec3::NEG_Y, 9.0)])),
        shape_hits(ball(), Probes::new([Cast::new(above, Quat::IDENTITY, Vec3::NEG_Y, 9.0)])),
        nearest_points(Probes::new([above]), 9.0),
        box_overlaps(Probes::new([Volume::cuboid(above, Quat::IDENTITY, Vec3::ONE)])),
        shape_overlaps(ball(), Probes::new([(above, Quat::IDENTITY)])),
    ];
    all.push(happening("remove_body", move |sim| sim.remove_body(first[18])));
    Ok((scene, needs.prefab(&jointed), all))
}

/// The edits whose cost follows the size of the scene.
fn edits_at_full_size(scene: &Scene) -> [Happening; 2] {
    let [a, b] = [15, 16].map(|at| Vec::from_iter(scene.bodies())[at].0);
    [
        happening("a joint among them all", move |sim| sim.add_joint(.., Joint::rope(a, b, 2.0)).map(drop)),
        happening("the removal of a jointed body", move |sim| sim.remove_body(a)),
    ]
}

fn median(times: &[(String, f64)]) -> f64 {
    let mut sorted = Vec::from_iter(times.iter().map(|own| own.1));
    sorted.sort_by(f64::total_cmp);
    sorted[sorted.len() / 2]
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (gpu, (scene, needs, happenings), started) = (Gpu::new()?, level()?, Instant::now());
    let late = edits_at_full_size(&scene);
    let mut sim = Simulation::builder(&scene, 1).needs(&needs).build(&gpu)?;
    let (compiled, mut times) = (gpu.pipelines_compiled(), Vec::new());
    println!("{compiled} kernels were ready after {:.1} s", started.elapsed().as_secs_f64());
    let mut frame = |name: &str, act: &dyn Fn(&mut Simulation) -> Result<(), Error>| {
        let (started, mut encoder) = (Instant::now(), gpu.device().create_command_encoder(&Default::default()));
        let mut recording = sim.record(&mut encoder)?;
        act(&mut recording).and_then(|()| recording.step(1))?;
        let events = recording.request(.., &Query::events())?;
        drop(recording);
        gpu.queue().submit([encoder.finish()]);
        gpu.device().poll(wgpu::PollType::wait_indefinitely())?;
        events.take()?;
        times.push((name.to_owned(), 1e3 * started.elapsed().as_secs_f64()));
        Ok::<_, Box<dyn std::error::Error>>(())
    };
    frame("the first frame", &|_| Ok(()))?;
    for (name, act) in &happenings {
        frame(name, act)?;
        (0..PAUSE).try_for_each(|_| frame(&format!("after {name}"), &|_| Ok(())))?;
    }
    for first in (32..BODIES).step_by(4) {
        let add =
            |sim: &mut Simulation, at| sim.add_body(.., placed(at + 1, Body::dynamic().collider(cube()))).map(drop);
        frame(&format!("growing to {}", first + 4), &|sim| (first..first + 4).try_for_each(|at| add(sim, at)))?;
    }
    for (name, act) in &late {
        frame(name, act)?;
        (0..PAUSE).try_for_each(|_| frame(&format!("after {name}"), &|_| Ok(())))?;
    }
    let state = sim.read()?;
    let is_sound = state.faults().next().is_none() && state.bodies(0)?.iter().all(|own| own.position.y > -0.01);
    if !is_sound || state.status(0)?.steps as usize != times.len() {
        return Err("the level has gone wrong".into());
    }
    let whole = median(&times);
    let around = |at: usize| median(&times[at.saturating_sub(10)..(at + 11).min(times.len())]);
    let mut ratios = Vec::from_iter((0..times.len()).map(|at| (times[at].1 / around(at), &times[at])));
    let slowest = times.iter().map(|own| own.1).fold(0.0, f64::max);
    println!("{} frames; {} kernels compiled in them", times.len(), gpu.pipelines_compiled() - compiled);
    println!("median {whole:.2} ms; slowest {slowest:.2} ms, or {:.2} times that", slowest / whole);
    ratios.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (ratio, (name, time)) in &ratios[..6] {
        println!("{ratio:5.2} times the median of the 21 frames around it: {time:6.2} ms, {name}");
    }
    Ok(())
}
