//! COLLADA: the surfaces that its scene shows, in metres.
//!
//! Only positions, faces and transforms are read, so that a material or a texture cannot fail a file.

use super::check_name;
use super::obj::{MOST_CORNERS, triangulate};
use crate::TextWarning;
use crate::model::{MOST_TRIANGLES, Piece, check_indices, mirror};
use crate::text::xml::{Document, Node};
use crate::text::{comma_advice, decode_xml, line_at};
use glam::{DAffine3, DMat4, DVec3, Vec3};
use std::collections::hash_map::{Entry, HashMap};
use std::path::Path;
use std::str::FromStr;

/// Nodes may show other nodes, in a cycle or many times over.
const MOST_NODES: usize = 1_000_000;

type Surface = (Vec<Vec3>, Vec<[u32; 3]>);

pub fn read(path: &Path, bytes: &[u8], warnings: &mut Vec<TextWarning>) -> Result<Vec<Piece>, String> {
    let text = decode_xml(path, bytes, warnings);
    let on_line = |offset, cause| format!("line {}: {cause}", line_at(&text, offset));
    let mut document = Document::parse(&text).map_err(|(offset, cause)| on_line(offset, cause))?;
    warnings
        .extend(document.warning.take().map(|(offset, cause)| TextWarning::new(path, line_at(&text, offset), cause)));
    let images = document.root().descendants().filter(|node| ["init_from", "ref"].contains(&node.tag()));
    super::textures::note_uris(path, images.map(Node::text));
    let ids = document.root().descendants().filter_map(|node| Some((node.attribute("id")?, node))).collect();
    let pieces = Library { ids }.pieces(document.root());
    pieces.map_err(|(node, cause)| on_line(node.offset(), format!("{}: {cause}", node.tag())))
}

/// The element at fault, and the cause.
type Fault<'a> = (Node<'a>, String);

fn children<'a>(node: Node<'a>, tag: &'static str) -> impl Iterator<Item = Node<'a>> {
    node.children().filter(move |child| child.tag() == tag)
}

fn child<'a>(node: Node<'a>, tag: &'static str) -> Result<Node<'a>, Fault<'a>> {
    children(node, tag).next().ok_or_else(|| (node, format!("it needs a <{tag}>")))
}

fn input<'a>(node: Node<'a>, semantic: &str) -> Result<Node<'a>, Fault<'a>> {
    let found = children(node, "input").find(|input| input.attribute("semantic") == Some(semantic));
    found.ok_or_else(|| (node, format!("it needs an input of {semantic}")))
}

fn numbers<'a, T: FromStr>(node: Node<'a>) -> Result<Vec<T>, Fault<'a>> {
    let number = |word: &str| {
        word.parse().map_err(|_| (node, format!("{word:?} is not a valid number here{}", comma_advice(word))))
    };
    node.text().split_whitespace().map(number).collect()
}

fn attribute<'a, T: FromStr>(node: Node<'a>, name: &str, default: T) -> Result<T, Fault<'a>> {
    let Some(word) = node.attribute(name) else { return Ok(default) };
    word.trim()
        .parse()
        .map_err(|_| (node, format!("{name} is {word:?}, which is not a valid number here{}", comma_advice(word))))
}

/// The product of a node's own transforms.
fn transform<'a>(node: Node<'a>) -> Result<DAffine3, Fault<'a>> {
    let mut product = DAffine3::IDENTITY;
    for step in node.children() {
        let tag = step.tag();
        if ["matrix", "translate", "rotate", "scale", "lookat", "skew"].contains(&tag) {
            product *= match (tag, &numbers::<f64>(step)?[..]) {
                ("matrix", rows) if rows.len() == 16 => DAffine3::from_mat4(DMat4::from_cols_slice(rows).transpose()),
                ("translate", &[x, y, z]) => DAffine3::from_translation(DVec3::new(x, y, z)),
                ("scale", &[x, y, z]) => DAffine3::from_scale(DVec3::new(x, y, z)),
                ("rotate", &[x, y, z, degrees]) => DVec3::new(x, y, z)
                    .try_normalize()
                    .map_or(DAffine3::IDENTITY, |axis| DAffine3::from_axis_angle(axis, degrees.to_radians())),
                ("lookat", _) if children(node, "instance_geometry").next().is_none() => DAffine3::IDENTITY,
                ("lookat" | "skew", _) => return Err((step, "it is not supported; export with matrices".into())),
                _ => return Err((step, "it has the wrong count of numbers".into())),
            };
        }
    }
    Ok(product)
}

/// An element is read once, however often it is shown.
fn cached<'a, 'b, T>(
    known: &'b mut HashMap<usize, T>,
    node: Node<'a>,
    read: impl FnOnce(Node<'a>) -> Result<T, Fault<'a>>,
) -> Result<&'b T, Fault<'a>> {
    Ok(match known.entry(node.offset()) {
        Entry::Occupied(known) => known.into_mut(),
        Entry::Vacant(slot) => slot.insert(read(node)?),
    })
}

struct Library<'a> {
    ids: HashMap<&'a str, Node<'a>>,
}

impl<'a> Library<'a> {
    fn follow(&self, node: Node<'a>, name: &str) -> Result<Node<'a>, Fault<'a>> {
        let url = node.attribute(name).unwrap_or_default();
        let found = self.ids.get(url.trim_start_matches('#')).copied();
        found.ok_or_else(|| (node, format!("{name} is {url:?}, which is not in this file")))
    }

    fn pieces(&self, root: Node<'a>) -> Result<Vec<Piece>, Fault<'a>> {
        let unit = child(root, "asset").and_then(|asset| child(asset, "unit"));
        let metres = unit.map_or(Ok(1.0), |unit| attribute(unit, "meter", 1.0))?;
        let scene = match child(root, "scene").and_then(|scene| child(scene, "instance_visual_scene")) {
            Ok(instance) => self.follow(instance, "url")?,
            Err(_) => child(child(root, "library_visual_scenes")?, "visual_scene")?,
        };
        let (mut pieces, mut surfaces, mut triangle_count, mut node_count) = (Vec::new(), HashMap::new(), 0, 0);
        let mut transforms = HashMap::new();
        let mut waiting = vec![(scene, DAffine3::from_scale(DVec3::splat(metres)))];
        while let Some((node, above)) = waiting.pop() {
            node_count += 1 + node.children().count();
            if node_count > MOST_NODES {
                return Err((node, format!("nodes form a cycle, or there are more than {MOST_NODES}")));
            }
            let placed = above * *cached(&mut transforms, node, transform)?;
            if let Ok(skin) = child(node, "instance_controller") {
                return Err((skin, "skins and morphs are not supported; export the plain mesh".into()));
            }
            for instance in children(node, "instance_geometry") {
                let geometry = self.follow(instance, "url")?;
                let (vertices, triangles) = cached(&mut surfaces, geometry, |geometry| self.surface(geometry))?;
                triangle_count += triangles.len().max(vertices.len() / 3);
                if triangle_count > MOST_TRIANGLES {
                    return Err((instance, format!("the nodes make more than {MOST_TRIANGLES} triangles")));
                }
                let vertices = vertices.iter().map(|at| placed.transform_point3(at.as_dvec3()).as_vec3()).collect();
                let mut triangles = triangles.clone();
                if placed.matrix3.determinant() < 0.0 {
                    mirror(&mut triangles, &mut []);
                }
                let name = node.attribute("name").or(node.attribute("id")).unwrap_or_default();
                check_name(name).map_err(|cause| (node, cause))?;
                pieces.push(Piece::new(name, vertices, triangles));
            }
            for instance in Vec::from_iter(children(node, "instance_node")).into_iter().rev() {
                waiting.push((self.follow(instance, "url")?, placed));
            }
            waiting.extend(Vec::from_iter(children(node, "node")).into_iter().rev().map(|inner| (inner, placed)));
        }
        Ok(pieces)
    }

    fn positions(&self, vertices: Node<'a>) -> Result<Vec<Vec3>, Fault<'a>> {
        let source = self.follow(input(vertices, "POSITION")?, "source")?;
        let accessor = child(child(source, "technique_common")?, "accessor")?;
        let (offset, stride) = (attribute(accessor, "offset", 0usize)?, attribute(accessor, "stride", 3usize)?);
        if stride < 3 {
            return Err((accessor, format!("stride is {stride}; a position has three numbers")));
        }
        let all = numbers::<f32>(child(source, "float_array")?)?;
        let points = all.get(offset..).unwrap_or_default().chunks(stride).filter_map(|point| point.first_chunk());
        Ok(points.map(|&point| Vec3::from_array(point)).collect())
    }

    /// Lines and splines have none.
    fn surface(&self, geometry: Node<'a>) -> Result<Surface, Fault<'a>> {
        let Ok(mesh) = child(geometry, "mesh") else { return Ok(Surface::default()) };
        let (vertices, mut triangles) = (self.positions(child(mesh, "vertices")?)?, Vec::new());
        for faces in mesh.children() {
            if ["triangles", "polylist", "polygons", "tristrips", "trifans"].contains(&faces.tag()) {
                add_faces(faces, &vertices, &mut triangles)?;
            }
        }
        Ok((vertices, triangles))
    }
}

fn add_faces<'a>(faces: Node<'a>, vertices: &[Vec3], triangles: &mut Vec<[u32; 3]>) -> Result<(), Fault<'a>> {
    // Each corner has an index for each offset: of its position, its normal and so on.
    let offset_of = |input| attribute(input, "offset", 0u16).map(usize::from);
    let stride = 1 + children(faces, "input").try_fold(0, |most, input| offset_of(input).map(|own| own.max(most)))?;
    let offset = offset_of(input(faces, "VERTEX")?)?;
    if let Ok(holed) = child(faces, "ph") {
        return Err((holed, "polygons with holes are not supported; export triangles".into()));
    }
    let mut counts = child(faces, "vcount").map_or(Ok(Vec::new()), numbers::<usize>)?.into_iter();
    for list in children(faces, "p") {
        let corners = Vec::from_iter(numbers::<i64>(list)?.into_iter().skip(offset).step_by(stride));
        let corners = Vec::from_iter(corners.into_iter().map(|index| u32::try_from(index).unwrap_or(u32::MAX)));
        corners.iter().try_for_each(|&index| check_indices(vertices, &[[index; 3]])).map_err(|cause| (list, cause))?;
        let (runs, mut rest) = (corners.windows(3), &corners[..]);
        match faces.tag() {
            "tristrips" => triangles.extend(runs.zip(0..).map(|(run, at)| [run[0], run[1 + at % 2], run[2 - at % 2]])),
            "trifans" => triangles.extend(runs.map(|run| [corners[0], run[1], run[2]])),
            kind => {
                while !rest.is_empty() {
                    let count = match kind {
                        "triangles" => Some(3),
                        "polylist" => counts.next(),
                        _ => Some(rest.len()),
                    };
                    let split =
                        count.filter(|&count| count <= MOST_CORNERS).and_then(|count| rest.split_at_checked(count));
                    let cause = || (list, format!("its corners do not make whole faces of up to {MOST_CORNERS}"));
                    let polygon;
                    (polygon, rest) = split.ok_or_else(cause)?;
                    if polygon.len() >= 3 {
                        triangulate(vertices, polygon, triangles);
                    }
                }
            }
        }
    }
    Ok(())
}
