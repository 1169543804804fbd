"""Random numbers that do not depend on the rest of the batch."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._arrays import Integers, as_array, as_indices, as_mask
from .._draws import STRIDE, Draw, Keys, fractions, mixed

_Size = int | tuple[int, ...] | None


class Streams:
    """A counter-based generator. A key follows from an environment's seed, its episode and its step in that, the task's
    method that is running, and how often that has drawn for the environment."""

    def __init__(self, elapsed: Integers) -> None:
        self.episodes = np.full(len(elapsed), -1, np.int64)
        self._seeds = np.random.default_rng().integers(2**64, size=len(elapsed), dtype=np.uint64)
        self.episode_keys = self._seeds.copy()
        self._elapsed, self._counts, self._method = elapsed, np.zeros(len(elapsed), np.int64), 0

    def seed(self, envs: Sequence[int], seeds: Sequence[int]) -> None:
        low, high = (np.array([seed >> shift & 2**64 - 1 for seed in seeds], np.uint64) for shift in (0, 64))
        self._seeds[envs], self.episodes[envs] = mixed(low ^ mixed(high + STRIDE)), -1

    def begin(self, envs: Integers) -> None:
        numbers = self.episodes[envs] = self.episodes[envs] + 1
        self.episode_keys[envs] = mixed(self._seeds[envs] + STRIDE * numbers.view(np.uint64))

    def enter(self, method: int) -> None:
        self._method = method
        self._counts.fill(0)

    def keys(self, envs: Integers) -> Keys:
        counts = self._counts[envs] = self._counts[envs] + 1
        counters = (self._elapsed[envs] << 28) + (counts + (self._method << 24))
        return mixed(self.episode_keys[envs] + STRIDE * counters.view(np.uint64))


class Random:
    """Draws a row for each of some environments, which depends only on that environment's seed and history.

    A row has the shape `size`, or by default that of the two parameters. `random[envs]` draws for some of the rows, by
    indices or a mask. Use that where only some need numbers, so that the others' later draws stay as they were.
    """

    def __init__(self, streams: Streams, envs: Integers) -> None:
        self._streams, self._envs = streams, envs

    def __len__(self) -> int:
        return len(self._envs)

    def __getitem__(self, rows: ArrayLike | slice) -> "Random":
        if not isinstance(rows, slice) and as_array("rows", rows).dtype == np.bool_:
            return Random(self._streams, self._envs[as_mask("the mask", rows, len(self._envs))])
        return Random(self._streams, self._envs[as_indices("row", rows, len(self._envs)).reshape(-1)])

    def keys(self) -> Keys:
        """A new key for each row, for a `Draw` or another generator."""
        return self._streams.keys(self._envs)

    @cached_property
    def generators(self) -> list[np.random.Generator]:
        """One for each row, for other distributions. They are slow to make."""
        return [np.random.default_rng(key) for key in self.keys().tolist()]

    def uniform(self, low: ArrayLike = 0.0, high: ArrayLike = 1.0, size: _Size = None) -> NDArray[np.float64]:
        """Rows that are uniform from `low` up to `high`."""
        return np.asarray(np.add(low, np.subtract(high, low) * self._fractions(low, high, size)), np.float64)

    def normal(self, mean: ArrayLike = 0.0, deviation: ArrayLike = 1.0, size: _Size = None) -> NDArray[np.float64]:
        """Rows from a normal distribution with this standard deviation."""
        radii, turns = (self._fractions(mean, deviation, size) for _ in range(2))
        standard = np.sqrt(-2 * np.log(1 - radii)) * np.cos(2 * np.pi * turns)
        return np.asarray(np.add(mean, np.multiply(deviation, standard)), np.float64)

    def device_uniform(self, low: ArrayLike, high: ArrayLike) -> Draw:
        """Like `uniform`, but the device draws it, for the setter that it is given to."""
        return Draw.uniform(low, high, keys=self.keys())

    def device_normal(self, mean: ArrayLike, deviation: ArrayLike) -> Draw:
        """Like `normal`, but the device draws it, for the setter that it is given to."""
        return Draw.normal(mean, deviation, keys=self.keys())

    def _fractions(self, first: ArrayLike, second: ArrayLike, size: _Size) -> NDArray[np.float64]:
        shape = np.broadcast(first, second).shape if size is None else np.broadcast_shapes(size)
        return fractions(self.keys(), shape)


class WholeBatch(Random):
    """It outlasts the calls of a task's methods, so it keeps no generators."""

    @property
    def generators(self) -> list[np.random.Generator]:
        return self[:].generators
