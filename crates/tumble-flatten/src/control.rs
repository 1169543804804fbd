//! Runs statements on symbols. Both arms of a branch run, and a slot in which they differ goes through a variable.

use crate::columns::{Cell, IN_MEMORY};
use crate::fusing::sole_result;
use crate::graph::{Array, Graph, Id, Item, Op};
use crate::memory::{Place, Shape, Value};
use crate::{Outcome, unsupported};
use naga::{AddressSpace, AtomicFunction, BinaryOperator, Expression, Function, Handle, Module, Scalar, Statement};
use naga::{StorageAccess, SwitchCase, SwitchValue, UnaryOperator};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::mem::{replace, take};
use std::rc::Rc;

/// Up to this much arithmetic costs less than a branch round it.
const MOST_SPECULATED: usize = 16;
/// A local variable with a larger array stays in memory. The smaller ones are indexed with constants.
const MOST_ARRAY_SLOTS: usize = 64;

pub struct Machine<'a> {
    pub module: &'a Module,
    pub graph: Graph,
    pub shapes: Vec<Rc<Shape>>,
    pub globals: Vec<Value>,
    /// Those of the private variables, and then those of each call under way.
    pub slots: Vec<Id>,
    /// For each of the first slots, if it belongs to a table.
    pub cells: Vec<Option<Cell>>,
    pub known: &'a [[u32; 4]],
    /// When each variable in memory last changed, by `clock`; and when all may have.
    pub versions: FxHashMap<Option<Id>, u32>,
    pub clock: u32,
    /// Whether this path has left its loop.
    has_broken: bool,
    /// Each `break` so far of the innermost loop: its block, and the slots there.
    exits: Vec<(usize, Vec<Id>)>,
    /// The addresses of the calls and loops under way.
    pub path: Vec<usize>,
    /// The slots that the loop at a path is known to change, and those that it leaves only in memory.
    carried: FxHashMap<Vec<usize>, [BTreeSet<usize>; 2]>,
}

/// One call.
pub struct Frame<'a> {
    pub function: &'a Function,
    pub arguments: Vec<Value>,
    pub locals: Vec<Value>,
    pub values: Vec<Option<Value>>,
    result: Option<Value>,
    /// Slots: whether a `return` or a `continue` skips what follows; whether a `return` is leaving the loops.
    skipping: usize,
    returning: usize,
    loop_depth: u32,
    is_in_switch: bool,
}

/// The parts of a loop. The test of a `for` or a `while` is cut off its body, with the statements that work it out.
pub struct Loop<'a> {
    pub body: &'a [Statement],
    pub continuing: &'a [Statement],
    break_if: Option<Handle<Expression>>,
    pub test: Option<(&'a [Statement], Handle<Expression>)>,
}

impl<'a> Loop<'a> {
    fn new(body: &'a [Statement], continuing: &'a [Statement], break_if: Option<Handle<Expression>>) -> Self {
        match body {
            [head @ .., Statement::If { condition, accept, reject }, Statement::Block(body)]
                if accept.is_empty() && matches!(reject[..], [Statement::Break]) =>
            {
                Self { body, continuing, break_if, test: Some((head, *condition)) }
            }
            _ => Self { body, continuing, break_if, test: None },
        }
    }
}

impl<'a> Machine<'a> {
    pub fn run(module: &'a Module, kernel: &'a Function, known: &'a [[u32; 4]]) -> Outcome<Graph> {
        let (globals, slots, cells, versions, exits, path, carried) = Default::default();
        let (graph, shapes) = (Graph::new(), Shape::all(module));
        let mut machine = Self {
            module,
            graph,
            shapes,
            globals,
            slots,
            cells,
            known,
            versions,
            clock: 1,
            has_broken: false,
            exits,
            path,
            carried,
        };
        for (handle, global) in module.global_variables.iter() {
            let shape = machine.shapes[global.ty.index()].clone();
            let pointer = if global.space == AddressSpace::Private {
                let start = machine.start_value(None, global.init, &shape)?;
                let pointer = machine.allocate(&shape, &start);
                if let Some((fields, length, width)) = shape.as_table() {
                    machine.add_table(fields, length, width);
                }
                pointer
            } else {
                let root = machine.graph.add(Op::Global(handle), Scalar::BOOL, &[]);
                let is_constant = !global.space.access().contains(StorageAccess::STORE);
                Value::Pointer(Place::Memory { pointer: root, is_constant, root }, shape)
            };
            machine.globals.push(pointer);
        }
        let argument = |(index, argument): (u32, &naga::FunctionArgument)| {
            let scalar = module.types[argument.ty].inner.scalar().unwrap_or(Scalar::BOOL);
            let whole = machine.graph.add(Op::Argument(index), scalar, &[]);
            machine.unpack(whole, &machine.shapes[argument.ty.index()].clone())
        };
        let arguments = (0..).zip(&kernel.arguments).map(argument).collect();
        machine.call(kernel, arguments).map(|_| machine.graph)
    }

    fn start_value(
        &mut self,
        frame: Option<&Frame>,
        init: Option<Handle<Expression>>,
        shape: &Shape,
    ) -> Outcome<Value> {
        match init {
            Some(init) => self.value(frame, init),
            None => Ok(self.zero(shape)),
        }
    }

    fn call(&mut self, function: &'a Function, arguments: Vec<Value>) -> Outcome<Option<Value>> {
        if let Some(quad) = self.known_quad(function, &arguments) {
            return Ok(Some(quad));
        }
        let (first, no) = (self.slots.len(), self.graph.truth(false));
        self.slots.extend([no, no]);
        let result = function.result.as_ref().map(|result| {
            let shape = self.shapes[result.ty.index()].clone();
            let zero = self.zero(&shape);
            self.allocate(&shape, &zero)
        });
        let mut frame = Frame {
            function,
            arguments,
            locals: Vec::new(),
            values: vec![None; function.expressions.len()],
            result,
            skipping: first,
            returning: first + 1,
            loop_depth: 0,
            is_in_switch: false,
        };
        for (_, local) in function.local_variables.iter() {
            let shape = self.shapes[local.ty.index()].clone();
            let start = self.start_value(Some(&frame), local.init, &shape)?;
            frame.locals.push(if shape.has_array && shape.slots > MOST_ARRAY_SLOTS {
                let root = self.graph.array(Array::Local(local.ty));
                let pointer = Value::Pointer(Place::Memory { pointer: root, is_constant: false, root }, shape);
                self.store(&pointer, &start)?;
                pointer
            } else {
                self.allocate(&shape, &start)
            });
        }
        self.block(&mut frame, &function.body)?;
        let result = match sole_result(function) {
            Some(handle) => self.value(Some(&frame), handle).map(Some),
            None => frame.result.map(|result| self.load(&result)).transpose(),
        };
        self.slots.truncate(first);
        result
    }

    pub fn block(&mut self, frame: &mut Frame<'a>, statements: &'a [Statement]) -> Outcome {
        for (index, statement) in statements.iter().enumerate() {
            let skipping = self.slots[frame.skipping];
            if self.has_broken {
                break;
            } else if self.graph.bits(skipping) != Some(0) {
                let goes_on = self.graph.unary(UnaryOperator::LogicalNot, skipping);
                return self.when(goes_on, &mut |this| {
                    this.slots[frame.skipping] = this.graph.truth(false);
                    this.block(frame, &statements[index..])
                });
            }
            self.statement(frame, statement)?;
        }
        Ok(())
    }

    fn scalar(&mut self, frame: &Frame, handle: Handle<Expression>) -> Outcome<Id> {
        self.value(Some(frame), handle)?.scalar()
    }

    /// A pointer into memory, and its shape. Other invocations may have changed what is there.
    fn shared(&mut self, frame: &Frame, handle: Handle<Expression>) -> Outcome<(Id, Rc<Shape>)> {
        let Value::Pointer(Place::Memory { pointer, root, .. }, shape) = self.value(Some(frame), handle)? else {
            return unsupported("a shared variable that is not in memory");
        };
        self.invalidate(Some(root));
        Ok((pointer, shape))
    }

    fn statement(&mut self, frame: &mut Frame<'a>, statement: &'a Statement) -> Outcome {
        let address = std::ptr::from_ref(statement).addr();
        match *statement {
            Statement::Emit(ref range) => {
                for handle in range.clone() {
                    frame.values[handle.index()] = Some(self.evaluate(Some(frame), handle)?);
                }
            }
            Statement::Block(ref inner) => self.block(frame, inner)?,
            Statement::If { condition, ref accept, ref reject } => {
                let condition = self.scalar(frame, condition)?;
                self.branch(condition, &mut |this, holds| this.block(frame, if holds { accept } else { reject }))?;
            }
            Statement::Switch { selector, ref cases } => {
                let (selector, was_in_switch) = (self.scalar(frame, selector)?, replace(&mut frame.is_in_switch, true));
                self.switch(frame, selector, cases)?;
                frame.is_in_switch = was_in_switch;
            }
            Statement::Loop { ref body, ref continuing, break_if } => {
                self.path.push(address);
                self.enter_loop(frame, &Loop::new(body, continuing, break_if))?;
                self.path.pop();
            }
            Statement::Break if !frame.is_in_switch => self.leave(),
            Statement::Continue => self.slots[frame.skipping] = self.graph.truth(true),
            Statement::Return { value } => {
                if let (Some(value), Some(result)) = (value, &frame.result) {
                    let value = self.value(Some(frame), value)?;
                    self.store(result, &value)?;
                }
                self.slots[if frame.loop_depth > 0 { frame.returning } else { frame.skipping }] =
                    self.graph.truth(true);
                if frame.loop_depth > 0 {
                    self.leave();
                }
            }
            Statement::ControlBarrier(_) | Statement::MemoryBarrier(_) => {
                self.graph.push_barrier(statement);
                self.invalidate(None);
            }
            Statement::Store { pointer, value } => {
                let (pointer, value) = (self.value(Some(frame), pointer)?, self.value(Some(frame), value)?);
                self.store(&pointer, &value)?;
            }
            Statement::Atomic { pointer, fun, value, result }
                if !matches!(fun, AtomicFunction::Exchange { compare: Some(_) }) =>
            {
                let ((pointer, _), value) = (self.shared(frame, pointer)?, self.scalar(frame, value)?);
                let old = self.graph.add(Op::Atomic(fun), self.graph.node(value).scalar, &[pointer, value]);
                if let Some(result) = result {
                    frame.values[result.index()] = Some(Value::Scalar(old));
                }
            }
            Statement::WorkGroupUniformLoad { pointer, result } => {
                let Expression::WorkGroupUniformLoadResult { ty } = frame.function.expressions[result] else {
                    return unsupported(statement);
                };
                let (pointer, shape) = self.shared(frame, pointer)?;
                let scalar = self.module.types[ty].inner.scalar().unwrap_or(Scalar::BOOL);
                let whole = self.graph.add(Op::UniformLoad(ty), scalar, &[pointer]);
                frame.values[result.index()] = Some(self.unpack(whole, &shape));
                self.invalidate(None);
            }
            Statement::Call { function, ref arguments, result } => {
                let arguments = arguments.iter().map(|&own| self.value(Some(frame), own)).collect::<Outcome<_>>()?;
                self.path.push(address);
                let value = self.call(&self.module.functions[function], arguments)?;
                self.path.pop();
                if let Some(result) = result {
                    frame.values[result.index()] = value;
                }
            }
            _ => return unsupported(statement),
        }
        Ok(())
    }

    fn when(&mut self, condition: Id, then: &mut dyn FnMut(&mut Self) -> Outcome) -> Outcome {
        self.branch(condition, &mut |this, holds| if holds { then(this) } else { Ok(()) })
    }

    fn branch(&mut self, condition: Id, arm: &mut dyn FnMut(&mut Self, bool) -> Outcome) -> Outcome {
        if let Some(holds) = self.graph.bits(condition) {
            return arm(self, holds != 0);
        }
        let (end, before) = (self.graph.end(), self.slots.clone());
        let mut run = |this: &mut Self, holds| {
            let scope = this.graph.open();
            arm(this, holds).map(|()| (this.graph.close(scope), take(&mut this.has_broken)))
        };
        let (accept, accept_broke) = run(self, true)?;
        let accepted = replace(&mut self.slots, before);
        let (reject, reject_broke) = run(self, false)?;
        self.has_broken = accept_broke && reject_broke;

        let graph = &mut self.graph;
        let items = || graph.blocks[accept].iter().chain(&graph.blocks[reject]);
        let is_arithmetic = |item: &Item| match *item {
            Item::Node(id) => !graph.node(id).op.is_pinned() && graph.node(id).op != Op::Load(0),
            _ => false,
        };
        let is_speculated = items().count() <= MOST_SPECULATED && items().all(is_arithmetic);
        if is_speculated {
            let items = [accept, reject].map(|block| take(&mut graph.blocks[block]));
            graph.blocks[graph.current].extend(items.into_iter().flatten());
        } else {
            graph.push(Item::If(condition, [accept, reject]));
        }
        let mut merged = FxHashMap::default();
        for (slot, accepted) in self.slots.iter_mut().zip(accepted).filter(|(slot, accepted)| **slot != *accepted) {
            let values = [if accept_broke { *slot } else { accepted }, if reject_broke { accepted } else { *slot }];
            *slot = *merged.entry(values).or_insert_with(|| {
                if values.contains(&IN_MEMORY) {
                    return IN_MEMORY;
                }
                if is_speculated || values.iter().all(|&id| graph.outlives(id, end)) {
                    return graph.select(condition, values[0], values[1]);
                }
                let variable = graph.variable(values[0]);
                for (block, id, broke) in [(accept, values[0], accept_broke), (reject, values[1], reject_broke)] {
                    graph.blocks[block].extend((!broke).then_some(Item::Assign(variable, id)));
                }
                graph.read(variable)
            });
        }
        Ok(())
    }

    /// A case with several values comes as several cases, of which the last has the body.
    fn switch(&mut self, frame: &mut Frame<'a>, selector: Id, cases: &'a [SwitchCase]) -> Outcome {
        let Some(last) = cases.iter().position(|case| !case.fall_through) else { return Ok(()) };
        let (own, rest) = cases.split_at(last + 1);
        let mut is_chosen = self.graph.truth(false);
        for case in own {
            let is_it = match case.value {
                SwitchValue::U32(value) => {
                    let value = self.graph.constant(Scalar::U32, value.into());
                    self.graph.binary(BinaryOperator::Equal, selector, value)
                }
                SwitchValue::Default if rest.is_empty() => self.graph.truth(true),
                other => return unsupported(other),
            };
            is_chosen = self.graph.binary(BinaryOperator::LogicalOr, is_chosen, is_it);
        }
        self.branch(is_chosen, &mut |this, holds| {
            if holds { this.block(frame, &own[last].body) } else { this.switch(frame, selector, rest) }
        })
    }

    fn leave(&mut self) {
        self.exits.push((self.graph.current, self.slots.clone()));
        self.graph.push(Item::Break);
        self.has_broken = true;
    }

    fn leave_if(&mut self, condition: Id) -> Outcome {
        self.when(condition, &mut |this| {
            this.leave();
            Ok(())
        })
    }

    pub fn passes_test(&mut self, frame: &mut Frame<'a>, parts: &Loop<'a>) -> Outcome<Id> {
        let Some((head, condition)) = parts.test else { return Ok(self.graph.truth(true)) };
        self.block(frame, head)?;
        self.scalar(frame, condition)
    }

    fn enter_loop(&mut self, frame: &mut Frame<'a>, parts: &Loop<'a>) -> Outcome {
        self.unroll(frame, parts)?;
        let (enters, was_in_switch) = (self.passes_test(frame, parts)?, take(&mut frame.is_in_switch));
        frame.loop_depth += 1;
        self.when(enters, &mut |this| this.repeat(frame, parts))?;
        (frame.loop_depth, frame.is_in_switch) = (frame.loop_depth - 1, was_in_switch);
        if frame.loop_depth > 0 {
            return self.leave_if(self.slots[frame.returning]);
        }
        self.slots[frame.skipping] = self.slots[frame.returning];
        Ok(())
    }

    fn iteration(&mut self, frame: &mut Frame<'a>, parts: &Loop<'a>) -> Outcome {
        self.block(frame, parts.body)?;
        self.slots[frame.skipping] = self.graph.truth(false);
        self.block(frame, parts.continuing)?;
        if self.has_broken {
            return Ok(());
        }
        let leaves = match parts.break_if {
            Some(condition) => self.scalar(frame, condition)?,
            None => self.passes_test(frame, parts).map(|passes| self.graph.unary(UnaryOperator::LogicalNot, passes))?,
        };
        self.leave_if(leaves)
    }

    /// It takes a slot to be unchanged by the loop until a run of the body shows otherwise, and then starts again.
    fn repeat(&mut self, frame: &mut Frame<'a>, parts: &Loop<'a>) -> Outcome {
        let (end, mut before, outer_exits) = (self.graph.end(), self.slots.clone(), take(&mut self.exits));
        let [mut carried, mut spilled] = self.carried.remove(&self.path).unwrap_or_default();
        let (body, variables) = loop {
            spilled.iter().for_each(|&slot| before[slot] = IN_MEMORY);
            carried.retain(|&slot| before[slot] != IN_MEMORY);
            self.slots.copy_from_slice(&before);
            let known = carried.len() + spilled.len();
            let variables = Vec::from_iter(carried.iter().map(|&slot| (slot, self.graph.variable(before[slot]))));
            let scope = self.graph.open();
            self.invalidate(None);
            for &(slot, variable) in &variables {
                self.slots[slot] = self.graph.read(variable);
            }
            let at_head = self.slots.clone();
            self.iteration(frame, parts)?;
            let goes_round = !take(&mut self.has_broken);
            if goes_round {
                variables
                    .iter()
                    .for_each(|&(slot, variable)| self.graph.push(Item::Assign(variable, self.slots[slot])));
                for (slot, (&old, &new)) in at_head.iter().zip(&self.slots).enumerate() {
                    if old != new && old != IN_MEMORY {
                        if new == IN_MEMORY { &mut spilled } else { &mut carried }.insert(slot);
                    }
                }
            }
            let body = self.graph.close(scope);
            if carried.len() + spilled.len() == known {
                break (body, variables);
            }
            self.exits.clear();
        };
        self.carried.insert(self.path.clone(), [carried, spilled]);
        let (graph, exits) = (&mut self.graph, replace(&mut self.exits, outer_exits));
        variables.into_iter().for_each(|(slot, variable)| graph.push(Item::Assign(variable, before[slot])));
        graph.push(Item::Loop(body));
        let Some((_, first)) = exits.first() else { return unsupported("an endless loop") };
        for (slot, id) in self.slots.iter_mut().enumerate() {
            *id = first[slot];
            if before[slot] == IN_MEMORY || exits.iter().any(|(_, slots)| slots[slot] == IN_MEMORY) {
                *id = IN_MEMORY;
            } else if !graph.outlives(*id, end) || exits.iter().any(|(_, slots)| slots[slot] != *id) {
                let variable = graph.variable(*id);
                for (block, slots) in &exits {
                    let items = &mut graph.blocks[*block];
                    items.insert(items.len() - 1, Item::Assign(variable, slots[slot]));
                }
                *id = graph.read(variable);
            }
        }
        Ok(())
    }
}
