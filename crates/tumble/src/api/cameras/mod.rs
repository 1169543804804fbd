//! What the scene's cameras see.

mod staging;

use crate::api::write::Listed;
use crate::layout::constants::NONE;
use crate::pack::slot_map::body_index;
use crate::pack::stage;
use crate::runtime::group::Group;
use crate::runtime::job::Task;
use crate::{CameraSensor, Error};
use glam::{Vec2, Vec3, Vec4, vec2};
use tumble_shaders::contract::{CameraBvhRecord, ShapeRecord, SwarmRecord, ViewRecord, Words, look};
use tumble_shaders::kernels::jobs::{camera_bvh, images};

const LONGEST_SIDE: u32 = 4096;
const NODE_WORDS: u64 = 24;
/// Up to this many leaves are left in the scene's order.
const MOST_UNSORTED: u32 = 4;

/// One of the images that a camera gives. Each has a `u32` for each pixel, row by row from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Output {
    /// From the lowest byte up: red, green and blue in sRGB, and 255.
    Rgb,
    /// The bits of an `f32`: the distance along the camera's axis, or that of its far plane where it sees nothing.
    Depth,
    /// A place in [`crate::Scene::drawn`], or `u32::MAX` where it sees nothing.
    Segmentation,
}

/// What [`crate::Query::images`] asks of one of the scene's cameras; and its own builder.
///
/// ```
/// use tumble::{CameraSensor, Collider, Gpu, Output, Query, Scene, Shot, Simulation, Site, glam::Vec3};
///
/// let mut scene = Scene::new();
/// scene.add_collider(Collider::cuboid(1., 1., 1.));
/// scene.cameras.push(CameraSensor::new(Site::default().position(3. * Vec3::Z)));
/// let mut sim = Simulation::new(&Gpu::new()?, &scene, 16)?;
/// let images = sim.query(.., &Query::images(Shot::new(0, [8, 8]).outputs([Output::Depth])))?;
/// assert!((f32::from_bits(images.env(5)?[0]) - 2.).abs() < 1e-5);
/// # Ok::<(), tumble::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Shot {
    camera: usize,
    size: [u32; 2],
    outputs: Vec<Output>,
    shadows: bool,
}

impl Shot {
    /// Colours of this width and height, from a place among the scene's [cameras](crate::Scene::cameras).
    pub fn new(camera: usize, size: [u32; 2]) -> Self {
        Self { camera, size, outputs: vec![Output::Rgb], shadows: true }
    }

    /// Sets its images, which come in this order.
    pub fn outputs(self, outputs: impl IntoIterator<Item = Output>) -> Self {
        Self { outputs: outputs.into_iter().collect(), ..self }
    }

    /// Sets whether lights cast shadows, as they do by default. Each that does takes another ray for a pixel.
    pub fn shadows(self, shadows: bool) -> Self {
        Self { shadows, ..self }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        if !self.size.iter().all(|side| (1..=LONGEST_SIDE).contains(side)) {
            return Err(Error::invalid(
                "the images",
                "size",
                format!("{:?}", self.size),
                format!("each must be 1 to {LONGEST_SIDE}"),
            ));
        }
        let repeats = (1..self.outputs.len()).any(|place| self.outputs[..place].contains(&self.outputs[place]));
        match self.outputs.is_empty() || repeats {
            true => Err(Error::invalid("the images", "outputs", format!("{:?}", self.outputs), "list some, each once")),
            false => Ok(()),
        }
    }

    /// What a pixel's place is multiplied by, and what is then added.
    fn lens(&self, camera: &CameraSensor) -> [Vec2; 2] {
        let (size, upward) = (Vec2::from(self.size.map(|side| side as f32)), vec2(1.0, -1.0));
        let height = camera
            .orthographic_height
            .unwrap_or(2.0 * (0.5 * camera.field_of_view.unwrap_or(45f32.to_radians())).tan());
        let (slope, middle) = match camera.intrinsics.zip(camera.resolution) {
            Some(([fx, fy, cx, cy], own)) => {
                let stretch = size / Vec2::from(own.map(|side| side as f32));
                (upward / (vec2(fx, fy) * stretch), (vec2(cx, cy) + 0.5) * stretch)
            }
            None => (upward * height / size.y, 0.5 * size),
        };
        [slope, (0.5 - middle) * slope]
    }

    fn view(&self, group: &Group) -> Result<ViewRecord, Error> {
        let (scene, number) = (&*group.scene, Listed::Cameras.places(&group.scene, &self.camera.into())?[0]);
        let camera = &scene.cameras[self.camera];
        let ([slope, corner], [near, far]) = (self.lens(camera), camera.depths(scene.settings.length_unit));
        let start = |wanted| {
            self.outputs
                .iter()
                .position(|&own| own == wanted)
                .map_or(NONE, |place| place as u32 * self.size[0] * self.size[1])
        };
        Ok(ViewRecord {
            number,
            body: camera.site.body.map_or(0, body_index),
            turns: camera.turns.into(),
            looks_at: camera.looks_at.map_or(NONE, body_index),
            position: camera.site.position,
            rotation: camera.site.rotation.normalize().into(),
            slope: slope.into(),
            corner: corner.into(),
            is_parallel: camera.orthographic_height.is_some().into(),
            near,
            far,
            size: self.size,
            colors: start(Output::Rgb),
            depths: start(Output::Depth),
            ids: start(Output::Segmentation),
            shadows: self.shadows.into(),
            up: scene.settings.up(),
            zenith: Vec4::from(scene.sky.zenith).truncate(),
            nadir: Vec4::from(scene.sky.nadir).truncate(),
            ambient: scene.sky.ambient,
        })
    }

    /// [`Group::admit_looks`] must have come first.
    pub(super) fn add_to(&self, task: &mut Task, group: &Group) -> Result<(), Error> {
        let view = self.view(group)?;
        let (mut stage, shapes) = group.stage(task, &stage::props(&group.scene, false))?;
        let (bvh, words) = add_bvh(task, group, &shapes[stage.plane_count as usize..], stage.stride)?;
        stage.stride = words;
        task.header.records = task.attach(&[stage.words(), bvh.words(), view.words()].concat());
        task.run(images::TRACE_PIXELS, self.size.map(|side| side.next_multiple_of(look::TILE_SIDE)).iter().product());
        task.result_words = self.outputs.len() * (self.size[0] * self.size[1]) as usize;
        task.workspace_words = words as usize;
        Ok(())
    }
}

/// Adds the kernels that build the BVH, after `start` words of a row of workspace. Returns the words of the whole row too.
fn add_bvh(
    task: &mut Task,
    group: &Group,
    shapes: &[ShapeRecord],
    start: u32,
) -> Result<(CameraBvhRecord, u32), Error> {
    let (mut leaf_count, mut swarms) = (shapes.len() as u32, Vec::new());
    for own in stage::swarms(&group.scene) {
        let faces = if own.faces.is_empty() { 0 } else { task.attach(own.faces.as_flattened()) };
        let (first_particle, specular) = (group.ids_of(own.set).start, if own.is_fluid { 0.8 } else { 0.05 });
        swarms.push(SwarmRecord {
            first_leaf: leaf_count,
            first_particle,
            faces,
            radius: own.radius,
            id: own.id,
            color: own.color,
            specular,
        });
        leaf_count += if faces == 0 { own.count } else { own.faces.len() as u32 };
    }
    let mut sizes = Vec::from_iter(shapes.iter().map(|own| (own.size + own.radius).max(Vec3::ZERO).max_element()));
    sizes.sort_by(f32::total_cmp);
    let cell = swarms
        .iter()
        .map(|own| own.radius)
        .chain(sizes.get(sizes.len() / 2).copied())
        .fold(f32::MAX, f32::min)
        .max(1e-9);
    let padded = leaf_count.next_power_of_two();
    let top = padded.ilog2().div_ceil(2).max(1);
    let (order, passes, nodes) = (start, start + 2 * padded, start + 3 * padded);
    let words = u64::from(nodes) + NODE_WORDS * (4u64.pow(top) - 1) / 3;
    Error::check_limit(
        "what a camera sees",
        4 * words,
        "max_storage_buffer_binding_size",
        group.buffers.gpu.binding_limit(),
    )?;
    task.run(camera_bvh::KEY_LEAVES, padded);
    let rounds = if leaf_count > MOST_UNSORTED { padded.ilog2() } else { 0 };
    (0..rounds * (rounds + 1) / 2).for_each(|_| task.run(camera_bvh::SORT_LEAVES, padded / 2));
    (0..top).for_each(|_| task.run(camera_bvh::BOX_LEVEL, leaf_count));
    let (swarm_count, swarms) = (swarms.len() as u32, task.attach(bytemuck::cast_slice(&swarms)));
    Ok((CameraBvhRecord { leaf_count, swarms, swarm_count, padded, cell, top, order, passes, nodes }, words as u32))
}
