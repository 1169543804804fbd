"""One batch on several adapters and machines. It needs the extra `ray`.

ray.init()
envs = gymnasium.make_vec("Tumble/Ant-v0", num_envs=8192, shards=4)
"""

import warnings
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import ray
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray
from ray.exceptions import GetTimeoutError, OutOfMemoryError, RayActorError

from ._adapters import Adapter, adapters, at_address, chosen, cuda_addresses
from ._arguments import as_mapping, as_number
from ._arrays import Flags, Floats, as_count
from .envs._task import Task, check_task_class
from .envs._vector import Info, Seeds, Step, Vector

__all__ = ["ShardWarning", "ShardedEnv"]

# A worker that dies this often in one call is dying of the call.
_MOST_DEATHS = 3
# Beyond the timeout, for a new worker to be placed and to compile its shaders.
_STARTING_SECONDS = 300.0
_LOST = "its worker was lost"


class ShardWarning(RuntimeWarning):
    """A worker was replaced, or the workers' adapters are not alike."""


def _adapter_for(turn: int, found: list[Adapter], has_own_gpu: bool) -> int:
    """The shards on a machine take its best adapters in turn, unless Ray has given each a GPU."""
    # Ray then shows CUDA that GPU alone. Its number means nothing among the adapters, which have another order.
    if has_own_gpu and (addresses := cuda_addresses()):
        return at_address(addresses[0], found)
    best = [at for at, each in enumerate(found) if (each.kind, each.backend) == (found[0].kind, found[0].backend)]
    return best[turn % len(best)] if found[0].kind != "software" else chosen(None)


class _Worker:
    def machine(self) -> str:
        return str(ray.get_runtime_context().get_node_id())

    def open(self, task: type[Task], count: int, turn: int, options: dict[str, Any]) -> tuple[Adapter, dict[str, Any]]:
        """`turn` counts the shards on this machine."""
        found = adapters()
        if options.get("adapter") is None:
            options = options | {"adapter": _adapter_for(turn, found, bool(ray.get_gpu_ids()))}
        self.task = task(num_envs=count, **options)
        names = "single_observation_space", "single_action_space", "metadata", "render_mode", "dt"
        return found[options["adapter"]], {name: getattr(self.task, name) for name in names}

    def take_over(self, seeds: Seeds, ended: Flags) -> None:
        """Makes a new worker ready for whatever call the lost one missed. The next step ends its episodes."""
        self.task.reset(seed=seeds)
        self.task._ended = ended.copy()
        self.task._abandoned = dict.fromkeys(range(len(ended)), _LOST)

    def reset(self, mask: Flags, seeds: Seeds) -> tuple[Floats, Info]:
        return self.task.reset(seed=seeds, options={"reset_mask": mask})

    def step(self, actions: NDArray[Any]) -> Step:
        return self.task.step(actions)

    def render(self, count: int) -> tuple[Any, ...]:
        return tuple(self.task.sim.render(slice(count), camera=self.task.camera))


@dataclass
class _Shard:
    envs: slice
    worker: Any = None
    machine: str | None = None
    turn: int = 0
    deaths: int = 0


def _joined(infos: Sequence[Info], counts: Sequence[int]) -> Info:
    whole: Info = {}
    for name, sample in {name: value for info in infos for name, value in info.items()}.items():
        if isinstance(sample, dict):
            whole[name] = _joined([info.get(name, {}) for info in infos], counts)
            continue
        blank = None if sample.dtype == object else 0
        blanks = (np.full((count, *sample.shape[1:]), blank, sample.dtype) for count in counts)
        whole[name] = np.concatenate([info.get(name, part) for info, part in zip(infos, blanks, strict=True)])
    return whole


class ShardedEnv(Vector):
    """A task's `VectorEnv`, in equal parts on Ray workers. On like adapters it gives the same bits as the task itself.

    A worker that dies, or that takes over `timeout` seconds for a call, is replaced with a `ShardWarning`. Its episodes
    are truncated at their last observation, with `info["fault"]`. `actor_options` go to Ray, as in `{"num_gpus": 1}`;
    other options go to the task, whose files must be on every machine.
    """

    def __init__(
        self,
        task: type[Task],
        num_envs: int,
        shards: int,
        *,
        timeout: float | None = None,
        actor_options: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> None:
        self._shards: list[_Shard] = []
        count = as_count("num_envs", num_envs, 1)
        shards = as_count("shards", shards, 1, count)
        if timeout is not None and not as_number("timeout", timeout) > 0:
            raise ValueError(f"timeout is {timeout}; it must be positive")
        check_task_class(task)
        actor_options = as_mapping("actor_options", {} if actor_options is None else actor_options)
        self._task, self._options, self._timeout = task, options, timeout
        self._actor: Any = ray.remote(_Worker).options(**{"scheduling_strategy": "SPREAD", **actor_options})
        self._shards = [_Shard(slice(*ends)) for ends in pairwise(count * at // shards for at in range(shards + 1))]
        self.adapters: list[Adapter] = []
        """That of each shard."""
        try:
            for shard in self._shards:
                shard.worker = self._actor.remote()
            opened = self._started([self._open(shard) for shard in self._shards])
        except BaseException:
            self.close()
            raise
        self.adapters, described = [adapter for adapter, _ in opened], dict(opened[0][1])
        self._warn_if_unlike()
        self._describe(count, described.pop("single_observation_space"), described.pop("single_action_space"))
        vars(self).update(described)
        self._given_seeds: Seeds = [None] * count
        self._last: Floats = np.zeros(self.observation_space.shape or (), np.float32)
        self._lost = np.zeros(count, np.bool_)

    def render(self) -> tuple[Any, ...] | None:
        self._check_open()
        if self.render_mode is None:
            return None
        drawn = self._options.get("render_envs")
        drawn = self.num_envs if drawn is None else drawn
        parts = self._call(lambda shard: shard.worker.render.remote(max(drawn - shard.envs.start, 0)))
        return tuple(frame for part in parts for frame in part)

    def close_extras(self, **_: object) -> None:
        # After Ray has shut down, a kill would start it again.
        for shard in self._shards if ray.is_initialized() else ():
            if shard.worker is not None:
                ray.kill(shard.worker)
        self._shards = []

    def _started(self, answer: Any) -> Any:
        return ray.get(answer, timeout=self._timeout and self._timeout + _STARTING_SECONDS)

    def _open(self, shard: _Shard) -> Any:
        machine = self._started(shard.worker.machine.remote())
        if machine != shard.machine:
            shard.turn = Counter(other.machine for other in self._shards)[machine]
            shard.machine = machine
        return shard.worker.open.remote(self._task, shard.envs.stop - shard.envs.start, shard.turn, self._options)

    def _warn_if_unlike(self) -> None:
        if len(set(self.adapters)) > 1:
            names = "; ".join(sorted({f"{adapter.name}, {adapter.driver}" for adapter in self.adapters}))
            warnings.warn(
                f"results depend on the sharding, as the adapters differ: {names}", ShardWarning, stacklevel=2
            )

    def _replace(self, shard: _Shard) -> None:
        ray.kill(shard.worker)
        shard.worker, shard.deaths = self._actor.remote(), shard.deaths + 1
        self.adapters[self._shards.index(shard)] = self._started(self._open(shard))[0]
        # The same seeds again would repeat the first episodes.
        sequences = (seed if seed is None else [seed, shard.deaths] for seed in self._given_seeds[shard.envs])
        seeds = [int(np.random.default_rng(sequence).integers(2**63)) for sequence in sequences]
        self._started(shard.worker.take_over.remote(seeds, self._ended[shard.envs]))
        self._lost[shard.envs] = True
        self._warn_if_unlike()

    def _call(self, send: Callable[[_Shard], Any]) -> list[Any]:
        answers = [send(shard) for shard in self._shards]
        return [self._await(shard, answer, send) for shard, answer in zip(self._shards, answers, strict=True)]

    def _await(self, shard: _Shard, answer: Any, send: Callable[[_Shard], Any]) -> Any:
        worker = f"the worker of environments {shard.envs.start} to {shard.envs.stop - 1}"
        for attempt in range(_MOST_DEATHS):
            try:
                if attempt:
                    self._replace(shard)
                    answer = send(shard)
                return ray.get(answer, timeout=self._timeout)
            except (RayActorError, OutOfMemoryError, GetTimeoutError) as error:
                cause = error
                fate = f"gave no answer in {self._timeout} s" if isinstance(error, GetTimeoutError) else "died"
            if attempt < _MOST_DEATHS - 1:
                warnings.warn(
                    f"{worker} {fate}; it is replaced, and its episodes truncated", ShardWarning, stacklevel=2
                )
        raise RuntimeError(f"{worker} {fate}, and so did its replacements") from cause

    def _info(self, infos: Sequence[Info]) -> Info:
        return _joined(infos, [shard.envs.stop - shard.envs.start for shard in self._shards])

    def _reset(self, mask: Flags, seeds: Seeds) -> tuple[Floats, Info]:
        parts = self._call(lambda shard: shard.worker.reset.remote(mask[shard.envs], seeds[shard.envs]))
        for env, seed in enumerate(seeds):
            if mask[env] and seed is not None:
                self._given_seeds[env] = seed
        self._lost &= ~mask
        observations, infos = zip(*parts, strict=True)
        self._last[~self._lost] = np.concatenate(observations)[~self._lost]
        return self._last.copy(), self._info(infos)

    def _step(self, actions: NDArray[Any]) -> Step:
        *arrays, infos = zip(*self._call(lambda shard: shard.worker.step.remote(actions[shard.envs])), strict=True)
        (observations, rewards, terminated, truncated), info = map(np.concatenate, arrays), self._info(infos)
        # What a new worker saw has nothing to do with the episodes that it ended.
        for env in np.flatnonzero(self._lost & truncated):
            (info["final_obs"] if self._mode == AutoresetMode.SAME_STEP else observations)[env] = self._last[env]
        self._lost[:], self._last = False, observations.copy()
        return observations, rewards, terminated, truncated, info
