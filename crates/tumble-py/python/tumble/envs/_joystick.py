"""A legged robot that follows a commanded velocity."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from .. import read
from .._arguments import as_flag, as_mapping, as_number
from .._arrays import Flags, Floats, Integers, as_count, shaped
from .._names import hint
from .._readout import Readings
from .._scene import Scene
from ._mujoco_task import squares
from ._random import Random
from ._task import Outcome, Task, reads_whole_state

_STEP_SECONDS = 0.02
# In steps: how long a command holds, and the time from one push to the next.
_COMMAND_STEPS, _PUSH_STEPS = 250, 200
# The shares of commands that ask it to stand and to turn on the spot, and the size under which one counts as standing.
_STANDING, _TURNING, _STILL = 0.1, 0.15, 0.1
# The reach of the noise on each of the policy's readings.
_NOISE = {"velocity": 0.1, "spin": 0.2, "down": 0.05, "angles": 0.02, "rates": 1.0}


@dataclass(frozen=True)
class Robot:
    """What a task must know of a model with Z up, whose actuators are position servos on its joints, in their order."""

    base: str
    feet: tuple[str, ...]
    """Each is a collider and a site."""
    keyframe: str
    reach: float
    """The radians by which an action of 1 moves a target from the keyframe's pose."""
    fastest: tuple[float, float, float]
    """The largest commands: forward and sideways in m/s, and turning in rad/s."""
    added_mass: tuple[float, float]
    stride_seconds: float
    """The time in the air beyond which a foot's landing pays. Beyond twice that, it is hovering."""
    weights: Mapping[str, float]


class Joystick(Task):
    """The rewards' forms are those of Rudin et al. (2021). Each is a rate, and their sum is at least 0."""

    def __init__(
        self,
        scene: Scene,
        robot: Robot,
        num_envs: int,
        *,
        randomize: bool = True,
        noise: float = 1.0,
        push_speed: float = 0.5,
        command_limits: ArrayLike | None = None,
        reward_weights: Mapping[str, float] | None = None,
        reads: Mapping[str, read.Reading] | None = None,
        **options: Any,
    ) -> None:
        count, self._robot = as_count("num_envs", num_envs, 1), robot
        self._randomize, self._push_speed = as_flag("randomize", randomize), as_number("push_speed", push_speed)
        self._fastest = shaped("command_limits", robot.fastest if command_limits is None else command_limits, (3,))
        self._weights = dict(robot.weights)
        for name, weight in as_mapping("reward_weights", {} if reward_weights is None else reward_weights).items():
            if name not in self._weights:
                raise ValueError(f"there is no reward {name!r}; {hint(name, self._weights)}")
            self._weights[name] = as_number(name, weight)
        self.commands = np.zeros((count, 3), np.float32)
        """Forward and sideways in m/s, and turning in rad/s. They may be overwritten, if `draws_commands` is false."""
        self.draws_commands = True
        """Whether each environment draws a command at its start, and every 5 s after."""
        joints, feet = len(scene.actuators), list(robot.feet)
        if joints != len(scene.axes):
            raise ValueError(f"the model has {joints} actuators; it needs one for each of its {len(scene.axes)} joints")
        self._last_actions, self._earlier_actions = np.zeros((2, count, joints), np.float32)
        self._air_times = np.zeros((count, len(feet)), np.float32)
        self._stance = np.zeros(joints, np.float32)
        felt = {
            "velocity": read.velocity(robot.base, own_axes=True),
            "spin": read.spin(robot.base, own_axes=True),
            "down": read.down(robot.base),
            "angles": read.joint_positions(),
            "rates": read.joint_velocities(),
        }
        noisy = {f"noisy_{name}": own.noise(as_number("noise", noise) * _NOISE[name]) for name, own in felt.items()}
        hidden = {
            "efforts": read.joint_efforts(),
            "found": read.contact("found", colliders=feet, against_colliders="floor"),
            "feet_velocities": read.velocity(sites=feet),
            "base_position": read.position(robot.base),
        }
        defaults: dict[str, Any] = {
            "frame_skip": max(round(_STEP_SECONDS / scene.time_step), 1),
            "keyframe": robot.keyframe,
            "action_space": spaces.Box(-1, 1, (joints,)),
            "reads_state": reads_whole_state(self),
        }
        super().__init__(scene, count, reads={**noisy, **felt, **hidden, **(reads or {})}, **defaults | options)
        self._learn_model()

    def _learn_model(self) -> None:
        self.sim.reset(keyframe=self._keyframe)
        base, names = self._robot.base, ("motor_stiffness", "joint_damping", "joint_friction", "armature")
        wanted = {name: read.parameter(name) for name in names} | {
            "masses": read.parameter("mass"),
            "center": read.parameter("center_of_mass", bodies=base),
            "stance": read.joint_positions(),
            "start": read.position(base),
        }
        nominal = {name: rows[0] for name, rows in self.sim.readout(wanted)(0).items()}
        self._joint_parameters = {name: nominal[name] for name in names}
        self._stance, self._start, self._center = nominal["stance"], nominal["start"], nominal["center"]
        self._base_mass, self._mass = nominal["masses"][self.sim.bodies._one(base)], nominal["masses"].sum()

    def _origins(self, envs: Integers, random: Random) -> Floats:
        """The point on the ground over which each starts."""
        return np.zeros(3, np.float32)

    def _randomize_parameters(self, envs: Integers, random: Random) -> None:
        pairs = [name for name in self.sim.contact_pairs if "floor" in name.split(":")]
        if pairs:
            frictions = random.uniform(0.4, 1.0, (1, 1)) * (1, 1, 0, 0, 0) + (0, 0, 0.005, 1e-4, 1e-4)
            self.sim.set_parameters(contact_pairs=pairs, pair_friction=frictions, envs=envs)
        else:
            self.sim.set_parameters(colliders="floor", friction=random.device_uniform(0.4, 1.0), envs=envs)
        self.sim.set_parameters(
            bodies=self._robot.base,
            mass=self._base_mass + random.device_uniform(*self._robot.added_mass),
            center_of_mass=self._center + random.device_uniform(-0.03, 0.03),
            envs=envs,
            **{name: own * random.device_uniform(0.9, 1.1) for name, own in self._joint_parameters.items()},
        )

    def _draw_commands(self, envs: Integers, random: Random) -> None:
        if self.draws_commands:
            drawn = random.uniform(-1, 1, 4)
            is_asked = np.abs(drawn[:, 3:]) > (_STANDING + _TURNING, _STANDING + _TURNING, _STANDING)
            self.commands[envs] = drawn[:, :3] * self._fastest * is_asked

    def start(self, envs: Integers, random: Random) -> None:
        is_new = self.episode_numbers[envs] == 0
        if self._randomize and is_new.any():
            self._randomize_parameters(envs[is_new], random[is_new])
        self.sim.set_state(
            bodies=self._robot.base,
            position=self._origins(envs, random)
            + self._start
            + random.device_uniform((-0.5, -0.5, 0), (0.5, 0.5, 0.02)),
            # A quaternion of two normal numbers is a uniform heading.
            rotation=random.device_normal(0, (0, 0, 1, 1)),
            joint_positions=self._stance + random.device_uniform(-0.1, 0.1),
            envs=envs,
        )
        self._draw_commands(envs, random)
        self._last_actions[envs], self._air_times[envs] = 0, 0

    def act(self, actions: NDArray[Any]) -> None:
        self._earlier_actions, self._last_actions = self._last_actions, actions.astype(np.float32)
        self.sim.set_controls(actions=self._stance + np.float32(self._robot.reach) * self._last_actions)
        pushed = np.flatnonzero(self.episode_steps % _PUSH_STEPS == _PUSH_STEPS - 1)
        if self._push_speed and len(pushed):
            most = self._push_speed * self._mass * np.array([1, 1, 0])
            self.sim.apply_impulse(self._robot.base, self.random[pushed].device_uniform(-most, most), envs=pushed)

    def _extras(self, state: Readings) -> list[Floats]:
        """What the policy and the critic see beside the robot's own state."""
        return []

    def observe(self, state: Readings) -> dict[str, Floats]:
        known = [self._last_actions, self.commands, *self._extras(state)]
        policy, critic = (
            [state[own + "velocity"], state[own + "spin"], state[own + "down"], state[own + "angles"] - self._stance]
            + [state[own + "rates"], *known]
            for own in ("noisy_", "")
        )
        feet = [np.minimum(state.found, 1), self._air_times, state.feet_velocities.reshape(self.num_envs, -1)]
        return {
            "policy": np.concatenate(policy, axis=1),
            "critic": np.concatenate([*critic, state.efforts, *feet], axis=1),
        }

    def _has_fallen(self, state: Readings) -> Flags:
        return state.down[:, 2] > -0.5  # type: ignore[no-any-return]

    def score(self, before: Readings, state: Readings, actions: NDArray[Any]) -> Outcome:
        velocity, spin, commands, touches = state.velocity, state.spin, self.commands, state.found > 0
        lag, turn_lag = squares(velocity[:, :2] - commands[:, :2]), np.square(spin[:, 2] - commands[:, 2])
        stride = np.float32(self._robot.stride_seconds)
        landings = (np.minimum(self._air_times, 2 * stride) - stride) * (touches & (self._air_times > 0))
        self._air_times = (self._air_times + np.float32(self.dt)) * ~touches
        is_moving, pose = squares(commands) > _STILL**2, squares(state.angles - self._stance)
        slips = state.feet_velocities[..., :2] * touches[..., None]
        amounts = {
            "velocity": np.exp(-8 * lag),
            # The wide part draws a robot that stands still into its first turn.
            "turn": 0.5 * (np.exp(-2 * turn_lag) + np.exp(-12 * turn_lag)),
            "bounce": np.square(velocity[:, 2]),
            "sway": squares(spin[:, :2]),
            "tilt": squares(state.down[:, :2]),
            "effort": squares(state.efforts),
            "jerk": squares(self._last_actions - self._earlier_actions),
            "pose": pose,
            "fidget": pose * ~is_moving,
            "stride": np.einsum("ij->i", landings) * is_moving / np.float32(self.dt),
            # Without this, a robot learns to hop on some legs and carry the others.
            "hover": np.einsum("ij->i", (self._air_times > 2 * stride).astype(np.float32)),
            "slip": squares(slips),
        }
        terms = {f"reward_{name}": np.float32(self._weights[name] * self.dt) * own for name, own in amounts.items()}
        reward, errors = np.maximum(sum(terms.values()), 0), {"velocity_error": np.sqrt(lag)}
        due = np.flatnonzero((self.episode_steps % _COMMAND_STEPS == 0) & (self.episode_steps > 0))
        if len(due):
            self._draw_commands(due, self.random[due])
        return Outcome(reward, self._has_fallen(state), terms | errors)
