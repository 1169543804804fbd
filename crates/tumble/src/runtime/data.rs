//! The words that a job takes in or gives out, on the host or in a buffer.

use crate::Error;
use crate::runtime::noise::{Keys, Noise};

/// A part of one of the user's buffers.
#[derive(Clone, Debug)]
pub struct DeviceData {
    pub buffer: wgpu::Buffer,
    pub offset: u64,
    pub size: u64,
}

impl From<wgpu::BufferSlice<'_>> for DeviceData {
    fn from(slice: wgpu::BufferSlice) -> Self {
        Self { buffer: slice.buffer().clone(), offset: slice.offset(), size: slice.size() }
    }
}

impl From<&wgpu::Buffer> for DeviceData {
    fn from(buffer: &wgpu::Buffer) -> Self {
        Self { buffer: buffer.clone(), offset: 0, size: buffer.size() }
    }
}

impl DeviceData {
    /// Checks the buffer's usage, and that it holds exactly so many words. Any other size means that the caller has
    /// another layout in mind.
    pub fn check(&self, what: &str, words: usize, usage: wgpu::BufferUsages) -> Result<(), Error> {
        if !self.buffer.usage().contains(usage) {
            let (has, lacks) = (self.buffer.usage(), usage.iter_names().map(|(name, _)| name).collect::<String>());
            return Err(Error::invalid(
                what,
                "its buffer's usage",
                format!("{has:?}"),
                format!("it must include {lacks}"),
            ));
        }
        if !self.offset.is_multiple_of(4) {
            return Err(Error::invalid(what, "its offset", self.offset, "it must be a multiple of 4"));
        }
        if self.size != 4 * words as u64 {
            return Err(Error::invalid(
                what,
                "its size",
                format!("{} bytes", self.size),
                format!("it must be {}", 4 * words),
            ));
        }
        Ok(())
    }

    pub fn words(&self, start: usize, count: usize) -> Self {
        Self { buffer: self.buffer.clone(), offset: self.offset + 4 * start as u64, size: 4 * count as u64 }
    }
}

#[derive(Clone, Debug)]
pub enum Data {
    Host(Vec<u32>),
    Device(DeviceData),
    /// Words of the host, to which the device adds noise.
    Noisy(Vec<u32>, Box<(Noise, Keys)>),
}

/// How a value lies in words.
#[derive(Clone, Copy)]
pub struct Form {
    pub width: u32,
    /// A bit for each word that holds a number.
    pub checked: u32,
    /// A bit for each word that must be 0.
    pub zeros: u32,
    /// A bit for each word that would leave the plane of a planar scene, unless the value is an angular one.
    pub off_plane: u32,
    /// Whether the numbers are integers.
    pub whole: bool,
    /// Whether each number could vary by itself, as noise would have it.
    pub takes_noise: bool,
    pub quaternion: Option<u32>,
}

impl Form {
    pub const fn floats(width: u32) -> Self {
        Self {
            width,
            checked: (1 << width) - 1,
            zeros: 0,
            off_plane: 0,
            whole: false,
            takes_noise: true,
            quaternion: None,
        }
    }

    /// For numbers that are packed or tied to each other.
    pub const fn without_noise(self) -> Self {
        Self { takes_noise: false, ..self }
    }

    /// The form of a [`crate::BodyState`].
    pub const BODY_STATE: Self = Self { checked: 0x77f7, off_plane: 0x3434, quaternion: Some(4), ..Self::floats(16) };
}
