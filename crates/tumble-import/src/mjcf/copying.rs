//! `<replicate>` and `<attach>`. Each becomes a group of frames, which hold renamed copies of a part of a model.

use super::item::Item;
use super::layout::Layout;
use super::pose::euler;
use super::references::{Catalogue, Copies, Named, Renaming, kind_of};
use super::tree::Tree;
use crate::report::Error;
use glam::DVec3;
use std::collections::{HashMap, HashSet};

const MOST_ELEMENTS: usize = 1_000_000;
const MOST_BYTES: usize = 256 << 20;
/// Finding a part by its name visits elements, which costs far less than copying them.
const MOST_VISITS: usize = 50_000_000;

#[derive(Clone, Copy, Default)]
pub struct Size {
    elements: usize,
    bytes: usize,
    visits: usize,
}

/// One model, while its copies are made.
struct Expansion<'a> {
    tree: &'a mut Tree,
    model: usize,
    catalogue: Catalogue,
    /// Those of the models that it has attached.
    attached: HashMap<usize, Catalogue>,
    /// The first replica of each element that has been replicated. An attached keyframe poses that one.
    successors: Copies,
}

impl Tree {
    /// Makes a model's copies, the innermost first, and then lists its keyframes.
    pub fn expand(&mut self, model: usize) -> Result<(), Error> {
        let is_copying = |node: &super::tree::Node| matches!(&*node.tag, "replicate" | "attach");
        if self.nodes[self.models[model].root..].iter().any(|node| node.model == model && is_copying(node)) {
            let (catalogue, (attached, successors)) = (Catalogue::of(self, model), Default::default());
            Expansion { tree: self, model, catalogue, attached, successors }.run()?;
        }
        self.list_keys(model)
    }

    /// Counts elements that are about to be copied `times` over. Enclosing `<replicate>`s will copy those `later` times.
    pub fn spend(
        &mut self,
        blamed: usize,
        tops: &[usize],
        renaming: Renaming,
        [times, later]: [usize; 2],
    ) -> Result<(), Error> {
        let (mut own, mut waiting) = (Size { elements: 1, ..Size::default() }, tops.to_vec());
        while let Some(index) = waiting.pop() {
            let node = &self.nodes[index];
            let lengths =
                node.attributes.iter().map(|(_, value)| value.len() + renaming.prefix.len() + renaming.suffix.len());
            (own.elements, own.bytes) = (own.elements + 1, own.bytes + lengths.sum::<usize>());
            waiting.extend(&node.children);
        }
        let total = |spent: usize, own: usize| own.saturating_mul(times).saturating_mul(later).saturating_add(spent);
        if total(self.spent.elements, own.elements) > MOST_ELEMENTS || total(self.spent.bytes, own.bytes) > MOST_BYTES {
            let most = format!("{MOST_ELEMENTS} elements and {} MiB", MOST_BYTES >> 20);
            return Err(Item::new(self, blamed).error(format!("replicate and attach may copy at most {most} in all")));
        }
        self.spent.elements += own.elements * times;
        self.spent.bytes += own.bytes * times;
        Ok(())
    }

    /// Copies elements with all that is in them to below `parent`, and notes which copy is whose.
    pub fn copy(&mut self, tops: &[usize], parent: usize, renaming: Renaming, copies: &mut Copies) {
        let mut waiting = Vec::from_iter(tops.iter().rev().map(|&top| (top, parent)));
        while let Some((original, parent)) = waiting.pop() {
            let (mut node, index) = (self.nodes[original].clone(), self.nodes.len());
            for (_, name) in node.attributes.iter_mut().filter(|(key, name)| key == "name" && !name.is_empty()) {
                *name = renaming.of(name);
            }
            waiting.extend(node.children.drain(..).rev().map(|child| (child, index)));
            self.nodes.push(node);
            self.nodes[parent].children.push(index);
            copies.insert(original, index);
        }
    }
}

fn count_of(replicate: Item) -> Result<usize, Error> {
    let count = replicate.required("count").and(replicate.integer("count", 1))?;
    let positive = usize::try_from(count).ok().filter(|&count| count > 0);
    positive.ok_or_else(|| replicate.error(format!("count is {count}; it must be positive")))
}

impl Expansion<'_> {
    fn item(&self, index: usize) -> Item<'_> {
        Item::new(self.tree, index)
    }

    fn run(mut self) -> Result<(), Error> {
        let worlds = self.tree.root_of(self.model).children_called("worldbody");
        // Each with the product of the counts around it, and whether all that is in it is done.
        let mut waiting = Vec::from_iter(worlds.map(|world| (world.index, 1usize, false)));
        waiting.reverse();
        while let Some((index, later, is_closing)) = waiting.pop() {
            let item = Item::new(self.tree, index);
            match item.tag() {
                "replicate" if is_closing => self.replicate(index, later)?,
                "attach" => self.attach(index, later)?,
                tag => {
                    self.catalogue.note_name(item);
                    let count = if tag == "replicate" { count_of(item)? } else { 1 };
                    waiting.extend((tag == "replicate").then_some((index, later, true)));
                    if matches!(tag, "worldbody" | "body" | "frame" | "replicate") {
                        let inside = later.saturating_mul(count);
                        waiting.extend(item.children().rev().map(|child| (child.index, inside, false)));
                    }
                }
            }
        }
        self.catalogue.drop_replaced(self.tree, self.model);
        let latest = |node| std::iter::successors(Some(node), |node| self.successors.get(node).copied()).last();
        Layout::move_keys(&mut self.tree.models[self.model].keys, latest);
        Ok(())
    }

    /// The names within some elements, which must not be waiting for copies of their own.
    fn names_in(&self, blamed: usize, tops: &[usize]) -> Result<HashSet<Named>, Error> {
        let (mut names, mut waiting) = (HashSet::new(), Vec::from_iter(tops.iter().map(|&top| self.item(top))));
        while let Some(item) = waiting.pop() {
            if matches!(item.tag(), "replicate" | "attach") {
                return Err(self.item(blamed).error("it must come after the end of the part that it attaches"));
            }
            names.extend(kind_of(item.tag()).zip(item.name()));
            waiting.extend(item.children());
        }
        Ok(names)
    }

    fn replicate(&mut self, index: usize, later: usize) -> Result<(), Error> {
        let item = self.item(index);
        let (count, separator) = (count_of(item)?, item.text("sep").unwrap_or_default().to_owned());
        let (offset, angles) = (item.vector("offset", DVec3::ZERO)?, item.vector("euler", DVec3::ZERO)?);
        let tops = std::mem::take(&mut self.tree.nodes[index].children);
        let (names, digits) = (self.names_in(index, &tops)?, count.to_string().len());
        let users = self.catalogue.users_of(self.tree, names);
        self.tree.spend(index, &tops, Renaming { prefix: "", suffix: &separator }, [count, later])?;
        let mut position = DVec3::ZERO;
        for number in 0..count {
            // As in MuJoCo, the angles are multiplied. That differs from turning again and again about several axes.
            let rotation = euler(self.item(index), angles * number as f64);
            let (p, q) = (position, rotation);
            let pose =
                [("pos", format!("{} {} {}", p.x, p.y, p.z)), ("quat", format!("{} {} {} {}", q.w, q.x, q.y, q.z))];
            let frame = self.tree.add(index, index, "frame", pose.map(|(key, value)| (key.into(), value)).into());
            position += rotation * offset;
            let suffix = format!("{separator}{number:0digits$}");
            let (renaming, mut copies) = (Renaming { prefix: "", suffix: &suffix }, Copies::new());
            self.tree.copy(&tops, frame, renaming, &mut copies);
            let users = users.with_loose(&self.catalogue);
            self.catalogue.copy_users(self.tree, index, &users, renaming, &mut copies)?;
            if number == 0 {
                self.successors.extend(copies);
            }
        }
        self.catalogue.replace(&users);
        self.finish(index, "count sep offset euler");
        Ok(())
    }

    /// Makes it a frame. Attributes that have not been read stay, and so draw their warnings.
    fn finish(&mut self, index: usize, read: &str) {
        let node = &mut self.tree.nodes[index];
        node.tag = "frame".into();
        node.attributes.retain(|(key, _)| !read.split(' ').any(|known| known == key));
    }

    /// A model's body or frame, and the default class that it inherits.
    fn find_part(&mut self, attach: usize, model: usize, tag: &str) -> Result<(usize, usize), Error> {
        let (attach, mut visits) = (self.item(attach), self.tree.spent.visits);
        let (name, main_class) = (attach.required(tag)?, self.tree.models[model].main_class);
        let worlds = self.tree.root_of(model).children_called("worldbody");
        let mut waiting = Vec::from_iter(worlds.map(|world| (world, main_class)));
        while let Some((item, class)) = waiting.pop() {
            if item.tag() == tag && item.text("name") == Some(name) {
                let found = (item.index, class);
                self.tree.spent.visits = visits;
                return Ok(found);
            }
            visits += 1;
            if visits > MOST_VISITS {
                return Err(attach.error(format!("attach may search at most {MOST_VISITS} elements in all")));
            }
            let inside = item.child_class(class)?;
            waiting.extend(item.children().map(|child| (child, inside)));
        }
        Err(attach.error(format!("{tag} is {name:?}, but no {tag} of that model has that name")))
    }

    fn attach(&mut self, index: usize, later: usize) -> Result<(), Error> {
        let item = self.item(index);
        let prefix = item.own("prefix").ok_or_else(|| item.error("it needs the attribute prefix"))?.to_owned();
        let source = match item.text("model") {
            None => self.model,
            Some(name) => *(self.tree.models[self.model].submodels.get(name))
                .ok_or_else(|| item.error(format!("model is {name:?}, but no model asset has that name")))?,
        };
        let tag = match (item.has("body"), item.has("frame")) {
            (true, true) => return Err(item.error("it has both body and frame; give one")),
            (true, _) if item.text("body") != Some("world") => Some("body"),
            (_, true) => Some("frame"),
            _ if source == self.model => return Err(item.error("it needs a model, or a body or a frame of this one")),
            _ => None,
        };
        let (tops, class) = match tag {
            Some(tag) => self.find_part(index, source, tag).map(|(top, class)| (vec![top], class))?,
            None => {
                let worlds = self.tree.root_of(source).children_called("worldbody");
                (worlds.map(|world| world.index).collect(), self.tree.models[source].main_class)
            }
        };
        let (names, renaming) = (self.names_in(index, &tops)?, Renaming { prefix: &prefix, suffix: "" });
        let catalogue = match source == self.model {
            true => &self.catalogue,
            false => self.attached.entry(source).or_insert_with(|| Catalogue::of(self.tree, source)),
        };
        let users =
            if tag.is_some() { catalogue.users_of(self.tree, names) } else { catalogue.all_users(self.tree, names) };
        let users = users.with_loose(catalogue);
        self.tree.spend(index, &tops, renaming, [1, later])?;
        let (frame, mut copies) = (self.tree.add(index, index, "frame", Vec::new()), Copies::new());
        self.tree.nodes[frame].class = Some(class);
        self.tree.copy(&tops, frame, renaming, &mut copies);
        if tag.is_none() {
            tops.iter().for_each(|world| self.tree.nodes[copies[world]].tag = "frame".into());
        }
        self.catalogue.copy_users(self.tree, index, &users, renaming, &mut copies)?;
        self.finish(index, "model body frame prefix");
        if source != self.model {
            self.adopt(index, source, renaming, &copies)?;
        }
        Ok(())
    }

    /// Takes over an attached model's keyframes, and its options if the compiler merges them.
    fn adopt(&mut self, attach: usize, source: usize, renaming: Renaming, copies: &Copies) -> Result<(), Error> {
        let mut keys = self.tree.models[source].keys.clone();
        self.tree.spend(attach, &Vec::from_iter(keys.iter().map(|key| key.node)), renaming, [1, 1])?;
        self.tree.spent.elements += keys.first().map_or(0, |key| key.layout.len());
        keys.iter_mut().for_each(|key| key.name = renaming.of(&key.name));
        Layout::move_keys(&mut keys, |node| copies.get(&node).copied());
        let model = &mut self.tree.models[self.model];
        let is_first = model.attached.iter().all(|(other, _)| *other != source);
        model.keys.extend(keys);
        model.attached.push((source, renaming.prefix.into()));
        if is_first { self.tree.merge_options(self.model, source) } else { Ok(()) }
    }
}
