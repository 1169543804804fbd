//! Cameras and lights.

use super::Reader;
use super::bodies::{Site, WORLD};
use super::item::Item;
use super::pose::{direction, read_pose};
use crate::report::Error;
use glam::{DVec2, DVec3};
use tumble_scene::internal::Pose;
use tumble_scene::{CameraSensor, Light};

const MODES: [&str; 5] = ["fixed", "track", "trackcom", "targetbody", "targetbodycom"];

/// In pixels: from the attribute that has them so, or from the one that has them as lengths on the sensor.
fn in_pixels(item: Item, name: &str, per_length: DVec2) -> Result<DVec2, Error> {
    let pixels = DVec2::from(item.up_to(&format!("{name}pixel"), [0.0; 2])?);
    Ok(if pixels != DVec2::ZERO { pixels } else { DVec2::from(item.up_to(name, [0.0; 2])?) * per_length })
}

fn with_lens(item: Item, camera: CameraSensor) -> Result<CameraSensor, Error> {
    let (resolution, sensor) =
        (DVec2::from(item.up_to("resolution", [1.0; 2])?), DVec2::from(item.up_to("sensorsize", [0.0; 2])?));
    let camera = if resolution.min_element() > 1.0 { camera.resolution(resolution.as_uvec2().into()) } else { camera };
    let fovy = item.number("fovy", 45.0)?;
    if item.flag("orthographic", false)? || item.text("projection") == Some("orthographic") {
        return Ok(camera.orthographic_height(fovy as f32));
    }
    if sensor.min_element() <= 0.0 {
        return Ok(camera.field_of_view(fovy.to_radians() as f32));
    }
    let focal = in_pixels(item, "focal", resolution / sensor)?;
    let principal = 0.5 * (resolution - 1.0) - in_pixels(item, "principal", resolution / sensor)?;
    Ok(camera
        .resolution(resolution.as_uvec2().into())
        .intrinsics([focal.x, focal.y, principal.x, principal.y].map(|own| own as f32)))
}

impl Reader<'_> {
    /// The size by which MuJoCo scales its near and far planes: the file's own, or about that of the model.
    fn extent(&self) -> Result<f64, Error> {
        let geoms =
            self.geoms.iter().map(|geom| ((self.bodies[geom.body].pose * geom.pose).position, geom.rough_radius()));
        let balls = self.bodies[1..].iter().map(|body| (body.pose.position, 0.0)).chain(geoms);
        let bounds = balls.map(|(at, radius)| (at - radius, at + radius)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let own = bounds.map(|(low, high)| (high - low).max_element()).filter(|&size| size > 1e-5).unwrap_or(2.0);
        self.tree.root().children_called("statistic").try_fold(own, |extent, item| item.number("extent", extent))
    }

    /// Whether it turns with its body, and its pose as the scene then wants it.
    fn mount(&self, Site { item, body, .. }: Site, pose: Pose) -> Result<(bool, Pose), Error> {
        let turns = body == WORLD || !item.choice("mode", &MODES)?.is_some_and(|mode| mode.starts_with("track"));
        let upright = Pose { rotation: self.bodies[body].pose.rotation, ..Pose::default() };
        Ok((turns, if turns { pose } else { upright * pose }))
    }

    /// The body that it keeps facing.
    fn target(&self, item: Item) -> Result<Option<usize>, Error> {
        let aims = item.choice("mode", &MODES)?.is_some_and(|mode| mode.starts_with("target"));
        if aims { self.body_names.find_optional(item, "target") } else { Ok(None) }
    }

    pub fn add_cameras(&mut self) -> Result<(), Error> {
        let mut depths = [0.01, 50.0];
        for map in self.tree.section("visual").filter(|item| item.tag() == "map") {
            depths = [map.number("znear", depths[0])?, map.number("zfar", depths[1])?];
        }
        let extent = self.extent()?;
        let [near, far] = depths.map(|depth| (depth * extent).clamp(1e-6, 1e9) as f32);
        for &own in &self.cameras {
            let (turns, pose) = self.mount(own, own.pose * read_pose(own.item)?)?;
            let mut camera =
                with_lens(own.item, CameraSensor::new(self.frame(own.body, pose)).turns(turns).near(near).far(far))?;
            camera.looks_at = self.target(own.item)?.and_then(|body| self.bodies[body].handle);
            camera.name = own.item.name();
            match self.scene.validate_camera(&camera) {
                Ok(()) => self.scene.cameras.push(camera),
                Err(cause) => own.item.warn(format!("it is left out: {cause}")),
            }
        }
        Ok(())
    }

    pub fn add_lights(&mut self) -> Result<(), Error> {
        for &own in &self.lights {
            let (item, (turns, frame)) = (own.item, self.mount(own, own.pose)?);
            let position = frame.position + frame.rotation * item.vector("pos", DVec3::ZERO)?;
            let mut way = frame.rotation * direction(item, "dir", item.vector("dir", DVec3::NEG_Z)?)?;
            if let Some(target) = self.target(item)? {
                let holder = self.bodies[own.body].pose;
                let goal = holder.rotation.inverse() * (self.bodies[target].pose.position - holder.position);
                way = (goal - position).normalize_or(way);
            }
            let color = item.vector("diffuse", DVec3::splat(0.7))?.max(DVec3::ZERO).as_vec3();
            let mut light = Light::new(way.as_vec3()).color(color).turns(turns).shadows(item.flag("castshadow", true)?);
            (light.name, light.body) = (item.name(), self.bodies[own.body].handle);
            let kind = item.text("type").map(str::trim);
            if !item.flag("directional", false)? && kind != Some("directional") {
                let cone =
                    (item.number("cutoff", 45.0)?.clamp(1.0, 180.0) as f32).to_radians().min(std::f32::consts::PI);
                (light.position, light.cone) = (Some(position.as_vec3()), (kind != Some("point")).then_some(cone));
            }
            self.scene.lights.extend(item.flag("active", true)?.then_some(light));
        }
        Ok(())
    }
}
