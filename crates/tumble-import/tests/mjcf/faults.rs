//! Errors, warnings, and files of great size.

use crate::{WEIGHT, assert_has, load_files, try_load};
use std::time::Instant;

fn with_body(inside: &str, after: &str) -> String {
    format!("<worldbody><body name='b'><joint name='j'/>{WEIGHT}<site name='s'/>\n{inside}</body></worldbody>{after}")
}

#[test]
fn errors_name_the_file_the_line_the_element_and_the_cause() {
    for (inside, after, expected) in [
        ("<geom name='g' size='1,5'/>", "", r#"geom "g": size has "1,5"; it must be numbers"#),
        ("<geom size='nan'/>", "", r#"geom: size has "nan""#),
        ("<geom type='box' size='1'/>", "", "geom: size is [1, 0, 0]; a box needs 3"),
        ("<geom size='1' class='x'/>", "", r#"geom: class is "x", but no default class"#),
        ("<geom size='1' quat='0 0 0 0'/>", "", "geom: quat has a quaternion of zeros"),
        ("<geom size='1' euler='0 0 1' zaxis='1 0 0'/>", "", "geom: it has both euler and zaxis"),
        ("<geom size='1' pos='1 2'/>", "", "geom: pos has 2 numbers; it must have 3"),
        ("<geom size='1' mass='-1'/>", "", "geom: mass is -1; it must not be negative"),
        ("<geom type='plane'/>", "", "geom: a plane cannot be on a body that joints move"),
        ("<joint type='screw'/>", "", r#"joint: type is "screw"; it must be one of hinge"#),
        ("<joint name='j'/>", "", r#"joint "j": there is another joint"#),
        ("<joint range='2 1' limited='true'/>", "", "joint: range is 2 to 1"),
        ("<replicate count='0'/>", "", "replicate: count is 0; it must be positive"),
        ("<attach model='m' prefix=''/>", "", r#"attach: model is "m", but no model asset"#),
        ("<body name='x'><attach body='x' prefix='a'/></body>", "", "attach: it must come after the end of the part"),
        ("<freejoint/>", "", "freejoint: a free joint must be the only joint"),
        ("<body><joint/></body>", "", "body: it has a joint but no mass"),
        ("<inertial mass='1' diaginertia='1 1 3'/>", "", "inertial: the principal moments are [3, 1, 1]"),
        ("", "<actuator><motor joint='k'/></actuator>", r#"motor: joint is "k", but no joint"#),
        ("", "<keyframe><key qpos='1 2'/></keyframe>", "key: qpos has 2 numbers; the model has 1"),
        ("", "<default><geom density='x'/></default>", r#"geom: density has "x""#),
        ("", "<include file='gone.xml'/>", "include: "),
    ] {
        assert_has(try_load(&with_body(inside, after)).unwrap_err(), &format!("model.xml:2: {expected}"));
    }
}

#[test]
fn nothing_that_could_change_the_dynamics_passes_in_silence() {
    for (inside, after, expected) in [
        ("<geom size='1' frction='2'/>", "", "geom: the attribute frction is unknown"),
        (
            "<goem/><goem/>",
            "",
            "goem: this element is unknown or not supported here, so it is left out with all that is in it (and 1 more",
        ),
        ("<geom size='1' solref='.1 1'/>", "", "geom: solref and solimp are approximated"),
        ("<geom size='1' condim='4'/>", "", "geom: condim 4 acts as 3"),
        ("<geom size='1' fluidshape='ellipsoid'/>", "", "geom: the attribute fluidshape"),
        ("<joint stiffness='1 2'/>", "", "joint: only the linear term of stiffness"),
        ("<flexcomp name='f'/>", "", r#"flexcomp "f": flex is not supported"#),
        (
            "",
            "<tendon><spatial><site site='s'/><pulley divisor='2'/></spatial></tendon>",
            "spatial: it wraps a geom or branches",
        ),
        ("", "<actuator><muscle joint='j'/></actuator>", "muscle: this kind of actuator is not supported"),
        ("", "<actuator><general joint='j' dyntype='integrator'/></actuator>", "general: the dyntype integrator"),
        ("", "<default><muscle/></default><actuator><general joint='j'/></actuator>", "general: the gaintype muscle"),
        ("<joint range='0 1' margin='1'/>", "", "joint: its margin is over half its range"),
        ("", "<actuator><position joint='j' forcerange='-2 -1'/></actuator>", "position: a motor can always rest"),
        ("", "<equality><joint joint1='j' joint2='j' polycoef='0 2 1'/></equality>", "joint: only the constant and"),
    ] {
        let warnings = try_load(&with_body(inside, after)).unwrap().warnings;
        assert_eq!(warnings.len(), 1, "{warnings:?}");
        assert_has(&warnings[0], &format!("model.xml:2: {expected}"));
    }
}

#[test]
fn no_value_in_any_attribute_makes_the_reader_panic() {
    let models = [
        include_str!("../../../../tests/tests/fixtures/mjcf/arm.xml"),
        include_str!("../../../../tests/tests/fixtures/mjcf/drop.xml"),
        include_str!("../../../../tests/tests/fixtures/mjcf/weights.xml"),
    ];
    let values = ["", "0", "-1", "1e9", "1e-300", "inf inf", "0 0 0", "1e9 1e9 1e9", "é", "0 0 0 0 0 0", "world"];
    for model in models {
        let pieces = Vec::from_iter(model.split('"'));
        for (place, value) in (1..pieces.len()).step_by(2).flat_map(|place| values.map(|value| (place, value))) {
            let mut changed = pieces.clone();
            changed[place] = value;
            if let Err(error) = load_files(&[("model.xml", changed.join("\"").as_bytes())]) {
                // A product that overflows is found in the scene, which knows names but not lines.
                let has_line = matches!(error, tumble_import::Error::File { line: Some(_), .. });
                assert!(has_line || value.contains("1e"), "{value:?}: {error}");
            }
        }
    }
}

#[test]
fn a_chain_of_a_thousand_bodies_loads_and_a_deeper_one_is_refused() {
    let chain = |links: usize| {
        let link = format!("<body pos='0 0 1'><joint/>{WEIGHT}");
        try_load(&format!("<worldbody>{}{}</worldbody>", link.repeat(links), "</body>".repeat(links)))
    };
    assert_eq!(chain(1000).unwrap().coordinates.len(), 1000);
    assert_has(chain(100_000).unwrap_err(), "1024");
}

#[test]
fn load_time_grows_linearly() {
    let seconds = |count: usize| {
        let body = |n| format!("<body><joint name='j{n}'/>{WEIGHT}<site name='s{n}'/><body>{WEIGHT}</body></body>");
        let bodies = String::from_iter((0..count).map(body));
        let motors = String::from_iter((0..count).map(|n| format!("<position joint='j{n}' dampratio='1'/>")));
        let model = format!("<worldbody>{bodies}</worldbody><actuator>{motors}</actuator>");
        let once = |_| {
            let started = Instant::now();
            assert_eq!(try_load(&model).unwrap().scene.actuators.len(), count);
            started.elapsed().as_secs_f64()
        };
        (0..3).map(once).fold(f64::INFINITY, f64::min)
    };
    // Quadratic growth would give 256.
    let ratio = seconds(4000) / seconds(250);
    assert!(ratio < 64.0, "{ratio}");
}

#[test]
fn lists_of_bodies_that_grow_with_the_square_of_the_file_are_refused() {
    let [welded, jointed] = ["", "<joint/>"].map(|joint| format!("<body>{joint}{WEIGHT}</body>").repeat(3200));
    let sensors = format!("<sensor>{}</sensor>", "<subtreecom body='b'/>".repeat(3200));
    for model in [with_body(&welded, &sensors), with_body(&(welded + &jointed), "")] {
        assert_has(try_load(&model).map(drop).unwrap_err(), "list more than 10000000 bodies in all");
    }
}

#[test]
fn an_uneven_force_range_is_kept_without_a_warning() {
    let model = try_load(&with_body("", "<actuator><position joint='j' forcerange='-1 2'/></actuator>")).unwrap();
    let motor = model.scene.joints().next().unwrap().1.axes[0].motor;
    assert_eq!((motor.min_effort, motor.max_effort, model.warnings.len()), (Some(-1.0), 2.0, 0));
}
