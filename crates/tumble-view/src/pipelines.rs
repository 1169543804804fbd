//! The pipelines of `draw.wgsl` and `fluid.wgsl`, and what they bind.

use crate::camera::View;
use crate::canvas::{DEPTH, DISTANCE, SAMPLES, THICKNESS, texture};
use tumble::internal::Vertex;
use tumble::wgpu::{self, BindingResource, BindingType, PrimitiveTopology, TextureFormat};
use tumble::{Error, Gpu};

const SHADOW_SIDE: u32 = 2048;
const VERTICES: [Option<wgpu::VertexBufferLayout>; 1] = [Some(wgpu::VertexBufferLayout {
    array_stride: size_of::<Vertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2],
})];

/// What a pipeline draws into.
#[derive(Clone, Copy, PartialEq)]
enum Layer {
    Shadow,
    Solid,
    Clear,
    Distances,
    Smoothed,
    /// The solids' depths, and then the fluid in front of them.
    Hiding,
    Thicknesses,
}

/// For each of the shadow map and the picture.
pub struct Solids {
    pub shapes: wgpu::RenderPipeline,
    pub balls: wgpu::RenderPipeline,
    pub skins: wgpu::RenderPipeline,
}

pub struct Pipelines {
    pub format: TextureFormat,
    pub view: wgpu::Buffer,
    pub shadows: wgpu::TextureView,
    pub shadow_group: wgpu::BindGroup,
    pub stage_layout: wgpu::BindGroupLayout,
    pub swarm_layout: wgpu::BindGroupLayout,
    pub distance_layout: wgpu::BindGroupLayout,
    pub in_sun: Solids,
    pub cutouts_in_sun: wgpu::RenderPipeline,
    pub seen: Solids,
    pub sky: wgpu::RenderPipeline,
    pub clear_shapes: wgpu::RenderPipeline,
    pub shapes_before_fluid: wgpu::RenderPipeline,
    pub fluid_thicknesses: wgpu::RenderPipeline,
    pub fluid_distances: wgpu::RenderPipeline,
    /// Along rows, and along columns.
    pub fluid_smoothing: [wgpu::RenderPipeline; 2],
    pub fluid_surface: wgpu::RenderPipeline,
}

fn layout(device: &wgpu::Device, first: u32, kinds: &[BindingType]) -> wgpu::BindGroupLayout {
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries = &Vec::from_iter((first..).zip(kinds).map(entry));
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
}

fn group<'a>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    first: u32,
    resources: impl IntoIterator<Item = BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entries = (first..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &Vec::from_iter(entries) })
}

pub fn bind<const N: usize>(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    buffers: [&wgpu::Buffer; N],
) -> Result<wgpu::BindGroup, Error> {
    gpu.catching(|| group(gpu.device(), layout, 0, buffers.map(wgpu::Buffer::as_entire_binding)))
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, format: TextureFormat) -> Self {
        let (size, usage) = (size_of::<View>() as u64, wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST);
        let view =
            device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        let [uniform, storage] =
            [wgpu::BufferBindingType::Uniform, wgpu::BufferBindingType::Storage { read_only: true }]
                .map(|ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None });
        let [depths, distances] =
            [wgpu::TextureSampleType::Depth, wgpu::TextureSampleType::Float { filterable: false }].map(|sample_type| {
                BindingType::Texture { sample_type, view_dimension: Default::default(), multisampled: false }
            });
        let stage_layout = layout(device, 0, &[uniform, storage, storage, storage, storage]);
        let swarm_layout = layout(device, 0, &[uniform, storage]);
        let distance_layout = layout(device, 2, &[distances, distances]);
        let shadow_layout = layout(device, 0, &[depths, BindingType::Sampler(wgpu::SamplerBindingType::Comparison)]);

        let shadows = texture(device, [SHADOW_SIDE; 2], DEPTH, 1, wgpu::TextureUsages::TEXTURE_BINDING);
        let nearer = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..Default::default()
        });
        let resources = [BindingResource::TextureView(&shadows), BindingResource::Sampler(&nearer)];
        let shadow_group = group(device, &shadow_layout, 0, resources);

        let source =
            [tumble::WGSL, &tumble::internal::shading(), include_str!("draw.wgsl"), include_str!("fluid.wgsl")]
                .concat();
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("draw"), source });
        let pipeline = |vertex: &str, fragment: Option<&str>, layer| {
            let is_seen = matches!(layer, Layer::Solid | Layer::Clear);
            let (own, buffers, topology) = match vertex.split('_').next() {
                Some("shape") => (None, &VERTICES[..], PrimitiveTopology::TriangleList),
                Some("sky") => (None, &[][..], PrimitiveTopology::TriangleStrip),
                Some("skin") => (Some(&swarm_layout), &[][..], PrimitiveTopology::TriangleList),
                Some("ball") => (Some(&swarm_layout), &[][..], PrimitiveTopology::TriangleStrip),
                _ => (Some(&distance_layout), &[][..], PrimitiveTopology::TriangleStrip),
            };
            let bind_group_layouts = &[Some(&stage_layout), own, is_seen.then_some(&shadow_layout)];
            let layout = device
                .create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() });
            let blended = |blend, format: TextureFormat| wgpu::ColorTargetState { blend: Some(blend), ..format.into() };
            let sum = wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..wgpu::BlendComponent::REPLACE };
            let target = match layer {
                Layer::Solid => format.into(),
                Layer::Clear => blended(wgpu::BlendState::ALPHA_BLENDING, format),
                Layer::Hiding | Layer::Thicknesses => blended(wgpu::BlendState { color: sum, alpha: sum }, THICKNESS),
                _ => DISTANCE.into(),
            };
            let targets = &[Some(target)][..usize::from(layer != Layer::Shadow)];
            let compilation_options = wgpu::PipelineCompilationOptions::default;
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(vertex),
                layout: Some(&layout),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(vertex),
                    compilation_options: compilation_options(),
                    buffers,
                },
                primitive: wgpu::PrimitiveState { topology, ..Default::default() },
                depth_stencil: (layer != Layer::Smoothed).then(|| wgpu::DepthStencilState {
                    format: DEPTH,
                    depth_write_enabled: Some(!matches!(layer, Layer::Clear | Layer::Thicknesses)),
                    depth_compare: Some(wgpu::CompareFunction::Greater),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: wgpu::MultisampleState { count: if is_seen { SAMPLES } else { 1 }, ..Default::default() },
                fragment: fragment.map(|entry| wgpu::FragmentState {
                    module,
                    entry_point: Some(entry),
                    compilation_options: compilation_options(),
                    targets,
                }),
                multiview_mask: None,
                cache: None,
            })
        };
        Self {
            in_sun: Solids {
                shapes: pipeline("shape_in_sun", None, Layer::Shadow),
                balls: pipeline("ball_in_sun", Some("ball_outline"), Layer::Shadow),
                skins: pipeline("skin_in_sun", None, Layer::Shadow),
            },
            cutouts_in_sun: pipeline("shape_in_sun", Some("shape_outline"), Layer::Shadow),
            seen: Solids {
                shapes: pipeline("shape_seen", Some("shape_color"), Layer::Solid),
                balls: pipeline("ball_seen", Some("ball_color"), Layer::Solid),
                skins: pipeline("skin_seen", Some("shape_color"), Layer::Solid),
            },
            sky: pipeline("sky_seen", Some("sky_color"), Layer::Clear),
            clear_shapes: pipeline("shape_seen", Some("shape_color"), Layer::Clear),
            shapes_before_fluid: pipeline("shape_seen", Some("no_thickness"), Layer::Hiding),
            fluid_thicknesses: pipeline("ball_seen", Some("ball_thickness"), Layer::Thicknesses),
            fluid_distances: pipeline("ball_seen", Some("ball_distance"), Layer::Distances),
            fluid_smoothing: ["smooth_rows", "smooth_columns"]
                .map(|way| pipeline("screen", Some(way), Layer::Smoothed)),
            fluid_surface: pipeline("screen", Some("fluid_color"), Layer::Clear),
            format,
            view,
            shadows,
            shadow_group,
            stage_layout,
            swarm_layout,
            distance_layout,
        }
    }

    pub fn bind_fluid(&self, device: &wgpu::Device, layers: [&wgpu::TextureView; 2]) -> wgpu::BindGroup {
        group(device, &self.distance_layout, 2, layers.map(BindingResource::TextureView))
    }
}
