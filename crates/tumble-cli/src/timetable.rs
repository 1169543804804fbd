//! When a run stops to write its state.

use std::num::NonZeroU64;

/// The steps from one output to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Leg {
    pub steps: u64,
    pub time_step: f32,
    /// The time that it ends at.
    pub end: f64,
}

pub struct Timetable {
    time_step: f64,
    stops: Stops,
}

enum Stops {
    Regular { steps: u64, every: NonZeroU64 },
    Listed(Vec<f64>),
}

/// The 1/60 or 0.03 that a rounded time step stands for, so that times come out as round numbers.
pub fn as_meant(time_step: f32) -> f64 {
    let fraction = f64::from(time_step).recip().round().recip();
    if fraction as f32 == time_step { fraction } else { time_step.to_string().parse().unwrap_or(time_step.into()) }
}

impl Timetable {
    pub fn regular(time_step: f64, steps: u64, every: NonZeroU64) -> Self {
        Self { time_step, stops: Stops::Regular { steps, every } }
    }

    /// Steps are shortened where they must be to land on each time.
    pub fn listed(time_step: f64, mut times: Vec<f64>) -> Self {
        times.retain(|&time| time >= 1e-9);
        Self { time_step, stops: Stops::Listed(times) }
    }

    pub fn legs(&self) -> Box<dyn Iterator<Item = Leg> + '_> {
        let time_step = self.time_step;
        match &self.stops {
            &Stops::Regular { steps: all, every } => Box::new((0..all.div_ceil(every.get())).map(move |leg| {
                let done = leg * every.get();
                let steps = every.get().min(all - done);
                Leg { steps, time_step: time_step as f32, end: (done + steps) as f64 * time_step }
            })),
            Stops::Listed(times) => Box::new([0.0].iter().chain(times).zip(times).map(move |(start, &end)| {
                let steps = ((end - start) / time_step - 1e-6).ceil().max(1.0);
                Leg { steps: steps as u64, time_step: ((end - start) / steps).max(1e-9) as f32, end }
            })),
        }
    }

    /// The steps and the seconds of the whole run.
    pub fn length(&self) -> (u64, f64) {
        match self.stops {
            Stops::Regular { steps, .. } => (steps, steps as f64 * self.time_step),
            Stops::Listed(_) => self.legs().fold((0, 0.0), |(steps, _), leg| (steps + leg.steps, leg.end)),
        }
    }
}
