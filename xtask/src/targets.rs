//! What `compare` measures, and the bar for each figure.

/// Tumble uses the friction model that the peer uses by default: Coulomb for Nexus and MuJoCo, simplified for Rapier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Engine {
    Coulomb,
    Simplified,
    GpuPlan,
    Python,
    Gymnasium,
    Rapier,
    ParallelRapier,
    Nexus,
    Mujoco,
    MujocoFlex,
    Motrixsim,
    /// Two of SPlisHSPlasH's methods.
    Pbf,
    Dfsph,
}

use Engine::*;

pub type Run = (Engine, &'static str, u32);

#[derive(Clone, Copy)]
pub enum Figure {
    /// A key of a run's report.
    Of(Run, &'static str),
    Fixed(f64),
}

/// How a benchmark's runs, each a fresh process, become one figure.
#[derive(Clone, Copy)]
pub enum Summary {
    BestOfThree,
    MedianOfFive,
}

impl Summary {
    pub fn rounds(self) -> usize {
        match self {
            Self::BestOfThree => 3,
            Self::MedianOfFive => 5,
        }
    }

    /// Of as many values as it has rounds.
    pub fn of(self, mut values: Vec<f64>) -> f64 {
        values.sort_by(f64::total_cmp);
        match self {
            Self::BestOfThree => values[0],
            Self::MedianOfFive => values[values.len() / 2],
        }
    }
}

/// The first figure over the second must be at most `limit`.
pub struct Target {
    pub what: String,
    pub figures: [Figure; 2],
    pub limit: f64,
    pub summary: Summary,
}

fn target(what: &str, figures: [Figure; 2], limit: f64) -> Target {
    Target { what: what.into(), figures, limit, summary: Summary::BestOfThree }
}

fn median(target: Target) -> Target {
    Target { summary: Summary::MedianOfFive, ..target }
}

fn both(what: &str, key: &'static str, a: Run, b: Run, limit: f64) -> Target {
    target(what, [Figure::Of(a, key), Figure::Of(b, key)], limit)
}

fn time(what: &str, scene: &'static str, size: u32, ours: Engine, peer: Engine, limit: f64) -> Target {
    both(what, "ms_per_step", (ours, scene, size), (peer, scene, size), limit)
}

/// Each robot must be so many times as fast as MuJoCo, and ahead of MotrixSim. `models::locate` finds their files.
pub fn robot_targets() -> Vec<Target> {
    let robots = [
        ("half_cheetah.xml", 6.0),
        ("ant.xml", 6.0),
        ("go1_feet", 5.0),
        ("g1_feet", 4.0),
        ("humanoid.xml", 4.0),
        ("go1", 2.5),
        ("panda", 2.5),
        ("leap", 2.0),
    ];
    let beside_peers = |(scene, times): (&'static str, f64)| {
        [(Mujoco, "MuJoCo", times.recip()), (Motrixsim, "MotrixSim", 1.0)].map(|(peer, name, limit)| {
            let what = format!("{scene} 1,024: ms, {name}'s");
            median(time(&what, scene, 1024, Coulomb, peer, limit))
        })
    };
    robots.into_iter().flat_map(beside_peers).collect()
}

/// What Python's tasks add to their physics.
pub fn task_targets() -> Vec<Target> {
    let figures = [
        ("times the bare step", "times_bare", 1.2),
        ("times the unobserved step", "times_unobserved", 1.3),
        ("waits", "waits", 1.0),
        ("bytes read, observed", "times_observation", 1.3),
    ];
    let of_task = |scene: &'static str| {
        figures.map(|(what, key, limit)| {
            let figures = [Figure::Of((Python, scene, 1024), key), Figure::Fixed(1.0)];
            median(target(&format!("{scene} task: {what}"), figures, limit))
        })
    };
    let peer = median(time("ant.xml task: ms, Ant-v5's", "ant.xml", 1024, Python, Gymnasium, 1.0 / 15.0));
    ["ant.xml", "humanoid.xml", "go1_feet"].into_iter().flat_map(of_task).chain([peer]).collect()
}

pub fn headline_targets() -> Vec<Target> {
    let first_step = |what, scene| both(what, "first_step_s", (Coulomb, scene, 1024), (Nexus, scene, 1024), 0.25);
    let traffic = |what, run| target(what, [Figure::Of(run, "ms_per_step"), Figure::Of(run, "copy_ms")], f64::INFINITY);
    let dam = (Coulomb, "dam", 32_768);
    let mut targets = robot_targets();
    targets.extend([
        time("stacks 1,024: ms, Nexus's", "stacks", 1024, Coulomb, Nexus, 1.0 / 12.0),
        time("stacks 1,024: ms, Rapier's", "stacks", 1024, Simplified, Rapier, 0.5),
        time("stacks 4,096: ms, Nexus's", "stacks", 4096, Coulomb, Nexus, 1.0 / 12.0),
        time("stacks 4,096: ms, Rapier's", "stacks", 4096, Simplified, Rapier, 0.5),
        time("topple 1,024: ms, Rapier's", "topple", 1024, Simplified, Rapier, 1.0),
        time("pile 36: ms, parallel Rapier's", "pile", 36, Simplified, ParallelRapier, 1.0),
        time("churn 5,000: ms, parallel Rapier's", "churn", 5000, Simplified, ParallelRapier, 1.0),
        time("joint_grid 100: ms, parallel Rapier's", "joint_grid", 100, Simplified, ParallelRapier, 1.0),
        both(
            "joint_grid 100: gape, Rapier's",
            "gape",
            (Simplified, "joint_grid", 100),
            (ParallelRapier, "joint_grid", 100),
            1.0,
        ),
        median(time("dam 32,768: ms, PBF's", "dam", 32_768, Coulomb, Pbf, 0.25)),
        both("dam: % compression, PBF's", "compression_percent", dam, (Pbf, "dam", 32_768), 1.0),
        median(time("dam 32,768: ms, DFSPH's", "dam", 32_768, Coulomb, Dfsph, f64::INFINITY)),
        both("dam: % compression, DFSPH's", "compression_percent", dam, (Dfsph, "dam", 32_768), f64::INFINITY),
        median(time("towels 256: ms, MuJoCo's", "towels", 256, Coulomb, MujocoFlex, 1.0)),
        both(
            "towels: % stretch, MuJoCo's",
            "stretch_percent",
            (Coulomb, "towels", 256),
            (MujocoFlex, "towels", 256),
            f64::INFINITY,
        ),
        first_step("stacks: first step, cold: s, Nexus's", "stacks"),
        first_step("humanoid.xml: the same", "humanoid.xml"),
        traffic("stacks 4,096: ms, a copy's", (Simplified, "stacks", 4096)),
        traffic("topple 1,024: ms, a copy's", (Simplified, "topple", 1024)),
        traffic("pile 36: ms, a copy's", (Simplified, "pile", 36)),
        traffic("churn 5,000: ms, a copy's", (Simplified, "churn", 5000)),
        traffic("joint_grid 100: ms, a copy's", (Simplified, "joint_grid", 100)),
        traffic("ant.xml 1,024: ms, a copy's", (Coulomb, "ant.xml", 1024)),
        traffic("humanoid.xml 1,024: ms, a copy's", (Coulomb, "humanoid.xml", 1024)),
        traffic("dam 32,768: ms, a copy's", dam),
    ]);
    targets
}

pub fn other_targets() -> Vec<Target> {
    let faster = |what, scene, plain, size, times: f64| {
        both(what, "ms_per_step", (Coulomb, scene, size), (Coulomb, plain, size), times.recip())
    };
    let each = |what, run, key, divisor, limit| target(what, [Figure::Of(run, key), Figure::Fixed(divisor)], limit);
    let (stacks, more_stacks) = ((Coulomb, "stacks", 1024), (Coulomb, "stacks", 10_240));
    let (pile, larger_pile) = ((Coulomb, "pile", 36), (Coulomb, "pile", 105));
    let terrain = (Simplified, "terrain", 1024);
    let dam = (Coulomb, "dam", 32_768);
    let control = (Coulomb, "control", 4096);
    vec![
        time("pile 36: ms, Nexus's", "pile", 36, Coulomb, Nexus, 1.0 / 3.0),
        time("churn_hulls: ms, parallel Rapier's", "churn_hulls", 5000, Simplified, ParallelRapier, 2.0),
        time("churn_cylinders: ms, parallel Rapier's", "churn_cylinders", 5000, Simplified, ParallelRapier, 2.0),
        time("terrain 1,024: ms, Rapier's", "terrain", 1024, Simplified, Rapier, 2.0),
        time("rays 1,024: ms, Rapier's", "rays", 1024, Simplified, Rapier, 2.0),
        both("terrain: ms, terrain_small's", "ms_per_step", terrain, (Simplified, "terrain_small", 1024), 1.5),
        both("terrain: ms, terrain_coarse's", "ms_per_step", terrain, (Simplified, "terrain_coarse", 1024), 1.5),
        each("ant.xml: first step, cold cache: s, 1", (Coulomb, "ant.xml", 1024), "first_step_s", 1.0, 10.0),
        each("dam 32,768: bytes, particles", dam, "gpu_bytes", 32_768.0, 700.0),
        both("dams 256: ms, dam 131,072's", "ms_per_step", (Coulomb, "dams", 256), (Coulomb, "dam", 131_072), 1.3),
        both("dam_wide 10: ms, dam 32,768's", "ms_per_step", (Coulomb, "dam_wide", 10), dam, 12.0),
        both("dam 32,768: ms, 3,375's", "ms_per_step", dam, (Coulomb, "dam", 3375), 12.0),
        faster("stacks 4,096 asleep: ms, awake", "stacks_asleep", "stacks", 4096, 10.0),
        faster("pile 105 asleep: ms, awake", "pile_asleep", "pile", 105, 10.0),
        faster("pile_stirred 105: ms, awake", "pile_stirred", "pile", 105, 0.0),
        faster("platform merged: ms, loose", "platform_merged", "platform", 1, 4.0),
        faster("platform 16 merged: ms, loose", "platform_merged", "platform", 16, 4.0),
        time("stacks 1,024: GPU plan's ms, default's", "stacks", 1024, GpuPlan, Coulomb, 2.5),
        each("stacks: dispatches, steps", stacks, "dispatches", 1.0, 10.0),
        each("control 4,096: times the bare step", control, "times_bare", 1.0, 1.15),
        each("control 4,096: resources made", control, "resources_created", 1.0, 0.0),
        each("stacks: bytes, environments", stacks, "gpu_bytes", 1024.0, 32_768.0),
        each("pile 36: bytes, bodies", pile, "gpu_bytes", 10_005.0, 4096.0),
        both("stacks 10,240: ms, 1,024's", "ms_per_step", more_stacks, stacks, 12.0),
        both("stacks 10,240: bytes, 1,024's", "gpu_bytes", more_stacks, stacks, 12.0),
        both("pile 105: ms, 36's", "ms_per_step", larger_pile, pile, 12.0),
        both("pile 105: bytes, 36's", "gpu_bytes", larger_pile, pile, 12.0),
    ]
}
