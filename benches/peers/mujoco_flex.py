"""MuJoCo's flex on the towels, by the method of docs/performance.md. Prints one JSON line.

usage: mujoco_flex.py towels SIZE
"""

import json
import os
import sys
import time

import mujoco
import numpy as np
from mujoco import rollout

# One of Tumble's steps is this many of MuJoCo's, whose default is 2 ms.
STEPS_A_FRAME, WARM_UP_FRAMES = 8, 18
BALL, EDGE = 0.08, 0.01
MODEL = f"""
<mujoco>
  <option timestep="{1 / (60 * STEPS_A_FRAME)}" solver="CG" tolerance="1e-6" jacobian="sparse"/>
  <size memory="50M"/>
  <worldbody>
    <geom type="plane" size="1 1 1"/>
    <geom type="sphere" size="{BALL}" pos="0 0 {BALL}"/>
    <flexcomp name="towel" type="grid" dim="2" count="32 32 1" spacing="{EDGE} {EDGE} {EDGE}" radius="{0.4 * EDGE}"
              pos="0.003 0.002 0.18" mass="0.03">
      <edge equality="true"/>
      <contact selfcollide="none"/>
    </flexcomp>
  </worldbody>
</mujoco>
"""


def main() -> None:
    if len(sys.argv) != 3 or sys.argv[1] != "towels":
        sys.exit(__doc__)
    size, model = int(sys.argv[2]), mujoco.MjModel.from_xml_string(MODEL)
    data, kind = mujoco.MjData(model), mujoco.mjtState.mjSTATE_FULLPHYSICS
    mujoco.mj_step(model, data, WARM_UP_FRAMES * STEPS_A_FRAME)
    state = np.empty((1, mujoco.mj_stateSize(model, kind)))
    mujoco.mj_getState(model, data, state[0], kind)
    states, starts = np.repeat(state, size, axis=0), np.tile(data.qacc_warmstart, (size, 1))
    workers = [mujoco.MjData(model) for _ in range(os.cpu_count() or 1)]

    begin = time.perf_counter()
    ends = rollout.rollout(model, workers, states, nstep=STEPS_A_FRAME, initial_warmstart=starts)[0][:, -1]
    ms = (time.perf_counter() - begin) * 1e3

    mujoco.mj_setState(model, data, ends[-1], kind)
    mujoco.mj_forward(model, data)
    top = data.flexvert_xpos[:, 2].max()
    if not 2 * BALL < top < 2 * BALL + 2 * EDGE:
        sys.exit(f"the towel does not lie on the ball: its top is at {top}")
    stretch = 100 * np.maximum(data.flexedge_length / model.flexedge_length0 - 1, 0).mean()
    print(
        json.dumps({"engine": "mujoco", "scene": "towels", "size": size, "ms_per_step": ms, "stretch_percent": stretch})
    )


if __name__ == "__main__":
    main()
