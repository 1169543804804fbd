//! The pipelines of `draw.wgsl`, and what they bind.

use crate::camera::View;
use crate::canvas::{COLOR, DEPTH, SAMPLES, texture};
use crate::meshes::Vertex;
use crate::stage::{Look, PARTICLE_BYTES, PLACEMENT_BYTES};
use tumble::wgpu::{self, VertexStepMode, vertex_attr_array};

const SHADOW_SIDE: u32 = 1024;

const fn input(
    stride: u64,
    step_mode: VertexStepMode,
    attributes: &'static [wgpu::VertexAttribute],
) -> Option<wgpu::VertexBufferLayout<'static>> {
    Some(wgpu::VertexBufferLayout { array_stride: stride, step_mode, attributes })
}

const LOOK: [wgpu::VertexAttribute; 2] = vertex_attr_array![5 => Float32x4, 6 => Uint32];
const COLLIDER_INPUTS: [Option<wgpu::VertexBufferLayout>; 3] = [
    input(size_of::<Vertex>() as u64, VertexStepMode::Vertex, &vertex_attr_array![0 => Float32x3, 1 => Float32x3]),
    input(
        PLACEMENT_BYTES,
        VertexStepMode::Instance,
        &vertex_attr_array![2 => Float32x4, 3 => Float32x4, 4 => Float32x4],
    ),
    input(size_of::<Look>() as u64, VertexStepMode::Instance, &LOOK),
];
/// A set's particles share one look.
const PARTICLE_INPUTS: [Option<wgpu::VertexBufferLayout>; 2] = [
    input(PARTICLE_BYTES, VertexStepMode::Instance, &vertex_attr_array![0 => Float32x3, 1 => Uint32]),
    input(0, VertexStepMode::Instance, &LOOK),
];

#[derive(Clone, Copy, PartialEq)]
enum Layer {
    Shadow,
    Solid,
    Clear,
}

pub struct Pipelines {
    pub view: wgpu::Buffer,
    pub view_group: wgpu::BindGroup,
    pub shadows: wgpu::TextureView,
    pub shadow_group: wgpu::BindGroup,
    pub collider_shadows: wgpu::RenderPipeline,
    pub particle_shadows: wgpu::RenderPipeline,
    pub solid_colliders: wgpu::RenderPipeline,
    pub clear_colliders: wgpu::RenderPipeline,
    pub particles: wgpu::RenderPipeline,
}

fn group<const N: usize>(
    device: &wgpu::Device,
    bindings: [(wgpu::BindingType, wgpu::BindingResource); N],
) -> (wgpu::BindGroupLayout, wgpu::BindGroup) {
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let (kinds, entries): (Vec<_>, Vec<_>) = (0..)
        .zip(bindings)
        .map(|(binding, (ty, resource))| {
            (
                wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None },
                wgpu::BindGroupEntry { binding, resource },
            )
        })
        .unzip();
    let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &kinds });
    let group =
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &layout, entries: &entries });
    (layout, group)
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        let (size, usage) = (size_of::<View>() as u64, wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST);
        let view = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("view"),
            size,
            usage,
            mapped_at_creation: false,
        });
        let uniform = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: wgpu::BufferSize::new(size),
        };
        let (view_layout, view_group) = group(device, [(uniform, view.as_entire_binding())]);

        let shadows = texture(device, [SHADOW_SIDE; 2], DEPTH, 1, wgpu::TextureUsages::TEXTURE_BINDING);
        let nearer = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..Default::default()
        });
        let depths = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Depth,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let comparison = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
        let bindings = [
            (depths, wgpu::BindingResource::TextureView(&shadows)),
            (comparison, wgpu::BindingResource::Sampler(&nearer)),
        ];
        let (shadow_layout, shadow_group) = group(device, bindings);

        let module = &device.create_shader_module(wgpu::include_wgsl!("draw.wgsl"));
        let pipeline = |vertex: &str, fragment: Option<&str>, layer| {
            let (is_seen, is_particle) = (layer != Layer::Shadow, vertex.starts_with("particle"));
            let bind_group_layouts = &[Some(&view_layout), Some(&shadow_layout)][..1 + usize::from(is_seen)];
            let layout = device
                .create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() });
            let blend = (layer == Layer::Clear).then_some(wgpu::BlendState::ALPHA_BLENDING);
            let targets = &[Some(wgpu::ColorTargetState { blend, ..COLOR.into() })][..usize::from(is_seen)];
            let buffers = if is_particle { &PARTICLE_INPUTS[..] } else { &COLLIDER_INPUTS };
            let fragment = fragment.map(|entry| wgpu::FragmentState {
                module,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                targets,
            });
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(vertex),
                layout: Some(&layout),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(vertex),
                    compilation_options: Default::default(),
                    buffers,
                },
                primitive: wgpu::PrimitiveState {
                    topology: if is_particle {
                        wgpu::PrimitiveTopology::TriangleStrip
                    } else {
                        wgpu::PrimitiveTopology::TriangleList
                    },
                    ..Default::default()
                },
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: DEPTH,
                    depth_write_enabled: Some(layer != Layer::Clear),
                    depth_compare: Some(wgpu::CompareFunction::Greater),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: wgpu::MultisampleState { count: if is_seen { SAMPLES } else { 1 }, ..Default::default() },
                fragment,
                multiview_mask: None,
                cache: None,
            })
        };
        Self {
            collider_shadows: pipeline("collider_in_sun", None, Layer::Shadow),
            particle_shadows: pipeline("particle_in_sun", Some("particle_outline"), Layer::Shadow),
            solid_colliders: pipeline("collider_seen", Some("collider_color"), Layer::Solid),
            clear_colliders: pipeline("collider_seen", Some("collider_color"), Layer::Clear),
            particles: pipeline("particle_seen", Some("particle_color"), Layer::Solid),
            view,
            view_group,
            shadows,
            shadow_group,
        }
    }
}
