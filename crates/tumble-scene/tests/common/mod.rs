#![allow(dead_code)]

use tumble_scene::glam::{Vec3, vec3};
use tumble_scene::internal::Solid;
use tumble_scene::{Collider, Compound, Mesh, Scene, SceneError, Shape};

pub type Soup = (Vec<Vec3>, Vec<[u32; 3]>);

/// Faces outward.
pub fn cuboid(center: Vec3, half: Vec3) -> Soup {
    let (vertices, triangles) = parry3d::shape::Cuboid::new(half).to_trimesh();
    (vertices.iter().map(|&vertex| center + vertex).collect(), triangles)
}

/// Turns a profile of radii and heights about Y. It faces outward if the profile rises on the outside.
pub fn lathe(profile: &[[f32; 2]], sides: u32) -> Soup {
    let ring = |&[radius, y]: &[f32; 2]| {
        let angles = (0..sides).map(move |side| side as f32 * std::f32::consts::TAU / sides as f32);
        angles.map(move |angle| vec3(radius * angle.sin(), y, radius * angle.cos()))
    };
    let quads = (0..(profile.len() as u32 - 1) * sides).map(|a| [a, a / sides * sides + (a + 1) % sides]);
    let triangles = quads.flat_map(|[a, b]| [[a, b, b + sides], [a, b + sides, a + sides]]);
    (profile.iter().flat_map(ring).collect(), triangles.collect())
}

pub fn inverted((vertices, triangles): Soup) -> Soup {
    (vertices, triangles.iter().map(|&[a, b, c]| [a, c, b]).collect())
}

pub fn joined((mut vertices, mut triangles): Soup, other: Soup) -> Soup {
    triangles.extend(other.1.iter().map(|corners| corners.map(|corner| corner + vertices.len() as u32)));
    vertices.extend(other.0);
    (vertices, triangles)
}

/// Also checks that a second repair changes nothing.
#[track_caller]
pub fn mesh((vertices, triangles): &Soup) -> Mesh {
    let mesh = Mesh::new(vertices, triangles).unwrap();
    let again = Mesh::new(mesh.vertices(), mesh.triangles()).unwrap().two_sided(mesh.is_two_sided());
    assert!(again == mesh && again.is_closed() == mesh.is_closed());
    assert_eq!(Solid::of(&again.into(), false), Solid::of(&mesh.clone().into(), false));
    mesh
}

pub fn volume(shape: impl Into<Shape>) -> f64 {
    Solid::of(&shape.into(), false).mass
}

pub fn volume_of_parts(compound: &Compound) -> f64 {
    compound.parts().iter().map(|(shape, ..)| volume(shape.clone())).sum()
}

#[track_caller]
pub fn round_trip(scene: &Scene) -> Scene {
    let text = scene.to_toml().unwrap();
    let read = Scene::from_toml(&text).unwrap();
    assert_eq!(&read, scene, "{text}");
    assert_eq!(read.to_toml().unwrap(), text);
    read
}

pub fn shapes(scene: &Scene) -> Vec<&Shape> {
    scene.colliders().map(|(.., Collider { shape, .. })| shape).collect()
}

#[track_caller]
pub fn refused<T: std::fmt::Debug>(result: Result<T, SceneError>, expected: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(expected), "{message}");
}

/// Each edit must be refused on its own line.
#[track_caller]
pub fn faults(text: &str, edits: &[(&str, &str, &str)]) {
    for (from, to, expected) in edits {
        let line = 1 + text[..text.find(from).unwrap()].matches('\n').count();
        let message = Scene::from_toml(&text.replacen(from, to, 1)).unwrap_err().to_string();
        assert!(message.starts_with(&format!("line {line}: ")) && message.contains(expected), "{to}: {message}");
    }
}
