"""A four-legged robot on rough ground."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from .. import read
from .._arguments import as_flag, as_number
from .._arrays import Floats, Integers, as_count
from .._camera import Camera
from .._probing import Rays
from .._readout import Readings
from .._scene import Scene
from ._random import Random
from ._task import Outcome, Task, reads_whole_state

# Y is up, and the robot faces along X. It is about the size of a small commercial one.
_LEGS = {"front_left": (1, -1), "front_right": (1, 1), "rear_left": (-1, -1), "rear_right": (-1, 1)}
_BONE, _FOOT, _TRUNK_MASS = 0.21, 0.025, 6.0
# The knees give backwards under load, so the feet stand behind the hips.
_STANCE = np.array([0.0, -0.8, 1.5] * 2 + [0.0, -1.0, 1.5] * 2, np.float32)
_STANDING_HEIGHT = 2 * _BONE * np.cos(0.75) + _FOOT
_STIFFNESS, _DAMPING, _STRONGEST = 40.0, 1.0, 25.0
# Radians from the stance for an action of 1.
_REACH = 0.5
# No command takes the robot from where it may start to the edge within an episode.
_GROUND_SIDE, _GROUND_CELL, _START_AREA = 64.0, 0.25, 8.0
_SCAN = Rays.height_scan((11, 7), 0.1, 5.0)
_SCAN_HEIGHT = 1.0
_READS = {
    "trunk_velocity": read.velocity("trunk", own_axes=True),
    "trunk_spin": read.spin("trunk", own_axes=True),
    "down": read.down("trunk"),
    "trunk_force": read.contact("force", "trunk"),
    "joint_positions": read.joint_positions(),
    "joint_velocities": read.joint_velocities(),
    "joint_efforts": read.joint_efforts(),
    "scan": read.ray_distances(_SCAN, on="trunk", position=(0, _SCAN_HEIGHT, 0), upright=True, only_fixed=True),
}


def _ground(roughness: float, seed: int) -> NDArray[np.float64]:
    """Rolling hills under bumps, as rows along Z."""
    random, count = np.random.default_rng(seed), round(_GROUND_SIDE / _GROUND_CELL) + 1
    z, x = np.indices((count, count)) * _GROUND_CELL
    waves = random.uniform((-0.8, -0.8, 0), (0.8, 0.8, 2 * np.pi), (6, 3))
    hills = sum(np.sin(along_x * x + along_z * z + phase) for along_x, along_z, phase in waves)
    return np.asarray(roughness * (hills + random.uniform(-0.5, 0.5, (count, count)))).round(4)


def _add_leg(scene: Scene, leg: str, front: int, side: int, stance: Floats) -> None:
    x, z, hip_height = 0.19 * front, 0.13 * side, 2 * _BONE + _FOOT
    bone = {"shape": "capsule", "half_height": 0.3 * _BONE, "position": (0, -0.45 * _BONE, 0)}
    foot = {"shape": "ball", "name": f"{leg}_foot", "radius": _FOOT, "position": (0, -_BONE, 0)}
    scene.add_body(f"{leg}_hip", position=(x, hip_height, 0.6 * z), mass=0.6, inertia=(6e-4,) * 3)
    scene.add_body(f"{leg}_thigh", position=(x, hip_height, z), mass=1.0, collider=bone | {"radius": 0.025})
    shin = [bone | {"radius": 0.012}, foot]
    scene.add_body(f"{leg}_shin", position=(x, hip_height - _BONE, z), mass=0.25, collider=shin)
    joints = [
        ("hip", "trunk", (1, 0, 0), (-0.8, 0.8)),
        ("thigh", f"{leg}_hip", (0, 0, 1), (-2.5, 1.0)),
        ("shin", f"{leg}_thigh", (0, 0, 1), (0.5, 2.7)),
    ]
    motor = {"stiffness": _STIFFNESS, "damping": _DAMPING, "max_effort": _STRONGEST}
    for (part, parent, direction, limits), angle in zip(joints, stance, strict=True):
        name, servo = f"{leg}_{part}", motor | {"target_position": angle}
        axis = {"limits": limits, "armature": 0.01, "start_position": angle, "motor": servo}
        scene.add_joint("revolute", name, parent=parent, child=name, direction=direction, articulated=True, **axis)
        scene.add_actuator(name, name=name, kind="position", gain=_REACH, offset=angle, range=(-1, 1))


def _scene(heights: NDArray[np.float64]) -> Scene:
    scene = Scene(time_step=0.01, substeps=2, friction_combine="min")
    scene.add_collider("height_field", name="ground", size=(_GROUND_SIDE,) * 2, heights=heights, friction=2)
    trunk = {"shape": "cuboid", "half_extents": (0.22, 0.055, 0.08)}
    scene.add_body("trunk", position=(0, 2 * _BONE + _FOOT, 0), mass=_TRUNK_MASS, collider=trunk)
    for (leg, (front, side)), stance in zip(_LEGS.items(), _STANCE.reshape(4, 3), strict=True):
        _add_leg(scene, leg, front, side, stance)
    scene.add("exclusion", bodies=scene.bodies)
    return scene


class Quadruped(Task):
    """Follow a commanded velocity over rough ground, with physics that differs in every episode.

    The 12 actions move the servos' targets by up to 0.5 rad from the stance. The 125 observations are the trunk's
    velocity, spin and the direction of gravity in its own axes; the command (forward, sideways, turning); the joints'
    positions less the stance, and their velocities; the last actions; and a 7 x 11 scan of the ground's height.
    The reward's form is that of Rudin et al. (2021). An episode ends when the trunk touches the ground or overturns.

    `roughness` is the size of the bumps in metres. `randomize` varies the feet's friction, the trunk's mass and centre
    of mass, and each servo's gains.
    """

    camera = Camera(follow="trunk", distance=2)

    def __init__(
        self,
        num_envs: int = 1,
        *,
        roughness: float = 0.05,
        terrain_seed: int = 0,
        randomize: bool = True,
        **options: Any,
    ) -> None:
        num_envs, self._randomize = as_count("num_envs", num_envs, 1), as_flag("randomize", randomize)
        self._heights = _ground(as_number("roughness", roughness), as_count("terrain_seed", terrain_seed, 0, 2**128))
        self.commands = np.zeros((num_envs, 3), np.float32)
        """In m/s, m/s and rad/s. Each episode draws its own, which may be overwritten to steer."""
        self._actions_now, self._actions_before = np.zeros((2, num_envs, 12), np.float32)
        defaults: dict[str, Any] = {"frame_skip": 2, "action_space": spaces.Box(-1, 1, (12,))}
        defaults["reads_state"] = reads_whole_state(self)
        super().__init__(_scene(self._heights), num_envs, reads=_READS, **defaults | options)

    def start(self, envs: Integers, random: Random) -> None:
        x, z, heading = random.uniform((-_START_AREA, -_START_AREA, -np.pi), (_START_AREA, _START_AREA, np.pi)).T
        row, column = (np.round((at + _GROUND_SIDE / 2) / _GROUND_CELL).astype(int)[:, None, None] for at in (z, x))
        near = np.arange(-2, 3)
        y = self._heights[row + near[:, None], column + near].max(axis=(1, 2)) + _STANDING_HEIGHT + 0.02
        rotation = np.stack([0 * x, np.sin(heading / 2), 0 * x, np.cos(heading / 2)], axis=1)
        pose = {"position": np.stack([x, y, z], axis=1), "rotation": rotation}
        self.sim.set_state(
            bodies="trunk", joint_positions=_STANCE + random.device_uniform(-0.1, 0.1), envs=envs, **pose
        )
        self.commands[envs], self._actions_now[envs] = random.uniform((-1, -0.5, -1), (1, 0.5, 1)), 0
        if self._randomize:
            self.sim.set_parameters(
                bodies="trunk",
                mass=_TRUNK_MASS + random.device_uniform(-1, 3),
                center_of_mass=random.device_uniform(-0.02, 0.02),
                colliders=self.sim.colliders.matching("*_foot"),
                friction=random.uniform(0.4, 1.25, 1),
                motor_stiffness=_STIFFNESS * random.device_uniform(0.8, 1.2),
                motor_damping=_DAMPING * random.device_uniform(0.8, 1.2),
                envs=envs,
            )

    def act(self, actions: NDArray[Any]) -> None:
        super().act(actions)
        self._actions_before, self._actions_now = self._actions_now, actions.clip(-1, 1)

    def observe(self, state: Readings) -> Floats:
        felt = state.trunk_velocity, state.trunk_spin, state.down
        rise = (_SCAN_HEIGHT + _STANDING_HEIGHT - state.scan.reshape(self.num_envs, -1)).clip(-1, 1)
        joints = state.joint_positions - _STANCE, state.joint_velocities
        return np.concatenate([*felt, self.commands, *joints, self._actions_now, rise], axis=1)

    def score(self, before: Readings, state: Readings, actions: NDArray[Any]) -> Outcome:
        velocity, spin, down, commands = state.trunk_velocity, state.trunk_spin, state.down, self.commands
        lag = np.square(velocity[:, 0] - commands[:, 0]) + np.square(velocity[:, 2] - commands[:, 1])
        rates = {
            "reward_velocity": np.exp(-4 * lag),
            "reward_turn": 0.5 * np.exp(-4 * np.square(spin[:, 1] - commands[:, 2])),
            "reward_bounce": -2 * np.square(velocity[:, 1]),
            "reward_sway": -0.05 * (np.square(spin[:, 0]) + np.square(spin[:, 2])),
            "reward_effort": -2e-4 * np.square(state.joint_efforts).sum(1),
            "reward_jerk": -0.01 * np.square(self._actions_now - self._actions_before).sum(1),
        }
        terms = {name: self.dt * rate for name, rate in rates.items()}
        has_fallen = (np.abs(state.trunk_force).max(axis=1) > 1) | (down[:, 1] > 0)
        # If costs could outweigh the rest, falling at once would pay.
        return Outcome(np.maximum(sum(terms.values()), 0), has_fallen, terms)
