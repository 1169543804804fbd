"""Where a picture is taken from."""

from dataclasses import dataclass

from ._arguments import as_instance


@dataclass(frozen=True, kw_only=True)
class Camera:
    """It looks at a target from a distance, and up is against gravity. What is unset frames the scene.

    Angles are in radians.
    """

    width: int = 320
    height: int = 240
    follow: str | int | None = None
    """A body, from whose position the target then counts."""
    target: tuple[float, float, float] | None = None
    distance: float | None = None
    azimuth: float | None = None
    """About the up axis. At 0, X runs to the right."""
    elevation: float | None = None
    field_of_view: float | None = None
    """The vertical one."""


def as_camera(camera: object, default: Camera) -> Camera:
    if isinstance(camera, str):
        raise TypeError(f"camera must be a tumble.Camera, not a name; to follow a body, give Camera(follow={camera!r})")
    return default if camera is None else as_instance("camera", camera, Camera, "a tumble.Camera")
