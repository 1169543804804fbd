//! Which element each number of a keyframe is for. A keyframe of an attached model keeps that model's order.

use super::actuator_law::input_count;
use super::item::Item;
use super::tree::Tree;
use crate::report::Error;
use std::collections::HashMap;
use std::rc::Rc;

/// An element and how many numbers it has. There is no element if it was not attached.
pub type Entry = (Option<usize>, usize);

#[derive(Clone, Default)]
pub struct Layout {
    /// Each with its count in `qvel`.
    pub joints: Vec<Entry>,
    pub actuators: Vec<Entry>,
    pub mocaps: Vec<Entry>,
}

#[derive(Clone)]
pub struct Key {
    pub node: usize,
    pub name: String,
    pub layout: Rc<Layout>,
}

/// A joint's type, where `item` has its defaults.
pub fn joint_type(item: Item) -> Result<&'static str, Error> {
    let given = item.choice("type", &["hinge", "slide", "ball", "free"])?;
    Ok(if item.tag() == "freejoint" { "free" } else { given.unwrap_or("hinge") })
}

/// A body as the file has it, with its joints and their defaults.
pub struct Outline<'a> {
    pub item: Item<'a>,
    /// Its parent's place in the list, unless that is the world.
    pub parent: Option<usize>,
    pub joints: Vec<Item<'a>>,
}

impl Tree {
    /// A model's bodies in MuJoCo's order.
    pub fn outline(&self, model: usize) -> Result<Vec<Outline<'_>>, Error> {
        let (worlds, mut bodies) = (self.root_of(model).children_called("worldbody"), Vec::<Outline>::new());
        let mut waiting = Vec::from_iter(worlds.map(|world| (world, None::<usize>, self.models[model].main_class)));
        waiting.reverse();
        while let Some((item, mut body, class)) = waiting.pop() {
            match (item.tag(), body) {
                ("joint", Some(body)) => bodies[body].joints.push(item.with_class(class)?),
                ("freejoint", Some(body)) => bodies[body].joints.push(item),
                ("worldbody" | "frame" | "body", _) => {
                    if item.tag() == "body" {
                        bodies.push(Outline { item, parent: body, joints: Vec::new() });
                        body = Some(bodies.len() - 1);
                    }
                    let inside = item.child_class(class)?;
                    waiting.extend(item.children().rev().map(|child| (child, body, inside)));
                }
                _ => {}
            }
        }
        Ok(bodies)
    }

    /// Puts a model's own keyframes before those that it has attached.
    pub fn list_keys(&mut self, model: usize) -> Result<(), Error> {
        let own = Vec::from_iter(self.root_of(model).section("keyframe").filter(|item| item.tag() == "key"));
        let layout = Rc::new(if own.is_empty() { Layout::default() } else { Layout::of(self, model)? });
        let keys = Vec::from_iter(own.into_iter().enumerate().map(|(number, item)| Key {
            node: item.index,
            name: item.name().unwrap_or_else(|| number.to_string()),
            layout: layout.clone(),
        }));
        self.models[model].keys.splice(..0, keys);
        Ok(())
    }
}

impl Layout {
    fn of(tree: &Tree, model: usize) -> Result<Self, Error> {
        let mut layout = Self::default();
        for body in tree.outline(model)? {
            layout.mocaps.extend(body.item.flag("mocap", false)?.then_some((Some(body.item.index), 1)));
            for joint in body.joints {
                let freedoms = match joint_type(joint)? {
                    "free" => 6,
                    "ball" => 3,
                    _ => 1,
                };
                layout.joints.push((Some(joint.index), freedoms));
            }
        }
        for item in tree.root_of(model).section("actuator") {
            layout.actuators.push((Some(item.index), input_count(item.with_defaults()?)?));
        }
        Ok(layout)
    }

    pub fn len(&self) -> usize {
        self.joints.len() + self.actuators.len() + self.mocaps.len()
    }

    /// Points keyframes to the copies of their elements.
    pub fn move_keys(keys: &mut [Key], copy_of: impl Fn(usize) -> Option<usize>) {
        let mut moved = HashMap::new();
        // The old layouts must outlive the map of their addresses.
        for (old, key) in Vec::from_iter(keys.iter().map(|key| key.layout.clone())).iter().zip(keys) {
            let make = || {
                let mut new = Self::clone(old);
                let entries = [&mut new.joints, &mut new.actuators, &mut new.mocaps].into_iter().flatten();
                entries.for_each(|(node, _)| *node = node.and_then(&copy_of));
                Rc::new(new)
            };
            key.layout = moved.entry(Rc::as_ptr(old)).or_insert_with(make).clone();
        }
    }
}
