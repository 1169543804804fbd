//! What is worth seeing of a scene, and where each of its environments goes in a picture of several.

use tumble::glam::{Quat, Vec3};
use tumble::internal::{Triangles, box_corners, dimensions, water};
use tumble::{BodyHandle, BodyKind, Scene, Settings, Shape, Visual};

/// Scenery that is larger than this many times all that moves is left out of the frame of one environment.
const LARGEST_SCENERY: f32 = 4.0;
/// No side of the frame is shorter than this share of the longest.
const THINNEST: f32 = 0.25;
/// From one environment to the next, in their widths.
const SPACING: f32 = 1.4;

type Bounds = [Vec3; 2];

/// From axes with Y up to the scene's.
pub fn upright(settings: &Settings) -> Quat {
    Quat::from_rotation_arc(Vec3::Y, settings.up())
}

/// The colliders, the visuals, and the water's mean surface.
fn shapes(scene: &Scene) -> impl Iterator<Item = (Option<BodyHandle>, Visual)> {
    let colliders = scene.colliders().map(|(_, body, collider)| (body, collider.clone().into()));
    colliders
        .chain(scene.all_visuals().map(|(body, visual)| (body, visual.clone())))
        .chain(water(scene).map(|own| (None, own)))
}

pub fn around(points: impl IntoIterator<Item = Vec3>) -> Option<Bounds> {
    points.into_iter().map(|point| [point; 2]).reduce(|[low, high], [point, _]| [low.min(point), high.max(point)])
}

/// Boxes about a scene as it starts, in axes with Y up.
#[derive(Clone, Copy)]
pub struct Subject {
    turn: Quat,
    planar: bool,
    /// What moves, the scenery of like size, and the nearest point of each plane.
    near: Bounds,
    /// The same with all the scenery.
    whole: Bounds,
}

impl Subject {
    pub fn of(scene: &Scene) -> Self {
        let (turn, planar) = (upright(&scene.settings), scene.settings.planar);
        let (mut moving, mut scenery, mut planes) = (Vec::new(), Vec::new(), Vec::new());
        for (body, visual) in shapes(scene) {
            let owner = body.and_then(|body| scene.body(body).ok());
            let (origin, axes) = owner.map_or(Default::default(), |own| (own.position, own.rotation.normalize()));
            let position = turn.inverse() * (origin + axes * visual.position);
            let rotation = turn.inverse() * axes * visual.rotation.normalize();
            let corners = match (&visual.shape, dimensions(&visual.shape)) {
                (Shape::Plane { normal }, _) => {
                    planes.push((position, rotation * normal.normalize()));
                    continue;
                }
                (_, Some((size, radius))) => {
                    let reach = Vec3::AXES.iter().map(|&axis| (rotation * (axis * size)).abs()).sum::<Vec3>() + radius;
                    Some([position - reach, position + reach])
                }
                (Shape::Mesh(mesh), _) => around(mesh.vertices().iter().map(|&vertex| position + rotation * vertex)),
                (shape, None) => {
                    let mesh = Triangles::of(shape, planar).placed(shape, position, rotation);
                    around(mesh.vertices.iter().map(|vertex| vertex.core))
                }
            };
            let flat = |bounds: Bounds| bounds.map(|corner| corner.with_z(if planar { 0.0 } else { corner.z }));
            if owner.is_some_and(|own| own.kind != BodyKind::Fixed) { &mut moving } else { &mut scenery }
                .extend(corners.map(flat));
        }
        let nozzles = scene.particle_sets().filter_map(|(_, set)| set.emitter.filter(|own| own.body.is_none()));
        let points = scene.particle_sets().flat_map(|(_, set)| set.points.iter().copied());
        let points = points.chain(nozzles.map(|nozzle| nozzle.position)).map(|point| turn.inverse() * point);
        let core = around(moving.into_iter().flatten().chain(points));
        let span = |[low, high]: Bounds| low.distance(high);
        let with = |is_wanted: &dyn Fn(&Bounds) -> bool| {
            let [low, high] =
                around(scenery.iter().copied().filter(is_wanted).chain(core).flatten()).unwrap_or_default();
            let middle = low.midpoint(high);
            let feet = planes.iter().map(|&(point, normal)| middle - normal * normal.dot(middle - point));
            let [low, high] = around(feet.chain([low, high])).unwrap_or_default();
            let longest = Some((high - low).max_element()).filter(|&side| side > 0.0);
            let half = 0.5 * (high - low).max(Vec3::splat(THINNEST * longest.unwrap_or(scene.settings.length_unit)));
            let half = half.with_z(if planar { 0.0 } else { half.z });
            [low.midpoint(high) - half, low.midpoint(high) + half]
        };
        let near = with(&|&bounds| core.is_none_or(|core| span(bounds) <= LARGEST_SCENERY * span(core)));
        Self { turn, planar, near, whole: with(&|_| true) }
    }

    pub fn grid(self, count: u32) -> Grid {
        let (columns, size) = ((count as f32).sqrt().ceil() as u32, self.whole[1] - self.whole[0]);
        let down = if self.planar { Vec3::NEG_Y } else { Vec3::Z };
        // The ground's tiles are square, and a tall thing needs room to fall.
        let pitch = SPACING * size.with_y(if self.planar { size.y } else { 0.5 * size.y }).max_element();
        Grid { subject: self, count, columns, across: self.turn * Vec3::X * pitch, down: self.turn * down * pitch }
    }
}

/// Environments side by side, row after row.
pub struct Grid {
    subject: Subject,
    pub count: u32,
    pub columns: u32,
    pub across: Vec3,
    pub down: Vec3,
}

impl Grid {
    /// The middle and the corners of the first environment.
    pub fn first(&self) -> (Vec3, [Vec3; 8]) {
        self.corners(if self.count == 1 { self.subject.near } else { self.subject.whole })
    }

    /// Those of them all.
    pub fn whole(&self) -> (Vec3, [Vec3; 8]) {
        if self.count == 1 {
            return self.first();
        }
        let Subject { turn, whole: [low, high], .. } = self.subject;
        let last = self.across * (self.columns - 1) as f32 + self.down * ((self.count - 1) / self.columns) as f32;
        let last = turn.inverse() * last;
        // With most of the ground's tiles.
        let rim = Vec3::new(0.1, 0.0, 0.1) * self.across.length();
        self.corners([low + last.min(Vec3::ZERO) - rim, high + last.max(Vec3::ZERO) + rim])
    }

    fn corners(&self, [low, high]: Bounds) -> (Vec3, [Vec3; 8]) {
        (self.subject.turn * low.midpoint(high), box_corners(low, high).map(|corner| self.subject.turn * corner))
    }
}
