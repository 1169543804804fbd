"""Several writes that are made, or refused, as one."""

import zlib
from collections.abc import Mapping
from typing import Any, cast

import numpy as np

from . import _native
from ._arguments import as_mapping
from ._arrays import Floats, Shape, as_array, as_floats, side_by_side
from ._draws import Draw, Values, center_of, joined, whole_numbers
from ._names import Picked, hint
from ._state import KINDS
from ._target import Address, Arrays, Target, native_keys
from ._values import CONTROLS, PARAMETERS, STATES

# The keyword that chooses each kind of item.
_CHOOSERS = {
    "body": "bodies",
    "collider": "colliders",
    "contact_pair": "contact_pairs",
    "joint": "joints",
    "axis": "joints",
    "actuator": None,
    "effector": "effectors",
    "material": "materials",
    "light": "lights",
    "camera": "cameras",
    "particle": "particles",
    "particles": "particles",
    "particle_system": "particle_systems",
    "environment": None,
}

# The keywords that stand for no single call, each with the kind of its items and the shape of a value.
_COMPOSED = {"rotation": ("body", "[4]"), "qpos": ("environment", "[nq]"), "qvel": ("environment", "[nv]")}

_SETTERS = {"set_controls": CONTROLS, "set_parameters": PARAMETERS, "set_state": STATES}


def described(calls: Mapping[str, str]) -> dict[str, str]:
    """For each kind of item, the keywords for it, with the shape of one item's value."""
    words: dict[str, list[str]] = {}
    for name, call in calls.items():
        kind, each = _native.WRITES[call] if call else _COMPOSED[name]
        fields = _native.RECORDS.get(call)
        value = f" (a dict with some of {', '.join(fields)})" if fields else f"{each or ''}".replace(" ", "")
        chooser = f", of those in {_CHOOSERS[kind]}=" if _CHOOSERS[kind] else ""
        noun = "particle set" if kind == "particles" else kind.replace("_", " ")
        words.setdefault(f"For each {noun}{chooser}", []).append(name + value)
    return {heading: ", ".join(names) for heading, names in words.items()}


def given(values: Mapping[str, object], known: Mapping[str, str]) -> dict[str, object]:
    """The values that are not None, in the order of the known keywords."""
    for name in values.keys() - known.keys():
        raise TypeError(f"there is no keyword {name!r}; {hint(name, known)}")
    return {name: values[name] for name in known if values.get(name) is not None}


class Writes:
    def __init__(self, target: Target, **choices: object) -> None:
        self.target = target
        self._choices: dict[str | None, Any] = {name: choice for name, choice in choices.items()}
        self._unused = {name for name, choice in choices.items() if choice is not None}
        self._calls: list[tuple[str, Address, Floats, _native.Noise | None]] = []

    def pick(self, kind: str) -> Picked:
        chooser, target = _CHOOSERS[kind], self.target
        self._unused -= {chooser}
        choice = self._choices.get(chooser)
        return target.pick_particles(choice) if kind == "particle" else target.pick(kind, choice)

    def fit(self, name: str, value: object, items: Picked, each: Shape = ()) -> Values:
        return self.target.envs.fit_draw(name, value, items.shape, each)

    def put(self, call: str, items: Picked, values: Values) -> None:
        target, row_axes = self.target, len(items.shape) + len(_native.WRITES[call][1])
        for part in target.parts or [target]:
            noise, own = None, target.share(part, center_of(values), row_axes)
            if isinstance(values, Draw):
                keys = target.share(part, values.keys, 0) ^ _salt(call)
                noise = values.reach.ravel().tolist(), values.deviation.ravel().tolist(), native_keys(keys)
            if own.size:
                self._calls.append((call, part.at(items), np.ascontiguousarray(own).reshape(-1), noise))

    def check_reach(self, name: str, value: object, kind: str, items: Picked) -> None:
        """An empty list is a fair outcome of a test in a control loop, though not of a choice of what to randomise."""
        if items.shape != (0,):
            return
        noun = kind.replace("_", " ")
        if items.places is None and (name in PARAMETERS or isinstance(value, Draw) or as_array(name, value).size):
            raise ValueError(f"{name} reaches nothing: the scene has no {noun}")
        if name in PARAMETERS:
            raise ValueError(f"{name} reaches nothing: {_CHOOSERS[kind]} is empty")

    def add(self, call: str, name: str, value: object) -> None:
        kind, each = _native.WRITES[call]
        items = self.pick(kind)
        self.check_reach(name, value, kind, items)
        if name in ("variant", "material_texture"):
            value = self._choice(call, name, value, items)
        if call == "set_half_extents" and self.target.layout.planar and _shape(name, value)[-1:] != (3,):
            self.put(call, items, joined(self.fit(name, value, items, (2,)), np.zeros(1, np.float32)))
        elif call in _native.RECORDS:
            self.put(call, items, self._record(call, name, value, items))
        else:
            self.put(call, items, self.fit(name, _kinds(value) if name == "kind" else value, items, tuple(each)))

    def given(self, values: Mapping[str, object], calls: Mapping[str, str]) -> dict[str, object]:
        """Like the function, but its error also knows the other setters, and the keywords that choose items."""
        for name in values.keys() - calls.keys():
            for setter, keywords in _SETTERS.items():
                if name in keywords:
                    raise TypeError(f"there is no keyword {name!r}; it belongs to {setter}")
            if (chooser := _CHOOSERS.get(name)) in self._choices:
                raise TypeError(f"there is no keyword {name!r}; did you mean {chooser!r}?")
        return given(values, calls)

    def add_all(self, values: Mapping[str, object], calls: Mapping[str, str]) -> None:
        for name, value in self.given(values, calls).items():
            self.add(calls[name], name, value)

    def _choice(self, call: str, name: str, value: object, items: Picked) -> object:
        if name == "material_texture" and isinstance(value, str):
            places = np.empty((len(self.target.envs.indices), *items.shape), np.int32)
            found = self.target.each(lambda part: part.layout.names["texture"]._one(value))
            for part in self.target.parts or [self.target]:
                places[part.rows] = found[part.group]
            return places
        if not isinstance(value, Draw):
            return _whole(name, value)
        draw = cast(Draw, self.fit(name, value, items))
        if draw.deviation.any():
            raise ValueError(f"{name} is drawn from a normal distribution; it must be uniform")
        lowest, highest, drawn = whole_numbers(draw, self.target.envs.indices, _salt(call))
        _whole(name, lowest)
        # Only the engine knows how many there are. It is given the highest first, so that luck cannot hide a bad range.
        self.put(call, items, _whole(name, highest))
        return drawn

    def _record(self, call: str, name: str, value: object, items: Picked) -> Floats:
        """What a record leaves out is as the scene has it."""
        described = _native.RECORDS[call]
        if not isinstance(value, Mapping) and "enabled" not in described:
            raise TypeError(f"{name} must be a dict with some of {', '.join(described)}")
        fields = given(
            as_mapping(name, value) if isinstance(value, Mapping) else {"enabled": value}, dict.fromkeys(described, "")
        )

        def defaults(part: Target) -> Arrays:
            places, arrays = items.places_in(part.group), {}
            shape = (len(part.envs.indices), *items.shape) if self.target.parts else items.shape
            for field, numbers in part.layout.records[call].items():
                own = np.array(numbers)
                if len(own) > 1 and places is not None:
                    own = own[places]
                arrays[field] = np.broadcast_to(own[0] if len(own) == 1 else own, shape)
            return arrays

        whole, fit = self.target.gathered(defaults) | fields, self.target.envs.fit
        return side_by_side(*(fit(f"{name}: {field}", own, items.shape, ())[..., None] for field, own in whole.items()))

    def make(self, sim: _native.Simulation) -> None:
        for chooser in self._unused:
            raise TypeError(f"{chooser} is given, but none of the values is for {chooser}")
        if self._calls and self.target.envs.indices.size:
            sim.write(self._calls)


def _salt(call: str) -> np.uint64:
    """One key must not give two kinds of value the same numbers."""
    return np.uint64(zlib.crc32(call.encode()) << 32)


def _whole(name: str, value: object) -> Floats:
    numbers = as_floats(name, value)
    for number in numbers[~(numbers >= 0) | (numbers != np.floor(numbers))][:1]:
        raise ValueError(f"{name} is {number:g}; it must be a whole number from 0")
    return numbers


def _shape(name: str, value: object) -> Shape:
    return (value.center if isinstance(value, Draw) else as_floats(name, value)).shape


def _kinds(value: object) -> Floats:
    words = as_array("kind", value)
    for word in (word for word in words.reshape(-1).tolist() if word not in KINDS):
        raise ValueError(f"kind is {word!r}; it must be one of {', '.join(KINDS)}")
    return np.asarray((words[..., None] == np.array(KINDS)).argmax(axis=-1), np.float32)
