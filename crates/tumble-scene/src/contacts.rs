use crate::{BodyHandle, ColliderHandle};

/// One side of a contact: a whole body, or one collider. Both handles convert to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Party {
    /// All of a body's colliders.
    Body(BodyHandle),
    /// One collider, with or without a body.
    Collider(ColliderHandle),
}

impl From<BodyHandle> for Party {
    fn from(body: BodyHandle) -> Self {
        Self::Body(body)
    }
}

impl From<ColliderHandle> for Party {
    fn from(collider: ColliderHandle) -> Self {
        Self::Collider(collider)
    }
}

/// Something that a contact sensor reads. Vectors are in world axes, times are in seconds, and all are zero at the start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ContactReading {
    /// The number of points of contact.
    Found,
    /// The net force on the sensor's own side, friction included.
    Force,
    /// The separation at the deepest contact, which is negative for an overlap.
    Distance,
    /// The deepest contact's centre of pressure.
    Point,
    /// The deepest contact's normal, which points away from the sensor's own side.
    Normal,
    /// How long there has been no contact.
    AirTime,
    /// How long there has been contact.
    ContactTime,
    /// The length of the last time in the air that has ended.
    LastAirTime,
    /// The length of the last time in contact that has ended.
    LastContactTime,
    /// The net force in each of the last [`Contacts::history`] steps, the latest first.
    ForceHistory,
}

impl ContactReading {
    /// Every reading.
    pub const ALL: &[Self] = &[
        Self::Found,
        Self::Force,
        Self::Distance,
        Self::Point,
        Self::Normal,
        Self::AirTime,
        Self::ContactTime,
        Self::LastAirTime,
        Self::LastContactTime,
        Self::ForceHistory,
    ];

    /// Its word in scene files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Found => "found",
            Self::Force => "force",
            Self::Distance => "distance",
            Self::Point => "point",
            Self::Normal => "normal",
            Self::AirTime => "air_time",
            Self::ContactTime => "contact_time",
            Self::LastAirTime => "last_air_time",
            Self::LastContactTime => "last_contact_time",
            Self::ForceHistory => "force_history",
        }
    }

    /// Whether it depends on earlier steps, so that every step must keep track of it.
    pub fn is_tracked(self) -> bool {
        !matches!(self, Self::Found | Self::Force | Self::Distance | Self::Point | Self::Normal)
    }
}

/// The contacts that a contact sensor is on, and what it reads of them; and its own builder. A sensor with a
/// [tracked](ContactReading::is_tracked) reading must be one of the scene's.
///
/// ```
/// use tumble_scene::{Body, Collider, ContactReading, Contacts, Scene, Sensor};
///
/// let mut scene = Scene::new();
/// let (floor, foot) = (scene.add_collider(Collider::plane()), scene.add_body(Body::dynamic()));
/// let steps = Contacts::of([foot]).against([floor]).readings([ContactReading::Force, ContactReading::AirTime]);
/// scene.sensors.push(Sensor::contact(steps));
/// assert_eq!(scene.sensors[0].width(), 4);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contacts {
    /// The sensor's own side. An empty list stands for anything.
    pub own: Vec<Party>,
    /// The other side. An empty list stands for anything, which is the default.
    pub against: Vec<Party>,
    /// In the order of their numbers; by default `Found` and `Force`.
    pub readings: Vec<ContactReading>,
    /// The steps in `ForceHistory`: 4 by default, and at most [`Contacts::LONGEST_HISTORY`].
    pub history: u32,
}

/// Every contact of the environment.
impl Default for Contacts {
    fn default() -> Self {
        let readings = vec![ContactReading::Found, ContactReading::Force];
        Self { own: Vec::new(), against: Vec::new(), readings, history: 4 }
    }
}

impl Contacts {
    /// In steps.
    pub const LONGEST_HISTORY: u32 = 64;

    /// All contacts of some bodies or colliders.
    pub fn of(own: impl IntoIterator<Item: Into<Party>>) -> Self {
        Self { own: own.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// Adds to the bodies or colliders whose contacts alone count.
    #[must_use]
    pub fn against(mut self, others: impl IntoIterator<Item: Into<Party>>) -> Self {
        self.against.extend(others.into_iter().map(Into::into));
        self
    }

    /// Sets the readings.
    #[must_use]
    pub fn readings(self, readings: impl IntoIterator<Item = ContactReading>) -> Self {
        Self { readings: readings.into_iter().collect(), ..self }
    }

    /// Sets the steps in `ForceHistory`.
    #[must_use]
    pub fn history(self, history: u32) -> Self {
        Self { history, ..self }
    }

    /// How many numbers one of its readings has.
    pub fn width_of(&self, reading: ContactReading) -> usize {
        match reading {
            ContactReading::Force | ContactReading::Point | ContactReading::Normal => 3,
            ContactReading::ForceHistory => 3 * self.history as usize,
            _ => 1,
        }
    }

    /// Whether any of its readings is tracked.
    pub fn is_tracked(&self) -> bool {
        self.readings.iter().any(|reading| reading.is_tracked())
    }

    /// Lets go of what is removed, and returns whether each side that named something still does.
    pub(crate) fn outlasts(&mut self, is_gone: impl Fn(Party) -> bool) -> bool {
        [&mut self.own, &mut self.against].into_iter().all(|side| {
            let is_anything = side.is_empty();
            side.retain(|&party| !is_gone(party));
            is_anything || !side.is_empty()
        })
    }
}
