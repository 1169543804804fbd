//! Where the atlas's quads are on the device.
//!
//! A buffer is the fastest, but WebGPU only promises to bind 128 MiB of one, which is two million triangles. A larger
//! atlas goes in a texture, of which every device has 1 GiB.

use super::Quad;
use crate::{Error, Gpu};
use tumble_shaders::contract;

const WHAT: &str = "the scene's meshes, hulls and height fields";
const LINE: usize = contract::large_atlas::ATLAS_LINE as usize;
/// Keeps each staging buffer within WebGPU's default `max_buffer_size`.
const LINES_PER_WRITE: usize = 512;

/// The atlas's buffer and its texture. Both are always bound, and the one that is not in use is tiny.
#[derive(Clone)]
pub struct Store {
    pub buffer: wgpu::Buffer,
    pub texture: wgpu::TextureView,
}

impl Store {
    /// Refuses more quads than the device can hold.
    pub fn check(gpu: &Gpu, quads: usize) -> Result<(), Error> {
        let has_texture = gpu.device().limits().max_texture_dimension_2d as usize >= LINE;
        let most = gpu.binding_limit().max(if has_texture { bytes_of(LINE * LINE) } else { 0 });
        Error::check_limit(WHAT, bytes_of(quads), "room for shapes in bytes", most)
    }

    /// A store with space for `quads`, and for `wanted` unless only the extra space would need a texture.
    pub fn new(gpu: &Gpu, quads: usize, wanted: usize) -> Result<Self, Error> {
        Self::check(gpu, quads)?;
        let (buffer_bytes, [width, height]) = match gpu.binding_limit() / 16 * 16 {
            most if bytes_of(quads) <= most => (bytes_of(wanted).min(most), [1, 1]),
            _ => (0, [LINE, wanted.div_ceil(LINE).min(LINE)]),
        };
        let descriptor = wgpu::TextureDescriptor {
            label: Some(WHAT),
            size: extent(width, height),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba32Uint,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        };
        Ok(Self {
            buffer: gpu.buffer(WHAT, buffer_bytes, wgpu::BufferUsages::STORAGE)?,
            texture: gpu.create(|device| device.create_texture(&descriptor).create_view(&Default::default()))?,
        })
    }

    pub fn is_texture(&self) -> bool {
        self.texture.texture().width() > 1
    }

    pub fn bytes(&self) -> u64 {
        if self.is_texture() { bytes_of(LINE * self.texture.texture().height() as usize) } else { self.buffer.size() }
    }

    pub fn write(&self, gpu: &Gpu, mut first: usize, mut quads: &[Quad]) -> Result<(), Error> {
        if !self.is_texture() && !quads.is_empty() {
            return gpu
                .catching(|| gpu.queue().write_buffer(&self.buffer, bytes_of(first), bytemuck::cast_slice(quads)));
        }
        while !quads.is_empty() {
            let (x, y) = (first % LINE, first / LINE);
            let width = quads.len().min(LINE - x);
            let height = if width == LINE { (quads.len() / LINE).min(LINES_PER_WRITE) } else { 1 };
            let (block, rest) = quads.split_at(width * height);
            let origin = wgpu::Origin3d { x: x as u32, y: y as u32, z: 0 };
            let target = wgpu::TexelCopyTextureInfo { origin, ..self.texture.texture().as_image_copy() };
            let layout =
                wgpu::TexelCopyBufferLayout { bytes_per_row: Some(bytes_of(width) as u32), ..Default::default() };
            gpu.catching(|| {
                gpu.queue().write_texture(target, bytemuck::cast_slice(block), layout, extent(width, height))
            })?;
            (first, quads) = (first + block.len(), rest);
        }
        Ok(())
    }
}

pub fn bytes_of(quads: usize) -> u64 {
    quads as u64 * size_of::<Quad>() as u64
}

fn extent(width: usize, height: usize) -> wgpu::Extent3d {
    wgpu::Extent3d { width: width as u32, height: height as u32, depth_or_array_layers: 1 }
}
