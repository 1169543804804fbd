"""Franka's Panda, from the files of MuJoCo Menagerie."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from .._arguments import as_flag, as_list, as_word
from .._arrays import Floats, Integers, as_count
from .._camera import Camera
from .._loading import load
from .._scene import FilePath, Scene
from .._state import State
from .._tables import Table
from ._random import Random
from ._robot_files import model_path
from ._task import Outcome, Task

# A cylinder's axis is Y, and here Z is up.
_UPRIGHT = (0.5**0.5, 0.0, 0.0, 0.5**0.5)
_READY = (0.0, 0.1, 0.0, -2.2, 0.0, 2.3, 0.785, 0.04, 0.04)
# What an action of 1 asks for, in metres and radians.
_STRIDE, _TURN = 0.03, 0.15
_LIFTED = 0.15
_OPEN = 255


def _about_z(angle: Any) -> NDArray[np.float64]:
    return np.stack([0 * angle, 0 * angle, np.sin(angle / 2), np.cos(angle / 2)], axis=-1)


def _mug() -> Table:
    walls = [
        {
            "shape": "cuboid",
            "half_extents": (0.002, 0.0083, 0.035),
            "position": (0.029 * np.cos(angle), 0.029 * np.sin(angle), 0.005),
            "rotation": _about_z(angle),
        }
        for angle in np.arange(12) * np.pi / 6
    ]
    base = {"shape": "cylinder", "radius": 0.031, "half_height": 0.003, "position": (0, 0, -0.027)}
    bars = [((0.011, 0.004, 0.003), (0.041, 0, height)) for height in (-0.015, 0.025)]
    bars += [((0.003, 0.004, 0.023), (0.053, 0, 0.005))]
    handle = [{"shape": "cuboid", "half_extents": size, "position": at} for size, at in bars]
    return {"shape": "compound", "part": [*walls, base | {"rotation": _UPRIGHT}, *handle], "mass": 0.12}


# Each with its colour, and the height of its origin, where it is best held.
_OBJECTS: dict[str, tuple[Table, tuple[float, ...], float]] = {
    "cube": ({"shape": "cuboid", "half_extents": (0.02, 0.02, 0.02), "mass": 0.05}, (0.85, 0.2, 0.2, 1), 0.02),
    "mug": (_mug(), (0.95, 0.8, 0.25, 1), 0.03),
    "can": (
        {"shape": "cylinder", "radius": 0.027, "half_height": 0.04, "rotation": _UPRIGHT, "mass": 0.1},
        (0.2, 0.7, 0.35, 1),
        0.04,
    ),
}


class PandaPick(Task):
    """Lift an object by 15 cm. Each episode has one of `objects`, with a random size, place and heading.

    The 7 actions move the grip by up to 3 cm and turn it by up to 0.15 rad, in world axes; and close it, at -1, or open
    it. Differential IK drives the arm. The 29 observations are the joints' positions and velocities, the object's place
    from the grip and its rotation, its size, and which it is. With `observation="pixels"` they are a dict of the wrist
    camera's `"rgb"` and `"depth"`, of `image_size`, and of the `"joints"`. A step earns up to 1 for being near the
    object, and up to 4 for its height. `info["is_success"]` says whether it is lifted.
    """

    camera = Camera(target=(0.35, 0, 0.3), distance=1.6, azimuth=0.7, elevation=0.35)

    def __init__(
        self,
        num_envs: int = 1,
        *,
        objects: Sequence[str] = tuple(_OBJECTS),
        observation: Literal["state", "pixels"] = "state",
        image_size: tuple[int, int] = (64, 64),
        xml_file: FilePath | None = None,
        **options: Any,
    ) -> None:
        num_envs = as_count("num_envs", num_envs, 1)
        names = [as_word("objects", own, tuple(_OBJECTS)) for own in as_list("objects", objects, "a list of names")]
        if not names:
            raise ValueError(f"objects is empty; it must have some of {', '.join(_OBJECTS)}")
        self._choices = np.array([list(_OBJECTS).index(name) for name in names])
        self._sees, self._image_size = as_word("observation", observation, ("state", "pixels")) == "pixels", image_size
        self.variants, self.scales = np.zeros(num_envs, np.int64), np.ones(num_envs, np.float32)
        """Each environment's object, as 0 for the cube, 1 for the mug and 2 for the can; and its size."""
        scene = self.make_scene(xml_file, visuals=self._sees or options.get("render_mode") is not None)
        defaults: dict[str, Any] = {"frame_skip": 20, "action_space": spaces.Box(-1, 1, (7,))}
        super().__init__(scene, num_envs, **defaults | options)

    @staticmethod
    def make_scene(xml_file: FilePath | None = None, *, visuals: bool = False) -> Scene:
        """The arm with a site and an end effector `"grip"` and a camera `"wrist"`; and a body `"object"`."""
        scene = load(model_path("panda", xml_file), visuals=as_flag("visuals", visuals))
        # In the file's pyramidal cone a can creeps out of the fingers, as it does in MuJoCo.
        scene.configure(cone="elliptic", impratio=10)
        # The file's fingers squeeze a mug with 3 N. The real hand has up to 70.
        scene.update("joint", "split", motor={"stiffness": 1000, "damping": 100, "max_effort": 70})
        scene.add("site", name="grip", body="hand", position=(0, 0, 0.1034))
        scene.add("effector", name="grip", site="grip", control="differential_ik")
        # It is beside the palm, and leans towards the fingertips.
        lens = {"rotation": (0.7011, 0.7011, 0.0923, 0.0923), "field_of_view": 1.2, "near": 0.01, "far": 2.0}
        scene.add("camera", name="wrist", body="hand", position=(0.055, 0, 0.02), **lens)
        variants = [shape | {"name": name, "color": color} for name, (shape, color, _) in _OBJECTS.items()]
        scene.add_body("object", position=(0.5, 0, 0.02), collider={"variant": variants, "friction": 1.0})
        return scene

    def start(self, envs: Integers, random: Random) -> None:
        self.variants[envs] = self._choices[random.uniform(0, len(self._choices)).astype(int)]
        self.scales[envs] = random.uniform(0.9, 1.1)
        self.sim.set_parameters(variant=self.variants[envs], scale=self.scales[envs], bodies="object", envs=envs)
        place = np.column_stack([random.uniform((0.4, -0.2), (0.65, 0.2)), self._resting()[envs]])
        heading = _about_z(random.uniform(-np.pi, np.pi))
        self.sim.set_state(position=place, rotation=heading, bodies="object", envs=envs)
        angles = _READY + random.uniform(-0.05, 0.05, 9) * (np.arange(9) < 7)
        self.sim.set_state(joint_positions=angles, joints=range(9), envs=envs)

    def act(self, actions: NDArray[Any]) -> None:
        actions = np.clip(actions, -1, 1)
        motors = np.column_stack([np.tile(_READY[:7], (self.num_envs, 1)), _OPEN * (actions[:, 6] + 1) / 2])
        self.sim.set_controls(actions=motors)
        self.sim.set_controls(effector_action=actions[:, :6] * np.repeat([_STRIDE, _TURN], 3), effectors="grip")

    def observe(self, state: State) -> Any:
        joints = np.hstack([state.qpos[:, :9], state.qvel[:, :9]])
        if self._sees:
            images = self.sim.render(camera="wrist", size=self._image_size, outputs=("rgb", "depth"))
            return images | {"joints": joints}
        held = state.body("object")
        which = np.eye(len(_OBJECTS))[self.variants]
        return np.column_stack([joints, held.position - state.site("grip").position, held.rotation, self.scales, which])

    def score(self, before: State, state: State, actions: NDArray[Any]) -> Outcome:
        place = state.body("object").position
        apart, height = np.linalg.norm(place - state.site("grip").position, axis=1), place[:, 2] - self._resting()
        reward = 1 - np.tanh(5 * apart) + 4 * np.clip(height / _LIFTED, 0, 1) * (apart < 0.06)
        return Outcome(reward, False, {"is_success": (height > _LIFTED) & (apart < 0.06)})

    def _resting(self) -> Floats:
        return np.array([height for *_, height in _OBJECTS.values()], np.float32)[self.variants] * self.scales
