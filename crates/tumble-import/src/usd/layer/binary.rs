//! The prims and properties of a binary layer. Only the fields that physics needs are decoded.

use super::fields::Fields;
use super::tables::{Cursor, Decoded, Tables};
use super::{LOCAL_VELOCITIES, MOST_NESTING, Property, Spec, Specifier, Target, Value, absolute, place};
use crate::report::Error;
use std::cell::Cell;
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

pub const MAGIC: &[u8] = b"PXR-USDC";

// The kinds of spec.
const ATTRIBUTE: i32 = 1;
const PRIM: i32 = 6;
const ROOT: i32 = 7;
const RELATIONSHIP: i32 = 8;
const VARIANT: i32 = 10;

/// What the layer holds for the path of a prim or a variant.
#[derive(Default)]
struct Entry<'a> {
    fields: &'a [i32],
    /// Each name, with its fields.
    properties: Vec<(&'a str, &'a [i32])>,
    /// Each set and name, with its path.
    variants: Vec<(&'a str, &'a str, &'a str)>,
}

struct Reader<'a> {
    file: Rc<Path>,
    layer: Cursor<'a>,
    tables: &'a Tables,
    fields: Fields<'a>,
    entries: HashMap<&'a str, Entry<'a>>,
}

pub fn read(path: &Path, bytes: &[u8]) -> Result<Spec, Error> {
    let whole = place(path, None, "");
    let minor = match *bytes.get(MAGIC.len()..).unwrap_or_default() {
        [0, minor @ 5..=13, ..] => minor,
        [0, minor @ 0..=4, ..] => {
            return Err(whole.error(format!("its binary format, 0.{minor}, is too old; save it again with usdcat")));
        }
        [major, minor, ..] => {
            return Err(whole.error(format!("its binary format, {major}.{minor}, is too new; save it as text")));
        }
        _ => return Err(whole.error("the binary layer is cut short")),
    };
    let allowance = Cell::default();
    let layer = Cursor::new(bytes, &allowance);
    let tables = &Tables::read(layer).map_err(|cause| whole.error(cause))?;
    let entries = entries(layer, tables);
    let entries = entries.map_err(|cause| whole.error(format!("the binary layer's table SPECS {cause}")))?;
    Reader { file: path.into(), layer, tables, fields: Fields::new(layer, tables, minor), entries }.prim("/", "", 0)
}

fn entries<'a>(layer: Cursor, tables: &'a Tables) -> Decoded<HashMap<&'a str, Entry<'a>>> {
    let mut entries = HashMap::<&str, Entry>::new();
    for spec in tables.specs() {
        let (path, kind, fields) = spec?;
        layer.spend(path.len() + fields.len(), 1)?;
        match (kind, path.rsplit_once('.'), path.rsplit_once('{')) {
            (ATTRIBUTE | RELATIONSHIP, Some((prim, name)), _) => {
                entries.entry(prim).or_default().properties.push((name, fields));
            }
            (VARIANT, _, Some((owner, choice))) => {
                let (set, name) = choice.trim_end_matches('}').split_once('=').ok_or("has a variant with no name")?;
                entries.entry(owner).or_default().variants.push((set, name, path));
                entries.entry(path).or_default().fields = fields;
            }
            (PRIM | ROOT, ..) => entries.entry(path).or_default().fields = fields,
            _ => {}
        }
    }
    Ok(entries)
}

impl Reader<'_> {
    fn prim(&mut self, path: &str, name: &str, depth: usize) -> Result<Spec, Error> {
        let (mut spec, mut children) = (Spec::new(&self.file, None, name), Vec::new());
        let place = spec.place(path);
        if depth > MOST_NESTING {
            return Err(place.error(format!("prims are nested more than {MOST_NESTING} deep")));
        }
        let entry = self.entries.remove(path);
        let entry = entry.ok_or_else(|| place.error("the binary layer lists it twice, or does not hold it"))?;
        for &field in entry.fields {
            let (key, code) = self.tables.field(field).map_err(|cause| place.error(format!("a field {cause}")))?;
            let described = self.describe(&mut spec, &mut children, key, code);
            described.map_err(|cause| place.error(format!("{key} {cause}")))?;
        }
        for (name, fields) in entry.properties {
            let property = self.property(path, fields).map_err(|cause| place.error(format!("{name} {cause}")))?;
            spec.properties.insert(name.into(), property);
        }
        for name in children {
            spec.adopt(self.prim(&format!("{}/{name}", path.trim_end_matches('/')), &name, depth + 1)?);
        }
        for (set, name, path) in entry.variants {
            spec.variants.insert((set.into(), name.into()), Rc::new(self.prim(path, "", depth + 1)?));
        }
        Ok(spec)
    }

    fn describe(&self, spec: &mut Spec, children: &mut Vec<String>, key: &str, code: u64) -> Decoded<()> {
        let (fields, local) = (&self.fields, |path| Ok(Target { asset: String::new(), path }));
        match key {
            "specifier" if code as u32 == 0 => spec.specifier = Specifier::Def,
            "specifier" if code as u32 == 2 => spec.specifier = Specifier::Class,
            "typeName" => spec.type_name = fields.value(code)?.word().unwrap_or_default().into(),
            "primChildren" => match fields.value(code)? {
                Value::Words(names) => *children = names,
                _ => return Err("must be a list of names"),
            },
            "apiSchemas" => spec.schemas = fields.names(code, Ok)?,
            "variantSetNames" => spec.variant_sets = fields.names(code, Ok)?,
            "inheritPaths" => spec.inherits = fields.names(code, local)?,
            "specializes" => spec.specializes = fields.names(code, local)?,
            "references" => spec.references = fields.arcs(code)?,
            "payload" => spec.payloads = fields.arcs(code)?,
            "variantSelection" => spec.selections.extend(fields.selections(code)?),
            "active" | "instanceable" | "subLayers" | "defaultPrim" | "upAxis" | "metersPerUnit"
            | "kilogramsPerUnit" | "primOrder" | "propertyOrder" => {
                spec.metadata.insert(key.into(), fields.value(code)?);
            }
            "customData" => {
                if let Some(value) = fields.entry(code, LOCAL_VELOCITIES)? {
                    spec.metadata.insert(LOCAL_VELOCITIES.into(), value);
                }
            }
            // Only their presence counts.
            "clips" | "relocates" | "layerRelocates" => drop(spec.metadata.insert(key.into(), Value::Other)),
            _ => {}
        }
        Ok(())
    }

    fn property(&mut self, prim: &str, fields: &[i32]) -> Decoded<Property> {
        let mut property = Property::default();
        for &field in fields {
            match self.tables.field(field)? {
                ("default", code) => property.default = Some(self.fields.shared(code)?),
                ("timeSamples", code) => (property.first_sample, property.is_animated) = self.fields.samples(code)?,
                ("spline", code) if property.first_sample.is_none() => {
                    (property.first_sample, property.is_animated) = self.fields.spline(code)?;
                }
                ("targetPaths", code) => {
                    property.targets = self.fields.names(code, |path| self.layer.copy(&absolute(prim, &path)))?;
                }
                ("bindMaterialAs", code) => {
                    property.binds_strongly = Some(self.fields.value(code)?.word() == Some("strongerThanDescendants"));
                }
                _ => {}
            }
        }
        Ok(property)
    }
}
