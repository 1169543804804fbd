"""Waves, ropes, fluid and textures with holes, in cameras and in pictures, against closed forms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from test_materials import FLAG, png

import tumble

FRONT = tumble.Camera(width=200, height=200, target=(0, 0, 0), distance=20, azimuth=0, elevation=0, field_of_view=0.2)
# The side of what it sees at its target.
SPAN = 2 * 20 * np.tan(0.1)
HULL = {"shape": "hull", "points": [(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]}


def sea():
    return tumble.Scene(
        gravity=(0, -10, 0), time_step=0.01, water={"level": 0, "waves": {"amplitude": 0.2, "wavelength": 3}}
    )


@pytest.mark.parametrize("degrees", [-90, -30, -4])
def test_a_camera_sees_each_environments_waves_where_they_have_travelled(degrees):
    scene = sea()
    scene.add_body(position=(0, 0, 50), collider={"shape": "ball", "radius": 0.1})
    scene.add("camera", name="eye", position=(0, 2, 0), rotation={"axis": (1, 0, 0), "degrees": degrees}, far=200)
    sim = tumble.Simulation(scene, 3)
    levels, amplitudes, ways = (
        np.array([0, -0.7, 0.4]),
        np.array([0.2, 0.1, 0]),
        np.array([(1, 0, 0), (0.6, 0, 0.8), (1, 0, 0)]),
    )
    sim.set_parameters(water_level=levels, wave_amplitude=amplitudes, wave_direction=ways)
    sim.step(steps=37)
    depths = sim.render(camera="eye", size=(24, 24), outputs=["depth"])["depth"]
    across, cos, sin = (
        (np.arange(24) - 11.5) * np.tan(np.pi / 8) / 12,
        np.cos(np.radians(degrees)),
        np.sin(np.radians(degrees)),
    )
    x, y = np.meshgrid(across, -across)
    rays, k = np.stack([x, y * cos + sin, y * sin - cos], -1), 2 * np.pi / 3
    for depth, level, amplitude, way in zip(depths, levels, amplitudes, ways, strict=True):
        points = (0, 2, 0) + np.linspace(0, 1, 400)[:, None, None, None] * depth[..., None] * rays
        heights = points[..., 1] - level - amplitude * np.cos(k * points @ way - np.sqrt(10 * k) * 0.37)
        # No ray has passed under a crest, and each that ends is on the surface.
        assert heights.min() > -2e-3 and (depth < 200).mean() > 0.5
        assert_allclose(heights[-1][depth < 200], 0, atol=2e-3)


def test_a_picture_shows_the_crests_of_waves():
    scene = tumble.Scene(planar=True, water={"level": 0, "waves": {"amplitude": 0.5, "wavelength": 3}})
    sim = tumble.Simulation(scene, 1)
    sim.set_parameters(water_level=-0.6)
    is_wet = sim.render(camera=FRONT)[0, ..., 0] < 110
    along = (np.arange(200) - 99.5) * SPAN / 200
    assert_allclose((is_wet.sum(axis=0) - 100) * SPAN / 200, -0.6 + 0.5 * np.cos(2 * np.pi / 3 * along), atol=0.04)


def test_a_rope_hangs_by_its_length_and_goes_with_its_joint():
    scene = tumble.Scene(gravity=(0, -10, 0))
    scene.add_body("end", position=(1, 1, 0), mass=1, inertia=(1, 1, 1))
    scene.add_joint("rope", name="line", child="end", parent_anchor=(-1, 1, 0), child_anchor=(0, 0, 0), length=2)
    scene.add("camera", name="eye", position=(0, 0, 2), orthographic_height=SPAN)
    sim = tumble.Simulation(scene, 4)
    sim.set_parameters(joint_limits=[[(-np.inf, length)] for length in (2, 3, np.inf, 3)])
    sim.set_state(joints_enabled=False, envs=3)
    seen = sim.render(camera="eye", size=(400, 400), outputs=["segmentation"])["segmentation"] == sim.drawn.index(
        "line"
    )
    pictures = sim.render(camera=FRONT).astype(int)
    # A catenary of length 3 over a span of 2 sags by 1.005.
    for drawn in (seen, np.abs(pictures - pictures[3]).sum(axis=-1) > 40):
        assert not drawn[3].any()
        for own, sag in zip(drawn, (0, 1.005, 0), strict=False):
            rows, columns = (SPAN * ((at + 0.5) / len(own) - 0.5) for at in np.nonzero(own))
            assert_allclose([columns.min(), columns.max(), -rows.min(), -rows.max()], [-1, 1, 1, 1 - sag], atol=0.05)


def test_depth_segmentation_shadows_and_pictures_pass_through_a_textures_holes(tmp_path):
    (tmp_path / "half.png").write_bytes(png([(*FLAG[0], 255), (*FLAG[0], 0)] * 2))
    scene = tumble.Scene(gravity=(0, -10, 0))
    scene.add("texture", name="half", file=str(tmp_path / "half.png"))
    scene.add("material", name="half", texture="half", specular=0)
    square = {"vertices": [(-2, 0, 0), (0, 0, 0), (0, 1, 0), (-2, 1, 0)], "triangles": [(0, 1, 2), (0, 2, 3)]}
    scene.add_collider("mesh", name="mesh", material="half", **square)
    scene.add_collider("cuboid", name="wall", half_extents=(3, 3, 1), position=(0, 0, -2), color=(1, 1, 1))
    scene.add("light", direction=(0, -1.5, -1))
    scene.add("camera", name="eye", position=(0, 0, 2), orthographic_height=SPAN)
    sim = tumble.Simulation(scene, 1)
    images = sim.render(camera="eye", size=(200, 200), outputs=("rgb", "depth", "segmentation"))
    assert_allclose(images["depth"][0, 75, [25, 75]], [2, 3], atol=1e-4)
    assert [sim.drawn[own] for own in images["segmentation"][0, 75, [25, 75]]] == ["mesh", "wall"]
    for picture in (images["rgb"][0], sim.render(camera=FRONT)[0]):
        (solid, hole), (shaded, lit, clear) = picture[75, [25, 75]], picture[150, [25, 75, 150], 1].astype(int)
        assert solid[0] > 100 > 30 > solid[1] and hole.min() > 150
        assert shaded < lit - 20 and abs(lit - clear) < 6


@pytest.mark.parametrize(
    "shape", [{"shape": "ball", "radius": 1}, {"shape": "cuboid", "half_extents": (1, 1, 1)}, HULL]
)
def test_a_hole_in_a_solid_shows_its_far_wall(tmp_path, shape):
    (tmp_path / "half.png").write_bytes(png([(*FLAG[0], 255), (*FLAG[0], 0)] * 2))
    scene = tumble.Scene()
    scene.add("texture", name="half", file=str(tmp_path / "half.png"))
    scene.add("material", name="half", texture="half")
    scene.add("visual", material="half", **shape)
    scene.add("camera", name="eye", position=(0, 0, 3), orthographic_height=2)
    images = tumble.Simulation(scene, 1).render(camera="eye", size=(5, 5), outputs=("rgb", "depth"))
    # Each side is seen from outside, so the far wall is solid on the right.
    half = np.sqrt(1 - 0.4**2) if "radius" in shape else 1
    assert_allclose(images["depth"][0, 2, [1, 3]], [3 - half, 3 + half], atol=1e-4)
    assert (images["rgb"][0, 2, [1, 3]].argmax(axis=-1) == 0).all()


def test_thick_fluid_hides_more_than_thin_fluid():
    scene = tumble.Scene(gravity=(0, -10, 0))
    scene.add_collider("cuboid", half_extents=(3, 3, 1), position=(0, 0, -1), color=(1, 0, 0))
    scene.add("particle_system", particle_contact_offset=0.08)
    # The third block is as thick as the second, but most of it is inside the wall.
    blocks = [(-1.8, range(1, 3)), (-0.4, range(1, 13)), (1, range(-9, 3))]
    points = [
        (left + 0.1 * x, 0.1 * y, 0.1 * z)
        for left, deep in blocks
        for x in range(8)
        for y in range(-4, 5)
        for z in deep
    ]
    scene.add("particles", kind="fluid", points=points)
    picture = tumble.Simulation(scene, 1).render(camera=FRONT)[0, 95:105, :, 0]
    thin, thick, sunken, dry = (picture[:, at - 4 : at + 4].mean() for at in (27, 97, 167, 62))
    assert dry - 30 > thin > thick + 30 and abs(sunken - thin) < 20


def test_each_group_finds_a_texture_by_its_name(tmp_path):
    scenes = []
    for names in (["red", "green"], ["blue", "green", "red"], ["green", "red"]):
        scenes.append(tumble.Scene())
        for name in names:
            (tmp_path / f"{name}.png").write_bytes(png([FLAG[["red", "green", "blue"].index(name)]] * 4))
            scenes[-1].add("texture", name=name, file=str(tmp_path / f"{name}.png"))
        scenes[-1].add("material", name="paint", texture="green")
        scenes[-1].add_collider("ball", radius=1, material="paint")
        scenes[-1].add("camera", name="eye", position=(0, 0, 3))
    sim = tumble.Simulation([(scene, 2) for scene in scenes])
    sim.set_parameters(material_texture="red", envs=[4, 3, 0])
    assert sim.render(camera="eye", size=(1, 1))[:, 0, 0].argmax(axis=-1).tolist() == [0, 1, 1, 0, 0, 1]
