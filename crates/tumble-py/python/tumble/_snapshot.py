"""Saved environments."""

from pathlib import Path

from . import _native
from ._arguments import as_instance, as_path, refusal
from ._scene import FilePath


class Snapshot:
    """What `Simulation.snapshot` saved: state, caches, parameters and the scene. It can be pickled."""

    def __init__(self, saved: _native.Snapshot) -> None:
        self._saved = as_instance("a snapshot", saved, _native.Snapshot, "made by Simulation.snapshot or Snapshot.load")

    @classmethod
    def from_bytes(cls, data: bytes) -> "Snapshot":
        """Reads and checks what `to_bytes` gave. It needs no GPU."""
        try:
            view = memoryview(data)
        except TypeError:
            raise refusal("data", data, "bytes; Snapshot.load reads a path") from None
        return cls(_native.Snapshot(bytes(view)))

    @classmethod
    def load(cls, path: FilePath) -> "Snapshot":
        """Reads and checks a snapshot file."""
        try:
            return cls.from_bytes(Path(as_path("path", path)).read_bytes())
        except ValueError as cause:
            raise ValueError(f"{path}: {cause}") from None

    def to_bytes(self) -> bytes:
        """The contents of a snapshot file."""
        return self._saved.to_bytes()

    def save(self, path: FilePath) -> None:
        """Writes the file that Rust reads too."""
        self._saved.save(as_path("path", path))

    @property
    def envs(self) -> list[int]:
        """The indices that its environments had, in the order in which they were chosen."""
        return self._saved.envs()

    def __reduce__(self) -> tuple[object, ...]:
        return Snapshot.from_bytes, (self.to_bytes(),)
