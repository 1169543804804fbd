"""Reading a simulation. Each call waits for the queued steps, and returns new arrays."""

from collections.abc import Iterable
from dataclasses import fields, replace
from typing import Any, Literal, SupportsIndex, TypeAlias, get_args

import numpy as np

from ._arguments import as_flag, as_list, as_pair, as_word
from ._arrays import Flags, Floats, unpack
from ._batch import Batch, Envs, Mask
from ._layout import SomeParticles
from ._libraries import exported
from ._names import Items, Picked
from ._results import (
    Accelerations,
    Bounds,
    Contacts,
    Events,
    ImuReadings,
    MassProperties,
    MergedGroups,
    Particles,
    Wrenches,
)
from ._state import JointState, State
from ._target import Arrays, Target

Observation: TypeAlias = Literal["contacts", "events", "accelerations", "joint_forces"]


def as_observations(name: str, subjects: object) -> list[str]:
    words = [subjects] if isinstance(subjects, str) else as_list(name, subjects, "a word such as 'contacts', or a list")
    return [as_word(name, word, get_args(Observation)) for word in words]


class Observing(Batch):
    def observe(self, *subjects: Observation | Iterable[Observation]) -> None:
        """Has steps record more from now on, which never changes their results.

        The steps so far have left no record, so asking for it is an error until the next step or a reset.
        """
        self._sim.observe([word for subject in subjects for word in as_observations("observe", subject)])

    @exported
    def read(self, envs: Envs = None, *, mask: Mask = None, contact_forces: bool = True) -> State:
        """Bodies, joints, sensors and faults; and the contact force on each body if that is observed and wanted."""
        return self._read(self._target(envs, mask), as_flag("contact_forces", contact_forces))

    def _read(self, target: Target, contact_forces: bool = False) -> State:
        if target.parts:
            return self._read_groups(target, contact_forces)
        layout, reading = target.layout, self._sim.read(target.at(), contact_forces)
        bodies, forces = layout.pick("body", None), reading["contact_forces"]
        arrays = {name: target.arrange(column, bodies.shape) for name, column in unpack(reading["bodies"]).items()}
        arrays |= {name: target.arrange(column, ()) for name, column in unpack(reading["statuses"]).items()}
        joints = self._ask("joint_states", target, layout.pick("axis", None))
        return State(
            envs=target.envs.indices,
            joint_positions=joints["position"],
            joint_velocities=joints["velocity"],
            joint_efforts=joints["effort"],
            sensors=self._sensors(target, reading["unrecorded"]),
            faults=reading["faults"],
            _kinds=arrays.pop("kind"),
            _contact_forces=target.arrange(unpack(forces)["force"], bodies.shape) if forces else None,
            _layout=layout,
            **arrays,
        )

    @exported
    def joint_states(self, joints: Items = None, *, envs: Envs = None, mask: Mask = None) -> JointState:
        """Each axis's position, velocity and motor effort."""
        return JointState(**self._query("joint_states", "axis", joints, envs, mask))

    @exported
    def joint_forces(self, joints: Items = None, *, envs: Envs = None, mask: Mask = None) -> Wrenches:
        """What each joint does to its child. It needs `"joint_forces"` observed."""
        return Wrenches(**self._query("joint_forces", "joint", joints, envs, mask))

    @exported
    def joints_enabled(self, joints: Items = None, *, envs: Envs = None, mask: Mask = None) -> Flags:
        """Whether each joint is on. One that has broken is not."""
        return self._query("joints_enabled", "joint", joints, envs, mask)["enabled"]

    @exported
    def contacts(self, *, envs: Envs = None, mask: Mask = None) -> Contacts:
        """Every pair that touched in the last step. It needs `"contacts"` observed."""
        return Contacts(**self._list("contacts", self._target(envs, mask)))

    @exported
    def events(self, *, envs: Envs = None, mask: Mask = None) -> Events:
        """Takes the events that have not been read. It needs `"events"` observed."""
        return Events(**self._list("events", self._target(envs, mask)))

    @exported
    def contact_forces(self, bodies: Items = None, *, envs: Envs = None, mask: Mask = None) -> Floats:
        """The net contact force on each body, friction included. It needs `"contacts"` observed."""
        return self._query("contact_forces", "body", bodies, envs, mask)["force"]

    @exported
    def forces_between(
        self,
        pairs: Iterable[tuple[str | SupportsIndex, str | SupportsIndex]],
        *,
        kinds: tuple[Literal["body", "collider"], Literal["body", "collider"]] = ("body", "body"),
        envs: Envs = None,
        mask: Mask = None,
    ) -> Floats:
        """The contact force on the first of each pair from the second. It needs `"contacts"` observed."""
        sides = [as_word("each of kinds", kind, ("body", "collider")) for kind in as_pair("kinds", kinds, "two kinds")]
        wanted = "a list of pairs, such as [('foot', 'floor')]"
        listed = [as_pair("each of pairs", pair, f"a pair, in {wanted}") for pair in as_list("pairs", pairs, wanted)]

        def ask(part: Target) -> Arrays:
            first, second = (part.layout.names[kind] for kind in sides)
            places = [place for one, other in listed for place in (first._one(one), second._one(other))]
            columns = self._sim.forces_between(part.at(Picked(places, ())), [kind == "collider" for kind in sides])
            return {"force": part.arrange(unpack(columns)["force"], (len(listed),))}

        return self._target(envs, mask).gathered(ask)["force"]

    @exported
    def accelerations(self, bodies: Items = None, *, envs: Envs = None, mask: Mask = None) -> Accelerations:
        """It needs `"accelerations"` observed."""
        return Accelerations(**self._query("accelerations", "body", bodies, envs, mask))

    @exported
    def imu_readings(self, imus: Items = None, *, envs: Envs = None, mask: Mask = None) -> ImuReadings:
        """What each of the scene's IMUs measures."""
        return ImuReadings(**self._query("imus", "imu", imus, envs, mask))

    @exported
    def mass_properties(self, bodies: Items = None, *, envs: Envs = None, mask: Mask = None) -> MassProperties:
        """Each body's present mass, centre of mass and inertia."""
        return MassProperties(**self._query("mass_properties", "body", bodies, envs, mask))

    @exported
    def merged_groups(self, bodies: Items = None, *, envs: Envs = None, mask: Mask = None) -> MergedGroups:
        """The group that each body has merged into."""
        return MergedGroups(**self._query("merged_groups", "body", bodies, envs, mask))

    @exported
    def bounds(self, colliders: Items = None, *, envs: Envs = None, mask: Mask = None) -> Bounds:
        """Each collider's bounding box, along the world's axes."""
        return Bounds(**self._query("bounds", "collider", colliders, envs, mask))

    @exported
    def particles(self, particles: SomeParticles = None, *, envs: Envs = None, mask: Mask = None) -> Particles:
        """Those of a set, of a set and a slice or a list of indices, or by default of the only set."""
        target = self._target(envs, mask)
        return Particles(**self._ask("particles", target, target.pick_particles(particles)))

    @exported
    def particle_forces(self, bodies: Items = None, *, envs: Envs = None, mask: Mask = None) -> Wrenches:
        """What particles did to each body. It needs `"contacts"` observed."""
        return Wrenches(**self._query("particle_forces", "body", bodies, envs, mask))

    def _read_groups(self, target: Target, contact_forces: bool) -> State:
        for kind in ("body", "axis"):
            target.pick(kind, None)
        states = target.each(lambda part: self._read(part, contact_forces))
        names = [field.name for field in fields(State)]
        names = [name for name in names if all(isinstance(getattr(own, name), np.ndarray) for own in states.values())]
        arrays = target.gathered(lambda part: {name: getattr(states[part.group], name) for name in names})
        faults = {env: cause for own in states.values() for env, cause in own.faults.items()}
        changes: dict[str, Any] = {"_contact_forces": None, "_layout": target.layout, "faults": faults} | arrays
        return replace(next(iter(states.values())), **changes)

    def _query(self, name: str, kind: str, items: Items, envs: Envs, mask: Mask) -> Arrays:
        target = self._target(envs, mask)
        return self._ask(name, target, target.pick(kind, items))

    def _ask(self, name: str, target: Target, items: Picked) -> Arrays:
        if target.parts:
            return target.gathered(lambda part: self._ask(name, part, items))
        columns = unpack(self._sim.query(name, target.at(items)))
        return {field: target.arrange(column, items.shape) for field, column in columns.items()}

    def _list(self, name: str, target: Target) -> Arrays:
        return target.listed(lambda part: unpack(self._sim.query(name, part.at())))

    def _sensors(self, target: Target, unrecorded: list[str]) -> Floats:
        """One whose reading the last step did not record is NaN, so that the rest of the state can be read."""
        runs = target.layout.sensor_columns
        places = [place for place, need in enumerate(target.layout.sensor_needs) if need not in unrecorded]
        columns = [column for place in places for column in runs[place]]
        readings = np.full((len(target.envs.indices), runs[-1].stop if runs else 0), np.nan, np.float32)
        if columns:
            readings[:, columns] = self._ask("sensors", target, Picked(places, (len(columns),)))["reading"]
        return readings
