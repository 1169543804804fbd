"""Checks the `tumble` command against usd-core: what it reads from stages, and the runs that it writes.

Usage: check.py TUMBLE [--run SCENE]... [STAGE]...
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any

from agreement import Mismatch, require, require_near, require_pose
from physics import Moment, check_physics
from pxr import Sdf, Usd, UsdGeom


def tumble(command: str, *arguments: str | Path) -> str:
    outcome = subprocess.run([command, *arguments], capture_output=True, text=True)
    require(outcome.returncode == 0, outcome.stderr.strip())
    return outcome.stdout


def converted(command: str, path: Path, folder: Path) -> dict[str, Any]:
    tumble(command, "convert", path, folder / "scene.toml")
    scene = tomllib.loads((folder / "scene.toml").read_text())
    # A binary layer holds equal meshes once, so more of its shapes are shared.
    shapes = {shape.pop("name"): shape for shape in scene.pop("shape", [])}
    for holder in scene, *scene.get("body", []):
        for collider in holder.get("collider", []):
            collider.update(shapes.get(collider.pop("shared", None), {}))
            # Rounding decides whether these are written.
            collider.update({"position": [0.0] * 3, "rotation": [0.0, 0.0, 0.0, 1.0]} | collider)
    return scene


def check_stage(command: str, path: Path, folder: Path) -> None:
    """A stage that usd-core has flattened must give the same scene, in each of the three formats."""
    stage, scene = Usd.Stage.Open(str(path)), converted(command, path, folder)
    check_physics(Moment(stage, scene, json.loads(tumble(command, "inspect", path, "--json"))))
    flat = stage.Flatten()
    for name in "flat.usda", "flat.usdc":
        flat.Export(str(folder / name))
    package = Sdf.ZipFileWriter.CreateNew(str(folder / "flat.usdz"))
    package.AddFile(str(folder / "flat.usdc"), "flat.usdc")
    package.Save()
    for name in "flat.usda", "flat.usdc", "flat.usdz":
        require_same(name, converted(command, folder / name, folder), scene)


def require_same(what: str, ours: object, theirs: object) -> None:
    if isinstance(ours, dict) and isinstance(theirs, dict) and ours.keys() == theirs.keys():
        for key in ours:
            require_same(f"{what}: {key}", ours[key], theirs[key])
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        for index, pair in enumerate(zip(ours, theirs, strict=True)):
            require_same(f"{what}[{index}]", *pair)
    elif isinstance(ours, int | float) and isinstance(theirs, int | float) and ours != theirs:
        require_near(what, [ours], [theirs])
    else:
        require(ours == theirs, f"{what} is {ours!r:.200}, not {theirs!r:.200}")


def check_run(command: str, scene: Path, folder: Path) -> None:
    """The written stage must hold what the CSV files of the same run do."""
    run: list[str | Path] = ["run", scene, "--envs", "2", "--steps", "10", "--every", "4"]
    tumble(command, *run, "--out", folder / "run.usda")
    tumble(command, *run, "--out", folder / "bodies.csv", "--particles", folder / "particles.csv")
    stage = Usd.Stage.Open(str(folder / "run.usda"))
    require(stage.GetEndTimeCode() == 10, f"the run ends at {stage.GetEndTimeCode()}")
    prims = {
        (str(env), prim.GetMetadata("displayName")): prim
        for env in range(2)
        for prim in stage.GetPrimAtPath(f"/Run/env_{env}").GetChildren()
    }

    def rows(name: str) -> list[dict[str, str]]:
        return list(csv.DictReader((folder / name).read_text().splitlines()))

    def code(row: dict[str, str]) -> Usd.TimeCode:
        return Usd.TimeCode(round(float(row["time"]) * stage.GetTimeCodesPerSecond()))

    def numbers(row: dict[str, str], columns: str) -> list[float]:
        return [float(row[column]) for column in columns.split()]

    for row in rows("bodies.csv"):
        prim = prims[row["env"], row["body"]]
        matrix = UsdGeom.XformCache(code(row)).GetLocalToWorldTransform(prim)
        require_pose(row["body"], numbers(row, "x y z"), numbers(row, "qx qy qz qw"), matrix)
        bounds = UsdGeom.BBoxCache(code(row), ["default"]).ComputeWorldBound(prim)
        require(not bounds.GetRange().IsEmpty(), f"{row['body']} has no shape")
    for row in rows("particles.csv"):
        points = UsdGeom.Points(prims[row["env"], row["set"]])
        place = list(points.GetIdsAttr().Get(code(row))).index(int(row["index"]))
        require_near(f"a point of {row['set']}", points.GetPointsAttr().Get(code(row))[place], numbers(row, "x y z"))
        velocity = points.GetVelocitiesAttr().Get(code(row))[place]
        require_near(f"a velocity of {row['set']}", velocity, numbers(row, "vx vy vz"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tumble")
    parser.add_argument("stages", nargs="*", type=Path)
    parser.add_argument("--run", action="append", default=[], type=Path)
    arguments = parser.parse_intermixed_args()
    checks = [(check_stage, path) for path in arguments.stages]
    failures = 0
    for check, path in [*checks, *((check_run, path) for path in arguments.run)]:
        try:
            with tempfile.TemporaryDirectory() as folder:
                check(arguments.tumble, path, Path(folder))
        except Mismatch as mismatch:
            print(f"{path}: {mismatch}")
            failures += 1
    total = len(arguments.stages) + len(arguments.run)
    print(f"{total - failures} of {total} agree with usd-core")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
