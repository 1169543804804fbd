//! The passes of the wide schedule.

use crate::batch::MAX_ITEMS;
use crate::config::Config;
use crate::params::Params;
use crate::pipelines::Kernel;
use crate::program::Pass;
use crate::registry::Layout;
use crate::topology::Topology;
use crate::{particles, rest, scan, sort};
use std::ops::Range;
use tumble_shaders::{COLOUR_ROUNDS, COLOURS, Mapping, Module, Region};

/// Steps between sorts of the moving colliders. Their order affects only the speed of the tree.
pub const SORT_INTERVAL: u64 = 16;

/// Up to these, a CPU driver takes longer to wake its threads for each colour than one thread takes over them all. They
/// also keep that thread within the loop iterations that Mesa 22 allows.
const MOST_BODIES_IN_ONE_GO: u32 = 2048;
const MOST_CONTACTS_IN_ONE_GO: u32 = 16_384;

/// The room of a list that is spread over enough workgroups for every thread of a CPU driver.
const ROOM_FOR_ALL_THREADS: u32 = 16_384;

const MOVING: u32 = 0;
const FIXED: u32 = 1;
const BIASED: u32 = 0;
const RELAX: u32 = 1;
const LAST_RELAX: u32 = 2;

fn tree_depth(leaves: u64) -> u32 {
    (leaves.max(2) - 1).ilog2() / 2 + 1
}

/// Every level above the leaves has room for a full tree.
pub fn tree_nodes(leaves: u64) -> u64 {
    (4u64.pow(tree_depth(leaves)) - 4) / 3 + leaves.next_multiple_of(4)
}

fn broadphase(label: &'static str, entry: &'static str, items: u32, arguments: [u32; 3]) -> Pass {
    Pass::new(label, Kernel(Module::WIDE_BROADPHASE, entry), items, arguments)
}

fn sort_tree(layout: &Layout, tree: u32, leaves: u32) -> Vec<Pass> {
    let mut passes = vec![broadphase("sort", "tree_keys", leaves, [tree, 0, 0])];
    passes.extend(sort::passes("sort", layout, leaves));
    passes.push(broadphase("sort", "tree_order", leaves, [tree, 0, 0]));
    passes
}

fn build_tree(tree: u32, leaves: u32) -> impl Iterator<Item = Pass> {
    let depth = tree_depth(leaves.into());
    (1..=depth).rev().map(move |level| {
        let nodes = leaves.div_ceil(4u32.pow(depth - level)).next_multiple_of(4);
        broadphase("tree", "tree_level", nodes, [tree, level, 0])
    })
}

/// Runs once, when the boxes have been derived. Queries use the order too, even before the first step.
pub fn setup(config: &Config, topology: &Topology, layout: &Layout) -> Vec<Pass> {
    [sort_tree(layout, FIXED, config.collider_slots - topology.moving_colliders), resort(topology, layout)].concat()
}

/// Runs before a step if a fixed collider's box may have changed since the last.
pub fn refit(config: &Config, topology: &Topology) -> Vec<Pass> {
    build_tree(FIXED, config.collider_slots - topology.moving_colliders).collect()
}

/// Runs before every [`SORT_INTERVAL`]th step, and after colliders have been added.
pub fn resort(topology: &Topology, layout: &Layout) -> Vec<Pass> {
    sort_tree(layout, MOVING, topology.moving_colliders)
}

/// The passes of a series of parts. One kernel runs them either way, so how they are shared out changes no bit.
fn series(in_one_go: bool, parts: Range<u32>, of_part: impl Fn(u32) -> Pass) -> Vec<Pass> {
    let passes = Vec::from_iter(parts.map(of_part));
    match passes.iter().find(|pass| in_one_go && !pass.is_empty()) {
        Some(&Pass { label, kernel, arguments: [first, own, _], .. }) => {
            vec![Pass::over_list(label, kernel, 1, [first, own, passes[passes.len() - 1].arguments[0] - first])]
        }
        None => passes,
    }
}

/// The broadphase.
pub fn find_pairs(config: &Config, topology: &Topology, layout: &Layout) -> Vec<Pass> {
    let (bodies, contacts, starts) = (config.body_slots + 1, layout.room.contacts, config.collider_slots + 1);
    let mut passes = vec![broadphase("boxes", "begin_step", bodies.max(starts).max(COLOURS + 2), [0; 3])];
    passes.extend(build_tree(MOVING, topology.moving_colliders));
    passes.push(broadphase("pairs", "find_pairs", starts, [0; 3]));
    passes.extend(scan::passes("pairs", layout.start(Region::PairStarts), starts, layout.start(Region::ScanTotals)));
    passes.push(broadphase("pairs", "find_pairs", starts, [1, 0, 0]));
    passes.push(Pass::over_list("link", Kernel(Module::WIDE_BROADPHASE, "link_pairs"), contacts, [0; 3]));
    passes
}

pub fn rest(config: &Config, layout: &Layout, stage: u32) -> Pass {
    let items = (config.body_slots + 1 + config.joint_slots + layout.room.contacts).min(MAX_ITEMS as u32);
    Pass::over_list("rest", Kernel(Module::WIDE_REST, "rest"), items, [stage, 0, 0])
}

pub fn step(config: &Config, topology: &Topology, layout: &Layout, params: &Params) -> Vec<Pass> {
    let (features, substeps) = (config.features, params.substeps);
    let (bodies, contacts) = (config.body_slots + 1, layout.room.contacts);
    let is_cpu = config.mapping == Mapping::Wide { batched: true };
    let in_one_go =
        is_cpu && bodies + config.joint_slots <= MOST_BODIES_IN_ONE_GO && contacts <= MOST_CONTACTS_IN_ONE_GO;
    // A colour's list is mostly empty, and its items have short loops, so each workgroup can take more of them.
    let sparse = |room: u32| if is_cpu { (room / 4).max(ROOM_FOR_ALL_THREADS).min(room) } else { room };
    let narrowphase = |label, entry, room, round| {
        Pass::over_list(label, Kernel(Module::WIDE_NARROWPHASE, entry), room, [round, 0, 0])
    };
    let solver =
        |label, entry, items, arguments| Pass::new(label, Kernel(Module::WIDE_SOLVER, entry), items, arguments);
    let nodes = |label, entry, substep| solver(label, entry, bodies, [substep, 0, 0]);
    let rest = |stage| rest(config, layout, stage);
    // The list after the last colour holds the leftovers.
    let sweep = |label, entry, kind| {
        let room = move |list| sparse(if list == COLOURS { contacts } else { bodies.min(contacts) });
        let of_list = |list| Pass::over_list(label, Kernel(Module::WIDE_SOLVER, entry), room(list), [list, kind, 0]);
        series(in_one_go, 0..COLOURS + 1, of_list).into_iter()
    };
    let joints = |entry, biased: bool, first: bool| {
        (0..).zip(&topology.linkage.rounds).map(move |(round, &runs)| {
            Pass::over_list("joints", Kernel(Module::WIDE_JOINTS, entry), runs, [round, biased.into(), first.into()])
        })
    };
    let tree_count = topology.linkage.tree_count;
    let trees = |entry, count, arguments| Pass::new("trees", Kernel(Module::WIDE_TREES, entry), count, arguments);
    // The shared chain, which one tree alone never needs, and then the trees' own.
    let links = |entry, kind, first: bool| {
        [(u32::from(tree_count > 1), 1), (tree_count, 0)]
            .map(|(count, shared)| trees(entry, count, [shared, kind, first.into()]))
    };

    let mut passes = Vec::from_iter(rest::EARLY_STAGES.filter(|_| features.sleeping).map(rest));
    passes.extend(find_pairs(config, topology, layout));
    passes.push(narrowphase("narrowphase", "update_contacts", contacts, 0));
    if features.has_rest() {
        passes.extend(series(in_one_go, rest::late_stages(features, params), rest));
        passes.push(narrowphase("narrowphase", "update_contacts", contacts, 1));
    }
    let colouring = |round| narrowphase("colouring", "colour_contacts", sparse(contacts), round);
    passes.extend(series(in_one_go, 0..COLOUR_ROUNDS, colouring));
    for substep in 0..substeps {
        let first = substep == 0;
        passes.push(trees("begin_substep", tree_count, [substep, 0, 0]));
        if first {
            passes.extend(joints("warm_start_joints", false, false));
            passes.extend(sweep("warm start", "warm_start", 0).chain(links("warm_start_links", 0, false)));
        }
        passes.extend((features.merging && features.has_media()).then(|| nodes("velocities", "gather_fluid", substep)));
        let relax = if substep + 1 == substeps { LAST_RELAX } else { RELAX };
        for (stage, entry, label, kind) in [
            ("velocities", "integrate_velocities", "biased solve", BIASED),
            ("positions", "integrate_positions", "relax", relax),
        ] {
            passes.push(nodes(stage, entry, substep));
            if kind != BIASED {
                passes.extend(particles::passes::substep(config, layout, substep, substeps));
            }
            passes.extend(joints("solve_joints", kind == BIASED, first));
            passes.extend(sweep(label, "solve_contacts", kind).chain(links("solve_links", kind, first)));
        }
    }
    if config.features.restitution {
        passes.push(nodes("restitution", "absorb_leftovers", 0));
        passes.extend(sweep("restitution", "bounce", 0).chain(links("bounce_links", 0, false)));
    }
    passes.push(trees("end_step", tree_count, [0; 3]));
    passes.push(nodes("commit", "check_bodies", 0));
    passes.push(nodes("commit", "commit_bodies", 0));
    passes.extend(features.merging.then(|| nodes("commit", "follow_leaders", 0)));
    passes.push(trees("commit_trees", tree_count, [0; 3]));
    passes.push(Pass::new("commit", Kernel(Module::WIDE_JOINTS, "commit_joints"), config.joint_slots, [0; 3]));
    passes.extend(particles::passes::commit(config, layout));
    passes.push(solver("commit", "finish_step", 1, [0; 3]));
    passes
}
