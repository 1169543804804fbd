"""Checks of arguments that are not arrays, with errors that name the argument and what it takes."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

import numpy as np

from ._arrays import as_floats

_T = TypeVar("_T")


def refusal(name: str, value: object, wanted: str) -> TypeError:
    kind = f"the class {value.__name__}" if isinstance(value, type) else type(value).__name__
    return TypeError(f"{name} must be {wanted}, not {'None' if value is None else kind}")


def unless_none(check: Callable[[str, Any], _T], name: str, value: object) -> _T | None:
    return None if value is None else check(name, value)


def as_instance(name: str, value: object, kind: type[_T], wanted: str) -> _T:
    if not isinstance(value, kind):
        raise refusal(name, value, wanted)
    return value


def as_text(name: str, value: object) -> str:
    return as_instance(name, value, str, "a str")


def as_word(name: str, value: object, words: Iterable[str]) -> str:
    """One of a few words."""
    wanted = f"one of {', '.join(map(repr, words))}"
    if as_instance(name, value, str, wanted) not in words:
        raise ValueError(f"{name} is {value!r}; it must be {wanted}")
    return str(value)


def as_flag(name: str, value: object) -> bool:
    """Text is refused, since `"false"` would count as true."""
    if value is not None and not isinstance(value, int | np.bool_ | np.integer):
        raise refusal(name, value, "a bool")
    return bool(value)


def as_number(name: str, value: object) -> float:
    if as_floats(name, value).ndim:
        raise refusal(name, value, "one number")
    return float(value)  # type: ignore[arg-type]


def as_path(name: str, value: object) -> str:
    if not isinstance(value, str | os.PathLike):
        raise refusal(name, value, "a path")
    return os.fsdecode(value)


def as_list(name: str, value: object, wanted: str) -> list[Any]:
    """Anything that can be iterated, apart from text and dicts."""
    if isinstance(value, str | bytes | Mapping) or not np.iterable(value):
        raise refusal(name, value, wanted)
    return list(value)


def lasting(value: Any) -> Any:
    """An iterator becomes a list, so that each group can go through it."""
    return list(value) if isinstance(value, Iterator) else value


def as_pair(name: str, value: object, wanted: str) -> tuple[Any, Any]:
    entries = as_list(name, value, wanted)
    if len(entries) != 2:
        raise ValueError(f"{name} has {len(entries)} entries; it must be {wanted}")
    return entries[0], entries[1]


def as_mapping(name: str, value: object) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise refusal(name, value, "a dict")
    for key in value:
        as_text(f"each key of {name}", key)
    return value
