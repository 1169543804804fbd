//! Particle systems and sets: masses, fills, the scene file and what is refused.

use std::collections::HashSet;
use std::f32::consts::PI;
use tumble_scene::glam::{Quat, Vec3, vec3};
use tumble_scene::*;

const FIXTURE: &str = include_str!("fixtures/version-1-particles.toml");

fn assert_close(value: f32, expected: f32, share: f32) {
    println!("figure\tmass\t{value}\t{expected}\t{}", share * expected);
    assert!((value - expected).abs() <= share * expected, "{value} is not {expected}");
}

#[test]
fn mass_follows_the_strongest_rule() {
    let mut scene = Scene::new();
    let system = scene.add_particle_system(ParticleSystem::new());
    let sets = [ParticleSet::fluid(system), ParticleSet::granular(system)]
        .map(|set| scene.add_particle_set(set.points([Vec3::ZERO; 4])));
    let check = |scene: &Scene, density: f32| {
        assert_close(scene.particle_mass(sets[0]).unwrap(), 0.209_585e-3 * density, 1e-4);
        assert_close(scene.particle_mass(sets[1]).unwrap(), 0.970_299e-3 * density, 1e-4);
    };
    check(&scene, 1000.0);
    scene.settings.length_unit = 100.0;
    check(&scene, 1000.0);
    scene.settings = Settings::default().particle_density(500.0);
    check(&scene, 500.0);
    scene.particle_system_mut(system).unwrap().density = Some(700.0);
    check(&scene, 700.0);
    sets.iter().for_each(|&set| scene.particle_set_mut(set).unwrap().density = Some(2000.0));
    check(&scene, 2000.0);
    scene.particle_set_mut(sets[0]).unwrap().mass = Some(6.0);
    assert_close(scene.particle_mass(sets[0]).unwrap(), 1.5, 1e-6);
}

#[test]
fn fills_hold_their_shapes_volume() {
    let ball = catalogue::faceted_ball(400, 0.5).unwrap();
    let fans = ball.faces().flat_map(|face| face[1..].windows(2).map(|edge| [face[0], edge[0], edge[1]]));
    let mesh = Mesh::new(ball.vertices(), &Vec::from_iter(fans)).unwrap();
    let pair = Compound::new([-0.5, 0.5].map(|x| (Shape::Ball { radius: 0.4 }, x * Vec3::X, Quat::IDENTITY))).unwrap();
    for (region, volume) in [
        (Collider::cuboid(0.2, 0.3, 0.4), 0.192),
        (Collider::ball(0.5), PI / 6.0),
        (Collider::capsule(0.2, 0.3), PI * 0.072),
        (Collider::cone(0.5, 0.5), PI / 12.0),
        (Collider::new(pair), 8.0 / 3.0 * PI * 0.064),
        (Collider::new(ball.clone()), 0.985 * PI / 6.0),
        (Collider::new(mesh), 0.985 * PI / 6.0),
    ] {
        let mut scene = Scene::new();
        let system = scene.add_particle_system(ParticleSystem::with_spacing(0.04));
        for kind in [ParticleKind::Fluid, ParticleKind::Granular, SoftBody::new(1e5).into()] {
            let set = scene.add_particle_set(ParticleSet::new(system, kind));
            scene.fill(set, region.clone().position(Vec3::X).rotation(Quat::from_rotation_z(0.5))).unwrap();
            let points = &scene.particle_set(set).unwrap().points;
            assert_close(scene.particle_mass(set).unwrap() * points.len() as f32, 1000.0 * volume, 0.04);
            assert!((points.iter().sum::<Vec3>() / points.len() as f32).distance(Vec3::X) < 0.26);
        }
    }
}

#[test]
fn a_fluids_surface_is_closed_and_holds_its_volume() {
    let (scene, water) = catalogue::dam(12).unwrap();
    let surface = FluidSurface::around(&scene.particle_set(water).unwrap().points, 0.02).unwrap();
    let edges = HashSet::<_>::from_iter(surface.triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]));
    assert!(edges.len() == 3 * surface.triangles.len() && edges.iter().all(|&(a, b)| edges.contains(&(b, a))));
    let corners = surface.triangles.iter().map(|triangle| triangle.map(|corner| surface.vertices[corner as usize]));
    assert_close(corners.map(|[a, b, c]| a.cross(b).dot(c) / 6.0).sum(), 0.24f32.powi(3), 0.06);
    assert!(!FluidSurface::around(&[vec3(1e3, 0.013, 0.0)], 0.02).unwrap().triangles.is_empty());
    assert!(FluidSurface::around(&[Vec3::NAN], 0.02).unwrap_err().to_string().contains("at index 0"));
}

#[test]
fn the_fixture_reads_whole_round_trips_and_serves_as_an_assembly() {
    let scene = Scene::from_toml(FIXTURE).unwrap();
    let sets =
        Vec::from_iter(scene.particle_sets().map(|(handle, set)| (set.count(), scene.particle_mass(handle).unwrap())));
    for ((count, mass), (expected_count, expected_mass)) in
        sets.into_iter().zip([(124, 7.2e-3), (2, 1.552_478), (15, 0.5 / 15.0), (27, 9e-4)])
    {
        assert_eq!(count, expected_count);
        assert_close(mass, expected_mass, 1e-4);
    }
    let flag = scene.particle_set(scene.find_particle_set("flag").unwrap()).unwrap();
    assert_eq!((&flag.pins[0].points[..], flag.pins[0].body), (&[0, 1, 2, 3, 4][..], scene.find_body("tap")));
    assert_eq!(Scene::from_toml(&scene.to_toml().unwrap()).unwrap(), scene);

    let mut outer = Scene::new();
    outer.add_assembly("a", &scene, Vec3::ZERO, Quat::IDENTITY).unwrap();
    outer.copy_assembly("a", "b", Vec3::Z, Quat::IDENTITY).and_then(|_| outer.remove_assembly("a")).unwrap();
    let copy = outer.particle_set(outer.find_particle_set("b/flag").unwrap()).unwrap();
    assert_eq!((copy.points[0], copy.pins[0].body), (vec3(0.0, 1.0, 1.0), outer.find_body("b/tap")));
    assert_eq!((outer.particle_sets().count(), Some(copy.system)), (4, outer.find_particle_system("b/fine")));
    assert_eq!(Scene::from_toml(&outer.to_toml().unwrap()).unwrap(), outer);
}

#[test]
fn faults_name_their_item_and_cause() {
    for (old, new, expected) in [
        (
            "max_neighborhood = 64",
            "contact_offset = 0.005",
            "particle system \"fine\": rest_offset is 0.01; it must be at most the contact",
        ),
        ("density = 1600", "solid_rest_offset = 0.06", "solid_rest_offset is 0.06; it must be from 0.25 to 1 times"),
        ("density = 1600", "depth = 2", "give one of them"),
        ("contact_offset = 0.004", "contact_offset = 0.001", "at least the rest offset"),
        ("viscosity = 0.001", "viscosity = -1", "viscosity is -1.0; it must not be negative"),
        (
            "points = [[0, 1, 0], [0, 2, 0]]",
            "mass = 2",
            "particle set \"grains\": mass is 2.0; the set has no particles",
        ),
        ("[0, 2, 0]]", "[0, nan, 0]]", "points is [0.0, NaN, 0.0] at index 1; it must be finite"),
        ("velocities = [[1, 0, 0]]", "velocities = [[1, 0, 0], [1, 0, 0], [1, 0, 0]]", "there must be 0, 1 or 2"),
        ("system = \"coarse\"", "", "the key \"system\" is missing"),
        ("spare = 100", "spare = 99999999999", "holds 4,000,000 particles"),
        (
            "half_extents = [0.04, 0.02, 0.03]",
            "half_extents = [400, 200, 300]",
            "the grid of particles is [40000.0, 20000.0, 30000.0]; an environment holds 4,000,000",
        ),
        ("\"cuboid\", half_extents = [0.04, 0.02, 0.03]", "\"plane\"", "bounded and closed"),
        ("[0, -0.03, 0]]", "[0.1, 0, 0]]", "sides is [[0.06, 0.0, 0.0], [0.1, 0.0, 0.0]]; they must span an area"),
        ("mass = 0.5", "triangles = [[0, 1, 99]]", "each corner must be a place among the points"),
        ("mass = 0.5", "triangles = [[0, 1, 2]]", "it must not be flat"),
        ("poissons_ratio = 0.4", "poissons_ratio = 0.5", "from 0 to 0.49"),
        ("points = [0] }", "points = [0, 0] }", "pinned only once"),
    ] {
        assert_eq!(FIXTURE.matches(old).count(), 1, "{old}");
        let message = Scene::from_toml(&FIXTURE.replace(old, new)).unwrap_err().to_string();
        assert!(message.starts_with("line ") && message.contains(expected), "{message}");
    }
}

#[test]
fn a_fill_is_counted_with_the_other_sets_before_it_is_made() {
    let mut scene = Scene::new();
    let system = scene.add_particle_system(ParticleSystem::with_spacing(0.1));
    let [fluid, soft, cloth] = [ParticleKind::Fluid, SoftBody::new(1e5).into(), Cloth::default().into()]
        .map(|kind| scene.add_particle_set(ParticleSet::new(system, kind)));
    // 200 cells along each side, of which a sample tells enough.
    let refusal = scene.fill(soft, Collider::cuboid(7.5, 7.5, 7.5)).unwrap_err().to_string();
    assert!(refusal.contains("the number of particles is about 8000000; an environment holds 4,000,000"), "{refusal}");
    scene.particle_set_mut(fluid).unwrap().spare = 4_000_000 - 27;
    let before = scene.clone();
    // Eight cells have 27 corners, and twelve have 36.
    assert!(scene.fill(soft, Collider::cuboid(0.075, 0.075, 0.1)).is_err());
    assert!(scene.fill(fluid, Collider::cuboid(0.1, 0.1, 0.35)).is_err());
    assert!(scene.add_sheet(cloth, Vec3::ZERO, [0.225 * Vec3::X, 0.45 * Vec3::Z]).is_err());
    assert!(scene == before);
    scene.fill(soft, Collider::cuboid(0.075, 0.075, 0.075)).unwrap();
    assert_eq!(scene.particle_set(soft).unwrap().count(), 27);
}
