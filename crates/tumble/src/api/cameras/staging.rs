//! The records from which `shaders/jobs/drawn.wgsl` places lights and shapes.

use crate::layout::config::Capacity;
use crate::layout::constants::NONE;
use crate::pack::atlas::{Atlas, Lacking};
use crate::pack::geometry::{self, Geometry};
use crate::pack::slot_map::body_index;
use crate::pack::stage::{self, Prop};
use crate::runtime::group::Group;
use crate::runtime::job::Task;
use crate::{Drawn, Error, Light, Material, Scene, Shape, Visual, Wrap};
use glam::{Quat, Vec3};
use std::collections::HashMap;
use tumble_scene::internal::dimensions;
use tumble_shaders::contract::{LightRecord, MaterialRecord, ShapeRecord, StageRecord, Words, look};
use tumble_shaders::kernels;

/// The way that the sun shines in a scene with no lights, if Y is up.
const SUNSHINE: Vec3 = Vec3::new(0.3, -0.85, -0.45);

impl Group {
    /// Puts what cameras draw in the atlas. If that has no room, a new one replaces it.
    pub(in crate::api) fn admit_looks(&mut self) -> Result<(), Error> {
        let (scene, gpu, mut lacking) = (self.scene.clone(), self.buffers.gpu.clone(), Lacking::default());
        let props = stage::props(&scene, false);
        let shapes = || props.iter().flat_map(|own| own.choices.iter().flatten()).map(|own| &own.shape);
        self.buffers.atlas.find_lacking(&scene, shapes(), &mut lacking);
        let atlas = &self.buffers.atlas;
        if !atlas.has_room_for(lacking.quads()) {
            let roomier = Atlas::with_room(&gpu, &[&scene], atlas.spare, atlas.quads() + lacking.quads())?;
            self.rebuild_with(roomier, self.buffers.config, Capacity::default())?;
            self.buffers.atlas.find_lacking(&scene, shapes(), &mut lacking);
        }
        self.buffers.atlas.add_looks(&gpu, lacking)
    }

    fn shape_record(&self, prop: &Prop, visual: &Visual, materials: &HashMap<&str, u32>) -> Result<ShapeRecord, Error> {
        let Geometry { shape: kind, size, radius, .. } = Geometry::of_primitive(&visual.shape);
        let material = visual.material.as_deref().and_then(|name| materials.get(name).copied());
        let mut record = ShapeRecord {
            kind,
            body: prop.body.map_or(0, body_index),
            collider: prop.collider.map_or(Ok(NONE), |own| self.slot_map.collider_slot(own))?,
            is_sized: (prop.collider.is_some() && !prop.is_varied && dimensions(&visual.shape).is_some()).into(),
            id: prop.id,
            material: material.unwrap_or(NONE),
            has_color: visual.color.is_some().into(),
            color: visual.color.unwrap_or([1.0; 4]),
            position: visual.position,
            rotation: visual.rotation.normalize().into(),
            size,
            radius,
            extent: visual.extent.into(),
            flags: material.map_or(0, |_| look::HAS_MATERIAL)
                | if kind == geometry::PLANE { look::PER_UNIT } else { 0 }
                | if prop.drawn == Drawn::Water { look::IS_WATER } else { 0 },
            rope: if let Drawn::Rope(joint) = prop.drawn { joint.index() as u32 } else { NONE },
            piece: prop.piece,
            ..ShapeRecord::default()
        };
        if let Some(identity) = visual.shape.identity() {
            let (center, size, at) = self
                .buffers
                .atlas
                .look(identity)
                .map_or((Vec3::ZERO, Vec3::ONE, NONE), |own| (own.center, own.half_extents, own.record));
            (record.kind, record.center, record.size, record.record) = (geometry::MESH, center, size, at);
            record.flags |= match &visual.shape {
                Shape::Mesh(mesh) => {
                    (u32::from(mesh.is_two_sided()) * look::TWO_SIDED)
                        | (u32::from(!mesh.texture_coordinates().is_empty()) * look::HAS_COORDINATES)
                }
                Shape::Polyline(_) => look::TWO_SIDED,
                Shape::HeightField(_) => 0,
                _ => look::IS_SOLID,
            };
        }
        Ok(record)
    }

    /// Adds the kernel that places them, and returns the record for the caller to finish and attach, with the shapes' own.
    pub(super) fn stage(&self, task: &mut Task, props: &[Prop]) -> Result<(StageRecord, Vec<ShapeRecord>), Error> {
        let scene = &*self.scene;
        let places = HashMap::from_iter(scene.materials.iter().map(|own| &*own.name).zip(0..));
        let (mut shapes, mut sources) = (Vec::new(), 0..);
        for prop in props {
            let mut record = |visual| {
                Ok::<_, Error>(ShapeRecord {
                    source: sources.next().unwrap_or(0),
                    ..self.shape_record(prop, visual, &places)?
                })
            };
            let all = prop
                .choices
                .iter()
                .map(|own| own.as_ref().map(&mut record).transpose())
                .collect::<Result<Vec<_>, _>>()?;
            let mut first = all.iter().flatten().next().copied().unwrap_or_default();
            if prop.is_varied {
                let listed = Vec::from_iter(all.iter().map(|own| own.map_or(NONE, |own| task.attach(own.words()))));
                first.choices = task.attach(&listed);
            }
            shapes.push(first);
        }
        // The first is that of shapes with no material.
        let materials =
            Vec::from_iter([&Material::new("")].into_iter().chain(&scene.materials).map(|own| material(scene, own)));
        let textures =
            scene.textures.iter().map(|own| self.buffers.atlas.look(own.identity()).map_or(NONE, |own| own.record));
        let lights = lights(scene);
        let record = StageRecord {
            shapes: task.attach(bytemuck::cast_slice(&shapes)),
            shape_count: shapes.len() as u32,
            plane_count: props.iter().take_while(|own| own.is_plane()).count() as u32,
            lights: task.attach(bytemuck::cast_slice(&lights)),
            light_count: lights.len() as u32,
            materials: task.attach(bytemuck::cast_slice(&materials)),
            textures: task.attach(&Vec::from_iter(textures)),
            texture_count: scene.textures.len() as u32,
            is_result: 0,
            stride: look::MOST_LIGHTS * look::LIGHT_WORDS + shapes.len() as u32 * look::PLACED_WORDS,
        };
        task.run(kernels::jobs::drawn::PLACE_DRAWN, record.shape_count + record.light_count);
        Ok((record, shapes))
    }

    /// Has a task give the placed lights and shapes themselves.
    pub(in crate::api) fn add_placements(&self, task: &mut Task, props: &[Prop]) -> Result<(), Error> {
        let record = StageRecord { is_result: 1, ..self.stage(task, props)?.0 };
        (task.header.records, task.result_words) = (task.attach(record.words()), record.stride as usize);
        Ok(())
    }
}

fn material(scene: &Scene, own: &Material) -> MaterialRecord {
    let Material { color, repeat, specular, shininess, emission, .. } = *own;
    let texture = own.texture.as_ref().and_then(|name| scene.find_texture(name)).map_or(NONE, |place| place as u32);
    let cutoff = own.cutoff.map_or(0, |least| look::HAS_CUTOFF | ((255.0 * least).ceil() as u32) << look::CUTOFF_SHIFT);
    let [along, down] = own.wrap.map(|own| u32::from(own == Wrap::Clamp) | u32::from(own == Wrap::Mirror) << 2);
    MaterialRecord {
        color,
        texture,
        repeat,
        flags: (u32::from(own.per_unit) * look::PER_UNIT) | cutoff | (along | down << 1) << look::WRAP_SHIFT,
        specular,
        shininess,
        emission,
    }
}

fn lights(scene: &Scene) -> Vec<LightRecord> {
    let record = |(number, own): (u32, &Light)| LightRecord {
        number,
        body: own.body.map_or(0, body_index),
        turns: own.turns.into(),
        position: own.position.unwrap_or_default(),
        is_sun: own.position.is_none().into(),
        direction: own.direction.normalize(),
        cosine: own.cone.map_or(-1.0, f32::cos),
        color: own.color,
        shadows: own.shadows.into(),
    };
    let sun = Light::new(Quat::from_rotation_arc(Vec3::Y, scene.settings.up()) * SUNSHINE);
    let given = (0..look::MOST_LIGHTS).zip(&scene.lights);
    given.chain(scene.lights.is_empty().then_some((NONE, &sun))).map(record).collect()
}
