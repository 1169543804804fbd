"""The keywords of the calls that write, each with the call of the engine that it stands for."""

from collections.abc import Mapping
from typing import Annotated, TypeAlias, TypedDict, get_args, get_type_hints

from numpy.typing import ArrayLike

from ._properties import Numbers, PlainParameters

Record: TypeAlias = Mapping[str, ArrayLike]


class Controls(TypedDict, total=False):
    """These act until they are changed or reset."""

    actions: Annotated[Numbers, "set_actions"]
    force: Annotated[Numbers, "set_force"]
    torque: Annotated[Numbers, "set_torque"]
    walk: Annotated[Numbers, "set_walk"]
    target_position: Annotated[Numbers, "set_target_position"]
    target_velocity: Annotated[Numbers, "set_target_velocity"]
    motor_effort: Annotated[Numbers, "set_motor_effort"]
    effector_pose: Annotated[Numbers, "set_effector_pose"]
    effector_action: Annotated[Numbers, "set_effector_action"]
    particle_forces: Annotated[Numbers, "set_particle_forces"]


class States(TypedDict, total=False):
    """A reset puts these back. Those with no call are made into others."""

    kind: Annotated[ArrayLike, "set_kind"]
    enabled: Annotated[ArrayLike, "set_enabled"]
    position: Annotated[Numbers, "set_position"]
    rotation: Numbers
    linear_velocity: Annotated[Numbers, "set_linear_velocity"]
    angular_velocity: Annotated[Numbers, "set_angular_velocity"]
    joint_positions: Annotated[Numbers, "set_joint_position"]
    joint_velocities: Annotated[Numbers, "set_joint_velocity"]
    joints_enabled: Annotated[ArrayLike, "set_joint_enabled"]
    qpos: Numbers
    qvel: Numbers
    particle_positions: Annotated[Numbers, "set_particle_positions"]
    particle_velocities: Annotated[Numbers, "set_particle_velocities"]
    particles_enabled: Annotated[ArrayLike, "set_particles_enabled"]


class Parameters(PlainParameters, total=False):
    """These outlast resets."""

    # Of bodies.
    added_mass: Annotated[ArrayLike, "set_added_mass"]
    mass: Annotated[Numbers, "set_mass"]
    center_of_mass: Annotated[Numbers, "set_center_of_mass"]
    inertia: Annotated[ArrayLike, "set_inertia"]
    linear_factor: Annotated[Numbers, "set_linear_factor"]
    angular_factor: Annotated[Numbers, "set_angular_factor"]
    ccd_radius: Annotated[Numbers, "set_ccd_radius"]
    ccd_threshold: Annotated[Numbers, "set_ccd_threshold"]
    sleep: Annotated[ArrayLike | Record, "set_sleep"]
    merge: Annotated[ArrayLike | Record, "set_merge"]
    variant: Annotated[Numbers, "set_variant"]
    scale: Annotated[Numbers, "set_scale"]
    body_color: Annotated[Numbers, "set_body_color"]
    # Of colliders.
    color: Annotated[Numbers, "set_color"]
    radius: Annotated[Numbers, "set_radius"]
    half_height: Annotated[Numbers, "set_half_height"]
    half_extents: Annotated[Numbers, "set_half_extents"]
    collider_enabled: Annotated[ArrayLike, "set_collider_enabled"]
    # Of joints' axes.
    joint_limits: Annotated[Numbers, "set_joint_limits"]
    min_effort: Annotated[Numbers, "set_min_effort"]
    # Of colliders, contact pairs, joints and axes in MuJoCo's contact model.
    solref: Annotated[Numbers, "set_solref"]
    solimp: Annotated[Numbers, "set_solimp"]
    solmix: Annotated[Numbers, "set_solmix"]
    margin: Annotated[Numbers, "set_margin"]
    spinning_friction: Annotated[Numbers, "set_spinning_friction"]
    rolling_friction: Annotated[Numbers, "set_rolling_friction"]
    pair_friction: Annotated[Numbers, "set_pair_friction"]
    pair_solref: Annotated[Numbers, "set_pair_solref"]
    pair_solimp: Annotated[Numbers, "set_pair_solimp"]
    pair_margin: Annotated[Numbers, "set_pair_margin"]
    joint_solref: Annotated[Numbers, "set_joint_solref"]
    joint_solimp: Annotated[Numbers, "set_joint_solimp"]
    limit_solref: Annotated[Numbers, "set_limit_solref"]
    limit_solimp: Annotated[Numbers, "set_limit_solimp"]
    friction_solref: Annotated[Numbers, "set_friction_solref"]
    friction_solimp: Annotated[Numbers, "set_friction_solimp"]
    # Of particle systems.
    particle_material: Annotated[Record, "set_particle_material"]
    particle_wind: Annotated[Numbers, "set_particle_wind"]
    # Of materials, lights and cameras.
    material_color: Annotated[Numbers, "set_material_color"]
    material_texture: Annotated[Numbers, "set_material_texture"]
    light_color: Annotated[Numbers, "set_light_color"]
    light_position: Annotated[Numbers, "set_light_position"]
    light_direction: Annotated[Numbers, "set_light_direction"]
    camera_position: Annotated[Numbers, "set_camera_position"]
    camera_rotation: Annotated[Numbers, "set_camera_rotation"]
    field_of_view: Annotated[Numbers, "set_field_of_view"]
    # Of environments.
    gravity: Annotated[Numbers, "set_gravity"]
    time_step: Annotated[Numbers, "set_time_step"]


def _calls(keywords: type) -> dict[str, str]:
    hints = get_type_hints(keywords, include_extras=True)
    return {name: get_args(hint)[1] if hasattr(hint, "__metadata__") else "" for name, hint in hints.items()}


CONTROLS, STATES = _calls(Controls), _calls(States)
# Added mass comes first, as it is checked against the masses that the bodies have before the call.
PARAMETERS = {"added_mass": ""} | _calls(Parameters)
