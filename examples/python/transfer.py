"""Runs an ant policy from train.py in Tumble and in MuJoCo, on the same model file, and prints both returns.

python transfer.py runs/ant
"""

import argparse
import pickle
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO

from train import RECIPES


def first_episodes(envs: gymnasium.vector.VectorEnv[Any, Any, Any], model: PPO, scaler: Any) -> str:
    observations, _ = envs.reset(seed=1)
    returns, lengths, distances = np.zeros((3, envs.num_envs))
    is_running = np.ones(envs.num_envs, np.bool_)
    while is_running.any():
        actions, _ = model.predict(scaler.normalize_obs(observations), deterministic=True)
        observations, rewards, terminated, truncated, info = envs.step(actions)
        returns += rewards * is_running
        lengths += is_running
        distances[is_running] = info["x_position"][is_running]
        is_running &= ~(terminated | truncated)
    return f"return {returns.mean():.0f} ± {returns.std():.0f}, {lengths.mean():.0f} steps, {distances.mean():.0f} m"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run", type=Path, help="the folder that train.py wrote")
    parser.add_argument("--episodes", type=int, default=64)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    model = PPO.load(arguments.run / "policy.zip", device="cpu")
    scaler = pickle.loads((arguments.run / "normalize.pkl").read_bytes())
    for engine, id in [("Tumble", RECIPES["ant"].id), ("MuJoCo", "Ant-v5")]:
        envs = gymnasium.make_vec(id, arguments.episodes, **RECIPES["ant"].options)
        print(f"{engine}: {first_episodes(envs, model, scaler)}")


if __name__ == "__main__":
    main()
