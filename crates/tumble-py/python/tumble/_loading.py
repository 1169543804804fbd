"""Scenes from files, or from their text."""

import os
import re
import warnings
from collections.abc import Iterable
from typing import Any, Literal, TypedDict, Unpack

from numpy.typing import ArrayLike

from . import _native
from ._arguments import as_flag, as_instance, as_list, as_number, as_path, as_text, as_word, unless_none
from ._arrays import shaped
from ._keywords import lists_keywords
from ._scene import FilePath, LoadWarning, Scene
from ._writing import given


class Options(TypedDict, total=False):
    """How a file is read."""

    strict: bool
    visuals: bool
    gravity: ArrayLike | None
    contact_model: Literal["rigid", "mujoco"] | None
    base: Literal["fixed", "floating"] | None
    drive: Literal["none", "effort", "velocity", "position"] | None
    stiffness: float | None
    damping: float | None
    keep_fixed_links: bool | None
    self_collision: bool | None
    mesh_fit: str | None
    package_paths: Iterable[FilePath]


_OPTIONS = {
    "strict": "Whether what is not honoured is an error.",
    "visuals": "Whether to read colours, textures, lights and visual meshes too, for render.",
    "gravity": "It replaces the file's.",
    "contact_model": "'rigid' or 'mujoco'. By default MJCF gets MuJoCo's, a scene file keeps its own, and the rest are "
    "rigid.",
    "base, drive, stiffness, damping, keep_fixed_links, self_collision, mesh_fit, package_paths": "Options that only "
    "some formats take, which docs/importing.md explains. One that the file's format does not take is a ValueError. "
    "A velocity drive needs damping, and a position drive stiffness too.",
}

# The importers' messages name the flags of the command line. Each pattern is replaced in turn.
_FLAGS = {
    r"base \(--(fixed|floating)-base\)": r'base="\1"',
    r"with --fixed-base or --floating-base": 'with base="fixed" or base="floating"',
    r"robot \(--self-collision\)": "robot, with self_collision=",
    r" \(--(drive|keep-fixed-links|self-collision|mesh-fit|package-path)\)": "",
}


@lists_keywords(_OPTIONS)
def load(path: FilePath, **options: Unpack[Options]) -> Scene:
    """Reads an MJCF, URDF, USD, FhSim or TOML file, in its own axes and units.

    What is not honoured draws a `LoadWarning` and is listed in `Scene.warnings`.
    """
    choices = _choices(options)
    # For the usual FileNotFoundError.
    os.stat(as_path("path", path))
    return _read(path, None, choices)


@lists_keywords(_OPTIONS)
def loads(
    text: str,
    format: Literal["xml", "toml", "usda"] | None = None,
    *,
    folder: FilePath = ".",
    **options: Unpack[Options],
) -> Scene:
    """Reads the text of a file, as `load` does. The files that it names are sought in `folder`.

    MJCF, URDF and FhSim are all `"xml"`. Without a `format`, the text's first sign tells it.
    """
    start = as_instance("text", text, str, "a str").lstrip("\ufeff \t\r\n")
    implied = "xml" if start.startswith("<") else "usda" if start.startswith("#usda") else "toml"
    ending = implied if format is None else as_word("format", format, ("xml", "toml", "usda"))
    return _read(os.path.join(as_path("folder", folder), f"text.{ending}"), text, _choices(options))


def _read(path: FilePath, text: str | None, choices: dict[str, object]) -> Scene:
    """With a text, the path only gives its format, its folder and a name for messages."""
    try:
        loaded = _native.load(path, text, choices)
    except ValueError as cause:
        raise ValueError(_with_keywords(str(cause), text is not None)) from None
    scene = Scene._of(loaded["scene"])
    scene.warnings = [_with_keywords(warning, text is not None) for warning in loaded["warnings"]]
    scene.output_times = tuple(loaded["output_times"])
    for warning in scene.warnings:
        warnings.warn(warning, LoadWarning, stacklevel=3)
    return scene


def _with_keywords(message: str, has_folder: bool) -> str:
    places = "as folder=, or in package_paths=" if has_folder else "in package_paths="
    message = message.replace("as a package path (--package-path)", places)
    if has_folder:
        message = re.sub(r"\(os error 2\)$", r"\g<0>; the files that a text names are sought in folder=", message)
    for flag, keyword in _FLAGS.items():
        message = re.sub(flag, keyword, message)
    return message


def _choices(options: Options) -> dict[str, object]:
    own: dict[str, Any] = dict.fromkeys(Options.__annotations__)
    own |= given(options, own)
    drive, paths = own["drive"], options.get("package_paths", ())
    for name, is_needed in (("stiffness", drive == "position"), ("damping", drive in ("position", "velocity"))):
        if is_needed == (own[name] is None):
            raise ValueError(f"drive {drive!r} {'needs' if is_needed else 'takes no'} {name}")
    folders = as_list("package_paths", [paths] if isinstance(paths, str | os.PathLike) else paths, "a list of paths")
    return {
        **{name: as_flag(name, own[name]) for name in ("strict", "visuals")},
        **{name: unless_none(as_flag, name, own[name]) for name in ("keep_fixed_links", "self_collision")},
        **{name: unless_none(as_text, name, own[name]) for name in ("contact_model", "base", "drive", "mesh_fit")},
        **{name: unless_none(as_number, name, own[name]) or 0.0 for name in ("stiffness", "damping")},
        "gravity": None if own["gravity"] is None else shaped("gravity", own["gravity"], (3,)).tolist(),
        "package_paths": [as_path("each of package_paths", folder) for folder in folders],
    }
