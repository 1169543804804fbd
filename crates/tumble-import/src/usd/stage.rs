//! The composed prims that are defined and active, in the order of the file.

use super::compose::{Composer, Node, Opinion};
use super::layer::{MOST_NESTING, Spec, Specifier, Value};
use super::prim::Prim;
use super::warnings::Warnings;
use crate::report::{Error, Place, Report};
use glam::DAffine3;
use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::path::Path;
use std::rc::Rc;

const MOST_PRIMS: usize = 2_000_000;
/// Arcs multiply whatever a prim has, so these bound the memory and the time that a short file can take.
const MOST_PATH_BYTES: usize = 512 << 20;
const MOST_OPINIONS: usize = 50_000_000;

pub struct Composed {
    pub path: String,
    pub parent: Option<usize>,
    /// Its descendants follow it, up to here.
    pub end: usize,
    pub schemas: Vec<String>,
    /// The strongest first, and never empty.
    pub opinions: Vec<Opinion>,
    /// The properties that have been asked for. The audit speaks about the others.
    pub asked: RefCell<HashSet<String>>,
    pub world: OnceCell<DAffine3>,
}

pub struct Stage {
    /// The root layer, whose axes and units count.
    pub root: Rc<Spec>,
    pub composed: Vec<Composed>,
    places: HashMap<String, usize>,
    warnings: Warnings,
}

/// The strongest opinion about a flag of a prim.
pub fn flag(opinions: &[Opinion], key: &str) -> Option<bool> {
    opinions.iter().find_map(|opinion| opinion.spec.metadata.get(key)).map(Value::is_true)
}

/// The weakest layer's come first, unless a layer reorders them.
fn child_names(node: &Node) -> Vec<String> {
    let (opinions, mut seen, mut names) = (node.opinions(), HashSet::new(), Vec::new());
    for Opinion { spec, .. } in opinions.iter().rev() {
        names.extend(spec.children.iter().map(|child| &child.name).filter(|name| seen.insert(*name)).cloned());
        if let Some(order) = spec.order("primOrder") {
            names = reordered(names, order);
        }
    }
    names
}

/// A name that the order lacks stays behind the one before it.
fn reordered(names: Vec<String>, order: &[String]) -> Vec<String> {
    let (ranks, mut rank) =
        (HashMap::<_, _>::from_iter(order.iter().enumerate().rev().map(|(at, name)| (name, at))), None);
    let mut ranked = Vec::from_iter(names.into_iter().map(|name| {
        rank = ranks.get(&name).or(rank);
        (rank, name)
    }));
    ranked.sort_by_key(|&(rank, _)| rank);
    ranked.into_iter().map(|(_, name)| name).collect()
}

/// `None` for a prim that is inactive, abstract or never defined.
fn living_child(
    composer: &mut Composer,
    parent: &Node,
    name: &str,
    depth: usize,
) -> Result<Option<(Node, Vec<Opinion>)>, Error> {
    let local = parent.opinions().into_iter().filter_map(|opinion| opinion.spec.child(name).cloned()).next();
    // What is switched off here may well refer to files that are not there.
    if local.as_ref().is_some_and(|spec| spec.metadata.get("active").is_some_and(|active| !active.is_true())) {
        return Ok(None);
    }
    let mut node = composer.child(parent, name)?;
    let opinions = node.opinions();
    let specifier = opinions.iter().map(|opinion| opinion.spec.specifier).find(|&given| given != Specifier::Over);
    if specifier != Some(Specifier::Def) || flag(&opinions, "active") == Some(false) {
        return Ok(None);
    }
    if depth >= MOST_NESTING {
        return Err(opinions[0].spec.place(name).error(format!("prims are nested more than {MOST_NESTING} deep")));
    }
    if flag(&opinions, "instanceable") == Some(true) {
        node.seal_instance();
    }
    Ok(Some((node, opinions)))
}

/// What the descendants of a prim come to.
#[derive(Clone, Copy, Default)]
struct Tally {
    prims: usize,
    /// Of the parts of their paths that follow the prim's.
    path_bytes: usize,
    /// Those that are looked at, of prims that are left out too. A schema counts as one for every 32 bytes.
    opinions: usize,
}

impl Tally {
    fn add(&mut self, name: &str, opinions: &[Opinion], below: Self) {
        let schemas = opinions.iter().flat_map(|opinion| opinion.spec.schemas.added());
        self.prims += 1 + below.prims;
        self.path_bytes =
            (1 + name.len()).saturating_mul(1 + below.prims).saturating_add(self.path_bytes + below.path_bytes);
        self.opinions += opinions.len() + schemas.map(|schema| 1 + schema.len() / 32).sum::<usize>() + below.opinions;
    }

    fn excess(self) -> Option<String> {
        let limits = [
            (self.prims, MOST_PRIMS, "prims"),
            (self.path_bytes >> 20, MOST_PATH_BYTES >> 20, "MiB of paths"),
            (self.opinions, MOST_OPINIONS, "opinions and schemas, counting each use"),
        ];
        let (_, most, what) = limits.into_iter().find(|(count, most, _)| count > most)?;
        Some(format!("the stage has more than {most} {what}"))
    }
}

/// Counts descendants without making them: prims that have the same specs have as many.
fn census(
    composer: &mut Composer,
    node: &Node,
    depth: usize,
    known: &mut HashMap<Vec<*const Spec>, Tally>,
) -> Result<Tally, Error> {
    let own = node.opinions();
    let parents = own.iter().filter(|opinion| !opinion.spec.children.is_empty());
    let key = Vec::from_iter(parents.map(|opinion| Rc::as_ptr(&opinion.spec)));
    if let Some(&tally) = known.get(&key) {
        return Ok(tally);
    }
    let mut tally = Tally::default();
    for name in child_names(node) {
        tally.opinions += own.len();
        if let Some((child, opinions)) = living_child(composer, node, &name, depth)? {
            tally.add(&name, &opinions, census(composer, &child, depth + 1, known)?);
        }
        if let Some(excess) = tally.excess() {
            let child = own.iter().find_map(|opinion| opinion.spec.child(&name));
            return Err(child.unwrap_or(&own[0].spec).place(&name).error(excess));
        }
    }
    known.insert(key, tally);
    Ok(tally)
}

impl Stage {
    /// With a text, that stands for the file.
    pub fn open(path: &Path, text: Option<&str>, report: &Report, warnings: &Warnings) -> Result<Self, Error> {
        let mut composer = Composer::default();
        (composer.files.report, composer.files.warnings) = (report.clone(), warnings.clone());
        let stack = composer.files.open(path, text)?;
        let (root, node) = (stack.layers[0].clone(), Node::root(stack));
        let composed = Vec::with_capacity(census(&mut composer, &node, 0, &mut HashMap::new())?.prims);
        let mut stage = Self { root, composed, places: HashMap::new(), warnings: warnings.clone() };
        stage.populate(&mut composer, &node, None, 0)?;
        for layer in composer.files.layers() {
            if ["relocates", "layerRelocates"].iter().any(|key| layer.metadata.contains_key(*key)) {
                stage.warn(layer.place(""), "relocates are not supported, so prims keep their first paths");
            }
        }
        Ok(stage)
    }

    fn populate(
        &mut self,
        composer: &mut Composer,
        node: &Node,
        parent: Option<usize>,
        depth: usize,
    ) -> Result<(), Error> {
        for name in child_names(node) {
            let Some((child, opinions)) = living_child(composer, node, &name, depth)? else { continue };
            let path = [parent.map_or("", |parent| &self.composed[parent].path), "/", &name].concat();
            let mut schemas = Vec::new();
            for Opinion { spec, .. } in opinions.iter().rev() {
                spec.schemas.apply(&mut schemas, |schema| Some(schema.clone()));
                for key in ["clips", "relocates"].into_iter().filter(|key| spec.metadata.contains_key(*key)) {
                    self.warn(spec.place(&path), format!("{key} are not supported, and are ignored"));
                }
            }
            let (index, asked, world) = (self.composed.len(), RefCell::default(), OnceCell::new());
            self.places.insert(path.clone(), index);
            self.composed.push(Composed { path, parent, end: 0, schemas, opinions, asked, world });
            self.populate(composer, &child, Some(index), depth + 1)?;
            self.composed[index].end = self.composed.len();
        }
        Ok(())
    }

    pub fn prims(&self) -> impl Iterator<Item = Prim<'_>> {
        (0..self.composed.len()).map(|index| Prim::new(self, index))
    }

    pub fn find(&self, path: &str) -> Option<Prim<'_>> {
        self.places.get(path).map(|&index| Prim::new(self, index))
    }

    pub fn warn(&self, place: Place, message: impl Display) {
        self.warnings.warn(place, message);
    }
}
