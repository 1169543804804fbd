//! Buoyancy, drag, lift and waves, against closed forms and against volumes that are counted point by point.

use crate::prelude::*;
use std::f32::consts::{PI, TAU};
use tumble::glam::{DVec3, Vec2, vec2};
use tumble::planar::{Body2d, Collider2d};

fn lake() -> Scene {
    Scene::with_settings(Settings::default().water(Water::new(0.0)))
}

/// So heavy that a step does not move it, and its velocity then tells the load on it.
fn gauge(position: Vec3, collider: Collider) -> Body {
    lump(position, 1e9, 1e9).center_of_mass(Vec3::ZERO).gravity_scale(0.0).collider(collider.collision(false))
}

fn load_on(state: &Moment, body: BodyHandle) -> (Vec3, Vec3) {
    (state.of(body).linear_velocity * 6e10, state.of(body).angular_velocity * 6e10)
}

/// The volume under y = 0 and its first moment about `position`, from a grid of vertical lines. `inside` is negative
/// within the shape, which must be convex and within 0.75 of its origin.
fn count_below(inside: &dyn Fn(DVec3) -> f64, position: Vec3, rotation: Quat) -> (f64, DVec3) {
    const LINES: usize = 160;
    let (back, cell) = (rotation.inverse().as_dquat(), 1.5 / LINES as f64);
    let (mut volume, mut moment) = (0.0, DVec3::ZERO);
    for index in 0..LINES * LINES {
        let [x, z] = [index % LINES, index / LINES].map(|place| (place as f64 + 0.5) * cell - 0.75);
        let outside = |y: f64| inside(back * DVec3::new(x, y, z));
        let narrow = |(low, high): (f64, f64), _| {
            let third = (high - low) / 3.0;
            if outside(low + third) < outside(high - third) { (low, high - third) } else { (low + third, high) }
        };
        let core = (0..30).fold((-1.0, 1.0), narrow).0;
        let halve = |(near, far): (f64, f64), _| {
            let middle = 0.5 * (near + far);
            if outside(middle) < 0.0 { (middle, far) } else { (near, middle) }
        };
        if outside(core) < 0.0 {
            let [low, high] = [-1.0, 1.0].map(|far| (0..20).fold((core, far), halve).0.min(-f64::from(position.y)));
            volume += (high - low) * cell * cell;
            moment += DVec3::new(x, 0.5 * (low + high), z) * (high - low) * cell * cell;
        }
    }
    (volume, moment)
}

#[test]
fn buoyancy_acts_at_the_centroid_of_what_is_under_water() {
    let half = vec3(0.5, 0.2, 0.3);
    let in_box = move |p: DVec3| (p.abs() - half.as_dvec3()).max_element();
    let across = |p: DVec3| p.x.hypot(p.z);
    let halves =
        [-0.25, 0.25].map(|x| (Shape::Cuboid { half_extents: vec3(0.25, 0.2, 0.3) }, x * Vec3::X, Quat::IDENTITY));
    let shapes: [(Collider, &dyn Fn(DVec3) -> f64); 9] = [
        (Collider::ball(0.4), &|p| p.length() - 0.4),
        (Collider::capsule(0.35, 0.25), &|p| (p - DVec3::Y * p.y.clamp(-0.35, 0.35)).length() - 0.25),
        (Collider::cylinder(0.4, 0.3), &|p| (across(p) - 0.3).max(p.y.abs() - 0.4)),
        (Collider::cone(0.4, 0.4), &|p| (across(p) - 0.5 * (0.4 - p.y)).max(-0.4 - p.y)),
        (Collider::ellipsoid(0.6, 0.2, 0.35), &|p| (p / DVec3::new(0.6, 0.2, 0.35)).length() - 1.0),
        (Collider::cuboid(half.x, half.y, half.z), &in_box),
        (Collider::new(box_hull(half)), &in_box),
        (box_mesh(half), &in_box),
        (Collider::new(Compound::new(halves).unwrap()), &in_box),
    ];
    let poses = [(0.1, vec3(0.7, 0.2, 0.4)), (-0.15, vec3(-1.1, 0.9, 0.6)), (-300.0, vec3(0.3, 2.0, 1.0))];
    let (mut scene, mut expected) = (lake(), Vec::new());
    for (collider, inside) in &shapes {
        for (height, turn) in poses {
            let (position, rotation) = (height * Vec3::Y, Quat::from_scaled_axis(turn));
            let body = gauge(position, collider.clone().drag(0.0)).rotation(rotation);
            expected.push((scene.add_body(body), collider.shape.name(), count_below(inside, position, rotation)));
        }
    }
    // Where the surface is square to the axis, or lies along it, the closed forms are simple.
    let exact = [
        (Collider::cylinder(0.4, 0.3), Quat::IDENTITY, 0.1, PI * 0.09 * 0.3),
        (
            Collider::cylinder(0.4, 0.3),
            Quat::from_rotation_z(PI / 2.0),
            0.15,
            0.8 * 0.09 * (PI / 3.0 - 0.75f32.sqrt() / 2.0),
        ),
        (Collider::cone(0.4, 0.4), Quat::from_rotation_z(PI), 0.0, PI * 0.04 * 0.4 / 3.0),
        (Collider::ball(0.4), Quat::from_rotation_z(1.0), 0.1, PI * 0.09 * (0.4 - 0.1)),
    ]
    .map(|(shape, turn, height, volume)| {
        (scene.add_body(gauge(height * Vec3::Y, shape.drag(0.0)).rotation(turn)), volume)
    });
    let dry = scene.add_body(gauge(Vec3::ZERO, cube(0.5).buoyancy(false)));
    for mut run in media_runs(&scene) {
        let state = run.steps(1);
        for &(body, name, (volume, moment)) in &expected {
            let (force, torque) = load_on(&state, body);
            assert_near(name, force.y / (1000.0 * G), volume as f32, 1e-3 * volume as f32);
            assert_near_vector(name, torque / (1000.0 * G), moment.as_vec3().cross(Vec3::Y), 4e-4 * volume as f32);
        }
        for (body, volume) in exact {
            assert_near("volume", load_on(&state, body).0.y / (1000.0 * G), volume, 2e-5 * volume);
        }
        assert_eq!(load_on(&state, dry).0, Vec3::ZERO);
    }
}

#[test]
fn a_slab_floats_at_its_draught_and_heaves_at_its_period() {
    let mut scene = lake();
    let slab = Collider::cuboid(0.5, 0.1, 0.5).density(500.0);
    let heaving = scene.add_body(body_at(0.03 * Vec3::Y, slab.clone().drag(0.0)));
    let settling = scene.add_body(body_at(vec3(5.0, 0.5, 0.0), slab.drag(200.0)));
    for mut run in media_runs(&scene) {
        let heights = Vec::from_iter((0..300).map(|_| run.steps(1).of(heaving).position.y));
        let falls = heights.windows(2).enumerate().filter(|(_, pair)| pair[0] > 0.0 && pair[1] <= 0.0);
        let times = Vec::from_iter(falls.map(|(step, pair)| (step as f32 + pair[0] / (pair[0] - pair[1])) / 60.0));
        assert_near("period", (times[times.len() - 1] - times[0]) / (times.len() - 1) as f32, 0.634, 0.02 * 0.634);
        assert_near("swing", heights[240..].iter().copied().fold(0.0, f32::max), 0.03, 1e-3);
        assert_near("draught", 0.1 - run.steps(0).of(settling).position.y, 0.1, 1e-3);
    }
}

#[test]
fn drag_and_lift_follow_the_flow_past_the_wet_surface() {
    let mut scene = weightless();
    scene.settings =
        scene.settings.water(Water::new(0.0).current(2.0 * Vec3::X)).air(Air::new(1.2).wind(10.0 * Vec3::Z));
    let (deep, pressure, attack) = (-5.0 * Vec3::Y, 0.5 * 1000.0 * 4.0, 0.2f32);
    let plate = Collider::cuboid(0.5, 1e-5, 1.0);
    let sheet = mesh_of(&[vec3(0.0, -1.0, 0.0), vec3(0.0, 0.0, 1.0), vec3(0.0, 1.0, 0.0)], &[[0, 1, 2]]);
    let cases = [
        (gauge(deep, Collider::ball(0.5).drag(0.47)), 0.47 * pressure * PI * 0.25 * Vec3::X),
        (gauge(deep, Collider::capsule(0.5, 0.2)), pressure * (0.4 + PI * 0.04) * Vec3::X),
        (gauge(deep, Collider::cone(0.5, 0.2)), pressure * 0.2 * Vec3::X),
        (gauge(deep, Collider::ellipsoid(0.9, 0.3, 0.2)), pressure * PI * 0.06 * Vec3::X),
        (gauge(deep, cube(0.5)).rotation(Quat::from_rotation_y(PI / 4.0)), pressure * 2f32.sqrt() * Vec3::X),
        (gauge(0.25 * Vec3::Y, cube(0.5)), vec3(0.25 * pressure, 0.0, 0.75 * 60.0)),
        (gauge(Vec3::ZERO, Collider::cylinder(0.5, 0.5)), vec3(0.5 * pressure, 0.0, 0.5 * 60.0)),
        (gauge(deep, plate.clone().drag(0.0).skin_drag(0.01)), 0.01 * pressure * 4.0 * Vec3::X),
        (
            gauge(deep, plate.drag(0.0).lift(TAU)).rotation(Quat::from_rotation_z(-attack)),
            TAU * attack.sin() * attack.cos() * pressure * 2.0 * Vec3::Y,
        ),
        (gauge(deep, sheet), pressure * Vec3::X),
    ]
    .map(|(body, force)| (scene.add_body(body), force));
    for mut run in media_runs(&scene) {
        let state = run.steps(1);
        for (body, force) in cases {
            assert_near_vector(body.index(), load_on(&state, body).0, force, 0.02 * force.length());
        }
    }
}

#[test]
fn water_is_set_for_each_environment() {
    let mut scene = lake();
    let buoy = scene.add_body(body_at(Vec3::ZERO, Collider::cuboid(0.5, 0.1, 0.5).density(400.0).drag(100.0)));
    let beach_ball = scene.add_body(body_at(vec3(0.0, 8.0, 9.0), Collider::ball(0.2).density(20.0)));
    for arrangement in key_arrangements() {
        let mut run = arrangement.start_batch(&with_media(&scene), 4);
        run.sim.set_water_level(1, 0.1).unwrap();
        run.sim.set_water_density(2, 800.0).unwrap();
        run.sim.set_current(3, 0.5 * Vec3::X).unwrap();
        run.sim.reset(..).unwrap();
        let state = run.seconds(8.0);
        for (env, height) in [(0, 0.02), (1, 0.12), (2, 0.0), (3, 0.02)] {
            assert_near("height", state.at(env, buoy).position.y, height, 1e-3);
        }
        assert_near("drift", state.at(3, buoy).linear_velocity.x, 0.5, 0.01);
        assert_near("a light ball that hits hard is not thrown", state.of(beach_ball).position.y, 0.17, 0.1);
        assert_refused(run.sim.set_water_density(0, -1.0), "water_density is -1.0");
    }
    let mut dry = key_arrangements()[0].start(&catalogue::pyramid(2));
    assert_refused(dry.sim.set_current(.., Vec3::X), "water is unset");
}

#[test]
fn a_small_float_rides_the_waves_and_a_long_one_does_not() {
    let (amplitude, wavelength) = (0.1, 20.0);
    let mut scene = Scene::with_settings(Settings::default().water(Water::new(0.0).waves(Waves::new(
        amplitude,
        wavelength,
        Vec3::X,
    ))));
    let (k, depth) = (TAU / wavelength, 3.0);
    let frequency = (G * k).sqrt();
    let riding = |x: f32, y: f32, collider: Collider| {
        let size = amplitude * (k * y).exp();
        let (sine, cosine) = (k * x).sin_cos();
        body_at(vec3(x, y + size * cosine, x), collider.collision(false))
            .linear_velocity(size * frequency * vec3(cosine, sine, 0.0))
    };
    let floats = [0.0, 5.0].map(|x| (scene.add_body(riding(x, 0.0, Collider::ball(0.1).density(500.0))), x, 0.0));
    let diver = (scene.add_body(riding(0.0, -depth, Collider::ball(0.1))), 0.0, -depth);
    let barge = scene.add_body(body_at(-9.0 * Vec3::Z, Collider::cuboid(10.0, 0.5, 2.0).density(500.0)));
    for mut run in media_runs(&scene) {
        for tick in 1..=16 {
            let state = run.seconds(0.5);
            for (body, _, y) in [floats[0], floats[1], diver] {
                let place = state.of(body).position;
                let expected = y + amplitude * (k * y).exp() * (k * place.x - frequency * 0.5 * tick as f32).cos();
                assert_near("height", place.y, expected, 0.1 * amplitude);
            }
            assert_near("a whole wave long", state.of(barge).position.y, 0.0, 0.1 * amplitude);
        }
    }
}

#[test]
fn a_balloon_rises_at_the_speed_of_its_drag() {
    let mut scene = Scene::with_settings(Settings::default().air(Air::new(1.2)));
    let balloon = scene.add_body(body_at(Vec3::ZERO, Collider::ball(0.5).density(0.8).drag(0.5)));
    let speed = (8.0 / 3.0 * 0.5 * G * (1.2 - 0.8) / (0.5 * 1.2)).sqrt();
    for mut run in media_runs(&scene) {
        assert_near("speed", run.seconds(4.0).of(balloon).linear_velocity.y, speed, 0.02 * speed);
    }
}

#[test]
fn a_lifeboat_rights_itself() {
    let scene = Scene::from_toml(include_str!("../../../examples/scenes/lifeboat.toml")).unwrap();
    for mut run in media_runs(&scene) {
        let mut up = |seconds| (run.seconds(seconds).of(nth_body(&scene, 0)).rotation * Vec3::Y).y;
        assert!(up(0.0) < -0.99);
        up(12.0);
        assert!((0..10).all(|_| up(0.5) > 0.95));
    }
}

#[test]
fn links_float_and_are_dragged() {
    let mut scene = Scene::with_settings(Settings::default().water(Water::new(0.0).current(Vec3::X)));
    let float = scene.add_body(body_at(-4.0 * Vec3::Y, Collider::ball(0.5).density(800.0)));
    let hinge = Joint::revolute(None, float, Vec3::Z).child_anchor(-2.0 * Vec3::Y).damping(2000.0);
    let hinge = scene.add_joint(hinge.articulated(true));
    let (lift, drag) = (200.0 * G * PI / 6.0, 500.0 * PI * 0.25);
    for mut run in key_runs(&scene) {
        run.seconds(15.0);
        assert_near("lean", run.axis(hinge).position, -(drag / lift).atan(), 0.006);
    }
}

#[test]
fn air_drags_the_box_of_the_same_inertia() {
    let (sides, turn) = (vec3(0.4, 0.2, 0.1), Quat::from_scaled_axis(vec3(0.4, 0.9, -0.3)));
    let (density, viscosity, speed) = (50.0, 0.5, vec3(1.0, 2.0, -3.0));
    let mut scene = weightless();
    scene.settings.air = Some(Air::new(density).viscosity(viscosity).wind(turn * speed).by_inertia(true));
    let shape = Collider::cuboid(0.2, 0.1, 0.05).density(1e8);
    let bodies = [Body::dynamic().rotation(turn).collider(shape.clone()), body_at(Vec3::Y, shape.rotation(turn))]
        .map(|body| scene.add_body(body));
    let areas = Vec3::splat(sides.element_product()) / sides;
    let force = turn * (speed * (PI * sides.element_sum() * viscosity + 0.5 * density * areas * speed.abs()));
    let state = key_arrangements()[0].start(&scene).steps(1);
    bodies.iter().for_each(|&body| {
        assert_near_vector("force", state.of(body).linear_velocity * 8e5 * 60.0, force, 1e-3 * force.length())
    });
}

#[test]
fn flat_shapes_float_by_their_areas() {
    let mut scene = Scene::planar();
    scene.settings.water = Some(Water::new(0.0).current(Vec3::X));
    let wedge = Collider2d::polygon(&[vec2(0.0, -0.5), vec2(0.5, 0.5), vec2(-0.5, 0.5)]).unwrap();
    let cases = [
        (Collider2d::ball(0.5), PI / 8.0, 0.5),
        (Collider2d::capsule(0.5, 0.25), 0.25 + PI / 32.0, 0.75),
        (Collider2d::rectangle(1.0, 0.25), 0.5, 0.25),
        (wedge, 0.125, 0.5),
    ]
    .map(|(shape, area, front)| {
        let body = Body2d::dynamic().center_of_mass(Vec2::ZERO).mass(1e9).inertia(1e9).gravity_scale(0.0);
        (scene.add_body(body.collider(shape.collision(false))), vec3(500.0 * front, 1000.0 * G * area, 0.0))
    });
    let state = key_arrangements()[0].start(&scene).steps(1);
    cases.iter().for_each(|&(body, force)| {
        assert_near_vector(body.index(), load_on(&state, body).0, force, 1e-3 * force.length())
    });
}
