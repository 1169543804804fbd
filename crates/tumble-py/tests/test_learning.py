import os

import gymnasium
import numpy as np
import pytest
from numpy.testing import assert_array_equal

pytestmark = pytest.mark.extras


def test_the_adapter_gives_what_sb3s_own_vec_env_does():
    from stable_baselines3.common.vec_env import DummyVecEnv

    from tumble.sb3 import make_vec_env

    ours = make_vec_env("Tumble/CartPole-v0", 2, seed=5, max_episode_steps=12)
    theirs = DummyVecEnv([lambda: gymnasium.make("Tumble/CartPole-v0", max_episode_steps=12)] * 2)
    theirs.seed(5)
    assert_array_equal(ours.reset(), theirs.reset())
    endings = set()
    for _ in range(30):
        (*arrays, infos), (*expected, wanted) = (envs.step(np.float32([[1], [0]])) for envs in (ours, theirs))
        for array, other in zip(arrays, expected, strict=True):
            assert_array_equal(array, other, strict=True)
        for env in np.flatnonzero(arrays[2]):
            assert_array_equal(infos[env]["terminal_observation"], wanted[env]["terminal_observation"])
            assert infos[env]["TimeLimit.truncated"] == wanted[env]["TimeLimit.truncated"]
            endings.add(infos[env]["TimeLimit.truncated"])
    assert endings == {False, True}


def test_sb3s_keywords_work_and_a_reset_has_its_own_info(tmp_path):
    from gymnasium.wrappers.vector import TransformReward

    from tumble.sb3 import make_vec_env

    envs = make_vec_env(
        env_id="Tumble/Hopper-v0",
        n_envs=2,
        seed=1,
        monitor_dir=tmp_path,
        env_kwargs={"max_episode_steps": 3, "reset_noise_scale": 0},
        wrapper_class=TransformReward,
        wrapper_kwargs={"func": np.ones_like},
    )
    envs.reset()
    infos = [envs.step(np.ones((2, 3), np.float32))[3] for _ in range(3)][-1]
    assert infos[1]["x_position"] != 0 and envs.unwrapped.reset_infos[1]["x_position"] == 0
    envs.close()
    assert np.loadtxt(tmp_path / "0.monitor.csv", delimiter=",", skiprows=2)[:, :2].tolist() == [[3, 3]] * 2


def test_the_cart_pole_learns():
    import torch

    from train import RECIPES, train

    torch.set_num_threads(1)
    recipe, is_full = RECIPES["cart-pole"], "TUMBLE_FULL_TESTS" in os.environ
    returns = [row[2] for row in train(recipe, recipe.steps if is_full else 150_000)[2].rows]
    assert returns[0] < 40
    assert returns[-1] > (475 if is_full else 80)
