//! Writes every composed module into a folder, for compilers other than naga to check.

use std::path::PathBuf;
use tumble_shaders::{Module, Variant, compose};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: export FOLDER")?);
    std::fs::create_dir_all(&folder)?;
    for (index, variant) in Variant::samples().enumerate() {
        for module in Module::all_for(variant) {
            let is_jointed =
                variant.features.has_joints() || module.name().ends_with("trees") || module.name().ends_with("joints");
            let mark = if is_jointed { "-jointed" } else { "" };
            let name = format!("{}-{index}{mark}.wgsl", module.name().replace("::", "-"));
            std::fs::write(folder.join(name), compose(module, variant)?)?;
        }
    }
    Ok(())
}
