//! Which material is bound to a prim, by UsdShade's rules.

use super::Builder;
use super::collections::Collection;
use crate::report::Error;
use crate::usd::prim::Prim;
use std::rc::Rc;

const DIRECT: &str = "material:binding";
const BY_COLLECTION: &str = "material:binding:collection:";
/// Of relationships that name other relationships.
const LONGEST_FORWARDING: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Purpose {
    Physics,
    All,
}

#[derive(Clone)]
pub struct Binding<'a> {
    owner: Prim<'a>,
    property: String,
    /// The path of the material.
    pub material: String,
    /// Whether it wins over the bindings of the owner's descendants.
    is_strong: bool,
    /// Without one, it is for the owner and all its descendants.
    collection: Option<Rc<Collection>>,
}

/// A relationship's only target, behind any other relationships.
fn forwarded(prim: Prim, property: &str) -> Option<String> {
    let mut targets = prim.targets(property);
    for _ in 0..LONGEST_FORWARDING {
        let [path] = &targets[..] else { break };
        let Some((owner, name)) = path.split_once('.') else { return targets.pop() };
        targets = prim.stage.find(owner)?.targets(name);
    }
    if !targets.is_empty() && property != DIRECT {
        prim.warn(property, format!("{property} must lead to one material; it is ignored"));
    }
    None
}

impl<'a> Builder<'a> {
    /// The direct binding comes first, and then those by collection, the strongest first.
    fn bindings_on(&self, owner: Prim<'a>, purpose: Purpose) -> Result<Rc<[Binding<'a>]>, Error> {
        if let Some(known) = self.bindings.borrow().get(&(owner.index, purpose)) {
            return Ok(known.clone());
        }
        let binding = |property: &str, material, collection| {
            let is_strong = owner.properties(property).find_map(|(_, own)| own.binds_strongly).unwrap_or(false);
            Binding { owner, property: property.into(), material, is_strong, collection }
        };
        let direct = if purpose == Purpose::Physics { "material:binding:physics" } else { DIRECT };
        let mut bindings = Vec::from_iter(forwarded(owner, direct).map(|material| binding(direct, material, None)));
        for property in owner.property_names(BY_COLLECTION) {
            let named = property[BY_COLLECTION.len()..].split_once(':').map(|(purpose, _)| purpose);
            if named != (purpose == Purpose::Physics).then_some("physics") {
                continue;
            }
            let mut targets = owner.targets(property);
            targets.sort_by_key(|path| path.contains('.'));
            let material = targets.first().and_then(|path| self.stage.find(path));
            let is_physical = material
                .is_some_and(|material| material.has("PhysicsMaterialAPI") || material.has("PhysxPBDMaterialAPI"));
            if let [material, path] = &targets[..]
                && let Some((prim, name)) = self.find_collection(path)
            {
                let collection = self.collection(prim, name)?;
                if is_physical {
                    collection.warn(prim);
                }
                bindings.push(binding(property, material.clone(), Some(collection)));
            } else if is_physical || (purpose == Purpose::Physics && !targets.is_empty()) {
                let needs = "a material, and a collection whose CollectionAPI is applied";
                owner.warn(property, format!("{property} must name {needs}; it is ignored"));
            }
        }
        Ok(self.bindings.borrow_mut().entry((owner.index, purpose)).or_insert(bindings.into()).clone())
    }

    /// The nearest binding wins, unless one above it is stronger than its descendants. On one prim, the first
    /// collection that applies wins over the direct binding.
    pub fn binding(&self, prim: Prim<'a>, purpose: Purpose) -> Result<Option<Binding<'a>>, Error> {
        let mut found = None::<Binding>;
        for owner in prim.lineage() {
            for binding in self.bindings_on(owner, purpose)?.iter() {
                let wins = binding.is_strong || found.as_ref().is_none_or(|held| held.owner == owner);
                if wins && binding.collection.as_ref().is_none_or(|collection| collection.contains(prim)) {
                    found = Some(binding.clone());
                    if binding.collection.is_some() {
                        break;
                    }
                }
            }
        }
        Ok(found)
    }

    /// The material that is bound to a prim, if it has this schema.
    pub fn bound(&self, prim: Prim<'a>, schema: &str) -> Result<Option<Prim<'a>>, Error> {
        let for_physics = self.binding(prim, Purpose::Physics)?;
        let is_meant = for_physics.is_some();
        let binding = if is_meant { for_physics } else { self.binding(prim, Purpose::All)? };
        let Some(Binding { owner, property, material: path, .. }) = binding else { return Ok(None) };
        let material = self.stage.find(&path);
        if material.is_none() && is_meant {
            owner.warn(&property, format!("the material {path} does not exist; the default is used"));
        }
        Ok(material.filter(|material| material.type_name() == "Material" && material.has(schema)))
    }
}
