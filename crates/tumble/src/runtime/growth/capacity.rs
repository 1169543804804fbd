//! How many contact slots and unread events each environment has room for.

use crate::layout::config::{Capacity, Config};
use crate::layout::constants::{MAX_ITEMS, MAX_WORKGROUPS};
use crate::layout::registry::Layout;
use crate::pack::topology::Topology;
use crate::runtime::buffers::Buffers;
use crate::runtime::chunk;
use crate::{Error, Gpu};
use tumble_shaders::WORKGROUP;

/// Contact slots at the start. A brick-laid pile needs 3.6 a body.
const SLOTS_PER_MOVING_COLLIDER: u32 = 4;
/// Unread events that each environment has room for at the start.
const FIRST_EVENT_CAPACITY: u32 = 128;

/// The layout with this much room, if it fits the device.
fn fitting_layout(gpu: &Gpu, config: &Config, topology: &Topology, room: Capacity) -> Result<Layout, Error> {
    let mut what = format!("an environment of {} bodies and {} contacts", config.body_slots, room.contacts);
    if config.particles.count > 0 {
        what += &format!(", with {} particles", config.particles.count);
    }
    if config.observed.events {
        what += &format!(", with {} events that have not been read,", room.events);
    }
    let layout = Layout::new(config, topology.counts(), room);
    // The passes that observe contacts run over a whole tile's at once.
    let contacts = u64::from(room.contacts) * if config.observed.contacts { layout.tile } else { 1 };
    let items = contacts.max(u64::from(config.body_slots.max(config.collider_slots)) + 1);
    Error::check_limit(
        &what,
        items.div_ceil(WORKGROUP.into()),
        "max_compute_workgroups_per_dimension",
        MAX_WORKGROUPS,
    )?;
    let demands = chunk::binding_demands(&layout, config.body_slots.into());
    let bytes = demands.map(|(tile_bytes, overhead)| tile_bytes + overhead).fold(0, u64::max);
    Error::check_limit(&what, bytes, "max_storage_buffer_binding_size", gpu.binding_limit())?;
    Ok(layout)
}

/// A layout with room for `wanted` contacts, or as near as fits, but no less than `needed`.
fn roomy_layout(
    gpu: &Gpu,
    config: &Config,
    topology: &Topology,
    needed: Capacity,
    wanted: u64,
) -> Result<Layout, Error> {
    let mut room =
        needed.max(Capacity { contacts: wanted.min(topology.most_contacts(config)).min(MAX_ITEMS) as u32, events: 0 });
    loop {
        match fitting_layout(gpu, config, topology, room) {
            Err(_) if room != needed => room.contacts = needed.contacts + (room.contacts - needed.contacts) / 2,
            outcome => return outcome,
        }
    }
}

/// The contact slots that so many moving colliders start with.
pub fn likely_contacts(config: &Config, colliders: u32) -> u32 {
    colliders * SLOTS_PER_MOVING_COLLIDER * if config.features.has_parts() { 2 } else { 1 }
}

fn with_headroom(needed: u32) -> u64 {
    u64::from(needed) * 3 / 2 + 8
}

/// How many contact slots and events a new group gets room for.
#[derive(Clone, Copy)]
pub enum Sizing {
    ByScene,
    /// This many contact slots, or as many as the scene could use.
    UpTo(usize),
    Exactly(Capacity),
}

impl Sizing {
    pub fn layout(self, gpu: &Gpu, config: &Config, topology: &Topology) -> Result<Layout, Error> {
        let least = Capacity { contacts: 0, events: if config.observed.events { FIRST_EVENT_CAPACITY } else { 0 } };
        match self {
            Sizing::ByScene => {
                let wanted = u64::from(likely_contacts(config, topology.colliding_movers))
                    + 2 * u64::from(topology.model.attachment_count);
                roomy_layout(gpu, config, topology, least, wanted)
            }
            Sizing::UpTo(contacts) => {
                let contacts = topology.most_contacts(config).min(contacts as u64).min(u32::MAX.into()) as u32;
                fitting_layout(gpu, config, topology, Capacity { contacts, ..least })
            }
            Sizing::Exactly(room) => fitting_layout(gpu, config, topology, room.max(least)),
        }
    }
}

impl Buffers {
    fn is_short_of_contacts(&self, needed: u32) -> bool {
        let capacity = self.layout.room.contacts;
        let can_grow = !self.at_device_limit && u64::from(capacity) < self.topology.most_contacts(&self.config);
        needed > if can_grow { capacity - capacity / 8 } else { capacity }
    }

    /// Whether an environment with these needs has run short, or soon may.
    pub fn is_tight(&self, needed: Capacity) -> bool {
        self.is_short_of_contacts(needed.contacts) || needed.events > self.layout.room.events
    }

    /// Makes room for so many contacts, and half as many again. If that fails, nothing has changed.
    pub fn grow_contacts(&mut self, needed: u32) -> Result<(), Error> {
        if !self.is_short_of_contacts(needed) {
            return Ok(());
        }
        let (room, least) = (self.layout.room, self.layout.room.max(Capacity { contacts: needed, events: 0 }));
        let layout = roomy_layout(&self.gpu, &self.config, &self.topology, least, with_headroom(needed));
        let outcome = layout.and_then(|layout| if layout.room == room { Ok(()) } else { self.move_to(layout) });
        if least == room {
            // If the device allows no more, being nearly full is no error, and no reason to try again.
            self.at_device_limit = self.layout.room == room;
            return Ok(());
        }
        outcome
    }

    /// Makes room for so many unread events, and half as many again. If that fails, nothing has changed.
    pub fn grow_events(&mut self, needed: u32) -> Result<(), Error> {
        if needed <= self.layout.room.events {
            return Ok(());
        }
        let room = Capacity { events: with_headroom(needed).min(u32::MAX.into()) as u32, ..self.layout.room };
        self.move_to(fitting_layout(&self.gpu, &self.config, &self.topology, room)?)
    }
}
