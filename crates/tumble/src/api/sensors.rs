//! The job that reads sensors, with its records as `shaders/jobs/sensors.wgsl` has them.

use crate::pack::joints::rows::{FAR, axis_id};
use crate::runtime::group::Group;
use crate::runtime::job::Task;
use crate::{Error, Observation, Probes, Ray, Sensor, SensorKind, Site, Subject};
use std::collections::HashMap;
use tumble_shaders::kernels;

const MOST_NUMBERS: u32 = 1 << 24;
/// One invocation writes all of a record's numbers, so a wide blank sensor takes several.
const WIDEST_RECORD: u32 = 1024;

/// What steps must record for it.
pub fn observation(sensor: &Sensor) -> Option<Observation> {
    match sensor.kind {
        SensorKind::Accelerometer => Some(Observation::Accelerations),
        SensorKind::Force | SensorKind::Torque => Some(Observation::JointForces),
        SensorKind::Touch => Some(Observation::Contacts),
        _ => None,
    }
}

fn frame(group: &Group, site: &Site) -> Result<Vec<u32>, Error> {
    let body = site.body.map_or(Ok(0), |body| group.slot_map.body_index(body))?;
    let pose = site.position.to_array().into_iter().chain(site.rotation.normalize().to_array());
    Ok([body].into_iter().chain(pose.map(f32::to_bits)).collect())
}

/// Adds the kernels, and returns how many numbers they give.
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
        let details = [
            &[sensor.gain, sensor.offset, sensor.cutoff.min(FAR)].map(f32::to_bits)[..],
            &frame(group, site)?,
            &frame(group, &sensor.reference)?,
            &sensor.zone_half_extents.extend(sensor.zone_radius.min(FAR)).to_array().map(f32::to_bits),
            &[list.len() as u32],
            &list,
        ];
        let end = u32::try_from(sensor.width())
            .ok()
            .and_then(|width| u32::checked_add(place, width))
            .filter(|&end| end <= MOST_NUMBERS);
        let end = end.ok_or_else(|| {
            Error::invalid("sensors", "width", sensor.width(), format!("all may have at most {MOST_NUMBERS} numbers"))
        })?;
        for first in (place..end).step_by(WIDEST_RECORD as usize) {
            let head = [sensor.kind as u32, first, WIDEST_RECORD.min(end - first)];
            records.push(task.attach(&[&head[..], &details.concat()].concat()));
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
