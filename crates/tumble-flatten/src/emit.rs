//! Writes a pruned graph as a module.

use crate::graph::{Array, Graph, Id, Item, Op};
use crate::prune::Schedule;
use naga::{ArraySize, Module, Range, Scalar, Span, Statement, Type, TypeInner};
use naga::{Block, EntryPoint, Expression, Function, Handle, Literal, LocalVariable};

const NOWHERE: Span = Span::UNDEFINED;
/// A column between these lengths is padded to the second. Lavapipe treats an array of up to 32 floats differently, and
/// LLVM can take many minutes over a kernel that has 160 such columns of 24 or more.
const SHORT_COLUMN: u32 = 12;
const LONG_COLUMN: u32 = 33;

struct Writer<'a> {
    graph: &'a Graph,
    schedule: &'a Schedule,
    module: Module,
    function: Function,
    handles: Vec<Option<Handle<Expression>>>,
    variables: Vec<Option<Handle<Expression>>>,
}

pub fn module(source: &Module, entry: &EntryPoint, graph: &Graph, schedule: &Schedule) -> Module {
    let module = Module {
        types: source.types.clone(),
        constants: source.constants.clone(),
        global_variables: source.global_variables.clone(),
        global_expressions: source.global_expressions.clone(),
        ..Module::default()
    };
    let function = Function { arguments: entry.function.arguments.clone(), ..Function::default() };
    let (handles, variables) = (vec![None; graph.nodes.len()], vec![None; graph.variables.len()]);
    let mut writer = Writer { graph, schedule, module, function, handles, variables };
    writer.function.body = writer.block(0);
    writer.module.entry_points.push(EntryPoint { function: writer.function, ..entry.clone() });
    writer.module
}

impl Writer<'_> {
    fn ty(&mut self, inner: TypeInner) -> Handle<Type> {
        self.module.types.insert(Type { name: None, inner }, NOWHERE)
    }

    fn local(&mut self, ty: Handle<Type>) -> Expression {
        Expression::LocalVariable(
            self.function.local_variables.append(LocalVariable { name: None, ty, init: None }, NOWHERE),
        )
    }

    fn append(&mut self, expression: Expression, out: &mut Block) -> Handle<Expression> {
        let is_result =
            matches!(expression, Expression::AtomicResult { .. } | Expression::WorkGroupUniformLoadResult { .. });
        let is_emitted = !expression.needs_pre_emit() && !is_result;
        let handle = self.function.expressions.append(expression, NOWHERE);
        if is_emitted {
            out.push(Statement::Emit(Range::new_from_bounds(handle, handle)), NOWHERE);
        }
        handle
    }

    fn variable(&mut self, variable: usize, out: &mut Block) -> Handle<Expression> {
        let handle = self.variables[variable].unwrap_or_else(|| {
            let ty = self.ty(TypeInner::Scalar(self.graph.variables[variable]));
            let local = self.local(ty);
            self.append(local, out)
        });
        *self.variables[variable].insert(handle)
    }

    /// The type of a node's last operand, if that is a constant which needs a `let`. A browser works out what could not be
    /// folded here, such as 0 / 0 on a path that is never taken, and refuses the module for it.
    fn constant_to_name(&self, id: Id) -> Option<Scalar> {
        let (node, is_constant) = (self.graph.node(id), |own: &Id| self.graph.bits(*own).is_some());
        let is_judged = match node.op {
            Op::Math(naga::MathFunction::Clamp) => node.operands()[1..].iter().all(is_constant),
            Op::Binary(_) | Op::Math(_) | Op::Convert | Op::Bitcast => node.operands().iter().all(is_constant),
            _ => false,
        };
        node.operands().last().filter(|_| is_judged).map(|&last| self.graph.node(last).scalar)
    }

    fn expression(&mut self, id: Id, out: &mut Block) -> Expression {
        let node = self.graph.node(id);
        let mut given = Vec::from_iter(node.operands().iter().map(|&operand| self.handle(operand, out)));
        if let Some((last, Scalar { kind, width })) = given.last_mut().zip(self.constant_to_name(id)) {
            *last = self.append(Expression::As { expr: *last, kind, convert: Some(width) }, out);
            self.function.named_expressions.insert(*last, "constant".into());
        }
        match node.op {
            Op::Constant(bits) => Expression::Literal(match node.scalar {
                Scalar::F32 => Literal::F32(f32::from_bits(bits as u32)),
                Scalar::U32 => Literal::U32(bits as u32),
                Scalar::I32 => Literal::I32(bits as i32),
                Scalar::U64 => Literal::U64(bits),
                _ => Literal::Bool(bits != 0),
            }),
            Op::Argument(index) => Expression::FunctionArgument(index),
            Op::Global(global) => Expression::GlobalVariable(global),
            Op::Array(index) => {
                let ty = match self.graph.arrays[index] {
                    Array::Local(ty) => ty,
                    Array::Column(length) => {
                        let length = if length > SHORT_COLUMN { length.max(LONG_COLUMN) } else { length };
                        let size = length.try_into().map_or(ArraySize::Dynamic, ArraySize::Constant);
                        let base = self.ty(TypeInner::Scalar(Scalar::F32));
                        self.ty(TypeInner::Array { base, size, stride: 4 })
                    }
                };
                self.local(ty)
            }
            Op::Part(index) => Expression::AccessIndex { base: given[0], index },
            Op::Index => Expression::Access { base: given[0], index: given[1] },
            Op::Vector(size) => {
                Expression::Compose { ty: self.ty(TypeInner::Vector { size, scalar: node.scalar }), components: given }
            }
            Op::Load(_) => Expression::Load { pointer: given[0] },
            Op::Texel => Expression::ImageLoad {
                image: given[0],
                coordinate: given[1],
                array_index: None,
                sample: None,
                level: Some(given[2]),
            },
            Op::Read(variable) => Expression::Load { pointer: self.variable(variable, out) },
            Op::Atomic(_) => {
                Expression::AtomicResult { ty: self.ty(TypeInner::Scalar(node.scalar)), comparison: false }
            }
            Op::UniformLoad(ty) => Expression::WorkGroupUniformLoadResult { ty },
            Op::Unary(op) => Expression::Unary { op, expr: given[0] },
            Op::Binary(op) => Expression::Binary { op, left: given[0], right: given[1] },
            Op::Select => Expression::Select { condition: given[0], accept: given[1], reject: given[2] },
            Op::Math(fun) => Expression::Math {
                fun,
                arg: given[0],
                arg1: given.get(1).copied(),
                arg2: given.get(2).copied(),
                arg3: None,
            },
            Op::Convert | Op::Bitcast => {
                let convert = (node.op == Op::Convert).then_some(node.scalar.width);
                Expression::As { expr: given[0], kind: node.scalar.kind, convert }
            }
        }
    }

    /// Writes the node, unless that has been done.
    fn handle(&mut self, id: Id, out: &mut Block) -> Handle<Expression> {
        if let Some(known) = self.handles[id as usize] {
            return known;
        }
        let expression = self.expression(id, out);
        let (result, node) = (self.append(expression, out), self.graph.node(id));
        let effect = match (node.op, node.operands()) {
            (Op::Atomic(fun), &[pointer, value]) => {
                let [pointer, value] = [pointer, value].map(|id| self.handle(id, out));
                Some(Statement::Atomic { pointer, fun, value, result: Some(result) })
            }
            (Op::UniformLoad(_), &[pointer]) => {
                Some(Statement::WorkGroupUniformLoad { pointer: self.handle(pointer, out), result })
            }
            _ => None,
        };
        out.extend(effect.map(|statement| (statement, NOWHERE)));
        *self.handles[id as usize].insert(result)
    }

    fn node(&mut self, id: Id, block: usize, out: &mut Block) {
        if self.schedule.uses[id as usize] > 0 && self.schedule.homes[id as usize] == block {
            self.handle(id, out);
        }
    }

    fn block(&mut self, block: usize) -> Block {
        let (graph, schedule, mut out) = (self.graph, self.schedule, Block::new());
        if !schedule.live_blocks[block] {
            return out;
        }
        schedule.arrivals[block].iter().for_each(|&id| self.node(id, block, &mut out));
        for item in &graph.blocks[block] {
            let statement = match *item {
                Item::Node(id) => {
                    self.node(id, block, &mut out);
                    continue;
                }
                Item::Assign(variable, id) if schedule.live_variables[variable] => {
                    Statement::Store { pointer: self.variable(variable, &mut out), value: self.handle(id, &mut out) }
                }
                Item::Store { pointer, value } if schedule.keeps_store(graph, pointer) => {
                    Statement::Store { pointer: self.handle(pointer, &mut out), value: self.handle(value, &mut out) }
                }
                Item::Barrier(ref statement) => statement.clone(),
                Item::If(condition, arms) if arms.iter().any(|&arm| schedule.live_blocks[arm]) => {
                    let condition = self.handle(condition, &mut out);
                    let [accept, reject] = arms.map(|arm| self.block(arm));
                    Statement::If { condition, accept, reject }
                }
                Item::Loop(body) if schedule.live_blocks[body] => {
                    Statement::Loop { body: self.block(body), continuing: Block::new(), break_if: None }
                }
                Item::Break => Statement::Break,
                _ => continue,
            };
            out.push(statement, NOWHERE);
        }
        out
    }
}
