//! Mounts one scene on a body of another.

use crate::assembly::within;
use crate::validate::Problem;
use crate::{Assembly, BodyHandle, BodyKind, Joint, JointKind, Scene, SceneError, Site, Subject};
use glam::Vec3;

impl Scene {
    /// Adds another scene as an [assembly](Scene::add_assembly) whose world is a site, such as a gripper at an arm's flange.
    ///
    /// What was fixed in that world is then fixed to the site's body: its fixed bodies become links on welds, and its joints
    /// to the world lead to that body. If nothing held it, its first free body is welded. If this fails, nothing has changed.
    ///
    /// ```
    /// use tumble_scene::{Body, Collider, Scene, Site, glam::Vec3};
    ///
    /// let (mut arm, mut tool) = (Scene::new(), Scene::new());
    /// let flange = Site::on(arm.add_body(Body::dynamic().collider(Collider::ball(0.1)))).position(0.1 * Vec3::X);
    /// tool.add_body(Body::dynamic().name("pad").collider(Collider::ball(0.02)));
    /// assert_eq!(arm.attach("tool", &tool, &flange)?.joints.len(), 1);
    /// # Ok::<(), tumble_scene::SceneError>(())
    /// ```
    pub fn attach(&mut self, name: &str, contents: &Scene, site: &Site) -> Result<Assembly, SceneError> {
        let item = || format!("assembly {name:?}");
        self.check_site("site", site).map_err(|problem| problem.of(item()))?;
        let ((origin, axes), mut scene) = (self.pose_of(site.body), self.clone());
        let (position, rotation) = (origin + axes * site.position, axes * site.rotation.normalize());
        let added = scene.add_assembly(name, contents, position, rotation)?;
        let is_held = scene.bodies_are_held(&added);
        let links = scene.links();
        let is_root = |body: &BodyHandle| match scene.body(*body).map(|body| body.kind) {
            Ok(BodyKind::Dynamic) => !is_held && !links.contains(body),
            kind => matches!(kind, Ok(BodyKind::Fixed)),
        };
        let roots =
            Vec::from_iter(added.bodies.iter().copied().filter(is_root).take(if is_held { usize::MAX } else { 1 }));
        let holder = site.body.filter(|&body| self.body(body).is_ok_and(|body| body.kind != BodyKind::Fixed));
        if holder.is_some()
            && added.particle_sets.iter().any(|&set| scene.particle_set(set).is_ok_and(|set| !set.pins.is_empty()))
        {
            return Err(Problem::new("pins", format_args!("set"), "pin its particles after it is attached").of(item()));
        }
        // Its sites on no body are still in its own world.
        for own in scene.sites_from(self).filter(|own| own.body.is_none()) {
            (own.position, own.rotation) = (position + rotation * own.position, rotation * own.rotation);
        }
        for &root in &roots {
            scene.keyframes.values_mut().for_each(|keyframe| _ = keyframe.states.remove(&root));
            let body = scene.body_mut(root)?;
            (body.linear_velocity, body.angular_velocity) = (Vec3::ZERO, Vec3::ZERO);
            body.kind = if holder.is_some() { BodyKind::Dynamic } else { BodyKind::Fixed };
            let weld = body.name.as_ref().map(|name| format!("{name}:weld"));
            holder.map(|holder| scene.add_joint(Joint { name: weld, ..Joint::fixed(holder, root).articulated(true) }));
        }
        if let Some(holder) = holder {
            scene.carry(holder, name, self, &added, &roots)?;
        }
        scene.validate()?;
        let members = Assembly { warnings: added.warnings, ..scene.assembly(name).unwrap_or_default() };
        *self = scene;
        Ok(members)
    }

    /// Whether any body of an assembly is fixed, or on a joint to the world.
    fn bodies_are_held(&self, members: &Assembly) -> bool {
        members.bodies.iter().any(|&body| self.body(body).is_ok_and(|body| body.kind == BodyKind::Fixed))
            || members.joints.iter().any(|&joint| self.joint(joint).is_ok_and(holds_to_world))
    }

    /// The sites, and those of sensors, that an earlier state of the scene did not have.
    fn sites_from(&mut self, earlier: &Scene) -> impl Iterator<Item = &mut Site> {
        let sensors = self.sensors[earlier.sensors.len()..].iter_mut();
        let measured =
            sensors.filter_map(|own| if let Subject::Site(site) = &mut own.subject { Some(site) } else { None });
        self.sites[earlier.sites.len()..].iter_mut().chain(measured)
    }

    /// Puts on a body all that an assembly has in the world.
    fn carry(
        &mut self,
        holder: BodyHandle,
        name: &str,
        earlier: &Scene,
        added: &Assembly,
        roots: &[BodyHandle],
    ) -> Result<(), SceneError> {
        let (origin, axes) = self.pose_of(Some(holder));
        let (back, point) = (axes.inverse(), |at: Vec3| axes.inverse() * (at - origin));
        for &handle in &added.joints {
            let joint = self.joint_mut(handle)?;
            // A link touches the world that holds it, but not a body that does.
            let is_rooted = holds_to_world(joint) || joint.parent.is_some_and(|parent| roots.contains(&parent));
            joint.contacts &= !is_rooted || joint.kind.is_cable();
            if joint.kind.is_cable() && joint.parent.is_none() {
                (joint.parent, joint.parent_anchor) =
                    (Some(holder), Some(point(joint.parent_anchor.unwrap_or_default())));
            }
            joint.change_route(|stop| {
                if stop.body.is_none() {
                    (stop.body, stop.position, stop.axis) =
                        (Some(holder), point(stop.position), stop.axis.map(|axis| back * axis));
                }
            });
            if holds_to_world(joint) {
                (joint.parent, joint.parent_anchor) = (Some(holder), joint.parent_anchor.map(point));
                joint.rest_rotation = joint.rest_rotation.map(|rest| back * rest);
            }
        }
        for &handle in &added.colliders {
            let collider = self.collider_mut(handle)?;
            (collider.position, collider.rotation) = (point(collider.position), back * collider.rotation);
            self.move_collider(handle, holder);
        }
        for own in self.visuals.split_off(earlier.visuals.len()) {
            let (position, rotation) = (point(own.position), back * own.rotation);
            self.body_mut(holder)?.visuals.push(own.position(position).rotation(rotation));
        }
        let mount = |own: &mut Site| {
            if own.body.is_none() {
                (own.body, own.position, own.rotation) = (Some(holder), point(own.position), back * own.rotation);
            }
        };
        self.sites_from(earlier).for_each(mount);
        self.cameras.iter_mut().filter(|own| within(&own.name, name).is_some()).for_each(|own| mount(&mut own.site));
        for own in self.lights[earlier.lights.len()..].iter_mut().filter(|own| own.body.is_none()) {
            (own.body, own.position, own.direction) = (Some(holder), own.position.map(point), back * own.direction);
        }
        Ok(())
    }
}

fn holds_to_world(joint: &Joint) -> bool {
    joint.parent.is_none() && joint.child.is_some() && !matches!(joint.kind, JointKind::Thruster { .. })
}
