//! The state and every query, as columns.

use crate::columns::{Column, columns};
use crate::error::{Result, invalid};
use crate::items::{self, Places, chosen, listed, particles};
use crate::simulation::OBSERVATIONS;
use crate::waiting::wait_for;
use crate::writes::Address;
use pyo3::prelude::*;
use std::collections::BTreeMap;
use tumble::glam::Vec3;
use tumble::{Answer, Decode, EventKind, Party, Query, Simulation};
use tumble::{AxisHandle, BodyHandle, BodyState, ColliderHandle, JointHandle};

pub fn ask<T: Decode>(sim: &mut Simulation, at: &Address, query: &Query<T>) -> Result<Answer<T>> {
    wait_for(sim.query_async(at.envs(), query))
}

/// Adds the environment of each entry of a list.
pub fn with_envs<T>(answer: &Answer<T>, mut columns: Vec<Column>) -> Vec<Column> {
    let repeated = |&env: &usize| std::iter::repeat_n(env as i64, answer.env(env).map_or(0, <[T]>::len));
    columns.insert(0, Column::new("env", answer.envs().iter().flat_map(repeated)));
    columns
}

pub fn places(sim: &Simulation, at: &Address) -> Result<(Places<BodyHandle>, Places<ColliderHandle>)> {
    let scene = at.group(sim)?.scene();
    Ok((Places::of(scene), Places::of(scene)))
}

pub fn query(sim: &mut Simulation, name: &str, at: &Address) -> Result<Vec<Column>> {
    let scene = at.group(sim)?.scene();
    let bodies = || listed::<BodyHandle>(scene, &at.items);
    let joints = || listed::<JointHandle>(scene, &at.items);
    macro_rules! answer {
        ($query:expr, $($columns:tt)*) => {{
            let query = $query;
            let answer = ask(sim, at, &query)?;
            columns!(answer.values(), $($columns)*)
        }};
    }
    Ok(match name {
        "contacts" => contacts(sim, at)?,
        "events" => events(sim, at)?,
        "grounds" => crate::probes::hits(sim, at, &Query::grounds(bodies()?))?,
        "bounds" => bounds(sim, at)?,
        "contact_forces" => answer!(Query::contact_forces(bodies()?), |&force| { force: force }),
        "accelerations" => answer!(Query::accelerations(bodies()?), |of| { linear: of.linear, angular: of.angular }),
        "mass_properties" => answer!(Query::mass_properties(bodies()?), |of| {
            mass: of.mass, center_of_mass: of.center_of_mass, inertia: of.inertia
        }),
        "merged_groups" => {
            let places = Places::<BodyHandle>::of(scene);
            answer!(Query::merged_groups(bodies()?), |group| {
                leader: places.get(group.map(|group| group.leader)),
                mass: group.map_or(0.0, |group| group.mass),
                center_of_mass: group.map_or(Vec3::ZERO, |group| group.center_of_mass),
            })
        }
        "particle_forces" => answer!(Query::particle_forces(bodies()?), |on| { force: on.force, torque: on.torque }),
        "joint_states" => answer!(Query::joint_states(listed::<AxisHandle>(scene, &at.items)?), |axis| {
            position: axis.position, velocity: axis.velocity, effort: axis.effort
        }),
        "joint_forces" => answer!(Query::joint_forces(joints()?), |on| { force: on.force, torque: on.torque }),
        "joints_enabled" => answer!(Query::joints_enabled(joints()?), |&enabled| { enabled: enabled }),
        "imus" => answer!(Query::imus(chosen(&scene.imus, &at.items)?), |imu| {
            acceleration: imu.acceleration, angular_velocity: imu.angular_velocity, rotation: imu.rotation
        }),
        "sensors" => answer!(Query::sensors(chosen(&scene.sensors, &at.items)?), |&reading| { reading: reading }),
        "particles" => answer!(Query::particles(particles(scene, &at.items)?), |one| {
            position: one.position, velocity: one.velocity, enabled: one.enabled, compression: one.compression
        }),
        _ => return Err(invalid(format!("there is no query {name:?}"))),
    })
}

fn contacts(sim: &mut Simulation, at: &Address) -> Result<Vec<Column>> {
    let (answer, (bodies, colliders)) = (ask(sim, at, &Query::contacts())?, places(sim, at)?);
    let columns = columns!(answer.values(), |contact| {
        colliders: contact.colliders.map(|collider| colliders.get(collider)),
        bodies: contact.bodies.map(|body| bodies.get(body)),
        point: contact.point, normal: contact.normal, distance: contact.distance, force: contact.force,
        is_sensor: contact.is_sensor,
    });
    Ok(with_envs(&answer, columns))
}

fn events(sim: &mut Simulation, at: &Address) -> Result<Vec<Column>> {
    let (answer, (bodies, colliders)) = (ask(sim, at, &Query::events())?, places(sim, at)?);
    let joints = Places::<JointHandle>::of(at.group(sim)?.scene());
    let columns = columns!(answer.values(), |event| {
        colliders: event.colliders.map(|collider| colliders.get(collider)),
        bodies: event.bodies.map(|body| bodies.get(body)),
        begins: event.kind == EventKind::Begin, step: i64::from(event.step), is_sensor: event.is_sensor,
        point: event.point, normal: event.normal, impulse: event.impulse, speed: event.speed,
        breaks: event.kind == EventKind::Break, joint: joints.get(event.joint),
        collider_data: event.collider_data, body_data: event.body_data,
    });
    Ok(with_envs(&answer, columns))
}

fn bounds(sim: &mut Simulation, at: &Address) -> Result<Vec<Column>> {
    let colliders = listed::<ColliderHandle>(at.group(sim)?.scene(), &at.items)?;
    let (bounds, mut boxes) = (wait_for(sim.read_bounds_async(at.envs()))?, Vec::new());
    for env in at.envs.clone().unwrap_or_else(|| (0..sim.env_count()).collect()) {
        for &collider in &colliders {
            boxes.push(bounds.collider(env, collider)?);
        }
    }
    Ok(columns!(&boxes, |aabb| { min: aabb.min, max: aabb.max }))
}

/// The items are the pairs' places, one after another. `colliders` says which sides are not bodies.
pub fn forces_between(sim: &mut Simulation, at: &Address, colliders: [bool; 2]) -> Result<Vec<Column>> {
    let scene = at.group(sim)?.scene();
    let all = (listed::<BodyHandle>(scene, &None)?, listed::<ColliderHandle>(scene, &None)?);
    let party = |side: usize, place| {
        if colliders[side] {
            items::at(&all.1, place).map(Party::from)
        } else {
            items::at(&all.0, place).map(Party::from)
        }
    };
    let places = at.items.as_deref().unwrap_or_default().as_chunks::<2>().0;
    let pairs = places.iter().map(|&[a, b]| Ok((party(0, a)?, party(1, b)?))).collect::<Result<Vec<_>>>()?;
    let answer = ask(sim, at, &Query::forces_between(pairs))?;
    Ok(columns!(answer.values(), |&force| { force: force }))
}

#[derive(IntoPyObject)]
pub struct Reading {
    bodies: Vec<Column>,
    statuses: Vec<Column>,
    contact_forces: Option<Vec<Column>>,
    /// What the last step of one of the environments did not record.
    unrecorded: Vec<&'static str>,
    faults: BTreeMap<usize, String>,
}

pub fn read(sim: &mut Simulation, at: &Address, wants_forces: bool) -> Result<Reading> {
    let state = wait_for(sim.read_envs_async(at.envs()))?;
    let slots = Vec::from_iter(at.group(sim)?.scene().bodies().map(|(body, _)| body.index()));
    let mut unrecorded = Vec::new();
    for (word, observation) in OBSERVATIONS {
        if !at.group(sim)?.observes(observation) || !sim.has_readings(at.envs(), observation)? {
            unrecorded.push(word);
        }
    }
    let has_contacts = wants_forces && !unrecorded.contains(&"contacts");
    let (mut bodies, mut statuses) = (Vec::<&BodyState>::with_capacity(state.envs().len() * slots.len()), Vec::new());
    for &env in state.envs() {
        let row = state.bodies(env)?;
        bodies.extend(slots.iter().filter_map(|&slot| row.get(slot)));
        statuses.push(state.status(env)?);
    }
    Ok(Reading {
        bodies: columns!(&bodies, |body| {
            position: body.position, rotation: body.rotation,
            linear_velocity: body.linear_velocity, angular_velocity: body.angular_velocity,
            kind: body.kind() as u8, enabled: body.is_enabled(), asleep: body.is_asleep(), merged: body.is_merged(),
        }),
        statuses: columns!(&statuses, |status| {
            steps: i64::from(status.steps), contact_slots: i64::from(status.contact_slots),
            neighborhood_capped: status.neighborhood_capped, out_of_particles: status.out_of_particles,
        }),
        contact_forces: has_contacts.then(|| query(sim, "contact_forces", at)).transpose()?,
        unrecorded,
        faults: state.faults().map(|(env, fault)| (env, fault.to_string())).collect(),
    })
}
