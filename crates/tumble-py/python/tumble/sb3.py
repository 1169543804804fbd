"""Tumble's environments for Stable-Baselines3, which has a `VecEnv` of its own. It needs the extra `sb3`.

model = PPO("MlpPolicy", tumble.sb3.make_vec_env("Tumble/CartPole-v0", 256))
"""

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
        if f"_{name}" not in info or name == "final_obs":
            continue
        if name == "final_info":
            _spread(values, into)
        elif isinstance(values, dict):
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

    def reset(self) -> NDArray[Any]:
        seeds: Any = self._seeds
        observations, info = self.envs.reset(seed=seeds, options=self._options[0] or None)
        self.reset_infos = [{} for _ in range(self.num_envs)]
        _spread(info, self.reset_infos)
        self._reset_seeds()
        self._reset_options()
        return np.asarray(observations)

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, info = self.envs.step(self._actions)
        infos: list[dict[str, Any]] = [{"TimeLimit.truncated": cut} for cut in (truncated & ~terminated).tolist()]
        _spread(info, infos)
        for env in np.flatnonzero(terminated | truncated):
            infos[env]["terminal_observation"] = info["final_obs"][env]
        return observations, rewards.astype(np.float32), terminated | truncated, infos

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


def make_vec_env(id: str, n_envs: int = 1, seed: int | None = None, **options: Any) -> VecEnv:
    """Like SB3's function of that name, with episode statistics. The options go to `gymnasium.make_vec`."""
    envs = VecEnvAdapter(gymnasium.make_vec(id, n_envs, autoreset_mode=AutoresetMode.SAME_STEP, **options))
    if seed is not None:
        envs.seed(seed)
    return VecMonitor(envs)
