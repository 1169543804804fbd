//! The submits that may still have to be replayed.

use crate::Error;
use crate::device::download::{Download, Wait};
use crate::device::gpu::IN_BROWSER;
use crate::layout::config::Capacity;
use crate::runtime::buffers::{Buffers, Steps};
use crate::runtime::job::{Input, Job, Task};
use crate::runtime::lent::{self, Lent};
use crate::runtime::program;
use crate::runtime::selection::Selection;
use std::collections::VecDeque;
use tumble_scene::FrictionModel;
use tumble_shaders::{Arena, kernels};

/// Submits in flight before a call waits for the oldest.
const DEPTH: usize = 16;
const REPORT_BYTES: u64 = 8;

pub enum Request {
    Steps(Steps),
    Job(Box<Job>),
}

struct Entry {
    request: Request,
    /// For each chunk, the most room that any environment had needed when the request was done.
    report: Download,
}

impl Entry {
    fn needed(&self) -> Result<Capacity, Error> {
        self.report.read(|bytes| {
            let reports = bytes.chunks_exact(REPORT_BYTES as usize).map(bytemuck::pod_read_unaligned::<[u32; 2]>);
            reports.map(|[contacts, events]| Capacity { contacts, events }).fold(Capacity::default(), Capacity::max)
        })
    }
}

#[derive(Default)]
pub struct Journal {
    entries: VecDeque<Entry>,
    spare_reports: Vec<wgpu::Buffer>,
    /// Why the buffers could not grow, until a call that waits has returned it.
    refusal: Option<Error>,
    /// The application's encoder, while calls go into that.
    pub lent: Option<Lent>,
}

impl Journal {
    /// Readies the journal for one more entry. It waits only if the journal is full or the buffers must grow.
    pub fn reserve(&mut self, buffers: &mut Buffers) -> Result<(), Error> {
        if self.lent.is_some() {
            // What has been recorded is bound to the present buffers.
            return Ok(());
        }
        if IN_BROWSER {
            return self.catch_up(buffers);
        }
        buffers.gpu.check()?;
        buffers.gpu.device().poll(wgpu::PollType::Poll).map_err(Error::device)?;
        while self.entries.len() >= DEPTH || self.entries.front().is_some_and(|oldest| oldest.report.is_done()) {
            pollster::block_on(self.retire_oldest(buffers, Wait::Blocking))?;
        }
        Ok(())
    }

    /// Acts on the reports that have come, and waits for no others.
    pub fn catch_up(&mut self, buffers: &mut Buffers) -> Result<(), Error> {
        buffers.gpu.check()?;
        buffers.gpu.device().poll(wgpu::PollType::Poll).map_err(Error::device)?;
        while let Some(oldest) = self.entries.front().filter(|oldest| oldest.report.is_done()) {
            if buffers.is_tight(oldest.needed()?) {
                self.grow_and_replay(buffers)?;
            } else {
                self.drop_oldest();
            }
        }
        Ok(())
    }

    pub fn submit(&mut self, buffers: &mut Buffers, mut request: Request, replaying: bool) -> Result<(), Error> {
        let mut record = |buffers: &mut Buffers, encoder: &mut wgpu::CommandEncoder| match &mut request {
            Request::Steps(steps) => {
                program::record(encoder, &buffers.chunks, buffers.dispatches(steps), None);
                Ok(())
            }
            Request::Job(job) => buffers.staging.record(&buffers.gpu, &buffers.chunks, job, encoder).map(drop),
        };
        let Some(lent) = self.lent.clone() else {
            let mut encoder = buffers.encoder();
            record(buffers, &mut encoder)?;
            return self.submit_recorded(buffers, request, encoder, replaying);
        };
        let mut encoder = lent.encoder();
        record(buffers, &mut encoder)?;
        let buffer = self.add_report(buffers, &request, &mut encoder, replaying)?;
        self.entries.push_back(Entry { request, report: Download::after(&encoder, buffer) });
        Ok(())
    }

    /// For a caller that has recorded the request's dispatches itself.
    pub fn submit_recorded(
        &mut self,
        buffers: &mut Buffers,
        request: Request,
        mut encoder: wgpu::CommandEncoder,
        replaying: bool,
    ) -> Result<(), Error> {
        let buffer = self.add_report(buffers, &request, &mut encoder, replaying)?;
        self.entries.push_back(Entry { request, report: Download::submit(&buffers.gpu, encoder, buffer)? });
        Ok(())
    }

    /// Returns the buffer that will hold the request's report.
    fn add_report(
        &mut self,
        buffers: &mut Buffers,
        request: &Request,
        encoder: &mut wgpu::CommandEncoder,
        replaying: bool,
    ) -> Result<wgpu::Buffer, Error> {
        let (gpu, bytes) = (&buffers.gpu, REPORT_BYTES * buffers.chunks.len() as u64);
        let new_report = || gpu.buffer("a report", bytes, wgpu::BufferUsages::MAP_READ);
        // How many are in flight depends on timing, so all are made at once.
        while self.spare_reports.len() + self.entries.len() < DEPTH {
            self.spare_reports.push(new_report()?);
        }
        let buffer = self.spare_reports.pop().map_or_else(new_report, Ok)?;
        for (offset, chunk) in (0..).step_by(REPORT_BYTES as usize).zip(&mut buffers.chunks) {
            encoder.copy_buffer_to_buffer(chunk.arena(Arena::Words), 0, &buffer, offset, REPORT_BYTES);
            chunk.change_params(gpu, |params| {
                params.replaying = replaying.into();
                if let Request::Steps(steps) = request {
                    params.simplified_friction = (steps.friction == FrictionModel::Simplified).into();
                    params.replay_until = if replaying { steps.range.end as u32 } else { 0 };
                }
            })?;
        }
        Ok(buffer)
    }

    /// Refuses what cannot be done while calls go into the application's encoder.
    pub fn check_not_recording(&self) -> Result<(), Error> {
        self.lent.as_ref().map_or(Ok(()), |_| Err(Error::WouldWait(lent::ADVICE)))
    }

    /// Whether any entry might have to be replayed. Only a step can stall.
    pub fn may_replay(&self) -> bool {
        self.entries.iter().any(|entry| matches!(entry.request, Request::Steps(_)))
    }

    /// Waits until every environment has caught up, and returns whether anything had to be replayed.
    pub async fn settle(&mut self, buffers: &mut Buffers, wait: Wait) -> Result<bool, Error> {
        self.check_not_recording()?;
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
        oldest.report.wait(&buffers.gpu, wait).await?;
        if !buffers.is_tight(oldest.needed()?) {
            self.drop_oldest();
            return Ok(false);
        }
        // With all stalls known, one growth does for them all.
        for entry in &self.entries {
            entry.report.wait(&buffers.gpu, wait).await?;
        }
        self.grow_and_replay(buffers)?;
        Ok(!self.entries.is_empty())
    }

    fn drop_oldest(&mut self) {
        if let Some(Entry { request, report }) = self.entries.pop_front() {
            self.spare_reports.push(report.into_buffer());
            if let Request::Job(job) = request {
                job.retire();
            }
        }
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
        if !missed.is_empty() {
            Self::resume(buffers, most)?;
        }
        missed.into_iter().try_for_each(|entry| self.submit(buffers, entry.request, true))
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
            buffers.staging.record(&buffers.gpu, &buffers.chunks, &mut job, &mut encoder)?;
            buffers.gpu.submit(encoder)?;
        }
        Ok(())
    }
}
