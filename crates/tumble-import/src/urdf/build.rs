//! From links and joints to a scene.

use super::inertia::{LEAST_MASS, give_to, is_usable, repaired, shared};
use super::joint::{Kind, UrdfJoint};
use super::link::Link;
use super::notes::Notes;
use super::tree::{Names, Tree};
use super::{Base, Choices, filter};
use crate::report::Error;
use glam::Vec3;
use tumble_scene::internal::{Pose, Solid};
use tumble_scene::{Body, BodyHandle, BodyKind, Collider, Joint, JointHandle, Scene, Settings};

/// Of the robot's mass, what a moving link with neither mass nor shape is given. Most only join two joints.
const SPARE_MASS_SHARE: f64 = 1e-5;

pub fn scene(
    links: &[Link],
    joints: &[UrdfJoint],
    joint_names: &Names,
    tree: &Tree,
    choices: &Choices,
    notes: &mut Notes,
) -> Result<Scene, Error> {
    let mut scene = Scene::with_settings(Settings::default().gravity(-9.81 * Vec3::Z));
    let bodies = add_bodies(&mut scene, links, tree, choices, notes)?;
    scene.exclusions = filter::exclusions(&scene, tree, &bodies, choices);
    let mut ends = vec![None; joints.len()];
    for (index, node) in tree.nodes.iter().enumerate() {
        let (Some((joint, parent)), Some(child)) = (node.parent, bodies[index]) else { continue };
        if node.kind != Kind::Floating && scene.body(child)?.kind == BodyKind::Dynamic {
            let (above, origin) = (&tree.nodes[parent], joints[joint].origin);
            let (parent, origin) = match bodies[parent] {
                Some(own) => (Some(own), origin),
                None => (bodies[tree.clusters[above.cluster][0]], above.in_cluster * origin),
            };
            ends[joint] = Some((parent, child, origin));
        }
    }
    // In the file's order, which is the order of actions that users know.
    let add = |(joint, ends): (&UrdfJoint, Option<_>)| {
        ends.map(|(parent, child, origin)| scene.add_joint(joint.between(parent, child, origin)))
    };
    let handles = Vec::from_iter(joints.iter().zip(ends).map(add));
    let leaders = add_mimics(&mut scene, joints, joint_names, &handles, notes)?;
    for ((joint, handle), leader) in joints.iter().zip(handles).zip(leaders) {
        let Some(handle) = handle.filter(|_| joint.kind.has_one_axis() && leader.is_none()) else { continue };
        if let Some((motor, actuator)) = joint.driven(handle, choices.drive) {
            scene.joint_mut(handle)?.axes[0].motor = motor;
            scene.actuators.push(actuator);
        }
    }
    Ok(scene)
}

/// Returns each node's own body, if it has one.
fn add_bodies(
    scene: &mut Scene,
    links: &[Link],
    tree: &Tree,
    choices: &Choices,
    notes: &mut Notes,
) -> Result<Vec<Option<BodyHandle>>, Error> {
    let robot_mass: f64 = links.iter().map(|link| link.inertial.mass).sum();
    let spare_mass = SPARE_MASS_SHARE * if robot_mass > 1e-6 { robot_mass } else { 1.0 };
    let mut bodies = vec![None; tree.nodes.len()];
    for (cluster, members) in tree.clusters.iter().enumerate() {
        let nodes = members.iter().map(|&node| &tree.nodes[node]);
        let (head, link) = (&tree.nodes[members[0]], &links[tree.nodes[members[0]].link]);
        let colliders = Vec::from_iter(nodes.clone().flat_map(|node| links[node.link].colliders_at(node.in_cluster)));
        if cluster == 0 && tree.has_world && colliders.is_empty() {
            continue;
        }
        let parts = Vec::from_iter(nodes.map(|node| (links[node.link].inertial, node.in_cluster)));
        let mut whole = Solid::sum(parts.iter().map(|(own, pose)| own.posed(*pose)));
        let mut kind = if head.kind == Kind::Fixed { BodyKind::Fixed } else { BodyKind::Dynamic };
        if kind == BodyKind::Dynamic && cluster == 0 && whole.mass < LEAST_MASS && choices.base == Base::FromFile {
            notes.warn(
                link.element,
                "the base has no mass, so it is fixed; choose with --fixed-base or --floating-base",
            );
            kind = BodyKind::Fixed;
        }
        if kind == BodyKind::Dynamic {
            let message;
            (whole, message) = repaired(whole, &colliders, spare_mass);
            message.into_iter().for_each(|message| notes.warn(link.element, message));
        }
        let mut add = |node: usize, inertial: Solid, colliders| {
            let link = &links[tree.nodes[node].link];
            let body = assemble(Body::new(kind).name(link.name), tree.nodes[node].in_world, inertial, colliders);
            let handle = scene.add_body(body);
            bodies[node] = Some(handle);
            scene.mass_properties(handle).map(drop).map_err(|cause| link.element.error(cause))
        };
        if choices.keep_fixed_links && members.len() > 1 {
            let own = || parts.iter().map(|(own, _)| *own).collect();
            let shares = if kind == BodyKind::Dynamic { shared(whole, &parts) } else { own() };
            for (&node, share) in members.iter().zip(shares) {
                add(node, share, links[tree.nodes[node].link].colliders_at(Pose::default()).collect())?;
            }
        } else {
            add(members[0], whole, colliders)?;
        }
    }
    for (node, own) in tree.nodes.iter().zip(&bodies) {
        let (body, pose) = match (own, bodies[tree.clusters[node.cluster][0]]) {
            (Some(own), _) => (Some(*own), Pose::default()),
            (None, Some(head)) => (Some(head), node.in_cluster),
            (None, None) => (None, node.in_world),
        };
        links[node.link].visuals_at(pose).for_each(|visual| crate::looks::add(scene, body, visual));
    }
    Ok(bodies)
}

fn assemble(body: Body, pose: Pose, inertial: Solid, colliders: Vec<Collider>) -> Body {
    let body = body.position(pose.position.as_vec3()).rotation(pose.rotation.as_quat());
    // The mass of a fixed body is only for show.
    let body = match body.kind {
        BodyKind::Fixed if !is_usable(inertial) && inertial.mass >= LEAST_MASS => body.mass(inertial.mass as f32),
        BodyKind::Fixed if !is_usable(inertial) => body,
        _ => give_to(inertial, body),
    };
    colliders.into_iter().fold(body, Body::collider)
}

/// Returns the joint that each one follows, if any.
fn add_mimics(
    scene: &mut Scene,
    joints: &[UrdfJoint],
    names: &Names,
    handles: &[Option<JointHandle>],
    notes: &mut Notes,
) -> Result<Vec<Option<usize>>, Error> {
    let (mut leaders, mut followers) = (vec![None; joints.len()], vec![Vec::new(); joints.len()]);
    let only_axis = |index: usize| handles[index].filter(|_| joints[index].kind.has_one_axis());
    for (index, joint) in joints.iter().enumerate() {
        let Some(mimic) = &joint.mimic else { continue };
        let leader = names.find(mimic.leader, mimic.element)?;
        let (Some(leading), Some(following)) = (only_axis(leader), only_axis(index)) else {
            notes.warn(mimic.element, "only a hinge or a slider can mimic or be mimicked, so this is ignored");
            continue;
        };
        let mut name = format!("{}:mimic", joint.name);
        while names.get(&name).is_some() {
            name.push('_');
        }
        scene.add_joint(Joint::gear(leading, following, mimic.multiplier, mimic.offset).name(name));
        leaders[index] = Some(leader);
        followers[leader].push((index, following, mimic));
    }
    // A follower starts where its leader puts it, or the first step would jerk it there.
    let free = (0..joints.len()).filter(|&index| leaders[index].is_none());
    let mut waiting = Vec::from_iter(free.map(|index| (index, joints[index].axis)));
    while let Some((leader, leading)) = waiting.pop() {
        for (index, handle, mimic) in std::mem::take(&mut followers[leader]) {
            let axis = &mut scene.joint_mut(handle)?.axes[0];
            axis.start_position = mimic.multiplier * leading.start_position + mimic.offset;
            axis.start_velocity = mimic.multiplier * leading.start_velocity;
            waiting.push((index, *axis));
        }
    }
    match followers.iter().flatten().next() {
        Some((.., mimic)) => Err(mimic.element.error("the joints that it follows form a cycle")),
        None => Ok(leaders),
    }
}
