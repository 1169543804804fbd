"""A task as one ordinary environment, for `gymnasium.make`."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import ArrayLike

from .._arrays import shaped
from .._libraries import Exporter
from ._task import Task
from ._vector import Info, Observations, row_of


def _first(info: Info) -> Info:
    return {name: values[0] for name, values in info.items() if f"_{name}" in info}


class Single(gymnasium.Env[Observations, Any]):
    def __init__(self, task: Task) -> None:
        self.task, self.render_mode = task, task.render_mode
        self.metadata = {name: value for name, value in task.metadata.items() if name != "autoreset_mode"}
        self.observation_space, self.action_space = task.single_observation_space, task.single_action_space
        task.metadata["autoreset_mode"] = AutoresetMode.DISABLED
        self._export, task._export = task._export, Exporter()

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Observations, Info]:
        super().reset(seed=seed)
        observations, info = self.task.reset(seed=seed, options=options)
        return self._export(row_of(observations, 0)), self._export(_first(info))

    def step(self, action: ArrayLike) -> tuple[Observations, float, bool, bool, Info]:
        # As in Gymnasium's own environments, an episode that has ended may be stepped on.
        self.task._ended[:] = False
        actions = shaped("action", action, self.action_space.shape or ())[np.newaxis]
        observations, rewards, terminated, truncated, info = self.task.step(actions)
        observation, own = self._export((row_of(observations, 0), _first(info)))
        return observation, float(rewards[0]), bool(terminated[0]), bool(truncated[0]), own

    def render(self) -> Any:
        frames = self.task.render()
        return frames[0] if frames else None

    def close(self) -> None:
        self.task.close()
