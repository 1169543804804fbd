//! Refuses a write that could have no effect.

use super::{Checked, Field, Targets, Write};
use crate::Error;
use crate::layout::constants::NONE;
use crate::runtime::data::Data;
use crate::runtime::group::Group;
use crate::runtime::mirror::Gain;
use tumble_shaders::Operation;

impl Write<'_> {
    /// Refuses a write that reaches no item. A choice of `..` skips the items that a call does not suit, but some must
    /// be left, in some group. An empty list is allowed for state and commands, since a control loop may well select
    /// nothing, but not for parameters.
    pub(super) fn refuse_if_idle(&self, groups: &[Group], parts: &[Checked]) -> Result<(), Error> {
        let (field, is_listed) = (&self.field, self.targets.is_listed());
        let has_no_values = matches!(&self.data, Data::Host(words) if words.is_empty())
            || matches!(field.operation, Operation::Wake | Operation::ClearForces);
        let reaches =
            |part: &Checked| part.items.iter().any(|&item| item != NONE && groups[part.group].acts_on(field, item));
        if parts.is_empty()
            || field.resets
            || (!field.is_parameter() && (is_listed || has_no_values))
            || parts.iter().any(reaches)
        {
            return Ok(());
        }
        let kind = self.targets.kind();
        let reason = match field.acts_by {
            _ if parts.iter().all(|part| part.items.is_empty()) && is_listed => format!("the list of {kind} is empty"),
            _ if parts.iter().all(|part| part.items.is_empty()) => format!("the scene has no {kind}"),
            Some((_, reason)) => reason.into(),
            None => groups[parts[0].group]
                .first_objection(&self.targets, field)
                .unwrap_or(format!("the scene has no {kind}")),
        };
        Err(Error::invalid(field.name, "the number of items that it reaches", 0, reason))
    }
}

impl Targets {
    fn kind(&self) -> &'static str {
        match self {
            Self::Bodies(_) => "bodies",
            Self::Colliders(_) => "colliders",
            Self::Pairs(_) => "contact pairs",
            Self::Joints(_) => "joints",
            Self::Axes(_) => "joint axes",
            Self::Particles(_) | Self::Emissions(..) => "particles",
            Self::Systems(_) => "particle systems that have particles",
            Self::Sets(_) => "particle sets that have particles",
            Self::Listed(list, _) => list.nouns()[1],
            Self::Actuators => "actuators",
            Self::Environment => "settings",
        }
    }
}

impl Group {
    /// Whether an item has the gain through which a field acts, from the scene or from a call in any environment.
    pub(super) fn acts_on(&self, field: &Field, item: u32) -> bool {
        let Some((gain, _)) = field.acts_by else { return true };
        self.axis_at(item).is_some_and(|(axis, joint)| {
            gain.of(&joint.axes[axis.index]) != gain.unset() || self.mirror.gains.contains(&(axis, gain))
        })
    }

    pub(super) fn note_gains(&mut self, field: &Field, items: &[u32]) {
        let is_written = |gain: &Gain| match field.operation {
            Operation::AxisParameter => gain.name() == field.name,
            Operation::MotorParameter => {
                matches!((gain, field.name), (Gain::MotorDamping, "integration") | (Gain::Strength, "stall_effort"))
            }
            _ => false,
        };
        if let Some(gain) = Gain::ALL.into_iter().find(is_written) {
            let axes = items.iter().filter(|&&item| item != NONE).filter_map(|&item| self.axis_at(item));
            let gains = Vec::from_iter(axes.map(|(axis, _)| (axis, gain)));
            self.mirror.gains.extend(gains);
        }
    }
}
