"""Gymnasium's specification, on the cart-pole."""

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ClosedEnvironmentError, ResetNeeded
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector
from numpy.testing import assert_allclose, assert_array_equal

import tumble

ID = "Tumble/CartPole-v0"
PUSHES = np.float32([[1], [-0.6], [0.3], [0]])


def run(envs, steps, seed=0):
    return [envs.reset(seed=seed), *(envs.step(PUSHES[: envs.num_envs]) for _ in range(steps))]


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_a_batch_equals_gymnasiums_own_vector_of_single_environments(mode):
    """That holds seeding, autoreset, truncation and the form of `info` to Gymnasium's own code."""
    ours = gymnasium.make_vec(ID, 4, autoreset_mode=mode, max_episode_steps=14)
    theirs = gymnasium.vector.SyncVectorEnv([lambda: gymnasium.make(ID, max_episode_steps=14)] * 4, autoreset_mode=mode)
    assert isinstance(ours, tumble.envs.CartPole)
    steps = run(ours, 35)
    for (*arrays, info), (*expected, wanted) in zip(steps, run(theirs, 35), strict=True):
        for array, other in zip(arrays, expected, strict=True):
            assert_array_equal(array, other, strict=True)
        assert info.keys() == wanted.keys()
        for env in np.flatnonzero(wanted.get("_final_obs", [])):
            assert_array_equal(info["final_obs"][env], wanted["final_obs"][env])
    assert any(step[2].any() for step in steps[1:]) and any(step[3].any() for step in steps[1:])


def test_without_autoreset_the_caller_resets_by_mask():
    envs = gymnasium.make_vec(ID, 4, autoreset_mode="Disabled")
    envs.reset(seed=0)
    while not (step := envs.step(PUSHES))[2].any():
        pass
    with pytest.raises(ResetNeeded):
        envs.step(PUSHES)
    observations, _ = envs.reset(options={"reset_mask": step[2]})
    assert np.abs(observations[step[2]]).max() <= 0.05
    assert_array_equal(observations[~step[2]], step[0][~step[2]])


def test_the_motion_is_that_of_cart_pole_v1():
    ours, theirs = gymnasium.make(ID), gymnasium.make("CartPole-v1").unwrapped
    theirs.reset()
    theirs.state, theirs.tau = ours.reset(seed=3)[0].astype(float), 0.02 / 100
    for push in (1, 1, 0, 1, 0, 0, 0, 1):
        observation = ours.step([2.0 * push - 1])[0]
        for _ in range(100):
            theirs.step(push)
    assert_allclose(observation, theirs.state, atol=3e-3)


@pytest.mark.parametrize("mode", list(AutoresetMode))
def test_a_frozen_environment_is_truncated_and_says_why(mode):
    envs = gymnasium.make_vec(ID, 4, autoreset_mode=mode)
    envs.reset(seed=0)
    envs.sim.set_controls(bodies="cart", force=(1e17, 0, 0), envs=2)
    observations, rewards, terminated, truncated, info = envs.step(PUSHES)
    info = info.get("final_info", info)
    assert np.isfinite(observations).all() and not terminated.any()
    assert truncated.tolist() == info["_fault"].tolist() == [False, False, True, False]
    assert rewards.tolist() == [1, 1, 0, 1]
    assert isinstance(info["fault"][2], str)
    if mode == AutoresetMode.DISABLED:
        envs.reset(options={"reset_mask": truncated})
    assert not envs.step(PUSHES)[3].any() and not envs.sim.read().faults


def test_wrappers_work():
    envs = vector.RecordEpisodeStatistics(gymnasium.make_vec(ID, 4, max_episode_steps=5))
    envs = vector.NormalizeReward(vector.NormalizeObservation(vector.ClipAction(vector.RescaleAction(envs, 0, 1))))
    infos = run(vector.DictInfoToList(envs), 5)[-1][4]
    assert [(info["episode"]["r"], info["episode"]["l"]) for info in infos] == [(5, 5)] * 4


def test_misuse_is_refused():
    envs, twin = gymnasium.make_vec(ID, 4), gymnasium.make_vec(ID, 4)
    with pytest.raises(ResetNeeded):
        envs.step(PUSHES)
    envs.reset(seed=0)
    with pytest.raises(ValueError, match=r"must be \(4, 1\)"):
        envs.step(PUSHES[:, 0])
    with pytest.raises(ValueError, match="environment 2"):
        envs.step([[0], [0], [np.nan], [0]])
    with pytest.raises(ValueError, match="2 seeds"):
        envs.reset(seed=[1, 2])
    assert_array_equal(envs.step(PUSHES)[0], run(twin, 1)[1][0])
    envs.close()
    with pytest.raises(ClosedEnvironmentError):
        envs.reset()
