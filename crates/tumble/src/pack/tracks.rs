//! The contact sensors that every step keeps track of, as `shaders/observe/tracks.wgsl` reads them.

use crate::layout::config::Tracks;
use crate::layout::constants::NONE;
use crate::pack::slot_map::SlotMap;
use crate::{ContactReading, Contacts, Error, Party, Scene, Subject};
use tumble_shaders::contract::numbers::COLLIDER;
use tumble_shaders::contract::track::TRACK_HEADER_QUADS;
use tumble_shaders::contract::{TrackRecord, Words};

/// The steps of history that a sensor reads.
pub fn history(contacts: &Contacts) -> u32 {
    if contacts.readings.contains(&ContactReading::ForceHistory) { contacts.history } else { 0 }
}

/// Each with the first quad of its track.
pub fn of(scene: &Scene) -> impl Iterator<Item = (&Contacts, u32)> {
    let tracked = scene.sensors.iter().filter_map(|sensor| match &sensor.subject {
        Subject::Contacts(contacts) => contacts.is_tracked().then_some(contacts),
        _ => None,
    });
    tracked.scan(0, |end, contacts| {
        Some((contacts, std::mem::replace(end, *end + TRACK_HEADER_QUADS + history(contacts))))
    })
}

pub fn sizes(scene: &Scene) -> Tracks {
    let quads = of(scene).map(|(contacts, _)| TRACK_HEADER_QUADS + history(contacts)).sum();
    Tracks { count: of(scene).count() as u32, quads }
}

/// The number by which the shaders know a party.
pub fn party_id(slot_map: &SlotMap, party: Party) -> Result<u32, Error> {
    Ok(match party {
        Party::Body(body) => slot_map.body_index(body)?,
        Party::Collider(collider) => slot_map.collider_slot(collider)? | COLLIDER,
        _ => return Err(Error::invalid("party", "kind", "unknown", "update tumble to read it")),
    })
}

/// The records and then their parties, for a place in the topology that starts at `first_quad`.
pub fn pack(scene: &Scene, slot_map: &SlotMap, first_quad: u32) -> Vec<u32> {
    let first_party = 4 * first_quad + of(scene).count() as u32 * TrackRecord::WORDS;
    let (mut words, mut parties) = (Vec::new(), Vec::new());
    for (contacts, track) in of(scene) {
        let [own_count, against_count] = [&contacts.own, &contacts.against].map(|side| side.len() as u32);
        let (first, history) = (first_party + parties.len() as u32, history(contacts));
        words.extend(
            TrackRecord { parties: first, own_count, against_count, track, history, ..Default::default() }.words(),
        );
        parties.extend(
            contacts.own.iter().chain(&contacts.against).map(|&party| party_id(slot_map, party).unwrap_or(NONE)),
        );
    }
    parties.resize(parties.len().next_multiple_of(4), NONE);
    [words, parties].concat()
}
