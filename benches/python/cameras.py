"""Frames a second of a camera in Menagerie's ALOHA, beside MuJoCo's renderer; and the cost of many variants.

MUJOCO_GL=egl python cameras.py

MuJoCo draws through the system's OpenGL, so on a machine with no GPU both use Mesa's rasteriser, on all the cores.
"""

import statistics
import time
from collections.abc import Callable

import numpy as np

import tumble

SIDE, ENVS, ROUNDS = 64, 256, 7
CAMERAS = ("overhead_cam", "wrist_cam_left", "teleoperator_pov")


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_ratio(
    first: Callable[[], object], second: Callable[[], object], rounds: int = ROUNDS
) -> tuple[float, float]:
    """The first's seconds, and the second's as a multiple. They take turns."""
    first(), second()
    pairs = [(seconds(first), seconds(second)) for _ in range(rounds)]
    return statistics.median(own for own, _ in pairs), statistics.median(other / own for own, other in pairs)


def aloha(camera: str) -> None:
    # Once it has loaded the system's Mesa, a newer one's Vulkan driver does not load.
    tumble.Simulation(tumble.Scene(), 1)
    import mujoco

    path = tumble.envs.model_path("aloha")
    model, scene = mujoco.MjModel.from_xml_path(str(path)), tumble.load(path, visuals=True)
    # One sample a pixel, and no shadows or mirrors: MuJoCo at its fastest.
    model.vis.quality.offsamples = 0
    data, renderer = mujoco.MjData(model), mujoco.Renderer(model, SIDE, SIDE)
    for flag in (mujoco.mjtRndFlag.mjRND_SHADOW, mujoco.mjtRndFlag.mjRND_REFLECTION):
        renderer.scene.flags[flag] = False
    spread = np.where(model.jnt_type == mujoco.mjtJoint.mjJNT_HINGE, 0.3, 0)
    poses = model.key_qpos[0] + spread * np.random.default_rng(0).uniform(-1, 1, (10 * ENVS, model.nq))
    few, many = (tumble.Simulation(scene, count) for count in (ENVS, 10 * ENVS))
    few.set_state(qpos=poses[:ENVS])
    many.set_state(qpos=poses)

    def pose(env: int) -> None:
        data.qpos[:] = poses[env]
        mujoco.mj_kinematics(model, data)
        mujoco.mj_camlight(model, data)
        renderer.update_scene(data, camera)

    # MuJoCo takes a time in proportion to the frames, so a part of them tells it. One pass gives both images.
    def theirs(count: int = ENVS // 16) -> None:
        colors, depths = np.empty((SIDE, SIDE, 3), np.uint8), np.empty((SIDE, SIDE), np.float32)
        for env in range(count):
            pose(env)
            mujoco.mjr_render(renderer._rect, renderer.scene, renderer._mjr_context)
            mujoco.mjr_readPixels(colors, depths, renderer._rect, renderer._mjr_context)

    def ours(sim: tumble.Simulation, shadows: bool = False) -> Callable[[], object]:
        return lambda: sim.render(camera=camera, size=(SIDE, SIDE), outputs=("rgb", "depth"), shadows=shadows)

    own, ratio = median_ratio(ours(few), theirs)
    shaded = median_ratio(ours(few), ours(few, True))[1]

    def ten_times() -> None:
        for _ in range(10):
            ours(few)()

    # Both sides take about as long. A median of short runs would leave out the interruptions that every long one has.
    growth = 10 * median_ratio(ten_times, ours(many))[1]
    print(f"{camera}: {ENVS / own:.0f} frames/s, {16 * ratio:.1f} times MuJoCo's")
    print(f"  shadows cost {shaded:.2f} times as much, and ten times the environments {growth:.1f}")

    images = few.render(slice(8), camera=camera, size=(SIDE, SIDE), outputs=("depth", "segmentation"))
    bodies = np.array([*(few.bodies.index(model.body(own).name) if own else -1 for own in model.geom_bodyid), -1])
    same, errors = [], []
    for env, (depth, seen) in enumerate(zip(images["depth"], images["segmentation"], strict=True)):
        pose(env)
        renderer.enable_depth_rendering()
        other = renderer.render()
        renderer.enable_segmentation_rendering()
        geoms = renderer.render()[..., 0]
        renderer.disable_segmentation_rendering()
        same.append((few.drawn_bodies[seen] == bodies[geoms]) & ((seen < 0) == (geoms < 0)))
        around = np.lib.stride_tricks.sliding_window_view(np.pad(geoms, 1, constant_values=-1), (3, 3))
        errors.extend(np.abs(depth - other)[(around == geoms[..., None, None]).all(axis=(2, 3)) & (geoms >= 0)])
    print(f"  bodies agree on {np.mean(same):.2%} of pixels; away from edges, depth to 1 mm on", end=" ")
    print(f"{np.mean(np.array(errors) < 1e-3):.2%}")
    renderer.close()


def variants(are_turned: bool) -> None:
    turns = np.random.default_rng(1).normal(size=(4000, 1, 4))
    turns /= np.linalg.norm(turns, axis=-1, keepdims=True)

    def falling(count: int, is_plain: bool = False) -> Callable[[], object]:
        random = np.random.default_rng(0)
        rounded = random.normal(size=(count, 16, 3))
        hulls = 0.05 * rounded / np.linalg.norm(rounded, axis=-1, keepdims=True)
        shapes = [{"shape": "hull", "points": points} for points in hulls]
        scene = tumble.Scene(sleep=False)
        scene.add_collider("cuboid", half_extents=(1, 0.1, 1), position=(0, -0.1, 0))
        scene.add_body("object", position=(0, 0.06, 0), collider=shapes[0] if is_plain else {"variant": shapes})
        sim = tumble.Simulation(scene, 4000)
        if not is_plain:
            sim.set_parameters(variant=np.arange(4000) % count, bodies="object")

        def run() -> None:
            sim.reset()
            if are_turned:
                sim.set_state(rotation=turns)
            sim.step(steps=100)
            sim.wait()

        return run

    one, plain = (median_ratio(own, falling(1000), 3 * ROUNDS)[1] for own in (falling(1), falling(1, True)))
    print("Each turned at random:" if are_turned else "All from one pose:", end=" ")
    print(f"1,000 variants cost {one:.2f} times the step of one, and {plain:.2f} times that of a plain collider")


if __name__ == "__main__":
    for each in CAMERAS:
        aloha(each)
    variants(False)
    variants(True)
