"""What a batch on one adapter and a sharded one share: Gymnasium's rules for arguments and for `info`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from gymnasium import Space, spaces
from gymnasium.error import ClosedEnvironmentError, ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from .._arguments import as_mapping
from .._arrays import Flags, as_array, as_count, as_mask, shaped
from .._libraries import Exporter

Info: TypeAlias = dict[str, Any]
Seeds: TypeAlias = list[int | None]
Observations: TypeAlias = Any
"""An array, or a dict of them."""
Step: TypeAlias = tuple[Observations, NDArray[np.float64], Flags, Flags, Info]


def each_group(change: Callable[..., Any], *observations: Observations) -> Observations:
    if isinstance(observations[0], dict):
        return {name: change(*(own[name] for own in observations)) for name in observations[0]}
    return change(*observations)


def row_of(observations: Observations, env: int) -> Observations:
    return each_group(lambda group: group[env].copy(), observations)


def masked(values: Mapping[str, ArrayLike], mask: Flags) -> Info:
    """Arrays as entries of `info`: each has its mask under `_name`, and is zero or None outside it."""
    info: Info = {}
    others = np.flatnonzero(~mask)
    for name, value in values.items() if len(others) < len(mask) else ():
        info[name], info[f"_{name}"] = np.array(value), mask.copy()
        info[name][others] = None if info[name].dtype == object else 0
    return info


def overlaid(info: Info, values: Mapping[str, ArrayLike], mask: Flags) -> Info:
    """`info` with these entries for some environments, for which it has none."""
    if not mask.any():
        return info
    info, rows = info | masked({name: values[name] for name in values.keys() - info.keys()}, mask), np.flatnonzero(mask)
    for name, value in values.items():
        info[name][rows], info[f"_{name}"][rows] = np.asarray(value)[rows], True
    return info


def ending(observations: Observations, info: Info, ended: Flags) -> Info:
    """What the last step of some episodes leaves in `info`, when the same step also starts the next."""
    last = np.full(len(ended), None, object)
    for env in np.flatnonzero(ended):
        last[env] = row_of(observations, int(env))
    return {
        "final_obs": last,
        "_final_obs": ended.copy(),
        "final_info": within(info, ended),
        "_final_info": ended.copy(),
    }


def within(info: Info, mask: Flags) -> Info:
    """The part of a flat `info` that is about some environments."""
    part: Info = {}
    for name in (name for name in info if f"_{name}" in info):
        part |= masked({name: info[name]}, info[f"_{name}"] & mask)
    return part


class Vector(VectorEnv[Observations, Any, Any]):
    _export = Exporter()

    def _describe(self, num_envs: int, observation_space: Space[Any], action_space: Space[Any]) -> None:
        self.num_envs = num_envs
        self.single_observation_space, self.single_action_space = observation_space, action_space
        self.observation_space = batch_space(observation_space, num_envs)
        self.action_space = batch_space(action_space, num_envs)
        self._has_started = np.zeros(num_envs, np.bool_)
        self._ended = np.zeros(num_envs, np.bool_)

    @property
    def _mode(self) -> AutoresetMode:
        return AutoresetMode(self.metadata["autoreset_mode"])

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Info]:
        """Starts episodes everywhere, or where `options["reset_mask"]` says. Environment i gets the seed plus i."""
        self._check_open()
        given = {} if options is None else as_mapping("options", options)
        for name in given.keys() - {"reset_mask"}:
            raise ValueError(f"there is no option {name!r}; the only one is 'reset_mask'")
        mask = as_mask("reset_mask", given.get("reset_mask", np.ones(self.num_envs, np.bool_)), self.num_envs)
        if not (mask | self._has_started).all():
            raise ResetNeeded("the first reset must be of every environment")
        seeds = self._seeds(seed)
        if seed is not None and np.ndim(seed) == 0:  # type: ignore[arg-type]
            super().reset(seed=seeds[0])
        self._has_started &= ~mask
        outcome = self._reset(mask, seeds)
        self._has_started |= mask
        self._ended &= ~mask
        return self._export(outcome)  # type: ignore[no-any-return]

    def step(self, actions: ArrayLike) -> Step:
        """Takes an action for each environment. If any is not finite, nothing happens."""
        self._check_open()
        if not self._has_started.all():
            raise ResetNeeded("call reset before the first step, and after one that was interrupted")
        if self._mode == AutoresetMode.DISABLED and self._ended.any():
            raise ResetNeeded(f"environment {self._ended.argmax()} has ended; reset it with options['reset_mask']")
        checked = self._actions(actions)
        self._has_started[:] = False
        outcome = self._step(checked)
        self._has_started[:] = True
        self._ended = (outcome[2] | outcome[3]) & (self._mode != AutoresetMode.SAME_STEP)
        return self._export(outcome)  # type: ignore[no-any-return]

    def _reset(self, mask: Flags, seeds: Seeds) -> tuple[Observations, Info]:
        raise NotImplementedError

    def _step(self, actions: NDArray[Any]) -> Step:
        raise NotImplementedError

    def _frames(self, drawn: Sequence[NDArray[np.uint8]], size: tuple[int, int]) -> tuple[Any, ...]:
        """Gymnasium's wrappers need a frame for every environment, so those that are not drawn share a black one."""
        return (*drawn, *[np.zeros((*size, 3), np.uint8)] * (self.num_envs - len(drawn)))

    def _check_open(self) -> None:
        if self.closed:
            raise ClosedEnvironmentError("the environment is closed")

    def _seeds(self, seed: Any) -> Seeds:
        if seed is None:
            return [None] * self.num_envs
        if np.ndim(seed) == 0:
            first = as_count("seed", seed, 0, 2**128)
            return [first + env for env in range(self.num_envs)]
        if len(seed) != self.num_envs:
            raise ValueError(f"there are {len(seed)} seeds; there must be one, or {self.num_envs}")
        return [None if each is None else as_count("a seed", each, 0, 2**128) for each in seed]

    def _actions(self, actions: ArrayLike) -> NDArray[Any]:
        """A copy, in which those of environments that are about to be reset are harmless."""
        space, shape = self.single_action_space, self.action_space.shape or ()
        numbers = shaped("actions", actions, shape).copy()
        if isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
            numbers[self._ended] = space.start
            end = space.start + (space.n if isinstance(space, spaces.Discrete) else space.nvec)
            is_valid, demand = (numbers >= space.start) & (numbers < end) & (numbers % 1 == 0), f"in {space}"
        else:
            numbers[self._ended] = 0
            is_valid, demand = np.abs(numbers) <= 1e18, "finite, and at most 1e18 in size"
        if not is_valid.all():
            env = np.argwhere(~is_valid)[0, 0]
            raise ValueError(f"environment {env}: the action is {as_array('', actions)[env]}; it must be {demand}")
        return numbers.astype(np.float32 if isinstance(space, spaces.Box) else space.dtype, copy=False)
