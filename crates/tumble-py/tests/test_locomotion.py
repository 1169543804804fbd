"""Terrain, and the tasks of Unitree's robots. Their models are not part of the project, so those tests need the extra
`robots`, or MuJoCo Playground's files in `../shared/robots/models`."""

from pathlib import Path

import gymnasium
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tumble
from tumble import Terrain, read

MODELS = Path(__file__).parents[4] / "shared" / "robots" / "models"


def make(name, count, **options):
    robot = name[:-4].lower() if name.endswith("Flat") else "go1"
    path = MODELS / robot / "scene_mjx_feetonly_flat_terrain.xml"
    try:
        path = path if path.exists() else tumble.envs.model_path(robot)
    except FileNotFoundError as cause:
        pytest.skip(str(cause))
    if name == "Go1Rough":
        options.setdefault("terrain", Terrain(2, patch=4, border=2))
    return gymnasium.make_vec(f"Tumble/{name}-v0", count, xml_file=path, **options)


@pytest.mark.parametrize("up", [(0, 1, 0), (0, 0, 1), (-1, 0, 0)])
def test_a_scan_finds_each_patch_where_the_terrain_says(up):
    terrain = Terrain(2, Terrain.KINDS, patch=5, border=1, slope=0.4, step=0.2, roughness=0.06)
    scene = tumble.Scene(gravity=-9.0 * np.array(up))
    origins = terrain.add_to(scene, position=(1, 2, 3)).reshape(-1, 3)
    scene.add_body("drone", kind="kinematic")
    sim = tumble.Simulation(scene, len(origins))
    sim.set_state(bodies="drone", position=origins + 3.0 * np.array(up))
    scan = read.ray_distances(tumble.Rays.height_scan((51, 51), 0.1, 9), on="drone", upright=True)
    rises = (3 - sim.readout({"scan": scan})().scan).reshape(2, -1, 51, 51)
    assert_allclose(rises[..., 16:35, 16:35], 0, atol=1e-4)
    for level, share in zip(rises, (0.5, 1), strict=True):
        flat, noise, boxes, slope, pit_slope, stairs, pit_stairs = level / share
        assert_allclose([flat, slope + pit_slope, stairs + pit_stairs], 0, atol=1e-4)
        assert_allclose([noise.min(), noise.max()], [-0.06, 0.06], atol=1e-3)
        assert boxes.min() > -1e-4 and 0.18 < boxes.max() < 0.2 and len(np.unique(boxes.round(3))) < 90
        assert_allclose(np.diff(slope[25, :16]), 0.04, atol=1e-4)
        assert_allclose(stairs[25, :16], 0.2 * (np.arange(16) // 3 - 5), atol=1e-3)


def test_a_bad_terrain_is_refused():
    for keys, cause in [({"kinds": ["lava"]}, "stairs"), ({"cell": 0.001}, "points"), ({"step": np.nan}, "step")]:
        with pytest.raises(ValueError, match=cause):
            Terrain(**keys)


@pytest.mark.parametrize("name", ["Go1Flat", "Go1Rough", "G1Flat"])
def test_an_episode_depends_on_its_own_seed_and_actions_alone(name):
    many, one = (make(name, count, max_episode_steps=4) for count in (9, 1))
    many.action_space.seed(0)
    steps = [(many.reset(seed=0)[:1], one.reset(seed=7)[:1])]
    for envs in (many, one):
        # So that a push comes.
        envs.max_episode_steps, envs.episode_steps[:] = 203, 197
    steps += [(many.step(own)[:4], one.step(own[7:8])[:4]) for own in (many.action_space.sample() for _ in range(9))]
    for (observations, *rest), (alone, *own) in steps:
        for group, single in zip([*observations.values(), *rest], [*alone.values(), *own], strict=True):
            assert_array_equal(group[7:8], single)
    assert one.episode_numbers[0] == 1


@pytest.mark.parametrize("name", ["Go1Flat", "Go1Rough"])
def test_the_go1_stands_and_feels_its_own_weight(name):
    envs = make(name, 8)
    envs.reset(seed=0)
    # With its legs askew and a load on one side it may tip over, as it does in MuJoCo.
    envs.sim.set_state(joint_positions=np.tile((0.1, 0.9, -1.8, -0.1, 0.9, -1.8), 2))
    forces = envs.sim.readout({"all": read.contact("force", colliders="floor")})
    for _ in range(100):
        before = envs.sim._sim.traffic()
        observations, _, terminated, truncated, _ = envs.step(np.zeros((8, 12)))
        traffic = np.subtract(envs.sim._sim.traffic(), before)
        assert not (terminated | truncated).any()
    assert traffic[0] == 1 and traffic[1] <= 1 and traffic[2] <= 1.3 * sum(own.nbytes for own in observations.values())
    masses = envs.sim.mass_properties().mass.sum(axis=1)
    assert np.ptp(masses) > 1
    assert_allclose(forces().all[:, 2], -9.81 * masses, rtol=0.01)
    policy, critic = observations["policy"], observations["critic"]
    x, y, z, w = envs.sim.read().body("trunk").rotation.T
    assert_allclose(critic[:, :6], 0, atol=0.1)
    assert_allclose(critic[:, 6:9].T, [2 * (w * y - x * z), -2 * (w * x + y * z), 2 * (x * x + y * y) - 1], atol=1e-5)
    assert_array_equal(critic[:, -20:-16], 1)
    noise = np.abs(policy - critic[:, : policy.shape[1]]).max(axis=0)
    assert 0.8 < noise[21:33].max() <= 1 and not noise[33:].any()
    # Its platform is level, and as far below as it stands high.
    assert_allclose(policy[:, 48:], 0.3 - np.full((8, policy.shape[1] - 48), 0.25), atol=0.05)


def test_a_robot_that_walks_off_its_patch_moves_up_and_one_that_stays_moves_down():
    envs = make("Go1Rough", 2, max_episode_steps=2, terrain=Terrain(3, ["flat"], patch=4, border=3))
    envs.reset(seed=0)
    envs.draws_commands, envs.commands[:], levels = False, (100, 0, 0), []
    for walkers in ([0, 1], [0], [1]):
        envs.sim.set_state(
            bodies="trunk", position=envs.sim.read(walkers).body("trunk").position + (3, 0, 0), envs=walkers
        )
        for _ in range(3):
            envs.step(np.zeros((2, 12)))
        levels.append(envs.curriculum.levels.tolist())
        origins = envs.curriculum.origins[levels[-1], 0]
        assert np.abs(envs.sim.read().body("trunk").position - origins).max() < 0.6
    assert levels == [[1, 1], [2, 0], [1, 1]]
    envs.reset(seed=0)
    assert not envs.curriculum.levels.any()


@pytest.mark.extras
def test_rsl_rl_learns_to_balance_a_pole():
    import torch
    from rsl_rl.runners import OnPolicyRunner

    import tumble.rsl_rl
    from train_go1 import settings

    torch.manual_seed(0)
    env = tumble.rsl_rl.make_env("Tumble/CartPole-v0", 128, seed=0)
    runner = OnPolicyRunner(env, settings() | {"obs_groups": {"actor": ["policy"], "critic": ["policy"]}})

    def falls():
        """Of the pole, in 100 steps. Keeping the cart on its track takes longer to learn."""
        policy = runner.get_inference_policy()
        with torch.inference_mode():
            steps = [env.step(policy(env.get_observations())) for _ in range(100)]
        ends = torch.cat([extras["final_obs"]["policy"][done.bool()] for _, _, done, extras in steps if done.any()])
        return int((ends[:, 2].abs() > 0.2).sum())

    before = falls()
    runner.learn(25, init_at_random_ep_len=True)
    assert before > 128 and falls() < before / 10
    assert_array_equal(env.episode_length_buf, env.envs.unwrapped.episode_steps)
