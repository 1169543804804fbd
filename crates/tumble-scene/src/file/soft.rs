//! The parameters of MuJoCo's contact model, from and to TOML.

use super::output::Output;
use super::table::{Fault, Field, Table};
use crate::Softness;
use crate::soft::SoftnessKeys;

pub fn read(table: &mut Table, [solref, solimp]: SoftnessKeys, softness: &mut Softness) -> Result<(), Fault> {
    table.set(solref, &mut softness.solref, |field| {
        field.numbers::<2>().ok_or_else(|| field.expected("two numbers, [time constant, damping ratio]"))
    })?;
    table.set(solimp, &mut softness.solimp, |field| {
        field.numbers::<5>().ok_or_else(|| field.expected("five numbers, [start, end, width, midpoint, power]"))
    })
}

pub fn condim(field: Field) -> Result<u8, Fault> {
    field.integer("").map_err(|_| field.expected("1, 3, 4 or 6"))
}

pub fn write(out: &mut Output, [solref, solimp]: SoftnessKeys, softness: Softness) {
    if softness.solref != Softness::default().solref {
        out.put(solref, &softness.solref);
    }
    if softness.solimp != Softness::default().solimp {
        out.put(solimp, &softness.solimp);
    }
}
