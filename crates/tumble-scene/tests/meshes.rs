mod common;

use common::*;
use fastrand::Rng;
use parry3d::query::PointQuery;
use parry3d::shape::ConvexPolyhedron;
use tumble_scene::glam::{Quat, Vec3, vec3};
use tumble_scene::{Compound, Decomposition, Mesh, Shape};

fn cube(half: f32) -> Soup {
    cuboid(Vec3::ZERO, Vec3::splat(half))
}

fn cup() -> Soup {
    lathe(&[[0.0, 0.0], [0.04, 0.0], [0.04, 0.1], [0.036, 0.1], [0.036, 0.005], [0.0, 0.005]], 24)
}

fn covers(pieces: &Compound, point: Vec3, slack: f32) -> bool {
    pieces.parts().iter().any(|(shape, ..)| {
        let Shape::Hull(hull) = shape else { panic!("{shape:?}") };
        ConvexPolyhedron::from_convex_hull(hull.vertices()).unwrap().distance_to_local_point(point, true) <= slack
    })
}

#[test]
fn a_soup_is_welded() {
    let (vertices, triangles) = cube(1.0);
    let corners = triangles.as_flattened().iter().enumerate();
    let apart = corners.map(|(i, &corner)| vertices[corner as usize] * (1.0 + (i % 3) as f32 * f32::EPSILON));
    let unused = [Vec3::splat(1e8)];
    let mesh = mesh(&(apart.chain(unused).collect(), (0..12).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect()));
    assert_eq!((mesh.vertices().len(), mesh.is_closed(), mesh.is_two_sided()), (8, true, false));
}

#[test]
fn degenerate_and_repeated_triangles_are_dropped() {
    let (mut vertices, mut triangles) = cube(1.0);
    let [a, b, c] = triangles[0];
    vertices.push(vertices[a as usize].midpoint(vertices[b as usize]));
    triangles.extend([[a, a, b], [a, 8, b], [b, c, a]]);
    assert_eq!(mesh(&(vertices, triangles)), mesh(&cube(1.0)));
}

#[test]
fn both_windings_make_a_two_sided_sheet() {
    let sheet = mesh(&(vec![Vec3::ZERO, Vec3::X, Vec3::Y], vec![[0, 1, 2], [2, 1, 0]]));
    assert_eq!((sheet.triangles(), sheet.is_two_sided(), sheet.is_closed()), (&[[0, 1, 2]][..], true, false));
    assert_ne!(Shape::from(sheet.clone().two_sided(false)).identity(), Shape::from(sheet).identity());
}

#[test]
fn a_crack_is_not_a_hole() {
    let (mut vertices, mut triangles) = cube(1.0);
    let [a, b, c] = triangles.remove(0);
    assert!(!mesh(&(vertices.clone(), triangles.clone())).is_closed());
    vertices.push(vertices[a as usize].lerp(vertices[b as usize], 0.3));
    triangles.extend([[a, 8, c], [8, b, c], [a, b, 8]]);
    let mesh = mesh(&(vertices, triangles));
    assert!(mesh.is_closed() && (volume(mesh) - 8.0).abs() < 1e-6);
}

#[test]
fn an_open_part_is_wound_as_most_of_its_area() {
    let vertices = vec![Vec3::ZERO, vec3(0.0, 0.0, 9.0), vec3(9.0, 0.0, 0.0), -Vec3::X, -Vec3::Z];
    assert_eq!(mesh(&(vertices, vec![[0, 1, 3], [0, 2, 4], [0, 1, 2]])).triangles()[..2], [[0, 3, 1], [0, 2, 4]]);
}

#[test]
fn closed_parts_face_outward() {
    let mut mostly_inward = inverted(cube(1.0));
    mostly_inward.1[5].swap(1, 2);
    assert_eq!(mesh(&mostly_inward), mesh(&cube(1.0)));
    let other = cuboid(5.0 * Vec3::X, Vec3::ONE);
    assert_eq!(mesh(&joined(cube(1.0), inverted(other.clone()))), mesh(&joined(cube(1.0), other)));
}

#[test]
fn rooms_and_cavities_face_inward() {
    let (room, hollow) = (inverted(cube(2.0)), joined(cube(2.0), inverted(cube(1.0))));
    for soup in [&room, &joined(room.clone(), cube(1.0)), &hollow] {
        assert!(mesh(soup).triangles() == soup.1 && mesh(soup).is_closed());
    }
    assert!((volume(mesh(&hollow)) - 56.0).abs() < 1e-9);
    assert!((volume(mesh(&room)) - 96.0 * 0.01 * 48f64.sqrt()).abs() < 1e-9);
}

#[test]
fn repair_of_any_tangle_is_final() {
    let mut rng = Rng::with_seed(3);
    for round in 0..2000 {
        let mut coordinate = || rng.u8(..3) as f32 + rng.u8(..4) as f32 * 4e-7;
        let vertices = Vec::from_iter((0..4 + round % 20).map(|_| vec3(coordinate(), coordinate(), coordinate())));
        let triangles = Vec::from_iter((0..1 + round % 37).map(|_| [0; 3].map(|_| rng.u32(..vertices.len() as u32))));
        if Mesh::new(&vertices, &triangles).is_ok() {
            assert!(volume(mesh(&(vertices, triangles))) > 0.0);
        }
    }
}

#[test]
fn unusable_meshes_are_refused() {
    let corners = [Vec3::ZERO, Vec3::X, Vec3::Y];
    refused(Mesh::new(&corners, &[[0, 1, 2], [0, 1, 3]]), "mesh: triangles is [0, 1, 3] at index 1; there are 3");
    refused(Mesh::new(&corners, &[]), "a mesh needs 1 to 4,000,000");
    refused(Mesh::new(&corners, &vec![[0, 1, 2]; 4_000_001]), "a mesh needs 1 to 4,000,000");
    refused(Mesh::new(&corners, &[[0, 1, 1]]), "at least one must have an area");
    refused(Mesh::new(&[Vec3::X; 3], &[[0, 1, 2]]), "at least one must have an area");
    refused(Mesh::new(&[Vec3::ZERO, Vec3::X, Vec3::NAN], &[[0, 1, 2]]), "at index 2; it must be finite");
    let (cube, default) = (mesh(&cube(1.0)), Decomposition::default);
    refused(cube.decompose(&default().resolution(0)), "decomposition: resolution is 0");
    refused(cube.decompose(&default().concavity(f32::NAN)), "concavity is NaN");
    refused(cube.decompose(&default().max_hulls(513)), "max_hulls is 513");
}

#[test]
fn a_convex_mesh_is_one_piece() {
    let pieces = mesh(&cube(1.0)).pieces().clone();
    assert_eq!((pieces.parts().len(), volume(pieces)), (1, 8.0));
}

#[test]
fn a_flat_mesh_gets_a_thickness() {
    for corner in [Vec3::Y, vec3(0.0, 1.0, 0.7)] {
        let volume = volume(mesh(&(vec![Vec3::ZERO, Vec3::X, corner], vec![[0, 1, 2]])).pieces().clone());
        assert!(volume > 1e-4 && volume < 2e-3, "{volume}");
    }
}

#[test]
fn a_room_stays_empty_however_it_is_turned() {
    for round in 0..4 {
        let ((vertices, triangles), turn) = (inverted(cube(1.0)), vec3(0.3, -0.5, 0.8) * round as f32);
        let room = mesh(&(vertices.iter().map(|&vertex| Quat::from_scaled_axis(turn) * vertex).collect(), triangles));
        assert!(!covers(&room.decompose(&Decomposition::default().resolution(16)).unwrap(), Vec3::ZERO, 0.5));
    }
}

#[test]
fn the_pieces_of_a_solid_fill_it() {
    let spool = mesh(&lathe(&[[0.0, -1.0], [1.0, -1.0], [0.5, 0.0], [1.0, 1.0], [0.0, 1.0]], 12));
    let pieces = spool.decompose(&Decomposition::default().resolution(24)).unwrap();
    let ratio = volume_of_parts(&pieces) / volume(spool);
    assert!((0.999..1.1).contains(&ratio), "{ratio}");
}

#[test]
fn decomposition_is_repeatable_and_keeps_to_its_limit() {
    for most in [1, 3, 6] {
        let parameters = Decomposition::default().resolution(16).max_hulls(most);
        let [first, second] = [0; 2].map(|_| mesh(&cup()).decompose(&parameters).unwrap());
        assert!(first == second && first.parts().len() == most as usize);
        assert!(cup().0.iter().all(|&vertex| covers(&first, vertex, 1e-4)));
    }
}
