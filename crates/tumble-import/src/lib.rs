//! Reads MJCF, URDF, USD and FhSim files, and Tumble's own, as a [`Scene`]. No GPU.
//!
//! Whatever changes the dynamics is either honoured or named in a [`Warning`].
//!
//! ```no_run
//! let imported = tumble_import::load("ant.xml")?;
//! imported.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
//! println!("{} bodies", imported.scene.bodies().count());
//! # Ok::<(), tumble_import::Error>(())
//! ```
#![warn(missing_docs)]

mod fhsim;
mod looks;
mod mjcf;
mod options;
mod report;
mod source;
mod urdf;
mod usd;
mod xml;

pub use mjcf::Coordinate;
pub use options::{Base, Drive};
pub use report::{Error, Warning};

use glam::Vec3;
use options::{Format, Options};
use report::{Place, Report};
use source::Source;
use std::path::{Path, PathBuf};
use tumble_scene::{ContactModel, Integrator, Scene, SceneError};

const SCENE_FILE: Format = Format { name: "a scene file", takes: &[] };
const UNKNOWN_FORMAT: &str = "its name must end in .toml, .xml, .mjcf, .urdf, .usd, .usda, .usdc or .usdz";

/// A file as a valid scene.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// What the file describes, in its own axes and units.
    pub scene: Scene,
    /// What was not honoured, or had to be repaired.
    pub warnings: Vec<Warning>,
    /// The times at which the file asks for results, in rising order; the last ends the run. Only FhSim has any.
    pub output_times: Vec<f64>,
    /// The table that the file asks its results to be written to, in the working folder. Only FhSim has one.
    pub output_file: Option<PathBuf>,
    /// An MJCF file's joints, in the order of MuJoCo's `qpos` and `qvel`. Other formats have none.
    pub coordinates: Vec<Coordinate>,
}

impl Imported {
    fn new(scene: Scene) -> Self {
        Self { scene, warnings: Vec::new(), output_times: Vec::new(), output_file: None, coordinates: Vec::new() }
    }
}

/// Reads a file with the default choices.
pub fn load(path: impl AsRef<Path>) -> Result<Imported, Error> {
    Importer::new().load(path)
}

/// The choices that a file leaves open.
///
/// ```no_run
/// use tumble_import::{Base, Drive, Importer};
///
/// let servos = Drive::Position { stiffness: 200., damping: 10. };
/// let arm = Importer::new().base(Base::Fixed).drive(servos).strict(true).load("arm.urdf")?;
/// assert!(arm.warnings.is_empty());
/// # Ok::<(), tumble_import::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Importer {
    strict: bool,
    visuals: bool,
    gravity: Option<Vec3>,
    contact_model: Option<ContactModel>,
    options: Options,
}

impl Importer {
    /// The default choices.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets whether a warning is an error.
    pub fn strict(mut self, strict: bool) -> Self {
        self.strict = strict;
        self
    }

    /// Sets whether to read what only pictures need: [visual](tumble_scene::Visual) shapes, and colours. The colliders
    /// that the file hides behind them become transparent. Large meshes take time to read, and room in snapshots.
    pub fn visuals(mut self, visuals: bool) -> Self {
        self.visuals = visuals;
        self
    }

    /// Replaces the file's gravity; in its axes and units.
    pub fn gravity(mut self, gravity: Vec3) -> Self {
        self.gravity = Some(gravity);
        self
    }

    /// Chooses the contact model, for every format; it replaces that of a scene file. An MJCF file is read differently
    /// for each model, so choose it here rather than in the scene's settings afterwards.
    pub fn contact_model(mut self, model: ContactModel) -> Self {
        self.contact_model = Some(model);
        self
    }

    /// Reads a file. Its extension tells the format, and for `.xml` its root element does.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Imported, Error> {
        self.import(path.as_ref(), None)
    }

    /// Reads a text as if it were a file at `path`, which need not exist. That tells the format, the folder in which the files
    /// that it names are sought, and what errors call it.
    ///
    /// ```
    /// let text = r#"<mujoco><worldbody><body><freejoint/><geom size="0.1"/></body></worldbody></mujoco>"#;
    /// assert_eq!(tumble_import::Importer::new().load_text(text, "ball.xml")?.scene.bodies().count(), 1);
    /// # Ok::<(), tumble_import::Error>(())
    /// ```
    pub fn load_text(&self, text: &str, path: impl AsRef<Path>) -> Result<Imported, Error> {
        self.import(path.as_ref(), Some(text.trim_start_matches('\u{feff}')))
    }

    fn import(&self, path: &Path, text: Option<&str>) -> Result<Imported, Error> {
        let mut report = Report::default();
        let imported = self.read(path, text, &mut report).map_err(|error| report.explain(error))?;
        Ok(Imported { warnings: report.finish(self.strict)?, ..imported })
    }

    fn read(&self, path: &Path, text: Option<&str>, report: &mut Report) -> Result<Imported, Error> {
        let whole = Place::file(path.into());
        let mut imported = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("usd" | "usda" | "usdc" | "usdz") => {
                self.options.check(&usd::FORMAT, path)?;
                usd::read(path, text, self, report)?
            }
            Some("xml" | "urdf" | "mjcf" | "xacro") => {
                let source =
                    text.map_or_else(|| Source::read_xml(path, report), |text| Ok(Source::new(path, text.into())))?;
                self.read_xml(&source, report)?
            }
            extension => {
                let mut warnings = Vec::new();
                let scene = match text {
                    Some(text) => Scene::from_toml_at(text, path, &mut warnings),
                    None => Scene::load_with_warnings(path, &mut warnings),
                };
                if extension != Some("toml") && matches!(scene, Err(SceneError::File { .. })) {
                    return Err(whole.error(UNKNOWN_FORMAT));
                }
                report.warn_of_text(&warnings);
                let scene = scene?;
                self.options.check(&SCENE_FILE, path)?;
                Imported::new(scene)
            }
        };
        let settings = &mut imported.scene.settings;
        let was_rigid = settings.contact_model == ContactModel::Rigid && !settings.is_set("integrator");
        settings.gravity = self.gravity.or(settings.gravity);
        if let Some(model) = self.contact_model {
            *settings = settings.clone().contact_model(model);
        }
        let is_damped =
            imported.scene.joints().any(|(_, joint)| joint.axes.iter().any(|axis| axis.motor.damping > 0.0));
        if is_damped && was_rigid && self.contact_model == Some(ContactModel::Mujoco) {
            // Its gains were chosen for implicit motors, and Euler's integrator would take their damping explicitly.
            imported.scene.settings = imported.scene.settings.clone().integrator(Integrator::Implicit);
        }
        imported.scene.validate().map_err(|cause| whole.error(cause))?;
        Ok(imported)
    }

    fn read_xml(&self, source: &Source, report: &mut Report) -> Result<Imported, Error> {
        let document = xml::Document::parse(source, report)?;
        let root = document.root();
        let check = |format| self.options.check(format, &source.path);
        match root.tag() {
            "mujoco" => check(&mjcf::FORMAT).and_then(|()| mjcf::read(root, self, report)),
            "robot" => check(&urdf::FORMAT).and_then(|()| urdf::read(root, self, report)),
            "Contents" => check(&fhsim::FORMAT).and_then(|()| fhsim::read(root, self, report)),
            _ => Err(root.error("the root element must be <mujoco>, <robot> or, for FhSim, <Contents>")),
        }
    }
}
