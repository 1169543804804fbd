"""Values that the device draws at random."""

import math
from dataclasses import dataclass, replace
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import Floats, Integers, Shape, as_array, as_count, as_floats, side_by_side

Keys: TypeAlias = NDArray[np.uint64]
STRIDE = np.uint64(0x9E3779B97F4A7C15)
_NONE = np.zeros((), np.float32)


def mixed(keys: Keys) -> Keys:
    """Scrambles each number: the last stage of SplitMix64 (Steele, Lea and Flood, 2014)."""
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))


def fractions(keys: Keys, shape: Shape) -> NDArray[np.float64]:
    """For each key, a row that is uniform from 0 up to 1."""
    bits = mixed(keys[:, None] + STRIDE * np.arange(math.prod(shape), dtype=np.uint64))
    return ((bits >> np.uint64(11)) * 2.0**-53).reshape(len(bits), *shape)


def as_keys(keys: object) -> Keys:
    """A seed, with no axis; or a key for each environment."""
    if isinstance(keys, SupportsIndex) and not np.ndim(keys):  # type: ignore[arg-type]
        return np.array(as_count("keys", keys, 0, 2**64 - 1), np.uint64)
    array = as_array("keys", keys)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise TypeError("keys must be one whole number, or one for each environment")
    return array.astype(np.uint64, copy=False)


@dataclass(frozen=True, eq=False)
class Draw:
    """Random values that the device draws. Setters and `apply_impulse` take one in the place of an array.

        sim.set_parameters(bodies="trunk", mass=Draw.uniform(4, 7, keys=seed))

    Every number gets a draw of its own. `keys` is a seed, from which each environment gets a key by its index, or a key
    for each chosen environment. The same keys give a keyword the same numbers, and another keyword others. Adding an
    array moves the centre, which alone may differ between environments.
    """

    center: Floats
    reach: Floats
    """Of its uniform part, to either side."""
    deviation: Floats
    """Of its normal part."""
    keys: Keys

    __array_ufunc__ = None

    @classmethod
    def uniform(cls, low: ArrayLike, high: ArrayLike, *, keys: ArrayLike) -> "Draw":
        """Uniform from `low` to `high`. A `variant` or a `material_texture` is rounded down, and stays below `high`."""
        ends = as_floats("low", low), as_floats("high", high)
        reach = 0.5 * (ends[1] - ends[0])
        if not (reach >= 0).all():
            raise ValueError(f"low is {ends[0]} and high is {ends[1]}; both must be finite, and in that order")
        return cls(np.asarray(ends[0] + reach), np.asarray(reach), _NONE, as_keys(keys))

    @classmethod
    def normal(cls, mean: ArrayLike, deviation: ArrayLike, *, keys: ArrayLike) -> "Draw":
        """Normal, with this standard deviation. A draw that is out of its value's range freezes its environment."""
        return cls(as_floats("mean", mean), _NONE, as_floats("deviation", deviation), as_keys(keys))

    def __add__(self, offset: ArrayLike) -> "Draw":
        return replace(self, center=np.asarray(self.center + as_floats("what is added to a draw", offset)))

    def __mul__(self, factor: ArrayLike) -> "Draw":
        by = as_floats("what a draw is multiplied by", factor)
        center, reach, deviation = map(np.asarray, (self.center * by, self.reach * abs(by), self.deviation * abs(by)))
        return Draw(center, reach, deviation, self.keys)

    __radd__, __rmul__ = __add__, __mul__

    def __array__(self, *_: object, **__: object) -> Any:
        raise TypeError("a Draw is made on the device, so only a setter of plain numbers can take it")


Values: TypeAlias = Floats | Draw


def center_of(values: Values) -> Floats:
    return values.center if isinstance(values, Draw) else values


def whole_numbers(draw: Draw, envs: Integers, salt: np.uint64) -> tuple[Floats, Floats, Floats]:
    """Rounds a fitted uniform draw down: the lowest that it can give, the highest, and a row for each environment.

    The device draws only real numbers, so these come from the host.
    """
    keys = draw.keys if draw.keys.ndim else mixed(draw.keys.reshape(1)) + STRIDE * envs.astype(np.uint64)
    low, high = draw.center - draw.reach, draw.center + draw.reach
    lowest = np.floor(low)
    highest = np.maximum(np.ceil(high) - 1, lowest)
    drawn = np.floor(low + (high - low) * fractions(mixed(keys ^ salt), draw.reach.shape))
    return lowest, highest, np.minimum(drawn, highest).astype(np.float32)


def one_by_one(values: Values) -> Values:
    """With a last axis of length 1."""
    if isinstance(values, Draw):
        return Draw(values.center[..., None], values.reach[..., None], values.deviation[..., None], values.keys)
    return values[..., None]


def joined(*parts: Values) -> Values:
    """Like `side_by_side`, for values that have been fitted to their items."""
    center, draws = side_by_side(*map(center_of, parts)), [part for part in parts if isinstance(part, Draw)]
    if not draws:
        return center
    lead, end = draws[0].reach.shape[:-1], 0
    spreads = np.zeros((2, *lead, center.shape[-1]), np.float32)
    for part in parts:
        start, end = end, end + center_of(part).shape[-1]
        if isinstance(part, Draw):
            spreads[0, ..., start:end], spreads[1, ..., start:end] = part.reach, part.deviation
    keys = draws[0].keys
    for other in draws[1:]:
        if other.keys.ndim != keys.ndim:
            raise ValueError("the draws for one body's state must all have a seed, or all have a key for each row")
        keys = (mixed(keys.reshape(-1)) ^ other.keys).reshape(keys.shape)
    return Draw(center, spreads[0], spreads[1], keys)


def taken(values: Values, center: Floats, columns: NDArray[np.int64]) -> Values:
    """A part of fitted rows, with this centre. It has their noise in these columns."""
    if not isinstance(values, Draw):
        return center
    # Each part is a job of its own, whose counter starts anew.
    salt = np.uint64(int(columns.flat[0]) + 1 if columns.size else 0) << np.uint64(40)
    return Draw(center, values.reach[columns], values.deviation[columns], np.asarray(values.keys ^ salt))
