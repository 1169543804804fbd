//! The one path of every call that writes values: resolve the items, check the values, and only then queue the jobs.

mod field;
mod idle;
mod listed;
mod noise;
mod targets;

pub(crate) use field::range_of;
pub use field::{Field, LARGEST, Scope};
pub use listed::Listed;
pub use targets::Targets;

use crate::layout::config::{Capacity, Config, Kinds};
use crate::layout::constants::NONE;
use crate::layout::observed::Observed;
use crate::runtime::data::{Data, Form};
use crate::runtime::group::Group;
use crate::runtime::job::{Effect, Input, Source, Task};
use crate::runtime::selection::Selection;
use crate::{Envs, Error, Plan, Simulation};
use std::mem::offset_of;
use tumble_shaders::contract::SettingParameters;
use tumble_shaders::{Operation, kernels};

impl Group {
    fn task(&self, targets: &Targets, items: &[u32], form: Form, field: &Field) -> Task {
        use Operation::*;
        let mut task = Task::new(&self.buffers);
        task.is_write = true;
        task.set_form(field.form_in(self, form));
        task.set_items(items);
        let header = &mut task.header;
        (header.operation, header.command, header.step_count) =
            (field.operation as u32, field.command, field.step_count);
        (header.meaning, header.given, header.switch_word) = (field.meaning, field.given, field.switch_word);
        ((header.low, header.high), header.holder) = (field.range, field.holder);
        let mut effect = field.effect;
        if field.resets {
            self.add_clearing(&mut task);
            task.run(kernels::jobs::drive::RESTART_BODIES, task.header.body_count);
            task.run(kernels::jobs::joints::RESTART_JOINTS, task.header.joint_count);
            task.restart_particles(0..self.buffers.config.particles.count);
            effect = if self.buffers.config.kinds == Kinds::AsDescribed { Effect::Presence } else { Effect::Shape };
        } else if let Some((bodies, colliders)) = self.affected(targets, items, effect) {
            self.set_affected(&mut task, &bodies, &colliders);
        }
        match field.operation {
            Pin | Release => task.run_over_items(kernels::jobs::particles::PIN_PARTICLES),
            Emit => task.emit_particles(targets.emitted_set().map_or(0..0, |set| self.ids_of(set))),
            _ if matches!(targets, Targets::Particles(_)) => {
                task.run_over_items(kernels::jobs::particles::WRITE_PARTICLES)
            }
            Force | Torque | ForceAtPoint | ClearForces => {
                // A software driver spends as long starting an invocation as loading a body.
                task.header.run_length = if self.plan() == Plan::Cpu { 16 } else { 1 };
                task.run(kernels::jobs::drive::LOAD_BODIES, task.header.item_count.div_ceil(task.header.run_length));
            }
            Setting | BodyParameter | Inertia | ForgetMass | ColliderParameter | JointParameter | AxisParameter
            | Limits | SystemParameter | SetParameter | Rules | AddedMass | StartForce | Roles | Media
            | SoftCollider | SoftJoint | SoftPair | SoftAxis | MinEffort | MotorParameter | VariantChoice
            | ColliderColor | BodyColor | MaterialLook | LightLook | CameraLook | CharacterParameter => {
                task.write_parameters(field.operation, field.first_word, self.buffers.config.features)
            }
            AxisPosition | AxisVelocity | AxisState | Command => task.run_over_items(kernels::jobs::joints::WRITE_AXES),
            EffectorPose | EffectorAction | EffectorRelease => {
                task.run_over_items(kernels::jobs::effectors::AIM_EFFECTORS)
            }
            Walk | Jump => task.run_over_items(kernels::jobs::characters::COMMAND_CHARACTERS),
            Variant | Scale => task.run_over_items(kernels::jobs::variants::CHOOSE_VARIANTS),
            JointEnabled => task.run_over_items(kernels::jobs::joints::SWITCH_JOINTS),
            PutToSleep => task.put_to_sleep(),
            Wake => task.run_over_items(kernels::jobs::drive::WAKE_BODIES),
            Actions => self.add_actuators(&mut task),
            Impulse | AngularImpulse | ImpulseAtPoint => {
                task.run(kernels::jobs::trees::OPEN_TREES, task.header.tree_count);
                task.run_over_items(kernels::jobs::drive::DRIVE_BODIES);
                task.run(kernels::jobs::trees::PUSH_TREES, task.header.tree_count);
            }
            Position | Pose | LinearVelocity | AngularVelocity | State | NextPose | Kind | Enabled | Start => {
                task.run_over_items(kernels::jobs::drive::DRIVE_BODIES)
            }
        }
        if field.operation == Setting {
            task.run(kernels::jobs::derive::DERIVE_SETTINGS, 1);
        }
        if field.holds_commands && self.buffers.config.features.motor_dynamics {
            task.run_over_items(kernels::jobs::joints::HOLD_COMMANDS);
        }
        if field.weighs {
            task.weigh();
        }
        task.derive(effect);
        if field.resets {
            task.start_asleep();
        }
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
    /// The words from one row's values to the next row's, and from one item's value to the next item's.
    strides: (usize, usize),
    /// For each word of a row, if the values have noise.
    spreads: Vec<[f32; 2]>,
}

impl Write<'_> {
    fn strides(&self, rows: usize, items: usize) -> Result<(usize, usize), Error> {
        let width = self.form.width as usize;
        let count = match &self.data {
            Data::Device(data) => {
                data.check(self.field.name, rows * items * width, wgpu::BufferUsages::COPY_SRC)?;
                return Ok((items * width, width));
            }
            Data::Host(words) | Data::Noisy(words, _) => words.len() / width,
        };
        match count {
            _ if count == items => Ok((0, width)),
            1 => Ok((0, 0)),
            _ if count == rows * items => Ok((items * width, width)),
            _ => {
                let reason =
                    format!("it must be 1, or {items} for the items, or {} for {rows} rows of them", rows * items);
                Err(Error::invalid(self.field.name, "the number of values", count, reason))
            }
        }
    }

    /// Checks the write for one group. `rows` is the number of rows in the whole call, and `envs` is the group's part.
    pub fn check(&self, groups: &[Group], index: usize, envs: Selection, rows: usize) -> Result<Checked, Error> {
        let group = &groups[index];
        let field = self.field.in_group(group);
        let items = group.resolve(&self.targets, &field)?;
        let strides = self.strides(rows, items.len())?;
        let form = field.form_in(group, self.form);
        let (unchecked, spreads) = match &self.data {
            Data::Host(words) if !field.accepts_all(form, words) => (Some(words), Vec::new()),
            Data::Noisy(words, noise) => (Some(words), self.spreads(noise, rows, items.len())?),
            _ => (None, Vec::new()),
        };
        if let Some(words) = unchecked {
            for (env, row) in envs.pairs().take(if strides.0 == 0 { 1 } else { usize::MAX }) {
                for (place, &item) in items.iter().enumerate().filter(|&(_, &item)| item != NONE) {
                    let value = &words[row * strides.0 + place * strides.1..][..self.form.width as usize];
                    let name =
                        || format!("environment {}: {}", group.first_env + env, group.label(&self.targets, item));
                    match spreads.chunks(value.len()).nth(place) {
                        Some(spreads) => field.check_with_noise(form, value, spreads, name)?,
                        None => field.check(form, value, name)?,
                    }
                }
            }
        }
        let mut config = group.buffers.config;
        (self.needs)(group, &Vec::from_iter(items.iter().copied().filter(|&item| item != NONE)), &mut config)?;
        if config.features != group.buffers.config.features {
            crate::pack::features::mujoco::check(&group.scene, config.features)?;
        }
        Ok(Checked { group: index, envs, items, config, strides, spreads })
    }

    pub fn queue(&self, groups: &mut [Group], checked: &Checked) -> Result<(), Error> {
        let group = &mut groups[checked.group];
        let mut task = group.task(&self.targets, &checked.items, self.form, &self.field.in_group(group));
        task.header.item_stride = checked.strides.1 as u32;
        if matches!(self.data, Data::Host(_)) {
            // The GPU need not check these again.
            task.header.checked = 0;
        }
        let mut input = Input { source: self.data.source(), row_words: checked.strides.0, first_row: 0 };
        let whole_rows;
        if let Data::Noisy(words, noise) = &self.data {
            let (row_words, rows) = (checked.spreads.len(), checked.envs.rows.clone());
            // Values that are shared need a place for each draw.
            let values = words.iter().cycle().skip(rows.start * checked.strides.0);
            whole_rows = Vec::from_iter(values.take(rows.len() * row_words).copied());
            input = Input { source: Source::Host(&whole_rows), row_words, first_row: rows.start };
            task.header.item_stride = self.form.width;
            task.add_noise(bytemuck::cast_slice(&checked.spreads), (noise.1.clone(), group.first_env));
        }
        group.run(&task, &checked.envs, input)?;
        if self.field.resets && group.has_unrecorded() {
            group.note_unrecorded(&checked.envs, |_| Observed::default());
        }
        if (self.field.operation, 4 * self.field.first_word as usize)
            == (Operation::Setting, offset_of!(SettingParameters, time_step))
        {
            group.note_time_steps(&checked.envs, |row| match &self.data {
                Data::Host(words) => Some(f32::from_bits(words[row * checked.strides.0])),
                Data::Device(_) | Data::Noisy(..) => None,
            });
        }
        Ok(())
    }
}

impl Simulation {
    /// Checks the writes that `calls` makes without applying them, so that bindings can refuse several as one.
    #[doc(hidden)]
    pub fn rehearse<T>(&mut self, calls: impl FnOnce(&mut Self) -> T) -> T {
        let gains = Vec::from_iter(self.groups.iter().map(|group| group.mirror.gains.clone()));
        self.rehearsing = true;
        let outcome = calls(self);
        self.rehearsing = false;
        self.groups.iter_mut().zip(gains).for_each(|(group, gains)| group.mirror.gains = gains);
        outcome
    }

    pub(crate) fn write(&mut self, envs: Envs, write: Write) -> Result<(), Error> {
        let selection = self.select(envs)?;
        let check = |(index, part)| write.check(&self.groups, index, part, selection.rows.len());
        let parts = self.parts(&selection).into_iter().map(check).collect::<Result<Vec<_>, _>>()?;
        write.refuse_if_idle(&self.groups, &parts)?;
        if !self.rehearsing {
            for part in &parts {
                self.groups[part.group].reconfigure(part.config, Capacity::default())?;
            }
            parts.iter().try_for_each(|part| write.queue(&mut self.groups, part))?;
        }
        parts.iter().for_each(|part| self.groups[part.group].note_gains(&write.field, &part.items));
        Ok(())
    }
}
