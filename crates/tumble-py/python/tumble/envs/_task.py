"""The base class of tasks."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from gymnasium import Space, spaces
from gymnasium.vector import AutoresetMode
from numpy.typing import ArrayLike, NDArray

from .._arguments import as_instance, as_mapping, as_text, refusal
from .._arrays import Flags, Floats, Integers, as_array, as_count, as_floats, as_mask
from .._camera import Camera, as_camera
from .._scene import Scene, as_scene
from .._simulation import Simulation
from .._state import State
from ._random import Random
from ._vector import Info, Seeds, Step, Vector, ending, masked, within


class Outcome(NamedTuple):
    """What a step was worth. Each part has an entry for each environment, or is one value for all."""

    reward: ArrayLike
    terminated: ArrayLike = False
    info: Mapping[str, ArrayLike] | None = None


class Task(Vector):
    """A `VectorEnv` made of a scene and a few methods, each of which works on the whole batch at once.

    Define `observe` and `score`, and perhaps `start` and `act`. Call this constructor last in yours, since it calls
    `observe` to learn the observation's shape. Draw random numbers only in `start`, from what it is given; then an
    environment's episodes depend on its own seed and actions alone, however the batch is sharded.
    """

    metadata: dict[str, Any] = {"render_modes": ["rgb_array"], "autoreset_mode": AutoresetMode.NEXT_STEP}
    camera = Camera()
    """The view that `render` draws."""
    _reads_contact_forces = True

    def __init__(
        self,
        scene: Scene,
        num_envs: int = 1,
        *,
        frame_skip: int = 1,
        keyframe: str | None = None,
        action_space: Space[Any] | None = None,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        render_envs: int | None = None,
        camera: Camera | None = None,
        **options: Any,
    ) -> None:
        """`frame_skip` is the physics steps for each action, and `keyframe` is where episodes start.

        The action space is by default the actuators' ranges. `render_envs` limits `render` to the first so many.
        Other options go to `Simulation`.
        """
        if isinstance(scene, list | tuple):
            raise TypeError(
                "a task takes one Scene, not a list of groups, since its arrays have one shape for the whole batch; "
                "vary its environments in start, or make a task for each scene"
            )
        as_scene("scene", scene)
        if action_space is not None:
            as_instance("action_space", action_space, Space, "a gymnasium.Space")
        camera = as_camera(self.camera if camera is None else camera, Camera())
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise ValueError(f"render_mode is {render_mode!r}; it must be None or 'rgb_array'")
        if keyframe is not None:
            scene.keyframes.indices(as_text("keyframe", keyframe))
        self.frame_skip = as_count("frame_skip", frame_skip, 1)
        self.dt = self.frame_skip * scene.time_step
        """The seconds of a step."""
        self.max_episode_steps = max_episode_steps and as_count("max_episode_steps", max_episode_steps, 1)
        self.metadata = self.metadata | {"autoreset_mode": AutoresetMode(autoreset_mode), "render_fps": 1 / self.dt}
        self.render_mode, self.camera, self._keyframe = render_mode, camera, keyframe
        self._drawn = slice(None if render_envs is None else as_count("render_envs", render_envs))
        self.sim = Simulation(scene, num_envs, **options)
        self.num_envs = self.sim.num_envs
        self._elapsed = np.zeros(self.num_envs, np.int64)
        self._abandoned: dict[int, str] = {}
        self._generators: dict[int, np.random.Generator] = {}
        if action_space is None:
            action_space = spaces.Box(scene.action_ranges[:, 0], scene.action_ranges[:, 1], dtype=np.float32)
        observation_space = spaces.Box(-np.inf, np.inf, self._look().shape[1:], np.float32)
        self._describe(self.num_envs, observation_space, action_space)

    def start(self, envs: Integers, random: Random) -> None:
        """Randomises environments that have just been reset, with calls such as `sim.set_state(envs=envs, ...)`."""

    def act(self, actions: NDArray[Any]) -> None:
        """Turns actions into controls. By default they go to the scene's actuators."""
        self.sim.set_controls(actions=actions)

    def observe(self, state: State) -> ArrayLike:
        """A row for each environment. It runs on every new state, before `score`."""
        raise NotImplementedError(f"{type(self).__name__} must define observe(state)")

    def score(self, before: State, state: State, actions: NDArray[Any]) -> Outcome:
        """Judges the step from one state to the next."""
        raise NotImplementedError(f"{type(self).__name__} must define score(before, state, actions)")

    def render(self) -> tuple[Any, ...] | None:
        """An RGB array for each environment, if `render_mode` is `"rgb_array"`."""
        self._check_open()
        return None if self.render_mode is None else tuple(self.sim.render(self._drawn, camera=self.camera))

    def close_extras(self, **_: object) -> None:
        self.__dict__.pop("sim", None)

    def _look(self) -> Floats:
        self._state = self.sim.read(contact_forces=self._reads_contact_forces)
        observations = np.array(as_floats("the observation", self.observe(self._state)), order="C")
        if observations.shape[:1] != (self.num_envs,):
            raise ValueError(f"observe gave shape {observations.shape}; it must be ({self.num_envs}, ...)")
        if self._state.faults:
            np.nan_to_num(observations, copy=False, posinf=0, neginf=0)
        return observations

    def _begin(self, mask: Flags) -> None:
        if not mask.any():
            return
        envs = np.flatnonzero(mask)
        for env in set(envs.tolist()) - self._generators.keys():
            self._generators[env] = np.random.default_rng()
        self.sim.reset(mask=mask, keyframe=self._keyframe)
        self._elapsed[envs] = 0
        self._abandoned = {env: cause for env, cause in self._abandoned.items() if not mask[env]}
        self.start(envs, Random([self._generators[env] for env in envs.tolist()]))

    def _reset(self, mask: Flags, seeds: Seeds) -> tuple[Floats, Info]:
        for env, seed in enumerate(seeds):
            if mask[env] and seed is not None:
                self._generators[env] = np.random.default_rng(seed)
        self._begin(mask)
        return self._look(), {}

    def _judge(self, before: State, actions: NDArray[Any]) -> tuple[NDArray[np.float64], Flags, dict[str, ArrayLike]]:
        scored = self.score(before, self._state, actions)
        if not isinstance(scored, tuple) or not 1 <= len(scored) <= len(Outcome._fields):
            raise refusal("what score gives", scored, "an Outcome(reward, terminated, info)")
        outcome = Outcome(*scored)

        def rows(name: str, value: object, most_axes: int = 1) -> NDArray[Any]:
            array = as_array(name, value)
            if array.ndim > most_axes or array.shape[:1] not in ((), (self.num_envs,)):
                raise ValueError(f"score gave {name} the shape {array.shape}; it must be ({self.num_envs},)")
            return array if array.ndim else np.broadcast_to(array, self.num_envs)

        terminated = as_mask("terminated", rows("terminated", outcome.terminated), self.num_envs)
        info = {} if outcome.info is None else as_mapping("the outcome's info", outcome.info)
        entries: dict[str, ArrayLike] = {name: rows(name, value, 32) for name, value in info.items()}
        return rows("reward", outcome.reward).astype(np.float64), terminated, entries

    def _step(self, actions: NDArray[Any]) -> Step:
        before, restarting = self._state, self._ended
        self.act(actions)
        self.sim.step(steps=self.frame_skip)
        self._elapsed += 1
        self._begin(restarting)
        observations = self._look()
        rewards, terminated, entries = self._judge(before, actions)
        # A fault is no outcome of the task, so it truncates. One at the very start ends the step after.
        faults, faulted = self._state.faults | self._abandoned, np.zeros(self.num_envs, np.bool_)
        faulted[list(faults)] = True
        faulted &= ~restarting
        judged = ~restarting & ~faulted
        rewards[~judged] = 0
        terminated = terminated & judged
        truncated = faulted | (self._elapsed >= (self.max_episode_steps or np.inf))
        info = masked(entries, judged)
        if faulted.any():
            info |= masked({"fault": np.array(list(map(faults.get, range(self.num_envs))), object)}, faulted)
        ended = terminated | truncated
        if self._mode == AutoresetMode.SAME_STEP and ended.any():
            info = within(info, ~ended) | ending(observations, info, ended)
            self._begin(ended)
            observations = self._look()
        return observations, rewards, terminated, truncated, info


def check_task_class(task: object) -> None:
    if not callable(task):
        raise refusal("task", task, "a subclass of tumble.envs.Task, given as the class itself")
