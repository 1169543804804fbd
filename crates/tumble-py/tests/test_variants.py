"""A different object in every environment, against closed forms."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose

import tumble

CORNERS = np.array(list(itertools.product((-1, 1), repeat=3)))
PRISM = [(0.04 * np.cos(at), 0.04 * np.sin(at), z) for at in np.arange(8) * np.pi / 4 for z in (-0.01, 0.01)]
FOOT = {"shape": "cuboid", "half_extents": (0.02, 0.05, 0.02)}
# Each with its volume and its half height.
SHAPES = [
    ({"shape": "ball", "radius": 0.03}, 4 / 3 * np.pi * 0.03**3, 0.03),
    ({"shape": "cuboid", "half_extents": (0.05, 0.04, 0.02)}, 8 * 0.05 * 0.04 * 0.02, 0.02),
    ({"shape": "hull", "points": CORNERS * (0.04, 0.05, 0.025)}, 8 * 0.04 * 0.05 * 0.025, 0.025),
    ({"shape": "hull", "points": PRISM}, 2 * np.sqrt(2) * 0.04**2 * 0.02, 0.01),
    (
        {"shape": "compound", "part": [FOOT | {"position": (side, 0, 0)} for side in (-0.04, 0.04)]},
        16 * 0.02 * 0.05 * 0.02,
        0.02,
    ),
]
VOLUMES, HEIGHTS = (np.array([own[at] for own in SHAPES]) for at in (1, 2))
CHOSEN, SCALES = np.tile(np.arange(5), 3), np.repeat([1, 0.6, 2.3], 5)


def objects(**settings):
    scene = tumble.Scene(gravity=(0, 0, -9.81), time_step=0.004, **settings)
    scene.add_collider("cuboid", half_extents=(1, 1, 0.1), position=(0, 0, -0.1))
    collider = {"density": 500, "variant": [shape for shape, *_ in SHAPES]}
    scene.add_body("object", position=(0, 0, 0.1), collider=collider)
    scene.add("camera", name="above", position=(0.04, 0, 1), orthographic_height=0.4)
    return scene


def varied(scene):
    sim = tumble.Simulation(scene, len(CHOSEN))
    sim.set_parameters(variant=CHOSEN, scale=SCALES, bodies="object")
    return sim


@pytest.mark.parametrize("contact_model", ["rigid", "mujoco"])
def test_each_has_its_own_mass_and_rests_at_its_own_height(contact_model):
    sim = varied(objects(contact_model=contact_model))
    sim.reset()
    assert_allclose(sim.mass_properties("object").mass, 500 * VOLUMES[CHOSEN] * SCALES**3, rtol=1e-4)
    sim.step(steps=250)
    assert_allclose(sim.read().position[:, 0, 2], HEIGHTS[CHOSEN] * SCALES, atol=6e-4)
    assert np.abs(sim.read().linear_velocity).max() < 2e-3


def test_inertia_follows_the_fifth_power_of_the_scale():
    inertia = varied(objects()).mass_properties("object").inertia
    assert_allclose(inertia[0], np.eye(3) * 0.4 * 500 * VOLUMES[0] * 0.03**2, atol=1e-9)
    assert_allclose(inertia[10:], inertia[:5] * 2.3**5, rtol=1e-4, atol=1e-8)


def test_a_randomised_density_outlasts_scales_and_variants():
    scene, cube = tumble.Scene(), {"shape": "cuboid", "half_extents": (0.5, 0.5, 0.5)}
    scene.add_body("object", collider={"density": 30, "variant": [cube | {"mass": 7}, cube]})
    sim = tumble.Simulation(scene, 1)
    changes = [{"variant": 1}, {"density": 50, "scale": 2}, {"variant": 0}, {"scale": 1}, {"variant": 1}]
    for values, mass in zip(changes, [30, 400, 56, 7, 50], strict=True):
        sim.set_parameters(**values)
        assert sim.mass_properties("object").mass[0] == pytest.approx(mass, rel=1e-5)


def test_cameras_see_each_ones_own():
    sim = varied(objects())
    images = sim.render(camera="above", size=(200, 200), outputs=("depth", "segmentation"))
    assert_allclose(images["depth"].min(axis=(1, 2)), 0.9 - HEIGHTS[CHOSEN] * SCALES, atol=1e-4)
    areas = (sim.drawn_bodies[images["segmentation"]] == 0).sum(axis=(1, 2)) * 0.002**2
    outlines = VOLUMES / (2 * HEIGHTS) * [1.5, 1, 1, 1, 1]
    assert_allclose(areas, outlines[CHOSEN] * SCALES**2, rtol=0.08)


def test_a_snapshot_and_a_saved_scene_keep_them():
    scene = objects()
    assert tumble.loads(scene.to_toml()) == scene
    first, second = varied(scene), tumble.Simulation(scene, len(CHOSEN))
    first.step(steps=10)
    second.restore(tumble.Snapshot.from_bytes(first.snapshot().to_bytes()))
    for sim in (first, second):
        sim.step(steps=60)
    assert (first.read().position == second.read().position).all()


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"variant": 5}, "is 5; it must be from 0 to 4"),
        ({"variant": -1}, "variant is -1"),
        ({"scale": 0}, "scale"),
        ({"variant": tumble.Draw.uniform(0, 5.001, keys=0)}, "is 5; it must be from 0 to 4"),
        ({"variant": tumble.Draw.uniform(-0.001, 5, keys=0)}, "variant is -1"),
        ({"variant": tumble.Draw.normal(2, 0.1, keys=0)}, "it must be uniform"),
    ],
)
def test_a_choice_that_there_is_not_changes_nothing(values, message):
    sim = varied(objects())
    before = sim.mass_properties("object").mass
    with pytest.raises(ValueError, match=message):
        sim.set_parameters(**values)
    assert (sim.mass_properties("object").mass == before).all()


def test_a_draw_chooses_each_variant_about_as_often_and_follows_its_keys():
    sim = tumble.Simulation(objects(), 500)

    def drawn(low, high, keys, envs=None):
        sim.set_parameters(variant=tumble.Draw.uniform(low, high, keys=keys), envs=envs)
        misses = np.abs(sim.mass_properties("object", envs=envs).mass[:, None] / (500 * VOLUMES) - 1)
        assert misses.min(axis=1).max() < 1e-4
        return misses.argmin(axis=1)

    # The last variant weighs as much as the second, so it is left out.
    first = drawn(0, 4, 7)
    assert_allclose(np.bincount(first), [125] * 4, atol=35)
    assert (drawn(0, 4, 8) != first).mean() > 0.6
    assert (drawn(0, 4, 7, slice(None, None, -3)) == first[::-3]).all()
    by_keys = drawn(1, 3, np.arange(500) % 250)
    assert set(by_keys) == {1, 2} and (by_keys[:250] == by_keys[250:]).all()


def test_a_variant_and_a_scale_are_read_back():
    scene = objects()
    scene.add_body("plain", position=(0.5, 0, 0.1), collider={"shape": "ball", "radius": 0.03})
    sim = tumble.Simulation(scene, len(CHOSEN))
    sim.set_parameters(variant=CHOSEN, scale=SCALES, bodies="object")
    wanted = {name: tumble.read.parameter(name, bodies="object") for name in ("variant", "scale")}
    found = sim.readout(wanted)()
    assert_allclose([found["variant"], found["scale"]], [CHOSEN, SCALES], rtol=1e-6)
    with pytest.raises(ValueError, match=r"plain.*only a collider with variants"):
        sim.readout({"scale": tumble.read.parameter("scale", bodies="plain")})()
