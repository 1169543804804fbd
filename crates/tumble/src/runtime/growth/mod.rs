//! Growth without loss, and without the GPU waiting for the host.
//!
//! An environment that finds too little room stalls before it changes anything, and sits out all that follows. Each
//! submit stays in the journal until the GPU has reported that none did. If one did, the buffers grow and the journal
//! is submitted again; each environment joins in where it stalled.
//!
//! The states of one environment, which `shaders/state/progress.wgsl` keeps in its status:
//!
//! ```text
//!                a step needs more room than there is
//!    running ---------------------------------------------> stalled
//!     ^   ^                                                 |     |
//!     |   |  the replay reaches    the buffers grow, and    |     | they cannot grow
//!     |   |  the step at which     the job `resume` runs    |     | as far as it needs
//!     |   |  it stalled                                     |     v
//!     |   +------------------ resumed <---------------------+   frozen, with `Fault::NoRoom`
//!     |                                                           |
//!     +------------------------------ a reset --------------------+
//! ```
//!
//! The states of one submit in the journal:
//!
//! ```text
//!    in flight --> reported --+-- everyone had room ------------------> retired
//!        ^                    |
//!        |                    +-- someone came close: buffers grow ---> retired
//!        |                    |
//!        |                    +-- someone stalled: buffers grow --+
//!        |                                                        |
//!        +------- it and all later ones are submitted again ------+
//! ```
//!
//! A replayed step passes over the environments whose clocks are beyond it, and a replayed job over those that were not
//! stalled when it first ran. Changes of the topology are undone before a replay, and made again in their turn.

mod capacity;
mod journal;
mod moving;

pub use capacity::{Sizing, likely_contacts};
pub use journal::{Journal, Request};
