//! The ranges of the rules for sleeping and merging.

use super::{Check, Range, require};
use crate::{Merge, SelectiveWake, Sleep};

/// A contact counts its still steps in 16 bits.
const MOST_STEPS: u32 = 65_535;
/// Each step of a wake takes a bit of one word, and a pass.
const DEEPEST_WAKE: u32 = 23;

pub(crate) fn sleep(sleep: &Sleep) -> Check {
    Range::NotNegative.number("sleep.linear_speed", sleep.linear_speed)?;
    Range::NotNegative.number("sleep.linear_acceleration", sleep.linear_acceleration)?;
    Range::NotNegative.number("sleep.angular_speed", sleep.angular_speed)?;
    Range::NotNegative.number("sleep.angular_acceleration", sleep.angular_acceleration)?;
    require((1..=MOST_STEPS).contains(&sleep.steps), "sleep.steps", sleep.steps, "it must be 1 to 65535")
}

pub(crate) fn selective_wake(wake: &SelectiveWake) -> Check {
    Range::Positive.number("selective_wake.scale", wake.scale)?;
    require(wake.depth <= DEEPEST_WAKE, "selective_wake.depth", wake.depth, "it must be 0 to 23")
}

pub(crate) fn merge(merge: &Merge) -> Check {
    Range::NotNegative.number("merge.linear_acceleration", merge.linear_acceleration)?;
    Range::NotNegative.number("merge.angular_acceleration", merge.angular_acceleration)?;
    Range::NotNegative.number("merge.contact_scale", merge.contact_scale)
}
