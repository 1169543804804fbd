"""A task of your own: Gymnasium's hopper, from its MJCF file. A URDF file works the same way.

It reads whole states, which is the simplest way. `tumble.envs.Hopper` declares its readings, and is faster.
"""

from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

import tumble
from tumble.envs import Outcome, Random, Task

MODEL = Path(gymnasium.__file__).parent / "envs/mujoco/assets/hopper.xml"


class Hopper(Task):
    def __init__(self, num_envs: int = 1, **options: Any) -> None:
        super().__init__(tumble.load(MODEL), num_envs, frame_skip=4, **options)

    def start(self, envs: NDArray[np.int64], random: Random) -> None:
        self.sim.set_state(joint_positions=random.uniform(-0.005, 0.005, len(self.sim.axes)), envs=envs)

    def observe(self, state: tumble.State) -> NDArray[np.float32]:
        return np.concatenate([state.qpos[:, 1:], state.qvel.clip(-10, 10)], axis=1)

    def score(self, before: tumble.State, state: tumble.State, actions: NDArray[Any]) -> Outcome:
        speed = (state.qpos[:, 0] - before.qpos[:, 0]) / self.dt
        has_fallen = (state.body("torso").position[:, 2] < 0.7) | (np.abs(state.joint("rooty").position) > 0.2)
        return Outcome(1 + speed - 1e-3 * np.square(actions).sum(axis=1), has_fallen, {"speed": speed})


tumble.envs.register("Mine/Hopper-v0", Hopper, max_episode_steps=1000)

if __name__ == "__main__":
    envs = gymnasium.make_vec("Mine/Hopper-v0", num_envs=256)
    envs.reset(seed=0)
    falls = sum(envs.step(envs.action_space.sample())[2].sum() for _ in range(100))
    print(f"{falls} falls in 100 steps of {envs.num_envs} hoppers")
