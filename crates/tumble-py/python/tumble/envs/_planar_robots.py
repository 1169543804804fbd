"""Gymnasium's hopper, walker, half cheetah and swimmer, by the documentation of their version 5."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._arguments import as_flag, as_number
from .._arrays import Flags, Floats
from .._camera import Camera
from .._readout import Readings
from .._scene import FilePath
from ._mujoco_task import MujocoTask, interval, model, numbers, rows, skipped, squares
from ._task import Outcome


class _Runner(MujocoTask):
    """Its first joint slides along X, and it earns its speed along that less the cost of its controls."""

    camera = Camera(follow=0, distance=4, azimuth=0, elevation=0.2)

    def __init__(
        self,
        file: str,
        num_envs: int,
        *,
        hidden: int,
        ctrl_cost_weight: float,
        xml_file: FilePath | None = None,
        forward_reward_weight: float = 1.0,
        exclude_current_positions_from_observation: bool = True,
        **options: Any,
    ) -> None:
        self._weights = numbers(forward_reward_weight=forward_reward_weight, ctrl_cost_weight=ctrl_cost_weight)
        self._skipped = skipped(hidden, exclude_current_positions_from_observation)
        super().__init__(model(file, xml_file, options), num_envs, **options)

    def observe(self, state: Readings) -> Floats:
        return rows(state.qpos[:, self._skipped :], state.qvel)

    def reset_info(self, state: Readings) -> dict[str, ArrayLike]:
        return {"x_position": state.qpos[:, 0]}

    def score(self, before: Readings, state: Readings, actions: NDArray[Any]) -> Outcome:
        velocity = (state.qpos[:, 0] - before.qpos[:, 0]) / np.float32(self.dt)
        terms = {"reward_forward": self._weights[0] * velocity, "reward_ctrl": -self._weights[1] * squares(actions)}
        return Outcome(sum(terms.values()), False, {**terms, "x_velocity": velocity, **self.reset_info(state)})


class HalfCheetah(_Runner):
    """`HalfCheetah-v5`, with its keywords: 6 torques; `qpos` without x, and `qvel`."""

    def __init__(self, num_envs: int = 1, **options: Any) -> None:
        own: dict[str, Any] = {"frame_skip": 5, "ctrl_cost_weight": 0.1, "reset_noise_scale": 0.1} | options
        super().__init__("half_cheetah.xml", num_envs, hidden=1, has_normal_velocities=True, **own)


class Swimmer(_Runner):
    """`Swimmer-v5`, with its keywords: 2 torques; `qpos` without x and y, and `qvel`."""

    camera = Camera(follow=1, distance=6, azimuth=0, elevation=1.1)

    def __init__(self, num_envs: int = 1, **options: Any) -> None:
        own: dict[str, Any] = {"frame_skip": 4, "ctrl_cost_weight": 1e-4, "reset_noise_scale": 0.1} | options
        super().__init__("swimmer.xml", num_envs, hidden=2, has_normal_velocities=False, **own)

    def reset_info(self, state: Readings) -> dict[str, ArrayLike]:
        x, y = state.qpos[:, :2].T
        return {"x_position": x, "y_position": y, "distance_from_origin": np.sqrt(x * x + y * y)}

    def score(self, before: Readings, state: Readings, actions: NDArray[Any]) -> Outcome:
        outcome, sideways = super().score(before, state, actions), state.qpos[:, 1] - before.qpos[:, 1]
        return outcome._replace(info={**(outcome.info or {}), "y_velocity": sideways / np.float32(self.dt)})


class _Biped(_Runner):
    """It also earns a reward for each step in which it is upright, and its observed velocities are clipped."""

    def __init__(
        self,
        file: str,
        num_envs: int,
        *,
        healthy_z_range: tuple[float, float],
        healthy_angle_range: tuple[float, float],
        healthy_reward: float = 1.0,
        terminate_when_unhealthy: bool = True,
        **options: Any,
    ) -> None:
        self._heights = interval("healthy_z_range", healthy_z_range)
        self._angles = interval("healthy_angle_range", healthy_angle_range)
        self._healthy_reward = as_number("healthy_reward", healthy_reward)
        self._may_fall = as_flag("terminate_when_unhealthy", terminate_when_unhealthy)
        own: dict[str, Any] = {"frame_skip": 4, "ctrl_cost_weight": 1e-3, "reset_noise_scale": 5e-3} | options
        super().__init__(file, num_envs, hidden=1, has_normal_velocities=False, **own)

    def observe(self, state: Readings) -> Floats:
        return rows(state.qpos[:, self._skipped :], state.qvel.clip(-10, 10))

    def reset_info(self, state: Readings) -> dict[str, ArrayLike]:
        return {"x_position": state.qpos[:, 0], "z_distance_from_origin": state.qpos[:, 1] - self._rest[1]}

    def _is_healthy(self, state: Readings) -> Flags:
        return _inside(state.qpos[:, 1], self._heights) & _inside(state.qpos[:, 2], self._angles)

    def score(self, before: Readings, state: Readings, actions: NDArray[Any]) -> Outcome:
        (reward, _, info), healthy = super().score(before, state, actions), self._is_healthy(state)
        survival = self._healthy_reward * healthy
        return Outcome(
            np.add(reward, survival), ~healthy & self._may_fall, {**(info or {}), "reward_survive": survival}
        )


def _inside(values: Floats, ends: tuple[float, float]) -> Flags:
    return (values > ends[0]) & (values < ends[1])


class Hopper(_Biped):
    """`Hopper-v5`, with its keywords: 3 torques; `qpos` without x, and `qvel`."""

    def __init__(
        self, num_envs: int = 1, *, healthy_state_range: tuple[float, float] = (-100.0, 100.0), **options: Any
    ) -> None:
        self._states = interval("healthy_state_range", healthy_state_range)
        own: dict[str, Any] = {"healthy_z_range": (0.7, math.inf), "healthy_angle_range": (-0.2, 0.2)} | options
        super().__init__("hopper.xml", num_envs, **own)

    def _is_healthy(self, state: Readings) -> Flags:
        is_bounded: Flags = _inside(rows(state.qpos[:, 2:], state.qvel), self._states).all(axis=1)  # type: ignore[assignment]
        return super()._is_healthy(state) & is_bounded


class Walker2d(_Biped):
    """`Walker2d-v5`, with its keywords: 6 torques; `qpos` without x, and `qvel`."""

    def __init__(self, num_envs: int = 1, **options: Any) -> None:
        own: dict[str, Any] = {"healthy_z_range": (0.8, 2.0), "healthy_angle_range": (-1.0, 1.0)} | options
        super().__init__("walker2d_v5.xml", num_envs, **own)
