"""Gathers declared readings."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arguments import as_instance, as_mapping
from ._arrays import Floats, Integers, Shape
from ._batch import Envs, Mask
from ._draws import Keys, as_keys
from ._libraries import exported
from ._names import hint
from ._observing import Observing
from ._state import State
from ._target import Arrays, Target, native_keys
from .read import Reading


class Readings(Mapping[str, Floats]):
    """What a readout has gathered, as arrays that no later call touches. Each is an item and an attribute."""

    envs: Integers
    """The environment of each row."""
    faults: dict[int, str]
    """Why environments are frozen, by their indices."""

    def __init__(self, arrays: dict[str, Floats], envs: Integers, faults: dict[int, str]) -> None:
        self.__dict__.update(arrays, _arrays=arrays, _state=None, envs=envs, faults=faults)

    _arrays: dict[str, Floats]
    _state: State | None

    def __getitem__(self, name: str) -> Floats:
        if name not in self._arrays:
            raise KeyError(f"there is no reading {name!r}; {hint(name, self._arrays)}")
        return self._arrays[name]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if self._state is not None:
            return getattr(self._state, name)
        raise AttributeError(f"there is no reading {name!r}; {hint(name, self._arrays)}")

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    def __repr__(self) -> str:
        return f"<tumble.Readings of {len(self.envs)} environments: {', '.join(self._arrays)}>"

    def _with_rows(self, other: "Readings") -> "Readings":
        """These, which are of every environment, with newer rows for some."""
        arrays = {name: array.copy() for name, array in self._arrays.items()}
        for name, array in arrays.items():
            array[other.envs] = other[name]
        faults = {env: cause for env, cause in self.faults.items() if env not in other.envs}
        return Readings(arrays, self.envs, faults | other.faults)


class _Declared:
    """The readings of one group."""

    def __init__(self, sim: _native.Simulation, readings: Mapping[str, Reading], target: Target) -> None:
        parts: list[_native.Part] = []
        resolved = {}
        for name, reading in readings.items():
            resolved[name] = len(parts), reading._resolve(target.layout)
            parts += [(own, *reading._spreads, reading._factor, reading._bounds) for own in resolved[name][1].sources]
            try:
                sim.readout(target.at(), parts[resolved[name][0] :])
            except ValueError as cause:
                raise ValueError(f"the reading {name!r}: {str(cause).removeprefix('reading 0: ')}") from None
        parts.append(({"status": "faults"}, 0, 0, 1, (-np.inf, np.inf)))
        self.native = sim.readout(target.at(), parts)
        starts = np.cumsum([0, *self.native.widths]).tolist()
        self._width = starts[-1]
        self._columns: list[tuple[str, slice, Shape, Callable[[Floats], Floats] | None]] = [
            (name, slice(starts[first], starts[first + len(own.sources)]), own.shape, own.arrange)
            for name, (first, own) in resolved.items()
        ]

    def split(self, data: bytearray) -> tuple[Arrays, Floats]:
        """The readings, and for each row a number that is 0 unless it is frozen."""
        rows, arrays = np.frombuffer(data, np.float32).reshape(-1, self._width), {}
        for name, columns, shape, arrange in self._columns:
            own = rows[:, columns] if arrange is None else arrange(rows[:, columns])
            arrays[name] = own.reshape(len(rows), *shape)
        return arrays, rows[:, -1]


class Readout:
    """Readings that `Simulation.readout` has declared. Calling it takes one job, one wait and one buffer a group."""

    def __init__(self, sim: Observing, readings: Mapping[str, Reading], target: Target) -> None:
        for name, reading in as_mapping("readings", readings).items():
            as_instance(f"the reading {name!r}", reading, Reading, "what a function of tumble.read gives")
            if name.startswith("_") or name in ("envs", "faults") or hasattr(Readings, name):
                raise ValueError(f"a reading cannot be called {name!r}, which is taken")
        self._owner, self._export = sim, sim._export
        self._declared = target.each(lambda part: _Declared(sim._sim, readings, part))
        self._is_noisy = any(reading._spreads != (0, 0) for reading in readings.values())
        sim._sim.observe([need for own in self._declared.values() for need in own.native.needs])

    @exported
    def __call__(self, envs: Envs = None, *, mask: Mask = None, keys: ArrayLike = 0) -> Readings:
        """Waits for the queued steps, and gathers the readings.

        Noise follows from `keys`, as in `Draw`, and from each environment's step count. Give each episode its own.
        """
        target = self._owner._target(envs, mask)
        if not target.envs.indices.size:
            target = target._replace(group=next(iter(self._declared)))
        for part in target.parts or [target]:
            if part.group not in self._declared:
                known = ", ".join(map(str, self._declared))
                raise ValueError(f"the readout is for the environments of group {known}, not of group {part.group}")
        return self._gather(target, target.envs.fit_keys(as_keys(keys)))

    def _gather(self, target: Target, keys: Keys) -> Readings:
        sim, faults = self._owner._sim, dict[int, str]()

        def ask(part: Target) -> Arrays:
            declared, own_keys = self._declared[part.group], target.share(part, keys, 0)
            data = sim.gather(declared.native, part.at(), native_keys(own_keys) if self._is_noisy else 0)
            arrays, frozen = declared.split(data)
            if frozen.any():
                faults.update(sim.read(self._owner._target(part.envs.indices[frozen != 0]).at(), False)["faults"])
            return arrays

        return Readings(target.gathered(ask), target.envs.indices, faults)
