//! Fuses products with the sums that take them.
//!
//! A fused sum rounds once, so fusing shows in the result. What is fused therefore follows from the source text alone,
//! and never from what has been folded away. Code that is compiled in, but not run, then changes no bit.
//!
//! A product stays fusable through `let`, arguments, and the result of a function without branches. A variable or a
//! `select` rounds it, even one that folds away.
//!
//! Mesa also turns `a * b + a * c` into `a * (b + c)`, and folding can bring two such products together. So one of them gets a
//! copy of `a` that Mesa does not recognise.

use crate::Outcome;
use crate::graph::{Graph, Id, Op};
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

    fn unsigned(&self, id: Id) -> Id {
        if self.node(id).op == Op::Unary(UnaryOperator::Negate) { self.node(id).operands()[0] } else { id }
    }

    fn factors(&self, id: Id) -> Option<[Id; 2]> {
        let node = self.node(self.unsigned(id));
        (node.op == Op::Binary(Multiply)).then(|| [0, 1].map(|place| node.operands()[place]))
    }

    /// The factor, disguised if `term` is a product that has it too.
    pub fn unshared(&mut self, factor: Id, term: Id) -> Id {
        let is_shared =
            self.factors(term).is_some_and(|own| own.map(|id| self.unsigned(id)).contains(&self.unsigned(factor)));
        if !is_shared || self.bits(factor).is_some() {
            return factor;
        }
        // naga prints `f32::MIN` as a number that is out of range for a browser.
        let lowest = self.constant(Scalar::F32, (-3.4e38f32).to_bits().into());
        self.math(MathFunction::Max, &[factor, lowest])
    }

    /// A term of a sum, with no factor that the `other` term has.
    pub fn apart_from(&mut self, term: Id, other: Id) -> Id {
        let Some(factors) = self.factors(term) else { return term };
        let [a, b] = factors.map(|factor| self.unshared(factor, other));
        let product = self.binary(Multiply, a, b);
        if self.unsigned(term) == term { product } else { self.unary(UnaryOperator::Negate, product) }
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
