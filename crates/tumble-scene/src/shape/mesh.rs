use super::bounds::{Bounds, ROUNDING};
use super::{Compound, Decomposition, Solid, decompose, repair, winding};
use crate::SceneError;
use crate::validate::{self, Problem, require};
use glam::{Vec2, Vec3};
use std::sync::{Arc, OnceLock};

pub const MOST_TRIANGLES: usize = 4_000_000;
/// Of a mesh that weighs as a shell, over the diagonal of its bounding box.
const SHELL_THICKNESS: f64 = 0.01;

#[derive(Clone)]
pub(super) struct Data {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    /// For each triangle, or none.
    coordinates: Vec<[Vec2; 3]>,
    is_two_sided: bool,
    is_closed: bool,
    /// Whether it encloses a volume, as a sheet or a room does not.
    pub is_solid: bool,
    pub solid: Solid,
    pieces: OnceLock<Compound>,
}

impl PartialEq for Data {
    fn eq(&self, other: &Self) -> bool {
        (self.is_two_sided, &self.vertices, &self.triangles, &self.coordinates)
            == (other.is_two_sided, &other.vertices, &other.triangles, &other.coordinates)
    }
}

shared_shape! {
    /// A surface of triangles, of any shape. A triangle's front is the side from which it is counter-clockwise.
    ///
    /// A closed mesh weighs as the solid that it encloses. An open one, or a room, weighs as a shell whose thickness is
    /// 1% of the diagonal of its bounding box.
    ///
    /// ```
    /// use tumble_scene::{Collider, Mesh, glam::vec3};
    ///
    /// let corners = [vec3(0., 0., 0.), vec3(0., 0., 1.), vec3(1., 0., 1.), vec3(1., 0., 0.)];
    /// let shelf = Collider::new(Mesh::new(&corners, &[[0, 1, 2], [0, 2, 3]])?.two_sided(true));
    /// # Ok::<(), tumble_scene::SceneError>(())
    /// ```
    Mesh(Data), |mesh| "{} triangles", mesh.triangles().len()
}

impl Mesh {
    /// A one-sided mesh of up to 4,000,000 triangles, each three places among the vertices. It is repaired:
    ///
    /// - Vertices that coincide but for rounding are welded, and unused ones dropped.
    /// - Triangles that have no area or repeat another are dropped. One that is given with both windings makes the
    ///   mesh two-sided.
    /// - Each connected part is wound as most of its area is.
    /// - A closed part faces outward, unless it is a cavity (within another closed part's bounding box) or a room. A
    ///   room faces inward throughout, and so does all the rest of the mesh, or else it surrounds another part.
    ///
    /// Repairing the result changes nothing.
    pub fn new(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self, SceneError> {
        Self::checked(vertices, triangles).map_err(|problem| problem.of("mesh".into()))
    }

    /// Like [`Mesh::new`], with the place in a texture of each triangle's corners. (0, 0) is its top left, and (1, 1) its
    /// bottom right.
    pub fn textured(vertices: &[Vec3], triangles: &[[u32; 3]], coordinates: &[[Vec2; 3]]) -> Result<Self, SceneError> {
        Self::checked_with(vertices, triangles, coordinates).map_err(|problem| problem.of("mesh".into()))
    }

    pub(crate) fn checked(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self, Problem> {
        Self::checked_with(vertices, triangles, &[])
    }

    pub(crate) fn checked_with(
        vertices: &[Vec3],
        triangles: &[[u32; 3]],
        coordinates: &[[Vec2; 3]],
    ) -> Result<Self, Problem> {
        let (given, reason) =
            (coordinates.len(), format!("there must be three for each of the {} triangles", triangles.len()));
        require([0, triangles.len()].contains(&given), "texture_coordinates", format_args!("for {given}"), &reason)?;
        validate::points("texture_coordinates", coordinates.as_flattened().iter().map(Vec2::to_array))?;
        let (count, reason) = (triangles.len(), "a mesh needs 1 to 4,000,000");
        require((1..=MOST_TRIANGLES).contains(&count), "triangles", format_args!("a list of {count}"), reason)?;
        if let Some(at) = triangles.iter().position(|corners| corners.iter().any(|&i| i as usize >= vertices.len())) {
            let reason = format!("there are {} vertices, counted from 0", vertices.len());
            return Err(Problem::new("triangles", format_args!("{:?} at index {at}", triangles[at]), &reason));
        }
        validate::points("vertices", vertices.iter().map(Vec3::to_array))?;
        let unusable = || Problem::new("triangles", format_args!("degenerate"), "at least one must have an area");
        Self::repaired_with(vertices, triangles, coordinates).ok_or_else(unusable)
    }

    pub(super) fn repaired(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Option<Self> {
        Self::repaired_with(vertices, triangles, &[])
    }

    fn repaired_with(vertices: &[Vec3], triangles: &[[u32; 3]], given: &[[Vec2; 3]]) -> Option<Self> {
        let repair::Cleaned { vertices, mut triangles, sources, is_two_sided } = repair::clean(vertices, triangles)?;
        let unwound = if given.is_empty() { Vec::new() } else { triangles.clone() };
        let is_closed = winding::orient(&vertices, &mut triangles);
        let follow = |((old, new), source): ((&[u32; 3], &[u32; 3]), u32)| {
            new.map(|corner| given[source as usize][old.iter().position(|&own| own == corner).unwrap_or(0)])
        };
        let coordinates = unwound.iter().zip(&triangles).zip(sources).map(follow).collect();
        let diagonal = Bounds::of(vertices.iter().copied()).diagonal();
        let has_volume = |solid: &Solid| solid.mass > ROUNDING * ROUNDING * diagonal.powi(3);
        let enclosed = is_closed.then(|| Solid::enclosed(&vertices, &triangles)).filter(has_volume);
        let solid = enclosed.unwrap_or_else(|| Solid::shell(&vertices, &triangles, SHELL_THICKNESS * diagonal));
        let (is_solid, pieces) = (enclosed.is_some(), OnceLock::new());
        Some(Self(Arc::new(Data {
            vertices,
            triangles,
            coordinates,
            is_two_sided,
            is_closed,
            is_solid,
            solid,
            pieces,
        })))
    }

    /// Sets whether the backs of the triangles collide too. A change copies the mesh if it has clones.
    #[must_use]
    pub fn two_sided(mut self, two_sided: bool) -> Self {
        if self.0.is_two_sided != two_sided {
            Arc::make_mut(&mut self.0).is_two_sided = two_sided;
        }
        self
    }

    /// Whether the backs of the triangles collide too.
    pub fn is_two_sided(&self) -> bool {
        self.0.is_two_sided
    }

    /// Whether it has no holes. A crack of no width is not a hole.
    pub fn is_closed(&self) -> bool {
        self.0.is_closed
    }

    /// The vertices, after repair.
    pub fn vertices(&self) -> &[Vec3] {
        &self.0.vertices
    }

    /// The triangles, after repair.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.0.triangles
    }

    /// Those of each triangle after repair, or none.
    pub fn texture_coordinates(&self) -> &[[Vec2; 3]] {
        &self.0.coordinates
    }

    /// The convex pieces by which a moving mesh meets other meshes. They are made at the first call.
    #[doc(hidden)]
    pub fn pieces(&self) -> &Compound {
        self.0.pieces.get_or_init(|| decompose::pieces(self, &Decomposition::default()))
    }
}
