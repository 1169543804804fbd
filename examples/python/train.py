"""Trains a policy with Stable-Baselines3's PPO, and writes it with its learning curve.

python train.py cart-pole
python train.py ant --out runs/ant
"""

import argparse
import csv
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import VecNormalize

import tumble.sb3


@dataclass(frozen=True)
class Recipe:
    id: str
    envs: int
    steps: int
    ppo: dict[str, Any]
    options: dict[str, Any] = field(default_factory=dict)
    goal: float = np.inf
    """Training stops once the mean return is this high."""


def network(width: int, log_std: float) -> dict[str, Any]:
    return {"net_arch": [width, width], "log_std_init": log_std}


# Many environments with short rollouts: a step costs little more for a thousand than for a hundred.
RECIPES = {
    "cart-pole": Recipe(
        "Tumble/CartPole-v0",
        envs=256,
        steps=3_000_000,
        ppo={"n_steps": 32, "batch_size": 1024, "n_epochs": 5, "learning_rate": 1e-3},
        goal=495,
    ),
    "ant": Recipe(
        "Tumble/Ant-v0",
        envs=1024,
        steps=12_000_000,
        ppo={
            "n_steps": 32,
            "batch_size": 4096,
            "n_epochs": 4,
            "learning_rate": 1e-3,
            "policy_kwargs": network(128, -1),
        },
        options={"include_cfrc_ext_in_observation": False},
    ),
}


class Curve(BaseCallback):
    """After each rollout, notes the mean return of the last episodes: as many as there are environments."""

    def __init__(self, goal: float, seconds: float) -> None:
        super().__init__()
        self.goal, self.seconds, self.began = goal, seconds, time.monotonic()
        self.rows: list[tuple[int, float, float]] = []

    def _on_rollout_end(self) -> None:
        if episodes := self.model.ep_info_buffer:
            mean = float(np.mean([episode["r"] for episode in episodes]))
            self.rows.append((self.num_timesteps, round(time.monotonic() - self.began, 1), round(mean, 2)))
            if len(self.rows) % 10 == 1:
                print("{:>10} steps {:>7} s   return {}".format(*self.rows[-1]), flush=True)

    def _on_step(self) -> bool:
        return time.monotonic() - self.began < self.seconds and not (self.rows and self.rows[-1][2] >= self.goal)


def train(recipe: Recipe, steps: int, seconds: float = np.inf, seed: int = 0) -> tuple[PPO, VecNormalize, Curve]:
    curve = Curve(recipe.goal, seconds)
    envs = VecNormalize(tumble.sb3.make_vec_env(recipe.id, recipe.envs, **recipe.options))
    rate = recipe.ppo["learning_rate"]
    settings: dict[str, Any] = recipe.ppo | {"learning_rate": lambda remaining: rate * max(remaining, 0.05)}
    model = PPO("MlpPolicy", envs, seed=seed, device="cpu", stats_window_size=recipe.envs, **settings)
    model.learn(steps, curve)
    return model, envs, curve


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task", choices=RECIPES)
    parser.add_argument("--steps", type=int, help="of all environments together")
    parser.add_argument("--minutes", type=float, default=np.inf, help="stop after this long at the latest")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, help="a folder; by default the task's name")
    arguments = parser.parse_args()
    recipe, out = RECIPES[arguments.task], arguments.out or Path(arguments.task)
    out.mkdir(parents=True, exist_ok=True)

    # Idle torch threads spin, and would take the cores from a software adapter.
    torch.set_num_threads(1)
    model, envs, curve = train(recipe, arguments.steps or recipe.steps, 60 * arguments.minutes, arguments.seed)
    model.save(out / "policy.zip")
    envs.save(str(out / "normalize.pkl"))
    with (out / "curve.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("steps", "seconds", "return"), *curve.rows])
    print(f"wrote {out}; the last row of its curve is {curve.rows[-1:]}")


if __name__ == "__main__":
    main()
