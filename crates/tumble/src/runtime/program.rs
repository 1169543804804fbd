//! Compiles lists of passes once, and records them for every step.

use crate::device::pipelines::{Known, bind};
use crate::runtime::chunk::Chunk;
use crate::step::pass::{Extent, Pass};
use crate::{Error, Gpu};
use std::collections::BTreeMap;
use tumble_shaders::{FUSED_TILE, UNROLLED_WORKGROUP, Variant, WORKGROUP};

/// For `Extent::Turns`: the environments that an invocation takes, if that leaves enough workgroups for every thread.
const MOST_TURNS: u32 = 8;
const LEAST_WORKGROUPS: u32 = 16;

pub struct Dispatch {
    pub label: &'static str,
    pipeline: wgpu::ComputePipeline,
    arguments: wgpu::BindGroup,
    extent: Extent,
    variant: Variant,
}

/// Compiles the kernels that are not yet cached, and drops the passes that have nothing to run over.
pub fn compile(gpu: &Gpu, variant: Variant, known: &Known, passes: &[Pass]) -> Result<Vec<Dispatch>, Error> {
    let mut groups = BTreeMap::new();
    let mut dispatches = Vec::new();
    for pass in passes.iter().filter(|pass| !pass.is_empty()) {
        let arguments = match groups.get(&pass.arguments) {
            Some(known) => wgpu::BindGroup::clone(known),
            None => {
                let buffer =
                    gpu.buffer_with("arguments", bytemuck::bytes_of(&pass.arguments), wgpu::BufferUsages::UNIFORM)?;
                let group = bind(gpu, &gpu.pipelines().steps.arguments, &[buffer.as_entire_buffer_binding()])?;
                groups.entry(pass.arguments).or_insert(group).clone()
            }
        };
        let pipeline = gpu.pipelines().get_for(gpu, pass.kernel, variant, known)?;
        dispatches.push(Dispatch { label: pass.label, pipeline, arguments, extent: pass.extent, variant });
    }
    Ok(dispatches)
}

/// Records the dispatches for every chunk, in one compute pass.
pub fn record<'a>(
    encoder: &mut wgpu::CommandEncoder,
    chunks: &[Chunk],
    dispatches: impl Iterator<Item = &'a Dispatch> + Clone,
    timestamp_writes: Option<wgpu::ComputePassTimestampWrites>,
) {
    let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("tumble"), timestamp_writes });
    for chunk in chunks {
        pass.set_bind_group(0, &chunk.bind_groups[0], &[]);
        for dispatch in dispatches.clone() {
            pass.set_pipeline(&dispatch.pipeline);
            pass.set_bind_group(1, &dispatch.arguments, &[]);
            let tile = dispatch.variant.tile();
            let tiles = (chunk.envs.len() as u32).div_ceil(tile);
            match dispatch.extent {
                Extent::Tiles => pass.dispatch_workgroups(tiles, 1, 1),
                Extent::Teams => pass.dispatch_workgroups((chunk.envs.len() as u32).div_ceil(FUSED_TILE), 1, 1),
                Extent::Environments => {
                    pass.dispatch_workgroups((chunk.envs.len() as u32).div_ceil(UNROLLED_WORKGROUP), 1, 1)
                }
                Extent::Turns => {
                    let teams = (chunk.envs.len() as u32).div_ceil(FUSED_TILE);
                    pass.dispatch_workgroups(teams.div_ceil(MOST_TURNS).max(LEAST_WORKGROUPS).min(teams), 1, 1)
                }
                Extent::Items(items) => pass.dispatch_workgroups((items * tile).div_ceil(WORKGROUP), tiles, 1),
                Extent::List(room) => {
                    pass.dispatch_workgroups(room.div_ceil(dispatch.variant.list_workgroup().1), tiles, 1)
                }
            }
        }
    }
}
