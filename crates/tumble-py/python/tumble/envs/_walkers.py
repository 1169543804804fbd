"""Gymnasium's ant and humanoid, from the model files that it installs.

Observations, rewards and limits follow the documentation of `Ant-v5` and `Humanoid-v5`.
"""

import math
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from .._arguments import as_flag, as_number, as_path
from .._arrays import Flags, Floats, Integers, shaped
from .._camera import Camera
from .._rotations import cross, rotate
from .._scene import FilePath, Scene, load
from .._state import State
from ._random import Random
from ._task import Outcome, Task


def _packaged(name: str) -> Scene:
    return load(Path(gymnasium.__file__).parent / "envs" / "mujoco" / "assets" / name)


def _numbers(**values: object) -> list[float]:
    return [as_number(name, value) for name, value in values.items()]


def _flags(**values: object) -> list[bool]:
    return [as_flag(name, value) for name, value in values.items()]


def _range(name: str, ends: tuple[float, float]) -> tuple[float, float]:
    shaped(name, ends, (2,))
    return ends


def _rows(*parts: Floats) -> Floats:
    return np.concatenate([part.reshape(len(part), -1) for part in parts], axis=1)


class _Walker(Task):
    """A floating robot with Z up that should go along X."""

    # They follow from the list of contacts, which the torques need anyway.
    _reads_contact_forces = False

    def __init__(
        self,
        scene: Scene,
        num_envs: int,
        healthy_z_range: tuple[float, float],
        terminate_when_unhealthy: bool,
        **options: Any,
    ) -> None:
        self._heights = _range("healthy_z_range", healthy_z_range)
        self._may_fall = as_flag("terminate_when_unhealthy", terminate_when_unhealthy)
        scene.add("sensor", name="center_of_mass", kind="center_of_mass", bodies=scene.bodies)
        super().__init__(scene, num_envs, **{"frame_skip": 5, "observe": "contacts", **options})
        self.sim.reset(keyframe=self._keyframe)
        self._rest = self.sim.read(0).qpos[0]

    def _contact_wrenches(self, state: State) -> Floats:
        """MuJoCo's `cfrc_ext`: each body's contact torque about the robot's centre of mass, and its contact force."""
        contacts, count = self.sim.contacts(), state.position.shape[1]
        torque = cross(contacts.point - state.sensor("center_of_mass")[contacts.env], contacts.force)
        wrenches = np.concatenate([torque, contacts.force], axis=1)
        sums = np.zeros((self.num_envs, count, 6), np.float32)
        for bodies, sign in zip(contacts.bodies.T, (-1, 1), strict=True):
            is_body = bodies >= 0
            places = 6 * (contacts.env * count + bodies)[is_body, None] + np.arange(6)
            np.add.at(sums.reshape(-1), places.reshape(-1), sign * wrenches[is_body].reshape(-1))
        return sums

    def _outcome(self, state: State, velocity: Floats, healthy_reward: float, **terms: NDArray[Any]) -> Outcome:
        x, y, z = state.qpos[:, :3].T
        healthy: Flags = (z >= self._heights[0]) & (z <= self._heights[1])
        info = {f"reward_{name}": term for name, term in terms.items()} | {"reward_survive": healthy_reward * healthy}
        reward = sum(info.values())
        info |= {"x_position": x, "y_position": y, "x_velocity": velocity[:, 0], "y_velocity": velocity[:, 1]}
        return Outcome(reward, ~healthy & self._may_fall, info | {"distance_from_origin": np.sqrt(x * x + y * y)})


class Ant(_Walker):
    """`Ant-v5`: 8 torques; `qpos` without x and y, `qvel`, and clipped contact wrenches. Most of its keywords."""

    camera = Camera(follow=0, distance=4)

    def __init__(
        self,
        num_envs: int = 1,
        *,
        xml_file: FilePath | None = None,
        forward_reward_weight: float = 1.0,
        ctrl_cost_weight: float = 0.5,
        contact_cost_weight: float = 5e-4,
        healthy_reward: float = 1.0,
        terminate_when_unhealthy: bool = True,
        healthy_z_range: tuple[float, float] = (0.2, 1.0),
        contact_force_range: tuple[float, float] = (-1.0, 1.0),
        reset_noise_scale: float = 0.1,
        exclude_current_positions_from_observation: bool = True,
        include_cfrc_ext_in_observation: bool = True,
        **options: Any,
    ) -> None:
        self._weights = _numbers(
            forward_reward_weight=forward_reward_weight,
            ctrl_cost_weight=ctrl_cost_weight,
            contact_cost_weight=contact_cost_weight,
            healthy_reward=healthy_reward,
        )
        self._force_range = _range("contact_force_range", contact_force_range)
        self._noise = as_number("reset_noise_scale", reset_noise_scale)
        self._skipped = 2 * as_flag(
            "exclude_current_positions_from_observation", exclude_current_positions_from_observation
        )
        self._feels = as_flag("include_cfrc_ext_in_observation", include_cfrc_ext_in_observation)
        scene = _packaged("ant.xml") if xml_file is None else load(as_path("xml_file", xml_file))
        super().__init__(scene, num_envs, healthy_z_range, terminate_when_unhealthy, **options)

    def start(self, envs: Integers, random: Random) -> None:
        qpos = self._rest + random.uniform(-self._noise, self._noise, len(self._rest))
        self.sim.set_state(qpos=qpos, qvel=random.normal(0, self._noise, self._state.qvel.shape[1]), envs=envs)

    def observe(self, state: State) -> Floats:
        self._wrenches = self._contact_wrenches(state).clip(*self._force_range).reshape(self.num_envs, -1)
        return _rows(state.qpos[:, self._skipped :], state.qvel, *[self._wrenches] * self._feels)

    def score(self, before: State, state: State, actions: NDArray[Any]) -> Outcome:
        forward, control, contact, healthy = self._weights
        velocity = (state.position[:, 0] - before.position[:, 0]) / np.float32(self.dt)
        costs = {"ctrl": -control * np.square(actions).sum(1), "contact": -contact * np.square(self._wrenches).sum(1)}
        return self._outcome(state, velocity, healthy, forward=forward * velocity[:, 0], **costs)


class Humanoid(_Walker):
    """`Humanoid-v5`: 17 torques; the ant's observations with `cinert`, `cvel` and `qfrc_actuator`; most keywords."""

    camera = Camera(follow=0, distance=4)

    def __init__(
        self,
        num_envs: int = 1,
        *,
        xml_file: FilePath | None = None,
        forward_reward_weight: float = 1.25,
        ctrl_cost_weight: float = 0.1,
        contact_cost_weight: float = 5e-7,
        contact_cost_range: tuple[float, float] = (-math.inf, 10.0),
        healthy_reward: float = 5.0,
        terminate_when_unhealthy: bool = True,
        healthy_z_range: tuple[float, float] = (1.0, 2.0),
        reset_noise_scale: float = 0.01,
        exclude_current_positions_from_observation: bool = True,
        include_cinert_in_observation: bool = True,
        include_cvel_in_observation: bool = True,
        include_qfrc_actuator_in_observation: bool = True,
        include_cfrc_ext_in_observation: bool = True,
        **options: Any,
    ) -> None:
        self._weights = _numbers(
            forward_reward_weight=forward_reward_weight,
            ctrl_cost_weight=ctrl_cost_weight,
            contact_cost_weight=contact_cost_weight,
            healthy_reward=healthy_reward,
        )
        self._cost_range = _range("contact_cost_range", contact_cost_range)
        self._noise = as_number("reset_noise_scale", reset_noise_scale)
        self._skipped = 2 * as_flag(
            "exclude_current_positions_from_observation", exclude_current_positions_from_observation
        )
        self._included = _flags(
            include_cinert_in_observation=include_cinert_in_observation,
            include_cvel_in_observation=include_cvel_in_observation,
            include_qfrc_actuator_in_observation=include_qfrc_actuator_in_observation,
            include_cfrc_ext_in_observation=include_cfrc_ext_in_observation,
        )
        scene = _packaged("humanoid.xml") if xml_file is None else load(as_path("xml_file", xml_file))
        super().__init__(scene, num_envs, healthy_z_range, terminate_when_unhealthy, **options)

    def start(self, envs: Integers, random: Random) -> None:
        qpos = self._rest + random.uniform(-self._noise, self._noise, len(self._rest))
        qvel = random.uniform(-self._noise, self._noise, self._state.qvel.shape[1])
        self.sim.set_state(qpos=qpos, qvel=qvel, envs=envs)

    def observe(self, state: State) -> Floats:
        self._wrenches = _rows(self._contact_wrenches(state))
        reach = state.sensor("center_of_mass")[:, None] - state.position
        # Of the point of each body that is at the robot's centre of mass.
        velocity = state.linear_velocity + cross(state.angular_velocity, reach)
        cvel = np.concatenate([state.angular_velocity, velocity], axis=-1)
        efforts = state.joint_efforts[:, self.sim._layout.coordinates.axes]
        extras = zip((self._inertias(state, reach), cvel, efforts, self._wrenches), self._included, strict=True)
        return _rows(state.qpos[:, self._skipped :], state.qvel, *(part for part, is_wanted in extras if is_wanted))

    def _inertias(self, state: State, reach: Floats) -> Floats:
        """MuJoCo's `cinert`: each body's inertia about the robot's centre of mass, its first moment and its mass."""
        own = self.sim.mass_properties()
        arm, mass = rotate(state.rotation, own.center_of_mass) - reach, own.mass[..., None]
        turn = rotate(state.rotation[:, :, None], np.eye(3))
        central = turn.swapaxes(-1, -2) @ own.inertia @ turn
        rows, columns = [0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]
        shift = np.square(arm).sum(-1, keepdims=True) * np.equal(rows, columns) - arm[..., rows] * arm[..., columns]
        return np.concatenate([central[..., rows, columns] + mass * shift, mass * arm, mass], axis=-1)

    def score(self, before: State, state: State, actions: NDArray[Any]) -> Outcome:
        forward, control, contact, healthy = self._weights
        velocity = (state.sensor("center_of_mass") - before.sensor("center_of_mass")) / np.float32(self.dt)
        blows = (contact * np.square(self._wrenches).sum(1)).clip(*self._cost_range)
        costs = {"ctrl": -control * np.square(actions).sum(1), "contact": -blows}
        return self._outcome(state, velocity, healthy, forward=forward * velocity[:, 0], **costs)
