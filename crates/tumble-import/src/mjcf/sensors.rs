//! Sites and sensors.

use super::Reader;
use super::bodies::WORLD;
use super::item::{Item, Names};
use super::joints::{Freedom, Shaft};
use super::pose::{read_pose, read_span};
use super::transmissions::Outcome;
use crate::report::Error;
use glam::{DQuat, DVec3, Quat, Vec3};
use std::ops::Range;
use tumble_scene::internal::{Pose, principal_axes};
use tumble_scene::{ColliderHandle, Sensor, SensorKind, Site};

const SUPPORTED: &str = "accelerometer gyro velocimeter force torque rangefinder touch magnetometer framepos framequat \
                         framexaxis frameyaxis framezaxis framelinvel frameangvel jointpos tendonpos actuatorpos jointvel \
                         tendonvel actuatorvel jointactuatorfrc tendonactuatorfrc actuatorfrc subtreecom subtreelinvel \
                         subtreeangmom frameangacc contact";

pub fn is_supported(sensor: Item) -> bool {
    let is_one_distance = !sensor.has("camera") && sensor.text("data").is_none_or(|data| data.trim() == "dist");
    (is_one_distance || sensor.tag() == "contact") && SUPPORTED.split(' ').any(|tag| tag == sensor.tag())
}

/// The scene's sensors look along X.
fn looking_along(site: Site, direction: Vec3) -> Site {
    let rotation = site.rotation * Quat::from_rotation_arc(Vec3::X, direction);
    site.rotation(rotation)
}

impl Reader<'_> {
    pub(super) fn frame(&self, body: usize, pose: Pose) -> Site {
        Site::on(self.bodies[body].handle).position(pose.position.as_vec3()).rotation(pose.rotation.as_quat())
    }

    fn site(&self, item: Item, attribute: &str) -> Result<Site, Error> {
        let site = self.sites[self.site_names.find(item, attribute)?];
        Ok(self.frame(site.body, site.pose))
    }

    /// The frame that `objtype` and `objname` give, or `reftype` and `refname`.
    fn object(&self, item: Item, role: &str, uses_axes: bool) -> Outcome<Site> {
        let name = &format!("{role}name");
        Ok(Ok(match item.required(&format!("{role}type"))?.trim() {
            "site" => self.site(item, name)?,
            "xbody" => self.frame(self.body_names.find(item, name)?, Pose::default()),
            "body" => {
                let index = self.body_names.find(item, name)?;
                let given = self.bodies[index].inertial.filter(|(inertial, _)| !inertial.has("fullinertia"));
                let rotation = match given {
                    Some((inertial, frame)) => (frame * read_pose(inertial)?).rotation,
                    None if index == WORLD || !uses_axes => DQuat::IDENTITY,
                    None => {
                        item.warn("the body's principal axes may be in another order than MuJoCo's; xbody has its own");
                        principal_axes(self.bodies[index].solid.inertia).1
                    }
                };
                self.frame(index, Pose { position: self.bodies[index].solid.center, rotation })
            }
            "geom" => {
                let geom = &self.geoms[self.geom_names.find(item, name)?];
                if geom.is_mesh() {
                    item.warn("a mesh geom's frame is the file's, and not the principal frame that MuJoCo gives it");
                }
                self.frame(geom.body, geom.pose)
            }
            other => return Ok(Err(format!("a sensor cannot be on a {other}"))),
        }))
    }

    fn frame_sensor(&self, item: Item, kind: SensorKind, along: Vec3) -> Outcome<Sensor> {
        let uses_axes = matches!(kind, SensorKind::Rotation | SensorKind::Direction);
        let reference = if item.has("refname") { self.object(item, "ref", true)? } else { Ok(Site::default()) };
        let subject = self.object(item, "obj", uses_axes)?;
        Ok(subject.and_then(|site| Ok(Sensor::new(kind, looking_along(site, along)).reference(reference?))))
    }

    fn touch(&self, item: Item) -> Result<Sensor, Error> {
        let site = self.sites[self.site_names.find(item, "site")?].item;
        let (mut size, half_length) = (site.up_to("size", [0.005; 3])?, read_span(site)?.1);
        let shape = site.choice("type", &["sphere", "capsule", "ellipsoid", "cylinder", "box"])?.unwrap_or("sphere");
        if matches!(shape, "capsule" | "cylinder") || half_length.is_some() {
            size = [size[0], size[0], half_length.unwrap_or(size[1])];
        }
        let size = DVec3::from(size).abs();
        let (core, radius) = match shape {
            "sphere" => (DVec3::ZERO, size.x),
            "capsule" => (size * DVec3::Z, size.x),
            "box" => (size, 0.0),
            _ => {
                item.warn(format!("its zone is a rounded box in place of the {shape}"));
                (size - size.min_element(), size.min_element())
            }
        };
        let sensor = Sensor::new(SensorKind::Touch, self.site(item, "site")?);
        Ok(sensor.zone_half_extents(core.as_vec3()).zone_radius(radius as f32))
    }

    /// One of a joint, a tendon or an actuator.
    fn axis_sensor(&self, item: Item, kind: SensorKind) -> Outcome<Sensor> {
        let (shaft, gear): (Option<Shaft>, f32) = if item.tag().starts_with("joint") {
            let is_locked = matches!(self.joint_names.find(item, "joint")?, Freedom::Locked);
            ((!is_locked).then(|| self.shaft(item, "joint")).transpose()?, 1.0)
        } else if item.tag().starts_with("tendon") {
            (self.tendon_of(item)?, 1.0)
        } else {
            let output = self.actuator_names.find(item, "actuator")?;
            if kind == SensorKind::AxisEffort && output.is_shared {
                item.warn("it reads the sum of all the actuators on its joint");
            }
            output.shaft.map_or((None, 1.0), |(shaft, gear)| (Some(shaft), gear as f32))
        };
        let Some(Shaft { axis, reference, .. }) = shaft else { return Ok(Err("what it measures is left out".into())) };
        if item.tag() == "jointactuatorfrc" && self.driven_by_tendons.contains(&axis) {
            item.warn("it leaves out the actuators that reach its joint through a tendon");
        }
        let sensor = Sensor::new(kind, axis);
        Ok(Ok(match kind {
            SensorKind::AxisPosition => sensor.gain(gear).offset(gear * reference as f32),
            SensorKind::AxisVelocity => sensor.gain(gear),
            _ => sensor.gain(gear.recip()),
        }))
    }

    /// A body and those below it, which follow it in depth-first order.
    pub(super) fn subtree(&self, root: usize) -> Range<usize> {
        root..root + 1 + self.bodies[root + 1..].iter().take_while(|body| body.parent >= root).count()
    }

    fn subtree_sensor(&self, item: Item, kind: SensorKind) -> Outcome<Sensor> {
        let root = self.body_names.find(item, "body")?;
        let below = self.bodies[self.subtree(root)].iter().skip(1);
        let bodies = Vec::from_iter(below.chain([&self.bodies[root]]).filter_map(|body| body.handle));
        self.count_listed(item, bodies.len())?;
        Ok(if bodies.is_empty() { Err("it has no bodies".into()) } else { Ok(Sensor::new(kind, bodies)) })
    }

    fn magnetometer(&self, item: Item) -> Result<Sensor, Error> {
        let mut options = self.tree.root().children_called("option");
        let field = options.try_fold(-0.5 * DVec3::Y, |field, option| option.vector("magnetic", field))?.as_vec3();
        let north = looking_along(Site::default(), field.normalize_or(Vec3::X));
        Ok(Sensor::new(SensorKind::Direction, north).reference(self.site(item, "site")?).gain(field.length()))
    }

    fn sensor(&self, item: Item, colliders: &[Option<ColliderHandle>]) -> Outcome<Sensor> {
        use SensorKind::*;
        let at_site = |kind, along| Ok(Ok(Sensor::new(kind, looking_along(self.site(item, "site")?, along))));
        match item.tag() {
            _ if !is_supported(item) => Ok(Err("this sensor is not supported".into())),
            "accelerometer" => at_site(Accelerometer, Vec3::X),
            "gyro" => at_site(Gyro, Vec3::X),
            "velocimeter" => at_site(Velocimeter, Vec3::X),
            "force" => at_site(Force, Vec3::X),
            "torque" => at_site(Torque, Vec3::X),
            "rangefinder" => at_site(Range, Vec3::Z),
            "touch" => self.touch(item).map(Ok),
            "magnetometer" => self.magnetometer(item).map(Ok),
            "framepos" => self.frame_sensor(item, Position, Vec3::X),
            "framequat" => self.frame_sensor(item, Rotation, Vec3::X),
            "framexaxis" => self.frame_sensor(item, Direction, Vec3::X),
            "frameyaxis" => self.frame_sensor(item, Direction, Vec3::Y),
            "framezaxis" => self.frame_sensor(item, Direction, Vec3::Z),
            "framelinvel" => self.frame_sensor(item, LinearVelocity, Vec3::X),
            "frameangvel" => self.frame_sensor(item, AngularVelocity, Vec3::X),
            // MuJoCo gives this one in the world's axes, whatever its reference.
            "frameangacc" => Ok(self.object(item, "obj", false)?.map(|site| Sensor::new(AngularAcceleration, site))),
            "contact" => self.contact_sensor(item, colliders),
            "jointpos" | "tendonpos" | "actuatorpos" => self.axis_sensor(item, AxisPosition),
            "jointvel" | "tendonvel" | "actuatorvel" => self.axis_sensor(item, AxisVelocity),
            "jointactuatorfrc" | "tendonactuatorfrc" | "actuatorfrc" => self.axis_sensor(item, AxisEffort),
            "subtreecom" => self.subtree_sensor(item, CenterOfMass),
            "subtreelinvel" => self.subtree_sensor(item, CenterVelocity),
            _ => self.subtree_sensor(item, AngularMomentum),
        }
    }

    /// `colliders` has each geom's, if it collides.
    pub fn add_sensors(&mut self, colliders: &[Option<ColliderHandle>]) -> Result<(), Error> {
        for site in &self.sites {
            let mut made = self.frame(site.body, site.pose);
            made.name = site.item.name();
            self.scene.sites.push(made);
        }
        let mut names = Names::of("sensor");
        for item in self.tree.section("sensor") {
            names.add(item, item.name(), ())?;
            let mut sensor = match self.sensor(item, colliders)? {
                Ok(sensor) => sensor,
                Err(reason) => {
                    let width = self.sensor_width(item)?;
                    item.warn(match width {
                        Some(_) => format!("{reason}, so it reads zeros"),
                        None => format!("{reason}, and its count of numbers is unknown, so later readings may move"),
                    });
                    Sensor::blank(width.unwrap_or(1))
                }
            };
            let cutoff = item.amount("cutoff", 0.0)? as f32;
            (sensor.name, sensor.cutoff) = (item.name(), if cutoff > 0.0 { cutoff } else { f32::INFINITY });
            self.scene.sensors.push(sensor);
        }
        Ok(())
    }
}
