"""The keywords for the engine's tables of properties. `cargo xtask keywords` writes this file."""

from collections.abc import Mapping, Sequence
from typing import Annotated, SupportsFloat, SupportsIndex, TypeAlias, TypedDict

from numpy.typing import ArrayLike

from ._draws import Draw

Numbers: TypeAlias = ArrayLike | Draw


class AirProperties(TypedDict, total=False):
    density: SupportsFloat | None
    wind: ArrayLike | None
    by_inertia: bool | None
    viscosity: SupportsFloat | None


class WavesProperties(TypedDict, total=False):
    amplitude: SupportsFloat | None
    wavelength: SupportsFloat | None
    direction: ArrayLike | None


class WaterProperties(TypedDict, total=False):
    level: SupportsFloat | None
    density: SupportsFloat | None
    current: ArrayLike | None
    waves: WavesProperties | Mapping[str, object] | None


class SleepProperties(TypedDict, total=False):
    enabled: bool | None
    linear_speed: SupportsFloat | None
    linear_acceleration: SupportsFloat | None
    angular_speed: SupportsFloat | None
    angular_acceleration: SupportsFloat | None
    steps: SupportsIndex | None


class SelectiveWakeProperties(TypedDict, total=False):
    enabled: bool | None
    scale: SupportsFloat | None
    depth: SupportsIndex | None


class MergeProperties(TypedDict, total=False):
    enabled: bool | None
    unmerge: bool | None
    linear_acceleration: SupportsFloat | None
    angular_acceleration: SupportsFloat | None
    contact_scale: SupportsFloat | None


class CharacterProperties(TypedDict, total=False):
    max_slope: SupportsFloat | None
    step_height: SupportsFloat | None
    snap: SupportsFloat | None
    acceleration: SupportsFloat | None
    air_acceleration: SupportsFloat | None


class MotorDynamicsProperties(TypedDict, total=False):
    delay: SupportsFloat | None
    filter_time: SupportsFloat | None
    integration: SupportsFloat | None
    target_limits: ArrayLike | None
    stall_effort: SupportsFloat | None
    no_load_speed: SupportsFloat | None


class MotorProperties(TypedDict, total=False):
    stiffness: SupportsFloat | None
    damping: SupportsFloat | None
    target_position: SupportsFloat | None
    target_velocity: SupportsFloat | None
    effort: SupportsFloat | None
    max_effort: SupportsFloat | None
    min_effort: SupportsFloat | None
    dynamics: MotorDynamicsProperties | Mapping[str, object] | None


class SettingsProperties(TypedDict, total=False):
    planar: bool | None
    time_step: SupportsFloat | None
    substeps: SupportsIndex | None
    gravity: ArrayLike | None
    length_unit: SupportsFloat | None
    contact_model: str | None
    cone: str | None
    integrator: str | None
    impratio: SupportsFloat | None
    leapfrog: bool | None
    like_bullet: bool | None
    friction_model: str | None
    friction_combine: str | None
    restitution_combine: str | None
    contact_frequency: SupportsFloat | None
    contact_damping_ratio: SupportsFloat | None
    max_push_speed: SupportsFloat | None
    contact_slop: SupportsFloat | None
    contact_margin: SupportsFloat | None
    contact_recycling: SupportsFloat | None
    restitution_threshold: SupportsFloat | None
    event_threshold: SupportsFloat | None
    particle_density: SupportsFloat | None
    sleep: bool | SleepProperties | Mapping[str, object] | None
    selective_wake: bool | SelectiveWakeProperties | Mapping[str, object] | None
    merge: bool | MergeProperties | Mapping[str, object] | None
    water: WaterProperties | Mapping[str, object] | None
    air: AirProperties | Mapping[str, object] | None


class BodyProperties(TypedDict, total=False):
    enabled: bool | None
    asleep: bool | None
    position: ArrayLike | None
    linear_velocity: ArrayLike | None
    angular_velocity: ArrayLike | Mapping[str, object] | None
    mass: SupportsFloat | None
    center_of_mass: ArrayLike | None
    inertia: ArrayLike | Sequence[Sequence[float]] | None
    added_mass: ArrayLike | Sequence[Sequence[float]] | None
    force: ArrayLike | None
    linear_damping: SupportsFloat | Mapping[str, object] | None
    angular_damping: SupportsFloat | Mapping[str, object] | None
    linear_factor: ArrayLike | None
    angular_factor: ArrayLike | None
    gravity_scale: SupportsFloat | None
    dominance: SupportsIndex | None
    ccd: bool | None
    ccd_radius: SupportsFloat | None
    ccd_threshold: SupportsFloat | None
    selective_wake: bool | SelectiveWakeProperties | Mapping[str, object] | None
    particle_coupling: str | None
    character: CharacterProperties | Mapping[str, object] | None
    user_data: SupportsIndex | None


class ColliderProperties(TypedDict, total=False):
    density: SupportsFloat | None
    friction: SupportsFloat | None
    restitution: SupportsFloat | None
    friction_combine: str | None
    restitution_combine: str | None
    rolling_resistance: SupportsFloat | None
    priority: SupportsIndex | None
    lubricated: bool | None
    solref: ArrayLike | None
    solimp: ArrayLike | None
    solmix: SupportsFloat | None
    condim: SupportsIndex | None
    margin: SupportsFloat | None
    spinning_friction: SupportsFloat | None
    rolling_friction: SupportsFloat | None
    collision: bool | None
    buoyancy: bool | None
    drag: SupportsFloat | None
    lift: SupportsFloat | None
    skin_drag: SupportsFloat | None
    groups: ArrayLike | None
    collides_with: ArrayLike | None
    solver_groups: ArrayLike | None
    pushes: ArrayLike | None
    sensor: bool | None
    event_threshold: SupportsFloat | None
    user_data: SupportsIndex | None
    surface_velocity: ArrayLike | None
    rest_offset: SupportsFloat | None
    contact_offset: SupportsFloat | None
    color: ArrayLike | None


class JointProperties(TypedDict, total=False):
    parent_anchor: ArrayLike | None
    child_anchor: ArrayLike | None
    direction: ArrayLike | None
    second_direction: ArrayLike | None
    cone: SupportsFloat | None
    articulated: bool | None
    contacts: bool | None
    enabled: bool | None
    break_force: SupportsFloat | None
    break_torque: SupportsFloat | None
    solref: ArrayLike | None
    solimp: ArrayLike | None
    torque_scale: SupportsFloat | None
    bilateral: bool | None
    world_force: bool | None
    world_torque: bool | None


class AxisProperties(TypedDict, total=False):
    limits: ArrayLike | None
    max_speed: SupportsFloat | None
    friction: SupportsFloat | None
    damping: SupportsFloat | None
    stiffness: SupportsFloat | None
    rest_position: SupportsFloat | None
    armature: SupportsFloat | None
    motor: MotorProperties | Mapping[str, object] | None
    start_position: SupportsFloat | None
    start_velocity: SupportsFloat | None
    reference: SupportsFloat | None
    limit_solref: ArrayLike | None
    limit_solimp: ArrayLike | None
    friction_solref: ArrayLike | None
    friction_solimp: ArrayLike | None


class ActuatorProperties(TypedDict, total=False):
    gear: SupportsFloat | None
    gain: SupportsFloat | None
    offset: SupportsFloat | None
    range: ArrayLike | None


class PlainParameters(TypedDict, total=False):
    linear_damping: Annotated[Numbers, "set_linear_damping"]
    angular_damping: Annotated[Numbers, "set_angular_damping"]
    gravity_scale: Annotated[Numbers, "set_gravity_scale"]
    density: Annotated[Numbers, "set_density"]
    friction: Annotated[Numbers, "set_friction"]
    restitution: Annotated[Numbers, "set_restitution"]
    rolling_resistance: Annotated[Numbers, "set_rolling_resistance"]
    surface_velocity: Annotated[Numbers, "set_surface_velocity"]
    max_speed: Annotated[Numbers, "set_max_speed"]
    joint_friction: Annotated[Numbers, "set_joint_friction"]
    joint_damping: Annotated[Numbers, "set_joint_damping"]
    joint_stiffness: Annotated[Numbers, "set_joint_stiffness"]
    rest_position: Annotated[Numbers, "set_rest_position"]
    armature: Annotated[Numbers, "set_armature"]
    motor_stiffness: Annotated[Numbers, "set_motor_stiffness"]
    motor_damping: Annotated[Numbers, "set_motor_damping"]
    max_effort: Annotated[Numbers, "set_max_effort"]
    motor_delay: Annotated[Numbers, "set_motor_delay"]
    motor_filter_time: Annotated[Numbers, "set_motor_filter_time"]
    motor_integration: Annotated[Numbers, "set_motor_integration"]
    stall_effort: Annotated[Numbers, "set_stall_effort"]
    no_load_speed: Annotated[Numbers, "set_no_load_speed"]
    particle_system_enabled: Annotated[Numbers, "set_particle_system_enabled"]
    particle_max_velocity: Annotated[Numbers, "set_particle_max_velocity"]
    emitter_speed: Annotated[Numbers, "set_emitter_speed"]
    emitter_lifetime: Annotated[Numbers, "set_emitter_lifetime"]
    stretch_stiffness: Annotated[Numbers, "set_stretch_stiffness"]
    bend_stiffness: Annotated[Numbers, "set_bend_stiffness"]
    youngs_modulus: Annotated[Numbers, "set_youngs_modulus"]
    water_level: Annotated[Numbers, "set_water_level"]
    water_density: Annotated[Numbers, "set_water_density"]
    current: Annotated[Numbers, "set_current"]
    wave_amplitude: Annotated[Numbers, "set_wave_amplitude"]
    wavelength: Annotated[Numbers, "set_wavelength"]
    wave_direction: Annotated[Numbers, "set_wave_direction"]
    air_density: Annotated[Numbers, "set_air_density"]
    air_wind: Annotated[Numbers, "set_air_wind"]
