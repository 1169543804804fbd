//! The one path of every call that writes values: resolve the items, check the values, and only then queue the jobs.

use crate::config::{Config, Kinds, Room};
use crate::group::Group;
use crate::job::{Effect, Input, NONE, Task};
use crate::joints::linkage::Role;
use crate::roster::body_index;
use crate::selection::Selection;
use crate::values::{Data, Form, Items};
use crate::{
    AxisHandle, Body, BodyHandle, BodyKind, ColliderHandle, Envs, Error, Joint, JointHandle, Plan, Shape, Simulation,
};
use crate::{ParticleSetHandle, ParticleSystemHandle, Particles};
use glam::{DMat3, Vec4};
use tumble_scene::internal::{SceneExt, label};
use tumble_shaders::{Module, Operation};

/// The largest size of most values, as in a scene.
pub const LARGEST: f32 = 1e9;

pub enum Targets {
    Bodies(Items<BodyHandle>),
    Colliders(Items<ColliderHandle>),
    Joints(Items<JointHandle>),
    Axes(Items<AxisHandle>),
    Particles(Particles),
    Systems(Items<ParticleSystemHandle>),
    Emitters(Items<ParticleSetHandle>),
    Actuators,
    Environment,
}

/// Which items a field is for, and what to say to another.
#[derive(Clone, Copy)]
pub enum Scope {
    Any,
    Kinds(&'static [BodyKind], &'static str),
    Shapes(fn(&Shape) -> bool, &'static str),
    /// A property, and why a body cannot have it.
    Bodies(&'static str, fn(&Body) -> Option<&'static str>),
    /// It goes by whether they are articulated.
    Joints(fn(&Joint) -> bool, &'static str),
}

type Objection = fn(&[f32]) -> Option<&'static str>;

/// Something that can be written.
#[derive(Clone, Copy)]
pub struct Field {
    pub name: &'static str,
    pub operation: Operation,
    /// Of each number in a value.
    pub range: (f32, f32),
    /// What else a value must satisfy: given its numbers, it says what is wrong with them.
    pub objects: Option<Objection>,
    pub argument: u32,
    pub given: u32,
    pub effect: Effect,
    pub scope: Scope,
    /// The least role of the bodies that it is not for, and what to say to them.
    pub refuses: Option<(Role, &'static str)>,
    /// Whether the environments are reset first.
    pub resets: bool,
}

impl Field {
    pub const fn new(name: &'static str, operation: Operation, effect: Effect) -> Self {
        Self {
            name,
            operation,
            range: (-LARGEST, LARGEST),
            objects: None,
            argument: 0,
            given: 0,
            effect,
            scope: Scope::Any,
            refuses: None,
            resets: false,
        }
    }

    /// A value's form, with the words that would take a planar scene out of its plane.
    pub fn form_in(&self, group: &Group, form: Form) -> Form {
        use Operation::{AngularImpulse, AngularVelocity, Torque};
        let zeros = match form.width {
            _ if !group.scene.settings.planar => 0,
            3 if matches!(self.operation, AngularImpulse | AngularVelocity | Torque) => 0b011,
            3 => 0b100,
            6 if self.operation != Operation::Rules => 0b10_0100,
            7 => 0b001_1100,
            16 => 0x3434,
            _ => 0,
        };
        Form { zeros, ..form }
    }

    pub fn is_material(&self, form: Form) -> bool {
        self.operation == Operation::SystemParameter && form.width == 9
    }

    fn objection(&self, form: Form, words: &[u32]) -> Option<String> {
        let (low, high) = self.range;
        let number = |index: usize| if form.whole { words[index] as f32 } else { f32::from_bits(words[index]) };
        let numbers = || (0..words.len()).filter(|index| form.checked >> index & 1 == 1).map(number);
        if !numbers().all(|number| (low..=high).contains(&number)) {
            let bound =
                |bound: f32| if bound == 0.0 || bound == 1.0 { format!("{bound}") } else { format!("{bound:e}") };
            return Some(format!("it must be finite, and from {} to {}", bound(low), bound(high)));
        }
        if (0..words.len()).any(|index| form.zeros >> index & 1 == 1 && number(index) != 0.0) {
            return Some("the scene is planar, so it must move along X and Y and turn about Z only".into());
        }
        let quaternion =
            form.quaternion.map(|start| Vec4::from_array([0, 1, 2, 3].map(|index| number(start as usize + index))));
        if quaternion.is_some_and(|quaternion| quaternion.length_squared() < 1e-18) {
            return Some("a quaternion must not be zero".into());
        }
        if self.operation == Operation::Limits && (number(0) > number(1) || number(0) > LARGEST || number(1) < -LARGEST)
        {
            return Some("the lower must not be above the upper, nor either beyond 1e9 on the other's side".into());
        }
        if self.is_material(form) && (0..8).any(|index| number(index) < 0.0) {
            return Some("only its gravity scale may be negative".into());
        }
        if let Some(reason) = self.objects.and_then(|objects| objects(bytemuck::cast_slice(words))) {
            return Some(reason.into());
        }
        (self.operation == Operation::Inertia
            && !is_inertia(DMat3::from_cols_array(&std::array::from_fn(|index| number(index).into()))))
        .then(|| "it must be symmetric and positive definite, with moments of at least 1e-24".into())
    }

    /// A quick look at many plain values. If it says no, they must be checked one by one.
    fn accepts_all(&self, form: Form, words: &[u32]) -> bool {
        let (low, high) = self.range;
        let is_plain = !form.whole
            && form.zeros == 0
            && form.quaternion.is_none()
            && self.objects.is_none()
            && !self.is_material(form)
            && !matches!(self.operation, Operation::Inertia | Operation::Limits);
        is_plain && words.iter().map(|&word| f32::from_bits(word)).fold(true, |all, x| all & (x >= low) & (x <= high))
    }

    /// Checks one value. `item` names what it is for.
    pub fn check(&self, form: Form, words: &[u32], item: impl FnOnce() -> String) -> Result<(), Error> {
        let Some(reason) = self.objection(form, words) else { return Ok(()) };
        let numbers = Vec::from_iter(
            (0..words.len()).filter(|index| form.checked >> index & 1 == 1).map(|index| f32::from_bits(words[index])),
        );
        let value = if let [only] = numbers[..] { format!("{only:?}") } else { format!("{numbers:?}") };
        Err(Error::invalid(item(), self.name, value, reason))
    }
}

fn is_inertia(tensor: DMat3) -> bool {
    let minor = tensor.x_axis.x * tensor.y_axis.y - tensor.x_axis.y * tensor.y_axis.x;
    tensor.abs_diff_eq(tensor.transpose(), 1e-5 * tensor.diagonal().max_element())
        && tensor.diagonal().min_element() >= 1e-24
        && minor > 0.0
        && tensor.determinant() > 0.0
}

impl Group {
    pub(crate) fn body_label(&self, index: u32) -> String {
        label("body", self.body_at(index).and_then(|body| body.name.as_deref()), index as usize - 1)
    }

    fn label(&self, targets: &Targets, item: u32) -> String {
        match targets {
            Targets::Bodies(_) => self.body_label(item),
            Targets::Colliders(_) => {
                let name = self.seated().collider(item).and_then(|collider| collider.name.as_deref());
                label("collider", name, self.roster.seats[item as usize].collider.index())
            }
            Targets::Joints(_) => {
                self.axis_at(8 * item).map(|(axis, _)| self.scene.joint_label(axis.joint)).unwrap_or_default()
            }
            Targets::Axes(_) => self.axis_at(item).map(|(axis, _)| self.scene.axis_label(axis)).unwrap_or_default(),
            Targets::Actuators => label("actuator", self.scene.actuators[item as usize].name.as_deref(), item as usize),
            Targets::Particles(particles) => particles.label(self, item),
            Targets::Systems(_) => self
                .scene
                .particle_systems()
                .nth(item as usize)
                .map(|(system, _)| self.scene.system_label(system))
                .unwrap_or_default(),
            Targets::Emitters(_) => self
                .scene
                .particle_sets()
                .nth(item as usize)
                .map(|(set, _)| self.scene.set_label(set))
                .unwrap_or_default(),
            Targets::Environment => "settings".into(),
        }
    }

    /// Each body's index on the GPU, or [`NONE`] for an empty slot.
    pub(crate) fn body_indices(&self, bodies: &Items<BodyHandle>) -> Result<Vec<u32>, Error> {
        match &bodies.0 {
            Some(list) => list.iter().map(|&body| Ok(self.roster.body_index(body)?)).collect(),
            None => Ok(self.roster.bodies.iter().map(|slot| slot.map_or(NONE, body_index)).collect()),
        }
    }

    pub(crate) fn collider_slots(&self, colliders: &Items<ColliderHandle>) -> Result<Vec<u32>, Error> {
        let slot = |collider| Ok(self.roster.collider_slot(collider)?);
        match &colliders.0 {
            Some(list) => list.iter().copied().map(slot).collect(),
            None => self.scene.colliders().map(|(collider, ..)| slot(collider)).collect(),
        }
    }

    /// The property that puts an item outside a field's scope, its value, and the reason.
    fn outside(
        &self,
        targets: &Targets,
        field: &Field,
        item: u32,
    ) -> Option<(&'static str, &'static str, &'static str)> {
        if let Some((_, reason)) = field.refuses.filter(|&(least, _)| self.role(item) >= least) {
            return Some(("its role", if self.role(item) == Role::Link { "a link" } else { "a base" }, reason));
        }
        match field.scope {
            Scope::Joints(fits, reason) => self
                .axis_at(if matches!(targets, Targets::Joints(_)) { 8 * item } else { item })
                .filter(|(_, joint)| !fits(joint))
                .map(|(_, joint)| ("articulated", if joint.articulated { "true" } else { "false" }, reason)),
            Scope::Kinds(kinds, reason) if self.batch.config.kinds == Kinds::AsDescribed => self
                .body_at(item)
                .filter(|body| !kinds.contains(&body.kind))
                .map(|body| ("kind", body.kind.name(), reason)),
            Scope::Bodies(property, bars) => self.body_at(item).and_then(bars).map(|reason| (property, "set", reason)),
            Scope::Shapes(fits, reason) => self
                .seated()
                .collider(item)
                .filter(|collider| !fits(&collider.shape))
                .map(|collider| ("shape", collider.shape.name(), reason)),
            _ => None,
        }
    }

    /// The items, with [`NONE`] for those that are skipped.
    fn resolve(&self, targets: &Targets, field: &Field) -> Result<Vec<u32>, Error> {
        let (mut items, listed) = match targets {
            Targets::Bodies(bodies) => (self.body_indices(bodies)?, bodies.0.is_some()),
            Targets::Colliders(colliders) => (self.collider_slots(colliders)?, colliders.0.is_some()),
            Targets::Joints(joints) => (self.joint_slots(joints)?, joints.0.is_some()),
            Targets::Axes(axes) => (self.axis_ids(axes)?, axes.0.is_some()),
            Targets::Actuators => (Vec::from_iter(0..self.scene.actuators.len() as u32), false),
            Targets::Particles(particles) => return Ok(particles.ids(self)?.collect()),
            Targets::Systems(systems) => (self.system_numbers(systems)?, systems.0.is_some()),
            Targets::Emitters(sets) => (self.emitter_numbers(sets)?, sets.0.is_some()),
            Targets::Environment => (vec![0], false),
        };
        for item in items.iter_mut().filter(|item| **item != NONE) {
            match self.outside(targets, field, *item) {
                Some((field, value, reason)) if listed => {
                    return Err(Error::invalid(self.label(targets, *item), field, value, reason));
                }
                Some(_) => *item = NONE,
                None => {}
            }
        }
        let mut sorted = if listed { items.clone() } else { Vec::new() };
        sorted.sort_unstable();
        match sorted.windows(2).find(|pair| pair[0] == pair[1] && pair[0] != NONE) {
            Some(pair) => Err(Error::invalid(
                self.label(targets, pair[0]),
                "the handle",
                "repeated",
                "it must be listed only once",
            )),
            None => Ok(items),
        }
    }

    /// The bodies and colliders that a write to some items affects.
    fn affected(&self, targets: &Targets, items: &[u32], effect: Effect) -> Option<(Vec<u32>, Vec<u32>)> {
        let (seated, items) = (self.seated(), Vec::from_iter(items.iter().copied().filter(|&item| item != NONE)));
        match targets {
            Targets::Bodies(_) => {
                let handles = items
                    .iter()
                    .filter(|_| effect.moves_boxes())
                    .filter_map(|&index| self.roster.bodies[index as usize - 1]);
                let colliders = handles.flat_map(|body| seated.slots_of(body)).collect();
                Some((items, colliders))
            }
            Targets::Colliders(_) => {
                let mut bodies = Vec::from_iter(items.iter().map(|&slot| seated.parent(slot)));
                bodies.sort_unstable();
                bodies.dedup();
                Some((bodies, items))
            }
            Targets::Axes(_) if effect != Effect::Nothing => {
                // One link is enough to have every tree follow its joints.
                let link = items.first().and_then(|&axis| self.axis_at(axis)?.1.child);
                Some((Vec::from_iter(link.map(body_index)), Vec::new()))
            }
            _ => None,
        }
    }

    fn task(&self, targets: &Targets, items: &[u32], form: Form, field: &Field) -> Task {
        use Operation::*;
        let mut task = Task::new(&self.batch);
        task.set_form(field.form_in(self, form));
        task.set_items(items);
        let header = &mut task.header;
        (header.operation, header.argument, header.flags) = (field.operation as u32, field.argument, field.given);
        (header.low, header.high) = field.range;
        let mut effect = field.effect;
        if field.resets {
            self.add_clearing(&mut task);
            task.run(Module::DRIVE, "restart_bodies", task.header.body_count);
            task.run(Module::JOINT_JOBS, "restart_joints", task.header.joint_count);
            task.run(Module::PARTICLE_JOBS, "restart_particles", self.batch.config.particles.count);
            effect = if self.batch.config.kinds == Kinds::AsDescribed { Effect::Presence } else { Effect::Shape };
        } else if let Some((bodies, colliders)) = self.affected(targets, items, effect) {
            self.set_affected(&mut task, &bodies, &colliders);
        }
        match field.operation {
            _ if matches!(targets, Targets::Particles(_)) => {
                task.run_over_items(Module::PARTICLE_JOBS, "write_particles")
            }
            Force | Torque | ForceAtPoint | ClearForces => {
                // A software driver spends as long starting an invocation as loading a body.
                task.header.argument = if self.plan() == Plan::Cpu { 16 } else { 1 };
                task.run(Module::DRIVE, "load_bodies", task.header.item_count.div_ceil(task.header.argument));
            }
            Setting | BodyParameter | Inertia | ColliderParameter | AxisParameter | Limits | SystemParameter
            | SetParameter | Rules | AddedMass | Media | ForgetMass => {
                task.run_over_items(Module::PARAMETERS, "write_parameters")
            }
            AxisPosition | AxisVelocity | AxisState | Command => task.run_over_items(Module::JOINT_JOBS, "write_axes"),
            JointEnabled => task.run_over_items(Module::JOINT_JOBS, "switch_joints"),
            Wake => task.run_over_items(Module::DRIVE, "wake_bodies"),
            Actions => self.add_actuators(&mut task),
            Impulse | AngularImpulse | ImpulseAtPoint => {
                task.run(Module::TREE_JOBS, "open_trees", task.header.tree_count);
                task.run_over_items(Module::DRIVE, "drive_bodies");
                task.run(Module::TREE_JOBS, "push_trees", task.header.tree_count);
            }
            _ => task.run_over_items(Module::DRIVE, "drive_bodies"),
        }
        if field.operation == Setting {
            task.run(Module::DERIVE, "derive_settings", 1);
        }
        task.derive(effect);
        task
    }
}

/// Changes a group's configuration to what a write needs, given the items.
type Needs<'a> = &'a dyn Fn(&Group, &[u32], &mut Config) -> Result<(), Error>;

/// A call that writes values.
pub struct Write<'a> {
    pub targets: Targets,
    pub data: Data,
    pub form: Form,
    pub field: Field,
    pub needs: Needs<'a>,
}

/// A write to one group that has been checked.
pub struct Checked {
    group: usize,
    envs: Selection,
    items: Vec<u32>,
    config: Config,
    /// Words from one row's values to the next, and from one item's.
    strides: (usize, usize),
}

impl Write<'_> {
    fn strides(&self, rows: usize, items: usize) -> Result<(usize, usize), Error> {
        let width = self.form.width as usize;
        match &self.data {
            Data::Device(data) => data
                .check(self.field.name, rows * items * width, wgpu::BufferUsages::COPY_SRC)
                .map(|()| (items * width, width)),
            Data::Host(words) if words.len() == items * width => Ok((0, width)),
            Data::Host(words) if words.len() == width => Ok((0, 0)),
            Data::Host(words) if words.len() == rows * items * width => Ok((items * width, width)),
            Data::Host(words) => {
                let reason =
                    format!("it must be 1, or {items} for the items, or {} for {rows} rows of them", rows * items);
                Err(Error::invalid(self.field.name, "the number of values", words.len() / width, reason))
            }
        }
    }

    /// `rows` counts those of the whole call, and `envs` is the group's part.
    pub fn check(&self, groups: &[Group], index: usize, envs: Selection, rows: usize) -> Result<Checked, Error> {
        let group = &groups[index];
        let items = group.resolve(&self.targets, &self.field)?;
        let strides = self.strides(rows, items.len())?;
        let form = self.field.form_in(group, self.form);
        if let Data::Host(words) = &self.data
            && !self.field.accepts_all(form, words)
        {
            for (env, row) in envs.pairs().take(if strides.0 == 0 { 1 } else { usize::MAX }) {
                for (place, &item) in items.iter().enumerate().filter(|&(_, &item)| item != NONE) {
                    let value = &words[row * strides.0 + place * strides.1..][..self.form.width as usize];
                    let name =
                        || format!("environment {}: {}", group.first_env + env, group.label(&self.targets, item));
                    self.field.check(form, value, name)?;
                }
            }
        }
        let mut config = group.batch.config;
        (self.needs)(group, &Vec::from_iter(items.iter().copied().filter(|&item| item != NONE)), &mut config)?;
        Ok(Checked { group: index, envs, items, config, strides })
    }

    pub fn queue(&self, groups: &mut [Group], checked: &Checked) -> Result<(), Error> {
        let group = &mut groups[checked.group];
        let mut task = group.task(&self.targets, &checked.items, self.form, &self.field);
        task.header.item_stride = checked.strides.1 as u32;
        if matches!(self.data, Data::Host(_)) {
            // The GPU need not check these again.
            task.header.checked = 0;
        }
        group.run(
            &task,
            &checked.envs,
            Input { source: self.data.source(), row_words: checked.strides.0, first_row: 0 },
        )
    }
}

impl Simulation {
    /// Checks the writes that `calls` makes without applying them, so that bindings can refuse several as one.
    pub(crate) fn rehearse<T>(&mut self, calls: impl FnOnce(&mut Self) -> T) -> T {
        self.rehearsing = true;
        let outcome = calls(self);
        self.rehearsing = false;
        outcome
    }

    pub(crate) fn write(&mut self, envs: Envs, write: Write) -> Result<(), Error> {
        let selection = self.select(envs)?;
        let check = |(index, part)| write.check(&self.groups, index, part, selection.rows.len());
        let parts = self.parts(&selection).into_iter().map(check).collect::<Result<Vec<_>, _>>()?;
        if self.rehearsing {
            return Ok(());
        }
        for part in &parts {
            self.groups[part.group].reconfigure(part.config, Room::default())?;
        }
        parts.iter().try_for_each(|part| write.queue(&mut self.groups, part))
    }
}
