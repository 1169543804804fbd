"""Checks what the `tumble` command reads from MJCF files against the models that MuJoCo compiles from them.

Usage: check.py TUMBLE FILE_OR_FOLDER...

It fails on a file that differs with no warning. Files that MuJoCo refuses are skipped.
"""

import json
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

Table = dict[str, Any]
TOLERANCE = 1e-4
WIDTHS = {"rotation": 4, "touch": 1, "range": 1, "axis_position": 1, "axis_velocity": 1, "axis_effort": 1}


def differs(what: str, ours: ArrayLike, theirs: ArrayLike, floor: float = 1e-6) -> Iterator[str]:
    a, b = (np.clip(np.asarray(each, dtype=float), -1e9, 1e9).ravel() for each in (ours, theirs))
    if a.shape != b.shape or np.linalg.norm(a - b) > floor + TOLERANCE * np.linalg.norm(b):
        yield f"{what} is {a.round(6).tolist()[:9]}, not {b.round(6).tolist()[:9]}"


def matrix(quaternion: ArrayLike) -> NDArray[np.float64]:
    """Takes w first."""
    rows = np.zeros(9)
    mujoco.mju_quat2Mat(rows, np.asarray(quaternion, dtype=float))
    return rows.reshape(3, 3)


def bodies(report: Table, model: Any, data: Any) -> Iterator[str]:
    yield from differs("the count of bodies", len(report["bodies"]), model.nbody - 1)
    for index, ours in enumerate(report["bodies"] if len(report["bodies"]) == model.nbody - 1 else [], start=1):
        theirs, name = model.body(index), ours["name"]
        if theirs.name not in ("", name):
            yield f"body {index} is {name}, not {theirs.name}"
        yield from differs(f"the position of {name}", ours["position"], data.xpos[index], 1e-5)
        yield from differs(f"the rotation of {name}", matrix(np.roll(ours["rotation"], 1)), data.xmat[index])
        if model.body_weldid[index] != 0 and ours["kind"] == "dynamic" and theirs.mass > 1e-8:
            axes = matrix(theirs.iquat)
            yield from differs(f"the mass of {name}", ours["mass"], theirs.mass, 0)
            yield from differs(f"the centre of {name}", ours["center_of_mass"], theirs.ipos, 1e-5)
            yield from differs(f"the inertia of {name}", ours["inertia"], axes * theirs.inertia @ axes.T, 1e-12)


def shafts(scene: Table, model: Any) -> dict[int, int]:
    """The scene's hinges and slides by their places, each with MuJoCo's joint."""
    ours = [place for place, joint in enumerate(scene["joint"]) if joint["kind"] in ("revolute", "prismatic")]
    return dict(zip(ours, np.flatnonzero(model.jnt_type >= int(mujoco.mjtJoint.mjJNT_SLIDE)), strict=False))


def place_of(scene: Table, reference: Table) -> int:
    joint = reference["joint"]
    return joint if isinstance(joint, int) else [own.get("name") for own in scene["joint"]].index(joint)


def joints(scene: Table, model: Any, data: Any) -> Iterator[str]:
    for place, index in shafts(scene, model).items():
        ours, theirs = scene["joint"][place], model.joint(index)
        limits = theirs.range + np.array([1, -1]) * theirs.margin - theirs.qpos0
        is_limited = theirs.limited[0] and not model.opt.disableflags
        if is_limited or not model.opt.disableflags:
            expected = limits if is_limited else [-np.inf, np.inf]
            yield from differs(f"the limits of joint {index}", ours.get("limits", [-np.inf, np.inf]), expected)
        yield from differs(f"the direction of joint {index}", ours.get("direction", [1, 0, 0]), theirs.axis)
        yield from differs(f"the anchor of joint {index}", ours.get("child_anchor", [0, 0, 0]), theirs.pos)
        if not model.actuator_armature.any():
            yield from differs(f"the armature of joint {index}", ours.get("armature", 0), theirs.armature)
        if not model.opt.disableflags:
            yield from differs(f"the friction of joint {index}", ours.get("friction", 0), theirs.frictionloss)


def efforts(scene: Table, model: Any, data: Any) -> Iterator[str]:
    """What springs, dampers and actuators put on each hinge and slide, in a random state."""
    yield from differs("the count of controls", len(scene["actuator"]), model.nu)
    if len(scene["actuator"]) != model.nu:
        return
    found, dice = shafts(scene, model), np.random.default_rng(0)
    states = {place: dice.uniform(-0.3, 0.3, 2) for place in found}
    data.ctrl = dice.uniform(-1, 1, model.nu)
    for place, index in found.items():
        data.qpos[model.jnt_qposadr[index]] += states[place][0]
        data.qvel[model.jnt_dofadr[index]] = states[place][1]
    model.opt.density = model.opt.viscosity = 0
    for stage in "kinematics comPos tendon transmission fwdVelocity fwdActuation".split():
        getattr(mujoco, f"mj_{stage}")(model, data)
    commands: dict[tuple[int, str], float] = {}
    for actuator, action in zip(scene["actuator"], data.ctrl, strict=True):
        kind, gear = actuator.get("kind", "effort"), actuator.get("gear", 1)
        if kind != "idle":
            action = np.clip(action, *actuator.get("range", [-np.inf, np.inf]))
            asked, key = actuator.get("gain", 1) * action + actuator.get("offset", 0), (place_of(scene, actuator), kind)
            commands[key] = commands.get(key, 0) + (asked * gear if kind == "effort" else asked / gear)
    totals = dict.fromkeys(found, 0.0)
    for place, joint in enumerate(scene["joint"]):
        terms = [(place_of(scene, term), term["weight"]) for term in joint.get("terms", [])] or [(place, 1)]
        if joint["kind"] == "thruster":
            return
        if all(own in states for own, _ in terms):
            position, velocity = np.sum([weight * states[own] for own, weight in terms], axis=0)
            motor = joint.get("motor", {})
            effort = commands.get((place, "effort"), 0)
            effort += motor.get("stiffness", 0) * (commands.get((place, "position"), 0) - position)
            effort += motor.get("damping", 0) * (commands.get((place, "velocity"), 0) - velocity)
            effort = np.clip(effort, -motor.get("max_effort", np.inf), motor.get("max_effort", np.inf))
            effort -= joint.get("stiffness", 0) * (position - joint.get("rest_position", 0))
            for own, weight in terms:
                totals[own] += weight * (effort - joint.get("damping", 0) * velocity)
    theirs = data.qfrc_actuator + data.qfrc_spring + data.qfrc_damper
    for place, index in found.items():
        yield from differs(f"the effort on joint {index}", totals[place], theirs[model.jnt_dofadr[index]], 1e-4)


def colliders(scene: Table, model: Any, data: Any) -> Iterator[str]:
    if model.opt.disableflags & (
        mujoco.mjtDisableBit.mjDSBL_CONTACT.value | mujoco.mjtDisableBit.mjDSBL_CONSTRAINT.value
    ):
        return
    ours = scene["collider"] + [collider for body in scene["body"] for collider in body.get("collider", [])]
    collides = (model.geom_contype | model.geom_conaffinity) != 0
    collides[model.pair_geom1] = collides[model.pair_geom2] = True
    yield from differs("the count of colliders", len(ours), collides.sum())
    for own, index in zip(ours, np.flatnonzero(collides), strict=False):
        theirs, name = model.geom(index), f"geom {index}"
        for key, default, value in [
            ("friction", 0.5, theirs.friction[0]),
            ("condim", 3, theirs.condim),
            ("margin", 0, theirs.margin),
            ("priority", 0, theirs.priority),
            ("solref", [0.02, 1], theirs.solref),
            ("solimp", [0.9, 0.95, 0.001, 0.5, 2], theirs.solimp),
        ]:
            yield from differs(f"the {key} of {name}", own.get(key, default), value)
        size = np.hstack([[]] + [own[key] for key in ("radius", "half_height", "half_extents", "radii") if key in own])
        if size.size:
            yield from differs(f"the size of {name}", size, theirs.size[: size.size])
            yield from differs(f"the position of {name}", own.get("position", [0, 0, 0]), theirs.pos, 1e-5)
        # The signs of a fitted shape's axes are arbitrary, and ours lie along Y.
        axes, expected = matrix(np.roll(own.get("rotation", [0, 0, 0, 1]), 1)), matrix(theirs.quat)
        if "half_height" in own:
            yield from differs(f"the axis of {name}", abs(axes[:, 1] @ expected[:, 2]), 1)
        elif size.size == 3:
            yield from differs(f"the axes of {name}", abs(axes.T @ expected), np.eye(3), 1e-3)


def pairs(scene: Table, model: Any, data: Any) -> Iterator[str]:
    """In whichever order. Those that can never act are left out of the scene."""
    ours = scene.get("contact_pair", [])
    for key, default, theirs in [
        ("friction", 0.5, model.pair_friction[:, 0]),
        ("condim", 3, model.pair_dim),
        ("margin", 0, model.pair_margin),
        ("solref", [0.02, 1], model.pair_solref),
        ("solimp", [0.9, 0.95, 0.001, 0.5, 2], model.pair_solimp),
    ]:
        values = np.array([pair.get(key, default) for pair in ours])
        if len(ours) == model.npair > 0:
            yield from differs(f"the pairs' {key}", np.sort(values, axis=0), np.sort(theirs, axis=0))


def attachments(scene: Table, model: Any, data: Any) -> Iterator[str]:
    """The anchors of each connect and weld, in whichever order."""
    ours = [joint for joint in scene["joint"] if joint["kind"] in ("fixed", "spherical") and "articulated" not in joint]
    for own, index in zip(ours, np.flatnonzero(model.eq_type <= int(mujoco.mjtEq.mjEQ_WELD)), strict=False):
        anchors = model.eq_data[index, :6].reshape(2, 3)
        if model.eq_objtype[index] == int(mujoco.mjtObj.mjOBJ_SITE):
            anchors = model.site_pos[[model.eq_obj1id[index], model.eq_obj2id[index]]]
        found = np.sort([own["parent_anchor"], own["child_anchor"]], axis=0)
        yield from differs(f"the anchors of equality {index}", found, np.sort(anchors, axis=0), 1e-5)
        yield from differs(f"the solref of equality {index}", own.get("solref", [0.02, 1]), model.eq_solref[index])


def width(sensor: Table) -> int:
    if sensor["kind"] == "contact":
        return sum(1 if own in ("found", "distance") else 3 for own in sensor.get("readings", ["found", "force"]))
    return int(sensor.get("width", WIDTHS.get(sensor["kind"], 3)))


def columns(scene: Table, model: Any, data: Any) -> Iterator[str]:
    widths = [width(sensor) for sensor in scene["sensor"]]
    yield from differs("the sensors' widths", widths, model.sensor_dim)
    for key, count in [("sensor", model.nsensor), ("actuator", model.nactuator if model.nactuator == model.nu else 0)]:
        for index, ours in enumerate(scene[key][:count]):
            if ours.get("name", "") != getattr(model, key)(index).name:
                yield f"{key} {index} is {ours.get('name')}, not {getattr(model, key)(index).name}"


def keyframes(scene: Table, model: Any, data: Any) -> Iterator[str]:
    found = shafts(scene, model)
    for keyframe in scene["keyframe"]:
        key = mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_KEY, keyframe["name"])
        for axis in keyframe.get("axis", []) if key >= 0 else []:
            if place_of(scene, axis) in found:
                at = model.jnt_qposadr[found[place_of(scene, axis)]]
                yield from differs(f"qpos {at} of key {key}", axis["position"], (model.key_qpos[key] - model.qpos0)[at])


def check(command: str, path: Path, folder: Path) -> tuple[str, list[str]]:
    """Returns the outcome, and the lines that explain it."""
    try:
        model = mujoco.MjModel.from_xml_path(str(path))
    except (ValueError, mujoco.FatalError):
        return "skipped", []
    for arguments in ["convert", path, folder / "scene.toml"], ["inspect", path, "--json"]:
        outcome = subprocess.run([command, *map(str, arguments)], capture_output=True, text=True)
        if outcome.returncode != 0:
            return "refused", outcome.stderr.splitlines()[:3]
    report, scene = json.loads(outcome.stdout), tomllib.loads((folder / "scene.toml").read_text())
    scene = {key: [] for key in ["body", "collider", "joint", "actuator", "sensor", "keyframe"]} | scene
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    faults = [next(bodies(report, model, data), "")]
    if len(report["bodies"]) == model.nbody - 1:
        faults += [
            next(part(scene, model, data), "")
            for part in (joints, colliders, pairs, attachments, columns, keyframes, efforts)
        ]
    faults = [fault for fault in faults if fault]
    if not faults:
        return "agrees", []
    causes = sorted({"warning: " + warning.rsplit(": ", 1)[-1] for warning in report["warnings"]})
    return ("differs with a warning" if causes else "DIFFERS"), faults + causes


def main() -> None:
    command, *given = sys.argv[1:]
    outcomes: Counter[str] = Counter()
    mujoco.set_mju_user_warning(lambda message: None)
    with tempfile.TemporaryDirectory() as folder:
        for top in map(Path, given):
            for path in sorted(top.rglob("*.xml")) if top.is_dir() else [top]:
                outcome, lines = check(command, path, Path(folder))
                outcomes[outcome] += 1
                if lines:
                    print(f"{path}: {outcome}", *lines, sep="\n    ", flush=True)
    print(", ".join(f"{outcome}: {count}" for outcome, count in outcomes.items()))
    sys.exit(1 if outcomes["DIFFERS"] else 0)


if __name__ == "__main__":
    main()
