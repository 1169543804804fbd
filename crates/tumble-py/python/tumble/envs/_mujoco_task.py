"""What Gymnasium's MuJoCo tasks have in common. Their models are the files that it installs."""

import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from .. import read
from .._arguments import as_flag, as_mapping, as_number, as_path
from .._arrays import Floats, Integers, shaped
from .._camera import Camera
from .._loading import load
from .._scene import FilePath, Scene
from ._random import Random
from ._task import Task, reads_whole_state


def model(packaged: str, xml_file: FilePath | None, options: Mapping[str, object]) -> Scene:
    """As in Gymnasium, a bare name that is no file here is one of its own. A task that renders gets its looks."""
    folder = Path(gymnasium.__file__).parent / "envs" / "mujoco" / "assets"
    path = Path(packaged if xml_file is None else as_path("xml_file", xml_file)).expanduser()
    is_packaged = xml_file is None or (not path.exists() and (folder / path).exists())
    return load(folder / path if is_packaged else path, visuals=options.get("render_mode") is not None)


def numbers(**values: object) -> list[float]:
    return [as_number(name, value) for name, value in values.items()]


def interval(name: str, ends: tuple[float, float]) -> tuple[float, float]:
    low, high = shaped(name, ends, (2,)).tolist()
    return low, high


def squares(rows: NDArray[Any]) -> NDArray[Any]:
    """Each row's sum of squares."""
    flat = rows.reshape(len(rows), -1)
    return np.einsum("ij,ij->i", flat, flat)  # type: ignore[no-any-return]


def _camera(own: Camera, config: Mapping[str, Any]) -> Camera:
    """From MuJoCo's fields, whose angles are in degrees and whose azimuth is that of the way that the camera looks."""
    changes: dict[str, Any] = {}
    for name, value in as_mapping("default_camera_config", config).items():
        if name == "distance":
            changes[name] = as_number(name, value)
        elif name in ("azimuth", "elevation"):
            changes[name] = math.radians(as_number(name, value) - 90 if name == "azimuth" else -as_number(name, value))
        elif name == "trackbodyid":
            changes["follow"] = int(as_number(name, value)) - 1 if as_number(name, value) > 0 else None
        elif name != "lookat":
            raise ValueError(
                f"default_camera_config has {name!r}; it takes trackbodyid, distance, azimuth, elevation, lookat"
            )
    camera = replace(own, **changes)
    # A camera that tracks a body looks at that.
    is_aimed = "lookat" in config and camera.follow is None
    return replace(camera, target=tuple(shaped("lookat", config["lookat"], (3,)).tolist())) if is_aimed else camera


class MujocoTask(Task):
    """It reads `qpos` and `qvel`, and starts from the file's pose with noise on both."""

    camera = Camera(follow=0, distance=4)

    def __init__(
        self,
        scene: Scene,
        num_envs: int,
        *,
        reset_noise_scale: float,
        has_normal_velocities: bool,
        reads: Mapping[str, read.Reading] | None = None,
        default_camera_config: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> None:
        self._noise, self._is_normal = as_number("reset_noise_scale", reset_noise_scale), has_normal_velocities
        if not 0 <= self._noise < math.inf:
            raise ValueError(f"reset_noise_scale is {reset_noise_scale}; it must be finite, and not negative")
        if default_camera_config is not None:
            self.camera = _camera(self.camera, default_camera_config)
        reads = {"qpos": read.qpos(), "qvel": read.qvel(), **(reads or {})}
        super().__init__(scene, num_envs, reads=reads, **{"reads_state": reads_whole_state(self), **options})
        self.sim.reset(keyframe=self._keyframe)
        self._rest: Floats = self.sim.read(0).qpos[0]

    def start(self, envs: Integers, random: Random) -> None:
        noise = self._noise
        qvel = random.device_normal(0, noise) if self._is_normal else random.device_uniform(-noise, noise)
        self.sim.set_state(qpos=random.device_uniform(-noise, noise) + self._rest, qvel=qvel, envs=envs)


def skipped(count: int, exclude_current_positions_from_observation: bool) -> int:
    return count * as_flag("exclude_current_positions_from_observation", exclude_current_positions_from_observation)


def rows(*parts: Floats) -> Floats:
    return np.concatenate([part.reshape(len(part), -1) for part in parts], axis=1)
