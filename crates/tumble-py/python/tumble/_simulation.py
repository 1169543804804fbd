"""A batch of environments."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._adapters import chosen
from ._arguments import as_flag, as_instance, as_mapping, as_text, as_word, unless_none
from ._arrays import Floats, as_array, as_count, as_index, as_indices, side_by_side
from ._batch import Envs, Mask
from ._driving import Driving
from ._editing import Editing
from ._kinematics import Kinematics
from ._libraries import Exporter, Library
from ._observing import Observation, as_observations
from ._probing import Probing
from ._progress import Report, reporter
from ._readout import Readout
from ._rendering import Rendering
from ._scene import Scene
from ._snapshot import Snapshot
from ._target import Chosen
from ._writing import given
from .read import Reading

_START = ("position", "rotation", "linear_velocity", "angular_velocity")


class Simulation(Driving, Kinematics, Probing, Rendering, Editing):
    """Independent environments on one adapter. docs/python.md explains how calls take their arguments.

    Every call releases the GIL. One simulation takes one call at a time.
    """

    _after_steps: Callable[[int], None] | None = None

    def __init__(
        self,
        scene: Scene | Sequence[tuple[Scene, int]],
        num_envs: int | None = None,
        *,
        observe: Observation | Iterable[Observation] = (),
        observe_sensors: bool = True,
        arrays: Library = "numpy",
        array_device: object = None,
        adapter: int | None = None,
        schedule: Literal["fused", "wide"] | None = None,
        plan: Literal["cpu", "gpu"] | None = None,
        contact_capacity: int | None = None,
        event_capacity: int = 0,
        spare_bodies: int = 0,
        spare_colliders: int = 0,
        every_feature: bool = False,
        start: Mapping[str, ArrayLike] | None = None,
        progress: Report | bool | None = None,
    ) -> None:
        """Makes `num_envs` environments of a scene, by default one; or a group for each scene and count.

        What the scene's sensors and IMUs need is observed too, unless `observe_sensors` is false. `start` gives each
        environment a start of its own, to which resets go back: any of `position`, `rotation`, `linear_velocity` and
        `angular_velocity`, as `[environment, body, ...]`.

        Results are arrays of the library that `arrays` names, on its `array_device`, such as `"cuda:0"`.

        `adapter` is an index among `tumble.adapters()`. By default it is the best, with a `SoftwareAdapterWarning` if
        that is not a GPU. `schedule` and `plan` override the choices that follow from the scene and the adapter. The
        capacities and the spare slots make room ahead, in each environment. `every_feature` compiles all that a later
        call might need, for a slower step.

        It returns when the driver has compiled the step. `progress` says whether to show how far that has come; by
        default a terminal or a notebook does. A function there is called with the kernels done and their total.
        """
        groups = _groups(scene, num_envs)
        observed, self._export = set(as_observations("observe", observe)), Exporter(arrays, array_device)
        if as_flag("observe_sensors", observe_sensors):
            observed = observed.union(*(each._layout.needs for each, _ in groups))
        choices = {
            "adapter": chosen(adapter),
            "observe": list(observed),
            "schedule": None if schedule is None else as_word("schedule", schedule, ("fused", "wide")),
            "plan": None if plan is None else as_word("plan", plan, ("cpu", "gpu")),
            "contact_capacity": None if contact_capacity is None else as_count("contact_capacity", contact_capacity),
            "event_capacity": as_count("event_capacity", event_capacity),
            "spare_bodies": as_count("spare_bodies", spare_bodies),
            "spare_colliders": as_count("spare_colliders", spare_colliders),
            "every_feature": as_flag("every_feature", every_feature),
            "progress": reporter(progress),
        }
        starts = None if start is None else _starts(groups, start)
        self._adopt(_native.Simulation([(each._checked, count) for each, count in groups], choices, starts))

    @classmethod
    def from_snapshot(
        cls, snapshot: Snapshot, *, adapter: int | None = None, arrays: Library = "numpy", array_device: object = None
    ) -> "Simulation":
        """A new simulation of a snapshot's environments, on any adapter."""
        sim = cls.__new__(cls)
        sim._export = Exporter(arrays, array_device)
        sim._adopt(_native.Simulation.from_snapshot(_saved(snapshot), chosen(adapter)))
        sim._sim.observe([need for layout in sim._layouts for need in layout.needs])
        return sim

    @property
    def steps(self) -> int:
        """The steps that have been queued since the start."""
        return self._sim.counters()[0]

    @property
    def gpu_bytes(self) -> int:
        """The size of the simulation's buffers at present."""
        return self._sim.counters()[1]

    @property
    def dispatches_per_step(self) -> int:
        """Without the sort that the wide schedule adds now and then."""
        return self._sim.counters()[2]

    @property
    def array_transfer(self) -> Literal["copied"]:
        """How arrays pass between the adapter and another library. At present they are copied through the host."""
        return "copied"

    def readout(self, readings: Mapping[str, Reading], *, group: int | Sequence[int] | None = None) -> Readout:
        """Declares what `tumble.read` describes, for some groups or for all. What it needs is observed from now on."""
        groups = as_indices("group", slice(None) if group is None else group, len(self._ranges)).reshape(-1)
        if not groups.size:
            raise ValueError("group is empty; leave it out for all")
        return Readout(self, readings, self._target([self._ranges[own].start for own in groups]))

    def step(self, actions: ArrayLike | None = None, *, steps: int = 1) -> None:
        """Sets `[environment, actuator]` actions, if any, and queues steps.

        A lone number is refused, since it is more likely a count of steps or a time than an action for all.
        After Ctrl-C the simulation is whole, and `steps` says how far it has come.
        """
        count = as_count("steps", steps, 0, 2**63)
        if actions is not None:
            if (lone := as_array("actions", actions)).ndim == 0 and lone.dtype.kind in "biuf":
                raise TypeError(_not_actions(lone.item()))
            self.set_controls(actions=actions)
        self._sim.step(count)
        if self._after_steps is not None:
            self._after_steps(count)

    def wait(self) -> None:
        """Waits until all that has been queued is done. Reads do that anyway."""
        self._sim.wait()

    def reset(self, envs: Envs = None, *, mask: Mask = None, keyframe: str | None = None) -> None:
        """Makes environments what new ones with their parameters would be, to the bit."""
        self._sim.reset(self._choose(envs, mask).listed, unless_none(as_text, "keyframe", keyframe))

    def snapshot(self, envs: Envs = None, *, mask: Mask = None) -> Snapshot:
        """Waits for the queued steps, and saves environments in the order of the list, which may repeat them."""
        return Snapshot(self._sim.snapshot(self._choose(envs, mask).listed))

    def restore(self, snapshot: Snapshot, envs: Envs = None) -> None:
        """Puts saved environments back, at their own indices or in turn at others. The scene must be the same."""
        self._sim.restore(_saved(snapshot), None if envs is None else self._choose(envs).indices.tolist())

    def copy_env(self, source: SupportsIndex, envs: Envs = None, *, mask: Mask = None) -> None:
        """Copies one environment, with its parameters, into others of its group."""
        self._sim.copy_env(as_index("environment", source, self.num_envs), self._choose(envs, mask).listed)

    def set_friction_model(self, model: Literal["coulomb", "simplified"]) -> None:
        """Applies from the next step. The first use of a model compiles its solver."""
        self._sim.set_friction_model(as_word("model", model, ("coulomb", "simplified")))

    def profile(self, steps: int = 10) -> dict[str, float]:
        """Takes steps, and returns the mean seconds a step of each pass."""
        return dict(self._sim.profile(as_count("steps", steps, 1)))

    def __reduce__(self) -> tuple[object, ...]:
        return Simulation.from_snapshot, (self.snapshot(),), {"_export": self._export}

    def __repr__(self) -> str:
        return f"<tumble.Simulation of {self.num_envs} environments>"


def _not_actions(number: float) -> str:
    steps = (
        f"for so many steps, write steps={number:.0f}"
        if number % 1 == 0
        else "steps= counts steps of the scene's time_step"
    )
    return (
        f"the first argument is an array of actions, not {number:g}; {steps}. "
        f"To give every actuator that action, call set_controls(actions={number:g})"
    )


def _saved(snapshot: Snapshot) -> _native.Snapshot:
    return as_instance("snapshot", snapshot, Snapshot, "a tumble.Snapshot")._saved


def _groups(scene: Scene | Sequence[tuple[Scene, int]], num_envs: int | None) -> list[tuple[Scene, int]]:
    if isinstance(scene, Scene):
        return [(scene, as_count("num_envs", 1 if num_envs is None else num_envs, 1))]
    pairs = scene if isinstance(scene, list | tuple) else ()
    if not pairs or not all(
        isinstance(pair, tuple | list) and len(pair) == 2 and isinstance(pair[0], Scene) for pair in pairs
    ):
        raise TypeError("scene must be a Scene, such as tumble.load gives, or a list of (Scene, count)")
    if num_envs is not None:
        raise TypeError("num_envs is for one scene; a list has its own counts")
    return [(each, as_count("a scene's count", count, 1)) for each, count in pairs]


def _starts(groups: list[tuple[Scene, int]], start: Mapping[str, ArrayLike]) -> Floats:
    if len(groups) > 1:
        raise ValueError("start is for a simulation of one scene")
    ((scene, count),), values = groups, given(as_mapping("start", start), dict.fromkeys(_START, ""))
    everyone, shape = Chosen(np.arange(count), True, None), (count, len(scene.bodies))
    described = np.array(scene._checked.starts(), np.float32).reshape(shape[1], 13)
    parts = np.split(described, [3, 7, 10], axis=1)
    fitted = [
        everyone.fit(name, values.get(name, own), shape[1:], own.shape[1:])
        for name, own in zip(_START, parts, strict=True)
    ]
    return np.broadcast_to(side_by_side(*fitted), (*shape, 13)).flatten()
