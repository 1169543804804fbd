//! The two pipeline layouts, and pipelines compiled on first use.

use crate::device::shader_files::{self, ShaderFiles};
use crate::{Error, Gpu};
use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use tumble_flatten::Parsed;
use tumble_shaders::{Composer, Kernel, Mapping, Module, Variant};

pub struct Layouts {
    /// A chunk's buffers.
    pub buffers: wgpu::BindGroupLayout,
    /// What sets one dispatch apart from another.
    pub arguments: wgpu::BindGroupLayout,
    pipeline: wgpu::PipelineLayout,
}

/// Which kernels are flattened. The others are as they are written.
#[derive(Clone, Copy, PartialEq)]
pub enum Flattening {
    None,
    CpuPlan,
    All,
}

impl Flattening {
    pub fn applies_to(self, mapping: Mapping) -> bool {
        self == Self::All || (self == Self::CpuPlan && mapping.has_cpu_plan())
    }
}

pub struct Pipelines {
    pub steps: Layouts,
    pub jobs: Layouts,
    pub flattening: Flattening,
    files: ShaderFiles,
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    composer: Composer,
    variants: HashMap<(Module, Variant), (TextKey, Shader)>,
    /// Variants which differ only in what a module does not use have one text, and so share its pipelines.
    texts: HashMap<TextKey, Shader>,
    pipelines: HashMap<(TextKey, &'static str, Known), wgpu::ComputePipeline>,
}

/// The quads that an unrolled kernel is written out for. Every other kernel has none.
pub type Known = Arc<[[u32; 4]]>;

/// The hash of a composed module, and whether it is flattened.
type TextKey = (u128, bool);

#[derive(Clone)]
enum Shader {
    Whole(wgpu::ShaderModule),
    /// Each kernel is flattened into a module of its own. The text is parsed when one is not found on disk.
    Flattened(Arc<(String, OnceLock<Result<Parsed, String>>)>),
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
    pub fn new(device: &wgpu::Device, flattening: Flattening, files: ShaderFiles) -> Self {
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
            flattening,
            files,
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
        let (text_key, shader) = self.module(gpu, module, variant)?;
        let key = (text_key, entry, if module.is_unrolled() { known.clone() } else { Known::default() });
        if let Some(pipeline) = self.cache().pipelines.get(&key) {
            return Ok(pipeline.clone());
        }
        let shader = match shader {
            Shader::Whole(shader) => shader,
            Shader::Flattened(source) => {
                let flatten = || {
                    let parsed = source.1.get_or_init(|| Parsed::new(&source.0).map_err(|error| error.to_string()));
                    parsed.as_ref().map_err(Error::device)?.flatten(entry, &key.2).map_err(Error::device)
                };
                let name = format!("{} {} {entry} ", tumble_flatten::FINGERPRINT, text_key.0);
                let name = [name.as_bytes(), bytemuck::cast_slice(&key.2)].concat();
                let flat =
                    self.files.get_or_make(&name, (tumble_flatten::to_bytes, tumble_flatten::from_bytes), flatten)?;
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

    fn module(&self, gpu: &Gpu, module: Module, variant: Variant) -> Result<(TextKey, Shader), Error> {
        let (key, mut cache) = ((module, module.specialised_to(variant)), self.cache());
        if let Some(known) = cache.variants.get(&key) {
            return Ok(known.clone());
        }
        let source = cache.composer.compose_with(module, variant, |key, link| {
            self.files.get_or_make(
                key.as_bytes(),
                (|text| Some(text.clone().into()), |bytes| String::from_utf8(bytes.into()).ok()),
                link,
            )
        });
        let source = source.map_err(Error::device)?;
        let text_key = (shader_files::hash(source.as_bytes()), self.flattening.applies_to(variant.mapping));
        let shader = match cache.texts.get(&text_key) {
            Some(known) => known.clone(),
            None if text_key.1 => Shader::Flattened(Arc::new((source, OnceLock::new()))),
            None => Shader::Whole(create_module(gpu, module, wgpu::ShaderSource::Wgsl(source.into()))?),
        };
        cache.texts.insert(text_key, shader.clone());
        cache.variants.insert(key, (text_key, shader.clone()));
        Ok((text_key, shader))
    }
}

#[expect(unsafe_code)]
fn create_module(gpu: &Gpu, module: Module, source: wgpu::ShaderSource) -> Result<wgpu::ShaderModule, Error> {
    let descriptor = wgpu::ShaderModuleDescriptor { label: Some(module.name()), source };
    // The counter that wgpu would add to each loop keeps drivers from unrolling it. Bounds checks stay on.
    let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
    // SAFETY: the source is Tumble's own, and each of its loops steps an integer towards a bound. One that
    // follows links in memory counts them too.
    gpu.catching(|| unsafe { gpu.device().create_shader_module_trusted(descriptor, checks) })
}
