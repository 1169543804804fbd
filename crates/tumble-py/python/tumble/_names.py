"""Items by name."""

import difflib
import fnmatch
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, SupportsIndex, TypeAlias

from ._arguments import as_text, refusal
from ._arrays import Shape, as_array, as_indices

Items: TypeAlias = str | SupportsIndex | slice | Iterable[str | SupportsIndex] | None


class Picked(NamedTuple):
    places: list[int] | None
    """None is all, without those that a call does not suit."""
    shape: Shape
    """The item axis of a value, which one name or index does not have."""
    by_group: Mapping[int, list[int] | None] | None = None
    """For environments of several groups, each group's own places."""

    def places_in(self, group: int) -> list[int] | None:
        return self.places if self.by_group is None else self.by_group[group]


def hint(word: object, known: Iterable[str]) -> str:
    """The end of an error about an unknown word."""
    words = list(known)
    # Of "joint_damping" and "motor_damping", spelling cannot tell which is meant by "damping".
    qualified = [other for other in words if other.endswith(f"_{word}")][:12]
    if close := qualified or difflib.get_close_matches(str(word), words, n=1):
        return f"did you mean {' or '.join(map(repr, close))}?"
    return f"there are {', '.join(words[:12])}{', ...' * (len(words) > 12)}" if words else "there are none"


class _Matches(list[str]):
    """It remembers its pattern, for the error if a call is given no names at all."""

    pattern: str

    def __add__(self, other: Any) -> Any:
        # Two lists that are joined lose their patterns, so one that matched nothing is refused here.
        for part in (self, other):
            if isinstance(part, _Matches) and not part:
                raise KeyError(f"no name matches {part.pattern!r}")
        return super().__add__(other)

    def __radd__(self, other: list[str]) -> Any:
        return other + (self + [])


class Names(tuple[str, ...]):
    """The names of one kind of item, in the order of that axis in arrays.

    Wherever a call takes items, it takes a name, an index, a slice, or a list of names and indices.
    """

    _kind: str
    _runs: dict[str, Sequence[int]]

    @classmethod
    def _of(cls, kind: str, names: Sequence[str], wholes: Mapping[str, Sequence[int]] | None = None) -> "Names":
        """`wholes` are further names that stand for several items, as a joint does for its axes."""
        made = cls(names)
        made._kind = kind
        made._runs = {name: [place] for place, name in reversed(list(enumerate(names)))} | dict(wholes or {})
        return made

    def matching(self, pattern: str) -> list[str]:
        """The names that a pattern such as `"*_foot"` matches. If there are none, calls refuse the list."""
        as_text("pattern", pattern)
        matches = _Matches(name for name in self if fnmatch.fnmatchcase(name, pattern))
        matches.pattern = pattern
        return matches

    def indices(self, items: Items) -> list[int]:
        """Where items are along their axis."""
        places = self._pick(items).places
        return list(range(len(self))) if places is None else places

    def _one(self, item: str | SupportsIndex) -> int:
        picked = self._pick(item)
        if picked.shape or picked.places is None:
            raise TypeError(f"one {self._kind} is needed, by its name or index, not {item!r}")
        return picked.places[0]

    def _pick(self, items: Items) -> Picked:
        if items is None:
            return Picked(None, (len(self),))
        if isinstance(items, str):
            if items not in self._runs and "*" in items:
                raise KeyError(
                    f"there is no {self._kind} {items!r}; for a pattern, pass the names' matching({items!r})"
                )
            if items not in self._runs:
                raise KeyError(f"there is no {self._kind} {items!r}; {hint(items, self._runs)}")
            run = list(self._runs[items])
            return Picked(run, () if len(run) == 1 else (len(run),))
        if isinstance(items, _Matches) and not items:
            raise KeyError(f"no {self._kind} matches {items.pattern!r}; {hint(items.pattern, self)}")
        if isinstance(items, bytes | Mapping | float) or not (isinstance(items, slice | Iterable | SupportsIndex)):
            raise refusal(f"a choice of {self._kind}", items, "a name, an index, a slice or a list")
        if isinstance(items, Iterable) and (not hasattr(items, "shape") or as_array("", items).dtype.kind in "UO"):
            entries = items.tolist() if hasattr(items, "tolist") else list(items)
            if not isinstance(entries, list):
                return self._pick(entries)
            if any(item is None for item in entries):
                raise refusal(f"each {self._kind} of a list", None, "a name or an index")
            places = [place for item in entries for place in self.indices(item)]
            return Picked(places, (len(places),))
        indices = as_indices(self._kind, items, len(self))
        return Picked(indices.reshape(-1).tolist(), indices.shape)
