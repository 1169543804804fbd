"""What a read gives."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ._arrays import Flags, Floats, Integers
from ._layout import Layout
from ._names import Items, Picked
from ._rotations import compose, rotate

KINDS = ("fixed", "kinematic", "dynamic")


@dataclass(frozen=True, eq=False)
class BodyState:
    """The pose and the velocity of bodies' own frames, in world axes. Quaternions are x, y, z, w."""

    position: Floats
    rotation: Floats
    linear_velocity: Floats
    angular_velocity: Floats


@dataclass(frozen=True, eq=False)
class JointState:
    """Joints' axes, in radians or in the scene's unit of length."""

    position: Floats
    velocity: Floats
    effort: Floats
    """The motor's, as a mean over the last step."""


def _take(array: Floats, picked: Picked) -> Floats:
    if picked.places is None:
        return array
    return array.take(picked.places if picked.shape else picked.places[0], axis=1)


@dataclass(frozen=True, eq=False, repr=False)
class State(BodyState):
    """Some environments at one moment, as arrays `[environment, item, ...]` that no later call touches."""

    envs: Integers
    """The environment of each row."""
    enabled: Flags
    asleep: Flags
    merged: Flags
    joint_positions: Floats
    """For each of `Simulation.axes`."""
    joint_velocities: Floats
    joint_efforts: Floats
    sensors: Floats
    """The numbers of each of the scene's sensors in turn."""
    steps: Integers
    """Since each environment's last reset."""
    contact_slots: Integers
    neighborhood_capped: Flags
    out_of_particles: Flags
    """Whether `emit_particles` has found too few spare ones, since the last reset."""
    faults: dict[int, str]
    """Why environments are frozen, by their indices. A reset cures them."""
    _kinds: NDArray[np.uint8]
    _contact_forces: Floats | None
    _layout: Layout

    @property
    def kind(self) -> NDArray[np.str_]:
        """Of each body: `"fixed"`, `"kinematic"` or `"dynamic"`."""
        return np.array(KINDS)[self._kinds]

    @property
    def faulted(self) -> Flags:
        """Whether the environment of each row is frozen."""
        return np.isin(self.envs, list(self.faults)) if self.faults else np.zeros(len(self.envs), np.bool_)

    @property
    def contact_forces(self) -> Floats:
        """The net contact force on each body."""
        if self._contact_forces is None:
            raise ValueError('contact forces were not read; they need observe("contacts") before the last step')
        return self._contact_forces

    @cached_property
    def qpos(self) -> Floats:
        """MuJoCo's: body by body, a free body's position and quaternion (w first), or a link's joint positions."""
        return self._layout.coordinates.qpos(self.position, self.rotation, self.joint_positions)

    @cached_property
    def qvel(self) -> Floats:
        """MuJoCo's. A free body's spin is in its own axes."""
        velocities = self.linear_velocity, self.angular_velocity, self.joint_velocities
        return self._layout.coordinates.qvel(self.rotation, *velocities)

    def body(self, bodies: Items) -> BodyState:
        """Picks bodies. One name or index leaves no item axis."""
        picked = self._layout.pick("body", bodies)
        arrays = self.position, self.rotation, self.linear_velocity, self.angular_velocity
        return BodyState(*(_take(array, picked) for array in arrays))

    def site(self, sites: Items) -> BodyState:
        """The frames of sites. One name or index leaves no item axis."""
        places, shape = self._layout.names["site"].indices(sites), self._layout.pick("site", sites).shape
        bodies, poses = self._layout.site_bodies[places], self._layout.site_poses[places]

        def of_bodies(array: Floats, of_world: tuple[int, ...]) -> Floats:
            own = np.empty((len(array), len(places), len(of_world)), np.float32)
            own[:, bodies < 0], own[:, bodies >= 0] = of_world, array[:, bodies[bodies >= 0]]
            return own

        turn, spin = of_bodies(self.rotation, (0, 0, 0, 1)), of_bodies(self.angular_velocity, (0, 0, 0))
        arm = rotate(turn, poses[:, :3])
        position = of_bodies(self.position, (0, 0, 0)) + arm
        velocity = of_bodies(self.linear_velocity, (0, 0, 0)) + np.cross(spin, arm)
        arrays = position, compose(turn, poses[:, 3:]), velocity, spin
        return BodyState(*(own.astype(np.float32).reshape(len(own), *shape, own.shape[-1]) for own in arrays))

    def joint(self, axes: Items) -> JointState:
        """Picks joints or their axes."""
        picked = self._layout.pick("axis", axes)
        arrays = self.joint_positions, self.joint_velocities, self.joint_efforts
        return JointState(*(_take(array, picked) for array in arrays))

    def sensor(self, sensors: Items) -> Floats:
        """The numbers of chosen sensors, as `[environment, number]`."""
        places = self._layout.names["sensor"].indices(sensors)
        return self.sensors.take([column for place in places for column in self._layout.sensor_columns[place]], axis=1)

    def __repr__(self) -> str:
        return f"<tumble.State of {len(self.envs)} environments, {len(self.faults)} of them frozen>"
