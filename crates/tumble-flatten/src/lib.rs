//! Rewrites a kernel as one function of scalars, for Mesa's drivers and for a browser's software adapter.
//!
//! Mesa inlines every call before it folds a constant, which for a robot's kernel takes it tens of seconds at every
//! start. It also fuses few products with their sums, and runs a `for` loop's body once more with every lane masked off.
//! So the kernel is run here on symbols: calls are inlined, constants folded, variables turned into values, and loops
//! tested at their ends. What that records is pruned, and becomes a new module.
//!
//! This crate is a part of `tumble` and changes with it. It makes no promise of stability to other users.

mod algebra;
mod columns;
mod control;
mod emit;
mod evaluate;
mod fusing;
mod graph;
mod memory;
mod prune;
mod unroll;

/// Changes whenever this crate's sources do, and so whenever its output might.
pub const FINGERPRINT: &str = env!("FINGERPRINT");

/// A flattened kernel as bytes for a file.
pub fn to_bytes(module: &naga::Module) -> Option<Vec<u8>> {
    postcard::to_stdvec(module).ok()
}

pub fn from_bytes(bytes: &[u8]) -> Option<naga::Module> {
    postcard::from_bytes(bytes).ok()
}

/// Whether the invocations of a flattened kernel wait for each other anywhere.
pub fn has_barrier(module: &naga::Module) -> bool {
    fn within(block: &naga::Block) -> bool {
        use naga::Statement::*;
        block.iter().any(|statement| match statement {
            ControlBarrier(_) | MemoryBarrier(_) | WorkGroupUniformLoad { .. } => true,
            Block(inner) => within(inner),
            If { accept, reject, .. } => within(accept) || within(reject),
            Loop { body, continuing, .. } => within(body) || within(continuing),
            Switch { cases, .. } => cases.iter().any(|case| within(&case.body)),
            _ => false,
        })
    }
    module.entry_points.iter().any(|entry| within(&entry.function.body))
}

/// A module that does not parse, or uses what cannot be flattened.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

type Outcome<T = ()> = Result<T, Error>;

fn unsupported<T>(what: impl std::fmt::Debug) -> Outcome<T> {
    Err(Error(format!("a kernel cannot be flattened because of {what:?}")))
}

/// A composed module, parsed once for all of its kernels.
pub struct Parsed(naga::Module);

impl Parsed {
    pub fn new(source: &str) -> Outcome<Self> {
        naga::front::wgsl::parse_str(source).map(Self).map_err(|error| Error(error.emit_to_string(source)))
    }

    /// A module with just this entry point, which does what it did apart from rounding. `known` has the quads that
    /// `known_quad` will find, or none if the kernel is to serve any.
    pub fn flatten(&self, entry: &str, known: &[[u32; 4]]) -> Outcome<naga::Module> {
        let Some(entry) = self.0.entry_points.iter().find(|own| own.name == entry) else { return unsupported(entry) };
        let graph = control::Machine::run(&self.0, &entry.function, known)?;
        Ok(emit::module(&self.0, entry, &graph, &prune::Schedule::of(&graph)))
    }
}
