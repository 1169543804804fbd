use crate::*;
use tumble_scene::{ParticleKind, ParticleSet};

/// A square of side 2, whose two triangles have corners of their own.
const SHEET: &str = "point3f[] points = [(0, 0, 0), (2, 0, 0), (2, 0, 2), (0, 0, 0), (2, 0, 2), (0, 0, 2)]
    int[] faceVertexCounts = [3, 3]; int[] faceVertexIndices = [0, 1, 2, 3, 4, 5]";
/// A corner of a cube of side 3, which has a volume of 4.5.
const CORNER: &str = "[(0, 0, 0), (3, 0, 0), (0, 3, 0), (0, 0, 3)]";
const GRAIN: &str = r#"def PhysxParticleSystem "system" { float particleContactOffset = 0.2 }
    def Points "sand" (apiSchemas = ["PhysxParticleSetAPI"]) {
        rel physxParticle:particleSystem = </system>; bool physxParticle:fluid = 0; point3f[] points = [(0, 9, 0)]
    }"#;

fn weighed(scene: &Scene) -> (&ParticleSet, f32) {
    let handle = scene.find_particle_set("/it").unwrap();
    let set = scene.particle_set(handle).unwrap();
    assert_eq!(scene.colliders().count(), 0);
    (set, scene.particle_mass(handle).unwrap() * set.count() as f32)
}

#[test]
fn particle_cloth_is_welded_and_refined_until_grains_cannot_pass() {
    let cloth = format!(
        r#"def Mesh "it" (apiSchemas = ["PhysxParticleClothAPI", "PhysxAutoParticleClothAPI", "PhysicsMassAPI"]) {{
            {SHEET}; rel physxParticle:particleSystem = </system>; float physics:mass = 3
            float physxAutoParticleCloth:springStretchStiffness = 800
        }}"#
    );
    for (others, count) in [(GRAIN, 81), (r#"def PhysxParticleSystem "system" {}"#, 4)] {
        let scene = clean(&format!("{cloth} {others}"));
        let (set, mass) = weighed(&scene);
        assert!(matches!(&set.kind, ParticleKind::Cloth(own) if own.stretch_stiffness == Some(800.0)));
        assert_eq!((set.count(), scene.particle_systems().count()), (count, 1));
        assert_near(mass, 3.0);
    }
}

#[test]
fn a_surface_takes_its_mass_and_stiffness_from_its_thickness() {
    let scene = clean(&format!(
        r#"def Material "m" (apiSchemas = ["OmniPhysicsSurfaceDeformableMaterialAPI"]) {{
            float omniphysics:youngsModulus = 1e6; float omniphysics:poissonsRatio = 0; float omniphysics:density = 500
            float omniphysics:surfaceThickness = 0.01; float omniphysics:dynamicFriction = 0.7
        }}
        def Xform "it" (apiSchemas = ["OmniPhysicsDeformableBodyAPI"]) {{
            rel material:binding:physics = </m>
            def Mesh "mesh" (apiSchemas = ["OmniPhysicsSurfaceDeformableSimAPI", "PhysicsCollisionAPI"]) {{ {SHEET} }}
        }}"#
    ));
    let (set, mass) = weighed(&scene);
    let ParticleKind::Cloth(cloth) = &set.kind else { panic!("{set:?}") };
    assert_near(mass, 20.0);
    assert_near(cloth.stretch_stiffness.unwrap(), 8660.254);
    assert_near(cloth.bend_stiffness, 1.0 / 12.0);
    assert_eq!(scene.particle_system(set.system).unwrap().material.friction, 0.7);
}

#[test]
fn a_volume_has_its_own_tetrahedra_or_is_filled_and_keeps_its_mass_when_refined() {
    let stage = |meshes: &str| {
        format!(
            r#"def Material "m" (apiSchemas = ["PhysxDeformableBodyMaterialAPI"]) {{
                float physxDeformableBodyMaterial:youngsModulus = 4e4; float physxDeformableBodyMaterial:density = 2
            }}
            def Mesh "it" (apiSchemas = ["PhysxDeformableBodyAPI", "PhysxCollisionAPI"]) {{
                rel material:binding:physics = </m>; point3f[] points = {CORNER}
                int[] faceVertexCounts = [3, 3, 3, 3]; int[] faceVertexIndices = [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3]
                {meshes}
            }}"#
        )
    };
    let cooked = format!(
        "point3f[] physxDeformable:simulationRestPoints = {CORNER}; int[] physxDeformable:simulationIndices = [0, 1, 2, 3]"
    );
    for (text, counts, error) in
        [(stage(&cooked), 4..5, 1e-4), (stage(&cooked) + GRAIN, 969..970, 1e-4), (stage(""), 200..500, 0.03)]
    {
        let scene = clean(&text);
        let (set, mass) = weighed(&scene);
        assert!(
            matches!(&set.kind, ParticleKind::Soft(own) if own.youngs_modulus == 4e4 && own.poissons_ratio == 0.45)
        );
        assert!(counts.contains(&set.count()) && (mass / 9.0 - 1.0).abs() < error, "{} weigh {mass}", set.count());
    }
    assert_refused(load(&stage(&cooked.replace("2, 3]", "2, 4]"))), "must be fours of places among the 4 points");
    warned(&stage("bool physxDeformable:deformableEnabled = 0"), &["off or kinematic"]);
}
