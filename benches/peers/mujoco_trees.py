"""Prints tests/tests/fixtures/random-trees.json: seeded random trees as scene files, with MuJoCo's accelerations."""

import json
from typing import Any

import mujoco
import numpy as np

# The links of each tree, and whether it floats.
TREES = [(3, False), (4, True), (6, False), (7, True), (12, True), (16, False)]
JOINTS = [["hinge"], ["hinge"], ["slide"], ["ball"], ["hinge", "hinge"], ["slide", "hinge"], ["slide", "ball"], []]
KINDS = {"hinge": "revolute", "slide": "prismatic", "ball": "spherical"}
rng = np.random.default_rng(4)


def uniform(lower: float, upper: float, count: int = 1) -> np.ndarray:
    return rng.uniform(lower, upper, count).round(3)


def rotation() -> np.ndarray:
    """MuJoCo has w first."""
    q = uniform(-1, 1, 4)
    return np.asarray(q / np.linalg.norm(q))


def grow(links: int, floats: bool) -> mujoco.MjModel:
    spec = mujoco.MjSpec()
    spec.option.gravity = [0, -9.81, 0]
    bodies: list[mujoco.MjsBody] = []
    for number in range(links):
        parent = bodies[rng.integers(max(0, number - 3), number)] if bodies else spec.worldbody
        body = parent.add_body(name=f"link{number}", pos=uniform(-0.4, 0.4, 3), quat=rotation())
        body.explicitinertial, body.mass, body.ipos = True, uniform(0.3, 3)[0], uniform(-0.2, 0.2, 3)
        body.iquat, body.inertia = rotation(), uniform(0.02, 0.04, 3)
        bodies.append(body)
        if number == 0 and floats:
            body.add_freejoint()
            continue
        for kind in JOINTS[rng.integers(len(JOINTS))]:
            joint = body.add_joint(type=getattr(mujoco.mjtJoint, f"mjJNT_{kind.upper()}"))
            joint.pos, joint.axis, joint.armature = uniform(-0.2, 0.2, 3), uniform(-1, 1, 3), uniform(0, 0.02)[0]
    model = spec.compile()
    model.dof_damping[6 * floats :] = np.repeat(0.05, model.nv - 6 * floats)
    model.jnt_stiffness[int(floats) :] = uniform(0, 3, model.njnt - floats)
    return model


def table(header: str, **keys: object) -> str:
    values = {
        key: np.round(value, 7).tolist() if isinstance(value, np.ndarray | float) else value
        for key, value in keys.items()
    }
    return f"[[{header}]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in values.items())


def bodies_of(model: mujoco.MjModel, data: mujoco.MjData, floats: bool) -> str:
    text = ""
    for index in range(1, model.nbody):
        body, axes = model.body(index), np.empty(9)
        mujoco.mju_quat2Mat(axes, body.iquat)
        inertia = axes.reshape(3, 3) @ np.diag(body.inertia) @ axes.reshape(3, 3).T
        keys = {"name": body.name, "mass": body.mass[0], "center_of_mass": body.ipos, "inertia": inertia}
        keys |= {"position": data.xpos[index], "rotation": np.roll(data.xquat[index], -1)}
        if index == 1 and floats:
            keys |= {"linear_velocity": data.qvel[:3], "angular_velocity": data.xmat[1].reshape(3, 3) @ data.qvel[3:6]}
        text += table("body", **keys)
    return text


def joints_of(model: mujoco.MjModel, data: mujoco.MjData, floats: bool) -> str:
    """Also moves the joints away from where the bodies were described, and loads them."""
    text = ""
    for index in range(1 + floats, model.nbody):
        body = model.body(index)
        ends: dict[str, Any] = {"child": body.name, "articulated": True}
        ends |= {"parent": model.body(body.parentid[0]).name} if body.parentid[0] else {}
        text += "" if body.jntnum[0] else table("joint", kind="fixed", **ends)
        for joint in (model.joint(body.jntadr[0] + number) for number in range(body.jntnum[0])):
            kind = mujoco.mjtJoint(joint.type[0]).name.removeprefix("mjJNT_").lower()
            direction = {} if kind == "ball" else {"direction": joint.axis}
            text += table("joint", kind=KINDS[kind], child_anchor=joint.pos, **ends, **direction)
            positions = uniform(-1, 1, 3) if kind == "ball" else uniform(-0.5, 0.5) * (1 if kind == "slide" else 9)
            if kind == "ball":
                mujoco.mju_quatIntegrate(data.joint(joint.id).qpos, positions, 1)
            else:
                data.joint(joint.id).qpos = positions
            for dof, position in enumerate(positions, joint.dofadr[0]):
                data.qfrc_applied[dof] = uniform(-3, 3)[0]
                keys = {"start_position": position, "start_velocity": data.qvel[dof], "stiffness": joint.stiffness[0]}
                text += table("joint.axis", armature=model.dof_armature[dof], damping=model.dof_damping[dof], **keys)
                text += f"motor.effort = {data.qfrc_applied[dof]}\n"
    return text


def case(links: int, floats: bool) -> dict[str, Any]:
    model = grow(links, floats)
    data = mujoco.MjData(model)
    data.qvel = uniform(-2, 2, model.nv)
    mujoco.mj_kinematics(model, data)
    scene = "version = 1\n" + bodies_of(model, data, floats) + joints_of(model, data, floats)
    mujoco.mj_forward(model, data)
    base = [*data.qacc[:3], *(data.xmat[1].reshape(3, 3) @ data.qacc[3:6])] if floats else []
    return {"scene": scene, "base": np.round(base, 6).tolist(), "axes": data.qacc[6 * floats :].round(6).tolist()}


if __name__ == "__main__":
    cases = ",\n".join(json.dumps(case(*tree)) for tree in TREES)
    print(f'{{"source": "MuJoCo {mujoco.__version__}, by benches/peers/mujoco_trees.py", "trees": [\n{cases}\n]}}')
