"""Gymnasium's ant and humanoid. Observations, rewards and limits follow the documentation of their version 5."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import read
from .._arguments import as_flag
from .._arrays import Flags, Floats, as_count
from .._readout import Readings
from .._scene import FilePath, Scene
from ._mujoco_task import MujocoTask, interval, model, numbers, rows, skipped, squares
from ._task import Outcome


class _Walker(MujocoTask):
    """A floating robot with Z up that should go along X."""

    def __init__(
        self,
        scene: Scene,
        num_envs: int,
        healthy_z_range: tuple[float, float],
        terminate_when_unhealthy: bool,
        **options: Any,
    ) -> None:
        self._heights = interval("healthy_z_range", healthy_z_range)
        self._may_fall = as_flag("terminate_when_unhealthy", terminate_when_unhealthy)
        scene.add("sensor", name="center_of_mass", kind="center_of_mass", bodies=scene.bodies)
        super().__init__(scene, num_envs, **{"frame_skip": 5, **options})

    def reset_info(self, state: Readings) -> dict[str, ArrayLike]:
        x, y = state.qpos[:, :2].T
        return {"x_position": x, "y_position": y, "distance_from_origin": np.sqrt(x * x + y * y)}

    def _outcome(self, state: Readings, velocity: Floats, healthy_reward: float, **terms: NDArray[Any]) -> Outcome:
        z = state.qpos[:, 2]
        healthy: Flags = (z >= self._heights[0]) & (z <= self._heights[1])
        info = {f"reward_{name}": term for name, term in terms.items()} | {"reward_survive": healthy_reward * healthy}
        motion = {"x_velocity": velocity[:, 0], "y_velocity": velocity[:, 1]}
        return Outcome(sum(info.values()), ~healthy & self._may_fall, {**info, **motion, **self.reset_info(state)})


class Ant(_Walker):
    """`Ant-v5`: 8 torques; `qpos` without x and y, `qvel`, and clipped contact wrenches.

    As in MuJoCo, a number for `main_body` counts the world as body 0.
    """

    def __init__(
        self,
        num_envs: int = 1,
        *,
        xml_file: FilePath | None = None,
        forward_reward_weight: float = 1.0,
        ctrl_cost_weight: float = 0.5,
        contact_cost_weight: float = 5e-4,
        healthy_reward: float = 1.0,
        main_body: int | str = 1,
        terminate_when_unhealthy: bool = True,
        healthy_z_range: tuple[float, float] = (0.2, 1.0),
        contact_force_range: tuple[float, float] = (-1.0, 1.0),
        reset_noise_scale: float = 0.1,
        exclude_current_positions_from_observation: bool = True,
        include_cfrc_ext_in_observation: bool = True,
        **options: Any,
    ) -> None:
        self._weights = numbers(
            forward_reward_weight=forward_reward_weight,
            ctrl_cost_weight=ctrl_cost_weight,
            contact_cost_weight=contact_cost_weight,
            healthy_reward=healthy_reward,
        )
        self._skipped = skipped(2, exclude_current_positions_from_observation)
        self._feels = as_flag("include_cfrc_ext_in_observation", include_cfrc_ext_in_observation)
        scene, force_range = model("ant.xml", xml_file, options), interval("contact_force_range", contact_force_range)
        body = main_body if isinstance(main_body, str) else as_count("main_body", main_body, 1) - 1
        reads = {"main_position": read.position(scene.bodies._one(body))}
        if self._feels or contact_cost_weight:
            reads["wrenches"] = read.contact_wrenches().clip(*force_range)
        options |= {"reset_noise_scale": reset_noise_scale, "has_normal_velocities": True, "reads": reads}
        super().__init__(scene, num_envs, healthy_z_range, terminate_when_unhealthy, **options)

    def observe(self, state: Readings) -> Floats:
        return rows(state.qpos[:, self._skipped :], state.qvel, *[state.wrenches] if self._feels else [])

    def score(self, before: Readings, state: Readings, actions: NDArray[Any]) -> Outcome:
        forward, control, contact, healthy = self._weights
        velocity = (state.main_position - before.main_position) / np.float32(self.dt)
        blows = contact * squares(state.wrenches) if contact else np.zeros(self.num_envs, np.float32)
        costs = {"ctrl": -control * squares(actions), "contact": -blows}
        return self._outcome(state, velocity, healthy, forward=forward * velocity[:, 0], **costs)


class Humanoid(_Walker):
    """`Humanoid-v5`: 17 torques; the ant's observations with `cinert`, `cvel` and `qfrc_actuator`."""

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
        self._weights = numbers(
            forward_reward_weight=forward_reward_weight,
            ctrl_cost_weight=ctrl_cost_weight,
            contact_cost_weight=contact_cost_weight,
            healthy_reward=healthy_reward,
        )
        self._cost_range = interval("contact_cost_range", contact_cost_range)
        self._skipped = skipped(2, exclude_current_positions_from_observation)
        scene = model("humanoid.xml", xml_file, options)
        extras = {
            "cinert": (include_cinert_in_observation, read.spatial_inertias()),
            "cvel": (include_cvel_in_observation, read.spatial_velocities()),
            "qfrc_actuator": (include_qfrc_actuator_in_observation, read.joint_efforts(scene._layout.coordinates.axes)),
            "cfrc_ext": (include_cfrc_ext_in_observation, read.contact_wrenches()),
        }
        self._included = [name for name, (flag, _) in extras.items() if as_flag(f"include_{name}_in_observation", flag)]
        reads = {name: extras[name][1] for name in (*self._included, "cfrc_ext")} | {"center": read.center_of_mass()}
        options |= {"reset_noise_scale": reset_noise_scale, "has_normal_velocities": False, "reads": reads}
        super().__init__(scene, num_envs, healthy_z_range, terminate_when_unhealthy, **options)

    def observe(self, state: Readings) -> Floats:
        return rows(state.qpos[:, self._skipped :], state.qvel, *(state[name] for name in self._included))

    def score(self, before: Readings, state: Readings, actions: NDArray[Any]) -> Outcome:
        forward, control, contact, healthy = self._weights
        velocity = (state.center - before.center) / np.float32(self.dt)
        costs = {
            "ctrl": -control * squares(actions),
            "contact": -(contact * squares(state.cfrc_ext)).clip(*self._cost_range),
        }
        return self._outcome(state, velocity, healthy, forward=forward * velocity[:, 0], **costs)
