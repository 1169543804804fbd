//! A model's elements as one tree, with its includes spliced in.

use super::defaults::Class;
use super::item::Item;
use crate::report::{Error, Place, Report};
use crate::source::{self, Source};
use crate::xml::{Document, Element};
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

const DEEPEST_INCLUDE: usize = 32;
/// A file that is included twice counts twice, so that a few small files cannot multiply without end.
const MOST_INCLUDES: usize = 10_000;
const MOST_INCLUDED_BYTES: usize = 256 << 20;

pub struct Node {
    pub tag: String,
    pub attributes: Vec<(String, String)>,
    pub children: Vec<usize>,
    pub place: Place,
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
    pub classes: Vec<Class>,
    pub class_names: HashMap<String, usize>,
    /// The folder of the main file.
    pub folder: PathBuf,
    /// For the warnings about the text of included files and meshes.
    pub report: Report,
    notes: RefCell<Notes>,
    includes: usize,
    included_bytes: usize,
}

impl Tree {
    pub fn read(root: Element, report: &Report) -> Result<Self, Error> {
        let mut tree = Self { folder: root.source.folder().into(), report: report.clone(), ..Self::default() };
        tree.push(root);
        tree.graft(root, 0, &mut vec![identity(&root.source.path)])?;
        Ok(tree)
    }

    pub fn root(&self) -> Item<'_> {
        Item::new(self, 0)
    }

    /// The children of every top-level element with this tag.
    pub fn section<'a>(&'a self, tag: &'a str) -> impl Iterator<Item = Item<'a>> {
        self.root().children_called(tag).flat_map(Item::children)
    }

    fn push(&mut self, element: Element) -> usize {
        let attributes = element.attributes().map(|(name, value)| (name.into(), value.into())).collect();
        self.nodes.push(Node { tag: element.tag().into(), attributes, children: Vec::new(), place: element.place() });
        self.nodes.len() - 1
    }

    /// Copies what is in `top` to below a node. `open` lists the files that are being read.
    fn graft(&mut self, top: Element, below: usize, open: &mut Vec<PathBuf>) -> Result<(), Error> {
        let mut path = vec![(top.children(), below)];
        while let Some((siblings, parent)) = path.last_mut() {
            let parent = *parent;
            match siblings.next() {
                None => drop(path.pop()),
                Some(element) if element.tag() == "include" => self.include(element, parent, open)?,
                Some(element) => {
                    let index = self.push(element);
                    self.nodes[parent].children.push(index);
                    path.push((element.children(), index));
                }
            }
        }
        Ok(())
    }

    fn include(&mut self, element: Element, parent: usize, open: &mut Vec<PathBuf>) -> Result<(), Error> {
        let written = element.attribute("file").ok_or_else(|| element.error("it needs a file"))?;
        let path = self.locate("", written, &element.source.path);
        if open.contains(&identity(&path)) {
            return Err(element.error(format!("{} includes itself, which is a cycle", path.display())));
        }
        let source = Source::read_xml(&path, &self.report).map_err(|cause| element.error(cause))?;
        self.includes += 1;
        self.included_bytes += source.text.len();
        if open.len() > DEEPEST_INCLUDE {
            return Err(element.error(format!("includes may nest at most {DEEPEST_INCLUDE} deep")));
        }
        if self.includes > MOST_INCLUDES || self.included_bytes > MOST_INCLUDED_BYTES {
            let megabytes = MOST_INCLUDED_BYTES >> 20;
            return Err(element.error(format!("a model may include at most {MOST_INCLUDES} files and {megabytes} MiB")));
        }
        open.push(identity(&path));
        self.graft(Document::parse(&source, &self.report)?.root(), parent, open)?;
        open.pop();
        Ok(())
    }

    /// A file is sought from the main file, and then from the file that names it.
    pub fn locate(&self, subfolder: &str, written: &str, named_in: &Path) -> PathBuf {
        let usual = source::resolve(&source::resolve(&self.folder, subfolder), written);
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

fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}
