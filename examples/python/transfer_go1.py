"""Runs the policy of train_go1.py in Tumble and in MuJoCo, and prints how well it follows its commands in each.

Both get the model as its file has it, with no noise, pushes or randomisation.
"""

from typing import Any

import mujoco
import numpy as np
import torch
from numpy.typing import NDArray

import tumble

# Forward and sideways in m/s, and turning in rad/s.
COMMANDS = np.array(
    [(1, 0, 0), (0.4, 0, 0), (-0.7, 0, 0), (0, 0.5, 0), (0, -0.3, 0), (0, 0, 0.9), (0.7, 0.3, -0.5), (-0.4, -0.4, 0.6)],
    np.float32,
)
SETTLING, STEPS, REACH = 100, 500, 0.3


def act(policy: Any, observations: NDArray[Any]) -> NDArray[np.float32]:
    with torch.inference_mode():
        return np.asarray(policy(torch.tensor(observations, dtype=torch.float32)))


def in_tumble(policy: Any) -> NDArray[Any]:
    """The trunk's velocities in its own axes, as `[step, command, 3]`."""
    envs, seen = tumble.envs.Go1Flat(len(COMMANDS), randomize=False, noise=0, push_speed=0), []
    envs.draws_commands, envs.commands[:] = False, COMMANDS
    observations = envs.reset(seed=0)[0]["policy"]
    for _ in range(SETTLING + STEPS):
        groups, _, fallen, *_ = envs.step(act(policy, observations))
        observations = groups["policy"]
        seen.append(np.where(fallen[:, None], np.nan, observations[:, [0, 1, 5]]))
    return np.array(seen)


def in_mujoco(policy: Any, command: NDArray[Any]) -> NDArray[Any]:
    model = mujoco.MjModel.from_xml_path(str(tumble.envs.model_path("go1")))
    data, action, seen = mujoco.MjData(model), np.zeros(12, np.float32), []
    mujoco.mj_resetDataKeyframe(model, data, model.key("home").id)
    stance = data.qpos[7:].copy()
    for _ in range(SETTLING + STEPS):
        mujoco.mj_kinematics(model, data)
        axes = data.body("trunk").xmat.reshape(3, 3)
        velocity, spin, down = data.qvel[:3] @ axes, data.qvel[3:6], -axes[2]
        seen.append([*velocity[:2], spin[2]] if down[2] < -0.5 else [np.nan] * 3)
        parts = [velocity, spin, down, data.qpos[7:] - stance, data.qvel[6:], action, command]
        action = act(policy, np.concatenate(parts)[None])[0]
        data.ctrl = stance + REACH * action
        mujoco.mj_step(model, data, 5)
    return np.array(seen)


def main() -> None:
    policy = torch.export.load("go1.pt2").module()
    runs = {"Tumble": in_tumble(policy), "MuJoCo": np.stack([in_mujoco(policy, own) for own in COMMANDS], axis=1)}
    for engine, seen in runs.items():
        print(f"{engine}: the command, the mean over 10 s, and the size of their difference over the command's")
        for command, mean in zip(COMMANDS, seen[SETTLING:].mean(axis=0), strict=True):
            error = np.linalg.norm(mean - command) / np.linalg.norm(command)
            print(*(f"{own:6.2f}" for own in command), "  ", *(f"{own:6.2f}" for own in mean), f"{error:7.1%}")


if __name__ == "__main__":
    main()
