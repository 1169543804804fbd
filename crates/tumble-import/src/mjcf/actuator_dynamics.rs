//! An actuator's delay, filter and integrator, as its motor's dynamics.

use super::actuator_law::Law;
use super::item::{Item, UNLIMITED};
use crate::report::Error;
use tumble_scene::{Actuator, ActuatorKind, Motor, MotorDynamics};

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Dynamics {
    delay: f64,
    /// Of an exact filter.
    filter_time: f64,
    /// If the control is integrated: the range of the integral.
    pub integral: Option<[f64; 2]>,
}

impl Dynamics {
    /// `stiffness` is the actuator's.
    pub fn read(item: Item, law: Law, stiffness: f64, time_step: f32) -> Result<Result<Self, String>, Error> {
        let (step, longest) = (f64::from(time_step), f64::from(MotorDynamics::longest_delay(time_step)));
        let mut own = Self { delay: item.amount("delay", 0.0)?, ..Self::default() };
        if own.delay > longest {
            item.warn(format!("its delay is cut to {} steps", MotorDynamics::LONGEST_DELAY));
        }
        // MuJoCo holds each control for a whole step.
        own.delay = (own.delay / step - 1e-4).ceil().clamp(0.0, MotorDynamics::LONGEST_DELAY.into()) * step;
        let range = item.range("actrange", "actlimited")?;
        match law.dynamics {
            "filterexact" => own.filter_time = law.time_constant.max(1e-9),
            // This one takes Euler's steps. An exact filter that is a little quicker takes the same.
            "filter" => own.filter_time = (-step / (-step / law.time_constant.max(step)).ln_1p()).max(1e-9),
            "integrator" if stiffness > 0.0 => own.integral = Some(range.unwrap_or(UNLIMITED)),
            "integrator" => return Ok(Err("the dyntype integrator is supported only for a position servo".into())),
            _ => {}
        }
        if own.filter_time > 0.0 && range.is_some() {
            item.warn("actrange does not limit a filter");
        }
        Ok(Ok(own))
    }

    /// Gives them to the motor of an actuator that has one to itself. Without them, the actuator would take MuJoCo's
    /// activation for its action.
    pub fn apply(self, motor: &mut Motor, actuator: &mut Actuator) {
        motor.dynamics = MotorDynamics::default().delay(self.delay as f32).filter_time(self.filter_time as f32);
        if let Some(range) = self.integral {
            let [a, b] = range.map(|integral| (actuator.gain * integral as f32 + actuator.offset) / actuator.gear);
            motor.dynamics = motor.dynamics.integration(1.0).target_limits(a.min(b), a.max(b));
            (actuator.kind, actuator.offset) = (ActuatorKind::Velocity, 0.0);
        }
    }
}
