//! Writes every composed module into a folder, for compilers other than naga to check.

use std::path::PathBuf;
use tumble_shaders::{Composer, Module, Variant};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: export FOLDER")?);
    std::fs::create_dir_all(&folder)?;
    let mut composer = Composer::default();
    for (index, variant) in Variant::samples().enumerate() {
        for module in Module::all_for(variant) {
            let name = format!("{}-{index}.wgsl", module.name().replace("::", "-"));
            std::fs::write(folder.join(name), composer.compose(module, variant)?)?;
        }
    }
    Ok(())
}
