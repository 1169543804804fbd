//! STL, binary or ASCII.

use crate::model::{Piece, check_count};
use crate::{TextWarning, text};
use glam::Vec3;
use std::path::Path;

/// The bytes of a binary file's comment. The count of triangles follows it.
const COMMENT: usize = 80;
const HEADER: usize = COMMENT + 4;
const TRIANGLE: usize = 50;

pub fn read(path: &Path, bytes: &[u8], warnings: &mut Vec<TextWarning>) -> Result<Vec<Piece>, String> {
    // Binary files may start with "solid" too, but their size or a zero character gives them away.
    let start = text::decode(path, &bytes[..bytes.len().min(HEADER + 4 * TRIANGLE)], &mut Vec::new());
    let starts_solid = |text: &str| text.trim_start().get(..5).is_some_and(|word| word.eq_ignore_ascii_case("solid"));
    let count = bytes.get(COMMENT..).and_then(|rest| rest.first_chunk()).map(|&count| u32::from_le_bytes(count));
    let has_binary_size =
        count.is_some_and(|count| HEADER as u64 + TRIANGLE as u64 * u64::from(count) == bytes.len() as u64);
    let is_text = !has_binary_size && !start.contains('\0');
    if is_text && starts_solid(&start) {
        ascii(&text::decode(path, bytes, warnings))
    } else if start.trim_start_matches('\0').starts_with("s\0o\0l\0i\0d") && !has_binary_size {
        Err("it is UTF-16 without a byte-order mark; save it as UTF-8".into())
    } else if !is_text || bytes.iter().take(HEADER).any(|&byte| byte == 0) || bytes.len() < HEADER {
        binary(bytes)
    } else {
        Err("it is not binary STL, and does not start with \"solid\"".into())
    }
}

fn binary(bytes: &[u8]) -> Result<Vec<Piece>, String> {
    let count = bytes.get(COMMENT..).and_then(|rest| rest.first_chunk());
    let promised = u32::from_le_bytes(*count.ok_or("it is truncated within its header")?) as usize;
    let held = (bytes.len() - HEADER) / TRIANGLE;
    if held < promised {
        return Err(format!("it is truncated: its header promises {promised} triangles, and it holds {held}"));
    }
    let rest = &bytes[HEADER + TRIANGLE * promised..];
    if promised > 0 && rest.len().is_multiple_of(TRIANGLE) && rest.iter().any(|&byte| byte != 0) {
        return Err(format!("its header promises {promised} triangles, but it holds {held}"));
    }
    // Writers that stream leave the count at zero.
    let count = if promised == 0 { held } else { promised };
    check_count(count)?;
    // A triangle is a normal, three corners, and two spare bytes.
    let corners =
        bytes[HEADER..].as_chunks::<TRIANGLE>().0[..count].iter().flat_map(|own| own[12..48].as_chunks::<12>().0);
    let vertex =
        |corner: &[u8; 12]| Vec3::from_array(bytemuck::cast::<_, [[u8; 4]; 3]>(*corner).map(f32::from_le_bytes));
    let triangles = (0..count as u32).map(|index| [0, 1, 2].map(|corner| 3 * index + corner));
    Ok(vec![Piece::new("", corners.map(vertex).collect(), triangles.collect())])
}

/// The loader refuses capitals, missing or accented names, and unreadable normals, so it gets the text without them.
fn ascii(text: &str) -> Result<Vec<Piece>, String> {
    let is_facet = |line: &&str| line.trim_start().get(..5).is_some_and(|word| word.eq_ignore_ascii_case("facet"));
    check_count(text.lines().filter(is_facet).count())?;
    let (mut plain, mut names, mut is_open) = (String::new(), Vec::new(), false);
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        let lower = line.to_ascii_lowercase();
        plain += if lower.starts_with("solid") {
            is_open = true;
            names.push(line["solid".len()..].trim());
            "solid s"
        } else if lower.starts_with("endsolid") || lower.starts_with("end solid") {
            is_open = false;
            "endsolid"
        } else if lower.starts_with("facet") {
            "facet normal 0 0 0"
        } else if lower.starts_with("vertex") && lower.contains(',') {
            return Err(format!("line {number}: a vertex needs three numbers{}", text::comma_advice(line)));
        } else {
            &lower
        };
        plain.push('\n');
    }
    if is_open {
        return Err("it is truncated: \"endsolid\" is missing".into());
    }
    pieces(plain.as_bytes(), names)
}

fn pieces(bytes: &[u8], names: Vec<&str>) -> Result<Vec<Piece>, String> {
    let scene = mesh_loader::stl::from_slice(bytes).map_err(|error| {
        let message = error.to_string();
        // It ends with "(line:column)", and the column is not to be trusted.
        let place = message.rsplit_once(" (").and_then(|(cause, place)| Some((cause, place.split_once(':')?.0)));
        match place {
            Some((cause, _)) if cause.starts_with("failed to determine") => "it is neither ASCII nor binary STL".into(),
            Some((cause, line)) => format!("line {line}: {cause}"),
            None => message,
        }
    })?;
    let piece = |(index, mesh): (usize, mesh_loader::Mesh)| {
        let vertices = mesh.vertices.into_iter().map(Vec3::from_array).collect();
        Piece::new(names.get(index).unwrap_or(&""), vertices, mesh.faces)
    };
    Ok(scene.meshes.into_iter().enumerate().map(piece).collect())
}
