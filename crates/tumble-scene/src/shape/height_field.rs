use crate::SceneError;
use crate::validate::{self, Problem, Range, require};
use glam::{Vec2, Vec3, vec3};
use std::sync::Arc;

const MOST_CELLS: usize = 4_000_000;

#[derive(PartialEq)]
pub(super) struct Data {
    columns: usize,
    size: Vec2,
    heights: Vec<f32>,
}

shared_shape! {
    /// Terrain: heights along Y on a grid that is centred on the origin in X and Z. Not for dynamic bodies.
    ///
    /// ```
    /// use tumble_scene::{HeightField, glam::vec2};
    ///
    /// let ridge = HeightField::new(3, &[0., 1., 0., 0., 1., 0.], vec2(10., 4.))?;
    /// assert_eq!(ridge.rows(), 2);
    /// # Ok::<(), tumble_scene::SceneError>(())
    /// ```
    HeightField(Data), |field| "{} x {}", field.columns(), field.rows()
}

impl HeightField {
    /// The heights come row after row, from -Z to +Z, and each row runs from -X to +X. `size` is the whole width along
    /// X and depth along Z. There must be at least 2 x 2 heights, with at most 4,000,000 cells between them.
    pub fn new(columns: usize, heights: &[f32], size: Vec2) -> Result<Self, SceneError> {
        Self::checked(columns, heights, size).map_err(|problem| problem.of("height field".into()))
    }

    pub(crate) fn checked(columns: usize, heights: &[f32], size: Vec2) -> Result<Self, Problem> {
        require(columns >= 2, "columns", columns, "there must be at least 2")?;
        let check =
            |holds, reason: &str| require(holds, "heights", format_args!("a list of {}", heights.len()), reason);
        let rows = heights.len() / columns;
        check(rows >= 2 && rows * columns == heights.len(), &format!("they must fill 2 or more rows of {columns}"))?;
        check((rows - 1) * (columns - 1) <= MOST_CELLS, "there can be at most 4,000,000 cells")?;
        validate::each("heights", heights.iter().copied(), |&height| Range::Any.objection(height))?;
        Range::Positive.numbers("size", size.to_array())?;
        Ok(Self(Arc::new(Data { columns, size, heights: heights.into() })))
    }

    /// How many heights lie along X.
    pub fn columns(&self) -> usize {
        self.0.columns
    }

    /// How many heights lie along Z.
    pub fn rows(&self) -> usize {
        self.0.heights.len() / self.0.columns
    }

    /// The heights, row after row.
    pub fn heights(&self) -> &[f32] {
        &self.0.heights
    }

    /// The whole width along X and depth along Z.
    pub fn size(&self) -> Vec2 {
        self.0.size
    }

    /// The width and depth of one cell.
    #[doc(hidden)]
    pub fn cell_size(&self) -> Vec2 {
        self.size() / Vec2::new((self.columns() - 1) as f32, (self.rows() - 1) as f32)
    }

    /// The point of each height.
    #[doc(hidden)]
    pub fn vertices(&self) -> Vec<Vec3> {
        let (columns, cell) = (self.columns(), self.cell_size());
        let vertex = |(at, &height): (usize, _)| {
            let place = Vec2::new((at % columns) as f32, (at / columns) as f32) * cell - 0.5 * self.size();
            vec3(place.x, height, place.y)
        };
        self.heights().iter().enumerate().map(vertex).collect()
    }

    /// Each cell's places among the vertices, counter-clockwise from above and the lowest first.
    #[doc(hidden)]
    pub fn cells(&self) -> Vec<[u32; 4]> {
        let (columns, rows) = (self.columns() as u32, self.rows() as u32);
        let firsts = (0..columns * (rows - 1)).filter(|at| at % columns != columns - 1);
        firsts.map(|at| [at, at + columns, at + columns + 1, at + 1]).collect()
    }

    /// The cells, cut as `shaders/shapes/triangle.wgsl` cuts them.
    #[doc(hidden)]
    pub fn triangles(&self) -> Vec<[u32; 3]> {
        self.cells().into_iter().flat_map(|[a, b, c, d]| [[a, b, d], [c, d, b]]).collect()
    }
}
