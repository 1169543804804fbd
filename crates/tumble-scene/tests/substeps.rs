use tumble_scene::glam::{Quat, Vec3, vec3};
use tumble_scene::internal::Survey;
use tumble_scene::{Body, BodyHandle, Collider, ContactModel, Joint, Motor, Scene, Settings, Substeps, catalogue};

fn cube(at: Vec3, half: f32) -> Body {
    Body::dynamic().position(at).collider(Collider::cuboid(half, half, half))
}

fn column(settings: Settings, half: f32, count: u32, up: Quat) -> Scene {
    let mut scene = Scene::with_settings(settings);
    for level in 0..count {
        scene.add_body(
            cube(up * Vec3::Y * (2 * level + 1) as f32 * half, half).rotation(up).name(format!("level {level}")),
        );
    }
    scene
}

#[test]
fn the_benchmarks_keep_four() {
    for scene in [catalogue::pyramid(5), catalogue::pile(36), catalogue::churn(5000), catalogue::ant_on_ground()] {
        assert_eq!(scene.substeps().to_string(), "4 substeps, the default");
    }
}

#[test]
fn a_column_gets_as_many_as_it_is_slender_in_any_unit_and_direction() {
    let plain = column(Settings::default(), 0.05, 10, Quat::IDENTITY).substeps();
    assert_eq!(plain.reason, "so that the stack on body \"level 0\" stands");
    let turn = Quat::from_rotation_x(1.0);
    let alike = [
        column(Settings::default().length_unit(100.0), 5.0, 10, Quat::IDENTITY),
        column(Settings::default().gravity(turn * Vec3::Y * -9.81), 0.05, 10, turn),
        column(Settings::default().time_step(1.0 / 120.0), 0.0125, 10, Quat::IDENTITY),
    ];
    alike.iter().for_each(|scene| assert_eq!(scene.substeps(), plain));
    assert!(column(Settings::default(), 0.05, 20, Quat::IDENTITY).substeps().count > 2 * plain.count);
    let endless = column(Settings::default(), 0.005, 100, Quat::IDENTITY).substeps();
    assert!(endless.count == 256 && endless.reason.starts_with("the most by default"), "{endless}");
}

#[test]
fn a_given_number_is_kept_through_a_file_and_so_is_the_lack_of_one() {
    let cases = [
        (Settings::default().substeps(4), true),
        (Settings::default().contact_model(ContactModel::Mujoco), true),
        (Settings::default(), false),
    ];
    for (settings, is_four) in cases {
        let scene = column(settings, 0.05, 10, Quat::IDENTITY);
        assert_eq!(scene.substeps().count == 4, is_four);
        assert_eq!(Scene::from_toml(&scene.to_toml().unwrap()).unwrap().substeps(), scene.substeps());
    }
}

#[test]
fn joints_ask_for_their_loads_and_motors_unless_they_are_articulated() {
    for articulated in [false, true] {
        let mut hanging = Scene::new();
        let [link, load] =
            [(-0.1, 0.1), (-0.2, 50.0)].map(|(y, mass)| hanging.add_body(cube(vec3(y, 0.0, 0.0), 0.04).mass(mass)));
        hanging.add_joint(Joint::spherical(None, link).articulated(articulated));
        hanging.add_joint(Joint::spherical(link, load).articulated(articulated));
        let mut gripping = Scene::with_settings(Settings::default().gravity(Vec3::ZERO));
        let [_, finger] = [0.0, 0.03].map(|x| gripping.add_body(cube(x * Vec3::X, 0.01)));
        gripping
            .add_joint(Joint::prismatic(None, finger, Vec3::X).motor(Motor::effort(-10.0)).articulated(articulated));
        for (scene, reason) in [(hanging, "stays closed"), (gripping, "stops at body 0")] {
            assert_eq!(scene.substeps().reason.contains(reason), !articulated, "{}", scene.substeps());
        }
    }
}

#[test]
fn a_column_that_starts_with_gaps_is_a_stack_and_a_hanging_chain_is_none() {
    let (mut dropped, mut chain, mut last) = (Scene::new(), Scene::new(), None);
    for level in 0..10 {
        dropped.add_body(cube(0.2 * level as f32 * Vec3::Y, 0.05));
        let link = chain.add_body(cube(-0.1 * level as f32 * Vec3::Y, 0.05));
        chain.add_joint(Joint::spherical(last.replace(link), link).child_anchor(0.05 * Vec3::Y));
    }
    assert_eq!(dropped.substeps().count, column(Settings::default(), 0.05, 10, Quat::IDENTITY).substeps().count);
    assert!(!chain.substeps().reason.contains("stack"), "{}", chain.substeps());
}

#[test]
fn bodies_at_one_place_are_no_stack() {
    let mut scene = Scene::new();
    (0..5000).for_each(|_| _ = scene.add_body(cube(Vec3::ZERO, 0.5)));
    assert_eq!(scene.substeps().count, 4);
}

#[test]
fn an_invalid_scene_has_a_number_too() {
    for bad in [f32::NAN, f32::INFINITY, -1.0, 0.0, 1e38, 1e-44] {
        let mut scene = column(Settings::default(), 0.05, 10, Quat::IDENTITY);
        let needed = scene.substeps().count;
        let odd = [cube(vec3(9.0, bad, bad), 0.5), cube(3.0 * Vec3::X, bad), cube(Vec3::Z, 0.5).mass(bad)];
        for body in odd.into_iter().chain([cube(Vec3::NEG_X, 0.5).rotation(Quat::from_xyzw(bad, 0.0, 0.0, 0.0))]) {
            let body = scene.add_body(body);
            scene.add_joint(Joint::prismatic(None, body, Vec3::X).motor(Motor::effort(bad)));
        }
        assert!((needed..=256).contains(&scene.substeps().count), "{bad}: {}", scene.substeps());
    }
}

#[test]
fn a_column_that_joins_a_large_scene_is_seen_in_any_order() {
    let alone = column(Settings::default(), 0.05, 16, Quat::IDENTITY);
    for seed in 0..8 {
        let mut scene = Scene::new();
        (0..1000).for_each(|at| _ = scene.add_body(cube(vec3(2.0 + (at % 32) as f32, 0.5, (at / 32) as f32), 0.5)));
        let (mut survey, before) = Survey::of(&scene).unwrap();
        let mut levels = Vec::from_iter(alone.bodies().map(|(_, body)| body.position));
        fastrand::Rng::with_seed(seed).shuffle(&mut levels);
        let add = |at| {
            let body = scene.add_body(cube(at, 0.05));
            survey.follow_body(&scene, body).count
        };
        assert_eq!((before.count, levels.into_iter().map(add).last()), (4, Some(alone.substeps().count)));
    }
}

fn one_of_a_crowd() -> Body {
    cube(vec3(0.11, 0.15, 0.11), 0.05)
}

/// Makes a random change, and returns the body that it is to, or none if it is to the joints.
fn edit(scene: &mut Scene, random: &mut fastrand::Rng) -> Option<BodyHandle> {
    let is_jointed = |body| scene.joints().any(|(_, joint)| joint.bodies().any(|own| own == body));
    let bodies = Vec::from_iter(scene.bodies().map(|(handle, _)| handle));
    let [first, second] = [(); 2].map(|()| random.choice(&bodies).copied());
    match (random.u32(..20), first, random.choice(Vec::from_iter(scene.joints().map(|own| own.0)))) {
        (0..5, Some(body), _) if !is_jointed(body) => scene.remove_body(body).map(|()| first).unwrap(),
        (5, Some(body), _) => {
            scene.attach_collider(body, Collider::ball(0.03).position(0.05 * Vec3::X)).map(|_| first).unwrap()
        }
        (6, Some(child), _) if first != second => {
            scene.add_joint(Joint::spherical(second, child).articulated(random.u32(..4) == 0));
            None
        }
        (7, _, Some(joint)) => scene.remove_joint(joint).map(|()| None).unwrap(),
        (8..12, ..) => Some(scene.add_body(one_of_a_crowd())),
        (kind, ..) => {
            let cell = vec3(random.u32(..4) as f32, random.u32(..8) as f32, random.u32(..2) as f32);
            let half = if kind == 12 { vec3(0.1 + random.f32(), 0.05, 0.3) } else { Vec3::splat(0.05) };
            let at = 0.1 * cell + vec3(0.02 * random.f32(), 0.05, 0.0);
            let shape = Collider::cuboid(half.x, half.y, half.z);
            Some(scene.add_body(Body::dynamic().position(at).collider(shape).mass(0.5 + random.f32())))
        }
    }
}

#[test]
fn a_survey_that_follows_random_edits_decides_as_a_new_one() {
    for seed in 0..5 {
        // Long steps make the numbers large, so that small differences show.
        let mut scene = Scene::with_settings(Settings::default().time_step(10.0));
        // At 65 they are no longer looked at, and the edits take them past that and back.
        (0..60).for_each(|_| _ = scene.add_body(one_of_a_crowd()));
        let (mut random, (mut old, _)) = (fastrand::Rng::with_seed(seed), Survey::of(&scene).unwrap());
        let mut most = 0;
        for number in 0..80 {
            let (mut new, before) = Survey::of(&scene).unwrap();
            let body = edit(&mut scene, &mut random);
            let [followed, fresh] = [&mut old, &mut new].map(|survey| match body {
                Some(body) => survey.follow_body(&scene, body),
                None => survey.follow_joints(&scene),
            });
            assert_eq!(followed, fresh, "edit {number} of seed {seed}");
            let needed = |own: &Substeps| own.reason.split(' ').find_map(|word| word.parse().ok()).unwrap_or(0);
            let [before, followed, whole] =
                [before, followed, scene.substeps()].map(|own| if own.count < 256 { own.count } else { needed(&own) });
            assert!(followed <= whole && whole <= before.max(followed), "edit {number} of seed {seed}");
            most = most.max(whole);
        }
        assert!(most > 256);
    }
}
