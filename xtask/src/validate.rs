//! Runs `tumble check` on the shaders that a GPU gets, under Vulkan's validation layers, and validates their SPIR-V.

use crate::adapter::{Driver, Profile};
use crate::shell::{self, Packages, cache_dir, conda_install, install, which};
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

const TOOLS: Packages = Packages {
    what: "Vulkan's validation layers and spirv-val",
    apt: &["vulkan-validationlayers", "spirv-tools"],
    dnf: &["vulkan-validation-layers", "spirv-tools"],
    pacman: &["vulkan-validation-layers", "spirv-tools"],
};
const LAYER: &str = "VK_LAYER_KHRONOS_validation";
/// naga gives every struct and array a layout, even in memory that should have none. wgpu silences this rule for the same
/// reason: https://github.com/gfx-rs/wgpu/issues/7696
const BROKEN_BY_NAGA: &str = "VUID-StandaloneSpirv-None-10684";
const MANIFEST: &str = "share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json";

/// The prefix that has both tools: conda-forge's, which are as new as its lavapipe, or else the system's.
fn tools() -> Result<PathBuf> {
    let prefix = cache_dir()?.join("validation");
    if prefix.join(MANIFEST).exists()
        || conda_install(TOOLS.what, &prefix, &["vulkan-validation-layers", "spirv-tools"])?
    {
        return Ok(prefix);
    }
    if !Path::new("/usr").join(MANIFEST).exists() || which(&["spirv-val"]).is_none() {
        install(&TOOLS)?;
    }
    Ok("/usr".into())
}

/// Has the layer check everything, synchronisation included, and write to a file. Returns the file.
fn add_layer(command: &mut Command, prefix: &Path, folder: &Path) -> Result<PathBuf> {
    // The manifest names its library without a path, and the prefix's other libraries would displace the system's.
    let mut manifest: serde_json::Value = serde_json::from_slice(&std::fs::read(prefix.join(MANIFEST))?)?;
    let library = prefix.join("lib").join(manifest["layer"]["library_path"].as_str().unwrap_or_default());
    if library.exists() {
        manifest["layer"]["library_path"] = library.to_string_lossy().into();
    }
    std::fs::write(folder.join("layer.json"), manifest.to_string())?;
    let (settings, log) = (folder.join("vk_layer_settings.txt"), folder.join("validation.log"));
    let lines = [
        "validate_sync = true",
        "syncval_shader_accesses_heuristic = true",
        "enables = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
        &format!("message_id_filter = {BROKEN_BY_NAGA}"),
        "report_flags = error,info",
        "debug_action = VK_DBG_LAYER_ACTION_LOG_MSG",
        &format!("log_filename = {}", log.display()),
    ];
    std::fs::write(&settings, String::from_iter(lines.map(|line| format!("khronos_validation.{line}\n"))))?;
    command.env("VK_LAYER_PATH", folder).env("VK_INSTANCE_LAYERS", LAYER).env("VK_LAYER_SETTINGS_PATH", settings);
    Ok(log)
}

pub fn check(parts: &[&str]) -> Result<()> {
    let (prefix, folder) = (tools()?, tempfile::tempdir()?);
    let driver = Driver::find(Profile::Test)?.with_narrow_vectors()?.without_threads().without_optimiser();
    let mut tumble = driver.tumble();
    tumble.args(["check", "--quick", "--json", "--plan", "gpu"]).args(parts).env("TUMBLE_FLATTEN", "0");
    let log = add_layer(tumble.env("MESA_SPIRV_DUMP_PATH", folder.path()), &prefix, folder.path())?;
    let output = tumble.output()?;
    let printed = String::from_utf8_lossy(&output.stdout);
    let report: serde_json::Value = serde_json::from_str(
        printed.lines().find(|line| line.starts_with('{')).unwrap_or_default(),
    )
    .with_context(|| {
        format!("`tumble check` gave no report ({}): {}", output.status, String::from_utf8_lossy(&output.stderr))
    })?;
    for part in report["parts"].as_array().into_iter().flatten() {
        println!("{}, {}: {} s", part["part"], part["schedule"], part["seconds"]);
        ensure!(part["correct"] == true, "it is wrong: {part:#}");
    }
    ensure!(output.status.success(), "`tumble check` failed");
    let unused = &report["unused_features"];
    ensure!(!parts.is_empty() || unused.as_array().is_some_and(Vec::is_empty), "no part of the check uses {unused}");

    let log = std::fs::read_to_string(log).context("the validation layer did not run")?;
    ensure!(log.to_lowercase().contains("synchronization"), "the layer does not check synchronisation:\n{log}");
    ensure!(!log.contains("Validation Error"), "{log}");
    let files = folder.path().read_dir()?.flatten().map(|entry| entry.path());
    // Mesa 26 names them by their stage, and older versions by their format.
    let modules =
        Vec::from_iter(files.filter(|file| file.extension().is_some_and(|end| end == "comp" || end == "spirv")));
    ensure!(!modules.is_empty(), "the driver saved no SPIR-V, as only Mesa's do");
    for module in &modules {
        let validator = |rules| {
            let mut command = Command::new(prefix.join("bin/spirv-val"));
            command.args(["--target-env", rules]).arg(module);
            command
        };
        // It stops at its first error, so SPIR-V's own rules are checked apart from Vulkan's.
        shell::run(&mut validator("spv1.6"))?;
        let Output { status, stderr, .. } = validator("vulkan1.3").output()?;
        let errors = String::from_utf8_lossy(&stderr);
        ensure!(status.success() || errors.contains(BROKEN_BY_NAGA), "{errors}");
    }
    println!("The validation layers found nothing, and {} modules of SPIR-V are valid.", modules.len());
    Ok(())
}
