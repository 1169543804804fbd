//! A file's elements as one tree, with its includes spliced in and the models that it attaches beside it.

use super::defaults::Class;
use super::item::Item;
use super::layout::Key;
use super::options::Compiler;
use crate::report::{Error, Place, Report};
use crate::source::{self, Source, identity};
use crate::xml::{Document, Element};
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

/// The model of the file that is being loaded.
pub const MAIN_MODEL: usize = 0;
const DEEPEST_INCLUDE: usize = 32;
/// A file that is included twice counts twice, so that a few small files cannot multiply without end.
const MOST_INCLUDES: usize = 10_000;
const MOST_INCLUDED_BYTES: usize = 256 << 20;

#[derive(Clone)]
pub struct Node {
    pub tag: String,
    pub attributes: Vec<(String, String)>,
    pub children: Vec<usize>,
    pub place: Place,
    /// The model that it was written in. An attached copy keeps that model's compiler settings, classes and assets.
    pub model: usize,
    /// For the frame around an attached part: the default class that the part inherited in its own model.
    pub class: Option<usize>,
}

/// One `<mujoco>` document.
#[derive(Default)]
pub struct Model {
    pub root: usize,
    pub folder: PathBuf,
    pub compiler: Compiler,
    pub main_class: usize,
    pub class_names: HashMap<String, usize>,
    /// Those of its `<model>` assets, by name.
    pub submodels: HashMap<String, usize>,
    /// Each model that it has attached, with the prefix.
    pub attached: Vec<(usize, String)>,
    pub keys: Vec<Key>,
}

/// Warnings with one message about one kind of element become one, which counts the rest.
#[derive(Default)]
struct Notes {
    listed: Vec<(Place, String, usize)>,
    known: HashMap<(String, String), usize>,
}

#[derive(Default)]
pub struct Tree {
    pub nodes: Vec<Node>,
    pub models: Vec<Model>,
    pub classes: Vec<Class>,
    /// For the warnings about the text of included files and meshes.
    pub report: Report,
    /// How much `<replicate>` and `<attach>` have copied and searched.
    pub spent: super::copying::Size,
    notes: RefCell<Notes>,
    includes: usize,
    included_bytes: usize,
}

impl Tree {
    pub fn new(report: &Report) -> Self {
        Self { report: report.clone(), ..Self::default() }
    }

    pub fn read(&mut self, root: Element) -> Result<(), Error> {
        self.read_model(root, &mut vec![identity(&root.source.path)]).map(drop)
    }

    pub fn root(&self) -> Item<'_> {
        self.root_of(MAIN_MODEL)
    }

    pub fn root_of(&self, model: usize) -> Item<'_> {
        Item::new(self, self.models[model].root)
    }

    /// The children of every top-level element of the main model with this tag.
    pub fn section<'a>(&'a self, tag: &'a str) -> impl Iterator<Item = Item<'a>> {
        self.root().section(tag)
    }

    /// The assets of every model.
    pub fn assets<'a>(&'a self, tag: &'a str) -> impl Iterator<Item = Item<'a>> {
        let all = (0..self.models.len()).flat_map(|model| self.root_of(model).section("asset"));
        all.filter(move |item| item.tag() == tag)
    }

    /// Finds a class or an asset by the name that a model uses. Those of an attached model go by its prefix.
    pub fn resolve<T>(&self, model: usize, name: &str, find: impl Fn(usize, &str) -> Option<T>) -> Option<T> {
        let (mut waiting, mut seen) = (vec![(model, name)], HashSet::new());
        while let Some((model, name)) = waiting.pop() {
            if let Some(found) = find(model, name) {
                return Some(found);
            }
            let attached = self.models[model].attached.iter();
            let bare = attached.filter_map(|(inner, prefix)| Some((*inner, name.strip_prefix(prefix.as_str())?)));
            waiting.extend(bare.filter(|&own| seen.insert(own)));
        }
        None
    }

    /// Adds an element that no file has below `parent`. Its errors point to `origin`, whose model it is of.
    pub fn add(&mut self, parent: usize, origin: usize, tag: &str, attributes: Vec<(String, String)>) -> usize {
        let (place, model, index) = (self.nodes[origin].place.clone(), self.nodes[origin].model, self.nodes.len());
        self.nodes.push(Node { tag: tag.into(), attributes, children: Vec::new(), place, model, class: None });
        self.nodes[parent].children.push(index);
        index
    }

    /// `open` lists the files that are being read.
    fn read_model(&mut self, root: Element, open: &mut Vec<PathBuf>) -> Result<usize, Error> {
        let model = self.models.len();
        let top = self.push(root, model);
        self.models.push(Model { root: top, folder: root.source.folder().into(), ..Model::default() });
        self.graft(root, top, open)?;
        self.models[model].compiler = Compiler::read(self.root_of(model))?;
        self.gather_classes(model)?;
        let assets = self.root_of(model).section("asset").filter(|item| item.tag() == "model");
        for asset in Vec::from_iter(assets.map(|item| item.index)) {
            self.read_submodel(asset, open)?;
        }
        self.expand(model).map(|()| model)
    }

    fn read_submodel(&mut self, asset: usize, open: &mut Vec<PathBuf>) -> Result<(), Error> {
        let item = Item::new(self, asset);
        let (Node { place, model, .. }, name) = (item.node().clone(), item.name());
        let path = self.locate(model, "", item.required("file")?, &place.path);
        let inner = self.within(&path, &place, open, |tree, root, open| match root.tag() {
            "mujoco" => tree.read_model(root, open),
            _ => Err(root.error("the root element of a model that is attached must be <mujoco>")),
        })?;
        let name = name.unwrap_or_else(|| self.root_of(inner).text("model").unwrap_or("MuJoCo Model").into());
        self.models[model].submodels.entry(name).or_insert(inner);
        Ok(())
    }

    fn push(&mut self, element: Element, model: usize) -> usize {
        let attributes = element.attributes().map(|(name, value)| (name.into(), value.into())).collect();
        let (tag, place) = (element.tag().into(), element.place());
        self.nodes.push(Node { tag, attributes, children: Vec::new(), place, model, class: None });
        self.nodes.len() - 1
    }

    /// Copies what is in `top` to below a node.
    fn graft(&mut self, top: Element, below: usize, open: &mut Vec<PathBuf>) -> Result<(), Error> {
        let (mut path, model) = (vec![(top.children(), below)], self.nodes[below].model);
        while let Some((siblings, parent)) = path.last_mut() {
            let parent = *parent;
            match siblings.next() {
                None => drop(path.pop()),
                Some(element) if element.tag() == "include" => {
                    let written = element.attribute("file").ok_or_else(|| element.error("it needs a file"))?;
                    let file = self.locate(model, "", written, &element.source.path);
                    self.within(&file, &element.place(), open, |tree, root, open| tree.graft(root, parent, open))?;
                }
                Some(element) => {
                    let index = self.push(element, model);
                    self.nodes[parent].children.push(index);
                    path.push((element.children(), index));
                }
            }
        }
        Ok(())
    }

    /// Opens a file that is named at `place`, and hands its root element to `read`.
    fn within<T>(
        &mut self,
        path: &Path,
        place: &Place,
        open: &mut Vec<PathBuf>,
        read: impl FnOnce(&mut Self, Element, &mut Vec<PathBuf>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if open.contains(&identity(path)) {
            return Err(place.error(format!("{} includes itself, which is a cycle", path.display())));
        }
        let source = Source::read_xml(path, &self.report).map_err(|cause| place.error(cause))?;
        self.includes += 1;
        self.included_bytes += source.text.len();
        if open.len() > DEEPEST_INCLUDE {
            return Err(place.error(format!("includes may nest at most {DEEPEST_INCLUDE} deep")));
        }
        if self.includes > MOST_INCLUDES || self.included_bytes > MOST_INCLUDED_BYTES {
            let megabytes = MOST_INCLUDED_BYTES >> 20;
            return Err(place.error(format!("a model may include at most {MOST_INCLUDES} files and {megabytes} MiB")));
        }
        let document = Document::parse(&source, &self.report)?;
        open.push(identity(path));
        let outcome = read(self, document.root(), open);
        open.pop();
        outcome
    }

    /// A file is sought from its model's main file, and then from the file that names it.
    pub fn locate(&self, model: usize, subfolder: &str, written: &str, named_in: &Path) -> PathBuf {
        let usual = source::resolve(&source::resolve(&self.models[model].folder, subfolder), written);
        let beside = named_in.parent().unwrap_or(Path::new(""));
        let others = [source::resolve(beside, written), source::resolve(&source::resolve(beside, subfolder), written)];
        if usual.exists() { usual } else { others.into_iter().find(|path| path.exists()).unwrap_or(usual) }
    }

    pub fn warn(&self, node: &Node, message: String) {
        let Notes { listed, known } = &mut *self.notes.borrow_mut();
        let index = *known.entry((node.tag.clone(), message.clone())).or_insert(listed.len());
        match listed.get_mut(index) {
            Some((.., others)) => *others += 1,
            None => listed.push((node.place.clone(), message, 0)),
        }
    }

    pub fn pass_warnings_to(&self, report: &mut Report) {
        for (place, message, others) in self.notes.take().listed {
            report.warn(place, if others == 0 { message } else { format!("{message} (and {others} more like it)") });
        }
    }
}
