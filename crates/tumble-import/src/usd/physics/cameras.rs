//! Cameras.

use super::Builder;
use crate::report::Error;
use crate::usd::prim::Prim;
use tumble_scene::{CameraSensor, Site};

/// USD gives lenses in tenths of the stage's unit.
const LENS_UNIT: f64 = 0.1;

impl Builder<'_> {
    fn camera(&self, prim: Prim) -> Result<CameraSensor, Error> {
        let body = self.body_of(prim);
        let pose = body.map_or(prim.pose()?, |body| prim.pose().map_or(body.pose, |own| body.pose.inverse() * own));
        let site =
            Site::on(body.map(|body| body.handle)).position(pose.position.as_vec3()).rotation(pose.rotation.as_quat());
        let [near, far] = prim.array("clippingRange")?.unwrap_or([1.0, 1e6]).map(|depth| depth.min(1e9) as f32);
        let (camera, aperture) = (
            CameraSensor::new(site).name(prim.path()).near(near).far(far),
            prim.number_or("verticalAperture", 15.2908)?,
        );
        let camera = match prim.choice("projection", &[("perspective", false), ("orthographic", true)])? {
            Some(true) => camera.orthographic_height((aperture * LENS_UNIT) as f32),
            _ => camera.field_of_view(2.0 * (0.5 * aperture / prim.number_or("focalLength", 50.0)?).atan() as f32),
        };
        Ok(self.scene.validate_camera(&camera).map(|()| camera)?)
    }

    /// A fault in a camera does not stop a simulation.
    pub fn add_cameras(&mut self) {
        for prim in self.prims_where(|prim| prim.type_name() == "Camera") {
            match self.camera(prim) {
                Ok(camera) => self.scene.cameras.push(camera),
                Err(cause) => prim.warn("", format!("it is left out: {cause}")),
            }
        }
    }
}
