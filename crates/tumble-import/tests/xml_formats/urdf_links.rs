//! Mass, shapes, meshes and materials.

use super::folder::*;
use tumble_import::{Base, Importer};
use tumble_scene::glam::{Mat3, Vec3, vec3};
use tumble_scene::internal::Solid;
use tumble_scene::{BodyKind, Collider, Fit, Scene, Shape};

const TETRAHEDRON: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

fn collision(shape: &str) -> String {
    format!("<collision><geometry>{shape}</geometry></collision>")
}

fn shaped(inner: &str) -> String {
    robot(&[&link("a", &(inertial(1.0, "", [1.0; 3]) + inner))])
}

fn colliders(scene: &Scene) -> Vec<&Collider> {
    scene.colliders().map(|(.., collider)| collider).collect()
}

#[track_caller]
fn assert_mass(scene: &Scene, body: &str, mass: f32, center: Vec3, moments: Vec3) {
    let own = mass_of(scene, body);
    println!("figure\tmoment\t{}\t{}\t1e-5", own.inertia.y_axis.y, moments.y);
    assert!((own.mass - mass).abs() < 1e-5 && own.center_of_mass.abs_diff_eq(center, 1e-5), "{own:?}");
    assert!(own.inertia.abs_diff_eq(Mat3::from_diagonal(moments), 1e-5), "{own:?}");
}

#[test]
fn fixed_links_merge_into_their_parent() {
    let (parent, weld) = (link("a", &inertial(1.0, "xyz='0.5 0 0'", [1.0; 3])), joint("fixed", "a", "b", ""));
    let merged = scene(&robot(&[&parent, &weld, &link("b", &inertial(1e-16, "", [0.0; 3]))]));
    assert_mass(&merged, "a", 1.0, 0.5 * Vec3::X, Vec3::ONE);
    let merged = scene(&robot(&[&parent, &weld, &link("b", &inertial(1.0, "xyz='-0.5 0 0'", [1.0; 3]))]));
    assert_mass(&merged, "a", 2.0, Vec3::ZERO, vec3(2.0, 2.5, 2.5));
    assert_eq!((merged.bodies().count(), merged.settings.effective_gravity()), (1, -9.81 * Vec3::Z));
}

#[test]
fn roll_comes_before_pitch_and_yaw_about_fixed_axes() {
    // X goes to Y, Y to Z, and Z to X.
    let turn = "xyz='1 2 3' rpy='1.5707963268 0 1.5707963268'";
    let text = robot(&[&link("a", &inertial(1.0, turn, [2.0, 3.0, 4.0]))]);
    assert_mass(&scene(&text), "a", 1.0, vec3(1., 2., 3.), vec3(4., 2., 3.));
    let child = link("b", &inertial(1.0, "xyz='1 0 0'", [2.0, 3.0, 4.0]));
    let text = robot(&[&link("a", ""), &child, &joint("fixed", "a", "b", &format!("<origin {turn}/>"))]);
    assert_mass(&scene(&text), "a", 1.0, vec3(1., 3., 3.), vec3(4., 2., 3.));
}

#[test]
fn kept_links_weigh_together_what_the_merged_body_does() {
    // A frame, a point mass and an impossible inertia, each beside a sound link.
    for other in [String::new(), inertial(2.0, "", [0.0; 3]), inertial(2.0, "", [-0.1, 0.1, 0.1])] {
        let weld = joint("fixed", "a", "b", "<origin xyz='0 1 0' rpy='0 0 1'/>");
        let text = robot(&[&link("a", &other), &unit_link("b"), &weld]);
        let kept = load_with(Importer::new().keep_fixed_links(true).strict(true), &text).unwrap().scene;
        let about_origin = |scene: &Scene| {
            scene.bodies().fold((0.0, Vec3::ZERO, Mat3::ZERO), |(mass, moment, inertia), (handle, body)| {
                let (own, turn) = (scene.mass_properties(handle).unwrap(), Mat3::from_quat(body.rotation));
                let arm = body.position + turn * own.center_of_mass;
                let shift =
                    Mat3::IDENTITY * arm.length_squared() - Mat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z);
                (
                    mass + own.mass,
                    moment + own.mass * arm,
                    inertia + turn * own.inertia * turn.transpose() + shift * own.mass,
                )
            })
        };
        let (sum, whole) = (about_origin(&kept), about_origin(&scene(&text)));
        assert_eq!(kept.bodies().count(), 2);
        assert!((sum.0 - whole.0).abs() < 1e-5 && sum.1.abs_diff_eq(whole.1, 1e-5) && sum.2.abs_diff_eq(whole.2, 1e-5));
        assert!((mass_of(&kept, "b").mass - 1.0).abs() < 1e-5);
    }
}

#[test]
fn what_no_body_can_have_is_repaired_with_a_warning() {
    let hinged = |inner: &str| robot(&[&unit_link("a"), &link("b", inner), &joint("continuous", "a", "b", "")]);
    let cube = collision("<box size='0.1 0.1 0.1'/>");
    let repaired = warned(&hinged(&cube), "a.xml:3: link \"b\": it moves but has no mass");
    assert_mass(&repaired, "b", 1.0, Vec3::ZERO, Vec3::splat(0.01 / 6.0));
    assert!(mass_of(&warned(&hinged(""), "no mass"), "b").mass < 1e-4);
    let repaired = warned(&hinged(&(inertial(6.0, "", [0.0; 3]) + &cube)), "that of its shapes");
    assert_mass(&repaired, "b", 6.0, Vec3::ZERO, Vec3::splat(0.01));
    // The principal moments are 3, -1 and 2, and only the second changes.
    let skewed = inertial(1.0, "", [1.0, 1.0, 2.0]).replace("izz", "ixy='2' izz");
    let inertia = mass_of(&warned(&hinged(&skewed), "not positive definite"), "b").inertia;
    assert!((inertia * vec3(1., 1., 1.)).abs_diff_eq(vec3(3., 3., 2.), 1e-5));
    assert!((inertia * vec3(1., -1., 0.)).abs_diff_eq(vec3(0.03, -0.03, 0.), 1e-5));
    assert_mass(&warned(&hinged(&inertial(1.0, "", [1., 1., 5.])), "no solid"), "b", 1.0, Vec3::ZERO, vec3(1., 1., 5.));
    assert_refused(&hinged(&inertial(-0.3, "", [1.0; 3])), "a.xml:3: link \"b\": mass is -0.3 kg; it must be positive");
}

#[test]
fn the_base_follows_the_file_unless_it_is_chosen() {
    let kind = |base, text: &str| {
        let scene = load_with(Importer::new().base(base), text).unwrap().scene;
        (scene.body(scene.find_body("a").unwrap()).unwrap().kind == BodyKind::Dynamic, scene.joints().count())
    };
    let on_world = |kind| robot(&[&link("world", ""), &unit_link("a"), &joint(kind, "world", "a", "")]);
    for (text, floats) in [(robot(&[&unit_link("a")]), true), (on_world("fixed"), false), (on_world("floating"), true)]
    {
        let outcomes = [Base::FromFile, Base::Fixed, Base::Floating].map(|base| kind(base, &text));
        assert_eq!(outcomes, [(floats, 0), (false, 0), (true, 0)]);
    }
    let weightless = warned(&robot(&[&link("a", &inertial(0.0, "", [0.0; 3]))]), "so it is fixed");
    assert_eq!(weightless.bodies().next().unwrap().1.kind, BodyKind::Fixed);
}

#[test]
fn shapes_lie_along_z_and_take_the_links_material() {
    let shapes =
        ["<cylinder radius='.1' length='2'/>", "<box size='2 4 6'/>", "<sphere radius='1e-1'/>"].map(collision);
    let text =
        shaped(&(shapes.concat() + "<contact><lateral_friction value='0.9'/><restitution value='.2'/></contact>"));
    let built = scene(&text);
    let [cylinder, cuboid, ball] = colliders(&built)[..] else { panic!() };
    assert_eq!(cylinder.shape, Shape::Cylinder { half_height: 1.0, radius: 0.1 });
    assert!((cylinder.rotation * Vec3::Y).abs_diff_eq(Vec3::Z, 1e-6));
    assert_eq!((&cuboid.shape, &ball.shape), (&Collider::cuboid(1., 2., 3.).shape, &Shape::Ball { radius: 0.1 }));
    assert_eq!((ball.friction, ball.restitution), (0.9, 0.2));

    let with = |tags: &str| text.replace("</robot>", &format!("<gazebo reference='a'>{tags}</gazebo></robot>"));
    assert_eq!(colliders(&scene(&with("<mu1>0.3</mu1><mu2 value='0.3'/><material>Red</material>")))[0].friction, 0.3);
    warned(&with("<kp>1e6</kp><kp>1e6</kp>"), "kp: it is not supported, and is ignored (here and in 1 more)");
    warned(&with("<mu1>0.3</mu1><mu2>1</mu2>"), "only mu1 counts");
    warned(&with("<plugin filename='libthruster.so'/>"), "libthruster.so is not run");
    warned(&shaped("<contact><spinning_friction value='0.1'/></contact>"), "spinning_friction");
    warned(&shaped("<buoyancy/>"), "buoyancy");
}

#[test]
fn meshes_are_found_scaled_and_mirrored() {
    let folder = Folder::new();
    folder.write("share/kit/my meshes/Part.OBJ", TETRAHEDRON);
    let load = |importer: Importer, file: &str, mesh: &str| {
        let visual = "<visual><geometry><mesh filename='gone.dae'/></geometry></visual>";
        let text = shaped(&(collision(&format!("<mesh filename='{mesh}' scale='-2 1 3'/>")) + visual));
        importer.strict(true).load(folder.write(file, text)).map(|imported| imported.scene)
    };
    let in_package = "package://kit/my%20meshes/Part.OBJ";
    let expected = load(Importer::new(), "share/kit/urdf/a.urdf", "..\\my meshes\\Part.OBJ").unwrap();
    let Solid { mass: volume, center, .. } = Solid::of(&colliders(&expected)[0].shape, false);
    assert!((volume - 1.0).abs() < 1e-6 && center.as_vec3().abs_diff_eq(vec3(-0.5, 0.25, 0.75), 1e-6));
    assert_eq!(load(Importer::new(), "share/kit/urdf/a.urdf", in_package).unwrap(), expected);
    for path in ["share", "share/kit"] {
        assert_eq!(load(Importer::new().package_path(folder.path(path)), "x/a.urdf", in_package).unwrap(), expected);
    }
    let message = load(Importer::new(), "x/a.urdf", in_package).unwrap_err().to_string();
    assert!(message.contains("a.urdf:2: mesh: ") && message.contains("the package \"kit\""), "{message}");
    let exact = load(Importer::new().mesh_fit(Fit::Mesh), "share/a.urdf", in_package).unwrap();
    assert_eq!([&expected, &exact].map(|scene| colliders(scene)[0].shape.name()), ["hull", "mesh"]);
}

#[test]
fn links_of_one_robot_collide_only_when_asked_and_never_across_a_joint() {
    let ball = |name| link(name, &(inertial(1.0, "", [1.0; 3]) + &collision("<sphere radius='1'/>")));
    let joints = [("continuous", "a", "b"), ("fixed", "b", "c"), ("continuous", "c", "d"), ("floating", "a", "e")];
    let joints = joints.map(|(kind, parent, child)| joint(kind, parent, child, "")).concat();
    let text = robot(&[&["a", "b", "c", "d", "e"].map(ball).concat(), &joints]);
    for (collide, expected) in [(false, [false, false, true]), (true, [false, true, true])] {
        let scene = load_with(Importer::new().keep_fixed_links(true).self_collision(collide), &text).unwrap().scene;
        let meets = |other| {
            let bodies = ["a", other].map(|name| scene.find_body(name).unwrap());
            !scene.exclusions.iter().any(|own| bodies.iter().all(|body| own.bodies.contains(body)))
        };
        assert_eq!(["c", "d", "e"].map(meets), expected);
        assert!(scene.exclusions.iter().all(|own| !own.world));
    }
}
