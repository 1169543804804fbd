"""Keyword arguments as tables of the scene file, whose reader checks them."""

import os
from collections.abc import Mapping
from typing import Any, TypeAlias

from ._arguments import as_mapping
from ._arrays import as_array

Table: TypeAlias = dict[str, Any]


def table(keys: Mapping[str, object]) -> Table:
    """A copy made of plain values. None leaves a key out."""
    return {key: _plain(key, value) for key, value in keys.items() if value is not None}


def _plain(key: str, value: object) -> object:
    if isinstance(value, Mapping):
        return table(as_mapping(key, value))
    if isinstance(value, list | tuple | range):
        return [_plain(key, entry) for entry in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if type(value) in (str, bool, int, float):
        return value
    if value is None:
        raise TypeError(f"{key} holds None; it must be numbers, text, a list or a dict")
    array = as_array(key, value)
    if array.dtype.kind not in "biufU":
        raise TypeError(f"{key} holds a {type(value).__name__}; it must be numbers, text, a list or a dict")
    return array.tolist()


def listed(holder: Table, key: str) -> list[Table]:
    """The tables under a key, where the file allows one as well as a list."""
    entries = holder.get(key, [])
    if isinstance(entries, dict):
        return [entries]
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise TypeError(f"{key} must be a dict, or a list of dicts")
    return entries
