"""An arm lifts a mug of water, and pours it into a bowl. It needs the extra `robots`."""

import numpy as np

import tumble

OPEN, SHUT = 255, 0
MUG, BOWL, ABOVE = np.array([0.5, 0, 0.03]), np.array([0.6, 0.2, 0]), np.array([0, 0, 0.17])


def make_scene() -> tumble.Scene:
    scene = tumble.envs.PandaPick.make_scene()
    # A scene starts with the first of its variants.
    mug = scene.to_dict()["body"][-1]["collider"][0]
    scene.remove("body", "object")
    scene.add_body("mug", position=MUG, rotation=(0, 0, 1, 0), collider=mug | {"variant": mug["variant"][1:2]})
    for way in np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)]):
        size = np.array([0.11, 0.11, 0.025]) - 0.105 * np.abs(way)
        scene.add_collider("cuboid", half_extents=size, position=BOWL + 0.105 * way + (0, 0, 0.025))
    scene.add("particle_system", spacing=0.008)
    column = {"shape": "cylinder", "radius": 0.024, "half_height": 0.02, "rotation": (0.5**0.5, 0, 0, 0.5**0.5)}
    scene.add("particles", name="water", fill=[column | {"position": MUG}])
    return scene


def pour() -> tuple[float, float]:
    """The shares of the water that the mug carries to the bowl, and that end up in the bowl."""
    sim = tumble.Simulation(make_scene(), 1)

    def pose(place: np.ndarray, tilt: float) -> np.ndarray:
        """The hand points down, and is tilted about Y, the line between its fingers."""
        return np.array([*place, np.cos(tilt / 2), 0, -np.sin(tilt / 2), 0])

    def share_near(place: np.ndarray, reach: float) -> float:
        return float((np.abs(sim.particles("water").position[0] - place) < reach).all(axis=1).mean())

    # It holds the mug while it leans back, so that it can tip it past the level.
    grip, lean = MUG + np.array([0, 0, 0.02]), -0.6
    start = pose(grip + ABOVE, lean)
    sim.reset(keyframe="home")
    ready = sim.solve_ik("grip", start[:3], start[3:])
    sim.set_state(joint_positions=ready.joint_positions, joints=ready.axes)
    place, tilt = start[:3], lean

    def move(goal: np.ndarray, angle: float, fingers: float, seconds: float) -> None:
        nonlocal place, tilt
        sim.set_controls(actions=[*ready.joint_positions[0], fingers])
        for share in 0.5 - 0.5 * np.cos(np.linspace(0, np.pi, round(seconds / 0.02))):
            sim.set_controls(effector_pose=pose(place + share * (goal - place), tilt + share * (angle - tilt)))
            sim.step(steps=10)
        place, tilt = goal, angle

    over = BOWL + ABOVE + np.array([-0.04, 0, 0])
    for goal, fingers, seconds in [(grip, OPEN, 1), (grip, OPEN, 0.3), (grip, SHUT, 0.4), (grip + ABOVE, SHUT, 1)]:
        move(goal, lean, fingers, seconds)
    move(over, lean, SHUT, 1.2)
    carried = share_near(sim.read().body("mug").position[0], 0.045)
    for seconds in (2, 1):
        move(over, 1.3, SHUT, seconds)
    return carried, share_near(BOWL, 0.1)


if __name__ == "__main__":
    print("carried {:.0%} of the water, and poured {:.0%} into the bowl".format(*pour()))
