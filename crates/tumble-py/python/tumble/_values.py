"""The keywords of the calls that write, each with the call of the engine that it stands for."""

from collections.abc import Mapping
from typing import Annotated, TypeAlias, TypedDict, get_args, get_type_hints

from numpy.typing import ArrayLike

from ._properties import PlainParameters

Record: TypeAlias = Mapping[str, ArrayLike]


class Controls(TypedDict, total=False):
    """These act until they are changed or reset."""

    actions: Annotated[ArrayLike, "set_actions"]
    force: Annotated[ArrayLike, "set_force"]
    torque: Annotated[ArrayLike, "set_torque"]
    target_position: Annotated[ArrayLike, "set_target_position"]
    target_velocity: Annotated[ArrayLike, "set_target_velocity"]
    motor_effort: Annotated[ArrayLike, "set_motor_effort"]
    particle_forces: Annotated[ArrayLike, "set_particle_forces"]


class States(TypedDict, total=False):
    """A reset puts these back. Those with no call are made into others."""

    kind: Annotated[ArrayLike, "set_kind"]
    enabled: Annotated[ArrayLike, "set_enabled"]
    position: Annotated[ArrayLike, "set_position"]
    rotation: ArrayLike
    linear_velocity: Annotated[ArrayLike, "set_linear_velocity"]
    angular_velocity: Annotated[ArrayLike, "set_angular_velocity"]
    joint_positions: Annotated[ArrayLike, "set_joint_position"]
    joint_velocities: Annotated[ArrayLike, "set_joint_velocity"]
    joints_enabled: Annotated[ArrayLike, "set_joint_enabled"]
    qpos: ArrayLike
    qvel: ArrayLike
    particle_positions: Annotated[ArrayLike, "set_particle_positions"]
    particle_velocities: Annotated[ArrayLike, "set_particle_velocities"]
    particles_enabled: Annotated[ArrayLike, "set_particles_enabled"]


class Parameters(PlainParameters, total=False):
    """These outlast resets."""

    # Of bodies.
    added_mass: Annotated[ArrayLike, "set_added_mass"]
    mass: Annotated[ArrayLike, "set_mass"]
    center_of_mass: Annotated[ArrayLike, "set_center_of_mass"]
    inertia: Annotated[ArrayLike, "set_inertia"]
    sleep: Annotated[ArrayLike | Record, "set_sleep"]
    merge: Annotated[ArrayLike | Record, "set_merge"]
    # Of colliders.
    radius: Annotated[ArrayLike, "set_radius"]
    half_height: Annotated[ArrayLike, "set_half_height"]
    half_extents: Annotated[ArrayLike, "set_half_extents"]
    collider_enabled: Annotated[ArrayLike, "set_collider_enabled"]
    # Of joints' axes.
    joint_limits: Annotated[ArrayLike, "set_joint_limits"]
    min_effort: Annotated[ArrayLike, "set_min_effort"]
    # Of colliders, contact pairs, joints and axes in MuJoCo's contact model.
    solref: Annotated[ArrayLike, "set_solref"]
    solimp: Annotated[ArrayLike, "set_solimp"]
    solmix: Annotated[ArrayLike, "set_solmix"]
    margin: Annotated[ArrayLike, "set_margin"]
    spinning_friction: Annotated[ArrayLike, "set_spinning_friction"]
    rolling_friction: Annotated[ArrayLike, "set_rolling_friction"]
    pair_friction: Annotated[ArrayLike, "set_pair_friction"]
    pair_solref: Annotated[ArrayLike, "set_pair_solref"]
    pair_solimp: Annotated[ArrayLike, "set_pair_solimp"]
    pair_margin: Annotated[ArrayLike, "set_pair_margin"]
    joint_solref: Annotated[ArrayLike, "set_joint_solref"]
    joint_solimp: Annotated[ArrayLike, "set_joint_solimp"]
    limit_solref: Annotated[ArrayLike, "set_limit_solref"]
    limit_solimp: Annotated[ArrayLike, "set_limit_solimp"]
    friction_solref: Annotated[ArrayLike, "set_friction_solref"]
    friction_solimp: Annotated[ArrayLike, "set_friction_solimp"]
    # Of particle systems.
    particle_material: Annotated[Record, "set_particle_material"]
    particle_wind: Annotated[ArrayLike, "set_particle_wind"]
    # Of environments.
    gravity: Annotated[ArrayLike, "set_gravity"]
    time_step: Annotated[ArrayLike, "set_time_step"]


def _calls(keywords: type) -> dict[str, str]:
    hints = get_type_hints(keywords, include_extras=True)
    return {name: get_args(hint)[1] if hasattr(hint, "__metadata__") else "" for name, hint in hints.items()}


CONTROLS, STATES = _calls(Controls), _calls(States)
# Added mass comes first, as it is checked against the masses that the bodies have before the call.
PARAMETERS = {"added_mass": ""} | _calls(Parameters)
