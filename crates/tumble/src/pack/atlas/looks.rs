//! The atlas's records for cameras, as `shaders/jobs/tracing.wgsl` and `shaders/looks/shading.wgsl` read them. They hold no
//! addresses, so they can go anywhere.

use super::bvh::{Bounds, Bvh};
use super::{Atlas, LAYOUT, Quad, extend_with_words, quad};
use crate::{Error, Gpu, Scene, Shape, Texture};
use glam::Vec3;
use std::collections::HashMap;
use tumble_scene::internal::Triangles;

/// Where a drawn mesh or a texture is. It holds what it was made from, whose address is its key.
#[derive(Clone)]
pub struct Look {
    _source: Result<Shape, Texture>,
    pub record: u32,
    /// Of a mesh's box.
    pub center: Vec3,
    pub half_extents: Vec3,
}

/// Records that an atlas lacks.
#[derive(Default)]
pub struct Lacking(HashMap<usize, (Look, Vec<Quad>)>);

impl Lacking {
    pub fn quads(&self) -> usize {
        self.0.values().map(|(_, quads)| quads.len()).sum()
    }
}

fn pack_surface(shape: &Shape, planar: bool) -> (Look, Vec<Quad>) {
    let Triangles { vertices, indices } = Triangles::of(shape, planar);
    let corners = |triangle: usize| [0, 1, 2].map(|corner| vertices[indices[3 * triangle + corner] as usize]);
    let bvh =
        Bvh::new((0..indices.len() / 3).map(|own| Bounds::around(corners(own).map(|corner| corner.core))).collect());
    let (center, half_extents) = (bvh.bounds().center(), bvh.bounds().half());
    let mut quads = bvh.pack(center);
    quads[LAYOUT] = [quads.len() as u32, (quads.len() + indices.len()) as u32, 0, 0];
    for corner in bvh.order.iter().flat_map(|&own| corners(own as usize)) {
        let [x, y, z] = (corner.normal * 511.0).round().as_ivec3().to_array().map(|part| part as u32 & 1023);
        quads.push(quad(corner.core - center, x | y << 10 | z << 20));
    }
    if matches!(shape, Shape::Mesh(mesh) if !mesh.texture_coordinates().is_empty()) {
        for &own in &bvh.order {
            extend_with_words(
                &mut quads,
                bytemuck::cast::<_, [u32; 6]>(corners(own as usize).map(|corner| corner.coordinates)),
            );
        }
    }
    (Look { _source: Ok(shape.clone()), record: 0, center, half_extents }, quads)
}

/// Its header, and then its levels.
pub fn pack_texture(texture: &Texture) -> Vec<Quad> {
    let (side, levels) = texture.levels();
    let mut quads =
        vec![[side, if texture.cube { levels[0].len() as u32 } else { 0 }, (!texture.is_opaque()).into(), 0]];
    let pixels = levels.iter().flatten().flat_map(|square| square.as_chunks::<4>().0);
    extend_with_words(&mut quads, pixels.copied().map(u32::from_le_bytes));
    quads
}

impl Atlas {
    pub fn look(&self, identity: usize) -> Option<&Look> {
        self.looks.get(&identity)
    }

    /// Packs what a scene draws, unless the atlas or `lacking` has it.
    pub fn find_lacking<'a>(&self, scene: &Scene, shapes: impl Iterator<Item = &'a Shape>, lacking: &mut Lacking) {
        for (shape, identity) in shapes.filter_map(|shape| Some((shape, shape.identity()?))) {
            if self.look(identity).is_none() {
                lacking.0.entry(identity).or_insert_with(|| pack_surface(shape, scene.settings.planar));
            }
        }
        for texture in scene.textures.iter().filter(|own| self.look(own.identity()).is_none()) {
            let look = Look { _source: Err(texture.clone()), record: 0, center: Vec3::ZERO, half_extents: Vec3::ZERO };
            lacking.0.entry(texture.identity()).or_insert_with(|| (look, pack_texture(texture)));
        }
    }

    /// The quads that it has used.
    pub fn quads(&self) -> usize {
        self.used_quads
    }

    pub fn add_looks(&mut self, gpu: &Gpu, lacking: Lacking) -> Result<(), Error> {
        for (identity, (look, quads)) in lacking.0 {
            let record = self.used_quads as u32;
            self.append(gpu, &quads)?;
            self.looks.insert(identity, Look { record, ..look });
        }
        Ok(())
    }
}
