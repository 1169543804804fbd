//! Compiles lists of passes once, and records them for every step.

use crate::device::pipelines::{Known, Wanted, bind};
use crate::layout::config::Config;
use crate::layout::constants::MAX_WORKGROUPS;
use crate::layout::registry::Layout;
use crate::pack::params::Params;
use crate::pack::topology::Topology;
use crate::runtime::buffers::Buffers;
use crate::runtime::chunk::Chunk;
use crate::step::pass::{Pass, VISITS_A_SUBMIT};
use crate::step::{self, Passes, Step};
use crate::{Error, FrictionModel, Gpu};
use std::collections::hash_map::{Entry, HashMap};
use std::sync::Arc;
use tumble_shaders::{Kernel, Variant};

pub struct Dispatch {
    pub pass: Pass,
    pipeline: wgpu::ComputePipeline,
    arguments: wgpu::BindGroup,
    variant: Variant,
}

/// All that a step's passes follow from, but the layout. A step that is replayed after growth is compiled from it again.
#[derive(Clone)]
pub struct Recipe {
    pub config: Config,
    pub topology: Topology,
    pub params: Params,
    pub atlas_texture: bool,
    pub friction: FrictionModel,
}

/// A compiled step.
pub struct Program {
    pub recipe: Recipe,
    pub dispatches: Passes<Dispatch>,
}

/// That of a group's jobs.
pub fn variant(gpu: &Gpu, config: &Config, atlas_texture: bool) -> Variant {
    let (long_words, coherent) = (gpu.prefers_long_words(config.mapping), gpu.declares_coherence(config.mapping));
    Variant { long_words, coherent, atlas_texture, ..Variant::new(config.mapping, config.features) }
}

impl Recipe {
    pub fn passes(&self, gpu: &Gpu, layout: &Layout) -> (Variant, Passes<Pass>) {
        let Self { config, topology, params, .. } = self;
        let (features, unrolled) = (config.features_of_step(self.friction), topology.unrolled(config).0);
        let variant = Variant { features, unrolled, ..variant(gpu, config, self.atlas_texture) };
        (variant, Step { gpu, config, topology, layout, params }.passes())
    }

    /// The kernels of the step, and of the passes that set a group up. Some come several times.
    pub fn kernels(&self, gpu: &Gpu, layout: &Layout) -> Vec<Wanted> {
        let ((of_step, passes), known) = (self.passes(gpu, layout), self.topology.unrolled(&self.config).1);
        let of_setup = variant(gpu, &self.config, self.atlas_texture);
        let setup = if self.config.is_fused() { Vec::new() } else { step::setup(&self.config, &self.topology, layout) };
        let all = passes.lists().into_iter().flatten().map(|&pass| (pass, of_step));
        let needed = all.chain(setup.into_iter().map(|pass| (pass, of_setup))).filter(|(pass, _)| !pass.is_empty());
        needed.map(|(pass, variant)| Wanted { kernel: pass.kernel, variant, known: known.clone() }).collect()
    }

    /// It takes over what it can from the program that it replaces, since a joint that is added in a frame brings it here.
    pub fn compile(self, gpu: &Gpu, layout: &Layout, replaced: Option<&Program>) -> Result<Arc<Program>, Error> {
        let (variant, passes) = self.passes(gpu, layout);
        let mut compiler = Compiler::new(gpu, variant, self.topology.unrolled(&self.config).1.clone());
        let earlier = replaced.into_iter().flat_map(|own| own.dispatches.lists()).flatten();
        compiler.arguments.extend(earlier.map(|own| (own.pass.arguments, own.arguments.clone())));
        let [refit, resort, step, runs, after_runs, dormant] = passes.lists().map(|passes| compiler.compile(passes));
        let dispatches = Passes {
            refit: refit?,
            resort: resort?,
            step: step?,
            runs: runs?,
            after_runs: after_runs?,
            dormant: dormant?,
        };
        Ok(Arc::new(Program { recipe: self, dispatches }))
    }
}

/// Turns the passes of one variant into dispatches, which share their pipelines and arguments.
pub struct Compiler<'a> {
    gpu: &'a Gpu,
    variant: Variant,
    known: Known,
    pipelines: HashMap<Kernel, wgpu::ComputePipeline>,
    arguments: HashMap<[u32; 3], wgpu::BindGroup>,
}

impl<'a> Compiler<'a> {
    pub fn new(gpu: &'a Gpu, variant: Variant, known: Known) -> Self {
        Self { gpu, variant, known, pipelines: HashMap::new(), arguments: HashMap::new() }
    }

    /// Compiles the kernels that are not yet cached, and drops the passes that have nothing to run over.
    pub fn compile(&mut self, passes: &[Pass]) -> Result<Vec<Dispatch>, Error> {
        passes.iter().filter(|pass| !pass.is_empty()).map(|&pass| self.dispatch(pass)).collect()
    }

    fn dispatch(&mut self, pass: Pass) -> Result<Dispatch, Error> {
        let Self { gpu, variant, .. } = *self;
        let (what, [workgroups, _]) =
            (format!("the pass {:?} of one environment", pass.label), pass.workgroups(variant, 1));
        Error::check_limit(&what, workgroups.into(), "max_compute_workgroups_per_dimension", MAX_WORKGROUPS)?;
        let arguments = match self.arguments.entry(pass.arguments) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let buffer =
                    gpu.buffer_with("arguments", bytemuck::bytes_of(&pass.arguments), wgpu::BufferUsages::UNIFORM)?;
                place.insert(bind(gpu, &gpu.pipelines().steps.arguments, &[buffer.as_entire_buffer_binding()])?)
            }
        };
        let pipeline = match self.pipelines.entry(pass.kernel) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let wanted = Wanted { kernel: pass.kernel, variant, known: self.known.clone() };
                place.insert(gpu.pipelines().compile(gpu, &wanted)?.pipeline.clone())
            }
        };
        Ok(Dispatch { pass, pipeline: pipeline.clone(), arguments: arguments.clone(), variant })
    }
}

/// Dispatches that go into one compute pass, each with its chunk.
pub type Part<'a> = Vec<(&'a Chunk, &'a Dispatch)>;

impl Buffers {
    /// The dispatches for every chunk in turn, cut into parts that are short enough for a submit. There is at least one.
    pub fn parts<'a>(&'a self, dispatches: impl Iterator<Item = &'a Dispatch> + Clone) -> Vec<Part<'a>> {
        let (mut parts, mut part, mut taken) = (Vec::new(), Vec::new(), 0);
        for (chunk, dispatch) in self.chunks.iter().flat_map(|chunk| dispatches.clone().map(move |own| (chunk, own))) {
            let time = self
                .watched_width()
                .map_or(0, |width| dispatch.pass.time(dispatch.variant, chunk.envs.len() as u32, width));
            if taken + time > VISITS_A_SUBMIT && !part.is_empty() {
                parts.push(std::mem::take(&mut part));
                taken = 0;
            }
            taken += time;
            part.push((chunk, dispatch));
        }
        parts.push(part);
        parts
    }

    pub fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        part: &Part,
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites>,
    ) {
        let mut pass =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("tumble"), timestamp_writes });
        let mut bound = None;
        for &(chunk, dispatch) in part {
            if bound.replace(chunk).is_none_or(|last| !std::ptr::eq(last, chunk)) {
                pass.set_bind_group(0, &chunk.bind_groups[0], &[]);
            }
            pass.set_pipeline(&dispatch.pipeline);
            pass.set_bind_group(1, &dispatch.arguments, &[]);
            let [x, y] = dispatch.pass.workgroups(dispatch.variant, chunk.envs.len() as u32);
            pass.dispatch_workgroups(x, y, 1);
        }
        self.end_pass(pass, bound.unwrap_or(&self.chunks[0]));
    }

    /// Submits each part but the last, which stays in the encoder.
    pub fn record_in_submits(&self, encoder: &mut wgpu::CommandEncoder, parts: &[Part]) -> Result<(), Error> {
        for (number, part) in parts.iter().enumerate() {
            if number > 0 {
                let next = self.gpu.device().create_command_encoder(&Default::default());
                self.submit(std::mem::replace(encoder, next))?;
            }
            self.record(encoder, part, None);
        }
        Ok(())
    }
}
