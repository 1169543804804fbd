import pickle
from pathlib import Path

import numpy as np
import pytest

import tumble

ROOT = Path(__file__).parents[3]
URDF = """<robot name="arm">
  <link name="base"/>
  <link name="rod">
    <inertial><mass value="2"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <joint name="hinge" type="continuous"><parent link="base"/><child link="rod"/><axis xyz="0 0 1"/></joint>
</robot>"""


def test_items_have_names_in_the_order_of_arrays(scene):
    assert scene.bodies == ("ball", "box", "arm")
    assert (scene.axes, scene.actuators, scene.keyframes) == (("shoulder",), ("motor",), ("high",))
    assert scene.bodies.indices(["arm", 0]) == [2, 0]
    assert scene.bodies.matching("b*") == ["ball", "box"]
    assert scene.action_ranges.tolist() == [[-1, 1]]
    assert scene.time_step == 0.01


def test_a_scene_survives_text_tables_files_and_pickling(scene, tmp_path):
    scene.save(tmp_path / "scene.toml")
    assert tumble.load(tmp_path / "scene.toml") == scene
    assert tumble.Scene.from_dict(scene.to_dict()) == scene
    assert pickle.loads(pickle.dumps(scene)) == scene


def test_saving_never_overwrites_a_file_of_another_format(tmp_path):
    path = tmp_path / "ant.xml"
    path.write_text("<mujoco/>")
    with pytest.raises(ValueError, match=r"ends in \.toml"):
        tumble.load(path).save(path)
    assert path.read_text() == "<mujoco/>"
    with pytest.raises(FileNotFoundError):
        tumble.load(path).save(tmp_path / "no" / "such.toml")


@pytest.mark.parametrize("path", sorted((ROOT / "examples/scenes").glob("*.toml")), ids=lambda path: path.name)
def test_an_edit_keeps_the_rest_of_a_loaded_scene(path):
    scene = tumble.load(path)
    edited = scene.copy()
    edited.add_body("extra")
    assert set(edited.bodies) == {*scene.bodies, "extra"}
    edited.remove("body", "extra")
    assert (edited.bodies, edited.axes, edited.particle_sets) == (scene.bodies, scene.axes, scene.particle_sets)


def test_edits_leave_copies_alone_and_removal_takes_dependants(scene):
    twin = scene.copy()
    twin.update("body", "ball", mass=np.float32(5))
    twin.remove("body", "arm")
    assert [body["mass"] for body in twin.to_dict()["body"]] == [5, 4]
    assert (twin.joints, twin.actuators, twin.sensors) == ((), (), ())
    assert [body["mass"] for body in scene.to_dict()["body"]] == [2, 4, 1]


def test_an_assembly_is_placed_under_its_name():
    part, whole = tumble.Scene(), tumble.Scene()
    part.add_body("block", position=(1, 0, 0))
    whole.add_assembly("left", part, position=(0, 2, 0))
    assert whole.bodies == ("left/block",)
    assert whole.to_dict()["body"][0]["position"] == [1, 2, 0]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"mass": -1}, "crate.*mass"),
        ({"postion": (0, 0, 0)}, 'did you mean "position"'),
        ({"position": (1, 2)}, "crate"),
    ],
)
def test_a_bad_item_is_named(keys, words):
    scene = tumble.Scene()
    scene.add_body("crate", **keys)
    with pytest.raises(ValueError, match=words):
        scene.validate()


def test_a_urdf_loads_with_its_options(tmp_path):
    (path := tmp_path / "arm.urdf").write_text(URDF)
    scene = tumble.load(path, base="fixed", drive="position", stiffness=50, damping=5)
    assert scene.actuators == ("hinge",)
    assert scene.to_dict()["actuator"][0]["kind"] == "position"
    with pytest.raises(ValueError, match="needs stiffness"):
        tumble.load(path, drive="position", damping=1)
    with pytest.raises(FileNotFoundError):
        tumble.load(tmp_path / "absent.urdf")


def test_the_contact_model_is_chosen_at_loading_and_its_keys_are_keywords(tmp_path):
    scene = tumble.Scene(contact_model="mujoco", cone="elliptic", impratio=10)
    scene.add_collider("plane", solref=(0.01, 1), condim=4)
    scene.save(tmp_path / "soft.toml")
    assert tumble.load(tmp_path / "soft.toml") == scene
    tables = tumble.load(tmp_path / "soft.toml", contact_model="rigid").to_dict()
    assert tables["settings"] == {"contact_model": "rigid", "cone": "elliptic", "impratio": 10}
    assert (tables["collider"][0]["solref"], tables["collider"][0]["condim"]) == ([0.01, 1], 4)
    with pytest.raises(ValueError, match="contact_model"):
        tumble.load(tmp_path / "soft.toml", contact_model="soft")


def test_what_a_file_loses_is_a_warning_or_an_error(tmp_path):
    (path := tmp_path / "odd.xml").write_text(
        """<mujoco><worldbody><site name="a"/><body><freejoint/><geom size="1"/><site name="b"/></body></worldbody>
        <tendon><spatial stiffness="9"><site site="a"/><pulley divisor="2"/><site site="b"/></spatial></tendon>
        </mujoco>"""
    )
    with pytest.warns(tumble.LoadWarning, match="spatial"):
        assert tumble.load(path).warnings
    with pytest.raises(ValueError, match="odd.xml:2"):
        tumble.load(path, strict=True)


def test_an_option_that_the_format_lacks_is_refused_and_an_error_has_its_warnings(tmp_path: Path) -> None:
    path = tmp_path / "a.xml"
    path.write_text("<mujoco/>")
    tumble.load(path)
    with pytest.raises(ValueError, match="the option self_collision"):
        tumble.load(path, self_collision=False)
    path.write_bytes(b"<robot>\n<!-- 90\xb0 --></robot>")
    with pytest.raises(ValueError, match=r"it has no <link>\nwarning: .*a\.xml:2: 0xB0 is not valid UTF-8"):
        tumble.load(path)


def test_an_error_has_a_line_only_if_it_is_in_text():
    with pytest.raises(ValueError, match=r"\b3\b.*mass is -1"):
        tumble.Scene.from_toml("version = 1\n[[body]]\nmass = -1")
    with pytest.raises(ValueError, match=r"^body 0: mass is -1"):
        tumble.Scene.from_dict({"body": [{"mass": -1}]})
