"""Characters, cables, casts and events."""

import mujoco
import numpy as np
import pytest

import tumble

BALL = {"shape": "ball", "radius": 0.25}
TENDONS = """<mujoco><option integrator="implicitfast"><flag contact="disable"/></option>
<default><geom size=".05" type="capsule"/></default>
<worldbody><site name="a" pos="-.1 .02 .4"/><site name="top" pos="1 1 1"/>
  <body><joint axis="0 1 0" damping=".2"/><geom fromto="0 0 0 .4 0 0"/><site name="b" pos=".25 0 .08"/>
    <body pos=".4 0 0"><joint axis="0 1 .3" damping=".1"/><geom fromto="0 0 0 .3 0 0"/><site name="c" pos=".2 .03 .06"/>
  </body></body>
  <body pos="1.3 1 .4" euler="20 40 10"><freejoint/><geom type="box" size=".1 .15 .05"/><site name="d" pos=".05 0 .05"/>
</body></worldbody>
<tendon><spatial name="pull" stiffness="40" damping="2" actuatorfrcrange="-1.5 1.5">
  <site site="a"/><site site="b"/><site site="c"/></spatial>
  <spatial name="band" stiffness="20" springlength="0 .8"><site site="top"/><site site="d"/></spatial>
  <spatial name="tie" range="0 1.9"><site site="c"/><site site="top"/><site site="d"/></spatial></tendon>
<actuator><motor tendon="pull" gear="-30"/><motor tendon="band" gear="2"/></actuator>
<sensor><tendonpos tendon="pull"/><tendonvel tendon="pull"/>
<tendonpos tendon="tie"/><tendonpos tendon="band"/></sensor></mujoco>"""


def test_spatial_tendons_agree_with_mujoco(tmp_path):
    (tmp_path / "tendons.xml").write_text(TENDONS)
    model = mujoco.MjModel.from_xml_string(TENDONS)
    data, sim = mujoco.MjData(model), tumble.Simulation(tumble.load(tmp_path / "tendons.xml"))
    longest = 0
    for control in (1, -0.5, 0.3, 2):
        data.ctrl[:] = control
        mujoco.mj_step(model, data, 75)
        mujoco.mj_forward(model, data)
        sim.step([[control] * 2], steps=75)
        state, longest = sim.read(), max(longest, data.ten_length[2])
        np.testing.assert_allclose(state.position[0], data.xpos[1:], atol=1e-3)
        np.testing.assert_allclose(state.sensors[0], data.sensordata, atol=3e-3)
    assert longest > 1.9


def test_characters_walk_and_jump_in_each_environment():
    scene = tumble.Scene()
    scene.add_collider("plane", name="floor")
    scene.add_body("player", position=(0, 0.25, 0), collider=BALL, character={"acceleration": 60})
    reports = []
    sim = tumble.Simulation(scene, 2, progress=lambda done, total: reports.append(done / total))
    assert reports[-1] == 1
    sim.set_controls(bodies="player", walk=[(1, 0, 0), (0, 0, -2)])
    sim.step(steps=10)
    sim.jump("player", [0, 3])
    sim.step(steps=6)
    np.testing.assert_allclose(sim.read().linear_velocity[:, 0], [(1, 0, 0), (0, 3 - 0.981, -2)], atol=1e-2)
    assert sim.grounds("player").collider.tolist() == [0, -1]


def test_a_cable_goes_with_the_body_of_its_sheave():
    scene = tumble.Scene()
    scene.add_body("block", position=(0, -1, 0), mass=2)
    scene.add_joint("cable", "falls", length=2, sheaves=[{"body": "block"}])
    sim = tumble.Simulation(scene, observe="joint_forces")
    sim.step(steps=20)
    np.testing.assert_allclose(sim.joint_forces("falls").force, [(0, -9.81, 0)], atol=0.02)
    scene.remove("body", "block")
    assert not scene.joints


def test_shapes_are_cast_and_nearest_points_found(sim):
    hits = sim.shape_hits(BALL, [(0, 9, 0), (9, 9, 0)], (0, -1, 0), range=[20, 5], envs=0)
    np.testing.assert_allclose(hits.distance[0], [5.25, np.inf], atol=1e-4)
    np.testing.assert_allclose(sim.nearest_points([(3, 2, 0.2)]).point[1], [(3, 1, 0.2)], atol=1e-4)
    np.testing.assert_allclose(sim.nearest_points([(0, 0, 0)] * 2, on=["ball", "arm"]).distance[0], [3, 1], atol=1e-4)
    assert sim.shape_overlaps(BALL, [(0, 3.8, 0), (0, 3.7, 0)], envs=2).probe.tolist() == [1]
    with pytest.raises(ValueError, match="convex"):
        sim.shape_overlaps({"shape": "plane"}, (0, 0, 0))


def test_events_carry_their_speed_and_the_users_numbers(scene):
    scene.update("body", "ball", user_data=2**64 - 1)
    scene.configure(event_threshold=1)
    sim = tumble.Simulation(scene, observe="events")
    sim.step(steps=90)
    events = sim.events()
    assert events.body_data.tolist() == [[2**64 - 1, 0]]
    assert events.speed[0] == pytest.approx(50**0.5, abs=0.11)
