//! The settings that a scene takes over from an assembly.

use crate::validate;
use crate::{ContactModel, Scene, SceneError, Settings, Shape, file};
use glam::{Quat, Vec3};

/// A model for MuJoCo was tuned with these, at their defaults too.
const OF_MUJOCO: [&str; 3] = ["cone", "integrator", "impratio"];

impl Scene {
    /// The scene's settings, with those of an assembly wherever it has not set its own; and a warning for each
    /// conflict. `turn` is the rotation with which the assembly is placed.
    pub(crate) fn settings_with(
        &self,
        item: &str,
        theirs: &Settings,
        turn: Quat,
    ) -> Result<(Settings, Vec<String>), SceneError> {
        let mut settings = self.settings.clone();
        // These two give their meaning to all other numbers, so only a scene that has none yet may change them.
        if self.is_empty() && ["gravity", "water", "air"].iter().all(|key| !settings.is_set(key)) {
            for key in ["length_unit", "planar"] {
                if theirs.is_set(key) && !settings.is_set(key) {
                    settings.take_from(theirs, key);
                }
            }
        }
        let (unit, planar) = (settings.length_unit, settings.planar);
        let reason = |own: &dyn std::fmt::Display| format!("the scene's is {own}");
        validate::require(unit == theirs.length_unit, "length_unit", theirs.length_unit, &reason(&unit))
            .and(validate::require(planar == theirs.planar, "planar", theirs.planar, &reason(&planar)))
            .map_err(|problem| problem.of(item.into()))?;

        let (mut theirs, mut warnings) = (in_axes_of(&settings, theirs, turn), Vec::new());
        if theirs.contact_model == ContactModel::Mujoco {
            OF_MUJOCO.into_iter().for_each(|key| theirs.mark_set(key));
        }
        for key in Settings::PROPERTIES.iter().map(|property| property.name).filter(|key| theirs.is_set(key)) {
            if key == "gravity" && !settings.is_set(key) && self.would_lose_its_floor(theirs.effective_gravity()) {
                let [own, other] = [&settings, &theirs].map(Settings::effective_gravity);
                let advice = "turn the assembly, or set the scene's gravity";
                warnings.push(format!(
                    "{item}: gravity is {other}, but the scene keeps {own}, which its floor was made for; {advice}"
                ));
            } else if !settings.is_set(key) {
                settings.take_from(&theirs, key);
            } else if !settings.agrees_with(&theirs, key) {
                let [own, other] = [&settings, &theirs].map(|side| file::setting(side, key));
                warnings.push(format!("{item}: {key} is {other}, but the scene keeps its own, which is {own}"));
            }
        }
        Ok((settings, warnings))
    }

    /// Whether the world has a plane or a height field that is a floor now, and none that would be one under `gravity`.
    fn would_lose_its_floor(&self, gravity: Vec3) -> bool {
        let normals = Vec::from_iter(self.loose().filter_map(|(_, collider)| match collider.shape {
            Shape::Plane { normal } => Some(collider.rotation * normal),
            Shape::HeightField(_) => Some(collider.rotation * Vec3::Y),
            _ => None,
        }));
        let has_floor =
            |down: Vec3| normals.iter().any(|up| up.normalize_or_zero().dot(down.normalize_or_zero()) < -0.5);
        gravity != Vec3::ZERO && has_floor(self.settings.effective_gravity()) && !has_floor(gravity)
    }

    fn is_empty(&self) -> bool {
        self.bodies().count() + self.colliders().count() + self.particle_systems().count() + self.sites.len() == 0
            && self.visuals.is_empty()
    }
}

/// A turn that takes an assembly's down to the scene's is a change of axes, as from Z up to Y up, so the assembly's
/// gravity and flows turn too. Any other turn only poses it in its world.
fn in_axes_of(scene: &Settings, theirs: &Settings, turn: Quat) -> Settings {
    let (mut turned, own, gravity) = (theirs.clone(), scene.effective_gravity(), theirs.effective_gravity());
    let is_down = |vector: Vec3| vector.normalize_or_zero().dot(own.normalize_or_zero()) > 1.0 - 1e-5;
    if is_down(gravity) || !is_down(turn * gravity) {
        return turned;
    }
    // The turn's rounding must neither tilt gravity nor count as a conflict.
    let ratio = gravity.length() / own.length();
    turned.gravity = theirs.gravity.map(|_| if (ratio - 1.0).abs() < 1e-6 { own } else { own * ratio });
    if let Some(water) = &mut turned.water {
        water.current = turn * water.current;
        water.waves.iter_mut().for_each(|waves| waves.direction = turn * waves.direction);
    }
    turned.air.iter_mut().for_each(|air| air.wind = turn * air.wind);
    turned
}
