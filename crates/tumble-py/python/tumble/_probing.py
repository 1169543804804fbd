"""Rays, points and shapes that look into each environment."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TypedDict, Unpack, cast

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import as_flag, as_instance, as_list, as_mapping, as_number, as_pair, lasting
from ._arrays import Floats, Integers, Shape, as_count, as_floats, shaped, side_by_side, unpack
from ._batch import Batch, Envs, Mask
from ._keywords import lists_keywords
from ._layout import Layout
from ._libraries import exported
from ._names import Items
from ._tables import table
from ._target import Arrays, Target
from ._writing import given

_MOST_RAYS = 2**24


class Mount(TypedDict, total=False):
    """Where probes are, and what they see."""

    on: Items
    position: ArrayLike
    rotation: ArrayLike
    upright: ArrayLike
    exclude: Items
    groups: Iterable[int]
    collides_with: Iterable[int]
    sensors: bool
    only_fixed: bool


_MOUNT = {
    "on": "A body that carries the probes, and that they do not see; or a list, whose bodies share them out.",
    "position, rotation": "Their pose on that body, or in the world.",
    "upright": "An axis of the world, or True for the scene's up. They follow the body's heading, and not its tilt.",
    "exclude": "Other bodies that they do not see.",
    "groups, collides_with": "They see what a collider with these groups would collide with.",
    "sensors": "Whether they see sensor colliders.",
    "only_fixed": "Whether they see only what is fixed.",
}


@dataclass(frozen=True, eq=False)
class RayHits:
    """For each environment and probe. A miss has an infinite distance, NaN vectors and the collider -1."""

    distance: Floats
    point: Floats
    normal: Floats
    collider: Integers
    body: Integers


@dataclass(frozen=True, eq=False)
class Overlaps:
    """A list of the probes and colliders that meet."""

    env: Integers
    probe: Integers
    collider: Integers
    body: Integers


def _probes(**parts: tuple[object, int]) -> Floats:
    """Joins values of so many numbers each into `[probe, number]` or `[environment, probe, number]`."""
    arrays = []
    for name, (value, width) in parts.items():
        array = as_floats(name, value)
        if width == 1:
            array = array[..., None]
        if array.shape[-1:] != (width,) or array.ndim > 3:
            raise ValueError(f"{name} has shape {array.shape}; it must be (probes, {width}) or (envs, probes, {width})")
        arrays.append(np.atleast_2d(array))
    try:
        return side_by_side(*arrays)
    except ValueError:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in zip(parts, arrays, strict=True))
        raise ValueError(f"the shapes do not broadcast: {shapes}") from None


class Rays:
    """Origins and directions as `[ray, 3]` or `[environment, ray, 3]`, which broadcast; or a pattern.

    Patterns are described with Y up. Unless they are given a `rotation`, a lidar and a height scan take the scene's
    `up` for that: with Z up, the pattern's Z lies along -Y.
    """

    def __init__(self, origins: ArrayLike, directions: ArrayLike, range: ArrayLike = math.inf) -> None:
        self._kind = "rays"
        self._numbers = _probes(origins=(origins, 3), directions=(directions, 3), range=(range, 1))
        self._shape: Shape = self._numbers.shape[-2:-1]

    @classmethod
    def _pattern(cls, kind: str, shape: Shape, *arguments: object) -> "Rays":
        as_count("the number of rays", math.prod(as_count("a count of rays", side) for side in shape), 0, _MOST_RAYS)
        rays = cls.__new__(cls)
        rays._kind, rays._numbers, rays._shape = kind, as_floats(kind, arguments), shape
        return rays

    @classmethod
    def lidar(cls, rays_per_ring: int, elevations: ArrayLike = (0,), range: float = math.inf) -> "Rays":
        """`[elevation, ray]`: rings at so many radians above the XZ plane, that start along X and turn about Y."""
        rings = as_floats("elevations", elevations).reshape(-1)
        return cls._pattern("lidar", (len(rings), rays_per_ring), as_number("range", range), rays_per_ring, *rings)

    @classmethod
    def height_scan(cls, counts: tuple[int, int], spacing: float | tuple[float, float], range: float) -> "Rays":
        """`[z, x]`: a centred grid of rays along -Y. The counts and the spacing are along X, then Z."""
        along_x, along_z = as_pair("counts", counts, "two counts")
        steps = as_floats("spacing", spacing)
        steps = steps.repeat(2) if steps.size == 1 else shaped("spacing", steps, (2,))
        return cls._pattern("height_scan", (along_z, along_x), as_number("range", range), along_x, along_z, *steps)

    @classmethod
    def depth_image(cls, width: int, height: int, field_of_view: float, range: float = math.inf) -> "Rays":
        """`[row, column]`: a camera that looks along -Z, with a vertical field of view. Distances are depths."""
        reach, angle = as_number("range", range), as_number("field_of_view", field_of_view)
        return cls._pattern("depth_image", (height, width), reach, width, height, angle)


def _group_bits(name: str, groups: Iterable[int] | None) -> int:
    if groups is None:
        return 2**32 - 1
    return sum({1 << as_count(name, group, 0, 31) for group in as_list(name, groups, "a list of numbers from 0 to 31")})


def lasting_mount(mount: Mount) -> Mount:
    return cast(Mount, {name: lasting(value) for name, value in mount.items()})


def mounted(layout: Layout, mount: Mount, per_env: int | None = None) -> dict[str, object]:
    given(mount, dict.fromkeys(Mount.__annotations__, ""))
    bodies, on, upright = layout.names["body"], mount.get("on"), mount.get("upright")
    if on is not None and not len(bodies.indices(on)):
        raise ValueError("on is empty; leave it out for probes in the world's frame")
    if isinstance(upright, bool):
        upright = layout.up if upright else None
    return {
        "per_env": per_env,
        "on": [] if on is None else bodies.indices(on),
        "position": shaped("position", mount.get("position", (0, 0, 0)), (3,)).tolist(),
        "rotation": shaped("rotation", mount.get("rotation", (0, 0, 0, 1)), (4,)).tolist(),
        "upright": None if upright is None else shaped("upright", upright, (3,)).tolist(),
        "exclude": [] if mount.get("exclude") is None else bodies.indices(mount["exclude"]),
        "groups": _group_bits("groups", mount.get("groups")),
        "collides_with": _group_bits("collides_with", mount.get("collides_with")),
        "sensors": as_flag("sensors", mount.get("sensors")),
        "only_fixed": as_flag("only_fixed", mount.get("only_fixed")),
    }


def _hits(ask: Callable[[Target], Arrays], target: Target, shape: Shape) -> RayHits:
    def arranged(part: Target) -> Arrays:
        return {name: part.arrange(column, shape) for name, column in ask(part).items()}

    return RayHits(**target.gathered(arranged))


class Probing(Batch):
    @exported
    @lists_keywords(_MOUNT)
    def ray_hits(self, rays: Rays, *, envs: Envs = None, mask: Mask = None, **mount: Unpack[Mount]) -> RayHits:
        """What each ray hits first."""
        as_instance("rays", rays, Rays, "a tumble.Rays")
        target = self._target(envs, mask)
        return _hits(self._prober(rays._kind, rays._numbers, target, mount), target, rays._shape)

    @exported
    @lists_keywords(_MOUNT)
    def shape_hits(
        self,
        shape: Mapping[str, object],
        positions: ArrayLike,
        directions: ArrayLike,
        range: ArrayLike = math.inf,
        rotations: ArrayLike = (0, 0, 0, 1),
        *,
        envs: Envs = None,
        mask: Mask = None,
        **mount: Unpack[Mount],
    ) -> RayHits:
        """What a convex shape, such as `{"shape": "ball", "radius": 0.3}`, hits first as it moves from each pose."""
        casts = _probes(
            positions=(positions, 3), rotations=(rotations, 4), directions=(directions, 3), range=(range, 1)
        )
        target = self._target(envs, mask)
        return _hits(self._prober("casts", casts, target, mount, shape), target, casts.shape[-2:-1])

    @exported
    @lists_keywords(_MOUNT)
    def nearest_points(
        self,
        points: ArrayLike,
        range: float = math.inf,
        *,
        envs: Envs = None,
        mask: Mask = None,
        **mount: Unpack[Mount],
    ) -> RayHits:
        """The nearest point of any collider to each of `[point, 3]` or `[environment, point, 3]`."""
        numbers, target = _probes(points=(points, 3)), self._target(envs, mask)
        ask = self._prober("nearest", numbers, target, mount, range=as_number("range", range))
        return _hits(ask, target, numbers.shape[-2:-1])

    @exported
    def grounds(self, characters: Items, *, envs: Envs = None, mask: Mask = None) -> RayHits:
        """What each character stands on. One that is in the air, or on too steep a slope, has a miss."""
        target = self._target(envs, mask)
        picked = target.pick("body", characters)
        return _hits(lambda part: unpack(self._sim.query("grounds", part.at(picked))), target, picked.shape)

    @exported
    @lists_keywords(_MOUNT)
    def shape_overlaps(
        self,
        shape: Mapping[str, object],
        positions: ArrayLike,
        rotations: ArrayLike = (0, 0, 0, 1),
        *,
        envs: Envs = None,
        mask: Mask = None,
        **mount: Unpack[Mount],
    ) -> Overlaps:
        """The colliders that a convex shape touches or lies in, at each pose."""
        poses, target = _probes(positions=(positions, 3), rotations=(rotations, 4)), self._target(envs, mask)
        return Overlaps(**target.listed(self._prober("poses", poses, target, mount, shape)))

    @exported
    @lists_keywords(_MOUNT)
    def point_overlaps(
        self, points: ArrayLike, *, envs: Envs = None, mask: Mask = None, **mount: Unpack[Mount]
    ) -> Overlaps:
        """The colliders that hold each of `[point, 3]` or `[environment, point, 3]`."""
        return self._overlaps("points", _probes(points=(points, 3)), self._target(envs, mask), mount)

    @exported
    @lists_keywords(_MOUNT)
    def box_overlaps(
        self,
        centers: ArrayLike,
        half_extents: ArrayLike,
        rotations: ArrayLike = (0, 0, 0, 1),
        *,
        envs: Envs = None,
        mask: Mask = None,
        **mount: Unpack[Mount],
    ) -> Overlaps:
        """The colliders that each box touches or lies in."""
        boxes = _probes(centers=(centers, 3), rotations=(rotations, 4), half_extents=(half_extents, 3))
        return self._overlaps("boxes", boxes, self._target(envs, mask), mount)

    def _overlaps(self, kind: str, numbers: Floats, target: Target, mount: Mount) -> Overlaps:
        return Overlaps(**target.listed(self._prober(kind, numbers, target, mount)))

    def _prober(
        self, kind: str, numbers: Floats, target: Target, mount: Mount, shape: object = None, range: float = 0
    ) -> Callable[[Target], Arrays]:
        more = {} if shape is None else {"collider": [table(as_mapping("shape", shape))]}, range
        per_env, mount = None, lasting_mount(mount)
        if numbers.ndim == 3:
            numbers = target.envs.fit(kind, numbers, numbers.shape[1:2], numbers.shape[2:])
            per_env = numbers.shape[1]

        def ask(part: Target) -> Arrays:
            own = target.share(part, numbers, 2).flatten()
            return unpack(self._sim.probe(kind, part.at(), own, mounted(part.layout, mount, per_env), more))

        return ask
