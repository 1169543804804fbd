"""Scenes from texts, attached to each other and scaled."""

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose

import tumble

ARM = """<mujoco><worldbody><body name="upper" pos="0 0 1">
  <joint name="shoulder" axis="0 1 0"/><geom type="capsule" size=".03" fromto="0 0 0 .4 0 0"/>
  <site name="flange" pos=".45 .02 0" euler="10 80 0"/>
</body></worldbody></mujoco>"""
TOOL = """<mujoco><worldbody><body name="palm" pos="0 0 .02">
  <geom type="box" size=".04 .02 .01"/>
  <body name="finger" pos=".03 0 .03">
    <joint name="knuckle" axis="1 0 0"/><geom type="capsule" size=".01" fromto="0 0 0 0 0 .08"/>
    <site name="tip" pos="0 0 .08"/>
  </body>
</body></worldbody><actuator><position name="curl" joint="knuckle" kp="2" kv=".05"/></actuator></mujoco>"""


def test_a_tool_on_an_arm_moves_as_it_does_in_mujoco():
    scene = tumble.loads(ARM)
    scene.attach("tool", tumble.loads(TOOL), "flange")
    spec = mujoco.MjSpec.from_string(ARM)
    spec.attach(mujoco.MjSpec.from_string(TOOL), prefix="tool/", site="flange")
    model = spec.compile()
    data, sim = mujoco.MjData(model), tumble.Simulation(tumble.loads(scene.to_toml()), 1)
    assert list(sim.actuators) == ["tool/curl"]
    data.ctrl[:] = 0.5
    sim.set_controls(actions=0.5)
    sim.step(steps=200)
    mujoco.mj_step(model, data, 200)
    mujoco.mj_forward(model, data)
    assert_allclose(sim.read().site("tool/tip").position[0], data.site("tool/tip").xpos, atol=1e-4)


@pytest.mark.parametrize("factor", [0.25, 4])
def test_a_scaled_scene_moves_alike_in_the_square_root_of_the_time(factor):
    scene = tumble.loads(ARM)
    scene.attach("tool", tumble.loads(TOOL), "flange")
    scaled = scene.scaled(factor)
    scaled.configure(time_step=0.002 * factor**0.5)
    sims = [tumble.Simulation(own, 1) for own in (scene, scaled)]
    for sim in sims:
        sim.step(steps=200)
    plain, large = (sim.read() for sim in sims)
    assert np.abs(plain.qpos).max() > 1
    assert_allclose(large.qpos, plain.qpos, atol=1e-3)
    assert_allclose(large.position, factor * plain.position, atol=1e-3 * factor)
    assert_allclose(sims[1].mass_properties().mass, factor**3 * sims[0].mass_properties().mass, rtol=1e-4)


def test_a_scaled_effector_takes_the_square_root_of_the_time():
    scene, angles = tumble.loads(ARM), []
    scene.add("effector", site="flange", control="operational_space", tracks_rotation=False, stiffness=50)
    for factor in (1, 4):
        sim = tumble.Simulation(scene.scaled(factor), 1)
        sim.set_controls(effector_action=(0, 0, 0.03 * factor, 0, 0, 0))
        sim.step(steps=round(100 * factor**0.5))
        angles.append(sim.read().qpos[0, 0])
    assert angles[0] < -0.02 and angles[1] == pytest.approx(angles[0], rel=0.02)


def test_a_refused_attachment_changes_nothing():
    scene = tumble.loads(ARM)
    scene.attach("tool", tumble.loads(TOOL), body="upper")
    before = scene.copy()
    with pytest.raises(ValueError, match="another assembly"):
        scene.attach("tool", tumble.loads(TOOL), "flange")
    with pytest.raises(KeyError, match="did you mean 'flange'"):
        scene.attach("other", tumble.loads(TOOL), "flang")
    assert scene == before


@pytest.mark.parametrize("text", [ARM, "\ufeff\n" + ARM.replace("\n", "\r\n")])
def test_a_text_gives_what_its_file_does(tmp_path, text):
    (tmp_path / "arm.xml").write_text(ARM)
    assert tumble.loads(text) == tumble.load(tmp_path / "arm.xml")
    with pytest.raises(ValueError, match=r"text\.xml:2"):
        tumble.loads(ARM.replace('size=".03"', 'size="wide"'))


def test_the_importers_messages_name_keywords(tmp_path):
    mesh = '<collision><geometry><mesh filename="hand.obj"/></geometry></collision>'
    text = f'<robot name="robot"><link name="hand">{mesh}</link></robot>'
    (tmp_path / "hand.urdf").write_text(text)
    with pytest.raises(ValueError, match=r"starts from as folder=, or in package_paths=$"):
        tumble.loads(text)
    with pytest.raises(ValueError, match=r"starts from in package_paths=$"):
        tumble.load(tmp_path / "hand.urdf")
    with pytest.raises(ValueError, match=r"hand\.xml.*sought in folder="):
        tumble.loads('<mujoco><include file="hand.xml"/></mujoco>')
    (tmp_path / "hand.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n")
    assert len(tumble.loads(text, folder=tmp_path, base="fixed").colliders) == 1
    for options in ({"base": "fixed"}, {"drive": "effort"}, {"mesh_fit": "hull"}, {"package_paths": "."}):
        with pytest.raises(ValueError, match=next(iter(options))) as refusal:
            tumble.loads("version = 1", **options)
        assert "--" not in str(refusal.value)
    with pytest.raises(TypeError, match="did you mean 'visuals'"):
        tumble.loads(text, visual=True)
