"""A window on a running simulation."""

import importlib
import math
import time
from dataclasses import replace
from typing import Any, Self, SupportsIndex

import numpy as np

from ._arguments import as_flag, as_instance, as_text
from ._arrays import as_index
from ._camera import Camera, as_camera
from ._simulation import Simulation

_FRAME_SECONDS = 1 / 30
_RADIANS_A_PIXEL = 0.008
# What a camera has where it leaves these unset.
_USUAL = {"azimuth": 0.5, "elevation": 0.35, "field_of_view": 0.7}


class View:
    """The window that `view` opens. A process has one at a time."""

    _current: "View | None" = None

    def __init__(self, sim: Simulation, env: SupportsIndex, camera: Camera | None, real_time: bool, title: str) -> None:
        self.env = as_index("environment", env, sim.num_envs)
        """The environment that it shows."""
        self.camera = as_camera(camera, Camera(width=800, height=600))
        self._sim, self._real_time, self._title = sim, as_flag("real_time", real_time), as_text("title", title)
        try:
            self._pygame: Any = importlib.import_module("pygame")
        except ImportError:
            raise ImportError("a window needs pygame: install tumble with the extra 'view'") from None
        if View._current is not None:
            View._current.close()
        try:
            self._pygame.display.init()
            self._pygame.display.set_mode((self.camera.width, self.camera.height), self._pygame.RESIZABLE)
        except self._pygame.error as cause:
            raise RuntimeError(f"the window cannot be opened: {cause}") from None
        View._current, self._is_paused, self._drawn_at, self._due = self, False, -math.inf, time.monotonic()
        sim._after_steps = self._follow
        try:
            self.sync()
        except BaseException:
            self.close()
            raise

    @property
    def is_open(self) -> bool:
        """False once it has been closed, by a call or by its user."""
        return View._current is self

    def sync(self) -> None:
        """Draws the present state and handles input. While the user has paused it, this waits."""
        self._handle_input()
        while self.is_open:
            self._draw()
            if not self._is_paused:
                return
            time.sleep(_FRAME_SECONDS)
            self._handle_input()

    def close(self) -> None:
        """Closes the window. The simulation goes on."""
        if self.is_open:
            View._current = self._sim._after_steps = None
            self._pygame.display.quit()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _follow(self, steps: int) -> None:
        """After so many steps."""
        if self._real_time:
            # A simulation that has fallen behind does not hurry to catch up.
            self._due = max(self._due + steps * self._sim._target(self.env).layout.time_step, time.monotonic())
            time.sleep(max(self._due - time.monotonic(), 0))
        if time.monotonic() - self._drawn_at >= _FRAME_SECONDS:
            self.sync()

    def _draw(self) -> None:
        display = self._pygame.display
        width, height = display.get_surface().get_size()
        pixels = self._sim._render(self._sim._target(self.env), replace(self.camera, width=width, height=height))
        display.get_surface().blit(self._pygame.image.frombuffer(pixels.tobytes(), (width, height), "RGB"), (0, 0))
        display.set_caption(f"{self._title}: environment {self.env}{', paused' * self._is_paused}")
        display.flip()
        self._drawn_at = time.monotonic()

    def _setting(self, name: str) -> float:
        value: float | None = getattr(self.camera, name)
        return _USUAL[name] if value is None else value

    def _distance(self) -> float:
        """The camera's; or if it frames the scene by itself, about how far off that puts it."""
        if self.camera.distance is not None:
            return self.camera.distance
        target = self._sim._target(self.env)
        bounds = self._sim._ask("bounds", target, target.layout.pick("collider", None))
        corners = np.concatenate([bounds["min"], bounds["max"]], axis=1)[0]
        corners = corners[np.isfinite(corners).all(axis=1)]
        radius = 0.5 * float(np.linalg.norm(np.ptp(corners, axis=0))) if len(corners) else 1.0
        return radius / math.sin(0.5 * self._setting("field_of_view"))

    def _handle_input(self) -> None:
        pygame = self._pygame
        for event in pygame.event.get() if self.is_open else ():
            key = event.key if event.type == pygame.KEYDOWN else None
            if event.type == pygame.QUIT or key == pygame.K_ESCAPE:
                return self.close()
            if key == pygame.K_SPACE:
                self._is_paused = not self._is_paused
            elif key in (pygame.K_LEFT, pygame.K_RIGHT):
                self.env = (self.env + (1 if key == pygame.K_RIGHT else -1)) % self._sim.num_envs
            elif event.type == pygame.MOUSEMOTION and event.buttons[0]:
                azimuth = self._setting("azimuth") - _RADIANS_A_PIXEL * event.rel[0]
                elevation = min(max(self._setting("elevation") + _RADIANS_A_PIXEL * event.rel[1], -1.5), 1.5)
                self.camera = replace(self.camera, azimuth=azimuth, elevation=elevation)
            elif event.type == pygame.MOUSEWHEEL:
                self.camera = replace(self.camera, distance=self._distance() * 0.9**event.y)
        return None


def view(
    sim: Simulation,
    env: SupportsIndex = 0,
    *,
    camera: Camera | None = None,
    real_time: bool = True,
    title: str = "Tumble",
) -> View:
    """Opens a window that follows the simulation as your code steps it. It needs the extra `view`.

        with tumble.view(sim) as window:
            while window.is_open:
                sim.step(policy(sim.read()))

    Dragging turns the camera, the wheel moves it, the arrows choose the environment, and the space bar pauses. With
    `real_time`, steps wait for the clock. `sim` may be a task's, as in `envs.unwrapped.sim`.
    """
    return View(
        as_instance("sim", sim, Simulation, "a tumble.Simulation, such as a task's sim"), env, camera, real_time, title
    )
