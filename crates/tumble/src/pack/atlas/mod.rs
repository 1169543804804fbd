//! The atlas: the records of hulls, compounds, meshes and height fields, as `shaders/shapes` reads them. A group stores
//! each once, whatever the number of colliders, environments and chunks that use it.

mod bvh;
mod hull;
mod looks;
mod spaces;
mod store;
mod surface;

pub use looks::{Lacking, pack_texture};
pub use store::Store;

use crate::layout::constants::NONE;
use crate::pack::geometry::{self, Geometry};
use crate::{BodyKind, Collider, Compound, Error, Gpu, Scene, Shape, Variant};
use bvh::{Bounds, Bvh};
use glam::{Mat3, Vec3};
use spaces::Spaces;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use tumble_scene::internal::Solid;
use tumble_shaders::contract::{self, CompoundLayout, Piece, ShapeMass, VariantRecord, Words};

const HEADER: usize = contract::atlas::HEADER as usize;
const LAYOUT: usize = contract::atlas::LAYOUT as usize;
const MASS: usize = contract::atlas::MASS as usize;
const BOUNDS: usize = contract::atlas::BOUNDS as usize;
const GRID: usize = contract::atlas::GRID as usize;

type Quad = [u32; 4];

fn quad(vector: Vec3, word: u32) -> Quad {
    [vector.x.to_bits(), vector.y.to_bits(), vector.z.to_bits(), word]
}

/// Appends words, in whole quads.
fn extend_with_words(quads: &mut Vec<Quad>, words: impl IntoIterator<Item = u32>) {
    let mut words = Vec::from_iter(words);
    words.resize(words.len().next_multiple_of(4), 0);
    quads.extend_from_slice(words.as_chunks().0);
}

#[derive(Clone)]
struct Entry {
    /// Entries are keyed by the address of a shape, or of a collider's variants. Holding it keeps that address from being
    /// used again.
    source: Collider,
    geometry: Geometry,
    /// The record of a mesh's convex pieces, or `NONE` if it has not been decomposed.
    pieces: u32,
}

#[derive(Clone)]
pub struct Atlas {
    pub store: Store,
    entries: HashMap<usize, Entry>,
    looks: HashMap<usize, looks::Look>,
    used_quads: usize,
    spaces: Spaces,
    /// The quads that it was given for the shapes of prefabs, if it was made to take more shapes.
    pub spare: Option<usize>,
}

/// Records that are to follow those of an atlas.
struct Packer<'a> {
    held: &'a HashMap<usize, Entry>,
    added: HashMap<usize, Entry>,
    first_quad: usize,
    quads: Vec<Quad>,
    planar: bool,
}

impl<'a> Packer<'a> {
    fn of(scenes: &[&Scene], held: &'a HashMap<usize, Entry>, first_quad: usize) -> Self {
        let mut packer = Self { held, added: HashMap::new(), first_quad, quads: Vec::new(), planar: false };
        for scene in scenes {
            packer.planar = scene.settings.planar;
            for (_, parent, collider) in scene.colliders() {
                packer.collider(collider, geometry::kind_of(scene, parent));
                packer.variants(collider);
            }
        }
        packer
    }

    /// Returns its geometry, and the record of its convex pieces.
    fn collider(&mut self, collider: &Collider, kind: Option<BodyKind>) -> (Geometry, u32) {
        let geometry = self.shape(&collider.shape);
        if geometry::is_decomposed(collider, kind) {
            self.decompose(&collider.shape);
        }
        (geometry, pieces(collider.shape.identity().and_then(|own| self.entry(own)), collider, kind))
    }

    /// A variant is made ready to fall whatever its body's kind, since colliders may share their variants.
    fn variants(&mut self, collider: &Collider) {
        let identity = collider.variants().as_ptr().addr();
        if collider.variants().is_empty() || self.entry(identity).is_some() {
            return;
        }
        let pack = |variant: &Variant| {
            let own = collider.as_variant(variant, self.planar);
            let (geometry, pieces) = self.collider(&own, Some(BodyKind::Dynamic));
            let ((size, radius), rotation) = (geometry.size_and_radius(), own.rotation.normalize());
            let (position, density) =
                (own.position + rotation * geometry.center, variant.mass.and(own.density).unwrap_or(-1.0));
            let Geometry { shape, record, extent, .. } = geometry;
            VariantRecord { shape, record, pieces, extent, size, radius, position, density, rotation: rotation.into() }
        };
        let records = Vec::from_iter(collider.variants().iter().map(pack));
        let geometry = Geometry { record: self.next_quad(), ..Geometry::of_primitive(&collider.shape) };
        self.quads.extend_from_slice(bytemuck::cast_slice(&records));
        self.added.insert(identity, Entry { source: collider.clone(), geometry, pieces: NONE });
    }

    fn entry(&self, identity: usize) -> Option<&Entry> {
        self.added.get(&identity).or(self.held.get(&identity))
    }

    /// The next free quad. The cast may wrap, but an atlas that large is refused before any record is used.
    fn next_quad(&self) -> u32 {
        (self.first_quad + self.quads.len()) as u32
    }

    fn shape(&mut self, shape: &Shape) -> Geometry {
        let Some(identity) = shape.identity() else { return Geometry::of_primitive(shape) };
        if let Some(known) = self.entry(identity) {
            return known.geometry;
        }
        let first = self.next_quad();
        let (mut quads, mut geometry) = match shape {
            Shape::Hull(own) => hull::pack(own, first),
            Shape::Polygon(polygon) => hull::pack(polygon.prism(), first),
            Shape::Mesh(mesh) => surface::pack_mesh(mesh, first),
            Shape::Polyline(line) => surface::pack_mesh(line.wall(), first),
            Shape::HeightField(field) => surface::pack_height_field(field, first),
            Shape::Compound(compound) => self.compound(compound, None),
            _ => return Geometry::of_primitive(shape),
        };
        let Solid { mass: volume, center, inertia } = Solid::of(shape, self.planar);
        let (center, inertia) =
            ((center - geometry.center.as_dvec3()).as_vec3(), inertia / volume.max(f64::MIN_POSITIVE));
        let (inertia, inner_radius) = (inertia.as_mat3(), hull::inner_radius(&quads, &geometry, center));
        let (moments, products) = (inertia.diagonal(), Vec3::new(inertia.x_axis.y, inertia.x_axis.z, inertia.y_axis.z));
        let mass = ShapeMass { center, volume: volume as f32, moments, inner_radius, products, padding: 0 };
        quads[MASS..BOUNDS].copy_from_slice(mass.quads());
        geometry.record = self.next_quad();
        self.quads.extend(quads);
        self.added.insert(identity, Entry { source: Collider::new(shape.clone()), geometry, pieces: NONE });
        geometry
    }

    fn decompose(&mut self, shape: &Shape) {
        let (Shape::Mesh(mesh), Some(identity)) = (shape, shape.identity()) else { return };
        let Some(entry) = self.entry(identity).filter(|entry| entry.pieces == NONE).cloned() else { return };
        let (quads, _) = self.compound(mesh.pieces(), Some(entry.geometry.center));
        self.added.insert(identity, Entry { pieces: self.next_quad(), ..entry });
        self.quads.extend(quads);
    }

    /// Packs a compound's hulls, and returns the compound's own quads, which must come next. They are about `center`,
    /// or else about the centre of its bounds.
    fn compound(&mut self, compound: &Compound, center: Option<Vec3>) -> (Vec<Quad>, Geometry) {
        let placed = Vec::from_iter(compound.parts().iter().map(|(shape, position, rotation)| {
            let own = self.shape(shape);
            (own, *position + *rotation * own.center, *rotation, Solid::of(shape, false).mass)
        }));
        let boxes = placed.iter().map(|&(own, position, rotation, _)| {
            let half = (Mat3::from_quat(rotation).abs() * own.size + own.radius).min(Vec3::splat(own.extent));
            Bounds(position - half, position + half)
        });
        let bvh = Bvh::new(boxes.collect());
        let center = center.unwrap_or(bvh.bounds().center());
        let extent =
            placed.iter().map(|(own, position, ..)| position.distance(center) + own.extent).fold(0.0, f32::max);
        let mut quads = bvh.pack(center);
        let pieces = Vec::from_iter(bvh.order.iter().map(|&piece| placed[piece as usize]));
        let bulkiest = (0..pieces.len()).max_by(|&a, &b| pieces[a].3.total_cmp(&pieces[b].3)).unwrap_or(0);
        let (first_piece, piece_count) = (self.next_quad() + quads.len() as u32, pieces.len() as u32);
        let whole = Solid::of(&Shape::Compound(compound.clone()), false).mass;
        let solid_share = (whole / pieces.iter().map(|piece| piece.3).sum::<f64>().max(f64::MIN_POSITIVE)) as f32;
        quads[LAYOUT] =
            bytemuck::cast(CompoundLayout { first_piece, piece_count, bulkiest: bulkiest as u32, solid_share });
        for (Geometry { shape, record, extent, size, radius, .. }, position, rotation, _) in pieces {
            let (position, rotation) = (position - center, rotation.to_array());
            quads.extend(Piece { shape, record, extent, size, radius, position, rotation, ..Piece::default() }.quads());
        }
        (quads, Geometry::of_record(geometry::COMPOUND, center, bvh.bounds().half(), extent))
    }
}

/// A lower bound on the quads of meshes and height fields, which is known long before they are packed.
fn least_quads(scenes: &[&Scene]) -> usize {
    let (mut seen, colliders) = (HashSet::new(), scenes.iter().flat_map(|scene| scene.colliders()));
    let quads = colliders.map(|(.., collider)| match &collider.shape {
        // A BVH has a quad for each leaf, and a triangle has one for each corner.
        Shape::Mesh(mesh) if seen.insert(collider.shape.identity()) => 4 * mesh.triangles().len(),
        Shape::HeightField(field) if seen.insert(collider.shape.identity()) => field.heights().len(),
        _ => 0,
    });
    quads.sum()
}

impl Atlas {
    /// An atlas with the shapes of some valid scenes. With `spare`, it has space for half as much again and for that many quads.
    pub fn new(gpu: &Gpu, scenes: &[&Scene], spare: Option<usize>) -> Result<Self, Error> {
        Self::with_room(gpu, scenes, spare, 0)
    }

    /// The same with at least so many quads.
    pub fn with_room(gpu: &Gpu, scenes: &[&Scene], spare: Option<usize>, least: usize) -> Result<Self, Error> {
        Store::check(gpu, least_quads(scenes))?;
        let held = HashMap::new();
        let Packer { added, quads, .. } = Packer::of(scenes, &held, 0);
        let needed = quads.len().max(least);
        let store = Store::new(gpu, needed, needed + spare.map_or(0, |spare| needed / 2 + 4096 + spare))?;
        let (looks, spaces) = Default::default();
        let mut atlas = Self { store, entries: added, looks, used_quads: 0, spaces, spare };
        atlas.append(gpu, &quads).map(|()| atlas)
    }

    /// The quads that a valid scene's shapes take.
    pub fn quads_of(scene: &Scene) -> usize {
        Packer::of(&[scene], &HashMap::new(), 0).quads.len()
    }

    pub fn has_room_for(&self, quads: usize) -> bool {
        store::bytes_of(self.used_quads + quads) <= self.store.bytes()
    }

    fn append(&mut self, gpu: &Gpu, quads: &[Quad]) -> Result<(), Error> {
        self.store.write(gpu, self.used_quads, quads)?;
        self.used_quads += quads.len();
        Ok(())
    }

    /// Adds the shapes of valid scenes, if they fit. Returns whether they did. `unsettled` is as for [`Spaces::reclaim`].
    pub fn admit(&mut self, gpu: &Gpu, scenes: &[&Scene], unsettled: Range<u64>) -> Result<bool, Error> {
        Store::check(gpu, least_quads(scenes))?;
        let Packer { mut added, mut quads, mut first_quad, .. } = Packer::of(scenes, &self.entries, self.used_quads);
        if quads.is_empty() {
            return Ok(true);
        }
        self.spaces.reclaim(&mut self.entries, unsettled);
        if let Some(first) = self.spaces.take(quads.len()) {
            // Records name their own places.
            Packer { added, quads, first_quad, .. } = Packer::of(scenes, &self.entries, first);
            self.store.write(gpu, first, &quads)?;
        } else if self.has_room_for(quads.len()) {
            self.append(gpu, &quads)?;
        } else {
            return Ok(false);
        }
        self.spaces.note(first_quad..first_quad + quads.len(), &added);
        self.entries.extend(added);
        Ok(true)
    }

    fn entry(&self, shape: &Shape) -> Option<&Entry> {
        self.entries.get(&shape.identity()?)
    }

    pub fn geometry(&self, shape: &Shape) -> Geometry {
        self.entry(shape).map_or_else(|| Geometry::of_primitive(shape), |entry| entry.geometry)
    }

    /// The record of the convex pieces that a collider has on a body of this kind, or [`NONE`].
    pub fn pieces(&self, collider: &Collider, kind: Option<BodyKind>) -> u32 {
        pieces(self.entry(&collider.shape), collider, kind)
    }

    /// The record of a collider's variants, if it has any.
    pub fn variants(&self, collider: &Collider) -> Option<u32> {
        let identity = collider.variants().first().map(|first| std::ptr::from_ref(first).addr());
        Some(self.entries.get(&identity?)?.geometry.record)
    }
}

fn pieces(entry: Option<&Entry>, collider: &Collider, kind: Option<BodyKind>) -> u32 {
    match entry {
        Some(entry) if entry.geometry.shape == geometry::COMPOUND => entry.geometry.record,
        Some(entry) if geometry::is_decomposed(collider, kind) => entry.pieces,
        _ => NONE,
    }
}
