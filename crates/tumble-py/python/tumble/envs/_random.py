"""Random numbers that do not depend on the rest of the batch."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Random:
    """Draws a row for each environment that starts an episode, from that environment's own generator.

    A row has the shape `size`, or by default that of the two parameters.
    """

    def __init__(self, generators: Sequence[np.random.Generator]) -> None:
        self.generators = generators
        """One for each row, for other distributions."""

    def uniform(
        self, low: ArrayLike = 0.0, high: ArrayLike = 1.0, size: int | tuple[int, ...] | None = None
    ) -> NDArray[np.float64]:
        """Rows that are uniform from `low` up to `high`."""
        return self._draw(np.random.Generator.random, low, np.subtract(high, low), size)

    def normal(
        self, mean: ArrayLike = 0.0, deviation: ArrayLike = 1.0, size: int | tuple[int, ...] | None = None
    ) -> NDArray[np.float64]:
        """Rows from a normal distribution with this standard deviation."""
        return self._draw(np.random.Generator.standard_normal, mean, deviation, size)

    def _draw(
        self, draw: Callable[..., object], offset: ArrayLike, scale: ArrayLike, size: int | tuple[int, ...] | None
    ) -> NDArray[np.float64]:
        shape = np.broadcast(offset, scale).shape if size is None else size
        rows = np.array([draw(generator, shape) for generator in self.generators], np.float64)
        return np.asarray(np.add(offset, np.multiply(scale, rows)), np.float64)
