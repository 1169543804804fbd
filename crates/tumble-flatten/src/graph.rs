//! What a symbolic run records: nodes, each computed once, in a tree of blocks.

use naga::{AtomicFunction, BinaryOperator, GlobalVariable, Handle, MathFunction, Scalar, Statement, Type};
use naga::{UnaryOperator, VectorSize};
use rustc_hash::FxHashMap;

/// A node's place in the graph. Its operands have lower ones.
pub type Id = u32;
const ABSENT: Id = Id::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// Its bits.
    Constant(u64),
    Argument(u32),
    Global(Handle<GlobalVariable>),
    /// One of [`Graph::arrays`].
    Array(usize),
    /// A part of a value or of what a pointer leads to.
    Part(u32),
    /// The same by an index that is not constant.
    Index,
    Vector(VectorSize),
    /// With the version of its buffer, or 0 if that never changes.
    Load(u32),
    /// From a texture, which never changes: the texture, the coordinates and the level.
    Texel,
    /// Of a variable, through which a value leaves a block or goes round a loop.
    Read(usize),
    Atomic(AtomicFunction),
    UniformLoad(Handle<Type>),
    Unary(UnaryOperator),
    Binary(BinaryOperator),
    /// The condition, and the values if it holds and if not.
    Select,
    Math(MathFunction),
    Convert,
    Bitcast,
}

impl Op {
    /// Whether it is in scope everywhere, and so in no block.
    pub fn is_free(self) -> bool {
        matches!(self, Self::Constant(_) | Self::Argument(_) | Self::Global(_) | Self::Array(_))
    }

    pub fn has_effect(self) -> bool {
        matches!(self, Self::Atomic(_) | Self::UniformLoad(_))
    }

    /// Whether its value depends on when it runs.
    pub fn is_pinned(self) -> bool {
        self.has_effect() || matches!(self, Self::Load(1..) | Self::Read(_))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node {
    pub op: Op,
    /// Of the value, or of its components. It means nothing for a pointer.
    pub scalar: Scalar,
    operands: [Id; 4],
}

impl Node {
    pub fn operands(&self) -> &[Id] {
        &self.operands[..self.operands.iter().take_while(|&&id| id != ABSENT).count()]
    }
}

pub enum Item {
    Node(Id),
    Assign(usize, Id),
    Store { pointer: Id, value: Id },
    Barrier(Statement),
    If(Id, [usize; 2]),
    Loop(usize),
    Break,
}

/// A variable that stays in memory.
#[derive(Clone, Copy)]
pub enum Array {
    /// A local variable that holds an array.
    Local(Handle<Type>),
    /// So many values of a table.
    Column(u32),
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    /// The first is the kernel's body.
    pub blocks: Vec<Vec<Item>>,
    pub variables: Vec<Scalar>,
    pub arrays: Vec<Array>,
    /// The block that is being recorded.
    pub current: usize,
    in_scope: FxHashMap<Node, Id>,
    scope_log: Vec<Node>,
}

impl Graph {
    pub fn new() -> Self {
        Self { blocks: vec![Vec::new()], ..Self::default() }
    }

    pub fn node(&self, id: Id) -> Node {
        self.nodes[id as usize]
    }

    /// The id of the next node.
    pub fn end(&self) -> Id {
        self.nodes.len() as Id
    }

    /// Whether a node can be used outside the blocks that were opened when the graph ended at `end`.
    pub fn outlives(&self, id: Id, end: Id) -> bool {
        id < end || self.node(id).op.is_free()
    }

    pub fn push(&mut self, item: Item) {
        self.blocks[self.current].push(item);
    }

    /// Two barriers in a row become one, since each suspends all of a workgroup's invocations in a software driver.
    pub fn push_barrier(&mut self, barrier: &Statement) {
        match (self.blocks[self.current].last_mut(), barrier) {
            (Some(Item::Barrier(Statement::ControlBarrier(last))), Statement::ControlBarrier(more)) => *last |= *more,
            _ => self.push(Item::Barrier(barrier.clone())),
        }
    }

    /// Returns an equal node that is in scope, or else a new one.
    pub fn add(&mut self, op: Op, scalar: Scalar, given: &[Id]) -> Id {
        let mut node = Node { op, scalar, operands: [ABSENT; 4] };
        node.operands[..given.len()].copy_from_slice(given);
        let mut key = node;
        if matches!(op, Op::Binary(BinaryOperator::Add | BinaryOperator::Multiply)) {
            key.operands[..2].sort_unstable();
        }
        let id = self.end();
        if !op.has_effect() {
            let known = *self.in_scope.entry(key).or_insert(id);
            if known != id {
                return known;
            }
        }
        self.nodes.push(node);
        if !op.is_free() {
            self.scope_log.push(key);
            self.push(Item::Node(id));
        }
        id
    }

    /// Returns a pointer to a new one.
    pub fn array(&mut self, array: Array) -> Id {
        self.arrays.push(array);
        self.add(Op::Array(self.arrays.len() - 1), Scalar::BOOL, &[])
    }

    /// If a pointer leads into a column: which, and the index if that is constant.
    pub fn column_at(&self, pointer: Id) -> Option<(usize, Option<u32>)> {
        let node = self.node(pointer);
        let Op::Array(array) = self.node(*node.operands().first()?).op else { return None };
        let index = if let Op::Part(index) = node.op { Some(index) } else { None };
        matches!(self.arrays[array], Array::Column(_)).then_some((array, index))
    }

    pub fn variable(&mut self, like: Id) -> usize {
        self.variables.push(self.node(like).scalar);
        self.variables.len() - 1
    }

    pub fn read(&mut self, variable: usize) -> Id {
        self.add(Op::Read(variable), self.variables[variable], &[])
    }

    /// Starts a block that no item holds yet. [`Graph::close`] takes what it returns.
    pub fn open(&mut self) -> (usize, usize) {
        self.blocks.push(Vec::new());
        (std::mem::replace(&mut self.current, self.blocks.len() - 1), self.scope_log.len())
    }

    /// Returns the block.
    pub fn close(&mut self, (outer, logged): (usize, usize)) -> usize {
        for key in self.scope_log.drain(logged..) {
            self.in_scope.remove(&key);
        }
        std::mem::replace(&mut self.current, outer)
    }
}
