use crate::*;
use tumble_scene::ParticleKind;

fn stage(scene: &str, system: &str, set: &str) -> String {
    let material = |name: &str, density: u32| {
        let values =
            format!("float physxPBDMaterial:density = {density}; float physxPBDMaterial:friction = 0.{density}");
        format!("def Material \"{name}\" (apiSchemas = [\"PhysxPBDMaterialAPI\"]) {{ {values} }}")
    };
    format!(
        r#"{} {}
        def PhysicsScene "scene" {{ {scene} }}
        def PhysxParticleSystem "system" {{ {system} }}
        def PointInstancer "set" (apiSchemas = ["PhysxParticleSetAPI", "PhysicsMassAPI"]) {{
            rel physxParticle:particleSystem = </system>
            point3f[] positions = [(1, 0, 0), (2, 0, 0)]
            {set}
        }}"#,
        material("light", 500),
        material("dense", 2500)
    )
}

fn particle_mass(scene: &Scene) -> f32 {
    scene.particle_mass(scene.particle_sets().next().unwrap().0).unwrap()
}

#[test]
fn three_grains_are_solid_and_have_the_default_mass() {
    let scene = strictly(&fixture("grains.usda"));
    let set = scene.particle_set(scene.find_particle_set("/sand").unwrap()).unwrap();
    assert_eq!((set.count(), &set.kind), (3, &ParticleKind::Granular));
    assert_near(particle_mass(&scene), 0.9703);
}

#[test]
fn mass_follows_the_precedence_of_the_particle_model() {
    let [light, dense] = ["light", "dense"].map(|name| format!("rel material:binding:physics = </{name}>"));
    let (volume, own) = (0.0594f32.powi(3), "float physics:density = 3000");
    for (of_scene, of_system, of_set, mass, friction) in [
        ("", "", "", 1000.0 * volume, 0.2),
        (&light, "", "", 500.0 * volume, 0.5),
        (&light, &dense, "", 2500.0 * volume, 0.25),
        (&light, &dense, own, 3000.0 * volume, 0.25),
        (&light, &dense, &format!("{own}; float physics:mass = 8"), 4.0, 0.25),
    ] {
        let scene = clean(&stage(of_scene, of_system, of_set));
        assert_near(particle_mass(&scene), mass);
        assert_eq!(scene.particle_systems().next().unwrap().1.material.friction, friction);
    }
}

#[test]
fn a_system_has_its_offsets_and_a_set_its_place_and_velocities() {
    let system = "float particleContactOffset = 0.5; float restOffset = -inf; float fluidRestOffset = 0.25
        int maxNeighborhood = 40; float3 wind = (1, 0, 0)";
    let set = r#"vector3f[] velocities = [(3, 0, 0), (0, 0, 4)]
        float xformOp:rotateZ = 90; token[] xformOpOrder = ["xformOp:rotateZ"]"#;
    let scene = clean(&stage("", system, set));
    let (system, set) = (scene.particle_systems().next().unwrap().1, scene.particle_sets().next().unwrap().1);
    assert_eq!([system.offsets(1.0).rest, system.offsets(1.0).fluid_rest], [0.495, 0.25]);
    assert_eq!((system.max_neighborhood, system.wind, &set.kind), (40, Some(Vec3::X), &ParticleKind::Fluid));
    assert_near_vector(set.points[1], 2.0 * Vec3::Y);
    assert_near_vector(set.velocities[0], 3.0 * Vec3::Y);
}

#[test]
fn what_particles_cannot_do_is_named() {
    warned(&stage("", "bool globalSelfCollisionEnabled = 0", ""), &["ignored: globalSelfCollisionEnabled"]);
    let owned = stage("", "rel simulationOwner = </other>", "");
    assert_eq!(warned(&owned, &["/other, which is no physics scene"]).particle_sets().count(), 1);
    let coefficient =
        stage("rel material:binding:physics = </light>", "", "").replace("friction = 0.500", "cohesion = 9");
    warned(&coefficient, &["cohesion is 9; in PhysX that is a coefficient"]);
    let foreign = owned + "def PhysicsScene \"other\" {}";
    let foreign = warned(&foreign, &["simulationOwner is /other", "only the first", "left out"]);
    assert_eq!(foreign.particle_sets().count(), 0);
    assert_refused(load(&stage("", "", "vector3f[] velocities = [(1, 0, 0)]")), "velocities has 1 entries");
    assert_refused(load(&stage("", "int maxNeighborhood = 0", "")), ":5: prim \"/system\": max_neighborhood is 0");
}

/// PhysX raises each contact offset to 1.01 times the rest offsets, and a negative offset is not given.
#[test]
fn offsets_are_mended_as_physx_does_and_an_unused_one_is_no_fault() {
    let offsets = |given: [f32; 5], is_fluid: u8, warnings: &[&str]| {
        let names = ["particleContact", "contact", "rest", "solidRest", "fluidRest"];
        let system =
            String::from_iter(names.iter().zip(given).map(|(name, own)| format!("float {name}Offset = {own}\n")));
        let scene = warned(&stage("", &system, &format!("bool physxParticle:fluid = {is_fluid}")), warnings);
        let own = scene.particle_systems().next().unwrap().1.offsets(1.0);
        [own.particle_contact, own.contact, own.rest, if is_fluid == 1 { own.fluid_rest } else { own.solid_rest }]
    };
    for (given, is_fluid, warnings, expected) in [
        ([0.1, 0.1, 0.2, 0.3, -1.0], 0, &[][..], [0.303, 0.202, 0.2, 0.3]),
        ([0.1, -1.0, -1.0, 0.0, 0.05], 1, &[], [0.1, 0.1, 0.099, 0.05]),
        ([0.1, -1.0, -1.0, 0.09, 0.0], 0, &[], [0.1, 0.1, 0.099, 0.09]),
        ([0.1, -1.0, -1.0, -1.0, 0.1], 1, &[], [0.10101, 0.1, 0.099, 0.1]),
        ([0.1, -1.0, -1.0, 0.02, 0.02], 1, &["it is lowered to 0.08"], [0.08, 0.1, 0.099, 0.02]),
        ([0.1, -1.0, 0.0, -1.0, 0.0], 1, &["restOffset is 0", "fluidRestOffset is 0"], [0.1, 0.1, 0.001, 0.025]),
    ] {
        offsets(given, is_fluid, warnings).into_iter().zip(expected).for_each(|(found, own)| assert_near(found, own));
    }
}
