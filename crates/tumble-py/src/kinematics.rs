//! Inverse kinematics.

use crate::error::Result;
use crate::items::{Choice, Places, listed};
use crate::queries::ask;
use crate::readouts::{Item, site};
use crate::writes::{Address, parse};
use pyo3::prelude::*;
use tumble::glam::{Quat, Vec3};
use tumble::{AxisHandle, Ik, JointHandle, Query, Simulation};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Problem {
    frame: Item,
    turns: bool,
    joints: Choice,
    tolerance: Option<f32>,
    angle_tolerance: f32,
    attempts: u32,
}

/// The places of the axes that it solves for, and the query's rows.
pub fn solve(sim: &mut Simulation, at: &Address, given: &Problem, targets: &[f32]) -> Result<(Vec<i64>, Vec<f32>)> {
    let scene = at.group(sim)?.scene();
    let site = site(scene, Some(given.frame))?;
    let mut problem = match given.turns {
        true => Ik::pose(site, parse::<(Vec3, Quat)>(targets)?),
        false => Ik::position(site, parse::<Vec3>(targets)?),
    };
    problem = given.tolerance.into_iter().fold(problem, Ik::tolerance);
    problem = problem.angle_tolerance(given.angle_tolerance).attempts(given.attempts);
    if given.joints.is_some() {
        problem = problem.joints(listed::<JointHandle>(scene, &given.joints)?);
    }
    let places = Places::<AxisHandle>::of(scene);
    let axes = problem.axes(scene).into_iter().map(|axis| places.get(axis)).collect();
    Ok((axes, ask(sim, at, &Query::inverse_kinematics(problem))?.values().into()))
}
