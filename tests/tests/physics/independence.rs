//! Code that is compiled in for one environment leaves the bits of the others alone.

use crate::prelude::*;

struct Items {
    cube: BodyHandle,
    shape: ColliderHandle,
    ball_joint: JointHandle,
    hinge: JointHandle,
}

/// Cubes and balls that tumble, under a chain and beside an arm. It needs as few features as such a scene can.
fn plain(mut scene: Scene) -> (Scene, Items) {
    scene.add_collider(Collider::plane());
    let bodies = Vec::from_iter((0..8).map(|index| {
        let at = vec3(0.13 * (index % 3) as f32, 0.3 + 0.52 * index as f32, 0.07 * (index % 2) as f32);
        let shape = if index % 3 == 2 { Collider::ball(0.25) } else { cube(0.25) };
        scene.add_body(body_at(at, shape).angular_velocity(vec3(1.0, 0.3, -2.0)).linear_velocity(-2.0 * Vec3::Y))
    }));
    let [first, second, third, fourth] =
        [1.0, 1.6, 3.0, 4.0].map(|x| scene.add_body(body_at(vec3(x, 1.2, 0.1), cube(0.2))));
    let ball_joint = scene.add_joint(Joint::spherical(None, first).child_anchor(vec3(-0.4, 0.1, 0.1)));
    scene.add_joint(Joint::spherical(first, second).child_anchor(-0.3 * Vec3::X));
    let hinge = |body, axis| Joint::revolute(None, body, axis).child_anchor(1.1 * axis.cross(Vec3::Y));
    if scene.settings.contact_model == ContactModel::Rigid {
        scene.add_joint(hinge(third, Vec3::Z));
    }
    let hinge = scene.add_joint(hinge(fourth, Vec3::X).articulated(true));
    let shape = scene.colliders_of(bodies[0]).unwrap()[0];
    (scene, Items { cube: bodies[0], shape, ball_joint, hinge })
}

type Call = (&'static str, fn(&mut Simulation, &Items) -> Result<(), Error>);

/// Adds a body to environment 1, away from the others.
fn add(sim: &mut Simulation, body: Body, collider: Collider) -> Result<BodyHandle, Error> {
    let place = 9.0 + 2.0 * sim.groups()[0].scene().bodies().count() as f32;
    sim.add_body(1, body.position(vec3(place, 1.0, 0.0)).collider(collider))
}

fn add_shape(sim: &mut Simulation, collider: Collider) -> Result<(), Error> {
    add(sim, Body::dynamic(), collider).map(drop)
}

fn join(sim: &mut Simulation, joint: fn(BodyHandle) -> Joint) -> Result<(), Error> {
    let body = add(sim, Body::dynamic(), cube(0.2))?;
    sim.add_joint(1, joint(body)).map(drop)
}

/// Between them, these lists switch on each feature that a call can.
const SETTERS: [Call; 8] = [
    ("half_extents", |sim, own| sim.set_half_extents(1, own.shape, vec3(0.2, 0.25, 0.3))),
    ("damping", |sim, own| sim.set_linear_damping(1, own.cube, 0.5)),
    ("joint_damping", |sim, own| sim.set_joint_damping(1, own.ball_joint, 0.5)),
    ("joint_friction", |sim, own| sim.set_joint_friction(1, own.hinge, 0.5)),
    ("max_speed", |sim, own| sim.set_max_speed(1, own.hinge, 0.5)),
    ("min_effort", |sim, own| sim.set_min_effort(1, own.hinge, 0.5)),
    ("motor_dynamics", |sim, own| sim.set_motor_delay(1, own.hinge, 0.01)),
    ("sleep", |sim, own| sim.set_sleep(1, own.cube, Sleep::on())),
];
const RIGID_SETTERS: [Call; 6] = [
    ("restitution", |sim, own| sim.set_restitution(1, own.shape, 0.5)),
    ("rolling", |sim, own| sim.set_rolling_resistance(1, own.shape, 0.1)),
    ("surface_velocity", |sim, own| sim.set_surface_velocity(1, own.shape, Vec3::X)),
    ("ball_limits", |sim, own| sim.set_joint_limits(1, own.ball_joint, (-0.5, 0.5))),
    ("added_mass", |sim, own| sim.set_added_mass(1, own.cube, AddedMass::diagonal(Vec3::ONE, Vec3::ONE))),
    ("merge", |sim, own| sim.set_merge(1, own.cube, Merge::on())),
];
const SOFT_SETTERS: [Call; 1] = [("solimp", |sim, own| sim.set_solimp(1, own.shape, [0.9, 0.95, 0.001, 0.5, 3.0]))];
const ADDITIONS: [Call; 10] = [
    ("capsules", |sim, _| add_shape(sim, Collider::capsule(0.2, 0.1))),
    ("curves", |sim, _| add_shape(sim, Collider::cylinder(0.2, 0.1))),
    ("hulls", |sim, _| add_shape(sim, Collider::new(box_hull(Vec3::splat(0.2))))),
    ("compounds", |sim, _| add_shape(sim, Collider::new(cup()))),
    ("meshes", |sim, _| add(sim, Body::fixed(), box_mesh(Vec3::splat(0.2))).map(drop)),
    ("passive", |sim, _| add_shape(sim, cube(0.2).sensor(true).priority(1))),
    ("continuous", |sim, _| add(sim, Body::dynamic().force(Vec3::X).ccd(true), cube(0.2)).map(drop)),
    ("distances", |sim, _| join(sim, |body| Joint::rope(None, body, 100.0))),
    ("thrusters", |sim, _| join(sim, |body| Joint::thruster(body, Vec3::X, Vec3::ZERO))),
    ("six_axes", |sim, _| join(sim, |body| Joint::six_axis(None, body, [true; 6]))),
];
const RIGID_ADDITIONS: [Call; 2] = [
    ("factors", |sim, _| add(sim, Body::dynamic().linear_factor(Vec3::X).dominance(1), cube(0.2)).map(drop)),
    ("breakable", |sim, _| join(sim, |body| Joint::fixed(None, body).break_force(1.0))),
];
const SOFT_ADDITIONS: [Call; 1] = [("condim", |sim, _| add_shape(sim, cube(0.2).condim(6)))];

/// Makes all the calls while the bodies tumble, and compares environment 0 with a run that had none.
#[track_caller]
fn assert_independent(arrangement: Arrangement, scene: Scene, spare_slots: usize, calls: &[Call]) {
    let (scene, items) = plain(scene);
    let steps = |seconds: f32| (seconds / scene.settings.time_step) as u64;
    let future = |calls: &[Call]| {
        let mut sim = arrangement.builder(&scene, 2).spare_slots(spare_slots, spare_slots).build(gpu()).unwrap();
        sim.step(steps(0.3)).unwrap();
        calls.iter().for_each(|(name, call)| call(&mut sim, &items).expect(name));
        let state = sim.step(steps(0.7)).and_then(|()| sim.read()).unwrap();
        assert_eq!(state.faults().next(), None);
        bits(&state, 0)[..13 * scene.bodies().count()].to_vec()
    };
    assert!(future(calls) == future(&[]), "{arrangement:?}: {:?}", Vec::from_iter(calls.iter().map(|call| call.0)));
}

fn soft() -> Scene {
    soft_scene(FrictionCone::Pyramidal)
}

#[test]
fn a_setter_for_one_environment_leaves_the_others_alone() {
    for &arrangement in length(&ARRANGEMENTS[..1], &ARRANGEMENTS) {
        assert_independent(arrangement, Scene::new(), 0, &[&SETTERS[..], &RIGID_SETTERS].concat());
        assert_independent(arrangement, soft(), 0, &[&SETTERS[..], &SOFT_SETTERS].concat());
    }
}

/// Where every inertia is even, the kernels have equal and zero entries, by which a driver would regroup sums.
#[test]
fn so_does_the_first_uneven_inertia_among_loose_cubes() {
    let mut scene = Scene::new();
    scene.add_collider(Collider::plane());
    for index in 0..12 {
        let turn = Quat::from_scaled_axis(vec3(0.3, 0.7, -0.2) * index as f32);
        let at = vec3(0.03 * (index % 3) as f32, 0.3 + 0.4 * index as f32, 0.04 * (index % 2) as f32);
        scene.add_body(body_at(at, cube(0.1)).rotation(turn));
    }
    let shape = scene.colliders_of(nth_body(&scene, 1)).unwrap()[0];
    for arrangement in key_arrangements() {
        let [mut plain, mut changed] = [(); 2].map(|()| arrangement.start_batch(&scene, 2));
        changed.sim.set_half_extents(1, shape, vec3(0.1, 0.05, 0.2)).unwrap();
        assert_eq!(bits(&plain.seconds(2.0).0, 0), bits(&changed.seconds(2.0).0, 0));
    }
}

/// They take minutes to compile all together. In joint space, a step that is unrolled for a scene has no room for more.
#[test]
fn so_does_an_added_body_or_joint() {
    let (rigid, soft_calls) = ([&RIGID_ADDITIONS[..], &ADDITIONS].concat(), [&SOFT_ADDITIONS[..], &ADDITIONS].concat());
    let all = |calls: &[Call]| Vec::from_iter(calls.chunks(4).map(<[Call]>::to_vec));
    for arrangement in length(vec![ARRANGEMENTS[0]], vec![ARRANGEMENTS[0], ARRANGEMENTS[3]]) {
        for calls in length(vec![rigid[..3].to_vec()], all(&rigid)) {
            assert_independent(arrangement, Scene::new(), 0, &calls);
        }
        for calls in length(Vec::new(), all(&soft_calls)) {
            assert_independent(arrangement, soft(), 1, &calls);
        }
    }
}
