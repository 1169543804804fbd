//! Composition: which specs speak about a prim, and how strongly.

use super::layer::{Edits, Files, Spec, Stack, Target, below};
use crate::report::{Error, Place};
use std::rc::Rc;

/// Arcs that lead to arcs.
const LONGEST_CHAIN: usize = 64;
/// All that are followed to compose one prim.
const MOST_ARCS: usize = 10_000;

/// The stronger first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Arc {
    Root,
    Inherit,
    Variant,
    Reference,
    Payload,
    Specialize,
}

/// How the paths behind an arc are named in front of it.
pub struct Renaming {
    from: String,
    to: String,
    /// Paths outside the target mean nothing in another file.
    keeps_others: bool,
}

impl Renaming {
    fn apply(&self, path: &str) -> Option<String> {
        below(path, &self.from).map(|rest| [&self.to, rest].concat()).or(self.keeps_others.then(|| path.into()))
    }
}

/// A spec, with the renamings between it and the stage.
pub struct Opinion {
    pub spec: Rc<Spec>,
    renamings: Vec<Rc<Renaming>>,
}

impl Opinion {
    pub fn on_stage(&self, path: &str) -> Option<String> {
        self.renamings.iter().rev().try_fold(path.into(), |path: String, renaming| renaming.apply(&path))
    }
}

/// A path in a stack of layers, and the arcs that lead on from there.
pub struct Node {
    arc: Arc,
    stack: Rc<Stack>,
    path: String,
    specs: Vec<Rc<Spec>>,
    renaming: Option<Rc<Renaming>>,
    /// Whether the arc is this prim's own, and not an ancestor's.
    is_direct: bool,
    /// Those for which nothing has been chosen yet, the strongest last.
    variant_sets: Vec<String>,
    arcs: Vec<Node>,
}

impl Node {
    pub fn root(stack: Rc<Stack>) -> Self {
        let (specs, path, variant_sets, arcs) = (stack.layers.clone(), String::new(), Vec::new(), Vec::new());
        Self { arc: Arc::Root, stack, path, specs, renaming: None, is_direct: false, variant_sets, arcs }
    }

    fn is_empty(&self) -> bool {
        self.specs.is_empty() && self.arcs.iter().all(Self::is_empty)
    }

    fn descend(&self, name: &str) -> Self {
        Self {
            arc: self.arc,
            stack: self.stack.clone(),
            path: [&self.path, "/", name].concat(),
            specs: self.specs.iter().filter_map(|spec| spec.child(name).cloned()).collect(),
            renaming: self.renaming.clone(),
            is_direct: false,
            variant_sets: Vec::new(),
            arcs: self.arcs.iter().map(|arc| arc.descend(name)).filter(|arc| !arc.is_empty()).collect(),
        }
    }

    /// Leaves what the descendants of an instance are made of: nothing outside its arcs may change them.
    pub fn seal_instance(&mut self) {
        fn has_direct(node: &Node) -> bool {
            node.arcs.iter().any(|arc| arc.is_direct || has_direct(arc))
        }
        if has_direct(self) {
            self.specs.clear();
            self.arcs.retain(|arc| arc.is_direct || has_direct(arc));
            self.arcs.iter_mut().filter(|arc| !arc.is_direct).for_each(Self::seal_instance);
        }
    }

    fn attach(&mut self, node: Self) {
        let rank = |node: &Self| (node.arc, !node.is_direct);
        self.arcs.insert(self.arcs.partition_point(|held| rank(held) <= rank(&node)), node);
    }

    /// The strongest first.
    pub fn opinions(&self) -> Vec<Opinion> {
        let mut lists = [Vec::new(), Vec::new()];
        self.gather(&mut Vec::new(), false, &mut lists);
        lists.into_iter().flatten().collect()
    }

    /// What is specialized goes in the second list, being weaker than all else.
    fn gather(&self, renamings: &mut Vec<Rc<Renaming>>, is_weak: bool, lists: &mut [Vec<Opinion>; 2]) {
        let (outer, is_weak) = (renamings.len(), is_weak || self.arc == Arc::Specialize);
        renamings.extend(self.renaming.clone());
        let opinion = |spec: &Rc<Spec>| Opinion { spec: spec.clone(), renamings: renamings.clone() };
        lists[usize::from(is_weak)].extend(self.specs.iter().map(opinion));
        self.arcs.iter().for_each(|arc| arc.gather(renamings, is_weak, lists));
        renamings.truncate(outer);
    }

    fn selection(&self, set: &str) -> Option<&String> {
        let own = self.specs.iter().find_map(|spec| spec.selections.get(set));
        own.or_else(|| self.arcs.iter().find_map(|arc| arc.selection(set)))
    }

    fn open_variant_set(&self) -> Option<&String> {
        self.variant_sets.last().or_else(|| self.arcs.iter().find_map(Self::open_variant_set))
    }

    /// The node of that set. The sites on the way to it are added to `chain`.
    fn undecided(&mut self, chain: &mut Vec<(Rc<Stack>, String)>) -> Option<&mut Self> {
        if !self.variant_sets.is_empty() {
            return Some(self);
        }
        chain.push((self.stack.clone(), self.path.clone()));
        self.arcs.iter_mut().find(|arc| arc.open_variant_set().is_some())?.undecided(chain)
    }
}

#[derive(Default)]
pub struct Composer {
    pub files: Files,
    /// The sites that lead to the arc that is being followed.
    chain: Vec<(Rc<Stack>, String)>,
    followed: usize,
}

impl Composer {
    pub fn child(&mut self, parent: &Node, name: &str) -> Result<Node, Error> {
        self.followed = 0;
        let mut node = parent.descend(name);
        self.expand(&mut node)?;
        self.choose_variants(&mut node)?;
        Ok(node)
    }

    /// Adds the arcs that the specs of a tree ask for.
    fn expand(&mut self, node: &mut Node) -> Result<(), Error> {
        self.chain.push((node.stack.clone(), node.path.clone()));
        node.arcs.iter_mut().try_for_each(|arc| self.expand(arc))?;
        type Field = fn(&Spec) -> &Edits<Target>;
        let fields: [(Arc, Field); 4] = [
            (Arc::Inherit, |spec| &spec.inherits),
            (Arc::Reference, |spec| &spec.references),
            (Arc::Payload, |spec| &spec.payloads),
            (Arc::Specialize, |spec| &spec.specializes),
        ];
        for (arc, field) in fields {
            for (target, place) in targets(node, field) {
                let is_external = !target.asset.is_empty();
                let stack =
                    if is_external { self.files.follow(&target.asset, &place)? } else { Some(node.stack.clone()) };
                let Some(stack) = stack else { continue };
                let Some(path) = Some(target.path).filter(|path| !path.is_empty()).or_else(|| default_prim(&stack))
                else {
                    let reason = "it has no defaultPrim, so the arc must name a prim";
                    self.files.warnings.warn(place, format!("@{}@ is left out: {reason}", target.asset));
                    continue;
                };
                let reached = self.follow(arc, stack, &path, &node.path, is_external, &place)?;
                if reached.is_empty() && matches!(arc, Arc::Reference | Arc::Payload) {
                    let file = reached.stack.layers[0].file.display();
                    self.files.warnings.warn(place, format!("its arc to {path} is left out: {file} has no such prim"));
                    continue;
                }
                node.attach(reached);
            }
        }
        self.imply_classes(node)?;
        node.specs
            .iter()
            .rev()
            .for_each(|spec| spec.variant_sets.apply(&mut node.variant_sets, |set| Some(set.clone())));
        node.variant_sets.reverse();
        self.chain.pop();
        Ok(())
    }

    /// A class that a referenced prim inherits from can be overridden in the layers that refer to it.
    fn imply_classes(&mut self, node: &mut Node) -> Result<(), Error> {
        let mut classes = Vec::new();
        for reference in node.arcs.iter().filter(|arc| !Rc::ptr_eq(&arc.stack, &node.stack)) {
            let inherited = reference.arcs.iter().filter(|arc| matches!(arc.arc, Arc::Inherit | Arc::Specialize));
            for class in inherited.filter(|class| class.is_direct) {
                let renamed = reference.renaming.as_ref().and_then(|renaming| renaming.apply(&class.path));
                classes.push((class.arc, renamed.unwrap_or_else(|| class.path.clone())));
            }
        }
        for (arc, path) in classes {
            let is_known = node.arcs.iter().any(|held| held.arc == arc && held.path == path);
            // A class within the referenced prim is reached through the reference, so only local specs are new.
            if !is_known && !self.closes_cycle(&node.stack, &path) {
                let mut class =
                    path.split('/').skip(1).fold(Node::root(node.stack.clone()), |at, name| at.descend(name));
                self.expand(&mut class)?;
                let renaming = Some(Rc::new(Renaming { from: path, to: node.path.clone(), keeps_others: true }));
                node.attach(Node { arc, renaming, is_direct: true, ..class });
            }
        }
        Ok(())
    }

    fn closes_cycle(&self, stack: &Rc<Stack>, path: &str) -> bool {
        let nests = |site: &str| below(site, path).or(below(path, site)).is_some();
        self.chain.iter().any(|(held, site)| Rc::ptr_eq(held, stack) && nests(site))
    }

    fn follow(
        &mut self,
        arc: Arc,
        stack: Rc<Stack>,
        path: &str,
        origin: &str,
        is_external: bool,
        place: &Place,
    ) -> Result<Node, Error> {
        self.followed += 1;
        if self.closes_cycle(&stack, path) {
            return Err(place.error(format!("its arc to {path} in {} makes a cycle", stack.layers[0].file.display())));
        }
        if self.chain.len() > LONGEST_CHAIN || self.followed > MOST_ARCS {
            return Err(place.error(format!("a prim may have {MOST_ARCS} arcs, in chains of up to {LONGEST_CHAIN}")));
        }
        let mut node = Node::root(stack);
        for name in path.split('/').skip(1) {
            // The variants of the target itself are left to the prim that asked for it.
            self.choose_variants(&mut node)?;
            node = node.descend(name);
            self.expand(&mut node)?;
        }
        let renaming = Renaming { from: path.into(), to: origin.into(), keeps_others: !is_external };
        Ok(Node { arc, renaming: Some(Rc::new(renaming)), is_direct: true, ..node })
    }

    fn choose_variants(&mut self, root: &mut Node) -> Result<(), Error> {
        let outer = self.chain.len();
        while let Some(set) = root.open_variant_set().cloned() {
            self.chain.truncate(outer);
            let choice = root.selection(&set).map(|name| (set, name.clone()));
            let Some(node) = root.undecided(&mut self.chain) else { break };
            node.variant_sets.pop();
            let Some(choice) = choice else { continue };
            let specs = node.specs.iter().filter_map(|spec| spec.variants.get(&choice).cloned()).collect();
            let (path, stack) = (node.path.clone(), node.stack.clone());
            let mut variant = Node { arc: Arc::Variant, path, specs, is_direct: true, ..Node::root(stack) };
            self.expand(&mut variant)?;
            node.attach(variant);
        }
        self.chain.truncate(outer);
        Ok(())
    }
}

/// The arcs of one kind that a node's specs leave, each with the place that asks for it.
fn targets(node: &Node, field: fn(&Spec) -> &Edits<Target>) -> Vec<(Target, Place)> {
    let mut list = Vec::new();
    let mut authors = std::collections::HashMap::new();
    for spec in node.specs.iter().rev() {
        let edits = field(spec);
        edits.apply(&mut list, |target| Some(target.clone()));
        authors.extend(edits.added().map(|target| (target, spec)));
    }
    let placed = |target| authors.get(&target).map(|spec| spec.place(&node.path)).map(|place| (target, place));
    list.into_iter().filter_map(placed).collect()
}

fn default_prim(stack: &Stack) -> Option<String> {
    let name = stack.layers[0].metadata.get("defaultPrim")?.word()?;
    Some(format!("/{}", name.trim_start_matches('/')))
}
