"""Which environments and items a call is about, values shaped to fit them, and answers joined from their groups."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._arguments import lasting
from ._arrays import Flags, Floats, Integers, Shape, as_floats
from ._draws import Draw, Keys, Values
from ._layout import Layout, SomeParticles
from ._names import Items, Picked
from ._shared import check_alike, check_names

Address: TypeAlias = tuple[list[int] | None, int, list[int] | None]
Arrays: TypeAlias = dict[str, NDArray[Any]]
_T = TypeVar("_T")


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
    """Some environments. If they are of several groups, the group is -1, and there is a part for each."""

    envs: Chosen
    group: int
    layout: Layout
    parts: "tuple[Target, ...]" = ()
    rows: Integers | slice = slice(None)
    """Where a part's environments are among those of the whole."""

    def each(self, ask: "Callable[[Target], _T]") -> dict[int, _T]:
        """What each group answers. If there are several, an error names the one that it comes from."""
        if not self.parts:
            return {self.group: ask(self)}
        answers = {}
        for part in self.parts:
            try:
                answers[part.group] = ask(part)
            except (KeyError, IndexError, ValueError) as cause:
                cause.args = (f"group {part.group}: {cause.args[0]}",)
                raise
        return answers

    def share(self, part: "Target", values: NDArray[Any], row_axes: int) -> NDArray[Any]:
        """A part's rows of fitted values. Those with only the axes of one row are for every environment."""
        return values[part.rows] if self.parts and values.ndim > row_axes else values

    def stacked(self, answers: Mapping[int, Arrays]) -> Arrays:
        """Joins the groups' arrays, which have a row for each environment."""
        if not self.parts:
            return answers[self.group]
        for name in answers[self.parts[0].group]:
            check_alike(f"the shape of {name!r}", {group: own[name].shape[1:] for group, own in answers.items()})
        return _in_order(answers, [part.rows for part in self.parts])

    def gathered(self, ask: "Callable[[Target], Arrays]") -> Arrays:
        """Asks each group for arrays with a row for each environment."""
        return self.stacked(self.each(ask))

    def listed(self, ask: "Callable[[Target], Arrays]") -> Arrays:
        """Asks each group for a list with a column `env`."""
        answers, rows = self.each(ask), []
        for part in self.parts:
            envs = part.envs.indices
            # An environment that is chosen twice has its entries twice.
            counts = np.bincount(answers[part.group]["env"], minlength=envs.max() + 1)[envs] // np.bincount(envs)[envs]
            rows.append(np.arange(len(self.envs.indices))[part.rows].repeat(counts))
        return _in_order(answers, rows) if self.parts else answers[self.group]

    def pick(self, kind: str, items: Items) -> Picked:
        """Each group looks the items up in its own scene."""
        if not self.parts or kind == "environment":
            return self.layout.pick(kind, items)
        items = lasting(items)
        picks = self.each(lambda part: part.layout.pick(kind, items))
        names = self.each(lambda part: part.layout.names[kind])
        noun = names[self.parts[0].group]._kind
        if len({own.shape for own in picks.values()}) > 1:
            check_names(noun, {group: [own[at] for at in own.indices(items)] for group, own in names.items()})
        return _of_groups(noun, picks)

    def pick_particles(self, particles: SomeParticles) -> Picked:
        if not self.parts:
            return self.layout.pick_particles(particles)
        picks = self.each(lambda part: part.layout.pick_particles(particles))
        return _of_groups("their particles" if particles is None else f"the particles {particles!r}", picks)

    def at(self, items: Picked | None = None) -> Address:
        return self.envs.listed, self.group, None if items is None else items.places_in(self.group)

    def arrange(self, column: NDArray[Any], items: Shape) -> NDArray[Any]:
        return column.reshape(len(self.envs.indices), *items, *column.shape[1:])


def _of_groups(noun: str, picks: Mapping[int, Picked]) -> Picked:
    check_alike(f"the shape of {noun}", {group: own.shape for group, own in picks.items()})
    return next(iter(picks.values()))._replace(by_group={group: own.places for group, own in picks.items()})


def _in_order(answers: Mapping[int, Arrays], rows: list[Any]) -> Arrays:
    order, tables = np.argsort(np.concatenate(rows), kind="stable"), list(answers.values())
    return {name: np.concatenate([own[name] for own in tables])[order] for name in tables[0]}
