//! 3D models, and the colliders and bodies that are made from them. docs/models.md is the manual.

mod enclose;
mod fit;
mod looks;
mod outline;
mod overlap;
mod palette;
mod primitive;
#[cfg(feature = "models")]
mod read;

pub use fit::{Fit, Fitted};
pub use looks::ModelLook;
use looks::{Finish, Paint};

use crate::{SceneError, TextWarning};
use glam::{DAffine3, Quat, Vec3};
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

/// In one file, counting each time that it shows a mesh.
const MOST_TRIANGLES: usize = 4_000_000;

/// Triangles in named nodes, to make colliders and bodies from. Clones share the triangles.
///
/// ```no_run
/// use tumble_scene::{Fit, Model, Scene, glam::{Quat, Vec3}};
///
/// let mut scene = Scene::new();
/// let wheel = Model::load("wheel.stl")?.scaled(Vec3::splat(0.001))?;
/// scene.add_body(wheel.body(&Fit::Best)?.position(Vec3::Y));
/// scene.add_assembly("cart", &Model::load("cart.glb")?.assembly(&Fit::Hull)?, Vec3::X, Quat::IDENTITY)?;
/// # Ok::<(), tumble_scene::SceneError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Model {
    /// For errors: the file, and the node if this is one of a larger model.
    path: Option<PathBuf>,
    node: Option<String>,
    /// Each has triangles, and a name of its own.
    pieces: Vec<Piece>,
    finishes: Arc<[Finish]>,
    two_sided: bool,
    warnings: Arc<[TextWarning]>,
}

/// A named part of a [`Model`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModelNode {
    /// Unique in its model: a name that the file repeats gets `#2`, `#3` and so on. With none it is `unnamed`.
    pub name: String,
    /// The position in the model's frame. Only glTF gives nodes a pose.
    pub position: Vec3,
    /// The rotation in the model's frame.
    pub rotation: Quat,
    /// The node's triangles, in its own frame.
    pub model: Model,
}

#[derive(Clone, Debug)]
struct Piece {
    name: String,
    position: Vec3,
    rotation: Quat,
    /// In the piece's frame.
    vertices: Arc<Vec<Vec3>>,
    triangles: Arc<Vec<[u32; 3]>>,
    /// For each triangle, if the model's looks have been read.
    paints: Arc<Vec<Paint>>,
}

impl Piece {
    fn new(name: &str, vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Self {
        let (name, vertices, triangles) = (name.into(), vertices.into(), triangles.into());
        Self { name, position: Vec3::ZERO, rotation: Quat::IDENTITY, vertices, triangles, paints: Arc::default() }
    }

    fn pose(&self) -> DAffine3 {
        DAffine3::from_rotation_translation(self.rotation.as_dquat().normalize(), self.position.as_dvec3())
    }

    fn extend(&mut self, vertices: impl IntoIterator<Item = Vec3>, triangles: impl IntoIterator<Item = [u32; 3]>) {
        let first = self.vertices.len() as u32;
        Arc::make_mut(&mut self.vertices).extend(vertices);
        Arc::make_mut(&mut self.triangles).extend(triangles.into_iter().map(|each| each.map(|index| first + index)));
    }
}

impl Model {
    /// What could not be read as written in the text of the model's file.
    pub fn warnings(&self) -> &[TextWarning] {
        &self.warnings
    }

    /// A model of one node. Each triangle is three indices into the vertices, counter-clockwise from outside.
    pub fn from_triangles(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self, SceneError> {
        let piece = Piece::new("", vertices.into(), triangles.into());
        Self::new(None, check_indices(vertices, triangles).map(|()| vec![piece]), Vec::new())
    }

    fn new(
        path: Option<PathBuf>,
        pieces: Result<Vec<Piece>, String>,
        warnings: Vec<TextWarning>,
    ) -> Result<Self, SceneError> {
        let mut model = Self {
            path,
            node: None,
            pieces: Vec::new(),
            finishes: [].into(),
            two_sided: false,
            warnings: warnings.into(),
        };
        let pieces = pieces.and_then(|mut pieces| {
            pieces.retain(|piece| !piece.triangles.is_empty());
            if pieces.is_empty() { Err("it has no triangles".into()) } else { Ok(pieces) }
        });
        let warned = String::from_iter(model.warnings.iter().map(|warning| format!("\nwarning: {warning}")));
        model.pieces = pieces.map_err(|cause| model.refusal(cause + &warned))?;
        name_uniquely(&mut model.pieces);
        model.finite()
    }

    fn finite(self) -> Result<Self, SceneError> {
        let points = self.pieces.iter().flat_map(|piece| piece.vertices.iter().chain([&piece.position]));
        let stray = points.copied().find(|point| !point.is_finite());
        match stray {
            Some(point) => Err(self.refusal(format!("a point is {point}; it must be finite"))),
            None => Ok(self),
        }
    }

    /// Stretched along the model's axes, about its origin. A negative factor mirrors it.
    pub fn scaled(&self, scale: Vec3) -> Result<Self, SceneError> {
        if !scale.to_array().iter().all(|factor| factor.is_normal()) {
            return Err(self.refusal(format!("scale is {scale}; each factor must be finite and not zero")));
        }
        let mut model = self.clone();
        for piece in model.pieces.iter_mut().filter(|_| scale != Vec3::ONE) {
            // A pose cannot stretch or mirror, so the node keeps its axes and its vertices take the change.
            let axes = piece.pose().matrix3;
            let change = axes.transpose() * glam::DMat3::from_diagonal(scale.as_dvec3()) * axes;
            piece.position *= scale;
            piece.vertices = Arc::new(piece.vertices.iter().map(|at| (change * at.as_dvec3()).as_vec3()).collect());
            if change.determinant() < 0.0 {
                mirror(
                    Arc::make_mut(&mut piece.triangles).as_mut_slice(),
                    Arc::make_mut(&mut piece.paints).as_mut_slice(),
                );
            }
        }
        model.finite()
    }

    setters! {
        /// Sets whether [`Fit::Mesh`] collides from both sides of its triangles.
        two_sided: bool,
    }

    /// The nodes that have triangles, in the file's order.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = ModelNode> {
        self.pieces.iter().map(|piece| {
            let pieces = vec![Piece { position: Vec3::ZERO, rotation: Quat::IDENTITY, ..piece.clone() }];
            let (path, warnings) = (self.path.clone(), self.warnings.clone());
            let model = Self {
                path,
                node: Some(piece.name.clone()),
                pieces,
                warnings,
                finishes: self.finishes.clone(),
                ..*self
            };
            ModelNode { name: piece.name.clone(), position: piece.position, rotation: piece.rotation, model }
        })
    }

    /// The work of copying it, in triangles.
    #[doc(hidden)]
    pub fn size(&self) -> usize {
        self.pieces.iter().map(|piece| piece.triangles.len().max(piece.vertices.len() / 3)).sum()
    }

    /// All the nodes as one, in the model's frame.
    fn merged(&self) -> Piece {
        let mut merged = Piece::new("", Vec::new(), Vec::new());
        for piece in &self.pieces {
            let pose = piece.pose();
            let vertices = piece.vertices.iter().map(|vertex| pose.transform_point3(vertex.as_dvec3()).as_vec3());
            merged.extend(vertices, piece.triangles.iter().copied());
            Arc::make_mut(&mut merged.paints).extend(piece.paints.iter());
        }
        merged
    }

    /// Its vertices and triangles, with no repair.
    #[doc(hidden)]
    pub fn as_written(&self) -> (Vec<Vec3>, Vec<[u32; 3]>) {
        let Piece { vertices, triangles, .. } = self.merged();
        (Arc::unwrap_or_clone(vertices), Arc::unwrap_or_clone(triangles))
    }

    fn refusal(&self, cause: impl ToString) -> SceneError {
        let node = self.node.as_ref().map_or(String::new(), |name| format!("node {name:?}: "));
        SceneError::Model { path: self.path.clone(), message: node + &cause.to_string() }
    }
}

fn check_indices(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<(), String> {
    let stray = triangles.as_flattened().iter().find(|&&index| index as usize >= vertices.len());
    stray.map_or(Ok(()), |index| Err(format!("index {index} is out of range; there are {} vertices", vertices.len())))
}

/// Refuses more triangles than a model may have.
pub fn check_count(triangles: usize) -> Result<(), String> {
    match triangles {
        0..=MOST_TRIANGLES => Ok(()),
        _ => Err(format!("it has {triangles} triangles; a model may have up to 4,000,000")),
    }
}

/// Keeps mirrored triangles facing outwards.
fn mirror(triangles: &mut [[u32; 3]], paints: &mut [Paint]) {
    paints.iter_mut().filter_map(|paint| paint.coordinates.as_mut()).for_each(|corners| corners.swap(1, 2));
    paints.iter_mut().filter_map(|paint| paint.colors.as_mut()).for_each(|corners| corners.swap(1, 2));
    triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
}

fn name_uniquely(pieces: &mut [Piece]) {
    let mut uses = HashMap::<String, usize>::new();
    for piece in pieces {
        if piece.name.is_empty() {
            piece.name = "unnamed".into();
        }
        while let Some(count) = uses.get_mut(&piece.name) {
            *count += 1;
            piece.name += &format!("#{count}");
        }
        uses.insert(piece.name.clone(), 1);
    }
}
