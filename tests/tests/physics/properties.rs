//! Setting a property of a running simulation equals building the scene so.
//!
//! The running scene starts with as few features as it can, so a setter that forgot one would do nothing.

use crate::prelude::*;

/// The call, on one environment; and the same change to a scene.
struct Edit(&'static str, fn(&mut Simulation, usize) -> Result<(), Error>, fn(&mut Scene));

/// A value that differs from every default.
trait Trial {
    const VALUE: Self;
}

impl Trial for f32 {
    const VALUE: Self = 0.3;
}

impl Trial for bool {
    const VALUE: Self = false;
}

impl Trial for Vec3 {
    const VALUE: Self = vec3(0.6, 0.0, -0.3);
}

impl Trial for Damping {
    const VALUE: Self = Self::Rate(f32::VALUE);
}

impl<T: Trial> Trial for Option<T> {
    const VALUE: Self = Some(T::VALUE);
}

fn each_body(scene: &mut Scene, change: impl Fn(Body) -> Body) {
    for handle in Vec::from_iter(scene.bodies().map(|(handle, _)| handle)) {
        *scene.body_mut(handle).unwrap() = change(scene.body(handle).unwrap().clone());
    }
}

fn each_collider(scene: &mut Scene, change: impl Fn(Collider) -> Collider) {
    for handle in Vec::from_iter(scene.colliders().map(|(handle, ..)| handle)) {
        *scene.collider_mut(handle).unwrap() = change(scene.collider(handle).unwrap().clone());
    }
}

fn each_axis(scene: &mut Scene, change: impl Fn(JointAxis) -> JointAxis) {
    for handle in Vec::from_iter(scene.joints().map(|(handle, _)| handle)) {
        scene.joint_mut(handle).unwrap().axes.iter_mut().for_each(|axis| *axis = change(*axis));
    }
}

fn each_joint(scene: &mut Scene, change: impl Fn(Joint) -> Joint) {
    for handle in Vec::from_iter(scene.joints().filter(|(_, joint)| !joint.articulated).map(|(handle, _)| handle)) {
        *scene.joint_mut(handle).unwrap() = change(scene.joint(handle).unwrap().clone());
    }
}

fn each_pair(scene: &mut Scene, change: impl Fn(ContactPair) -> ContactPair) {
    scene.contact_pairs.iter_mut().for_each(|pair| *pair = change(pair.clone()));
}

fn each_system(scene: &mut Scene, change: impl Fn(ParticleSystem) -> ParticleSystem) {
    for handle in Vec::from_iter(scene.particle_systems().map(|(handle, _)| handle)) {
        *scene.particle_system_mut(handle).unwrap() = change(scene.particle_system(handle).unwrap().clone());
    }
}

fn each_emitter(scene: &mut Scene, change: impl Fn(Emitter) -> Emitter) {
    for handle in Vec::from_iter(scene.particle_sets().map(|(handle, _)| handle)) {
        let set = scene.particle_set_mut(handle).unwrap();
        set.emitter = set.emitter.map(&change);
    }
}

fn each_cloth(scene: &mut Scene, change: impl Fn(Cloth) -> Cloth) {
    each_kind(scene, |kind| if let ParticleKind::Cloth(own) = kind { change(own).into() } else { kind });
}

fn each_soft_body(scene: &mut Scene, change: impl Fn(SoftBody) -> SoftBody) {
    each_kind(scene, |kind| if let ParticleKind::Soft(own) = kind { change(own).into() } else { kind });
}

fn each_kind(scene: &mut Scene, change: impl Fn(ParticleKind) -> ParticleKind) {
    for handle in Vec::from_iter(scene.particle_sets().map(|(handle, _)| handle)) {
        let set = scene.particle_set_mut(handle).unwrap();
        set.kind = change(set.kind.clone());
    }
}

/// Every setter that a table of properties declares, so a new line there is tested here. After the table comes what it
/// describes, as [`edit`] takes it.
macro_rules! table_edits {
    ($table:ident, $each:ident $($part:tt)*) => {{
        let mut edits = Vec::new();
        macro_rules! line {
            ($doc:tt $field:ident: $type:tt $form:tt []) => {};
            ($doc:tt $field:ident: $type:tt $form:tt [$setter:ident($value:ty, $effect:ident, $packed:ident)]) => {
                edits.extend([edit!($setter(<$value>::VALUE) as Trial::VALUE, $each $($part)*.$field)]);
            };
        }
        tumble::$table!(line);
        edits
    }};
}

/// After `as` comes the value for the scene, if the call's does not convert into it.
macro_rules! edit {
    ($setter:ident($value:expr), $($place:tt)+) => {
        edit!($setter($value) as $value.into(), $($place)+)
    };
    ($setter:ident($value:expr) as $described:expr, settings $($path:tt)+) => {
        Edit(stringify!($setter), |sim, env| sim.$setter(env, $value), |scene| scene.settings$($path)+ = $described)
    };
    ($setter:ident($value:expr) as $described:expr, $each:ident $($path:tt)+) => {
        Edit(
            stringify!($setter),
            |sim, env| sim.$setter(env, .., $value),
            |scene| {
                $each(scene, |mut own| {
                    own$($path)+ = $described;
                    own
                })
            },
        )
    };
}

/// The setters of bodies, colliders and axes that are not of MuJoCo's model alone. `randomising.rs` has those of masses
/// and shapes.
fn common_edits() -> Vec<Edit> {
    let mut edits = vec![
        edit!(set_gravity(vec3(1.0, -4.0, 0.0)), settings.gravity),
        edit!(set_joint_limits((-0.1, 0.2)), each_axis.limits),
        edit!(set_min_effort(0.6), each_axis.motor.min_effort),
    ];
    edits.extend(table_edits!(body_properties, each_body));
    edits.extend(table_edits!(collider_properties, each_collider));
    edits.extend(table_edits!(axis_properties, each_axis));
    edits.extend(table_edits!(motor_properties, each_axis.motor));
    edits
}

/// A box that slides, a ball that falls and rolls, and an arm with a spring and a motor.
fn workbench(settings: Settings) -> Scene {
    let mut scene = Scene::with_settings(settings);
    scene.add_collider(Collider::plane());
    scene.add_body(body_at(0.1 * Vec3::Y, cube(0.1)).linear_velocity(2.0 * Vec3::X));
    let ball = body_at(vec3(0.0, 0.3, 2.0), Collider::ball(0.1)).linear_velocity(Vec3::X);
    scene.add_body(ball.angular_velocity(vec3(0.0, 8.0, -10.0)));
    let arm = scene.add_body(body_at(vec3(0.2, 2.0, 0.0), Collider::ball(0.05)));
    let hinge = Joint::revolute(None, arm, Vec3::Z).parent_anchor(2.0 * Vec3::Y).articulated(true);
    scene.add_joint(hinge.stiffness(1.0).motor(Motor::effort(0.4)));
    scene
}

/// The positions and velocities of an environment's bodies and particles.
fn motion(sim: &mut Simulation, scene: &Scene, env: usize) -> Vec<Vec3> {
    let of_body = |body: &BodyState| [body.position, body.linear_velocity, 0.1 * body.angular_velocity];
    let state = sim.read().unwrap();
    assert_eq!(state.faults().next(), None);
    let mut all = Vec::from_iter(state.bodies(env).unwrap().iter().flat_map(of_body));
    for (set, _) in scene.particle_sets() {
        let particles = sim.query(env, &Query::particles(set)).unwrap();
        all.extend(particles.values().iter().flat_map(|own| [own.position, own.velocity]));
    }
    all
}

fn difference(a: &[Vec3], b: &[Vec3]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
}

/// Some properties act only on a change of command.
fn command(sim: &mut Simulation, scene: &Scene) {
    if !scene.actuators.is_empty() {
        sim.set_actions(.., 1.0).unwrap();
    }
}

/// The two sides run different kernels, which round differently.
fn assert_equivalent(scene: &Scene, edits: &[Edit]) {
    let steps = (0.5 / scene.settings.time_step) as u64;
    let has_particles = scene.particle_sets().next().is_some();
    for arrangement in if has_particles { vec![WIDE] } else { length(vec![ARRANGEMENTS[0]], key_arrangements()) } {
        let mut run = arrangement.start_batch(scene, edits.len() + 1);
        for (env, Edit(name, call, _)) in edits.iter().enumerate() {
            call(&mut run.sim, env).unwrap_or_else(|error| panic!("{name}: {error}"));
        }
        run.sim.reset(..).unwrap();
        command(&mut run.sim, scene);
        run.steps(steps);
        let unchanged = motion(&mut run.sim, scene, edits.len());
        for (env, Edit(name, _, describe)) in edits.iter().enumerate() {
            let mut described = scene.clone();
            describe(&mut described);
            let mut built = arrangement.builder(&described, 1).every_feature().build(gpu()).unwrap();
            command(&mut built, scene);
            built.step(steps).unwrap();
            let own = motion(&mut run.sim, scene, env);
            let effect = difference(&own, &unchanged);
            assert!(effect > 1e-3, "{name} changes the motion by only {effect}");
            assert_near(name, difference(&own, &motion(&mut built, &described, 0)) / effect, 0.0, 0.01);
        }
    }
}

#[test]
fn in_the_rigid_model() {
    let mut edits = common_edits();
    edits.extend(table_edits!(water_properties, settings.water.as_mut().unwrap()));
    edits.extend(table_edits!(waves_properties, settings.water.as_mut().unwrap().waves.as_mut().unwrap()));
    edits.extend(table_edits!(air_properties, settings.air.as_mut().unwrap()));
    edits.push(edit!(set_wave_amplitude(0.0), settings.water.as_mut().unwrap().waves.as_mut().unwrap().amplitude));
    let water = Water::new(0.05).density(100.0).waves(Waves::new(0.03, 1.0, Vec3::X));
    let mut scene = workbench(Settings::default().water(water).air(Air::new(20.0)));
    // Bodies that stay denser than the water keep their contacts.
    each_body(&mut scene, |body| if body.position.y < 1.0 { body.mass(5.0) } else { body });
    assert_equivalent(&scene, &edits);
}

#[test]
fn in_mujocos_model() {
    let lacking = ["set_restitution", "set_rolling_resistance", "set_surface_velocity"];
    let mut edits = Vec::from_iter(common_edits().into_iter().filter(|edit| !lacking.contains(&edit.0)));
    edits.extend([
        edit!(set_solref([0.08, 0.4]), each_collider.softness.solref),
        edit!(set_solimp([0.2, 0.6, 0.05, 0.4, 3.0]), each_collider.softness.solimp),
        edit!(set_margin(0.01), each_collider.margin),
        edit!(set_spinning_friction(0.0), each_collider.spinning_friction),
        edit!(set_rolling_friction(0.01), each_collider.rolling_friction),
    ]);
    let mut scene = workbench(soft_scene(FrictionCone::Elliptic).settings);
    each_collider(&mut scene, |collider| collider.condim(6));
    assert_equivalent(&scene, &edits);
}

#[test]
fn for_the_softness_of_pairs_joints_limits_and_friction() {
    const SOLREF: [f32; 2] = [0.3, 0.7];
    const SOLIMP: [f32; 5] = [0.2, 0.6, 0.05, 0.4, 3.0];
    let edits = [
        edit!(set_pair_solref(SOLREF), each_pair.softness.solref),
        edit!(set_pair_solimp(SOLIMP), each_pair.softness.solimp),
        edit!(set_pair_margin(0.01), each_pair.margin),
        edit!(set_joint_solref(SOLREF), each_joint.softness.solref),
        edit!(set_joint_solimp(SOLIMP), each_joint.softness.solimp),
        edit!(set_limit_solref(SOLREF), each_axis.limit_softness.solref),
        edit!(set_limit_solimp(SOLIMP), each_axis.limit_softness.solimp),
        edit!(set_friction_solref(SOLREF), each_axis.friction_softness.solref),
        edit!(set_friction_solimp(SOLIMP), each_axis.friction_softness.solimp),
    ];
    let mut scene = soft_scene(FrictionCone::Elliptic);
    let floor = scene.add_collider(Collider::plane());
    let ball = scene.add_body(body_at(0.2 * Vec3::Y, Collider::ball(0.1)));
    let skin = scene.colliders().find(|(_, body, _)| *body == Some(ball)).unwrap().0;
    scene.contact_pairs.push(ContactPair::new(floor, skin));
    let [welded, stopped, braked] = [1.0, 2.0, 3.0].map(|z| scene.add_body(lump(vec3(0.0, 1.0, z), 1.0, 0.1)));
    scene.add_joint(Joint::fixed(None, welded));
    scene.add_joint(Joint::prismatic(None, stopped, Vec3::Y).articulated(true).limits(-0.1, 0.1));
    scene.add_joint(Joint::prismatic(None, braked, Vec3::Y).articulated(true).friction(20.0));
    assert_equivalent(&scene, &edits);
}

#[test]
fn for_the_dynamics_of_motors() {
    let mut scene = workbench(Settings::default());
    let dynamics = MotorDynamics::default().integration(1.0).stall_effort(0.6).no_load_speed(20.0);
    let servo = Motor::position(0.0, 3.0, 0.0).dynamics(dynamics);
    each_axis(&mut scene, |axis| axis.motor(servo));
    let arm = scene.axes().next().unwrap();
    scene.actuators.push(Actuator::velocity(arm));
    assert_equivalent(&scene, &table_edits!(motor_dynamics_properties, each_axis.motor.dynamics));
}

#[test]
fn for_particles() {
    let mut edits = table_edits!(particle_system_properties, each_system);
    edits.extend([
        edit!(set_particle_material(ParticleMaterial::default().damping(2.0).gravity_scale(0.5)), each_system.material),
        edit!(set_particle_wind(5.0 * Vec3::X), each_system.wind),
    ]);
    edits.extend(table_edits!(emitter_properties, each_emitter));
    edits.extend(table_edits!(cloth_properties, each_cloth));
    edits.extend(table_edits!(soft_body_properties, each_soft_body));
    let mut scene = Scene::new();
    let system = scene.add_particle_system(ParticleSystem::with_spacing(0.1));
    let tap = Emitter::new(Vec3::Z, Vec3::X, 0.0, 2.0);
    scene.add_particle_set(ParticleSet::granular(system).points([Vec3::ZERO]).spare(1).emitter(tap));
    let cloth = ParticleSet::new(system, Cloth::default().stretch_stiffness(20.0).bend_stiffness(0.6).into()).mass(2.0);
    sheet(&mut scene, cloth, 3.0 * Vec3::Z, [0.3 * Vec3::X, 0.07 * Vec3::Z], |point| point.x < 0.1);
    let jelly =
        scene.filled(ParticleSet::new(system, SoftBody::new(3e3).into()), cube(0.03).position(5.0 * Vec3::Z)).unwrap();
    scene.add_particle_set(jelly.pin(None, |point| point.y > 0.0));
    scene.particle_system_mut(system).unwrap().substeps = Some(128);
    assert_equivalent(&scene, &edits);
}
