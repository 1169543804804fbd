//! Imported USD stages move as their files say.

use crate::prelude::*;

const GRAINS: &str = include_str!("../../../crates/tumble-import/tests/fixtures/usd/grains.usda");

fn import(text: &str) -> Scene {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("stage.usda"), text).unwrap();
    tumble_import::Importer::new().strict(true).load(folder.path().join("stage.usda")).unwrap().scene
}

#[test]
fn three_grains_fall_freely_and_stay_while_their_system_is_off() {
    for (text, gravity) in [(GRAINS.into(), G), (GRAINS.replace("SystemEnabled = true", "SystemEnabled = false"), 0.0)]
    {
        let scene = import(&text);
        let sand = scene.find_particle_set("/sand").unwrap();
        assert_near("the mass", scene.particle_mass(sand).unwrap(), 0.9703, 1e-4);
        let grains = WIDE.start(&with_every_particle(&scene)).particles_after(1.0, sand);
        assert_eq!(grains.len(), 3);
        for (grain, height) in grains.iter().zip([1.0, 2.0, 3.0]) {
            assert_near_vector("the velocity", grain.velocity, -gravity * Vec3::Z, 1e-3 * gravity);
            assert_near("the fall", height - grain.position.z, 0.5 * gravity, 5e-3 * 0.5 * gravity);
        }
    }
}

/// A ball hangs by `body0` from the world, so that the ends are swapped. Another, turned about two axes, is on a
/// six-axis joint.
const JOINTED: &str = r#"#usda 1.0
(metersPerUnit = 1)
def PhysicsScene "scene" { float physics:gravityMagnitude = 0 }
class Sphere "Ball" (apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"]) { double radius = 0.1 }
def "rig" (apiSchemas = ["PhysicsArticulationRootAPI"]) {
    def "driven" (references = </Ball>) {}
    def PhysicsRevoluteJoint "hinge" (apiSchemas = ["PhysicsDriveAPI:angular"]) {
        rel physics:body0 = </rig/driven>
        token physics:axis = "Z"
        float drive:angular:physics:stiffness = 1
        float drive:angular:physics:damping = 0.05
        float drive:angular:physics:targetPosition = 30
    }
    def "tilted" (references = </Ball>) {
        double3 xformOp:translate = (2, 0.5, 0)
        float3 xformOp:rotateXYZ = (20, 0, 50)
        token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateXYZ"]
    }
    def PhysicsJoint "gimbal" (apiSchemas = ["PhysicsLimitAPI:rotY"]) {
        rel physics:body1 = </rig/tilted>
        point3f physics:localPos1 = (0.1, 0.2, 0.3)
        float limit:rotY:physics:low = 1
        float limit:rotY:physics:high = -1
    }
}"#;

#[test]
fn a_drive_reaches_its_target_and_a_link_stays_where_the_file_has_it() {
    let scene = import(JOINTED);
    let [driven, tilted] = ["/rig/driven", "/rig/tilted"].map(|path| scene.find_body(path).unwrap());
    let mut run = WIDE.start(&scene);
    let state = run.seconds(1.0);
    let angle = 30f32.to_radians();
    assert_near("the hinge", run.axis(scene.find_joint("/rig/hinge").unwrap()).position, angle, 1e-4);
    // The world is body1, and it is what has turned forwards.
    assert_near_vector("the turn", state.of(driven).rotation.to_scaled_axis(), -angle * Vec3::Z, 1e-4);
    let rotation = Quat::from_rotation_z(50f32.to_radians()) * Quat::from_rotation_x(20f32.to_radians());
    assert_near_vector("the link", state.of(tilted).position, vec3(2.0, 0.5, 0.0), 1e-4);
    assert_near_vector("its turn", (rotation.inverse() * state.of(tilted).rotation).xyz(), Vec3::ZERO, 1e-4);
}

/// One parcel lies on a kinematic belt. Another slides over the icy top of a mesh, whose other faces have 0.5.
const PARCELS: &str = r#"#usda 1.0
(metersPerUnit = 1; upAxis = "Z")
def Material "ice" (apiSchemas = ["PhysicsMaterialAPI"]) { float physics:dynamicFriction = 0.02 }
class Cube "Box" (apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"]) {
    double size = 0.2
    token[] xformOpOrder = ["xformOp:translate"]
}
def "belt" (references = </Box>) {
    bool physics:kinematicEnabled = 1
    vector3f physics:velocity = (1, 0, 0)
    double size = 4
    double3 xformOp:translate = (0, 0, -2)
}
def "carried" (references = </Box>) { double3 xformOp:translate = (0, 0, 0.1) }
def Mesh "rink" (apiSchemas = ["PhysicsCollisionAPI"]) {
    point3f[] points = [(-4, 5, 0), (4, 5, 0), (4, 9, 0), (-4, 9, 0), (0, 7, -1)]
    int[] faceVertexCounts = [4, 3, 3, 3, 3]
    int[] faceVertexIndices = [0, 1, 2, 3, 1, 0, 4, 2, 1, 4, 3, 2, 4, 0, 3, 4]
    def GeomSubset "top" { int[] indices = [0]; rel material:binding:physics = </ice> }
}
def "sliding" (references = </Box>) {
    double3 xformOp:translate = (0, 7, 0.1)
    vector3f physics:velocity = (1, 0, 0)
    rel material:binding:physics = </ice>
}"#;

#[test]
fn a_kinematic_belt_stays_and_carries_and_a_subset_has_its_own_friction() {
    let scene = import(PARCELS);
    let state = WIDE.start(&scene).seconds(1.0);
    let [belt, carried, sliding] =
        ["/belt", "/carried", "/sliding"].map(|path| state.of(scene.find_body(path).unwrap()));
    assert_eq!(belt.position, vec3(0.0, 0.0, -2.0));
    assert_near_vector("the parcel on the belt", carried.linear_velocity, Vec3::X, 1e-3);
    assert_near("the parcel on the ice", sliding.linear_velocity.x, 1.0 - 0.02 * G, 5e-3);
}

#[test]
fn a_set_of_grains_lands_on_a_soft_block_and_a_body_starts_asleep() {
    let text = r#"#usda 1.0
        ( metersPerUnit = 1 )
        def Plane "floor" (apiSchemas = ["PhysicsCollisionAPI"]) { uniform token axis = "Y" }
        def Cube "hung" (apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"]) {
            bool physics:startsAsleep = 1; double3 xformOp:translate = (9, 5, 0); token[] xformOpOrder = ["xformOp:translate"]
        }
        def PhysxParticleSystem "system" { rel simulationOwner = </nowhere> }
        def Points "sand" (apiSchemas = ["PhysxParticleSetAPI"]) {
            rel physxParticle:particleSystem = </system>; bool physxParticle:fluid = 0
            point3f[] points = [(0.21, 0.7, 0.17), (2, 0.7, 0)]
        }
        def Material "jelly" (apiSchemas = ["OmniPhysicsDeformableMaterialAPI"]) { float omniphysics:youngsModulus = 1e5 }
        def TetMesh "block" (apiSchemas = ["OmniPhysicsDeformableBodyAPI", "OmniPhysicsVolumeDeformableSimAPI", "PhysicsCollisionAPI"]) {
            rel material:binding:physics = </jelly>
            point3f[] points = [(0, 0.05, 0), (0.4, 0.05, 0), (0, 0.35, 0), (0, 0.05, 0.4), (0.4, 0.35, 0), (0.4, 0.05, 0.4), (0, 0.35, 0.4), (0.4, 0.35, 0.4)]
            int4[] tetVertexIndices = [(0, 1, 2, 3), (4, 1, 2, 7), (5, 1, 3, 7), (6, 2, 3, 7), (1, 2, 3, 7)]
        }"#;
    let scene = tumble_import::Importer::new().load_text(text, "a.usda").unwrap().scene;
    let mut sim = Simulation::new(gpu(), &scene, 1).unwrap();
    sim.step(60).unwrap();
    let grains = sim.query(0, &Query::particles(scene.find_particle_set("/sand").unwrap())).unwrap();
    assert_near("on the block", grains.values()[0].position.y, 0.42, 0.04);
    assert_near("on the floor", grains.values()[1].position.y, 0.05, 0.01);
    assert_eq!(sim.read().unwrap().body(0, scene.find_body("/hung").unwrap()).unwrap().position.y, 5.0);
}
