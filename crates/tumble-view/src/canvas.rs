//! The textures that a picture is drawn in, and its way to the host.

use std::sync::mpsc;
use tumble::wgpu::{self, TextureFormat, TextureUsages};
use tumble::{Error, Gpu};

pub const COLOR: TextureFormat = TextureFormat::Rgba8UnormSrgb;
pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;
pub const SAMPLES: u32 = 4;
/// As in `draw.wgsl`.
const SKY: wgpu::Color = wgpu::Color { r: 0.72, g: 0.8, b: 0.9, a: 1.0 };

pub struct Canvas {
    pub size: [u32; 2],
    samples: wgpu::TextureView,
    depths: wgpu::TextureView,
    picture: wgpu::TextureView,
    download: wgpu::Buffer,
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
    depths: &wgpu::TextureView,
    colors: &[Option<wgpu::RenderPassColorAttachment>],
) -> wgpu::RenderPass<'a> {
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Store });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: colors,
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depths,
            depth_ops,
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

fn row_bytes(width: u32) -> u32 {
    (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

impl Canvas {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Result<Self, Error> {
        let download = gpu.buffer(
            "the picture",
            u64::from(row_bytes(size[0])) * u64::from(size[1]),
            wgpu::BufferUsages::MAP_READ,
        )?;
        gpu.catching(|| Self {
            size,
            samples: texture(gpu.device(), size, COLOR, SAMPLES, TextureUsages::empty()),
            depths: texture(gpu.device(), size, DEPTH, SAMPLES, TextureUsages::empty()),
            picture: texture(gpu.device(), size, COLOR, 1, TextureUsages::COPY_SRC),
            download,
        })
    }

    pub fn begin<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::RenderPass<'a> {
        let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(SKY), store: wgpu::StoreOp::Discard };
        let colors = wgpu::RenderPassColorAttachment {
            view: &self.samples,
            depth_slice: None,
            resolve_target: Some(&self.picture),
            ops,
        };
        begin(encoder, &self.depths, &[Some(colors)])
    }

    /// Submits what draws the picture, and waits for its red, green and blue.
    pub fn finish(&self, gpu: &Gpu, mut encoder: wgpu::CommandEncoder) -> Result<Vec<u8>, Error> {
        let ([width, height], picture) = (self.size, self.picture.texture());
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes(width)), ..Default::default() };
        encoder.copy_texture_to_buffer(
            picture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &self.download, layout },
            picture.size(),
        );
        gpu.catching(|| gpu.queue().submit([encoder.finish()]))?;

        let failure = |cause: &dyn ToString| Error::Device(cause.to_string());
        let (sender, mapped) = mpsc::channel();
        self.download.map_async(wgpu::MapMode::Read, .., move |outcome| drop(sender.send(outcome)));
        gpu.device().poll(wgpu::PollType::wait_indefinitely()).map_err(|cause| failure(&cause))?;
        mapped.recv().map_err(|cause| failure(&cause))?.map_err(|cause| failure(&cause))?;
        let mut pixels = Vec::with_capacity(3 * width as usize * height as usize);
        for row in
            self.download.get_mapped_range(..).map_err(|cause| failure(&cause))?.chunks(row_bytes(width) as usize)
        {
            pixels.extend(row.as_chunks::<4>().0[..width as usize].iter().flat_map(|pixel| &pixel[..3]));
        }
        self.download.unmap();
        Ok(pixels)
    }
}
