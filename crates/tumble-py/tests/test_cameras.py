"""The scene's cameras, against MuJoCo's rays and closed forms."""

import struct
import zlib

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose

import tumble

ALL = ("rgb", "depth", "segmentation")
CELL = """<mujoco>
  <asset><mesh name="wedge" vertex="0 0 0  .3 0 0  0 .2 0  0 0 .25  .3 .2 .05"/></asset>
  <worldbody>
    <geom name="floor" type="plane" size="0 0 1"/>
    <geom name="box" type="box" size=".1 .2 .15" pos=".4 .1 .15" euler="0 0 25"/>
    <geom name="ball" size=".12" pos="-.3 .1 .3"/>
    <geom name="egg" type="ellipsoid" size=".05 .1 .16" pos="-.1 .5 .2" euler="20 0 5"/>
    <geom name="can" type="cylinder" size=".08 .1" pos="0 -.3 .12" euler="70 10 0"/>
    <geom name="wedge" type="mesh" mesh="wedge" pos="-.6 -.3 .01"/>
    <camera name="front" pos=".1 -1.6 1" euler="62 0 3" fovy="50"/>
    <body name="arm" pos="0 0 .7">
      <joint name="swing" axis="0 .2 1"/>
      <geom name="rod" type="capsule" size=".04" fromto="0 0 0 .4 0 0"/>
      <camera name="wrist" pos=".2 .1 .2" euler="10 15 0" fovy="80"/>
    </body>
  </worldbody>
</mujoco>"""


def cast(model, data, name, width, height):
    """The depth and the geom that MuJoCo's rays find through the middle of each pixel."""
    camera = model.camera(name).id
    pitch = 2 * np.tan(np.radians(model.cam_fovy[camera]) / 2) / height
    depths, geoms, hit = np.zeros((height, width)), np.zeros((height, width), int), np.zeros(1, np.int32)
    for row, column in np.ndindex(height, width):
        own = [(column + 0.5 - width / 2) * pitch, (height / 2 - row - 0.5) * pitch, -1]
        way = data.cam_xmat[camera].reshape(3, 3) @ own
        depths[row, column] = mujoco.mj_ray(model, data, data.cam_xpos[camera], way, None, 1, -1, hit)
        geoms[row, column] = hit[0]
    return depths, geoms


@pytest.mark.parametrize(("camera", "size"), [("front", (61, 47)), ("wrist", (40, 64))])
def test_depth_and_segmentation_agree_with_mujocos_rays(camera, size):
    model, sim = mujoco.MjModel.from_xml_string(CELL), tumble.Simulation(tumble.loads(CELL), 3)
    angles = np.array([[0.0], [1.3], [-2.4]])
    sim.set_state(joint_positions=angles)
    images = sim.render(camera=camera, size=size, outputs=ALL)
    assert images["rgb"].shape == (3, size[1], size[0], 3)
    ours = np.array([*(sim.drawn.index(model.geom(own).name) for own in range(model.ngeom)), -1])
    for env, angle in enumerate(angles):
        data = mujoco.MjData(model)
        data.qpos[:] = angle
        mujoco.mj_forward(model, data)
        depths, geoms = cast(model, data, camera, *size)
        agree = images["segmentation"][env] == ours[geoms]
        near = (geoms >= 0) & (depths < 10)
        assert agree[near].mean() > 0.998 and len(np.unique(geoms)) >= 4
        assert_allclose(images["depth"][env][agree & near], depths[agree & near], atol=2e-4)


def facing_a_wall(**camera):
    scene = tumble.Scene(gravity=(0, 0, -9.81))
    scene.add_collider("cuboid", name="wall", half_extents=(5, 5, 1), position=(0, 0, -1))
    scene.add("camera", name="eye", position=(0, 0, 2), **camera)
    return scene


def test_intrinsics_put_a_point_at_its_pixel():
    scene = facing_a_wall(resolution=(80, 60), intrinsics=(100, 120, 30, 35))
    scene.add_collider("ball", name="mark", radius=0.03, position=(0.4, 0.2, 0))
    sim = tumble.Simulation(scene, 1)
    rows, columns = np.nonzero(sim.render(camera="eye", outputs=ALL)["segmentation"][0] == sim.drawn.index("mark"))
    assert (columns.mean(), rows.mean()) == pytest.approx((30 + 100 * 0.2, 35 - 120 * 0.1), abs=0.3)


def test_each_environment_has_its_own_camera_colours_and_light():
    scene = facing_a_wall(field_of_view=0.5)
    scene.add("light", name="lamp", direction=(0, 0, -1))
    scene.add_body("ball", kind="kinematic", position=(0, 0, 0.5), collider={"shape": "ball", "radius": 0.1})
    sim = tumble.Simulation(scene, 4)
    sim.set_parameters(camera_position=(0, 0, 3), envs=1)
    sim.set_parameters(color=(1, 0, 0), colliders="wall", body_color=(0, 1, 0), envs=2)
    sim.set_parameters(light_color=(0, 0, 0.7), field_of_view=0.25, envs=3)
    sim.reset()
    images = sim.render(camera="eye", size=(33, 33), outputs=ALL)
    assert_allclose(images["depth"][:, 0, 0], [2, 3, 2, 2], atol=1e-5)
    assert_allclose(images["depth"][:, 16, 16], [1.4, 2.4, 1.4, 1.4], atol=1e-4)
    wall, ball = images["rgb"][:, 0, 0].astype(int), images["rgb"][:, 16, 15].astype(int)
    assert wall[2, 0] > 200 > 100 > wall[2, 1] and ball[2].argmax() == 1 and wall[3, 2] > wall[3, 0] + 30
    areas = (sim.drawn_bodies[images["segmentation"]] == 0).sum(axis=(1, 2))
    assert areas[3] / areas[0] == pytest.approx((np.tan(0.25) / np.tan(0.125)) ** 2, rel=0.1)


def test_a_batch_that_comes_in_parts_keeps_its_order():
    sim, order = tumble.Simulation(facing_a_wall(), 5), [4, 0, 3, 3, 1]
    sim.set_parameters(camera_position=[[(0, 0, 1 + env)] for env in range(5)])
    depths = sim.render(order, camera="eye", size=(700, 600), outputs=["depth"])["depth"]
    assert_allclose(depths.reshape(5, -1)[:, [0, -1]], 1 + np.c_[order, order], atol=1e-5)


def test_a_bodys_name_as_the_camera_says_how_to_follow_it(sim):
    with pytest.raises(KeyError, match=r"Camera\(follow='ball'\)"):
        sim.render(camera="ball")


def test_a_shadow_falls_where_the_light_is_blocked():
    scene = facing_a_wall(orthographic_height=4)
    scene.add("light", direction=(1, 0, -1))
    scene.add_collider("ball", radius=0.2, position=(0, 0, 1))
    sim = tumble.Simulation(scene, 1)
    shaded, plain = (sim.render(camera="eye", size=(100, 100), shadows=own)[0].astype(int) for own in (True, False))
    rows, columns = np.nonzero((plain - shaded).sum(axis=-1) > 60)
    assert (columns.mean(), rows.mean()) == pytest.approx((74.5, 49.5), abs=0.5)
    assert len(rows) * 0.04**2 == pytest.approx(np.pi * 0.2**2 * np.sqrt(2), rel=0.08)


def test_cloth_and_particles_are_seen_where_they_are():
    scene = facing_a_wall(orthographic_height=2)
    scene.add("particle_system", particle_contact_offset=0.06)
    corners = [(-0.8, -0.8, 0.5), (0, -0.8, 0.5), (0, 0, 0.5), (-0.8, 0, 0.5)]
    scene.add("particles", name="sheet", kind="cloth", points=corners, triangles=[(0, 1, 2), (0, 2, 3)])
    scene.add("particles", name="grains", kind="granular", points=[(0.1 + 0.2 * at, 0.5, 1) for at in range(5)])
    sim = tumble.Simulation(scene, 2)
    images = sim.render(camera="eye", size=(50, 50), outputs=ALL)
    sheet, grains = (images["segmentation"] == sim.drawn.index(name) for name in ("sheet", "grains"))
    assert sheet[:, 25:45, 5:25].all() and sheet.sum() == 2 * 400 and grains[:, 12, 27:50:5].all()
    assert_allclose(images["depth"][sheet], 1.5, atol=1e-5)
    assert (images["depth"][grains] < 1).all() and (images["depth"][grains] > 0.9).all()


def png(pixels):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = b"".join(b"\0" + row.tobytes() for row in np.asarray(pixels, np.uint8))
    head = struct.pack(">IIBBBBB", len(pixels[0]), len(pixels), 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", head) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


# Red at the top left, green at the top right, and blue below.
FLAG = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (0, 0, 255)]]).repeat(8, axis=0).repeat(8, axis=1)
SQUARE = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nv 0 0 -1\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
SQUARE += "f 1/1 2/2 3/3 4/4\nf 2/1 1/1 5/1\nf 3/1 2/1 5/1\nf 4/1 3/1 5/1\nf 1/1 4/1 5/1\n"
TEXTURED = """<mujoco>
  <asset>
    <texture name="flag" type="2d" file="flag.png"/><material name="paint" texture="flag"/><mesh file="square.obj"/>
  </asset>
  <worldbody><geom {} material="paint"/><camera name="eye" pos="0 0 2" fovy="50"/></worldbody>
</mujoco>"""


def quarters(picture):
    rows, columns = picture.shape[:2]
    return picture[rows // 4 :: rows // 2, columns // 4 :: columns // 2].argmax(axis=-1).tolist()


@pytest.mark.parametrize("geom", ['type="mesh" mesh="square"', 'type="plane" size="1 1 1"'])
def test_an_mjcf_texture_is_the_right_way_up_and_outlasts_saving(tmp_path, geom):
    (tmp_path / "flag.png").write_bytes(png(FLAG))
    (tmp_path / "square.obj").write_text(SQUARE)
    scene = tumble.loads(TEXTURED.format(geom), folder=tmp_path, visuals=True)
    (tmp_path / "white.png").write_bytes(png(np.full((3, 5, 3), 255)))
    scene.add("texture", name="white", file=tmp_path / "white.png")
    assert tumble.loads(scene.to_toml()) == scene
    sim = tumble.Simulation(tumble.loads(scene.to_toml()), 2)
    sim.set_parameters(material_texture="white", envs=1)
    pictures = sim.render(camera="eye", size=(32, 32))
    assert quarters(pictures[0]) == [[0, 1], [2, 2]] and np.ptp(pictures[1].astype(int), axis=-1).max() < 3
    sim.set_parameters(material_texture=tumble.Draw.uniform(0, 1, keys=5), envs=1)
    assert (sim.render(1, camera="eye", size=(32, 32)) == pictures[0]).all()
    above = tumble.Camera(width=32, height=32, target=(0, 0, 0), distance=2, azimuth=0, elevation=1.57)
    assert quarters(sim.render(0, camera=above)[0]) == [[0, 1], [2, 2]]


def test_a_material_serves_a_running_simulation_and_can_be_removed():
    scene = facing_a_wall()
    scene.add("material", name="paint", color=(0, 1, 0))
    scene.add_body("sign", kind="fixed", visual={"shape": "ball", "radius": 0.1, "material": "paint"})
    sim = tumble.Simulation(scene, 1)
    sim.add_collider("cuboid", half_extents=(1, 1, 0.2), material="paint")
    assert quarters(sim.render(camera="eye", size=(8, 8))[0]) == [[1, 1], [1, 1]]
    scene.remove("material", "paint")
    assert list(scene.bodies) == ["sign"] and not scene.materials


def test_an_obj_files_own_material_is_drawn(tmp_path):
    (tmp_path / "flag.png").write_bytes(png(FLAG))
    (tmp_path / "square.mtl").write_text("newmtl paint\nKd 1 1 1\nmap_Kd flag.png\n")
    (tmp_path / "square.obj").write_text("mtllib square.mtl\nusemtl paint\n" + SQUARE)
    text = 'version = 1\n[[visual]]\nmodel = "square.obj"\n[[camera]]\nname = "eye"\nposition = [0, 0, 2]\n'
    sim = tumble.Simulation(tumble.loads(text, folder=tmp_path), 1)
    assert quarters(sim.render(camera="eye", size=(32, 32))[0]) == [[0, 1], [2, 2]]


def test_a_usd_camera_has_its_pose_and_its_field_of_view():
    text = """#usda 1.0
(
    metersPerUnit = 0.01
    upAxis = "Z"
)
def Cube "block" (prepend apiSchemas = ["PhysicsCollisionAPI"]) {
    double size = 100
}
def Camera "eye" {
    float focalLength = 20
    float verticalAperture = 20
    float horizontalAperture = 20
    double3 xformOp:translate = (0, 0, 250)
    uniform token[] xformOpOrder = ["xformOp:translate"]
}
"""
    sim = tumble.Simulation(tumble.loads(text), 1)
    images = sim.render(camera=sim.cameras[0], size=(40, 40), outputs=ALL)
    assert (images["segmentation"] == 0).sum() == 20 * 20 and (images["segmentation"] == -1).sum() == 1200


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"camera": "eyes"}, "did you mean 'eye'"),
        ({"camera": "eye", "size": (0, 4)}, "size"),
        ({"camera": "eye", "size": (5000, 4)}, "1 to 4096"),
        ({"camera": "eye", "outputs": ["normals"]}, "outputs"),
        ({"camera": "eye", "outputs": ["rgb", "rgb"]}, "each once"),
    ],
)
def test_what_cannot_be_drawn_is_refused(keywords, message):
    with pytest.raises((KeyError, ValueError), match=message):
        tumble.Simulation(facing_a_wall(), 1).render(**keywords)


def test_a_task_renders_through_a_camera_of_its_scene():
    class Still(tumble.envs.Task):
        def observe(self, state):
            return np.zeros((self.num_envs, 1))

    scene = facing_a_wall()
    scene.add("camera", name="corner", position=(5, 5, 2), orthographic_height=2)
    scene.update("collider", "wall", color=(1, 0, 0))
    for choice in ({"camera_name": "corner"}, {"camera_id": 1}):
        task = Still(scene, 2, render_mode="rgb_array", width=6, height=4, **choice)
        frames = np.array(task.render())
        # The wall fills the quarter at the bottom left.
        assert ((frames[..., 1] < 100) == np.outer([0, 0, 1, 1], [1, 1, 1, 0, 0, 0])).all()
    for choice, message in [({"camera_name": "corne"}, "corner"), ({"camera_id": 2}, "camera_id")]:
        with pytest.raises((KeyError, IndexError, ValueError), match=message):
            Still(scene, **choice)
    with pytest.raises(TypeError, match="not both"):
        Still(scene, camera_name="eye", camera_id=0)
