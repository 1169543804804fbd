//! How many entries of MuJoCo's `sensordata` a sensor has, which one that is not supported must keep.

use super::Reader;
use super::actuator_law::Law;
use super::item::Item;
use crate::report::Error;

/// The numbers in some words of a `data` attribute.
fn data_width(item: Item) -> f64 {
    let width = |word| if matches!(word, "found" | "dist" | "depth") { 1.0 } else { 3.0 };
    item.text("data").map_or(1.0, |words| words.split_whitespace().map(width).sum())
}

impl Reader<'_> {
    fn pixels(&self, sensor: Item) -> Result<f64, Error> {
        let Some(camera) = self.camera_names.find_optional(sensor, "camera")? else { return Ok(1.0) };
        Ok(camera.up_to("resolution", [1.0; 2])?.iter().product())
    }

    /// Only that of MuJoCo's own `touch_grid` is known.
    fn plugin_width(&self, sensor: Item) -> Result<Option<f64>, Error> {
        let extensions = self.tree.root_of(sensor.node().model).section("extension");
        let mut instances = extensions.flat_map(|plugin| plugin.children().map(move |instance| (plugin, instance)));
        let shared =
            instances.find(|(_, instance)| sensor.has("instance") && instance.text("name") == sensor.text("instance"));
        let (plugin, settings) = shared.unwrap_or((sensor, sensor));
        let setting = |key| {
            let config = settings.children().find(|config| config.text("key") == Some(key));
            config.map_or(Ok(1.0), |config| config.list("value").map(|numbers| numbers.iter().product()))
        };
        let is_known = plugin.text("plugin") == Some("mujoco.sensor.touch_grid");
        is_known.then(|| Ok(setting("nchannel")? * setting("size")?)).transpose()
    }

    /// There is none for another's plugin, or a tag that MuJoCo does not have.
    pub fn sensor_width(&self, item: Item) -> Result<Option<usize>, Error> {
        let width = match item.tag() {
            "contact" => item.amount("num", 1.0)? * data_width(item),
            "rangefinder" => self.pixels(item)? * data_width(item),
            "tactile" => 3.0 * self.meshes.of(item)?.vertex_count()? as f64,
            "user" => item.amount("dim", 1.0)?,
            "plugin" => return Ok(self.plugin_width(item)?.map(|width| width as usize)),
            "actuatorpos" | "actuatorvel" | "actuatorfrc" => {
                let actuator = Item::new(self.tree, self.actuator_names.find(item, "actuator")?.item);
                if Law::read(actuator.with_defaults()?)?.gain_type == "so3" { 3.0 } else { 1.0 }
            }
            "camprojection" => 2.0,
            "ballangvel" | "normal" => 3.0,
            "ballquat" | "framequat" => 4.0,
            "fromto" => 6.0,
            "clock" | "distance" | "insidesite" | "e_kinetic" | "e_potential" => 1.0,
            tag if tag.starts_with("frame") || tag.starts_with("subtree") => 3.0,
            tag if tag.starts_with("joint") || tag.starts_with("tendon") => 1.0,
            _ => return Ok(None),
        };
        Ok(Some(width as usize))
    }
}
