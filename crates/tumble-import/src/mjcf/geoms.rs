//! Geoms: what each weighs, and its collider.

use super::Reader;
use super::item::Item;
use super::pose::read_span;
use super::softness;
use crate::report::Error;
use glam::{DQuat, DVec2, DVec3, Vec3};
use std::f64::consts::FRAC_PI_2;
use tumble_scene::internal::{Pose, Solid, principal_axes};
use tumble_scene::{Collider, ContactPair, Shape, Visual};

const KINDS: [&str; 9] = ["plane", "hfield", "sphere", "capsule", "ellipsoid", "cylinder", "box", "mesh", "sdf"];

pub struct Geom<'a> {
    pub item: Item<'a>,
    pub body: usize,
    kind: &'static str,
    /// In its body's frame.
    pub pose: Pose,
    size: DVec3,
    /// `contype` and `conaffinity`.
    pub masks: [u32; 2],
    pub surface: Surface,
}

/// What a geom or an explicit pair says of its contacts.
#[derive(Clone, Copy, PartialEq)]
pub struct Surface {
    pub dimensions: i64,
    pub sliding: f64,
    pub spinning: f64,
    pub rolling: f64,
    /// A pair's sliding and rolling friction for the second tangent.
    pub across: [f64; 2],
    pub margin: f64,
    pub priority: i64,
}

impl Surface {
    pub fn read(reader: &Reader, item: Item) -> Result<Self, Error> {
        let [sliding, sliding_across, spinning, rolling, rolling_across] = if item.tag() == "pair" {
            item.up_to("friction", [1.0, 1.0, 0.005, 1e-4, 1e-4])?
        } else {
            let [sliding, spinning, rolling] = item.up_to("friction", [1.0, 0.005, 1e-4])?;
            [sliding, sliding, spinning, rolling, rolling]
        };
        if reader.is_soft() {
            item.not_negative("friction", sliding_across.min(rolling_across))?;
        } else if sliding_across != sliding {
            item.warn("friction is the same in every direction, so the second coefficient has no effect");
        }
        item.not_negative("friction", sliding.min(spinning).min(rolling))?;
        item.choice("condim", &["1", "3", "4", "6"])?;
        let (dimensions, priority) = (item.integer("condim", 3)?, item.integer("priority", 0)?);
        let margin = if reader.is_soft() { item.number("margin", 0.0)? } else { item.amount("margin", 0.0)? };
        Ok(Self { dimensions, sliding, spinning, rolling, across: [sliding_across, rolling_across], margin, priority })
    }

    /// Gives a pair what MuJoCo's contact model reads.
    pub fn soft_pair(&self, item: Item, mut pair: ContactPair) -> Result<ContactPair, Error> {
        if item.gains("solreffriction", [0.0; 2])? != [0.0; 2] {
            item.warn("solreffriction is not supported, so solref also applies to friction");
        }
        let [sliding_across, rolling_across] = self.across;
        pair.second_friction = (sliding_across != self.sliding).then_some(sliding_across as f32);
        pair.second_rolling_friction = (rolling_across != self.rolling).then_some(rolling_across as f32);
        Ok(pair
            .softness(softness::read(item, "")?)
            .condim(self.dimensions as u8)
            .margin(self.margin as f32)
            .friction(self.sliding as f32)
            .spinning_friction(self.spinning as f32)
            .rolling_friction(self.rolling as f32))
    }

    /// The same for a collider.
    fn soft_collider(&self, item: Item, collider: Collider) -> Result<Collider, Error> {
        if item.amount("solmix", 1.0)? != 1.0 {
            item.warn("solmix has no effect, as in MuJoCo since 4.1");
        }
        Ok(collider
            .softness(softness::read(item, "")?)
            .condim(self.dimensions as u8)
            .margin(self.margin as f32)
            .spinning_friction(self.spinning as f32)
            .rolling_friction(self.rolling as f32))
    }

    /// The rigid model's coefficient, for a contact whose round side has this radius.
    pub fn rolling_resistance(&self, item: Item, radius: Option<f64>) -> f32 {
        let Self { dimensions, spinning, rolling, .. } = *self;
        match radius {
            Some(radius) if dimensions == 6 => {
                if spinning != rolling {
                    item.warn("condim 6 is approximated: the rolling friction also stands for the torsional");
                }
                return (rolling / radius) as f32;
            }
            _ if dimensions == 6 && spinning + rolling > 0.0 || dimensions == 4 && spinning > 0.0 => {
                item.warn(format!("condim {dimensions} acts as 3: only a contact's spread resists turning"));
            }
            _ => {}
        }
        0.0
    }
}

impl<'a> Geom<'a> {
    pub fn read(reader: &Reader, item: Item<'a>, body: usize, frame: Pose) -> Result<Self, Error> {
        let kind = item.choice("type", &KINDS)?.unwrap_or("sphere");
        let (mut pose, half_length) = read_span(item)?;
        let mut size = DVec3::from(item.up_to("size", [0.0; 3])?);
        let is_primitive = KINDS[2..7].contains(&kind);
        match (half_length, kind) {
            (Some(half), "capsule" | "cylinder") => size.y = half,
            (Some(half), "box" | "ellipsoid") => size = DVec3::new(size.x, size.x, half),
            (Some(_), _) => return Err(item.error(format!("a {kind} cannot have fromto"))),
            (None, _) if is_primitive && item.has("mesh") => {
                let (inner, fitted) = fit(kind, reader.meshes.of(item)?.solid()?);
                (pose, size) = (pose * inner, fitted * item.amount("fitscale", 1.0)?);
            }
            (None, "sdf") => item.warn("a signed distance field collides as the convex hull of its mesh"),
            _ => {}
        }
        let needed = match kind {
            "sphere" => 1,
            "capsule" | "cylinder" => 2,
            _ => 3,
        };
        if is_primitive && !size.to_array()[..needed].iter().all(|&length| length >= 1e-9) {
            return Err(item.error(format!("size is {size}; a {kind} needs {needed} that are positive")));
        }
        let masks = [item.integer("contype", 1)? as u32, item.integer("conaffinity", 1)? as u32];
        Ok(Self { item, body, kind, pose: frame * pose, size, masks, surface: Surface::read(reader, item)? })
    }

    /// Of a sphere or a capsule.
    pub fn radius(&self) -> Option<f64> {
        matches!(self.kind, "sphere" | "capsule").then_some(self.size.x + self.surface.margin)
    }

    /// How far a plane is drawn.
    pub fn plane_extent(&self) -> Option<DVec2> {
        (self.kind == "plane").then(|| self.size.truncate().max(DVec2::ZERO))
    }

    /// It leaves out meshes, and most of a plane.
    pub fn rough_radius(&self) -> f64 {
        match self.kind {
            "plane" => 0.1 * self.size.truncate().max_element().max(0.0),
            "capsule" => self.size.x + self.size.y,
            _ => self.size.length(),
        }
    }

    pub fn is_mesh(&self) -> bool {
        matches!(self.kind, "mesh" | "sdf")
    }

    /// Its shape grown by a margin, and that shape's pose in the body. MuJoCo's shapes lie along Z, and Tumble's along Y.
    fn shape(&self, reader: &Reader, margin: f64) -> Result<(Shape, Pose), Error> {
        let size: Vec3 = (self.size + margin).as_vec3();
        let upright = Pose { rotation: DQuat::from_rotation_x(FRAC_PI_2), ..Pose::default() };
        let raised = Pose { position: margin * DVec3::Z, ..Pose::default() };
        let (shape, inner) = match self.kind {
            "plane" => (Shape::Plane { normal: Vec3::Z }, raised),
            "hfield" => (reader.height_fields.of(self.item)?.into(), raised * upright),
            "sphere" => (Shape::Ball { radius: size.x }, Pose::default()),
            "capsule" => (Shape::Capsule { half_height: self.size.y as f32, radius: size.x }, upright),
            "cylinder" => (Shape::Cylinder { half_height: size.y, radius: size.x }, upright),
            "ellipsoid" => (Shape::Ellipsoid { radii: size }, Pose::default()),
            "box" => (Shape::Cuboid { half_extents: size }, Pose::default()),
            _ => (reader.meshes.of(self.item)?.hull(margin)?.into(), Pose::default()),
        };
        Ok((shape, self.pose * inner))
    }

    /// In its body's frame.
    pub fn solid(&self, reader: &Reader) -> Result<Solid, Error> {
        let (item, [lowest, highest]) = (self.item, self.item.compiler().inertia_groups);
        let mass = item.has("mass").then(|| item.amount("mass", 0.0)).transpose()?;
        let density = item.amount("density", 1000.0)?;
        if mass.unwrap_or(density) == 0.0 || !(lowest..=highest).contains(&(item.integer("group", 0)? as f64)) {
            return Ok(Solid::NOTHING);
        }
        let unit = if self.is_mesh() {
            let mesh = reader.meshes.of(item)?;
            if let Some(path) = mesh.missing_file() {
                item.warn(format!("{} is missing, so its body lacks this geom's mass", path.display()));
                return Ok(Solid::NOTHING);
            }
            mesh.solid()?.posed(self.pose)
        } else {
            let (shape, pose) = self.shape(reader, 0.0)?;
            Solid::of(&shape, false).posed(pose)
        };
        Ok(if unit.mass > 0.0 { unit.times(mass.map_or(density, |mass| mass / unit.mass)) } else { Solid::NOTHING })
    }

    /// For a geom that collides with nothing.
    pub fn check_visual(&self, reader: &Reader) -> Result<(), Error> {
        if self.is_mesh() && reader.meshes.of(self.item)?.missing_file().is_some() {
            self.item.warn("the file of its visual mesh is missing");
        }
        Ok(())
    }

    /// Nothing if its mesh is missing.
    pub fn visual(&self, reader: &Reader, is_textured: bool) -> Result<Option<Visual>, Error> {
        let (shape, pose) = match self.is_mesh().then(|| reader.meshes.of(self.item)).transpose()? {
            Some(mesh) if mesh.missing_file().is_some() => return Ok(None),
            Some(mesh) => (mesh.surface(is_textured)?, self.pose),
            None => self.shape(reader, 0.0)?,
        };
        Ok(Some(Visual::new(shape).position(pose.position.as_vec3()).rotation(pose.rotation.as_quat())))
    }

    pub fn collider(&self, reader: &Reader) -> Result<Collider, Error> {
        let Surface { dimensions, sliding, margin, priority, .. } = self.surface;
        let (shape, pose) = self.shape(reader, if reader.is_soft() { 0.0 } else { margin })?;
        let weld = &reader.bodies[reader.bodies[self.body].weld];
        if matches!(self.kind, "plane" | "hfield")
            && (!weld.joints.is_empty() || weld.is_mocap && !reader.bodies[self.body].is_mocap)
        {
            return Err(self.item.error(format!("a {} cannot be on a body that joints move", self.kind)));
        }
        let mut collider = Collider::new(shape).position(pose.position.as_vec3()).rotation(pose.rotation.as_quat());
        collider.name = self.item.name();
        if reader.is_soft() {
            collider = self.surface.soft_collider(self.item, collider)?;
        } else {
            collider.rolling_resistance = self.surface.rolling_resistance(self.item, self.radius());
            collider.lubricated = dimensions == 1;
        }
        collider.priority = i8::try_from(priority).unwrap_or_else(|_| {
            self.item.warn("a priority is held between -128 and 127");
            if priority < 0 { i8::MIN } else { i8::MAX }
        });
        Ok(collider.friction(sliding as f32))
    }
}

/// The primitive that stands for a mesh, from the box of the same inertia.
fn fit(kind: &str, mesh: Solid) -> (Pose, DVec3) {
    let (moments, rotation) = principal_axes(mesh.inertia);
    let half = (1.5 * (moments.element_sum() - 2.0 * moments) / mesh.mass).max(DVec3::ZERO).map(f64::sqrt);
    let radius = 0.5 * (half.x + half.y);
    let size = match kind {
        "sphere" => DVec3::splat(half.element_sum() / 3.0),
        "capsule" => DVec3::new(radius, half.z - 0.5 * radius, 0.0),
        "cylinder" => DVec3::new(radius, half.z, 0.0),
        _ => half,
    };
    (Pose { position: mesh.center, rotation }, size)
}
