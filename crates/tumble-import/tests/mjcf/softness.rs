//! Files read for MuJoCo's contact model.

use crate::{WEIGHT, assert_has, load_files_with};
use tumble_import::{Error, Imported, Importer};
use tumble_scene::{Collider, ContactModel, FrictionCone, Integrator, Joint, Scene, Shape, Softness};

fn try_load(contents: &str) -> Result<Imported, Error> {
    let importer = Importer::new().contact_model(ContactModel::Mujoco);
    load_files_with(importer, &[("model.xml", format!("<mujoco>{contents}</mujoco>").as_bytes())])
}

/// It must draw no warning, and come back equal from a scene file.
#[track_caller]
fn load(contents: &str) -> Scene {
    let Imported { scene, warnings, .. } = try_load(contents).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(warnings, []);
    assert_eq!(Scene::from_toml(&scene.to_toml().unwrap()).unwrap(), scene);
    scene
}

fn collider<'a>(scene: &'a Scene, name: &str) -> &'a Collider {
    scene.collider(scene.find_collider(name).unwrap()).unwrap()
}

fn joint<'a>(scene: &'a Scene, name: &str) -> &'a Joint {
    scene.joint(scene.find_joint(name).unwrap()).unwrap()
}

fn timed(time_constant: f32) -> Softness {
    Softness::default().solref([time_constant, 1.0])
}

#[test]
fn options_are_read_and_the_step_is_one_substep() {
    let settings = load(r#"<option timestep=".05" cone="elliptic" impratio="10"/><option integrator="RK4"/>"#).settings;
    assert_eq!((settings.contact_model, settings.substeps), (ContactModel::Mujoco, 1));
    assert_eq!(
        (settings.cone, settings.impratio, settings.integrator),
        (FrictionCone::Elliptic, 10.0, Integrator::Rk4)
    );
    for (option, integrator) in [
        ("<option/>", Integrator::Euler),
        (r#"<option><flag eulerdamp="disable"/></option>"#, Integrator::ExplicitEuler),
        (r#"<option integrator="implicitfast"><flag eulerdamp="disable"/></option>"#, Integrator::Implicit),
    ] {
        assert_eq!(load(option).settings.integrator, integrator);
    }
}

#[test]
fn geoms_keep_their_size_and_fill_short_lists_from_their_defaults() {
    let scene = load(
        r#"<default><geom solimp=".5 .6 .02" solref=".01 .7" friction=".8 .03"/></default>
        <worldbody>
          <geom name="ball" size=".1" margin=".02" gap=".01" condim="6" solimp=".4" solref=".03" solmix="1"/>
          <geom name="ice" size=".1" margin="-.01" condim="1" solref="-1e10 -100"/>
        </worldbody>"#,
    );
    let (ball, ice) = (collider(&scene, "ball"), collider(&scene, "ice"));
    assert_eq!((&ball.shape, ball.margin, ball.condim, ball.solmix), (&Shape::Ball { radius: 0.1 }, 0.02, 6, 1.0));
    assert_eq!(ball.softness, Softness { solref: [0.03, 0.7], solimp: [0.4, 0.6, 0.02, 0.5, 2.0] });
    assert_eq!([ball.friction, ball.spinning_friction, ball.rolling_friction], [0.8, 0.03, 1e-4]);
    assert_eq!((ball.rolling_resistance, ice.lubricated), (0.0, false));
    assert_eq!((ice.condim, ice.margin, ice.softness.solref), (1, -0.01, [-1e10, -100.0]));
}

#[test]
fn a_pair_has_its_own_five_frictions() {
    let scene = load(
        r#"<worldbody><geom name="a" size="1"/><geom name="b" size="1" margin=".1"/>
          <body><freejoint/><geom name="c" size="1"/></body></worldbody>
        <contact>
          <pair geom1="a" geom2="c" condim="6" friction=".1 .2 .3 .4 .5" margin=".01" solref=".05" solreffriction="0 0"/>
          <pair geom1="b" geom2="c" condim="1"/>
        </contact>"#,
    );
    let [own, plain] = &scene.contact_pairs[..] else { panic!() };
    assert_eq!([own.friction, own.spinning_friction, own.rolling_friction], [0.1, 0.3, 0.4]);
    assert_eq!([own.second_friction, own.second_rolling_friction], [Some(0.2), Some(0.5)]);
    assert_eq!((own.condim, own.margin, own.softness, own.rolling_resistance), (6, 0.01, timed(0.05), 0.0));
    assert_eq!((plain.condim, plain.friction, plain.second_friction, plain.margin), (1, 1.0, None, 0.0));
}

#[test]
fn joints_tendons_and_equalities_carry_their_softness() {
    let scene = load(&format!(
        r#"<default>
          <joint solreflimit=".03" solreffriction=".04"/><tendon solreflimit=".05"/><equality solref=".06"/>
        </default>
        <worldbody>
          <body name="a"><joint name="slide" type="slide" range="0 1" margin=".25" solimplimit="0 .8"/>{WEIGHT}</body>
          <body name="b"><joint name="ball" type="ball" range="0 30"/>{WEIGHT}</body>
          <body><joint name="free" type="free"/>{WEIGHT}</body>
        </worldbody>
        <tendon>
          <fixed name="limited" range="0 1"><joint joint="slide" coef="2"/></fixed>
          <fixed name="idle"><joint joint="slide" coef="2"/></fixed>
        </tendon>
        <equality>
          <weld name="weld" body1="a" torquescale="3"/>
          <connect name="pin" body1="b" anchor="0 0 1" solref=".07"/>
          <joint name="lock" joint1="slide" solref=".08"/>
        </equality>"#
    ));
    let slide = joint(&scene, "slide").axes[0];
    assert_eq!(slide.limit_softness, timed(0.03).solimp([0.0, 0.8, 0.001, 0.5, 2.0]));
    assert_eq!((slide.limits, slide.friction_softness), ([0.25, 0.75], timed(0.04)));
    let ball = joint(&scene, "ball");
    assert_eq!((ball.cone, ball.axes[0].limit_softness), (Some(ball.axes[0].limits[1]), timed(0.03)));
    assert_eq!(joint(&scene, "limited").axes[0].limit_softness, timed(0.05));
    assert_eq!((joint(&scene, "weld").softness, joint(&scene, "weld").torque_scale), (timed(0.06), 3.0));
    assert_eq!((joint(&scene, "pin").softness, joint(&scene, "pin").torque_scale), (timed(0.07), 1.0));
    assert_eq!(joint(&scene, "lock").axes[0].limit_softness, timed(0.08));
    // A softness alone is no reason for a joint, which would take time in every step.
    assert_eq!([scene.find_joint("free"), scene.find_joint("idle")], [None; 2]);
}

#[test]
fn what_is_not_honoured_draws_one_warning() {
    let pair = r#"<worldbody><geom name="a" size="1"/><body><freejoint/><geom name="b" size="1"/></body></worldbody>
        <contact><pair geom1="a" geom2="b" solreffriction=".1 1"/></contact>"#;
    let sprung = format!(r#"<worldbody><body><joint type="free" stiffness="1"/>{WEIGHT}</body></worldbody>"#);
    for (contents, expected) in [
        (r#"<option integrator="implicit"/>"#, "implicitfast stands in"),
        (r#"<option integrator="discrete"/>"#, "implicitfast stands in"),
        (r#"<option noslip_iterations="3"/>"#, "noslip_iterations"),
        (r#"<option><flag refsafe="disable"/></option>"#, "refsafe"),
        (r#"<option><flag diagexact="enable"/></option>"#, "diagexact"),
        (r#"<option><flag speculative="enable"/></option>"#, "speculative"),
        (r#"<worldbody><geom size="1" solref="-100"/></worldbody>"#, "the default applies"),
        (r#"<worldbody><geom size="1" solreflimit="1 1"/></worldbody>"#, "solreflimit is unknown"),
        (r#"<worldbody><geom size="1" solmix="2"/></worldbody>"#, "solmix has no effect"),
        (r#"<option solmix="series"/>"#, "solref and solimp are averaged"),
        (pair, "solreffriction"),
        (&sprung, "a free joint's stiffness"),
    ] {
        let Imported { scene, warnings, .. } = try_load(contents).unwrap();
        assert_eq!(warnings.len(), 1, "{contents}: {warnings:?}");
        assert_has(&warnings[0], expected);
        assert_eq!(scene.joints().count(), 0);
        assert!(scene.colliders().all(|(.., collider)| collider.softness == Softness::default()));
    }
}

#[test]
fn bad_values_are_refused() {
    for (contents, expected) in [
        (r#"<option cone="round"/>"#, "it must be one of pyramidal, elliptic"),
        (r#"<option integrator="euler"/>"#, "it must be one of Euler, RK4"),
        (r#"<option impratio="0"/>"#, "impratio is 0"),
        (r#"<worldbody><geom size="1" solref="1 1 1"/></worldbody>"#, "solref has 3 numbers"),
        (r#"<worldbody><geom size="1" solimp="nan"/></worldbody>"#, "solimp has \"nan\""),
        (r#"<worldbody><geom size="1" solmix="-1"/></worldbody>"#, "solmix is -1"),
    ] {
        assert_has(try_load(contents).unwrap_err(), expected);
    }
}

#[test]
fn the_rigid_model_takes_none_of_it() {
    let contents = r#"<option cone="elliptic" impratio="5" integrator="implicit" noslip_iterations="3"/>
        <worldbody><geom name="ball" size=".5" margin=".25" condim="1" solref=".1 1"/></worldbody>"#;
    let Imported { scene, warnings, .. } = crate::try_load(contents).unwrap();
    assert_eq!((scene.settings.cone, scene.settings.impratio), (FrictionCone::Pyramidal, 1.0));
    let (ball, plain) = (collider(&scene, "ball"), Collider::ball(0.75).name("ball").friction(1.0).lubricated(true));
    assert_eq!(ball, &plain.collision_groups(ball.collision_groups));
    assert_eq!(warnings.len(), 1);
    assert_has(&warnings[0], "nearly rigid");
}

#[test]
fn the_choice_applies_to_other_formats_and_replaces_a_scene_files_own() {
    let urdf = ("robot.urdf", br#"<robot name="robot"><link name="world"/></robot>"#.as_slice());
    let toml = ("scene.toml", b"version = 1\nsettings.contact_model = \"mujoco\"".as_slice());
    for (file, own) in [(urdf, ContactModel::Rigid), (toml, ContactModel::Mujoco)] {
        let model_by = |importer| load_files_with(importer, &[file]).unwrap().scene.settings.contact_model;
        assert_eq!(model_by(Importer::new()), own);
        assert_eq!(ContactModel::ALL.map(|model| model_by(Importer::new().contact_model(model))), ContactModel::ALL);
    }
}
