"""What arrays of a scene are indexed by."""

from itertools import accumulate, pairwise
from typing import SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Floats, as_array, as_indices, as_mask
from ._coordinates import Coordinates
from ._names import Items, Names, Picked

SomeParticles: TypeAlias = str | SupportsIndex | tuple[str | SupportsIndex, slice | ArrayLike] | None

# What steps must record for a kind of sensor.
_SENSOR_NEEDS = {
    "accelerometer": "accelerations",
    "force": "joint_forces",
    "torque": "joint_forces",
    "touch": "contacts",
    "contact": "contacts",
    "angular_acceleration": "accelerations",
}


def _noun(kind: str) -> str:
    return "particle set" if kind == "particles" else kind.replace("_", " ")


def _runs(lengths: list[int]) -> list[range]:
    return [range(*ends) for ends in pairwise(accumulate(lengths, initial=0))]


class Layout:
    def __init__(self, scene: _native.Scene) -> None:
        outline = scene.outline()
        self.names = {kind: Names._of(_noun(kind), names) for kind, names in outline["names"].items()}
        joints = dict(zip(self.names["joint"], _runs(outline["axis_counts"]), strict=True))
        axes = [name if len(run) == 1 else f"{name}[{at}]" for name, run in joints.items() for at in range(len(run))]
        self.names["axis"] = Names._of("joint axis", axes, joints)
        self.particle_counts = outline["particle_counts"]
        self.sensor_columns = _runs([width for _, width in outline["sensors"]])
        self.sensor_needs = [_SENSOR_NEEDS.get(kind) for kind, _ in outline["sensors"]]
        self.needs = {need for need in self.sensor_needs if need}
        self.needs |= {"accelerations"} if self.names["imu"] else set()
        self.action_ranges = np.array(outline["action_ranges"], np.float32).reshape(-1, 2)
        self.records = {call: dict(fields) for call, fields in outline["records"].items()}
        self.coordinates = Coordinates(outline["coordinates"], outline["references"])
        self.site_bodies = np.array([body for body, *_ in outline["sites"]], np.int64)
        self.site_poses = np.array([[*at, *turn] for _, at, turn in outline["sites"]], np.float32).reshape(-1, 7)
        self.resolutions = outline["resolutions"]
        self.names["drawn"] = Names._of("drawn item", [name for name, _ in outline["drawn"]])
        self.drawn_bodies = np.array([*(body for _, body in outline["drawn"]), -1], np.int32)
        self.planar = outline["planar"]
        self.up = np.array(outline["up"], np.float32)
        self.time_step = float(str(np.float32(outline["time_step"])))

    def pick(self, kind: str, items: Items) -> Picked:
        return Picked(None, ()) if kind == "environment" else self.names[kind]._pick(items)

    def one_frame(self, site: str | SupportsIndex | None, body: str | SupportsIndex | None) -> tuple[bool, int]:
        """Whether it is a site, and its place."""
        if site is not None and body is None:
            return True, self.names["site"]._one(site)
        if body is not None and site is None:
            return False, self.names["body"]._one(body)
        raise TypeError("give one site, or else one body")

    def pick_particles(self, particles: SomeParticles) -> Picked:
        """The places are a set; then 0 and the two ends of a range in it, or 1 and a list of indices."""
        sets = self.names["particles"]
        if particles is None and len(sets) != 1:
            raise ValueError(f"particles must name a set; the scene has {', '.join(sets) or 'none'}")
        chosen, *rest = particles if isinstance(particles, tuple) and particles else (particles, slice(None))
        if len(rest) != 1:
            raise TypeError("particles must be a set, or a pair of a set and a slice or a list of indices")
        place, part = sets._one(0 if chosen is None else chosen), rest[0]
        count = self.particle_counts[place]
        if isinstance(part, slice) and part.step in (None, 1):
            run = range(count)[part]
            return Picked([place, 0, run.start, run.start + len(run)], (len(run),))
        if not isinstance(part, slice) and as_array("particles", part).dtype == np.bool_:
            part = np.flatnonzero(as_mask("particles", part, count))
        indices = as_indices(f"particle of {sets[place]!r} at", part, count)
        return Picked([place, 1, *indices.reshape(-1).tolist()], indices.shape)


class Named:
    """The names and sizes that a scene and a simulation both have."""

    @property
    def _layout(self) -> Layout:
        raise NotImplementedError

    @property
    def bodies(self) -> Names:
        """The bodies' names, in the order of their indices."""
        return self._layout.names["body"]

    @property
    def colliders(self) -> Names:
        """The colliders' names, in the order of their indices."""
        return self._layout.names["collider"]

    @property
    def contact_pairs(self) -> Names:
        """The contact pairs, in the order of their indices. Each is named `first:second`, by its colliders."""
        return self._layout.names["contact_pair"]

    @property
    def joints(self) -> Names:
        """The joints' names, in the order of their indices."""
        return self._layout.names["joint"]

    @property
    def axes(self) -> Names:
        """The joints' free coordinates. A joint with several has `name[0]` and so on, and its name picks them all."""
        return self._layout.names["axis"]

    @property
    def actuators(self) -> Names:
        """The actuators' names, in the order of the actions."""
        return self._layout.names["actuator"]

    @property
    def sensors(self) -> Names:
        """The sensors' names, in the order of their indices."""
        return self._layout.names["sensor"]

    @property
    def sites(self) -> Names:
        """The sites' names, in the order of their indices."""
        return self._layout.names["site"]

    @property
    def effectors(self) -> Names:
        """The end effectors' names, in the order of their indices."""
        return self._layout.names["effector"]

    @property
    def cameras(self) -> Names:
        """The cameras' names, in the order of their indices."""
        return self._layout.names["camera"]

    @property
    def lights(self) -> Names:
        """The lights' names, in the order of their indices."""
        return self._layout.names["light"]

    @property
    def materials(self) -> Names:
        """The materials' names, in the order of their indices."""
        return self._layout.names["material"]

    @property
    def textures(self) -> Names:
        """The textures' names, in the order of their indices."""
        return self._layout.names["texture"]

    @property
    def drawn(self) -> Names:
        """What the numbers of a segmentation stand for: the colliders, the visuals, the particle sets and the water."""
        return self._layout.names["drawn"]

    @property
    def drawn_bodies(self) -> NDArray[np.int32]:
        """Indexed by a segmentation, it gives each pixel's body, or -1."""
        return self._layout.drawn_bodies.copy()

    @property
    def imus(self) -> Names:
        """The IMUs' names, in the order of their indices."""
        return self._layout.names["imu"]

    @property
    def particle_systems(self) -> Names:
        """The particle systems' names, in the order of their indices."""
        return self._layout.names["particle_system"]

    @property
    def particle_sets(self) -> Names:
        """The particle sets' names, in the order of their indices."""
        return self._layout.names["particles"]

    @property
    def keyframes(self) -> Names:
        """The names that `Simulation.reset` takes."""
        return self._layout.names["keyframe"]

    @property
    def action_ranges(self) -> Floats:
        """Each actuator's lowest and highest action."""
        return self._layout.action_ranges.copy()

    @property
    def up(self) -> Floats:
        """The world's axis that points most against the scene's gravity."""
        return self._layout.up.copy()

    @property
    def time_step(self) -> float:
        """The seconds a step that the scene describes."""
        return self._layout.time_step
