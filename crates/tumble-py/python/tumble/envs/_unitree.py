"""Unitree's Go1 and G1, from the files of MuJoCo Playground."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import read
from .._arguments import as_flag, as_instance
from .._arrays import Flags, Floats, Integers, as_count
from .._camera import Camera
from .._loading import load
from .._probing import Rays
from .._readout import Readings
from .._scene import FilePath, Scene
from .._terrain import Terrain
from ._curriculum import Curriculum
from ._joystick import Joystick, Robot
from ._random import Random
from ._robot_files import model_path
from ._task import Outcome

_WEIGHTS = {
    "velocity": 1.5,
    "turn": 1.0,
    "bounce": -1.0,
    "sway": -0.05,
    "tilt": -3.0,
    "effort": -2e-4,
    "jerk": -0.01,
    "pose": -0.1,
    "fidget": -0.5,
    "stride": 0.06,
    "hover": -0.5,
    "slip": -0.2,
}
_GO1 = Robot("trunk", ("FR", "FL", "RR", "RL"), "home", 0.3, (1.0, 0.6, 1.0), (-1.0, 2.0), 0.2, _WEIGHTS)
_G1 = Robot(
    "pelvis",
    ("left_foot", "right_foot"),
    "knees_bent",
    0.3,
    (1.0, 0.5, 1.0),
    (-1.0, 2.0),
    0.3,
    _WEIGHTS | {"effort": -1e-5, "jerk": -0.005, "stride": 0.2},
)
_SCAN = Rays.height_scan((11, 7), 0.1, 5.0)
_SCAN_HEIGHT = 1.0


def _model(robot: str, xml_file: FilePath | None, options: dict[str, Any]) -> Scene:
    return load(model_path(robot, xml_file), visuals=options.get("render_mode") is not None)


class Go1Flat(Joystick):
    """A quadruped follows a commanded velocity on flat ground, at 50 steps a second.

    An action of 1 moves one of the 12 servos' targets by 0.3 rad from the stance; larger ones are not clipped. The
    group `policy` has 48 observations: the trunk's velocity, spin and the direction of gravity in its own axes, the
    joints' angles from the stance and their rates, all with noise; then the last action, and the command. `critic` has
    the same without noise, and the motors' efforts, and the feet's contacts, times in the air and velocities. An
    episode ends when the trunk tilts by 60°.

    `randomize` gives each environment its own friction, trunk, gains and joints, which it keeps until it gets another
    seed. `noise` scales that of the observations. Every 4 s the robot is pushed by up to `push_speed` along X and Y.
    `command_limits` and `reward_weights` replace the defaults; `info` has each reward's term.
    """

    camera = Camera(follow="trunk", distance=2)

    def __init__(self, num_envs: int = 1, *, xml_file: FilePath | None = None, **options: Any) -> None:
        super().__init__(_model("go1", xml_file, options), _GO1, num_envs, **options)


class Go1Rough(Joystick):
    """`Go1Flat` on a `Terrain`. Both groups also have a scan of the ground's height, of 7 x 11 points 0.1 m apart.

    With `curriculum`, a robot that has walked off its patch moves up a level, and one that has gone less than half as
    far as its commands asked moves down. Otherwise each stays at a random level. `info["level"]` says where it is.
    """

    camera = Camera(follow="trunk", distance=2.5)

    def __init__(
        self,
        num_envs: int = 1,
        *,
        xml_file: FilePath | None = None,
        terrain: Terrain | None = None,
        curriculum: bool = True,
        **options: Any,
    ) -> None:
        scene, count = _model("go1", xml_file, options), as_count("num_envs", num_envs, 1)
        self.terrain = Terrain(step=0.1) if terrain is None else as_instance("terrain", terrain, Terrain, "a Terrain")
        floor: Any = next((own for own in scene.to_dict().get("collider", ()) if own.get("name") == "floor"), {})
        scene.remove("collider", "floor")
        keys: Any = {key: own for key, own in floor.items() if key not in ("shape", "normal", "position", "rotation")}
        self._advances = as_flag("curriculum", curriculum)
        first_levels = 1 if self._advances else self.terrain.levels
        self.curriculum = Curriculum(self.terrain.add_to(scene, **keys), count, first_levels)
        self._walked, self._asked = np.zeros((2, count), np.float32)
        scan = read.ray_distances(_SCAN, on="trunk", position=(0, 0, _SCAN_HEIGHT), upright=True, only_fixed=True)
        robot = replace(_GO1, weights=_WEIGHTS | {"tilt": -0.5})
        super().__init__(scene, robot, count, reads={"scan": scan}, **options)

    def _origins(self, envs: Integers, random: Random) -> Floats:
        walked, is_new = self._walked[envs], self.episode_numbers[envs] == 0
        has_passed = self._advances & (walked > self.terrain.patch / 2)
        has_failed = self._advances & (walked < 0.5 * np.minimum(self._asked[envs], self.terrain.patch / 2))
        self._walked[envs] = self._asked[envs] = 0
        return self.curriculum.place(envs, random, is_new=is_new, has_passed=has_passed, has_failed=has_failed)

    def _extras(self, state: Readings) -> list[Floats]:
        return [(_SCAN_HEIGHT + 0.3 - state.scan.reshape(self.num_envs, -1)).clip(-1, 1)]

    def score(self, before: Readings, state: Readings, actions: NDArray[Any]) -> Outcome:
        origins = self.curriculum.origins[self.curriculum.levels, self.curriculum.kinds]
        self._walked = np.maximum(self._walked, np.hypot(*(state.base_position - origins)[:, :2].T))
        self._asked += np.float32(self.dt) * np.hypot(*self.commands[:, :2].T)
        outcome = super().score(before, state, actions)
        # Beyond the border there is no ground.
        room = 0.5 * self.terrain.cell * np.array(self.terrain.heights.shape[::-1]) - 1
        has_left = (np.abs(state.base_position[:, :2]) > room).any(axis=1)
        return Outcome(
            outcome.reward, outcome.terminated | has_left, {**(outcome.info or {}), "level": self.curriculum.levels}
        )


class G1Flat(Joystick):
    """`Go1Flat` for a humanoid with 29 servos. An episode also ends when its pelvis is under 0.45 m."""

    camera = Camera(follow="pelvis", distance=3.5)

    def __init__(self, num_envs: int = 1, *, xml_file: FilePath | None = None, **options: Any) -> None:
        super().__init__(_model("g1", xml_file, options), _G1, num_envs, **options)

    def _has_fallen(self, state: Readings) -> Flags:
        return super()._has_fallen(state) | (state.base_position[:, 2] < 0.45)  # type: ignore[no-any-return]
