//! The textures that a picture is drawn in.

use crate::pipelines::Pipelines;
use tumble::wgpu::{self, TextureFormat, TextureUsages};

pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;
pub const DISTANCE: TextureFormat = TextureFormat::R32Float;
/// WebGPU blends no wider floats.
pub const THICKNESS: TextureFormat = TextureFormat::R16Float;
pub const SAMPLES: u32 = 4;

pub struct Canvas {
    pub size: [u32; 2],
    samples: wgpu::TextureView,
    depths: wgpu::TextureView,
    pub fluid: Option<FluidLayers>,
}

/// How far each pixel's nearest fluid is, and how thick. Smoothing goes from the first to the second, and back.
pub struct FluidLayers {
    pub depths: wgpu::TextureView,
    pub thicknesses: wgpu::TextureView,
    pub distances: [(wgpu::TextureView, wgpu::BindGroup); 2],
}

/// One that can be drawn into, and has a further use.
pub fn texture(
    device: &wgpu::Device,
    [width, height]: [u32; 2],
    format: TextureFormat,
    sample_count: u32,
    usage: TextureUsages,
) -> wgpu::TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: Some("picture"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    };
    device.create_texture(&descriptor).create_view(&Default::default())
}

/// Starts a pass on cleared textures.
pub fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    depths: Option<&wgpu::TextureView>,
    colors: Option<wgpu::RenderPassColorAttachment>,
) -> wgpu::RenderPass<'a> {
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Store });
    let count = usize::from(colors.is_some());
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[colors][..count],
        depth_stencil_attachment: depths.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops,
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

pub fn zeroed(view: &wgpu::TextureView) -> wgpu::RenderPassColorAttachment<'_> {
    wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() }
}

impl Canvas {
    pub fn new(device: &wgpu::Device, pipelines: &Pipelines, size: [u32; 2], has_fluid: bool) -> Self {
        let plain = |format, samples| texture(device, size, format, samples, TextureUsages::empty());
        let read = |format| texture(device, size, format, 1, TextureUsages::TEXTURE_BINDING);
        let fluid = has_fluid.then(|| read(THICKNESS)).map(|thicknesses| {
            let bound = |view: wgpu::TextureView| (view.clone(), pipelines.bind_fluid(device, [&view, &thicknesses]));
            FluidLayers { depths: plain(DEPTH, 1), distances: [DISTANCE; 2].map(read).map(bound), thicknesses }
        });
        Self { size, samples: plain(pipelines.format, SAMPLES), depths: plain(DEPTH, SAMPLES), fluid }
    }

    pub fn begin<'a>(&self, encoder: &'a mut wgpu::CommandEncoder, target: &wgpu::TextureView) -> wgpu::RenderPass<'a> {
        let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Discard };
        let colors = wgpu::RenderPassColorAttachment { resolve_target: Some(target), ops, ..zeroed(&self.samples) };
        begin(encoder, Some(&self.depths), Some(colors))
    }
}
