//! The rules for sleeping and merging, in TOML.

use super::output::{Output, ToToml, changed_fields};
use super::table::{Fault, Field, Table};
use crate::{Merge, SelectiveWake, Sleep};

/// A rule is `true`, `false`, or a table, which switches it on unless it says otherwise.
fn rule(field: Field, enabled: &mut bool, keys: impl FnOnce(&mut Table) -> Result<(), Fault>) -> Result<(), Fault> {
    let Some(mut table) = field.table() else {
        *enabled = field.boolean().map_err(|_| field.expected("true, false or a table"))?;
        return Ok(());
    };
    *enabled = table.get("enabled", |field| field.boolean())?.unwrap_or(true);
    keys(&mut table)?;
    table.finish()
}

/// What the file leaves out is as in `sleep`.
pub fn sleep(field: Field, mut sleep: Sleep) -> Result<Sleep, Fault> {
    rule(field, &mut sleep.enabled, |table| {
        table.set("steps", &mut sleep.steps, |field| field.integer::<u32>("from 1 to 65535"))?;
        table.set_numbers([
            ("linear_speed", &mut sleep.linear_speed),
            ("linear_acceleration", &mut sleep.linear_acceleration),
            ("angular_speed", &mut sleep.angular_speed),
            ("angular_acceleration", &mut sleep.angular_acceleration),
        ])
    })?;
    Ok(sleep)
}

/// What the file leaves out is as in `merge`.
pub fn merge(field: Field, mut merge: Merge) -> Result<Merge, Fault> {
    rule(field, &mut merge.enabled, |table| {
        table.set("unmerge", &mut merge.unmerge, |field| field.boolean())?;
        table.set_numbers([
            ("linear_acceleration", &mut merge.linear_acceleration),
            ("angular_acceleration", &mut merge.angular_acceleration),
            ("contact_scale", &mut merge.contact_scale),
        ])
    })?;
    Ok(merge)
}

pub fn selective_wake(field: Field) -> Result<SelectiveWake, Fault> {
    let mut table = field.table().ok_or_else(|| field.expected("a table, such as { depth = 1, scale = 10 }"))?;
    let mut wake = SelectiveWake::new(1);
    table.set("depth", &mut wake.depth, |field| field.integer::<u32>("from 0 to 23"))?;
    table.set("scale", &mut wake.scale, |field| field.number())?;
    table.finish().map(|()| wake)
}

fn put_rule(out: &mut Output, key: &str, enabled: bool, mut keys: Output) {
    if keys.text.is_empty() {
        return out.put(key, &enabled);
    }
    if !enabled {
        keys.put("enabled", &false);
    }
    out.entry(key, &keys.inline());
}

/// Writes each rule that is given, with what differs from those that a reader starts from.
pub fn write(out: &mut Output, sleep: (Option<Sleep>, Sleep), merge: (Option<Merge>, Merge)) {
    if let (Some(own), base) = &sleep {
        let mut keys = Output::default();
        changed_fields!(keys, own, base, Sleep {
            linear_speed, linear_acceleration, angular_speed, angular_acceleration, steps
        } except enabled);
        put_rule(out, "sleep", own.enabled, keys);
    }
    if let (Some(own), base) = &merge {
        let mut keys = Output::default();
        changed_fields!(keys, own, base, Merge {
            unmerge, linear_acceleration, angular_acceleration, contact_scale
        } except enabled);
        put_rule(out, "merge", own.enabled, keys);
    }
}

impl ToToml for SelectiveWake {
    fn to_toml(&self) -> String {
        format!("{{ depth = {}, scale = {:?} }}", self.depth, self.scale)
    }
}
