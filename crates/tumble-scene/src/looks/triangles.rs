//! Shapes as triangles.

use crate::Shape;
use bytemuck::{Pod, Zeroable};
use glam::{BVec3, Quat, Vec2, Vec3, vec2, vec3};
use std::f32::consts::{FRAC_PI_2, TAU};

/// Around a round shape, and from its equator to a pole.
const SECTORS: u32 = 32;
const RINGS: u32 = 8;
/// The cosine of the largest angle between two triangles that are shaded as one smooth surface.
const CREASE: f32 = 0.8;
/// Smoothing a vertex takes the square of its triangles' number.
const MOST_SMOOTHED: usize = 64;

/// It lies at `core * size + normal * radius`. With no normal, its triangles are shaded flat.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Vertex {
    pub core: Vec3,
    pub normal: Vec3,
    /// In its texture, if its mesh has coordinates.
    pub coordinates: Vec2,
}

#[derive(Default)]
pub struct Triangles {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
}

/// The size and the radius that make a primitive of its unit mesh. A simulation may change them in each environment.
pub fn dimensions(shape: &Shape) -> Option<(Vec3, f32)> {
    Some(match *shape {
        Shape::Ball { radius } => (Vec3::ZERO, radius),
        Shape::Capsule { half_height, radius } => (Vec3::Y * half_height, radius),
        Shape::Cuboid { half_extents: size } | Shape::Ellipsoid { radii: size } => (size, 0.0),
        Shape::Rectangle { half_extents } => (half_extents.extend(half_extents.length()), 0.0),
        Shape::Cylinder { half_height, radius } | Shape::Cone { half_height, radius } => {
            (vec3(radius, half_height, radius), 0.0)
        }
        _ => return None,
    })
}

/// The bits of a corner's place say along which axes it is high.
pub fn box_corners(low: Vec3, high: Vec3) -> [Vec3; 8] {
    std::array::from_fn(|bits| Vec3::select(BVec3::from([1, 2, 4].map(|bit| bits & bit != 0)), high, low))
}

impl Triangles {
    /// A primitive's unit mesh, a unit of a plane, or any other shape as it is.
    pub fn of(shape: &Shape, planar: bool) -> Self {
        let arc = |side: i32| {
            (0..=RINGS).map(move |ring| Vec2::from_angle(FRAC_PI_2 * (ring as f32 / RINGS as f32 + side as f32)))
        };
        let (top, bottom) = ((vec2(1., 1.), Vec2::Y), (vec2(1., -1.), Vec2::NEG_Y));
        let base = [(Vec2::NEG_Y, Vec2::NEG_Y), bottom];
        match shape {
            Shape::Ball { .. } | Shape::Capsule { .. } => {
                Self::revolved(arc(-1).map(|out| (Vec2::NEG_Y, out)).chain(arc(0).map(|out| (Vec2::Y, out))))
            }
            Shape::Ellipsoid { .. } => Self::revolved(arc(-1).chain(arc(0).skip(1)).map(|out| (out, out))),
            Shape::Cylinder { .. } => {
                Self::revolved(base.into_iter().chain([(bottom.0, Vec2::X), (top.0, Vec2::X), top, (Vec2::Y, Vec2::Y)]))
            }
            Shape::Cone { .. } => {
                Self::revolved(base.into_iter().chain([bottom.0, Vec2::Y].map(|at| (at, vec2(2., 1.).normalize()))))
            }
            Shape::Cuboid { .. } | Shape::Rectangle { .. } => {
                let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
                Self::faceted(box_corners(Vec3::NEG_ONE, Vec3::ONE), faces)
            }
            Shape::Plane { normal } => {
                // Seen edge on, a planar scene's ground shows as the solid under it.
                let (far, near) = if planar { (Vec3::ZERO, 0.2 * Vec3::NEG_Y) } else { (Vec3::NEG_Z, Vec3::Z) };
                let level = if planar {
                    Quat::from_rotation_z((-normal.x).atan2(normal.y))
                } else {
                    Quat::from_rotation_arc(Vec3::Y, normal.normalize())
                };
                let corners = [far - Vec3::X, near - Vec3::X, near + Vec3::X, far + Vec3::X];
                Self::faceted(corners.map(|corner| level * corner), [[0, 1, 2, 3]])
            }
            Shape::Hull(hull) => Self::faceted(hull.vertices().iter().copied(), hull.faces()),
            Shape::Polygon(polygon) => Self::of(&Shape::Hull(polygon.prism().clone()), planar),
            Shape::Mesh(mesh) => {
                Self::faceted(mesh.vertices().iter().copied(), mesh.triangles()).smoothed(mesh.texture_coordinates())
            }
            Shape::Polyline(line) => Self::ribbon(line.points()),
            Shape::HeightField(field) => Self::faceted(field.vertices(), field.triangles()).smoothed(&[]),
            Shape::Compound(compound) => {
                let mut whole = Self::default();
                for (part, position, rotation) in compound.parts() {
                    whole.append(Self::of(part, planar).placed(part, *position, *rotation));
                }
                whole
            }
        }
    }

    /// At the size that the shape describes, and in a pose.
    pub fn placed(mut self, shape: &Shape, position: Vec3, rotation: Quat) -> Self {
        let ((size, radius), rotation) = (dimensions(shape).unwrap_or((Vec3::ONE, 0.0)), rotation.normalize());
        for Vertex { core, normal, .. } in &mut self.vertices {
            *core = position + rotation * (*core * size + *normal * radius);
            *normal = rotation * if radius > 0.0 { *normal } else { (*normal / size).normalize_or_zero() };
        }
        self
    }

    pub fn append(&mut self, other: Self) {
        let first = self.vertices.len() as u32;
        self.indices.extend(other.indices.iter().map(|index| first + index));
        self.vertices.extend(other.vertices);
    }

    /// Gives each corner the mean normal of the triangles around it that are nearly level with its own.
    fn smoothed(self, coordinates: &[[Vec2; 3]]) -> Self {
        let triangles = self.indices.as_chunks::<3>().0;
        let areas = Vec::from_iter(triangles.iter().map(|corners| {
            let [a, b, c] = corners.map(|corner| self.vertices[corner as usize].core);
            (b - a).cross(c - a)
        }));
        let normals = Vec::from_iter(areas.iter().map(|area| area.normalize_or_zero()));
        let mut corners = Vec::from_iter(0..self.indices.len());
        corners.sort_by_key(|&corner| self.indices[corner]);
        let mut smooth = Self { vertices: Vec::new(), indices: vec![0; corners.len()] };
        for fan in corners.chunk_by(|&a, &b| self.indices[a] == self.indices[b]) {
            let (core, first) = (self.vertices[self.indices[fan[0]] as usize].core, smooth.vertices.len());
            for &corner in fan {
                let others =
                    fan.iter().map(|other| other / 3).take(if fan.len() > MOST_SMOOTHED { 0 } else { fan.len() });
                let level = others.filter(|&other| normals[other].dot(normals[corner / 3]) > CREASE);
                let normal = level.map(|other| areas[other]).sum::<Vec3>().normalize_or_zero();
                let coordinates = coordinates.as_flattened().get(corner).copied().unwrap_or_default();
                let is_alike = |vertex: &Vertex| (vertex.normal, vertex.coordinates) == (normal, coordinates);
                let known = smooth.vertices[first..].iter().take(MOST_SMOOTHED).position(is_alike);
                smooth.indices[corner] = known.map_or(smooth.vertices.len(), |place| first + place) as u32;
                smooth.vertices.extend(known.is_none().then_some(Vertex { core, normal, coordinates }));
            }
        }
        smooth
    }

    /// Each face is convex.
    fn faceted(corners: impl IntoIterator<Item = Vec3>, faces: impl IntoIterator<Item: AsRef<[u32]>>) -> Self {
        let mut indices = Vec::new();
        for face in faces {
            let face = face.as_ref();
            indices.extend(face.windows(2).skip(1).flat_map(|edge| [face[0], edge[0], edge[1]]));
        }
        Self { vertices: corners.into_iter().map(|core| Vertex { core, ..Zeroable::zeroed() }).collect(), indices }
    }

    /// The vertices come row after row.
    pub fn grid(vertices: Vec<Vertex>, columns: u32) -> Self {
        let corners = (0..vertices.len() as u32 - columns).filter(|at| at % columns < columns - 1);
        let cell = |at| [at, at + columns, at + columns + 1, at, at + columns + 1, at + 1];
        Self { indices: corners.flat_map(cell).collect(), vertices }
    }

    /// Turns an outline of cores and normals about Y.
    fn revolved(outline: impl Iterator<Item = (Vec2, Vec2)>) -> Self {
        let ring = |(core, normal): (Vec2, Vec2)| {
            (0..=SECTORS).map(move |sector| {
                let out = Vec2::from_angle(TAU * (sector % SECTORS) as f32 / SECTORS as f32);
                let [core, normal] = [core, normal].map(|flat| vec3(flat.x * out.x, flat.y, flat.x * out.y));
                Vertex { core, normal, coordinates: Vec2::ZERO }
            })
        };
        Self::grid(outline.flat_map(ring).collect(), SECTORS + 1)
    }

    /// A line has no area, so it gets a width of a hundredth of its span.
    fn ribbon(points: &[Vec2]) -> Self {
        let half_width = 0.005 * points.iter().map(|point| point.distance(points[0])).fold(0.0, f32::max);
        let corners = points.windows(2).flat_map(|ends| {
            let side = (ends[1] - ends[0]).normalize_or_zero().perp() * half_width;
            [ends[0] - side, ends[1] - side, ends[1] + side, ends[0] + side].map(|corner| corner.extend(0.0))
        });
        Self::faceted(corners, (0..points.len() as u32 - 1).map(|segment| [0, 1, 2, 3].map(|i| 4 * segment + i)))
    }
}
