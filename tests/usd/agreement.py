"""What counts as agreeing with usd-core."""

import math
from collections.abc import Iterable

from pxr import Gf

TOLERANCE = 1e-5


class Mismatch(Exception):
    """Tumble and usd-core disagree."""


def require(holds: bool, complaint: str) -> None:
    if not holds:
        raise Mismatch(complaint)


def require_near(what: str, ours: Iterable[float], theirs: Iterable[float], tolerance: float = TOLERANCE) -> None:
    ours, theirs = list(ours), list(theirs)
    is_near = ours == theirs or math.dist(ours, theirs) <= tolerance * (1 + math.hypot(*theirs))
    require(is_near, f"{what} is {ours}, not {theirs}")


def rotation_of(quaternion: list[float]) -> Gf.Rotation:
    return Gf.Rotation(Gf.Quatd(quaternion[3], *quaternion[:3]))


def require_pose(what: str, position: list[float], rotation: list[float], matrix: Gf.Matrix4d) -> None:
    require_near(f"the position of {what}", position, matrix.ExtractTranslation())
    ours, theirs = rotation_of(rotation), Gf.Transform(matrix).GetRotation()
    for axis in Gf.Vec3d.XAxis(), Gf.Vec3d.YAxis():
        require_near(f"an axis of {what}", ours.TransformDir(axis), theirs.TransformDir(axis))
