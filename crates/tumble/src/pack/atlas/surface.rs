//! Packs meshes and height fields as `shaders/shapes/triangle.wgsl` reads them. Each edge of a mesh has its *bend*, a
//! measure of the angle to the neighbouring triangle, which rules out ghost collisions.

use super::bvh::{Bounds, Bvh};
use super::{GRID, LAYOUT, Quad, extend_with_words, quad};
use crate::pack::geometry::{self, Geometry};
use crate::{HeightField, Mesh};
use glam::{Vec2, Vec3};
use tumble_shaders::contract::triangle::{CLOSED, RIM, SHARP, TWO_SIDED};
use tumble_shaders::contract::{HeightGrid, SurfaceLayout};

/// How far a corner may be from an edge that it is meant to lie on, as a share of the mesh's size.
const JUNCTION_SHARE: f32 = 4e-6;
/// A height field is solid down to this many cells' widths below its lowest point.
const GROUND_CELLS: f32 = 4.0;

/// Edges are numbered three to a triangle.
struct Edges<'a>(&'a Mesh);

impl Edges<'_> {
    /// The vertices of an edge: its start, its end, and its triangle's other corner.
    fn indices(&self, edge: usize) -> [usize; 3] {
        [0, 1, 2].map(|step| self.0.triangles()[edge / 3][(edge + step) % 3] as usize)
    }

    fn points(&self, edge: usize) -> [Vec3; 3] {
        self.indices(edge).map(|index| self.0.vertices()[index])
    }

    /// Lowers an edge's bends to those that the triangle of another edge on the same line makes with it.
    fn meet(&self, edge: usize, other: usize, bends: &mut Vec2) {
        let [start, end, own] = self.points(edge).map(|point| point.as_dvec3());
        let normal = (end - start).cross(own - start).normalize_or_zero();
        let beyond = self.points(other)[2].as_dvec3() - start;
        let (x, y) = (beyond.dot((end - start).cross(normal).normalize_or_zero()), -beyond.dot(normal));
        let bend = (0.5 * (1.0 - x / (x.abs() + y.abs()).max(1e-300))).copysign(y) as f32;
        *bends = bends.min(Vec2::new(bend, -bend));
    }

    /// Each edge's bend, from the front and from the back.
    fn bends(&self, size: f32) -> Vec<Vec2> {
        let ends = |edge| {
            let [start, end, _] = self.indices(edge);
            ((start.min(end) as u64) << 32 | start.max(end) as u64, edge)
        };
        let mut sorted = Vec::from_iter((0..3 * self.0.triangles().len()).map(ends));
        sorted.sort_unstable();
        let (mut bends, mut lone) = (vec![Vec2::splat(RIM); sorted.len()], Vec::new());
        for fan in sorted.chunk_by(|a, b| a.0 == b.0) {
            lone.extend((fan.len() == 1).then_some(fan[0].1));
            for &(_, edge) in fan {
                // Beyond 16, more triangles on one edge would only make the work quadratic.
                for &(_, other) in fan.iter().filter(|other| other.1 != edge).take(16) {
                    self.meet(edge, other, &mut bends[edge]);
                }
            }
        }
        self.join_junctions(&lone, JUNCTION_SHARE * size, &mut bends);
        bends
    }

    /// Finds the bends at T-junctions. Where coarse triangles meet fine ones, edges lie along each other without
    /// sharing their ends.
    fn join_junctions(&self, lone: &[usize], slack: f32, bends: &mut [Vec2]) {
        if lone.is_empty() {
            return;
        }
        let bvh = Bvh::new(lone.iter().map(|&edge| Bounds::around(self.points(edge).into_iter().take(2))).collect());
        for &edge in lone {
            let [start, end, _] = self.points(edge);
            bvh.near(start.midpoint(end), slack, |item| {
                let (other, [from, to, _]) = (lone[item as usize], self.points(lone[item as usize]));
                let is_on_line = |point: Vec3| (point - from).cross(to - from).length() <= slack * from.distance(to);
                let is_along = (end - start).normalize_or_zero().cross((to - from).normalize_or_zero()).length() < 0.01;
                if other / 3 != edge / 3 && is_along && is_on_line(start.midpoint(end)) {
                    self.meet(edge, other, &mut bends[edge]);
                }
            });
        }
    }
}

pub fn pack_mesh(mesh: &Mesh, first_quad: u32) -> (Vec<Quad>, Geometry) {
    let edges = Edges(mesh);
    let bvh =
        Bvh::new((0..mesh.triangles().len()).map(|triangle| Bounds::around(edges.points(3 * triangle))).collect());
    let (bounds, center) = (bvh.bounds(), bvh.bounds().center());
    let bends = edges.bends(bounds.0.abs().max(bounds.1.abs()).max_element());
    let mut sharpest = vec![Vec2::ZERO; mesh.vertices().len()];
    for (edge, bend) in bends.iter().enumerate() {
        edges.indices(edge)[..2].iter().for_each(|&end| sharpest[end] = sharpest[end].max(*bend));
    }
    let mut quads = bvh.pack(center);
    let flags = if mesh.is_two_sided() { TWO_SIDED } else { 0 } | if mesh.is_closed() { CLOSED } else { 0 };
    let (first_leaf, triangle_count) = (first_quad + quads.len() as u32, bvh.order.len() as u32);
    quads[LAYOUT] = bytemuck::cast(SurfaceLayout { first_leaf, flags, lines: 0, triangle_count });
    for first in bvh.order.iter().map(|&triangle| 3 * triangle as usize) {
        let near = edges.indices(first).iter().fold(Vec2::ZERO, |most, &corner| most.max(sharpest[corner]));
        quads.extend((first..first + 3).map(|edge| {
            let half = |side: usize| {
                (bends[edge][side] * 32766.0).round() as i32 as u32 & 0xfffe | u32::from(near[side] < SHARP)
            };
            quad(edges.points(edge)[0] - center, half(0) | half(1) << 16)
        }));
    }
    let extent = mesh.vertices().iter().map(|vertex| vertex.distance(center)).fold(0.0, f32::max);
    (quads, Geometry::of_record(geometry::MESH, center, bounds.half(), extent))
}

pub fn pack_height_field(field: &HeightField, first_quad: u32) -> (Vec<Quad>, Geometry) {
    let (columns, lines, heights) = (field.columns(), field.rows(), field.heights());
    let (cell, cells, points) = (field.cell_size(), field.cells(), field.vertices());
    let around = |corners: &[u32; 4]| Bounds::around(corners.map(|corner| points[corner as usize]));
    let bvh = Bvh::new(cells.iter().map(around).collect());
    let solid = Bounds(bvh.bounds().0 - GROUND_CELLS * cell.max_element() * Vec3::Y, bvh.bounds().1);
    let center = solid.center() * Vec3::Y;
    let mut quads = bvh.pack(center);
    let first_leaf = first_quad + quads.len() as u32;
    quads[LAYOUT] = bytemuck::cast(SurfaceLayout { first_leaf, lines: lines as u32, ..SurfaceLayout::default() });
    extend_with_words(&mut quads, bvh.order.iter().map(|&leaf| cells[leaf as usize][0]));
    let first_height = first_quad + quads.len() as u32;
    quads[GRID] = bytemuck::cast(HeightGrid { cell: cell.into(), columns: columns as u32, first_height });
    extend_with_words(&mut quads, heights.iter().map(|height| (height - center.y).to_bits()));
    (quads, Geometry::of_record(geometry::HEIGHT_FIELD, center, solid.half(), solid.half().length()))
}
