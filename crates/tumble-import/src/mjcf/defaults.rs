//! Default classes. All are gathered before any is used.

use super::item::Item;
use super::tree::Tree;
use crate::report::Error;
use std::collections::HashMap;

/// Every attribute is sought through a class's ancestors and their entries, so these bound the time that takes.
const DEEPEST_CLASS: usize = 100;
const MOST_ENTRIES: usize = 1000;

#[derive(Default)]
pub struct Class {
    /// With how many of its entries are inherited. A later `<default>` adds to the main class, but not to earlier classes.
    parent: Option<(usize, usize)>,
    /// The nodes that give defaults, in the file's order.
    entries: Vec<usize>,
}

/// Elements of one family share their defaults.
pub fn family(tag: &str) -> &str {
    match tag {
        "motor" | "position" | "velocity" | "intvelocity" | "damper" | "cylinder" | "muscle" | "adhesion" => "general",
        "pid" | "orientation" | "dcmotor" | "plugin" => "general",
        "fixed" | "spatial" => "tendon",
        other => other,
    }
}

impl Tree {
    pub fn gather_classes(&mut self, model: usize) -> Result<(), Error> {
        let mut classes = std::mem::take(&mut self.classes);
        let main = classes.len();
        let mut names = HashMap::from([("main".to_owned(), main)]);
        classes.push(Class::default());
        for top in self.root_of(model).children_called("default") {
            names.extend(top.text("class").map(|name| (name.into(), main)));
            let mut waiting = vec![(top, main, 0)];
            while let Some((element, class, depth)) = waiting.pop() {
                if depth > DEEPEST_CLASS {
                    return Err(element.error(format!("classes may nest at most {DEEPEST_CLASS} deep")));
                }
                let own = element.children().filter(|child| child.tag() != "default");
                classes[class].entries.extend(own.map(|child| child.index));
                let parent = Some((class, classes[class].entries.len()));
                for child in element.children_called("default") {
                    let name = child.required("class")?;
                    if names.insert(name.into(), classes.len()).is_some() {
                        return Err(child.error(format!("there is another class called {name:?}")));
                    }
                    waiting.push((child, classes.len(), depth + 1));
                    classes.push(Class { parent, entries: Vec::new() });
                }
                if classes[class].entries.len() > MOST_ENTRIES {
                    return Err(element.error(format!("a class may have at most {MOST_ENTRIES} entries")));
                }
            }
        }
        (self.classes, self.models[model].class_names, self.models[model].main_class) = (classes, names, main);
        Ok(())
    }
}

impl<'a> Item<'a> {
    /// The entries of its class, and then those of each ancestor.
    pub fn class_entries(self) -> impl Iterator<Item = &'a [usize]> {
        let classes = &self.tree.classes;
        let own = self.class.map(|class| (class, classes[class].entries.len()));
        std::iter::successors(own, |&(class, _)| classes[class].parent)
            .map(|(class, count)| &classes[class].entries[..count])
    }

    /// The class that an attribute names, or else the one that was handed down.
    fn class_in(self, attribute: &str, inherited: usize) -> Result<usize, Error> {
        let Some(name) = self.text(attribute) else { return Ok(inherited) };
        let class = self
            .tree
            .resolve(self.node().model, name, |model, name| self.tree.models[model].class_names.get(name).copied());
        class.ok_or_else(|| self.error(format!("{attribute} is {name:?}, but no default class has that name")))
    }

    /// The class that it hands down to its children.
    pub fn child_class(self, inherited: usize) -> Result<usize, Error> {
        self.class_in("childclass", self.node().class.unwrap_or(inherited))
    }

    /// The element, with its class's defaults behind its own attributes.
    pub fn with_class(self, inherited: usize) -> Result<Self, Error> {
        Ok(Self { class: Some(self.class_in("class", inherited)?), ..self })
    }

    /// The same, for an element outside the tree of bodies.
    pub fn with_defaults(self) -> Result<Self, Error> {
        self.with_class(self.tree.models[self.node().model].main_class)
    }
}
