//! Positions, and the five ways to give an orientation.

use super::item::Item;
use crate::report::Error;
use glam::{DMat3, DQuat, DVec3, DVec4};
use tumble_scene::internal::Pose;

const FORMS: [&str; 5] = ["quat", "axisangle", "euler", "xyaxes", "zaxis"];

pub fn read_pose(item: Item) -> Result<Pose, Error> {
    Ok(Pose { position: item.vector("pos", DVec3::ZERO)?, rotation: orientation(item)? })
}

/// For a geom or a site. With `fromto`, it also gives half the length.
pub fn read_span(item: Item) -> Result<(Pose, Option<f64>), Error> {
    let Some(ends) = item.exactly::<6>("fromto")? else { return Ok((read_pose(item)?, None)) };
    let (from, to) = (DVec3::from_slice(&ends), DVec3::from_slice(&ends[3..]));
    let rotation = turning_z_to(direction(item, "fromto", from - to)?);
    Ok((Pose { position: from.midpoint(to), rotation }, Some(0.5 * from.distance(to))))
}

pub fn direction(item: Item, name: &str, vector: DVec3) -> Result<DVec3, Error> {
    vector.try_normalize().ok_or_else(|| item.error(format!("{name} gives no direction")))
}

/// From four numbers of any length, with w first.
pub fn quaternion(item: Item, name: &str, numbers: &[f64]) -> Result<DQuat, Error> {
    let unit = DVec4::new(numbers[1], numbers[2], numbers[3], numbers[0]).try_normalize();
    unit.map(DQuat::from_vec4).ok_or_else(|| item.error(format!("{name} has a quaternion of zeros")))
}

/// The shortest turn; about X if that is half a turn.
fn turning_z_to(direction: DVec3) -> DQuat {
    let axis = DVec3::Z.cross(direction);
    let about = if axis.length() < 1e-10 { DVec3::X } else { axis.normalize() };
    DQuat::from_axis_angle(about, axis.length().atan2(direction.z))
}

/// In the element's units and sequence, whose small letters are axes that turn along, and whose capitals are the parent's.
pub fn euler(item: Item, angles: DVec3) -> DQuat {
    let turns = item.compiler().euler_sequence.bytes().zip((angles * item.compiler().angle).to_array());
    turns.fold(DQuat::IDENTITY, |so_far, (letter, angle)| {
        let turn = DQuat::from_axis_angle(DVec3::AXES[usize::from(letter.to_ascii_lowercase() - b'x')], angle);
        if letter.is_ascii_lowercase() { so_far * turn } else { turn * so_far }
    })
}

fn orientation(item: Item) -> Result<DQuat, Error> {
    let Some(item) = item.layers().find(|layer| FORMS.iter().any(|form| layer.has(form))) else {
        return Ok(DQuat::IDENTITY);
    };
    if let [first, second, ..] = Vec::from_iter(FORMS.into_iter().filter(|form| item.has(form)))[..] {
        return Err(item.error(format!("it has both {first} and {second}; give one orientation")));
    }
    if let Some(numbers) = item.exactly::<4>("quat")? {
        quaternion(item, "quat", &numbers)
    } else if let Some([x, y, z, angle]) = item.exactly("axisangle")? {
        Ok(DQuat::from_axis_angle(direction(item, "axisangle", DVec3::new(x, y, z))?, angle * item.compiler().angle))
    } else if let Some(angles) = item.exactly::<3>("euler")? {
        Ok(euler(item, angles.into()))
    } else if let Some(axes) = item.exactly::<6>("xyaxes")? {
        let x = direction(item, "xyaxes", DVec3::from_slice(&axes))?;
        let z = direction(item, "xyaxes", x.cross(DVec3::from_slice(&axes[3..])))?;
        Ok(DQuat::from_mat3(&DMat3::from_cols(x, z.cross(x), z)).normalize())
    } else {
        Ok(turning_z_to(direction(item, "zaxis", item.vector("zaxis", DVec3::Z)?)?))
    }
}
