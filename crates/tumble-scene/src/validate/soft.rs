//! The range of the parameters of MuJoCo's contact model. They are checked in a rigid scene too, which may be switched.

use super::{Check, Range, require};
use crate::soft::{OWN_KEYS, SoftnessKeys};
use crate::{Collider, ContactPair, Softness};

pub fn softness([solref_key, solimp_key]: SoftnessKeys, Softness { solref, solimp }: Softness) -> Check {
    require(solref.iter().all(|number| number.is_finite()), solref_key, solref, "it must be finite")?;
    let reason = "both must be positive (a time constant and a damping ratio), or neither (-stiffness and -damping)";
    require((solref[0] > 0.0) == (solref[1] > 0.0), solref_key, solref, reason)?;
    require(solimp.iter().all(|number| number.is_finite()), solimp_key, solimp, "it must be finite")
}

fn condim(condim: u8) -> Check {
    require(matches!(condim, 1 | 3 | 4 | 6), "condim", condim, "it must be 1, 3, 4 or 6")
}

pub fn collider(collider: &Collider) -> Check {
    softness(OWN_KEYS, collider.softness).and(condim(collider.condim))?;
    Range::NotNegative.number("solmix", collider.solmix)?;
    Range::Any.number("margin", collider.margin)?;
    Range::NotNegative.number("spinning_friction", collider.spinning_friction)?;
    Range::NotNegative.number("rolling_friction", collider.rolling_friction)
}

pub fn pair(pair: &ContactPair) -> Check {
    softness(OWN_KEYS, pair.softness).and(condim(pair.condim))?;
    Range::Any.number("margin", pair.margin)?;
    Range::NotNegative.number("second_friction", pair.second_friction.unwrap_or_default())?;
    Range::NotNegative.number("spinning_friction", pair.spinning_friction)?;
    Range::NotNegative.number("rolling_friction", pair.rolling_friction)?;
    Range::NotNegative.number("second_rolling_friction", pair.second_rolling_friction.unwrap_or_default())
}
