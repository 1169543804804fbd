"""Picking, pouring and inserting. The Panda's tests need the extra `robots`, which has its model."""

import gymnasium
import numpy as np
import pytest

import pick
import pour
import tumble


@pytest.fixture
def panda():
    try:
        tumble.envs.model_path("panda")
    except FileNotFoundError as cause:
        pytest.skip(str(cause))


def test_a_script_picks_up_each_kind_of_object(panda):
    assert min(pick.pick(24).values()) >= 0.95


def test_water_is_carried_in_a_held_mug_and_poured(panda):
    assert min(pour.pour()) > 0.95


def test_the_panda_is_steered_to_an_object_that_its_wrist_sees(panda):
    envs = gymnasium.make_vec("Tumble/PandaPick-v0", 4, observation="pixels", objects=["cube"], image_size=(48, 32))
    envs.reset(seed=0)
    sim, actions = envs.unwrapped.sim, np.zeros((4, 7), np.float32)
    for _ in range(60):
        state = sim.read()
        apart = state.body("object").position + np.array([0, 0, 0.08]) - state.site("grip").position
        actions[:, :3], actions[:, 6] = np.clip(apart / 0.03, -1, 1), 1
        seen, *_ = envs.step(actions)
    assert np.abs(apart).max() < 0.003 and seen in envs.observation_space and seen["rgb"].shape == (4, 32, 48, 3)
    red = seen["rgb"][..., 0].astype(int) > seen["rgb"][..., 2].astype(int) + 60
    assert (red.sum(axis=(1, 2)) > 20).all() and np.median(seen["depth"][red]) == pytest.approx(0.15, abs=0.02)


@pytest.mark.parametrize("control", ["differential_ik", "operational_space"])
def test_an_arm_stretches_towards_what_it_cannot_reach_and_stops(panda, control):
    scene = tumble.envs.PandaPick.make_scene()
    scene.update("effector", "grip", control=control)
    sim = tumble.Simulation(scene, 3)
    sim.reset(keyframe="home")
    sim.set_state(position=(-1, 0, 0.02), bodies="object")
    sim.set_controls(effector_action=[(reach, 0, 0, 0, 0, 0) for reach in (0.4, 1, 5)], effectors="grip")
    sim.step(steps=1500)
    state = sim.read()
    assert np.abs(state.qvel[:, :7]).max() < 0.2
    assert (state.site("grip").position[:, 0] > 0.7).all() and np.abs(state.site("grip").position[:, 1]).max() < 0.02


@pytest.mark.parametrize("is_round", [False, True])
@pytest.mark.parametrize(("offset", "push"), [(0, 1), (0, 20), (0.001, 1), (0.001, 20)])
def test_a_peg_enters_a_hole_with_half_a_millimetre_to_spare_only_if_it_is_centred(is_round, offset, push):
    scene, sides = tumble.Scene(), 24 if is_round else 4
    scene.add_collider("plane")
    for angle in np.arange(sides) * 2 * np.pi / sides:
        place = (0.02025 * np.cos(angle), 0.02, -0.02025 * np.sin(angle))
        turn = (0, np.sin(angle / 2), 0, np.cos(angle / 2))
        scene.add_collider("cuboid", half_extents=(0.01, 0.02, 0.01), position=place, rotation=turn)
    peg = {"shape": "cylinder", "radius": 0.01, "half_height": 0.03}
    peg = peg if is_round else {"shape": "cuboid", "half_extents": (0.01, 0.03, 0.01)}
    scene.add_body("peg", position=(offset, 0.08, 0), mass=0.5, collider=peg)
    scene.add_joint("prismatic", child="peg", direction=(0, 1, 0), articulated=True, damping=50)
    sim = tumble.Simulation(scene, 1)
    sim.set_controls(force=(0, -push, 0))
    sim.step(steps=round(2 / scene.time_step))
    assert sim.read().position[0, 0, 1] - 0.03 == pytest.approx(0.04 if offset else 0, abs=5e-4)
