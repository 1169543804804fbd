"""The base class of tasks."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from gymnasium import Space, spaces
from gymnasium.vector import AutoresetMode
from numpy.typing import ArrayLike, NDArray

from .._arguments import as_flag, as_instance, as_mapping, as_text, refusal
from .._arrays import Flags, Integers, as_array, as_count, as_floats, as_index, as_mask
from .._camera import Camera, as_camera
from .._libraries import Exporter, Library
from .._readout import Readings
from .._scene import Scene, as_scene
from .._simulation import Simulation
from .._view import View
from ..read import Reading, _tracked_sensors
from ._random import Random, Streams, WholeBatch
from ._vector import Info, Observations, Seeds, Step, Vector, each_group, ending, masked, overlaid, within

# Each of a task's methods has random numbers of its own.
_START, _ACT, _OBSERVE, _SCORE, _RESET_INFO = range(5)


class Outcome(NamedTuple):
    """What a step was worth. Each part has an entry for each environment, or is one value for all."""

    reward: ArrayLike
    terminated: ArrayLike = False
    info: Mapping[str, ArrayLike] | None = None


class Task(Vector):
    """A `VectorEnv` made of a scene and a few methods, each of which works on the whole batch at once.

    Define `observe` and `score`, and perhaps `start` and `act`. Call this constructor last in yours, since it calls
    `observe` to learn the observation's shape. Draw random numbers only from `self.random`, or from what `start` is
    given; then an environment's episodes depend on its own seed and actions alone, however the batch is sharded.
    """

    metadata: dict[str, Any] = {"render_modes": ["human", "rgb_array"], "autoreset_mode": AutoresetMode.NEXT_STEP}
    camera = Camera()
    """The view that `render` draws."""

    def __init__(
        self,
        scene: Scene,
        num_envs: int = 1,
        *,
        reads: Mapping[str, Reading] | None = None,
        reads_state: bool = False,
        frame_skip: int = 1,
        keyframe: str | None = None,
        action_space: Space[Any] | None = None,
        observation_space: Space[Any] | None = None,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        arrays: Library = "numpy",
        array_device: object = None,
        render_mode: str | None = None,
        render_envs: int | None = None,
        camera: Camera | None = None,
        camera_name: str | None = None,
        camera_id: int | None = None,
        width: int | None = None,
        height: int | None = None,
        **options: Any,
    ) -> None:
        """`frame_skip` is the physics steps for each action, and `keyframe` is where episodes start.

        With `reads`, a dict of what `tumble.read` gives, `observe` and `score` get those `Readings` in place of a
        `State`, and a step is one submit and one wait. With `reads_state` they also have a `State`'s attributes.

        The action space is by default the actuators' ranges, and the observation space is unbounded. `reset` and `step`
        give the `arrays` of a library, as in `Simulation`; the task's own methods always work with NumPy. `render`
        draws the first `render_envs` environments, or all, with a `width` and a `height` that are by default the
        camera's. With a `camera_name` or a `camera_id`, `"rgb_array"` is what that camera of the scene sees. Other
        options go to `Simulation`.
        """
        if isinstance(scene, list | tuple):
            raise TypeError(
                "a task takes one Scene, not a list of groups, since its arrays have one shape for the whole batch; "
                "vary its environments in start, or make a task for each scene"
            )
        as_scene("scene", scene)
        for name, space in (("action_space", action_space), ("observation_space", observation_space)):
            if space is not None:
                as_instance(name, space, Space, "a gymnasium.Space")
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise ValueError(f"render_mode is {render_mode!r}; it must be None, 'human' or 'rgb_array'")
        camera = as_camera(self.camera if camera is None else camera, Camera())
        if render_mode == "human" and (camera.width, camera.height) == (Camera.width, Camera.height):
            camera = replace(camera, width=800, height=600)
        size = {name: as_count(name, own, 1) for name, own in (("width", width), ("height", height)) if own is not None}
        if keyframe is not None:
            scene.keyframes.indices(as_text("keyframe", keyframe))
        self._export = Exporter(arrays, array_device)
        self.frame_skip = as_count("frame_skip", frame_skip, 1)
        self.dt = self.frame_skip * scene.time_step
        """The seconds of a step."""
        self.max_episode_steps = max_episode_steps and as_count("max_episode_steps", max_episode_steps, 1)
        self.metadata = self.metadata | {"autoreset_mode": AutoresetMode(autoreset_mode), "render_fps": 1 / self.dt}
        self.render_mode, self.camera, self._keyframe = render_mode, replace(camera, **size), keyframe  # type: ignore[arg-type]
        self._scene_camera = _scene_camera(scene, camera_name, camera_id)
        self._drawn = slice(None if render_envs is None else as_count("render_envs", render_envs))
        self._reads_state = as_flag("reads_state", reads_state) or reads is None
        if reads is not None:
            scene = _with_tracked_sensors(scene, reads)
        self.sim = Simulation(scene, num_envs, **{"observe_sensors": self._reads_state, **options})
        self._readout = None if reads is None else self.sim.readout(reads)
        self.num_envs, self._everyone = self.sim.num_envs, self.sim._target(None)
        self._elapsed = np.zeros(self.num_envs, np.int64)
        self._streams = Streams(self._elapsed)
        self._abandoned: dict[int, str] = {}
        self._window: View | None = None
        if action_space is None:
            action_space = spaces.Box(scene.action_ranges[:, 0], scene.action_ranges[:, 1], dtype=np.float32)
        self._given_space = observation_space
        self._describe(self.num_envs, _space_of(self._look(), observation_space), action_space)

    # Unlike plain properties, these give way to a subclass's own attributes of the same names.
    @cached_property
    def episode_steps(self) -> Integers:
        """The steps that each environment has taken in its episode. It may be written, to spread the time limits."""
        return self._elapsed

    @cached_property
    def episode_numbers(self) -> Integers:
        """Each environment's episodes before this one, since it was last given a seed."""
        return self._streams.episodes

    @cached_property
    def random(self) -> Random:
        """Random numbers for every environment, in any of the task's methods."""
        return WholeBatch(self._streams, np.arange(self.num_envs))

    def start(self, envs: Integers, random: Random) -> None:
        """Randomises environments that have just been reset, with calls such as `sim.set_state(envs=envs, ...)`."""

    def act(self, actions: NDArray[Any]) -> None:
        """Turns actions into controls. By default they go to the scene's actuators."""
        self.sim.set_controls(actions=actions)

    def observe(self, state: Any) -> ArrayLike | Mapping[str, ArrayLike]:
        """A row for each environment, or a dict of such groups. It runs on every new state, before `score`.

        Rows become float32, unless the observation space says otherwise. Groups keep their types.
        """
        raise NotImplementedError(f"{type(self).__name__} must define observe(state)")

    def score(self, before: Any, state: Any, actions: NDArray[Any]) -> Outcome:
        """Judges the step from one state to the next."""
        raise NotImplementedError(f"{type(self).__name__} must define score(before, state, actions)")

    def reset_info(self, state: Any) -> Mapping[str, ArrayLike]:
        """The `info` at the start of an episode, with an entry for every environment. By default there is none."""
        return {}

    def render(self) -> tuple[Any, ...] | None:
        """With `"rgb_array"`, a picture for each environment. Those beyond `render_envs` are black.

        With `"human"`, every step and reset shows in a window by itself, at no more than real time.
        """
        self._check_open()
        if self.render_mode == "rgb_array":
            width, height = self.camera.width, self.camera.height
            if self._scene_camera is None:
                drawn = self.sim.render(self._drawn, camera=self.camera)
            else:
                drawn = self.sim.render(self._drawn, camera=self._scene_camera, size=(width, height))
            return self._frames(list(drawn), (height, width))
        if self.render_mode == "human":
            self._window = self._window or View(self.sim, 0, self.camera, True, type(self).__name__)
            self._window.sync()
        return None

    def close_extras(self, **_: object) -> None:
        if window := self.__dict__.get("_window"):
            window.close()
        for name in ("sim", "_readout", "_window"):
            self.__dict__.pop(name, None)

    def _episode_steps(self, steps: Integers | None = None) -> Integers:
        self._elapsed[:] = self._elapsed if steps is None else steps
        return self._elapsed.copy()

    @contextmanager
    def _in_one_submit(self) -> Iterator[None]:
        self.sim._sim.hold_submits(True)
        try:
            yield
        finally:
            self.sim._sim.hold_submits(False)

    def _gather(self, changed: Flags | None) -> Any:
        """`changed` has the only environments that may differ from the last time."""
        if self._readout is None:
            return self.sim._read(self._everyone, True)
        keys = self._streams.episode_keys
        if changed is None:
            readings = self._readout._gather(self._everyone, keys)
        else:
            earlier: Readings = self._state
            readings = earlier._with_rows(self._readout._gather(self.sim._target(None, changed), keys[changed]))
        readings._state = self.sim._read(self._everyone, True) if self._reads_state else None
        return readings

    def _look(self, changed: Flags | None = None) -> Observations:
        self._state = self._gather(changed)
        self._streams.enter(_OBSERVE)
        seen, space = self.observe(self._state), self._given_space
        if isinstance(seen, Mapping):
            groups = as_mapping("what observe gives", seen).items()
            return {name: self._rows(f"the group {name!r}", own, None) for name, own in groups}
        return self._rows("the observation", seen, np.float32 if space is None else space.dtype)

    def _rows(self, name: str, value: object, dtype: Any) -> NDArray[Any]:
        array = as_array(name, value)
        if array.dtype.kind not in "biuf":
            as_floats(name, value)
        if array.shape[:1] != (self.num_envs,):
            raise ValueError(f"observe gave shape {array.shape}; it must be ({self.num_envs}, ...)")
        with np.errstate(over="ignore"):
            rows = np.array(array, dtype, order="C")
        return np.nan_to_num(rows, copy=False, posinf=0, neginf=0) if self._state.faults else rows

    def _begin(self, mask: Flags) -> None:
        envs = np.flatnonzero(mask)
        if not len(envs):
            return
        self.sim._sim.reset(envs.tolist(), self._keyframe)
        self._elapsed[envs] = 0
        self._abandoned = {env: cause for env, cause in self._abandoned.items() if not mask[env]}
        self._streams.begin(envs)
        self._streams.enter(_START)
        self.start(envs, Random(self._streams, envs))

    def _with_reset_info(self, info: Info, begun: Flags) -> Info:
        if not begun.any():
            return info
        self._streams.enter(_RESET_INFO)
        entries = as_mapping("what reset_info gives", self.reset_info(self._state))
        return overlaid(info, {name: self._entries(name, value, 32) for name, value in entries.items()}, begun)

    def _reset(self, mask: Flags, seeds: Seeds) -> tuple[Observations, Info]:
        given = {env: seed for env, seed in enumerate(seeds) if mask[env] and seed is not None}
        self._streams.seed(list(given), list(given.values()))
        with self._in_one_submit():
            self._begin(mask)
            observations = self._look()
        if self.render_mode == "human":
            self.render()
        return observations, self._with_reset_info({}, mask)

    def _entries(self, name: str, value: object, most_axes: int = 1) -> NDArray[Any]:
        array = as_array(name, value)
        if array.ndim > most_axes or array.shape[:1] not in ((), (self.num_envs,)):
            raise ValueError(f"score gave {name} the shape {array.shape}; it must be ({self.num_envs},)")
        return array if array.ndim else np.full(self.num_envs, array)

    def _judge(self, before: Any, actions: NDArray[Any]) -> tuple[NDArray[np.float64], Flags, dict[str, ArrayLike]]:
        self._streams.enter(_SCORE)
        scored = self.score(before, self._state, actions)
        if not isinstance(scored, tuple) or not 1 <= len(scored) <= len(Outcome._fields):
            raise refusal("what score gives", scored, "an Outcome(reward, terminated, info)")
        outcome = Outcome(*scored)
        terminated = as_mask("terminated", self._entries("terminated", outcome.terminated), self.num_envs)
        info = {} if outcome.info is None else as_mapping("the outcome's info", outcome.info)
        entries: dict[str, ArrayLike] = {name: self._entries(name, value, 32) for name, value in info.items()}
        return self._entries("reward", outcome.reward).astype(np.float64), terminated, entries

    def _step(self, actions: NDArray[Any]) -> Step:
        before, restarting = self._state, self._ended
        with self._in_one_submit():
            self._streams.enter(_ACT)
            self.act(actions)
            self.sim.step(steps=self.frame_skip)
            self._elapsed += 1
            self._begin(restarting)
            observations = self._look()
        rewards, terminated, entries = self._judge(before, actions)
        # A fault is no outcome of the task, so it truncates. One at the very start ends the step after.
        faults, faulted = self._state.faults | self._abandoned, np.zeros(self.num_envs, np.bool_)
        if faults:
            faulted[list(faults)] = True
            faulted &= ~restarting
        judged = ~(restarting | faulted)
        rewards[~judged] = 0
        terminated = terminated & judged
        truncated = faulted | (self._elapsed >= (self.max_episode_steps or np.inf))
        info = self._with_reset_info(masked(entries, judged), restarting)
        if faults and faulted.any():
            info |= masked({"fault": np.array(list(map(faults.get, range(self.num_envs))), object)}, faulted)
        if self._mode == AutoresetMode.SAME_STEP and (ended := terminated | truncated).any():
            info = within(info, ~ended) | ending(observations, info, ended)
            with self._in_one_submit():
                self._begin(ended)
                fresh = self._look(ended)
            # Whatever `score` has changed since must not show in the others' rows, or they would depend on these.
            each_group(lambda rows, new: np.copyto(rows.T, new.T, where=ended), observations, fresh)
            info = self._with_reset_info(info, ended)
        return observations, rewards, terminated, truncated, info


def _scene_camera(scene: Scene, name: str | None, place: int | None) -> str | None:
    """As in Gymnasium, a place of -1 is the free camera."""
    if name is not None and place is not None:
        raise TypeError("give camera_name or camera_id, not both")
    if name is not None:
        return scene.cameras[scene.cameras._one(as_text("camera_name", name))]
    return None if place in (None, -1) else scene.cameras[as_index("camera_id", place, len(scene.cameras))]


def _with_tracked_sensors(scene: Scene, reads: Mapping[str, Reading]) -> Scene:
    """A copy that keeps the timers and histories that the readings need."""
    readings = (own for own in as_mapping("reads", reads).values() if isinstance(own, Reading))
    needed = [keys for reading in readings for keys in _tracked_sensors(reading, scene._layout)]
    merged: dict[str, dict[str, Any]] = {}
    for keys in needed:
        sides = repr([item for item in keys.items() if item[0] != "readings"])
        words = merged.setdefault(sides, keys)["readings"]
        words += set(keys["readings"]) - set(words)
    scene = scene.copy() if merged else scene
    for keys in merged.values():
        scene.add("sensor", **keys)
    return scene


def _space_of(observations: Observations, given: Space[Any] | None) -> Space[Any]:
    def box(rows: NDArray[Any]) -> Space[Any]:
        if rows.dtype.kind == "f":
            return spaces.Box(-np.inf, np.inf, rows.shape[1:], rows.dtype.type)
        low, high = (0, 1) if rows.dtype.kind == "b" else (np.iinfo(rows.dtype).min, np.iinfo(rows.dtype).max)
        return spaces.Box(low, high, rows.shape[1:], rows.dtype.type)

    def outline(space: Space[Any]) -> object:
        if isinstance(space, spaces.Dict):
            return {name: outline(own) for name, own in sorted(space.items())}
        return space.shape, str(space.dtype)

    own = each_group(box, observations)
    own = spaces.Dict(own, sort_keys=False) if isinstance(own, dict) else own
    if given is not None and outline(given) != outline(own):
        raise ValueError(f"observe gives {outline(own)}, but observation_space has {outline(given)}")
    return own if given is None else given


def check_task_class(task: object) -> None:
    if not callable(task):
        raise refusal("task", task, "a subclass of tumble.envs.Task, given as the class itself")


def reads_whole_state(task: Task) -> bool:
    """Whether a built-in task has been subclassed by code that may want more than it reads."""
    return not type(task).__module__.startswith("tumble.")
