"""What a readout or a task reads: declared once, and gathered on the device in one job.

    readout = sim.readout({"spin": read.spin("trunk", own_axes=True).noise(0.2), "angles": read.joint_positions()})
    readout()["angles"]

Each function gives a `Reading`, whose array is `[environment, item, ...]`. One name or index leaves no item axis.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, SupportsIndex, TypeAlias, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arguments import as_flag, as_instance, as_number, as_text, as_word
from ._arrays import Floats, Shape, as_count, shaped
from ._layout import Layout
from ._names import Items, hint
from ._probing import Mount, Rays, lasting_mount, mounted

__all__ = [
    "Reading",
    "acceleration",
    "bias_forces",
    "center_of_mass",
    "contact",
    "contact_wrenches",
    "direction",
    "down",
    "jacobian",
    "joint_efforts",
    "joint_positions",
    "joint_velocities",
    "mass_matrix",
    "parameter",
    "position",
    "qpos",
    "qvel",
    "ray_distances",
    "rotation",
    "sensors",
    "spatial_inertias",
    "spatial_velocities",
    "spin",
    "velocity",
]

_Source: TypeAlias = dict[str, Any]
_One: TypeAlias = str | SupportsIndex | None
_TRACKED = ("air_time", "contact_time", "last_air_time", "last_contact_time", "force_history")
_X = (1.0, 0.0, 0.0)


class _Resolved(NamedTuple):
    sources: list[_Source]
    shape: Shape
    arrange: Callable[[Floats], Floats] | None = None


@dataclass(frozen=True)
class Reading:
    """Something to read, and what the device then does to its numbers, in the order of the calls. Noise comes first."""

    _resolve: Callable[[Layout], _Resolved]
    _spreads: tuple[float, float] = (0.0, 0.0)
    _factor: float = 1.0
    _bounds: tuple[float, float] = (-np.inf, np.inf)

    def noise(self, uniform: float = 0.0, *, normal: float = 0.0) -> "Reading":
        """Adds noise that is new in every step: uniform within a reach of 0, or normal with a deviation."""
        if self != Reading(self._resolve):
            raise ValueError("a reading takes its noise once, before any scale or clip")
        return replace(self, _spreads=(as_number("uniform", uniform), as_number("normal", normal)))

    def scale(self, factor: float) -> "Reading":
        """Multiplies the numbers."""
        by = as_number("factor", factor)
        low, high = sorted(by * end if by else 0.0 for end in self._bounds)
        return replace(self, _factor=self._factor * by, _bounds=(low, high))

    def clip(self, low: float, high: float) -> "Reading":
        """Holds the numbers within bounds."""
        least, most = as_number("low", low), as_number("high", high)
        if not least <= most:
            raise ValueError(f"low is {low} and high is {high}; they must be in that order")
        lower, upper = (min(max(end, least), most) for end in self._bounds)
        return replace(self, _bounds=(lower, upper))


def _either(layout: Layout, bodies: Items, others: Items, other: str) -> tuple[list[tuple[bool, int]], Shape]:
    if bodies is not None and others is not None:
        raise TypeError(f"give bodies or {other}s, not both")
    names, items = layout.names["body" if others is None else other], bodies if others is None else others
    return [(others is not None, place) for place in names.indices(items)], names._pick(items).shape


def _frames(
    kind: str, width: int, bodies: Items, sites: Items, seen_from: tuple[_One, _One], axis: ArrayLike = _X
) -> Reading:
    along = shaped("axis", axis, (3,))
    if not 0 < np.linalg.norm(along) < np.inf:
        raise ValueError(f"axis is {along}; it must be a direction")

    def resolve(layout: Layout) -> _Resolved:
        (frames, shape), reference = _either(layout, bodies, sites, "site"), None
        if any(item is not None for item in seen_from):
            found, axes = _either(layout, *seen_from, "site")
            if axes:
                raise TypeError("a reading is seen from one body or one site")
            reference = found[0]
        source = {"kind": kind, "frames": [(frame, reference) for frame in frames], "axis": along.tolist()}
        return _Resolved([source], (*shape, width))

    return Reading(resolve)


def position(bodies: Items = None, *, sites: Items = None, from_body: _One = None, from_site: _One = None) -> Reading:
    """Of bodies or of sites; in the world, or as seen from another frame and in its axes."""
    return _frames("position", 3, bodies, sites, (from_body, from_site))


def rotation(bodies: Items = None, *, sites: Items = None, from_body: _One = None, from_site: _One = None) -> Reading:
    """Like `position`, as x, y, z, w."""
    return _frames("rotation", 4, bodies, sites, (from_body, from_site))


def direction(
    bodies: Items = None, *, sites: Items = None, axis: ArrayLike = _X, from_body: _One = None, from_site: _One = None
) -> Reading:
    """Like `position`, for the way that one of the frames' own axes points."""
    return _frames("direction", 3, bodies, sites, (from_body, from_site), axis)


def _motion(
    kinds: tuple[str, str], own_axes: bool, bodies: Items, sites: Items, seen_from: tuple[_One, _One]
) -> Reading:
    if as_flag("own_axes", own_axes) and any(item is not None for item in seen_from):
        raise TypeError("a reading in its own axes is not seen from another frame")
    return _frames(kinds[bool(own_axes)], 3, bodies, sites, seen_from)


def velocity(
    bodies: Items = None, *, sites: Items = None, own_axes: bool = False, from_body: _One = None, from_site: _One = None
) -> Reading:
    """Like `position`. With `own_axes`, it is the velocity in the world along each frame's own axes."""
    return _motion(("linear_velocity", "velocimeter"), own_axes, bodies, sites, (from_body, from_site))


def spin(
    bodies: Items = None, *, sites: Items = None, own_axes: bool = False, from_body: _One = None, from_site: _One = None
) -> Reading:
    """Like `velocity`, for the angular velocity. With `own_axes` it is what a gyro reads."""
    return _motion(("angular_velocity", "gyro"), own_axes, bodies, sites, (from_body, from_site))


def acceleration(bodies: Items = None, *, sites: Items = None) -> Reading:
    """What an accelerometer reads: the last step's mean acceleration less gravity, in each frame's own axes."""
    return _frames("accelerometer", 3, bodies, sites, (None, None))


def down(bodies: Items = None, *, sites: Items = None) -> Reading:
    """The opposite of the scene's `up`, in each frame's own axes. It is also called projected gravity."""

    def resolve(layout: Layout) -> _Resolved:
        frames, shape = _either(layout, bodies, sites, "site")
        source = {"kind": "direction", "frames": [(None, frame) for frame in frames], "axis": (-layout.up).tolist()}
        return _Resolved([source], (*shape, 3))

    return Reading(resolve)


def _of_items(key: str, item: str, kind: str, items: Items, each: Shape) -> Reading:
    def resolve(layout: Layout) -> _Resolved:
        names = layout.names[item]
        return _Resolved([{"kind": kind, key: names.indices(items)}], (*names._pick(items).shape, *each))

    return Reading(resolve)


def joint_positions(joints: Items = None) -> Reading:
    """Of joints or their axes."""
    return _of_items("axes", "axis", "positions", joints, ())


def joint_velocities(joints: Items = None) -> Reading:
    """Of joints or their axes."""
    return _of_items("axes", "axis", "velocities", joints, ())


def joint_efforts(joints: Items = None) -> Reading:
    """Each axis's motor's, as a mean over the last step."""
    return _of_items("axes", "axis", "efforts", joints, ())


def contact_wrenches(bodies: Items = None) -> Reading:
    """MuJoCo's `cfrc_ext`: each body's contact torque about these bodies' centre of mass, and its contact force."""
    return _of_items("bodies", "body", "contact_wrenches", bodies, (6,))


def spatial_velocities(bodies: Items = None) -> Reading:
    """MuJoCo's `cvel`: each body's spin, and the velocity of its point at these bodies' centre of mass."""
    return _of_items("bodies", "body", "spatial_velocities", bodies, (6,))


def spatial_inertias(bodies: Items = None) -> Reading:
    """MuJoCo's `cinert`: each body's inertia and first moment about these bodies' centre of mass, and its mass."""
    return _of_items("bodies", "body", "spatial_inertias", bodies, (10,))


def center_of_mass(bodies: Items = None) -> Reading:
    """Of the bodies as a whole, so it has no item axis."""
    whole = _of_items("bodies", "body", "center_of_mass", bodies, ())
    return Reading(lambda layout: whole._resolve(layout)._replace(shape=(3,)))


def sensors(names: Items = None) -> Reading:
    """The numbers of the scene's sensors in turn, as `[environment, number]`."""

    def resolve(layout: Layout) -> _Resolved:
        places = layout.names["sensor"].indices(names)
        return _Resolved([{"sensors": places}], (sum(len(layout.sensor_columns[place]) for place in places),))

    return Reading(resolve)


def qpos() -> Reading:
    """As in `State.qpos`, for a scene with no ball joints. Noise, a scale and bounds act before a joint's `ref`."""

    def resolve(layout: Layout) -> _Resolved:
        own = layout.coordinates
        if own.has_balls:
            raise ValueError("qpos cannot be gathered in a scene with ball joints; read joint_positions instead")
        parts, (columns, references) = (position(own.bodies), rotation(own.bodies)), own.qpos_columns()
        sources = [part._resolve(layout).sources[0] for part in (*parts, joint_positions(own.axes))]
        if references.any():
            return _Resolved(sources, (own.nq,), lambda rows: rows.take(columns, axis=1) + references)
        return _Resolved(sources, (own.nq,), _reordering(columns))

    return Reading(resolve)


def qvel() -> Reading:
    """As in `State.qvel`."""

    def resolve(layout: Layout) -> _Resolved:
        own = layout.coordinates
        parts = velocity(own.bodies), spin(own.bodies, own_axes=True), joint_velocities(own.axes)
        sources = [part._resolve(layout).sources[0] for part in parts]
        return _Resolved(sources, (own.nv,), _reordering(own.qvel_columns()))

    return Reading(resolve)


def jacobian(site: _One = None, *, body: _One = None) -> Reading:
    """As in `Simulation.jacobian`."""

    def resolve(layout: Layout) -> _Resolved:
        source = {"dynamics": "jacobian", "frame": layout.one_frame(site, body)}
        return _Resolved([source], (6, layout.coordinates.nv))

    return Reading(resolve)


def mass_matrix() -> Reading:
    """As in `Simulation.mass_matrix`."""
    return Reading(lambda layout: _Resolved([{"dynamics": "mass_matrix", "frame": None}], (layout.coordinates.nv,) * 2))


def bias_forces() -> Reading:
    """As in `Simulation.bias_forces`."""
    return Reading(lambda layout: _Resolved([{"dynamics": "bias_forces", "frame": None}], (layout.coordinates.nv,)))


def _reordering(columns: Any) -> Callable[[Floats], Floats] | None:
    return None if (columns == np.arange(len(columns))).all() else lambda rows: rows[:, columns]


def contact(
    what: str,
    bodies: Items = None,
    *,
    colliders: Items = None,
    against_bodies: Items = None,
    against_colliders: Items = None,
    history: int = 4,
) -> Reading:
    """One reading of a contact sensor on each body or collider; against some others, or anything.

    `what` is `found`, `force`, `distance`, `point` or `normal`; or one that is kept at every physics step: `air_time`,
    `contact_time`, `last_air_time`, `last_contact_time`, or `force_history` as `[..., history, 3]`. For those, a `Task`
    adds sensors to its scene. A bare simulation needs a scene that has them.
    """
    as_word("what", what, ("found", "force", "distance", "point", "normal", *_TRACKED))
    each = {"force": (3,), "point": (3,), "normal": (3,), "force_history": (as_count("history", history, 1), 3)}

    def resolve(layout: Layout) -> _Resolved:
        (parties, shape), against = _either(layout, bodies, colliders, "collider"), []
        sides: list[tuple[Items, Items]] = [(against_bodies, None), (None, against_colliders)]
        for others in sides:
            if any(items is not None for items in others):
                found = _either(layout, *others, "collider")[0]
                if not found:
                    raise ValueError("what a contact is against must not be an empty list; leave it out for anything")
                against += found
        source = {"kind": what, "parties": parties, "against": against, "history": history}
        return _Resolved([source], (*shape, *each.get(what, ())))

    return Reading(resolve)


def ray_distances(rays: Rays, **mount: Unpack[Mount]) -> Reading:
    """How far each ray goes, with the keywords of `Simulation.ray_hits`. A miss reads the ray's range."""
    if as_instance("rays", rays, Rays, "a tumble.Rays")._numbers.ndim == 3:
        raise ValueError("the rays of a reading must be the same in every environment")
    source, mount = {"kind": rays._kind, "numbers": rays._numbers.ravel().tolist()}, lasting_mount(mount)
    return Reading(lambda layout: _Resolved([source | {"mount": mounted(layout, mount)}], rays._shape))


def parameter(name: str, *, bodies: Items = None, colliders: Items = None, joints: Items = None) -> Reading:
    """A parameter as it is now, by its keyword in `set_parameters`; for the chosen items of its kind, or for all."""
    owner = _native.WRITES.get(f"set_{as_text('name', name)}", ("",))[0]
    choices = {"body": bodies, "collider": colliders, "axis": joints, "environment": None}
    if owner not in choices:
        known = [call[4:] for call, (own, _) in _native.WRITES.items() if call.startswith("set_") and own in choices]
        raise ValueError(f"{name!r} is no parameter of bodies, colliders, axes or environments; {hint(name, known)}")
    if any(items is not None for kind, items in choices.items() if kind != owner):
        raise TypeError(f"{name} is a parameter of each {owner}, so no other items can be chosen")

    def resolve(layout: Layout) -> _Resolved:
        items = [] if owner == "environment" else layout.names[owner].indices(choices[owner])
        shape = *layout.pick(owner, choices[owner]).shape, *_native.WRITES[f"set_{name}"][1]
        return _Resolved([{"kind": name, "owner": owner, "items": items}], shape)

    return Reading(resolve)


def _tracked_sensors(reading: Reading, layout: Layout) -> list[dict[str, Any]]:
    """The keys of the sensors that a scene needs for a reading."""
    needed = []
    for source in reading._resolve(layout).sources:
        for party in source.get("parties", ()) if source.get("kind") in _TRACKED else ():
            keys: dict[str, Any] = {"kind": "contact", "readings": [source["kind"]], "history": source["history"]}
            for prefix, side in (("", [party]), ("against_", source["against"])):
                for is_collider, place in side:
                    keys.setdefault(prefix + ("colliders" if is_collider else "bodies"), []).append(place)
            needed.append(keys)
    return needed
