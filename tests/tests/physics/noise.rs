//! Random numbers that the device draws.

use crate::prelude::*;

fn lumps(count: usize) -> Scene {
    let mut scene = weightless();
    (0..count).for_each(|at| _ = scene.add_body(lump(at as f32 * Vec3::X, 1.0, 1.0)));
    scene
}

fn velocities(sim: &mut Simulation) -> Vec<Vec<f32>> {
    let state = sim.read().unwrap();
    let of_env = |env| state.bodies(env).unwrap().iter().flat_map(|body| body.linear_velocity.to_array()).collect();
    (0..sim.env_count()).map(of_env).collect()
}

fn mean(values: impl Iterator<Item = f32> + Clone) -> f32 {
    (values.clone().map(f64::from).sum::<f64>() / values.count() as f64) as f32
}

/// The first word of Random123's known answer for a key and a counter of zeros.
#[test]
fn the_generator_is_threefry() {
    let mut sim = Simulation::new(gpu(), &lumps(1), 1).unwrap();
    sim.set_linear_velocity(.., .., Values::noisy(&[Vec3::ZERO], Noise::uniform([1.0]), 0)).unwrap();
    assert_eq!(velocities(&mut sim)[0][0], ((0x6b20_0159 >> 9) as f32 + 0.5) / 4_194_304.0 - 1.0);
}

#[test]
fn draws_have_their_moments_and_no_correlation() {
    let mut sim = Simulation::new(gpu(), &lumps(2), 20_000).unwrap();
    let noise = Noise::uniform([3.0, 0.0, 0.0]).and_normal([0.0, 2.0, 0.0]);
    sim.set_linear_velocity(.., .., Values::noisy(&[vec3(1.0, -1.0, 5.0)], noise, 11)).unwrap();
    let rows = velocities(&mut sim);
    let (uniform, normal) = (rows.iter().map(|row| row[0] - 1.0), rows.iter().map(|row| row[1] + 1.0));
    assert!(uniform.clone().all(|x| x.abs() <= 3.0) && rows.iter().all(|row| row[2] == 5.0));
    // Each bound is four standard errors.
    for (power, of_uniform, of_normal) in
        [(1, (0.0, 0.05), (0.0, 0.06)), (2, (3.0, 0.08), (4.0, 0.16)), (4, (16.2, 0.6), (48.0, 4.5))]
    {
        assert_near("a uniform moment", mean(uniform.clone().map(|x| x.powi(power))), of_uniform.0, of_uniform.1);
        assert_near("a normal moment", mean(normal.clone().map(|x| x.powi(power))), of_normal.0, of_normal.1);
    }
    assert_near("between bodies", mean(rows.iter().map(|row| (row[0] - 1.0) * (row[3] - 1.0))), 0.0, 0.09);
    assert_near("between environments", mean(uniform.clone().zip(uniform.skip(1)).map(|(a, b)| a * b)), 0.0, 0.09);
}

#[test]
fn a_draw_follows_its_key_and_not_its_row_or_group() {
    let (scene, noise) = (lumps(2), Noise::uniform([1.0]));
    let mut many = Simulation::builder(&scene, 3).scene(&scene, 4).build(gpu()).unwrap();
    let centers = [Vec3::ZERO, Vec3::ZERO, Vec3::ZERO, Vec3::ZERO, Vec3::X, Vec3::Y];
    many.set_linear_velocity([6, 1, 4], .., Values::noisy(&centers, noise.clone(), vec![7, 8, 9])).unwrap();
    let mut one = Simulation::new(gpu(), &scene, 1).unwrap();
    one.set_linear_velocity(.., .., Values::noisy(&centers[4..], noise.clone(), vec![9])).unwrap();
    let rows = velocities(&mut many);
    assert!(rows[4] == velocities(&mut one)[0] && rows[6] != rows[1] && rows[0] == [0.0; 6]);

    let steps = |keys: Vec<u64>| Query::readings([Reading::steps().noise(noise.clone())]).keys(keys);
    let first = many.query([5, 0], &steps(vec![3, 4])).unwrap();
    assert_eq!(first.env(0).unwrap(), one.query(0, &steps(vec![4])).unwrap().values());
    one.step(1).unwrap();
    let later = one.query(0, &steps(vec![4])).unwrap().values()[0] - 1.0;
    assert!(later.abs() < 1.0 && (later - first.env(0).unwrap()[0]).abs() > 1e-3);
}

#[test]
fn noise_alone_makes_a_heading() {
    let mut sim = Simulation::new(gpu(), &lumps(1), 2000).unwrap();
    let noise = Noise::normal([0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0]);
    sim.set_pose(.., .., Values::noisy(&[(Vec3::ZERO, Quat::from_array([0.0; 4]))], noise, 1)).unwrap();
    let state = sim.read().unwrap();
    let ahead = Vec::from_iter((0..2000).map(|env| state.bodies(env).unwrap()[0].rotation * Vec3::X));
    assert!(ahead.iter().all(|own| own.is_normalized() && own.y.abs() < 1e-6));
    assert_near_vector("the mean heading", ahead.iter().sum::<Vec3>() / 2000.0, Vec3::ZERO, 0.07);
}

#[test]
fn bad_noise_is_refused_and_a_bad_draw_freezes_its_environment() {
    let mut sim = Simulation::new(gpu(), &lumps(2), 200).unwrap();
    let mut set = |noise, keys: Keys| sim.set_mass(.., .., Values::noisy(&[1.0], noise, keys));
    assert_refused(set(Noise::uniform([1.5]), 0.into()), "mass is -0.5");
    assert_refused(set(Noise::uniform([0.1; 3]), 0.into()), "must be one of [1, 2]");
    assert_refused(set(Noise::normal([f32::NAN]), 0.into()), "spread");
    assert_refused(set(Noise::normal([0.1]), vec![1, 2].into()), "must be 200");
    set(Noise::normal([0.5, 0.0]), 0.into()).unwrap();
    assert_refused(sim.set_enabled(.., .., Values::noisy(&[true], Noise::uniform([0.1]), 0)), "cannot have any");
    let frozen = sim.read().unwrap().faults().inspect(|(_, fault)| assert_eq!(*fault, Fault::InvalidInput)).count();
    assert!((1..15).contains(&frozen), "{frozen}");
}

/// A large batch runs each of these calls as one dispatch, and a small one as several.
#[test]
fn a_noisy_start_is_the_same_in_a_batch_and_alone() {
    for model in [ContactModel::Rigid, ContactModel::Mujoco] {
        let mut scene = catalogue::ant_on_ground();
        scene.settings.contact_model = model;
        let wall = scene.add_body(Body::fixed().position(9.0 * Vec3::X).collider(cube(0.3)));
        let (torso, (hip, _)) = (nth_body(&scene, 0), scene.joints().next().unwrap());
        scene.set_keyframe("bent", Keyframe::new().axis(hip, 0.3, -1.0));
        let [many, one] = [(70, 66), (1, 0)].map(|(count, env)| {
            let mut sim = Arrangement(Schedule::Fused, Plan::Cpu).builder(&scene, count).build(gpu()).unwrap();
            let (noise, key) = (Noise::uniform([0.1]), || vec![5]);
            sim.step(20).and_then(|()| sim.reset_to_keyframe(env, "bent")).unwrap();
            let start = sim.read().unwrap().bodies(env).unwrap()[0];
            sim.set_state(env, torso, Values::noisy(&[start], noise.clone(), key())).unwrap();
            sim.set_joint_state(env, scene.joints().nth(3).unwrap().0, Values::noisy(&[(0.2, 1.0)], noise, key()))
                .unwrap();
            sim.set_position(env, wall, vec3(0.0, 0.1, 0.0)).unwrap();
            let mut look = |steps| bits(&sim.step(steps).and_then(|()| sim.read()).unwrap(), env);
            [look(0), look(40)]
        });
        assert!(many == one && many[0] != many[1], "{model:?}");
    }
}
