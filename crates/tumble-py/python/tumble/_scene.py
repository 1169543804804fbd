"""Scenes: loaded from files, or built from the tables of the scene file."""

import copy
import os
import tomllib
import warnings
from collections.abc import Iterable, Mapping
from typing import Literal, TypeAlias

import tomli_w
from numpy.typing import ArrayLike

from . import _native
from ._arrays import shaped
from ._layout import Layout, Named
from ._names import hint
from ._tables import Table, listed, spare_name, table

FilePath: TypeAlias = str | os.PathLike[str]

_NAMED = ("body", "collider", "joint", "actuator", "imu", "site", "sensor", "particle_system", "particles", "keyframe")
_KINDS = (*_NAMED, "shape", "visual", "exclusion", "contact_pair", "assembly")


class LoadWarning(UserWarning):
    """A file has something that changes its dynamics and was not honoured, or had to be repaired."""


class Scene(Named):
    """What a world is. Keyword arguments are the keys of the scene file, which docs/scene-file.md lists.

        scene = Scene(substeps=8)
        scene.add_collider("plane")
        scene.add_body("ball", position=(0, 3, 0), collider={"shape": "ball", "radius": 0.5})

    Items may come in any order, so they are checked together: by `validate`, or by whatever first uses the scene.
    """

    warnings: tuple[str, ...] = ()
    """What its file had that was not honoured."""
    output_times: tuple[float, ...] = ()
    """The times at which an FhSim file asks for results."""

    def __init__(self, **settings: object) -> None:
        # One of these two is always there.
        self._tables: Table | None = {"version": 1, "settings": table(settings)}
        self._known_scene: _native.Scene | None = None
        self._known_layout: Layout | None = None
        self._index: dict[str, dict[str, Table]] = {}

    @classmethod
    def _of(cls, checked: _native.Scene) -> "Scene":
        scene = cls()
        scene._become(checked)
        return scene

    @classmethod
    def from_toml(cls, text: str) -> "Scene":
        """Reads the text of a scene file."""
        return cls._of(_native.Scene(text))

    @classmethod
    def from_dict(cls, tables: Mapping[str, object]) -> "Scene":
        """Reads the tables of a scene file."""
        return cls.from_toml(tomli_w.dumps({"version": 1} | table(tables)))

    def to_toml(self) -> str:
        """The text of a scene file that stands alone."""
        return self._checked.text()

    def to_dict(self) -> Table:
        """That file's tables."""
        return tomllib.loads(self.to_toml())

    def save(self, path: FilePath) -> None:
        """Writes a scene file that stands alone. It appears whole or not at all.

        A name that stands for another format, such as `ant.xml`, raises a `ValueError`.
        """
        self._checked.save(path)

    def copy(self) -> "Scene":
        """A scene that can be changed without changing this one."""
        return copy.copy(self)

    def validate(self) -> None:
        """Raises a `ValueError` that names the item and the cause, unless the scene is sound."""
        _ = self._checked

    def configure(self, **settings: object) -> None:
        """Changes settings, such as `time_step` or `gravity`. None restores a default."""
        changes = table(settings)
        _revise(self._edit().setdefault("settings", {}), settings, changes)

    def add(self, kind: str, /, **keys: object) -> str:
        """Adds any table of the scene file, such as a `"sensor"`. Returns its name, which is made up if it has none."""
        if kind not in _KINDS:
            raise ValueError(f"a scene has no {kind!r}; {hint(kind, _KINDS)}")
        return self._append(None, kind, table(keys))

    def add_body(self, name: str | None = None, **keys: object) -> str:
        """Adds a body, and returns its name."""
        return self.add("body", name=name, **keys)

    def add_collider(self, shape: str | None = None, *, body: str | None = None, **keys: object) -> str:
        """Adds a collider to a body, or to the world."""
        return self._append(body, "collider", table({"shape": shape, **keys}))

    def add_joint(self, kind: str, name: str | None = None, **keys: object) -> str:
        """Adds a joint of a kind such as `"revolute"`, and returns its name."""
        return self.add("joint", kind=kind, name=name, **keys)

    def add_actuator(self, joint: str, **keys: object) -> str:
        """Adds an actuator on a joint, and returns its name."""
        return self.add("actuator", joint=joint, **keys)

    def add_assembly(
        self, name: str, contents: "Scene", position: ArrayLike = (0, 0, 0), rotation: ArrayLike = (0, 0, 0, 1)
    ) -> None:
        """Places a copy of another scene, whose items are then called `name/item`."""
        pose = shaped("position", position, (3,)).tolist(), shaped("rotation", rotation, (4,)).tolist()
        self._become(self._checked.with_assembly(name, contents._checked, *pose))
        self.warnings += contents.warnings

    def update(self, kind: str, name: str, /, **keys: object) -> None:
        """Changes keys of an item. None restores a default."""
        changes = table(keys)
        _revise(self._find(kind, name), keys, changes)
        self._index.clear()

    def remove(self, kind: str, name: str) -> None:
        """Removes an item. From a sound scene, a body, a collider or a joint takes along what depends on it."""
        if kind in ("body", "collider", "joint") and self._is_sound():
            self._become(self._checked.without(kind, self._layout.names[kind]._one(name)))
            return
        item = self._find(kind, name)
        for holder in self._holders(kind):
            if kind in holder:
                holder[kind] = [other for other in listed(holder, kind) if other is not item]
        self._index.clear()

    def __eq__(self, other: object) -> bool:
        return self._checked.equals(other._checked) if isinstance(other, Scene) else NotImplemented

    def __reduce__(self) -> tuple[object, ...]:
        return Scene.from_toml, (self.to_toml(),), {"warnings": self.warnings, "output_times": self.output_times}

    def __copy__(self) -> "Scene":
        twin = Scene()
        twin.__dict__.update(self.__dict__, _tables=copy.deepcopy(self._tables), _index={})
        return twin

    def __repr__(self) -> str:
        if not self._is_sound():
            return "<tumble.Scene that does not validate>"
        return (
            f"<tumble.Scene of {len(self.bodies)} bodies, {len(self.joints)} joints, {len(self.actuators)} actuators>"
        )

    @property
    def _checked(self) -> _native.Scene:
        if self._known_scene is None:
            self._known_scene = _native.Scene(tomli_w.dumps(self._tables or {}))
        return self._known_scene

    @property
    def _layout(self) -> Layout:
        if self._known_layout is None:
            self._known_layout = Layout(self._checked)
        return self._known_layout

    def _is_sound(self) -> bool:
        try:
            self.validate()
        except (ValueError, OSError):
            return False
        return True

    def _become(self, checked: _native.Scene) -> None:
        self._tables, self._known_scene, self._known_layout, self._index = None, checked, None, {}

    def _edit(self) -> Table:
        if self._tables is None:
            self._tables = tomllib.loads(self._checked.named().text())
        self._known_scene = self._known_layout = None
        return self._tables

    def _holders(self, kind: str) -> list[Table]:
        tables = self._edit()
        return [tables, *listed(tables, "body")] if kind == "collider" else [tables]

    def _items(self, kind: str) -> dict[str, Table]:
        self._edit()
        if kind not in self._index:
            items = (item for holder in self._holders(kind) for item in listed(holder, kind))
            self._index[kind] = {str(item["name"]): item for item in items if "name" in item}
        return self._index[kind]

    def _find(self, kind: str, name: str) -> Table:
        items = self._items(kind)
        if name not in items:
            raise KeyError(f"there is no {kind} {name!r}; {hint(name, items)}")
        return items[name]

    def _name(self, kind: str, item: Table) -> None:
        items = self._items(kind)
        items[str(item.setdefault("name", spare_name(kind, len(items), items)))] = item

    def _append(self, body: str | None, kind: str, item: Table) -> str:
        holder = self._edit() if body is None else self._find("body", body)
        if kind in _NAMED:
            self._name(kind, item)
        if kind == "body":
            for collider in listed(item, "collider"):
                self._name("collider", collider)
        holder[kind] = listed(holder, kind)
        holder[kind].append(item)
        return str(item.get("name", ""))


def _revise(item: Table, keys: Iterable[str], changes: Table) -> None:
    for key in keys:
        item.pop(key, None)
    item.update(changes)


def load(
    path: FilePath,
    *,
    strict: bool = False,
    visuals: bool = False,
    gravity: ArrayLike | None = None,
    contact_model: Literal["rigid", "mujoco"] | None = None,
    base: Literal["fixed", "floating"] | None = None,
    drive: Literal["none", "effort", "velocity", "position"] | None = None,
    stiffness: float | None = None,
    damping: float | None = None,
    keep_fixed_links: bool | None = None,
    self_collision: bool | None = None,
    mesh_fit: str | None = None,
    package_paths: Iterable[FilePath] = (),
) -> Scene:
    """Reads an MJCF, URDF, USD, FhSim or TOML file, in its own axes and units.

    What is not honoured draws a `LoadWarning` and is listed in `Scene.warnings`; with `strict` it is an error.
    `visuals` also reads colours and visual meshes, for `render`. Without a `contact_model`, an MJCF file gets MuJoCo's,
    a scene file keeps its own, and the rest are rigid.

    The arguments from `base` on are options that only some formats take, which docs/importing.md explains. One that the
    file's format does not take is a `ValueError`. A velocity drive needs `damping`, and a position drive
    `stiffness` too.
    """
    gains = {"stiffness": (stiffness, drive == "position"), "damping": (damping, drive in ("position", "velocity"))}
    for name, (gain, is_needed) in gains.items():
        if is_needed == (gain is None):
            raise ValueError(f"drive {drive!r} {'needs' if is_needed else 'takes no'} {name}")
    # For the usual FileNotFoundError.
    os.stat(path)
    choices = {
        "strict": strict,
        "visuals": visuals,
        "gravity": None if gravity is None else shaped("gravity", gravity, (3,)).tolist(),
        "contact_model": contact_model,
        "base": base,
        "drive": drive,
        "stiffness": stiffness or 0.0,
        "damping": damping or 0.0,
        "keep_fixed_links": keep_fixed_links,
        "self_collision": self_collision,
        "mesh_fit": mesh_fit,
        "package_paths": [package_paths] if isinstance(package_paths, str | os.PathLike) else list(package_paths),
    }
    loaded = _native.load(path, choices)
    scene = Scene._of(loaded["scene"])
    scene.warnings, scene.output_times = tuple(loaded["warnings"]), tuple(loaded["output_times"])
    for warning in scene.warnings:
        warnings.warn(warning, LoadWarning, stacklevel=2)
    return scene
