//! Adding to a running simulation. Each item comes as a table of the scene file, whose reader checks it.

use crate::error::{Result, invalid};
use crate::items::{Handle, at, one};
use crate::outline::named;
use crate::writes::Address;
use tumble::{BodyHandle, Joint, JointHandle, JointKind, Scene, Simulation};

/// Reads more tables as if they ended a scene's file.
fn appended(scene: &Scene, tables: &str) -> Result<Scene> {
    Ok(Scene::from_toml(&format!("{}\n{tables}", scene.to_toml()?))?)
}

fn missing() -> crate::error::Failure {
    invalid("the table describes no item")
}

/// The copy that was read has handles of its own, which stand for the scene's at the same places.
fn read_joint(scene: &Scene, table: &str) -> Result<Joint> {
    let copy = appended(&named(scene), table)?;
    let mut joint = copy.joints().last().ok_or_else(missing)?.1.clone();
    let (bodies, joints) = (BodyHandle::all(scene), JointHandle::all(scene));
    for body in [&mut joint.parent, &mut joint.child].into_iter().flatten() {
        *body = at(&bodies, body.index())?;
    }
    if let JointKind::Coupling { terms } = &mut joint.kind {
        for (axis, _) in terms {
            *axis = at(&joints, axis.joint.index())?.axis(axis.index);
        }
    }
    Ok(joint)
}

/// Returns the new item's place. A collider's address may hold its body.
pub fn add(sim: &mut Simulation, kind: &str, to: &Address, table: &str) -> Result<usize> {
    fn place<H: Handle>(sim: &Simulation, to: &Address, handle: H) -> Result<usize> {
        H::all(to.group(sim)?.scene()).into_iter().position(|known| known == handle).ok_or_else(missing)
    }
    let scene = to.group(sim)?.scene();
    if kind == "joint" {
        let handle = sim.add_joint(to.envs(), read_joint(scene, table)?)?;
        return place(sim, to, handle);
    }
    let alone = appended(&Scene::with_settings(scene.settings.clone()), table)?;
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
pub fn replace_joint(sim: &mut Simulation, of: &Address, place: usize, table: &str) -> Result<()> {
    let scene = of.group(sim)?.scene();
    let (handle, mut joint) = (one(scene, place)?, read_joint(scene, table)?);
    joint.name = joint.name.or(scene.joint(handle)?.name.clone());
    Ok(sim.replace_joint(handle, joint)?)
}

pub fn remove(sim: &mut Simulation, kind: &str, of: &Address, place: usize) -> Result<()> {
    let scene = of.group(sim)?.scene();
    Ok(match kind {
        "body" => sim.remove_body(one(scene, place)?),
        "collider" => sim.remove_collider(one(scene, place)?),
        "joint" => sim.remove_joint(one(scene, place)?),
        _ => return Err(invalid(format!("{kind:?} cannot be removed"))),
    }?)
}
