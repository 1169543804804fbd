//! The variant and the scale that each environment gives a body.

use crate::api::write::{Field, Scope, Targets};
use crate::pack::features::calls;
use crate::runtime::group::Group;
use crate::runtime::job::Effect;
use crate::{BodyHandle, Envs, Error, Items, Simulation, Values};
use tumble_shaders::{Operation, Region};

const PLAIN: (&str, &str, &str) = ("its collider", "plain", "only a collider with variants has one, and a scale");
const VARIED: Scope = Scope::Unless(|group, body| group.varied_collider(body).is_none().then_some(PLAIN));

impl Group {
    /// The slot of a body's collider that has variants, and their number.
    fn varied_collider(&self, body: u32) -> Option<(u32, usize)> {
        let handle = (*self.slot_map.bodies.get((body as usize).checked_sub(1)?)?)?;
        let counted = |slot| Some((slot, self.slotted().collider(slot)?.variants().len())).filter(|own| own.1 > 0);
        self.slotted().slots_of(handle).find_map(counted)
    }

    /// The quad of parameters that has a body's variant and scale.
    pub(super) fn choice_quad(&self, body: u32) -> Result<u32, Error> {
        let refusal = || Error::invalid(self.body_label(body), PLAIN.0, PLAIN.1, PLAIN.2);
        Ok(self.buffers.layout.start(Region::VariantChoices) + self.varied_collider(body).ok_or_else(refusal)?.0)
    }
}

/// # Variants
///
/// These are like the calls that [randomise bodies](Simulation::set_mass), and outlast resets. The body's mass properties
/// follow. It stays where it is, so make them along with a reset or a new pose.
///
/// ```
/// use tumble::{Body, Collider, Gpu, Query, Scene, Simulation, Variant};
///
/// let shapes = [Collider::ball(0.1), Collider::cuboid(0.1, 0.1, 0.1)].map(|own| Variant::new(own.shape).mass(2.));
/// let mut scene = Scene::new();
/// let object = scene.add_body(Body::dynamic().collider(Collider::of_variants(shapes)));
/// let mut sim = Simulation::new(&Gpu::new()?, &scene, 2)?;
/// sim.set_variant(.., object, [0, 1])?;
/// sim.set_scale(1, object, 0.5)?;
/// assert!((sim.query(1, &Query::mass_properties(object))?.values()[0].mass - 0.25).abs() < 1e-6);
/// # Ok::<(), tumble::Error>(())
/// ```
impl Simulation {
    /// Chooses among the [variants](crate::Collider::of_variants) of bodies' colliders. Each must be one that all these bodies
    /// have.
    pub fn set_variant(
        &mut self,
        envs: impl Into<Envs>,
        bodies: impl Into<Items<BodyHandle>>,
        variants: impl Into<Values<u32>>,
    ) -> Result<(), Error> {
        let (envs, bodies, mut fewest) = (envs.into(), bodies.into(), usize::MAX);
        for (index, _) in self.parts(&self.select(envs.clone())?) {
            let group = &self.groups[index];
            let counts = group.body_indices(&bodies)?.into_iter().filter_map(|body| group.varied_collider(body));
            fewest = counts.map(|own| own.1).fold(fewest, usize::min);
        }
        let field = Field::new("variant", Operation::Variant, Effect::Shape);
        let field = Field { scope: VARIED, range: (0.0, (fewest - 1) as f32), ..field };
        self.randomise(envs, Targets::Bodies(bodies), variants.into(), field, calls::nothing)
    }

    /// Scales bodies' variants about the bodies' origins, with their visuals and at their densities. It is from 0.001 to 1000.
    pub fn set_scale(
        &mut self,
        envs: impl Into<Envs>,
        bodies: impl Into<Items<BodyHandle>>,
        scales: impl Into<Values<f32>>,
    ) -> Result<(), Error> {
        let field = Field { scope: VARIED, range: (1e-3, 1e3), ..Field::new("scale", Operation::Scale, Effect::Shape) };
        self.randomise(envs.into(), Targets::Bodies(bodies.into()), scales.into(), field, calls::nothing)
    }
}
