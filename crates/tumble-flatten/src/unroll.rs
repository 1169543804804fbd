//! The two functions by which a shader asks for more than flattening. Everywhere else they are plain WGSL.
//!
//! A loop whose test is `unrolled(...)` is written out for as long as that test is constant. A call of `known_quad` with a
//! constant index becomes that quad of the table which the kernel is specialised to.

use crate::control::{Frame, Loop, Machine};
use crate::memory::Value;
use crate::{Outcome, unsupported};
use naga::{Function, Module, Scalar, Statement};

/// The composer puts the module's path before each name.
fn is_called(function: &Function, name: &str) -> bool {
    function.name.as_ref().is_some_and(|own| own.ends_with(name))
}

/// Whether any statement, at any depth, passes a test. The test is told whether the statement is in an inner loop.
fn any(statements: &[Statement], is_inner: bool, test: &impl Fn(&Statement, bool) -> bool) -> bool {
    statements.iter().any(|statement| match statement {
        Statement::Block(inner) => any(inner, is_inner, test),
        Statement::If { accept, reject, .. } => any(accept, is_inner, test) || any(reject, is_inner, test),
        Statement::Switch { cases, .. } => cases.iter().any(|case| any(&case.body, is_inner, test)),
        Statement::Loop { body, .. } => any(body, true, test),
        _ => test(statement, is_inner),
    })
}

fn asks_to_unroll(module: &Module, statements: &[Statement]) -> bool {
    any(
        statements,
        false,
        &|statement, _| matches!(*statement, Statement::Call { function, .. } if is_called(&module.functions[function], "unrolled")),
    )
}

impl<'a> Machine<'a> {
    pub fn known_quad(&mut self, function: &Function, arguments: &[Value]) -> Option<Value> {
        let [Value::Scalar(index)] = *arguments else { return None };
        let index = self.graph.bits(index).filter(|_| is_called(function, "known_quad"))?;
        let quad = self.known.get(index as usize)?;
        Some(quad.iter().map(|&word| self.graph.constant(Scalar::U32, word.into())).collect())
    }

    pub fn unroll(&mut self, frame: &mut Frame<'a>, parts: &Loop<'a>) -> Outcome {
        if !parts.test.is_some_and(|(head, _)| asks_to_unroll(self.module, head)) {
            return Ok(());
        }
        let leaves = |statement: &Statement, is_inner: bool| match statement {
            Statement::Return { .. } => true,
            Statement::Break | Statement::Continue => !is_inner,
            _ => false,
        };
        if any(parts.body, false, &leaves) {
            return unsupported("a jump in an unrolled loop");
        }
        for pass in 0.. {
            let goes_on = self.passes_test(frame, parts)?;
            if self.graph.bits(goes_on) != Some(1) {
                break;
            }
            self.path.push(pass);
            self.block(frame, parts.body)?;
            self.block(frame, parts.continuing)?;
            self.path.pop();
        }
        Ok(())
    }
}
