//! What several commands share.

use clap::ValueEnum;
use std::num::NonZeroUsize;
use tumble::{
    Body, BodyHandle, FrictionModel, Gpu, Joint, JointHandle, Plan, Scene, Schedule, Simulation, SimulationBuilder,
};

#[derive(Clone, Copy, ValueEnum)]
enum FrictionChoice {
    Coulomb,
    Simplified,
}

#[derive(Clone, Copy, ValueEnum)]
enum PlanChoice {
    Cpu,
    Gpu,
}

#[derive(Clone, Copy, ValueEnum)]
enum ScheduleChoice {
    Fused,
    Wide,
}

#[derive(Clone, Copy, clap::Args)]
pub struct PlanOption {
    /// Arrange the work for a CPU driver or for a GPU [default: by the adapter]
    #[arg(long)]
    plan: Option<PlanChoice>,
}

impl PlanOption {
    fn given(self) -> Option<Plan> {
        self.plan.map(|choice| match choice {
            PlanChoice::Cpu => Plan::Cpu,
            PlanChoice::Gpu => Plan::Gpu,
        })
    }

    pub fn apply(self, builder: SimulationBuilder) -> SimulationBuilder {
        self.given().into_iter().fold(builder, SimulationBuilder::plan)
    }

    pub fn on(self, gpu: &Gpu) -> Plan {
        self.given().unwrap_or(Plan::default_for(gpu))
    }
}

#[derive(clap::Args)]
pub struct SolverOptions {
    /// Friction at each contact point, or once a manifold [default: the scene's]
    #[arg(long)]
    friction: Option<FrictionChoice>,
    #[command(flatten)]
    plan: PlanOption,
    /// A few dispatches for small scenes, or many for large ones [default: by the scene's size]
    #[arg(long)]
    schedule: Option<ScheduleChoice>,
}

impl SolverOptions {
    pub fn builder<'a>(&self, scene: &'a mut Scene, envs: NonZeroUsize) -> SimulationBuilder<'a> {
        match self.friction {
            Some(FrictionChoice::Coulomb) => scene.settings.friction_model = FrictionModel::Coulomb,
            Some(FrictionChoice::Simplified) => scene.settings.friction_model = FrictionModel::Simplified,
            None => {}
        }
        let builder = crate::terminal::with_progress(self.plan.apply(Simulation::builder(scene, envs.get())));
        match self.schedule {
            Some(ScheduleChoice::Fused) => builder.schedule(Schedule::Fused),
            Some(ScheduleChoice::Wide) => builder.schedule(Schedule::Wide),
            None => builder,
        }
    }
}

/// Each item with the name that outputs give it: its own, or its noun and its place, made unique.
fn named<'a, H, T>(
    noun: &str,
    items: Vec<(H, &'a T)>,
    name_of: impl Fn(&T) -> &Option<String>,
) -> Vec<(H, &'a T, String)> {
    let taken: std::collections::HashSet<&str> =
        items.iter().filter_map(|(_, item)| name_of(item).as_deref()).collect();
    let invent = |place: usize| {
        let mut name = format!("{noun}{place}");
        while taken.contains(name.as_str()) {
            name.push('_');
        }
        name
    };
    let name = |(place, (_, item)): (usize, &(H, &T))| name_of(item).clone().unwrap_or_else(|| invent(place));
    let names = Vec::from_iter(items.iter().enumerate().map(name));
    items.into_iter().zip(names).map(|((handle, item), name)| (handle, item, name)).collect()
}

pub fn named_bodies(scene: &Scene) -> Vec<(BodyHandle, &Body, String)> {
    named("body", scene.bodies().collect(), |body| &body.name)
}

pub fn named_joints(scene: &Scene) -> Vec<(JointHandle, &Joint, String)> {
    named("joint", scene.joints().collect(), |joint| &joint.name)
}

pub fn named_sets(scene: &Scene) -> Vec<(tumble::ParticleSetHandle, &tumble::ParticleSet, String)> {
    named("set", scene.particle_sets().collect(), |set| &set.name)
}

/// With names that are safe to print.
pub fn printed<H, T>(items: Vec<(H, T, String)>) -> Vec<(H, T, String)> {
    items.into_iter().map(|(handle, item, name)| (handle, item, tumble::internal::printable(&name))).collect()
}

/// `count` with its noun, such as "1 body" or "2 bodies".
pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

pub fn contents(scene: &Scene) -> String {
    let bodies = counted(scene.bodies().count(), "body", "bodies");
    let mut parts = vec![bodies, counted(scene.colliders().count(), "collider", "colliders")];
    let optional = [
        (scene.joints().count(), "joint", "joints"),
        (scene.actuators.len(), "actuator", "actuators"),
        (scene.particle_sets().map(|(_, set)| set.count()).sum(), "particle", "particles"),
    ];
    parts.extend(optional.into_iter().filter(|part| part.0 > 0).map(|(count, one, many)| counted(count, one, many)));
    parts.join(", ")
}

/// Three numbers for a table, without negative zeros.
pub fn columns(vector: tumble::glam::Vec3) -> String {
    vector.to_array().map(|x| format!("{:9.3}", if x.abs() < 5e-4 { 0.0 } else { x })).join("")
}
