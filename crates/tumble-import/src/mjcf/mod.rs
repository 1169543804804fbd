//! MuJoCo's model format. docs/mjcf.md is the manual.

mod actuator_dynamics;
mod actuator_law;
mod actuators;
mod base;
mod bodies;
mod builtin_meshes;
mod cameras;
mod constraints;
mod contact_sensors;
mod contacts;
mod copying;
mod defaults;
mod drives;
mod filter;
mod geoms;
mod height_fields;
mod inertia;
mod item;
mod joints;
mod keyframes;
mod layout;
mod looks;
mod mass_matrix;
mod merging;
mod mesh_files;
mod mesh_mass;
mod meshes;
mod options;
mod pose;
mod references;
mod schema;
mod sensor_widths;
mod sensors;
mod softness;
mod textures;
mod transmissions;
mod tree;

pub use joints::Coordinate;

use crate::options::{Choice, Format};
use crate::report::{Error, Report};
use crate::xml::Element;
use crate::{Imported, Importer};
use height_fields::HeightFields;
use item::{Item, Names};
use meshes::Meshes;
use options::Flags;
use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use tree::Tree;
use tumble_scene::{AxisHandle, ContactModel, Scene};

pub const FORMAT: Format = Format { name: "an MJCF file", takes: &[Choice::Base, Choice::Drive] };

/// A few words can stand for every body, so such lists would grow with the square of the file.
const MOST_LISTED_BODIES: usize = 10_000_000;

/// A model on its way to a scene.
struct Reader<'a> {
    tree: &'a Tree,
    flags: Flags<'a>,
    meshes: Meshes<'a>,
    height_fields: HeightFields,
    bodies: Vec<bodies::Body<'a>>,
    geoms: Vec<geoms::Geom<'a>>,
    sites: Vec<bodies::Site<'a>>,
    /// The pose of each is that of the frame that it is given in.
    cameras: Vec<bodies::Site<'a>>,
    lights: Vec<bodies::Site<'a>>,
    tendons: Vec<constraints::Tendon>,
    /// By each joint's node.
    freedoms: HashMap<usize, joints::Freedom>,
    /// By each actuator's node: the place of its first control among the scene's actuators.
    controls: HashMap<usize, usize>,
    /// Whether the importer has made the actuators position servos, which are to hold each keyframe's pose.
    holds_poses: bool,
    /// The axes that an actuator moves through a coupling.
    driven_by_tendons: HashSet<AxisHandle>,
    camera_names: Names<Item<'a>>,
    body_names: Names<usize>,
    geom_names: Names<usize>,
    site_names: Names<usize>,
    joint_names: Names<joints::Freedom>,
    /// Those that are left out have names too.
    tendon_names: Names<Option<usize>>,
    actuator_names: Names<actuators::Output>,
    constraint_names: HashSet<String>,
    /// In exclusions and sensors.
    listed_bodies: Cell<usize>,
    mass_matrix: mass_matrix::MassMatrix,
    scene: Scene,
    coordinates: Vec<Coordinate>,
}

impl<'a> Reader<'a> {
    fn new(tree: &'a Tree, model: ContactModel) -> Result<Self, Error> {
        let flags = Flags::read(tree, model)?;
        Ok(Self {
            tree,
            scene: Scene::with_settings(options::settings(tree, &flags, model)?),
            meshes: Meshes::read(tree)?,
            height_fields: HeightFields::read(tree)?,
            flags,
            bodies: Vec::new(),
            geoms: Vec::new(),
            sites: Vec::new(),
            cameras: Vec::new(),
            lights: Vec::new(),
            tendons: Vec::new(),
            freedoms: HashMap::new(),
            controls: HashMap::new(),
            holds_poses: false,
            driven_by_tendons: HashSet::new(),
            camera_names: Names::of("camera"),
            body_names: Names::of("body"),
            geom_names: Names::of("geom"),
            site_names: Names::of("site"),
            joint_names: Names::of("joint"),
            tendon_names: Names::of("tendon"),
            actuator_names: Names::of("actuator"),
            constraint_names: HashSet::new(),
            listed_bodies: Cell::new(0),
            mass_matrix: Default::default(),
            coordinates: Vec::new(),
        })
    }

    fn count_listed(&self, item: Item, bodies: usize) -> Result<(), Error> {
        self.listed_bodies.update(|listed| listed + bodies);
        if self.listed_bodies.get() > MOST_LISTED_BODIES {
            let what = "subtree sensors, and the exclusions between welded bodies and their children,";
            return Err(item.error(format!("{what} list more than {MOST_LISTED_BODIES} bodies in all")));
        }
        Ok(())
    }
}

pub fn read(root: Element, importer: &Importer, report: &mut Report) -> Result<Imported, Error> {
    let mut tree = Tree::new(report);
    let imported = tree.read(root).and_then(|()| compile(&mut tree, importer));
    tree.pass_warnings_to(report);
    imported
}

fn compile(tree: &mut Tree, importer: &Importer) -> Result<Imported, Error> {
    let model = importer.contact_model.unwrap_or(options::DEFAULT_CONTACT_MODEL);
    tumble_scene::internal::note_inputs(|| options::asset_files(tree));
    schema::audit(tree, model);
    base::apply(tree, importer.options.base)?;
    let mut reader = Reader::new(tree, model)?;
    reader.gather_bodies()?;
    reader.weigh_bodies()?;
    reader.add_bodies()?;
    let colliders = reader.add_colliders()?;
    reader.add_cameras()?;
    if importer.visuals {
        reader.add_looks(&colliders)?;
    }
    reader.add_joints()?;
    reader.add_tendons()?;
    reader.add_equalities()?;
    reader.add_actuators(importer.options.drive)?;
    reader.add_sensors(&colliders)?;
    reader.add_keyframes()?;
    Ok(Imported { coordinates: reader.coordinates, ..Imported::new(reader.scene) })
}
