"""A script picks up cubes, mugs and cans with inverse kinematics. It needs the extra `robots`.

python pick.py [ENVIRONMENTS]
"""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

import tumble

OPEN, SHUT = 255, 0


def glide(sim: tumble.Simulation, position: NDArray[Any], rotation: NDArray[Any], grip: float, steps: int) -> None:
    """Takes the arm's motors in a straight line to the joint positions that put the grip at a pose."""
    start = sim.read().joint_positions[:, :7]
    goal = sim.solve_ik("grip", position, rotation).joint_positions
    for share in np.linspace(0, 1.3, steps).clip(max=1):
        sim.step(np.column_stack([start + share * (goal - start), np.full(sim.num_envs, grip)]), steps=20)


def pick(count: int, seed: int = 0) -> dict[str, float]:
    """The share of each kind of object that is held 15 cm up."""
    task = tumble.envs.PandaPick(count)
    task.reset(seed=seed)
    sim, start = task.sim, task.sim.read().body("object")
    # The fingers close across the object's Y, clear of a mug's handle. Half a turn gives the same grip.
    heading = (2 * np.arctan2(start.rotation[:, 2], start.rotation[:, 3]) + np.pi / 2) % np.pi - np.pi / 2
    down = np.column_stack([np.cos(heading / 2), np.sin(heading / 2), 0 * heading, 0 * heading])
    hold = start.position + np.where(task.variants[:, None] == 0, 0, (0, 0, 0.02))
    for height, grip, steps in [(0.12, OPEN, 30), (0.06, OPEN, 10), (0, OPEN, 15), (0, SHUT, 15), (0.2, SHUT, 50)]:
        glide(sim, hold + np.array([0, 0, height]), down, grip, steps)
    lifted = sim.read().body("object").position[:, 2] > start.position[:, 2] + 0.15
    return {name: float(lifted[task.variants == at].mean()) for at, name in enumerate(("cube", "mug", "can"))}


if __name__ == "__main__":
    for name, share in pick(int(sys.argv[1]) if sys.argv[1:] else 300).items():
        print(f"{name}: {share:.0%}")
