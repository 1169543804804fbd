use crate::report::{Error, Place, Report};
use crate::{Imported, Importer};
use std::path::Path;

pub fn read(path: &Path, _: &Importer, _: &mut Report) -> Result<Imported, Error> {
    Err(Place::file(path.into()).error("this format cannot be read"))
}
