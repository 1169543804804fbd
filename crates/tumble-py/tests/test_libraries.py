"""Arrays of other libraries, windows and videos."""

import pickle

import gymnasium
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import tumble
from tumble import read


class Elsewhere:
    """An array on another device, which gives a copy on the host if it is asked for one, and otherwise refuses."""

    def __init__(self, array):
        self.array = array

    def __dlpack_device__(self):
        return 2, 0

    def __dlpack__(self, *, dl_device=None, **options):
        if dl_device != (1, 0):
            raise BufferError("it is on the device")
        return self.array.__dlpack__(**options)


def test_any_array_with_dlpack_is_taken(sim):
    positions = np.arange(6, dtype=np.float32).reshape(2, 3)
    sim.set_state(bodies="ball", position=Elsewhere(positions), envs=Elsewhere(np.array([3, 1])))
    assert_array_equal(sim.read([3, 1]).body("ball").position, positions)


@pytest.mark.extras
@pytest.mark.parametrize("library", ["torch", "jax"])
def test_results_are_arrays_of_the_library_that_is_asked_for(scene, library):
    import jax
    import torch

    kind, actions = {
        "torch": (torch.Tensor, torch.full((2, 1), 0.5, dtype=torch.bfloat16, requires_grad=True)),
        "jax": (jax.Array, jax.numpy.full((2, 1), 0.5, jax.numpy.bfloat16)),
    }[library]
    sim, plain = (tumble.Simulation(scene, 2, observe="contacts", arrays=own) for own in (library, "numpy"))
    sim.step(actions, steps=5)
    plain.step(np.full((2, 1), 0.5), steps=5)
    for each in (sim, plain):
        each.set_state(bodies="ball", rotation=each.read().body("box").rotation, mask=each.read().enabled[:, 0])
    for result in (
        lambda own: own.read().qpos,
        lambda own: own.read().joint("shoulder").velocity,
        lambda own: own.contacts().force,
        lambda own: own.contact_forces(),
        lambda own: own.ray_hits(tumble.Rays((0, 9, 0), (0, -1, 0))).distance,
        lambda own: own.readout({"at": read.position()})()["at"],
        lambda own: pickle.loads(pickle.dumps(own)).read().position,
    ):
        assert isinstance(result(sim), kind)
        assert_array_equal(np.asarray(result(sim)), result(plain))

    envs = gymnasium.make_vec("Tumble/Hopper-v0", 2, arrays=library, autoreset_mode="SameStep", max_episode_steps=1)
    observations, _ = envs.reset(seed=0)
    *arrays, info = envs.step(observations[:, :3])
    assert all(isinstance(own, kind) for own in (*arrays, info["final_obs"][1], info["final_info"]["x_velocity"]))
    with pytest.raises(ValueError, match="'numpy', 'torch', 'jax'"):
        tumble.Simulation(scene, arrays="cupy")


@pytest.fixture
def pygame(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    import pygame

    return pygame


def shown(pygame):
    return pygame.surfarray.array3d(pygame.display.get_surface()).swapaxes(0, 1)


@pytest.mark.extras
def test_a_window_follows_a_simulation_and_its_user(sim, pygame):
    sim.set_state(bodies="ball", position=(1, 1, 0), envs=3)
    with tumble.view(sim, camera=tumble.Camera(width=120, height=90)) as window:
        first = shown(pygame)
        assert_array_equal(first, sim.render(0, camera=window.camera)[0])
        sim.step(steps=20)
        assert (shown(pygame) != first).any()
        for kind, fields in [
            (pygame.KEYDOWN, {"key": pygame.K_LEFT}),
            (pygame.MOUSEMOTION, {"buttons": (1, 0, 0), "rel": (50, 10)}),
            (pygame.MOUSEWHEEL, {"y": 2}),
        ]:
            before = shown(pygame)
            pygame.event.post(pygame.event.Event(kind, fields))
            window.sync()
            assert (shown(pygame) != before).any() and shown(pygame).std() > 5
        assert_array_equal(shown(pygame), sim.render(3, camera=window.camera)[0])
        pygame.event.post(pygame.event.Event(pygame.QUIT))
        sim.step(steps=20)
        assert not window.is_open
        sim.step()


@pytest.mark.extras
def test_a_task_shows_itself_to_a_human_and_is_recorded(pygame, tmp_path):
    import moviepy

    env = gymnasium.make("Tumble/CartPole-v0", render_mode="human", width=160, height=120)
    env.reset(seed=0)
    first = shown(pygame)
    for _ in range(10):
        env.step([1.0])
    assert first.shape == (120, 160, 3) and (shown(pygame) != first).any()
    env.close()
    assert not pygame.display.get_init()

    envs = gymnasium.make_vec("Tumble/CartPole-v0", 4, render_mode="rgb_array", render_envs=1, width=64, height=48)
    envs = gymnasium.wrappers.vector.RecordVideo(envs, str(tmp_path / "films"), record_first_only=True)
    envs.reset(seed=0)
    for _ in range(6):
        envs.step(np.ones((4, 1)))
    envs.close()
    (film,) = (tmp_path / "films").glob("*.mp4")
    with moviepy.VideoFileClip(film) as clip:
        assert clip.size == [64, 48] and clip.fps == 50 and clip.get_frame(0).std() > 5
