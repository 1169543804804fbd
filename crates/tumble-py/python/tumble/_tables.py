"""Keyword arguments as tables of the scene file, whose reader checks them."""

import os
from collections.abc import Container, Mapping
from itertools import count
from typing import Any, TypeAlias

import tomli_w

from ._arrays import as_array

Table: TypeAlias = dict[str, Any]


def table(keys: Mapping[str, object]) -> Table:
    """A copy made of plain values. None leaves a key out."""
    return {key: _plain(key, value) for key, value in keys.items() if value is not None}


def _plain(key: str, value: object) -> object:
    if isinstance(value, Mapping):
        return table(value)
    if isinstance(value, list | tuple | range):
        return [_plain(key, entry) for entry in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if type(value) in (str, bool, int, float):
        return value
    array = as_array(key, value)
    if array.dtype.kind not in "biufU":
        raise TypeError(f"{key} holds a {type(value).__name__}; it must be numbers, text, a list or a dict")
    return array.tolist()


def appendix(kind: str, keys: Table) -> str:
    """Text that adds one item when it ends a scene file."""
    return f"[[{kind}]]\n" + tomli_w.dumps({kind: keys}).removeprefix(f"[{kind}]\n")


def spare_name(kind: str, first: int, taken: Container[str]) -> str:
    return next(name for number in count(first) if (name := f"{kind}{number}") not in taken)


def listed(holder: Table, key: str) -> list[Table]:
    """The tables under a key, where the file allows one as well as a list."""
    entries = holder.get(key, [])
    if isinstance(entries, dict):
        return [entries]
    if not isinstance(entries, list) or (entries and not isinstance(entries[0], dict)):
        raise TypeError(f"{key} must be a dict, or a list of dicts")
    return entries
