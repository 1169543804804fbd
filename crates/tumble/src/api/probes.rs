//! Rays, points and shapes that queries put into each environment.

use crate::api::write::LARGEST;
use crate::layout::constants::NONE;
use crate::layout::hierarchies::{MOST_QUERY_LEVELS, query_levels};
use crate::pack::joints::rows::FAR;
use crate::runtime::data::Data;
use crate::runtime::group::Group;
use crate::runtime::job::Task;
use crate::{BodyHandle, Collider, CollisionGroups, Error, Scene, Shape, Site, Value, Values};
use glam::{Quat, Vec2, Vec3, vec3};
use std::f32::consts::TAU;
use std::marker::PhantomData;
use std::sync::Arc;
use tumble_shaders::contract::{ProbeRecord, Words};
use tumble_shaders::{Kernel, kernels};

/// Each builds one level of the BVH of colliders.
pub const BVH_KERNELS: [Kernel; MOST_QUERY_LEVELS] = [
    kernels::jobs::probes::BUILD_LEAVES,
    kernels::jobs::probes::BUILD_LEVEL_1,
    kernels::jobs::probes::BUILD_LEVEL_2,
    kernels::jobs::probes::BUILD_LEVEL_3,
    kernels::jobs::probes::BUILD_LEVEL_4,
];

/// A pattern with more rays is refused when it is used.
const MOST_PROBES: usize = 1 << 24;

/// A half line. Its distances are in lengths of its direction, so with a unit direction they are true distances.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ray {
    /// Where the ray starts.
    pub origin: Vec3,
    /// Which way the ray goes; of any length but zero.
    pub direction: Vec3,
    /// The largest distance of a hit. It may be infinite.
    pub range: f32,
}

impl Ray {
    /// A ray from `origin` along `direction`, which reaches `range` lengths of that direction.
    pub fn new(origin: Vec3, direction: Vec3, range: f32) -> Self {
        Self { origin, direction, range }
    }
}

/// An oriented box, to test for overlaps with colliders.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Volume {
    /// The box's centre.
    pub position: Vec3,
    /// The box's rotation; of any length but zero.
    pub rotation: Quat,
    /// Half the box's size along each of its axes.
    pub half_extents: Vec3,
}

impl Volume {
    /// An oriented box, from its centre, its rotation and half its size along each axis.
    pub fn cuboid(position: Vec3, rotation: Quat, half_extents: Vec3) -> Self {
        Self { position, rotation, half_extents }
    }
}

/// A shape's pose, and the half line along which it moves without turning. Distances are as for a [`Ray`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cast {
    /// Where the shape's origin starts.
    pub position: Vec3,
    /// The shape's rotation; of any length but zero.
    pub rotation: Quat,
    /// Which way it goes; of any length but zero.
    pub direction: Vec3,
    /// The largest distance of a hit. It may be infinite.
    pub range: f32,
}

impl Cast {
    /// A cast from a pose along `direction`, which reaches `range` lengths of that direction.
    pub fn new(position: Vec3, rotation: Quat, direction: Vec3, range: f32) -> Self {
        Self { position, rotation, direction, range }
    }
}

/// Some [`Ray`]s, points (`Vec3`), [`Volume`]s, poses (`(Vec3, Quat)`) or [`Cast`]s for a [`crate::Query`], with where they are and what they see. By
/// default they are in the world's frame, and see every collider that is switched on, except sensors.
///
/// ```
/// use tumble::{Body, Collider, Gpu, Probes, Query, Scene, Simulation, glam::{Vec2, Vec3}};
///
/// let mut scene = Scene::new();
/// scene.add_collider(Collider::plane());
/// let drone = scene.add_body(Body::kinematic().position(2. * Vec3::Y).collider(Collider::ball(0.2)));
/// let mut sim = Simulation::new(&Gpu::new()?, &scene, 16)?;
/// let scan = Query::ray_hits(Probes::height_scan([11, 7], Vec2::splat(0.1), 10.).on(drone).upright(Vec3::Y));
/// assert!(sim.query(.., &scan)?.env(3)?.iter().all(|hit| hit.is_some_and(|hit| (hit.distance - 2.).abs() < 1e-5)));
/// # Ok::<(), tumble::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Probes<T>(pub(crate) Probing, PhantomData<fn() -> T>);

#[derive(Clone, Debug)]
pub struct Probing {
    count: usize,
    width: usize,
    /// Whether each has a rotation after its position.
    turns: bool,
    data: Arc<Data>,
    pub varies: bool,
    carriers: Vec<BodyHandle>,
    /// The convex shape that each is.
    pub shape: Option<Shape>,
    /// How far the nearest point may be.
    pub range: f32,
    mount: (Vec3, Quat),
    upright: Option<Vec3>,
    groups: CollisionGroups,
    excluded: Vec<BodyHandle>,
    sensors: bool,
    only_fixed: bool,
    /// Whether the pattern is drawn with Y up, and is to be turned to the scene's own up.
    follows_up: bool,
    hides_world: bool,
    most_overlaps: Option<usize>,
}

impl<T: Value> Probes<T> {
    /// The same probes in every environment.
    pub fn new(probes: impl IntoIterator<Item = T>) -> Self {
        let probes = Vec::from_iter(probes.into_iter().take(MOST_PROBES + 1));
        let mut shared = Self::per_env(probes.len(), probes);
        shared.0.varies = false;
        shared
    }

    /// Gives each environment `count` probes of its own, [row](crate::Envs) after row, from the host or from a GPU
    /// buffer. A buffer is read each time that the query is made; a probe in it that is not finite finds nothing.
    pub fn per_env(count: usize, rows: impl Into<Values<T>>) -> Self {
        let probing = Probing {
            count,
            width: T::FORM.width as usize,
            turns: T::FORM.quaternion.is_some(),
            data: Arc::new(rows.into().0),
            varies: true,
            carriers: Vec::new(),
            shape: None,
            range: 0.0,
            mount: (Vec3::ZERO, Quat::IDENTITY),
            upright: None,
            groups: CollisionGroups::ALL,
            excluded: Vec::new(),
            sensors: false,
            only_fixed: false,
            follows_up: false,
            hides_world: false,
            most_overlaps: None,
        };
        Self(probing, PhantomData)
    }

    fn with(mut self, change: impl FnOnce(&mut Probing)) -> Self {
        change(&mut self.0);
        self
    }

    /// Fixes the probes to a body's frame. They do not see that body.
    #[must_use]
    pub fn on(self, body: BodyHandle) -> Self {
        self.on_each([body])
    }

    /// Shares the probes out among some bodies: the first few go to the first body, and so on, the same number to each. A
    /// probe is fixed to its own body's frame and does not see that body, though it sees the others.
    #[must_use]
    pub fn on_each(self, bodies: impl IntoIterator<Item = BodyHandle>) -> Self {
        self.with(|probing| probing.carriers = bodies.into_iter().take(MOST_PROBES + 1).collect())
    }

    /// Rotates and then moves the probes, within the frame of their body or of the world.
    #[must_use]
    pub fn posed(self, position: Vec3, rotation: Quat) -> Self {
        self.with(|probing| probing.mount = (position, rotation))
    }

    /// Makes the probes follow their body's position and its heading about the world axis `up`, but not its tilt.
    #[must_use]
    pub fn upright(self, up: Vec3) -> Self {
        self.with(|probing| probing.upright = Some(up))
    }

    /// Makes the probes see only what a collider with these collision groups would collide with.
    #[must_use]
    pub fn groups(self, groups: CollisionGroups) -> Self {
        self.with(|probing| probing.groups = groups)
    }

    /// Hides some bodies from the probes, such as the rest of a robot.
    #[must_use]
    pub fn exclude(self, bodies: impl IntoIterator<Item = BodyHandle>) -> Self {
        self.with(|probing| probing.excluded.extend(bodies))
    }

    /// Sets whether the probes see colliders that are sensors. By default they do not.
    #[must_use]
    pub fn sensors(self, seen: bool) -> Self {
        self.with(|probing| probing.sensors = seen)
    }

    /// Sets how many overlaps a [`crate::Ticket`] has room for in each environment. By default that is 8 for each probe, and
    /// 256 more.
    #[must_use]
    pub fn most_overlaps(self, most: usize) -> Self {
        self.with(|probing| probing.most_overlaps = Some(most))
    }

    /// Sets whether the probes see only the colliders of fixed bodies and of the world.
    #[must_use]
    pub fn only_fixed(self, only: bool) -> Self {
        self.with(|probing| probing.only_fixed = only)
    }
}

/// The points of a grid with unit spacing, line after line, measured from its centre.
fn grid([columns, rows]: [usize; 2]) -> impl Iterator<Item = Vec2> {
    let middle = 0.5 * Vec2::new(columns as f32 - 1.0, rows as f32 - 1.0);
    (0..columns.saturating_mul(rows)).map(move |at| Vec2::new((at % columns) as f32, (at / columns) as f32) - middle)
}

/// # Patterns
///
/// These patterns of rays are described with Y up. Unless [`Probes::posed`] turns them, a lidar and a height scan take the
/// scene's [up](crate::Settings::up) for that: with Z up, the pattern's Z lies along -Y.
impl Probes<Ray> {
    /// A lidar's rays: for each elevation, in radians above the XZ plane, a ring of rays that starts along X and turns
    /// about Y.
    pub fn lidar(rays_per_ring: usize, elevations: &[f32], range: f32) -> Self {
        Self::new(elevations.iter().flat_map(|&elevation| {
            let tilted = vec3(elevation.cos(), elevation.sin(), 0.0);
            let turned = move |ray| Quat::from_rotation_y(TAU * ray as f32 / rays_per_ring as f32) * tilted;
            (0..rays_per_ring).map(move |ray| Ray::new(Vec3::ZERO, turned(ray), range))
        }))
        .with(|probing| probing.follows_up = true)
    }

    /// A height scanner's rays: a centred grid that points along -Y, with `counts[0]` rays along X in each of
    /// `counts[1]` lines along Z.
    pub fn height_scan(counts: [usize; 2], spacing: Vec2, range: f32) -> Self {
        Self::new(grid(counts).map(|at| at * spacing).map(|at| Ray::new(vec3(at.x, 0.0, at.y), Vec3::NEG_Y, range)))
            .with(|probing| probing.follows_up = true)
    }

    /// A depth camera's rays: a pinhole that looks along -Z, with `[width, height]` square pixels, line after line from
    /// the top. The field of view is vertical, in radians. Distances are depths along the camera's axis.
    pub fn depth_image(pixels: [usize; 2], field_of_view: f32, range: f32) -> Self {
        let is_lens = field_of_view > 0.0 && field_of_view < 0.5 * TAU;
        let pitch = if is_lens { 2.0 * (0.5 * field_of_view).tan() / pixels[1] as f32 } else { f32::NAN };
        Self::new(grid(pixels).map(|at| Ray::new(Vec3::ZERO, vec3(at.x * pitch, -at.y * pitch, -1.0), range)))
    }
}

/// Adds the kernels that build the BVH of colliders.
pub fn build_bvh(task: &mut Task, group: &Group) {
    query_levels(&group.buffers.config).for_each(|(level, nodes)| task.run(BVH_KERNELS[level as usize], nodes));
}

impl Probing {
    /// A range finder's ray. It does not see its own body, which may be the world.
    pub fn range_finder(site: &Site) -> Self {
        let own = Probes::new([Ray::new(Vec3::ZERO, Vec3::X, FAR)]).posed(site.position, site.rotation).0;
        Self { carriers: Vec::from_iter(site.body), hides_world: site.body.is_none(), ..own }
    }

    /// The words of the probes, if all environments share them, and they share one frame.
    pub fn shared(&self) -> Option<&[u32]> {
        if let (Data::Host(words), false) = (&*self.data, self.varies || self.carriers.len() > 1) {
            Some(words)
        } else {
            None
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// What is wrong with the numbers of a probe.
    fn objection(numbers: &[f32], turns: bool) -> Option<&'static str> {
        let is_zero = |numbers: &[f32]| numbers.iter().map(|x| x * x).sum::<f32>() < 1e-18;
        let (pose, rest) = numbers.split_at(if turns { 7 } else { 3 });
        let finite = &numbers[..numbers.len() - usize::from(rest.len() == 4)];
        match rest.len() {
            _ if !finite.iter().all(|x| x.abs() <= LARGEST) => Some("its numbers must be finite, and at most 1e9"),
            _ if turns && is_zero(&pose[3..]) => Some("its rotation must not be zero"),
            4 if is_zero(&rest[..3]) => Some("its direction must not be zero"),
            4 if rest[3].is_nan() || rest[3] < 0.0 => Some("its range must not be negative"),
            3 if rest.iter().any(|&half| half < 0.0) => Some("its half extents must not be negative"),
            _ => None,
        }
    }

    /// Checks all that does not depend on a group, for a call with so many rows.
    pub fn check(&self, rows: usize) -> Result<(), Error> {
        let refuse = |field, value: String, reason: &str| Err(Error::invalid("the probes", field, value, reason));
        if self.count > MOST_PROBES {
            return refuse("their number", format!("over {MOST_PROBES}"), "use several queries");
        }
        let mount = [&self.mount.0.to_array()[..], &self.mount.1.to_array()].concat();
        if let Some(reason) = Self::objection(&mount, true) {
            return refuse("their pose", format!("{mount:?}"), reason);
        }
        if self.carriers.len() > 1 && !self.count.is_multiple_of(self.carriers.len()) {
            let reason = format!("it must be a multiple of their {} bodies", self.carriers.len());
            return refuse("their number", self.count.to_string(), &reason);
        }
        if self.range.is_nan() || self.range < 0.0 {
            return refuse("their range", self.range.to_string(), "it must not be negative");
        }
        if let Some(up) = self.upright.filter(|up| self.carriers.is_empty() || up.try_normalize().is_none()) {
            return refuse("upright", format!("{up}"), "it must be a direction, and they must be on a body");
        }
        let expected = self.count * if self.varies { rows } else { 1 };
        let words = match &*self.data {
            Data::Device(data) => return data.check("the probes", expected * self.width, wgpu::BufferUsages::COPY_SRC),
            Data::Host(words) => words,
            Data::Noisy(..) => return refuse("their noise", "given".into(), "probes cannot have any"),
        };
        if words.len() != expected * self.width {
            let reason = format!("it must be {expected}, for {rows} rows of {}", self.count);
            return refuse("their number", (words.len() / self.width).to_string(), &reason);
        }
        let mut probes = bytemuck::cast_slice::<_, f32>(words).chunks_exact(self.width).enumerate();
        probes.try_for_each(|(index, numbers)| match Self::objection(numbers, self.turns) {
            Some(reason) => Err(Error::invalid(format!("probe {index}"), "its value", format!("{numbers:?}"), reason)),
            None => Ok(()),
        })
    }

    pub fn record(&self, group: &Group) -> Result<Vec<u32>, Error> {
        let mut hidden = vec![0; group.body_slots() / 32 + 1];
        hidden[0] = self.hides_world.into();
        let rotation = match self.mount.1.normalize() {
            given if given == Quat::IDENTITY && self.follows_up => {
                Quat::from_rotation_arc(Vec3::Y, group.scene.settings.up())
            }
            given => given,
        };
        for &body in &self.excluded {
            let index = group.slot_map.body_index(body)? as usize;
            hidden[index / 32] |= 1 << (index % 32);
        }
        let carriers = self.carriers.iter().map(|&body| group.slot_map.body_index(body));
        let carriers = carriers.collect::<Result<Vec<_>, _>>()?;
        let geometry = group.buffers.atlas.geometry(self.shape.as_ref().unwrap_or(&Shape::Ball { radius: 0.0 }));
        let record = ProbeRecord {
            carrier: carriers.first().copied().unwrap_or(NONE),
            probes_each: if carriers.len() > 1 { (self.count / carriers.len()) as u32 } else { 0 },
            carriers: ProbeRecord::WORDS + hidden.len() as u32,
            shape: geometry.shape,
            shape_record: geometry.record,
            size: geometry.size,
            radius: geometry.radius,
            center: geometry.center,
            range: self.range,
            collision_groups: [self.groups.memberships, self.groups.filter],
            sees_sensors: self.sensors.into(),
            only_fixed: self.only_fixed.into(),
            upright: self.upright.map_or(Vec3::ZERO, Vec3::normalize),
            position: self.mount.0,
            rotation: rotation.to_array(),
        };
        Ok([record.words(), &hidden, &carriers].concat())
    }

    /// Checks the probes' shape, and adds it to the atlas if it belongs there.
    pub fn admit_shape(&self, group: &mut Group) -> Result<(), Error> {
        use Shape::*;
        let Some(shape) = &self.shape else { return Ok(()) };
        if matches!(shape, Plane { .. } | Mesh(_) | HeightField(_) | Compound(_) | Polyline(_)) {
            return Err(Error::invalid("the probes", "their shape", shape.name(), "it must be convex and finite"));
        }
        let mut trial = Scene::with_settings(group.scene.settings.clone());
        trial.add_collider(Collider::new(shape.clone()).name("the probes' shape"));
        trial.validate()?;
        group.admit_shapes(&[&trial])
    }

    fn prepare(&self, task: &mut Task, group: &Group) -> Result<(), Error> {
        task.header.records = task.attach(&self.record(group)?);
        (task.header.item_count, task.header.width) = (self.count as u32, self.width as u32);
        let row_words = if self.varies { self.count * self.width } else { 0 };
        task.probes = (self.count > 0).then(|| (self.data.clone(), row_words));
        build_bvh(task, group);
        Ok(())
    }

    /// Adds the kernels that find one hit for each probe: a cast, a point or a ray.
    pub fn cast(&self, task: &mut Task, group: &Group) -> Result<(), Error> {
        let kernel = match (&self.shape, self.width) {
            (Some(_), _) => kernels::jobs::shape_probes::CAST_SHAPES,
            (None, 3) => kernels::jobs::shape_probes::FIND_NEAREST_POINTS,
            (None, _) => kernels::jobs::probes::CAST_RAYS,
        };
        self.prepare(task, group).map(|()| task.run_over_items(kernel))
    }

    /// Adds the kernels that count and list overlaps. Each environment's list has room for `room` entries.
    pub fn overlap(&self, task: &mut Task, group: &Group, room: u32) -> Result<(), Error> {
        self.prepare(task, group)?;
        (task.header.result_capacity, task.workspace_words) = (room, self.count + 1);
        let find = match self.shape {
            Some(_) => kernels::jobs::shape_probes::FIND_SHAPE_OVERLAPS,
            None => kernels::jobs::probes::FIND_OVERLAPS,
        };
        task.run_over_items(find);
        task.run(kernels::jobs::probes::SUM_OVERLAPS, 1);
        task.run_over_items(find);
        Ok(())
    }

    /// The room for a list that cannot be asked for again.
    pub fn most_overlaps(&self) -> u32 {
        self.most_overlaps.unwrap_or(8 * self.count + 256).min(NONE as usize / 2) as u32
    }

    /// A first guess at the room that a list needs.
    pub fn likely_overlaps(&self) -> u32 {
        self.count as u32 + 16
    }
}
