"""Saved environments."""

from pathlib import Path

from . import _native
from ._scene import FilePath


class Snapshot:
    """What `Simulation.snapshot` saved: state, caches, parameters and the scene. It can be pickled."""

    def __init__(self, saved: _native.Snapshot) -> None:
        self._saved = saved

    @classmethod
    def from_bytes(cls, data: bytes) -> "Snapshot":
        """Reads and checks what `to_bytes` gave. It needs no GPU."""
        return cls(_native.Snapshot(bytes(memoryview(data))))

    @classmethod
    def load(cls, path: FilePath) -> "Snapshot":
        """Reads and checks a snapshot file."""
        try:
            return cls.from_bytes(Path(path).read_bytes())
        except ValueError as cause:
            raise ValueError(f"{path}: {cause}") from None

    def to_bytes(self) -> bytes:
        """The contents of a snapshot file."""
        return self._saved.to_bytes()

    def save(self, path: FilePath) -> None:
        """Writes the file that Rust reads too."""
        self._saved.save(path)

    @property
    def envs(self) -> list[int]:
        """The indices that its environments had."""
        return self._saved.envs()

    def __reduce__(self) -> tuple[object, ...]:
        return Snapshot.from_bytes, (self.to_bytes(),)
