//! Tables that unrolled code and loops share: private variables of the type `array<array<T, N>, F>`, with `T` made of
//! `f32`. The outer index must be constant, so that each scalar of each field is a *column* of N values.
//!
//! Every store to a column also goes to an array of its own in memory, and is pruned if nothing loads it from there. A
//! software driver reaches such an array with one instruction at a constant index, and lane by lane at any other.

use crate::control::Machine;
use crate::graph::{Array, Id, Item, Op};
use naga::Scalar;

/// Stands in a slot whose value is only in memory.
pub const IN_MEMORY: Id = Id::MAX - 1;

/// Where a slot is in memory: its column's array, and its index there.
pub type Cell = (Id, u32);

impl Machine<'_> {
    /// Makes columns of the last slots.
    pub fn add_table(&mut self, fields: u32, length: u32, width: usize) {
        self.cells.resize(self.slots.len() - (fields * length) as usize * width, None);
        for _ in 0..fields {
            let columns = Vec::from_iter((0..width).map(|_| self.graph.array(Array::Column(length))));
            self.cells.extend((0..length).flat_map(|index| columns.iter().map(move |&column| Some((column, index)))));
        }
    }

    pub fn cell(&self, slot: usize) -> Option<Cell> {
        self.cells.get(slot).copied().flatten()
    }

    /// At an index that is not constant, or else at the slot's own.
    fn pointer(&mut self, (column, own): Cell, index: Option<Id>) -> Id {
        match index {
            Some(index) => self.graph.add(Op::Index, Scalar::BOOL, &[column, index]),
            None => self.graph.add(Op::Part(own), Scalar::BOOL, &[column]),
        }
    }

    pub fn load_cell(&mut self, cell: Cell, index: Option<Id>) -> Id {
        let (pointer, version) = (self.pointer(cell, index), self.version(cell.0));
        self.graph.add(Op::Load(version), Scalar::F32, &[pointer])
    }

    pub fn store_cell(&mut self, cell: Cell, index: Option<Id>, value: Id) {
        let pointer = self.pointer(cell, index);
        self.graph.push(Item::Store { pointer, value });
        self.invalidate(Some(cell.0));
    }
}
