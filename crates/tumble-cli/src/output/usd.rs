//! A run as time-sampled USD. A layer lists each attribute's samples together, so the steps wait in a file.

use super::usd_shapes::{Names, Quaternion, Tuple, quoted, write_colliders};
use super::{Format, Table};
use crate::options::{named_bodies, named_sets};
use crate::terminal::Pipe;
use crate::timetable::as_meant;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use tumble::Scene;
use tumble::glam::{Quat, Vec3};
use tumble::internal::Draft;

/// The most numbers of bodies that are in memory at once.
const BATCH: usize = 1 << 24;

pub struct Usd {
    scene: Scene,
    env_count: usize,
    /// The numbers of one body, and of one particle.
    widths: [usize; 2],
    /// Time codes count steps.
    rate: f64,
    codes: Vec<f64>,
    /// Each step has every environment's bodies, and then every environment's particles.
    spool: File,
    step_length: usize,
    out: BufWriter<Pipe<File>>,
}

impl Usd {
    pub fn new(scene: &Scene, tables: &[Table], env_count: usize, draft: &Draft) -> io::Result<Self> {
        Ok(Self {
            scene: scene.clone(),
            env_count,
            widths: [0, 1].map(|index| tables[index].width()),
            rate: as_meant(scene.settings.time_step).recip(),
            codes: Vec::new(),
            spool: draft.spool()?,
            step_length: 0,
            out: BufWriter::new(Pipe::new(draft.file().try_clone()?)),
        })
    }

    fn read(&mut self, step: usize, range: Range<usize>) -> io::Result<Vec<f32>> {
        let mut numbers = vec![0.0; range.len()];
        self.spool.seek(SeekFrom::Start(4 * (step as u64 * self.step_length as u64 + range.start as u64)))?;
        self.spool.read_exact(bytemuck::cast_slice_mut(&mut numbers))?;
        Ok(numbers)
    }

    fn write_header(&mut self) -> io::Result<()> {
        let (settings, last) = (&self.scene.settings, self.codes.last().copied().unwrap_or(0.0));
        let gravity = settings.effective_gravity().abs();
        writeln!(self.out, "#usda 1.0\n(\n    defaultPrim = \"Run\"")?;
        writeln!(self.out, "    upAxis = \"{}\"", if gravity.z > gravity.y { "Z" } else { "Y" })?;
        writeln!(self.out, "    metersPerUnit = {}", f64::from(settings.length_unit).recip() as f32)?;
        writeln!(self.out, "    timeCodesPerSecond = {}", self.rate)?;
        writeln!(self.out, "    startTimeCode = 0\n    endTimeCode = {last}\n)")
    }

    fn write_bodies(&mut self, env: usize, bodies: &[(String, String)]) -> io::Result<()> {
        let width = self.widths[0];
        let mut start = env * bodies.len() * width;
        for batch in bodies.chunks((BATCH / (width * self.codes.len().max(1))).max(1)) {
            let range = start..start + batch.len() * width;
            start = range.end;
            let steps =
                (0..self.codes.len()).map(|step| self.read(step, range.clone())).collect::<io::Result<Vec<_>>>()?;
            for (place, (name, label)) in batch.iter().enumerate() {
                let samples = || self.codes.iter().zip(&steps).map(|(code, numbers)| (code, &numbers[place * width..]));
                let out = &mut self.out;
                writeln!(out, "def Xform \"{name}\" (displayName = {label}; references = </Shapes/{name}>) {{")?;
                writeln!(out, "float3 xformOp:translate.timeSamples = {{")?;
                samples().try_for_each(|(code, body)| writeln!(out, "{code}: {},", Tuple(Vec3::from_slice(body))))?;
                writeln!(out, "}}\nquatf xformOp:orient.timeSamples = {{")?;
                samples().try_for_each(|(code, body)| {
                    writeln!(out, "{code}: {},", Quaternion(Quat::from_slice(&body[3..])))
                })?;
                writeln!(out, "}}\nuniform token[] xformOpOrder = [\"xformOp:translate\", \"xformOp:orient\"]\n}}")?;
            }
        }
        Ok(())
    }

    /// Particles that are off are left out, and `ids` tells the others apart.
    fn write_points(&mut self, range: Range<usize>) -> io::Result<()> {
        for (attribute, offset) in
            [("point3f[] points", Some(0)), ("vector3f[] velocities", Some(3)), ("int64[] ids", None)]
        {
            writeln!(self.out, "{attribute}.timeSamples = {{")?;
            for step in 0..self.codes.len() {
                let numbers = self.read(step, range.clone())?;
                write!(self.out, "{}: [", self.codes[step])?;
                let on = numbers.chunks_exact(self.widths[1]).enumerate().filter(|(_, particle)| !particle[0].is_nan());
                for (place, (id, particle)) in on.enumerate() {
                    let comma = if place == 0 { "" } else { ", " };
                    match offset {
                        Some(offset) => write!(self.out, "{comma}{}", Tuple(Vec3::from_slice(&particle[offset..])))?,
                        None => write!(self.out, "{comma}{id}")?,
                    }
                }
                writeln!(self.out, "],")?;
            }
            writeln!(self.out, "}}")?;
        }
        Ok(())
    }
}

impl Format for Usd {
    fn record(&mut self, time: f32, numbers: &[f32]) -> anyhow::Result<()> {
        let code = f64::from(time) * self.rate;
        let is_a_step = (code - code.round()).abs() <= code * f64::from(f32::EPSILON);
        self.codes.push(if is_a_step { code.round() } else { code });
        self.step_length = numbers.len();
        Ok(self.spool.write_all(bytemuck::cast_slice(numbers))?)
    }

    fn finish(&mut self) -> anyhow::Result<()> {
        self.write_header()?;
        let (scene, mut names, mut bodies) = (std::mem::take(&mut self.scene), Names::default(), Vec::new());
        writeln!(self.out, "class \"Shapes\" {{")?;
        for (handle, _, label) in named_bodies(&scene) {
            let name = names.take(&label);
            writeln!(self.out, "def \"{name}\" {{")?;
            let colliders = scene.colliders_of(handle)?.iter().filter_map(|&collider| scene.collider(collider).ok());
            write_colliders(&mut self.out, colliders, &scene.settings)?;
            writeln!(self.out, "}}")?;
            bodies.push((name, quoted(&label)));
        }
        writeln!(self.out, "}}\ndef Xform \"Run\" {{\ndef Xform \"scenery\" {{")?;
        let scenery = scene.colliders().filter(|(_, body, _)| body.is_none()).map(|(.., collider)| collider);
        write_colliders(&mut self.out, scenery, &scene.settings)?;
        writeln!(self.out, "}}")?;

        let sets =
            Vec::from_iter(named_sets(&scene).into_iter().map(|(_, set, label)| (set, names.take(&label), label)));
        let mut start = self.env_count * bodies.len() * self.widths[0];
        for env in 0..self.env_count {
            writeln!(self.out, "def Xform \"env_{env}\" {{")?;
            self.write_bodies(env, &bodies)?;
            for (set, name, label) in &sets {
                let width = 2.0 * set.radius(scene.particle_system(set.system)?.offsets(scene.settings.length_unit));
                writeln!(self.out, "def Points \"{name}\" (displayName = {}) {{", quoted(label))?;
                writeln!(self.out, "float[] widths = [{width}] (interpolation = \"constant\")")?;
                let range = start..start + set.count() * self.widths[1];
                start = range.end;
                self.write_points(range)?;
                writeln!(self.out, "}}")?;
            }
            writeln!(self.out, "}}")?;
        }
        writeln!(self.out, "}}")?;
        Ok(self.out.flush()?)
    }
}
