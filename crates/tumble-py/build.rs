//! Lets macOS leave Python's symbols unresolved when Cargo builds the module without maturin.

fn main() {
    pyo3_build_config::add_extension_module_link_args();
}
