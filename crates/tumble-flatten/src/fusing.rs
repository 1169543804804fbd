//! Fuses products with the sums that take them.
//!
//! A fused sum rounds once, so fusing shows in the result. What is fused therefore follows from the source text alone,
//! and never from what has been folded away. Code that is compiled in, but not run, then changes no bit.
//!
//! A product stays fusable through `let`, arguments, and the result of a function without branches. A variable or a
//! `select` rounds it, even one that folds away.

use crate::Outcome;
use crate::graph::{Graph, Id};
use crate::memory::Value;
use naga::BinaryOperator::{self, Add, Multiply, Subtract};
use naga::{Expression, Function, Handle, MathFunction, Scalar, Statement, UnaryOperator};

/// What a function returns, if it has no branch or loop.
pub fn sole_result(function: &Function) -> Option<Handle<Expression>> {
    let [head @ .., Statement::Return { value }] = &function.body[..] else { return None };
    value.filter(|_| head.iter().all(|own| matches!(own, Statement::Emit(_) | Statement::Call { .. })))
}

impl Graph {
    /// Of two scalars. If both are products, a sum fuses the second.
    pub fn fusing(&mut self, op: BinaryOperator, a: &Value, b: &Value) -> Outcome<Value> {
        let (left, right) = (a.scalar()?, b.scalar()?);
        // Where a factor is 0 or 1, or the other term is 0, fusing changes nothing and would hide a fold.
        let is_exact = |this: &Self, factors: [Id; 2], rest| {
            this.is(rest, 0) || factors.iter().any(|&factor| this.is(factor, 0) || this.is(factor, 1))
        };
        let (mut given, negated) = match (op, a, b) {
            (Multiply, ..) if self.node(left).scalar == Scalar::F32 => {
                return Ok(Value::Product(self.binary(op, left, right), [left, right]));
            }
            (Add | Subtract, _, &Value::Product(_, [x, y])) => ([x, y, left], 0),
            (Add | Subtract, &Value::Product(_, [x, y]), _) => ([x, y, right], 2),
            _ => return Ok(Value::Scalar(self.binary(op, left, right))),
        };
        if is_exact(self, [given[0], given[1]], given[2]) {
            return Ok(Value::Scalar(self.binary(op, left, right)));
        }
        if op == Subtract {
            given[negated] = self.unary(UnaryOperator::Negate, given[negated]);
        }
        Ok(Value::Scalar(self.math(MathFunction::Fma, &given)))
    }

    pub fn dot(&mut self, a: &[Id], b: &[Id]) -> Id {
        let zero = self.constant(self.node(a[0]).scalar, 0);
        a.iter().zip(b).fold(zero, |sum, (&a, &b)| {
            if self.node(a).scalar == Scalar::F32 {
                return self.math(MathFunction::Fma, &[a, b, sum]);
            }
            let product = self.binary(Multiply, a, b);
            self.binary(Add, sum, product)
        })
    }
}
