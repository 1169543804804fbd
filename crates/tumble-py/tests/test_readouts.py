"""Declared readings, and values that the device draws."""

import gymnasium
import mujoco
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from numpy.testing import assert_allclose, assert_array_equal

import tumble
from tumble import Draw, read
from tumble.envs import Outcome, Task

ARM = """<mujoco><option timestep="0.002" integrator="{integrator}"/>
<worldbody><geom name="floor" type="plane" size="1 1 1"/>
  <body name="box" pos="0 0 0.1"><freejoint/><geom name="box" type="box" size="0.1 0.1 0.1"/>
    <body name="lid" pos="0 0 0.2"><joint name="lid" axis="0 1 0" damping="0.5" armature="0.02" ref="10"/>
      <geom type="capsule" size="0.02" fromto="0 0 0 0.1 0 0.05"/><site name="tip" pos="0.1 0 0.05" euler="20 30 40"/>
    </body></body>
  <body name="ball" pos="1 0 0.09"><freejoint/><geom name="ball" size="0.1"/></body>
</worldbody><actuator>{actuator}</actuator><sensor>{sensors}</sensor></mujoco>"""


def both(tmp_path, actuator="", sensors="", integrator="Euler"):
    text = ARM.format(actuator=actuator, sensors=sensors, integrator=integrator)
    (tmp_path / "arm.xml").write_text(text)
    model = mujoco.MjModel.from_xml_string(text)
    return tumble.Simulation(tumble.load(tmp_path / "arm.xml", strict=True), 1), model, mujoco.MjData(model)


def test_readings_are_mujocos(tmp_path):
    sim, model, data = both(tmp_path)
    sim.set_state(qpos=Draw.uniform(0, 1, keys=1), qvel=Draw.normal(1, 1, keys=2))
    robot = ["box", "lid"]
    readings = sim.readout(
        {
            "qpos": read.qpos(),
            "qvel": read.qvel(),
            "tip": read.position(sites="tip"),
            "seen": read.position(["ball"], from_site="tip"),
            "along": read.direction(sites="tip", axis=(0, 0, 2)),
            "down": read.down(sites="tip"),
            "spin": read.spin(sites="tip", own_axes=True),
            "velocity": read.velocity(sites="tip", own_axes=True),
            "cinert": read.spatial_inertias(robot),
            "cvel": read.spatial_velocities(robot),
            "center": read.center_of_mass(robot),
        }
    )()
    assert_array_equal(readings.qpos, sim.read().qpos)
    data.qpos, data.qvel = readings.qpos[0], readings["qvel"][0]
    mujoco.mj_forward(model, data)
    axes, motion = data.site_xmat[0].reshape(3, 3), np.zeros(6)
    mujoco.mj_objectVelocity(model, data, mujoco.mjtObj.mjOBJ_SITE, 0, motion, 1)
    wanted = {
        "tip": data.site_xpos[0],
        "seen": [(data.xpos[3] - data.site_xpos[0]) @ axes],
        "along": axes[:, 2],
        "down": -axes[2],
        "spin": motion[:3],
        "velocity": motion[3:],
        "cinert": data.cinert[1:3],
        "cvel": data.cvel[1:3],
        "center": data.subtree_com[1],
    }
    for name, value in wanted.items():
        assert readings[name][0].shape == np.shape(value), name
        assert_allclose(readings[name][0], value, atol=1e-5, err_msg=name)


def test_contact_sensors_are_mujocos(tmp_path):
    sim, model, data = both(
        tmp_path,
        sensors="""<contact geom1="box" geom2="floor"/><contact body1="ball" geom2="box"/>
        <contact geom1="ball" geom2="floor" reduce="mindist" data="found dist pos normal"/>
        <contact body1="world" subtree2="box" reduce="netforce" data="found force"/>
        <contact body1="ball" reduce="netforce" data="force"/><contact body2="ball" reduce="mindist" data="normal"/>""",
    )
    for steps in (3, 400):
        sim.step(steps=steps)
        mujoco.mj_step(model, data, steps)
        assert data.sensordata[0] == 4
        found, forces = sim.read().sensors[0], slice(11, 17)
        assert_allclose(np.delete(found, forces), np.delete(data.sensordata, forces), atol=1e-4)
        # The solver's tolerance.
        assert_allclose(found[forces], data.sensordata[forces], atol=0.003 * np.abs(data.sensordata[forces]).max())


def test_an_angular_acceleration_is_the_change_of_mujocos_spin(tmp_path):
    sensors = '<frameangacc objtype="site" objname="tip"/><frameangvel objtype="site" objname="tip"/>'
    sim, model, data = both(tmp_path, sensors=sensors)
    data.qpos[2], data.qvel[3:7] = 1, (1, -2, 3, 2)
    sim.set_state(qpos=data.qpos, qvel=data.qvel)
    sim.step()
    mujoco.mj_step(model, data)
    before = data.sensordata[3:].copy()
    mujoco.mj_forward(model, data)
    wanted = (data.sensordata[3:] - before) / model.opt.timestep
    assert np.abs(wanted).min() > 0.5
    assert_allclose(sim.read().sensors[0, :3], wanted, atol=0.02)


@pytest.mark.parametrize(
    "actuator",
    [
        '<position joint="lid" kp="5" kv="0.1" timeconst="0.05"/>',
        '<general joint="lid" gear="-2" dyntype="filter" dynprm="0.005" forcerange="-0.3 0.3"/>',
        '<intvelocity joint="lid" kp="8" kv="0.2" gear="2" actrange="-0.05 0.1"/>',
        '<motor joint="lid" delay="0.02" nsample="12"/>',
        '<motor joint="lid" delay="0.0131" nsample="12"/><position joint="lid" kp="2" timeconst="0.1"/>',
    ],
)
def test_actuators_with_dynamics_move_as_in_mujoco(tmp_path, actuator):
    sim, model, data = both(tmp_path, actuator)
    for control in (1, -1, 0.5, -0.2):
        data.ctrl = control
        for _ in range(4):
            sim.step(np.full((1, model.nu), control), steps=13)
            mujoco.mj_step(model, data, 13)
            assert_allclose(sim.read().qvel[0, 6], data.qvel[6], atol=2e-3)


def test_draws_are_read_back_and_follow_their_keys(sim):
    masses = Draw.uniform((1, 5), (2, 9), keys=[7, 8, 7])
    sim.set_parameters(
        bodies=["ball", "box"], mass=masses, motor_delay=0.01 * Draw.uniform(1, 2, keys=3), envs=[3, 0, 1]
    )
    sim.set_state(bodies="ball", position=Draw.normal(0, (1, 0, 0), keys=1) + np.arange(12).reshape(4, 3))
    wanted = {"mass": read.parameter("mass", bodies=["ball", "box"]), "delay": read.parameter("motor_delay")}
    now = sim.readout(wanted | {"gravity": read.parameter("gravity"), "at": read.position("ball")})()
    assert_array_equal(now.mass[[1, 2]], [now.mass[3], (2, 4)])
    assert (now.mass[0] != now.mass[1]).all() and ((now.mass[:2] > (1, 5)) & (now.mass[:2] < (2, 9))).all()
    assert now.delay.shape == (4, 1) and now.delay[2] == 0 and len(set(now.delay[:, 0])) == 4
    assert_array_equal(now.gravity, [(0, -10, 0)] * 4)
    assert_array_equal(now.at[:, 1:], np.arange(12).reshape(4, 3)[:, 1:])
    assert (now.at[:, 0] % 1 != 0).all()


def test_scales_and_bounds_act_in_the_order_of_their_calls(sim):
    height = read.position("ball")
    chains = height.scale(2).scale(3), height.clip(1, 2).scale(-10), height.scale(-10).clip(-5, 9).clip(-2, 20)
    readings = sim.readout({f"own{number}": own for number, own in enumerate(chains)})(0)
    assert [own[0].tolist() for own in readings.values()] == [[0, 18, 0], [-10, -20, -10], [0, -2, 0]]


def test_one_key_gives_each_keyword_numbers_of_its_own(scene):
    sim, draw = tumble.Simulation(scene, 2000), Draw.uniform(1, 2, keys=7)
    sim.set_parameters(joints="shoulder", stall_effort=draw, no_load_speed=draw)
    drawn = sim.readout({name: read.parameter(name) for name in ("stall_effort", "no_load_speed")})()
    assert abs(np.corrcoef(drawn.stall_effort[:, 0], drawn.no_load_speed[:, 0])[0, 1]) < 0.1


def test_misuse_is_refused_by_name(sim):
    for error, cause, call in [
        (KeyError, "did you mean 'ball'", lambda: sim.readout({"a": read.position("bal")})),
        (TypeError, "tumble.read", lambda: sim.readout({"a": "ball"})),
        (ValueError, "taken", lambda: sim.readout({"items": read.qvel()})),
        (ValueError, "add it to the scene", lambda: sim.readout({"a": read.contact("air_time", "ball")})),
        (ValueError, "empty list", lambda: sim.readout({"a": read.contact("found", "ball", against_bodies=[])})),
        (TypeError, "each collider", lambda: read.parameter("friction", bodies="ball")),
        (ValueError, "'a'.*spread", lambda: sim.readout({"b": read.qvel(), "a": read.qvel().noise(-1)})),
        (ValueError, "before any scale", lambda: read.qvel().scale(2).noise(1)),
        (ValueError, "did you mean 'motor_delay'", lambda: read.parameter("motor_dealy")),
        (AttributeError, "did you mean 'speed'", lambda: sim.readout({"speed": read.qvel()})().sped),
        (ValueError, "mass is -1", lambda: sim.set_parameters(mass=Draw.uniform(-1, 1, keys=0))),
        (ValueError, "2 keys", lambda: sim.set_parameters(mass=Draw.uniform(1, 2, keys=[1, 2]))),
        (ValueError, "spread of shape", lambda: sim.set_parameters(mass=Draw.uniform(1, [2, 3], keys=1))),
        (ValueError, "in that order", lambda: Draw.uniform(2, 1, keys=0)),
        (ValueError, "cannot have any", lambda: sim.set_state(enabled=Draw.uniform(0, 2, keys=0))),
        (TypeError, "made on the device", lambda: sim.set_next_pose("ball", Draw.normal(0, 1, keys=0), (0, 0, 0, 1))),
    ]:
        with pytest.raises(error, match=cause):
            call()


def test_a_contact_sensor_lets_go_of_what_is_removed(scene):
    keys = {"kind": "contact", "bodies": ["ball", "box"], "against_bodies": ["arm"], "against_colliders": ["floor"]}
    scene.add("sensor", name="feel", **keys)
    for kind, name in (("body", "box"), ("body", "arm")):
        scene.remove(kind, name)
    (left,) = scene.to_dict()["sensor"]
    assert (left["bodies"], left["against_colliders"]) == (["ball"], ["floor"]) and "against_bodies" not in left
    scene.remove("collider", "floor")
    assert not scene.sensors


class Bouncing(Task):
    """It draws in every method, for all environments and for some."""

    def __init__(self, scene, num_envs, **options):
        reads = {
            "height": read.position("ball").noise(0.1),
            "air": read.contact("air_time", "ball"),
            "blows": read.contact("force_history", ["ball"], history=3),
        }
        super().__init__(scene, num_envs, reads=reads, frame_skip=5, max_episode_steps=6, **options)

    def start(self, envs, random):
        self.sim.set_state(bodies="ball", position=random.device_uniform((0, 0.5, 0), (0, 1, 0)), envs=envs)

    def act(self, actions):
        kicked = np.flatnonzero(self.random.uniform() < 0.3)
        self.sim.apply_impulse("ball", self.random[kicked].device_normal(0, (1, 1, 1)), envs=kicked)

    def observe(self, state):
        pixels = self.random.uniform(0, 256, (2, 2)).astype(np.uint8)
        return {"height": state.height, "air": state.air, "pixels": pixels, "clock": self.episode_steps}

    def score(self, before, state, actions):
        luck = [generator.poisson(3) for generator in self.random.generators]
        return Outcome(state.blows[:, 0, 0, 1] + self.random.normal(), np.equal(luck, 1))

    def reset_info(self, state):
        return {"number": self.episode_numbers}


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_a_task_with_groups_and_draws_everywhere_depends_on_its_own_seed_alone(scene, mode):
    many, one = (Bouncing(scene, count, autoreset_mode=mode) for count in (9, 1))
    assert many.single_observation_space["pixels"] == gymnasium.spaces.Box(0, 255, (2, 2), np.uint8)
    steps = [(many.reset(seed=3), one.reset(seed=10))]
    steps += [(many.step(np.zeros((9, 1))), one.step(np.zeros((1, 1)))) for _ in range(25)]
    for (observations, *rest, info), (alone, *own, own_info) in steps:
        assert observations in many.observation_space
        for group, single in zip([*observations.values(), *rest], [*alone.values(), *own], strict=True):
            assert_array_equal(group[7:8], single)
        assert info.get("_number", np.zeros(9))[7] == ("number" in own_info) == (alone["clock"][0] == 0)
        if "final_obs" in own_info:
            assert_array_equal(info["final_obs"][7]["height"], own_info["final_obs"][0]["height"])
    assert max(step[0][0]["air"].max() for step in steps) > 0.2 and one.episode_numbers[0] >= 3
    assert len({step[1][0]["pixels"].tobytes() for step in steps}) == len(steps) and len(scene.sensors) == 1


def test_the_hosts_draws_have_their_moments(scene):
    random = Bouncing(scene, 3).random
    uniform, normal = random.uniform(-1, 3, 20000), random.normal(1, 2, (100, 200)).reshape(3, -1)
    assert_allclose([uniform.mean(), uniform.var(), normal.mean(), normal.var()], [1, 4 / 3, 1, 4], rtol=0.04)
    assert np.abs(np.corrcoef(np.vstack([uniform, normal])) - np.eye(6)).max() < 0.03
