"""Sites, Jacobians, dynamics and inverse kinematics against MuJoCo, and end effectors against their springs."""

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tumble
from tumble import read

# Every kind of joint, several on one link, a weld, a tendon with armature, and a body in no tree.
TREES = """<mujoco><compiler angle="radian"/><option gravity="1 -2 -9"><flag contact="disable"/></option>
<default><joint armature="0.03"/><geom type="box" size=".1 .05 .15" pos=".05 .02 -.1" euler=".3 .2 .1"/></default>
<worldbody><site name="mark" pos="1 2 3"/>
<body name="trunk" pos="0 0 1"><freejoint/><geom/><site name="chip" pos=".1 0 0"/>
 <body name="thigh" pos=".2 0 0" euler="0 .4 0" gravcomp="1"><joint name="a" axis="1 0 0" pos="0 .1 0"/>
  <joint name="b" axis="0 1 1" ref=".2"/><geom/>
  <body pos="0 0 -.3"><geom/><body pos="0 .1 -.2"><joint type="slide" axis="1 1 0"/><geom/>
   <site name="toe" pos=".1 .2 0" euler="1 0 .5"/></body></body></body>
 <body pos="-.2 0 0"><joint type="ball" pos="0 0 .1"/><geom/><site name="tail" pos="0 0 -.3"/></body></body>
<body name="stone" pos="2 0 1"><freejoint/><geom/><site name="speck" pos="0 .1 .1"/></body>
<body pos="-2 0 1"><geom/><body pos="0 0 .3"><joint name="c" axis="0 1 0"/><geom/><site name="tip" pos=".3 0 0"/>
 </body></body></worldbody>
<tendon><fixed armature=".2"><joint joint="a" coef="2"/><joint joint="b" coef="-1"/></fixed></tendon></mujoco>"""


def arm(size=1.0):
    """Seven hinges with limits and servos, and a site on the last link."""
    axes = ["0 0 1", "0 1 0"] * 3 + ["0 0 1"]
    links = "".join(
        f'<body name="link{at}" pos="0 0 {0.15 * size}"><joint name="j{at}" axis="{axis}"/><geom/>'
        for at, axis in enumerate(axes)
    )
    servos = "".join(f'<position joint="j{at}" kp="{400 * size**4}" kv="{20 * size**4.5}"/>' for at in range(7))
    return f"""<mujoco><compiler angle="radian"/>
    <option integrator="implicitfast"><flag contact="disable"/></option>
    <default><joint range="-2 2" armature="{0.01 * size**5}"/>
    <geom type="capsule" fromto="0 0 0 0 0 {0.15 * size}" size="{0.03 * size}"/></default>
    <worldbody>{links}<site name="grip" pos="{0.02 * size} 0 {0.15 * size}"/>{"</body>" * 7}</worldbody>
    <actuator>{servos}</actuator>
    <keyframe><key name="bent" qpos="0 .5 0 1 0 .8 0" ctrl="0 .5 0 1 0 .8 0"/></keyframe></mujoco>"""


def posed(model, qpos, qvel=0):
    data = mujoco.MjData(model)
    data.qpos, data.qvel = qpos, qvel
    mujoco.mj_forward(model, data)
    return data


def site_pose(model, qpos, name="grip"):
    site, turn = posed(model, qpos).site(name), np.zeros(4)
    mujoco.mju_mat2Quat(turn, site.xmat)
    return np.array([*site.xpos, *turn[1:], turn[0]])


def angle_between(first, second):
    return 2 * np.linalg.norm(first - second * np.sign((first * second).sum(-1, keepdims=True)), axis=-1)


@pytest.mark.parametrize(("contact_model", "plan"), [("mujoco", "cpu"), ("rigid", "gpu")])
def test_sites_jacobians_and_dynamics_are_mujocos_with_each_environments_masses(contact_model, plan):
    model, random = mujoco.MjModel.from_xml_string(TREES), np.random.default_rng(0)
    sim = tumble.Simulation(tumble.loads(TREES, contact_model=contact_model), 5, plan=plan)
    masses = random.uniform(0.5, 3, (5, 3))
    sim.set_parameters(bodies=["trunk", "thigh", "stone"], mass=masses)
    sim.set_state(qpos=random.uniform(-1, 1, (5, model.nq)), qvel=random.uniform(-2, 2, (5, model.nv)))
    state, matrices, biases = sim.read(), sim.mass_matrix(), sim.bias_forces()
    jacobians = {name: sim.jacobian(name) for name in sim.sites}
    for env in range(5):
        model.body_mass[[model.body(name).id for name in ("trunk", "thigh", "stone")]] = masses[env]
        data = posed(model, state.qpos[env], state.qvel[env])
        matrix, jacobian = np.zeros((model.nv, model.nv)), np.zeros((6, model.nv))
        for unit, line in zip(np.eye(model.nv), matrix, strict=True):
            mujoco.mj_mulM(model, data, line, unit)
        assert_allclose(matrices[env], matrix, atol=1e-4)
        assert_allclose(biases[env], data.qfrc_bias, atol=1e-4, rtol=1e-6)
        for name in sim.sites:
            mujoco.mj_jacSite(model, data, jacobian[:3], jacobian[3:], model.site(name).id)
            assert_allclose(jacobians[name][env], jacobian, atol=1e-5)
            site, pose = state.site(name), site_pose(model, state.qpos[env], name)
            assert_allclose(site.position[env], pose[:3], atol=1e-5)
            assert angle_between(site.rotation[env], pose[3:]) < 1e-5
            assert_allclose([*site.linear_velocity[env], *site.angular_velocity[env]], jacobian @ data.qvel, atol=1e-4)
    together = sim.readout({"m": read.mass_matrix(), "j": read.jacobian("toe"), "b": read.bias_forces()})([3, 1])
    for name, alone in {"m": matrices, "j": jacobians["toe"], "b": biases}.items():
        assert_array_equal(together[name], alone[[3, 1]])


@pytest.mark.parametrize("size", [1.0, 0.1, 8.0])
def test_ik_reaches_what_can_be_reached_within_the_limits_and_says_where_it_cannot(size):
    model, random = mujoco.MjModel.from_xml_string(arm(size)), np.random.default_rng(1)
    sim = tumble.Simulation(tumble.loads(arm(size)), 64)
    sim.reset(keyframe="bent")
    targets = np.array([site_pose(model, qpos) for qpos in random.uniform(-2, 2, (64, 7))])
    targets[0, :3] = 0, 0, 1.5 * size
    before, found = sim.read().qpos, sim.solve_ik("grip", targets[:, :3], targets[:, 3:])
    assert not found.converged[0] and found.converged[1:].mean() > 0.95
    assert found.axes == tuple(sim.axes) and np.abs(found.joint_positions).max() <= 2
    reached = np.array([site_pose(model, qpos) for qpos in found.joint_positions])
    distances = np.linalg.norm(reached[:, :3] - targets[:, :3], axis=1)
    assert_allclose(found.position_error, distances, atol=3e-6 * size)
    assert distances[found.converged].max() < 1e-4 + 3e-6 * size
    assert angle_between(reached[:, 3:], targets[:, 3:])[found.converged].max() < 1.01e-3
    assert_array_equal(sim.read().qpos, before)
    alone = sim.solve_ik("grip", targets[7, :3], targets[7, 3:], envs=7)
    assert_array_equal(alone.joint_positions[0], found.joint_positions[7])


def test_ik_takes_balls_slides_a_choice_of_joints_and_each_environments_limits():
    model, sim = mujoco.MjModel.from_xml_string(TREES), tumble.Simulation(tumble.loads(TREES), 2)
    qpos = model.qpos0.copy()
    qpos[7:14] = 0.7, -0.4, 0.3, 0.5, 0.5, -0.5, 0.5
    for name in ("toe", "tail"):
        goal = site_pose(model, qpos, name)
        found = sim.solve_ik(name, goal[:3], goal[3:], attempts=1)
        assert found.converged.all()
        sim.set_state(joints=found.axes, joint_positions=found.joint_positions)
    assert_allclose(sim.read().qpos, [qpos] * 2, atol=2e-3)
    qpos[-1] = 1
    sim.set_parameters(joints="c", joint_limits=(-0.5, 0.5), envs=1)
    found = sim.solve_ik("tip", site_pose(model, qpos, "tip")[:3], joints="c")
    assert found.converged.tolist() == [True, False]
    assert_allclose(found.joint_positions[:, 0], [1, 0.5], atol=1e-3)
    for arguments, keywords, words in [
        (("mark", (0, 0, 0)), {}, "on the world"),
        (("tip", (0, 0, 0)), {"joints": "a"}, "between the site and its base"),
        (("tip", (0, np.nan, 0)), {}, "finite"),
        (("tip", (0, 0, 0), (0, 0, 0, 0)), {}, "quaternion"),
    ]:
        with pytest.raises(ValueError, match=words):
            sim.solve_ik(*arguments, **keywords)


def with_effector(control, contact_model="mujoco", **keys):
    scene = tumble.loads(arm(), contact_model=contact_model)
    scene.add("effector", name="hand", site="grip", control=control, **keys)
    assert tumble.Scene.from_toml(scene.to_toml()) == scene
    sim = tumble.Simulation(scene, 3)
    sim.reset(keyframe="bent")
    return sim


@pytest.mark.parametrize("contact_model", ["mujoco", "rigid"])
def test_operational_space_makes_the_site_a_critically_damped_spring_whatever_the_masses(contact_model):
    sim = with_effector("operational_space", contact_model, stiffness=100)
    sim.set_parameters(bodies="link6", mass=np.array([0.2, 1, 5]))
    start, move = sim.read().site("grip"), np.array([-0.08, 0.1, 0.05])
    sim.set_controls(effectors="hand", effector_action=(*move, 0, 0, 0))
    for time in np.arange(1, 9) / 10:
        sim.step(steps=50)
        site = sim.read().site("grip")
        assert_allclose(site.position, start.position + move * (1 - (1 + 10 * time) * np.exp(-10 * time)), atol=3e-3)
        assert angle_between(site.rotation, start.rotation).max() < 0.01


@pytest.mark.parametrize("control", ["differential_ik", "operational_space"])
def test_an_effector_holds_its_pose_under_gravity_until_it_is_released(control):
    sim, model = with_effector(control), mujoco.MjModel.from_xml_string(arm())
    goal = site_pose(model, [0.5, 0.7, -0.3, 0.8, 0.4, 0.6, 0.9])
    sim.set_controls(effectors="hand", effector_pose=goal, envs=[0, 1])
    sim.step(steps=100)
    twin = tumble.Simulation.from_snapshot(tumble.Snapshot.from_bytes(sim.snapshot().to_bytes()))
    for each in (sim, twin):
        each.step(steps=900)
    state = sim.read()
    assert_array_equal(twin.read().qpos, state.qpos)
    assert_allclose(state.site("grip").position[:2], [goal[:3]] * 2, atol=2e-4)
    assert angle_between(state.site("grip").rotation[:2], goal[3:]).max() < 2e-3
    assert np.abs(state.qvel).max() < 0.05
    sim.release_effectors(envs=0)
    sim.step(steps=500)
    assert_allclose(sim.read().qpos[0], state.qpos[2], atol=1e-3)
    with pytest.raises(ValueError, match="end effector"):
        sim.remove("joint", "j3")
