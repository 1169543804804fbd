//! The scenes of `tumble bench`, and what must hold at the end of each for its time to count.

use anyhow::bail;
use std::num::NonZeroUsize;
use tumble::glam::{Quat, Vec3, vec3};
use tumble::internal::catalogue;
use tumble::{Body, BodyState, Collider, Probes, Query, Ray, RayHit, Scene, Simulation, Sleep, State};

/// No adapter holds more in one environment, and building a scene far larger could exhaust the host's memory first.
const MOST_BODIES: usize = 4_000_000;
const NAMES: &str = "stacks, topple, control, pile, churn, churn_hulls, churn_cylinders, ant, humanoid, joint_grid, terrain, \
                     terrain_small, terrain_coarse, rays, dam, dam_wide, dams, towels, stacks_asleep, pile_asleep, pile_stirred, platform and \
                     platform_merged";
const RIDING_BOXES: usize = 1000;
const RAYS_A_RING: usize = 32;

pub enum Start {
    AsBuilt,
    Kicked,
    OnTerrain { width: f32 },
}

pub enum Expectation {
    Nothing,
    Top {
        height: f32,
        within: f32,
    },
    InsideDrum {
        half_width: f32,
    },
    OnTerrain,
    /// All but the last `awake` bodies sleep, with the highest at this height.
    Asleep {
        top: f32,
        awake: usize,
    },
    /// Every box keeps up with the platform.
    Riding {
        merged: bool,
    },
    /// A dam is checked at every step, by [`crate::dam::run`].
    InTank(Vec3),
}

pub struct Benchmark {
    pub scene: Scene,
    pub envs: NonZeroUsize,
    pub start: Start,
    pub warm_up: u64,
    /// The best of this many runs of that many steps counts.
    pub runs: (u32, u64),
    pub expectation: Expectation,
}

impl Benchmark {
    pub fn named(name: &str, size: NonZeroUsize) -> anyhow::Result<Self> {
        let usual = |scene, envs, expectation| Self {
            scene,
            envs,
            start: Start::AsBuilt,
            warm_up: 60,
            runs: (3, 20),
            expectation,
        };
        let (one, n) = (NonZeroUsize::MIN, size.get());
        let drum = |scene| {
            let inside = Expectation::InsideDrum { half_width: catalogue::churn_half_width(n) };
            Self { warm_up: 180, ..usual(scene, one, inside) }
        };
        let terrain = |cells: usize, cell_size: f32| {
            let start = Start::OnTerrain { width: cells as f32 * cell_size };
            anyhow::Ok(Self { start, ..usual(catalogue::rolling(cells, cell_size)?, size, Expectation::OnTerrain) })
        };
        let dam = |side, cubes, envs| {
            let (scene, tank) = (catalogue::wide_dam(side, cubes)?.0, catalogue::dam_tank(side, cubes));
            anyhow::Ok(Self { warm_up: 1, runs: (0, 0), ..usual(scene, envs, Expectation::InTank(tank)) })
        };
        Ok(match name {
            "stacks" => usual(catalogue::pyramid(5), size, Expectation::Top { height: 4.5, within: 0.02 }),
            "control" => Self { warm_up: 1, runs: (0, 0), ..Self::named("stacks", size)? },
            "topple" => Self {
                start: Start::Kicked,
                warm_up: 1,
                runs: (1, 60),
                ..usual(catalogue::pyramid(5), size, Expectation::Nothing)
            },
            "pile" if n.saturating_pow(2) <= MOST_BODIES / 10 => {
                usual(catalogue::pile(n), one, Expectation::Top { height: n.min(10) as f32 - 0.5, within: 0.05 })
            }
            "stacks_asleep" | "pile_asleep" | "pile_stirred" => {
                let mut awake = Self::named(name.split('_').next().unwrap_or(name), size)?;
                let Expectation::Top { height, .. } = awake.expectation else { bail!("{name} has no height") };
                awake.scene.settings.sleep = Sleep::on();
                let is_stirred = name == "pile_stirred";
                if is_stirred {
                    let spinning = Body::dynamic().position(vec3(-190.0, 0.5, 0.0)).angular_velocity(Vec3::Y);
                    awake.scene.add_body(spinning.collider(Collider::ball(0.5)));
                }
                Self {
                    warm_up: 150,
                    expectation: Expectation::Asleep { top: height, awake: is_stirred.into() },
                    ..awake
                }
            }
            "platform" | "platform_merged" => {
                let (mut scene, merged) = (catalogue::platform(RIDING_BOXES), name == "platform_merged");
                scene.settings.merge.enabled = merged;
                // A merged group looks for new neighbours only every 32 steps.
                Self { warm_up: 150, runs: (3, 64), ..usual(scene, size, Expectation::Riding { merged }) }
            }
            "churn" if n <= MOST_BODIES => drum(catalogue::churn(n)),
            "churn_hulls" if n <= MOST_BODIES => {
                drum(catalogue::churn_of(n, &[Collider::new(catalogue::faceted_ball(32, 0.28)?)]))
            }
            "churn_cylinders" if n <= MOST_BODIES => drum(catalogue::churn_of(n, &[Collider::cylinder(0.2, 0.25)])),
            "ant" => usual(catalogue::ant_on_ground(), size, Expectation::Nothing),
            "humanoid" => usual(crate::humanoid::scene(), size, Expectation::Nothing),
            "joint_grid" if n.saturating_pow(2) <= MOST_BODIES / 2 => {
                usual(catalogue::joint_grid(n), one, Expectation::Nothing)
            }
            "pile" | "churn" | "churn_hulls" | "churn_cylinders" | "joint_grid" => {
                bail!("{name}: --size is {n}; an environment holds at most {MOST_BODIES} bodies")
            }
            "dam" => dam(crate::dam::side(n), 1, one)?,
            "dam_wide" => dam(32, n, one)?,
            "dams" => dam(8, 1, size)?,
            "towels" => Self { warm_up: 1, runs: (0, 0), ..usual(catalogue::towel()?, size, Expectation::Nothing) },
            "terrain" | "rays" => terrain(500, 0.5)?,
            "terrain_small" => terrain(158, 0.5)?,
            "terrain_coarse" => terrain(158, 250.0 / 158.0)?,
            other => bail!("{other} is neither a file nor one of {NAMES}"),
        })
    }
}

pub fn top(state: &State, env: usize) -> anyhow::Result<f32> {
    Ok(state.bodies(env)?.iter().map(|body| body.position.y).reduce(f32::max).unwrap_or(0.0))
}

fn above_terrain(point: Vec3) -> f32 {
    point.y - catalogue::terrain_height(point.x, point.z)
}

impl Expectation {
    pub fn objection(&self, state: &State) -> anyhow::Result<Option<String>> {
        for &env in state.envs() {
            let (bodies, top) = (state.bodies(env)?, top(state, env)?);
            let objection = match *self {
                Self::Nothing | Self::InTank(_) => None,
                Self::Top { height, within } => {
                    ((top - height).abs() > within).then(|| format!("top is {top}, not {height} +- {within}"))
                }
                Self::Asleep { top: height, awake } => {
                    let up = bodies.iter().filter(|body| !body.is_asleep()).count();
                    (up != awake || (top - height).abs() > 0.05)
                        .then(|| format!("{up} bodies are awake, and top is {top}"))
                }
                Self::Riding { merged } => {
                    let rides = |body: &&BodyState| {
                        body.is_merged() == merged && body.linear_velocity.distance(bodies[0].linear_velocity) < 0.01
                    };
                    let astray = bodies.len() - bodies.iter().filter(rides).count();
                    (astray > 0).then(|| format!("{astray} boxes do not ride as they should"))
                }
                Self::InsideDrum { half_width } => {
                    let to_drum = bodies[0].rotation.inverse();
                    let out =
                        bodies.iter().filter(|body| (to_drum * body.position).abs().max_element() > half_width).count();
                    (out > 0).then(|| format!("{out} bodies have left the box"))
                }
                // The thinnest body has a radius of 0.15 m, and the coarse mesh misses the ripples by up to 0.13.
                Self::OnTerrain => {
                    let mut heights = bodies.iter().map(|body| above_terrain(body.position));
                    heights
                        .find(|height| !(0.0..1.0).contains(height))
                        .map(|height| format!("a body is {height} m above the ground"))
                }
            };
            if let Some(objection) = objection {
                return Ok(Some(format!("environment {env}: {objection}")));
            }
        }
        Ok(None)
    }
}

/// The `rays` benchmark: 8 rings of 32 rays, from 40 to 5 degrees down, a metre above the first body.
pub struct Lidar(Query<Option<RayHit>>);

impl Lidar {
    pub fn on_first_body(scene: &Scene) -> Self {
        let elevations = Vec::from_iter((0..8).map(|ring| (5.0 * ring as f32 - 40.0).to_radians()));
        let rays = Probes::<Ray>::lidar(RAYS_A_RING, &elevations, 20.0).posed(Vec3::Y, Quat::IDENTITY);
        let carried = scene.bodies().take(1).fold(rays, |rays, (body, _)| rays.on(body).upright(Vec3::Y));
        Self(Query::ray_hits(carried))
    }

    pub fn cast(&self, sim: &mut Simulation) -> anyhow::Result<()> {
        Ok(sim.query(.., &self.0).map(drop)?)
    }

    /// The steepest ring cannot miss, and what hits the ground must be on it.
    pub fn objection(&self, sim: &mut Simulation) -> anyhow::Result<Option<String>> {
        let answer = sim.query(.., &self.0)?;
        let is_wrong = |(index, hit): (usize, &Option<RayHit>)| match hit {
            Some(hit) if hit.body.is_none() => above_terrain(hit.point).abs() > 0.03,
            Some(hit) => !(-0.03..1.5).contains(&above_terrain(hit.point)),
            None => index % (8 * RAYS_A_RING) < RAYS_A_RING,
        };
        let wrong = answer.values().iter().enumerate().filter(|&ray| is_wrong(ray)).count();
        Ok((wrong > 0).then(|| format!("{wrong} rays end in the wrong place")))
    }
}
