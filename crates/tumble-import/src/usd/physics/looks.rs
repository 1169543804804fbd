//! Colours, and the shapes that are only drawn.

use super::bindings::Purpose;
use super::colliders::SHAPES;
use super::meshes::{Meshes, count_copies};
use super::{Builder, Rigid};
use crate::looks;
use crate::report::Error;
use crate::usd::layer::Value;
use crate::usd::prim::Prim;
use std::collections::HashMap;
use tumble_scene::internal::Pose;
use tumble_scene::{Shape, Visual};

fn first_numbers<const N: usize>(prim: Prim, name: &str) -> Option<[f64; N]> {
    if let (Value::Numbers(numbers), _) = prim.peek(name)? { numbers.first_chunk().copied() } else { None }
}

/// That of its material's surface shader, or else its display colour. USD's colours are linear.
fn color(prim: Prim, material: Option<Prim>) -> Option<[f32; 4]> {
    const INPUTS: [&str; 2] = ["inputs:diffuseColor", "inputs:diffuse_color_constant"];
    let mut shaders = material.into_iter().flat_map(Prim::subtree);
    let shaded = shaders.find_map(|shader| INPUTS.iter().find_map(|input| first_numbers::<3>(shader, input)));
    let linear = shaded.or_else(|| prim.lineage().find_map(|own| first_numbers(own, "primvars:displayColor")))?;
    let [red, green, blue] = linear.map(|part| (1.055 * part.powf(1.0 / 2.4) - 0.055).max(12.92 * part.min(0.0031)));
    let [opacity] = prim.lineage().find_map(|own| first_numbers(own, "primvars:displayOpacity")).unwrap_or([1.0]);
    Some(looks::color([red, green, blue, opacity]))
}

fn is_shown(prim: Prim) -> bool {
    let says = |own: Prim, name, word| own.peek(name).is_some_and(|(value, _)| value.word() == Some(word));
    // An instancer's prototypes are not drawn where they stand.
    let is_hidden = |own: Prim| {
        says(own, "visibility", "invisible") || says(own, "purpose", "guide") || own.type_name() == "PointInstancer"
    };
    !prim.lineage().any(is_hidden)
}

impl Builder<'_> {
    /// A fault in what is only drawn does not stop a simulation.
    fn drawn(prim: Prim, body: Option<Rigid>, meshes: &mut Meshes) -> Option<(Shape, Pose)> {
        Self::placed(prim, prim, body, meshes).unwrap_or_else(|error| {
            let cause = if let Error::File { message, .. } = error { message } else { error.to_string() };
            prim.warn("", format!("it is not drawn: {cause}"));
            None
        })
    }

    pub fn add_looks(&mut self) -> Result<(), Error> {
        let mut colliders = HashMap::<_, Vec<_>>::new();
        self.colliders.iter().for_each(|&(prim, handle)| colliders.entry(prim.index).or_default().push(handle));
        let (mut meshes, mut replaced) = (Meshes::as_drawn(), Vec::new());
        let shapes = self.prims_where(|prim| SHAPES.contains(&prim.type_name()) && !super::deformables::holds(prim));
        count_copies(shapes.iter().copied().filter(|&prim| is_shown(prim)))?;
        for prim in shapes {
            let material = self.binding(prim, Purpose::All)?.and_then(|binding| self.stage.find(&binding.material));
            let (color, body) = (color(prim, material), self.body_of(prim));
            let own = colliders.remove(&prim.index).unwrap_or_default();
            own.iter().for_each(|&collider| looks::paint(&mut self.scene, collider, color));
            let is_as_drawn = !own.is_empty() && prim.type_name() != "Mesh";
            if !is_shown(prim) {
                replaced.extend(own);
            } else if !is_as_drawn && let Some((shape, pose)) = Self::drawn(prim, body, &mut meshes) {
                let mut visual = Visual::new(shape).position(pose.position.as_vec3()).rotation(pose.rotation.as_quat());
                (visual.name, visual.color) = (Some(prim.path().into()), color);
                looks::add(&mut self.scene, body.map(|body| body.handle), visual);
                replaced.extend(own);
            }
        }
        looks::hide(&mut self.scene, &replaced);
        Ok(())
    }
}
