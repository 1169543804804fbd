//! Choices of particles, sets and systems, and their numbers on the GPU.

use crate::layout::constants::NONE;
use crate::runtime::group::Group;
use crate::{Error, Items, ParticleSetHandle, ParticleSystemHandle, Scene, SceneError};
use std::ops::Range;

/// A choice of particles from one set. It converts from the set's handle, or from a pair of that and a range, a slice, an
/// array or a vector of indices. A write may list each index only once.
#[derive(Clone, Debug)]
pub struct Particles {
    pub(super) set: ParticleSetHandle,
    indices: Indices,
}

#[derive(Clone, Debug)]
enum Indices {
    All,
    Run(Range<usize>),
    List(Vec<usize>),
}

/// Places among all the particles of a group.
pub enum Ids {
    Run(Range<u32>),
    List(Vec<u32>),
}

impl From<Ids> for Vec<u32> {
    fn from(ids: Ids) -> Self {
        match ids {
            Ids::Run(run) => run.collect(),
            Ids::List(list) => list,
        }
    }
}

impl From<ParticleSetHandle> for Particles {
    fn from(set: ParticleSetHandle) -> Self {
        Self { set, indices: Indices::All }
    }
}

macro_rules! particles_from {
    ($($(const $length:ident:)? |$value:ident: $type:ty| $indices:expr;)*) => {$(
        impl$(<const $length: usize>)? From<(ParticleSetHandle, $type)> for Particles {
            fn from((set, $value): (ParticleSetHandle, $type)) -> Self {
                Self { set, indices: $indices }
            }
        }
    )*};
}

particles_from! {
    |run: Range<usize>| Indices::Run(run);
    |list: Vec<usize>| Indices::List(list);
    |list: &Vec<usize>| Indices::List(list.clone());
    |list: &[usize]| Indices::List(list.into());
    const N: |list: [usize; N]| Indices::List(list.into());
}

impl Particles {
    pub(crate) fn ids(&self, group: &Group) -> Result<Ids, Error> {
        let (count, all) = (group.scene.particle_set(self.set)?.count(), group.ids_of(self.set));
        let refusal = |what, value: String| {
            Error::invalid(group.scene.set_label(self.set), what, value, format!("it must be within 0..{count}"))
        };
        match &self.indices {
            Indices::All => Ok(Ids::Run(all)),
            Indices::Run(run) if run.start > run.end || run.end > count => {
                Err(refusal("the range", format!("{run:?}")))
            }
            Indices::Run(run) => Ok(Ids::Run(all.start + run.start as u32..all.start + run.end as u32)),
            Indices::List(list) => match list.iter().find(|&&index| index >= count) {
                Some(index) => Err(refusal("an index", index.to_string())),
                None => Ok(Ids::List(list.iter().map(|&index| all.start + index as u32).collect())),
            },
        }
    }

    pub(crate) fn may_repeat(&self) -> bool {
        matches!(self.indices, Indices::List(_))
    }

    pub(crate) fn label(&self, group: &Group, id: u32) -> String {
        format!("{}: particle {}", group.scene.set_label(self.set), id - group.ids_of(self.set).start)
    }
}

impl Group {
    /// The ids of a set's particles. A set from another scene has none.
    pub(in crate::api) fn ids_of(&self, set: ParticleSetHandle) -> Range<u32> {
        let earlier = self.scene.particle_sets().take_while(|(own, _)| *own != set);
        let first = earlier.map(|(_, own)| own.count() as u32).sum::<u32>();
        first..first + self.scene.particle_set(set).map_or(0, |own| own.count() as u32)
    }

    /// The place in `all` of each chosen handle. A scene with no particles has no quads to write, and gets `NONE`.
    fn numbers<H: PartialEq + Copy, T>(
        &self,
        all: Vec<H>,
        chosen: &Items<H>,
        get: fn(&Scene, H) -> Result<&T, SceneError>,
    ) -> Result<Vec<u32>, Error> {
        let number = |&handle: &H| {
            get(&self.scene, handle)?;
            let place = all.iter().position(|&known| known == handle);
            Ok(place.filter(|_| self.buffers.config.particles.count > 0).map_or(NONE, |place| place as u32))
        };
        chosen.0.as_ref().unwrap_or(&all).iter().map(number).collect()
    }

    pub(in crate::api) fn system_numbers(&self, systems: &Items<ParticleSystemHandle>) -> Result<Vec<u32>, Error> {
        self.numbers(self.scene.particle_systems().map(|(handle, _)| handle).collect(), systems, Scene::particle_system)
    }

    pub(in crate::api) fn set_numbers(&self, sets: &Items<ParticleSetHandle>) -> Result<Vec<u32>, Error> {
        self.numbers(self.scene.particle_sets().map(|(handle, _)| handle).collect(), sets, Scene::particle_set)
    }
}
