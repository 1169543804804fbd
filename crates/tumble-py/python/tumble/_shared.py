"""What the scenes of several groups have alike, and errors that say where they differ."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np

from ._layout import Layout
from ._names import Names

# For the parts of a layout whose own names would mean nothing to a user.
_TOPICS = {
    "coordinates": "what the entries of qpos and qvel stand for",
    "sensor_columns": "their sensors' widths",
    "site_bodies": "their sites' bodies",
    "site_poses": "their sites' poses",
}


def first_to_differ(values: Mapping[int, Any]) -> tuple[int, int] | None:
    """The first group, and the first whose value is another."""
    (first, value), *rest = values.items()
    for group, own in rest:
        if not (np.array_equal(own, value) if isinstance(value, np.ndarray) else own == value):
            return first, group
    return None


def disagreement(groups: tuple[int, int], topic: str) -> ValueError:
    one, other = groups
    return ValueError(
        f"groups {one} and {other} differ in {topic}; "
        f"take one at a time, as with envs=sim.groups[{one}].envs or from sim.groups[{one}].scene"
    )


def check_alike(topic: str, values: Mapping[int, object]) -> None:
    if groups := first_to_differ(values):
        raise disagreement(groups, f"{topic}: {values[groups[0]]} against {values[groups[1]]}")


def check_names(topic: str, names: Mapping[int, Sequence[str]]) -> None:
    if groups := first_to_differ(names):
        pairs = enumerate(zip_longest(*(map(repr, names[group]) for group in groups), fillvalue="none"))
        place, (one, other) = next((place, pair) for place, pair in pairs if pair[0] != pair[1])
        raise disagreement(groups, f"{topic} {place}: {one} against {other}")


class _AgreedNames(dict[str, Names]):
    def __init__(self, layouts: Mapping[int, Layout]) -> None:
        self._layouts = layouts

    def __missing__(self, kind: str) -> Names:
        names = {group: layout.names[kind] for group, layout in self._layouts.items()}
        first = next(iter(names.values()))
        check_names(first._kind, names)
        return self.setdefault(kind, first)


class SharedLayout(Layout):
    """Each part is compared when it is first asked for, and refused unless all the groups have it alike."""

    def __init__(self, layouts: Mapping[int, Layout]) -> None:
        self._layouts, self.names = layouts, _AgreedNames(layouts)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        values = {group: getattr(layout, name) for group, layout in self._layouts.items()}
        if groups := first_to_differ(values):
            raise disagreement(groups, _TOPICS.get(name, name))
        return self.__dict__.setdefault(name, next(iter(values.values())))
