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
from ._arrays import Flags, Integers, as_count
from ._camera import Camera
from ._libraries import Exporter, Library
from ._native import DeviceError
from .envs._task import Task, check_task_class
from .envs._vector import Info, Observations, Seeds, Step, Vector, each_group, row_of

__all__ = ["ShardWarning", "ShardedEnv"]

# A worker that dies this often in one call is dying of the call.
_MOST_DEATHS = 3
# Beyond the timeout, for a new worker to be placed and to compile its shaders.
_STARTING_SECONDS = 300.0
_PLACING_SECONDS = 60.0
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
        names: tuple[str, ...] = "single_observation_space", "single_action_space", "metadata", "render_mode", "dt"
        names += "camera", "max_episode_steps"
        return found[options["adapter"]], {name: getattr(self.task, name) for name in names}

    def take_over(self, seeds: Seeds, ended: Flags) -> None:
        """Makes a new worker ready for whatever call the lost one missed. The next step ends its episodes."""
        self.task.reset(seed=seeds)
        self.task._ended = ended.copy()
        self.task._abandoned = dict.fromkeys(range(len(ended)), _LOST)

    def reset(self, mask: Flags, seeds: Seeds) -> tuple[Observations, Info]:
        return self.task.reset(seed=seeds, options={"reset_mask": mask})

    def step(self, actions: NDArray[Any]) -> Step:
        return self.task.step(actions)

    def episode_steps(self, steps: Integers | None) -> Integers:
        return self.task._episode_steps(steps)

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

    A worker that dies, loses its device, or takes over `timeout` seconds for a call, is replaced with a `ShardWarning`.
    Its episodes are truncated at their last observation, with `info["fault"]`. It is an error if Ray finds no place for
    a worker within `placement_timeout` seconds. `actor_options` go to Ray, as in `{"num_gpus": 1}`; other options go to
    the task, whose files must be on every machine.
    """

    def __init__(
        self,
        task: type[Task],
        num_envs: int,
        shards: int,
        *,
        timeout: float | None = None,
        placement_timeout: float = _PLACING_SECONDS,
        actor_options: Mapping[str, Any] | None = None,
        arrays: Library = "numpy",
        array_device: object = None,
        **options: Any,
    ) -> None:
        self._shards: list[_Shard] = []
        count = as_count("num_envs", num_envs, 1)
        shards = as_count("shards", shards, 1, count)
        for name, seconds in (("timeout", 1 if timeout is None else timeout), ("placement_timeout", placement_timeout)):
            if not as_number(name, seconds) > 0:
                raise ValueError(f"{name} is {seconds}; it must be positive")
        if options.get("render_mode") == "human":
            raise ValueError("render_mode is 'human'; a sharded batch has no window, so it must be 'rgb_array'")
        check_task_class(task)
        actor_options = as_mapping("actor_options", {} if actor_options is None else actor_options)
        self._task, self._options, self._timeout = task, options, timeout
        self._export, self._placing = Exporter(arrays, array_device), (placement_timeout, dict(actor_options))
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
        self._last: Observations = None
        self._lost = np.zeros(count, np.bool_)

    def render(self) -> tuple[Any, ...] | None:
        self._check_open()
        if self.render_mode is None:
            return None
        drawn = self._options.get("render_envs")
        drawn = self.num_envs if drawn is None else drawn
        parts = self._call(lambda shard: shard.worker.render.remote(max(drawn - shard.envs.start, 0)))
        camera: Camera = vars(self)["camera"]
        return self._frames([frame for part in parts for frame in part], (camera.height, camera.width))

    def close_extras(self, **_: object) -> None:
        # After Ray has shut down, a kill would start it again.
        for shard in self._shards if ray.is_initialized() else ():
            if shard.worker is not None:
                ray.kill(shard.worker)
        self._shards = []

    def _started(self, answer: Any) -> Any:
        return ray.get(answer, timeout=self._timeout and self._timeout + _STARTING_SECONDS)

    def _open(self, shard: _Shard) -> Any:
        seconds, options = self._placing
        try:
            machine = ray.get(shard.worker.machine.remote(), timeout=seconds)
        except GetTimeoutError:
            raise RuntimeError(
                f"Ray has not placed shard {self._shards.index(shard)} of {len(self._shards)} in {seconds:g} s. Each "
                f"asks for {options or 'nothing special'}, and the cluster has {ray.available_resources()} left. "
                "Use fewer shards, other actor_options, or a longer placement_timeout"
            ) from None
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
            except (RayActorError, OutOfMemoryError, GetTimeoutError, DeviceError) as error:
                cause = error
                fate = f"gave no answer in {self._timeout} s" if isinstance(error, GetTimeoutError) else "died"
                fate = "lost its device" if isinstance(error, DeviceError) else fate
            if attempt < _MOST_DEATHS - 1:
                warnings.warn(
                    f"{worker} {fate}; it is replaced, and its episodes truncated", ShardWarning, stacklevel=2
                )
        raise RuntimeError(f"{worker} {fate}, and so did its replacements") from cause

    def _info(self, infos: Sequence[Info]) -> Info:
        return _joined(infos, [shard.envs.stop - shard.envs.start for shard in self._shards])

    def _reset(self, mask: Flags, seeds: Seeds) -> tuple[Observations, Info]:
        parts = self._call(lambda shard: shard.worker.reset.remote(mask[shard.envs], seeds[shard.envs]))
        for env, seed in enumerate(seeds):
            if mask[env] and seed is not None:
                self._given_seeds[env] = seed
        self._lost &= ~mask
        observations, infos = zip(*parts, strict=True)
        fresh = _stacked(observations)
        self._keep_last(fresh, np.flatnonzero(self._lost))
        return fresh, self._info(infos)

    def _keep_last(self, observations: Observations, lost: Integers) -> None:
        """Puts the last observations back for these environments, since what a new worker saw has nothing to do with
        their episodes. Then it remembers them all."""
        if self._last is not None:
            each_group(lambda rows, last: rows.__setitem__(lost, last[lost]), observations, self._last)
        self._last = each_group(np.copy, observations)

    def _step(self, actions: NDArray[Any]) -> Step:
        parts = self._call(lambda shard: shard.worker.step.remote(actions[shard.envs]))
        *arrays, infos = zip(*parts, strict=True)
        (observations, rewards, terminated, truncated), info = map(_stacked, arrays), self._info(infos)
        lost = np.flatnonzero(self._lost & truncated)
        if self._mode == AutoresetMode.SAME_STEP:
            for env in lost.tolist():
                info["final_obs"][env] = row_of(self._last, env)
            lost = lost[:0]
        self._keep_last(observations, lost)
        self._lost[:] = False
        return observations, rewards, terminated, truncated, info

    def _episode_steps(self, steps: Integers | None = None) -> Integers:
        return np.concatenate(
            self._call(lambda shard: shard.worker.episode_steps.remote(None if steps is None else steps[shard.envs]))
        )


def _stacked(parts: Sequence[Observations]) -> Observations:
    return each_group(lambda *own: np.concatenate(own), *parts)
