//! The `compiler` and `option` elements. Where there are several, the later ones override.

use super::item::Item;
use super::tree::Tree;
use crate::report::Error;
use glam::DVec3;
use std::collections::HashSet;
use tumble_scene::{Air, CombineRule, ContactModel, FrictionCone, Integrator, Settings};

/// For a file whose importer chooses none.
pub const DEFAULT_CONTACT_MODEL: ContactModel = ContactModel::Mujoco;
const MOST_SUBSTEPS: f64 = 1024.0;

#[derive(Default)]
pub struct Compiler {
    /// Radians in one of the file's angles.
    pub angle: f64,
    pub euler_sequence: String,
    pub asset_folder: String,
    pub mesh_folder: Option<String>,
    pub texture_folder: Option<String>,
    pub strip_paths: bool,
    pub auto_limits: bool,
    pub balance_inertia: bool,
    pub least_mass: f64,
    pub least_inertia: f64,
    pub total_mass: f64,
    /// `true`, `false` or `auto`.
    pub inertia_from_geoms: &'static str,
    pub inertia_groups: [f64; 2],
    /// `warning`, `merge` or `error`.
    pub conflict: &'static str,
}

impl Compiler {
    pub fn read(root: Item) -> Result<Self, Error> {
        let usual = Self {
            angle: 1f64.to_radians(),
            euler_sequence: "xyz".into(),
            asset_folder: String::new(),
            mesh_folder: None,
            texture_folder: None,
            strip_paths: false,
            auto_limits: true,
            balance_inertia: false,
            least_mass: 0.0,
            least_inertia: 0.0,
            total_mass: -1.0,
            inertia_from_geoms: "auto",
            inertia_groups: [0.0, 5.0],
            conflict: "warning",
        };
        root.children_called("compiler").try_fold(usual, Self::overridden_by)
    }

    fn overridden_by(self, item: Item) -> Result<Self, Error> {
        if item.choice("coordinate", &["local", "global"])? == Some("global") {
            return Err(item.error("global coordinates are not supported; MuJoCo 2.3.3 can save the file as local"));
        }
        let euler_sequence = item.text("eulerseq").map_or(self.euler_sequence, |given| given.trim().into());
        if euler_sequence.len() != 3 || !euler_sequence.chars().all(|letter| "xyzXYZ".contains(letter)) {
            return Err(item.error(format!("eulerseq is {euler_sequence:?}; it must be three of x, y, z, X, Y and Z")));
        }
        let radians_in = |unit| if unit == "radian" { 1.0 } else { 1f64.to_radians() };
        let from_geoms = item.choice("inertiafromgeom", &["true", "false", "auto"])?;
        Ok(Self {
            angle: item.choice("angle", &["degree", "radian"])?.map_or(self.angle, radians_in),
            euler_sequence,
            asset_folder: item.text("assetdir").map_or(self.asset_folder, String::from),
            mesh_folder: item.text("meshdir").map(String::from).or(self.mesh_folder),
            texture_folder: item.text("texturedir").map(String::from).or(self.texture_folder),
            strip_paths: item.flag("strippath", self.strip_paths)?,
            auto_limits: item.flag("autolimits", self.auto_limits)?,
            balance_inertia: item.flag("balanceinertia", self.balance_inertia)?,
            least_mass: item.amount("boundmass", self.least_mass)?,
            least_inertia: item.amount("boundinertia", self.least_inertia)?,
            total_mass: item.number("settotalmass", self.total_mass)?,
            inertia_from_geoms: from_geoms.unwrap_or(self.inertia_from_geoms),
            inertia_groups: item.exactly("inertiagrouprange")?.unwrap_or(self.inertia_groups),
            conflict: item.choice("conflict", &["warning", "merge", "error"])?.unwrap_or(self.conflict),
        })
    }
}

/// The files that the assets name, whether or not they are read.
pub fn asset_files(tree: &Tree) -> Vec<std::path::PathBuf> {
    const OF_TEXTURES: [&str; 7] = ["file", "fileright", "fileleft", "fileup", "filedown", "filefront", "fileback"];
    let shapes = ["mesh", "hfield", "skin"].into_iter().flat_map(|tag| tree.assets(tag));
    let mut files = Vec::from_iter(shapes.filter_map(|item| Some(item.locate_asset(item.own("file")?))));
    for texture in tree.assets("texture") {
        let written = OF_TEXTURES.into_iter().filter_map(|name| texture.own(name));
        files.extend(written.map(|written| texture.locate_texture(written)));
    }
    files
}

impl Item<'_> {
    /// Where the file of a mesh or a height field is.
    pub fn locate_asset(self, written: &str) -> std::path::PathBuf {
        self.locate_in(&self.compiler().mesh_folder, written)
    }

    pub fn locate_texture(self, written: &str) -> std::path::PathBuf {
        self.locate_in(&self.compiler().texture_folder, written)
    }

    fn locate_in(self, folder: &Option<String>, written: &str) -> std::path::PathBuf {
        let compiler = self.compiler();
        let bare = written.rsplit(['/', '\\']).next().filter(|_| compiler.strip_paths);
        let folder = folder.as_ref().unwrap_or(&compiler.asset_folder);
        self.tree.locate(self.node().model, folder, bare.unwrap_or(written), &self.node().place.path)
    }
}

/// What the options switch off.
pub struct Flags<'a> {
    off: HashSet<&'a str>,
    actuator_groups: Vec<f64>,
}

impl<'a> Flags<'a> {
    pub fn read(tree: &'a Tree, model: ContactModel) -> Result<Self, Error> {
        let (mut off, is_soft) = (HashSet::new(), model == ContactModel::Mujoco);
        for item in tree.section("option").filter(|item| item.tag() == "flag") {
            for (name, _) in &item.node().attributes {
                if item.choice(name, &["enable", "disable"])? == Some("disable") {
                    off.insert(name.as_str());
                    if is_soft && name == "refsafe" {
                        item.warn("refsafe cannot be disabled, so every time constant is at least two steps");
                    }
                    continue;
                }
                off.remove(name.as_str());
                if name == "override" || name == "sleep" || is_soft && (name == "diagexact" || name == "speculative") {
                    item.warn(format!("{name} is not supported, so it stays disabled"));
                }
            }
        }
        let last = tree.root().children_called("option").filter(|item| item.has("actuatorgroupdisable")).last();
        Ok(Self { off, actuator_groups: last.map_or(Ok(Vec::new()), |item| item.list("actuatorgroupdisable"))? })
    }

    pub fn disables_group(&self, of_actuators: i64) -> bool {
        self.actuator_groups.contains(&(of_actuators as f64))
    }

    pub fn allow(&self, flag: &str) -> bool {
        let wider = match flag {
            "contact" | "equality" | "frictionloss" | "limit" => "constraint",
            "spring" | "damper" => "passive",
            other => other,
        };
        !self.off.contains(flag) && !self.off.contains(wider)
    }

    /// Whether the medium and gravity compensation act.
    pub fn allow_passive_forces(&self) -> bool {
        self.allow("spring") || self.allow("damper")
    }

    /// The value, or 0 if its flag is off.
    pub fn gate(&self, flag: &str, value: f64) -> f32 {
        if self.allow(flag) { value as f32 } else { 0.0 }
    }
}

/// For the rigid model. One substep is the step of MuJoCo's first-order integrators, errors and all, and contacts need
/// 100 of them a second. It takes more to come within a percent of Runge-Kutta, and more again with a medium, whose drag
/// is explicit.
fn substeps(step: f64, integrator: &str, has_medium: bool) -> u32 {
    let (rate, least) = match (integrator, has_medium) {
        ("RK4", true) => (800.0, 2.0),
        ("RK4", false) => (400.0, 2.0),
        _ => (100.0, 1.0),
    };
    (step * rate).ceil().clamp(least, MOST_SUBSTEPS) as u32
}

/// Adds the options that only MuJoCo's contact model reads. It takes the file's own step, in one substep.
fn soft_settings(tree: &Tree, flags: &Flags, mut settings: Settings) -> Result<Settings, Error> {
    for item in tree.root().children_called("option") {
        settings.cone = match item.choice("cone", &["pyramidal", "elliptic"])? {
            Some("elliptic") => FrictionCone::Elliptic,
            Some(_) => FrictionCone::Pyramidal,
            None => settings.cone,
        };
        let impratio = item.number("impratio", settings.impratio.into())?;
        settings.impratio = impratio as f32;
        if settings.impratio < 1e-9 {
            return Err(item.error(format!("impratio is {impratio}; it must be at least 1e-9")));
        }
        let integrators = ["Euler", "RK4", "implicit", "implicitfast", "discrete"];
        settings.integrator = match item.choice("integrator", &integrators)? {
            Some("Euler") => Integrator::Euler,
            Some("RK4") => Integrator::Rk4,
            Some("implicitfast") => Integrator::Implicit,
            Some(other) => {
                item.warn(format!("the integrator {other} is not supported, so implicitfast stands in"));
                Integrator::Implicit
            }
            None => settings.integrator,
        };
        if item.choice("solmix", &["average", "series"])? == Some("series") {
            item.warn("a solmix of series is not supported, so solref and solimp are averaged");
        }
        if item.integer("noslip_iterations", 0)? > 0 {
            item.warn("noslip_iterations is not supported, so contacts creep as they do in MuJoCo without it");
        }
    }
    if settings.integrator == Integrator::Euler && !flags.allow("eulerdamp") {
        settings.integrator = Integrator::ExplicitEuler;
    }
    // The file was tuned with these, so they count as set even at their defaults.
    let (cone, integrator, impratio) = (settings.cone, settings.integrator, settings.impratio);
    Ok(settings.contact_model(ContactModel::Mujoco).substeps(1).cone(cone).integrator(integrator).impratio(impratio))
}

pub fn settings(tree: &Tree, flags: &Flags, model: ContactModel) -> Result<Settings, Error> {
    let (mut step, mut gravity, mut rule) = (0.002, DVec3::new(0.0, 0.0, -9.81), CombineRule::Max);
    let (mut integrator, mut air) = ("Euler", Air::new(0.0).by_inertia(true));
    for item in tree.root().children_called("option") {
        integrator = item.text("integrator").map_or(integrator, str::trim);
        step = item.number("timestep", step)?;
        if step < 1e-9 {
            return Err(item.error(format!("timestep is {step}; it must be at least 1e-9")));
        }
        gravity = item.vector("gravity", gravity)?;
        match item.choice("fricmix", &["max", "min", "geometric"])? {
            Some("geometric") => item.warn("a geometric fricmix is not supported, so the larger friction applies"),
            Some(word) => rule = if word == "min" { CombineRule::Min } else { CombineRule::Max },
            None => {}
        }
        air.density = item.amount("density", air.density.into())? as f32;
        air.viscosity = item.amount("viscosity", air.viscosity.into())? as f32;
        air.wind = item.vector("wind", air.wind.as_dvec3())?.as_vec3();
    }
    let mut settings = Settings::default();
    settings.air = Some(air).filter(|air| air.density + air.viscosity > 0.0 && flags.allow_passive_forces());
    let substeps = substeps(step, integrator, settings.air.is_some());
    let settings = settings
        .time_step(step as f32)
        .substeps(substeps)
        .gravity(if flags.allow("gravity") { gravity } else { DVec3::ZERO }.as_vec3())
        .friction_combine(rule);
    if model == ContactModel::Mujoco { soft_settings(tree, flags, settings) } else { Ok(settings) }
}
