//! The meshes that MuJoCo generates from a few parameters. A convex one needs only its vertices.

use super::item::Item;
use crate::report::Error;
use glam::{DVec2, DVec3, dvec3};
use std::f64::consts::{FRAC_PI_2, PI, TAU};

type Surface = (Vec<DVec3>, Vec<[u32; 3]>);

const KINDS: [&str; 13] = [
    "sphere",
    "hemisphere",
    "cone",
    "supersphere",
    "supertorus",
    "wedge",
    "plate",
    "grid",
    "box",
    "cylinder",
    "ellipsoid",
    "square",
    "disc",
];
const MOST_VERTICES: f64 = 1e6;

/// An icosahedron whose faces are each cut into four so many times, with the new vertices pushed out to the sphere.
fn sphere(subdivisions: usize) -> Vec<DVec3> {
    let golden = 0.5 * (1.0 + 5f64.sqrt());
    let rectangle = [(1.0, golden), (-1.0, golden), (1.0, -golden), (-1.0, -golden)];
    let corners = rectangle.into_iter().flat_map(|(a, b)| [dvec3(a, b, 0.0), dvec3(0.0, a, b), dvec3(b, 0.0, a)]);
    let mut points = Vec::from_iter(corners.map(DVec3::normalize));
    let triples = (0..12).flat_map(|a| (0..a).flat_map(move |b| (0..b).map(move |c| [a, b, c])));
    let is_face =
        |[a, b, c]: &[usize; 3]| [(a, b), (b, c), (a, c)].iter().all(|&(&p, &q)| points[p].dot(points[q]) > 0.0);
    let mut faces = Vec::from_iter(triples.filter(is_face));
    for _ in 0..subdivisions {
        let mut middles = std::collections::HashMap::new();
        let mut middle = |a: usize, b: usize| {
            *middles.entry((a.min(b), a.max(b))).or_insert_with(|| {
                points.push((points[a] + points[b]).normalize());
                points.len() - 1
            })
        };
        let quarter = |[a, b, c]: [usize; 3]| {
            let [ab, bc, ca] = [middle(a, b), middle(b, c), middle(c, a)];
            [[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]]
        };
        faces = faces.into_iter().flat_map(quarter).collect();
    }
    points
}

/// The lattice on the upper half of an octahedron, pushed out to the sphere; and the middle of its base.
fn hemisphere(resolution: usize) -> Vec<DVec3> {
    let steps = resolution as i32 + 1;
    let across = (-steps..=steps).flat_map(|x| (-steps..=steps).map(move |y| [x, y, steps - x.abs() - y.abs()]));
    let upper = across.filter(|[.., z]| *z >= 0).map(|point| DVec3::from(point.map(f64::from)).normalize());
    upper.chain([DVec3::ZERO]).collect()
}

fn cone(sides: usize, top: f64) -> Vec<DVec3> {
    let around = (0..sides).map(|side| DVec2::from_angle(TAU * side as f64 / sides as f64));
    let upper = around.clone().take(if top > 0.0 { sides } else { 1 }).map(|at| (at * top).extend(1.0));
    around.map(|at| at.extend(-1.0)).chain(upper).collect()
}

/// A point of the unit superellipse with this exponent.
fn squared(angle: f64, exponent: f64) -> DVec2 {
    DVec2::from_angle(angle).map(|part| part.abs().powf(exponent).copysign(part))
}

/// The two triangles of each cell between rings of `width` vertices. The last ring joins the first if it `closes`.
fn bands(rings: usize, width: usize, closes: bool) -> impl Iterator<Item = [u32; 3]> {
    let at = move |ring: usize, place: usize| (ring % rings * width + place % width) as u32;
    let cells = (0..rings - usize::from(!closes)).flat_map(move |ring| (0..width).map(move |place| (ring, place)));
    cells.flat_map(move |(i, j)| {
        [[at(i, j), at(i, j + 1), at(i + 1, j)], [at(i, j + 1), at(i + 1, j + 1), at(i + 1, j)]]
    })
}

fn supersphere(count: usize, east: f64, north: f64) -> Surface {
    let share = |step: usize| step as f64 / count as f64;
    let rings = (1..count).map(|ring| squared(PI * share(ring) - FRAC_PI_2, north));
    let points =
        rings.flat_map(|up| (0..count).map(move |place| (up.x * squared(TAU * share(place) - PI, east)).extend(up.y)));
    let (width, south) = (count as u32, (count * (count - 1)) as u32);
    let caps = (0..width).flat_map(|a| {
        let b = (a + 1) % width;
        [[south, b, a], [south - width + a, south - width + b, south + 1]]
    });
    (points.chain([DVec3::NEG_Z, DVec3::Z]).collect(), bands(count - 1, count, false).chain(caps).collect())
}

fn supertorus(count: usize, radius: f64, minor: f64, major: f64) -> Surface {
    let angles = || (0..count).map(|step| TAU * step as f64 / count as f64);
    let rings = angles().map(|angle| radius * squared(angle, minor));
    let points =
        rings.flat_map(|tube| angles().map(move |angle| ((1.0 + tube.x) * squared(angle, major)).extend(tube.y)));
    (points.collect(), bands(count, count, true).collect())
}

/// The middles of a grid's cells over the square from -1 to 1, whose lines `warp` moves.
fn cell_middles(counts: [usize; 2], warp: impl Fn(f64) -> f64) -> Vec<DVec2> {
    let middle = |cell: usize, count: usize| {
        [cell, cell + 1].map(|line| 0.5 * warp(2.0 * line as f64 / count as f64 - 1.0)).iter().sum()
    };
    let cells = (0..counts[0]).flat_map(|x| (0..counts[1]).map(move |y| (x, y)));
    cells.map(|(x, y)| DVec2::new(middle(x, counts[0]), middle(y, counts[1]))).collect()
}

fn wedge(counts: [usize; 2], degrees: DVec2, fovea: f64) -> Vec<DVec3> {
    let middles = cell_middles(counts, |x| x + fovea * (x.powi(5) - x)).into_iter();
    let direction = |at: DVec2| dvec3(at.y.cos() * at.x.sin(), at.y.sin(), -at.y.cos() * at.x.cos());
    middles.map(|at| direction((at * degrees).map(f64::to_radians))).collect()
}

fn plate(counts: [usize; 2]) -> Surface {
    let points = cell_middles(counts, |x| x).into_iter().map(|at| at.extend(-1.0));
    let is_open = |face: &[u32; 3]| {
        face.iter().all(|a| face.iter().all(|b| (a % counts[1] as u32).abs_diff(b % counts[1] as u32) <= 1))
    };
    (points.collect(), bands(counts[0], counts[1], false).filter(is_open).collect())
}

/// The points on the faces of a lattice, which are pushed in to a cylinder or an ellipsoid for those kinds.
fn lattice(kind: &str, counts: [usize; 3], spacing: DVec3) -> Vec<DVec3> {
    let half = 0.5 * (DVec3::from(counts.map(|count| count as f64)) - 1.0);
    let all = (0..counts[0]).flat_map(|x| (0..counts[1]).flat_map(move |y| (0..counts[2]).map(move |z| [x, y, z])));
    let in_cube = all.map(|at| (DVec3::from(at.map(|step| step as f64)) - half) / half.max(DVec3::splat(0.5)));
    let rounded = in_cube.filter(|at| at.abs().max_element() == 1.0).map(|at| match kind {
        "ellipsoid" => at.normalize(),
        "cylinder" => (at.truncate().normalize_or_zero() * at.truncate().abs().max_element()).extend(at.z),
        _ => at,
    });
    rounded.map(|at| at * half * spacing).collect()
}

pub fn generate(item: Item) -> Result<Surface, Error> {
    let (kind, params) = (item.choice("builtin", &KINDS)?.unwrap_or_default(), item.list("params")?);
    let refusal = |what: &str| item.error(format!("params is {params:?}; a {kind} needs {what}"));
    let whole = |count: f64, least: f64, most: f64| {
        let is_sound = count.fract() == 0.0 && (least..=most).contains(&count);
        is_sound
            .then_some(count as usize)
            .ok_or_else(|| refusal(&format!("a whole number from {least} to {most}, not {count}")))
    };
    let side = MOST_VERTICES.sqrt();
    let points = match (kind, &params[..]) {
        ("sphere", &[subdivisions]) => sphere(whole(subdivisions, 0.0, 4.0)?),
        ("hemisphere", &[resolution]) => hemisphere(whole(resolution, 0.0, 10.0)?),
        ("cone", &[sides, top @ 0.0..=1.0]) => cone(whole(sides, 3.0, side)?, top),
        ("supersphere", &[count, east, north]) if east.min(north) >= 0.0 => {
            return Ok(supersphere(whole(count, 3.0, side)?, east, north));
        }
        ("supertorus", &[count, radius @ 0.0..=1.0, minor, major]) if minor.min(major) > 0.0 => {
            return Ok(supertorus(whole(count, 3.0, side)?, radius, minor, major));
        }
        ("wedge", &[x, y, across, up, fovea @ 0.0..=1.0]) => {
            wedge([whole(x, 1.0, side)?, whole(y, 1.0, side)?], DVec2::new(across, up), fovea)
        }
        ("plate", &[x, y]) => return Ok(plate([whole(x, 1.0, side)?, whole(y, 1.0, side)?])),
        ("grid" | "box" | "cylinder" | "ellipsoid", &[x, y, z, a, b, c] | &[x, y, z, a, b, c, 3.0]) => {
            let [x, y, z] = [x, y, z].map(|count| whole(count, 2.0, MOST_VERTICES.cbrt().round()));
            lattice(kind, [x?, y?, z?], dvec3(a, b, c))
        }
        ("square" | "disc", _) | (_, [_, _, _, _, _, _, 2.0]) => {
            return Err(item.error("it is a sheet, which only flex can use"));
        }
        ("sphere" | "hemisphere", _) => return Err(refusal("one number")),
        ("cone", _) => return Err(refusal("its count of sides, and a top radius from 0 to 1")),
        ("supersphere", _) => return Err(refusal("its resolution, and two exponents that are not negative")),
        ("supertorus", _) => return Err(refusal("its resolution, a radius from 0 to 1, and two positive exponents")),
        ("wedge", _) => return Err(refusal("two resolutions, two angles, and a deformation from 0 to 1")),
        ("plate", _) => return Err(refusal("two resolutions")),
        _ => return Err(refusal("three counts and three spacings")),
    };
    Ok((points, Vec::new()))
}
