//! The elements outside the tree of bodies that refer into it by name: its *users*, such as actuators and sensors. A
//! copy of a part of the tree gets copies of that part's users, by MuJoCo's rules, so that columns come in its order.

use super::item::Item;
use super::tree::Tree;
use crate::report::Error;
use std::collections::{BTreeSet, HashMap, HashSet};

/// In this order, each refers only to the tree and to those before it.
const SECTIONS: [&str; 5] = ["contact", "tendon", "equality", "actuator", "sensor"];

/// A kind of element, and a name.
pub type Named = (&'static str, String);
/// From each original to its copy.
pub type Copies = HashMap<usize, usize>;
/// A place in [`SECTIONS`], and a node.
type User = (usize, usize);

#[derive(Clone, Copy)]
pub struct Renaming<'a> {
    pub prefix: &'a str,
    pub suffix: &'a str,
}

impl Renaming<'_> {
    pub fn of(self, name: &str) -> String {
        [self.prefix, name, self.suffix].concat()
    }
}

/// The set of names that a tag, an attribute or an `objtype` belongs to.
pub fn kind_of(word: &str) -> Option<&'static str> {
    Some(match word.trim_end_matches(['1', '2']) {
        "body" | "xbody" | "subtree" => "body",
        "joint" | "freejoint" | "jointinparent" => "joint",
        "site" | "refsite" | "cranksite" | "slidersite" | "sidesite" => "site",
        "geom" => "geom",
        "camera" => "camera",
        "tendon" => "tendon",
        "actuator" => "actuator",
        "flex" => "flex",
        _ => return None,
    })
}

/// What an element and its children refer to, each with the node and the place of the attribute.
fn references(user: Item) -> impl Iterator<Item = ([usize; 2], Named)> {
    std::iter::once(user).chain(user.children()).flat_map(|item| {
        let given = item.node().attributes.iter().enumerate().filter(|(_, (_, name))| !name.is_empty());
        given.filter_map(move |(place, (key, name))| {
            let kind = match key.as_str() {
                "objname" => item.text("objtype")?.trim(),
                "refname" => item.text("reftype")?.trim(),
                key => key,
            };
            Some(([item.index, place], (kind_of(kind)?, name.clone())))
        })
    })
}

fn name_of(tree: &Tree, (section, node): User) -> Option<Named> {
    kind_of(SECTIONS[section]).zip(Item::new(tree, node).name())
}

fn is_world(named: &Named) -> bool {
    named.0 == "body" && named.1 == "world"
}

/// The users of one part.
#[derive(Clone)]
pub struct Users {
    listed: BTreeSet<User>,
    /// The names of the part, and of those users.
    inside: HashSet<Named>,
    /// The root of their model.
    root: usize,
}

impl Users {
    /// MuJoCo also copies whatever refers to nothing, such as a clock.
    pub fn with_loose(&self, catalogue: &Catalogue) -> Self {
        let mut all = self.clone();
        all.listed.extend(&catalogue.loose);
        all
    }
}

/// A model's users, by what they refer to.
#[derive(Default)]
pub struct Catalogue {
    root: usize,
    users: HashMap<Named, Vec<User>>,
    loose: Vec<User>,
    /// The names that the model has so far.
    known: HashSet<Named>,
    /// Users whose replicas take their place.
    replaced: HashSet<usize>,
    /// The last element of each section, which takes the copies.
    sections: [Option<usize>; SECTIONS.len()],
}

impl Catalogue {
    pub fn of(tree: &Tree, model: usize) -> Self {
        let root = tree.root_of(model);
        let mut catalogue = Self { root: root.index, known: [("body", "world".into())].into(), ..Self::default() };
        for (section, tag) in SECTIONS.into_iter().enumerate() {
            catalogue.sections[section] = root.children_called(tag).last().map(|item| item.index);
            root.section(tag).for_each(|item| catalogue.add(tree, (section, item.index)));
        }
        catalogue
    }

    fn add(&mut self, tree: &Tree, user: User) {
        self.known.extend(name_of(tree, user));
        let mut named = references(Item::new(tree, user.1)).peekable();
        self.loose.extend(named.peek().is_none().then_some(user));
        named.for_each(|(_, named)| self.users.entry(named).or_default().push(user));
    }

    /// Takes an element of the tree of bodies.
    pub fn note_name(&mut self, item: Item) {
        self.known.extend(kind_of(item.tag()).zip(item.name()));
    }

    /// Those that refer to some names, or to another of them.
    pub fn users_of(&self, tree: &Tree, names: HashSet<Named>) -> Users {
        let mut waiting = Vec::from_iter(names.iter().cloned());
        let mut users = Users { inside: names, root: self.root, listed: BTreeSet::new() };
        while let Some(named) = waiting.pop() {
            for &user in self.users.get(&named).into_iter().flatten().filter(|user| !self.replaced.contains(&user.1)) {
                users.listed.insert(user);
                waiting.extend(name_of(tree, user).filter(|own| users.inside.insert(own.clone())));
            }
        }
        users
    }

    /// Those of the whole model. What they name is inside it, even if the reader has left that out.
    pub fn all_users(&self, tree: &Tree, mut names: HashSet<Named>) -> Users {
        names.extend(self.users.keys().filter(|named| !is_world(named)).cloned());
        self.users_of(tree, names)
    }

    /// Gives this model the users of a part that has been copied into it.
    pub fn copy_users(
        &mut self,
        tree: &mut Tree,
        blamed: usize,
        users: &Users,
        renaming: Renaming,
        copies: &mut Copies,
    ) -> Result<(), Error> {
        copies.values().for_each(|&copy| self.note_name(Item::new(tree, copy)));
        let mut dropped = HashSet::new();
        for &(section, node) in &users.listed {
            let Some(renamed) = self.rename(Item::new(tree, node), section, users, renaming, &dropped) else {
                dropped.extend(name_of(tree, (section, node)));
                continue;
            };
            tree.spend(blamed, &[node], renaming, [1, 1])?;
            let add_section = || tree.add(self.root, blamed, SECTIONS[section], Vec::new());
            let parent = *self.sections[section].get_or_insert_with(add_section);
            tree.copy(&[node], parent, renaming, copies);
            for ([original, place], name) in renamed {
                tree.nodes[copies[&original]].attributes[place].1 = name;
            }
            self.add(tree, (section, copies[&node]));
        }
        Ok(())
    }

    /// The references that change in a user's copy; or nothing, if it cannot have one.
    fn rename(
        &self,
        user: Item,
        section: usize,
        users: &Users,
        renaming: Renaming,
        dropped: &HashSet<Named>,
    ) -> Option<Vec<([usize; 2], String)>> {
        let mut renamed = Vec::new();
        for (place, named) in references(user) {
            let new = (named.0, renaming.of(&named.1));
            if dropped.contains(&named) {
                return None;
            } else if users.inside.contains(&named) || self.known.contains(&new) {
                renamed.push((place, new.1));
            } else if !is_world(&named) && users.root != self.root && !self.known.contains(&named) {
                // The part has been attached without what this would join it to.
                return None;
            } else if !is_world(&named) && matches!(SECTIONS[section], "equality" | "actuator") {
                user.warn("it joins a part that is copied to one that is not, so, as in MuJoCo, the copies lack it");
                return None;
            }
        }
        Some(renamed)
    }

    /// Notes that a part's users give way to their replicas.
    pub fn replace(&mut self, users: &Users) {
        self.replaced.extend(users.listed.iter().map(|&(_, node)| node));
    }

    pub fn drop_replaced(&self, tree: &mut Tree, model: usize) {
        for section in tree.nodes[tree.models[model].root].children.clone() {
            tree.nodes[section].children.retain(|node| !self.replaced.contains(node));
        }
    }
}
