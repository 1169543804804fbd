//! The job that reads sensors.

use crate::pack::joints::rows::{FAR, axis_id};
use crate::runtime::group::Group;
use crate::runtime::job::Task;
use crate::{Error, Observation, Probes, Ray, Sensor, SensorKind, Site, Subject};
use glam::{Quat, Vec3};
use std::collections::HashMap;
use tumble_shaders::contract::{Mount, SensorRecord, Words, sensor};
use tumble_shaders::kernels;

const MOST_NUMBERS: u32 = 1 << 24;
/// One invocation writes all of a record's numbers, so a wide blank sensor takes several.
const WIDEST_RECORD: u32 = 1024;

/// What steps must record for a sensor to be read.
pub fn observation(sensor: &Sensor) -> Option<Observation> {
    match sensor.kind {
        SensorKind::Accelerometer => Some(Observation::Accelerations),
        SensorKind::Force | SensorKind::Torque => Some(Observation::JointForces),
        SensorKind::Touch => Some(Observation::Contacts),
        _ => None,
    }
}

pub fn mount(body: u32, position: Vec3, rotation: Quat) -> Mount {
    Mount { body, position, rotation: rotation.normalize().to_array() }
}

fn mount_of(group: &Group, site: &Site) -> Result<Mount, Error> {
    Ok(mount(site.body.map_or(Ok(0), |body| group.slot_map.body_index(body))?, site.position, site.rotation))
}

fn number_of(kind: SensorKind) -> Result<u32, Error> {
    Ok(match kind {
        SensorKind::Position => sensor::POSITION,
        SensorKind::Rotation => sensor::ROTATION,
        SensorKind::Direction => sensor::DIRECTION,
        SensorKind::LinearVelocity => sensor::LINEAR_VELOCITY,
        SensorKind::AngularVelocity => sensor::ANGULAR_VELOCITY,
        SensorKind::Accelerometer => sensor::ACCELEROMETER,
        SensorKind::Gyro => sensor::GYRO,
        SensorKind::Velocimeter => sensor::VELOCIMETER,
        SensorKind::Force => sensor::FORCE,
        SensorKind::Torque => sensor::TORQUE,
        SensorKind::Touch => sensor::TOUCH,
        SensorKind::Range => sensor::RANGE,
        SensorKind::AxisPosition => sensor::AXIS_POSITION,
        SensorKind::AxisVelocity => sensor::AXIS_VELOCITY,
        SensorKind::AxisEffort => sensor::AXIS_EFFORT,
        SensorKind::CenterOfMass => sensor::CENTER_OF_MASS,
        SensorKind::CenterVelocity => sensor::CENTER_VELOCITY,
        SensorKind::AngularMomentum => sensor::ANGULAR_MOMENTUM,
        SensorKind::Blank => sensor::BLANK,
        _ => return Err(Error::invalid("sensor", "kind", kind.name(), "update tumble to read it")),
    })
}

/// Adds the kernels that read the sensors to a task, and returns how many numbers they give.
pub fn read(task: &mut Task, group: &Group, sensors: &[Sensor]) -> Result<u32, Error> {
    let has_rays = sensors.iter().any(|sensor| sensor.kind == SensorKind::Range);
    if has_rays {
        Probes::<Ray>::new([]).0.prepare(task, group)?;
    }
    let articulated = group.scene.joints().filter(|(_, joint)| joint.articulated);
    let holders = HashMap::<_, _>::from_iter(articulated.map(|(handle, joint)| (joint.child, handle.index() as u32)));
    let (mut records, mut place, world) = (Vec::new(), 0, Site::default());
    for (number, sensor) in sensors.iter().enumerate() {
        group.scene.validate_sensor(sensor, number)?;
        let (site, list) = match &sensor.subject {
            Subject::Site(site) => (site, Vec::from_iter(holders.get(&site.body).copied())),
            Subject::Axis(axis) => (&world, vec![axis_id(*axis)]),
            Subject::Bodies(bodies) => (&world, group.body_indices(&bodies.clone().into())?),
            Subject::Nothing { .. } => (&world, Vec::new()),
            _ => return Err(Error::invalid("sensor", "subject", "unknown", "update tumble to read it")),
        };
        let tail = [mount_of(group, site)?.words(), mount_of(group, &sensor.reference)?.words(), &list].concat();
        let whole = SensorRecord {
            kind: number_of(sensor.kind)?,
            gain: sensor.gain,
            offset: sensor.offset,
            cutoff: sensor.cutoff.min(FAR),
            zone: sensor.zone_half_extents.extend(sensor.zone_radius.min(FAR)).into(),
            list_length: list.len() as u32,
            ..SensorRecord::default()
        };
        let end = u32::try_from(sensor.width())
            .ok()
            .and_then(|width| u32::checked_add(place, width))
            .filter(|&end| end <= MOST_NUMBERS);
        let end = end.ok_or_else(|| {
            Error::invalid("sensors", "width", sensor.width(), format!("all may have at most {MOST_NUMBERS} numbers"))
        })?;
        for first in (place..end).step_by(WIDEST_RECORD as usize) {
            let record = SensorRecord { place: first, width: WIDEST_RECORD.min(end - first), ..whole };
            records.push(task.attach(&[record.words(), &tail].concat()));
        }
        place = end;
    }
    task.set_items(&records);
    task.run_over_items(kernels::jobs::sensors::READ_SENSORS);
    if has_rays {
        task.run_over_items(kernels::jobs::sensors::READ_RANGES);
    }
    Ok(place)
}
