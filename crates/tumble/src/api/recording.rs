//! Calls that go into the application's own command encoder.

use crate::runtime::lent::{self, Checkpoint, Lent};
use crate::{Error, Simulation};
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

/// A simulation whose steps, writes, resets, additions, removals and requests go into an encoder, until this is dropped.
/// None of them waits. A call that would have to is refused with [`Error::WouldWait`].
///
/// ```
/// use tumble::{Gpu, Simulation, catalogue};
///
/// let gpu = Gpu::new()?;
/// let mut sim = Simulation::new(&gpu, &catalogue::pyramid(3), 16)?;
/// let mut encoder = gpu.device().create_command_encoder(&Default::default());
/// sim.record(&mut encoder)?.step(2)?;
/// // Passes that are recorded here see the state after those steps.
/// gpu.queue().submit([encoder.finish()]);
/// assert_eq!(sim.read()?.status(0)?.steps, 2);
/// # Ok::<(), tumble::Error>(())
/// ```
pub struct Recording<'a> {
    sim: &'a mut Simulation,
    /// The application's own variable, which holds an empty encoder until the recording ends.
    home: &'a mut wgpu::CommandEncoder,
    lent: Lent,
}

impl Simulation {
    /// Makes the following calls go into the application's encoder, instead of being submitted. Submit the encoder
    /// before the next call that queues or reads anything, `record` included. If the encoder is dropped instead, its
    /// steps, writes and resets have not happened. What it added or removed is kept.
    ///
    /// Buffers grow here, and stalled environments catch up, in submits of Tumble's own. The call does not wait for
    /// those submits.
    pub fn record<'a>(&'a mut self, encoder: &'a mut wgpu::CommandEncoder) -> Result<Recording<'a>, Error> {
        self.check_not_recording()?;
        self.groups
            .iter_mut()
            .try_for_each(|group| group.recover().and_then(|()| group.journal.retire_reported(&mut group.buffers)))?;
        let lent = Lent::new(std::mem::replace(encoder, self.groups[0].buffers.encoder()));
        for group in &mut self.groups {
            group.buffers.open();
            let (steps, stamps) = (group.run_state.steps, group.buffers.stamps_submitted());
            group.journal.lent =
                Some((lent.clone(), Arc::new(Checkpoint { steps, stamps, mirror: group.mirror.clone() })));
        }
        Ok(Recording { sim: self, home: encoder, lent })
    }

    /// While this is on, calls share the submit of the next read or wait. It is for bindings, whose users cannot reach the
    /// buffers in between. Turning it off submits what is held.
    #[doc(hidden)]
    pub fn hold_submits(&mut self, holds: bool) -> Result<(), Error> {
        self.groups.iter_mut().try_for_each(|group| {
            group.journal.holds = holds;
            if holds { Ok(()) } else { group.buffers.flush() }
        })
    }

    #[doc(hidden)]
    pub fn check_not_recording(&self) -> Result<(), Error> {
        self.groups[0].journal.check_not_recording(lent::ADVICE)
    }
}

impl Recording<'_> {
    /// The encoder that is being recorded into, for the application's own passes between two calls.
    pub fn encoder(&mut self) -> impl DerefMut<Target = wgpu::CommandEncoder> {
        self.lent.encoder()
    }
}

impl Deref for Recording<'_> {
    type Target = Simulation;

    fn deref(&self) -> &Simulation {
        self.sim
    }
}

impl DerefMut for Recording<'_> {
    fn deref_mut(&mut self) -> &mut Simulation {
        self.sim
    }
}

impl Drop for Recording<'_> {
    fn drop(&mut self) {
        self.sim.groups.iter_mut().for_each(|group| group.journal.end_recording(&group.buffers));
        std::mem::swap(self.home, &mut self.lent.encoder());
    }
}
