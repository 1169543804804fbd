//! Has the driver finish compiling a pipeline before it is needed.
//!
//! Mesa's software driver makes its machine code at the first dispatch, and a browser compiles behind the page's back. A
//! dispatch of no workgroups brings either to that point.

use crate::device::pipelines::{Compiled, bind, bind_with};
use crate::{Error, Gpu};
use std::sync::atomic::Ordering;
use wgpu::BufferUsages;

/// Larger than any uniform block.
const BLANK_BYTES: u64 = 4096;

/// Bind groups of empty buffers: those of steps, and those of jobs.
pub struct Blanks([[wgpu::BindGroup; 2]; 2]);

impl Blanks {
    fn new(gpu: &Gpu) -> Result<Self, Error> {
        let blank = |_| gpu.buffer("a blank", BLANK_BYTES, BufferUsages::UNIFORM | BufferUsages::STORAGE);
        let buffers = (0..11).map(blank).collect::<Result<Vec<_>, _>>()?;
        let bound = Vec::from_iter(buffers.iter().map(wgpu::Buffer::as_entire_buffer_binding));
        let descriptor = wgpu::TextureDescriptor {
            label: Some("a blank"),
            size: wgpu::Extent3d::default(),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba32Uint,
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        let texture = gpu.catching(|| gpu.device().create_texture(&descriptor).create_view(&Default::default()))?;
        let groups = |layouts: &crate::device::pipelines::Layouts, arguments: usize| {
            let first = bind_with(gpu, &layouts.buffers, &bound[..9], &[&texture])?;
            Ok::<_, Error>([first, bind(gpu, &layouts.arguments, &bound[9..][..arguments])?])
        };
        Ok(Self([groups(&gpu.pipelines().steps, 1)?, groups(&gpu.pipelines().jobs, 2)?]))
    }
}

impl Gpu {
    /// A second device on Mesa's software driver, if this is one. That driver compiles on the thread that runs the queue. What
    /// is warmed on the twin first is then found in the driver's cache on disk, and holds this queue up only briefly.
    #[cfg(not(target_arch = "wasm32"))]
    pub(crate) fn twin(&self) -> Option<Self> {
        if self.is_software() && self.adapter_info().backend == wgpu::Backend::Vulkan {
            let is_same = |own: &wgpu::Adapter| own.get_info() == *self.adapter_info();
            let adapter = Self::adapters().ok()?.into_iter().find(is_same)?;
            let (required_features, required_limits) = (self.device().features(), self.device().limits());
            let descriptor = wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
            let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).ok()?;
            return Self::on(device, queue, self.pipelines().flattening).ok();
        }
        None
    }

    /// Returns the submit to wait for, unless the pipeline is warm already.
    pub(crate) fn warm(&self, compiled: &Compiled, runs_jobs: bool) -> Result<Option<wgpu::SubmissionIndex>, Error> {
        if self.trusts_submits() || compiled.is_warm() {
            return Ok(None);
        }
        let blanks = match self.pipelines().blanks.get() {
            Some(blanks) => blanks,
            None => Blanks::new(self).map(|new| self.pipelines().blanks.get_or_init(|| new))?,
        };
        let mut encoder = self.device().create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&compiled.pipeline);
        (0..).zip(&blanks.0[usize::from(runs_jobs)]).for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
        pass.dispatch_workgroups(0, 0, 0);
        drop(pass);
        let submission = self.catching(|| self.queue().submit([encoder.finish()]))?;
        compiled.is_warm.store(true, Ordering::Release);
        Ok(Some(submission))
    }
}
