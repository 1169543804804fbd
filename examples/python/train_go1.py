"""Trains the Go1 to follow a commanded velocity with rsl_rl's PPO. It needs the extras `rsl-rl` and `robots`.

usage: train_go1.py [ITERATIONS]

It writes the policy to go1.pt2, for transfer_go1.py, and the learning curve to go1.csv.
"""

import sys
import time
from typing import Any

import numpy as np
import torch
from rsl_rl.runners import OnPolicyRunner

import tumble.rsl_rl

ENVS, STEPS = 1024, 24


def settings() -> dict[str, Any]:
    network = {"class_name": "MLPModel", "hidden_dims": [128, 128], "activation": "elu", "obs_normalization": True}
    return {
        "num_steps_per_env": STEPS,
        "save_interval": 100,
        "obs_groups": {"actor": ["policy"], "critic": ["critic"]},
        "actor": network | {"distribution_cfg": {"class_name": "GaussianDistribution", "init_std": 0.8}},
        "critic": dict(network),
        "algorithm": {"class_name": "PPO", "num_learning_epochs": 4, "entropy_coef": 0.005},
    }


def main() -> None:
    torch.manual_seed(0)
    env = tumble.rsl_rl.make_env("Tumble/Go1Flat-v0", ENVS, seed=0)
    runner, began = OnPolicyRunner(env, settings()), time.perf_counter()
    with open("go1.csv", "w", buffering=1) as curve:
        print("steps,seconds,reward,velocity_error", file=curve)

        def note(runner: OnPolicyRunner, iteration: int, *_: object) -> None:
            rollout = runner.alg.storage
            # The critic's group starts with the true velocity, and has the command after 45 numbers.
            seen = rollout.observations["critic"]
            error = (seen[..., :2] - seen[..., 45:47]).norm(dim=-1).mean()
            figures = (iteration + 1) * ENVS * STEPS, time.perf_counter() - began, rollout.rewards.median(), error
            print(*(np.format_float_positional(float(own), 5, trim="-") for own in figures), sep=",", file=curve)

        runner.iteration_callbacks.append(note)
        runner.learn(int(sys.argv[1]) if len(sys.argv) > 1 else 1000, init_at_random_ep_len=True)
    policy, example = runner.alg.get_policy().as_jit().eval(), env.get_observations()["policy"][:2].clone()
    torch.export.save(
        torch.export.export(policy, (example,), dynamic_shapes=[{0: torch.export.Dim("batch")}]), "go1.pt2"
    )


if __name__ == "__main__":
    main()
