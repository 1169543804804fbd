//! Values and pointers. A variable is a run of *slots*, each holding a node; only buffers and arrays stay in memory.

use crate::columns::IN_MEMORY;
use crate::control::Machine;
use crate::graph::{Id, Item, Op};
use crate::{Outcome, unsupported};
use naga::{ArraySize, BinaryOperator, Module, Scalar, TypeInner, VectorSize};
use std::rc::Rc;

/// A type, as far as it matters here.
pub struct Shape {
    kind: Kind,
    /// A struct's members, or the one shape of all elements.
    parts: Vec<Rc<Shape>>,
    count: u32,
    pub slots: usize,
    pub has_array: bool,
}

#[derive(Clone, Copy)]
enum Kind {
    Scalar(Scalar),
    Atomic(Scalar),
    Vector(VectorSize, Scalar),
    Struct,
    Series,
}

impl Shape {
    fn new(kind: Kind, parts: Vec<Rc<Self>>, count: u32, is_array: bool) -> Rc<Self> {
        let slots = match kind {
            Kind::Scalar(_) | Kind::Atomic(_) => 1,
            Kind::Struct => parts.iter().map(|part| part.slots).sum(),
            Kind::Vector(..) | Kind::Series => parts[0].slots * count as usize,
        };
        Rc::new(Self { has_array: is_array || parts.iter().any(|part| part.has_array), kind, parts, count, slots })
    }

    /// One for each of a module's types, in their order.
    pub fn all(module: &Module) -> Vec<Rc<Self>> {
        let leaf = |kind| Self::new(kind, Vec::new(), 0, false);
        let vector =
            |size, scalar| Self::new(Kind::Vector(size, scalar), vec![leaf(Kind::Scalar(scalar))], size as u32, false);
        let mut all: Vec<Rc<Self>> = Vec::new();
        for (_, ty) in module.types.iter() {
            all.push(match ty.inner {
                TypeInner::Scalar(scalar) => leaf(Kind::Scalar(scalar)),
                TypeInner::Atomic(scalar) => leaf(Kind::Atomic(scalar)),
                TypeInner::Vector { size, scalar } => vector(size, scalar),
                TypeInner::Matrix { columns, rows, scalar } => {
                    Self::new(Kind::Series, vec![vector(rows, scalar)], columns as u32, false)
                }
                TypeInner::Array { base, size, .. } => {
                    let count = if let ArraySize::Constant(count) = size { count.get() } else { 0 };
                    Self::new(Kind::Series, vec![all[base.index()].clone()], count, true)
                }
                TypeInner::Struct { ref members, .. } => {
                    let parts = members.iter().map(|member| all[member.ty.index()].clone()).collect();
                    Self::new(Kind::Struct, parts, members.len() as u32, false)
                }
                // No value has this type.
                _ => leaf(Kind::Struct),
            });
        }
        all
    }

    fn part(&self, index: u32) -> &Rc<Self> {
        &self.parts[if matches!(self.kind, Kind::Struct) { index as usize } else { 0 }]
    }

    fn offset(&self, index: u32) -> usize {
        match self.kind {
            Kind::Struct => self.parts[..index as usize].iter().map(|part| part.slots).sum(),
            _ => self.parts[0].slots * index.min(self.count - 1) as usize,
        }
    }

    /// If it is an array of arrays: the two lengths, and the slots of an element.
    pub fn as_table(&self) -> Option<(u32, u32, usize)> {
        let field = self.parts.first().filter(|field| matches!(self.kind, Kind::Series) && field.has_array)?;
        matches!(field.kind, Kind::Series).then(|| (self.count, field.count, field.parts[0].slots))
    }

    pub fn is_vector(&self) -> bool {
        matches!(self.kind, Kind::Vector(..))
    }

    /// A value of this shape, with its scalars in order.
    pub fn build(&self, next: &mut impl FnMut(Scalar) -> Id) -> Value {
        match self.kind {
            Kind::Scalar(scalar) | Kind::Atomic(scalar) => Value::Scalar(next(scalar)),
            _ => (0..self.count).map(|index| self.part(index).build(next)).collect(),
        }
    }
}

#[derive(Clone)]
pub enum Value {
    Scalar(Id),
    /// A product of two floats, and its factors. See `fusing.rs`.
    Product(Id, [Id; 2]),
    Group(Rc<[Value]>),
    Pointer(Place, Rc<Shape>),
}

#[derive(Clone, Copy)]
pub enum Place {
    Slots(usize),
    /// One of `count` runs of slots.
    Chosen {
        first: usize,
        stride: usize,
        count: u32,
        index: Id,
    },
    Memory {
        pointer: Id,
        is_constant: bool,
        root: Id,
    },
}

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Value>>(parts: I) -> Self {
        Self::Group(parts.into_iter().collect())
    }
}

impl FromIterator<Id> for Value {
    fn from_iter<I: IntoIterator<Item = Id>>(scalars: I) -> Self {
        scalars.into_iter().map(Self::Scalar).collect()
    }
}

impl Value {
    /// None, unless it is a group.
    pub fn parts(&self) -> &[Value] {
        if let Self::Group(parts) = self { parts } else { &[] }
    }

    pub fn scalar(&self) -> Outcome<Id> {
        if let Self::Scalar(id) | Self::Product(id, _) = *self {
            Ok(id)
        } else {
            unsupported("a value that is no scalar")
        }
    }

    pub fn scalars(&self) -> Vec<Id> {
        fn gather(value: &Value, found: &mut Vec<Id>) {
            match value {
                Value::Scalar(id) | Value::Product(id, _) => found.push(*id),
                _ => value.parts().iter().for_each(|part| gather(part, found)),
            }
        }
        let mut found = Vec::new();
        gather(self, &mut found);
        found
    }
}

impl Machine<'_> {
    pub fn zero(&mut self, shape: &Shape) -> Value {
        shape.build(&mut |scalar| self.graph.constant(scalar, 0))
    }

    /// Returns a pointer to new slots.
    pub fn allocate(&mut self, shape: &Rc<Shape>, start: &Value) -> Value {
        let first = self.slots.len();
        self.slots.extend(start.scalars());
        Value::Pointer(Place::Slots(first), shape.clone())
    }

    /// The scalars of a node that holds a whole value.
    pub fn unpack(&mut self, whole: Id, shape: &Shape) -> Value {
        if shape.count == 0 {
            return Value::Scalar(whole);
        }
        let part = |index| {
            let own = shape.part(index);
            let scalar = if let Kind::Scalar(scalar) = own.kind { scalar } else { Scalar::BOOL };
            let node = self.graph.add(Op::Part(index), scalar, &[whole]);
            self.unpack(node, own)
        };
        (0..shape.count).map(part).collect()
    }

    pub fn part(&mut self, base: &Value, index: u32) -> Value {
        let Value::Pointer(place, shape) = base else {
            return base.parts()[(index as usize).min(base.parts().len() - 1)].clone();
        };
        let mut place = *place;
        match &mut place {
            Place::Slots(first) | Place::Chosen { first, .. } => *first += shape.offset(index),
            Place::Memory { pointer, .. } => *pointer = self.graph.add(Op::Part(index), Scalar::BOOL, &[*pointer]),
        }
        Value::Pointer(place, shape.part(index).clone())
    }

    fn is_index(&mut self, index: Id, number: u32) -> Id {
        let number = self.graph.constant(self.graph.node(index).scalar, number.into());
        self.graph.binary(BinaryOperator::Equal, index, number)
    }

    fn choose(&mut self, index: Id, options: &[Value]) -> Outcome<Value> {
        (1..).zip(&options[1..]).try_fold(options[0].clone(), |chosen, (number, option)| {
            let is_it = Value::Scalar(self.is_index(index, number));
            self.each(&[&is_it, option, &chosen], &|graph, ids| graph.select(ids[0], ids[1], ids[2]))
        })
    }

    pub fn index(&mut self, base: &Value, index: Id) -> Outcome<Value> {
        if let Some(number) = self.graph.bits(index).filter(|&number| number < 1 << 31) {
            return Ok(self.part(base, number as u32));
        }
        let Value::Pointer(place, shape) = base else { return self.choose(index, base.parts()) };
        let place = match *place {
            Place::Slots(first) => Place::Chosen { first, stride: shape.part(0).slots, count: shape.count, index },
            Place::Chosen { .. } => return unsupported("two indices into one variable"),
            Place::Memory { pointer, is_constant, root } => {
                Place::Memory { pointer: self.graph.add(Op::Index, Scalar::BOOL, &[pointer, index]), is_constant, root }
            }
        };
        Ok(Value::Pointer(place, shape.part(0).clone()))
    }

    /// With an index, the slots must be the first of their columns.
    fn in_slots(&mut self, first: usize, shape: &Shape, index: Option<Id>) -> Value {
        let mut at = first;
        shape.build(&mut |_| {
            at += 1;
            match self.cell(at - 1) {
                Some(cell) if index.is_some() || self.slots[at - 1] == IN_MEMORY => self.load_cell(cell, index),
                _ => self.slots[at - 1],
            }
        })
    }

    pub fn version(&self, root: Id) -> u32 {
        let of = |key| self.versions.get(&key).copied().unwrap_or(1);
        of(Some(root)).max(of(None))
    }

    /// Loads that follow cannot reuse earlier ones: of one variable, or of all.
    pub fn invalidate(&mut self, root: Option<Id>) {
        self.clock += 1;
        self.versions.insert(root, self.clock);
    }

    pub fn load(&mut self, from: &Value) -> Outcome<Value> {
        let Value::Pointer(place, shape) = from else { return unsupported("a load from a value") };
        match (*place, shape.kind) {
            (Place::Slots(first), _) => Ok(self.in_slots(first, shape, None)),
            (Place::Chosen { first, index, .. }, _) if self.cell(first).is_some() => {
                Ok(self.in_slots(first, shape, Some(index)))
            }
            (Place::Chosen { first, stride, count, index }, _) => {
                let options =
                    Vec::from_iter((0..count as usize).map(|at| self.in_slots(first + at * stride, shape, None)));
                self.choose(index, &options)
            }
            (_, Kind::Struct | Kind::Series) => {
                let parts = Vec::from_iter((0..shape.count).map(|index| self.part(from, index)));
                parts.iter().map(|part| self.load(part)).collect()
            }
            (
                Place::Memory { pointer, is_constant, root },
                Kind::Scalar(scalar) | Kind::Atomic(scalar) | Kind::Vector(_, scalar),
            ) => {
                if matches!(shape.kind, Kind::Atomic(_)) {
                    self.invalidate(Some(root));
                }
                let version = if is_constant { 0 } else { self.version(root) };
                let whole = self.graph.add(Op::Load(version), scalar, &[pointer]);
                Ok(self.unpack(whole, shape))
            }
        }
    }

    pub fn store(&mut self, to: &Value, value: &Value) -> Outcome {
        let Value::Pointer(place, shape) = to else { return unsupported("a store to a value") };
        match (*place, shape.kind) {
            (Place::Slots(first), _) => {
                for (slot, id) in (first..).zip(value.scalars()) {
                    let is_new = std::mem::replace(&mut self.slots[slot], id) != id;
                    self.cell(slot).filter(|_| is_new).into_iter().for_each(|cell| self.store_cell(cell, None, id));
                }
            }
            (Place::Chosen { first, stride, count, index }, _) if self.cell(first).is_some() => {
                for (slot, id) in (first..).zip(value.scalars()) {
                    self.cell(slot).into_iter().for_each(|cell| self.store_cell(cell, Some(index), id));
                    self.slots[slot..].iter_mut().step_by(stride).take(count as usize).for_each(|own| *own = IN_MEMORY);
                }
            }
            (Place::Chosen { first, stride, count, index }, _) => {
                for number in 0..count {
                    let is_it = self.is_index(index, number);
                    for (slot, id) in (first + number as usize * stride..).zip(value.scalars()) {
                        self.slots[slot] = self.graph.select(is_it, id, self.slots[slot]);
                    }
                }
            }
            (_, Kind::Struct | Kind::Series) => {
                for (index, part) in (0..).zip(value.parts()) {
                    let place = self.part(to, index);
                    self.store(&place, part)?;
                }
            }
            (Place::Memory { pointer, root, .. }, kind) => {
                let value = match kind {
                    Kind::Vector(size, scalar) => self.graph.add(Op::Vector(size), scalar, &value.scalars()),
                    _ => value.scalar()?,
                };
                self.graph.push(Item::Store { pointer, value });
                self.invalidate(Some(root));
            }
        }
        Ok(())
    }
}
