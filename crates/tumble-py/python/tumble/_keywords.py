"""Puts the keywords that a call takes as `**values` into its docstring, where `help` shows them."""

import inspect
import textwrap
from collections.abc import Callable, Mapping
from typing import TypeVar

_Call = TypeVar("_Call", bound=Callable[..., object])


def lists_keywords(entries: Mapping[str, str]) -> Callable[[_Call], _Call]:
    """Each entry is a heading and its text."""

    def extend(call: _Call) -> _Call:
        lines = (
            textwrap.fill(f"{head}: {text}", 100, initial_indent="  ", subsequent_indent="    ")
            for head, text in entries.items()
        )
        call.__doc__ = "\n".join([inspect.getdoc(call) or "", "", "Keywords:", *lines])
        return call

    return extend
