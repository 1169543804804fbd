//! Every call that writes values, under the name of what it writes.

use crate::error::{Result, invalid};
use crate::items::{self, Choice, Pair, particles, skipping};
use crate::readouts::GivenKeys;
use std::collections::BTreeMap;
use tumble::glam::{Mat3, Quat, Vec3};
use tumble::{AddedMass, BodyKind, BodyState, Cast, Emission, Merge, ParticleMaterial, Ray, Simulation, Sleep, Volume};
use tumble::{AxisHandle, BodyHandle, ColliderHandle, JointHandle, ParticleSetHandle, ParticleSystemHandle};
use tumble::{Noise, Value, Values};

/// A value that comes as a run of numbers.
pub trait Row: Copy {
    const SHAPE: &[usize];

    fn parse(numbers: &[f32]) -> Result<Self>;
}

pub fn parse<T: Row>(numbers: &[f32]) -> Result<Vec<T>> {
    numbers.chunks_exact(T::SHAPE.iter().product()).map(T::parse).collect()
}

fn whole(what: &str, number: f32, most: u32) -> Result<u32> {
    let fits = number.fract() == 0.0 && (0.0..=most as f32).contains(&number);
    let refusal = || invalid(format!("{what} is {number}; it must be a whole number from 0 to {most}"));
    fits.then_some(number as u32).ok_or_else(refusal)
}

fn flag(number: f32) -> Result<bool> {
    Ok(whole("a switch", number, 1)? == 1)
}

fn vector(numbers: &[f32]) -> Vec3 {
    Vec3::from_slice(numbers)
}

macro_rules! rows {
    ($($type:ty: $shape:expr, |$numbers:ident| $value:expr;)*) => {$(
        impl Row for $type {
            const SHAPE: &[usize] = &$shape;

            fn parse($numbers: &[f32]) -> Result<Self> {
                Ok($value)
            }
        }
    )*};
}

rows! {
    f32: [], |x| x[0];
    u32: [], |x| whole("a choice", x[0], 1 << 24)?;
    Quat: [4], |x| Quat::from_slice(x);
    bool: [], |x| flag(x[0])?;
    BodyKind: [], |x| [BodyKind::Fixed, BodyKind::Kinematic, BodyKind::Dynamic][whole("kind", x[0], 2)? as usize];
    (f32, f32): [2], |x| (x[0], x[1]);
    [f32; 2]: [2], |x| [x[0], x[1]];
    [f32; 5]: [5], |x| std::array::from_fn(|index| x[index]);
    Vec3: [3], |x| vector(x);
    Mat3: [3, 3], |x| Mat3::from_cols_slice(x).transpose();
    (Vec3, Vec3): [6], |x| (vector(x), vector(&x[3..]));
    (Vec3, Quat): [7], |x| (vector(x), Quat::from_slice(&x[3..]));
    Emission: [7], |x| Emission::new(vector(x), vector(&x[3..])).lifetime(x[6]);
    Ray: [7], |x| Ray::new(vector(x), vector(&x[3..]), x[6]);
    Cast: [11], |x| Cast::new(vector(x), Quat::from_slice(&x[3..]), vector(&x[7..]), x[10]);
    Volume: [10], |x| Volume::cuboid(vector(x), Quat::from_slice(&x[3..]), vector(&x[7..]));
    BodyState: [13], |x| BodyState::default()
        .position(vector(x))
        .rotation(Quat::from_slice(&x[3..]))
        .linear_velocity(vector(&x[7..]))
        .angular_velocity(vector(&x[10..]));
    Sleep: [6], |x| Sleep::off()
        .enabled(flag(x[0])?)
        .linear_speed(x[1])
        .linear_acceleration(x[2])
        .angular_speed(x[3])
        .angular_acceleration(x[4])
        .steps(whole("sleep: steps", x[5], 65_535)?);
    Merge: [5], |x| Merge::off()
        .enabled(flag(x[0])?)
        .unmerge(flag(x[1])?)
        .linear_acceleration(x[2])
        .angular_acceleration(x[3])
        .contact_scale(x[4]);
    ParticleMaterial: [ParticleMaterial::PROPERTIES.len()], |x| material(x);
    AddedMass: [6, 6], |x| AddedMass::new(std::array::from_fn(|i| std::array::from_fn(|j| x[6 * i + j])))?;
}

/// From its numbers in the order of its table.
fn material(numbers: &[f32]) -> ParticleMaterial {
    let (mut material, mut numbers) = (ParticleMaterial::default(), numbers.iter().copied());
    macro_rules! line {
        ($doc:tt $field:ident: $type:tt $form:tt $setter:tt) => {
            material.$field = numbers.next().unwrap_or(material.$field);
        };
    }
    tumble::particle_material_properties!(line);
    material
}

/// The numbers of a call's values.
pub struct Numbers {
    pub centers: Vec<f32>,
    /// The reach and the deviation for each number of a row, and their keys.
    pub noise: Option<(Vec<f32>, Vec<f32>, GivenKeys)>,
}

impl Numbers {
    fn values<T: Row + Value>(&self) -> Result<Values<T>> {
        self.arranged(<[f32]>::to_vec)
    }

    /// `arrange` is applied to the centres and to each list of spreads.
    fn arranged<T: Row + Value>(&self, arrange: impl Fn(&[f32]) -> Vec<f32>) -> Result<Values<T>> {
        let centers = parse::<T>(&arrange(&self.centers))?;
        Ok(match &self.noise {
            Some((reaches, deviations, keys)) => {
                Values::noisy(&centers, Noise::uniform(arrange(reaches)).and_normal(arrange(deviations)), keys.keys())
            }
            None => centers.into(),
        })
    }
}

/// What a call is about: environments, the group whose scene has the items, and those.
pub struct Address {
    pub envs: Choice,
    pub group: usize,
    pub items: Choice,
}

impl Address {
    pub fn group<'a>(&self, sim: &'a Simulation) -> Result<&'a tumble::Group> {
        sim.groups().get(self.group).ok_or_else(|| invalid(format!("there is no group {}", self.group)))
    }

    pub fn envs(&self) -> tumble::Envs {
        items::envs(self.envs.clone())
    }

    pub fn bodies(&self, sim: &Simulation) -> Result<tumble::Items<BodyHandle>> {
        skipping(self.group(sim)?.scene(), &self.items)
    }

    /// Python has a value for each body, but `..` wants one for each slot. Empty slots are skipped, so any will do.
    pub fn for_bodies<T: Row + Value>(&self, sim: &Simulation, numbers: &Numbers) -> Result<Values<T>> {
        let (group, width) = (self.group(sim)?, T::SHAPE.iter().product::<usize>());
        let slots = Vec::from_iter(group.scene().bodies().map(|(body, _)| body.index()));
        if self.items.is_some() || slots.len() == group.body_slots() {
            return numbers.values();
        }
        let spread = |row: &[f32]| {
            let mut wide = vec![&row[..width]; group.body_slots()];
            slots.iter().zip(row.chunks_exact(width)).for_each(|(&slot, value)| wide[slot] = value);
            wide.concat()
        };
        numbers.arranged(|all| all.chunks_exact(slots.len().max(1) * width).flat_map(spread).collect())
    }
}

macro_rules! call {
    (body $sim:ident.$call:ident($at:ident, $numbers:ident: $type:ty)) => {
        $sim.$call($at.envs(), $at.bodies($sim)?, $at.for_bodies::<$type>($sim, $numbers)?)
    };
    (particle $sim:ident.$call:ident($at:ident, $numbers:ident: $type:ty)) => {
        $sim.$call($at.envs(), particles($at.group($sim)?.scene(), &$at.items)?, $numbers.values::<$type>()?)
    };
    (environment $sim:ident.$call:ident($at:ident, $numbers:ident: $type:ty)) => {
        $sim.$call($at.envs(), $numbers.values::<$type>()?)
    };
    (actuator $($rest:tt)*) => { call!(environment $($rest)*) };
    (effector $($rest:tt)*) => { call!(listed $($rest)*) };
    (material $($rest:tt)*) => { call!(listed $($rest)*) };
    (light $($rest:tt)*) => { call!(listed $($rest)*) };
    (camera $($rest:tt)*) => { call!(listed $($rest)*) };
    (listed $sim:ident.$call:ident($at:ident, $numbers:ident: $type:ty)) => {
        $sim.$call($at.envs(), items::places(&$at.items), $numbers.values::<$type>()?)
    };
    (collider $($rest:tt)*) => { call!(ColliderHandle $($rest)*) };
    (contact_pair $($rest:tt)*) => { call!(Pair $($rest)*) };
    (joint $($rest:tt)*) => { call!(JointHandle $($rest)*) };
    (axis $($rest:tt)*) => { call!(AxisHandle $($rest)*) };
    (particle_system $($rest:tt)*) => { call!(ParticleSystemHandle $($rest)*) };
    (particles $($rest:tt)*) => { call!(ParticleSetHandle $($rest)*) };
    ($handle:ident $sim:ident.$call:ident($at:ident, $numbers:ident: $type:ty)) => {
        $sim.$call($at.envs(), skipping::<$handle>($at.group($sim)?.scene(), &$at.items)?, $numbers.values::<$type>()?)
    };
}

/// Runs `$action!(kind, call, Type)` for each setter in the tables of properties.
macro_rules! for_each_plain_setter {
    ($action:ident) => {
        for_each_plain_setter!($action, body, body_properties);
        for_each_plain_setter!($action, collider, collider_properties);
        for_each_plain_setter!($action, axis, axis_properties);
        for_each_plain_setter!($action, axis, motor_properties);
        for_each_plain_setter!($action, axis, motor_dynamics_properties);
        for_each_plain_setter!($action, particle_system, particle_system_properties);
        for_each_plain_setter!($action, particles, emitter_properties);
        for_each_plain_setter!($action, particles, cloth_properties);
        for_each_plain_setter!($action, particles, soft_body_properties);
        for_each_plain_setter!($action, environment, water_properties);
        for_each_plain_setter!($action, environment, waves_properties);
        for_each_plain_setter!($action, environment, air_properties);
    };
    ($action:ident, $kind:ident, $table:ident) => {{
        macro_rules! line {
            ($doc:tt $field:ident: $own:tt $form:tt []) => {};
            ($doc:tt $field:ident: $own:tt $form:tt [$call:ident($type:ty, $effect:ident, $packed:ident)]) => {
                $action!($kind, $call, $type);
            };
        }
        tumble::$table!(line);
    }};
}

/// The calls that come from those tables, in their order.
pub fn plain_setters() -> Vec<&'static str> {
    let mut calls = Vec::new();
    macro_rules! list {
        ($kind:ident, $call:ident, $type:ty) => {
            calls.extend([stringify!($call)])
        };
    }
    for_each_plain_setter!(list);
    calls
}

/// Lists all other calls.
macro_rules! writes {
    ($($kind:ident { $($call:ident: $type:ty),* $(,)? })*) => {
        /// For each of Rust's calls, the kind of its items and the shape of a value.
        pub fn table() -> BTreeMap<&'static str, (&'static str, Vec<usize>)> {
            let mut calls = BTreeMap::new();
            macro_rules! list {
                ($own_kind:ident, $own_call:ident, $own_type:ty) => {
                    calls.insert(stringify!($own_call), (stringify!($own_kind), <$own_type>::SHAPE.to_vec()))
                };
            }
            list!(body, set_added_mass, AddedMass);
            for_each_plain_setter!(list);
            $($(list!($kind, $call, $type);)*)*
            calls
        }

        pub fn write(sim: &mut Simulation, call: &str, at: &Address, numbers: &Numbers) -> Result<()> {
            macro_rules! attempt {
                ($own_kind:ident, $own_call:ident, $own_type:ty) => {
                    if call == stringify!($own_call) {
                        return Ok(call!($own_kind sim.$own_call(at, numbers: $own_type))?);
                    }
                };
            }
            for_each_plain_setter!(attempt);
            $($(attempt!($kind, $call, $type);)*)*
            match call {
                "set_added_mass" => set_added_mass(sim, at, numbers),
                _ => Err(invalid(format!("there is no call {call:?}"))),
            }
        }
    };
}

writes! {
    body {
        set_force: Vec3, set_torque: Vec3, add_force_at_point: (Vec3, Vec3),
        apply_impulse: Vec3, apply_angular_impulse: Vec3, apply_impulse_at_point: (Vec3, Vec3),
        set_position: Vec3, set_pose: (Vec3, Quat), set_linear_velocity: Vec3, set_angular_velocity: Vec3,
        set_state: BodyState, set_enabled: bool, set_kind: BodyKind,
        set_walk: Vec3, jump: f32,
        set_mass: f32, set_center_of_mass: Vec3, set_inertia: Mat3,
        set_linear_factor: Vec3, set_angular_factor: Vec3, set_ccd_radius: f32, set_ccd_threshold: f32,
        set_sleep: Sleep, set_merge: Merge, set_variant: u32, set_scale: f32, set_body_color: Vec3,
    }
    collider {
        set_radius: f32, set_half_height: f32, set_half_extents: Vec3, set_collider_enabled: bool,
        set_solref: [f32; 2], set_solimp: [f32; 5], set_solmix: f32, set_margin: f32,
        set_spinning_friction: f32, set_rolling_friction: f32, set_color: Vec3,
    }
    contact_pair { set_pair_friction: [f32; 5], set_pair_solref: [f32; 2], set_pair_solimp: [f32; 5], set_pair_margin: f32 }
    actuator { set_actions: f32 }
    effector { set_effector_pose: (Vec3, Quat), set_effector_action: (Vec3, Vec3) }
    joint { set_joint_enabled: bool, set_joint_solref: [f32; 2], set_joint_solimp: [f32; 5] }
    axis {
        set_joint_position: f32, set_joint_velocity: f32, set_joint_state: (f32, f32),
        set_target_position: f32, set_target_velocity: f32, set_motor_effort: f32,
        set_joint_limits: (f32, f32), set_min_effort: f32,
        set_limit_solref: [f32; 2], set_limit_solimp: [f32; 5], set_friction_solref: [f32; 2], set_friction_solimp: [f32; 5],
    }
    particle {
        set_particle_positions: Vec3, set_particle_velocities: Vec3, set_particle_forces: Vec3,
        set_particles_enabled: bool,
    }
    particle_system { set_particle_material: ParticleMaterial, set_particle_wind: Vec3 }
    material { set_material_color: Vec3, set_material_texture: u32 }
    light { set_light_color: Vec3, set_light_position: Vec3, set_light_direction: Vec3 }
    camera { set_camera_position: Vec3, set_camera_rotation: Quat, set_field_of_view: f32 }
    environment { set_gravity: Vec3, set_time_step: f32 }
}

fn set_added_mass(sim: &mut Simulation, at: &Address, numbers: &Numbers) -> Result<()> {
    match parse::<AddedMass>(&numbers.centers)?[..] {
        _ if numbers.noise.is_some() => Err(invalid("added_mass cannot be drawn at random")),
        [] => Ok(()),
        [first, ref rest @ ..] if rest.iter().all(|other| *other == first) => {
            Ok(sim.set_added_mass(at.envs(), at.bodies(sim)?, first)?)
        }
        _ => Err(invalid("added_mass differs within the call; it must be one matrix, of shape (6, 6)")),
    }
}
