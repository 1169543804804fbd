//! `solref` and `solimp`, which only MuJoCo's contact model reads.

use super::Reader;
use super::item::Item;
use crate::report::Error;
use tumble_scene::{ContactModel, JointAxis, Softness};

/// Reads the two attributes whose names end in `suffix`, such as `solreflimit` and `solimplimit`.
pub fn read(item: Item, suffix: &str) -> Result<Softness, Error> {
    let (usual, name) = (Softness::default(), format!("solref{suffix}"));
    let mut solref = item.gains(&name, usual.solref.map(f64::from))?.map(|number| number as f32);
    if (solref[0] > 0.0) != (solref[1] > 0.0) {
        item.warn(format!("only one number of {name} is positive, so the default applies, as in MuJoCo"));
        solref = usual.solref;
    }
    let solimp = item.up_to(&format!("solimp{suffix}"), usual.solimp.map(f64::from))?;
    Ok(Softness { solref, solimp: solimp.map(|number| number as f32) })
}

impl Reader<'_> {
    /// Whether the scene is for MuJoCo's contact model.
    pub fn is_soft(&self) -> bool {
        self.scene.settings.contact_model == ContactModel::Mujoco
    }

    /// Like [`read`], but the default for a rigid scene.
    pub fn softness(&self, item: Item, suffix: &str) -> Result<Softness, Error> {
        if self.is_soft() { read(item, suffix) } else { Ok(Softness::default()) }
    }

    /// The axis of a joint or a tendon, with the softness of its limits and of its dry friction.
    pub fn softened(&self, item: Item, axis: JointAxis) -> Result<JointAxis, Error> {
        Ok(axis.limit_softness(self.softness(item, "limit")?).friction_softness(self.softness(item, "friction")?))
    }
}
