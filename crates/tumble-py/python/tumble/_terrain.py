"""Ground for legged robots: patches of several kinds, in levels from easy to hard."""

from collections.abc import Callable, Sequence
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from ._arguments import as_list, as_number, as_word
from ._arrays import Floats, as_count
from ._keys import ColliderKeys
from ._rotations import rotate
from ._scene import Scene, as_scene

_Grid = NDArray[np.float64]
_MOST_POINTS = 2**24
# In metres: half the side of the level platform in the middle of each patch, a stair's tread, and a box's side.
_PLATFORM, _TREAD, _BOX = 1.0, 0.3, 0.6


class Terrain:
    """A height field of square patches, with a row for each level and a column for each kind.

    The kinds are `flat`, `noise`, `boxes`, `slope` and `stairs`, and `pit_slope` and `pit_stairs`, which lead up from
    their middle where the others lead down. Each patch has a level platform of 2 m in its middle, and meets its
    neighbours at height 0. The last level has the gradient `slope`, stairs and boxes up to `step` high, and bumps of
    `roughness` to either side. Level n has (n + 1) / levels of those. Lengths are in metres. A step rises over one
    `cell`, and a level `border` lies around it all.
    """

    KINDS = ("flat", "noise", "boxes", "slope", "pit_slope", "stairs", "pit_stairs")

    def __init__(
        self,
        levels: int = 8,
        kinds: Sequence[str] = KINDS[1:],
        *,
        patch: float = 8.0,
        cell: float = 0.1,
        border: float = 8.0,
        slope: float = 0.4,
        step: float = 0.15,
        roughness: float = 0.05,
        seed: int = 0,
    ) -> None:
        self.levels = as_count("levels", levels, 1)
        self.kinds = tuple(as_word("each of kinds", kind, self.KINDS) for kind in as_list("kinds", kinds, "a list"))
        if not self.kinds:
            raise ValueError("kinds is empty; it needs at least one")
        sizes = {"border": (border, 0.0), "slope": (slope, 0), "step": (step, 0), "roughness": (roughness, 0)}
        for name, (value, least) in (sizes | {"cell": (cell, 1e-3), "patch": (patch, 4 * _PLATFORM)}).items():
            if not least <= as_number(name, value) <= 1e6:
                raise ValueError(f"{name} is {value}; it must be from {least} to 1e6")
        if cell > _TREAD:
            raise ValueError(f"cell is {cell}; it must be at most {_TREAD}, the depth of a stair")
        cells, rim = round(patch / cell), round(border / cell)
        self.cell, self.patch = float(cell), cells * float(cell)
        shape = self.levels * cells + 2 * rim + 1, len(self.kinds) * cells + 2 * rim + 1
        if shape[0] * shape[1] > _MOST_POINTS:
            raise ValueError(f"the terrain has {shape[0]} x {shape[1]} points; it may have at most {_MOST_POINTS}")
        self.heights = np.zeros(shape, np.float32)
        """As `[row, column]`. Columns run along X, and levels from row to row."""
        self._middles = np.zeros((self.levels, len(self.kinds), 3), np.float32)
        entropy = as_count("seed", seed, 0, 2**128)
        for level, column in np.ndindex(self.levels, len(self.kinds)):
            random, share = np.random.default_rng([entropy, level, column]), (level + 1) / self.levels
            own = self._patch(self.kinds[column], cells, random, share * np.array([slope, step, roughness]))
            top, left = rim + level * cells, rim + column * cells
            self.heights[top : top + cells + 1, left : left + cells + 1] = own
            x, z = (
                (start + cells / 2 - (count - 1) / 2) * self.cell
                for start, count in zip((left, top), shape[::-1], strict=True)
            )
            self._middles[level, column] = x, own[cells // 2, cells // 2], z

    def _patch(self, kind: str, cells: int, random: np.random.Generator, sizes: _Grid) -> _Grid:
        slope, step, roughness = sizes
        along = np.arange(cells + 1) * self.cell
        from_ends = np.minimum(along, along[::-1])
        inward, rise = np.minimum.outer(from_ends, from_ends), self.patch / 2 - _PLATFORM

        def blocks(side: float, low: float, high: float) -> _Grid:
            places = (along / side + 1e-6).astype(int)
            heights = random.uniform(low, high, (places[-1] + 1,) * 2)[places[:, None], places]
            return np.asarray(heights * ((inward > 0) & (inward < rise - 1e-6)))

        makers: dict[str, Callable[[], _Grid]] = {
            "flat": lambda: 0 * inward,
            "noise": lambda: blocks(self.cell, -roughness, roughness),
            "boxes": lambda: blocks(_BOX, 0, step),
            "slope": lambda: slope * np.minimum(inward, rise),
            "stairs": lambda: step * np.floor(np.minimum(inward, rise) / _TREAD + 1e-6),
        }
        return (-1 if kind.startswith("pit_") else 1) * makers[kind.removeprefix("pit_")]()

    def add_to(self, scene: Scene, **keys: Unpack[ColliderKeys]) -> Floats:
        """Adds it to the world with the scene's `up`, and returns each platform's middle as `[level, kind, xyz]`.

        The keys are a collider's, such as `name` and `friction`. It is centred on `position`.
        """
        up = as_scene("scene", scene).up
        # The shortest turn from Y to up; from Y to its opposite, half a turn about X.
        turn = np.array([*np.cross((0, 1, 0), up), 1 + up[1]] if up[1] > -1 else [1, 0, 0, 0], np.float32)
        turn /= np.linalg.norm(turn)
        size = [(count - 1) * self.cell for count in self.heights.shape[::-1]]
        own: dict[str, Any] = {"heights": self.heights, "size": size, "rotation": turn}
        for key in own.keys() & keys.keys():
            raise TypeError(f"a terrain has its own {key}")
        scene.add_collider("height_field", **own, **keys)
        position: Any = keys.get("position")
        return np.asarray(rotate(turn, self._middles) + (0 if position is None else position), np.float32)
