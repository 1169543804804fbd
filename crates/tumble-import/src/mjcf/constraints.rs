//! Fixed tendons and equality constraints.

use super::Reader;
use super::bodies::WORLD;
use super::item::Item;
use super::joints::Shaft;
use super::pose::quaternion;
use crate::report::Error;
use glam::DVec3;
use std::collections::HashSet;
use tumble_scene::internal::Pose;
use tumble_scene::{AxisHandle, Joint, JointAxis, JointHandle};

type Terms = Vec<(AxisHandle, f32)>;

pub struct Tendon {
    terms: Terms,
    /// There is none if nothing acts on the tendon or reads it, since a coupling takes time in every step.
    shaft: Option<Shaft>,
}

impl Reader<'_> {
    /// Joints, tendons and equalities have a set of names each in the file, but share one in the scene.
    pub fn add_named(&mut self, item: Item, mut joint: Joint) -> JointHandle {
        joint.name = item.name().map(|mut name| {
            while self.joint_names.get(&name).is_some() || !self.constraint_names.insert(name.clone()) {
                name = format!("{name}#{}", item.index);
            }
            name
        });
        self.scene.add_joint(joint)
    }

    pub fn add_tendons(&mut self) -> Result<(), Error> {
        let users = self.tree.section("actuator").chain(self.tree.section("sensor"));
        let used = HashSet::<&str>::from_iter(users.filter_map(|user| user.text("tendon")));
        for item in self.tree.section("tendon") {
            let mut tendon = None;
            if item.tag() == "fixed" {
                tendon = Some(self.tendons.len());
                let is_used = item.text("name").is_some_and(|name| used.contains(name));
                let made = self.add_tendon(item.with_defaults()?, is_used)?;
                self.tendons.push(made);
            }
            self.tendon_names.add(item, item.name(), tendon)?;
        }
        Ok(())
    }

    fn add_tendon(&mut self, item: Item, is_used: bool) -> Result<Tendon, Error> {
        let (mut terms, mut reference, mut slack) = (Vec::new(), 0.0, 0.0);
        for term in item.children_called("joint") {
            let (shaft, weight) = (self.shaft(term, "joint")?, term.number("coef", 1.0)?);
            terms.push((shaft.axis, weight as f32));
            reference += weight * shaft.reference;
            slack += weight * shaft.slack;
        }
        if terms.is_empty() {
            return Err(item.error("it needs at least one joint"));
        }
        let (range, mut axis) = (item.range("range", "limited")?, self.passive_axis(item)?);
        axis.limits = self.limits(item, range, reference)?;
        if axis.stiffness > 0.0 {
            let rest = match item.list("springlength")?[..] {
                [] | [-1.0] | [-1.0, -1.0] => slack,
                [length] => length,
                [lower, upper] if lower == upper => lower,
                [lower, upper] => {
                    item.warn("a spring cannot be slack over a range, so it is slack only in the middle");
                    0.5 * (lower + upper)
                }
                _ => return Err(item.error("springlength must have one or two numbers")),
            };
            axis.rest_position = (rest - reference) as f32;
        }
        let efforts = self.effort_range(item)?;
        let (acts, axis) = (axis != JointAxis::new(), self.softened(item, axis)?);
        let shaft = (is_used || acts).then(|| {
            let axis = self.add_named(item, Joint::coupling(terms.clone()).axis(0, axis)).axis(0);
            Shaft { axis, reference, slack, range, efforts }
        });
        Ok(Tendon { terms, shaft })
    }

    /// The tendon of an actuator or a sensor, unless it is spatial.
    pub fn tendon_of(&self, item: Item) -> Result<Option<Shaft>, Error> {
        Ok(self.tendon_names.find(item, "tendon")?.and_then(|index| self.tendons[index].shaft))
    }

    pub fn add_equalities(&mut self) -> Result<(), Error> {
        for item in self.tree.section("equality") {
            let item = Item { family: "equality", ..item.with_defaults()? };
            let joint = match item.tag() {
                "connect" | "weld" => self.attachment(item)?,
                "joint" | "tendon" => self.linkage(item)?,
                _ => None,
            };
            let is_active = item.flag("active", true)? && self.flags.allow("equality");
            if let Some(joint) = joint {
                self.add_named(item, joint.enabled(is_active));
            }
        }
        Ok(())
    }

    /// The two bodies of a `connect` or a `weld`, and the frame on each that it brings together.
    fn ends(&self, item: Item) -> Result<[(usize, Pose); 2], Error> {
        if item.has("site1") {
            let sites = [self.site_names.find(item, "site1")?, self.site_names.find(item, "site2")?];
            return Ok(sites.map(|site| (self.sites[site].body, self.sites[site].pose)));
        }
        let first = self.body_names.find(item, "body1")?;
        let second = self.body_names.find_optional(item, "body2")?.unwrap_or(WORLD);
        let second_in_first = self.bodies[first].pose.inverse() * self.bodies[second].pose;
        let anchor = Pose { position: item.vector("anchor", DVec3::ZERO)?, ..Pose::default() };
        if item.tag() == "connect" {
            return Ok([(first, anchor), (second, second_in_first.inverse() * anchor)]);
        }
        let on_first = match item.exactly::<7>("relpose")?.filter(|numbers| numbers[3..] != [0.0; 4]) {
            Some(given) => {
                Pose { position: DVec3::from_slice(&given), rotation: quaternion(item, "relpose", &given[3..])? }
            }
            None => second_in_first * anchor,
        };
        Ok([(first, on_first), (second, anchor)])
    }

    fn attachment(&self, item: Item) -> Result<Option<Joint>, Error> {
        let mut ends = self.ends(item)?;
        ends.sort_by_key(|&(body, _)| body);
        let [(parent, on_parent), (child, on_child)] = ends;
        let Some(handle) = self.bodies[child].handle.filter(|_| parent != child) else {
            return Err(item.error("both of its ends are on one body"));
        };
        let torque_scale = if item.tag() == "weld" { item.amount("torquescale", 1.0)? } else { 0.0 };
        let is_weld = torque_scale > 0.0;
        let parent = self.bodies[parent].handle;
        let joint = if is_weld { Joint::fixed(parent, handle) } else { Joint::spherical(parent, handle) };
        let joint = if is_weld && self.is_soft() { joint.torque_scale(torque_scale as f32) } else { joint };
        let joint = joint.softness(self.softness(item, "")?);
        let joint = joint.parent_anchor(on_parent.position.as_vec3()).child_anchor(on_child.position.as_vec3());
        Ok(Some(joint.rest_rotation((on_parent * on_child.inverse()).rotation.as_quat()).contacts(true)))
    }

    /// Both sides count from the reference pose, as the scene's positions do.
    fn linkage(&self, item: Item) -> Result<Option<Joint>, Error> {
        let [offset, ratio, higher @ ..] = item.up_to("polycoef", [0.0, 1.0, 0.0, 0.0, 0.0])?;
        let mut terms = Terms::new();
        for (number, factor) in [(1, 1.0), (2, -ratio as f32)] {
            let attribute = &format!("{}{number}", item.tag());
            if number == 2 && !item.has(attribute) {
                break;
            }
            if number == 2 && higher != [0.0; 3] {
                item.warn("only the constant and the linear term of polycoef are honoured");
            }
            if item.tag() == "joint" {
                terms.push((self.shaft(item, attribute)?.axis, factor));
            } else if let Some(tendon) = self.tendon_names.find(item, attribute)? {
                terms.extend(self.tendons[tendon].terms.iter().map(|&(axis, weight)| (axis, weight * factor)));
            } else {
                item.warn("it holds a spatial tendon, so it is left out");
                return Ok(None);
            }
        }
        Ok(Some(Joint::coupling(terms).limits(offset as f32, offset as f32).limit_softness(self.softness(item, "")?)))
    }
}
