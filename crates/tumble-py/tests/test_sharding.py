"""On a Ray cluster of this machine alone, which listens on loopback."""

import os
import signal
import threading

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from numpy.testing import assert_equal

import tumble

pytestmark = pytest.mark.extras
ID = "Tumble/CartPole-v0"
PUSHES = np.linspace(-1, 1, 5, dtype=np.float32)[:, None]


@pytest.fixture(scope="module", autouse=True)
def ray():
    import ray

    assert not ray._private.ray_constants.ENABLE_RAY_CLUSTER, "Ray would listen beyond loopback"
    with pytest.MonkeyPatch.context() as patch:
        # Even with statistics and the dashboard off, that process asks the metadata services of three clouds.
        patch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)
        with ray.init("local", num_cpus=2, num_gpus=0, include_dashboard=False, object_store_memory=100 << 20):
            assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
            yield ray


def kill_worker(ray, envs, shard):
    os.kill(ray.get(envs._shards[shard].worker.__ray_call__.remote(lambda _: os.getpid())), signal.SIGKILL)


@pytest.mark.parametrize(("id", "mode", "shards"), [(ID, "SameStep", 3), ("Tumble/Ant-v0", "NextStep", 2)])
def test_any_sharding_gives_the_same_bits(id, mode, shards):
    def run(**sharding):
        options = {"autoreset_mode": mode, "max_episode_steps": 12, "render_mode": "rgb_array", "render_envs": 3}
        envs = gymnasium.make_vec(id, 5, **options, **sharding)
        actions = np.broadcast_to(PUSHES, envs.action_space.shape)
        results = [envs.reset(seed=4), *(envs.step(actions) for _ in range(30))]
        results += [envs.reset(options={"reset_mask": PUSHES[:, 0] > 0}), envs.step(actions), envs.render()]
        envs.close()
        for *_, info in results[:-1]:
            info["final_obs"] = list(info.get("final_obs", ()))
        return results

    assert_equal(run(), run(shards=shards))


@pytest.mark.parametrize("mode", list(AutoresetMode))
def test_a_killed_workers_episodes_are_truncated_and_the_others_go_on(ray, mode):
    envs, whole = (gymnasium.make_vec(ID, 5, autoreset_mode=mode, **more) for more in ({"shards": 2}, {}))
    last = [(each.reset(seed=0), each.step(PUSHES)[0]) for each in (envs, whole)][0][1]
    kill_worker(ray, envs, 1)
    with pytest.warns(RuntimeWarning, match="environments 2 to 4 died"):
        observations, rewards, terminated, truncated, info = envs.step(PUSHES)
    assert (truncated.tolist(), rewards.tolist()) == ([False, False, True, True, True], [1, 1, 0, 0, 0])
    assert not terminated.any()
    assert_equal(observations[:2], whole.step(PUSHES)[0][:2])
    assert_equal(np.stack(info.get("final_obs", observations)[2:]), last[2:])
    assert "worker" in info.get("final_info", info)["fault"][3]
    if mode == AutoresetMode.DISABLED:
        envs.reset(options={"reset_mask": truncated})
    for _ in range(2):
        _, rewards, _, truncated, _ = envs.step(PUSHES)
        assert not truncated.any()
    assert rewards.tolist() == [1] * 5
    envs.close()


def test_what_a_reset_leaves_out_of_a_killed_worker_is_truncated_at_the_next_step(ray):
    envs = gymnasium.make_vec(ID, 5, shards=1)
    first, _ = envs.reset(seed=0)
    kill_worker(ray, envs, 0)
    mask = PUSHES[:, 0] > 0
    with pytest.warns(RuntimeWarning, match="replaced"):
        observations, _ = envs.reset(seed=0, options={"reset_mask": mask})
    assert_equal(observations, first)
    assert_equal(envs.step(PUSHES)[3], ~mask)
    envs.close()


def test_a_worker_that_hangs_is_replaced(tmp_path):
    class Hanging(tumble.envs.CartPole):
        def act(self, actions):
            if not (flag := tmp_path / "hung").exists():
                flag.touch()
                threading.Event().wait()

    from tumble.sharding import ShardedEnv

    envs = ShardedEnv(Hanging, 5, 1, timeout=10)
    envs.reset()
    with pytest.warns(RuntimeWarning, match="no answer in 10 s"):
        assert envs.step(PUSHES)[3].all()
    envs.close()


def test_errors_are_not_taken_for_deaths():
    class Broken(tumble.envs.CartPole):
        def act(self, actions):
            if actions[0] > 0:
                os._exit(1)
            raise ZeroDivisionError("in act")

    from tumble.sharding import ShardedEnv

    with pytest.raises(ValueError, match="shards is 6"):
        ShardedEnv(Broken, 5, 6)
    envs = ShardedEnv(Broken, 5, 1)
    envs.reset()
    with pytest.raises(ZeroDivisionError, match="in act"):
        envs.step(PUSHES)
    envs.reset()
    with pytest.warns(RuntimeWarning), pytest.raises(RuntimeError, match="so did its replacements"):
        envs.step(-PUSHES)
    envs.close()


def test_a_worker_whose_device_is_lost_is_replaced(tmp_path):
    class Unlucky(tumble.envs.CartPole):
        def act(self, actions):
            if not (flag := tmp_path / "lost").exists():
                flag.touch()
                raise tumble.DeviceError("the device was lost")

    from tumble.sharding import ShardedEnv

    envs = ShardedEnv(Unlucky, 5, 1)
    envs.reset()
    with pytest.warns(RuntimeWarning, match="lost its device"):
        assert envs.step(PUSHES)[3].all()
    assert not envs.step(PUSHES)[3].any()
    envs.close()


def test_shards_that_ray_cannot_place_are_an_error():
    with pytest.raises(RuntimeError, match="not placed shard 0 of 2 in 1 s.*num_gpus"):
        gymnasium.make_vec(ID, 4, shards=2, actor_options={"num_gpus": 1}, placement_timeout=1)
