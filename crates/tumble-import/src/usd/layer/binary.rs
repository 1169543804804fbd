//! Binary layers, which `openusd` decodes.

use super::sizes::Sizes;
use super::{Edits, MOST_NESTING, Property, Spec, Specifier, Target, Value, absolute, place};
use crate::report::Error;
use openusd::sdf::{self, ListOp, SpecType};
use openusd::usdc::CrateFile;
use std::collections::HashMap;
use std::io::Cursor;
use std::path::Path;
use std::rc::Rc;

pub const MAGIC: &[u8] = b"PXR-USDC";
const DAMAGED: &str = "the binary layer is damaged, or has more than 33 million entries in one array";
/// The rest are never decoded.
const WANTED: &str = "specifier typeName primChildren apiSchemas references payload inheritPaths specializes \
    variantSelection variantSetNames active instanceable default timeSamples targetPaths bindMaterialAs subLayers \
    defaultPrim upAxis metersPerUnit kilogramsPerUnit";
/// Only their presence counts.
const NOTED: [&str; 4] = ["clips", "relocates", "layerRelocates", "spline"];

type Fields = Vec<(String, sdf::Value)>;

#[derive(Default)]
struct Entry {
    fields: Fields,
    properties: Vec<(String, Property)>,
    /// Each set and name, with its path.
    variants: Vec<((String, String), String)>,
}

pub fn read(path: &Path, bytes: &[u8]) -> Result<Spec, Error> {
    let whole = place(path, None, "");
    if let Some(&[0, minor @ 0..=4]) = bytes.get(8..10) {
        return Err(whole.error(format!("its binary format, 0.{minor}, is too old; save it again with usdcat")));
    }
    // The library indexes its tables with whatever the file holds.
    let entries = std::panic::catch_unwind(|| decode(bytes)).unwrap_or(Err(DAMAGED.into()));
    let mut entries = entries.map_err(|cause| whole.error(cause))?;
    assemble(&mut entries, &path.into(), "/", "", 0)
}

fn decode(bytes: &[u8]) -> Result<HashMap<String, Entry>, String> {
    let sizes = Sizes::new(bytes);
    sizes.check_tables().ok_or(DAMAGED)?;
    let unreadable = |cause| format!("the binary layer cannot be read: {cause:#}");
    let mut file = CrateFile::open(Cursor::new(bytes)).map_err(unreadable)?;
    file.validate().map_err(unreadable)?;
    let wanted = Vec::from_iter(file.tokens.iter().map(|token| WANTED.split(' ').any(|key| key == token)));
    let mut entries = HashMap::<String, Entry>::new();
    for spec in std::mem::take(&mut file.specs) {
        let mut fields = Fields::new();
        for field in Vec::from_iter(file.fieldsets[spec.fieldset_index..].iter().map_while(|&field| field)) {
            let (token, code) = (file.fields[field].token_index, file.fields[field].value_rep);
            let key = file.tokens[token].clone();
            if wanted[token] {
                sizes.check_value(code.0).ok_or(DAMAGED)?;
                // A type that the library lacks matters only if physics asks for it.
                match file.value(code) {
                    Err(_) if key == "default" || key == "timeSamples" => fields.push((key, sdf::Value::Value)),
                    value => fields.push((key, value.map_err(unreadable)?)),
                }
            } else if NOTED.contains(&key.as_str()) {
                fields.push((key, sdf::Value::Value));
            }
        }
        let path = file.paths[spec.path_index].as_str();
        match (spec.spec_type, path.rsplit_once('.'), path.rsplit_once('{')) {
            (SpecType::Attribute | SpecType::Relationship, Some((prim, name)), _) => {
                entries.entry(prim.into()).or_default().properties.push((name.into(), property(prim, fields)));
            }
            (SpecType::Variant, _, Some((owner, choice))) => {
                let (set, name) = choice.trim_end_matches('}').split_once('=').ok_or(DAMAGED)?;
                entries.entry(owner.into()).or_default().variants.push(((set.into(), name.into()), path.into()));
                entries.entry(path.into()).or_default().fields = fields;
            }
            (SpecType::Prim | SpecType::PseudoRoot, ..) => entries.entry(path.into()).or_default().fields = fields,
            _ => {}
        }
    }
    Ok(entries)
}

fn edits<T: Default + Clone + PartialEq, U>(list: ListOp<T>, convert: impl Fn(T) -> U) -> Edits<U> {
    let converted = |items: Vec<T>| Vec::from_iter(items.into_iter().map(&convert));
    Edits {
        explicit: list.explicit.then(|| converted(list.explicit_items)),
        prepended: converted(list.prepended_items),
        appended: converted([list.added_items, list.appended_items].concat()),
        deleted: converted(list.deleted_items),
    }
}

fn flatten(value: sdf::Value) -> Value {
    use sdf::Value::*;
    fn numbers<T: Into<f64>>(values: impl IntoIterator<Item = T>) -> super::Value {
        super::Value::Numbers(values.into_iter().map(Into::into).collect())
    }
    match value {
        None | ValueBlock => super::Value::Blocked,
        Bool(flag) => numbers([u8::from(flag)]),
        Int(number) => numbers([number]),
        Uint(number) => numbers([number]),
        Half(number) => numbers([number]),
        Float(number) => numbers([number]),
        Double(number) => numbers([number]),
        IntVec(list) => numbers(list),
        FloatVec(list) => numbers(list),
        DoubleVec(list) => numbers(list),
        Vec3h(v) => numbers([v.x, v.y, v.z]),
        Vec3f(v) => numbers([v.x, v.y, v.z]),
        Vec3d(v) => numbers([v.x, v.y, v.z]),
        Vec3fVec(list) => numbers(list.into_iter().flat_map(|v| [v.x, v.y, v.z])),
        Vec3dVec(list) => numbers(list.into_iter().flat_map(|v| [v.x, v.y, v.z])),
        Quath(q) => numbers([q.w, q.x, q.y, q.z]),
        Quatf(q) => numbers([q.w, q.x, q.y, q.z]),
        Quatd(q) => numbers([q.w, q.x, q.y, q.z]),
        QuathVec(list) => numbers(list.into_iter().flat_map(|q| [q.w, q.x, q.y, q.z])),
        QuatfVec(list) => numbers(list.into_iter().flat_map(|q| [q.w, q.x, q.y, q.z])),
        Matrix4d(matrix) => numbers(matrix.0),
        String(word) => super::Value::Words(vec![word]),
        Token(word) => super::Value::Words(vec![word.to_string()]),
        StringVec(words) => super::Value::Words(words),
        TokenVec(words) => super::Value::Words(words.iter().map(ToString::to_string).collect()),
        _ => super::Value::Other,
    }
}

fn property(prim: &str, fields: Fields) -> Property {
    let mut property = Property::default();
    for (key, value) in fields {
        match (key.as_str(), value) {
            (_, sdf::Value::PathListOp(list)) => property.targets = edits(list, |path| absolute(prim, path.as_str())),
            (_, sdf::Value::TimeSamples(samples)) => {
                property.is_animated = samples.windows(2).any(|pair| pair[0].1 != pair[1].1);
                property.first_sample = samples.into_iter().next().map(|(_, value)| flatten(value));
            }
            ("default" | "timeSamples", value) => property.default = Some(flatten(value)),
            ("spline", _) => property.is_animated = true,
            ("bindMaterialAs", value) => {
                property.binds_strongly = flatten(value).word() == Some("strongerThanDescendants");
            }
            _ => {}
        }
    }
    property
}

fn assemble(
    entries: &mut HashMap<String, Entry>,
    file: &Rc<Path>,
    path: &str,
    name: &str,
    depth: usize,
) -> Result<Spec, Error> {
    let mut spec = Spec::new(file, None, name);
    if depth > MOST_NESTING {
        return Err(spec.place(path).error(format!("prims are nested more than {MOST_NESTING} deep")));
    }
    // A child within a variant is listed with or without a slash before its name.
    let entry = entries.remove(path).or_else(|| entries.remove(&path.replace("}/", "}")));
    let Entry { fields, properties, variants } = entry.ok_or_else(|| spec.place(path).error(DAMAGED))?;
    spec.properties.extend(properties);
    let children = describe(&mut spec, fields);
    for name in children {
        spec.adopt(assemble(entries, file, &format!("{}/{name}", path.trim_end_matches('/')), &name, depth + 1)?);
    }
    for (choice, path) in variants {
        spec.variants.insert(choice, Rc::new(assemble(entries, file, &path, "", depth + 1)?));
    }
    Ok(spec)
}

/// Returns the names of the children.
fn describe(spec: &mut Spec, fields: Fields) -> Vec<String> {
    use sdf::Value::*;
    let target = |asset, path: sdf::Path| Target { asset, path: path.as_str().into() };
    let mut children = Vec::new();
    for (key, value) in fields {
        match (key.as_str(), value) {
            (_, Specifier(sdf::Specifier::Def)) => spec.specifier = self::Specifier::Def,
            (_, Specifier(sdf::Specifier::Class)) => spec.specifier = self::Specifier::Class,
            ("typeName", Token(name)) => spec.type_name = name.to_string(),
            ("primChildren", TokenVec(names)) => children = names.iter().map(ToString::to_string).collect(),
            ("apiSchemas", TokenListOp(list)) => spec.schemas = edits(list, |name| name.to_string()),
            ("variantSetNames", StringListOp(list)) => spec.variant_sets = edits(list, |name| name),
            ("inheritPaths", PathListOp(list)) => spec.inherits = edits(list, |path| target("".into(), path)),
            ("specializes", PathListOp(list)) => spec.specializes = edits(list, |path| target("".into(), path)),
            (_, ReferenceListOp(list)) => spec.references = edits(list, |arc| target(arc.asset_path, arc.prim_path)),
            (_, PayloadListOp(list)) => spec.payloads = edits(list, |arc| target(arc.asset_path, arc.prim_path)),
            (_, Payload(arc)) => spec.payloads.explicit = Some(vec![target(arc.asset_path, arc.prim_path)]),
            (_, VariantSelectionMap(selections)) => spec.selections.extend(selections),
            (_, value) => drop(spec.metadata.insert(key, flatten(value))),
        }
    }
    children
}
