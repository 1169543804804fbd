import os
import sys
from pathlib import Path

import pytest

import tumble

sys.path.append(str(Path(__file__).parents[3] / "examples" / "python"))
# Ray reads these when it is first imported. Despite its name, the first keeps it on loopback on every system.
os.environ.update(RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_USAGE_STATS_ENABLED="0")


@pytest.fixture
def scene():
    """A ball in the air, a box on the floor, and a driven arm that turns about the vertical."""
    scene = tumble.Scene(gravity=(0, -10, 0), time_step=0.01)
    scene.add_collider("plane", name="floor")
    scene.add_body("ball", position=(0, 3, 0), mass=2, collider={"shape": "ball", "name": "skin", "radius": 0.5})
    scene.add_body("box", position=(3, 0.5, 0), mass=4, collider={"shape": "cuboid", "half_extents": (0.5, 0.5, 0.5)})
    scene.add_body("arm", position=(-3, 1, 0), mass=1, inertia=(2, 2, 2))
    scene.add_joint("revolute", "shoulder", child="arm", direction=(0, 1, 0), articulated=True)
    scene.add_actuator("shoulder", name="motor", gear=3, range=(-1, 1))
    scene.add("sensor", name="angle", kind="axis_position", joint="shoulder")
    scene.add("imu", name="chip", body="box")
    scene.add("keyframe", name="high", state=[{"body": "ball", "position": (0, 7, 0)}])
    return scene


@pytest.fixture
def sim(scene):
    return tumble.Simulation(scene, 4, observe=["contacts", "events", "joint_forces"])
