//! Tendons and equality constraints.

use super::Reader;
use super::bodies::WORLD;
use super::item::Item;
use super::joints::{Freedom, Shaft};
use super::pose::quaternion;
use crate::report::Error;
use glam::DVec3;
use std::collections::HashSet;
use tumble_scene::internal::Pose;
use tumble_scene::{AxisHandle, Joint, JointAxis, JointHandle, Sheave};

type Terms = Vec<(AxisHandle, f32)>;

pub struct Tendon {
    /// A spatial tendon has none.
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
            let is_used = item.text("name").is_some_and(|name| used.contains(name));
            let made = match item.tag() {
                "fixed" => Some(self.add_tendon(item.with_defaults()?, is_used)?),
                "spatial" => self.add_spatial_tendon(item.with_defaults()?, is_used)?,
                _ => None,
            };
            self.tendon_names.add(item, item.name(), made.is_some().then_some(self.tendons.len()))?;
            self.tendons.extend(made);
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
        let shaft = self.add_tendon_shaft(item, Joint::coupling(terms.clone()), [reference, slack], is_used)?;
        Ok(Tendon { terms, shaft })
    }

    /// One that passes only through sites is a cable.
    fn add_spatial_tendon(&mut self, item: Item, is_used: bool) -> Result<Option<Tendon>, Error> {
        if item.children().any(|own| matches!(own.tag(), "geom" | "pulley")) {
            item.warn("it wraps a geom or branches at a pulley, so it is left out");
            return Ok(None);
        }
        let site = |own| Ok(self.sites[self.site_names.find(own, "site")?]);
        let sites = item.children_called("site").map(site).collect::<Result<Vec<_>, Error>>()?;
        let stops =
            sites.iter().map(|own| Sheave::on(self.bodies[own.body].handle).position(own.pose.position.as_vec3()));
        let [first, ref sheaves @ .., last] = Vec::from_iter(stops)[..] else {
            return Err(item.error("it needs at least two sites"));
        };
        if sites.iter().all(|own| own.body == sites[0].body) {
            item.warn("all its sites are on one body, so it is left out");
            return Ok(None);
        }
        let places = Vec::from_iter(sites.iter().map(|own| (self.bodies[own.body].pose * own.pose).position));
        let length = places.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
        let is_sprung = |own: &Freedom| matches!(own, Freedom::Shaft(shaft) if shaft.slack != shaft.reference);
        if item.amount("stiffness", 0.0)? > 0.0 && !item.has("springlength") && self.freedoms.values().any(is_sprung) {
            item.warn(
                "its spring is slack in the reference pose, whatever the joints' springref; give it a springlength",
            );
        }
        // MuJoCo's way to say that a spring only pulls.
        let only_pulls = matches!(item.list("springlength")?[..], [lower, upper] if lower == 0.0 && upper > 0.0);
        let cable =
            sheaves.iter().fold(Joint::cable(first.body, last.body, f32::INFINITY), |own, &sheave| own.over(sheave));
        let cable = cable.parent_anchor(first.position).child_anchor(last.position).bilateral(!only_pulls);
        Ok(Some(Tendon { terms: Terms::new(), shaft: self.add_tendon_shaft(item, cable, [0.0, length], is_used)? }))
    }

    /// Gives a tendon's joint its axis, and adds it unless nothing acts on it or reads it.
    fn add_tendon_shaft(
        &mut self,
        item: Item,
        joint: Joint,
        [reference, slack]: [f64; 2],
        is_used: bool,
    ) -> Result<Option<Shaft>, Error> {
        let (range, mut axis) = (item.range("range", "limited")?, self.passive_axis(item)?);
        axis.limits = self.limits(item, range, reference)?;
        if axis.stiffness > 0.0 {
            let rest = match item.list("springlength")?[..] {
                [] | [-1.0] | [-1.0, -1.0] => slack,
                [length] => length,
                [lower, upper] if lower == upper => lower,
                [_, upper] if joint.kind.is_cable() && !joint.bilateral => {
                    if axis.damping > 0.0 || axis.friction > 0.0 {
                        item.warn("its damping and friction only pull, like its spring");
                    }
                    upper
                }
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
        Ok((is_used || acts).then(|| {
            let axis = self.add_named(item, joint.axis(0, axis)).axis(0);
            Shaft { axis, reference, slack, range, efforts }
        }))
    }

    /// The tendon of an actuator or a sensor, unless it is left out.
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
            } else if let Some(tendon) =
                self.tendon_names.find(item, attribute)?.filter(|&own| !self.tendons[own].terms.is_empty())
            {
                terms.extend(self.tendons[tendon].terms.iter().map(|&(axis, weight)| (axis, weight * factor)));
            } else {
                item.warn("it holds a spatial tendon, so it is left out");
                return Ok(None);
            }
        }
        Ok(Some(Joint::coupling(terms).limits(offset as f32, offset as f32).limit_softness(self.softness(item, "")?)))
    }
}
