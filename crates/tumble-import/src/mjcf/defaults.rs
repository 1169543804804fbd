//! Default classes. All are gathered before any is used.

use super::item::Item;
use super::tree::Tree;
use crate::report::Error;
use std::collections::HashMap;

pub const MAIN: usize = 0;
/// Every attribute is sought through a class's ancestors and their entries, so these bound the time that takes.
const DEEPEST_CLASS: usize = 100;
const MOST_ENTRIES: usize = 1000;

#[derive(Default)]
pub struct Class {
    pub parent: Option<usize>,
    /// The nodes that give defaults, in the file's order.
    pub entries: Vec<usize>,
}

/// Elements of one family share their defaults.
pub fn family(tag: &str) -> &str {
    match tag {
        "motor" | "position" | "velocity" | "intvelocity" | "damper" | "cylinder" | "muscle" | "adhesion" => "general",
        "fixed" | "spatial" => "tendon",
        other => other,
    }
}

impl Tree {
    pub fn gather_classes(&mut self) -> Result<(), Error> {
        let (mut classes, mut names) = (vec![Class::default()], HashMap::from([("main".to_owned(), MAIN)]));
        for top in self.root().children_called("default") {
            names.extend(top.text("class").map(|name| (name.into(), MAIN)));
            let mut waiting = vec![(top, MAIN, 0)];
            while let Some((element, class, depth)) = waiting.pop() {
                if depth > DEEPEST_CLASS {
                    return Err(element.error(format!("classes may nest at most {DEEPEST_CLASS} deep")));
                }
                for child in element.children() {
                    if child.tag() != "default" {
                        classes[class].entries.push(child.index);
                        continue;
                    }
                    let name = child.required("class")?;
                    if names.insert(name.into(), classes.len()).is_some() {
                        return Err(child.error(format!("there is another class called {name:?}")));
                    }
                    waiting.push((child, classes.len(), depth + 1));
                    classes.push(Class { parent: Some(class), entries: Vec::new() });
                }
                if classes[class].entries.len() > MOST_ENTRIES {
                    return Err(element.error(format!("a class may have at most {MOST_ENTRIES} entries")));
                }
            }
        }
        (self.classes, self.class_names) = (classes, names);
        Ok(())
    }
}

impl Item<'_> {
    /// The class that an attribute names, or else the one that was handed down.
    pub fn class_in(self, attribute: &str, inherited: usize) -> Result<usize, Error> {
        let Some(name) = self.text(attribute) else { return Ok(inherited) };
        let class = self.tree.class_names.get(name).copied();
        class.ok_or_else(|| self.error(format!("{attribute} is {name:?}, but no default class has that name")))
    }

    /// The element, with its class's defaults behind its own attributes.
    pub fn with_defaults(self, inherited: usize) -> Result<Self, Error> {
        Ok(Self { class: Some(self.class_in("class", inherited)?), ..self })
    }
}
