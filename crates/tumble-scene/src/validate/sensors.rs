//! The range of every value in a scene's sites and sensors.

use super::{Check, Planar, Range, label, new_name, properties, require};
use crate::{ContactReading, Contacts, Party, Scene, SceneError, Sensor, SensorKind, Site, Subject};
use glam::Vec3;
use std::collections::HashSet;

/// Of a blank sensor. It has room for a camera's worth of rays.
const WIDEST: usize = 16_000_000;

impl Scene {
    /// `field` is what refers to its body.
    pub(crate) fn check_site(&self, field: &'static str, site: &Site) -> Check {
        site.body.into_iter().try_for_each(|body| self.check_body_handle(field, body))?;
        Planar(self.settings.planar).pose(site.position, site.rotation)
    }

    fn check_contacts(&self, contacts: &Contacts) -> Check {
        let fields = [["bodies", "colliders"], ["against_bodies", "against_colliders"]];
        for (side, [bodies, colliders]) in [&contacts.own, &contacts.against].into_iter().zip(fields) {
            side.iter().try_for_each(|party| match *party {
                Party::Body(body) => self.check_body_handle(bodies, body),
                Party::Collider(collider) => self.check_collider_handle(colliders, collider),
            })?;
        }
        let Contacts { readings, history, .. } = contacts;
        require(!readings.is_empty(), "readings", format_args!("empty"), "it needs at least one")?;
        let mut listed = HashSet::new();
        readings.iter().try_for_each(|own| require(listed.insert(own), "readings", own.name(), "list it once"))?;
        Range::Count(1, Contacts::LONGEST_HISTORY).whole("history", *history)?;
        let is_used = listed.contains(&ContactReading::ForceHistory);
        let is_default = *history == Contacts::default().history;
        require(is_used || is_default, "history", history, "it needs force_history among the readings")
    }

    pub(crate) fn check_sensor(&self, sensor: &Sensor) -> Check {
        let (kind, wanted) = (sensor.kind, sensor.kind.subject());
        let given = match &sensor.subject {
            Subject::Site(site) => self.check_site("site", site).map(|()| "site"),
            Subject::Axis(axis) => self.joint_with("joint", *axis).map(|_| "joint"),
            Subject::Bodies(bodies) => {
                require(!bodies.is_empty(), "bodies", format_args!("empty"), "it needs at least one")?;
                self.check_body_list(bodies).map(|()| "bodies")
            }
            Subject::Contacts(contacts) => self.check_contacts(contacts).map(|()| "contacts"),
            &Subject::Nothing { width } => {
                require(width <= WIDEST, "width", width, &format!("it must be at most {WIDEST}")).map(|()| "width")
            }
        };
        require(given? == wanted, "kind", kind.name(), &format!("it needs a subject of another sort: {wanted}"))?;
        self.check_site("reference", &sensor.reference)?;
        let is_seen_from_afar = sensor.reference != Site::default();
        let unused = |is_set: bool, field| require(!is_set, field, format_args!("set"), "this kind of sensor has none");
        unused(is_seen_from_afar && !kind.has_reference(), "reference")?;
        unused(sensor.zone_half_extents != Vec3::ZERO && kind != SensorKind::Touch, "zone_half_extents")?;
        unused(sensor.zone_radius != f32::INFINITY && kind != SensorKind::Touch, "zone_radius")?;
        properties(sensor, Planar(self.settings.planar))?;
        let is_bounded = sensor.zone_radius.is_finite() || sensor.zone_half_extents == Vec3::ZERO;
        require(is_bounded, "zone_radius", sensor.zone_radius, "a zone with half extents needs a radius, if only 0")
    }

    /// Checks a sensor that need not be one of the scene's. An error calls one without a name by `number`.
    #[doc(hidden)]
    pub fn validate_sensor(&self, sensor: &Sensor, number: usize) -> Result<(), SceneError> {
        self.check_sensor(sensor).map_err(|problem| problem.of(label("sensor", sensor.name.as_deref(), number)))
    }

    pub(crate) fn validate_sensors(&self) -> Result<(), SceneError> {
        let mut names = HashSet::new();
        for (number, site) in self.sites.iter().enumerate() {
            let checks = new_name("site", &site.name, &mut names).and(self.check_site("body", site));
            checks.map_err(|problem| problem.of(label("site", site.name.as_deref(), number)))?;
        }
        names.clear();
        self.sensors.iter().enumerate().try_for_each(|(number, sensor)| {
            new_name("sensor", &sensor.name, &mut names)
                .map_err(|problem| problem.of(label("sensor", None, number)))?;
            self.validate_sensor(sensor, number)
        })
    }
}
