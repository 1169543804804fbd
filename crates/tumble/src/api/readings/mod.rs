//! Readings: what one query gathers into a row of numbers for each environment.

mod dynamics;
mod gathering;
mod parameters;
mod sensors;

pub use gathering::gather;
pub use sensors::mount;

use crate::api::probes::Probing;
use crate::{AxisHandle, BodyHandle, ColliderHandle, Error, Items, Noise, Observation, Probes, Ray, Sensor, Site};
use tumble_shaders::contract::reading;

/// Some numbers of a row that [`crate::Query::readings`] gathers; and its own builder. In a choice of bodies, `..` is every
/// body of the scene in order.
///
/// ```
/// use tumble::{Gpu, Noise, Query, Reading, Sensor, SensorKind, Simulation, catalogue};
///
/// let scene = catalogue::ant_on_ground();
/// let torso = scene.bodies().next().unwrap().0;
/// let observation = Query::readings([
///     Reading::sensors([Sensor::new(SensorKind::Gyro, torso)]).noise(Noise::uniform([0.2])),
///     Reading::joint_positions(..),
///     Reading::joint_velocities(..).scale(0.05).clip(-1., 1.),
/// ]);
/// let mut sim = Simulation::new(&Gpu::new()?, &scene, 16)?;
/// assert_eq!(sim.query(.., &observation)?.env(0)?.len(), 3 + 8 + 8);
/// # Ok::<(), tumble::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Reading {
    source: Source,
    noise: Noise,
    scale: f32,
    bounds: [f32; 2],
}

/// A number is a kind of record.
#[derive(Clone, Debug)]
enum Source {
    Sensors(Vec<Sensor>),
    Axes(u32, Items<AxisHandle>),
    Whole(u32, Items<BodyHandle>),
    Rays(Probing),
    Parameter(String, parameters::Owners),
    Dynamics(u32, Site),
    Status(u32),
}

impl Reading {
    fn of(source: Source) -> Self {
        Self { source, noise: Noise::default(), scale: 1.0, bounds: [f32::NEG_INFINITY, f32::INFINITY] }
    }

    /// Each sensor's numbers in turn: frames of bodies and sites, IMUs, contacts and the rest. They need what they do in
    /// [`crate::Query::sensors`].
    pub fn sensors(sensors: impl IntoIterator<Item: Into<Sensor>>) -> Self {
        Self::of(Source::Sensors(sensors.into_iter().map(Into::into).collect()))
    }

    /// Each axis's position.
    pub fn joint_positions(axes: impl Into<Items<AxisHandle>>) -> Self {
        Self::of(Source::Axes(reading::AXIS_POSITION, axes.into()))
    }

    /// Each axis's velocity.
    pub fn joint_velocities(axes: impl Into<Items<AxisHandle>>) -> Self {
        Self::of(Source::Axes(reading::AXIS_VELOCITY, axes.into()))
    }

    /// The mean effort of each axis's motor in the last step.
    pub fn joint_efforts(axes: impl Into<Items<AxisHandle>>) -> Self {
        Self::of(Source::Axes(reading::AXIS_EFFORT, axes.into()))
    }

    /// Six numbers a body: the torque of its contacts about the centre of mass of all these bodies, and their force. That is
    /// MuJoCo's `cfrc_ext` without friction's own torques. It needs [`Observation::Contacts`].
    pub fn contact_wrenches(bodies: impl Into<Items<BodyHandle>>) -> Self {
        Self::of(Source::Whole(reading::CONTACT_WRENCHES, bodies.into()))
    }

    /// Six numbers a body: its spin, and the velocity of its point at the centre of mass of all these bodies. That is
    /// MuJoCo's `cvel`.
    pub fn spatial_velocities(bodies: impl Into<Items<BodyHandle>>) -> Self {
        Self::of(Source::Whole(reading::SPATIAL_VELOCITIES, bodies.into()))
    }

    /// Ten numbers a body, about the centre of mass of all these bodies and in world axes: its inertia's xx, yy, zz, xy, xz
    /// and yz, its first moment, and its mass. That is MuJoCo's `cinert`.
    pub fn spatial_inertias(bodies: impl Into<Items<BodyHandle>>) -> Self {
        Self::of(Source::Whole(reading::SPATIAL_INERTIAS, bodies.into()))
    }

    /// Six lines, with a number for each of the scene's [freedoms](crate::Scene::freedoms): what a unit of it adds to the
    /// site's velocity, and then to its spin, in world axes. That is MuJoCo's `mj_jacSite`.
    pub fn jacobian(site: impl Into<Site>) -> Self {
        Self::of(Source::Dynamics(reading::JACOBIAN, site.into()))
    }

    /// The inertia of the scene's [freedoms](crate::Scene::freedoms), with their armatures, as a full square matrix. That is
    /// MuJoCo's `M`.
    pub fn mass_matrix() -> Self {
        Self::of(Source::Dynamics(reading::MASS_MATRIX, Site::default()))
    }

    /// For each of the scene's [freedoms](crate::Scene::freedoms), the effort that would balance gravity and the Coriolis and
    /// centrifugal forces. That is MuJoCo's `qfrc_bias`, so gravity counts in full whatever a body's `gravity_scale`.
    pub fn bias_forces() -> Self {
        Self::of(Source::Dynamics(reading::BIAS_FORCES, Site::default()))
    }

    /// The distance to each ray's first hit. A miss reads the ray's range. All environments must have the same rays.
    pub fn ray_distances(rays: Probes<Ray>) -> Self {
        Self::of(Source::Rays(rays.0))
    }

    /// A parameter of each body as it is now, such as a randomised `"mass"`. Its name is its setter's, without `set_`.
    pub fn of_bodies(parameter: impl Into<String>, bodies: impl Into<Items<BodyHandle>>) -> Self {
        Self::of(Source::Parameter(parameter.into(), parameters::Owners::Bodies(bodies.into())))
    }

    /// Like [`Reading::of_bodies`], for one such as `"friction"`.
    pub fn of_colliders(parameter: impl Into<String>, colliders: impl Into<Items<ColliderHandle>>) -> Self {
        Self::of(Source::Parameter(parameter.into(), parameters::Owners::Colliders(colliders.into())))
    }

    /// Like [`Reading::of_bodies`], for one such as `"motor_delay"`.
    pub fn of_axes(parameter: impl Into<String>, axes: impl Into<Items<AxisHandle>>) -> Self {
        Self::of(Source::Parameter(parameter.into(), parameters::Owners::Axes(axes.into())))
    }

    /// Like [`Reading::of_bodies`], for `"gravity"` or `"time_step"`.
    pub fn of_environment(parameter: impl Into<String>) -> Self {
        Self::of(Source::Parameter(parameter.into(), parameters::Owners::Environment))
    }

    /// The steps since the environment's last reset.
    pub fn steps() -> Self {
        Self::of(Source::Status(reading::STEPS))
    }

    /// 0, unless the environment is frozen by a [fault](crate::Fault).
    pub fn faults() -> Self {
        Self::of(Source::Status(reading::FAULTS))
    }

    /// Adds noise, with one spread for all numbers. It is drawn from the query's [keys](crate::Query::keys), the number's
    /// place in the row, and the environment's step count. So it is new in every step, and the same if a step is read twice.
    #[must_use]
    pub fn noise(self, noise: Noise) -> Self {
        Self { noise, ..self }
    }

    /// Multiplies the numbers, after the noise.
    #[must_use]
    pub fn scale(self, scale: f32) -> Self {
        Self { scale, ..self }
    }

    /// Holds the numbers within bounds, after all else.
    #[must_use]
    pub fn clip(self, lowest: f32, highest: f32) -> Self {
        Self { bounds: [lowest, highest], ..self }
    }

    /// What steps must record for it to be read.
    pub fn needs(&self) -> Vec<Observation> {
        match &self.source {
            Source::Sensors(listed) => listed.iter().filter_map(sensors::observation).collect(),
            Source::Whole(reading::CONTACT_WRENCHES, _) => vec![Observation::Contacts],
            _ => Vec::new(),
        }
    }

    fn check(&self, number: usize) -> Result<(), Error> {
        let ([lowest, highest], item) = (self.bounds, || format!("reading {number}"));
        if self.noise != Noise::default() {
            self.noise.check(&item(), &[])?;
        }
        if !self.scale.is_finite() {
            return Err(Error::invalid(item(), "scale", self.scale, "it must be finite"));
        }
        if lowest.partial_cmp(&highest).is_none_or(std::cmp::Ordering::is_gt) {
            return Err(Error::invalid(item(), "clip", format!("{:?}", self.bounds), "the lowest must come first"));
        }
        Ok(())
    }
}
