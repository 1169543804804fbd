//! Expressions, as operations on scalars.

use crate::control::{Frame, Machine};
use crate::graph::{Graph, Id, Op};
use crate::memory::Value;
use crate::{Outcome, unsupported};
use naga::{BinaryOperator, Expression, Handle, Literal, MathFunction, RelationalFunction, Scalar, VectorSize};

fn is_matrix(value: &Value) -> bool {
    value.parts().first().is_some_and(|column| !column.parts().is_empty())
}

fn transpose(matrix: &Value) -> Value {
    let row = |index: usize| Value::from_iter(matrix.parts().iter().map(|column| column.parts()[index].clone()));
    (0..matrix.parts()[0].parts().len()).map(row).collect()
}

/// The components of a vector that is made of scalars and shorter vectors.
fn spliced(value: &Value) -> Value {
    let components = |part| if Value::parts(part).is_empty() { std::slice::from_ref(part) } else { part.parts() };
    value.parts().iter().flat_map(components).cloned().collect()
}

impl Machine<'_> {
    /// Applies an operation to the like components of values. A scalar stands for all of them.
    pub fn each(&mut self, values: &[&Value], apply: &dyn Fn(&mut Graph, &[Id]) -> Id) -> Outcome<Value> {
        let count = values.iter().map(|value| value.parts().len()).max().unwrap_or(0);
        if count == 0 {
            let mut ids = [0; 3];
            for (id, value) in ids.iter_mut().zip(values) {
                *id = value.scalar()?;
            }
            return Ok(Value::Scalar(apply(&mut self.graph, &ids[..values.len()])));
        }
        let component = |index| {
            let mut parts = [values[0]; 3];
            for (part, &value) in parts.iter_mut().zip(values) {
                *part = value.parts().get(index).unwrap_or(value);
            }
            self.each(&parts[..values.len()], apply)
        };
        (0..count).map(component).collect()
    }

    fn binary(&mut self, op: BinaryOperator, a: &Value, b: &Value) -> Outcome<Value> {
        let count = a.parts().len().max(b.parts().len());
        if count == 0 {
            return self.graph.fusing(op, a, b);
        }
        (0..count).map(|at| self.binary(op, a.parts().get(at).unwrap_or(a), b.parts().get(at).unwrap_or(b))).collect()
    }

    fn times_columns(&mut self, vector: &Value, matrix: &Value) -> Value {
        let vector = vector.scalars();
        matrix.parts().iter().map(|column| self.graph.dot(&vector, &column.scalars())).collect()
    }

    fn product(&mut self, a: &Value, b: &Value) -> Outcome<Value> {
        Ok(match (is_matrix(a) && !b.parts().is_empty(), is_matrix(b) && !a.parts().is_empty()) {
            (true, true) => {
                let rows = transpose(a);
                b.parts().iter().map(|column| self.times_columns(column, &rows)).collect()
            }
            (true, false) => self.times_columns(b, &transpose(a)),
            (false, true) => self.times_columns(a, b),
            (false, false) => self.binary(BinaryOperator::Multiply, a, b)?,
        })
    }

    fn length(&mut self, value: &Value) -> Value {
        let ids = value.scalars();
        if let [only] = ids[..] {
            return Value::Scalar(self.graph.math(MathFunction::Abs, &[only]));
        }
        let square = self.graph.dot(&ids, &ids);
        Value::Scalar(self.graph.math(MathFunction::Sqrt, &[square]))
    }

    fn math(&mut self, function: MathFunction, given: &[&Value]) -> Outcome<Value> {
        use MathFunction::*;
        Ok(match (function, given) {
            (Dot, [a, b]) => Value::Scalar(self.graph.dot(&a.scalars(), &b.scalars())),
            (Cross, [a, b]) => {
                let turned =
                    |value: &Value, by: usize| Value::from_iter((by..by + 3).map(|at| value.parts()[at % 3].clone()));
                let first = self.product(&turned(a, 1), &turned(b, 2))?;
                let second = self.product(&turned(a, 2), &turned(b, 1))?;
                self.binary(BinaryOperator::Subtract, &first, &second)?
            }
            (Length, [a]) => self.length(a),
            (Distance, [a, b]) => {
                let offset = self.binary(BinaryOperator::Subtract, a, b)?;
                self.length(&offset)
            }
            (Normalize, [a]) => {
                let length = self.length(a);
                self.binary(BinaryOperator::Divide, a, &length)?
            }
            (Transpose, [a]) => transpose(a),
            (Pack2x16snorm, [a]) => {
                let whole = self.graph.add(Op::Vector(VectorSize::Bi), Scalar::F32, &a.scalars());
                Value::Scalar(self.graph.add(Op::Math(function), Scalar::U32, &[whole]))
            }
            (Unpack2x16snorm, [a]) => {
                let whole = self.graph.add(Op::Math(function), Scalar::F32, &[a.scalar()?]);
                (0..2).map(|index| self.graph.add(Op::Part(index), Scalar::F32, &[whole])).collect()
            }
            (Abs | Min | Max | Clamp | Saturate | Sign | Step | Mix | Fma | Floor | Ceil | Round | Fract, _)
            | (Sqrt | InverseSqrt | Exp | Exp2 | Log | Log2 | Pow | Sin | Cos | Tan | Asin | Acos | Atan | Atan2, _)
            | (CountOneBits | CountTrailingZeros | FirstLeadingBit | FirstTrailingBit, _) => {
                self.each(given, &|graph, ids| graph.math(function, ids))?
            }
            _ => return unsupported(function),
        })
    }

    /// Of an expression of the frame's function, or of the module's own if there is no frame.
    pub fn value(&mut self, frame: Option<&Frame>, handle: Handle<Expression>) -> Outcome<Value> {
        match frame.and_then(|frame| frame.values[handle.index()].as_ref()) {
            Some(known) => Ok(known.clone()),
            None => self.evaluate(frame, handle),
        }
    }

    pub fn evaluate(&mut self, frame: Option<&Frame>, handle: Handle<Expression>) -> Outcome<Value> {
        let module = self.module;
        let expression = &frame.map_or(&module.global_expressions, |frame| &frame.function.expressions)[handle];
        Ok(match (expression, frame) {
            (&Expression::Literal(literal), _) => Value::Scalar(match literal {
                Literal::F32(value) => self.graph.constant(Scalar::F32, value.to_bits().into()),
                Literal::U32(value) => self.graph.constant(Scalar::U32, value.into()),
                Literal::I32(value) => self.graph.constant(Scalar::I32, value.cast_unsigned().into()),
                Literal::U64(value) => self.graph.constant(Scalar::U64, value),
                Literal::Bool(value) => self.graph.truth(value),
                _ => return unsupported(literal),
            }),
            (&Expression::Constant(constant), _) => self.evaluate(None, module.constants[constant].init)?,
            (&Expression::ZeroValue(ty), _) => self.zero(&self.shapes[ty.index()].clone()),
            (&Expression::FunctionArgument(index), Some(frame)) => frame.arguments[index as usize].clone(),
            (&Expression::LocalVariable(local), Some(frame)) => frame.locals[local.index()].clone(),
            (&Expression::GlobalVariable(global), _) => self.globals[global.index()].clone(),
            (Expression::Compose { ty, components }, _) => {
                let parts: Outcome<Value> = components.iter().map(|&part| self.value(frame, part)).collect();
                if self.shapes[ty.index()].is_vector() { spliced(&parts?) } else { parts? }
            }
            (&Expression::Access { base, index }, _) => {
                let (base, index) = (self.value(frame, base)?, self.value(frame, index)?);
                self.index(&base, index.scalar()?)?
            }
            (&Expression::AccessIndex { base, index }, _) => {
                let base = self.value(frame, base)?;
                self.part(&base, index)
            }
            (&Expression::Splat { size, value }, _) => {
                std::iter::repeat_n(self.value(frame, value)?, size as usize).collect()
            }
            (&Expression::Swizzle { size, vector, pattern }, _) => {
                let vector = self.value(frame, vector)?;
                pattern[..size as usize].iter().map(|&index| vector.parts()[index as usize].clone()).collect()
            }
            (&Expression::Load { pointer }, _) => {
                let pointer = self.value(frame, pointer)?;
                self.load(&pointer)?
            }
            (
                &Expression::ImageLoad { image, coordinate, array_index: None, sample: None, level: Some(level) },
                Some(own),
            ) => {
                let Expression::GlobalVariable(global) = own.function.expressions[image] else {
                    return unsupported(expression);
                };
                let (coordinate, level) =
                    (self.value(frame, coordinate)?.scalars(), self.value(frame, level)?.scalar()?);
                let image = self.graph.add(Op::Global(global), Scalar::BOOL, &[]);
                let coordinate = self.graph.add(Op::Vector(naga::VectorSize::Bi), Scalar::U32, &coordinate);
                let texel = self.graph.add(Op::Texel, Scalar::U32, &[image, coordinate, level]);
                (0..4).map(|part| self.graph.add(Op::Part(part), Scalar::U32, &[texel])).collect()
            }
            (&Expression::Unary { op, expr }, _) => {
                let operand = self.value(frame, expr)?;
                self.each(&[&operand], &|graph, ids| graph.unary(op, ids[0]))?
            }
            (&Expression::Binary { op, left, right }, _) => {
                let (a, b) = (self.value(frame, left)?, self.value(frame, right)?);
                if op == BinaryOperator::Multiply { self.product(&a, &b)? } else { self.binary(op, &a, &b)? }
            }
            (&Expression::Select { condition, accept, reject }, _) => {
                let given = [self.value(frame, condition)?, self.value(frame, accept)?, self.value(frame, reject)?];
                self.each(&given.each_ref(), &|graph, ids| graph.select(ids[0], ids[1], ids[2]))?
            }
            (
                &Expression::Relational { fun: fun @ (RelationalFunction::All | RelationalFunction::Any), argument },
                _,
            ) => {
                let is_all = fun == RelationalFunction::All;
                let op = if is_all { BinaryOperator::LogicalAnd } else { BinaryOperator::LogicalOr };
                let (ids, start) = (self.value(frame, argument)?.scalars(), self.graph.truth(is_all));
                Value::Scalar(ids.into_iter().fold(start, |so_far, id| self.graph.binary(op, so_far, id)))
            }
            (&Expression::Math { fun, arg, arg1, arg2, arg3: None }, _) => {
                let given = [Some(arg), arg1, arg2].into_iter().flatten().map(|own| self.value(frame, own));
                let given = given.collect::<Outcome<Vec<_>>>()?;
                self.math(fun, &Vec::from_iter(&given))?
            }
            (&Expression::As { expr, kind, convert }, _) => {
                let operand = self.value(frame, expr)?;
                self.each(&[&operand], &|graph, ids| match convert {
                    Some(width) => graph.convert(ids[0], Scalar { kind, width }),
                    None => graph.bitcast(ids[0], kind),
                })?
            }
            _ => return unsupported(expression),
        })
    }
}
