//! The two pipeline layouts, and pipelines compiled on first use.

use crate::{Error, Gpu};
use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use tumble_flatten::Parsed;
use tumble_shaders::{Composer, Kernel, Module, Variant};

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
    pub flattens: bool,
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    composer: Composer,
    variants: HashMap<(Module, Variant), Compiled>,
    /// Variants which differ only in what a module does not use have one text, and so share its pipelines.
    texts: HashMap<String, Compiled>,
    pipelines: HashMap<(usize, &'static str, Known), wgpu::ComputePipeline>,
}

/// The quads that an unrolled kernel is written out for. Every other kernel has none.
pub type Known = Arc<[[u32; 4]]>;

/// A compiled module, with a number that identifies it in the cache of pipelines.
type Compiled = (usize, Shader);

#[derive(Clone)]
enum Shader {
    Whole(wgpu::ShaderModule),
    /// Each kernel is flattened into a module of its own.
    Parsed(Arc<Parsed>),
}

fn group_layout(device: &wgpu::Device, label: &str, types: &[wgpu::BindingType]) -> wgpu::BindGroupLayout {
    let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty,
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
    bind_with(gpu, layout, buffers, &[])
}

/// Like [`bind`], with textures in the bindings that follow.
pub fn bind_with(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    buffers: &[wgpu::BufferBinding],
    textures: &[&wgpu::TextureView],
) -> Result<wgpu::BindGroup, Error> {
    use wgpu::BindingResource::{Buffer, TextureView};
    let resources = buffers.iter().cloned().map(Buffer).chain(textures.iter().copied().map(TextureView));
    let entries =
        Vec::from_iter((0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }));
    gpu.create(|device| device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries }))
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, flattens: bool) -> Self {
        use wgpu::BufferBindingType::{Storage, Uniform};
        let [uniform, read, write] = [Uniform, Storage { read_only: true }, Storage { read_only: false }]
            .map(|ty| wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None });
        let texture = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Uint,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let layouts = |tables, arguments: &[_]| {
            let buffers = group_layout(
                device,
                "buffers",
                &[uniform, uniform, tables, write, write, write, write, write, read, texture],
            );
            let arguments = group_layout(device, "arguments", arguments);
            let pipeline = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label: Some("tumble"),
                bind_group_layouts: &[Some(&buffers), Some(&arguments)],
                immediate_size: 0,
            });
            Layouts { buffers, arguments, pipeline }
        };
        Self {
            steps: layouts(read, &[uniform]),
            jobs: layouts(write, &[uniform, write]),
            flattens,
            cache: Mutex::default(),
        }
    }

    pub fn get(&self, gpu: &Gpu, kernel: Kernel, variant: Variant) -> Result<wgpu::ComputePipeline, Error> {
        self.get_for(gpu, kernel, variant, &Known::default())
    }

    pub fn get_for(
        &self,
        gpu: &Gpu,
        Kernel { module, entry, .. }: Kernel,
        variant: Variant,
        known: &Known,
    ) -> Result<wgpu::ComputePipeline, Error> {
        let (number, shader) = self.module(gpu, module, variant)?;
        let key = (number, entry, if module.is_unrolled() { known.clone() } else { Known::default() });
        if let Some(pipeline) = self.cache().pipelines.get(&key) {
            return Ok(pipeline.clone());
        }
        let shader = match shader {
            Shader::Whole(shader) => shader,
            Shader::Parsed(parsed) => {
                let flat = parsed.flatten(entry, &key.2).map_err(Error::device)?;
                create_module(gpu, module, wgpu::ShaderSource::Naga(Cow::Owned(flat)))?
            }
        };
        let descriptor = wgpu::ComputePipelineDescriptor {
            label: Some(entry),
            layout: Some(if module.runs_jobs() { &self.jobs.pipeline } else { &self.steps.pipeline }),
            module: &shader,
            entry_point: Some(entry),
            // Every kernel writes its workgroup memory before reading it.
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[],
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        };
        // This can take seconds, so the cache is left free for other threads.
        let pipeline = gpu.catching(|| gpu.device().create_compute_pipeline(&descriptor))?;
        Ok(self.cache().pipelines.entry(key).or_insert(pipeline).clone())
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn module(&self, gpu: &Gpu, module: Module, variant: Variant) -> Result<Compiled, Error> {
        let (key, mut cache) = ((module, module.specialised_to(variant)), self.cache());
        if let Some(known) = cache.variants.get(&key) {
            return Ok(known.clone());
        }
        let source = cache.composer.compose(module, variant).map_err(Error::device)?;
        let compiled = match cache.texts.get(&source) {
            Some(known) => known.clone(),
            None if self.flattens => {
                (cache.texts.len(), Shader::Parsed(Arc::new(Parsed::new(&source).map_err(Error::device)?)))
            }
            None => {
                let whole = create_module(gpu, module, wgpu::ShaderSource::Wgsl(source.as_str().into()))?;
                (cache.texts.len(), Shader::Whole(whole))
            }
        };
        cache.texts.insert(source, compiled.clone());
        cache.variants.insert(key, compiled.clone());
        Ok(compiled)
    }
}

#[expect(unsafe_code)]
fn create_module(gpu: &Gpu, module: Module, source: wgpu::ShaderSource) -> Result<wgpu::ShaderModule, Error> {
    let descriptor = wgpu::ShaderModuleDescriptor { label: Some(module.name()), source };
    // The counter that wgpu would add to each loop keeps drivers from unrolling it. Bounds checks stay on.
    let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
    // SAFETY: the source is Tumble's own, and each of its loops steps an integer towards a bound.
    gpu.catching(|| unsafe { gpu.device().create_shader_module_trusted(descriptor, checks) })
}
