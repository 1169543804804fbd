//! Compiles kernels ahead of need, off the calling thread.

use crate::api::needs::{Outlook, kernels_of_calls};
use crate::device::gpu::IN_BROWSER;
use crate::device::pipelines::Wanted;
use crate::layout::config::Capacity;
use crate::runtime::group::Group;
use crate::{Error, Gpu, Needs, Scene, Schedule, Simulation};
use futures_intrusive::sync::ManualResetEvent;
use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use tumble_shaders::kernels;

/// How far compiling has come, in kernels. They differ a hundredfold in size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The kernels that are ready.
    pub done: usize,
    /// All that are needed.
    pub total: usize,
}

impl Progress {
    /// The share that is done, from 0 to 1.
    pub fn fraction(self) -> f32 {
        if self.total == 0 { 1.0 } else { self.done as f32 / self.total as f32 }
    }
}

/// Kernels that are being compiled in turn. That stops when this is dropped.
pub(super) struct Compilation(Arc<Work>);

struct Work {
    gpu: Gpu,
    kernels: Vec<(Wanted, Arc<ManualResetEvent>)>,
    /// The kernels that have been begun.
    begun: AtomicUsize,
    failure: OnceLock<String>,
    /// The kernel that the driver is busy with.
    pending: std::sync::Mutex<Option<wgpu::SubmissionIndex>>,
}

impl Work {
    /// Makes the next pipeline, while the driver finishes the last. Returns whether there was one.
    fn advance(&self, twin: Option<&Gpu>) -> Result<bool, Error> {
        let next = self.kernels.get(self.begun.fetch_add(1, Ordering::Relaxed));
        let compiled = next.map(|(own, _)| self.gpu.pipelines().compile(&self.gpu, own)).transpose()?;
        if let Some((twin, (own, _))) = twin.zip(next).filter(|_| compiled.as_ref().is_some_and(|own| !own.is_warm())) {
            twin.warm(&*twin.pipelines().compile(twin, own)?, own.kernel.module.runs_jobs())?
                .map(|own| twin.wait_for(own))
                .transpose()?;
        }
        let mut pending = self.pending.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        pending.take().filter(|_| !IN_BROWSER).map(|last| self.gpu.wait_for(last)).transpose()?;
        let Some(((own, done), compiled)) = next.zip(compiled) else { return Ok(false) };
        *pending = self.gpu.warm(&compiled, own.kernel.module.runs_jobs())?;
        match (pending.is_some(), done.clone()) {
            (true, done) => self.gpu.queue().on_submitted_work_done(move || done.set()),
            (false, done) => done.set(),
        }
        Ok(true)
    }

    fn advance_or_fail(&self, twin: Option<&Gpu>) -> bool {
        self.advance(twin).unwrap_or_else(|error| {
            drop(self.failure.set(error.to_string()));
            self.kernels.iter().for_each(|(_, done)| done.set());
            false
        })
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn run(own: &std::sync::Weak<Self>, spares_queue: bool) {
        let twin = own.upgrade().filter(|_| spares_queue).and_then(|work| work.gpu.twin());
        while own.upgrade().is_some_and(|work| work.advance_or_fail(twin.as_ref())) {}
        own.upgrade().inspect(|work| work.gpu.pipelines().save());
    }
}

impl Compilation {
    fn of(gpu: &Gpu, kernels: impl IntoIterator<Item = Wanted>) -> Self {
        let mut seen = HashSet::new();
        let kernels = kernels.into_iter().filter(|own| seen.insert(own.clone()));
        let kernels = kernels.map(|own| (own, Arc::new(ManualResetEvent::new(false)))).collect();
        let (begun, failure, pending) = Default::default();
        Self(Arc::new(Work { gpu: gpu.clone(), kernels, begun, failure, pending }))
    }

    /// If `spares_queue`, a simulation is running on the device, and should not be held up.
    #[cfg_attr(target_arch = "wasm32", expect(unused_variables))]
    pub fn start(gpu: &Gpu, kernels: impl IntoIterator<Item = Wanted>, spares_queue: bool) -> Result<Self, Error> {
        let own = Self::of(gpu, kernels);
        #[cfg(not(target_arch = "wasm32"))]
        {
            let (work, thread) = (Arc::downgrade(&own.0), std::thread::Builder::new().name("tumble compile".into()));
            thread.spawn(move || Work::run(&work, spares_queue)).map_err(Error::device)?;
        }
        Ok(own)
    }

    /// Compiles on this thread. A browser is not waited for.
    pub fn complete(gpu: &Gpu, kernels: impl IntoIterator<Item = Wanted>) -> Result<(), Error> {
        let own = Self::of(gpu, kernels);
        while own.0.advance(None)? {}
        gpu.pipelines().save();
        Ok(())
    }

    /// A browser has no threads, so there each call begins the next kernel if the last is done.
    fn progress(&self) -> Progress {
        let done = self.0.kernels.iter().take_while(|(_, done)| done.is_set()).count();
        if IN_BROWSER && done == self.0.begun.load(Ordering::Relaxed) {
            self.0.advance_or_fail(None);
        }
        Progress { done, total: self.0.kernels.len() }
    }

    pub async fn finish(&self, report: &mut dyn FnMut(Progress)) -> Result<(), Error> {
        loop {
            let progress = self.progress();
            report(progress);
            match self.0.kernels.get(progress.done) {
                Some((_, done)) => done.wait().await,
                None => return self.0.failure.get().map_or(Ok(()), |failure| Err(Error::device(failure))),
            }
        }
    }
}

/// What [`Simulation::prepare`] is compiling in the background. Dropping it stops that.
#[must_use = "it has no effect until Simulation::apply is given it"]
pub struct Preparation {
    needs: Needs,
    compilation: Compilation,
}

impl Preparation {
    /// How far it has come. In a browser, it goes on only while this or [`Preparation::is_ready`] is asked.
    pub fn progress(&self) -> Progress {
        self.compilation.progress()
    }

    /// Whether [`Simulation::apply`] would have nothing to compile.
    pub fn is_ready(&self) -> bool {
        self.progress().fraction() == 1.0
    }

    /// Waits until it is ready, without blocking.
    pub async fn ready(&self) -> Result<(), Error> {
        self.compilation.finish(&mut drop).await
    }
}

impl std::fmt::Debug for Preparation {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Preparation").field("needs", &self.needs).finish_non_exhaustive()
    }
}

impl Group {
    fn outlook(&self, needs: &Needs, prefabs: &[Scene]) -> Result<Outlook<'_>, Error> {
        let given = self.run_state.schedule_is_given.then(|| self.schedule()).filter(|&own| own == Schedule::Fused);
        let config = needs.widen(self.buffers.config, &self.scene, prefabs, given)?;
        crate::pack::features::mujoco::check(&self.scene, config.features)?;
        Ok(Outlook { config, ..self.as_it_is() })
    }

    pub(super) fn as_it_is(&self) -> Outlook<'_> {
        let (buffers, friction) = (&self.buffers, self.run_state.friction);
        Outlook { gpu: &buffers.gpu, config: buffers.config, atlas: &buffers.atlas, friction }
    }
}

/// # Preparing while running
///
/// ```
/// use tumble::{Body, Collider, Gpu, Needs, Simulation, catalogue};
///
/// let mut sim = Simulation::new(&Gpu::new()?, &catalogue::pyramid(2), 1)?;
/// let ball = Body::dynamic().collider(Collider::ball(0.3));
/// let preparation = sim.prepare(&Needs::new().body(ball.clone()).room(10, 10, 0))?;
/// while !preparation.is_ready() {
///     sim.step(1)?;
/// }
/// sim.apply(preparation)?;
/// sim.add_body(.., ball)?;
/// # Ok::<(), tumble::Error>(())
/// ```
impl Simulation {
    /// Begins to compile what some further needs take, on another thread. The simulation goes on as it is.
    pub fn prepare(&mut self, needs: &Needs) -> Result<Preparation, Error> {
        let mut kernels = Vec::new();
        for (of_queries, group) in needs.kernels_of_queries(&mut self.groups)?.into_iter().zip(&self.groups) {
            let prefabs = needs.prefabs_for(&group.scene)?;
            let outlook = group.outlook(needs, &prefabs)?;
            kernels.extend(outlook.of_step(&group.scene, &group.slot_map));
            kernels.extend(outlook.of_prefabs(&prefabs));
            kernels.extend(outlook.of_jobs(kernels_of_calls(outlook.gpu, &outlook.config, group.envs().len())));
            kernels.extend(outlook.of_jobs(of_queries));
            kernels.extend(group.as_it_is().of_jobs(kernels::jobs::transfer::ALL.iter().copied()));
        }
        Ok(Preparation { needs: needs.clone(), compilation: Compilation::start(self.gpu(), kernels, true)? })
    }

    /// Moves to what has been prepared, from the next step. Results depend on the step at which this is called, and not on
    /// when the preparation was ready. It waits for that, and for the queued steps. If the body slots grow, the
    /// [state buffer](Group::state_buffer) is replaced.
    pub fn apply(&mut self, preparation: Preparation) -> Result<(), Error> {
        self.check_not_recording()?;
        if IN_BROWSER && !preparation.is_ready() {
            return Err(Error::WouldWait("a browser cannot; await Preparation::ready before it"));
        }
        pollster::block_on(preparation.ready())?;
        let needs = &preparation.needs;
        let of_group = |group: &Group| {
            let prefabs = needs.prefabs_for(&group.scene)?;
            Ok((group.outlook(needs, &prefabs)?.config, prefabs))
        };
        let changes = self.groups.iter().map(of_group).collect::<Result<Vec<_>, Error>>()?;
        for (group, (config, prefabs)) in self.groups.iter_mut().zip(changes) {
            let (trials, spare) = (Vec::from_iter(&prefabs), needs.spare_quads(&prefabs));
            let atlas = match spare > group.buffers.atlas.spare.unwrap_or(0) {
                true => Some(group.atlas_with(&trials, spare)?),
                false => group.admit_shapes(&trials).map(|()| None)?,
            };
            let added = config.collider_slots - group.buffers.config.collider_slots;
            let contacts = group.buffers.layout.room.contacts + crate::runtime::growth::likely_contacts(&config, added);
            group.reconfigure_observing(config, Capacity { contacts, events: needs.likely_events(&config) }, atlas)?;
            group.begin_survey();
            needs.admit_queries(group)?;
        }
        Ok(())
    }
}
