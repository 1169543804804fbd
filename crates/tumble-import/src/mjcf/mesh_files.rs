//! Mesh files as MuJoCo takes them: as they are written, with no repair.

use crate::report::Report;
use glam::Vec3;
use std::path::Path;
use tumble_scene::Model;
use tumble_scene::internal::{check_triangle_count, decode, read_file};

pub type Triangles = (Vec<Vec3>, Vec<[u32; 3]>);

pub fn read(path: &Path, report: &Report) -> Result<Triangles, String> {
    let named = |cause: String| format!("{}: {cause}", path.display());
    let bytes = || read_file(path).map_err(|cause| named(cause.to_string()));
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("msh") => read_msh(&bytes()?).ok_or_else(|| named("it is not in MuJoCo's binary mesh format".into())),
        Some("obj") => {
            let bytes = bytes()?;
            read_obj(&report.about_text(|warnings| decode(path, &bytes, warnings))).map_err(named)
        }
        _ => {
            let model = Model::load(path).map_err(|cause| cause.to_string())?;
            report.warn_of_text(model.warnings());
            Ok(model.as_written())
        }
    }
}

/// Every vertex, whether or not a face uses it, but only the faces of the first object or group.
fn read_obj(text: &str) -> Result<Triangles, String> {
    let (mut points, mut faces, mut is_first) = (Vec::new(), Vec::new(), true);
    for (number, line) in (1..).zip(text.lines()) {
        let mut words = line.split_whitespace().take_while(|word| !word.starts_with('#'));
        match words.next() {
            Some("v") => {
                let mut next = || words.next()?.parse().ok().filter(|value: &f32| value.is_finite());
                let point = (|| Some(Vec3::new(next()?, next()?, next()?)))();
                points.push(point.ok_or_else(|| format!("line {number}: a vertex needs three finite numbers"))?);
            }
            Some("f") if is_first => {
                let corner = |word: &str| {
                    let index: i64 = word.split('/').next()?.parse().ok()?;
                    u32::try_from(if index < 0 { points.len() as i64 + index } else { index - 1 }).ok()
                };
                let corners = words.map(corner).collect::<Option<Vec<_>>>();
                let corners =
                    corners.ok_or_else(|| format!("line {number}: each corner must be a vertex, counted from 1"))?;
                faces.extend(corners.windows(2).skip(1).map(|edge| [corners[0], edge[0], edge[1]]));
                check_triangle_count(faces.len()).map_err(|cause| format!("by line {number} {cause}"))?;
            }
            Some("o" | "g") => is_first = faces.is_empty(),
            _ => {}
        }
    }
    match points.is_empty() {
        true if text.starts_with("version https://git-lfs") => Err("it is a Git LFS pointer; run git lfs pull".into()),
        true => Err("it has no vertices".into()),
        false => Ok((points, faces)),
    }
}

/// Four counts, and then that many vertices, normals, texture coordinates and faces.
fn read_msh(bytes: &[u8]) -> Option<Triangles> {
    let (counts, words) = bytes.as_chunks::<4>().0.split_first_chunk::<4>()?;
    let [vertices, normals, coordinates, faces] = counts.map(|word| u64::from(u32::from_le_bytes(word)));
    if 3 * (vertices + normals + faces) + 2 * coordinates != words.len() as u64 {
        return None;
    }
    let points = words[..3 * vertices as usize].as_chunks::<3>().0.iter();
    let points = Vec::from_iter(points.map(|point| Vec3::from(point.map(f32::from_le_bytes))));
    let faces = words[words.len() - 3 * faces as usize..].as_chunks::<3>().0.iter();
    let faces = faces.map(|face| face.map(u32::from_le_bytes)).collect();
    points.iter().all(|point| point.is_finite()).then_some((points, faces))
}
