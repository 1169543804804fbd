//! Readings that are declared once, and gathered in one job.

use crate::error::{Result, choose, invalid};
use crate::items::{self, chosen, listed, one};
use crate::probes;
use crate::simulation::OBSERVATIONS;
use pyo3::prelude::*;
use tumble::glam::{Quat, Vec3};
use tumble::{AxisHandle, BodyHandle, ColliderHandle, ContactReading, Contacts, Keys, Noise, Party};
use tumble::{Query, Reading, Scene, Sensor, SensorKind, Site};

/// A seed, or the bytes of a key for each row.
#[derive(FromPyObject)]
pub enum GivenKeys {
    Seed(u64),
    Rows(Vec<u8>),
}

impl GivenKeys {
    pub fn keys(&self) -> Keys {
        match self {
            Self::Seed(seed) => (*seed).into(),
            Self::Rows(bytes) => bytemuck::pod_collect_to_vec::<u8, u64>(bytes).into(),
        }
    }
}

/// A place among the bodies; or with `true`, among the sites or the colliders.
pub type Item = (bool, usize);

#[derive(FromPyObject)]
enum Source {
    #[pyo3(from_item_all)]
    Sensors { sensors: Vec<usize> },
    /// Without a frame, it is the world's.
    #[pyo3(from_item_all)]
    Frames { kind: String, frames: Vec<(Option<Item>, Option<Item>)>, axis: [f32; 3] },
    #[pyo3(from_item_all)]
    Axes { kind: String, axes: Vec<usize> },
    #[pyo3(from_item_all)]
    Whole { kind: String, bodies: Vec<usize> },
    #[pyo3(from_item_all)]
    Contacts { kind: String, parties: Vec<Item>, against: Vec<Item>, history: u32 },
    #[pyo3(from_item_all)]
    Rays { kind: String, numbers: Vec<f32>, mount: probes::Choices },
    #[pyo3(from_item_all)]
    Parameter { kind: String, owner: String, items: Vec<usize> },
    /// Only a Jacobian has a frame.
    #[pyo3(from_item_all)]
    Dynamics { dynamics: String, frame: Option<Item> },
    #[pyo3(from_item_all)]
    Status { status: String },
}

/// What is read; the reach and the deviation of its noise; its scale; and its bounds.
#[derive(FromPyObject)]
pub struct Part(Source, f32, f32, f32, [f32; 2]);

pub fn site(scene: &Scene, frame: Option<Item>) -> Result<Site> {
    match frame {
        Some((true, place)) => items::at(&scene.sites, place),
        Some((false, place)) => one::<BodyHandle>(scene, place).map(Site::from),
        None => Ok(Site::default()),
    }
}

fn party(scene: &Scene, (is_collider, place): Item) -> Result<Party> {
    if is_collider {
        one::<ColliderHandle>(scene, place).map(Party::from)
    } else {
        one::<BodyHandle>(scene, place).map(Party::from)
    }
}

fn sensor_kind(word: &str) -> Result<SensorKind> {
    choose("the sensor", word, &Vec::from_iter(SensorKind::ALL.iter().map(|&kind| (kind.name(), kind))))
}

impl Source {
    fn reading(self, scene: &Scene) -> Result<Reading> {
        Ok(match self {
            Self::Sensors { sensors } => Reading::sensors(chosen(&scene.sensors, &Some(sensors))?),
            Self::Frames { kind, frames, axis } => {
                let turn = Quat::from_rotation_arc(Vec3::X, Vec3::from(axis).normalize_or(Vec3::X));
                let sensor = |(own, reference)| {
                    let own = site(scene, own)?;
                    let rotation = own.rotation * turn;
                    Ok(Sensor::new(sensor_kind(&kind)?, own.rotation(rotation)).reference(site(scene, reference)?))
                };
                Reading::sensors(frames.into_iter().map(sensor).collect::<Result<Vec<_>>>()?)
            }
            Self::Axes { kind, axes } => match (&*kind, listed::<AxisHandle>(scene, &Some(axes))?) {
                ("positions", axes) => Reading::joint_positions(axes),
                ("velocities", axes) => Reading::joint_velocities(axes),
                (_, axes) => Reading::joint_efforts(axes),
            },
            Self::Whole { kind, bodies } => match (&*kind, listed::<BodyHandle>(scene, &Some(bodies))?) {
                ("contact_wrenches", bodies) => Reading::contact_wrenches(bodies),
                ("spatial_velocities", bodies) => Reading::spatial_velocities(bodies),
                ("spatial_inertias", bodies) => Reading::spatial_inertias(bodies),
                (kind, bodies) => Reading::sensors([Sensor::new(sensor_kind(kind)?, bodies)]),
            },
            Self::Contacts { kind, parties, against, history } => {
                let words = Vec::from_iter(ContactReading::ALL.iter().map(|&own| (own.name(), own)));
                let against = against.into_iter().map(|item| party(scene, item)).collect::<Result<Vec<_>>>()?;
                let all = Contacts::default()
                    .against(against)
                    .readings([choose("the reading", &kind, &words)?])
                    .history(history);
                let sensor = |item| {
                    let mut contacts = all.clone();
                    contacts.own.push(party(scene, item)?);
                    Ok(Sensor::contact(contacts))
                };
                Reading::sensors(parties.into_iter().map(sensor).collect::<Result<Vec<_>>>()?)
            }
            Self::Rays { kind, numbers, mount } => {
                Reading::ray_distances(probes::rays(scene, &kind, &numbers, &mount)?)
            }
            Self::Parameter { kind, owner, items } => match &*owner {
                "body" => Reading::of_bodies(kind, listed::<BodyHandle>(scene, &Some(items))?),
                "collider" => Reading::of_colliders(kind, listed::<ColliderHandle>(scene, &Some(items))?),
                "axis" => Reading::of_axes(kind, listed::<AxisHandle>(scene, &Some(items))?),
                _ => Reading::of_environment(kind),
            },
            Self::Dynamics { dynamics, frame } => match &*dynamics {
                "jacobian" => Reading::jacobian(site(scene, frame)?),
                "mass_matrix" => Reading::mass_matrix(),
                _ => Reading::bias_forces(),
            },
            Self::Status { status } => match &*status {
                "steps" => Reading::steps(),
                "faults" => Reading::faults(),
                other => return Err(invalid(format!("there is no status {other:?}"))),
            },
        })
    }
}

#[pyclass(frozen, module = "tumble._native")]
pub struct Readout {
    pub query: Query<f32>,
    /// Of each part.
    #[pyo3(get)]
    widths: Vec<usize>,
    /// What steps must record for it.
    #[pyo3(get)]
    needs: Vec<&'static str>,
}

impl Readout {
    pub fn new(group: &tumble::Group, parts: Vec<Part>) -> Result<Self> {
        let reading = |Part(source, reach, deviation, scale, [lowest, highest])| {
            let noise = Noise::uniform([reach]).and_normal([deviation]);
            Ok(Source::reading(source, group.scene())?.noise(noise).scale(scale).clip(lowest, highest))
        };
        let readings = parts.into_iter().map(reading).collect::<Result<Vec<_>>>()?;
        let is_needed = |(_, observation): &(_, _)| readings.iter().any(|own| own.needs().contains(observation));
        let needs = OBSERVATIONS.into_iter().filter(is_needed).map(|(word, _)| word).collect();
        Ok(Self { widths: group.widths(&readings)?, needs, query: Query::readings(readings) })
    }
}
