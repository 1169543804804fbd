"""Every keyword that writes reaches the engine, in the chosen environment alone."""

import base64
import pydoc
import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from test_cameras import png

import tumble
from tumble import _native, _properties
from tumble._probing import Mount
from tumble._values import CONTROLS, PARAMETERS, STATES

VECTOR = (0.01, 0.02, 0.03)
VECTORS = """force torque walk particle_forces position linear_velocity angular_velocity particle_positions
    particle_velocities center_of_mass surface_velocity half_extents particle_wind gravity current air_wind
    color body_color material_color light_color light_position light_direction camera_position"""
VALUES = dict.fromkeys(VECTORS.split(), VECTOR) | {
    "kind": "kinematic",
    "rotation": (0, 1, 0, 1),
    "qpos": np.full(36, 0.3),
    "qvel": np.full(31, 0.3),
    "added_mass": np.eye(6),
    "inertia": np.eye(3),
    "sleep": {"steps": 7},
    "merge": False,
    "joint_limits": (-0.3, 0.4),
    "particle_material": {"friction": 0.9},
    "camera_rotation": (0, 1, 0, 1),
    "effector_pose": (*VECTOR, 0, 0, 0, 1),
    "effector_action": VECTOR * 2,
    "variant": 1,
    "material_texture": "dot",
    "wave_direction": (0, 0, 1),
}
SOFT = {name: (0.03, 0.9) for name in PARAMETERS if name.endswith("solref")}
SOFT |= {name: (0.5, 0.8, 0.01, 0.4, 3) for name in PARAMETERS if name.endswith("solimp")}
SOFT |= dict.fromkeys(["solmix", "margin", "spinning_friction", "rolling_friction", "pair_margin"], 0.37)
SOFT["pair_friction"] = (0.9, 0.8, 0.1, 0.01, 0.02)
CHOICES = {
    **{name: {"particles": "drops"} for name in (*CONTROLS, *STATES) if name.startswith("particle")},
    "pair_friction": {"contact_pairs": "floor:hand"},
    "kind": {"bodies": "ball"},
    "walk": {"bodies": "walker"},
    "added_mass": {"bodies": "ball"},
    "rotation": {"bodies": "ball"},
    "joints_enabled": {"joints": "tie"},
}


@pytest.fixture(scope="module")
def sim():
    waves = {"amplitude": 0.1, "wavelength": 5}
    scene = tumble.Scene(sleep=True, merge=True, water={"level": -9, "waves": waves}, air={"density": 1})
    scene.add_body("ball", collider={"shape": "ball", "radius": 0.5}, added_mass=np.eye(6) / 9, ccd=True)
    scene.add_body("pill", position=(3, 0, 0), collider={"shape": "capsule", "radius": 0.5, "half_height": 1})
    scene.add_body("box", position=(6, 0, 0), collider={"shape": "cuboid", "half_extents": (1, 1, 1)})
    scene.add_body("arm", position=(9, 0, 0))
    motor = {"stiffness": 1, "damping": 1}
    scene.add_joint("revolute", "shoulder", child="arm", articulated=True, stiffness=1, motor=motor)
    scene.add_joint("rope", "tie", parent="ball", child="pill", length=4)
    scene.add_actuator("shoulder")
    scene.add("effector", site={"body": "arm", "position": (1, 0, 0)}, control="differential_ik")
    scene.add_body("any", position=(-3, 0, 0), collider={"variant": [{"shape": "ball", "radius": 0.5}] * 2})
    scene.add_body("walker", position=(-6, 0, 0), collider={"shape": "ball", "radius": 0.5}, character={})
    scene.add("texture", name="dot", data=base64.b64encode(png([[(0, 0, 0)]])).decode())
    scene.add("material")
    scene.add("light", position=(0, 9, 0))
    scene.add("camera")
    scene.add("particle_system", spacing=0.1, wind=(0, 0, 0), max_velocity=50)
    emitter = {"position": (0, 9, 0), "direction": (0, 1, 0), "radius": 0.1, "speed": 1}
    scene.add("particles", name="drops", points=[(0, 5, 0), (1, 5, 0)], spare=2, emitter=emitter)
    patch = {"corner": (0, 7, 0), "sides": [(0.1, 0, 0), (0, 0, 0.1)]}
    scene.add("particles", kind="cloth", stretch_stiffness=1, bend_stiffness=0.4, mass=99, sheet=patch)
    lump = {"shape": "cuboid", "half_extents": (0.02, 0.02, 0.02), "position": (0, 8, 0)}
    scene.add("particles", kind="soft", youngs_modulus=1, fill=lump)
    sim = tumble.Simulation(scene, 2, every_feature=True)
    # The first of each changes how the whole group is compiled, which snapshots record.
    sim.set_parameters(merge=True, color=VECTOR[::-1])
    sim.set_state(bodies="ball", kind="dynamic")
    return sim


@pytest.fixture(scope="module")
def soft_sim():
    scene = tumble.Scene(contact_model="mujoco")
    scene.add_body("arm", collider={"name": "hand", "shape": "ball", "radius": 0.5, "condim": 6})
    scene.add_joint("revolute", "shoulder", child="arm", articulated=True)
    scene.add_joint("spherical", "hook", child="arm")
    scene.add_collider("plane", name="floor")
    scene.add("contact_pair", colliders=["floor", "hand"])
    sim = tumble.Simulation(scene, 2, every_feature=True)
    sim.set_parameters(margin=0)
    return sim


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (call, name)
        for call, names in [("set_controls", CONTROLS), ("set_state", STATES), ("set_parameters", PARAMETERS)]
        for name in names
    ],
)
def test_a_keyword_changes_its_environment_and_no_other(request, call, name):
    sim = request.getfixturevalue("soft_sim" if name in SOFT else "sim")
    sim.copy_env(0, 1)
    before = [sim.snapshot(env).to_bytes() for env in (0, 1)]
    value = (VALUES | SOFT).get(name, False if "enabled" in name else 0.37)
    getattr(sim, call)(envs=1, **{name: value}, **CHOICES.get(name, {}))
    assert [sim.snapshot(env).to_bytes() == before[env] for env in (0, 1)] == [True, False]


def test_particles_are_read_and_written_by_set_and_slice(sim):
    sim.copy_env(0, 1)
    sim.set_state(particles=("drops", slice(1, 2)), particle_velocities=[[[1, 0, 0]], [[2, 0, 0]]])
    drops = sim.particles("drops")
    assert_allclose(drops.velocity[:, :2, 0], [[0, 1], [0, 2]])
    assert drops.enabled[0].tolist() == [True, True, False, False]
    assert_allclose(sim.particles(("drops", slice(2)), envs=1).position, [[(0, 5, 0), (1, 5, 0)]])


def test_help_lists_every_keyword():
    text = pydoc.render_doc(tumble.Simulation, renderer=pydoc.plaintext)
    assert {*CONTROLS, *STATES, *PARAMETERS, *Mount.__annotations__} <= set(re.findall(r"\w+", text))
    assert "half_extents[3]" in text and "vorticity_confinement" in text


def test_the_typed_keywords_follow_the_tables_of_properties():
    assert Path(_properties.__file__).read_text() == _native.typed_keywords(), "run cargo xtask keywords"
