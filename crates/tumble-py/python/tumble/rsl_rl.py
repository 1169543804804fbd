"""Tumble's environments for rsl_rl. It needs the extra `rsl-rl`.

runner = OnPolicyRunner(tumble.rsl_rl.make_env("Tumble/Go1Flat-v0", 1024), settings)
"""

from typing import Any

import gymnasium
import numpy as np
import torch
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from rsl_rl.env import VecEnv
from tensordict import TensorDict

from ._arrays import as_array
from .envs._vector import Observations, each_group

__all__ = ["VecEnvAdapter", "make_env"]


class VecEnvAdapter(VecEnv):  # type: ignore[misc]
    """Wraps a Gymnasium `VectorEnv` of NumPy arrays, whose autoreset mode is `SAME_STEP`, and resets it.

    An observation that is one array becomes the group `policy`. The numbers in `info` are logged as their means.
    """

    def __init__(self, envs: VectorEnv[Any, Any, Any], *, device: str = "cpu", seed: int | None = None) -> None:
        if envs.metadata.get("autoreset_mode") != AutoresetMode.SAME_STEP:
            raise ValueError("rsl_rl needs environments made with autoreset_mode=AutoresetMode.SAME_STEP")
        if not isinstance(envs.single_action_space, spaces.Box) or len(envs.single_action_space.shape) != 1:
            raise ValueError(f"the action space is {envs.single_action_space}; rsl_rl needs a flat Box")
        self.envs, self.num_envs, self.device, self.cfg = envs, envs.num_envs, torch.device(device), {}  # type: ignore[var-annotated]
        self.num_actions = envs.single_action_space.shape[0]
        self.max_episode_length = getattr(envs.unwrapped, "max_episode_steps", None) or 2**31 - 1
        self._observations = self._groups(envs.reset(seed=seed)[0])

    @property
    def episode_length_buf(self) -> torch.Tensor:
        """The steps of each episode so far. rsl_rl sets them, to spread the time limits."""
        return torch.from_numpy(self.envs.unwrapped._episode_steps()).to(self.device)  # type: ignore[attr-defined]

    @episode_length_buf.setter
    def episode_length_buf(self, steps: torch.Tensor) -> None:
        self.envs.unwrapped._episode_steps(as_array("episode_length_buf", steps))  # type: ignore[attr-defined]

    def _groups(self, observations: Observations) -> TensorDict:
        groups = observations if isinstance(observations, dict) else {"policy": observations}
        tensors = {name: torch.from_numpy(rows) for name, rows in groups.items()}
        return TensorDict(tensors, batch_size=[self.num_envs]).to(self.device)

    def get_observations(self) -> TensorDict:
        return self._observations

    def step(self, actions: torch.Tensor) -> tuple[TensorDict, torch.Tensor, torch.Tensor, dict[str, Any]]:
        observations, rewards, terminated, truncated, info = self.envs.step(as_array("actions", actions))
        self._observations, ended = self._groups(observations), terminated | truncated
        arrays = {name: own for name, own in info.items() if f"_{name}" in info and isinstance(own, np.ndarray)}
        numbers = (name for name, own in arrays.items() if own.dtype.kind in "biuf")
        extras: dict[str, Any] = {
            "time_outs": torch.from_numpy(truncated & ~terminated).to(self.device),
            "log": {f"/{name}": float(info[name][info[f"_{name}"]].mean()) for name in numbers},
        }
        if ended.any():

            def with_last(rows: Any, *last: Any) -> Any:
                rows = rows.copy()
                rows[ended] = last
                return rows

            extras["final_obs"] = self._groups(each_group(with_last, observations, *info["final_obs"][ended]))
        reward, done = (torch.from_numpy(own).to(self.device) for own in (rewards.astype(np.float32), ended))
        return self._observations, reward, done.long(), extras

    def close(self) -> None:
        self.envs.close()


def make_env(
    id: str, num_envs: int = 1, *, device: str = "cpu", seed: int | None = None, **options: Any
) -> VecEnvAdapter:
    """The options go to `gymnasium.make_vec`. `device` is where the tensors are."""
    envs = gymnasium.make_vec(id, num_envs, autoreset_mode=AutoresetMode.SAME_STEP, **options)
    return VecEnvAdapter(envs, device=device, seed=seed)
