//! Rays, points and shapes.

use crate::columns::{Column, columns};
use crate::error::{Result, invalid};
use crate::items::listed;
use crate::queries::{ask, places, with_envs};
use crate::writes::{Address, Row, parse};
use pyo3::prelude::*;
use tumble::glam::{Quat, Vec3, vec2};
use tumble::{CollisionGroups, Probes, Query, Ray, RayHit, Scene, Shape, Simulation, Value};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Choices {
    /// How many each environment has, unless all share them.
    per_env: Option<usize>,
    on: Vec<usize>,
    position: [f32; 3],
    rotation: [f32; 4],
    upright: Option<[f32; 3]>,
    exclude: Vec<usize>,
    groups: u32,
    collides_with: u32,
    sensors: bool,
    only_fixed: bool,
}

impl Choices {
    fn listed<T: Row + Value>(&self, numbers: &[f32]) -> Result<Probes<T>> {
        let values = parse::<T>(numbers)?;
        Ok(match self.per_env {
            Some(count) => Probes::per_env(count, values),
            None => Probes::new(values),
        })
    }

    fn apply<T: Value>(&self, scene: &Scene, probes: Probes<T>) -> Result<Probes<T>> {
        let mut probes = probes.posed(self.position.into(), Quat::from_array(self.rotation));
        probes = probes.on_each(listed(scene, &Some(self.on.clone()))?);
        if let Some(up) = self.upright {
            probes = probes.upright(up.into());
        }
        Ok(probes
            .exclude(listed(scene, &Some(self.exclude.clone()))?)
            .groups(CollisionGroups::new(self.groups, self.collides_with))
            .sensors(self.sensors)
            .only_fixed(self.only_fixed))
    }
}

/// A pattern's numbers are its arguments.
pub fn rays(scene: &Scene, kind: &str, numbers: &[f32], choices: &Choices) -> Result<Probes<Ray>> {
    let rays = match (kind, numbers) {
        ("rays", _) => choices.listed(numbers)?,
        ("lidar", &[range, count, ref elevations @ ..]) => Probes::lidar(count as usize, elevations, range),
        ("height_scan", &[range, x, z, dx, dz]) => Probes::height_scan([x as usize, z as usize], vec2(dx, dz), range),
        ("depth_image", &[range, x, y, angle]) => Probes::depth_image([x as usize, y as usize], angle, range),
        _ => return Err(invalid(format!("there are no probes called {kind:?}"))),
    };
    choices.apply(scene, rays)
}

pub fn hits(sim: &mut Simulation, at: &Address, query: &Query<Option<RayHit>>) -> Result<Vec<Column>> {
    let (answer, (bodies, colliders)) = (ask(sim, at, query)?, places(sim, at)?);
    Ok(columns!(answer.values(), |hit| {
        distance: hit.map_or(f32::INFINITY, |hit| hit.distance),
        point: hit.map_or(Vec3::NAN, |hit| hit.point),
        normal: hit.map_or(Vec3::NAN, |hit| hit.normal),
        collider: colliders.get(hit.map(|hit| hit.collider)),
        body: bodies.get(hit.and_then(|hit| hit.body)),
    }))
}

/// That of the one collider in some tables of the scene file.
fn shape_in(scene: &Scene, tables: &toml::Table) -> Result<Shape> {
    let alone = tumble::internal::library::extend(Scene::with_settings(scene.settings.clone()), tables)?;
    let (.., own) = alone.colliders().next().ok_or_else(|| invalid("the probes have no shape"))?;
    match own.variants().is_empty() && (own.position, own.rotation) == (Vec3::ZERO, Quat::IDENTITY) {
        true => Ok(own.shape.clone()),
        false => Err(invalid("the probes' shape takes no pose or variants; give each probe its pose")),
    }
}

/// `range` is that of nearest points.
pub fn probe(
    sim: &mut Simulation,
    kind: &str,
    at: &Address,
    numbers: &[f32],
    choices: Choices,
    (tables, range): &(toml::Table, f32),
) -> Result<Vec<Column>> {
    let (scene, (bodies, colliders)) = (at.group(sim)?.scene(), places(sim, at)?);
    macro_rules! probes {
        () => {
            choices.apply(scene, choices.listed(numbers)?)?
        };
    }
    let query = match kind {
        "points" => Query::point_overlaps(probes!()),
        "boxes" => Query::box_overlaps(probes!()),
        "poses" => Query::shape_overlaps(shape_in(scene, tables)?, probes!()),
        _ => {
            let query = match kind {
                "casts" => Query::shape_hits(shape_in(scene, tables)?, probes!()),
                "nearest" => Query::nearest_points(probes!(), *range),
                _ => Query::ray_hits(rays(scene, kind, numbers, &choices)?),
            };
            return hits(sim, at, &query);
        }
    };
    let answer = ask(sim, at, &query)?;
    let columns = columns!(answer.values(), |overlap| {
        probe: overlap.probe as i64, collider: colliders.get(overlap.collider), body: bodies.get(overlap.body)
    });
    Ok(with_envs(&answer, columns))
}
