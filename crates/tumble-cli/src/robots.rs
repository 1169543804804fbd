//! The benchmarks' method for a scene with actuators, and its checks on joints.

use tumble::{Collider, ContactModel, Error, Observation, Query, Scene, Simulation, State};

/// Steps for which each action is held, and between reads of the joints.
const HOLD: u64 = 5;
const CHECKED_STEPS: u64 = 200;
/// For the rigid model, in metres and radians.
const MOST_PENETRATION: f32 = 0.01;
const MOST_BEYOND_LIMITS: f32 = 0.05;

/// Uniform random actions, different in each environment.
pub struct Controls {
    ranges: Vec<[f32; 2]>,
    rng: fastrand::Rng,
}

impl Controls {
    pub fn of(scene: &Scene) -> Option<Self> {
        // An open end is taken to be at 1.
        let closed = |limit: f32| if limit.is_finite() { limit } else { limit.signum() };
        let ranges = Vec::from_iter(scene.actuators.iter().map(|actuator| actuator.range.map(closed)));
        (!ranges.is_empty()).then(|| Self { ranges, rng: fastrand::Rng::with_seed(0) })
    }

    fn act(&mut self, sim: &mut Simulation) -> Result<(), Error> {
        let ranges = self.ranges.iter().cycle().take(self.ranges.len() * sim.env_count());
        sim.set_actions(.., Vec::from_iter(ranges.map(|[lower, upper]| lower + (upper - lower) * self.rng.f32())))
    }

    fn run(&mut self, sim: &mut Simulation, steps: u64) -> Result<(), Error> {
        for done in (0..steps).step_by(HOLD as usize) {
            self.act(sim)?;
            sim.step(HOLD.min(steps - done))?;
            sim.query(.., &Query::joint_states(..))?;
        }
        Ok(())
    }

    /// Takes steps, under the controls if there are any.
    pub fn advance(controls: &mut Option<Self>, sim: &mut Simulation, steps: u64) -> Result<(), Error> {
        match controls {
            Some(controls) => controls.run(sim, steps),
            None => sim.step(steps),
        }
    }

    /// Goes on for a while, and looks at every step for what must not happen.
    pub fn objection(&mut self, sim: &mut Simulation) -> Result<Option<String>, Error> {
        let scene = sim.groups()[0].scene().clone();
        if scene.settings.contact_model == ContactModel::Mujoco {
            // Its contacts and limits give way by design, so only a fault, which the caller looks for, spoils a time.
            return self.run(sim, CHECKED_STEPS).map(|()| None);
        }
        sim.observe(Observation::Contacts)?;
        let limits = Vec::from_iter(scene.joints().flat_map(|(_, joint)| {
            // A ball's positions are not what its limits bound.
            joint.axes.iter().map(|axis| Some(axis.limits).filter(|_| !joint.kind.turns_freely()))
        }));
        let is_floor = |collider: &Collider| {
            let Collider { shape, position, rotation, .. } = Collider::plane();
            (&collider.shape, collider.position, collider.rotation) == (&shape, position, rotation)
        };
        let has_floor = scene.colliders().any(|(_, body, collider)| body.is_none() && is_floor(collider));
        let (mut depth, mut beyond) = (0f32, 0f32);
        for step in 0..CHECKED_STEPS {
            if step % HOLD == 0 {
                self.act(sim)?;
            }
            sim.step(1)?;
            let contacts = sim.query(.., &Query::contacts())?;
            let solid = contacts.values().iter().filter(|contact| contact.force.length() > 0.0);
            depth = solid.fold(depth, |depth, contact| depth.max(-contact.distance));
            if has_floor {
                // Contacts know their depths only to first order; this is exact.
                let bounds = sim.read_bounds(..)?;
                for (env, (body, _)) in (0..sim.env_count()).flat_map(|env| scene.bodies().map(move |body| (env, body)))
                {
                    depth = bounds.body(env, body)?.map_or(depth, |bounds| depth.max(-bounds.min.y));
                }
            }
            for (axis, limits) in sim.query(.., &Query::joint_states(..))?.values().iter().zip(limits.iter().cycle()) {
                beyond = limits
                    .map_or(beyond, |[lower, upper]| beyond.max(lower - axis.position).max(axis.position - upper));
            }
        }
        let is_wrong = depth > MOST_PENETRATION * scene.settings.length_unit || beyond > MOST_BEYOND_LIMITS;
        Ok(is_wrong.then(|| format!("contacts went {depth} deep, and joints {beyond} beyond their limits")))
    }
}

/// The widest gap between the anchors of a spherical joint that gives both, in the first environment.
pub fn gape(scene: &Scene, state: &State) -> Result<f32, Error> {
    let mut widest = 0f32;
    for (_, joint) in scene.joints().filter(|(_, joint)| joint.kind == tumble::JointKind::Spherical) {
        if let (Some(parent), Some(child), Some(a), Some(b)) =
            (joint.parent, joint.child, joint.parent_anchor, joint.child_anchor)
        {
            let [parent, child] = [state.body(0, parent)?, state.body(0, child)?];
            widest = widest.max((parent.position + parent.rotation * a).distance(child.position + child.rotation * b));
        }
    }
    Ok(widest)
}
