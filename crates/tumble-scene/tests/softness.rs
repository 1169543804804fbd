//! The parameters of MuJoCo's contact model: in files, in assemblies, and out of range.

use tumble_scene::glam::{Quat, Vec3};
use tumble_scene::*;

/// Every parameter is away from its default.
fn tuned() -> Scene {
    let softness = |time| Softness { solref: [time, 0.7], solimp: [0.1, 0.8, time, 0.4, 3.0] };
    let settings = Settings::default().contact_model(ContactModel::Mujoco).cone(FrictionCone::Elliptic);
    let mut scene = Scene::with_settings(settings.integrator(Integrator::ExplicitEuler).impratio(10.0));
    let ground = scene.add_collider(Collider::plane().softness(Softness::default().solref([-1e10, 0.0])));
    let body = scene.add_body(Body::dynamic());
    let ball = Collider::ball(0.1).softness(softness(0.01)).solmix(2.0).condim(6).margin(-0.01);
    let ball = scene.attach_collider(body, ball.spinning_friction(0.1).rolling_friction(0.2)).unwrap();
    let pair = ContactPair::new(ground, ball).softness(softness(0.03)).condim(4).margin(0.02).second_friction(0.3);
    scene.contact_pairs.push(pair.spinning_friction(0.4).rolling_friction(0.6).second_rolling_friction(0.7));
    scene.add_joint(Joint::fixed(None, body).softness(softness(0.04)).torque_scale(3.0));
    scene.add_joint(Joint::spherical(None, body).limit_softness(softness(0.05)));
    scene.add_joint(Joint::spherical(None, body).axis(1, JointAxis::new().friction_softness(softness(0.06))));
    scene
}

#[test]
fn they_come_back_from_a_file_under_either_model() {
    let mut scene = tuned();
    for (model, integrator) in ContactModel::ALL.into_iter().cycle().zip(Integrator::ALL) {
        (scene.settings.contact_model, scene.settings.integrator) = (model, integrator);
        assert_eq!(Scene::from_toml(&scene.to_toml().unwrap()).unwrap(), scene);
    }
}

#[test]
fn a_file_without_them_is_rigid_and_is_written_without_them() {
    let text = "version = 1\n\n[settings]\nsubsteps = 2\n\n[[collider]]\nshape = \"ball\"\nradius = 1.0\n";
    let scene = Scene::from_toml(text).unwrap();
    assert_eq!(scene.settings.contact_model, ContactModel::Rigid);
    assert_eq!(scene.to_toml().unwrap(), text);
}

#[test]
fn assemblies_carry_them() {
    let items = |scene: &Scene| {
        let keys = ["solref", "solimp", "solmix", "condim", "margin", "friction", "torque_scale"];
        scene.to_toml().unwrap().lines().filter(|line| keys.iter().any(|key| line.contains(key))).count()
    };
    let mut scene = Scene::new();
    scene.add_assembly("first", &tuned(), Vec3::ZERO, Quat::IDENTITY).unwrap();
    scene.copy_assembly("first", "second", Vec3::X, Quat::IDENTITY).unwrap();
    assert_eq!(items(&scene), 2 * items(&tuned()));
}

#[test]
fn a_bad_value_is_refused_on_its_line() {
    let collider = "[[collider]]\nshape = \"plane\"";
    let joint = "[[body]]\n[[joint]]\nkind = \"revolute\"\nchild = 0";
    let pair = "[[collider]]\nshape = \"plane\"\n[[body]]\ncollider = { shape = \"ball\", radius = 1 }\n\
                [[contact_pair]]\ncolliders = [0, 1]";
    for (table, entry, expected) in [
        ("[settings]", "contact_model = \"MuJoCo\"", "did you mean \"mujoco\"?"),
        ("[settings]", "impratio = 0", "it must be positive"),
        (collider, "solref = [0.02, -1]", "both must be positive"),
        (collider, "solref = [inf, 1]", "it must be finite"),
        (collider, "solimp = [0.9, 0.95]", "it must be five numbers"),
        (collider, "condim = 2", "it must be 1, 3, 4 or 6"),
        (collider, "condim = -3", "it must be 1, 3, 4 or 6"),
        (collider, "solmix = -1", "it must not be negative"),
        (collider, "margin = nan", "it must be finite"),
        (pair, "condim = 5", "it must be 1, 3, 4 or 6"),
        (pair, "second_rolling_friction = -1", "it must not be negative"),
        (joint, "solref = [0, 1]", "both must be positive"),
        (joint, "limit_solref = [1, 0]", "limit_solref is [1.0, 0.0]"),
        (joint, "friction_solimp = [nan, 1, 1, 1, 1]", "it must be finite"),
        (joint, "torque_scale = -1", "it must not be negative"),
    ] {
        let text = format!("version = 1\n{table}\n{entry}");
        let error = Scene::from_toml(&text).unwrap_err().to_string();
        assert!(error.starts_with(&format!("line {}:", text.lines().count())) && error.contains(expected), "{error}");
    }
}
