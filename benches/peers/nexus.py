"""Nexus on the scenes of docs/performance.md. Prints one JSON line.

usage: nexus.py stacks|pile|FILE.xml SIZE
"""

import json
import os
import sys
import time
from collections.abc import Iterator

import nexus3d as nx

Point = tuple[float, float, float]


def stack() -> Iterator[Point]:
    for row in range(5):
        for k in range(5 - row):
            yield (1.05 * (k + 0.5 * row), 0.5 + row, 0.0)


def pile(side: int) -> Iterator[Point]:
    for layer in range(10):
        inset = 0.55 * (layer - side)
        for i in range(side - layer):
            for k in range(side - layer):
                yield (1.1 * i + inset, 0.55 + 1.05 * layer, 1.1 * k + inset)


def add(state: nx.NexusState, env: int, body: nx.RigidBodyBuilder, half: Point, at: Point) -> None:
    collider = nx.ColliderBuilder.cuboid(*half).build()
    state.insert_rigid_body_in(env, body.translation(nx.Vec3(*at)).build(), collider, nx.RbdCoupling.NONE)


def main() -> None:
    scene, size = sys.argv[1], int(sys.argv[2])
    is_robot = scene.endswith(".xml")
    start = time.perf_counter()
    viewer = nx.NexusViewer(64, 64, headless=True)
    viewer = viewer.with_backend("webgpu") or viewer
    viewer.init_backend()
    state, pipeline = nx.NexusState(), nx.NexusPipeline()
    for env in range(1 if scene == "pile" else size):
        if env:
            state.add_environment()
        if is_robot:
            state.insert_mjcf(viewer, scene, env=env)
            continue
        add(state, env, nx.RigidBodyBuilder.fixed(), (200, 0.5, 200), (0, -0.5, 0))
        for at in pile(size) if scene == "pile" else stack():
            add(state, env, nx.RigidBodyBuilder.dynamic(), (0.5, 0.5, 0.5), at)
    state.set_rbd_collisions_capacity(12 * 10 * size * size if scene == "pile" else 64)
    if is_robot:
        state.set_rbd_timestep(0.01, 1)
    state.finalize(viewer)
    if is_robot:
        state.set_rbd_gravity(viewer, nx.Vec3(0, 0, -9.81))

    def run(steps: int) -> tuple[float, float]:
        """Returns the milliseconds a step, and the highest centre at the end."""
        begin = time.perf_counter()
        for _ in range(steps):
            pipeline.simulate(viewer, state)
        positions, _ = state.read_body_poses(viewer)
        return (time.perf_counter() - begin) * 1e3 / steps, float(positions[:, 1].max())

    run(1)
    first_step = time.perf_counter() - start
    # A robot has no controls here, so only its first step is compared.
    run(1 if is_robot else 59)
    ms, top = min(run(1 if is_robot else 20) for _ in range(3))
    report = {"engine": "nexus", "scene": scene, "size": size, "ms_per_step": ms, "top": top}
    print(json.dumps({**report, "first_step_s": first_step}), flush=True)
    # The result is out, so the teardown of the viewer is skipped.
    os._exit(0)


if __name__ == "__main__":
    main()
