"""MotrixSim on an MJCF file, by the method of docs/performance.md. Prints one JSON line.

usage: motrixsim_batch.py FILE SIZE

For a file that MotrixSim cannot load, the line has the reason as `refused`, and no time.
"""

import json
import sys
import time

import motrixsim
import numpy as np

WARM_UP, STEPS, HOLD = 100, 20, 5


def measure(scene: str, size: int) -> dict[str, float | str]:
    try:
        model = motrixsim.load_model(scene)
    except (KeyboardInterrupt, SystemExit):
        raise
    # A panic in its Rust core arrives as a bare BaseException.
    except BaseException as error:
        return {"refused": " ".join(str(error).split())}
    data, rng = motrixsim.SceneData(model, batch=[size]), np.random.default_rng(0)
    # An open end is taken to be at 1, as in `tumble bench`.
    lower, upper = np.nan_to_num(model.actuator_ctrl_limits, neginf=-1, posinf=1)

    def run(steps: int) -> float:
        """Returns the milliseconds a step."""
        actions = rng.uniform(lower, upper, (steps // HOLD, size, len(lower))).astype(np.float32)
        begin = time.perf_counter()
        for held in actions:
            data.actuator_ctrls = held
            model.step_n(data, HOLD)
            _ = data.dof_pos
        return (time.perf_counter() - begin) * 1e3 / steps

    run(WARM_UP)
    return {"ms_per_step": min(run(STEPS) for _ in range(3))}


if __name__ == "__main__":
    path, count = sys.argv[1], int(sys.argv[2])
    print(json.dumps({"engine": "motrixsim", "scene": path, "size": count} | measure(path, count)))
