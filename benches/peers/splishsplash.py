"""SPlisHSPlasH on the dam of 32,768 particles, by the method of docs/performance.md. Prints one JSON line.

usage: splishsplash.py pbf|dfsph dam 32768
"""

import ctypes
import json
import os
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

import numpy as np

TANK = [1.6, 1.0, 0.66]
STEPS_A_FRAME, ITERATIONS, VOLUME_MAPS = 4, 4, 2
# DFSPH keeps its defaults, and iterates until it meets their tolerances.
METHODS: dict[str, dict[str, object]] = {
    "pbf": {"simulationMethod": 2, "PBF": {"minIterations": ITERATIONS, "maxIterations": ITERATIONS}},
    "dfsph": {"simulationMethod": 4},
}


def write_scene(folder: Path, method: str) -> Path:
    corners = [[(index >> axis & 1) - 0.5 for axis in range(3)] for index in range(8)]
    strips = [(1, 3, 4, 2), (5, 6, 8, 7), (1, 2, 6, 5), (3, 7, 8, 4), (1, 5, 7, 3), (2, 4, 8, 6)]
    lines = [f"v {x} {y} {z}" for x, y, z in corners] + [f"f {a} {b} {c}\nf {a} {c} {d}" for a, b, c, d in strips]
    (folder / "tank.obj").write_text("\n".join(lines) + "\n")
    settings = {
        **METHODS[method],
        "boundaryHandlingMethod": VOLUME_MAPS,
        "particleRadius": 0.01,
        "timeStepSize": 1 / (60 * STEPS_A_FRAME),
        "cflMethod": 0,
        "stopAt": 1.0,
    }
    tank = {"geometryFile": "tank.obj", "scale": TANK, "translation": [side / 2 for side in TANK]}
    walls = {"isDynamic": False, "isWall": True, "mapInvert": True, "mapThickness": 0.0, "mapResolution": [32, 20, 14]}
    scene = {
        "Configuration": settings,
        "Materials": [{"id": "Fluid", "viscosityMethod": 1, "Standard viscosity": {"viscosity": 0.001}}],
        "RigidBodies": [tank | walls],
        "FluidBlocks": [{"start": [0, 0, 0], "end": [0.66, 0.66, 0.66], "denseMode": 0}],
    }
    (folder / "dam.json").write_text(json.dumps(scene))
    return folder / "dam.json"


def run(folder: Path, method: str) -> dict[str, float]:
    # The wheel's own GL library crashes unless the system's has been loaded first.
    ctypes.CDLL("libGL.so.1")
    engine = import_module("pysplishsplash")
    runner = engine.Exec.SimulatorBase()
    runner.init(
        sceneFile=str(write_scene(folder, method)),
        outputDir=str(folder),
        useGui=False,
        useCache=False,
        initialPause=False,
    )
    runner.initSimulation()
    fluid = engine.Simulation.getCurrent().getFluidModel(0)
    entered: list[float] = []
    left: list[float] = []
    compressions: list[float] = []
    points = np.zeros((fluid.numActiveParticles(), 3))

    def observe() -> None:
        entered.append(time.perf_counter())
        densities = np.asarray(fluid.getFieldBuffer("density"))[: len(points)]
        compressions.append(float(np.clip(densities / 1000 - 1, 0, None).mean()))
        points[:] = np.asarray(fluid.getFieldBuffer("position")).reshape(-1, 3)[: len(points)]
        left.append(time.perf_counter())

    runner.setTimeStepCB(observe)
    runner.runSimulation()
    if len(points) != 32768 or points.min() < 0 or (points > TANK).any():
        sys.exit(f"the dam went wrong: {len(points)} particles, from {points.min(0)} to {points.max(0)}")
    step = float(np.mean(np.subtract(entered[1:], left[:-1])))
    return {
        "ms_per_step": 1e3 * STEPS_A_FRAME * step,
        "compression_percent": 100 * float(np.mean(compressions)),
        "mean_height": float(points[:, 1].mean()),
        "top": float(points[:, 1].max()),
    }


def main() -> None:
    if sys.argv[2:] != ["dam", "32768"] or sys.argv[1] not in METHODS:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        report = run(Path(folder), sys.argv[1])
    print(json.dumps({"engine": "splishsplash", "scene": "dam", "size": 32768} | report), flush=True)
    # The library writes more on its way out.
    os._exit(0)


if __name__ == "__main__":
    main()
