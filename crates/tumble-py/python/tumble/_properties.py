"""The keywords for the engine's tables of properties. `cargo xtask keywords` writes this file."""

from collections.abc import Mapping, Sequence
from typing import Annotated, SupportsFloat, SupportsIndex, TypedDict

from numpy.typing import ArrayLike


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
    scale: SupportsFloat | None
    depth: SupportsIndex | None


class MergeProperties(TypedDict, total=False):
    enabled: bool | None
    unmerge: bool | None
    linear_acceleration: SupportsFloat | None
    angular_acceleration: SupportsFloat | None
    contact_scale: SupportsFloat | None


class MotorProperties(TypedDict, total=False):
    stiffness: SupportsFloat | None
    damping: SupportsFloat | None
    target_position: SupportsFloat | None
    target_velocity: SupportsFloat | None
    effort: SupportsFloat | None
    max_effort: SupportsFloat | None
    min_effort: SupportsFloat | None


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
    particle_density: SupportsFloat | None
    sleep: bool | SleepProperties | Mapping[str, object] | None
    selective_wake: SelectiveWakeProperties | Mapping[str, object] | None
    merge: bool | MergeProperties | Mapping[str, object] | None
    water: WaterProperties | Mapping[str, object] | None
    air: AirProperties | Mapping[str, object] | None


class BodyProperties(TypedDict, total=False):
    enabled: bool | None
    position: ArrayLike | None
    linear_velocity: ArrayLike | None
    angular_velocity: ArrayLike | None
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
    particle_coupling: str | None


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
    linear_damping: Annotated[ArrayLike, "set_linear_damping"]
    angular_damping: Annotated[ArrayLike, "set_angular_damping"]
    gravity_scale: Annotated[ArrayLike, "set_gravity_scale"]
    density: Annotated[ArrayLike, "set_density"]
    friction: Annotated[ArrayLike, "set_friction"]
    restitution: Annotated[ArrayLike, "set_restitution"]
    rolling_resistance: Annotated[ArrayLike, "set_rolling_resistance"]
    surface_velocity: Annotated[ArrayLike, "set_surface_velocity"]
    max_speed: Annotated[ArrayLike, "set_max_speed"]
    joint_friction: Annotated[ArrayLike, "set_joint_friction"]
    joint_damping: Annotated[ArrayLike, "set_joint_damping"]
    joint_stiffness: Annotated[ArrayLike, "set_joint_stiffness"]
    rest_position: Annotated[ArrayLike, "set_rest_position"]
    armature: Annotated[ArrayLike, "set_armature"]
    motor_stiffness: Annotated[ArrayLike, "set_motor_stiffness"]
    motor_damping: Annotated[ArrayLike, "set_motor_damping"]
    max_effort: Annotated[ArrayLike, "set_max_effort"]
    particle_system_enabled: Annotated[ArrayLike, "set_particle_system_enabled"]
    particle_max_velocity: Annotated[ArrayLike, "set_particle_max_velocity"]
    emitter_speed: Annotated[ArrayLike, "set_emitter_speed"]
    emitter_lifetime: Annotated[ArrayLike, "set_emitter_lifetime"]
    stretch_stiffness: Annotated[ArrayLike, "set_stretch_stiffness"]
    bend_stiffness: Annotated[ArrayLike, "set_bend_stiffness"]
    youngs_modulus: Annotated[ArrayLike, "set_youngs_modulus"]
    water_level: Annotated[ArrayLike, "set_water_level"]
    water_density: Annotated[ArrayLike, "set_water_density"]
    current: Annotated[ArrayLike, "set_current"]
    wave_amplitude: Annotated[ArrayLike, "set_wave_amplitude"]
    wavelength: Annotated[ArrayLike, "set_wavelength"]
    wave_direction: Annotated[ArrayLike, "set_wave_direction"]
    air_density: Annotated[ArrayLike, "set_air_density"]
    air_wind: Annotated[ArrayLike, "set_air_wind"]
