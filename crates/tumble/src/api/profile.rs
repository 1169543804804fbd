//! The time of each pass, from GPU timestamps.

use crate::device::download::Wait;
use crate::runtime::buffers::DirtyBvhs;
use crate::runtime::group::Group;
use crate::runtime::growth::{Journal, Request};
use crate::{Error, Simulation};
use std::time::Duration;
use wgpu::BufferUsages;

/// Each stage takes two timestamps, in a query set of the largest size that WebGPU allows.
const STAGES_PER_QUERY_SET: usize = 2048;

/// The GPU time of one kind of pass in a step: one line of a profile.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PassTime {
    /// What the pass does. Labels may change between releases.
    pub label: &'static str,
    /// The mean time that the pass takes in a step.
    pub time: Duration,
}

impl Simulation {
    /// Takes steps like [`Simulation::step`], one at a time, and times their passes. The device needs the feature
    /// `TIMESTAMP_QUERY`, which [`crate::Gpu::new`] asks for where there is one.
    pub fn profile(&mut self, steps: u32) -> Result<Vec<PassTime>, Error> {
        if !self.groups[0].buffers.gpu.device().features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return Err(Error::device("it lacks the feature TIMESTAMP_QUERY, which profiling needs"));
        }
        let mut profile: Vec<PassTime> = Vec::new();
        for _ in 0..steps {
            let times = self.groups.iter_mut().map(Group::timed_step).collect::<Result<Vec<_>, _>>()?;
            for (label, time) in times.concat() {
                match profile.iter_mut().find(|line| line.label == label) {
                    Some(line) => line.time += time / steps,
                    None => profile.push(PassTime { label, time: time / steps }),
                }
            }
        }
        Ok(profile)
    }
}

impl Group {
    fn timed_step(&mut self) -> Result<Vec<(&'static str, Duration)>, Error> {
        self.settle()?;
        let gpu = &self.buffers.gpu.clone();
        let (device, step) = (gpu.device(), self.next_steps(self.run_state.steps + 1)?);
        let mut encoder = self.buffers.encoder();
        Journal::set_params(&mut self.buffers, &mut encoder, Some(&step), false)?;
        self.buffers.submit(encoder)?;
        let dispatches: Vec<_> = step.dispatches().collect();
        let stages = dispatches.chunk_by(|a, b| a.pass.label == b.pass.label);
        let stages = Vec::from_iter(stages.flat_map(|stage| self.buffers.parts(stage.iter().copied())));
        let labels: Vec<_> = stages.iter().map(|stage| stage[0].1.pass.label).collect();
        let bytes = 16 * stages.len() as u64;
        let resolved = gpu.buffer("timestamps", bytes, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC)?;
        let staging = gpu.readback_buffer("timestamps", bytes)?;

        for (offset, stages) in (0..).step_by(16 * STAGES_PER_QUERY_SET).zip(stages.chunks(STAGES_PER_QUERY_SET)) {
            let count = 2 * stages.len() as u32;
            let query_set = &device.create_query_set(&wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Timestamp,
                count,
            });
            for (index, stage) in (0..).step_by(2).zip(stages) {
                let (beginning_of_pass_write_index, end_of_pass_write_index) = (Some(index), Some(index + 1));
                let writes = wgpu::ComputePassTimestampWrites {
                    query_set,
                    beginning_of_pass_write_index,
                    end_of_pass_write_index,
                };
                let mut encoder = self.buffers.encoder();
                self.buffers.record(&mut encoder, stage, Some(writes));
                self.buffers.submit(encoder)?;
            }
            let mut encoder = self.buffers.encoder();
            encoder.resolve_query_set(query_set, 0..count, &resolved, offset);
            self.buffers.submit(encoder)?;
        }
        self.journal.report_on(&mut self.buffers, Request::Steps(step))?;
        self.run_state.steps += 1;
        self.run_state.dirty = DirtyBvhs::default();

        let mut encoder = self.buffers.encoder();
        encoder.copy_buffer_to_buffer(&resolved, 0, &staging, 0, bytes);
        let mapping = self.buffers.download(encoder, staging)?;
        pollster::block_on(mapping.wait(gpu, Wait::Blocking))?;
        let stamps: Vec<[u64; 2]> = mapping.read(|read| bytemuck::pod_collect_to_vec(&read[..bytes as usize]))?;
        let period = f64::from(gpu.queue().get_timestamp_period());
        let time = |[start, end]: [u64; 2]| Duration::from_nanos((end.saturating_sub(start) as f64 * period) as u64);
        Ok(labels.into_iter().zip(stamps.into_iter().map(time)).collect())
    }
}
