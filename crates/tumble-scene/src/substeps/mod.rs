//! The substeps that a scene gets when it names none.
//!
//! A constraint that is solved once a substep is a spring, whose stiffness is the mass that it joins over the square of the
//! substep. Each rule here finds the longest substep at which such springs still bear the scene's loads.

mod boxes;
mod chains;
mod columns;
mod grids;
mod grips;
mod parts;
mod pinches;
mod stacks;
mod supports;
pub(crate) mod survey;
pub(crate) mod vessels;

use crate::validate::label;
use crate::{BodyHandle, JointHandle, Scene, Settings};
use std::fmt;
use survey::Survey;

/// A scene whose rules ask for more gets this many.
const MOST_DERIVED: u32 = 256;

/// How many substeps a scene's steps take, and why. It prints as a sentence.
///
/// ```
/// use tumble_scene::{Body, Collider, Scene, glam::Vec3};
///
/// let mut scene = Scene::new();
/// for level in 0..10 {
///     scene.add_body(Body::dynamic().position(0.1 * level as f32 * Vec3::Y).collider(Collider::cuboid(0.05, 0.05, 0.05)));
/// }
/// assert!(scene.substeps().count > 4);
/// scene.settings = scene.settings.substeps(4);
/// assert_eq!(scene.substeps().to_string(), "4 substeps, as given");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Substeps {
    /// The substeps in a step.
    pub count: u32,
    /// Why, as a clause that follows the count.
    pub reason: String,
}

impl fmt::Display for Substeps {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} substep{}, {}", self.count, if self.count == 1 { "" } else { "s" }, self.reason)
    }
}

#[derive(Clone, Copy)]
enum Cause {
    /// The stack on this body would buckle.
    Stack(BodyHandle),
    /// Its load would sink into this body.
    Load(BodyHandle),
    /// A few bodies like this one could not be stacked.
    Size(BodyHandle),
    /// This free-form joint would open.
    Chain(JointHandle),
    /// This joint's motor would press into that body.
    Grip(JointHandle, BodyHandle),
    /// This joint's servo would be flung open by cloth.
    Pinch(JointHandle),
}

struct Demand {
    /// In substeps a second.
    rate: f32,
    cause: Cause,
}

impl Demand {
    /// The first of them, if several are as great.
    fn greatest(all: impl IntoIterator<Item = Self>) -> Option<Self> {
        all.into_iter().reduce(|most, own| if own.rate > most.rate { own } else { most })
    }
}

impl Cause {
    fn reason(self, scene: &Scene) -> String {
        let body = |own: BodyHandle| label("body", scene.body(own).ok().and_then(|it| it.name.as_deref()), own.index());
        let joint =
            |own: JointHandle| label("joint", scene.joint(own).ok().and_then(|it| it.name.as_deref()), own.index());
        match self {
            Self::Stack(own) => format!("so that the stack on {} stands", body(own)),
            Self::Load(own) => format!("so that {} bears its load", body(own)),
            Self::Size(own) => format!("so that bodies as small as {} can be stacked", body(own)),
            Self::Chain(own) => format!("so that {} stays closed under its load", joint(own)),
            Self::Grip(own, held) => format!("so that the motor of {} stops at {}", joint(own), body(held)),
            Self::Pinch(own) => format!("so that the servo of {} stops at cloth and soft bodies", joint(own)),
        }
    }
}

impl Scene {
    /// The substeps that a simulation of the scene takes. If [`Settings::substeps`] is set, it is that. Otherwise it is 4, or
    /// in the rigid model as many more as the scene's stacks, loads, free-form joints and motors need, up to 256.
    pub fn substeps(&self) -> Substeps {
        if self.settings.is_set("substeps") {
            return Substeps { count: self.settings.substeps, reason: "as given".into() };
        }
        Survey::of(self).map_or_else(|| Substeps::meeting(self, []), |(_, substeps)| substeps)
    }
}

impl Substeps {
    fn meeting(scene: &Scene, demands: impl IntoIterator<Item = Demand>) -> Self {
        let Settings { substeps: count, time_step, .. } = scene.settings;
        let greatest = Demand::greatest(demands);
        let Some(Demand { rate, cause }) = greatest.filter(|demand| demand.rate * time_step > count as f32) else {
            return Substeps { count, reason: "the default".into() };
        };
        let needed = ((rate * time_step).ceil() as u32).saturating_add(1) & !1;
        let reason = cause.reason(scene);
        if needed > MOST_DERIVED {
            let reason = format!("the most by default, though about {needed} are needed {reason}");
            return Substeps { count: MOST_DERIVED, reason };
        }
        Substeps { count: needed, reason }
    }
}
