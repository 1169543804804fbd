"""Tumble's environments for Stable-Baselines3, which has a `VecEnv` of its own. It needs the extra `sb3`.

model = PPO("MlpPolicy", tumble.sb3.make_vec_env("Tumble/CartPole-v0", 256))
"""

import os
from collections.abc import Callable, Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv, VecMonitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

__all__ = ["VecEnvAdapter", "make_vec_env"]


def _spread(info: dict[str, Any], into: list[dict[str, Any]]) -> None:
    """From an array for each key to a dict for each environment."""
    for name, values in info.items():
        if f"_{name}" not in info or name in ("final_obs", "final_info"):
            continue
        if isinstance(values, dict):
            nested: list[dict[str, Any]] = [{} for _ in into]
            _spread(values, nested)
            for env in np.flatnonzero(info[f"_{name}"]).tolist():
                into[env][name] = nested[env]
        else:
            entries = values.tolist() if values.ndim == 1 else values
            for env in np.flatnonzero(info[f"_{name}"]).tolist():
                into[env][name] = entries[env]


class VecEnvAdapter(VecEnv):
    """Wraps a Gymnasium `VectorEnv` whose autoreset mode is `SAME_STEP`, which is the one that SB3 expects.

    The batch is one object, so its attributes and methods are the same for every index.
    """

    def __init__(self, envs: VectorEnv[Any, Any, Any]) -> None:
        if envs.metadata.get("autoreset_mode") != AutoresetMode.SAME_STEP:
            raise ValueError("Stable-Baselines3 needs environments made with autoreset_mode=AutoresetMode.SAME_STEP")
        self.envs = envs
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)
        self.metadata = dict(envs.metadata)

    def reset(self) -> Any:
        seeds: Any = self._seeds
        observations, info = self.envs.reset(seed=seeds, options=self._options[0] or None)
        self.reset_infos = [{} for _ in range(self.num_envs)]
        _spread(info, self.reset_infos)
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, info = self.envs.step(self._actions)
        infos: list[dict[str, Any]] = [{"TimeLimit.truncated": cut} for cut in (truncated & ~terminated).tolist()]
        ended = terminated | truncated
        # Where an episode has ended, all but the `final_` entries are about the start of the next.
        starts: list[dict[str, Any]] = [{} for _ in infos]
        _spread(info, [start if has_ended else own for start, own, has_ended in zip(starts, infos, ended, strict=True)])
        _spread(info.get("final_info", {}), infos)
        for env in np.flatnonzero(ended):
            self.reset_infos[env] = starts[env]
            infos[env]["terminal_observation"] = info["final_obs"][env]
        return observations, rewards.astype(np.float32), ended, infos

    def close(self) -> None:
        self.envs.close()

    def get_images(self) -> list[Any]:
        return list(self.envs.render() or ())

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self.envs.unwrapped, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: object, indices: VecEnvIndices = None) -> None:
        self._require_all("set_attr", indices)
        setattr(self.envs.unwrapped, attr_name, value)

    def env_method(self, method_name: str, *args: object, indices: VecEnvIndices = None, **kwargs: object) -> list[Any]:
        self._require_all("env_method", indices)
        return [getattr(self.envs.unwrapped, method_name)(*args, **kwargs)] * self.num_envs

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def _require_all(self, call: str, indices: VecEnvIndices) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise ValueError(f"{call} acts on the whole batch, so it cannot take the indices {indices}")


def make_vec_env(
    id: str | None = None,
    n_envs: int = 1,
    seed: int | None = None,
    start_index: int = 0,
    monitor_dir: str | os.PathLike[str] | None = None,
    wrapper_class: Callable[..., VectorEnv[Any, Any, Any]] | None = None,
    env_kwargs: Mapping[str, Any] | None = None,
    *,
    env_id: str | None = None,
    monitor_kwargs: Mapping[str, Any] | None = None,
    wrapper_kwargs: Mapping[str, Any] | None = None,
    **options: Any,
) -> VecEnv:
    """Like SB3's function of that name, with episode statistics.

    `env_kwargs` and the other options go to `gymnasium.make_vec`. The batch is one object, so `wrapper_class` must be a
    vector wrapper, and `monitor_dir` gets one file. There is no `vec_env_cls` to choose.
    """
    if (id is None) == (env_id is None):
        raise TypeError("give the task's id once")
    if gymnasium.Wrapper in getattr(wrapper_class, "__mro__", ()):
        raise TypeError(f"wrapper_class is {wrapper_class}; it must be one of gymnasium.wrappers.vector")
    for name in options.keys() & {"vec_env_cls", "vec_env_kwargs"}:
        raise TypeError(f"there is no {name}, since a task is a batch by itself; for several processes, give shards")
    keywords: dict[str, Any] = {"autoreset_mode": AutoresetMode.SAME_STEP, **(env_kwargs or {}), **options}
    batch = gymnasium.make_vec(id or env_id or "", n_envs, **keywords)
    envs = VecEnvAdapter(batch if wrapper_class is None else wrapper_class(batch, **(wrapper_kwargs or {})))
    if seed is not None:
        envs.seed(seed + start_index)
    file = None if monitor_dir is None else os.path.join(monitor_dir, str(start_index))
    return VecMonitor(envs, file, **(monitor_kwargs or {}))
