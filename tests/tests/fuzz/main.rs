//! Every reader of files, on seeded damage to sound ones. No GPU.
//!
//! A reader must refuse a file by name, or else give a valid scene that survives a scene file. `TUMBLE_SEED` picks other
//! damage, and `TUMBLE_FULL_TESTS` more of it.

mod harness;
mod imports;
mod models;
mod mutator;
mod snapshots;
