//! Mesh files as MuJoCo takes them: as they are written, with no repair.

use crate::report::Report;
use glam::{Vec2, Vec3};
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
                let corner = |word: &str| place(word.split('/').next()?, points.len());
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

/// The texture coordinates of the corners of the faces that [`read`] gives, if all have any.
pub fn coordinates(path: &Path, faces: &[[u32; 3]]) -> Option<Vec<[Vec2; 3]>> {
    let bytes = read_file(path).ok()?;
    if path.extension()?.eq_ignore_ascii_case("msh") {
        let (counts, words) = bytes.as_chunks::<4>().0.split_first_chunk::<4>()?;
        let [vertices, normals, count, _] = counts.map(|word| u32::from_le_bytes(word) as usize);
        let places = words.get(3 * (vertices + normals)..)?.get(..2 * count)?.as_chunks::<2>().0;
        return at_corners(&Vec::from_iter(places.iter().map(|own| Vec2::from(own.map(f32::from_le_bytes)))), faces);
    }
    let is_obj = path.extension()?.eq_ignore_ascii_case("obj");
    let text = is_obj.then(|| decode(path, &bytes, &mut Vec::new()))?;
    let (mut places, mut corners) = (Vec::new(), Vec::new());
    for mut words in text.lines().map(|line| line.split_whitespace().take_while(|word| !word.starts_with('#'))) {
        match words.next() {
            // OBJ counts from the bottom of an image.
            Some("vt") => places.push(Vec2::new(words.next()?.parse().ok()?, 1.0 - words.next()?.parse::<f32>().ok()?)),
            Some("f") if corners.len() < faces.len() => {
                let own = words.map(|word| place(word.split('/').nth(1)?, places.len())).collect::<Option<Vec<_>>>()?;
                corners.extend(own.windows(2).skip(1).map(|edge| [own[0], edge[0], edge[1]]));
            }
            _ => {}
        }
    }
    at_corners(&places, &corners)
}

pub fn at_corners(places: &[Vec2], faces: &[[u32; 3]]) -> Option<Vec<[Vec2; 3]>> {
    let get = |corner: u32| places.get(corner as usize).copied();
    faces.iter().map(|&[a, b, c]| Some([get(a)?, get(b)?, get(c)?])).collect()
}

/// An index of an OBJ file, which counts from 1, or back from the `count` so far.
fn place(word: &str, count: usize) -> Option<u32> {
    let index: i64 = word.parse().ok()?;
    u32::try_from(if index < 0 { count as i64 + index } else { index - 1 }).ok()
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
