//! The passes at each limit of docs/limits.md, with a GPU's binding size. No software adapter could hold such scenes, so
//! small ones are given their counts.

use super::GPU;
use crate::layout::config::{Capacity, Config, ParticleSizes};
use crate::layout::constants::MAX_WORKGROUPS;
use crate::layout::registry::Layout;
use crate::pack::topology::Topology;
use crate::runtime::chunk;
use crate::step::{self, Step};
use tumble_shaders::{Features, Mapping, Variant};

const MOST_ITEMS: u32 = 4_190_000;
const MOST_PARTICLES: u32 = 4_000_000;
const MOST_FUSED_CONTACTS: u32 = 524_000;
const BINDING_BYTES: u64 = 1 << 31;

/// Walks every pass of the largest chunk, and returns how many there were.
fn walk(config: Config, topology: &Topology, contacts: u32) -> usize {
    let layout = Layout::new(&config, topology.counts(), Capacity { contacts, events: 128 });
    let params = crate::pack::params::of_scene(&Default::default(), &config, topology);
    let envs = chunk::most_envs(&layout, config.body_slots.into(), BINDING_BYTES).max(layout.tile) as u32;
    let of_step = Step { gpu: &GPU, config: &config, topology, layout: &layout, params: &params }.passes();
    let setup = if config.is_fused() { Vec::new() } else { step::setup(&config, topology, &layout) };
    let passes = [of_step.lists().concat(), setup].concat();
    for pass in &passes {
        let workgroups = pass.workgroups(Variant::new(config.mapping, config.features), envs);
        let is_allowed = workgroups.iter().all(|&count| u64::from(count) <= MAX_WORKGROUPS);
        assert!(is_allowed, "{} has {workgroups:?} workgroups with {config:?}", pass.kernel.entry);
    }
    passes.len()
}

fn config(mapping: Mapping, features: Features, items: u32) -> Config {
    let observed =
        crate::layout::observed::Observed { contacts: true, events: true, accelerations: true, joint_forces: true };
    Config {
        mapping,
        features,
        body_slots: items,
        collider_slots: items,
        joint_slots: items,
        contact_pairs: 0,
        tracks: Default::default(),
        listed: Default::default(),
        substeps: 2,
        particles: ParticleSizes::default(),
        varied: true,
        kinds: crate::layout::config::Kinds::AllVary,
        observed,
    }
}

fn topology(moving_colliders: u32, joints: u32) -> Topology {
    let mut topology = Topology { moving_colliders, ..Topology::default() };
    (topology.joint_graph.colours, topology.joint_graph.tree_count) = (vec![joints], joints);
    (topology.joint_graph.segment_count, topology.model.evaluations) = (2 * joints, 2);
    topology
}

const WIDE: [Mapping; 2] = [Mapping::Wide { cpu_plan: false }, Mapping::Wide { cpu_plan: true }];
const MODELS: [Features; 2] = [Features::ALL_RIGID, Features { merging: false, ..Features::ALL }];

#[test]
fn the_most_bodies_colliders_joints_and_contacts_fit_the_dispatches() {
    for (mapping, features) in WIDE.into_iter().flat_map(|mapping| MODELS.map(|features| (mapping, features))) {
        for moving in [1, MOST_ITEMS] {
            assert!(walk(config(mapping, features, MOST_ITEMS), &topology(moving, MOST_ITEMS), MOST_ITEMS) > 50);
        }
    }
}

#[test]
fn the_most_particles_fit_the_dispatches() {
    for (mapping, features) in WIDE.into_iter().flat_map(|mapping| MODELS.map(|features| (mapping, features))) {
        let particles = ParticleSizes {
            count: MOST_PARTICLES,
            systems: 32,
            sets: 1,
            faces: 2 * MOST_PARTICLES,
            has_emitters: true,
            cells: MOST_PARTICLES.next_power_of_two(),
            list_entries: 10,
            rounds: 2,
            round_substeps: 2,
        };
        assert!(walk(Config { particles, ..config(mapping, features, 10) }, &topology(5, 1), 40) > 100);
    }
}

#[test]
fn the_most_environments_and_substeps_fit_the_dispatches() {
    let fused = [1, 16, 32].map(|lanes| Mapping::Fused { lanes });
    for mapping in fused.into_iter().chain(WIDE) {
        let plain = Features::default();
        assert!(walk(Config { substeps: 1024, ..config(mapping, plain, 1) }, &topology(1, 0), 1) > 2);
        for features in MODELS {
            assert!(walk(config(mapping, features, 256), &topology(256, 10), MOST_FUSED_CONTACTS) > 2);
        }
    }
}

#[test]
fn a_pile_of_a_hundred_thousand_takes_70_dispatches_on_a_gpu() {
    let (bodies, features) = (101_085, Features { cuboids: true, ..Features::default() });
    let (observed, topology) = (Default::default(), topology(bodies, 0));
    let config = Config {
        collider_slots: bodies + 1,
        joint_slots: 0,
        substeps: 4,
        observed,
        ..config(WIDE[0], features, bodies)
    };
    let layout = Layout::new(&config, topology.counts(), Capacity { contacts: 4 * bodies, events: 0 });
    let params = crate::pack::params::of_scene(&Default::default(), &config, &topology);
    let passes = Step { gpu: &GPU, config: &config, topology: &topology, layout: &layout, params: &params }.passes();
    assert!((50..=70).contains(&passes.step.iter().filter(|pass| !pass.is_empty()).count()));
}
