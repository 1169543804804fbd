//! The passes of the wide schedule.

use super::Step;
use crate::layout::config::Config;
use crate::layout::constants::MAX_ITEMS;
use crate::layout::hierarchies::broadphase_depth;
use crate::layout::registry::Layout;
use crate::pack::topology::Topology;
use crate::step::pass::{Extent, Pass};
use crate::step::{rest, scan, sort};
use std::ops::Range;
use tumble_shaders::contract::bvh::{FIXED, LEVELS_TOGETHER, MOVING};
use tumble_shaders::contract::domains::{GRIDS, OVERFLOW, REMAINDER};
use tumble_shaders::contract::impacts::ITERATIONS;
use tumble_shaders::contract::runs::LONG_RUN;
use tumble_shaders::contract::sweep::{BIASED, LAST_RELAX, RELAX};
use tumble_shaders::{COLOUR_ATTEMPTS, COLOURS, Kernel, Mapping, Region, WORKGROUP, kernels};

/// Steps between sorts of the moving colliders. Their order affects only the speed of the BVH.
pub const SORT_INTERVAL: u64 = 16;

/// Up to these sizes, a CPU driver takes longer to wake its threads for each part of a series than one thread takes
/// over all. The sizes also keep that thread within the loop iterations that Mesa 22 allows.
const MOST_BODIES_IN_ONE_GO: u32 = 2048;
const MOST_CONTACTS_IN_ONE_GO: u32 = 16_384;

/// The room of a list that is spread over enough workgroups for every thread of a CPU driver.
const ROOM_FOR_ALL_THREADS: u32 = 16_384;

/// Room for more contacts than this a body means a crowd, most of whose contacts are in the overflow.
const CROWDED: u32 = 8;
/// One workgroup takes an overflow of up to this size in the time of a dispatch or two.
const MOST_OVERFLOW_TOGETHER: u32 = 512;
/// What a walk of the BVHs, or the narrowphase of a pair, takes.
const SEARCH_VISITS: u32 = 16;

/// The two sweeps over the constraints in each substep of soft TGS.
#[derive(Clone, Copy, PartialEq)]
pub enum Sweep {
    /// Before the positions move. It also pushes overlaps apart.
    Biased,
    /// After they have moved. It takes out the velocity that the bias added.
    Relax,
}

fn broadphase(label: &'static str, kernel: Kernel, items: u32, arguments: [u32; 3]) -> Pass {
    Pass::new(label, kernel, items, arguments)
}

fn sort_bvh(layout: &Layout, bvh: u32, leaves: u32) -> Vec<Pass> {
    let mut passes = vec![broadphase("sort", kernels::wide::broadphase::BVH_KEYS, leaves, [bvh, 0, 0])];
    passes.extend(sort::passes("sort", layout, leaves));
    passes.push(broadphase("sort", kernels::wide::broadphase::BVH_ORDER, leaves, [bvh, 0, 0]));
    passes
}

fn build_bvh(config: &Config, bvh: u32, leaves: u32) -> impl Iterator<Item = Pass> + use<> {
    let depth = broadphase_depth(leaves.into());
    let together = if config.mapping.has_cpu_plan() { 1 } else { LEVELS_TOGETHER };
    (1..=depth).rev().step_by(together as usize).map(move |level| {
        // Even the highest of these levels is padded to a multiple of four.
        let levels = together.min(level);
        let nodes = leaves.div_ceil(4u32.pow(depth - level)).next_multiple_of(4u32.pow(levels));
        broadphase("tree", kernels::wide::broadphase::BVH_LEVELS, nodes, [bvh, level, levels - 1])
    })
}

/// Sorts both BVHs. It runs once, when the boxes have been derived. Queries use the order too, even before the first
/// step.
pub fn setup(config: &Config, topology: &Topology, layout: &Layout) -> Vec<Pass> {
    [sort_bvh(layout, FIXED, config.collider_slots - topology.moving_colliders), resort(topology, layout)].concat()
}

pub fn refit(config: &Config, topology: &Topology) -> Vec<Pass> {
    build_bvh(config, FIXED, config.collider_slots - topology.moving_colliders).collect()
}

pub fn resort(topology: &Topology, layout: &Layout) -> Vec<Pass> {
    sort_bvh(layout, MOVING, topology.moving_colliders)
}

/// The passes of a series of attempts or stages: one for each, or if `in_one_go`, one for all. The same kernel
/// runs them either way, so the choice changes no bit.
fn series(in_one_go: bool, parts: Range<u32>, of_part: impl Fn(u32) -> Pass) -> Vec<Pass> {
    let passes = Vec::from_iter(parts.map(of_part));
    match passes.iter().find(|pass| in_one_go && !pass.is_empty()) {
        Some(&Pass { label, kernel, arguments: [first, own, _], .. }) => {
            vec![Pass::over_list(label, kernel, 1, [first, own, passes[passes.len() - 1].arguments[0] - first])]
        }
        None => passes,
    }
}

fn narrowphase(label: &'static str, kernel: Kernel, room: u32, argument: u32) -> Pass {
    Pass::over_list(label, kernel, room, [argument, 0, 0])
}

#[derive(Clone, Copy)]
pub struct Wide<'a>(pub Step<'a>);

/// The stages.
impl Wide<'_> {
    pub fn wake(self) -> Vec<Pass> {
        Vec::from_iter(rest::EARLY_STAGES.filter(|_| self.0.config.features.sleeping).map(|stage| self.rest(stage)))
    }

    /// Pairs are counted, given their places by a prefix sum, and then listed.
    pub fn broadphase(self) -> Vec<Pass> {
        let Step { config, topology, layout, .. } = self.0;
        let starts = config.collider_slots + 1;
        let mut passes = vec![broadphase(
            "boxes",
            kernels::wide::broadphase::BEGIN_STEP,
            self.bodies().max(starts).max(COLOURS + 2).max(config.buckets()),
            [0; 3],
        )];
        passes.extend(build_bvh(config, MOVING, topology.moving_colliders));
        passes.push(broadphase("pairs", kernels::wide::broadphase::FIND_PAIRS, starts, [0; 3]).taking(SEARCH_VISITS));
        passes.extend(scan::passes(
            "pairs",
            layout.start(Region::PairStarts),
            starts,
            layout.start(Region::ScanTotals),
        ));
        passes.push(broadphase("pairs", kernels::wide::broadphase::FIND_PAIRS, starts, [1, 0, 0]));
        let longest_run =
            if config.features.has_parts() { self.contacts() } else { self.contacts().min(config.collider_slots) };
        let sorted = if longest_run > LONG_RUN { self.contacts() } else { 0 };
        passes.push(sort::long_runs(
            "link",
            kernels::sort::long_runs::SORT_PAIRS,
            layout.start(Region::PairStarts),
            config.collider_slots,
            sorted,
        ));
        passes.push(Pass::over_list("link", kernels::wide::broadphase::LINK_PAIRS, self.contacts(), [0; 3]));
        passes
    }

    pub fn narrowphase(self) -> Vec<Pass> {
        vec![
            narrowphase("narrowphase", kernels::wide::narrowphase::UPDATE_CONTACTS, self.contacts(), 0)
                .taking(SEARCH_VISITS),
        ]
    }

    /// The stages of sleeping and merging. They end with a second narrowphase, which renews the contacts of what has
    /// woken, merged or parted.
    pub fn sleep_and_merge(self) -> Vec<Pass> {
        let features = self.0.config.features;
        if !features.has_rest() {
            return Vec::new();
        }
        let mut passes = series(self.in_one_go(), rest::late_stages(features, self.0.params), |stage| self.rest(stage));
        passes.push(narrowphase("narrowphase", kernels::wide::narrowphase::UPDATE_CONTACTS, self.contacts(), 1));
        passes
    }

    /// New contacts get colours. Then, unless they have been appended to their lists, all are sorted into buckets.
    pub fn colouring(self) -> Vec<Pass> {
        let of_attempt = |attempt| {
            narrowphase("colouring", kernels::wide::colouring::COLOUR_CONTACTS, self.sparse(self.contacts()), attempt)
        };
        let mut passes = series(self.in_one_go(), 0..COLOUR_ATTEMPTS, of_attempt);
        let buckets = self.0.config.buckets();
        let sort = [
            (kernels::wide::colouring::COUNT_CONTACTS, self.contacts()),
            (kernels::wide::colouring::ALLOCATE_BUCKETS, buckets),
            (kernels::wide::colouring::FILL_BUCKETS, self.contacts()),
        ];
        passes.extend(
            sort.map(|(kernel, items)| Pass::new("buckets", kernel, if buckets > 0 { items } else { 0 }, [0; 3])),
        );
        passes
    }

    pub fn factor_articulations(self, substep: u32) -> Vec<Pass> {
        vec![self.over_articulations(kernels::wide::trees::BEGIN_SUBSTEP, [substep, 0, 0])]
    }

    /// The warm-start sweep of the first substep. Later substeps need none, since each body carries its warm start over
    /// from the last.
    pub fn warm_start(self, substep: u32) -> Vec<Pass> {
        if substep > 0 {
            return Vec::new();
        }
        let joints = self.over_joints(kernels::wide::joints::WARM_START_JOINTS, false, false);
        [
            joints,
            self.over_contacts("warm start", kernels::wide::solver::WARM_START, 0),
            self.over_links(kernels::wide::trees::WARM_START_LINKS, 0, false),
        ]
        .concat()
    }

    pub fn integrate_velocities(self, substep: u32) -> Vec<Pass> {
        let features = self.0.config.features;
        let fluid = (features.merging && features.has_media()).then_some(kernels::wide::solver::GATHER_FLUID);
        let entries = fluid.into_iter().chain([kernels::wide::solver::INTEGRATE_VELOCITIES]);
        entries.map(|kernel| self.over_bodies("velocities", kernel, substep)).collect()
    }

    pub fn integrate_positions(self, substep: u32) -> Vec<Pass> {
        vec![self.over_bodies("positions", kernels::wide::solver::INTEGRATE_POSITIONS, substep)]
    }

    pub fn solve(self, sweep: Sweep, substep: u32) -> Vec<Pass> {
        let (label, kind) = match sweep {
            Sweep::Biased => ("biased solve", BIASED),
            Sweep::Relax => ("relax", if substep + 1 == self.0.params.substeps { LAST_RELAX } else { RELAX }),
        };
        let joints = self.over_joints(kernels::wide::joints::SOLVE_JOINTS, sweep == Sweep::Biased, substep == 0);
        [
            joints,
            self.over_contacts(label, kernels::wide::solver::SOLVE_CONTACTS, kind),
            self.over_links(kernels::wide::trees::SOLVE_LINKS, kind, substep == 0),
        ]
        .concat()
    }

    /// One workgroup takes an environment through as many passes as its impacts need.
    pub fn resolve_impacts(self, substep: u32) -> Vec<Pass> {
        let pass =
            Pass::new("impacts", kernels::wide::impacts::RESOLVE_IMPACTS, 1, [substep, 0, 0]).taking(ITERATIONS / 8);
        Vec::from_iter(self.0.config.features.restitution.then_some(pass))
    }

    /// Every body is checked before any is moved, so that a fault leaves the whole environment as it was.
    pub fn commit(self) -> Vec<Pass> {
        let config = self.0.config;
        let mut passes = vec![self.over_articulations(kernels::wide::trees::END_STEP, [0; 3])];
        passes.extend(
            [kernels::wide::solver::CHECK_BODIES, kernels::wide::solver::COMMIT_BODIES]
                .map(|kernel| self.over_bodies("commit", kernel, 0)),
        );
        passes.extend(
            config.features.merging.then(|| self.over_bodies("commit", kernels::wide::solver::FOLLOW_LEADERS, 0)),
        );
        passes.push(self.over_articulations(kernels::wide::trees::COMMIT_TREES, [0; 3]));
        passes.push(Pass::new("commit", kernels::wide::joints::COMMIT_JOINTS, config.joint_slots, [0; 3]));
        passes
    }

    pub fn finish(self) -> Vec<Pass> {
        vec![Pass::new("commit", kernels::wide::solver::FINISH_STEP, 1, [0; 3])]
    }

    /// The whole of a dormant step.
    pub fn count_step(self) -> Vec<Pass> {
        vec![Pass::over("commit", kernels::wide::rest::COUNT_STEP, Extent::Workgroups(1), [0; 3])]
    }
}

/// What the stages run over.
impl Wide<'_> {
    /// The body slots, the world's included.
    fn bodies(self) -> u32 {
        self.0.config.body_slots + 1
    }

    fn contacts(self) -> u32 {
        self.0.layout.room.contacts
    }

    fn is_cpu(self) -> bool {
        self.0.config.mapping == Mapping::Wide { cpu_plan: true }
    }

    fn in_one_go(self) -> bool {
        let is_small = self.bodies() + self.0.config.joint_slots <= MOST_BODIES_IN_ONE_GO;
        self.is_cpu() && is_small && self.contacts() <= MOST_CONTACTS_IN_ONE_GO
    }

    /// The room to dispatch a list for that is mostly empty. Its items have short loops, so each
    /// workgroup can take more of them.
    fn sparse(self, room: u32) -> u32 {
        if self.is_cpu() { (room / 4).max(ROOM_FOR_ALL_THREADS).min(room) } else { room }
    }

    /// One stage of `shaders/rest/stages.wgsl`.
    pub fn rest(self, stage: u32) -> Pass {
        let items = (self.bodies() + self.0.config.joint_slots + self.contacts()).min(MAX_ITEMS as u32);
        Pass::over_list("rest", kernels::wide::rest::REST, items, [stage, 0, 0])
    }

    fn over_bodies(self, label: &'static str, kernel: Kernel, substep: u32) -> Pass {
        Pass::new(label, kernel, self.bodies(), [substep, 0, 0])
    }

    /// One sweep over the contacts: the domains of each grid, the remainder, and the overflow. Where the overflow is likely
    /// to be short, the remainder's workgroup takes it too. That changes no bit.
    fn over_contacts(self, label: &'static str, kernel: Kernel, kind: u32) -> Vec<Pass> {
        let (config, contacts) = (self.0.config, self.contacts());
        let may_be_long = config.features.hubs || contacts > CROWDED * self.bodies() || self.is_cpu();
        let is_apart = may_be_long && !self.in_one_go() && contacts > MOST_OVERFLOW_TOGETHER;
        let pass =
            |part, extent, with_overflow: bool| Pass::over(label, kernel, extent, [part, kind, with_overflow.into()]);
        let grids = (0..GRIDS).map(|grid| pass(grid, Extent::Workgroups(config.domains()), false));
        let remainder = pass(REMAINDER, Extent::Workgroups(contacts.min(1)), !is_apart);
        let overflow = is_apart.then(|| pass(OVERFLOW, Extent::List(self.sparse(contacts)), true));
        // Among bodies of very different sizes, one workgroup may get most of the contacts.
        let uneven = if config.features.hubs || config.domains() == 0 { contacts / (2 * WORKGROUP) } else { 0 };
        grids
            .map(|pass| pass.taking(2 * COLOURS))
            .chain([remainder.taking(2 * COLOURS + uneven)])
            .chain(overflow)
            .collect()
    }

    /// The free-form joints, in colours whose joints share no body.
    fn over_joints(self, kernel: Kernel, biased: bool, first: bool) -> Vec<Pass> {
        let all_runs = self.0.topology.joint_graph.colours.iter().sum::<u32>().max(1);
        let of_colour = |(colour, &runs)| {
            Pass::over_list("joints", kernel, runs, [colour, biased.into(), first.into()])
                .taking(2 * self.0.config.joint_slots / all_runs)
        };
        (0..).zip(&self.0.topology.joint_graph.colours).map(of_colour).collect()
    }

    /// What a sweep takes over a tree of the mean size, and over as many contacts.
    fn tree_visits(self) -> u32 {
        let joint_graph = &self.0.topology.joint_graph;
        8 * joint_graph.segment_count / joint_graph.tree_count.max(1)
    }

    fn over_articulations(self, kernel: Kernel, arguments: [u32; 3]) -> Pass {
        Pass::new("trees", kernel, self.0.topology.joint_graph.tree_count, arguments).taking(self.tree_visits())
    }

    /// One sweep over the contacts of links: first the chain that articulations share, if there are several, and then
    /// each one's own.
    fn over_links(self, kernel: Kernel, kind: u32, first: bool) -> Vec<Pass> {
        let count = self.0.topology.joint_graph.tree_count;
        let pass = |(items, shared)| {
            Pass::new("trees", kernel, items, [shared, kind, first.into()]).taking(self.tree_visits())
        };
        [(u32::from(count > 1), 1), (count, 0)].map(pass).into()
    }
}
