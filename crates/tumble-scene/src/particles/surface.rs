//! The surface of a fluid, by naive surface nets (Gibson 1998) over a sparse grid, since a splash may go anywhere.

use crate::SceneError;
use crate::validate::{self, Range};
use glam::{IVec3, Vec3};
use std::collections::{BTreeMap, HashMap};

/// In spacings: the side of a cell, and how far a particle's field reaches.
const CELL: f32 = 0.5;
const REACH: f32 = 1.5;
/// The field half a spacing outside a flat lattice, so that the surface holds the particles' volume.
const LEVEL: f32 = 1.08;
/// A particle with no neighbours is still a drop.
const DROP: f32 = 0.45;

/// A closed triangle mesh around a fluid's particles, for export. Triangles are counter-clockwise from outside.
///
/// ```
/// use tumble_scene::{FluidSurface, glam::Vec3};
///
/// let drop = FluidSurface::around(&[Vec3::ZERO], 0.02)?;
/// assert!(!drop.triangles.is_empty() && drop.vertices.iter().all(|vertex| vertex.length() < 0.02));
/// # Ok::<(), tumble_scene::SceneError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FluidSurface {
    /// The vertices, in the frame of the particles.
    pub vertices: Vec<Vec3>,
    /// Places among the vertices.
    pub triangles: Vec<[u32; 3]>,
}

fn cube(side: i32) -> impl Iterator<Item = IVec3> {
    (0..side.pow(3)).map(move |at| IVec3::new(at % side, at / side % side, at / (side * side)))
}

impl FluidSurface {
    /// Wraps particles that lie `spacing` apart at rest: twice the fluid rest offset.
    pub fn around(points: &[Vec3], spacing: f32) -> Result<Self, SceneError> {
        let far = |point: &[f32; 3]| point.iter().any(|x| x.is_nan() || x.abs() > 1e8 * spacing);
        Range::Positive
            .number("spacing", spacing)
            .and(validate::each("points", points.iter().map(Vec3::to_array), |point| {
                far(point).then_some("it must be finite, and within 1e8 spacings of the origin")
            }))
            .map_err(|problem| problem.of("a fluid's surface".into()))?;
        // At each node, the smooth field and that of the nearest drop.
        let mut nodes = HashMap::<IVec3, (f32, f32)>::new();
        let span = (REACH / CELL) as i32;
        for point in points.iter().map(|point| *point / (CELL * spacing)) {
            for node in cube(2 * span).map(|offset| point.floor().as_ivec3() + offset - span + 1) {
                let distance = CELL * node.as_vec3().distance(point);
                if distance < REACH {
                    let (sum, drop) = nodes.entry(node).or_default();
                    *sum += (1.0 - (distance / REACH).powi(2)).powi(3);
                    *drop = drop.max(LEVEL * (2.0 - distance / DROP));
                }
            }
        }
        let field = |node: IVec3| nodes.get(&node).map_or(0.0, |(sum, drop)| sum.max(*drop)) - LEVEL;
        let mut inside = Vec::from_iter(nodes.keys().filter(|&&node| field(node) > 0.0).map(IVec3::to_array));
        inside.sort_unstable();

        // Each edge that leaves the fluid gives a quad, whose corners are the four cells around it.
        let (mut cells, mut crossings, mut triangles) = (BTreeMap::new(), Vec::<(Vec3, f32)>::new(), Vec::new());
        for (node, (axis, side)) in inside
            .into_iter()
            .flat_map(|node| (0..6).map(move |way| (IVec3::from(node), (way / 2, 1 - 2 * (way as i32 % 2)))))
        {
            let [along, first, second] = [0, 1, 2].map(|turn| IVec3::AXES[(axis + turn) % 3]);
            let (here, there) = (field(node), field(node + side * along));
            if there > 0.0 {
                continue;
            }
            let crossing = node.as_vec3() + (side * along).as_vec3() * here / (here - there);
            let base = node.min(node + side * along);
            let [a, b, c, d] = [base, base - first, base - first - second, base - second].map(|cell| {
                let place = *cells.entry(cell.to_array()).or_insert(crossings.len());
                crossings.resize(crossings.len().max(place + 1), (Vec3::ZERO, 0.0));
                crossings[place] = (crossings[place].0 + crossing, crossings[place].1 + 1.0);
                place as u32
            });
            triangles.extend(if side > 0 { [[a, b, c], [a, c, d]] } else { [[a, c, b], [a, d, c]] });
        }
        Ok(Self {
            vertices: crossings.into_iter().map(|(sum, count)| sum / count * CELL * spacing).collect(),
            triangles,
        })
    }

    /// The surface as the text of an OBJ file.
    pub fn to_obj(&self) -> String {
        let vertices = self.vertices.iter().map(|at| format!("v {} {} {}\n", at.x, at.y, at.z));
        vertices.chain(self.triangles.iter().map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1))).collect()
    }
}
