"""The keywords of the calls that add items: their properties, and the other keys of the scene file."""

import os
from collections.abc import Mapping, Sequence
from typing import SupportsFloat, SupportsIndex, TypeAlias, TypedDict

from numpy.typing import ArrayLike

from ._properties import (
    ActuatorProperties,
    AxisProperties,
    BodyProperties,
    ColliderProperties,
    JointProperties,
    MergeProperties,
    SleepProperties,
)

_Table: TypeAlias = Mapping[str, object]
_Tables: TypeAlias = _Table | Sequence[_Table]
_Item: TypeAlias = str | SupportsIndex


class _Turned(TypedDict, total=False):
    rotation: ArrayLike | _Table | None
    angle: SupportsFloat | _Table | None


class BodyKeys(BodyProperties, _Turned, total=False):
    kind: str | None
    sleep: bool | SleepProperties | _Table | None
    merge: bool | MergeProperties | _Table | None
    collider: _Tables | None
    visual: _Tables | None


class ColliderKeys(ColliderProperties, _Turned, total=False):
    name: str | None
    position: ArrayLike | None
    material: str | None
    variant: _Tables | None
    # Each shape takes some of these.
    shared: str | None
    radius: SupportsFloat | None
    half_height: SupportsFloat | None
    half_extents: ArrayLike | None
    radii: ArrayLike | None
    normal: ArrayLike | None
    points: ArrayLike | Sequence[Sequence[float]] | None
    vertices: ArrayLike | Sequence[Sequence[float]] | None
    triangles: ArrayLike | None
    two_sided: bool | None
    heights: ArrayLike | Sequence[Sequence[float]] | None
    size: ArrayLike | None
    part: _Tables | None
    solid: _Table | None
    file: str | os.PathLike[str] | None
    fit: str | None
    scale: ArrayLike | None
    resolution: SupportsIndex | None
    concavity: SupportsFloat | None
    max_hulls: SupportsIndex | None


class JointKeys(JointProperties, AxisProperties, total=False):
    parent: _Item | None
    child: _Item | None
    rest_rotation: ArrayLike | _Table | None
    rest_angle: SupportsFloat | _Table | None
    axis: AxisProperties | Sequence[AxisProperties] | _Tables | None
    # Each kind takes some of these.
    length: SupportsFloat | None
    free: Sequence[str] | None
    terms: _Tables | None
    sheaves: _Tables | None
    force: ArrayLike | None
    torque: ArrayLike | None


class ActuatorKeys(ActuatorProperties, total=False):
    name: str | None
    kind: str | None
    axis: SupportsIndex | None
