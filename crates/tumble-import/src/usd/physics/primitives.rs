//! The shapes of cubes, spheres, capsules, cylinders, cones, planes and points.

use crate::report::Error;
use crate::usd::prim::Prim;
use crate::usd::transform::cycle;
use glam::{DMat3, DQuat, DVec3, Quat, dvec3};
use tumble_scene::internal::Pose;
use tumble_scene::{Compound, Hull, Shape};

/// Scales that differ by less than this share are the same.
const TOLERANCE: f64 = 1e-4;

fn differ(a: f64, b: f64) -> bool {
    (a - b).abs() > TOLERANCE * a.max(b)
}

/// USD's own readers drop the sign.
fn size(prim: Prim, name: &str, fallback: f64) -> Result<f64, Error> {
    Ok(prim.number_or(name, fallback)?.abs())
}

/// A ball at each point.
fn balls(prim: Prim, stretch: DMat3, scale: f64) -> Result<Option<(Shape, Pose)>, Error> {
    const MOST: usize = 512;
    let (points, widths) = (prim.vectors("points")?, prim.numbers("widths")?.unwrap_or_default());
    if !(1..=MOST).contains(&points.len()) || ![1, points.len()].contains(&widths.len()) {
        prim.warn("points", format!("to collide it needs 1 to {MOST} points, and their widths; it is left out"));
        return Ok(None);
    }
    let ball = |(point, width): (DVec3, &f64)| {
        (Shape::Ball { radius: (0.5 * width.abs() * scale) as f32 }, (stretch * point).as_vec3(), Quat::IDENTITY)
    };
    let compound = Compound::new(points.into_iter().zip(widths.iter().cycle()).map(ball));
    Ok(Some((compound.map_err(|cause| prim.place().error(cause))?.into(), Pose::default())))
}

/// `stretch` is the scale and shear in the prim's own frame. Returns a pose in that frame too.
pub fn shape(prim: Prim, stretch: DMat3) -> Result<Option<(Shape, Pose)>, Error> {
    let scale = dvec3(stretch.x_axis.length(), stretch.y_axis.length(), stretch.z_axis.length());
    let is_sheared = (0..3).any(|axis| differ(scale[axis], stretch.col(axis)[axis].abs()));
    let shape = match prim.type_name() {
        "Cube" if is_sheared => {
            let half = 0.5 * size(prim, "size", 2.0)?;
            let corner =
                |index: usize| DVec3::from_array([1, 2, 4].map(|bit| if index & bit == 0 { -half } else { half }));
            let corners = Vec::from_iter((0..8).map(|index| (stretch * corner(index)).as_vec3()));
            let hull = Hull::new(&corners).map_err(|cause| prim.place().error(cause))?;
            return Ok(Some((hull.into(), Pose::default())));
        }
        "Cube" => Shape::Cuboid { half_extents: (0.5 * size(prim, "size", 2.0)? * scale).as_vec3() },
        "Sphere" => match size(prim, "radius", 1.0)? * scale {
            radii if differ(scale.min_element(), scale.max_element()) => Shape::Ellipsoid { radii: radii.as_vec3() },
            radii => Shape::Ball { radius: radii.max_element() as f32 },
        },
        "Points" => return balls(prim, stretch, scale.max_element()),
        "Plane" => {
            let normal = stretch.inverse().transpose() * DVec3::AXES[prim.axis("axis")?.unwrap_or(2)];
            let normal = normal.try_normalize().ok_or_else(|| prim.place().error("its scale must not be 0"))?;
            return Ok(Some((Shape::Plane { normal: normal.as_vec3() }, Pose::default())));
        }
        "Capsule" | "Capsule_1" | "Cylinder" | "Cylinder_1" | "Cone" => {
            return round(prim, scale, is_sheared, stretch.determinant() < 0.0).map(Some);
        }
        other => {
            prim.warn("", format!("a prim of type {other:?} has no shape to collide with; it is left out"));
            return Ok(None);
        }
    };
    if is_sheared {
        prim.warn("", "a sphere cannot be sheared; only its scale is kept");
    }
    Ok(Some((shape, Pose::default())))
}

fn round(prim: Prim, scale: DVec3, is_sheared: bool, is_mirrored: bool) -> Result<(Shape, Pose), Error> {
    let (axis, kind) = (prim.axis("axis")?.unwrap_or(2), prim.type_name());
    let usual_radius = if kind.starts_with("Capsule") { 0.5 } else { 1.0 };
    let ends = if kind.ends_with("_1") { ["radiusTop", "radiusBottom"] } else { ["radius"; 2] };
    let [top, bottom] = [size(prim, ends[0], usual_radius)?, size(prim, ends[1], usual_radius)?];
    let [along, first, second] = [0, 1, 2].map(|step| scale[(axis + step) % 3]);
    let half_height = (0.5 * size(prim, "height", 2.0 * usual_radius)? * along) as f32;
    let radius = (0.5 * (top + bottom) * first.max(second)) as f32;
    if is_sheared || differ(first, second) || differ(top, bottom) {
        prim.warn("", format!("it is sheared, oval or tapered; it collides as a plain {kind} of radius {radius}"));
    }
    let shape = match kind {
        "Cone" => Shape::Cone { half_height, radius },
        "Cylinder" | "Cylinder_1" => Shape::Cylinder { half_height, radius },
        _ => Shape::Capsule { half_height, radius },
    };
    // Tumble's shapes lie along Y, and a mirror turns a cone over.
    let over = if is_mirrored { DQuat::from_xyzw(1.0, 0.0, 0.0, 0.0) } else { DQuat::IDENTITY };
    Ok((shape, Pose { position: DVec3::ZERO, rotation: cycle(axis + 2) * over }))
}
