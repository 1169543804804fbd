//! USD: layers are composed into a stage, whose physics schemas become a scene.

mod compose;
mod layer;
mod physics;
mod prim;
mod schemas;
mod stage;
mod transform;
mod warnings;

use crate::options::{Choice, Format};
use crate::report::{Error, Report};
use crate::{Imported, Importer};
use std::path::Path;

pub const FORMAT: Format = Format { name: "a USD file", takes: &[Choice::Base, Choice::Drive] };

pub fn read(path: &Path, text: Option<&str>, importer: &Importer, report: &mut Report) -> Result<Imported, Error> {
    let warnings = warnings::Warnings::default();
    let scene = stage::Stage::open(path, text, report, &warnings).and_then(|stage| physics::scene(&stage, importer));
    warnings.report(report);
    Ok(Imported::new(scene?))
}
