use crate::*;

/// The pairs among one-letter bodies that do not collide.
fn apart(scene: &Scene, letters: &str) -> Vec<String> {
    let groups = |letter: char| collider(scene, &format!("/w/{letter}")).collision_groups;
    let pairs = letters.chars().flat_map(|a| letters.chars().filter(move |&b| a < b).map(move |b| (a, b)));
    let excluded = |letters: [char; 2]| {
        let bodies = letters.map(|letter| scene.find_body(&format!("/w/{letter}")).unwrap());
        scene.exclusions.iter().any(|own| bodies.iter().all(|body| own.bodies.contains(body)))
    };
    pairs.filter(|&(a, b)| !groups(a).meets(groups(b)) || excluded([a, b])).map(|(a, b)| format!("{a}{b}")).collect()
}

fn with_boxes(rest: &str) -> Scene {
    let boxes = String::from_iter("abcd".chars().map(|name| format!("def Cube \"{name}\" SOLID {{}}\n")));
    clean(&format!("class \"Boxes\" {{ {boxes} }}\ndef \"w\" (references = </Boxes>) {{ {rest} }}"))
}

fn group(name: &str, includes: &str, filtered: &str, rest: &str) -> String {
    let relations =
        format!("rel collection:colliders:includes = [{includes}]; rel physics:filteredGroups = [{filtered}]");
    format!("def PhysicsCollisionGroup \"{name}\" {{ {relations}; {rest} }}\n")
}

#[test]
fn groups_filter_exclude_merge_and_invert() {
    let (plain, invert) = (group("H", "<../c>", "", ""), "bool physics:invertFilteredGroups = 1");
    let merged = "string physics:mergeGroup = \"both\"";
    for (groups, expected) in [
        (group("G", "<../a>, <../b>", "<../H>", "") + &plain, &["ac", "bc"][..]),
        (group("G", "</w>", "<../G>", "rel collection:colliders:excludes = </w/d>"), &["ab", "ac", "bc"]),
        (group("G", "<../a>", "<../H>", invert) + &plain, &["ab", "ad"]),
        (group("G", "<../a>", "<../H>", merged) + &group("F", "<../d>", "", merged) + &plain, &["ac", "cd"]),
        (
            group("G", "<../a>, <../b>", "<../G>", "")
                + &plain
                + "def PhysicsScene \"scene\" (apiSchemas = [\"PhysxSceneAPI\"]) { bool physxScene:invertCollisionGroupFilter = 1 }",
            &["ac", "bc"],
        ),
    ] {
        assert_eq!(apart(&with_boxes(&groups), "abcd"), expected, "{groups}");
    }
}

#[test]
fn pairs_self_collision_and_switched_off_colliders() {
    let pairs = r#"over "a" (prepend apiSchemas = ["PhysicsFilteredPairsAPI"]) { rel physics:filteredPairs = </w/d> }"#;
    assert_eq!(apart(&with_boxes(pairs), "abcd"), ["ad"]);
    let chain = r#"over "a" (prepend apiSchemas = ["PhysicsArticulationRootAPI", "PhysxArticulationAPI"]) {
            bool physxArticulation:enabledSelfCollisions = 0
        }
        def PhysicsSphericalJoint "j" { rel physics:body0 = </w/a>; rel physics:body1 = </w/b> }
        def PhysicsSphericalJoint "k" { rel physics:body0 = </w/b>; rel physics:body1 = </w/c> }"#;
    assert_eq!(apart(&with_boxes(chain), "abcd"), ["ab", "ac", "bc"]);
    let scene = with_boxes(r#"over "b" { bool physics:collisionEnabled = 0; float physics:mass = 1 }"#);
    assert_eq!(apart(&scene, "abcd"), ["ab", "bc", "bd"]);
}

#[test]
fn too_many_kinds_draw_a_warning_and_all_still_meet_the_ground() {
    let station = format!("class \"S\" {{ def Cube \"box\" SOLID {{}}\n{} }}", group("G", "</S>", "</S/G>", ""));
    let copies = String::from_iter((0..70).map(|at| format!("def \"s{at}\" (references = </S>) {{}}\n")));
    let ground = r#"def Plane "ground" (apiSchemas = ["PhysicsCollisionAPI"]) {}"#;
    let scene = warned(&[&station, &copies, ground].concat(), &["more than 32 kinds"]);
    let ground = collider(&scene, "/ground").collision_groups;
    assert!(scene.colliders().all(|(.., collider)| collider.collision_groups.meets(ground)));
}
