//! The numbers in a glTF file's buffers, with every offset and count checked.

use crate::model::MOST_TRIANGLES;
use crate::text::read_file;
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use glam::{DVec2, DVec3, Vec2, Vec3};
use gltf::json::accessor::{ComponentType, Type};
use gltf::json::buffer::View;
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index, Root};
use std::collections::HashMap;
use std::path::Path;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub struct Accessors<'a> {
    root: &'a Root,
    /// The buffer within a binary file.
    chunk: Option<&'a [u8]>,
    folder: &'a Path,
    /// Read when first needed, so that a missing buffer of images or animations does no harm.
    buffers: HashMap<usize, Vec<u8>>,
}

impl<'a> Accessors<'a> {
    pub fn new(root: &'a Root, chunk: Option<&'a [u8]>, folder: &'a Path) -> Self {
        Self { root, chunk, folder, buffers: HashMap::new() }
    }

    pub fn positions(&mut self, index: Index<Accessor>) -> Result<Vec<Vec3>, String> {
        let numbers = self.numbers(index, Type::Vec3).map_err(|cause| format!("accessor {index}: {cause}"))?;
        Ok(numbers.chunks_exact(3).map(|point| DVec3::from_slice(point).as_vec3()).collect())
    }

    pub fn coordinates(&mut self, index: Index<Accessor>) -> Result<Vec<Vec2>, String> {
        let numbers = self.numbers(index, Type::Vec2).map_err(|cause| format!("accessor {index}: {cause}"))?;
        Ok(numbers.chunks_exact(2).map(|place| DVec2::from_slice(place).as_vec2()).collect())
    }

    /// Without their opacities.
    pub fn colors(&mut self, index: Index<Accessor>) -> Result<Vec<Vec3>, String> {
        let has_opacity = self.root.get(index).is_some_and(|own| own.type_ == Valid(Type::Vec4));
        let kind = if has_opacity { Type::Vec4 } else { Type::Vec3 };
        let numbers = self.numbers(index, kind).map_err(|cause| format!("accessor {index}: {cause}"))?;
        Ok(numbers.chunks_exact(kind.multiplicity()).map(|color| DVec3::from_slice(color).as_vec3()).collect())
    }

    /// The bytes of an image's file.
    pub fn image(&mut self, image: &gltf::json::Image) -> Result<Vec<u8>, String> {
        match (&image.uri, image.buffer_view) {
            (Some(uri), _) => resolve(uri, self.folder),
            (None, view) => Ok(self.view(view.ok_or("it has no data")?)?.0.into()),
        }
    }

    /// A buffer view's bytes, and its stride or 0.
    fn view(&mut self, index: Index<View>) -> Result<(&[u8], usize), String> {
        let view = self.root.get(index).ok_or_else(|| format!("buffer view {index} is out of range"))?;
        let buffer = self.buffer(view.buffer.value()).map_err(|cause| format!("buffer {}: {cause}", view.buffer))?;
        let bytes = buffer.get(size(view.byte_offset.unwrap_or_default().0)..);
        let bytes = bytes.and_then(|rest| rest.get(..size(view.byte_length.0)));
        let bytes = bytes.ok_or_else(|| format!("buffer view {index} runs past the end of its buffer"))?;
        Ok((bytes, view.byte_stride.map_or(0, |stride| stride.0)))
    }

    pub fn indices(&mut self, index: Index<Accessor>) -> Result<Vec<u32>, String> {
        let numbers = self.numbers(index, Type::Scalar).map_err(|cause| format!("accessor {index}: {cause}"))?;
        let whole = |number: f64| (f64::from(number as u32) == number).then_some(number as u32);
        let indices = numbers.into_iter().map(whole).collect::<Option<_>>();
        indices.ok_or_else(|| format!("accessor {index}: indices must be whole numbers from 0"))
    }

    fn numbers(&mut self, index: Index<Accessor>, expected: Type) -> Result<Vec<f64>, String> {
        let accessor = self.root.get(index).ok_or("it is out of range")?;
        let (Valid(kind), true) = (accessor.component_type, accessor.type_ == Valid(expected)) else {
            return Err("its type does not suit its use".into());
        };
        let (kind, width, count) = (kind.0, expected.multiplicity(), accessor.count.0);
        if count > 3 * MOST_TRIANGLES as u64 {
            return Err(format!("its count is {count}; a model may have up to {MOST_TRIANGLES} triangles"));
        }
        let mut numbers = match accessor.buffer_view {
            Some(view) => self.decode(view, accessor.byte_offset.unwrap_or_default().0, count, width, kind)?,
            None if accessor.sparse.is_some() => vec![0.0; count as usize * width],
            None => return Err("it has no data; if the file is compressed, export it without compression".into()),
        };
        if let Some(sparse) = &accessor.sparse {
            let (places, values, count) = (&sparse.indices, &sparse.values, sparse.count.0.min(count));
            let Valid(place_kind) = places.component_type else { return Err("its sparse type is unknown".into()) };
            let places = self.decode(places.buffer_view, places.byte_offset.0, count, 1, place_kind.0)?;
            let values = self.decode(values.buffer_view, values.byte_offset.0, count, width, kind)?;
            for (place, value) in places.into_iter().zip(values.chunks_exact(width)) {
                let slot = numbers.chunks_exact_mut(width).nth(place as usize);
                slot.ok_or_else(|| format!("sparse index {place} is out of range"))?.copy_from_slice(value);
            }
        }
        let full_scale = match kind {
            ComponentType::I8 => 127.0,
            ComponentType::U8 => 255.0,
            ComponentType::I16 => 32767.0,
            ComponentType::U16 => 65535.0,
            ComponentType::U32 | ComponentType::F32 => return Ok(numbers),
        };
        if accessor.normalized {
            numbers.iter_mut().for_each(|number| *number = (*number / full_scale).max(-1.0));
        }
        Ok(numbers)
    }

    /// `count` elements of `width` numbers each.
    fn decode(
        &mut self,
        index: Index<View>,
        offset: u64,
        count: u64,
        width: usize,
        kind: ComponentType,
    ) -> Result<Vec<f64>, String> {
        let ((bytes, stride), length) = (self.view(index)?, width * kind.size());
        let stride = stride.max(length);
        let mut elements = bytes.get(size(offset)..).unwrap_or_default().chunks(stride);
        let mut numbers = Vec::new();
        for _ in 0..count {
            let element = elements.next().and_then(|element| element.get(..length));
            let element =
                element.ok_or_else(|| format!("its {count} elements run past the end of buffer view {index}"))?;
            numbers.extend(element.chunks_exact(kind.size()).map(|bytes| number(bytes, kind)));
        }
        Ok(numbers)
    }

    fn buffer(&mut self, index: usize) -> Result<&[u8], String> {
        let buffer = self.root.buffers.get(index).ok_or("it is out of range")?;
        let bytes = match &buffer.uri {
            None => self.chunk.ok_or("it has no URI, and the file has no binary part")?,
            Some(uri) => {
                if !self.buffers.contains_key(&index) {
                    self.buffers.insert(index, resolve(uri, self.folder)?);
                }
                &self.buffers[&index]
            }
        };
        let (promised, held) = (buffer.byte_length.0, bytes.len());
        bytes.get(..size(promised)).ok_or_else(|| format!("it is truncated: it holds {held} of its {promised} bytes"))
    }
}

fn size(value: u64) -> usize {
    value.try_into().unwrap_or(usize::MAX)
}

fn number(bytes: &[u8], kind: ComponentType) -> f64 {
    let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte));
    match kind {
        ComponentType::I8 => (bits as i8).into(),
        ComponentType::I16 => (bits as i16).into(),
        ComponentType::U8 | ComponentType::U16 | ComponentType::U32 => bits.into(),
        ComponentType::F32 => f32::from_bits(bits).into(),
    }
}

fn resolve(uri: &str, folder: &Path) -> Result<Vec<u8>, String> {
    if let Some(data) = uri.strip_prefix("data:") {
        let (_, encoded) = data.split_once(";base64,").ok_or("embedded data must be base64")?;
        return BASE64.decode(encoded).map_err(|error| format!("its base64 is damaged: {error}"));
    }
    let path = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    // On Windows a path that starts with two slashes names another machine.
    if path.contains(':') || path.starts_with('/') {
        return Err(format!("its URI is {uri:?}; it must be a local path, relative to the model"));
    }
    read_file(&folder.join(&path)).map_err(|cause| format!("{path}: {cause}"))
}
