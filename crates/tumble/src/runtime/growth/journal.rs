//! The submits that may still have to be replayed.

use crate::Error;
use crate::device::download::{Download, Wait};
use crate::device::gpu::IN_BROWSER;
use crate::layout::config::Capacity;
use crate::runtime::buffers::{Buffers, Steps};
use crate::runtime::job::{Input, Job, Task};
use crate::runtime::lent::{self, Checkpoint, Lent};
use crate::runtime::patches::Patching;
use crate::runtime::program::Program;
use crate::runtime::selection::Selection;
use crate::step;
use std::collections::VecDeque;
use std::sync::Arc;
use tumble_scene::FrictionModel;
use tumble_shaders::contract::report;
use tumble_shaders::{Arena, kernels};

/// Submits in flight before a call waits for the oldest.
const DEPTH: usize = 16;
const REPORT_BYTES: u64 = size_of::<Report>() as u64;

const OVERTAKEN: &str = "the encoder of a recording was dropped after later calls had been made, so those build on a \
    state that never was. Submit or drop each encoder before the next call, and build a new simulation";

/// The first words of a chunk's word arena.
type Report = [u32; report::REPORT_WORDS as usize];

pub enum Request {
    Steps(Steps),
    Job(Box<Job>),
    Patching(Box<Patching>),
}

struct Entry {
    /// One; or in a recording, all that came since the last steps.
    requests: Vec<Request>,
    /// That of its recording, if it is in one.
    checkpoint: Option<Arc<Checkpoint>>,
    /// For each chunk, its report when the requests were done.
    report: Download,
    /// Whether the reports say if any environment was awake in the request's steps.
    tells_of_waking: bool,
}

impl Request {
    fn has_steps(&self) -> bool {
        matches!(self, Self::Steps(_))
    }
}

impl Entry {
    /// The largest that one word is in any chunk's report.
    fn most(&self, word: u32) -> Result<u32, Error> {
        self.report.read(|bytes| {
            let reports = bytes.chunks_exact(REPORT_BYTES as usize).map(bytemuck::pod_read_unaligned::<Report>);
            reports.fold(0, |most, report| most.max(report[word as usize]))
        })
    }

    /// The most room that any environment had needed.
    fn needed(&self) -> Result<Capacity, Error> {
        Ok(Capacity { contacts: self.most(report::CONTACT_REPORT)?, events: self.most(report::EVENT_REPORT)? })
    }
}

#[derive(Default)]
pub struct Journal {
    entries: VecDeque<Entry>,
    spare_reports: Vec<wgpu::Buffer>,
    /// Why the buffers could not grow, until a call that waits has returned it.
    refusal: Option<Error>,
    /// The application's encoder, while calls go into that.
    pub lent: Option<(Lent, Arc<Checkpoint>)>,
    /// What is in that encoder, but has no report after it yet. Only a step can stall, so only a step needs one.
    unreported: Vec<Request>,
    /// Whether requests wait for a later submit.
    pub holds: bool,
    /// Whether the commands that are held have steps. More would make the submit too long for a watchdog.
    holds_steps: bool,
    /// Whether every environment has been reported dormant or frozen. Only a job can change that.
    pub are_dormant: bool,
}

impl Journal {
    /// Readies the journal for one more entry. It waits only if the journal is full or the buffers must grow.
    pub fn reserve(&mut self, buffers: &mut Buffers) -> Result<(), Error> {
        if self.lent.is_some() {
            // What has been recorded is bound to the present buffers.
            return Ok(());
        }
        if IN_BROWSER {
            return self.retire_reported(buffers);
        }
        buffers.gpu.check()?;
        buffers.gpu.device().poll(wgpu::PollType::Poll).map_err(Error::device)?;
        while self.entries.len() >= DEPTH || self.entries.front().is_some_and(|oldest| oldest.report.is_done()) {
            pollster::block_on(self.retire_oldest(buffers, Wait::Blocking))?;
        }
        Ok(())
    }

    /// Acts on the reports that have come, and waits for no others.
    pub fn retire_reported(&mut self, buffers: &mut Buffers) -> Result<(), Error> {
        buffers.flush()?;
        buffers.gpu.check()?;
        buffers.gpu.device().poll(wgpu::PollType::Poll).map_err(Error::device)?;
        while let Some(oldest) = self.entries.front().filter(|oldest| oldest.report.is_done()) {
            if buffers.is_tight(oldest.needed()?) {
                self.grow_and_replay(buffers)?;
            } else {
                self.drop_oldest()?;
            }
        }
        Ok(())
    }

    pub fn submit(&mut self, buffers: &mut Buffers, mut request: Request, replaying: bool) -> Result<(), Error> {
        if let Some((lent, _)) = self.lent.clone() {
            let tells_of_waking = self.record(buffers, &mut request, &mut lent.encoder(), replaying)?;
            let has_steps = request.has_steps();
            self.unreported.push(request);
            return if has_steps { self.report_in_recording(buffers, tells_of_waking) } else { Ok(()) };
        }
        if request.has_steps() && self.holds_steps {
            buffers.flush()?;
        }
        self.holds_steps = request.has_steps() || (self.holds_steps && buffers.is_holding());
        let (encoder, (tells_of_waking, mut report)) = buffers.resume(|buffers, encoder| {
            Ok((self.record(buffers, &mut request, encoder, replaying)?, self.report(buffers, encoder)?))
        })?;
        if self.holds && !replaying {
            buffers.hold(encoder);
        } else {
            report = report.submit(&buffers.gpu, encoder)?;
            buffers.hand_over();
        }
        self.entries.push_back(Entry { requests: vec![request], checkpoint: None, report, tells_of_waking });
        Ok(())
    }

    fn report_in_recording(&mut self, buffers: &Buffers, tells_of_waking: bool) -> Result<(), Error> {
        let Some((lent, checkpoint)) = self.lent.clone() else { return Ok(()) };
        let (report, requests) = (self.report(buffers, &mut lent.encoder())?, std::mem::take(&mut self.unreported));
        self.entries.push_back(Entry { requests, checkpoint: Some(checkpoint), report, tells_of_waking });
        Ok(())
    }

    /// A failure is returned by the next call that waits.
    pub fn end_recording(&mut self, buffers: &Buffers) {
        let has_entry = self.entries.back().and_then(|last| last.checkpoint.as_ref()).zip(self.lent.as_ref());
        let has_entry = has_entry.is_some_and(|(own, (_, present))| Arc::ptr_eq(own, present));
        if !self.unreported.is_empty() || (!has_entry && buffers.has_unsubmitted_stamps()) {
            self.refusal = self.report_in_recording(buffers, false).err().or(self.refusal.take());
        }
        self.lent = None;
        buffers.hand_over();
    }

    /// If the application has dropped the encoder of a recording: its first entry, and its checkpoint.
    pub fn dropped(&self) -> Option<(usize, &Arc<Checkpoint>)> {
        let first = self.entries.iter().position(|own| own.report.is_dropped())?;
        Some((first, self.entries[first].checkpoint.as_ref()?))
    }

    /// Forgets what was in a dropped encoder, but for the edits, which are submitted anew.
    pub fn recover(&mut self, buffers: &mut Buffers) -> Result<Option<Arc<Checkpoint>>, Error> {
        let Some((first, checkpoint)) = self.dropped().map(|(first, own)| (first, own.clone())) else {
            return Ok(None);
        };
        if !self.entries.range(first..).all(|own| own.report.is_dropped()) {
            return Err(Error::device(OVERTAKEN));
        }
        buffers.take_back(checkpoint.stamps);
        for mut request in self.entries.split_off(first).into_iter().flat_map(|entry| entry.requests) {
            match &mut request {
                Request::Job(job) if !job.is_write => (job.header.time, job.held) = (checkpoint.steps as u32, None),
                Request::Patching(_) => {}
                _ => continue,
            }
            self.submit(buffers, request, false)?;
        }
        Ok(Some(checkpoint))
    }

    /// For a caller that has submitted the request's dispatches itself, after [`Journal::set_params`].
    pub fn report_on(&mut self, buffers: &mut Buffers, request: Request) -> Result<(), Error> {
        let mut encoder = buffers.encoder();
        let buffer = self.copy_reports(buffers, &mut encoder)?;
        let report = buffers.download(encoder, buffer)?;
        self.entries.push_back(Entry { requests: vec![request], checkpoint: None, report, tells_of_waking: false });
        Ok(())
    }

    /// Readies the uniform blocks for these steps, or else for a job.
    pub fn set_params(
        buffers: &mut Buffers,
        encoder: &mut wgpu::CommandEncoder,
        steps: Option<&Steps>,
        replaying: bool,
    ) -> Result<(), Error> {
        buffers.change_params(encoder, |params| {
            params.replaying = replaying.into();
            if let Some(steps) = steps {
                params.simplified_friction = (steps.program.recipe.friction == FrictionModel::Simplified).into();
                params.replay_until = if replaying { steps.range.end as u32 } else { 0 };
            }
        })
    }

    /// Returns whether the next report will say if any environment was awake.
    fn record(
        &mut self,
        buffers: &mut Buffers,
        request: &mut Request,
        encoder: &mut wgpu::CommandEncoder,
        replaying: bool,
    ) -> Result<bool, Error> {
        self.are_dormant &= request.has_steps();
        let steps = match request {
            Request::Job(job) => {
                Self::set_params(buffers, encoder, None, replaying)?;
                return buffers.record_job(job, encoder).map(|_| false);
            }
            Request::Patching(own) => return buffers.record_patching(own, encoder, false).map(|()| false),
            Request::Steps(steps) => steps,
        };
        Self::set_params(buffers, encoder, Some(steps), replaying)?;
        // A replay passes over environments that are awake.
        let tells_of_waking = step::may_be_dormant(&buffers.config) && !steps.are_dormant && !replaying;
        for chunk in buffers.chunks.iter().filter(|_| tells_of_waking) {
            encoder.clear_buffer(chunk.arena(Arena::Words), 4 * u64::from(report::AWAKE_REPORT), Some(4));
        }
        let parts = buffers.parts(steps.dispatches());
        match self.lent {
            Some(_) => parts.iter().for_each(|part| buffers.record(encoder, part, None)),
            None => buffers.record_in_submits(encoder, &parts)?,
        }
        Ok(tells_of_waking)
    }

    fn report(&mut self, buffers: &Buffers, encoder: &mut wgpu::CommandEncoder) -> Result<Download, Error> {
        let buffer = self.copy_reports(buffers, encoder)?;
        Ok(buffers.download_after(encoder, buffer))
    }

    /// Returns the buffer that will hold them.
    fn copy_reports(&mut self, buffers: &Buffers, encoder: &mut wgpu::CommandEncoder) -> Result<wgpu::Buffer, Error> {
        let new_report = || buffers.gpu.readback_buffer("a report", REPORT_BYTES * buffers.chunks.len() as u64);
        // How many are in flight depends on timing, so all are made at once.
        while self.spare_reports.len() + self.entries.len() < DEPTH {
            self.spare_reports.push(new_report()?);
        }
        let buffer = self.spare_reports.pop().map_or_else(new_report, Ok)?;
        for (offset, chunk) in (0..).step_by(REPORT_BYTES as usize).zip(&buffers.chunks) {
            encoder.copy_buffer_to_buffer(chunk.arena(Arena::Words), 0, &buffer, offset, REPORT_BYTES);
        }
        Ok(buffer)
    }

    /// Refuses what cannot be done while calls go into the application's encoder.
    pub fn check_not_recording(&self, advice: &'static str) -> Result<(), Error> {
        self.lent.as_ref().map_or(Ok(()), |_| Err(Error::WouldWait(advice)))
    }

    /// The earliest step that is not yet known to be done for good.
    pub fn first_step(&self) -> Option<u64> {
        self.entries.iter().flat_map(|entry| &entry.requests).chain(&self.unreported).find_map(|own| match own {
            Request::Steps(steps) => Some(steps.range.start),
            _ => None,
        })
    }

    /// Whether a submit now might overtake a recording.
    pub fn may_be_unsubmitted(&self, buffers: &Buffers) -> bool {
        !buffers.is_holding() && self.entries.iter().any(|entry| entry.report.may_be_unsubmitted())
    }

    /// Whether any entry might have to be replayed. Only a step can stall.
    pub fn may_replay(&self) -> bool {
        self.entries.iter().flat_map(|entry| &entry.requests).any(Request::has_steps)
    }

    /// Waits until every environment has caught up, and returns whether anything had to be replayed.
    pub async fn settle(&mut self, buffers: &mut Buffers, wait: Wait) -> Result<bool, Error> {
        self.check_not_recording(lent::ADVICE)?;
        let mut replayed = false;
        while !self.entries.is_empty() {
            replayed |= self.retire_oldest(buffers, wait).await?;
        }
        buffers.gpu.check()?;
        self.refusal.take().map_or(Ok(replayed), Err)
    }

    /// Waits for the oldest entry's report and acts on it. Returns whether anything was replayed. Nothing changes
    /// before the last wait, so the future may be dropped at any point.
    async fn retire_oldest(&mut self, buffers: &mut Buffers, wait: Wait) -> Result<bool, Error> {
        let Some(oldest) = self.entries.front() else { return Ok(false) };
        if !oldest.report.is_done() {
            buffers.flush()?;
        }
        oldest.report.wait(&buffers.gpu, wait).await?;
        if !buffers.is_tight(oldest.needed()?) {
            self.drop_oldest()?;
            return Ok(false);
        }
        // With all stalls known, one growth does for them all.
        buffers.flush()?;
        for entry in &self.entries {
            entry.report.wait(&buffers.gpu, wait).await?;
        }
        self.grow_and_replay(buffers)?;
        Ok(!self.entries.is_empty())
    }

    fn drop_oldest(&mut self) -> Result<(), Error> {
        let Some(oldest) = self.entries.pop_front() else { return Ok(()) };
        if oldest.tells_of_waking && oldest.most(report::AWAKE_REPORT)? == 0 {
            self.are_dormant = self.entries.iter().flat_map(|later| &later.requests).all(Request::has_steps);
        }
        self.spare_reports.push(oldest.report.into_buffer());
        for request in oldest.requests {
            if let Request::Job(job) = request {
                job.retire();
            }
        }
        Ok(())
    }

    /// Grows the buffers, and submits again the entries from the first that stalled. Those that have not reported yet
    /// are replayed too, which does nothing where no environment has stalled.
    fn grow_and_replay(&mut self, buffers: &mut Buffers) -> Result<(), Error> {
        let reported = self.entries.iter().take_while(|entry| entry.report.is_done());
        let needs = reported.map(Entry::needed).collect::<Result<Vec<_>, _>>()?;
        let complete = needs.iter().take_while(|&&needed| buffers.layout.room.holds(needed)).count();
        let most = self.grow(buffers, needs.into_iter().fold(Capacity::default(), Capacity::max))?;
        self.spare_reports.clear();
        let missed = std::mem::take(&mut self.entries).split_off(complete);
        let mut missed = Vec::from_iter(missed.into_iter().flat_map(|entry| entry.requests));
        if !missed.is_empty() {
            Self::rewind(buffers, &mut missed)?;
            Self::resume(buffers, most)?;
        }
        missed.into_iter().try_for_each(|request| self.submit(buffers, request, true))
    }

    /// Takes the topology back to before some requests, and compiles their steps for the new layout.
    fn rewind(buffers: &mut Buffers, requests: &mut [Request]) -> Result<(), Error> {
        let (mut encoder, mut last) = (buffers.encoder(), None::<[Arc<Program>; 2]>);
        for request in requests.iter_mut().rev() {
            match request {
                Request::Patching(own) => buffers.record_patching(own, &mut encoder, true)?,
                Request::Steps(Steps { program, .. }) => {
                    let new = match last.take().filter(|[old, _]| Arc::ptr_eq(old, program)) {
                        Some([_, new]) => new,
                        None => program.recipe.clone().compile(&buffers.gpu, &buffers.layout, Some(program))?,
                    };
                    last = Some([std::mem::replace(program, new.clone()), new]);
                }
                Request::Job(_) => {}
            }
        }
        buffers.submit(encoder)
    }

    /// Grows the buffers, and returns the most room that an environment may need and still go on. If they cannot grow,
    /// that rules out the environments that need most. The others stall again, and then get what they need.
    fn grow(&mut self, buffers: &mut Buffers, needed: Capacity) -> Result<Capacity, Error> {
        let mut most = Capacity { contacts: u32::MAX, events: u32::MAX };
        if let Err(error) = buffers.grow_contacts(needed.contacts) {
            most.contacts = buffers.layout.room.contacts.max(needed.contacts / 2);
            self.refusal.get_or_insert(error);
        }
        if let Err(error) = buffers.grow_events(needed.events) {
            most.events = buffers.layout.room.events;
            self.refusal.get_or_insert(error);
        }
        buffers.gpu.check().map(|()| most)
    }

    /// Lets the stalled environments run again, and marks them as the ones that the replay is for.
    fn resume(buffers: &mut Buffers, most: Capacity) -> Result<(), Error> {
        let mut task = Task::reading(buffers);
        (task.header.most_contacts, task.header.most_events) = (most.contacts, most.events);
        task.run(kernels::jobs::derive::RESUME, 1);
        for piece in Selection::run(0..buffers.shared.env_count).pieces(task.rows_per_job(buffers, Input::NONE)) {
            let (mut job, mut encoder) = (task.job(buffers, &piece, Input::NONE, 0)?, buffers.encoder());
            buffers.record_job(&mut job, &mut encoder)?;
            buffers.submit(encoder)?;
        }
        Ok(())
    }
}
