"""A pole on a cart."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import read
from .._arrays import Floats, Integers
from .._camera import Camera
from .._readout import Readings
from .._scene import Scene
from ._random import Random
from ._task import Outcome, Task, reads_whole_state

_END_OF_TRACK = 2.4
_FALLEN = np.radians(12)


def _scene() -> Scene:
    scene = Scene(time_step=0.02, gravity=(0, -9.8, 0))
    apart: dict[str, Any] = {"collides_with": []}
    scene.add_collider("cuboid", half_extents=(_END_OF_TRACK + 0.25, 0.015, 0.015), **apart)
    scene.add_body("cart", mass=1, collider={"shape": "cuboid", "half_extents": (0.25, 0.1, 0.12), **apart})
    rod = {"shape": "cylinder", "half_height": 0.5, "radius": 0.025, **apart}
    scene.add_body("pole", position=(0, 0.5, 0.15), mass=0.1, inertia=(0.1 / 12, 3e-5, 0.1 / 12), collider=rod)
    scene.add_joint("prismatic", "slider", child="cart", direction=(1, 0, 0), articulated=True)
    foot, across = (0, -0.5, 0), (0, 0, -1)
    scene.add_joint(
        "revolute", "hinge", parent="cart", child="pole", articulated=True, child_anchor=foot, direction=across
    )
    scene.add_actuator("slider", name="push", gear=10, range=(-1, 1))
    return scene


class CartPole(Task):
    """The cart and pole of Barto, Sutton and Anderson (1983), with the figures of Gymnasium's `CartPole-v1`.

    The action, from -1 to 1, pushes with up to 10 N. The observation is the cart's position and velocity, then the
    pole's angle and spin. Each step earns 1, until the pole leans by 12° or the cart has gone 2.4 m.
    """

    camera = Camera(target=(0, 0.4, 0), distance=5, azimuth=0, elevation=0.1)

    def __init__(self, num_envs: int = 1, **options: Any) -> None:
        reads = {"joint_positions": read.joint_positions(), "joint_velocities": read.joint_velocities()}
        super().__init__(_scene(), num_envs, reads=reads, **{"reads_state": reads_whole_state(self), **options})

    def start(self, envs: Integers, random: Random) -> None:
        positions, velocities = (random.device_uniform(-0.05, 0.05) for _ in range(2))
        self.sim.set_state(joint_positions=positions, joint_velocities=velocities, envs=envs)

    def observe(self, state: Readings) -> Floats:
        return np.stack([state.joint_positions, state.joint_velocities], axis=-1).reshape(-1, 4)

    def score(self, before: Readings, state: Readings, actions: NDArray[Any]) -> Outcome:
        return Outcome(1.0, (np.abs(state.joint_positions) > (_END_OF_TRACK, _FALLEN)).any(axis=1))
