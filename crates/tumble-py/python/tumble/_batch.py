"""Which environments and items a call is about, and values shaped to fit them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Flags, Floats, Integers, Shape, as_array, as_floats, as_indices, as_mask
from ._draws import Draw, Keys, Values
from ._layout import Layout, Named
from ._libraries import Exporter
from ._names import Picked
from ._scene import Scene

Envs: TypeAlias = SupportsIndex | slice | ArrayLike | None
Mask: TypeAlias = ArrayLike | None
Address: TypeAlias = tuple[list[int] | None, int, list[int] | None]


@dataclass(frozen=True)
class Group:
    """The environments that were made from one scene, and how they run."""

    envs: range
    scene: Scene
    """A copy, with the items that have been added since."""
    schedule: str
    plan: str
    friction_model: str
    contact_capacity: int
    substeps: int
    particle_substeps: int


class Chosen(NamedTuple):
    """Some environments, in the order of their rows."""

    indices: Integers
    is_all: bool
    mask: Flags | None

    @property
    def listed(self) -> list[int] | None:
        return None if self.is_all else self.indices.tolist()

    def fit(self, name: str, value: object, items: Shape, each: Shape) -> Floats:
        """Broadcasts a value to `(*items, *each)`, after an axis of environments if it has one.

        With a mask, that axis may cover every environment, or only the chosen ones.
        """
        given = array = as_floats(name, value)
        row = (*items, *each)
        has_rows = array.ndim > len(row)
        if has_rows and self.mask is not None and len(array) == len(self.mask):
            array = array[self.mask]
        if array.shape == (len(self.indices), *row):
            return array
        try:
            if array.ndim == 0 or array.shape[array.ndim - len(each) :] == each:
                return np.broadcast_to(array, (len(self.indices), *row) if has_rows else row)
        except ValueError:
            pass
        wanted = (len(self.indices if self.mask is None else self.mask), *row)
        raise ValueError(f"{name} has shape {given.shape}; it must be {wanted}, or {row} for every environment alike")

    def fit_draw(self, name: str, value: object, items: Shape, each: Shape) -> Values:
        """Like `fit`, but it takes a `Draw` too."""
        if not isinstance(value, Draw):
            return self.fit(name, value, items, each)
        center, spreads = value.center, np.empty((2, *items, *each), np.float32)
        try:
            spreads[0], spreads[1] = value.reach, value.deviation
        except ValueError:
            given = np.broadcast_shapes(value.reach.shape, value.deviation.shape)
            raise ValueError(f"{name} has a spread of shape {given}; it must be {(*items, *each)}") from None
        return Draw(self.fit(name, center, items, each), spreads[0], spreads[1], self.fit_keys(value.keys))

    def fit_keys(self, keys: Keys) -> Keys:
        if keys.ndim and self.mask is not None and len(keys) == len(self.mask):
            return keys[self.mask]
        if keys.ndim and len(keys) != len(self.indices):
            raise ValueError(f"there are {len(keys)} keys; there must be one seed, or {len(self.indices)} keys")
        return keys


def native_keys(keys: Keys) -> int | bytes:
    return keys.tobytes() if keys.ndim else int(keys)


class Target(NamedTuple):
    """Some environments. If they are of several groups, the group is -1, and each part has its rows and its own."""

    envs: Chosen
    group: int
    layout: Layout
    parts: "tuple[tuple[Integers, Target], ...]" = ()

    def gathered(self, ask: "Callable[[Target], dict[str, NDArray[Any]]]") -> dict[str, NDArray[Any]]:
        """Asks each group for arrays with a row for each environment."""
        if not self.parts:
            return ask(self)
        answers, order = [ask(part) for _, part in self.parts], np.argsort(np.hstack([own[0] for own in self.parts]))
        return {name: np.concatenate([own[name] for own in answers])[order] for name in answers[0]}

    def at(self, items: Picked | None = None) -> Address:
        if self.parts:
            raise ValueError("the environments are of several scenes; choose one group's, as in groups[0].envs")
        return self.envs.listed, self.group, None if items is None else items.places

    def arrange(self, column: NDArray[Any], items: Shape) -> NDArray[Any]:
        return column.reshape(len(self.envs.indices), *items, *column.shape[1:])


class Batch(Named):
    """The part of `Simulation` that its other parts share."""

    _export = Exporter()

    def _adopt(self, native: _native.Simulation) -> None:
        self._sim = native
        self._ranges = [range(group["start"], group["stop"]) for group in native.groups()]
        self._relearn()

    def _relearn(self) -> None:
        self._layouts = [Layout(scene) for scene in self._sim.scenes()]
        self._shared_layouts: dict[tuple[int, ...], Layout] = {}

    @property
    def _layout(self) -> Layout:
        if len(self._layouts) > 1:
            raise ValueError("the simulation has several scenes; ask groups[i].scene")
        return self._layouts[0]

    @property
    def num_envs(self) -> int:
        """The environments of all groups together."""
        return self._ranges[-1].stop

    @property
    def groups(self) -> tuple[Group, ...]:
        """One for each scene that the simulation was made from."""
        return tuple(
            Group(range(report.pop("start"), report.pop("stop")), Scene._of(scene), **report)
            for report, scene in zip(self._sim.groups(), self._sim.scenes(), strict=True)
        )

    def _choose(self, envs: Envs, mask: Mask = None) -> Chosen:
        if envs is not None and mask is not None:
            raise TypeError("give envs or mask, not both")
        if envs is not None and not isinstance(envs, slice) and as_array("envs", envs).dtype == np.bool_:
            envs, mask = None, as_array("envs", envs)
        if mask is not None:
            flags = as_mask("mask", mask, self.num_envs)
            return Chosen(np.flatnonzero(flags), bool(flags.all()), flags)
        if envs is None:
            return Chosen(np.arange(self.num_envs), True, None)
        return Chosen(as_indices("environment", envs, self.num_envs).reshape(-1), False, None)

    def _target(self, envs: Envs, mask: Mask = None) -> Target:
        chosen, group = self._choose(envs, mask), 0
        if len(self._ranges) > 1 and chosen.indices.size:
            group = next(index for index, run in enumerate(self._ranges) if chosen.indices.min() < run.stop)
            if chosen.indices.max() >= self._ranges[group].stop:
                return self._spanning(chosen)
        return Target(chosen, group, self._layouts[group])

    def _spanning(self, chosen: Chosen) -> Target:
        owners = np.searchsorted([run.stop for run in self._ranges], chosen.indices, "right")
        groups, parts = tuple(np.unique(owners).tolist()), []
        for group in groups:
            rows = np.flatnonzero(owners == group)
            parts.append((rows, Target(Chosen(chosen.indices[rows], False, None), group, self._layouts[group])))
        if groups not in self._shared_layouts:
            self._shared_layouts[groups] = Layout.shared_by([self._layouts[group] for group in groups])
        return Target(chosen, -1, self._shared_layouts[groups], tuple(parts))
