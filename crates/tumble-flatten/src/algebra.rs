//! Operations on scalars, folded where their operands allow it. As in the drivers, zero times anything is zero.

use crate::graph::{Graph, Id, Op};
use naga::BinaryOperator::{self, *};
use naga::{MathFunction, Scalar, ScalarKind, UnaryOperator};

fn compare<T: PartialOrd>(op: BinaryOperator, a: T, b: T) -> Option<bool> {
    Some(match op {
        Equal => a == b,
        NotEqual => a != b,
        Less => a < b,
        LessEqual => a <= b,
        Greater => a > b,
        GreaterEqual => a >= b,
        _ => return None,
    })
}

/// naga takes no literal that is not finite.
fn float_bits(value: f32) -> Option<u64> {
    value.is_finite().then(|| value.to_bits().into())
}

fn float(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

fn fold(op: BinaryOperator, scalar: Scalar, a: u64, b: u64) -> Option<u64> {
    match scalar {
        Scalar::F32 => match (op, float(a), float(b)) {
            (Add, a, b) => float_bits(a + b),
            (Subtract, a, b) => float_bits(a - b),
            (Multiply, a, b) => float_bits(a * b),
            (Divide, a, b) => float_bits(a / b),
            (_, a, b) => compare(op, a, b).map(u64::from),
        },
        Scalar::U32 | Scalar::BOOL => match (op, a as u32, b as u32) {
            (Add, a, b) => Some(a.wrapping_add(b)),
            (Subtract, a, b) => Some(a.wrapping_sub(b)),
            (Multiply, a, b) => Some(a.wrapping_mul(b)),
            (Divide, a, b) => a.checked_div(b),
            (Modulo, a, b) => a.checked_rem(b),
            (And | LogicalAnd, a, b) => Some(a & b),
            (InclusiveOr | LogicalOr, a, b) => Some(a | b),
            (ExclusiveOr, a, b) => Some(a ^ b),
            (ShiftLeft, a, b) => Some(a.wrapping_shl(b)),
            (ShiftRight, a, b) => Some(a.wrapping_shr(b)),
            (_, a, b) => compare(op, a, b).map(u32::from),
        }
        .map(u64::from),
        Scalar::I32 => compare(op, a as i32, b as i32).map(u64::from),
        _ => None,
    }
}

impl Graph {
    pub fn constant(&mut self, scalar: Scalar, bits: u64) -> Id {
        self.add(Op::Constant(bits), scalar, &[])
    }

    pub fn truth(&mut self, value: bool) -> Id {
        self.constant(Scalar::BOOL, value.into())
    }

    pub fn bits(&self, id: Id) -> Option<u64> {
        if let Op::Constant(bits) = self.node(id).op { Some(bits) } else { None }
    }

    /// Whether it is the constant 0 or 1 of its own type.
    pub fn is(&self, id: Id, number: u8) -> bool {
        let is_float = self.node(id).scalar == Scalar::F32;
        self.bits(id)
            .is_some_and(|bits| if is_float { float(bits) == f32::from(number) } else { bits == number.into() })
    }

    pub fn unary(&mut self, op: UnaryOperator, a: Id) -> Id {
        let node = self.node(a);
        match (op, node.op, node.scalar) {
            (_, Op::Unary(inner), _) if inner == op => node.operands()[0],
            (UnaryOperator::Negate, Op::Constant(bits), Scalar::F32) => self.constant(Scalar::F32, bits ^ 1 << 31),
            (UnaryOperator::LogicalNot, Op::Constant(bits), _) => self.truth(bits == 0),
            (UnaryOperator::BitwiseNot, Op::Constant(bits), Scalar::U32) => {
                self.constant(Scalar::U32, (!(bits as u32)).into())
            }
            _ => self.add(Op::Unary(op), node.scalar, &[a]),
        }
    }

    pub fn binary(&mut self, op: BinaryOperator, a: Id, b: Id) -> Id {
        let given = self.node(a).scalar;
        let scalar = if compare(op, 0, 0).is_some() { Scalar::BOOL } else { given };
        if let Some(bits) = self.bits(a).zip(self.bits(b)).and_then(|(a, b)| fold(op, given, a, b)) {
            return self.constant(scalar, bits);
        }
        for (fixed, other) in [(a, b), (b, a)] {
            let (is_zero, is_one) = (self.is(fixed, 0), self.is(fixed, 1));
            let is_true = is_one && given == Scalar::BOOL;
            match op {
                Add | InclusiveOr | LogicalOr | ExclusiveOr if is_zero => return other,
                Multiply | And | LogicalAnd if is_zero => return fixed,
                Multiply if is_one => return other,
                And | LogicalAnd if is_true => return other,
                InclusiveOr | LogicalOr if is_true => return fixed,
                _ => {}
            }
        }
        match op {
            Subtract | ShiftLeft | ShiftRight if self.is(b, 0) => a,
            Subtract if self.is(a, 0) && given == Scalar::F32 => self.unary(UnaryOperator::Negate, b),
            Divide if self.is(b, 1) => a,
            Modulo if self.is(b, 1) && given == Scalar::U32 => self.constant(scalar, 0),
            Less if self.is(b, 0) && given == Scalar::U32 => self.truth(false),
            Add | Subtract if given == Scalar::F32 => {
                let b = self.apart_from(b, a);
                self.add(Op::Binary(op), scalar, &[a, b])
            }
            _ => self.add(Op::Binary(op), scalar, &[a, b]),
        }
    }

    pub fn select(&mut self, condition: Id, accept: Id, reject: Id) -> Id {
        let scalar = self.node(accept).scalar;
        match (self.bits(condition), self.bits(accept).zip(self.bits(reject)).filter(|_| scalar == Scalar::BOOL)) {
            _ if accept == reject => accept,
            (Some(holds), _) => [reject, accept][holds as usize],
            (_, Some((1, 0))) => condition,
            (_, Some((0, 1))) => self.unary(UnaryOperator::LogicalNot, condition),
            _ => self.add(Op::Select, scalar, &[condition, accept, reject]),
        }
    }

    pub fn math(&mut self, function: MathFunction, operands: &[Id]) -> Id {
        if let (MathFunction::Fma, &[a, b, c]) = (function, operands)
            && (self.is(c, 0) || [a, b].iter().any(|&factor| self.is(factor, 0) || self.is(factor, 1)))
        {
            let product = self.binary(Multiply, a, b);
            return self.binary(Add, product, c);
        }
        if let (MathFunction::Fma, &[a, b, c]) = (function, operands) {
            let [a, b] = [a, b].map(|factor| self.unshared(factor, c));
            return self.add(Op::Math(function), Scalar::F32, &[a, b, c]);
        }
        self.add(Op::Math(function), self.node(operands[0]).scalar, operands)
    }

    pub fn convert(&mut self, a: Id, to: Scalar) -> Id {
        match (self.bits(a), self.node(a).scalar, to) {
            (_, from, _) if from == to => a,
            (Some(bits), Scalar::BOOL | Scalar::U32, Scalar::F32) => self.constant(to, (bits as f32).to_bits().into()),
            (Some(bits), Scalar::BOOL | Scalar::U32, Scalar::U32 | Scalar::U64) => self.constant(to, bits),
            _ => self.add(Op::Convert, to, &[a]),
        }
    }

    pub fn bitcast(&mut self, a: Id, kind: ScalarKind) -> Id {
        let node = self.node(a);
        let to = Scalar { kind, ..node.scalar };
        match node.op {
            _ if node.scalar == to => a,
            Op::Bitcast => self.bitcast(node.operands()[0], kind),
            Op::Constant(bits) if to != Scalar::F32 || float(bits).is_finite() => self.constant(to, bits),
            _ => self.add(Op::Bitcast, to, &[a]),
        }
    }
}
