//! Runs Tumble and its peers on the same scenes in one go, and prints each figure beside its target.

use crate::adapter::{Driver, Profile};
use crate::shell::{self, cargo, json_from, python_environment, target_dir};
use crate::{RAPIER_MANIFEST, models, python};
use anyhow::{Context, Result, ensure};
use std::collections::HashMap;
use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;
use std::process::Command;

/// Runs of each benchmark. The engines take turns, so that a busy spell of the machine hits all of them.
const ROUNDS: usize = 3;

/// Tumble uses the friction model that the peer uses by default: Coulomb for Nexus and MuJoCo, simplified for Rapier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Engine {
    Coulomb,
    Simplified,
    GpuPlan,
    Python,
    Gymnasium,
    Rapier,
    ParallelRapier,
    Nexus,
    Mujoco,
    Splishsplash,
}

use Engine::{Coulomb, GpuPlan, Gymnasium, Mujoco, Nexus, ParallelRapier, Python, Rapier, Simplified, Splishsplash};

type Run = (Engine, &'static str, u32);

#[derive(Clone, Copy)]
enum Figure {
    /// A key of a run's report.
    Of(Run, &'static str),
    Fixed(f64),
}

/// The first figure over the second must be at most `limit`.
struct Target {
    what: &'static str,
    figures: [Figure; 2],
    limit: f64,
}

fn targets() -> Vec<Target> {
    let both =
        |what, key, a: Run, b: Run, limit| Target { what, figures: [Figure::Of(a, key), Figure::Of(b, key)], limit };
    let time = |what, scene, size, ours, peer, limit| {
        both(what, "ms_per_step", (ours, scene, size), (peer, scene, size), limit)
    };
    let faster = |what, scene, plain, size, times: f64| {
        both(what, "ms_per_step", (Coulomb, scene, size), (Coulomb, plain, size), times.recip())
    };
    let each = |what, run, key, divisor, limit| Target {
        what,
        figures: [Figure::Of(run, key), Figure::Fixed(divisor)],
        limit,
    };
    let (stacks, more_stacks) = ((Coulomb, "stacks", 1024), (Coulomb, "stacks", 10_240));
    let (pile, larger_pile) = ((Coulomb, "pile", 36), (Coulomb, "pile", 105));
    let terrain = (Simplified, "terrain", 1024);
    let dam = (Coulomb, "dam", 32_768);
    let control = (Coulomb, "control", 4096);
    vec![
        time("stacks 1,024: ms, Nexus's", "stacks", 1024, Coulomb, Nexus, 1.0 / 5.0),
        time("stacks 1,024: ms, Rapier's", "stacks", 1024, Simplified, Rapier, 1.0),
        time("stacks 4,096: ms, Nexus's", "stacks", 4096, Coulomb, Nexus, 1.0 / 5.0),
        time("stacks 4,096: ms, Rapier's", "stacks", 4096, Simplified, Rapier, 1.0),
        time("topple 1,024: ms, Rapier's", "topple", 1024, Simplified, Rapier, 1.5),
        time("pile 36: ms, Nexus's", "pile", 36, Coulomb, Nexus, 1.0 / 3.0),
        time("pile 36: ms, parallel Rapier's", "pile", 36, Simplified, ParallelRapier, f64::INFINITY),
        time("churn 5,000: ms, parallel Rapier's", "churn", 5000, Simplified, ParallelRapier, 2.0),
        time("churn_hulls: ms, parallel Rapier's", "churn_hulls", 5000, Simplified, ParallelRapier, 2.0),
        time("churn_cylinders: ms, parallel Rapier's", "churn_cylinders", 5000, Simplified, ParallelRapier, 2.0),
        time("terrain 1,024: ms, Rapier's", "terrain", 1024, Simplified, Rapier, 2.0),
        time("rays 1,024: ms, Rapier's", "rays", 1024, Simplified, Rapier, 2.0),
        both("terrain: ms, terrain_small's", "ms_per_step", terrain, (Simplified, "terrain_small", 1024), 1.5),
        both("terrain: ms, terrain_coarse's", "ms_per_step", terrain, (Simplified, "terrain_coarse", 1024), 1.5),
        time("ant.xml 1,024: ms, MuJoCo's", "ant.xml", 1024, Coulomb, Mujoco, 1.0),
        time("humanoid.xml 1,024: ms, MuJoCo's", "humanoid.xml", 1024, Coulomb, Mujoco, 1.0),
        each("ant.xml from Python: times the bare step", (Python, "ant.xml", 1024), "times_bare", 1.0, 1.2),
        each("the same, with no contacts observed", (Python, "ant.xml", 1024), "times_unobserved", 1.0, f64::INFINITY),
        time("ant.xml from Python: ms, Ant-v5's", "ant.xml", 1024, Python, Gymnasium, 1.0 / 3.0),
        each("ant.xml: first step, cold cache: s, 1", (Coulomb, "ant.xml", 1024), "first_step_s", 1.0, 10.0),
        time("joint_grid 100: ms, parallel Rapier's", "joint_grid", 100, Simplified, ParallelRapier, 2.0),
        both(
            "joint_grid 100: gape, Rapier's",
            "gape",
            (Simplified, "joint_grid", 100),
            (ParallelRapier, "joint_grid", 100),
            1.0,
        ),
        time("dam 32,768: ms, SPlisHSPlasH's", "dam", 32_768, Coulomb, Splishsplash, 0.5),
        both("dam: % compression, SPlisHSPlasH's", "compression_percent", dam, (Splishsplash, "dam", 32_768), 1.0),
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
        both("first step, cold cache: s, Nexus's", "first_step_s", stacks, (Nexus, "stacks", 1024), 1.0 / 3.0),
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

struct Runners {
    driver: Driver,
    peers: HashMap<Engine, PathBuf>,
}

/// Rapier's `parallel` feature hangs when worlds are also stepped in parallel, so there are two builds.
fn build_rapier(features: &str) -> Result<PathBuf> {
    let folder = target_dir()?.join("peers");
    let build = ["build", "--release", "--manifest-path", RAPIER_MANIFEST, "--features", features, "--target-dir"];
    shell::run(cargo().args(build).arg(&folder).env("RUSTFLAGS", "-C target-cpu=native"))?;
    let binary = folder.join(format!("{features}rapier{EXE_SUFFIX}"));
    std::fs::copy(folder.join(format!("release/peer-rapier{EXE_SUFFIX}")), &binary)?;
    Ok(binary)
}

impl Runners {
    /// Every run starts with an empty shader cache. Tumble checks its own scenes, and fails if one went wrong.
    fn measure(&self, (engine, scene, size): Run) -> Result<serde_json::Value> {
        let subject = if scene.ends_with(".xml") { models::gymnasium_model(scene)? } else { scene.into() };
        let tumble = |option: [&str; 2]| {
            let mut command = self.driver.tumble();
            command.args(["bench", "--json"]).args(option).arg(&subject).arg("--size");
            command
        };
        let peer = |script: Option<&str>| {
            let mut command = self.driver.apply(Command::new(&self.peers[&engine]));
            command.args(script).arg(&subject);
            command
        };
        let environment = |name| {
            let mut command = python::with_package(&self.driver, Profile::Release, false)?;
            command.args(["benches/python/ant_env.py", name]).arg(&subject);
            anyhow::Ok(command)
        };
        let mut command = match engine {
            Coulomb => tumble(["--friction", "coulomb"]),
            Simplified => tumble(["--friction", "simplified"]),
            GpuPlan => tumble(["--plan", "gpu"]),
            Python => environment("tumble")?,
            Gymnasium => environment("gymnasium")?,
            Rapier | ParallelRapier => peer(None),
            Nexus => peer(Some("benches/peers/nexus.py")),
            Mujoco => peer(Some("benches/peers/mujoco_batch.py")),
            Splishsplash => peer(Some("benches/peers/splishsplash.py")),
        };
        let cache = tempfile::tempdir()?;
        command.envs(["MESA_SHADER_CACHE_DIR", "__GL_SHADER_DISK_CACHE_PATH"].map(|name| (name, cache.path())));
        let report = json_from(command.arg(size.to_string()))?;
        eprintln!(
            "{scene} {size}, {engine:?}: {:.2} ms a step, top {:.4}",
            number(&report, "ms_per_step")?,
            number(&report, "top")?
        );
        Ok(report)
    }
}

fn number(report: &serde_json::Value, key: &str) -> Result<f64> {
    report[key].as_f64().with_context(|| format!("{report} has no {key}"))
}

/// Runs the targets of some scenes, or of all.
pub fn run(scenes: &[&str]) -> Result<()> {
    let mut targets = targets();
    let is_chosen = |figure: &Figure| matches!(figure, Figure::Of((_, scene, _), _) if scenes.contains(scene));
    targets.retain(|target| scenes.is_empty() || target.figures.iter().any(is_chosen));
    ensure!(!targets.is_empty(), "no target has any of the scenes {scenes:?}");
    let uses = |wanted| {
        let mut figures = targets.iter().flat_map(|target| target.figures);
        figures.any(|figure| matches!(figure, Figure::Of((engine, ..), _) if engine == wanted))
    };
    let programs: [(Engine, &dyn Fn() -> Result<PathBuf>); 5] = [
        (Rapier, &|| build_rapier("")),
        (ParallelRapier, &|| build_rapier("parallel")),
        (Nexus, &|| python_environment("nexus", &["numpy", "dimforge-nexus3d==0.3.0"])),
        (Mujoco, &models::mujoco),
        (Splishsplash, &|| python_environment("splishsplash", &["numpy", "pysplishsplash==2.19.0"])),
    ];
    let needed = programs.into_iter().filter(|&(engine, _)| uses(engine));
    let peers = needed.map(|(engine, install)| Ok((engine, install()?))).collect::<Result<_>>()?;
    let runners = Runners { driver: Driver::find(Profile::Release)?, peers };
    let mut reports: HashMap<Run, Vec<serde_json::Value>> = HashMap::new();
    for round in 0..ROUNDS {
        for figure in targets.iter().flat_map(|target| target.figures) {
            let Figure::Of(run, _) = figure else { continue };
            let done = reports.entry(run).or_default();
            if done.len() == round {
                done.push(runners.measure(run)?);
            }
        }
    }

    let best = |figure: Figure| match figure {
        Figure::Of(run, key) => {
            reports[&run].iter().try_fold(f64::INFINITY, |best, report| anyhow::Ok(best.min(number(report, key)?)))
        }
        Figure::Fixed(value) => Ok(value),
    };
    let shown = |value: f64| format!("{value:.*}", if value.fract() == 0.0 || value > 1e3 { 0 } else { 2 });
    println!(
        "\n{:40}{:>12}{:>12}{:>9}{:>9}",
        "figure, and what it is divided by", "Tumble", "divisor", "ratio", "at most"
    );
    let mut missed = 0;
    for Target { what, figures, limit } in targets {
        let (ours, divisor) = (best(figures[0])?, best(figures[1])?);
        let met = ours / divisor <= limit;
        missed += usize::from(!met);
        let [ours, divisor, ratio, limit] = [ours, divisor, ours / divisor, limit].map(shown);
        println!(
            "{what:40}{ours:>12}{divisor:>12}{ratio:>9}{:>9}{}",
            limit.replace("inf", "-"),
            if met { "" } else { "  missed" }
        );
    }
    ensure!(missed == 0, "{missed} of the targets were missed");
    Ok(())
}
