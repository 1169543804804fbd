//! Opens or adopts a wgpu device, and turns its failures into errors.

use crate::Error;
use crate::device::download::STAMP_BYTES;
use crate::device::pipelines::{Flattening, Pipelines};
use crate::device::shader_files::ShaderFiles;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, mpsc};
use tumble_shaders::Mapping;

/// A browser has no threads, and nothing may block in it.
pub const IN_BROWSER: bool = cfg!(target_arch = "wasm32");
#[cfg(not(target_arch = "wasm32"))]
const MOST_PERCENT_OF_MEMORY: u8 = 97;
const BROWSER_ADVICE: &str = "a browser cannot; use its async form, or await Simulation::wait_async before it";

/// A wgpu device, and the pipelines that have been compiled on it. Clones share both.
///
/// ```
/// let gpu = tumble::Gpu::new()?;
/// println!("running on {}", gpu.adapter_info().name);
/// # Ok::<(), tumble::Error>(())
/// ```
#[derive(Clone)]
pub struct Gpu(Arc<Shared>);

struct Shared {
    device: wgpu::Device,
    queue: wgpu::Queue,
    info: wgpu::AdapterInfo,
    pipelines: Pipelines,
    /// The first error of a device that Tumble opened itself.
    failure: Arc<OnceLock<String>>,
    /// The buffers and bind groups that have been made.
    created: AtomicU64,
    /// Submits, waits, and the bytes of states and answers that have been read back.
    traffic: [AtomicU64; 3],
    poller: OnceLock<Option<mpsc::Sender<wgpu::SubmissionIndex>>>,
    trusts_submits: AtomicBool,
    /// The bytes that a test leaves for arenas, as if the device had no more.
    #[cfg(test)]
    memory: OnceLock<u64>,
}

impl Gpu {
    /// Opens the first of [`Gpu::adapters`], with the largest buffers that it allows.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn new() -> Result<Self, Error> {
        Self::open(&Self::adapters()?.swap_remove(0))
    }

    /// Opens a device on any of the [adapters](Gpu::adapters), such as a machine's second GPU.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn open(adapter: &wgpu::Adapter) -> Result<Self, Error> {
        pollster::block_on(Self::open_async(adapter))
    }

    /// Like `open`, without blocking, as a browser needs.
    pub async fn open_async(adapter: &wgpu::Adapter) -> Result<Self, Error> {
        let (device, queue) = adapter.request_device(&Self::device_descriptor(adapter)).await.map_err(Error::device)?;
        let gpu = Self::from_device(device, queue)?;
        let (on_error, on_loss) = (gpu.0.failure.clone(), gpu.0.failure.clone());
        gpu.device().on_uncaptured_error(Arc::new(move |error: wgpu::Error| drop(on_error.set(error.to_string()))));
        gpu.device().set_device_lost_callback(move |_, message| drop(on_loss.set(format!("it was lost. {message}"))));
        Ok(gpu)
    }

    /// What Tumble asks an adapter for: its largest buffers, and the optional features that it can use.
    pub fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
        use wgpu::Features;
        let limits = adapter.limits();
        let useful = Features::TIMESTAMP_QUERY
            | Features::SHADER_INT64
            | Features::MEMORY_DECORATION_COHERENT
            | Features::PIPELINE_CACHE;
        wgpu::DeviceDescriptor {
            label: Some("tumble"),
            required_features: adapter.features() & useful,
            required_limits: wgpu::Limits {
                max_buffer_size: limits.max_buffer_size,
                max_storage_buffer_binding_size: limits.max_storage_buffer_binding_size,
                ..wgpu::Limits::default().or_worse_values_from(&limits)
            },
            ..Default::default()
        }
    }

    /// Runs on a device that the application owns. WebGPU's default limits are enough, no optional feature is
    /// needed, and the device's error handlers are left alone. A software adapter is faster with `SHADER_INT64`. On a
    /// GPU, ask for `MEMORY_DECORATION_COHERENT` if there is one: without it, wgpu does not make a Vulkan driver promise
    /// that invocations see each other's writes after a barrier.
    ///
    /// Tumble flattens its kernels for a software Vulkan adapter, and for Mesa's AMD driver. With `TUMBLE_FLATTEN=0` in the
    /// environment, those get them as they are written; with `TUMBLE_FLATTEN=cpu`, they do in the GPU plan. If
    /// `TUMBLE_CACHE_DIR` names a folder, it acts like [`Gpu::keep_shaders_in`]. A browser's software adapter gets most kernels flattened too.
    pub fn from_device(device: wgpu::Device, queue: wgpu::Queue) -> Result<Self, Error> {
        let limits = device.limits();
        for (limit, needed, available) in [
            ("max_storage_buffers_per_shader_stage", 8, limits.max_storage_buffers_per_shader_stage),
            ("max_compute_invocations_per_workgroup", 256, limits.max_compute_invocations_per_workgroup),
            ("max_compute_workgroup_size_x", 256, limits.max_compute_workgroup_size_x),
            ("max_compute_workgroups_per_dimension", 65_535, limits.max_compute_workgroups_per_dimension),
        ] {
            Error::check_limit("Tumble", needed, limit, available.into())?;
        }
        let info = device.adapter_info();
        let is_software = info.device_type == wgpu::DeviceType::Cpu;
        // Mesa's AMD driver compiles flattened kernels in half the time, and spills fewer registers in them.
        let suits = info.backend == wgpu::Backend::Vulkan && (is_software || info.driver == "radv");
        let flattening = match std::env::var("TUMBLE_FLATTEN").as_deref() {
            Ok("0") => Flattening::None,
            Ok("cpu") => Flattening::CpuPlan,
            Ok("1" | "") | Err(_) => Flattening::All,
            Ok(other) => {
                return Err(Error::invalid(
                    "environment",
                    "TUMBLE_FLATTEN",
                    format!("{other:?}"),
                    "it must be 0, 1 or cpu",
                ));
            }
        };
        // Chromium's software driver takes minutes over the largest kernels as they are written, or crashes.
        let otherwise = if IN_BROWSER && is_software { Flattening::WithoutBarriers } else { Flattening::None };
        Self::on(device, queue, if suits { flattening } else { otherwise })
    }

    pub(crate) fn on(device: wgpu::Device, queue: wgpu::Queue, flattening: Flattening) -> Result<Self, Error> {
        let (info, pipelines) =
            (device.adapter_info(), Pipelines::new(&device, flattening, ShaderFiles::from_environment()?));
        let (failure, created, traffic, poller, trusts_submits) = Default::default();
        Ok(Self(Arc::new(Shared {
            device,
            queue,
            info,
            pipelines,
            failure,
            created,
            traffic,
            poller,
            trusts_submits,
            #[cfg(test)]
            memory: OnceLock::new(),
        })))
    }

    /// The adapters that can run Tumble, best first; never an empty list. It follows wgpu's environment variables
    /// `WGPU_BACKEND`, `WGPU_ADAPTER_NAME` and `WGPU_POWER_PREF`.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn adapters() -> Result<Vec<wgpu::Adapter>, Error> {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        // Beyond its budget, a driver would page buffers out to the host instead of refusing them.
        descriptor.memory_budget_thresholds.for_resource_creation = Some(MOST_PERCENT_OF_MEMORY);
        let instance = wgpu::Instance::new(descriptor);
        let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
        adapters.retain(|adapter| {
            adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
        });
        if adapters.is_empty() {
            return Err(Error::NoAdapter);
        }
        if let Ok(wanted) = std::env::var("WGPU_ADAPTER_NAME") {
            let names: Vec<String> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
            adapters.retain(|adapter| adapter.get_info().name.to_lowercase().contains(&wanted.to_lowercase()));
            if adapters.is_empty() {
                let reason = format!("it must be part of one of {names:?}");
                return Err(Error::invalid("environment", "WGPU_ADAPTER_NAME", format!("{wanted:?}"), reason));
            }
        }
        let frugal = wgpu::PowerPreference::from_env() == Some(wgpu::PowerPreference::LowPower);
        adapters.sort_by_cached_key(|adapter| {
            let info = adapter.get_info();
            let rank = match info.device_type {
                wgpu::DeviceType::IntegratedGpu if frugal => 0,
                wgpu::DeviceType::DiscreteGpu => 1,
                wgpu::DeviceType::IntegratedGpu => 2,
                wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => 3,
                wgpu::DeviceType::Cpu => 4,
            };
            (rank, std::cmp::Reverse(lavapipe_version(&info)))
        });
        Ok(adapters)
    }

    /// Keeps up to 1 GiB of shaders in a folder from now on, so that later processes start sooner. If the device has the
    /// feature `PIPELINE_CACHE`, the driver's pipelines are kept too. The folder may be shared, or deleted at any time.
    pub fn keep_shaders_in(&self, folder: impl AsRef<std::path::Path>) -> Result<(), Error> {
        let files = ShaderFiles::in_folder(folder.as_ref(), "keep_shaders_in", "the folder")?;
        self.catching(|| self.pipelines().keep_in(self.device(), files))
    }

    /// How many pipelines Tumble has compiled on this device. Calls that were [declared](crate::Needs) compile none.
    pub fn pipelines_compiled(&self) -> u64 {
        self.pipelines().count()
    }

    /// Whether the two are clones of each other.
    #[doc(hidden)]
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Stops checking that submits have finished, for a device that only compiles.
    #[doc(hidden)]
    pub fn trust_submits(&self) {
        self.0.trusts_submits.store(true, Ordering::Relaxed);
    }

    pub(crate) fn trusts_submits(&self) -> bool {
        self.0.trusts_submits.load(Ordering::Relaxed)
    }

    /// The wgpu device that Tumble runs on.
    pub fn device(&self) -> &wgpu::Device {
        &self.0.device
    }

    /// The queue that steps are submitted to.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.0.queue
    }

    /// The adapter's name, kind and driver.
    pub fn adapter_info(&self) -> &wgpu::AdapterInfo {
        &self.0.info
    }

    /// How many buffers and bind groups Tumble has made on this device. A steady loop of calls makes none.
    pub fn resources_created(&self) -> u64 {
        self.0.created.load(Ordering::Relaxed)
    }

    /// How often Tumble has submitted commands and waited for them on this device, and the bytes of states and answers that
    /// it has read back.
    #[doc(hidden)]
    pub fn traffic(&self) -> [u64; 3] {
        self.0.traffic.each_ref().map(|count| count.load(Ordering::Relaxed))
    }

    pub(crate) fn count_wait(&self) {
        self.0.traffic[1].fetch_add(1, Ordering::Relaxed);
    }

    pub(crate) fn count_readback(&self, bytes: u64) {
        self.0.traffic[2].fetch_add(bytes, Ordering::Relaxed);
    }

    /// Like [`Gpu::catching`], for a buffer or a bind group.
    pub(crate) fn create<T>(&self, create: impl FnOnce(&wgpu::Device) -> T) -> Result<T, Error> {
        self.0.created.fetch_add(1, Ordering::Relaxed);
        self.catching(|| create(self.device()))
    }

    pub(crate) fn is_software(&self) -> bool {
        self.0.info.device_type == wgpu::DeviceType::Cpu
    }

    pub(crate) fn flattens(&self, mapping: Mapping) -> bool {
        self.0.pipelines.flattening.applies_to(mapping)
    }

    /// Whether kernels are shaped for a CPU, in ways that would not suit a GPU.
    pub(crate) fn tailors_to_cpu(&self, mapping: Mapping) -> bool {
        self.is_software() && self.flattens(mapping)
    }

    /// Whether the shaders should move quads as 64-bit words. That helps only a software Vulkan driver, since a real GPU
    /// moves a whole quad at once anyway.
    pub(crate) fn prefers_long_words(&self, mapping: Mapping) -> bool {
        self.tailors_to_cpu(mapping) && self.device().features().contains(wgpu::Features::SHADER_INT64)
    }

    /// Whether buffers through which invocations talk should be declared coherent. A CPU's caches always are.
    pub(crate) fn declares_coherence(&self, mapping: Mapping) -> bool {
        !self.tailors_to_cpu(mapping) && self.device().features().contains(wgpu::Features::MEMORY_DECORATION_COHERENT)
    }

    /// If a watchdog limits the time of a submit: how many invocations the least of such devices runs at once. A software
    /// adapter has no watchdog, but the GPU plan is treated alike everywhere, so that it can be tried there.
    pub(crate) fn watched_width(&self, mapping: Mapping) -> Option<u64> {
        match self.0.info.device_type {
            wgpu::DeviceType::Cpu if mapping.has_cpu_plan() => None,
            wgpu::DeviceType::DiscreteGpu => Some(8192),
            _ => Some(2048),
        }
    }

    /// How many loop iterations an invocation can count on, if the driver limits them. Mesa's software driver ended
    /// every loop after 65,535 in all, in versions up to 22 at least; 26 does not.
    pub(crate) fn loop_budget(&self) -> Option<u32> {
        (lavapipe_version(&self.0.info)? < 26).then_some(60_000)
    }

    pub(crate) fn pipelines(&self) -> &Pipelines {
        &self.0.pipelines
    }

    /// The error that has made the device unusable, such as its loss, if Tumble opened it and there has been one.
    pub fn check(&self) -> Result<(), Error> {
        self.0.failure.get().map_or(Ok(()), |failure| Err(Error::device(failure)))
    }

    /// Runs `create`, and returns what the device objects to instead of letting it reach an error handler.
    #[doc(hidden)]
    pub fn catching<T>(&self, create: impl FnOnce() -> T) -> Result<T, Error> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        if IN_BROWSER {
            // In a browser, an error scope's result comes only later, and nothing may wait for it.
            return Ok(create());
        }
        let scopes = [Validation, Internal, OutOfMemory].map(|filter| self.device().push_error_scope(filter));
        let created = create();
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        errors.first().map_or(Ok(created), |error| Err(Error::device(error)))
    }

    /// A zeroed buffer. wgpu cannot bind an empty one, so it has at least 64 bytes, the largest element that a shader
    /// binds.
    #[doc(hidden)]
    pub fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> Result<wgpu::Buffer, Error> {
        Error::check_limit(label, size, "max_buffer_size", self.device().limits().max_buffer_size)?;
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        let descriptor =
            wgpu::BufferDescriptor { label: Some(label), size: size.max(64), usage, mapped_at_creation: false };
        self.create(|device| device.create_buffer(&descriptor))
    }

    /// A buffer for a `Download` of this many bytes.
    pub(crate) fn readback_buffer(&self, label: &str, size: u64) -> Result<wgpu::Buffer, Error> {
        self.buffer(label, size.saturating_add(STAMP_BYTES), wgpu::BufferUsages::MAP_READ)
    }

    /// A buffer for uploads, which starts out mapped.
    pub(crate) fn mapped_buffer(&self, label: &str, size: u64) -> Result<wgpu::Buffer, Error> {
        let usage = wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC;
        let descriptor = wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: true };
        self.create(|device| device.create_buffer(&descriptor))
    }

    #[doc(hidden)]
    pub fn buffer_with(&self, label: &str, bytes: &[u8], usage: wgpu::BufferUsages) -> Result<wgpu::Buffer, Error> {
        let buffer = self.buffer(label, bytes.len() as u64, usage)?;
        self.catching(|| self.queue().write_buffer(&buffer, 0, bytes))?;
        Ok(buffer)
    }

    pub(crate) fn submit(&self, encoder: wgpu::CommandEncoder) -> Result<wgpu::SubmissionIndex, Error> {
        self.0.traffic[0].fetch_add(1, Ordering::Relaxed);
        self.catching(|| self.queue().submit([encoder.finish()]))
    }

    /// Waits for all writes and submits, after which the memory of dropped buffers is free.
    pub(crate) fn finish_submits(&self) -> Result<(), Error> {
        self.wait_for(self.catching(|| self.queue().submit([]))?)
    }

    /// The most bytes that a kernel can reach through one binding, with 32-bit indices.
    pub(crate) fn binding_limit(&self) -> u64 {
        let limits = self.device().limits();
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 31)
    }

    /// A software driver's allocations succeed whatever their size, and the system kills the process when it uses
    /// them, so they are checked against free memory first. A GPU refuses a buffer by itself. `_held` bytes of arenas are
    /// in use already.
    pub(crate) fn check_memory(&self, what: &str, bytes: u64, _held: u64) -> Result<(), Error> {
        #[cfg(test)]
        if let Some(memory) = self.0.memory.get() {
            return Error::check_limit(what, bytes, "free memory in bytes", memory.saturating_sub(_held));
        }
        let free = || {
            let report = std::fs::read_to_string("/proc/meminfo").ok()?;
            let line = report.lines().find_map(|line| line.strip_prefix("MemAvailable:"))?;
            Some(1024 * line.trim_end_matches("kB").trim().parse::<u64>().ok()?)
        };
        let available = self.is_software().then(free).flatten().unwrap_or(u64::MAX);
        Error::check_limit(what, bytes, "free memory in bytes", available)
    }

    /// Whether the host's memory may hold what the device's cannot.
    pub(crate) fn has_own_memory(&self) -> bool {
        #[cfg(test)]
        if self.0.memory.get().is_some() {
            return true;
        }
        !self.is_software()
    }

    #[cfg(test)]
    pub(crate) fn limit_memory(&self, bytes: u64) {
        self.0.memory.set(bytes).unwrap();
    }

    pub(crate) fn wait_for(&self, submission: wgpu::SubmissionIndex) -> Result<(), Error> {
        if IN_BROWSER { Err(Error::WouldWait(BROWSER_ADVICE)) } else { wait_for(self.device(), submission) }
    }

    /// Sees to it that a submission's callbacks run, without blocking. Native wgpu runs them only while someone polls.
    pub(crate) fn poll_in_background(&self, submission: wgpu::SubmissionIndex) -> Result<(), Error> {
        match self.0.poller.get_or_init(|| start_poller(self.device().clone())) {
            _ if IN_BROWSER => Ok(()),
            Some(poller) if poller.send(submission.clone()).is_ok() => Ok(()),
            _ => self.wait_for(submission),
        }
    }
}

/// The major version of Mesa, if the adapter is its software driver.
fn lavapipe_version(info: &wgpu::AdapterInfo) -> Option<u32> {
    let version = info.driver_info.strip_prefix("Mesa ").filter(|_| info.device_type == wgpu::DeviceType::Cpu)?;
    version.split('.').next()?.parse().ok()
}

#[cfg(not(target_arch = "wasm32"))]
fn start_poller(device: wgpu::Device) -> Option<mpsc::Sender<wgpu::SubmissionIndex>> {
    let (sender, submissions) = mpsc::channel();
    // A failure shows in the callback that is being waited for.
    let poll = move || submissions.into_iter().for_each(|submission| drop(wait_for(&device, submission)));
    std::thread::Builder::new().name("tumble poll".into()).spawn(poll).ok().map(|_| sender)
}

#[cfg(target_arch = "wasm32")]
fn start_poller(_: wgpu::Device) -> Option<mpsc::Sender<wgpu::SubmissionIndex>> {
    None
}

fn wait_for(device: &wgpu::Device, submission: wgpu::SubmissionIndex) -> Result<(), Error> {
    let wait = wgpu::PollType::Wait { submission_index: Some(submission), timeout: None };
    device.poll(wait).map(drop).map_err(Error::device)
}

impl std::fmt::Debug for Gpu {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Gpu").field(&self.0.info.name).finish()
    }
}
