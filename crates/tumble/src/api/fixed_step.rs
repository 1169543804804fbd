//! A fixed-time-step accumulator, for applications whose frames vary in length.

use crate::runtime::group::Group;
use crate::runtime::selection::Selection;
use crate::{Error, Simulation};
use std::time::Duration;
use tumble_shaders::Region;
use tumble_shaders::contract::SettingParameters;
use wgpu::BufferUsages;

/// A fixed-time-step accumulator. It takes as many steps as fit in the time since the last frame, and keeps the states
/// from before the last step. Drawing [`FixedStep::blend`] of the way from those states to the present ones gives
/// smooth motion, one step late.
///
/// ```
/// use std::time::Duration;
/// use tumble::{FixedStep, Gpu, Simulation, catalogue};
///
/// let mut sim = Simulation::new(&Gpu::new()?, &catalogue::pyramid(3), 1)?;
/// let mut clock = FixedStep::new();
/// assert_eq!(clock.advance(&mut sim, Duration::from_millis(25))?, 1);
/// assert!((clock.blend() - 0.5).abs() < 1e-3);
/// # Ok::<(), tumble::Error>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct FixedStep {
    /// The most steps for one frame, by default 64. The time that they do not cover is dropped, since a simulation that
    /// cannot keep up would otherwise fall further behind with every frame.
    pub max_steps: u64,
    /// The time that has passed but has not been simulated, in steps. It is less than one.
    owed: f64,
    /// The time step in which `owed` is counted, in seconds.
    time_step: f64,
    /// Each group's states from before the last step.
    previous: Vec<wgpu::Buffer>,
}

impl Default for FixedStep {
    fn default() -> Self {
        Self { max_steps: 64, owed: 0.0, time_step: 0.0, previous: Vec::new() }
    }
}

impl FixedStep {
    /// Makes an accumulator that has no time left over and no previous states.
    pub fn new() -> Self {
        Self::default()
    }

    /// Queues the steps that are due, by the present time step of environment 0, and returns their number.
    ///
    /// In a [`crate::Recording`] it never waits. A time step that a GPU buffer has set must be read back once, so make
    /// the next call, for which no time need have passed, outside a recording.
    pub fn advance(&mut self, sim: &mut Simulation, elapsed: Duration) -> Result<u64, Error> {
        let time_step = f64::from(sim.groups[0].first_time_step()?);
        let owed = self.owed * (self.time_step / time_step) + elapsed.as_secs_f64() / time_step;
        let steps = (owed as u64).min(self.max_steps);
        if steps > 0 || !self.suits(sim) {
            sim.step(steps.saturating_sub(1))?;
            self.snap(sim)?;
            sim.step(steps.min(1))?;
        }
        (self.owed, self.time_step) = (owed.fract(), time_step);
        Ok(steps)
    }

    /// Copies the present states over the previous ones, so that a reset or a teleport is not drawn as motion.
    pub fn snap(&mut self, sim: &mut Simulation) -> Result<(), Error> {
        if !self.suits(sim) {
            let usage = BufferUsages::STORAGE | BufferUsages::VERTEX | BufferUsages::COPY_SRC;
            let twin = |group: &Group| sim.gpu().buffer("previous states", group.state_buffer().size(), usage);
            self.previous = sim.groups.iter().map(twin).collect::<Result<_, _>>()?;
        }
        sim.groups.iter_mut().zip(&self.previous).try_for_each(|(group, previous)| {
            group.queue(|group, encoder| {
                encoder.copy_buffer_to_buffer(group.state_buffer(), 0, previous, 0, None);
                Ok(())
            })
        })
    }

    /// How far the time is into the next step, from 0 up to 1. It is the blend that [`crate::BodyState::interpolate`]
    /// and the same function of [`crate::WGSL`] take.
    pub fn blend(&self) -> f32 {
        self.owed as f32
    }

    /// A copy of a group's [state buffer](crate::Group::state_buffer) from before the last step. The first call of
    /// [`FixedStep::advance`] or [`FixedStep::snap`] makes it, as does the first after body slots have grown.
    pub fn previous_buffer(&self, group: usize) -> Option<&wgpu::Buffer> {
        self.previous.get(group)
    }

    fn suits(&self, sim: &Simulation) -> bool {
        self.previous.iter().map(wgpu::Buffer::size).eq(sim.groups.iter().map(|group| group.state_buffer().size()))
    }
}

impl Group {
    fn first_time_step(&mut self) -> Result<f32, Error> {
        if let Some(known) = self.known_time_step(0) {
            return Ok(known);
        }
        let first = Selection::run(0..1);
        let words = self.download_section(Region::Settings.constant(), &first)?;
        let time_step = f32::from_bits(words[std::mem::offset_of!(SettingParameters, time_step) / 4]);
        self.note_time_steps(&first, |_| Some(time_step));
        Ok(time_step)
    }
}
