"""What the scene's cameras see, and pictures from anywhere."""

from collections.abc import Iterable
from typing import Any, Literal, TypeAlias, get_args, overload

import numpy as np
from numpy.typing import NDArray

from ._arguments import as_flag, as_list, as_number, as_pair, as_word, lasting, unless_none
from ._arrays import as_count, shaped
from ._batch import Batch, Envs, Mask
from ._camera import Camera, as_camera
from ._target import Target

Output: TypeAlias = Literal["rgb", "depth", "segmentation"]
_PIXELS: dict[str, np.dtype[Any]] = {"rgb": np.dtype("3u1"), "depth": np.dtype("f4"), "segmentation": np.dtype("i4")}
# Images are copied several times on their way from the device, so a large batch comes in parts that reuse the memory.
_PIXELS_AT_ONCE = 1 << 20


class Rendering(Batch):
    @overload
    def render(
        self,
        envs: Envs = None,
        *,
        mask: Mask = None,
        camera: Camera | str | None = None,
        size: tuple[int, int] | None = None,
        shadows: bool = True,
    ) -> NDArray[np.uint8]: ...

    @overload
    def render(
        self,
        envs: Envs = None,
        *,
        mask: Mask = None,
        camera: str,
        size: tuple[int, int] | None = None,
        outputs: Iterable[Output],
        shadows: bool = True,
    ) -> dict[str, NDArray[Any]]: ...

    def render(
        self,
        envs: Envs = None,
        *,
        mask: Mask = None,
        camera: Camera | str | None = None,
        size: tuple[int, int] | None = None,
        outputs: Iterable[Output] | None = None,
        shadows: bool = True,
    ) -> Any:
        """Images as `[environment, row, column, RGB]`, from one of the scene's cameras or from a `Camera`.

        One of the scene's draws the environments together, with a `size` of (width, height): by default its
        resolution, or 320 by 240. With `outputs` it gives a dict. A `"depth"` is along the camera's axis, and a
        `"segmentation"` has places in `drawn`, or -1. It needs no display.
        """
        target = self._target(envs, mask)
        if isinstance(camera, str):
            sides, words = lasting(size), ["rgb"] if outputs is None else lasting(outputs)
            images = target.gathered(lambda part: self._images(part, camera, sides, words, shadows))
            return self._export(images["rgb"] if outputs is None else images)
        if size is not None or outputs is not None or shadows is not True:
            raise TypeError("size, outputs and shadows are for the scene's cameras; give one's name as camera")
        view = as_camera(camera, Camera())
        return self._export(target.gathered(lambda part: {"rgb": self._render(part, view)})["rgb"])

    def _images(
        self, target: Target, camera: str, size: object, outputs: object, shadows: bool = True
    ) -> dict[str, NDArray[Any]]:
        names = target.layout.names
        if camera not in names["camera"] and camera in names["body"]:
            raise KeyError(f"there is no camera {camera!r}; to follow that body, give Camera(follow={camera!r})")
        place = names["camera"]._one(camera)
        size = (target.layout.resolutions[place] or (320, 240)) if size is None else size
        width, height = (as_count("size", side, 1, 4096) for side in as_pair("size", size, "(width, height)"))
        listed = [outputs] if isinstance(outputs, str) else as_list("outputs", outputs, "a list of words")
        words = [as_word("outputs", word, get_args(Output)) for word in listed]
        wanted = {"camera": place, "size": (width, height), "outputs": words, "shadows": as_flag("shadows", shadows)}
        envs, most = target.envs.indices.tolist(), max(_PIXELS_AT_ONCE // (width * height), 1)
        images = {word: np.empty((len(envs), height, width), _PIXELS[word]) for word in words}
        for start in range(0, len(envs), most):
            drawn = self._sim.images((envs[start : start + most], target.group, None), wanted)
            for image, own in zip(images.values(), drawn, strict=True):
                image[start : start + most].reshape(-1)[:] = np.frombuffer(own, image.dtype)
        return images

    def _render(self, target: Target, view: Camera) -> NDArray[np.uint8]:
        checked: dict[str, object] = {
            "width": as_count("width", view.width, 1),
            "height": as_count("height", view.height, 1),
            "follow": None if view.follow is None else target.layout.names["body"]._one(view.follow),
            "target": None if view.target is None else shaped("target", view.target, (3,)).tolist(),
        }
        for name in ("distance", "azimuth", "elevation", "field_of_view"):
            checked[name] = unless_none(as_number, name, getattr(view, name))
        pixels = self._sim.render(target.at(), checked)
        return np.frombuffer(pixels, np.uint8).reshape(-1, view.height, view.width, 3)
