//! From a model to a collider, a body or an assembly.

use super::outline::{self, Outline};
use super::overlap::{self, Triangle};
use super::primitive::Kind;
use super::{Model, ModelNode, enclose, mirror};
use crate::shape::Solid;
use crate::{Body, Collider, Decomposition, Hull, MassProperties, Mesh, Scene, SceneError, Shape, validate};
use glam::{DVec3, Vec3};

/// A hull of this many points is never too detailed.
const FEW_POINTS: usize = 50_000;

/// What to make of a [`Model`]. A primitive is the smallest of its kind that holds the model.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Fit {
    /// The primitive with the least volume. A near tie goes to the simpler, and a cone or an ellipsoid that reaches far
    /// past the model is passed over.
    #[default]
    Best,
    /// A ball.
    Ball,
    /// A cuboid.
    Cuboid,
    /// A capsule.
    Capsule,
    /// A cylinder.
    Cylinder,
    /// A cone.
    Cone,
    /// An ellipsoid.
    Ellipsoid,
    /// The convex hull.
    Hull,
    /// A compound of hulls.
    Decomposition(Decomposition),
    /// The triangles themselves.
    Mesh,
}

impl Fit {
    /// The word for this fit in scene files and on the command line.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Best => "best",
            Self::Ball => "ball",
            Self::Cuboid => "cuboid",
            Self::Capsule => "capsule",
            Self::Cylinder => "cylinder",
            Self::Cone => "cone",
            Self::Ellipsoid => "ellipsoid",
            Self::Hull => "hull",
            Self::Decomposition(_) => "decomposition",
            Self::Mesh => "mesh",
        }
    }

    /// Every fit, with default parameters.
    pub fn all() -> Vec<Self> {
        use Fit::*;
        vec![Best, Ball, Cuboid, Capsule, Cylinder, Cone, Ellipsoid, Hull, Decomposition(Default::default()), Mesh]
    }
}

/// A collider, and how well it stands for its model.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fitted {
    /// Posed in the model's frame, with the default material.
    pub collider: Collider,
    /// Of the volume that is in the collider or the model, the share that is not in both: 0 is exact. Holes count, so
    /// a spoked wheel's is large. Where the model's surface is open, its hull stands in for it.
    pub error: f32,
    /// The primitives that [`Fit::Best`] passed over, the better first.
    pub runners_up: Vec<Fitted>,
}

impl Fitted {
    fn new(collider: Collider, error: f64) -> Self {
        // Less than this is rounding.
        Self { collider, error: if error < 1e-5 { 0.0 } else { error as f32 }, runners_up: Vec::new() }
    }
}

impl Model {
    /// One collider for all the nodes. A flat model has no primitive and no hull.
    ///
    /// ```
    /// use tumble_scene::{Fit, Model, glam::Vec3};
    ///
    /// let corners = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
    /// let wedge = Model::from_triangles(&corners, &[[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])?;
    /// assert!(wedge.fit(&Fit::Hull)?.error < wedge.fit(&Fit::Best)?.error);
    /// # Ok::<(), tumble_scene::SceneError>(())
    /// ```
    pub fn fit(&self, fit: &Fit) -> Result<Fitted, SceneError> {
        let fitted = match fit {
            Fit::Best => self.primitives(&Kind::ALL),
            Fit::Ball => self.primitives(&[Kind::Ball]),
            Fit::Cuboid => self.primitives(&[Kind::Cuboid]),
            Fit::Capsule => self.primitives(&[Kind::Capsule]),
            Fit::Cylinder => self.primitives(&[Kind::Cylinder]),
            Fit::Cone => self.primitives(&[Kind::Cone]),
            Fit::Ellipsoid => self.primitives(&[Kind::Ellipsoid]),
            Fit::Hull => self.convex(),
            Fit::Decomposition(parameters) => self.decomposed(parameters),
            Fit::Mesh => self.mesh().map(|mesh| {
                let two_sided = self.two_sided || mesh.is_two_sided();
                Fitted::new(Collider::new(mesh.two_sided(two_sided)), 0.0)
            }),
        }?;
        validate::shape(&fitted.collider.shape).map_err(|problem| self.refusal(problem.of(fit.name().into())))?;
        Ok(fitted)
    }

    /// The shape that [`Fit::Hull`] gives, without the time that measuring its error takes.
    pub fn hull(&self) -> Result<Hull, SceneError> {
        let merged = self.merged();
        let mut is_used = vec![false; merged.vertices.len()];
        merged.triangles.as_flattened().iter().for_each(|&index| is_used[index as usize] = true);
        let used = merged.vertices.iter().zip(is_used).filter_map(|(&vertex, is_used)| is_used.then_some(vertex));
        Hull::new(&Vec::from_iter(used)).map_err(|cause| self.refusal(cause))
    }

    /// A dynamic body whose frame is the model's.
    pub fn body(&self, fit: &Fit) -> Result<Body, SceneError> {
        Ok(Body::dynamic().collider(self.fit(fit)?.collider))
    }

    /// A dynamic body for each of the [nodes](Model::nodes), with its name and pose; for [`Scene::add_assembly`].
    pub fn assembly(&self, fit: &Fit) -> Result<Scene, SceneError> {
        let mut scene = Scene::new();
        for body in self.bodies(fit)? {
            scene.add_body(body);
        }
        Ok(scene)
    }

    pub(crate) fn bodies(&self, fit: &Fit) -> Result<Vec<Body>, SceneError> {
        let body =
            |node: ModelNode| Ok(node.model.body(fit)?.name(node.name).position(node.position).rotation(node.rotation));
        self.nodes().map(body).collect()
    }

    /// Those of the triangles themselves, in the model's frame, for a body whose collider is coarser. As for a
    /// [`Mesh`], an open surface weighs as a shell, and parts that overlap each count.
    pub fn mass_properties(&self, density: f32) -> Result<MassProperties, SceneError> {
        if !(density > 0.0 && density.is_finite()) {
            return Err(self.refusal(format!("density is {density}; it must be positive and finite")));
        }
        let Solid { mass, center, inertia } = Solid::of(&Shape::Mesh(self.solid()?), false).times(density.into());
        let (mass, inertia) = (mass as f32, ((inertia + inertia.transpose()) / 2.0).as_mat3());
        if !(mass.is_normal() && inertia.is_finite()) {
            return Err(self.refusal("its mass or inertia is out of range, so choose other units"));
        }
        Ok(MassProperties::new(mass, center.as_vec3(), inertia))
    }

    /// Whether its surface has no holes, and so weighs as a solid.
    pub fn is_closed(&self) -> bool {
        self.mesh().is_ok_and(|mesh| mesh.is_closed())
    }

    fn mesh(&self) -> Result<Mesh, SceneError> {
        let merged = self.merged();
        Mesh::new(&merged.vertices, &merged.triangles).map_err(|cause| self.refusal(cause))
    }

    /// The mesh, where an object is meant. One that faces inward throughout is then inside out, not a room.
    fn solid(&self) -> Result<Mesh, SceneError> {
        let mesh = self.mesh()?;
        let volume = |[a, b, c]: Triangle| a.dot(b.cross(c));
        if !mesh.is_closed() || surface(&mesh, mesh.vertices()[0].as_dvec3()).map(volume).sum::<f64>() >= 0.0 {
            return Ok(mesh);
        }
        let mut triangles = mesh.triangles().to_vec();
        mirror(&mut triangles, &mut []);
        Mesh::new(mesh.vertices(), &triangles).map_err(|cause| self.refusal(cause))
    }

    fn outline(&self, mesh: &Mesh) -> Result<(Hull, Outline), SceneError> {
        let points = mesh.vertices();
        // An outline only guides the search, so part of a very detailed one will do.
        let thinned = || Vec::from_iter(points.iter().step_by(points.len().div_ceil(FEW_POINTS)).copied());
        let hull = Hull::new(points).or_else(|_| Hull::new(&thinned()));
        let hull =
            hull.map_err(|_| self.refusal("it is flat, so it has no hull and no primitive; fit it as a mesh"))?;
        let outline = Outline::new(&hull, points);
        Ok((hull, outline))
    }

    fn primitives(&self, kinds: &[Kind]) -> Result<Fitted, SceneError> {
        let mesh = self.mesh()?;
        let (_, outline) = self.outline(&mesh)?;
        let volume = outline.volume * compare(&outline, &mesh, &[]).model;
        let mut found = Vec::from_iter(kinds.iter().map(|&kind| enclose::smallest(kind, &outline)));
        // Positive floats are in the order of their bits.
        found.sort_by_cached_key(|primitive| primitive.score(&outline.points).to_bits());
        let fitted =
            |index: usize| Fitted::new(found[index].collider(outline.origin), 1.0 - volume / found[index].volume());
        Ok(Fitted { runners_up: (1..found.len()).map(fitted).collect(), ..fitted(0) })
    }

    fn convex(&self) -> Result<Fitted, SceneError> {
        let mesh = self.mesh()?;
        let (hull, outline) = self.outline(&mesh)?;
        let may_be_thinned = mesh.vertices().len() > FEW_POINTS;
        let hull = if may_be_thinned { Hull::new(mesh.vertices()).map_err(|cause| self.refusal(cause))? } else { hull };
        Ok(Fitted::new(Collider::new(hull), 1.0 - compare(&outline, &mesh, &[]).model))
    }

    fn decomposed(&self, parameters: &Decomposition) -> Result<Fitted, SceneError> {
        let mesh = self.solid()?;
        let compound = mesh.decompose(parameters).map_err(|cause| self.refusal(cause))?;
        // A flat model has no volume to miss.
        let error = self.outline(&mesh).map_or(0.0, |(_, outline)| {
            let mut pieces = Vec::new();
            for (shape, position, rotation) in compound.parts() {
                let Shape::Hull(hull) = shape else { continue };
                let place = |point: Vec3| (position + *rotation * point).as_dvec3() - outline.origin;
                pieces.extend(outline::triangles(hull, place));
            }
            let overlap = compare(&outline, &mesh, &pieces);
            1.0 - overlap.both / overlap.either.max(f64::MIN_POSITIVE)
        });
        Ok(Fitted::new(Collider::new(compound), error))
    }
}

fn surface(mesh: &Mesh, origin: DVec3) -> impl Iterator<Item = Triangle> {
    mesh.triangles().iter().map(move |each| each.map(|index| mesh.vertices()[index as usize].as_dvec3() - origin))
}

fn compare(outline: &Outline, mesh: &Mesh, collider: &[Triangle]) -> overlap::Overlap {
    overlap::measure(outline.whitening, &outline.triangles, &Vec::from_iter(surface(mesh, outline.origin)), collider)
}
