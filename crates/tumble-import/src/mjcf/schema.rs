//! What the reader knows. Every other element and attribute draws a warning.

use super::item::Item;
use super::sensors;
use super::tree::Tree;
use std::collections::BTreeSet;
use tumble_scene::ContactModel;

const ORIENTATION: &str = "pos quat axisangle euler xyaxes zaxis";
const IN_BODY: &str = "body frame inertial joint freejoint geom site camera light";
const ACTUATORS: &str = "general motor position velocity intvelocity pid cylinder";
/// These do nothing, and their reader says so.
const IDLE_ACTUATORS: &str = "orientation damper muscle adhesion dcmotor plugin";
const SENSOR: &str = "name user noise data body site joint tendon actuator objtype objname reftype refname cutoff";
/// They concern only drawing, memory or the user's own code, whatever is in them.
const HARMLESS: &str = "visual statistic size custom camera light texture material skin lengthrange";
const SOFTNESS: &str = "solref solimp solmix solreflimit solimplimit solreffriction solimpfriction";
/// These do nothing while they are zero or false.
const IDLE_AT_ZERO: &str = "alignfree fitaabb align shellinertia adhesion surfacevel actuatorgravcomp \
                            springyield delay nsample interval time act actearly fluidshape";

/// The attributes that are read or cannot change the dynamics, and the children that may follow.
fn known(parent: &str, tag: &str) -> (&'static [&'static str], &'static [&'static str]) {
    match (parent, tag) {
        (_, "mujoco") => (
            &["model"],
            &["compiler option default asset worldbody contact tendon equality actuator sensor keyframe", "extension"],
        ),
        (_, "compiler") => (
            &[
                "angle eulerseq assetdir meshdir strippath autolimits balanceinertia boundinertia boundmass",
                "inertiafromgeom inertiagrouprange settotalmass coordinate texturedir discardvisual fusestatic",
                "usethread saveinertial savecanonical savecompiled conflict passthrough",
            ],
            &[],
        ),
        (_, "option") => (
            &[
                "timestep gravity density viscosity wind integrator fricmix magnetic apirate actuatorgroupdisable",
                "solver cone jacobian impratio iterations tolerance ls_iterations ls_tolerance noslip_iterations",
                "noslip_tolerance ccd_iterations ccd_tolerance mpr_iterations mpr_tolerance sleep_tolerance",
            ],
            &["flag"],
        ),
        (_, "flag") => (
            &[
                "actuation clampctrl constraint contact damper equality filterparent frictionloss gravity limit",
                "passive spring sensor override sleep autoreset diagexact energy eulerdamp fwdinv invdiscrete",
                "island midphase multiccd nativeccd primalnoslip refsafe speculative warmstart",
            ],
            &[],
        ),
        (_, "default") => (&["class"], &["default mesh joint geom site pair equality tendon", ACTUATORS]),
        (_, "asset") => (&[], &["mesh hfield model"]),
        (_, "mesh") => (
            &[
                "name class file content_type vertex face scale refpos refquat inertia",
                "normal texcoord facetexcoord smoothnormal material builtin params",
            ],
            &[],
        ),
        (_, "model") => (&["name file content_type"], &[]),
        (_, "hfield") => (&["name file content_type nrow ncol size elevation"], &[]),
        (_, "worldbody") => (&["childclass"], &["body frame geom site"]),
        (_, "body") => (&["name childclass mocap gravcomp user simple fuse sleep", ORIENTATION], &[IN_BODY]),
        (_, "frame") => (&["name childclass", ORIENTATION], &[IN_BODY]),
        (_, "inertial") => (&["mass diaginertia fullinertia", ORIENTATION], &[]),
        ("fixed", "joint") => (&["joint coef"], &[]),
        ("spatial", "site") => (&["site"], &[]),
        ("spatial", "geom") => (&["geom sidesite"], &[]),
        ("spatial", "pulley") => (&["divisor"], &[]),
        ("equality", "joint") => (&["name class active joint1 joint2 polycoef"], &[]),
        (_, "joint") => (
            &[
                "name class type pos axis ref springref range limited margin stiffness damping armature frictionloss",
                "actuatorfrcrange actuatorfrclimited springdamper group user",
            ],
            &[],
        ),
        (_, "freejoint") => (&["name group"], &[]),
        (_, "geom") => (
            &[
                "name class type size fromto mesh hfield fitscale mass density group contype conaffinity condim",
                "friction priority margin gap material rgba castshadow user",
                ORIENTATION,
            ],
            &[],
        ),
        (_, "site") => (&["name class type size fromto group material mesh rgba user", ORIENTATION], &[]),
        ("sensor", "contact") => (&[SENSOR, "geom1 geom2 body1 body2 subtree1 subtree2 num reduce"], &[]),
        (_, "contact") => (&[], &["pair exclude"]),
        (_, "pair") => (&["name class geom1 geom2 condim friction margin gap"], &[]),
        (_, "exclude") => (&["name body1 body2"], &[]),
        ("mujoco", "tendon") => (&[], &["fixed spatial"]),
        ("equality", "tendon") => (&["name class active tendon1 tendon2 polycoef"], &[]),
        (_, "fixed" | "spatial" | "tendon") => (
            &[
                "name class range limited margin stiffness springlength damping armature frictionloss",
                "actuatorfrcrange actuatorfrclimited group user width material rgba",
            ],
            if tag == "spatial" { &["site geom pulley"] } else { &["joint"] },
        ),
        (_, "equality") => (&["active"], &["connect weld joint tendon"]),
        (_, "connect") => (&["name class active body1 body2 site1 site2 anchor"], &[]),
        (_, "weld") => (&["name class active body1 body2 site1 site2 anchor relpose torquescale"], &[]),
        (_, "actuator") => (&[], &[ACTUATORS]),
        (_, "general" | "motor" | "position" | "velocity" | "intvelocity" | "pid" | "cylinder") => (
            &[
                "name class joint jointinparent tendon site refsite body cranksite slidersite cranklength gear",
                "ctrlrange ctrllimited forcerange forcelimited armature damping kp kv dampratio inheritrange",
                "timeconst dyntype dynprm gaintype gainprm biastype biasprm lengthrange group user",
                "actrange actlimited delay nsample",
                "input posrange velrange ffrange ki imax slewmax area diameter bias",
            ],
            &[],
        ),
        (_, "keyframe") => (&[], &["key"]),
        (_, "key") => (&["name qpos qvel ctrl mpos mquat"], &[]),
        ("sensor", _) => (&[SENSOR], &[]),
        _ => (&[], &[]),
    }
}

/// Those of [`SOFTNESS`] that are read for MuJoCo's contact model.
fn known_softness(parent: &str, tag: &str) -> &'static str {
    match (parent, tag) {
        (_, "option") => "solmix",
        ("fixed" | "spatial" | "mujoco", _) => "",
        ("equality", _) | (_, "equality") => "solref solimp",
        (_, "geom") => "solref solimp solmix",
        (_, "pair") => "solref solimp solreffriction",
        (_, "joint" | "fixed" | "spatial" | "tendon") => "solreflimit solimplimit solreffriction solimpfriction",
        _ => "",
    }
}

fn lists(lists: &[&str], word: &str) -> bool {
    lists.iter().flat_map(|list| list.split(' ')).any(|listed| listed == word)
}

fn is_zero(value: &str) -> bool {
    value.split_whitespace().all(|word| word == "false" || word == "none" || word.parse() == Ok(0.0))
}

fn reason_left_out(parent: &str, tag: &str) -> &'static str {
    match (parent, tag) {
        (_, "flex" | "flexcomp" | "deformable" | "composite") => "flex is not supported, so it is left out",
        (_, "plugin") => "plugins are not supported, so it is left out",
        _ => "this element is unknown or not supported here, so it is left out with all that is in it",
    }
}

/// Warns of everything that the reader will pass over.
pub fn audit(tree: &Tree, model: ContactModel) {
    let mut waiting: Vec<(&str, Item)> = Vec::new();
    // What is attached of another model is in the tree, and draws on these.
    for model in BTreeSet::from_iter(tree.models.iter().flat_map(|model| &model.attached).map(|(model, _)| *model)) {
        let sections = tree.root_of(model).children().filter(|item| lists(&["compiler default asset"], item.tag()));
        waiting.extend(sections.map(|item| ("mujoco", item)));
    }
    waiting.push(("", tree.root()));
    while let Some((parent, item)) = waiting.pop() {
        let (attributes, children) = known(parent, item.tag());
        for (name, value) in item.node().attributes.iter().filter(|(name, _)| !lists(attributes, name)) {
            let is_soft = model == ContactModel::Mujoco;
            if is_soft && lists(&[known_softness(parent, item.tag())], name) {
                continue;
            }
            if !is_soft && lists(&[SOFTNESS], name) {
                item.warn("solref and solimp are approximated: contacts, limits and constraints are nearly rigid");
            } else if !(lists(&[IDLE_AT_ZERO], name) && is_zero(value)) {
                item.warn(format!("the attribute {name} is unknown or not supported, so it has no effect"));
            }
        }
        let first = waiting.len();
        for child in item.children().filter(|child| !lists(&[HARMLESS], child.tag())) {
            if lists(&[IDLE_ACTUATORS], child.tag()) && matches!(item.tag(), "actuator" | "default") {
                continue;
            }
            if item.tag() == "sensor" && !sensors::is_supported(child) {
                continue;
            }
            if lists(children, child.tag()) || item.tag() == "sensor" {
                waiting.push((item.tag(), child));
            } else if !(child.tag() == "deformable" && child.children().all(|skin| skin.tag() == "skin")) {
                child.warn(reason_left_out(item.tag(), child.tag()));
            }
        }
        waiting[first..].reverse();
    }
}
