//! The surface of an environment's fluid, as an OBJ file.

use super::OutputFile;
use crate::BadUsage;
use crate::terminal::Pipe;
use anyhow::{Context, ensure};
use std::io::Write;
use std::path::Path;
use tumble::internal::foreign_extension;
use tumble::{FluidSurface, ParticleKind, ParticleSetHandle, Query, Scene, Simulation};

pub struct Surface {
    file: OutputFile,
    /// Each system's spacing, and its fluid sets.
    fluids: Vec<(f32, Vec<ParticleSetHandle>)>,
}

impl Surface {
    /// Finds out before a long run whether it can be written.
    pub fn open(path: &Path, scene: &Scene) -> anyhow::Result<Self> {
        if let Some(extension) = foreign_extension(path, "obj") {
            let message = format!("--surface writes an OBJ file, and {} is a .{extension} file", path.display());
            return Err(BadUsage(message).into());
        }
        let fluids = Vec::from_iter(scene.particle_systems().map(|(handle, system)| {
            let sets = scene.particle_sets().filter(|(_, set)| set.system == handle && set.kind == ParticleKind::Fluid);
            (2.0 * system.offsets(scene.settings.length_unit).fluid_rest, Vec::from_iter(sets.map(|(set, _)| set)))
        }));
        ensure!(fluids.iter().any(|(_, sets)| !sets.is_empty()), "--surface: the scene has no fluid");
        Ok(Self { file: OutputFile::open(path)?, fluids })
    }

    /// Returns its file, which is whole and yet to be committed.
    pub fn finish(self, sim: &mut Simulation) -> anyhow::Result<OutputFile> {
        let mut whole = FluidSurface::default();
        for (spacing, sets) in self.fluids {
            let mut points = Vec::new();
            for set in sets {
                let answer = sim.query(0, &Query::particles(set))?;
                points.extend(
                    answer.values().iter().filter(|particle| particle.enabled).map(|particle| particle.position),
                );
            }
            let (own, first) = (FluidSurface::around(&points, spacing)?, whole.vertices.len() as u32);
            whole.triangles.extend(own.triangles.iter().map(|triangle| triangle.map(|corner| first + corner)));
            whole.vertices.extend(own.vertices);
        }
        Pipe::new(self.file.draft.file()).write_all(whole.to_obj().as_bytes()).with_context(|| self.file.failure())?;
        Ok(self.file)
    }
}
