"""Particles are listed, emitted, pinned, added and removed from Python."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import tumble


@pytest.fixture
def scene():
    scene = tumble.Scene(gravity=(0, 0, 0))
    scene.add_body("hand", kind="kinematic", linear_velocity=(0, 1, 0))
    scene.add("particle_system", spacing=0.1)
    scene.add("particles", name="drops", points=[(index, 5, 0) for index in range(4)], spare=3)
    scene.add("particles", name="towel", kind="cloth", sheet={"corner": (0, 0, 0), "sides": [(0.2, 0, 0), (0, 0, 0.2)]})
    return scene


def test_particles_are_chosen_by_indices_a_mask_or_a_slice_with_a_step(scene):
    sim = tumble.Simulation(scene, 1)
    sim.set_state(particles=("drops", [3, 0]), particle_velocities=[(1, 0, 0), (2, 0, 0)])
    for choice in ([0, -4], np.arange(7) % 3 == 0, slice(0, 4, 3)):
        assert sim.particles(("drops", choice)).velocity[0, :2, 0].tolist() == [2, 1]
    with pytest.raises(IndexError, match="there is no particle of 'drops' at 7"):
        sim.particles(("drops", [7]))


def test_each_environment_emits_at_its_own_points(scene):
    sim = tumble.Simulation(scene, 2)
    points = [[(0, 9, 0), (1, 9, 0)], [(2, 9, 0), (3, 9, 0)]]
    sim.emit_particles("drops", points, (0, 0, 3), lifetime=[[np.inf, 0.1], [1, 0]])
    sim.step(steps=10)
    new = sim.particles(("drops", slice(4, 6)))
    assert new.enabled.tolist() == [[True, False], [True, False]]
    assert_allclose(new.position[:, 0], [(0, 9, 0.5), (2, 9, 0.5)], atol=1e-4)
    sim.emit_particles("drops", np.eye(3) + 20, envs=1)
    assert sim.read().out_of_particles.tolist() == [False, True]


def test_a_body_carries_what_is_pinned_to_it(scene):
    sim = tumble.Simulation(scene, 3)
    sim.pin_particles("towel", "hand", where=[[True], [False], [True]])
    sim.release_particles("towel", envs=2)
    sim.step(steps=30)
    assert_allclose(sim.particles("towel").position[..., 1].mean(axis=1), [0.5, 0, 0], atol=1e-4)


def test_sets_are_added_and_removed(scene):
    sim = tumble.Simulation(scene, 2)
    sim.remove("particles", "drops")
    system = sim.add_particle_system(spacing=0.2)
    pile = {"shape": "cuboid", "half_extents": (0.2, 0.2, 0.2), "position": (5, 0, 0)}
    assert sim.add_particles("water", system=system, fill=pile, velocities=(1, 0, 0), envs=1) == "water"
    sim.step(steps=6)
    water = sim.particles("water")
    assert water.enabled.sum(axis=1).tolist() == [0, 8]
    assert_allclose(water.position[1].mean(axis=0), (5.1, 0, 0), atol=1e-4)
    with pytest.raises(ValueError, match="another particle set has that name"):
        sim.add_particles("water", system=system)
    sim.remove("particle_system", system)
    assert list(sim.particle_sets) == ["towel"]


def test_a_keyframe_has_particles_and_loses_them_with_their_set(scene):
    scene.add("keyframe", name="one", particles={"set": "drops", "points": [(7, 7, 7)]})
    sim = tumble.Simulation(scene, 1)
    sim.reset(keyframe="one")
    drops = sim.particles("drops")
    assert drops.position[drops.enabled].tolist() == [[7, 7, 7]]
    scene.remove("particles", "drops")
    assert "keyframe.particles" not in scene.to_toml()
