//! glTF 2, as text or binary: from its tree of nodes to pieces.
//!
//! The crate's checked interface panics on some damaged files, so only its container and its plain JSON types are used.

use super::accessors::Accessors;
use super::{check_name, gltf_materials};
use crate::model::{Finish, MOST_TRIANGLES, Piece, check_indices, mirror};
use crate::{TextWarning, text};
use glam::{DAffine3, DQuat, Mat4, Quat, Vec3};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{Node, Root};
use std::borrow::Cow;
use std::collections::HashSet;
use std::path::Path;

/// How the names begin of the extensions that are understood, or that leave geometry alone.
const HARMLESS: [&str; 7] = [
    "KHR_mesh_quantization",
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "MSFT_texture_",
    "KHR_lights_",
    "EXT_lights_",
];

/// Its looks are read only if there is a list for their finishes.
pub fn read(
    path: &Path,
    bytes: &[u8],
    finishes: Option<&mut Vec<Finish>>,
    warnings: &mut Vec<TextWarning>,
) -> Result<Vec<Piece>, String> {
    let (json, chunk) = unpack(bytes)?;
    let root = Root::from_slice(text::decode(path, &json, warnings).as_bytes()).map_err(|error| {
        format!("{}: {error}", if error.is_eof() { "it is truncated" } else { "it is not valid glTF 2" })
    })?;
    if let Some(name) = root.extensions_required.iter().find(|name| !HARMLESS.iter().any(|own| name.starts_with(own))) {
        return Err(format!("it requires the extension {name}, which is not supported; export it without"));
    }
    super::textures::note_uris(path, root.images.iter().filter_map(|image| image.uri.as_deref()));
    let mut accessors = Accessors::new(&root, chunk.as_deref(), path.parent().unwrap_or(Path::new("")));
    let has_looks =
        finishes.map(|all| *all = gltf_materials::finishes(&root, &mut accessors, path, warnings)).is_some();
    let (mut pieces, mut seen, mut total) = (Vec::<Piece>::new(), HashSet::new(), 0);
    // A stack, since a deep tree would overflow recursion. The owner is the piece of the nearest named ancestor.
    let mut pending = Vec::from_iter(tops(&root)?.into_iter().rev().map(|top| (top, Frame::WORLD, None)));
    while let Some((index, parent, mut owner)) = pending.pop() {
        let node = root.nodes.get(index).ok_or_else(|| format!("node {index} is out of range"))?;
        if !seen.insert(index) {
            return Err(format!("node {index} is in a cycle, or has two parents"));
        }
        let frame = parent.child(node);
        let mesh = node.mesh.map(|mesh| root.get(mesh).ok_or_else(|| format!("mesh {mesh} is out of range")));
        let mesh = mesh.transpose()?;
        let name = node.name.as_deref().filter(|name| !name.is_empty());
        if name.is_some() || (owner.is_none() && mesh.is_some()) {
            let name = name.or(mesh.and_then(|mesh| mesh.name.as_deref())).unwrap_or_default();
            check_name(name).map_err(|cause| format!("node {index}: {cause}"))?;
            let (position, rotation) = (frame.transform.translation.as_vec3(), frame.rotation.as_quat());
            pieces.push(Piece { position, rotation, ..Piece::new(name, Vec::new(), Vec::new()) });
            owner = Some(pieces.len() - 1);
        }
        if let (Some(mesh), Some(owner)) = (mesh, owner) {
            let piece = &mut pieces[owner];
            let to_piece = piece.pose().inverse() * frame.transform;
            for primitive in &mesh.primitives {
                let (vertices, mut triangles) =
                    surface(primitive, &mut accessors).map_err(|cause| format!("node {index}: {cause}"))?;
                // Many nodes may show one mesh, so a short file could otherwise exhaust the memory.
                total += triangles.len().max(vertices.len() / 3).max(1);
                if total > MOST_TRIANGLES {
                    return Err(format!("its nodes make more than {MOST_TRIANGLES} triangles"));
                }
                let painted = has_looks.then(|| gltf_materials::paints(&root, primitive, &triangles, &mut accessors));
                let mut paints =
                    painted.transpose().map_err(|cause| format!("node {index}: {cause}"))?.unwrap_or_default();
                if to_piece.matrix3.determinant() < 0.0 {
                    mirror(&mut triangles, &mut paints);
                }
                std::sync::Arc::make_mut(&mut piece.paints).extend(paints);
                let place = |vertex: Vec3| to_piece.transform_point3(vertex.as_dvec3()).as_vec3();
                piece.extend(vertices.into_iter().map(place), triangles);
            }
        }
        pending.extend(node.children.iter().flatten().rev().map(|child| (child.value(), frame, owner)));
    }
    Ok(pieces)
}

type Bytes<'a> = Cow<'a, [u8]>;

/// The JSON, and a binary file's buffer.
fn unpack(bytes: &[u8]) -> Result<(Bytes<'_>, Option<Bytes<'_>>), String> {
    if !bytes.starts_with(b"glTF") {
        return Ok((bytes.into(), None));
    }
    let length = bytes.get(8..).and_then(|rest| rest.first_chunk()).ok_or("it is truncated within its header")?;
    let (promised, held) = (u32::from_le_bytes(*length) as usize, bytes.len());
    let whole = bytes.get(..promised);
    let whole =
        whole.ok_or_else(|| format!("it is truncated: its header promises {promised} bytes, and it holds {held}"))?;
    let glb = gltf::Glb::from_slice(whole).map_err(|error| format!("it is not valid binary glTF 2: {error}"))?;
    Ok((glb.json, glb.bin))
}

/// The nodes at the top of the default scene, or with no scenes, those that have no parent.
fn tops(root: &Root) -> Result<Vec<usize>, String> {
    if root.scenes.is_empty() {
        let children = root.nodes.iter().flat_map(|node| node.children.iter().flatten());
        let children = HashSet::<usize>::from_iter(children.map(|child| child.value()));
        return Ok((0..root.nodes.len()).filter(|index| !children.contains(index)).collect());
    }
    let index = root.scene.map_or(0, |scene| scene.value());
    let scene = root.scenes.get(index).ok_or_else(|| format!("scene {index} is out of range"))?;
    Ok(scene.nodes.iter().map(|node| node.value()).collect())
}

/// Where a node is in the model.
#[derive(Clone, Copy)]
struct Frame {
    transform: DAffine3,
    /// Kept apart, because a transform that mirrors or shears does not tell which rotation was meant.
    rotation: DQuat,
}

impl Frame {
    const WORLD: Self = Self { transform: DAffine3::IDENTITY, rotation: DQuat::IDENTITY };

    fn child(self, node: &Node) -> Self {
        let unit = |turn: DQuat| if turn.length_recip().is_normal() { turn.normalize() } else { DQuat::IDENTITY };
        let (own, turn) = if let Some(matrix) = node.matrix {
            let own = DAffine3::from_mat4(Mat4::from_cols_array(&matrix).as_dmat4());
            (own, unit(own.to_scale_rotation_translation().1))
        } else {
            let turn = unit(node.rotation.map_or(Quat::IDENTITY, |turn| Quat::from_array(turn.0)).as_dquat());
            let [scale, shift] = [node.scale.unwrap_or([1.0; 3]), node.translation.unwrap_or_default()];
            let [scale, shift] = [scale, shift].map(|vector| Vec3::from_array(vector).as_dvec3());
            (DAffine3::from_scale_rotation_translation(scale, turn, shift), turn)
        };
        Self { transform: self.transform * own, rotation: (self.rotation * turn).normalize() }
    }
}

/// Points and lines have no surface.
fn surface(primitive: &Primitive, accessors: &mut Accessors) -> Result<(Vec<Vec3>, Vec<[u32; 3]>), String> {
    let Checked::Valid(mode) = primitive.mode else { return Err("a primitive's mode is unknown".into()) };
    let positions = primitive.attributes.get(&Checked::Valid(Semantic::Positions));
    let (Some(&positions), Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan) = (positions, mode) else {
        return Ok(Default::default());
    };
    let vertices = accessors.positions(positions)?;
    let indices = primitive.indices.map(|indices| accessors.indices(indices)).transpose()?;
    let indices = indices.unwrap_or_else(|| (0..vertices.len() as u32).collect());
    let runs = indices.windows(3);
    let triangles = match (mode, indices.as_chunks()) {
        (Mode::TriangleStrip, _) => runs.zip(0..).map(|(run, at)| [run[0], run[1 + at % 2], run[2 - at % 2]]).collect(),
        (Mode::TriangleFan, _) => runs.map(|run| [indices[0], run[1], run[2]]).collect(),
        (_, (triangles, [])) => triangles.to_vec(),
        _ => return Err(format!("{} corners do not make whole triangles", indices.len())),
    };
    check_indices(&vertices, &triangles)?;
    Ok((vertices, triangles))
}
