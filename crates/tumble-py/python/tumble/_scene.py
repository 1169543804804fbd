"""Scenes: loaded from files, or built from the tables of the scene file."""

import os
import tomllib
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import SupportsIndex, TypeAlias, Unpack

from numpy.typing import ArrayLike

from . import _native
from ._arguments import as_instance, as_mapping, as_number, as_path, as_text
from ._arrays import shaped
from ._document import KINDS, Document
from ._keys import ActuatorKeys, BodyKeys, ColliderKeys, JointKeys
from ._layout import Layout, Named
from ._names import hint
from ._properties import SettingsProperties
from ._tables import Table, table

FilePath: TypeAlias = str | os.PathLike[str]


class LoadWarning(UserWarning):
    """A file or an assembly has something that changes its dynamics and was not honoured, or had to be repaired."""


class Scene(Named):
    """What a world is. Keyword arguments are the keys of the scene file, which docs/scene-file.md lists.

        scene = Scene(substeps=8)
        scene.add_collider("plane")
        scene.add_body("ball", position=(0, 3, 0), collider={"shape": "ball", "radius": 0.5})

    Items may come in any order, so they are checked together: by `validate`, or by whatever first uses the scene.
    """

    output_times: tuple[float, ...] = ()
    """The times at which an FhSim file asks for results."""

    def __init__(self, **settings: Unpack[SettingsProperties]) -> None:
        # One of these two is always there.
        self._document: Document | None = Document({"version": 1, "settings": table(settings)}, {})
        self._known_scene: _native.Scene | None = None
        self._known_layout: Layout | None = None
        self._warnings: dict[str, None] = {}

    @property
    def warnings(self) -> tuple[str, ...]:
        """What its file and its assemblies had that was not honoured."""
        return tuple(self._warnings)

    @warnings.setter
    def warnings(self, warnings: Iterable[str]) -> None:
        self._warnings = dict.fromkeys(warnings)

    @classmethod
    def _of(cls, checked: _native.Scene) -> "Scene":
        scene = cls()
        scene._document, scene._known_scene = None, checked
        return scene

    @classmethod
    def from_toml(cls, text: str) -> "Scene":
        """Reads the text of a scene file."""
        return cls._of(_native.Scene(as_instance("text", text, str, "a str; tumble.load reads a path")))

    @classmethod
    def from_dict(cls, tables: Mapping[str, object]) -> "Scene":
        """Reads the tables of a scene file."""
        return cls._of(_native.Scene.from_tables({"version": 1} | table(as_mapping("tables", tables)), {}))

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
        self._checked.save(as_path("path", path))

    def copy(self) -> "Scene":
        """A scene that can be changed without changing this one."""
        return self.__copy__()

    def validate(self) -> None:
        """Raises a `ValueError` that names the item and the cause, unless the scene is sound."""
        _ = self._checked

    def configure(self, **settings: Unpack[SettingsProperties]) -> None:
        """Changes settings, such as `time_step` or `gravity`. None restores a default."""
        self._change("settings", settings)

    def set_sky(self, **keys: object) -> None:
        """Changes the sky's `zenith`, `nadir` or `ambient`. None restores a default."""
        self._change("sky", keys)

    def add(self, kind: str, /, **keys: object) -> str:
        """Adds any table of the scene file, such as a `"sensor"`. Returns its name, which is made up if it has none."""
        with self._editing() as document:
            return document.add(_as_kind(kind), table(keys))

    def add_body(self, name: str | None = None, **keys: Unpack[BodyKeys]) -> str:
        """Adds a body, and returns its name."""
        return self.add("body", name=name, **keys)

    def add_collider(self, shape: str | None = None, *, body: str | None = None, **keys: Unpack[ColliderKeys]) -> str:
        """Adds a collider to a body, or to the world."""
        with self._editing() as document:
            return document.add("collider", table({"shape": shape, **keys}), body)

    def add_joint(self, kind: str, name: str | None = None, **keys: Unpack[JointKeys]) -> str:
        """Adds a joint of a kind such as `"revolute"`, and returns its name."""
        return self.add("joint", kind=kind, name=name, **keys)

    def add_actuator(self, joint: str | SupportsIndex | None = None, **keys: Unpack[ActuatorKeys]) -> str:
        """Adds an actuator on a joint, and returns its name. Only an idle one has no joint."""
        return self.add("actuator", joint=joint, **keys)

    def add_assembly(
        self,
        name: str,
        contents: "Scene",
        position: ArrayLike = (0, 0, 0),
        rotation: ArrayLike = (0, 0, 0, 1),
    ) -> None:
        """Places a copy of another scene, whose items are then called `name/item`.

        The scene adopts the other's settings wherever it has not set its own. Where both have set one, its own stays,
        with a `LoadWarning`. Gravity is turned only by a rotation that takes the other's down to the scene's.
        """
        pose = shaped("position", position, (3,)).tolist(), shaped("rotation", rotation, (4,)).tolist()
        checked = as_scene("contents", contents)._checked
        self._flatten()
        with self._editing() as document:
            if document.has_assembly(as_text("name", name)):
                raise ValueError(f"assembly: the name is {name!r}; another assembly has that name")
            floors = [] if "gravity" in document.settings else document.floors()
            host = _native.Scene.from_tables({"version": 1, "settings": document.settings, "collider": floors}, {})
            placed, conflicts = checked.placed_in(host, document.has(*KINDS), name, *pose)
            # If warnings are errors, nothing has changed yet.
            for conflict in conflicts:
                warnings.warn(conflict, LoadWarning, stacklevel=2)
            document.merge(Document(*placed.tables()))
        self._warnings |= dict.fromkeys([*contents.warnings, *conflicts])

    def attach(self, name: str, contents: "Scene", site: str | None = None, *, body: str | None = None) -> None:
        """Mounts a copy of another scene at a site or on a body, as a gripper on an arm. It is an assembly, as above.

        What was fixed in the other's world is fixed to that body. If nothing was, its first free body is.
        """
        frame, checked = self._layout.one_frame(site, body), as_scene("contents", contents)._checked
        whole, conflicts = self._checked.with_attached(as_text("name", name), checked, frame)
        for conflict in conflicts:
            warnings.warn(conflict, LoadWarning, stacklevel=2)
        self._document, self._known_scene, self._known_layout = None, whole, None
        self._warnings |= dict.fromkeys([*contents.warnings, *conflicts])

    def scaled(self, factor: float) -> "Scene":
        """A copy that is this many times as long, with the same densities. docs/composing.md says what else changes."""
        scene = Scene._of(self._checked.scaled(as_number("factor", factor)))
        scene.warnings = self.warnings
        return scene

    def update(self, kind: str, name: str | SupportsIndex, /, **keys: object) -> None:
        """Changes keys of an item. None restores a default."""
        with self._editing() as document:
            document.update(_as_kind(kind), name, keys, table(keys))

    def remove(self, kind: str, name: str | SupportsIndex) -> None:
        """Removes an item, and what depends on it: a body's joints, those joints' actuators, and so on.

        An `"assembly"` is all the items whose names start with its own and a slash.
        """
        if _as_kind(kind) in ("body", "collider", "joint") or (kind == "assembly" and isinstance(name, str)):
            self._flatten()
        with self._editing() as document:
            document.remove(kind, name)

    def __eq__(self, other: object) -> bool:
        return self._checked.equals(other._checked) if isinstance(other, Scene) else NotImplemented

    def __reduce__(self) -> tuple[object, ...]:
        return Scene.from_toml, (self.to_toml(),), {"warnings": self.warnings, "output_times": self.output_times}

    def __setstate__(self, state: Mapping[str, object]) -> None:
        for name, value in state.items():
            setattr(self, name, value)

    def __copy__(self) -> "Scene":
        twin = Scene()
        twin.__dict__.update(
            self.__dict__, _document=self._document and self._document.copy(), _warnings=dict(self._warnings)
        )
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
            document = self._as_document()
            self._known_scene = _native.Scene.from_tables(document.tables(), document.shapes)
        return self._known_scene

    @property
    def _layout(self) -> Layout:
        if self._known_layout is None:
            self._known_layout = Layout(self._checked)
        return self._known_layout

    def _change(self, name: str, keys: Mapping[str, object]) -> None:
        changes = table(keys)
        with self._editing() as document:
            own = document.table(name)
            for key in keys:
                own.pop(key, None)
            own.update(changes)

    def _is_sound(self) -> bool:
        try:
            self.validate()
        except (ValueError, OSError):
            return False
        return True

    def _as_document(self) -> Document:
        if self._document is None:
            self._document = Document(*self._checked.tables())
        return self._document

    @contextmanager
    def _editing(self) -> Iterator[Document]:
        """An edit that is refused has changed nothing, so what is known of the scene then still holds."""
        yield self._as_document()
        self._known_scene = self._known_layout = None

    def _flatten(self) -> None:
        """The items within `assembly` tables become tables of their own, as long as the scene can be read."""
        if self._document is not None and self._document.has("assembly") and self._is_sound():
            self._document = None


def _as_kind(kind: str) -> str:
    if as_text("kind", kind) not in KINDS:
        raise ValueError(f"a scene has no {kind!r}; {hint(kind, KINDS)}")
    return kind


def as_scene(name: str, value: object) -> Scene:
    return as_instance(name, value, Scene, "a tumble.Scene, such as tumble.load gives")
