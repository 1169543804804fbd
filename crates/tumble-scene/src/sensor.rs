use crate::{AxisHandle, BodyHandle, ColliderHandle, Contacts, JointHandle, Party, Site};
use glam::Vec3;

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident $name:literal $width:literal,)*) => {
        /// What a [`Sensor`] measures. Accelerations, forces and efforts are means over the last step.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum SensorKind {
            $($(#[$doc])* $kind,)*
        }

        impl SensorKind {
            /// Every kind.
            pub const ALL: &[Self] = &[$(Self::$kind,)*];

            /// The word for this kind in scene files and reports.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$kind => $name,)*
                }
            }

            /// How many numbers it reads. A blank sensor and a contact sensor have a [width of its own](Sensor::width).
            pub fn width(self) -> usize {
                match self {
                    $(Self::$kind => $width,)*
                }
            }
        }
    };
}

kinds! {
    /// A site's position, as seen from the reference.
    Position "position" 3,
    /// A site's quaternion, as seen from the reference.
    Rotation "rotation" 4,
    /// A site's X axis, as seen from the reference.
    Direction "direction" 3,
    /// A site's velocity, as seen from the reference.
    LinearVelocity "linear_velocity" 3,
    /// A site's spin, as seen from the reference.
    AngularVelocity "angular_velocity" 3,
    /// A site's acceleration less gravity, in its own axes.
    Accelerometer "accelerometer" 3,
    /// A site's spin, in its own axes.
    Gyro "gyro" 3,
    /// A site's velocity, in its own axes.
    Velocimeter "velocimeter" 3,
    /// The force on its body from that body's last articulated joint, in its own axes. With no such joint it is zero.
    Force "force" 3,
    /// The torque on a site's body from that body's last articulated joint, about the site and in its axes.
    Torque "torque" 3,
    /// The sum of the normal forces of its body's contacts in the zone.
    Touch "touch" 1,
    /// The distance along its X axis to the first collider of another body, or -1 if there is none.
    Range "range" 1,
    /// An axis's position.
    AxisPosition "axis_position" 1,
    /// An axis's velocity.
    AxisVelocity "axis_velocity" 1,
    /// The effort of an axis's motor.
    AxisEffort "axis_effort" 1,
    /// The centre of mass of some bodies, in the world.
    CenterOfMass "center_of_mass" 3,
    /// The velocity of the centre of mass of some bodies.
    CenterVelocity "center_velocity" 3,
    /// The angular momentum of some bodies about their centre of mass, in world axes.
    AngularMomentum "angular_momentum" 3,
    /// The angular acceleration of a site's body, in world axes.
    AngularAcceleration "angular_acceleration" 3,
    /// What its [`Contacts`] list: see [`Sensor::contact`].
    Contact "contact" 0,
    /// Zeros: see [`Sensor::blank`].
    Blank "blank" 0,
}

impl SensorKind {
    pub(crate) fn has_reference(self) -> bool {
        matches!(self, Self::Position | Self::Rotation | Self::Direction | Self::LinearVelocity | Self::AngularVelocity)
    }

    /// The key of its subject in a scene file.
    pub(crate) fn subject(self) -> &'static str {
        match self {
            Self::AxisPosition | Self::AxisVelocity | Self::AxisEffort => "joint",
            Self::CenterOfMass | Self::CenterVelocity | Self::AngularMomentum => "bodies",
            Self::Contact => "contacts",
            Self::Blank => "width",
            _ => "site",
        }
    }
}

/// What a [`Sensor`] is on. Sites, bodies, joints, axes and lists of bodies convert to it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Subject {
    /// A frame, which need not be one of the scene's.
    Site(Site),
    /// One axis of a joint.
    Axis(AxisHandle),
    /// Some bodies, as a whole.
    Bodies(Vec<BodyHandle>),
    /// The contacts between two sides.
    Contacts(Contacts),
    /// What a blank sensor is on.
    Nothing {
        /// How many zeros it reads.
        width: usize,
    },
}

macro_rules! subjects {
    ($($type:ty => $variant:ident,)*) => {$(
        impl From<$type> for Subject {
            fn from(subject: $type) -> Self {
                Self::$variant(subject.into())
            }
        }
    )*};
}

subjects! {
    Site => Site,
    &Site => Site,
    BodyHandle => Site,
    AxisHandle => Axis,
    JointHandle => Axis,
    Vec<BodyHandle> => Bodies,
    Contacts => Contacts,
}

properties! {
    /// A few numbers that a query reads from each environment; and its own builder. Each is `gain * measured + offset`,
    /// held within `cutoff` of zero. A step does nothing for a sensor beyond what has been asked to be observed.
    ///
    /// ```
    /// use tumble_scene::{Body, Scene, Sensor, SensorKind, Site, glam::Vec3};
    ///
    /// let mut scene = Scene::new();
    /// let (hand, cup) = (scene.add_body(Body::dynamic()), scene.add_body(Body::dynamic()));
    /// scene.sensors.push(Sensor::new(SensorKind::Position, cup).reference(hand));
    /// scene.sensors.push(Sensor::new(SensorKind::Touch, Site::on(hand).position(0.1 * Vec3::X)).zone_radius(0.02));
    /// scene.validate()?;
    /// # Ok::<(), tumble_scene::SceneError>(())
    /// ```
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct Sensor {
        /// Unique among the scene's sensors.
        pub name: Option<String> = None,
        /// What it measures.
        pub kind: SensorKind = kind,
        /// What the sensor measures, which must suit its kind.
        pub subject: Subject = subject,
        /// The moving frame that a site is seen from; the world's by default.
        pub reference: Site = Site::default(),
    }
    fn with_defaults(kind: SensorKind, subject: Subject);
    table sensor_properties, prefix "" {
        /// A touch sensor's zone is a box about its site, grown by `zone_radius`. A contact counts if its centre of pressure
        /// is in the zone, or if the zone lies outwards of that along the normal.
        zone_half_extents: Vec3 = Vec3::ZERO, NotNegative, planar Absent;
        /// How far a touch sensor's zone reaches beyond its box. It is infinite by default, so that every contact counts.
        zone_radius: f32 = f32::INFINITY, Bound;
        /// Multiplies the reading; 1 by default.
        gain: f32 = 1.0, Any;
        /// Added to the reading after the gain; 0 by default.
        offset: f32 = 0.0, Any;
        /// The largest size of a reading; infinite by default.
        cutoff: f32 = f32::INFINITY, Bound;
    }
}

impl Sensor {
    /// A sensor that passes on what it measures unchanged.
    pub fn new(kind: SensorKind, subject: impl Into<Subject>) -> Self {
        Self::with_defaults(kind, subject.into())
    }

    /// A contact sensor.
    pub fn contact(contacts: Contacts) -> Self {
        Self::new(SensorKind::Contact, contacts)
    }

    /// It reads so many zeros, so that later readings keep their places. Importers put one in the place of a sensor that
    /// they cannot honour.
    pub fn blank(width: usize) -> Self {
        Self::new(SensorKind::Blank, Subject::Nothing { width })
    }

    /// How many numbers it reads.
    pub fn width(&self) -> usize {
        match &self.subject {
            Subject::Nothing { width } => *width,
            Subject::Contacts(contacts) => contacts.readings.iter().map(|&reading| contacts.width_of(reading)).sum(),
            _ => self.kind.width(),
        }
    }

    /// Names the sensor.
    #[must_use]
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Sets the reference.
    #[must_use]
    pub fn reference(self, reference: impl Into<Site>) -> Self {
        Self { reference: reference.into(), ..self }
    }

    sensor_properties!(builder_method);

    /// Lets go of bodies and colliders that are removed, and returns whether it still has all that it needs.
    pub(crate) fn outlasts(&mut self, party_is_gone: impl Fn(Party) -> bool) -> bool {
        let is_gone = |body: BodyHandle| party_is_gone(body.into());
        let has_subject = match &mut self.subject {
            Subject::Site(site) => !site.body.is_some_and(is_gone),
            Subject::Contacts(contacts) => contacts.outlasts(&party_is_gone),
            Subject::Axis(_) | Subject::Nothing { .. } => true,
            Subject::Bodies(bodies) => {
                bodies.retain(|&body| !is_gone(body));
                !bodies.is_empty()
            }
        };
        has_subject && !self.reference.body.is_some_and(is_gone)
    }

    /// The same sensor on other bodies, colliders and axes.
    pub(crate) fn moved(
        &self,
        body: impl Fn(BodyHandle) -> BodyHandle,
        collider: impl Fn(ColliderHandle) -> ColliderHandle,
        axis: impl Fn(AxisHandle) -> AxisHandle,
    ) -> Self {
        let site = |site: &Site| Site { body: site.body.map(&body), ..site.clone() };
        let subject = match &self.subject {
            Subject::Site(own) => Subject::Site(site(own)),
            Subject::Axis(own) => Subject::Axis(axis(*own)),
            Subject::Bodies(own) => Subject::Bodies(own.iter().copied().map(&body).collect()),
            Subject::Contacts(contacts) => {
                let party = |party: &Party| match *party {
                    Party::Body(own) => Party::Body(body(own)),
                    Party::Collider(own) => Party::Collider(collider(own)),
                };
                let [own, against] = [&contacts.own, &contacts.against].map(|side| side.iter().map(party).collect());
                Subject::Contacts(Contacts { own, against, ..contacts.clone() })
            }
            Subject::Nothing { .. } => self.subject.clone(),
        };
        Self { subject, reference: site(&self.reference), ..self.clone() }
    }
}

impl From<&Sensor> for Sensor {
    fn from(sensor: &Sensor) -> Self {
        sensor.clone()
    }
}
