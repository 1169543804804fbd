//! USD: layers are composed into a stage, whose physics schemas become a scene.

mod compose;
mod layer;
mod physics;
mod prim;
mod stage;
mod transform;

use crate::options::Format;
use crate::report::{Error, Report};
use crate::{Imported, Importer};
use std::path::Path;

pub const FORMAT: Format = Format { name: "a USD file", takes: &[] };

pub fn read(path: &Path, importer: &Importer, report: &mut Report) -> Result<Imported, Error> {
    let stage = stage::Stage::open(path, report)?;
    let scene = physics::scene(&stage, importer.visuals);
    stage.report(report);
    Ok(Imported::new(scene?))
}
