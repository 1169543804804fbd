//! Wavefront OBJ.

use crate::model::{Piece, check_count};
use crate::text::comma_advice;
use glam::{DVec3, Vec3};
use std::collections::HashMap;
use tobj::LoadError;

/// Cutting a polygon into triangles takes a time that grows faster than the square of this.
pub const MOST_CORNERS: usize = 10_000;

pub fn read(text: &str) -> Result<Vec<Piece>, String> {
    let faces =
        text.lines().map(str::split_ascii_whitespace).filter_map(|mut words| (words.next()? == "f").then_some(words));
    let corners = faces.map(|words| words.take_while(|word| !word.starts_with(['#', '\\'])).count());
    check_count(corners.map(|corners| corners.saturating_sub(2)).sum())?;
    let plain = geometry(text)?;
    let mut unread = plain.as_bytes();
    let options = tobj::LoadOptions { single_index: true, ..Default::default() };
    let loaded = tobj::load_obj_buf(&mut unread, &options, |_| Err(LoadError::OpenFileFailed));
    let (models, _) = loaded.map_err(|error| {
        let line = plain[..plain.len() - unread.len()].lines().count();
        match error {
            LoadError::PositionParseError => {
                let advice = comma_advice(plain.lines().nth(line.saturating_sub(1)).unwrap_or_default());
                format!("line {line}: a vertex needs three numbers{advice}")
            }
            LoadError::FaceParseError => format!("line {line}: the corners of a face must be whole numbers"),
            LoadError::FaceVertexOutOfBounds => stray_index(&plain).unwrap_or_else(|| error.to_string()),
            _ => format!("line {line}: {error}"),
        }
    })?;
    let (mut pieces, mut places) = (Vec::<Piece>::new(), HashMap::new());
    for tobj::Model { name, mesh } in models {
        // A name that comes back continues its node.
        let place = *places.entry(name).or_insert_with_key(|name| {
            pieces.push(Piece::new(if name == "unnamed_object" { "" } else { name }, Vec::new(), Vec::new()));
            pieces.len() - 1
        });
        let vertices = Vec::from_iter(mesh.positions.chunks_exact(3).map(Vec3::from_slice));
        let mut corners = mesh.indices.as_slice();
        let mut triangles = Vec::new();
        for count in mesh.face_arities.iter().map(|&count| count as usize).chain(std::iter::repeat(3)) {
            let Some((polygon, rest)) = corners.split_at_checked(count) else { break };
            triangulate(&vertices, polygon, &mut triangles);
            corners = rest;
        }
        pieces[place].extend(vertices, triangles);
    }
    Ok(pieces)
}

/// Only positions, faces and the names of nodes, each on its old line: nothing else should be able to fail a file.
fn geometry(text: &str) -> Result<String, String> {
    let count = |keyword| text.lines().filter(|line| line.split_whitespace().next() == Some(keyword)).take(2).count();
    // Within several objects, groups tend to be patches of one material rather than solids.
    let node = if count("g") > count("o") { "g" } else { "o" };
    let (mut plain, mut statement) = (String::new(), String::new());
    let unfinished = text.split('\n').count();
    for (number, line) in (1..).zip(text.lines().chain([""])) {
        if let Some(start) = line.trim_end().strip_suffix('\\').filter(|start| !start.contains('#')) {
            statement.extend([start, " "]);
            plain.push('\n');
            continue;
        }
        statement += line;
        let mut words = statement.split_whitespace();
        let keyword = words.next().unwrap_or_default();
        let values = words.clone().take_while(|word| !word.starts_with('#'));
        let kept = match keyword {
            "v" => Vec::from_iter(values.take(3)),
            "f" => Vec::from_iter(values.filter_map(|corner| corner.split('/').next())),
            _ => Vec::from_iter(words),
        };
        // Exporters write faces that have collapsed to a line, but they end each with a line break.
        let is_collapsed = keyword == "f" && kept.len() < 3;
        if is_collapsed && number == unfinished {
            return Err(format!("line {number}: it is truncated within a face"));
        }
        if keyword == "f" && (kept.len() > MOST_CORNERS || kept.contains(&"")) {
            return Err(format!("line {number}: a face may have up to {MOST_CORNERS} corners, each with a vertex"));
        }
        if ["v", "f", node].contains(&keyword) && !is_collapsed {
            plain.extend([keyword, " ", &kept.join(" ")]);
        }
        plain.push('\n');
        statement.clear();
    }
    Ok(plain)
}

/// The loader notices only at the end of an object, and does not say which index it was.
fn stray_index(plain: &str) -> Option<String> {
    let mut count = 0;
    (1..).zip(plain.lines()).find_map(|(number, line)| {
        count += u64::from(line.starts_with('v'));
        let mut indices = line.strip_prefix('f')?.split_whitespace().filter_map(|word| word.parse::<i64>().ok());
        let stray = indices.find(|index| !(1..=count).contains(&index.unsigned_abs()))?;
        Some(format!("line {number}: index {stray} is out of range; there are {count} vertices, counted from 1"))
    })
}

/// A fan would spill out of a concave polygon.
pub fn triangulate(vertices: &[Vec3], polygon: &[u32], triangles: &mut Vec<[u32; 3]>) {
    if let &[a, b, c] = polygon {
        return triangles.push([a, b, c]);
    }
    let origin = vertices[polygon[0] as usize].as_dvec3();
    let points = Vec::from_iter(polygon.iter().map(|&index| vertices[index as usize].as_dvec3() - origin));
    let Some(normal) = points.windows(2).map(|pair| pair[0].cross(pair[1])).sum::<DVec3>().try_normalize() else {
        // With no plane to cut in, the vertices are still kept for the checks that follow.
        return triangles.extend(polygon[1..].windows(2).map(|pair| [polygon[0], pair[0], pair[1]]));
    };
    let (u, v) = normal.any_orthonormal_pair();
    let mut cut = Vec::<usize>::new();
    earcut::Earcut::new().earcut(points.iter().map(|point| [point.dot(u), point.dot(v)]), &[], &mut cut);
    let (cut, _) = cut.as_chunks::<3>();
    let area = |&[a, b, c]: &[usize; 3]| (points[b] - points[a]).cross(points[c] - points[a]).dot(normal);
    let is_reversed = cut.iter().map(area).sum::<f64>() < 0.0;
    triangles
        .extend(cut.iter().map(|&[a, b, c]| if is_reversed { [a, c, b] } else { [a, b, c] }.map(|at| polygon[at])));
}
