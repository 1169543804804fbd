//! The shapes of meshes, by their approximation. Copies of a mesh share one.

use crate::report::Error;
use crate::usd::layer::Value;
use crate::usd::prim::Prim;
use glam::{DVec3, Vec3};
use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use tumble_scene::internal::{Copies, Pose};
use tumble_scene::{Decomposition, Hull, Mesh, SceneError, Shape};

const APPROXIMATION: &str = "physics:approximation";
/// Cutting a larger polygon into triangles takes too long.
const MOST_CORNERS: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Approximation {
    Triangles,
    Hull,
    /// Into at most so many hulls.
    Decomposition(u32),
    Ball,
    Cuboid,
}

/// The faces of a mesh that are in a subset, or in none of some.
pub enum Faces<'a> {
    Only(Prim<'a>),
    Except(Vec<Prim<'a>>),
}

impl<'a> Faces<'a> {
    /// The subsets, and whether a face must be in one.
    fn subsets(&self) -> (&[Prim<'a>], bool) {
        match self {
            Self::Only(subset) => (std::slice::from_ref(subset), true),
            Self::Except(subsets) => (subsets, false),
        }
    }
}

/// What all the copies of a mesh have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    arrays: [*const Value; 4],
    /// To six digits.
    stretch: ([i32; 9], u32),
    is_clockwise: bool,
}

impl Key {
    fn of(prim: Prim) -> Result<Self, Error> {
        let stretch = prim.stretch()?;
        let is_left_handed = prim.choice("orientation", &[("rightHanded", false), ("leftHanded", true)])?;
        let size = stretch.to_cols_array().into_iter().map(f64::abs).fold(0.0, f64::max);
        let digits = stretch.to_cols_array().map(|entry| (entry / size * 1e6).round() as i32);
        Ok(Self {
            arrays: ["points", "faceVertexCounts", "faceVertexIndices", "holeIndices"].map(|name| address(prim, name)),
            stretch: (digits, (size as f32).to_bits()),
            is_clockwise: is_left_handed.unwrap_or(false) != (stretch.determinant() < 0.0),
        })
    }
}

fn address(prim: Prim, name: &str) -> *const Value {
    prim.value(name).map_or(std::ptr::null(), std::ptr::from_ref)
}

/// Refuses too many scaled copies among these prims' meshes, before any is made.
pub fn count_copies<'a>(prims: impl Iterator<Item = Prim<'a>>) -> Result<(), Error> {
    let mut copies = Copies::default();
    for prim in prims.filter(|prim| prim.type_name() == "Mesh") {
        // Any other fault is met again when the mesh is made.
        let Ok(key) = Key::of(prim) else { continue };
        let length = |name| if let Some(Value::Numbers(numbers)) = prim.value(name) { numbers.len() } else { 0 };
        let triangles = length("faceVertexIndices").saturating_sub(2 * length("faceVertexCounts"));
        let counted = copies.count(key.arrays, key, triangles.max(length("points") / 9));
        counted.map_err(|cause| prim.place().error(cause))?;
    }
    Ok(())
}

#[derive(Default)]
pub struct Meshes {
    known: HashMap<(Key, Approximation), (Shape, Pose)>,
    /// Also by the indices of the subsets, and whether their faces are kept.
    parts: HashMap<(Key, Vec<*const Value>, bool), Option<Shape>>,
    are_drawn: bool,
}

fn approximation(prim: Prim) -> Result<Approximation, Error> {
    use Approximation::*;
    let most_hulls = prim.number_or("physxConvexDecompositionCollision:maxConvexHulls", 32.0)?;
    let pieces = Decomposition(most_hulls.clamp(1.0, 512.0) as u32);
    let choices = [
        ("none", Triangles),
        ("meshSimplification", Triangles),
        ("sdf", Triangles),
        ("convexHull", Hull),
        ("convexDecomposition", pieces),
        ("sphereFill", pieces),
        ("boundingSphere", Ball),
        ("boundingCube", Cuboid),
    ];
    let chosen = prim.choice(APPROXIMATION, &choices)?.unwrap_or(Triangles);
    if prim.words(APPROXIMATION)? == ["sphereFill"] {
        prim.warn(APPROXIMATION, "sphereFill is not supported; the mesh is cut into hulls instead");
    }
    Ok(chosen)
}

/// Triangles that keep the polygon's winding. A fan would spill out of a concave one.
fn cut(points: &[DVec3], polygon: &[u32], triangles: &mut Vec<[u32; 3]>) {
    if let &[a, b, c] = polygon {
        return triangles.push([a, b, c]);
    }
    let corners = Vec::from_iter(polygon.iter().map(|&at| points[at as usize] - points[polygon[0] as usize]));
    let Some(normal) = corners.windows(2).map(|pair| pair[0].cross(pair[1])).sum::<DVec3>().try_normalize() else {
        return;
    };
    let ((u, v), mut places) = (normal.any_orthonormal_pair(), Vec::<usize>::new());
    earcut::Earcut::new().earcut(corners.iter().map(|corner| [corner.dot(u), corner.dot(v)]), &[], &mut places);
    triangles.extend(places.as_chunks().0.iter().map(|&[a, b, c]| {
        let is_reversed = (corners[b] - corners[a]).cross(corners[c] - corners[a]).dot(normal) < 0.0;
        (if is_reversed { [a, c, b] } else { [a, b, c] }).map(|place| polygon[place])
    }));
}

fn triangles(prim: Prim, points: &[DVec3], is_clockwise: bool, faces: &Faces) -> Result<Vec<[u32; 3]>, Error> {
    let list = |name| Ok::<_, Error>(prim.numbers(name)?.unwrap_or_default());
    let (counts, indices) = (list("faceVertexCounts")?, list("faceVertexIndices")?);
    if let Some(stray) = indices.iter().find(|index| !(0.0..points.len() as f64).contains(index)) {
        return Err(prim.error("faceVertexIndices", format!("has {stray}; there are {} points", points.len())));
    }
    let is_count = |count: &f64| (0.0..=MOST_CORNERS as f64).contains(count) && count.fract() == 0.0;
    if !counts.iter().all(is_count) || counts.iter().sum::<f64>() != indices.len() as f64 {
        let message = format!("must be 0 to {MOST_CORNERS} each, and add up to the {} indices", indices.len());
        return Err(prim.error("faceVertexCounts", message));
    }
    let holes = HashSet::<usize>::from_iter(list("holeIndices")?.iter().map(|&face| face as usize));
    let ((subsets, are_kept), mut named) = (faces.subsets(), HashSet::new());
    for subset in subsets {
        named.extend(subset.numbers("indices")?.unwrap_or_default().iter().map(|&face| face as usize));
    }
    let (mut corners, mut triangles) = (indices.iter().map(|&index| index as u32), Vec::new());
    for (face, &count) in counts.iter().enumerate() {
        let mut polygon = Vec::from_iter(corners.by_ref().take(count as usize));
        if is_clockwise {
            polygon.reverse();
        }
        if !holes.contains(&face) && named.contains(&face) == are_kept {
            cut(points, &polygon, &mut triangles);
        }
    }
    Ok(triangles)
}

/// All of a mesh's faces, as places among its points.
pub fn all_triangles(prim: Prim, points: &[DVec3]) -> Result<Vec<[u32; 3]>, Error> {
    triangles(prim, points, Key::of(prim)?.is_clockwise, &Faces::Except(Vec::new()))
}

/// With the prim's scale and shear.
fn points(prim: Prim) -> Result<Vec<DVec3>, Error> {
    let stretch = prim.stretch()?;
    let points = Vec::from_iter(prim.vectors("points")?.into_iter().map(|point| stretch * point));
    if points.iter().all(|point| point.is_finite()) { Ok(points) } else { Err(prim.error("points", "must be finite")) }
}

fn build(prim: Prim, is_clockwise: bool, how: Approximation) -> Result<(Shape, Pose), Error> {
    let (refusal, points) = (|cause: SceneError| prim.place().error(cause), points(prim)?);
    let vertices = Vec::<Vec3>::from_iter(points.iter().map(|point| point.as_vec3()));
    let mesh =
        || Mesh::new(&vertices, &triangles(prim, &points, is_clockwise, &Faces::Except(Vec::new()))?).map_err(refusal);
    let pieces =
        |most| Ok::<_, Error>(mesh()?.decompose(&Decomposition::default().max_hulls(most)).map_err(refusal)?.into());
    let [low, high] = [DVec3::min, DVec3::max].map(|pick| points.iter().copied().reduce(pick).unwrap_or_default());
    let center = 0.5 * (low + high);
    let (shape, position) = match how {
        Approximation::Triangles => (mesh()?.into(), DVec3::ZERO),
        // A flat mesh has no hull, and cutting it gives it a slight thickness.
        Approximation::Hull => (Hull::new(&vertices).map(Shape::from).or_else(|_| pieces(1))?, DVec3::ZERO),
        Approximation::Decomposition(most) => (pieces(most)?, DVec3::ZERO),
        Approximation::Cuboid => (Shape::Cuboid { half_extents: (high - center).as_vec3() }, center),
        Approximation::Ball => {
            let radius = points.iter().map(|point| point.distance(center)).fold(0.0, f64::max);
            (Shape::Ball { radius: radius as f32 }, center)
        }
    };
    Ok((shape, Pose { position, ..Pose::default() }))
}

impl Meshes {
    /// These keep their triangles, whatever their approximation.
    pub fn as_drawn() -> Self {
        Self { are_drawn: true, ..Self::default() }
    }

    /// With a pose in the prim's own frame. `marked` has the collision schemas.
    pub fn shape(&mut self, prim: Prim, marked: Prim) -> Result<Option<(Shape, Pose)>, Error> {
        let how = if self.are_drawn { Approximation::Triangles } else { approximation(marked)? };
        if prim.value("points").is_none_or(|points| *points == Value::Numbers(Vec::new())) {
            prim.warn("points", "the mesh has no points; it is left out");
            return Ok(None);
        }
        let key = Key::of(prim)?;
        Ok(Some(match self.known.entry((key, how)) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(unknown) => unknown.insert(build(prim, key.is_clockwise, how)?).clone(),
        }))
    }

    /// Some of the triangles of a mesh, if they have any area.
    pub fn part(&mut self, prim: Prim, faces: &Faces) -> Result<Option<Shape>, Error> {
        let (key, (subsets, are_kept)) = (Key::of(prim)?, faces.subsets());
        let indices = subsets.iter().map(|&subset| address(subset, "indices")).collect();
        Ok(match self.parts.entry((key, indices, are_kept)) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(unknown) => {
                let points = points(prim)?;
                let vertices = Vec::from_iter(points.iter().map(|point| point.as_vec3()));
                let mesh = Mesh::new(&vertices, &triangles(prim, &points, key.is_clockwise, faces)?);
                unknown.insert(mesh.ok().map(Shape::from)).clone()
            }
        })
    }
}
