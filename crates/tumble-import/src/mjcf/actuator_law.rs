//! An actuator's force law, as its tag and its default classes give it.

use super::defaults::family;
use super::item::Item;
use crate::report::Error;
use tumble_scene::ActuatorKind;

/// The force is `gain * control + bias`, unless one of the types says otherwise.
#[derive(Clone, Copy)]
pub struct Law<'a> {
    /// The tag that was last applied.
    tag: &'a str,
    pub gain: f64,
    /// The constant, and the factors of the length and the velocity. The last is a damping ratio if it is positive.
    pub bias: [f64; 3],
    pub gain_type: &'a str,
    pub bias_type: &'a str,
    pub dynamics: &'a str,
    /// Of a filter.
    pub time_constant: f64,
    pub inherited_range: f64,
    /// Which controls it has, if that is not the gain type's default.
    input: Option<&'a str>,
}

const PLAIN: Law = Law {
    tag: "general",
    gain: 1.0,
    bias: [0.0; 3],
    gain_type: "fixed",
    bias_type: "none",
    dynamics: "none",
    time_constant: 1.0,
    inherited_range: 0.0,
    input: None,
};

fn gain_type_of(shortcut: &str) -> &str {
    match shortcut {
        "motor" | "position" | "velocity" | "intvelocity" | "cylinder" | "adhesion" => "fixed",
        "damper" => "affine",
        "orientation" => "so3",
        other => other,
    }
}

impl<'a> Law<'a> {
    /// Each class has one actuator default, which its entries change in turn.
    pub fn read(item: Item<'a>) -> Result<Self, Error> {
        let mut laws = vec![PLAIN];
        for entries in Vec::from_iter(item.class_entries()).into_iter().rev() {
            laws.push(laws[laws.len() - 1]);
            let entries = entries.iter().map(|&index| Item::new(item.tree, index));
            for entry in entries.filter(|entry| family(entry.tag()) == "general") {
                let law = Self::after(&laws, entry)?;
                laws.pop();
                laws.push(law);
            }
        }
        Self::after(&laws, Item::new(item.tree, item.index))
    }

    /// A shortcut such as `position` takes its parameters from the nearest default that is the same shortcut, or is a
    /// `general` with its gain type.
    fn after(laws: &[Self], entry: Item<'a>) -> Result<Self, Error> {
        let (tag, gain_type) = (entry.tag(), gain_type_of(entry.tag()));
        let suits =
            |law: &&Self| tag == "general" || law.tag == tag || (law.tag, law.gain_type) == ("general", gain_type);
        let old = *laws.iter().rev().find(suits).unwrap_or(&PLAIN);
        let (inherited_range, input) = (entry.amount("inheritrange", old.inherited_range)?, entry.text("input"));
        let mut law = Self { tag, gain_type, inherited_range, input: input.or(old.input), ..PLAIN };
        let given = if tag == "general" { "dynprm" } else { "timeconst" };
        law.time_constant = entry.list(given)?.first().copied().unwrap_or(old.time_constant);
        match tag {
            "general" => {
                let word = |name, inherited| entry.text(name).map_or(inherited, str::trim);
                law.gain_type = word("gaintype", old.gain_type);
                (law.bias_type, law.dynamics) = (word("biastype", old.bias_type), word("dyntype", old.dynamics));
                (law.gain, law.bias) = (entry.list("gainprm")?.first().copied().unwrap_or(old.gain), old.bias);
                law.bias.iter_mut().zip(entry.list("biasprm")?).for_each(|(held, given)| *held = given);
                law.input = input.or(old.input.filter(|_| law.gain_type == old.gain_type));
            }
            "position" | "intvelocity" | "pid" => {
                let is_pid = tag == "pid";
                let stiffness =
                    entry.amount("kp", if is_pid && old.gain_type == "pid" { -old.bias[1] } else { old.gain })?;
                let damping = if entry.has("kv") { -entry.amount("kv", 0.0)? } else { old.bias[2] };
                let damping = if entry.has("dampratio") { entry.amount("dampratio", 0.0)? } else { damping };
                (law.gain, law.bias, law.bias_type) = (stiffness, [0.0, -stiffness, damping], "affine");
                law.dynamics = match tag {
                    "intvelocity" => "integrator",
                    "pid" if entry.number("ki", 0.0)? != 0.0 || entry.number("slewmax", 0.0)? != 0.0 => "pid",
                    "position" if entry.amount("timeconst", 0.0)? > 0.0 => "filterexact",
                    _ if entry.has("timeconst") => "none",
                    _ => old.dynamics,
                };
            }
            "velocity" => {
                law.gain = entry.amount("kv", old.gain)?;
                (law.bias, law.bias_type) = ([0.0, 0.0, -law.gain], "affine");
            }
            "cylinder" => {
                let diameter = entry.exactly("diameter")?.map(|[own]| 0.25 * std::f64::consts::PI * own * own);
                law.gain = diameter.unwrap_or(entry.number("area", old.gain)?);
                (law.bias, law.bias_type, law.dynamics) = (entry.up_to("bias", old.bias)?, "affine", "filter");
            }
            "muscle" | "dcmotor" => (law.bias_type, law.dynamics) = (tag, tag),
            _ => {}
        }
        Ok(law)
    }

    /// The word for each of its controls. One that has a single plain control has an empty word.
    pub fn inputs(&self) -> Vec<&'a str> {
        let words = |usual| self.input.unwrap_or(usual).split_whitespace().filter(|&word| word != "none").collect();
        match self.gain_type {
            "pid" => words("pos vel"),
            "dcmotor" => words("voltage"),
            "so3" if self.input.is_some_and(|chart| chart.trim() == "quat") => vec!["w", "x", "y", "z"],
            "so3" => vec!["x", "y", "z"],
            _ => vec![""],
        }
    }

    /// Why the scene has no such actuator, if it has none.
    pub fn objection(&self) -> Option<String> {
        let types = [
            ("gaintype", self.gain_type, &["fixed", "pid"][..]),
            ("biastype", self.bias_type, &["none", "affine"]),
            ("dyntype", self.dynamics, &["none", "filter", "filterexact", "integrator"]),
        ];
        let (name, word, _) = types.into_iter().find(|(_, word, usual)| !usual.contains(word))?;
        Some(match self.tag {
            "general" => format!("the {name} {word} is not supported"),
            "pid" => "ki and slewmax are not supported".into(),
            _ => "this kind of actuator is not supported".into(),
        })
    }
}

/// What one of a `pid`'s inputs commands, and the attribute that has its range.
pub fn pid_input(word: &str) -> Option<(ActuatorKind, &'static str)> {
    match word {
        "pos" => Some((ActuatorKind::Position, "posrange")),
        "vel" => Some((ActuatorKind::Velocity, "velrange")),
        "ff" => Some((ActuatorKind::Effort, "ffrange")),
        _ => None,
    }
}

/// How many entries of MuJoCo's `ctrl` an actuator has.
pub fn input_count(item: Item) -> Result<usize, Error> {
    Ok(Law::read(item)?.inputs().len())
}
