"""Compares a scene with what usd-core's own physics parser and mass computation make of its stage.

A prim that drew a warning is excused: the scene is known to differ there.
"""

import math
from dataclasses import dataclass
from typing import Any

from agreement import require, require_near, require_pose
from pxr import Gf, Usd, UsdGeom, UsdPhysics, UsdShade

Table = dict[str, Any]

# usd-core works in 32 bits, and finds principal axes by iteration.
ROUGH = 2e-4
SHAPES = {"Sphere": "ball", "Cube": "cuboid", "Capsule": "capsule", "Cylinder": "cylinder", "Cone": "cone"}
APPROXIMATIONS = {"none": "mesh", "convexHull": "hull", "boundingCube": "cuboid", "boundingSphere": "ball"}


@dataclass
class Moment:
    """What Tumble makes of a stage."""

    stage: Usd.Stage
    scene: Table
    report: Table

    def is_excused(self, path: object) -> bool:
        # A warning about the copies of a prim names only the first.
        name = str(path).rpartition("/")[2]
        warnings = self.report["warnings"]
        return any(f'"{path}"' in text or (f'/{name}"' in text and text.endswith("in all)")) for text in warnings)


def is_enabled_body(prim: Usd.Prim) -> bool:
    return bool(prim.HasAPI(UsdPhysics.RigidBodyAPI) and UsdPhysics.RigidBodyAPI(prim).GetRigidBodyEnabledAttr().Get())


def is_in_enabled_body(prim: Usd.Prim) -> bool:
    return not prim.IsPseudoRoot() and (is_enabled_body(prim) or is_in_enabled_body(prim.GetParent()))


def check_bodies(reading: Moment) -> None:
    prims = reading.stage.Traverse(Usd.TraverseInstanceProxies())
    prims = [prim for prim in prims if prim.HasAPI(UsdPhysics.RigidBodyAPI)]
    expected = [str(prim.GetPath()) for prim in prims if is_enabled_body(prim) or not is_in_enabled_body(prim)]
    found = [body["name"] for body in reading.report["bodies"]]
    has_excuse = any("left out" in str(warning) for warning in reading.report["warnings"])
    require(found == expected or (has_excuse and set(found) < set(expected)), f"the bodies are {found}, not {expected}")
    transforms = UsdGeom.XformCache(Usd.TimeCode.EarliestTime())
    for body in reading.report["bodies"]:
        matrix = transforms.GetLocalToWorldTransform(reading.stage.GetPrimAtPath(body["name"]))
        require_pose(body["name"], body["position"], body["rotation"], matrix)


def check_material(reading: Moment, ours: Table, path: str) -> None:
    """By UsdShade, which PhysX asks too. The physics parser passes over bindings that a collider inherits."""
    owners = [reading.stage.GetPrimAtPath(path)]
    owners += [prim for prim in reading.stage.Traverse() if prim.IsA(UsdPhysics.Scene)][:1]
    bound = [UsdShade.MaterialBindingAPI(owner).ComputeBoundMaterial("physics")[0] for owner in owners]
    physical = [
        material.GetPrim() for material in bound if material and material.GetPrim().HasAPI("PhysicsMaterialAPI")
    ]
    theirs = [0.5, 0.0]
    if physical:
        theirs = [physical[0].GetAttribute(f"physics:{name}").Get() for name in ("dynamicFriction", "restitution")]
    require_near(f"the material of {path}", [ours.get("friction", 0.5), ours.get("restitution", 0.0)], theirs)


def check_collider(reading: Moment, ours: Table, body: Table | None, theirs: Any) -> None:
    path = str(theirs.primPath)
    owner = body["name"] if body and body.get("kind") != "fixed" else ""
    require(owner == str(theirs.rigidBody), f"{path} belongs to {owner!r}, not {theirs.rigidBody}")
    if not theirs.collisionEnabled:
        require(ours.get("collides_with") == [], f"{path} collides")
    kind = reading.stage.GetPrimAtPath(path).GetTypeName()
    shape = APPROXIMATIONS.get(theirs.approximation) if kind == "Mesh" else SHAPES.get(kind)
    # Tumble keeps a stretch or a shear that usd-core rounds off.
    if shape is None or (kind, ours["shape"]) in {("Sphere", "ellipsoid"), ("Cube", "hull")}:
        return
    require(ours["shape"] in {shape, "compound"}, f"{path} is a {ours['shape']}, not a {shape}")
    if kind == "Mesh":
        return
    for key, name in ("radius", "radius"), ("half_height", "halfHeight"):
        if key in ours:
            require_near(f"the {key} of {path}", [ours[key]], [getattr(theirs, name)])
    if kind == "Cube":
        require_near(f"the size of {path}", ours["half_extents"], map(abs, theirs.halfExtents))
    if owner:
        require_near(f"the position of {path}", ours.get("position", [0, 0, 0]), theirs.localPos, ROUGH)


def unit_mass(shape: Any, kind: str) -> Any:
    """A cube's or a sphere's mass properties at a density of 1, which usd-core leaves to its caller."""
    known = UsdPhysics.RigidBodyAPI.MassInformation()
    if kind == "Cube":
        x, y, z = (2 * abs(half) for half in shape.halfExtents)
        known.volume, squares = x * y * z, [(y * y + z * z) / 12, (x * x + z * z) / 12, (x * x + y * y) / 12]
    else:
        radius = getattr(shape, "radius", 1.0)
        known.volume, squares = 4 / 3 * math.pi * radius**3, [0.4 * radius**2] * 3
    known.inertia, known.centerOfMass = Gf.Matrix3f(Gf.Vec3f(*squares) * known.volume), Gf.Vec3f(0)
    known.localPos, known.localRot = shape.localPos, shape.localRot
    return known


def check_mass(reading: Moment, ours: Table, shapes: dict[str, Any], colliders: dict[str, Table]) -> None:
    path, are_known = ours["name"], []

    def describe(prim: Usd.Prim) -> Any:
        own = str(prim.GetPath())
        is_plain = colliders.get(own, {}).get("shape") in {"ball", "cuboid"} and prim.GetTypeName() != "Mesh"
        are_known.append(is_plain and not reading.is_excused(own))
        return unit_mass(shapes[own], prim.GetTypeName())

    body = reading.stage.GetPrimAtPath(path)
    # The computation does not look into instances, nor at the shapes of a group.
    parts = [prim for prim in Usd.PrimRange(body, Usd.TraverseInstanceProxies()) if prim.HasAPI("PhysicsCollisionAPI")]
    if any(part.IsInstanceProxy() or str(part.GetPath()) not in shapes for part in parts):
        return
    mass, moments, center, axes = UsdPhysics.RigidBodyAPI(body).ComputeMassProperties(describe)
    kilograms = UsdPhysics.GetStageKilogramsPerUnit(reading.stage)
    if not all(are_known):
        return
    require_near(f"the mass of {path}", [ours["mass"] / (mass * kilograms)], [1], ROUGH)
    require_near(f"the centre of mass of {path}", ours["center_of_mass"], center, ROUGH)
    # usd-core takes moments below 1e-5 for none, which those of a small robot can be. PhysX keeps them.
    if 0 < math.hypot(*(body.GetAttribute("physics:diagonalInertia").Get() or [0])) < 1e-5:
        return
    # With no collider and no axes of its own, usd-core returns arbitrary ones.
    has_axes = are_known or body.GetAttribute("physics:principalAxes").HasAuthoredValue()
    turn = Gf.Matrix3d(Gf.Quatd(axes).GetNormalized()) if has_axes else Gf.Matrix3d(1)
    inertia, scale = turn.GetTranspose() * Gf.Matrix3d(Gf.Vec3d(moments)) * turn, max(moments)
    found = [entry / (scale * kilograms) for row in ours["inertia"] for entry in row]
    require_near(f"the inertia of {path}", found, [entry / scale for row in inertia for entry in row], 5 * ROUGH)


def check_joint(reading: Moment, ours: Table, theirs: Any) -> None:
    path = str(theirs.primPath)
    ends = {str(theirs.body0): 0, str(theirs.body1): 1}
    fixed = {body["name"] for body in reading.report["bodies"] if body["kind"] == "fixed"}
    for end in {"parent", "child"} & ours.keys():
        if ours[end] not in fixed:
            require(ours[end] in ends, f"the {end} of {path} is {ours[end]}, not one of {[*ends]}")
            anchor = getattr(theirs, f"localPose{ends[ours[end]]}Position")
            require_near(f"the {end}'s anchor of {path}", ours[f"{end}_anchor"], anchor)
    require(ours.get("enabled", True) == theirs.jointEnabled, f"{path} is enabled in only one of them")
    if ours["kind"] not in {"revolute", "prismatic"} or ours["child"] in fixed or reading.is_excused(path):
        return
    side, unit = ends[ours["child"]], math.pi / 180 if ours["kind"] == "revolute" else 1
    frame = Gf.Rotation(Gf.Quatd(getattr(theirs, f"localPose{side}Orientation")))
    direction = frame.TransformDir(Gf.Vec3d.Axis("XYZ".index(str(theirs.axis)[-1]))) * (1 if side else -1)
    require_near(f"the axis of {path}", ours.get("direction", [1, 0, 0]), direction, ROUGH)
    if theirs.limit.enabled and theirs.limit.lower <= theirs.limit.upper:
        for found, limit in zip(
            ours.get("limits", [-math.inf, math.inf]), [theirs.limit.lower, theirs.limit.upper], strict=True
        ):
            require_near(f"a limit of {path}", [found], [limit * unit if abs(limit) < 1e9 else limit * math.inf])
    drive, motor = theirs.drive, ours.get("motor", {})
    kilograms = UsdPhysics.GetStageKilogramsPerUnit(reading.stage)
    gains = [min(gain * kilograms / unit, 5e17) for gain in (drive.stiffness, drive.damping)]
    expected = [*gains, drive.targetPosition * unit, drive.targetVelocity * unit] if drive.enabled else [0.0] * 4
    for key, value in zip(["stiffness", "damping", "target_position", "target_velocity"], expected, strict=True):
        require_near(f"the {key} of {path}", [motor.get(key, 0.0)], [value])


def check_physics(reading: Moment) -> None:
    check_bodies(reading)
    parsed = UsdPhysics.UsdPhysicsLoadStageFromPrimRange(reading.stage, ["/"]).values()
    parsed = [own for _, descriptions in parsed for own in descriptions if own.isValid]
    shapes = {str(own.primPath): own for own in parsed if isinstance(own, UsdPhysics.ShapeDesc)}
    holders = [reading.scene, *reading.scene.get("body", [])]
    colliders = {own["name"]: own for holder in holders for own in holder.get("collider", [])}
    owners = {own["name"]: body for body in holders[1:] for own in body.get("collider", [])}
    for path, ours in colliders.items():
        if not any("material" in text or "collection" in text for text in reading.report["warnings"]):
            check_material(reading, ours, path)
    is_whole = not any("left out" in text for text in reading.report["warnings"])
    for path, theirs in shapes.items():
        require(path in colliders or not is_whole or any(own.startswith(path) for own in colliders), f"{path} is lost")
        if path in colliders and not reading.is_excused(path):
            check_collider(reading, colliders[path], owners.get(path), theirs)
    for body in reading.report["bodies"]:
        if body["kind"] == "dynamic" and not reading.is_excused(body["name"]):
            check_mass(reading, body, shapes, colliders)
    joints = {joint["name"]: joint for joint in reading.scene.get("joint", [])}
    for theirs in parsed:
        if isinstance(theirs, UsdPhysics.JointDesc):
            path = str(theirs.primPath)
            require(path in joints or reading.is_excused(path), f"{path} is lost")
            if path in joints:
                check_joint(reading, joints[path], theirs)
