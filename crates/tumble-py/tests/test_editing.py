"""Edits of a scene: what they take along, what they leave alone, and what they cost."""

import pickle
import sys
from pathlib import Path

import numpy as np
import pytest

import tumble

FIXTURES = Path(__file__).parents[2] / "tumble-scene/tests/fixtures"
BALL = {"shape": "ball", "radius": 0.1}
CORNERS = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)]


def robot():
    scene = tumble.Scene(gravity=(0, 0, -9.81), time_step=0.002, contact_model="mujoco", friction_combine="max")
    scene.add_body("trunk", collider={"name": "shell", "shape": "hull", "points": CORNERS})
    scene.add_body("leg", collider=BALL)
    scene.add_joint("revolute", "hip", parent="trunk", child="leg", articulated=True)
    scene.add_actuator("hip", name="motor")
    scene.add("keyframe", name="home", axis=[{"joint": "hip", "position": 1}])
    return scene


def test_a_scene_adopts_the_settings_that_it_has_not_set():
    scene = tumble.Scene()
    for name in ("first", "second"):
        scene.add_assembly(name, robot(), position=(1, 0, 0))
    assert not scene.warnings
    assert scene.to_dict()["settings"].items() >= robot().to_dict()["settings"].items()
    assert [entry["joint"] for entry in scene.to_dict()["keyframe"][0]["axis"]] == ["first/hip", "second/hip"]


def test_a_file_brings_all_its_settings_and_keeps_a_chosen_contact_model(tmp_path):
    (path := tmp_path / "robot.xml").write_text(
        """<mujoco><option timestep=".004" gravity="0 0 -3" density="2"/>
        <worldbody><body><freejoint/><geom size="1"/></body></worldbody></mujoco>"""
    )
    scene, loaded = tumble.Scene(), tumble.load(path)
    scene.add_assembly("robot", loaded)
    assert scene.to_dict()["settings"] == loaded.to_dict()["settings"]
    assert (scene.time_step, scene.to_dict()["settings"]["gravity"]) == (0.004, [0, 0, -3])
    rigid = tumble.load(path, contact_model="rigid")
    with pytest.warns(tumble.LoadWarning):
        rigid.add_assembly("robot", loaded)
    assert rigid.to_dict()["settings"]["contact_model"] == "rigid"


def test_a_conflict_of_settings_is_a_warning_even_at_the_default():
    scene = pickle.loads(pickle.dumps(tumble.Scene(contact_model="rigid", time_step=0.01)))
    with pytest.warns(tumble.LoadWarning) as caught:
        scene.add_assembly("dog", robot())
    assert scene.warnings == (
        'assembly "dog": time_step is 0.002, but the scene keeps its own, which is 0.01',
        'assembly "dog": contact_model is "mujoco", but the scene keeps its own, which is "rigid"',
    )
    assert tuple(str(warning.message) for warning in caught) == scene.warnings == scene.copy().warnings
    settings = scene.to_dict()["settings"]
    assert (settings["contact_model"], settings["time_step"], settings["gravity"]) == ("rigid", 0.01, [0, 0, -9.81])


def test_a_refused_assembly_changes_nothing():
    scene = tumble.Scene()
    scene.add_body("dog/bowl")
    before = scene.copy()
    for name, contents, words in [("dog", robot(), "another assembly"), ("map", tumble.Scene(planar=True), "planar")]:
        with pytest.raises(ValueError, match=words):
            scene.add_assembly(name, contents)
    assert scene == before
    scene.remove("body", "dog/bowl")
    scene.add_assembly("dog", robot())


def test_a_refused_edit_leaves_a_loaded_scene_as_it_was():
    scene = tumble.load(FIXTURES / "version-1.toml")
    with pytest.raises(KeyError):
        scene.remove("body", "absent")
    assert scene == tumble.load(FIXTURES / "version-1.toml")


def test_the_items_of_an_assembly_table_can_be_removed():
    scene = tumble.Scene()
    scene.add("assembly", name="cart", body=[{"name": "bed"}, {"name": "wheel"}])
    scene.remove("body", "cart/wheel")
    assert scene.bodies == ("cart/bed",)


def test_copies_share_a_hull_until_one_is_changed():
    scene, part = tumble.Scene(), robot()
    for name in "abc":
        scene.add_assembly(name, part)
    scene.update("collider", "b/shell", points=2 * np.array(CORNERS), friction=0.9)
    tables = scene.to_dict()
    shells = [body["collider"][0] for body in tables["body"][::2]]
    assert [shell.get("shared") for shell in shells] == [tables["shape"][0]["name"], None, tables["shape"][0]["name"]]
    assert (np.max(shells[1]["points"]), shells[1]["friction"]) == (2, 0.9)


@pytest.mark.parametrize("by_number", [False, True])
def test_a_removal_takes_along_what_depends_on_it(by_number):
    def build(with_b):
        names = "abc" if with_b else "ac"
        body = {name: place if by_number else name for place, name in enumerate(names)}
        scene = tumble.Scene()
        for name in names:
            scene.add_body(name, collider=BALL | {"name": f"{name}_skin"})
        for name in names:
            scene.add_joint("revolute", f"{name}_pin", child=body[name], articulated=True, reference=1)
            scene.add_actuator(body[name] if by_number else f"{name}_pin", name=f"{name}_motor")
            scene.add("imu", name=f"{name}_imu", body=body[name])
            scene.add("site", name=f"{name}_tip", body=body[name])
            scene.add("sensor", name=f"{name}_gyro", kind="gyro", site=f"{name}_tip")
        scene.add("sensor", name="middle", kind="center_of_mass", bodies=list(body.values()))
        scene.add("exclusion", bodies=list(body.values()))
        scene.add("contact_pair", colliders=[0, len(names) - 1] if by_number else ["a_skin", "c_skin"])
        scene.add("keyframe", name="bent", axis=[{"joint": f"{name}_pin", "position": 1} for name in names])
        scene.add("particle_system", name="sea", spacing=0.1)
        scene.add("particles", name="drops", points=[(0, 5, 0)], spare=1)
        if with_b:
            terms = [{"joint": "a_pin", "weight": 1}, {"joint": "b_pin", "weight": 1}]
            scene.add_joint("coupling", "gears", terms=terms, limits=(0, 0))
            scene.add("sensor", name="gap", kind="position", site={"body": body["a"]}, reference={"body": body["b"]})
            scene.add("exclusion", bodies=[body["a"], body["b"]])
            scene.add("contact_pair", colliders=["a_skin", "b_skin"])
            emitter = {"body": body["b"], "direction": (0, 1, 0), "radius": 0.1, "speed": 1}
            scene.update("particles", "drops", emitter=emitter)
        return scene

    built = build(with_b=True)
    for scene in (built.copy(), tumble.Scene.from_toml(built.to_toml())):
        scene.remove("body", "b")
        assert scene.to_toml() == build(with_b=False).to_toml()
        with pytest.raises(KeyError, match="b_motor"):
            scene.update("actuator", "b_motor", gear=2)


def test_numbers_in_an_assembly_keep_their_items():
    part = tumble.Scene()
    for name in "ab":
        part.add_body(name, collider=BALL | {"name": "skin"})
    part.add("contact_pair", colliders=[0, 1])
    part.add("particle_system", spacing=0.1)
    part.add("particles", points=[(0, 5, 0)])
    scene = part.copy()
    scene.add_assembly("copy", part)
    scene.add_collider("plane")
    tables = scene.to_dict()
    assert [pair["colliders"] for pair in tables["contact_pair"]] == [["skin", 2], ["copy/skin", 4]]
    assert [particles["system"] for particles in tables["particles"]] == [0, 1]


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.toml")), ids=lambda path: path.name)
def test_any_item_of_a_file_can_be_removed(path):
    loaded = tumble.load(path)
    for kind, names in [("body", loaded.bodies), ("joint", loaded.joints)]:
        for name in names:
            scene = loaded.copy()
            scene.remove(kind, name)
            assert scene.bodies == tuple(own for own in loaded.bodies if (kind, name) != ("body", own))
            assert kind == "body" or name not in scene.joints


def test_an_edit_does_the_same_work_in_a_large_scene_as_in_a_small_one():
    part = robot()

    def edit(scene, name):
        scene.add_assembly(name, part)
        scene.add_joint("fixed", child=f"{name}/trunk")
        scene.update("body", f"{name}/leg", mass=2, name=f"{name}/leg")
        scene.update("collider", f"{name}/shell", friction=0.9)
        scene.remove("body", f"{name}/leg")

    def calls_in(scene):
        events = []
        sys.setprofile(lambda frame, event, argument: events.append(event))
        try:
            edit(scene, "counted")
        finally:
            sys.setprofile(None)
        return len(events)

    small, large = tumble.Scene(), tumble.Scene()
    for scene, count in [(small, 2), (large, 200)]:
        for number in range(count):
            edit(scene, f"robot{number}")
    assert calls_in(large) <= calls_in(small)
    assert len(large.bodies) == len(large.joints) == 201


def test_a_floor_keeps_its_gravity():
    upright = tumble.Scene(gravity=(0, 0, -9.81))
    upright.add_body("ball")
    for floor in {"shape": "plane"}, {"shape": "height_field", "size": (1, 1), "heights": [[0, 0], [0, 0]]}:
        scene = tumble.Scene()
        scene.add_collider(**floor)
        for each in scene, tumble.Scene.from_toml(scene.to_toml()):
            with pytest.warns(tumble.LoadWarning, match="which its floor was made for"):
                each.add_assembly("dog", upright)
            assert "gravity" not in each.to_dict().get("settings", {})
            assert len(each.colliders) == 1


def test_placeholders_go_with_their_assembly():
    part = tumble.Scene()
    part.add_body("trunk")
    part.add("actuator", name="muscle", kind="idle")
    part.add("sensor", name="clock", kind="blank", width=1)
    scene = tumble.Scene()
    for name in "abc":
        scene.add_assembly(name, part)
    scene.remove("assembly", "a")
    scene.remove("body", "b/trunk")
    scene.add_assembly("a", part)
    assert (scene.bodies, scene.actuators) == (("c/trunk", "a/trunk"), ("c/muscle", "a/muscle"))


def test_numbers_follow_removals_and_additions():
    scene = tumble.Scene()
    for name in "abcd":
        scene.add_body(name)
    scene.remove("body", 1)
    scene.remove("body", -1)
    scene.add_body("e")
    scene.update("body", 2, name="last")
    scene.remove("body", "a")
    scene.update("body", 0, name="first")
    assert scene.bodies == ("first", "last")
    with pytest.raises(KeyError, match="no name matches"):
        scene.bodies.matching("f*") + scene.bodies.matching("x*")
