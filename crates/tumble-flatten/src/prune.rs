//! Finds what a kernel's effects depend on, and moves each node into the innermost branch that holds all its uses.

use crate::graph::{Graph, Id, Item, Op};
use rustc_hash::FxHashSet;

/// Where a block is in the tree.
#[derive(Clone, Default)]
struct Nest {
    parent: usize,
    depth: u32,
    /// The body of the innermost loop that it is in, or is.
    within: Option<usize>,
    /// What decides whether it runs, and for a loop's body, the blocks that leave it.
    condition: Option<Id>,
    exits: Vec<usize>,
}

enum Need {
    Node(Id),
    Block(usize),
}

pub struct Schedule {
    /// How often each node is used. One with an effect counts once more.
    pub uses: Vec<u32>,
    /// The block that each node is computed in.
    pub homes: Vec<usize>,
    /// For each block, the nodes that have moved to its start.
    pub arrivals: Vec<Vec<Id>>,
    pub live_blocks: Vec<bool>,
    pub live_variables: Vec<bool>,
    nests: Vec<Nest>,
    assignments: Vec<Vec<(usize, Id)>>,
    /// The uses of nodes by items, each with its block.
    demands: Vec<(usize, Id)>,
    /// For each column, the stores that no load has needed yet: their block, pointer and value.
    unread: Vec<Vec<(usize, Id, Id)>>,
    /// The pointers of those that one has.
    read: FxHashSet<Id>,
}

impl Schedule {
    pub fn of(graph: &Graph) -> Self {
        let (nodes, blocks, variables) = (graph.nodes.len(), graph.blocks.len(), graph.variables.len());
        let mut schedule = Self {
            uses: vec![0; nodes],
            homes: vec![0; nodes],
            arrivals: vec![Vec::new(); blocks],
            live_blocks: vec![false; blocks],
            live_variables: vec![false; variables],
            nests: vec![Nest::default(); blocks],
            assignments: vec![Vec::new(); variables],
            demands: Vec::new(),
            unread: vec![Vec::new(); graph.arrays.len()],
            read: FxHashSet::default(),
        };
        let mut needs = Vec::new();
        schedule.survey(graph, 0, &mut needs);
        schedule.mark(graph, needs);
        schedule.sink(graph);
        schedule
    }

    fn demand(&mut self, block: usize, id: Id, needs: &mut Vec<Need>) {
        self.demands.push((block, id));
        needs.extend([Need::Block(block), Need::Node(id)]);
    }

    /// Those that a load from a column may see.
    fn demand_stores(&mut self, graph: &Graph, loaded: Id, needs: &mut Vec<Need>) {
        let Some((column, index)) = graph.column_at(loaded) else { return };
        let is_seen = |&mut (_, pointer, _): &mut (usize, Id, Id)| {
            index.zip(graph.column_at(pointer).and_then(|(_, own)| own)).is_none_or(|(a, b)| a == b)
        };
        for (block, pointer, value) in Vec::from_iter(self.unread[column].extract_if(.., is_seen)) {
            self.read.insert(pointer);
            [pointer, value].into_iter().for_each(|id| self.demand(block, id, needs));
        }
    }

    pub fn keeps_store(&self, graph: &Graph, pointer: Id) -> bool {
        graph.column_at(pointer).is_none() || self.read.contains(&pointer)
    }

    fn survey(&mut self, graph: &Graph, block: usize, needs: &mut Vec<Need>) {
        let Nest { depth, within, .. } = self.nests[block];
        let nest = |within, condition| Nest { parent: block, depth: depth + 1, within, condition, exits: Vec::new() };
        for item in &graph.blocks[block] {
            match *item {
                Item::Node(id) => {
                    self.homes[id as usize] = block;
                    if graph.node(id).op.has_effect() {
                        self.demand(block, id, needs);
                    }
                }
                Item::Assign(variable, id) => self.assignments[variable].push((block, id)),
                Item::Store { pointer, value } => match graph.column_at(pointer) {
                    Some((column, _)) => self.unread[column].push((block, pointer, value)),
                    None => [pointer, value].into_iter().for_each(|id| self.demand(block, id, needs)),
                },
                Item::Barrier(_) => needs.push(Need::Block(block)),
                Item::If(condition, arms) => {
                    for arm in arms {
                        self.nests[arm] = nest(within, Some(condition));
                        self.survey(graph, arm, needs);
                    }
                }
                Item::Loop(body) => {
                    self.nests[body] = nest(Some(body), None);
                    self.survey(graph, body, needs);
                }
                Item::Break => within.into_iter().for_each(|body| self.nests[body].exits.push(block)),
            }
        }
    }

    fn mark(&mut self, graph: &Graph, mut needs: Vec<Need>) {
        while let Some(need) = needs.pop() {
            match need {
                Need::Node(id) => {
                    self.uses[id as usize] += 1;
                    if self.uses[id as usize] > 1 {
                        continue;
                    }
                    let node = graph.node(id);
                    needs.extend(node.operands().iter().map(|&operand| Need::Node(operand)));
                    if let Op::Load(_) = node.op {
                        self.demand_stores(graph, node.operands()[0], &mut needs);
                    }
                    if let Op::Read(variable) = node.op {
                        self.live_variables[variable] = true;
                        for (block, id) in std::mem::take(&mut self.assignments[variable]) {
                            self.demand(block, id, &mut needs);
                        }
                    }
                }
                Need::Block(block) if !std::mem::replace(&mut self.live_blocks[block], true) => {
                    let Nest { parent, condition, exits, .. } = self.nests[block].clone();
                    needs.extend(exits.into_iter().chain([parent]).map(Need::Block));
                    condition.into_iter().for_each(|id| self.demand(parent, id, &mut needs));
                }
                Need::Block(_) => {}
            }
        }
    }

    fn common_block(&self, mut a: usize, mut b: usize) -> usize {
        while a != b {
            let deeper = if self.nests[a].depth > self.nests[b].depth { &mut a } else { &mut b };
            *deeper = self.nests[*deeper].parent;
        }
        a
    }

    fn sink(&mut self, graph: &Graph) {
        let mut wanted_in: Vec<Option<usize>> = vec![None; graph.nodes.len()];
        let want = |this: &Self, wanted: &mut Option<usize>, block| {
            *wanted = Some(wanted.map_or(block, |other| this.common_block(other, block)));
        };
        self.demands.iter().for_each(|&(block, id)| want(self, &mut wanted_in[id as usize], block));
        for (id, node) in graph.nodes.iter().enumerate().rev() {
            let Some(mut block) = wanted_in[id].filter(|_| !node.op.is_free()) else { continue };
            let home = self.homes[id];
            while block != home && (node.op.is_pinned() || self.nests[block].within != self.nests[home].within) {
                block = self.nests[block].parent;
            }
            if block != home {
                self.homes[id] = block;
                self.arrivals[block].push(id as Id);
            }
            node.operands().iter().for_each(|&operand| want(self, &mut wanted_in[operand as usize], block));
        }
        self.arrivals.iter_mut().for_each(|ids| ids.reverse());
    }
}
