"""Pictures against what rays find from the same place."""

import dataclasses

import numpy as np
import pytest

import tumble

RED = (1, 0, 0)
CAMERA = tumble.Camera(width=96, height=64, target=(0, 0, 0), distance=4, azimuth=0, elevation=0, field_of_view=0.8)
CORNERS = [[0, 0.9, 0], [-0.8, -0.5, 0.4], [0.7, -0.6, 0.5], [0.1, -0.3, -0.9]]
SHAPES = [
    {"shape": "ball", "radius": 0.8},
    {"shape": "cuboid", "half_extents": (0.9, 0.5, 0.3)},
    {"shape": "capsule", "half_height": 0.6, "radius": 0.4},
    {"shape": "cylinder", "half_height": 0.7, "radius": 0.5},
    {"shape": "cone", "half_height": 0.8, "radius": 0.6},
    {"shape": "ellipsoid", "radii": (1, 0.4, 0.6)},
    {"shape": "hull", "points": CORNERS},
    {"shape": "mesh", "vertices": CORNERS, "triangles": [[0, 1, 2], [0, 2, 3], [0, 3, 1], [1, 3, 2]]},
    {"shape": "compound", "part": [{"shape": "ball", "radius": 0.4, "position": (x, 0, 0)} for x in (-0.6, 0.7)]},
    {"shape": "height_field", "size": (2, 2), "heights": [[0, 0.9, 0], [0.1, -0.5, 0.4]]},
]


def red(pictures):
    return pictures[..., 0] > 1.5 * pictures[..., 1:].max(axis=-1)


def test_each_shape_covers_the_pixels_that_rays_hit():
    scene = tumble.Scene()
    for shape in SHAPES:
        pose = {"position": (0.3, 0.1, 0), "rotation": {"axis": (1, 0.2, 0.3), "degrees": 65}}
        scene.add_body(kind="kinematic", collider=shape | {"color": RED}, **pose)
    sim = tumble.Simulation(scene, len(SHAPES))
    sim.set_state(enabled=np.eye(len(SHAPES)))
    drawn = red(sim.render(camera=CAMERA))
    hit = sim.ray_hits(tumble.Rays.depth_image(96, 64, 0.8), position=(0, 0, 4)).collider >= 0
    for shape, pixels, rays in zip(SHAPES, drawn, hit, strict=True):
        assert (pixels ^ rays).sum() < 0.1 * rays.sum(), shape["shape"]


def test_a_picture_shows_an_environments_own_size_and_follows_a_body(scene):
    scene.update("collider", "skin", color=RED)
    sim = tumble.Simulation(scene, 2, observe=["contacts", "events", "joint_forces"])
    sim.set_parameters(colliders="skin", radius=[0.4, 0.8])
    sim.set_state(bodies="ball", position=(50, 9, 0), envs=1)
    pictures = sim.render(camera=tumble.Camera(follow="ball", distance=4, field_of_view=0.8))
    assert (pictures.shape, pictures.dtype) == ((2, 240, 320, 3), np.uint8)
    for picture, radius in zip(red(pictures), (0.4, 0.8), strict=True):
        pixels = 120 * np.tan(np.arcsin(radius / 4)) / np.tan(0.4)
        assert picture.sum() == pytest.approx(np.pi * pixels**2, rel=0.06)
        assert np.argwhere(picture).mean(axis=0) == pytest.approx((119.5, 159.5), abs=1)


@pytest.mark.parametrize("bad", [{"width": 0}, {"height": 10**6}, {"distance": -1}, {"field_of_view": 4}])
def test_a_bad_camera_is_refused(sim, bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        sim.render(camera=tumble.Camera(**bad))


def test_visuals_cloth_grains_and_fluid_cover_their_own_areas():
    """Four squares of half a metre, seen face on, each in a quarter of the picture."""
    scene, places = tumble.Scene(), [(-0.6, 0.6), (0.6, 0.6), (-0.6, -0.6), (0.6, -0.6)]
    scene.set_sky(zenith=(1, 1, 1))
    slab = {"shape": "cuboid", "half_extents": (0.25, 0.25, 0.025)}
    scene.add_body("sign", kind="kinematic", position=(9, 0, 0), visual=slab | {"position": (0, 0.6, 0)})
    scene.add("particle_system", spacing=0.05)
    scene.add("particles", kind="cloth", sheet=[{"corner": (0.35, 0.35, 0), "sides": [(0.5, 0, 0), (0, 0.5, 0)]}])
    for kind, place in zip(("granular", "fluid"), places[2:], strict=True):
        scene.add("particles", kind=kind, fill=[slab | {"position": (*place, 0)}])
    sim = tumble.Simulation(scene)
    sim.set_state(bodies="sign", position=(-0.6, 0, 0))
    picture = sim.render(camera=dataclasses.replace(CAMERA, width=200, height=200))[0].astype(int)
    covered, scale = np.abs(picture - picture[0, 0]).max(axis=-1) > 20, 100 / (4 * np.tan(0.4))
    # Balls leave gaps, and a fluid's are swollen.
    for (x, y), share in zip(places, (1, 1, 0.85, 1.1), strict=True):
        rows, columns = np.nonzero(covered)
        own = ((columns > 100) == (x > 0)) & ((rows < 100) == (y > 0))
        assert own.sum() == pytest.approx(share * (0.5 * scale) ** 2, rel=0.2)
        assert (columns[own].mean(), rows[own].mean()) == pytest.approx((99.5 + x * scale, 99.5 - y * scale), abs=1.5)
