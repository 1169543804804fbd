"""Moves each environment to ground that suits it."""

import numpy as np
from numpy.typing import ArrayLike

from .._arrays import Floats, Integers, as_count, as_floats, shaped
from ._random import Random


class Curriculum:
    """Each environment's level and kind of ground, after Rudin et al. (2021).

    `origins` is what `Terrain.add_to` returns. An environment begins at one of the `first_levels`. One that passes the
    last level goes to a random one, so that it does not forget the others.
    """

    def __init__(self, origins: ArrayLike, num_envs: int, first_levels: int = 1) -> None:
        self.origins = as_floats("origins", origins)
        if self.origins.ndim != 3 or self.origins.shape[2] != 3 or not self.origins.size:
            raise ValueError(f"origins has shape {self.origins.shape}; it must be (levels, kinds, 3)")
        self._first_levels = as_count("first_levels", first_levels, 1, len(self.origins))
        self.levels, self.kinds = np.zeros((2, as_count("num_envs", num_envs, 1)), np.int64)

    def place(
        self, envs: Integers, random: Random, *, is_new: ArrayLike, has_passed: ArrayLike, has_failed: ArrayLike
    ) -> Floats:
        """For a task's `start`: moves environments up or down by their last episodes, and returns their origins."""
        flags = {"is_new": is_new, "has_passed": has_passed, "has_failed": has_failed}
        new, passed, failed = (shaped(name, flag, np.shape(flag) and (len(envs),)) != 0 for name, flag in flags.items())
        if len(random) != len(envs):
            raise ValueError(f"random has {len(random)} rows; it must have one for each of envs, as random[envs] has")
        first, anywhere, kinds = random.uniform(0, (self._first_levels, *self.origins.shape[:2])).astype(np.int64).T
        moved = np.maximum(self.levels[envs] + passed - (failed & ~passed), 0)
        self.levels[envs] = np.where(new, first, np.where(moved < len(self.origins), moved, anywhere))
        self.kinds[envs] = np.where(new, kinds, self.kinds[envs])
        return self.origins[self.levels[envs], self.kinds[envs]]
