"""Water from one cup into another."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from .._arguments import as_number
from .._arrays import Flags, Floats, Integers, as_count
from .._camera import Camera
from .._rotations import unrotate
from .._scene import Scene
from .._state import State
from .._tables import Table
from ._random import Random
from ._task import Outcome, Task

# Half the inner width, and the inner height. Each cup's origin is the middle of its inside.
_JUG, _BOWL = (0.05, 0.16), (0.1, 0.12)
_WALL = 0.01
_JUG_START, _BOWL_HEIGHT = (0.0, 0.28, 0.0), _BOWL[1] / 2 + _WALL
# Of the jug's x, y and tilt: their bounds, which keep it clear of the bowl, and their speeds for an action of 1.
_LOWEST, _HIGHEST, _FASTEST = np.array([(-0.3, 0.25, -2.6), (0.3, 0.45, 2.6), (0.3, 0.3, 2.0)], np.float32)
_NEARLY_ALL = 0.95


def _cup(half_width: float, height: float) -> list[Table]:
    out, wall, half = half_width + _WALL, _WALL / 2, height / 2
    slabs = [((out, wall, out), (0.0, -half - wall, 0.0))]
    for side in (-half_width - wall, half_width + wall):
        slabs += [((wall, half, out), (side, 0, 0)), ((out, half, wall), (0, 0, side))]
    glass = (0.75, 0.85, 0.9, 0.25)
    return [{"shape": "cuboid", "half_extents": size, "position": at, "color": glass} for size, at in slabs]


def _scene(spacing: float) -> Scene:
    scene = Scene()
    scene.add_collider("plane", name="floor")
    scene.add_body("jug", kind="kinematic", position=_JUG_START, collider=_cup(*_JUG))
    scene.add_body("bowl", kind="kinematic", position=(0.2, _BOWL_HEIGHT, 0), collider=_cup(*_BOWL))
    scene.add("particle_system", spacing=spacing)
    half_depth = 0.3 * _JUG[1]
    centre = (0, _JUG_START[1] - _JUG[1] / 2 + half_depth, 0)
    water = {"shape": "cuboid", "half_extents": (_JUG[0], half_depth, _JUG[0]), "position": centre}
    scene.add("particles", name="water", fill=[water])
    return scene


def _holds(cup: tuple[float, float], points: Floats) -> Flags:
    return np.asarray((np.abs(points) < (cup[0], cup[1] / 2, cup[0])).all(axis=-1))


class Pouring(Task):
    """Pour a jug of water into a bowl, which stands to either side of it.

    The 3 actions are the jug's velocity along X and Y, and its rate of tilt. The 9 observations are its x, y and tilt;
    the bowl's x less the jug's; the shares of the water that are in the jug, in the bowl and spilt; and the water's
    mean x and y from the jug. A step earns the share that reaches the bowl, less the share that is spilt. An episode
    ends when 95% is one or the other. `spacing` is that of the particles, in metres.
    """

    camera = Camera(target=(0, 0.2, 0), distance=1.1, azimuth=0.2, elevation=0.3)

    def __init__(self, num_envs: int = 1, *, spacing: float = 0.02, **options: Any) -> None:
        num_envs = as_count("num_envs", num_envs, 1)
        self._poses, self._worth = np.zeros((num_envs, 3), np.float32), np.zeros(num_envs)
        defaults: dict[str, Any] = {"frame_skip": 3, "action_space": spaces.Box(-1, 1, (3,))}
        super().__init__(_scene(as_number("spacing", spacing)), num_envs, **defaults | options)

    def start(self, envs: Integers, random: Random) -> None:
        distance, side = random.uniform((0.15, -1), (0.3, 1)).T
        position = np.copysign(distance, side)[:, None] * (1, 0, 0) + (0, _BOWL_HEIGHT, 0)
        self.sim.set_state(bodies="bowl", position=position, envs=envs)
        self._poses[envs], self._worth[envs] = _JUG_START, 0

    def act(self, actions: NDArray[Any]) -> None:
        self._poses = (self._poses + self.dt * _FASTEST * actions.clip(-1, 1)).clip(_LOWEST, _HIGHEST)
        x, y, tilt = self._poses.T
        rotation = np.stack([0 * x, 0 * x, -np.sin(tilt / 2), np.cos(tilt / 2)], axis=1)
        self.sim.set_next_pose("jug", np.stack([x, y, 0 * x], axis=1), rotation, steps=self.frame_skip)

    def observe(self, state: State) -> Floats:
        water, jug, bowl = self.sim.particles().position, state.body(["jug"]), state.body(["bowl"])
        from_jug = water - jug.position
        in_jug, in_bowl = _holds(_JUG, unrotate(jug.rotation, from_jug)), _holds(_BOWL, water - bowl.position)
        spilt = ~in_bowl & (water[..., 1] < _BOWL_HEIGHT)
        self._shares = np.stack([in_jug, in_bowl, spilt], axis=1).mean(axis=-1)
        mean = np.ascontiguousarray(from_jug[..., :2].swapaxes(1, 2)).mean(axis=-1)
        offset = (bowl.position - jug.position)[..., 0]
        return np.concatenate([self._poses, offset, self._shares, mean], axis=1, dtype=np.float32)

    def score(self, before: State, state: State, actions: NDArray[Any]) -> Outcome:
        _, poured, spilt = self._shares.T
        reward, self._worth = poured - spilt - self._worth, poured - spilt
        return Outcome(reward, poured + spilt >= _NEARLY_ALL, {"poured": poured, "spilt": spilt})
