//! A texture whose pixels come to the host.

use crate::canvas::texture;
use std::sync::mpsc;
use tumble::wgpu::{self, TextureFormat, TextureUsages};
use tumble::{Error, Gpu};

pub struct Picture {
    pub size: [u32; 2],
    pub view: wgpu::TextureView,
    download: wgpu::Buffer,
}

fn row_bytes(width: u32) -> u32 {
    (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

impl Picture {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Result<Self, Error> {
        let bytes = u64::from(row_bytes(size[0])) * u64::from(size[1]);
        let download = gpu.buffer("the picture", bytes, wgpu::BufferUsages::MAP_READ)?;
        let view =
            gpu.catching(|| texture(gpu.device(), size, TextureFormat::Rgba8Unorm, 1, TextureUsages::COPY_SRC))?;
        Ok(Self { size, view, download })
    }

    /// Waits for its red, green and blue.
    pub fn read(&self, gpu: &Gpu) -> Result<Vec<u8>, Error> {
        let ([width, height], picture) = (self.size, self.view.texture());
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes(width)), ..Default::default() };
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        let rows = wgpu::TexelCopyBufferInfo { buffer: &self.download, layout };
        encoder.copy_texture_to_buffer(picture.as_image_copy(), rows, picture.size());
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
