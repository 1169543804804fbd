"""A simulation's groups, and the choice of environments among them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import as_array, as_indices, as_mask
from ._layout import Layout, Named
from ._libraries import Exporter
from ._scene import Scene
from ._shared import SharedLayout
from ._target import Chosen, Target

Envs: TypeAlias = SupportsIndex | slice | ArrayLike | None
Mask: TypeAlias = ArrayLike | None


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
        return self._layout_of(tuple(range(len(self._layouts))))

    def _layout_of(self, groups: tuple[int, ...]) -> Layout:
        if len(groups) == 1:
            return self._layouts[groups[0]]
        if groups not in self._shared_layouts:
            self._shared_layouts[groups] = SharedLayout({group: self._layouts[group] for group in groups})
        return self._shared_layouts[groups]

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
            parts.append(Target(Chosen(chosen.indices[rows], False, None), group, self._layouts[group], rows=rows))
        return Target(chosen, -1, self._layout_of(groups), tuple(parts))

    def _change(self, target: Target, call: Callable[[Target], None]) -> None:
        """Makes a call in every group or in none. The engine checks it for one group at a time, so this may undo it."""
        earlier = [part.envs.indices for part in target.parts[:-1]]
        saved = self._sim.snapshot(np.unique(np.concatenate(earlier)).tolist()) if earlier else None
        try:
            target.each(call)
        except BaseException:
            if saved is not None:
                self._sim.restore(saved, None)
            raise
