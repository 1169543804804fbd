//! The two pipeline layouts, and pipelines compiled on first use.

use crate::{Error, Gpu};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use tumble_shaders::{Module, Variant};

/// An entry point.
#[derive(Clone, Copy)]
pub struct Kernel(pub Module, pub &'static str);

pub struct Layouts {
    /// A chunk's buffers.
    pub buffers: wgpu::BindGroupLayout,
    /// What sets one dispatch apart from another.
    pub arguments: wgpu::BindGroupLayout,
    pipeline: wgpu::PipelineLayout,
}

pub struct Pipelines {
    pub steps: Layouts,
    pub jobs: Layouts,
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    sources: HashMap<(Module, Variant), Arc<str>>,
    /// By text, so that variants which differ only in what a module does not use share its pipelines.
    compiled: HashMap<Arc<str>, Compiled>,
}

struct Compiled {
    module: wgpu::ShaderModule,
    pipelines: HashMap<&'static str, wgpu::ComputePipeline>,
}

fn group_layout(device: &wgpu::Device, label: &str, types: &[wgpu::BufferBindingType]) -> wgpu::BindGroupLayout {
    let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
        count: None,
    };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries })
}

/// Binds the buffers to bindings 0, 1, and so on.
pub fn bind(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    buffers: &[wgpu::BufferBinding],
) -> Result<wgpu::BindGroup, Error> {
    let entry = |(binding, buffer)| wgpu::BindGroupEntry { binding, resource: wgpu::BindingResource::Buffer(buffer) };
    let entries: Vec<_> = (0..).zip(buffers.iter().cloned()).map(entry).collect();
    gpu.create(|device| device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries }))
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        use wgpu::BufferBindingType::{Storage, Uniform};
        let (read, write) = (Storage { read_only: true }, Storage { read_only: false });
        let layouts = |tables, arguments: &[_]| {
            let buffers =
                group_layout(device, "buffers", &[Uniform, Uniform, tables, write, write, write, write, write]);
            let arguments = group_layout(device, "arguments", arguments);
            let pipeline = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label: Some("tumble"),
                bind_group_layouts: &[Some(&buffers), Some(&arguments)],
                immediate_size: 0,
            });
            Layouts { buffers, arguments, pipeline }
        };
        Self { steps: layouts(read, &[Uniform]), jobs: layouts(write, &[Uniform, write]), cache: Mutex::default() }
    }

    pub fn get(
        &self,
        gpu: &Gpu,
        Kernel(module, entry): Kernel,
        variant: Variant,
    ) -> Result<wgpu::ComputePipeline, Error> {
        use std::collections::hash_map::Entry::{Occupied, Vacant};
        let cache = &mut *self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        let source = match cache.sources.entry((module, variant)) {
            Occupied(known) => known.into_mut(),
            Vacant(slot) => slot.insert(tumble_shaders::compose(module, variant).map_err(Error::device)?.into()),
        };
        let compiled = match cache.compiled.entry(source.clone()) {
            Occupied(known) => known.into_mut(),
            Vacant(slot) => {
                let module = gpu.catching(|| create_module(gpu.device(), module.name(), source))?;
                slot.insert(Compiled { module, pipelines: HashMap::new() })
            }
        };
        if let Some(pipeline) = compiled.pipelines.get(entry) {
            return Ok(pipeline.clone());
        }
        let descriptor = wgpu::ComputePipelineDescriptor {
            label: Some(entry),
            layout: Some(if module.runs_jobs() { &self.jobs.pipeline } else { &self.steps.pipeline }),
            module: &compiled.module,
            entry_point: Some(entry),
            // Every kernel writes its workgroup memory before reading it.
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[],
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        };
        let pipeline = gpu.catching(|| gpu.device().create_compute_pipeline(&descriptor))?;
        compiled.pipelines.insert(entry, pipeline.clone());
        Ok(pipeline)
    }
}

#[expect(unsafe_code)]
fn create_module(device: &wgpu::Device, label: &str, source: &str) -> wgpu::ShaderModule {
    let descriptor =
        wgpu::ShaderModuleDescriptor { label: Some(label), source: wgpu::ShaderSource::Wgsl(source.into()) };
    // The counter that wgpu would add to each loop keeps drivers from unrolling it. Bounds checks stay on.
    let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
    // SAFETY: the source is Tumble's own, and each of its loops steps an integer towards a bound.
    unsafe { device.create_shader_module_trusted(descriptor, checks) }
}
