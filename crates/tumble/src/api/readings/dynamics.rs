//! The records for Jacobians, the mass matrix and the bias forces.

use super::gathering::Gathering;
use crate::layout::constants::NONE;
use crate::pack::joints::segments::Segments;
use crate::pack::slot_map::body_index;
use crate::{Error, Freedom, Site};
use tumble_shaders::contract::{Adjustment, DynamicsRecord, Words, reading};

impl Gathering<'_> {
    /// Only a Jacobian reads the site.
    pub(super) fn add_dynamics(&mut self, kind: u32, site: &Site, adjustment: Adjustment) -> Result<(), Error> {
        let (scene, mount) = (&*self.group.scene, self.mount_of(site)?);
        if !site.position.is_finite() {
            return Err(Error::invalid("the Jacobian's site", "position", site.position, "it must be finite"));
        }
        let segments = Segments::of(scene);
        let (mut columns, mut lone, mut width) = (vec![NONE; segments.all.len()], Vec::new(), 0);
        for freedom in scene.freedoms() {
            match freedom {
                Freedom::Axis(axis) => columns[segments.of_axes[&axis] as usize] = width,
                Freedom::Body(body) => match segments.of_bodies.get(&body_index(body)) {
                    Some(&base) => columns[base as usize] = width,
                    None => lone.push([body_index(body), width]),
                },
                _ => {}
            }
            width += freedom.width() as u32;
        }
        let record = DynamicsRecord {
            width,
            columns: self.attach(&columns),
            segment_count: columns.len() as u32,
            body: mount.body,
            position: mount.position,
            free_column: lone.iter().find(|own| own[0] == mount.body).map_or(NONE, |own| own[1]),
        };
        let (list, lines) = match kind {
            reading::JACOBIAN => (&[][..], 6),
            reading::MASS_MATRIX => (lone.as_flattened(), width),
            _ => (lone.as_flattened(), 1),
        };
        let numbers = lines as usize * width as usize;
        self.measure_dynamics(kind, list, record.words(), numbers);
        self.pass(numbers, adjustment)
    }
}
