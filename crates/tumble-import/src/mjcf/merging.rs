//! What becomes of the options of a model that is attached. The compiler's `conflict` decides, as in MuJoCo.

use super::item::Item;
use super::tree::Tree;
use crate::report::Error;

/// Those that change the dynamics here, with their defaults.
const OPTIONS: [(&str, &str); 9] = [
    ("timestep", "0.002"),
    ("gravity", "0 0 -9.81"),
    ("wind", "0 0 0"),
    ("magnetic", "0 -0.5 0"),
    ("density", "0"),
    ("viscosity", "0"),
    ("integrator", "Euler"),
    ("cone", "pyramidal"),
    ("impratio", "1"),
];

fn is_same(a: &str, b: &str) -> bool {
    let values = |text| str::split_whitespace(text).map(|word| word.parse::<f64>().map_err(|_| word));
    values(a).eq(values(b))
}

/// The last element that gives an option.
fn authored<'a>(root: Item<'a>, name: &str) -> Option<(Item<'a>, &'a str)> {
    root.children_called("option").filter_map(|item| Some((item, item.text(name)?))).last()
}

impl Tree {
    pub fn merge_options(&mut self, model: usize, attached: usize) -> Result<(), Error> {
        let (root, other, policy) = (self.root_of(model), self.root_of(attached), self.models[model].compiler.conflict);
        let mut adopted = Vec::new();
        for (name, usual) in OPTIONS {
            let (Some((item, theirs)), own) = (authored(other, name), authored(root, name)) else { continue };
            let ours = own.map_or(usual, |(_, value)| value);
            let conflict = format!("{name} is {theirs}, but the model that attaches this one has {ours}");
            match (policy, own) {
                _ if is_same(ours, theirs) => {}
                ("merge", None) => adopted.push((name.into(), theirs.into())),
                ("merge", Some((own, _))) if name == "timestep" => {
                    adopted.push((name.into(), item.number(name, 0.0)?.min(own.number(name, 0.0)?).to_string()));
                }
                ("merge" | "error", Some(_)) => return Err(item.error(conflict)),
                _ => item.warn(format!("{conflict}, which applies")),
            }
        }
        let flags = Vec::from_iter(other.section("option").filter(|item| item.tag() == "flag"));
        let is_shared = |given| root.section("option").any(|own| own.node().attributes.contains(given));
        for flag in flags.iter().filter(|flag| policy != "merge" && !flag.node().attributes.iter().all(is_shared)) {
            flag.warn("the flags of the model that attaches this one apply instead");
        }
        if policy == "merge" {
            let (flags, root) = (Vec::from_iter(flags.iter().map(|flag| flag.index)), root.index);
            let option = self.add(root, root, "option", adopted);
            self.nodes[option].children = flags;
        }
        Ok(())
    }
}
