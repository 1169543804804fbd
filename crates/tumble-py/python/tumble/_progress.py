"""Shows how far compiling has come."""

import sys
import time
from collections.abc import Callable
from typing import TypeAlias

from ._arguments import as_flag

Report: TypeAlias = Callable[[int, int], object]
# In seconds. A build that the driver's cache makes short shows nothing.
_PATIENCE = 1.0


def reporter(progress: Report | bool | None) -> Report | None:
    if callable(progress):
        return progress
    is_watched = sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)
    if not (is_watched if progress is None else as_flag("progress", progress)):
        return None
    due = time.monotonic() + (_PATIENCE if progress is None else 0)

    def show(done: int, total: int) -> None:
        if time.monotonic() >= due:
            print(f"\rcompiling kernels: {done} of {total}", end="\n" * (done == total), file=sys.stderr, flush=True)

    return show
