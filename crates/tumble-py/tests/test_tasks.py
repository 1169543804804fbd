import importlib.util

import gymnasium
import mujoco
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from numpy.testing import assert_allclose, assert_array_equal

import tumble

pytestmark = pytest.mark.filterwarnings("ignore:.*infinity", "ignore:.*symmetric and normalized")
PLANAR = ("Hopper", "Walker2d", "HalfCheetah", "Swimmer")
TASKS = [f"Tumble/{name}-v0" for name in ("CartPole", "Ant", "Humanoid", "Quadruped", "Pouring", *PLANAR)]


@pytest.mark.parametrize("id", TASKS)
def test_gymnasiums_checks_pass(id):
    env = gymnasium.make(id, render_mode="rgb_array").unwrapped
    # That part opens a window too.
    check_env(env, skip_render_check=importlib.util.find_spec("pygame") is None)
    picture = env.render().astype(int)
    assert picture.std() > 5 and picture.std(axis=(0, 1)).max() > 5
    # The sky's gradient alone passes those, but has no edges.
    assert np.abs(np.diff(picture, axis=1)).max() > 20


@pytest.mark.parametrize("id", TASKS)
def test_an_episode_depends_on_its_own_seed_and_actions_alone(id):
    many, one = (gymnasium.make_vec(id, count, max_episode_steps=4) for count in (9, 1))
    many.action_space.seed(0)
    first = many.reset(seed=0)[0]
    assert_array_equal(first[7:8], one.reset(seed=7)[0])
    assert (first[7] != first[6]).any()
    for actions in (many.action_space.sample() for _ in range(8)):
        for part, alone in zip(many.step(actions)[:4], one.step(actions[7:8])[:4], strict=True):
            assert_array_equal(part[7:8], alone)


def in_mujoco(name, state):
    env = gymnasium.make(f"{name}-v5").unwrapped
    env.reset()
    env.set_state(state.qpos[0].astype(float), state.qvel[0].astype(float))
    return env


@pytest.mark.parametrize("name", ["Ant", "Humanoid"])
def test_a_walker_in_the_air_sees_and_earns_what_it_does_in_mujoco(name):
    envs = gymnasium.make_vec(f"Tumble/{name}-v0", 1, terminate_when_unhealthy=False)
    starts = envs.reset(seed=0)[1]
    # Clear of the ground, and of the joints' limits.
    qpos = envs.sim.read().qpos
    qpos[0, 2], qpos[0, 7:] = 1.9, in_mujoco(name, envs.sim.read()).model.jnt_range[1:].mean(axis=1) * 0.7
    envs.sim.set_state(qpos=qpos, qvel=np.linspace(1, -0.5, envs.sim.read().qvel.shape[1]))
    envs.step(0 * envs.action_space.low)
    peer, action = in_mujoco(name, envs.sim.read()), np.linspace(-0.01, 0.01, envs.single_action_space.shape[0])
    observations, rewards, *_, info = envs.step([action])
    _, reward, *_, wanted = peer.step(action)
    mujoco.mj_forward(peer.model, peer.data)
    assert_allclose(observations[0], peer._get_obs(), atol=0.02, rtol=0.01)
    assert rewards[0] == pytest.approx(reward, abs=0.02)
    assert {key for key in wanted if not key.startswith("tendon")} <= info.keys()
    assert {key for key in peer.reset()[1] if not key.startswith("tendon")} <= starts.keys()


@pytest.mark.parametrize("name", PLANAR)
def test_a_planar_robot_sees_earns_and_ends_as_it_does_in_mujoco(name):
    """Each step starts from our own state, so the two cannot drift apart."""
    ours, theirs = gymnasium.make(f"Tumble/{name}-v0"), gymnasium.make(f"{name}-v5").unwrapped
    assert ours.observation_space.shape == theirs.observation_space.shape and ours.action_space == theirs.action_space
    assert ours.reset(seed=0)[1].keys() == theirs.reset()[1].keys()
    ours.action_space.seed(0)
    errors, endings = [], []
    for action in (ours.action_space.sample() for _ in range(120)):
        state = ours.unwrapped.task.sim.read()
        theirs.set_state(state.qpos[0].astype(float), state.qvel[0].astype(float))
        (seen, reward, ended, _, info), (wanted, worth, has_ended, _, figures) = ours.step(action), theirs.step(action)
        assert info.keys() == figures.keys() and ended == has_ended
        # The solver stops short of an impact's exact answer, by a share of the speeds involved.
        assert np.abs(seen - wanted).max() < 0.05 * np.abs(theirs.data.qvel - state.qvel[0]).max()
        errors.append([np.abs(seen - wanted).max(), abs(reward - worth), *(abs(info[k] - figures[k]) for k in info)])
        endings.append(ended)
        if ended:
            ours.reset()
    assert np.median(errors, axis=0).max() < 2e-3 and np.max(errors, axis=0)[1:].max() < 0.2
    assert any(endings) == (name in ("Hopper", "Walker2d"))


@pytest.mark.parametrize("name", ["Ant", "Humanoid", *PLANAR])
def test_episodes_start_with_gymnasiums_noise(name):
    envs, theirs = gymnasium.make_vec(f"Tumble/{name}-v0", 1000), gymnasium.make(f"{name}-v5").unwrapped
    envs.reset(seed=0)
    state = envs.sim.read()
    theirs.reset(seed=0)
    peers = np.array([(theirs.reset(), theirs.state_vector())[1] for _ in range(1000)])
    # We normalise quaternions at once, which leaves little noise in their w.
    free = np.arange(peers.shape[1]) != (-1 if name in PLANAR else 3)
    ours, peers = np.concatenate([state.qpos, state.qvel], axis=1)[:, free], peers[:, free]
    assert_allclose(ours.std(axis=0), peers.std(axis=0), rtol=0.13)
    assert (np.abs(ours.mean(axis=0) - peers.mean(axis=0)) < 0.2 * peers.std(axis=0)).all()


@pytest.mark.parametrize("id", ["Tumble/Ant-v0", "Tumble/Humanoid-v0"])
def test_a_step_is_one_submit_and_one_wait_for_little_more_than_its_observation(id):
    envs = gymnasium.make_vec(id, 16, max_episode_steps=3)
    envs.reset(seed=0)
    counts = [envs.sim._sim.traffic()]
    for _ in range(8):
        observations = envs.step(0 * envs.action_space.low)[0]
        counts.append(envs.sim._sim.traffic())
    # The last step restarts every episode. Buffers may grow in the first.
    submits, waits, read_back = np.diff(counts, axis=0)[4:].max(axis=0)
    assert submits == 1 and waits <= 1 and observations.nbytes <= read_back <= 1.3 * observations.nbytes


def test_the_ant_takes_gymnasiums_other_keywords_and_a_subclass_gets_the_whole_state():
    class Tall(tumble.envs.Ant):
        def score(self, before, state, actions):
            rise = state.body("torso").position[:, 2] - before.position[:, 0, 2]
            return super().score(before, state, actions)._replace(reward=rise)

    config = {"distance": 2, "elevation": -30}
    envs = Tall(1, xml_file="ant.xml", main_body=3, default_camera_config=config, width=40, render_mode="rgb_array")
    envs.reset(seed=0)
    before = envs.sim.read().position[0]
    _, rewards, *_, info = envs.step(np.ones((1, 8)))
    moved = envs.sim.read().position[0] - before
    assert_allclose([rewards[0], info["x_velocity"][0]], [moved[0, 2], moved[2, 0] / 0.05], atol=1e-5)
    assert envs.render()[0].shape == (240, 40, 3) and envs.camera.elevation == pytest.approx(np.pi / 6)


def test_a_resting_ant_feels_wrenches_that_balance_its_weight():
    envs = gymnasium.make_vec("Tumble/Ant-v0", 1, contact_force_range=(-np.inf, np.inf))
    envs.reset(seed=0)
    for _ in range(120):
        observations = envs.step(np.zeros((1, 8)))[0]
    weight = 9.81 * in_mujoco("Ant", envs.sim.read()).model.body_mass.sum()
    wrenches = observations[0, 27:].reshape(13, 6)
    assert_allclose(wrenches.sum(axis=0), [0, 0, 0, 0, 0, weight], atol=0.1)
    # Feet push up, away from the centre of mass.
    arms = envs.sim.read().position[0] - envs.sim.read().sensor("center_of_mass")
    assert (np.cross(arms, wrenches[:, 3:]) * wrenches[:, :3]).sum() > 1


def test_the_quadruped_stands_on_ground_that_it_scans_with_physics_of_its_own():
    envs = gymnasium.make_vec("Tumble/Quadruped-v0", 9)
    envs.reset(seed=0)
    for _ in range(120):
        observations, _, terminated, truncated, _ = envs.step(np.zeros((9, 12)))
        assert not (terminated | truncated).any()
    masses = envs.sim.mass_properties().mass.sum(axis=1)
    assert np.ptp(masses) > 1
    assert_allclose(envs.sim.read().contact_forces[..., 1].sum(axis=1), 9.81 * masses, rtol=0.02)
    scans = observations[:, -77:]
    assert (scans.std(axis=1) > 0.003).all() and np.abs(scans.mean(axis=1)).max() < 0.08


def test_pouring_earns_what_reaches_the_bowl():
    """The first jug pours into its bowl, the second the other way, and the third stays."""
    envs = gymnasium.make_vec("Tumble/Pouring-v0", 3)
    observations, _ = envs.reset(seed=[0, 0, 0])
    side, returns, is_running = np.sign(observations[0, 3]), np.zeros(3), np.ones(3, bool)
    for _ in range(70):
        actions = np.zeros((3, 3))
        actions[0] = 10 * (observations[0, 3] - 0.1 * side), 0, 0.5 * side
        actions[1, 2] = -side
        observations, rewards, terminated, *_ = envs.step(actions)
        returns += rewards * is_running
        is_running &= ~terminated
    assert returns[0] > 0.8 and returns[1] < -0.9 and returns[2] == 0
    assert observations[2, 4] == 1


@pytest.mark.filterwarnings("ignore::tumble.LoadWarning")
def test_the_example_task_falls_when_limp():
    import hopper  # noqa: F401

    envs = gymnasium.make_vec("Mine/Hopper-v0", 2)
    assert_allclose(envs.reset(seed=0)[0][:, 0], 1.25, atol=0.01)
    assert any(envs.step(np.zeros((2, 3)))[2].any() for _ in range(400))
