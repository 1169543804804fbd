//! The surface of an environment's fluid, as an OBJ file.

use super::{cannot_write, draft_beside, write_whole};
use anyhow::{Context, ensure};
use std::path::{Path, PathBuf};
use tumble::{FluidSurface, ParticleKind, ParticleSetHandle, Query, Scene, Simulation};

pub struct Surface {
    path: PathBuf,
    /// Each system's spacing, and its fluid sets.
    fluids: Vec<(f32, Vec<ParticleSetHandle>)>,
}

impl Surface {
    /// Finds out before a long run whether it can be written.
    pub fn open(path: &Path, scene: &Scene) -> anyhow::Result<Self> {
        let fluids = Vec::from_iter(scene.particle_systems().map(|(handle, system)| {
            let sets = scene.particle_sets().filter(|(_, set)| set.system == handle && set.kind == ParticleKind::Fluid);
            (2.0 * system.offsets(scene.settings.length_unit).fluid_rest, Vec::from_iter(sets.map(|(set, _)| set)))
        }));
        ensure!(fluids.iter().any(|(_, sets)| !sets.is_empty()), "--surface: the scene has no fluid");
        draft_beside(path).with_context(|| cannot_write(path))?;
        Ok(Self { path: path.into(), fluids })
    }

    pub fn finish(self, sim: &mut Simulation) -> anyhow::Result<()> {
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
        write_whole(&self.path, &whole.to_obj())
    }
}
