//! The snapshot file. docs/batches.md describes its frame.
//!
//! It holds state and parameters as the columns that `fields.rs` names, and the solver's caches in a block of their
//! own. A change of the shaders' quads therefore needs no new version.

use super::columns::{self, Array, Caches, Column, Key};
use super::fields::{self, CACHE_VERSION, FORMER_DATA, SUBSTEPS, UNRECORDED};
use super::{Contents, Part, Snapshot, joint_slots, slots, version_1};
use crate::layout::config::{Capacity, Config, Kinds};
use crate::layout::constants::MAX_ITEMS;
use crate::layout::observed::Observed;
use crate::layout::plan;
use crate::layout::registry::{Layout, Section};
use crate::pack::features;
use crate::pack::slot_map::{Class, SlotMap};
use crate::pack::topology::Topology;
use crate::runtime::selection::Index;
use crate::{Error, FrictionModel, Scene};
use borsh::{BorshDeserialize, BorshSerialize};
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use tumble_shaders::{Features, Mapping};

const MAGIC: &[u8; 8] = b"TUMBLESN";
const VERSION: u32 = 2;
/// The size of the file's header: the magic, the version, the checksum and the length.
const FRAME_BYTES: usize = 24;

// Files hold places in these lists, so a list may only grow at its end.
const MAPPINGS: [Mapping; 5] = [
    Mapping::Fused { lanes: 1 },
    Mapping::Fused { lanes: 16 },
    Mapping::Fused { lanes: 32 },
    Mapping::Wide { cpu_plan: true },
    Mapping::Wide { cpu_plan: false },
];
const KINDS: [Kinds; 3] = [Kinds::AsDescribed, Kinds::MoversVary, Kinds::AllVary];
const CLASSES: [Class; 3] = [Class::Moving, Class::FixedBody, Class::World];
const FRICTION_MODELS: [FrictionModel; 2] = [FrictionModel::Coulomb, FrictionModel::Simplified];

#[derive(BorshSerialize, BorshDeserialize)]
pub struct Stored<'a> {
    /// The environments as they were listed. The parts have each of them once, in rising order.
    pub envs: Vec<u32>,
    pub steps: u64,
    pub parts: Vec<StoredPart<'a>>,
}

/// The environments from one group. Each `u8` is an index into `MAPPINGS`, `KINDS`, `CLASSES` or `FRICTION_MODELS`.
#[derive(BorshSerialize, BorshDeserialize)]
pub struct StoredPart<'a> {
    pub env_count: u32,
    /// A scene file, and the slot of each of its bodies, colliders and joints.
    pub scene: String,
    pub slots: [Vec<u32>; 3],
    pub body_slots: u32,
    pub joint_slots: u32,
    pub collider_classes: Vec<u8>,
    pub quarantined: Vec<u32>,
    pub mapping: u8,
    pub schedule_is_given: bool,
    pub friction: u8,
    pub features: Vec<String>,
    pub varied: bool,
    pub kinds: u8,
    /// Whether contacts, events, accelerations and joint forces are observed.
    pub observed: [bool; 4],
    /// The capacities for contacts and for events.
    pub room: [u32; 2],
    pub columns: Cow<'a, [Column]>,
    pub caches: Option<Caches<'a>>,
}

fn place<T: PartialEq>(list: &[T], value: T) -> u8 {
    list.iter().position(|known| *known == value).map_or(u8::MAX, |place| place as u8)
}

pub fn damaged(what: &str) -> Error {
    Error::snapshot(format!("it is damaged: {what}"))
}

fn at<T: Copy>(list: &[T], place: u8) -> Result<T, Error> {
    list.get(usize::from(place)).copied().ok_or_else(|| damaged("it has an unknown setting"))
}

fn arrays_of(sections: impl Iterator<Item = Section>, features: Features) -> Vec<Array> {
    sections.map(|section| fields::array_of(section, features)).collect()
}

fn store(part: &Part) -> Result<StoredPart<'_>, Error> {
    let Config {
        mapping,
        features,
        body_slots,
        collider_slots: _,
        joint_slots: joint_slot_count,
        contact_pairs: _,
        tracks: _,
        listed: _,
        substeps,
        particles: _,
        varied,
        kinds,
        observed: Observed { contacts, events, accelerations, joint_forces },
    } = part.config;
    let (mut columns, caches): (Cow<[Column]>, _) = match &part.contents {
        Contents::Quads(quads) => {
            let arrays = arrays_of(quads.iter().map(|&(section, _)| section), features);
            let (columns, caches) = columns::split(CACHE_VERSION, &arrays, quads.iter().map(|(_, words)| words.into()));
            (columns.into(), Some(caches))
        }
        Contents::Columns(columns) => (columns.into(), None),
    };
    if !part.unrecorded.is_empty() {
        let words = part.unrecorded.iter().map(|observed| observed.bits()).collect();
        columns.to_mut().push(Column { name: UNRECORDED.into(), items: 1, width: 1, words });
    }
    if substeps != part.scene.settings.substeps {
        columns.to_mut().push(Column { name: SUBSTEPS.into(), items: 1, width: 1, words: vec![substeps] });
    }
    let former = if events { part.slot_map.former_data() } else { Vec::new() };
    if !former.is_empty() {
        let of_row =
            |&(number, data): &(u32, [u64; 2])| [number].into_iter().chain(bytemuck::cast::<_, [u32; 4]>(data));
        let (items, words) = (former.len() as u32, former.iter().flat_map(of_row).collect());
        columns.to_mut().push(Column { name: FORMER_DATA.into(), items, width: 5, words });
    }
    let [bodies, colliders] = slots(&part.scene, &part.slot_map);
    Ok(StoredPart {
        env_count: part.env_count as u32,
        scene: part.scene.to_toml()?,
        slots: [bodies, colliders, joint_slots(&part.scene).collect()],
        body_slots,
        joint_slots: joint_slot_count,
        collider_classes: part.slot_map.colliders.iter().map(|entry| place(&CLASSES, entry.class)).collect(),
        quarantined: part.quarantined.clone(),
        mapping: place(&MAPPINGS, mapping),
        schedule_is_given: part.schedule_is_given,
        friction: place(&FRICTION_MODELS, part.friction),
        features: names_of(features).map(String::from).collect(),
        varied,
        kinds: place(&KINDS, kinds),
        observed: [contacts, events, accelerations, joint_forces],
        room: [part.room.contacts, part.room.events],
        columns,
        caches,
    })
}

fn names_of(features: Features) -> impl Iterator<Item = &'static str> {
    features.stored().into_iter().filter(|&(_, used)| used).map(|(name, _)| name)
}

/// The quads if the caches suit this release, and otherwise the columns that this release knows.
fn contents(
    sections: Vec<Section>,
    features: Features,
    env_count: usize,
    mut columns: Vec<Column>,
    caches: Option<Caches>,
) -> Result<Contents, Error> {
    let (arrays, by_name) = (arrays_of(sections.iter().copied(), features), columns::by_name(&columns));
    if by_name.len() != columns.len() {
        return Err(damaged("two of its fields have the same name"));
    }
    let mut known = BTreeSet::new();
    for (array, field) in arrays.iter().flat_map(|array| array.fields.iter().map(move |field| (array, field))) {
        known.insert(field.name.as_str());
        let Some(column) = by_name.get(field.name.as_str()) else { continue };
        let (items, width) = (array.items, field.words.len());
        if (column.items, column.width as usize) != (items, width)
            || [items as usize, width].into_iter().try_fold(env_count, usize::checked_mul) != Some(column.words.len())
        {
            return Err(damaged(&format!("the size of its field {} does not suit its scene", field.name)));
        }
    }
    let has_every_field = known.iter().all(|name| by_name.contains_key(name));
    let Some(caches) = caches.filter(|caches| has_every_field && caches.key == Key::new(CACHE_VERSION, &arrays)) else {
        columns.retain(|column| known.contains(column.name.as_str()));
        return Ok(Contents::Columns(columns));
    };
    let suits = caches.blocks.len() == arrays.len();
    let joined = arrays.iter().zip(caches.blocks).map(|(array, block)| array.join(env_count, &by_name, block.into()));
    let quads = sections.into_iter().zip(joined).map(|(section, words)| Some((section, words?))).collect::<Option<_>>();
    quads
        .filter(|_| suits)
        .map(Contents::Quads)
        .ok_or_else(|| damaged("the size of its caches does not suit its scene"))
}

impl StoredPart<'_> {
    /// The part's configuration. Its features are the stored ones that this release knows, and all that this release
    /// finds in the scene.
    fn config(&self, scene: &Scene) -> Result<Config, Error> {
        let [contacts, events, accelerations, joint_forces] = self.observed;
        let stored = Features::from_stored(|name| self.features.iter().any(|used| used == name));
        let substeps = match self.columns.iter().find(|column| column.name == SUBSTEPS).map(|column| &column.words[..])
        {
            None => scene.settings.substeps,
            Some(&[substeps @ 1..=1024]) => substeps,
            Some(_) => return Err(damaged("its substeps are out of range")),
        };
        Ok(Config {
            mapping: at(&MAPPINGS, self.mapping)?,
            features: stored.union(features::of(scene)?),
            body_slots: self.body_slots,
            collider_slots: self.collider_classes.len() as u32,
            joint_slots: self.joint_slots,
            contact_pairs: crate::pack::multibody::pair_count(scene),
            tracks: crate::pack::tracks::sizes(scene),
            listed: crate::layout::config::ListedCounts::of(scene),
            substeps,
            particles: crate::pack::particles::sizes::of(scene, substeps),
            varied: self.varied,
            kinds: at(&KINDS, self.kinds)?,
            observed: Observed { contacts: contacts || events, events, accelerations, joint_forces },
        })
    }

    fn slots_agree(&self, scene: &Scene, config: &Config) -> bool {
        let [bodies, colliders, joints] = &self.slots;
        let named = BTreeSet::from_iter(colliders.iter().chain(&self.quarantined));
        let most = if config.is_fused() { plan::FUSED_AT_MOST as u32 } else { MAX_ITEMS as u32 - 1 };
        config.body_slots.max(config.collider_slots) <= most
            && (bodies.len(), colliders.len()) == (scene.bodies().count(), scene.colliders().count())
            && bodies.is_sorted_by(|a, b| a < b)
            && bodies.last().is_none_or(|&last| last < config.body_slots)
            && named.len() == colliders.len() + self.quarantined.len()
            && named.last().is_none_or(|&&last| last < config.collider_slots)
            && u64::from(config.joint_slots) <= MAX_ITEMS
            && joints.len() == scene.joints().count()
            && joints.is_sorted_by(|a, b| a < b)
            && joints.last().is_none_or(|&last| last < config.joint_slots)
    }

    fn open(self) -> Result<Part, Error> {
        let packed =
            Scene::from_standalone_toml(&self.scene).map_err(|cause| damaged(&format!("its scene: {cause}")))?;
        let (config, env_count) = (self.config(&packed)?, self.env_count as usize);
        if !self.slots_agree(&packed, &config)
            || config.features.has_particles() != (config.particles.count > 0)
            || (config.features.has_particles() && config.is_fused())
        {
            return Err(damaged("its slots or features do not suit its scene"));
        }
        let room = Capacity { contacts: self.room[0], events: self.room[1] };
        if u64::from(room.contacts) > MAX_ITEMS || room.events.checked_add(2 * room.contacts).is_none() {
            return Err(damaged("it has room for more contacts or events than any device"));
        }
        if env_count == 0 {
            return Err(damaged("one of its groups has no environments"));
        }
        let unrecorded = self.columns.iter().find(|column| column.name == UNRECORDED);
        if unrecorded.is_some_and(|column| column.words.len() != env_count) {
            return Err(damaged(&format!("the size of its field {UNRECORDED} does not suit its scene")));
        }
        let unrecorded =
            unrecorded.into_iter().flat_map(|column| &column.words).map(|&bits| Observed::from_bits(bits)).collect();
        // What a cache means depends on the features of the code that wrote it. Hubs only choose among the solver's
        // lists.
        let stored = BTreeSet::from_iter(self.features.iter().map(String::as_str));
        let has_same_features =
            BTreeSet::from_iter(names_of(Features { hubs: stored.contains("hubs"), ..config.features })) == stored;
        let caches = self.caches.filter(|_| has_same_features);
        let sections = Layout::new(&config, Topology::default().counts(), room).sections();
        let former = self.columns.iter().find(|column| column.name == FORMER_DATA).map(|column| column.words.clone());
        let contents = contents(sections, config.features, env_count, self.columns.into_owned(), caches)?;
        // A scene file closes the gaps that removed items leave.
        let scene = packed.spread(&self.slots[0], &self.slots[2]);
        let classes = self.collider_classes.iter().map(|&class| at(&CLASSES, class)).collect::<Result<Vec<_>, _>>()?;
        let mut slot_map = SlotMap::slotted(&scene, &classes, self.slots[1].iter().copied());
        for &[number, data @ ..] in former.unwrap_or_default().as_chunks::<5>().0 {
            slot_map.remember(number, bytemuck::cast(data));
        }
        Ok(Part {
            env_count,
            slot_map: Arc::new(slot_map),
            scene: Arc::new(scene),
            quarantined: self.quarantined,
            config,
            room,
            friction: at(&FRICTION_MODELS, self.friction)?,
            schedule_is_given: self.schedule_is_given,
            contents,
            unrecorded,
        })
    }
}

/// The version and the contents inside the frame, if they are whole.
fn unframe(bytes: &[u8]) -> Result<(u32, &[u8]), Error> {
    if !bytes.starts_with(&MAGIC[..bytes.len().clamp(1, MAGIC.len())]) {
        return Err(Error::snapshot("it is not a Tumble snapshot"));
    }
    let (frame, contents) = bytes.split_at_checked(FRAME_BYTES).ok_or_else(|| Error::snapshot("it is cut short"))?;
    let (version, checksum, length) =
        borsh::from_slice::<(u32, u32, u64)>(&frame[MAGIC.len()..]).map_err(Error::snapshot)?;
    if !(1..=VERSION).contains(&version) {
        return Err(Error::snapshot(format!(
            "its version is {version}, but this release of Tumble reads versions 1 to {VERSION}"
        )));
    }
    match contents.len() as u64 {
        found if found < length => Err(Error::snapshot(format!("it is cut short by {} bytes", length - found))),
        found if found > length => Err(damaged(&format!("{} bytes follow its end", found - length))),
        _ if crc32fast::hash(contents) != checksum => Err(damaged("its checksum is wrong")),
        _ => Ok((version, contents)),
    }
}

fn decode<T: BorshDeserialize>(contents: &[u8]) -> Result<T, Error> {
    borsh::from_slice(contents).map_err(|cause| damaged(&cause.to_string()))
}

impl Snapshot {
    /// Encodes the snapshot as the contents of a file, which every later release will read.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let parts = self.parts.iter().map(store).collect::<Result<_, _>>()?;
        let stored = Stored { envs: self.envs().iter().map(|&env| env as u32).collect(), steps: self.steps, parts };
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
        let stored = match unframe(bytes)? {
            (1, contents) => decode::<version_1::Stored>(contents)?.migrate()?,
            (_, contents) => decode::<Stored>(contents)?,
        };
        let parts: Vec<Part> = stored.parts.into_iter().map(StoredPart::open).collect::<Result<_, _>>()?;
        let index = Index::of(stored.envs.into_iter().map(|env| env as usize).collect());
        if parts.iter().map(|part| part.env_count).sum::<usize>() != index.held.len() {
            return Err(damaged("its environments do not add up"));
        }
        // Near the end of the counter's range, steps would stop in silence.
        if stored.steps > u64::MAX / 2 {
            return Err(damaged(&format!("it has taken {} steps", stored.steps)));
        }
        Ok(Self { index, steps: stored.steps, parts })
    }

    /// Writes a snapshot file. It appears whole or not at all, so a failure leaves an older one untouched.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let (path, bytes) = (path.as_ref(), self.to_bytes()?);
        crate::internal::write_whole(path, &bytes)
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
