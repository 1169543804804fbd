//! URDF robots in motion.

use crate::prelude::*;
use tumble_import::{Base, Drive, Importer};

const ARM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/scenes/arm.urdf");

/// The wide schedule's kernels serve robots of any shape.
fn start(importer: Importer) -> (Scene, Run) {
    let scene = importer.load(ARM).unwrap().scene;
    let run = Arrangement(Schedule::Wide, Plan::Cpu).start(&scene);
    (scene, run)
}

#[test]
fn merged_and_kept_links_move_alike() {
    for base in [Base::Fixed, Base::Floating] {
        let [merged, kept] = [false, true].map(|keep| {
            let (scene, mut run) = start(Importer::new().base(base).keep_fixed_links(keep));
            run.sim.set_actions(.., vec![1.0, 0.002, 0.005]).unwrap();
            run.seconds(0.4).of(scene.find_body("right_finger").unwrap())
        });
        assert!(merged.position.distance(vec3(0.37, -0.01, 0.5)) > 0.1 && merged.angular_velocity.length() > 1.0);
        assert_near_vector("position", kept.position, merged.position, 1e-4);
        assert_near_vector("spin", kept.angular_velocity, merged.angular_velocity, 1e-3);
    }
}

#[test]
fn a_position_drive_holds_the_arm_and_the_mimic_joint_follows() {
    let (scene, mut run) = start(Importer::new().drive(Drive::Position { stiffness: 400.0, damping: 20.0 }));
    run.sim.set_actions(.., vec![0.0, 1.0, 0.03]).unwrap();
    run.seconds(1.5);
    let [shoulder, wrist, left, right] =
        ["shoulder", "wrist", "left", "right"].map(|name| run.axis(scene.find_joint(name).unwrap()).position);
    let torque = G * (1.2 * 0.15 + 0.3 * 0.32 + 0.1 * 0.37);
    // Dry friction bears up to 0.1 N m of it.
    assert_near("sag", shoulder, torque / 400.0, 0.11 / 400.0);
    assert_near("wrist", wrist, 1.0, 1e-3);
    assert_near("left", left, 0.03, 1e-3);
    assert_near("right", right, -left, 1e-4);
}
