//! Water and syrup flow as the closed forms and the experiments say.

use crate::prelude::*;
use std::f32::consts::PI;

/// An empty tank whose walls do not rub.
fn channel(system: ParticleSystem, size: Vec3) -> (Scene, ParticleSystemHandle) {
    let mut scene = Scene::new();
    for wall in catalogue::tank(size) {
        scene.add_collider(slippery(wall));
    }
    let system = scene.add_particle_system(system);
    (scene, system)
}

#[test]
fn a_tank_sloshes_with_the_period_of_its_first_wave_and_keeps_it() {
    for (width, depth, spacing) in
        length(vec![(0.6, 0.2, 0.02)], vec![(0.6, 0.2, 0.02), (0.21, 0.06, 0.006), (3.0, 1.5, 0.1)])
    {
        let (wave, size) = (PI / width, vec3(width, depth, 4.0 * spacing));
        let frequency = (G * wave * (wave * depth).tanh()).sqrt();
        let (mut scene, system) = channel(ParticleSystem::with_spacing(spacing), size);
        let water = block(&mut scene, ParticleSet::fluid(system), Vec3::ZERO, size);
        let flow = |at: Vec3| {
            let (x, y) = (wave * at.x, wave * at.y);
            vec3(x.sin() * y.cosh(), -x.cos() * y.sinh(), 0.0) * (0.125 * frequency / wave / (wave * depth).cosh())
        };
        let set = scene.particle_set_mut(water).unwrap();
        set.velocities = set.points.iter().copied().map(flow).collect();
        let (mut run, period) = (WIDE.start(&scene), 2.0 * PI / frequency);
        let mut offset = || mean(&run.particles_after(1.0 / 60.0, water), |own| own.position).x - 0.5 * width;
        let offsets = Vec::from_iter((0..(90.0 * period) as usize).map(|_| offset()));
        let rise = (1..offsets.len()).find(|&at| offsets[at - 1] < 0.0 && offsets[at] >= 0.0).unwrap();
        let time = (rise as f32 + offsets[rise - 1] / (offsets[rise - 1] - offsets[rise])) / 60.0;
        assert_near(("the period", width), time, period, 0.04 * period);
        let [first, second] = [&offsets[..rise], &offsets[rise..]].map(|part| part.iter().copied().fold(0.0, f32::max));
        assert_near(("the wave kept", width), second / first, 1.0, 0.4);
    }
}

/// Torricelli's speed, in a jet that narrows to Kirchhoff's share of a slot: pi / (pi + 2).
#[test]
fn water_leaves_a_slot_in_a_tank_at_torricellis_rate() {
    for scale in length(vec![1.0], vec![1.0, 0.4, 5.0]) {
        let (size, slot, spacing) = (scale * vec3(0.3, 0.3, 0.04), 0.06 * scale, 0.01 * scale);
        let mut scene = Scene::new();
        for wall in catalogue::tank(size).into_iter().skip(1) {
            scene.add_collider(slippery(wall));
        }
        for side in [-1.0, 1.0] {
            let middle = vec3(0.5 * size.x + side * (0.5 * slot + size.x), -0.05 * spacing, 0.0);
            scene.add_collider(slippery(Collider::cuboid(size.x, 0.05 * spacing, size.x).position(middle)));
        }
        let system = scene.add_particle_system(ParticleSystem::with_spacing(spacing));
        let water = block(&mut scene, ParticleSet::fluid(system), Vec3::ZERO, size);
        let (mut run, steps) = (WIDE.start(&with_every_shape(&scene)), (15.0 * scale.sqrt()).round());
        let [before, after] = [(); 2].map(|()| {
            let within =
                run.particles_after(steps / 60.0, water).into_iter().filter(|own| own.position.y > 0.0).count();
            (within as f32 * spacing.powi(3) / (size.x * size.z)).sqrt()
        });
        let coefficient = (before - after) / (slot / size.x * (0.5 * G).sqrt() * steps / 60.0);
        assert_near(("the coefficient", scale), coefficient, PI / (PI + 2.0), 0.06);
    }
}

/// Times, in units of sqrt(width / 2 g), and the front's distances, in widths, for a column 2.25 inches wide: Martin
/// and Moyce (1952), figure 3, as the PySPH project read it.
const FRONT: [(f32, f32); 6] =
    [(0.832, 1.217), (1.219, 1.474), (1.997, 2.292), (2.547, 2.995), (3.345, 4.134), (4.034, 4.944)];

/// The front of their column at the start and after each step, and the steps in a unit of their time.
fn collapse(settings: Settings) -> (Vec<f32>, f32) {
    let real_water = ParticleMaterial::default().viscosity(1e-6).surface_tension(0.072);
    let (width, spacing) = (0.05715, 0.05715 / length(10.0, 20.0));
    let (mut scene, system, pond) =
        pool(ParticleSystem::with_spacing(spacing).material(real_water), vec3(8.0 * width, spacing, 0.8 * width));
    scene.remove_particle_set(pond).unwrap();
    let (time_step, steps_a_unit) = (settings.time_step, (width / (2.0 * G)).sqrt() / settings.time_step);
    scene.settings = settings;
    let water = block(&mut scene, ParticleSet::fluid(system), Vec3::ZERO, width * vec3(1.0, 2.0, 0.8));
    let mut run = WIDE.start(&scene);
    let mut front =
        |seconds| (most(&run.particles_after(seconds, water), |own| own.position.x) + 0.5 * spacing) / width;
    ((0..(4.1 * steps_a_unit) as u32 + 2).map(|step| front(step.min(1) as f32 * time_step)).collect(), steps_a_unit)
}

fn between(fronts: &[f32], steps: f32) -> f32 {
    fronts[steps as usize] * (1.0 - steps.fract()) + fronts[steps as usize + 1] * steps.fract()
}

#[test]
fn a_column_collapses_as_martin_and_moyce_measured() {
    let (fronts, steps_a_unit) = collapse(Settings::default().time_step(1e-3).substeps(1));
    for (time, front) in FRONT {
        assert_near(time, between(&fronts, time * steps_a_unit), front, 0.15 * front);
    }
}

/// Their column stood behind a membrane, and ours is free at once. So the clocks are set to agree where the front has gone
/// half a width.
#[test]
fn at_the_default_step_the_front_keeps_pace_with_theirs() {
    let (fronts, steps_a_unit) = collapse(Settings::default());
    let (time, mark) = FRONT[1];
    let passed = fronts.iter().position(|&front| front > mark).unwrap();
    let delay = time * steps_a_unit - (passed as f32 - (fronts[passed] - mark) / (fronts[passed] - fronts[passed - 1]));
    for (time, front) in FRONT {
        assert_near(time, between(&fronts, time * steps_a_unit - delay), front, 0.08 * front);
    }
}

/// A plug of syrup, so many gaps long, between upright plates. The second plate is on the body.
fn plug(mut scene: Scene, gap: f32, viscosity: f32, gaps: f32) -> (Run, BodyHandle, ParticleSetHandle) {
    scene.add_collider(Collider::new(Shape::Plane { normal: Vec3::X }).position(-0.5 * gap * Vec3::X));
    let plate =
        scene.add_body(Body::kinematic().position(gap * Vec3::X).collider(Collider::cuboid(0.5 * gap, 99.0, gap)));
    for side in [Vec3::Z, Vec3::NEG_Z] {
        scene.add_collider(slippery(Collider::new(Shape::Plane { normal: side }).position(-0.25 * gap * side)));
    }
    let syrup = ParticleSystem::with_spacing(gap / 8.0).material(ParticleMaterial::default().viscosity(viscosity));
    let (system, size) = (scene.add_particle_system(syrup), gap * vec3(1.0, gaps, 0.5));
    let set = block(&mut scene, ParticleSet::fluid(system), -0.5 * size, size);
    (WIDE.start(&with_every_shape(&scene)), plate, set)
}

/// From rest, the mean speed between plates rises to g h² / 12 v. These are the first terms of its series.
fn poiseuille_speed(gap: f32, viscosity: f32, time: f32) -> f32 {
    let rate = viscosity * (PI / gap).powi(2);
    G * gap * gap / (12.0 * viscosity) * (1.0 - 96.0 / PI.powi(4) * (-time * rate).exp())
}

#[test]
fn syrup_between_plates_starts_to_sink_as_poiseuille_flow_does() {
    for (gap, viscosity) in [(0.1, 0.01), (0.06, 0.03)] {
        let (mut run, _, set) = plug(Scene::new(), gap, viscosity, 6.0);
        let speed = -mean(&run.particles_after(0.1, set), |particle| particle.velocity).y;
        let expected = poiseuille_speed(gap, viscosity, 0.1);
        assert_near(("the speed", gap), speed, expected, 0.1 * expected);
    }
}

/// The ends of a short plug leave a film behind, which the closed form lacks.
#[test]
fn syrup_sinks_between_plates_as_poiseuille_flow_does() {
    let cases = [(0.1, 0.01, 6.0, 0.2), (0.06, 0.015, 16.0, 0.1)];
    for (gap, viscosity, gaps, share) in length(cases[..1].to_vec(), cases.to_vec()) {
        let (mut run, _, set) = plug(Scene::new(), gap, viscosity, gaps);
        for (seconds, time, share) in [(0.1, 0.1, 0.1), (0.5, 0.6, share)] {
            let speed = -mean(&run.particles_after(seconds, set), |particle| particle.velocity).y;
            let expected = poiseuille_speed(gap, viscosity, time);
            assert_near(("the speed", gap, time), speed, expected, share * expected);
        }
    }
}

/// Couette flow is linear, and drags on each plate by the viscosity times its slope.
#[test]
fn a_moving_plate_drags_syrup_along_and_feels_it() {
    let (gap, viscosity, speed) = (0.08, 0.01, 0.05);
    let (mut run, plate, set) = plug(weightless(), gap, viscosity, 8.0);
    run.sim.observe(Observation::Contacts).unwrap();
    run.sim.set_linear_velocity(.., plate, speed * Vec3::Y).unwrap();
    let particles = run.particles_after(0.4, set);
    for own in particles.iter().filter(|own| own.position.y.abs() < gap) {
        assert_near("the speed", own.velocity.y, speed * (0.5 + own.position.x / gap), 0.1 * speed);
    }
    let drag = 1000.0 * viscosity * speed / gap * (8.0 * gap * 0.5 * gap);
    assert_near(
        "the drag",
        -run.sim.query(0, &Query::particle_forces(plate)).unwrap().values()[0].force.y,
        drag,
        0.15 * drag,
    );
}
