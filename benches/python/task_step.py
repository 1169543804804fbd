"""A robot as a Gymnasium environment, by the method of docs/performance.md. Prints one JSON line.

usage: task_step.py tumble|gymnasium FILE SIZE

FILE is Gymnasium's ant.xml or humanoid.xml, or else Playground's Go1. The time is that of SIZE environments for one
physics step, a fifth of their `step`.
"""

import json
import os
import sys
import time
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

import tumble

FRAME_SKIP = 5
TASKS = {"ant": "Ant", "humanoid": "Humanoid"}


def random_actions(envs: gymnasium.vector.VectorEnv[Any, Any, Any], count: int) -> list[Any]:
    return [envs.action_space.sample() for _ in range(count)]


def measure(envs: gymnasium.vector.VectorEnv[Any, Any, Any], warm_up: int, steps: int) -> float:
    """Returns the seconds that a step takes for each environment."""
    envs.action_space.seed(0)
    envs.reset(seed=0)
    times = []
    for count in (warm_up, steps, steps, steps):
        actions, endings = random_actions(envs, count), []
        begin = time.perf_counter()
        for action in actions:
            _, _, terminated, _, info = envs.step(action)
            endings.append(terminated)
            if "fault" in info:
                sys.exit(f"an environment is frozen: {info['fault'][info['_fault']][0]}")
        times.append((time.perf_counter() - begin) / count / envs.num_envs)
        if count > 10 and np.mean(endings) > 0.1:
            sys.exit(f"{np.mean(endings):.0%} of the steps end an episode")
    envs.close()
    return min(times[1:])


def beside_physics(envs: Any) -> dict[str, float]:
    """Takes turns with simulations that make the same physics steps from the same state, and nothing else."""
    scene, size, rows = envs.sim.groups[0].scene, envs.num_envs, []
    twins = [
        tumble.Simulation(scene, size, observe="contacts", observe_sensors=False),
        tumble.Simulation(scene, size, observe_sensors=False),
    ]
    envs.action_space.seed(0)
    envs.reset(seed=0)
    for actions in random_actions(envs, 81):
        envs.act(actions)
        saved = envs.sim.snapshot()
        for twin in twins:
            twin.restore(saved)
            twin.wait()
        stamps = [time.perf_counter()]
        for twin in twins:
            twin.step(steps=FRAME_SKIP)
            twin.wait()
            stamps.append(time.perf_counter())
        before = envs.sim._sim.traffic()
        observations = envs.step(actions)[0]
        ratios = (time.perf_counter() - stamps[-1]) / np.diff(stamps)
        _, waits, read = np.subtract(envs.sim._sim.traffic(), before)
        groups = observations.values() if isinstance(observations, dict) else [observations]
        rows.append([*ratios, waits, read / sum(group.nbytes for group in groups)])
    names = "times_bare", "times_unobserved", "waits", "times_observation"
    return dict(zip(names, np.median(rows[20:], axis=0).tolist(), strict=True))


def main() -> None:
    engine, file, size = sys.argv[1], sys.argv[2], int(sys.argv[3])
    task, figures = TASKS.get(Path(file).stem, "Go1Flat"), {}
    if engine == "tumble":
        runs = {"vector": measure(gymnasium.make_vec(f"Tumble/{task}-v0", size, xml_file=file), 20, 20)}
        figures = beside_physics(gymnasium.make_vec(f"Tumble/{task}-v0", size, xml_file=file))
    else:
        # A process for each of a thousand robots would be slower than any of these.
        cores = os.cpu_count() or 1
        modes = [("sync", 16), ("sync", 256), ("async", cores), ("async", 4 * cores), ("async", 16 * cores)]
        runs = {
            f"{mode} {count}": measure(
                gymnasium.make_vec(f"{task}-v5", count, mode, xml_file=file), 20, 2048 // count + 1
            )
            for mode, count in modes
        }
    mode = min(runs, key=runs.__getitem__)
    figures |= {"ms_per_step": 1e3 * runs[mode] * size / FRAME_SKIP, "env_steps_a_second": 1 / runs[mode]}
    print(json.dumps({"engine": engine, "mode": mode, "size": size, **figures}))


if __name__ == "__main__":
    main()
