//! Triangle models of known solids, and the files that hold them.

use base64::Engine;
use serde_json::{Value, json};
use std::f32::consts::{PI, TAU};
use tumble_scene::Model;
use tumble_scene::glam::{Quat, Vec3, vec3};

#[derive(Clone, Default)]
pub struct Solid {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Solid {
    /// Turns `[radius, height]` pairs about Y. `warp` from 0 to 1 crowds the sides towards one heading.
    pub fn lathe(profile: &[[f32; 2]], sides: u32, warp: f32) -> Self {
        let heading = |side: u32| side as f32 * TAU / sides as f32;
        let ring = |&[radius, height]: &[f32; 2]| {
            let angles = (0..sides).map(heading).map(move |angle| angle + warp * angle.sin());
            angles.map(move |angle| vec3(radius * angle.cos(), height, radius * angle.sin()))
        };
        let quad = |at: u32| {
            let next = at - at % sides + (at + 1) % sides;
            [[at, at + sides, next], [next, at + sides, next + sides]]
        };
        let triangles = (0..(profile.len() as u32 - 1) * sides).flat_map(quad).collect();
        Self { vertices: profile.iter().flat_map(ring).collect(), triangles }
    }

    pub fn cuboid(half: Vec3) -> Self {
        let corner =
            |bits: u32| half * vec3((bits & 1) as f32, (bits >> 1 & 1) as f32, (bits >> 2) as f32) * 2.0 - half;
        let faces = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
        let triangles = faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
        Self { vertices: (0..8).map(corner).collect(), triangles }
    }

    pub fn cylinder(half_height: f32, radius: f32, sides: u32, warp: f32) -> Self {
        Self::lathe(
            &[[0., -half_height], [radius, -half_height], [radius, half_height], [0., half_height]],
            sides,
            warp,
        )
    }

    pub fn capsule(half_height: f32, radius: f32, sides: u32, warp: f32) -> Self {
        let rings = sides / 4;
        let cap = |ring: u32| (ring as f32 * PI / 2.0 / rings as f32).sin_cos();
        let lower = (0..=rings).map(cap).map(|(sine, cosine)| [radius * sine, -half_height - radius * cosine]);
        let upper = lower.clone().rev().map(|[radius, height]| [radius, -height]);
        Self::lathe(&Vec::from_iter(lower.chain(upper)), sides, warp)
    }

    pub fn ball(radius: f32, sides: u32, warp: f32) -> Self {
        Self::capsule(0.0, radius, sides, warp)
    }

    pub fn ring(half_height: f32, inner: f32, outer: f32, sides: u32) -> Self {
        let (low, high) = (-half_height, half_height);
        Self::lathe(&[[inner, low], [outer, low], [outer, high], [inner, high], [inner, low]], sides, 0.0)
    }

    pub fn stretched(mut self, scale: Vec3) -> Self {
        self.vertices.iter_mut().for_each(|vertex| *vertex *= scale);
        self
    }

    pub fn posed(mut self, position: Vec3, rotation: Quat) -> Self {
        self.vertices.iter_mut().for_each(|vertex| *vertex = position + rotation * *vertex);
        self
    }

    pub fn with(mut self, other: Self) -> Self {
        let first = self.vertices.len() as u32;
        self.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(|index| first + index)));
        self.vertices.extend(other.vertices);
        self
    }

    pub fn model(&self) -> Model {
        Model::from_triangles(&self.vertices, &self.triangles).unwrap()
    }

    fn corners(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.triangles.iter().map(|triangle| triangle.map(|index| self.vertices[index as usize]))
    }

    /// Its comment starts as an ASCII file does.
    pub fn binary_stl(&self) -> Vec<u8> {
        let mut bytes = format!("{:79}\n", "solid part").into_bytes();
        bytes.extend((self.triangles.len() as u32).to_le_bytes());
        for [a, b, c] in self.corners() {
            bytes.extend([Vec3::ZERO, a, b, c].iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes));
            bytes.extend([0, 0]);
        }
        bytes
    }

    pub fn ascii_stl(&self, name: &str) -> String {
        let facet = |corners: [Vec3; 3]| {
            let vertices = corners.map(|Vec3 { x, y, z }| format!("  vertex {x:e} {y:e} {z:e}\n")).concat();
            format!("facet normal 0 0 0\n outer loop\n{vertices} endloop\nendfacet\n")
        };
        format!("solid {name}\n{}endsolid {name}\n", String::from_iter(self.corners().map(facet)))
    }

    /// With indices that count back, so that texts can be joined.
    pub fn obj(&self) -> String {
        let back = |index: u32| i64::from(index) - self.vertices.len() as i64;
        let vertices = self.vertices.iter().map(|Vec3 { x, y, z }| format!("v {x} {y} {z}\n"));
        let faces = self.triangles.iter().map(|each| each.map(back)).map(|[a, b, c]| format!("f {a} {b} {c}\n"));
        vertices.chain(faces).collect()
    }

    pub fn gltf(&self) -> Gltf {
        Gltf::new(&self.vertices, self.triangles.as_flattened())
    }
}

/// One mesh, shown by one node.
#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Gltf {
    pub fn new(vertices: &[Vec3], indices: &[u32]) -> Self {
        let mut buffer = Vec::from_iter(vertices.iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes));
        let split = buffer.len();
        buffer.extend(indices.iter().flat_map(|&index| (index as u16).to_le_bytes()));
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "mode": 4}]}],
            "accessors": [
                {"bufferView": 0, "byteOffset": 0, "componentType": 5126, "count": vertices.len(), "type": "VEC3"},
                {"bufferView": 1, "componentType": 5123, "count": indices.len(), "type": "SCALAR"},
            ],
            "bufferViews": [
                {"buffer": 0, "byteLength": split, "byteStride": 12},
                {"buffer": 0, "byteOffset": split, "byteLength": buffer.len() - split},
            ],
            "buffers": [{"byteLength": buffer.len()}],
            "images": [{"uri": "missing.png"}],
        });
        Self { json, buffer }
    }

    /// Sets the value at a JSON pointer, whose last key may be new.
    pub fn set(mut self, pointer: &str, value: Value) -> Self {
        match self.json.pointer_mut(pointer) {
            Some(old) => *old = value,
            None => {
                let (parent, key) = pointer.rsplit_once('/').unwrap();
                self.json.pointer_mut(parent).unwrap()[key] = value;
            }
        }
        self
    }

    pub fn external(&self, uri: &str) -> String {
        self.clone().set("/buffers/0/uri", json!(uri)).json.to_string()
    }

    pub fn embedded(&self) -> String {
        let encoded = base64::engine::general_purpose::STANDARD.encode(&self.buffer);
        self.external(&format!("data:application/octet-stream;base64,{encoded}"))
    }

    pub fn glb(&self) -> Vec<u8> {
        let chunk = |kind: &[u8], mut data: Vec<u8>, padding: u8| {
            data.resize(data.len().next_multiple_of(4), padding);
            [&(data.len() as u32).to_le_bytes(), kind, &data].concat()
        };
        let chunks =
            [chunk(b"JSON", self.json.to_string().into(), b' '), chunk(b"BIN\0", self.buffer.clone(), 0)].concat();
        [&b"glTF\x02\0\0\0"[..], &(12 + chunks.len() as u32).to_le_bytes(), &chunks].concat()
    }
}
