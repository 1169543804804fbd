"""MuJoCo on an MJCF file as it is written, by the method of docs/performance.md. Prints one JSON line.

usage: mujoco_batch.py FILE SIZE
"""

import json
import os
import sys
import time

import mujoco
import numpy as np
from mujoco import rollout

WARM_UP, STEPS, HOLD = 100, 20, 5


def main() -> None:
    scene, size = sys.argv[1], int(sys.argv[2])
    # From a relative path, MuJoCo misses the meshes of some included files.
    model = mujoco.MjModel.from_xml_path(os.path.abspath(scene))
    workers = [mujoco.MjData(model) for _ in range(os.cpu_count() or 1)]
    kind = mujoco.mjtState.mjSTATE_FULLPHYSICS
    state = np.empty((size, mujoco.mj_stateSize(model, kind)))
    mujoco.mj_getState(model, workers[0], state[0], kind)
    state[1:] = state[0]
    rng = np.random.default_rng(0)
    # An open end is taken to be at 1, as in `tumble bench`.
    lower, upper = np.where(model.actuator_ctrllimited, model.actuator_ctrlrange.T, [[-1], [1]])

    def run(steps: int) -> float:
        """Returns the milliseconds a step."""
        actions = np.repeat(rng.uniform(lower, upper, (size, steps // HOLD, model.nu)), HOLD, axis=1)
        begin = time.perf_counter()
        state[:] = rollout.rollout(model, workers, state, actions)[0][:, -1]
        return (time.perf_counter() - begin) * 1e3 / steps

    run(WARM_UP)
    ms = min(run(STEPS) for _ in range(3))
    # The state is the time, and then the root's position.
    print(json.dumps({"engine": "mujoco", "scene": scene, "size": size, "ms_per_step": ms, "top": state[0, 3]}))


if __name__ == "__main__":
    main()
