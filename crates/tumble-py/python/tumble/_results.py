"""What queries give. Arrays are `[environment, item, ...]`, except in lists, which have a row for each entry.

Items are given by their indices, and -1 is none. Forces and accelerations are means over the last step.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ._arrays import Flags, Floats, Integers


@dataclass(frozen=True, eq=False)
class Contacts:
    """A list of the pairs of colliders that touch."""

    env: Integers
    colliders: Integers
    bodies: Integers
    point: Floats
    """The centre of pressure."""
    normal: Floats
    distance: Floats
    force: Floats
    """On the second of the pair; the first feels the opposite."""
    is_sensor: Flags


@dataclass(frozen=True, eq=False)
class Events:
    """A list of the pairs that began or ended touching and the joints that broke, oldest first."""

    env: Integers
    colliders: Integers
    bodies: Integers
    begins: Flags
    step: Integers
    is_sensor: Flags
    point: Floats
    normal: Floats
    """From the first collider to the second."""
    impulse: Floats
    speed: Floats
    """How fast the two approached."""
    breaks: Flags
    joint: Integers
    collider_data: NDArray[np.uint64]
    """The `user_data` of the two colliders, even if they have been removed."""
    body_data: NDArray[np.uint64]


@dataclass(frozen=True, eq=False)
class Accelerations:
    """The change of each body's velocities over the last step, gravity included; in world axes."""

    linear: Floats
    angular: Floats


@dataclass(frozen=True, eq=False)
class MassProperties:
    """In each body's frame. The inertia is about the centre of mass."""

    mass: Floats
    center_of_mass: Floats
    inertia: Floats


@dataclass(frozen=True, eq=False)
class MergedGroups:
    """The group that each body has merged into. One that has not has the leader -1."""

    leader: Integers
    mass: Floats
    center_of_mass: Floats


@dataclass(frozen=True, eq=False)
class Wrenches:
    """A force and a torque for each item, in world axes."""

    force: Floats
    torque: Floats


@dataclass(frozen=True, eq=False)
class ImuReadings:
    """What each IMU measures. The spin is in its own axes, and the rotation is from those to the world's."""

    acceleration: Floats
    """Less gravity, in the IMU's axes."""
    angular_velocity: Floats
    rotation: Floats


@dataclass(frozen=True, eq=False)
class Particles:
    """Each particle, in its set's order. A fluid's `compression` is its density over its rest density, less 1."""

    position: Floats
    velocity: Floats
    enabled: Flags
    compression: Floats


@dataclass(frozen=True, eq=False)
class Bounds:
    """The corners of each collider's bounding box."""

    min: Floats
    max: Floats
