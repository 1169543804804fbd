//! Compiles the benchmarks' kernels with AMD's compiler, and holds them to what a GPU can run well.
//!
//! Mesa's driver RADV runs over a stand-in for the kernel's driver, which executes nothing. Tumble then sees a discrete
//! Radeon, and builds what a real GPU gets.

use crate::adapter::{Driver, Profile};
use crate::models;
use crate::shell::{self, cache_dir, which};
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;

const MOST_SPILLED: u64 = 64;
const MOST_CPU_SECONDS: f64 = 5.0;
/// A Radeon RX 6800.
const GPU: &str = "navi21";
const LIBRARIES: &str = "usr/lib/x86_64-linux-gnu";
const SHIM: &str = "libamdgpu_noop_drm_shim.so";
const PACKAGES: [&str; 4] = ["mesa-vulkan-drivers", "mesa-drm-shim", "libdrm2", "libdrm-amdgpu1"];

/// One scene for each set of kernels, with its size.
const SCENES: [(&str, &str); 16] = [
    ("stacks", "64"),
    ("pile", "20"),
    ("churn", "100"),
    ("churn_hulls", "100"),
    ("churn_cylinders", "100"),
    ("joint_grid", "12"),
    ("terrain_small", "8"),
    ("pile_asleep", "20"),
    ("platform_merged", "1"),
    ("dam", "1728"),
    ("towels", "1"),
    ("ant", "64"),
    ("humanoid", "64"),
    ("half_cheetah.xml", "64"),
    ("ant.xml", "64"),
    ("humanoid.xml", "64"),
];
/// Their files are a large download.
const LARGE_ROBOTS: [&str; 5] = ["go1_feet", "g1_feet", "go1", "panda", "leap"];

fn output_of(command: &mut Command) -> Result<String> {
    Ok(String::from_utf8(command.output()?.stdout)?)
}

/// Unpacks the driver into a folder of its own, and installs nothing. Debian 12 has it among its backports.
fn unpack_driver(folder: &Path) -> Result<()> {
    ensure!(which(&["apt-get"]).is_some() && cfg!(target_arch = "x86_64"), "it comes from Debian or Ubuntu on x86-64");
    let (lists, own_sources) = (tempfile::tempdir()?, tempfile::tempdir()?);
    std::fs::create_dir(lists.path().join("partial"))?;
    let sources = output_of(Command::new("apt-get").args([
        "indextargets",
        "--no-release-info",
        "--format",
        "$(RELEASE) $(REPO_URI)",
    ]))?;
    let mut options = vec!["-qq".into(), format!("-oDir::State::Lists={}", lists.path().display())];
    let mut packages = PACKAGES.map(String::from);
    if let Some(mirror) = sources.lines().find_map(|line| line.strip_prefix("bookworm ")) {
        let list = own_sources.path().join("backports.list");
        std::fs::write(list, format!("deb {mirror} bookworm-backports main\n"))?;
        options.extend([
            "-oDir::Etc::SourceList=/dev/null".into(),
            format!("-oDir::Etc::SourceParts={}", own_sources.path().display()),
        ]);
        packages = packages.map(|package| package + "/bookworm-backports");
    }
    let downloads = tempfile::tempdir()?;
    eprintln!("Unpacking Mesa's AMD driver into {}", folder.display());
    shell::run(Command::new("apt-get").args(&options).arg("update"))?;
    shell::run(Command::new("apt-get").args(&options).arg("download").args(packages).current_dir(&downloads))?;
    std::fs::create_dir_all(folder)?;
    downloads
        .path()
        .read_dir()?
        .try_for_each(|package| shell::run(Command::new("dpkg").arg("-x").arg(package?.path()).arg(folder)))
}

fn driver() -> Result<PathBuf> {
    let folder = cache_dir()?.join("radv");
    let is_there = |file: &str| folder.join(LIBRARIES).join(file).exists();
    if !is_there(SHIM) || !is_there("libvulkan_radeon.so") {
        unpack_driver(&folder)?;
    }
    Ok(folder)
}

/// The child's user time, from the last line of the shell's `times`.
fn cpu_seconds(output: &std::process::Output) -> Result<f64> {
    let out = String::from_utf8_lossy(&output.stdout);
    let (minutes, seconds) =
        out.lines().last().and_then(|times| times.split('s').next()?.split_once('m')).context("no time")?;
    Ok(60.0 * minutes.parse::<f64>()? + seconds.replace(',', ".").parse::<f64>()?)
}

struct Radv {
    folder: PathBuf,
    /// It may have had to supply the Vulkan loader.
    usual: Driver,
}

impl Radv {
    /// The command in a shell, which then prints the CPU time of its child.
    fn tumble(&self, arguments: &[&std::ffi::OsStr]) -> Result<Command> {
        let (usual, libraries) = (self.usual.tumble(), self.folder.join(LIBRARIES));
        let manifests = self.folder.join("usr/share/vulkan/icd.d").read_dir()?.flatten().map(|entry| entry.path());
        let manifest = manifests
            .into_iter()
            .find(|file| file.to_string_lossy().contains("radeon_icd"))
            .context("RADV has no manifest")?;
        let loader = usual.get_envs().find(|(name, _)| *name == "LD_LIBRARY_PATH").and_then(|(_, paths)| paths);
        let paths =
            std::env::join_paths([libraries.clone()].into_iter().chain(loader.iter().flat_map(std::env::split_paths)))?;
        let mut command = self.usual.apply(Command::new("sh"));
        command
            .args(["-c", r#"LD_PRELOAD="$SHIM" "$@"; code=$?; times; exit $code"#, "sh"])
            .arg(usual.get_program())
            .args(arguments);
        command.env("SHIM", libraries.join(SHIM)).env("LD_LIBRARY_PATH", paths).env("AMDGPU_GPU_ID", GPU);
        command.envs(["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, &manifest)));
        command.envs([
            ("RADV_DEBUG", "shaderstats,nocache"),
            ("MESA_SHADER_CACHE_DISABLE", "true"),
            ("TUMBLE_CACHE_DIR", ""),
        ]);
        command.env_remove("WGPU_ADAPTER_NAME");
        Ok(command)
    }

    fn works(&self) -> Result<()> {
        let output = self.tumble(&["adapters".as_ref()])?.output()?;
        ensure!(output.status.success(), "it offers no adapter: {}", String::from_utf8_lossy(&output.stderr));
        Ok(())
    }

    fn compile(&self, scene: &str, size: &str, flatten: &str) -> Result<Figures> {
        let subject = models::locate(scene)?;
        let arguments =
            ["bench".as_ref(), subject.as_ref(), "--compile-only".as_ref(), "--size".as_ref(), size.as_ref()];
        let output = self.tumble(&arguments)?.env("TUMBLE_FLATTEN", flatten).output()?;
        let [out, errors] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        ensure!(output.status.success(), "{scene} does not compile: {}", errors.lines().last().unwrap_or_default());
        let largest = |name: &str| {
            let lines = out.lines().chain(errors.lines());
            let all = lines.filter_map(|line| line.strip_prefix(name)?.strip_prefix(": ")?.trim().parse().ok());
            all.max().with_context(|| format!("the driver printed no statistics for {scene}"))
        };
        let seconds = cpu_seconds(&output)?;
        Ok(Figures { instructions: largest("Instructions")?, spilled: largest("Spilled VGPRs")?, seconds })
    }

    /// Prints a row of the table, and returns whether the scene is within the bounds. The shaders as they are written
    /// stand for what other drivers get, whose time this one says little about.
    fn judge(&self, scene: &str, size: &str) -> Result<bool> {
        let (usual, written) = (self.compile(scene, size, "")?, self.compile(scene, size, "0")?);
        let is_within = usual.spilled.max(written.spilled) <= MOST_SPILLED && usual.seconds <= MOST_CPU_SECONDS;
        println!("{scene:18}{usual}{written}{}", if is_within { "" } else { "  TOO MUCH" });
        Ok(is_within)
    }
}

/// The largest counts among a scene's kernels, and the time of the whole process.
struct Figures {
    instructions: u64,
    spilled: u64,
    seconds: f64,
}

impl std::fmt::Display for Figures {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{:14}{:9}{:13.1}", self.instructions, self.spilled, self.seconds)
    }
}

pub fn check(flags: &[&str]) -> Result<()> {
    let usual = Driver::find(Profile::Test)?;
    let radv = driver().map(|folder| Radv { folder, usual }).and_then(|radv| radv.works().map(|()| radv));
    let radv = match radv {
        Err(error) if flags.contains(&"--if-available") => {
            println!("SKIPPED: Mesa's AMD driver is not available: {error:#}");
            return Ok(());
        }
        radv => radv.context("Mesa's AMD driver is not available")?,
    };
    println!("{:20}{:36}as written", "", "by default (flattened)");
    println!("{:18}{}", "scene", "  instructions  spilled  CPU seconds".repeat(2));
    let large = LARGE_ROBOTS.map(|robot| (robot, "64")).into_iter().filter(|_| flags.contains(&"--all-robots"));
    let verdicts =
        SCENES.into_iter().chain(large).map(|(scene, size)| radv.judge(scene, size)).collect::<Result<Vec<_>>>()?;
    ensure!(
        !verdicts.contains(&false),
        "a kernel may spill {MOST_SPILLED} registers, and a scene take {MOST_CPU_SECONDS} s"
    );
    let check = radv.tumble(&["check", "planar"].map(AsRef::as_ref))?.output()?;
    ensure!(check.status.code() == Some(1), "`tumble check` does not fail on a device that executes nothing");
    Ok(())
}
