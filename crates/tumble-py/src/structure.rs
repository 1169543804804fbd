//! Adding to a running simulation. Each item comes as a table of the scene file, whose reader checks it.

use crate::error::{Result, invalid};
use crate::items::{Handle, one};
use crate::outline::named;
use crate::writes::Address;
use toml::Table;
use tumble::internal::library;
use tumble::{Scene, SceneError, Simulation};

fn missing() -> crate::error::Failure {
    invalid("the table describes no item")
}

/// Reads an item that may refer to others in the scene.
fn read_new<H: Handle, T: Clone>(
    scene: &Scene,
    table: &Table,
    get: fn(&Scene, H) -> std::result::Result<&T, SceneError>,
) -> Result<T> {
    let longer = library::extend(named(scene), table)?;
    let new = H::all(&longer).into_iter().find(|&handle| get(scene, handle).is_err());
    Ok(get(&longer, new.ok_or_else(missing)?)?.clone())
}

/// Returns the new item's place. A collider's address may hold its body.
pub fn add(sim: &mut Simulation, kind: &str, to: &Address, table: &Table) -> Result<usize> {
    fn place<H: Handle>(sim: &Simulation, to: &Address, handle: H) -> Result<usize> {
        H::all(to.group(sim)?.scene()).into_iter().position(|known| known == handle).ok_or_else(missing)
    }
    let scene = to.group(sim)?.scene();
    if kind == "joint" {
        let handle = sim.add_joint(to.envs(), read_new(scene, table, Scene::joint)?)?;
        return place(sim, to, handle);
    }
    if kind == "particle_system" {
        let handle = sim.add_particle_system(to.envs(), read_new(scene, table, Scene::particle_system)?)?;
        return place(sim, to, handle);
    }
    if kind == "particles" {
        let handle = sim.add_particle_set(to.envs(), read_new(scene, table, Scene::particle_set)?)?;
        return place(sim, to, handle);
    }
    let mut empty = Scene::with_settings(scene.settings.clone());
    (empty.materials, empty.textures) = (scene.materials.clone(), scene.textures.clone());
    let alone = library::extend(empty, table)?;
    let mut colliders = alone.colliders().map(|(.., collider)| collider.clone());
    if let Some((_, body)) = alone.bodies().next() {
        let handle = sim.add_body(to.envs(), colliders.fold(body.clone(), tumble::Body::collider))?;
        return place(sim, to, handle);
    }
    let collider = colliders.next().ok_or_else(missing)?;
    let handle = match to.items.as_deref() {
        Some(&[body]) => sim.attach_collider(to.envs(), one(scene, body)?, collider)?,
        _ => sim.add_collider(to.envs(), collider)?,
    };
    place(sim, to, handle)
}

/// The joint keeps its name unless the table has one.
pub fn replace_joint(sim: &mut Simulation, of: &Address, place: usize, table: &Table) -> Result<()> {
    let scene = of.group(sim)?.scene();
    let (handle, mut joint) = (one(scene, place)?, read_new(scene, table, Scene::joint)?);
    joint.name = joint.name.or(scene.joint(handle)?.name.clone());
    Ok(sim.replace_joint(handle, joint)?)
}

pub fn remove(sim: &mut Simulation, kind: &str, of: &Address, place: usize) -> Result<()> {
    let scene = of.group(sim)?.scene();
    Ok(match kind {
        "body" => sim.remove_body(one(scene, place)?),
        "collider" => sim.remove_collider(one(scene, place)?),
        "joint" => sim.remove_joint(one(scene, place)?),
        "particles" => sim.remove_particle_set(one(scene, place)?),
        "particle_system" => sim.remove_particle_system(one(scene, place)?),
        _ => return Err(invalid(format!("{kind:?} cannot be removed"))),
    }?)
}
