//! From objects that pass signals to bodies and joints.

use super::accuracy::{Motions, Swing};
use super::objects::{Kind, Object, Objects, Signal};
use crate::report::{Error, Report};
use glam::{DVec3, Vec3};
use tumble_scene::{Body, BodyHandle, Joint, Scene};

const ENDS: [&str; 2] = ["A", "B"];

/// A body's position, velocity and steady acceleration as it starts.
fn flight(body: &Body, gravity: Vec3) -> [DVec3; 3] {
    let acceleration = gravity * body.gravity_scale + body.force / body.mass.unwrap_or(1.0);
    [body.position, body.linear_velocity, acceleration].map(Vec3::as_dvec3)
}

pub fn build(objects: &Objects, scene: &mut Scene, report: &mut Report) -> Result<Motions, Error> {
    let add = |index| Ok(body(&objects.all, index)?.map(|body| scene.add_body(body)));
    let bodies = (0..objects.all.len()).map(add).collect::<Result<Vec<_>, Error>>()?;
    let (gravity, mut swings) = (scene.settings.effective_gravity(), Vec::new());
    for (index, object) in objects.all.iter().enumerate() {
        let Kind::Spring { stiffness, relaxed_length } = object.kind else { continue };
        let [a, b] = [0, 1].map(|end| spring_end(&objects.all, &bodies, index, end));
        let (parent, anchor, child) = match (a?, b?) {
            (End::Pulled(parent), End::Pulled(child)) => (Some(parent), Vec3::ZERO, child),
            (End::Anchor(anchor), End::Pulled(child)) | (End::Pulled(child), End::Anchor(anchor)) => {
                (None, anchor, child)
            }
            (End::Pulled(_), End::Unaware) | (End::Unaware, End::Pulled(_)) => {
                let message = "it joins two bodies, and only one takes its force; connect both ForceA and ForceB";
                return Err(object.element.error(message));
            }
            _ => {
                report.warn(object.element.place(), "no body takes its force, so it is left out");
                continue;
            }
        };
        let spring = Joint::spring(parent, child, relaxed_length, stiffness, 0.0);
        scene.add_joint(spring.parent_anchor(anchor).child_anchor(Vec3::ZERO).name(object.name));
        let mut inverse_mass = 0.0;
        for body in parent.into_iter().chain([child]) {
            inverse_mass += f64::from(scene.mass_properties(body)?.mass).recip();
        }
        let held = [anchor.as_dvec3(), DVec3::ZERO, DVec3::ZERO];
        let from = parent.map_or(Ok(held), |own| scene.body(own).map(|own| flight(own, gravity)))?;
        let (to, rate) = (flight(scene.body(child)?, gravity), (f64::from(stiffness) * inverse_mass).sqrt());
        swings.extend(Swing::of(rate, relaxed_length.into(), to[0] - from[0], to[1] - from[1], to[2] - from[2]));
    }
    Ok(Motions { swings, flights: scene.bodies().map(|(_, own)| flight(own, gravity)).collect() })
}

fn body(objects: &[Object], index: usize) -> Result<Option<Body>, Error> {
    let Object { name, kind: Kind::Mass { mass, has_weight }, inputs: [force, _], states, .. } = objects[index] else {
        return Ok(None);
    };
    let [position, velocity] = states.map(Option::unwrap_or_default);
    let body = Body::point_mass(mass).name(name).position(position).linear_velocity(velocity);
    let body = body.gravity_scale(if has_weight { 1.0 } else { 0.0 });
    match force {
        None => Ok(Some(body)),
        Some((Signal::Constant(force), _)) => Ok(Some(body.force(force))),
        Some((Signal::Output { object, port }, element)) => {
            let (source, end) = (&objects[object], ENDS[port]);
            let is_on_that_end = source.inputs[port].is_some_and(|(signal, _)| signal == position_of(index));
            match source.kind {
                Kind::Spring { .. } if is_on_that_end => Ok(Some(body)),
                Kind::Spring { .. } => Err(element
                    .error(format!("{name}.Force is {0}.Force{end}, so {0}.Pos{end} must be {name}.Pos", source.name))),
                Kind::Mass { .. } => {
                    Err(element.error(format!("{name}.Force must be three numbers, or a spring's force")))
                }
            }
        }
    }
}

fn position_of(object: usize) -> Signal {
    Signal::Output { object, port: 0 }
}

enum End {
    Anchor(Vec3),
    Pulled(BodyHandle),
    /// A body that moves the end, and does not take its force.
    Unaware,
}

fn spring_end(objects: &[Object], bodies: &[Option<BodyHandle>], spring: usize, end: usize) -> Result<End, Error> {
    let input = format!("{}.Pos{}", objects[spring].name, ENDS[end]);
    match objects[spring].inputs[end] {
        None => Err(objects[spring].element.error(format!("{input} is not connected"))),
        Some((Signal::Constant(anchor), _)) => Ok(End::Anchor(anchor)),
        Some((signal @ Signal::Output { object, .. }, element)) => {
            let body = bodies[object].filter(|_| signal == position_of(object));
            let body = body.ok_or_else(|| element.error(format!("{input} must be three numbers, or a body's Pos")))?;
            let own_force = Signal::Output { object: spring, port: end };
            let is_pulled = objects[object].inputs[0].is_some_and(|(force, _)| force == own_force);
            Ok(if is_pulled { End::Pulled(body) } else { End::Unaware })
        }
    }
}
