//! Which geoms collide.

use crate::{WEIGHT, assert_has, load, try_load};
use tumble_scene::{CollisionGroups, ContactPair, Exclusion, Scene};

fn groups(scene: &Scene, geom: usize) -> CollisionGroups {
    let collider = scene.find_collider(&format!("g{geom}"));
    collider.map_or(CollisionGroups::NONE, |collider| scene.collider(collider).unwrap().collision_groups)
}

fn model(masks: &[[u32; 2]]) -> String {
    let body = |(number, [a, b]): (usize, &[u32; 2])| {
        format!("<body><freejoint/><geom name='g{number}' size='1' contype='{a}' conaffinity='{b}'/></body>")
    };
    let bodies = String::from_iter(masks.iter().enumerate().map(body));
    format!("<worldbody>{bodies}</worldbody>")
}

#[test]
fn groups_meet_exactly_where_masks_say() {
    // Many classes of few bits, and few classes of many bits.
    let narrow = Vec::from_iter((0..64).map(|number| [number & 7, number >> 3]));
    let sparse = |number: u32| number.wrapping_mul(0x9e37_79b9) & number.wrapping_mul(0x85eb_ca6b).rotate_left(9);
    let wide = Vec::from_iter((0..30).map(|number| [sparse(number) & sparse(number + 70), sparse(number + 30)]));
    for masks in [narrow, wide] {
        let scene = load(&model(&masks)).scene;
        for (a, b) in (0..masks.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
            let expected = masks[a][0] & masks[b][1] != 0 || masks[b][0] & masks[a][1] != 0;
            assert_eq!(groups(&scene, a).meets(groups(&scene, b)), expected, "{a} and {b}");
        }
    }
    let tangled = Vec::from_iter((0..60).map(|number| [sparse(number), sparse(number + 60)]));
    assert_has(try_load(&model(&tangled)).unwrap_err(), "more than 32 classes");
}

#[test]
fn a_child_collides_with_its_parent_only_if_that_is_part_of_the_world() {
    let bodies = format!(
        "<worldbody><body>{WEIGHT}<body><joint name='first'/>{WEIGHT}<body><joint name='second'/>{WEIGHT}</body></body></body></worldbody>"
    );
    for (flag, expected) in [("enable", [true, false]), ("disable", [true, true])] {
        let scene = load(&format!("<option><flag filterparent='{flag}'/></option>{bodies}")).scene;
        assert_eq!(
            ["first", "second"].map(|name| scene.joint(scene.find_joint(name).unwrap()).unwrap().contacts),
            expected
        );
    }
}

#[test]
fn what_is_welded_to_a_child_or_its_parent_does_not_collide_either() {
    let scene = load(&format!(
        "<worldbody><body name='a'><joint/>{WEIGHT}<body name='b'><joint/>{WEIGHT}<body name='c'>{WEIGHT}</body></body></body></worldbody>\
         <contact><exclude body1='world' body2='c'/></contact>"
    ))
    .scene;
    let [a, b, c] = ["a", "b", "c"].map(|name| scene.find_body(name));
    assert_eq!(scene.exclusions, [Exclusion::among([b, c, a]), Exclusion::among([None, c])]);
}

#[test]
fn pairs_priorities_and_dimensions_decide_the_material() {
    let scene = load(
        "<worldbody><geom name='floor' type='plane' size='1 1 1' priority='2' condim='1'/>\
         <body><freejoint/><geom name='ball' size='.5' contype='0' conaffinity='0'/></body></worldbody>\
         <contact><pair geom1='floor' geom2='ball' condim='6' friction='.3 .3 .05 .05 .05'/></contact>",
    )
    .scene;
    let [floor, ball] = ["floor", "ball"].map(|name| scene.find_collider(name).unwrap());
    assert_eq!(scene.contact_pairs, [ContactPair::new(floor, ball).friction(0.3).rolling_resistance(0.1)]);
    let floor = scene.collider(floor).unwrap();
    assert_eq!((floor.priority, floor.lubricated, floor.friction), (2, true, 1.0));
}
