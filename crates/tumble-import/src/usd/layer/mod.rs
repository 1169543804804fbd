//! One USD file, before composition: as much of it as physics needs.

mod binary;
mod fields;
mod files;
mod tables;
mod text;
mod tokens;
mod values;

pub use files::{Files, Stack};

use crate::report::Place;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::Hash;
use std::path::Path;
use std::rc::Rc;

/// Of prims in prims, and of lists in lists.
pub const MOST_NESTING: usize = 128;
/// The one entry of a prim's `customData` that physics reads. It is kept among the metadata.
pub const LOCAL_VELOCITIES: &str = "physics:localSpaceVelocities";

/// Tuples and arrays are flattened, and a quaternion has its real part first.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Hides the weaker opinions.
    Blocked,
    Numbers(Vec<f64>),
    Words(Vec<String>),
    Other,
}

impl Value {
    pub fn word(&self) -> Option<&str> {
        if let Self::Words(words) = self { words.first().map(String::as_str) } else { None }
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Self::Numbers(numbers) if numbers.iter().any(|&number| number != 0.0))
    }
}

/// One layer's edits to a list.
#[derive(Default)]
pub struct Edits<T> {
    pub explicit: Option<Vec<T>>,
    pub prepended: Vec<T>,
    pub appended: Vec<T>,
    pub deleted: Vec<T>,
}

impl<T> Edits<T> {
    pub fn added(&self) -> impl Iterator<Item = &T> {
        self.explicit.iter().flatten().chain(&self.prepended).chain(&self.appended)
    }

    /// Edits the list that the weaker layers made. `convert` may drop an item.
    pub fn apply<U: Clone + Eq + Hash>(&self, list: &mut Vec<U>, convert: impl Fn(&T) -> Option<U>) {
        let converted = |items: &[T]| Vec::from_iter(items.iter().filter_map(&convert));
        if let Some(explicit) = &self.explicit {
            *list = converted(explicit);
        } else if self.prepended.len() + self.appended.len() + self.deleted.len() > 0 {
            let (appended, deleted) = (converted(&self.appended), converted(&self.deleted));
            let moved = HashSet::<&U>::from_iter(appended.iter().chain(&deleted));
            let kept = list.iter().filter(|item| !moved.contains(item)).cloned();
            *list = converted(&self.prepended).into_iter().chain(kept).chain(appended.iter().cloned()).collect();
        } else {
            return;
        }
        let mut seen = HashSet::new();
        list.retain(|item| seen.insert(item.clone()));
    }
}

/// What an arc leads to. No asset is the same layers, and no path the default prim.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Target {
    pub asset: String,
    pub path: String,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Specifier {
    Def,
    #[default]
    Over,
    Class,
}

#[derive(Default)]
pub struct Property {
    pub line: Option<usize>,
    pub default: Option<Rc<Value>>,
    /// Of its time samples, or of the knots of its spline.
    pub first_sample: Option<Rc<Value>>,
    pub is_animated: bool,
    /// A relationship's, as absolute paths.
    pub targets: Edits<String>,
    /// Whether a material binding wins over those of the prim's descendants.
    pub binds_strongly: Option<bool>,
}

/// What one layer says about one prim, or about the layer itself.
pub struct Spec {
    pub file: Rc<Path>,
    pub line: Option<usize>,
    pub name: String,
    pub specifier: Specifier,
    pub type_name: String,
    pub metadata: BTreeMap<String, Value>,
    pub schemas: Edits<String>,
    pub inherits: Edits<Target>,
    pub references: Edits<Target>,
    pub payloads: Edits<Target>,
    pub specializes: Edits<Target>,
    pub variant_sets: Edits<String>,
    pub selections: BTreeMap<String, String>,
    /// By set and name.
    pub variants: BTreeMap<(String, String), Rc<Spec>>,
    pub properties: BTreeMap<String, Property>,
    pub children: Vec<Rc<Spec>>,
    places: HashMap<String, usize>,
}

impl Spec {
    fn new(file: &Rc<Path>, line: Option<usize>, name: &str) -> Self {
        Self {
            file: file.clone(),
            line,
            name: name.into(),
            specifier: Specifier::Over,
            type_name: String::new(),
            metadata: BTreeMap::new(),
            schemas: Edits::default(),
            inherits: Edits::default(),
            references: Edits::default(),
            payloads: Edits::default(),
            specializes: Edits::default(),
            variant_sets: Edits::default(),
            selections: BTreeMap::new(),
            variants: BTreeMap::new(),
            properties: BTreeMap::new(),
            children: Vec::new(),
            places: HashMap::new(),
        }
    }

    /// Returns whether its name is new.
    fn adopt(&mut self, child: Self) -> bool {
        let is_new = self.places.insert(child.name.clone(), self.children.len()).is_none();
        self.children.push(Rc::new(child));
        is_new
    }

    pub fn child(&self, name: &str) -> Option<&Rc<Self>> {
        self.places.get(name).map(|&place| &self.children[place])
    }

    /// Adds whatever may name a file, here and below: in every variant, and whether or not it is used.
    fn assets<'a>(&'a self, assets: &mut HashSet<&'a str>) {
        assets.extend(self.references.added().chain(self.payloads.added()).map(|target| target.asset.as_str()));
        let values = self.properties.values().filter_map(|property| property.default.as_deref()?.word());
        assets.extend(values.filter(|word| word.contains('.')));
        self.children.iter().chain(self.variants.values()).for_each(|spec| spec.assets(assets));
    }

    /// The names in `primOrder` or `propertyOrder`.
    pub fn order(&self, key: &str) -> Option<&[String]> {
        if let Value::Words(names) = self.metadata.get(key)? { Some(names) } else { None }
    }

    /// `path` is that of the prim, and empty for the layer.
    pub fn place(&self, path: &str) -> Place {
        place(&self.file, self.line, path)
    }
}

fn place(file: &Path, line: Option<usize>, path: &str) -> Place {
    Place { path: file.into(), line, element: if path.is_empty() { String::new() } else { format!("prim {path:?}") } }
}

/// A path as written on the prim `anchor`, which may be relative to it.
fn absolute(anchor: &str, written: &str) -> String {
    if written.is_empty() || written.starts_with('/') {
        return written.into();
    }
    let mut path = String::from(anchor);
    for step in written.split('/') {
        match step {
            "." => {}
            ".." => path.truncate(path.rfind('/').unwrap_or(0)),
            property if property.starts_with('.') => path += property,
            name => path.extend(["/", name]),
        }
    }
    path
}

/// What follows `ancestor` in a path that is at or below it.
pub fn below<'a>(path: &'a str, ancestor: &str) -> Option<&'a str> {
    path.strip_prefix(ancestor).filter(|rest| rest.is_empty() || rest.starts_with(['/', '.']))
}
