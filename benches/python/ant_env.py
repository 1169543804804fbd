"""The ant as a Gymnasium environment, by the method of docs/performance.md. Prints one JSON line.

usage: ant_env.py tumble|gymnasium FILE SIZE

The time is that of SIZE environments for one physics step, a fifth of their `step`.
"""

import json
import os
import sys
import time
from typing import Any

import gymnasium
import numpy as np

import tumble

FRAME_SKIP = 5


def measure(envs: gymnasium.vector.VectorEnv[Any, Any, Any], warm_up: int, steps: int) -> tuple[float, float]:
    """Returns the seconds that a step takes for each environment, and the torsos' median height."""
    random = np.random.default_rng(0)
    observations, _ = envs.reset(seed=0)
    times = []
    for count in (warm_up, steps, steps, steps):
        actions = random.uniform(-1, 1, (count, envs.num_envs, 8)).astype(np.float32)
        begin = time.perf_counter()
        for action in actions:
            observations, *_, info = envs.step(action)
            if "fault" in info:
                sys.exit(f"an environment is frozen: {info['fault'][info['_fault']][0]}")
        times.append((time.perf_counter() - begin) / count / envs.num_envs)
    envs.close()
    return min(times[1:]), float(np.median(observations[:, 0]))


def times_bare(file: str, size: int) -> dict[str, float]:
    """Takes turns with simulations that make the same physics steps from the same state, and nothing else."""
    envs, random, rows = tumble.envs.Ant(size, xml_file=file), np.random.default_rng(0), []
    scene = envs.sim.groups[0].scene
    twins = tumble.Simulation(scene, size, observe="contacts"), tumble.Simulation(scene, size)
    envs.reset(seed=0)
    for actions in random.uniform(-1, 1, (81, size, 8)).astype(np.float32):
        saved = envs.sim.snapshot()
        for twin in twins:
            twin.restore(saved)
            twin.set_controls(actions=actions)
            twin.wait()
        stamps = [time.perf_counter()]
        for twin in twins:
            twin.step(steps=FRAME_SKIP)
            twin.wait()
            stamps.append(time.perf_counter())
        envs.step(actions)
        rows.append((time.perf_counter() - stamps[-1]) / np.diff(stamps))
    return dict(zip(("times_bare", "times_unobserved"), np.median(rows[20:], axis=0).tolist(), strict=True))


def main() -> None:
    engine, file, size = sys.argv[1], sys.argv[2], int(sys.argv[3])
    if engine == "tumble":
        runs = {"vector": measure(gymnasium.make_vec("Tumble/Ant-v0", size, xml_file=file), 20, 20)}
    else:
        # A process for each of a thousand ants would be slower than any of these.
        cores = os.cpu_count() or 1
        modes = [("sync", 16), ("sync", 256), ("async", cores), ("async", 4 * cores), ("async", 16 * cores)]
        runs = {
            f"{mode} {count}": measure(gymnasium.make_vec("Ant-v5", count, mode, xml_file=file), 20, 2048 // count + 1)
            for mode, count in modes
        }
    mode = min(runs, key=runs.__getitem__)
    seconds, top = runs[mode]
    if not 0.2 < top < 1:
        sys.exit(f"the torsos are at {top} m")
    figures = {"ms_per_step": 1e3 * seconds * size / FRAME_SKIP, "env_steps_a_second": 1 / seconds, "top": top}
    figures |= times_bare(file, size) if engine == "tumble" else {}
    print(json.dumps({"engine": engine, "mode": mode, "size": size, **figures}))


if __name__ == "__main__":
    main()
