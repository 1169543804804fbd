//! Collections: the sets of prims that collision groups and material bindings name.

use super::Builder;
use crate::report::Error;
use crate::usd::prim::Prim;
use std::collections::HashMap;
use std::rc::Rc;

/// Of collections that include collections.
const LONGEST_CHAIN: usize = 64;

/// What naming a prim says of it and of its descendants. The nearest named prim decides.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Excluded,
    Itself,
    Descendants,
}

#[derive(Default)]
pub struct Collection {
    /// By the index of the prim.
    pub marks: HashMap<usize, Reach>,
    has_root: bool,
    /// What was not understood, each with its property. Only a collection that physics uses warns of them.
    doubts: Vec<(String, String)>,
}

impl Collection {
    pub fn contains(&self, prim: Prim) -> bool {
        let reach = |own: Prim| self.marks.get(&own.index).filter(|&&reach| reach != Reach::Itself || own == prim);
        prim.lineage().find_map(reach).is_some_and(|&reach| reach != Reach::Excluded)
    }

    pub fn warn(&self, owner: Prim) {
        self.doubts.iter().for_each(|(property, doubt)| owner.warn(property, doubt));
    }
}

impl<'a> Builder<'a> {
    /// The prim and the name of the collection at a path such as `/World.collection:feet`.
    pub fn find_collection<'p>(&self, path: &'p str) -> Option<(Prim<'a>, &'p str)> {
        let (prim, name) = path.split_once(".collection:")?;
        let prim = self.stage.find(prim)?;
        let is_built_in = prim.type_name() == "PhysicsCollisionGroup" && name == "colliders";
        (is_built_in || prim.instances("CollectionAPI").any(|own| own == name)).then_some((prim, name))
    }

    pub fn collection(&self, prim: Prim, name: &str) -> Result<Rc<Collection>, Error> {
        self.nested_collection(prim, name, 0)
    }

    fn nested_collection(&self, prim: Prim, name: &str, depth: usize) -> Result<Rc<Collection>, Error> {
        let key = (prim.index, name.to_string());
        if let Some(known) = self.collections.borrow().get(&key) {
            return Ok(known.clone());
        }
        let [includes, excludes, has_root, rule, expression] =
            ["includes", "excludes", "includeRoot", "expansionRule", "membershipExpression"]
                .map(|field| format!("collection:{name}:{field}"));
        if depth > LONGEST_CHAIN {
            return Err(prim.error(&includes, format!("is in a chain of more than {LONGEST_CHAIN} collections")));
        }
        // A collection that leads back to itself adds nothing by that.
        self.collections.borrow_mut().insert(key.clone(), Rc::default());
        let reach = if prim.words(&rule)? == ["explicitOnly"] { Reach::Itself } else { Reach::Descendants };
        let mut included = prim.targets(&includes);
        if prim.flag(&has_root, false)? {
            included.insert(0, "/".into());
        }
        let (mut own, excluded) = (Collection::default(), prim.targets(&excludes));
        if prim.value(&expression).is_some() && included.is_empty() && excluded.is_empty() {
            own.doubts.push((expression.clone(), format!("{expression} is not supported; the collection is empty")));
        }
        for (property, paths, reach) in [(includes, included, reach), (excludes, excluded, Reach::Excluded)] {
            for path in paths {
                if let Some(named) = self.stage.find(&path) {
                    own.marks.insert(named.index, reach);
                } else if path == "/" {
                    own.has_root = reach == Reach::Descendants;
                } else if let Some((owner, name)) = self.find_collection(&path).filter(|_| reach != Reach::Excluded) {
                    let inner = self.nested_collection(owner, name, depth + 1)?;
                    own.marks.extend(&inner.marks);
                    own.has_root |= inner.has_root;
                    own.doubts.extend(inner.doubts.first().map(|(_, doubt)| (property.clone(), doubt.clone())));
                } else {
                    let doubt = format!("{property} names {path}, which is not a prim of the stage; it is ignored");
                    own.doubts.push((property.clone(), doubt));
                }
            }
        }
        for top in self.stage.prims().take_while(|_| own.has_root).filter(|top| top.parent().is_none()) {
            if own.marks.get(&top.index) != Some(&Reach::Excluded) {
                own.marks.insert(top.index, Reach::Descendants);
            }
        }
        let own = Rc::new(own);
        self.collections.borrow_mut().insert(key, own.clone());
        Ok(own)
    }
}
