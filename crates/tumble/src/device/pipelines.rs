//! The two pipeline layouts, and pipelines compiled on first use.

use crate::device::shader_files::{self, ShaderFiles};
use crate::device::warming::Blanks;
use crate::{Error, Gpu};
use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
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
    /// Those of the CPU plan that have no barrier. A browser's rules for barriers are checked only on the shaders as they
    /// are written.
    WithoutBarriers,
    CpuPlan,
    All,
}

impl Flattening {
    /// Whether it applies to every kernel of a mapping.
    pub fn applies_to(self, mapping: Mapping) -> bool {
        self == Self::All || (self == Self::CpuPlan && mapping.has_cpu_plan())
    }

    fn may_apply_to(self, mapping: Mapping) -> bool {
        self.applies_to(mapping) || (self == Self::WithoutBarriers && mapping.has_cpu_plan())
    }
}

pub struct Pipelines {
    pub steps: Layouts,
    pub jobs: Layouts,
    pub flattening: Flattening,
    pub(super) blanks: OnceLock<Blanks>,
    /// How many pipelines have been made; and how many had been when the driver's cache was last saved.
    counts: [AtomicU64; 2],
    /// Composing takes long, so it has a lock of its own, and a running simulation finds its pipelines meanwhile.
    composer: Mutex<Composer>,
    cache: Mutex<Cache>,
}

impl Compiled {
    pub fn is_warm(&self) -> bool {
        self.is_warm.load(Ordering::Acquire)
    }
}

/// A kernel as some group needs it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Wanted {
    pub kernel: Kernel,
    pub variant: Variant,
    pub known: Known,
}

pub struct Compiled {
    pub pipeline: wgpu::ComputePipeline,
    /// Whether it has been dispatched, which is when some drivers compile.
    pub(super) is_warm: AtomicBool,
}

/// A thread that finds it locked waits for another to compile it.
type Slot = Arc<Mutex<Option<Arc<Compiled>>>>;

#[derive(Default)]
struct Cache {
    files: ShaderFiles,
    /// The driver's own cache, with its key among the files.
    of_driver: Option<(wgpu::PipelineCache, String)>,
    variants: HashMap<(Module, Variant), (TextKey, Shader)>,
    /// Variants which differ only in what a module does not use have one text, and so share its pipelines.
    texts: HashMap<TextKey, Shader>,
    pipelines: HashMap<(TextKey, &'static str, Known), Slot>,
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
        let pipelines = Self {
            steps: layouts(read, &[uniform]),
            jobs: layouts(write, &[uniform, write]),
            flattening,
            blanks: OnceLock::new(),
            counts: Default::default(),
            composer: Mutex::default(),
            cache: Mutex::default(),
        };
        pipelines.keep_in(device, files);
        pipelines
    }

    #[expect(unsafe_code)]
    pub fn keep_in(&self, device: &wgpu::Device, files: ShaderFiles) {
        let has_cache = files.keeps() && device.features().contains(wgpu::Features::PIPELINE_CACHE);
        let open = |key: String| {
            let data = files.get(key.as_bytes());
            let descriptor = wgpu::PipelineCacheDescriptor { label: None, data: data.as_deref(), fallback: true };
            // SAFETY: the data is what `save` got from wgpu for this adapter, since its checksum holds.
            (unsafe { device.create_pipeline_cache(&descriptor) }, key)
        };
        let of_driver = wgpu::util::pipeline_cache_key(&device.adapter_info()).filter(|_| has_cache).map(open);
        let mut cache = self.cache();
        (cache.files, cache.of_driver) = (files, of_driver);
    }

    /// Writes the driver's cache to disk, if it is kept and has gained anything.
    pub fn save(&self) {
        let (count, cache) = (self.count(), self.cache());
        let is_new = |_: &_| self.counts[1].swap(count, Ordering::Relaxed) != count;
        if let Some((own, key)) = cache.of_driver.clone().filter(is_new) {
            let files = cache.files.clone();
            drop(cache);
            own.get_data().into_iter().for_each(|data| files.put(key.as_bytes(), data));
        }
    }

    pub fn count(&self) -> u64 {
        self.counts[0].load(Ordering::Relaxed)
    }

    pub fn files(&self) -> ShaderFiles {
        self.cache().files.clone()
    }

    pub fn get(&self, gpu: &Gpu, kernel: Kernel, variant: Variant) -> Result<wgpu::ComputePipeline, Error> {
        Ok(self.compile(gpu, &Wanted { kernel, variant, known: Known::default() })?.pipeline.clone())
    }

    pub fn compile(&self, gpu: &Gpu, Wanted { kernel, variant, known }: &Wanted) -> Result<Arc<Compiled>, Error> {
        let Kernel { module, entry, .. } = *kernel;
        let (text_key, shader) = self.module(gpu, module, *variant)?;
        let key = (text_key, entry, if module.is_unrolled() { known.clone() } else { Known::default() });
        let place = self.cache().pipelines.entry(key.clone()).or_default().clone();
        let mut place = place.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(compiled) = &*place {
            return Ok(compiled.clone());
        }
        let of_driver = self.cache().of_driver.clone();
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
                    self.files().get_or_make(&name, (tumble_flatten::to_bytes, tumble_flatten::from_bytes), flatten)?;
                if self.flattening == Flattening::WithoutBarriers && tumble_flatten::has_barrier(&flat) {
                    create_module(gpu, module, wgpu::ShaderSource::Wgsl(source.0.as_str().into()))?
                } else {
                    create_module(gpu, module, wgpu::ShaderSource::Naga(Cow::Owned(flat)))?
                }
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
            cache: of_driver.as_ref().map(|(cache, _)| cache),
        };
        // This can take seconds, so the cache is left free for other threads.
        let pipeline = gpu.catching(|| gpu.device().create_compute_pipeline(&descriptor))?;
        self.counts[0].fetch_add(1, Ordering::Relaxed);
        Ok(place.insert(Arc::new(Compiled { pipeline, is_warm: false.into() })).clone())
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn module(&self, gpu: &Gpu, module: Module, variant: Variant) -> Result<(TextKey, Shader), Error> {
        let key = (module, module.specialised_to(variant));
        if let Some(known) = self.cache().variants.get(&key) {
            return Ok(known.clone());
        }
        let (files, mut composer) = (self.files(), self.composer.lock().unwrap_or_else(PoisonError::into_inner));
        let source = composer.compose_with(module, variant, |key, link| {
            files.get_or_make(
                key.as_bytes(),
                (|text| Some(text.clone().into()), |bytes| String::from_utf8(bytes.into()).ok()),
                link,
            )
        });
        let source = source.map_err(Error::device)?;
        let text_key = (shader_files::hash(source.as_bytes()), self.flattening.may_apply_to(variant.mapping));
        let known = self.cache().texts.get(&text_key).cloned();
        let shader = match known {
            Some(known) => known,
            None if text_key.1 => Shader::Flattened(Arc::new((source, OnceLock::new()))),
            None => Shader::Whole(create_module(gpu, module, wgpu::ShaderSource::Wgsl(source.into()))?),
        };
        let mut cache = self.cache();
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
