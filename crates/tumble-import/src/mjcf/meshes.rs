//! Mesh assets. A file is read only if a geom collides with it, takes its mass from it or is drawn as it.

use super::builtin_meshes;
use super::item::{Assets, Item};
use super::mesh_files::{self, Triangles};
use super::mesh_mass::{Weighing, weigh};
use super::pose::quaternion;
use super::tree::Tree;
use crate::report::Error;
use crate::source::identity;
use glam::{DVec3, Vec2, Vec3};
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use tumble_scene::internal::{Copies, Solid};
use tumble_scene::{Hull, Shape};

pub struct Mesh<'a> {
    item: Item<'a>,
    path: Option<PathBuf>,
    files: Rc<RefCell<Files>>,
    triangles: OnceCell<Triangles>,
    solid: OnceCell<Solid>,
    /// Without its texture coordinates, and with them.
    surface: [OnceCell<Shape>; 2],
    /// By the bits of their margins.
    hulls: RefCell<HashMap<u64, Hull>>,
}

/// Assets that make the same of one file share a mesh.
pub struct Meshes<'a>(Assets<Rc<Mesh<'a>>>);

#[derive(Default)]
struct Files {
    /// How many meshes are made of each file that has not been read yet.
    uses: HashMap<PathBuf, usize>,
    copies: Copies<PathBuf, usize>,
}

impl Files {
    /// When a file is first read, all its uses are counted, so that too many are refused before they are made.
    fn count(&mut self, path: &Path, (points, faces): &Triangles) -> Result<(), String> {
        let (file, size) = (identity(path), faces.len().max(points.len() / 3));
        let mut uses = 0..self.uses.remove(&file).unwrap_or(0);
        let counted = uses.try_for_each(|copy| self.copies.count(file.clone(), copy, size));
        counted.map_err(|cause| format!("{}: {cause}", path.display()))
    }
}

/// An asset without a name is called after its file.
pub fn asset_name(item: Item) -> Option<String> {
    let file = item.text("file").and_then(|file| file.trim().rsplit(['/', '\\']).next());
    item.name().or(file.map(|file| file.rsplit_once('.').map_or(file, |(stem, _)| stem).into()))
}

impl<'a> Meshes<'a> {
    pub fn read(tree: &'a Tree) -> Result<Self, Error> {
        let (mut meshes, mut known, files) = (Assets::of("mesh"), HashMap::new(), Rc::<RefCell<Files>>::default());
        for item in tree.assets("mesh") {
            let item = item.with_defaults()?;
            let path = item.text("file").map(|file| item.locate_asset(file));
            let file = path.as_deref().map(identity);
            let make = || {
                let (triangles, solid, surface, hulls) = Default::default();
                Rc::new(Mesh { item, path, files: files.clone(), triangles, solid, surface, hulls })
            };
            let changes = ["scale", "refpos", "refquat", "inertia"].map(|name| item.text(name));
            let mesh = match file {
                Some(file) => Rc::clone(known.entry((file, changes)).or_insert_with_key(|(file, _)| {
                    *files.borrow_mut().uses.entry(file.clone()).or_default() += 1;
                    make()
                })),
                None => make(),
            };
            meshes.add(item, asset_name(item), mesh)?;
        }
        Ok(Self(meshes))
    }

    pub fn of(&self, geom: Item) -> Result<&Mesh<'a>, Error> {
        self.0.find(geom, "mesh").map(Rc::as_ref)
    }
}

fn cached<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T, Error>) -> Result<&T, Error> {
    cell.get().map_or_else(|| make().map(|made| cell.get_or_init(|| made)), Ok)
}

impl Mesh<'_> {
    /// Its file, if that does not exist.
    pub fn missing_file(&self) -> Option<&Path> {
        self.path.as_deref().filter(|path| !path.exists())
    }

    fn inline(&self) -> Result<Triangles, Error> {
        let (numbers, faces) = (self.item.list("vertex")?, self.item.list("face")?);
        let ((points, []), (faces, [])) = (numbers.as_chunks::<3>(), faces.as_chunks::<3>()) else {
            return Err(self.item.error("vertex and face must have three numbers for each entry"));
        };
        if points.is_empty() {
            return Err(self.item.error("it needs a file or vertices"));
        }
        let index = |number: f64| if number < 0.0 || number.fract() != 0.0 { u32::MAX } else { number as u32 };
        let points = points.iter().map(|&point| DVec3::from(point).as_vec3());
        Ok((points.collect(), faces.iter().map(|face| face.map(index)).collect()))
    }

    fn triangles(&self) -> Result<&Triangles, Error> {
        cached(&self.triangles, || {
            let (item, origin) = (self.item, self.item.vector("refpos", DVec3::ZERO)?);
            let (mut points, faces) = match &self.path {
                Some(path) => {
                    let read = mesh_files::read(path, &item.tree.report).map_err(|cause| item.error(cause))?;
                    self.files.borrow_mut().count(path, &read).map_err(|cause| item.error(cause))?;
                    read
                }
                None if item.text("builtin").is_some_and(|kind| kind.trim() != "none") => {
                    let (points, faces) = builtin_meshes::generate(item)?;
                    // A few words make each, so all count as copies of one.
                    let size = faces.len().max(2 * points.len());
                    self.files
                        .borrow_mut()
                        .copies
                        .count(PathBuf::new(), item.index, size)
                        .map_err(|cause| item.error(cause))?;
                    (points.into_iter().map(|point| point.as_vec3()).collect(), faces)
                }
                None if item.children_called("plugin").next().is_some() => {
                    return Err(item.error("its shape comes from a plugin, and plugins are not supported"));
                }
                None => self.inline()?,
            };
            if faces.as_flattened().iter().any(|&index| index as usize >= points.len()) {
                return Err(item.error(format!("a face names a vertex that is not among its {}", points.len())));
            }
            let turn = quaternion(item, "refquat", &item.exactly("refquat")?.unwrap_or([1.0, 0.0, 0.0, 0.0]))?;
            let scale = item.vector("scale", DVec3::ONE)?;
            for point in &mut points {
                *point = (scale * (turn.inverse() * (point.as_dvec3() - origin))).as_vec3();
            }
            Ok((points, faces))
        })
    }

    pub fn vertex_count(&self) -> Result<usize, Error> {
        Ok(self.triangles()?.0.len())
    }

    /// The convex hull, grown by a margin.
    pub fn hull(&self, margin: f64) -> Result<Hull, Error> {
        if let Some(hull) = self.hulls.borrow().get(&margin.to_bits()) {
            return Ok(hull.clone());
        }
        let hull =
            if margin == 0.0 { Hull::new(&self.triangles()?.0) } else { Hull::new(&grown(&self.hull(0.0)?, margin)) };
        let hull = hull.map_err(|cause| self.item.error(cause))?;
        self.hulls.borrow_mut().insert(margin.to_bits(), hull.clone());
        Ok(hull)
    }

    fn coordinates(&self, faces: &[[u32; 3]]) -> Result<Option<Vec<[Vec2; 3]>>, Error> {
        if let Some(path) = &self.path {
            return Ok(mesh_files::coordinates(path, faces));
        }
        let (places, corners) = (self.item.list("texcoord")?, self.item.list("facetexcoord")?);
        let places =
            Vec::from_iter(places.as_chunks::<2>().0.iter().map(|own| Vec2::from(own.map(|part| part as f32))));
        let corners = Vec::from_iter(corners.as_chunks::<3>().0.iter().map(|own| own.map(|corner| corner as u32)));
        Ok(mesh_files::at_corners(&places, if corners.len() == faces.len() { &corners } else { faces }))
    }

    /// As it is drawn.
    pub fn surface(&self, is_textured: bool) -> Result<Shape, Error> {
        let surface = cached(&self.surface[usize::from(is_textured)], || {
            let (points, mut faces) = self.triangles().map(|(points, faces)| (points, faces.clone()))?;
            if faces.is_empty() {
                return self.hull(0.0).map(Shape::from);
            }
            let mut places = if is_textured { self.coordinates(&faces)?.unwrap_or_default() } else { Vec::new() };
            if self.item.vector("scale", DVec3::ONE)?.element_product() < 0.0 {
                faces.iter_mut().for_each(|face| face.swap(1, 2));
                places.iter_mut().for_each(|face| face.swap(1, 2));
            }
            tumble_scene::Mesh::textured(points, &faces, &places)
                .map(Shape::from)
                .map_err(|cause| self.item.error(cause))
        });
        surface.cloned()
    }

    /// At unit density.
    pub fn solid(&self) -> Result<Solid, Error> {
        let solid = cached(&self.solid, || {
            let (points, faces) = self.triangles()?;
            let weighing = match self.item.choice("inertia", &["legacy", "convex", "exact", "shell"])? {
                _ if self.item.text("builtin") == Some("plate") => Weighing::Shell,
                Some("shell") => Weighing::Shell,
                Some("exact") => Weighing::Exact,
                Some("convex") => return Ok(of_hull(&self.hull(0.0)?, Weighing::Exact)),
                _ => Weighing::Legacy,
            };
            if faces.is_empty() {
                return Ok(of_hull(&self.hull(0.0)?, weighing));
            }
            let corners = faces.iter().map(|face| face.map(|index| points[index as usize].as_dvec3()));
            Ok(weigh(corners, weighing))
        });
        solid.copied()
    }
}

fn fan<'a>(hull: &'a Hull, face: &'a [u32]) -> impl Iterator<Item = [DVec3; 3]> {
    face[1..].windows(2).map(|edge| [face[0], edge[0], edge[1]].map(|index| hull.vertices()[index as usize].as_dvec3()))
}

fn of_hull(hull: &Hull, weighing: Weighing) -> Solid {
    weigh(Vec::from_iter(hull.faces().flat_map(|face| fan(hull, face))).into_iter(), weighing)
}

/// Moves each vertex out so that its faces rise by the margin on average.
fn grown(hull: &Hull, margin: f64) -> Vec<Vec3> {
    let mut normals = vec![(DVec3::ZERO, 0.0); hull.vertices().len()];
    for face in hull.faces() {
        let normal = fan(hull, face).map(|[a, b, c]| (b - a).cross(c - a)).sum::<DVec3>().normalize_or_zero();
        for &corner in face {
            let (sum, count) = &mut normals[corner as usize];
            (*sum, *count) = (*sum + normal, *count + 1.0);
        }
    }
    // A sharp tip would shoot far out, so none moves by more than twice the margin.
    let shift = |(sum, count): (DVec3, f64)| sum.normalize_or_zero() * margin / (sum.length() / count).max(0.5);
    hull.vertices().iter().zip(normals).map(|(&vertex, normals)| vertex + shift(normals).as_vec3()).collect()
}
