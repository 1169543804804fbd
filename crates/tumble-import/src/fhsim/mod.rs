use crate::report::{Error, Report};
use crate::xml::Element;
use crate::{Imported, Importer};

pub fn read(root: Element, _: &Importer, _: &mut Report) -> Result<Imported, Error> {
    Err(root.error("this format cannot be read"))
}
