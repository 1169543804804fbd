//! Finds an adapter, or installs a software one.

use crate::PRODUCT;
use crate::shell::{Packages, cache_dir, cargo, conda_install, install, json_from, run, target_dir};
use anyhow::{Context, Result, ensure};
use std::env::{self, consts::EXE_SUFFIX};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

const LAVAPIPE: Packages = Packages {
    what: "the software Vulkan driver lavapipe",
    apt: &["mesa-vulkan-drivers", "libvulkan1"],
    dnf: &["mesa-vulkan-drivers", "vulkan-loader"],
    pacman: &["vulkan-swrast", "vulkan-icd-loader"],
};
/// A user who sets one of these has chosen an adapter.
const CHOICES: [&str; 4] = ["VK_DRIVER_FILES", "VK_ICD_FILENAMES", "WGPU_ADAPTER_NAME", "WGPU_BACKEND"];

/// Which build of `tumble` is asked about adapters: the one that the task needs anyway.
pub enum Profile {
    Test,
    Release,
}

/// The environment in which programs see the chosen adapter.
#[derive(Clone)]
pub struct Driver {
    tumble: PathBuf,
    variables: Vec<(&'static str, OsString)>,
}

impl Driver {
    pub fn find(profile: Profile) -> Result<Self> {
        let system = Self::build(profile)?;
        if CHOICES.iter().any(|name| env::var_os(name).is_some()) {
            return system.announced();
        }
        let found = system.first_adapter().ok();
        if found.as_ref().is_some_and(|adapter| adapter["kind"] != "software") {
            return system.announced();
        }
        match system.conda_forge() {
            Ok(Some(driver)) => return driver.announced(),
            Ok(None) => {}
            Err(error) => eprintln!("conda-forge's lavapipe is not available: {error:#}"),
        }
        if found.is_none() {
            eprintln!("No graphics adapter was found.");
            install(&LAVAPIPE)?;
        }
        system.announced()
    }

    /// The distribution's lavapipe, whatever else there is. It is often much older than conda-forge's.
    pub fn distribution() -> Result<Self> {
        let system = Self::build(Profile::Test)?;
        let usable = || lavapipe_manifest(Path::new("/usr")).map(|file| system.with_manifest(file)).filter(Self::works);
        if usable().is_none() {
            install(&LAVAPIPE)?;
        }
        usable().context("the distribution's lavapipe is installed, but offers no adapter")?.announced()
    }

    fn build(profile: Profile) -> Result<Self> {
        let folder = match profile {
            Profile::Test => run(cargo().args(["test", "--no-run"]).args(PRODUCT)).map(|()| "debug"),
            Profile::Release => {
                run(cargo().args(["build", "--release", "--package", "tumble-cli"])).map(|()| "release")
            }
        }?;
        // Mesa's layer for ordering GPUs complains on a machine with no display.
        let mut variables = vec![("NODEVICE_SELECT", "1".into())];
        // Tests start hundreds of processes with the same shaders. A benchmark's first step must make its own.
        let kept =
            if matches!(profile, Profile::Test) { target_dir()?.join("shaders").into() } else { OsString::new() };
        variables.push(("TUMBLE_CACHE_DIR", kept));
        Ok(Self { tumble: target_dir()?.join(folder).join(format!("tumble{EXE_SUFFIX}")), variables })
    }

    /// Has lavapipe run four lanes at a time instead of eight, unless the user has chosen. It then compiles in half the
    /// time.
    pub fn with_narrow_vectors(mut self) -> Result<Self> {
        const WIDTH: &str = "LP_NATIVE_VECTOR_WIDTH";
        if env::var_os(WIDTH).is_none() {
            // Mesa's cache does not tell the widths apart, and a shader of the other width crashes the rasteriser.
            let cache = cache_dir()?.join("narrow-shaders");
            std::fs::create_dir_all(&cache)?;
            self.variables.extend([(WIDTH, "128".into()), ("MESA_SHADER_CACHE_DIR", cache.into())]);
        }
        Ok(self)
    }

    /// Has lavapipe leave out LLVM's optimiser. Large kernels then compile three times as fast, and run slower.
    pub fn without_optimiser(self) -> Self {
        self.with_default("GALLIVM_PERF", "nopt")
    }

    /// Has lavapipe run a dispatch on the thread that submits it. The tests fill the cores anyway, and waking a pool
    /// for each small dispatch takes a third of their time.
    pub fn without_threads(self) -> Self {
        self.with_default("LP_NUM_THREADS", "0")
    }

    /// Has the GPU plan run the shaders as a GPU gets them. They take lavapipe several times as long to compile.
    pub fn with_gpu_shaders(self) -> Self {
        self.with_default("TUMBLE_FLATTEN", "cpu")
    }

    /// The user's own setting stays.
    fn with_default(mut self, name: &'static str, value: &str) -> Self {
        self.variables.extend(env::var_os(name).is_none().then(|| (name, value.into())));
        self
    }

    pub fn apply(&self, mut command: Command) -> Command {
        command.envs(self.variables.iter().cloned());
        command
    }

    pub fn tumble(&self) -> Command {
        self.apply(Command::new(&self.tumble))
    }

    fn first_adapter(&self) -> Result<serde_json::Value> {
        Ok(json_from(self.tumble().args(["adapters", "--json"]))?["adapters"][0].take())
    }

    fn works(&self) -> bool {
        self.first_adapter().is_ok()
    }

    fn announced(self) -> Result<Self> {
        let adapter = self.first_adapter()?;
        let [name, driver] = ["name", "driver"].map(|key| adapter[key].as_str().unwrap_or_default());
        eprintln!("Using {name}, {driver}");
        Ok(self)
    }

    fn with_manifest(&self, manifest: PathBuf) -> Self {
        let mut driver = self.clone();
        // Older loaders know only the second name.
        driver.variables.extend(["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, manifest.clone().into())));
        driver
    }

    /// conda-forge's lavapipe, if it is in the cache or there is a tool to install it with.
    fn conda_forge(&self) -> Result<Option<Self>> {
        let (prefix, packages) = (cache_dir()?.join("lavapipe"), ["mesa-lavapipe", "libvulkan-loader"]);
        let what = "the software driver lavapipe, as no GPU was found,";
        if lavapipe_manifest(&prefix).is_none() && !conda_install(what, &prefix, &packages)? {
            return Ok(None);
        }
        let mut driver = self.with_manifest(lavapipe_manifest(&prefix).context("the package has no driver manifest")?);
        if !driver.works() {
            // The system has no Vulkan loader. This one gets a folder of its own, because the prefix's other
            // libraries would displace the system's.
            let folder = prefix.join("loader");
            std::fs::create_dir_all(&folder)?;
            // Another task may have the old copy mapped, so it is replaced and not written over.
            let copy = tempfile::NamedTempFile::new_in(&folder)?.into_temp_path();
            std::fs::copy(prefix.join("lib/libvulkan.so.1"), &copy)?;
            copy.persist(folder.join("libvulkan.so.1"))?;
            let inherited = env::var_os("LD_LIBRARY_PATH").map(|paths| Vec::from_iter(env::split_paths(&paths)));
            driver
                .variables
                .push(("LD_LIBRARY_PATH", env::join_paths([vec![folder], inherited.unwrap_or_default()].concat())?));
        }
        ensure!(driver.works(), "the driver in {} offers no adapter", prefix.display());
        Ok(Some(driver))
    }
}

fn lavapipe_manifest(prefix: &Path) -> Option<PathBuf> {
    let names = [format!("lvp_icd.{}.json", env::consts::ARCH), "lvp_icd.json".into()];
    names.into_iter().map(|name| prefix.join("share/vulkan/icd.d").join(name)).find(|file| file.is_file())
}
