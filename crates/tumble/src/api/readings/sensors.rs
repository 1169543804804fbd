//! The records for sensors.

use super::gathering::Gathering;
use crate::api::probes::Probing;
use crate::layout::constants::NONE;
use crate::pack::joints::rows::{FAR, axis_id};
use crate::pack::tracks;
use crate::{BodyHandle, ContactReading, Contacts, Error, Observation, Party, Sensor, SensorKind, Site, Subject};
use glam::{Quat, Vec3};
use std::cell::LazyCell;
use std::collections::HashMap;
use tumble_shaders::contract::{Adjustment, ContactRecord, Mount, Words, reading};

/// What steps must record for a sensor to be read.
pub fn observation(sensor: &Sensor) -> Option<Observation> {
    match sensor.kind {
        SensorKind::Accelerometer | SensorKind::AngularAcceleration => Some(Observation::Accelerations),
        SensorKind::Force | SensorKind::Torque => Some(Observation::JointForces),
        SensorKind::Touch | SensorKind::Contact => Some(Observation::Contacts),
        _ => None,
    }
}

pub fn mount(body: u32, position: Vec3, rotation: Quat) -> Mount {
    Mount { body, position, rotation: rotation.normalize().to_array() }
}

fn record_kind(kind: SensorKind) -> Result<u32, Error> {
    Ok(match kind {
        SensorKind::Position => reading::POSITION,
        SensorKind::Rotation => reading::ROTATION,
        SensorKind::Direction => reading::DIRECTION,
        SensorKind::LinearVelocity => reading::LINEAR_VELOCITY,
        SensorKind::AngularVelocity => reading::ANGULAR_VELOCITY,
        SensorKind::Accelerometer => reading::ACCELEROMETER,
        SensorKind::AngularAcceleration => reading::ANGULAR_ACCELERATION,
        SensorKind::Gyro => reading::GYRO,
        SensorKind::Velocimeter => reading::VELOCIMETER,
        SensorKind::Force => reading::FORCE,
        SensorKind::Torque => reading::TORQUE,
        SensorKind::Touch => reading::TOUCH,
        SensorKind::AxisPosition => reading::AXIS_POSITION,
        SensorKind::AxisVelocity => reading::AXIS_VELOCITY,
        SensorKind::AxisEffort => reading::AXIS_EFFORT,
        SensorKind::CenterOfMass => reading::CENTER_OF_MASS,
        SensorKind::CenterVelocity => reading::CENTER_VELOCITY,
        SensorKind::AngularMomentum => reading::ANGULAR_MOMENTUM,
        _ => return Err(Error::invalid("sensor", "kind", kind.name(), "update tumble to read it")),
    })
}

impl Gathering<'_> {
    pub(super) fn mount_of(&self, site: &Site) -> Result<Mount, Error> {
        let body = site.body.map_or(Ok(0), |body| self.group.slot_map.body_index(body))?;
        Ok(mount(body, site.position, site.rotation))
    }

    /// The track of a sensor of the scene that keeps what these contacts need.
    fn track_of(&self, contacts: &Contacts) -> Result<u32, Error> {
        let alike = |a: &[Party], b: &[Party]| a.len() == b.len() && a.iter().all(|party| b.contains(party));
        let serves = |(own, _): &(&Contacts, u32)| {
            let has_history = [0, tracks::history(own)].contains(&tracks::history(contacts));
            has_history && alike(&own.own, &contacts.own) && alike(&own.against, &contacts.against)
        };
        let reason = "the scene tracks none with the same sides and history, so add it to the scene";
        let track = tracks::of(&self.group.scene).find(serves).map(|(_, track)| track);
        track.ok_or_else(|| Error::invalid("contact sensor", "what it reads", "a time or a history", reason))
    }

    fn add_contacts(&mut self, contacts: &Contacts) -> Result<(), Error> {
        let place = |wanted| {
            let before = contacts.readings.iter().position(|&own| own == wanted).map(|at| &contacts.readings[..at]);
            before.map_or(NONE, |before| before.iter().map(|&own| contacts.width_of(own) as u32).sum())
        };
        let record = ContactRecord {
            own_count: contacts.own.len() as u32,
            track: if contacts.is_tracked() { self.track_of(contacts)? } else { NONE },
            history: tracks::history(contacts),
            found: place(ContactReading::Found),
            force: place(ContactReading::Force),
            distance: place(ContactReading::Distance),
            point: place(ContactReading::Point),
            normal: place(ContactReading::Normal),
            air_time: place(ContactReading::AirTime),
            contact_time: place(ContactReading::ContactTime),
            last_air_time: place(ContactReading::LastAirTime),
            last_contact_time: place(ContactReading::LastContactTime),
            force_history: place(ContactReading::ForceHistory),
        };
        let parties = contacts.own.iter().chain(&contacts.against);
        let list =
            parties.map(|&party| tracks::party_id(&self.group.slot_map, party)).collect::<Result<Vec<_>, _>>()?;
        self.measure(reading::CONTACT, &list, record.words(), (1 + list.len()) * self.contact_slots());
        Ok(())
    }

    /// `holder` gives the last articulated joint of a body.
    fn add_at_site(
        &mut self,
        sensor: &Sensor,
        site: &Site,
        holder: impl Fn(BodyHandle) -> Option<u32>,
    ) -> Result<(), Error> {
        let is_held = matches!(sensor.kind, SensorKind::Force | SensorKind::Torque);
        let list = site.body.filter(|_| is_held).and_then(holder);
        let zone = sensor.zone_half_extents.extend(sensor.zone_radius.min(FAR)).to_array().map(f32::to_bits);
        let tail = [self.mount_of(site)?.words(), self.mount_of(&sensor.reference)?.words(), &zone].concat();
        let loops = if sensor.kind == SensorKind::Touch { 21 * self.contact_slots() } else { 0 };
        self.measure(record_kind(sensor.kind)?, list.as_slice(), &tail, loops);
        Ok(())
    }

    pub(super) fn add_sensors(&mut self, sensors: &[Sensor], adjustment: Adjustment) -> Result<(), Error> {
        let group = self.group;
        let holders = LazyCell::new(|| {
            let articulated = group.scene.joints().filter(|(_, joint)| joint.articulated);
            HashMap::<_, _>::from_iter(articulated.map(|(handle, joint)| (joint.child, handle.index() as u32)))
        });
        for (number, sensor) in sensors.iter().enumerate() {
            group.scene.validate_sensor(sensor, number)?;
            match &sensor.subject {
                Subject::Site(site) if sensor.kind == SensorKind::Range => {
                    self.cast(&Probing::range_finder(site), Some(-1.0))?
                }
                Subject::Site(site) => self.add_at_site(sensor, site, |body| holders.get(&Some(body)).copied())?,
                Subject::Axis(axis) => self.measure(record_kind(sensor.kind)?, &[axis_id(*axis)], &[], 0),
                Subject::Bodies(bodies) => {
                    self.measure(record_kind(sensor.kind)?, &group.body_indices(&bodies.into())?, &[], 0)
                }
                Subject::Contacts(contacts) => self.add_contacts(contacts)?,
                // The row starts out zeroed.
                Subject::Nothing { .. } => {}
                _ => return Err(Error::invalid("sensor", "subject", "unknown", "update tumble to read it")),
            }
            let Sensor { gain, offset, cutoff, .. } = *sensor;
            self.pass(sensor.width(), Adjustment { gain, offset, cutoff: cutoff.min(FAR), ..adjustment })?;
        }
        Ok(())
    }
}
