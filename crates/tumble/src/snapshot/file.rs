//! The snapshot file. docs/batches.md describes its frame.
//!
//! Sections hold the shaders' own rows. Whoever changes one of those layouts must raise the version, and convert the
//! sections of older files here.

use super::{Part, Snapshot, joint_slots, slots};
use crate::batch::MAX_ITEMS;
use crate::config::{Config, Kinds, Observed, Room};
use crate::registry::Layout;
use crate::roster::{Class, Roster};
use crate::topology::Topology;
use crate::{Error, FrictionModel, Scene, plan, tables};
use borsh::{BorshDeserialize, BorshSerialize};
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use tumble_scene::internal::SceneExt;
use tumble_shaders::{Features, Mapping};

const MAGIC: &[u8; 8] = b"TUMBLESN";
const VERSION: u32 = 1;
/// The magic, the version, the checksum and the length.
const FRAME_BYTES: usize = 24;
/// A last section, which only a part with joints has: its joint slots, whether their forces are observed, and the slot
/// of each joint.
const JOINT_SLOTS: &str = "JOINT_SLOTS";

const MAPPINGS: [Mapping; 5] = [
    Mapping::Fused { lanes: 1 },
    Mapping::Fused { lanes: 16 },
    Mapping::Fused { lanes: 32 },
    Mapping::Wide { batched: true },
    Mapping::Wide { batched: false },
];
const KINDS: [Kinds; 3] = [Kinds::AsDescribed, Kinds::MoversVary, Kinds::AllVary];
const CLASSES: [Class; 3] = [Class::Moving, Class::FixedBody, Class::World];
const FRICTION_MODELS: [FrictionModel; 2] = [FrictionModel::Coulomb, FrictionModel::Simplified];

#[derive(BorshSerialize, BorshDeserialize)]
struct Stored<'a> {
    envs: Vec<u32>,
    steps: u64,
    parts: Vec<StoredPart<'a>>,
}

/// A `u8` is a place in one of the lists above.
#[derive(BorshSerialize, BorshDeserialize)]
struct StoredPart<'a> {
    env_count: u32,
    /// A scene file, and the slot of each of its bodies and colliders.
    scene: String,
    slots: [Vec<u32>; 2],
    body_slots: u32,
    collider_classes: Vec<u8>,
    resting: Vec<u32>,
    mapping: u8,
    schedule_is_given: bool,
    friction: u8,
    features: Vec<String>,
    varied: bool,
    kinds: u8,
    /// Contacts, events and accelerations.
    observed: [bool; 3],
    /// Contacts and events.
    room: [u32; 2],
    sections: Vec<(String, Cow<'a, [u32]>)>,
}

fn place<T: PartialEq>(list: &[T], value: T) -> u8 {
    list.iter().position(|known| *known == value).map_or(u8::MAX, |place| place as u8)
}

fn damaged(what: &str) -> Error {
    Error::snapshot(format!("it is damaged: {what}"))
}

fn at<T: Copy>(list: &[T], place: u8) -> Result<T, Error> {
    list.get(usize::from(place)).copied().ok_or_else(|| damaged("it has an unknown setting"))
}

fn store(part: &Part) -> Result<StoredPart<'_>, Error> {
    let Config {
        mapping,
        features,
        body_slots,
        collider_slots: _,
        joint_slots: slot_count,
        particles: _,
        varied,
        kinds,
        observed,
    } = part.config;
    let mut sections = Vec::from_iter(part.sections.iter().map(|(section, words)| (section.name.into(), words.into())));
    if slot_count > 0 || observed.joint_forces {
        let words = [slot_count, observed.joint_forces.into()].into_iter().chain(joint_slots(&part.scene));
        sections.push((JOINT_SLOTS.into(), words.collect()));
    }
    Ok(StoredPart {
        env_count: part.env_count as u32,
        scene: part.scene.to_toml()?,
        slots: slots(&part.scene, &part.roster),
        body_slots,
        collider_classes: part.roster.seats.iter().map(|seat| place(&CLASSES, seat.class)).collect(),
        resting: part.resting.clone(),
        mapping: place(&MAPPINGS, mapping),
        schedule_is_given: part.schedule_is_given,
        friction: place(&FRICTION_MODELS, part.friction),
        features: features.named().into_iter().filter(|&(_, used)| used).map(|(name, _)| name.into()).collect(),
        varied,
        kinds: place(&KINDS, kinds),
        observed: [observed.contacts, observed.events, observed.accelerations],
        room: [part.room.contacts, part.room.events],
        sections,
    })
}

/// What a part says of its joints.
#[derive(Default)]
struct StoredJoints {
    slot_count: u32,
    observed: bool,
    slots: Vec<u32>,
}

impl StoredJoints {
    fn take_from(part: &mut StoredPart) -> Result<Self, Error> {
        let Some((_, words)) = part.sections.pop_if(|(name, _)| name == JOINT_SLOTS) else {
            return Ok(Self::default());
        };
        let [slot_count, observed, ref slots @ ..] = words[..] else { return Err(damaged("its joints are cut short")) };
        Ok(Self { slot_count, observed: observed != 0, slots: slots.to_vec() })
    }

    fn agree_with(&self, scene: &Scene) -> bool {
        u64::from(self.slot_count) <= MAX_ITEMS
            && self.slots.len() == scene.joints().count()
            && self.slots.is_sorted_by(|a, b| a < b)
            && self.slots.last().is_none_or(|&last| last < self.slot_count)
    }
}

impl StoredPart<'_> {
    fn config(&self, joints: &StoredJoints, scene: &Scene) -> Result<Config, Error> {
        let [contacts, events, accelerations] = self.observed;
        Ok(Config {
            mapping: at(&MAPPINGS, self.mapping)?,
            features: Features::from_names(|name| self.features.iter().any(|used| used == name)),
            body_slots: self.body_slots,
            collider_slots: self.collider_classes.len() as u32,
            joint_slots: joints.slot_count,
            particles: crate::particles::sizes::Sizes::of(scene),
            varied: self.varied,
            kinds: at(&KINDS, self.kinds)?,
            observed: Observed { contacts: contacts || events, events, accelerations, joint_forces: joints.observed },
        })
    }

    fn slots_agree(&self, scene: &Scene, config: &Config) -> bool {
        let [bodies, colliders] = &self.slots;
        let named = BTreeSet::from_iter(colliders.iter().chain(&self.resting));
        let most = if config.is_fused() { plan::FUSED_AT_MOST as u32 } else { MAX_ITEMS as u32 - 1 };
        config.body_slots.max(config.collider_slots) <= most
            && (bodies.len(), colliders.len()) == (scene.bodies().count(), scene.colliders().count())
            && bodies.is_sorted_by(|a, b| a < b)
            && bodies.last().is_none_or(|&last| last < config.body_slots)
            && named.len() == colliders.len() + self.resting.len()
            && named.last().is_none_or(|&&last| last < config.collider_slots)
    }

    fn open(mut self) -> Result<Part, Error> {
        let packed =
            Scene::from_standalone_toml(&self.scene).map_err(|cause| damaged(&format!("its scene: {cause}")))?;
        let joints = StoredJoints::take_from(&mut self)?;
        let (config, env_count) = (self.config(&joints, &packed)?, self.env_count as usize);
        if !self.slots_agree(&packed, &config)
            || !joints.agree_with(&packed)
            || config.features.has_particles() != (config.particles.count > 0)
            || (config.features.has_particles() && config.is_fused())
            || config.features.union(tables::features(&packed)?) != config.features
        {
            return Err(damaged("its slots or features do not suit its scene"));
        }
        let room = Room { contacts: self.room[0], events: self.room[1] };
        if u64::from(room.contacts) > MAX_ITEMS || room.events.checked_add(2 * room.contacts).is_none() {
            return Err(damaged("it has room for more contacts or events than any device"));
        }
        let expected = Layout::new(&config, &Topology::default(), room).sections();
        let sizes = self.sections.iter().map(|(name, words)| (name.as_str(), Some(words.len())));
        if env_count == 0
            || !sizes.eq(expected.iter().map(|section| (section.name, section.words().checked_mul(env_count))))
        {
            return Err(damaged("its sections do not suit its scene"));
        }
        // A scene file closes the gaps that removed items leave.
        let scene = packed.spread(&self.slots[0], &joints.slots);
        let classes = self.collider_classes.iter().map(|&class| at(&CLASSES, class)).collect::<Result<Vec<_>, _>>()?;
        Ok(Part {
            env_count,
            roster: Arc::new(Roster::seated(&scene, &classes, self.slots[1].iter().copied())),
            scene: Arc::new(scene),
            resting: self.resting,
            config,
            room,
            friction: at(&FRICTION_MODELS, self.friction)?,
            schedule_is_given: self.schedule_is_given,
            sections: expected
                .into_iter()
                .zip(self.sections.into_iter().map(|(_, words)| words.into_owned()))
                .collect(),
        })
    }
}

/// The contents inside the frame, if they are whole.
fn unframe(bytes: &[u8]) -> Result<&[u8], Error> {
    if !bytes.starts_with(&MAGIC[..bytes.len().clamp(1, MAGIC.len())]) {
        return Err(Error::snapshot("it is not a Tumble snapshot"));
    }
    let (frame, contents) = bytes.split_at_checked(FRAME_BYTES).ok_or_else(|| Error::snapshot("it is cut short"))?;
    let (version, checksum, length) =
        borsh::from_slice::<(u32, u32, u64)>(&frame[MAGIC.len()..]).map_err(Error::snapshot)?;
    if version != VERSION {
        return Err(Error::snapshot(format!(
            "its version is {version}, but this release of Tumble reads version {VERSION}"
        )));
    }
    match contents.len() as u64 {
        found if found < length => Err(Error::snapshot(format!("it is cut short by {} bytes", length - found))),
        found if found > length => Err(damaged(&format!("{} bytes follow its end", found - length))),
        _ if crc32fast::hash(contents) != checksum => Err(damaged("its checksum is wrong")),
        _ => Ok(contents),
    }
}

impl Snapshot {
    /// The contents of a snapshot file, which every later release will read.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let parts = self.parts.iter().map(store).collect::<Result<_, _>>()?;
        let stored = Stored { envs: self.envs.iter().map(|&env| env as u32).collect(), steps: self.steps, parts };
        let mut bytes = vec![0; FRAME_BYTES];
        stored.serialize(&mut bytes).map_err(Error::snapshot)?;
        let (mut frame, contents) = bytes.split_at_mut(FRAME_BYTES);
        (MAGIC, VERSION, crc32fast::hash(contents), contents.len() as u64)
            .serialize(&mut frame)
            .map_err(Error::snapshot)?;
        Ok(bytes)
    }

    /// Reads and checks the contents of a snapshot file. It needs no GPU.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let stored: Stored = borsh::from_slice(unframe(bytes)?).map_err(|cause| damaged(&cause.to_string()))?;
        let parts: Vec<Part> = stored.parts.into_iter().map(StoredPart::open).collect::<Result<_, _>>()?;
        if parts.iter().map(|part| part.env_count).sum::<usize>() != stored.envs.len() {
            return Err(damaged("its environments do not add up"));
        }
        if !stored.envs.is_sorted_by(|a, b| a < b) {
            return Err(damaged("its environments are not in rising order"));
        }
        // Near the end of the count, steps would stop without a word.
        if stored.steps > u64::MAX / 2 {
            return Err(damaged(&format!("it has taken {} steps", stored.steps)));
        }
        Ok(Self { envs: stored.envs.into_iter().map(|env| env as usize).collect(), steps: stored.steps, parts })
    }

    /// Writes a snapshot file. It appears whole or not at all, so a failure leaves an older one untouched.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let (path, bytes) = (path.as_ref(), self.to_bytes()?);
        crate::draft::write_whole(path, &bytes)
            .map_err(|cause| Error::snapshot(format!("it cannot be written: {}", cause.kind())).in_file(path))
    }

    /// Reads and checks a snapshot file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let bytes = match std::fs::metadata(&path) {
            // A device or a pipe could be endless.
            Ok(metadata) if !metadata.is_file() => Err(Error::snapshot("it is not a file")),
            _ => std::fs::read(&path).map_err(Error::snapshot),
        };
        bytes.and_then(|bytes| Self::from_bytes(&bytes)).map_err(|error| error.in_file(path.as_ref()))
    }
}
