"""A scene's tables while they are edited. An edit takes time for the items that it touches, and for no others."""

import copy
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import count
from typing import Any, SupportsIndex, TypeAlias

from . import _native
from ._arrays import as_index
from ._names import hint
from ._tables import Table, listed

NAMED = (
    *("body", "collider", "joint", "actuator", "effector", "imu", "site", "sensor"),
    *("particle_system", "particles", "keyframe", "camera", "light", "material", "texture"),
)
KINDS = (*NAMED, "shape", "visual", "exclusion", "contact_pair", "assembly")

# The keys that list other items, each with the kind of those.
_LISTS = {"bodies": "body", "colliders": "collider", "against_bodies": "body", "against_colliders": "collider"}
# The keys whose entries come and go one by one. An entry of a list is held as a table with the key of its kind.
_PARTS = {
    "scene": KINDS,
    "body": ("collider",),
    "keyframe": ("state", "axis", "command", "particles"),
    "particles": ("pin",),
    "exclusion": ("bodies",),
    "sensor": tuple(_LISTS),
}
# The keys that refer to other items, each with the kind of those. They may also lie in the inline tables below.
_REFERENCES = {
    "body": "body",
    "parent": "body",
    "child": "body",
    "looks_at": "body",
    "joint": "joint",
    "joints": "joint",
    "collider": "collider",
    "colliders": "collider",
    "site": "site",
    "reference": "site",
    "system": "particle_system",
    "set": "particles",
}
_INLINE = ("site", "reference", "terms", "sheaves", "emitter")
# An assembly exists as long as an item of one of these kinds has its name as a prefix.
_MEMBERS = ("body", "joint", "collider", "particle_system", "particles")
# The keys of the shapes whose data stays in the native module.
_SHAPE_KEYS = {"shape", "points", "vertices", "triangles", "two_sided", "heights", "size", "part", "solid"}


class _Item:
    """A table. Its parts are kept apart from its other keys, in dicts that serve as ordered sets."""

    def __init__(self, kind: str, owner: "_Item | None") -> None:
        self.kind, self.owner = kind, owner
        self.keys: Table = {}
        self.parts: dict[str, dict[_Item, None]] = {}

    @property
    def name(self) -> str | None:
        name = self.keys.get("name")
        return name if isinstance(name, str) else None

    def references(self) -> Iterator[tuple[str, Any, Any]]:
        """The kind of each item that it refers to, with the dict or list that holds the word, and the key there."""
        tables = [] if self.kind in ("scene", "assembly") else [self.keys]
        for table in tables:
            for key, value in table.items():
                # A joint's `reference` is a number.
                if (key in _REFERENCES or key in _INLINE) and (key, self.kind) != ("reference", "joint"):
                    holder: Any = value if isinstance(value, list) else table
                    places = range(len(value)) if isinstance(value, list) else [key]
                    tables += (holder[place] for place in places if isinstance(holder[place], dict))
                    yield from ((_REFERENCES[key], holder, place) for place in places if key in _REFERENCES)


# An item's kind and name; or the item itself, which takes the place of its number once that has been looked up.
_Target: TypeAlias = tuple[str, str] | _Item


def _target(kind: str, word: object) -> _Target | None:
    return (kind, word) if isinstance(word, str) else word if isinstance(word, _Item) else None


def _parts(kind: str, keys: Table) -> dict[str, list[Table]]:
    parts = {part: listed(keys, part) for part in _PARTS.get(kind, ()) if part in keys and part not in _LISTS}
    for part in (own for own in _PARTS.get(kind, ()) if own in _LISTS and isinstance(keys.get(own), list)):
        parts[part] = [{_LISTS[part]: word} for word in keys[part]]
    return parts


class Document:
    """It owns the tables that it is given."""

    def __init__(self, tables: Table, shapes: Mapping[str, _native.Shape]) -> None:
        self.shapes = dict(shapes)
        self._root = _Item("scene", None)
        self._named: dict[str, dict[str, dict[_Item, None]]] = defaultdict(dict)
        self._users: dict[_Target, dict[_Item, None]] = defaultdict(dict)
        self._assemblies: Counter[str] = Counter()
        # By each prefix of a name: all the items that have it, whether or not they make an assembly exist.
        self._within: dict[str, dict[_Item, None]] = defaultdict(dict)
        # Each kind's items by their numbers, until one comes or goes.
        self._orders: dict[str, list[_Item]] = {}
        self._spare_numbers: Counter[str] = Counter()
        # Items that give others by numbers that have not been looked up, and by numbers that have.
        self._numbering: set[_Item] = set()
        self._numbered: set[_Item] = set()
        self._revise(self._root, (), tables)

    @property
    def settings(self) -> Table:
        return self.table("settings")

    def table(self, name: str) -> Table:
        """One of those that a scene has once."""
        own: Table = self._root.keys.setdefault(name, {})
        return own

    def has(self, *kinds: str) -> bool:
        return any(self._root.parts.get(kind) for kind in kinds)

    def has_assembly(self, name: str) -> bool:
        return self._assemblies[name] > 0

    def floors(self) -> list[Table]:
        """The world's planes and height fields, as planes that face the same way."""
        floors = []
        for collider in self._root.parts.get("collider", ()):
            shared = collider.keys.get("shared")
            is_field = shared in self.shapes and self.shapes[shared].is_height_field()
            if is_field or collider.keys.get("shape") in ("plane", "height_field"):
                facing = {key: own for key, own in collider.keys.items() if key in ("normal", "rotation", "angle")}
                floors.append({"shape": "plane", **facing})
        return floors

    def copy(self) -> "Document":
        return Document(copy.deepcopy(self.tables()), self.shapes)

    def tables(self) -> Table:
        """They share their values with the document."""
        orders = map(self._in_order, set(_REFERENCES.values()) if self._numbered else ())
        numbers = {item: number for order in orders for number, item in enumerate(order)}

        def plain(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: plain(own) for key, own in value.items()}
            if isinstance(value, _Item):
                return numbers.get(value, -1)
            return list(map(plain, value)) if isinstance(value, list) else value

        def table(item: _Item) -> Any:
            keys = plain(item.keys) if item in self._numbered else item.keys
            parts = {kind: list(map(table, own)) for kind, own in item.parts.items()}
            return keys[_LISTS[item.kind]] if item.kind in _LISTS else keys | parts

        tables: Table = table(self._root)
        return tables

    def add(self, kind: str, keys: Table, body: str | SupportsIndex | None = None) -> str:
        """Returns its name. The kinds that have names get one."""
        item = self._insert(self._root if body is None else self._find("body", body), kind, keys)
        for each in (item, *item.parts.get("collider", ())):
            if each.kind in NAMED and "name" not in each.keys:
                self._revise(each, (), {"name": self._spare_name(each.kind)})
        return str(item.keys.get("name", ""))

    def update(self, kind: str, name: str | SupportsIndex, keys: Collection[str], changes: Table) -> None:
        """`keys` are all that change, and `changes` has those that get a value."""
        item = self._find(kind, name)
        shared = item.keys.get("shared")
        if isinstance(shared, str) and shared in self.shapes and not _SHAPE_KEYS.isdisjoint(keys):
            tables, parts = self.shapes[shared].tables(self.settings.get("planar") is True)
            self.shapes |= parts
            changes = {key: own for key, own in tables["shape"][0].items() if key not in keys} | changes
            keys = [*keys, "shared"]
        self._revise(item, keys, changes)

    def remove(self, kind: str, name: str | SupportsIndex) -> None:
        """What refers to it goes too, as from a scene in Rust."""
        is_assembly = kind == "assembly" and isinstance(name, str) and bool(self._within.get(name))
        items = list(self._within[str(name)]) if is_assembly else [self._find(kind, name)]
        if kind in ("material", "texture"):
            self._forget(self._root, kind, items[0].name)
        # The list of numbers outlasts a removal by number, which shifts it in one step.
        order = self._orders.get(kind) if not isinstance(name, str) else None
        before = len(self._root.parts.get(kind, ()))
        prefixes = [prefix for item in items for prefix in self._prefixes(item)]
        self._look_up_numbers()
        for item in items:
            if item.owner is not None:
                self._remove(item)
        # Idle actuators and blank sensors refer to nothing, so they go with the last of their assembly.
        for prefix in {own for own in prefixes if not self.has_assembly(own)}:
            for item in [own for own in self._within[prefix] if own.keys.get("kind") in ("idle", "blank")]:
                self._remove(item)
        if order is not None and kind != "collider" and len(self._root.parts[kind]) == before - 1:
            del order[as_index(kind, name, before)]
            self._orders[kind] = order

    def merge(self, other: "Document") -> None:
        """Takes over another's items and settings. Keyframes merge by name."""
        if len(self._root.parts.get("particle_system", ())) == 1 and other.has("particle_system"):
            # A set need not name the only system.
            for particles in self._root.parts.get("particles", ()):
                self._revise(particles, (), {"system": particles.keys.get("system", 0)})
        other._look_up_numbers()
        self._look_up_numbers()
        self._root.keys["settings"] = other.settings
        if "sky" in other._root.keys:
            self._root.keys.setdefault("sky", other._root.keys["sky"])
        self.shapes |= other.shapes
        self._numbered |= other._numbered
        for item in (item for items in other._root.parts.values() for item in items):
            if item.kind == "keyframe" and item.name in self._named["keyframe"]:
                for part in (part for parts in item.parts.values() for part in parts):
                    self._adopt(self._find("keyframe", item.name), part)
            else:
                self._adopt(self._root, item)

    def _forget(self, holder: object, key: str, name: str | None) -> None:
        """What names a material or a texture outlasts it."""
        if isinstance(holder, _Item) and holder.kind != "assembly":
            holder = [holder.keys, *(part for parts in holder.parts.values() for part in parts)]
        if isinstance(holder, dict) and isinstance(holder.get(key), str) and holder[key] == name:
            del holder[key]
        inner = holder.values() if isinstance(holder, dict) else holder if isinstance(holder, list) else ()
        for own in inner:
            self._forget(own, key, name)

    def _adopt(self, owner: _Item, item: _Item) -> None:
        item.owner = owner
        owner.parts.setdefault(item.kind, {})[item] = None
        self._orders.pop(item.kind, None)
        self._list_name(item)
        self._list_references(item)
        for part in [part for parts in item.parts.values() for part in parts]:
            self._adopt(item, part)

    def _spare_name(self, kind: str) -> str:
        taken = self._named[kind]
        number = next(own for own in count(max(len(taken), self._spare_numbers[kind])) if f"{kind}{own}" not in taken)
        self._spare_numbers[kind] = number
        return f"{kind}{number}"

    def _in_order(self, kind: str) -> list[_Item]:
        """As the file numbers them."""
        if kind not in self._orders:
            owners = [self._root, *self._root.parts.get("body", ())] if kind == "collider" else [self._root]
            self._orders[kind] = [item for owner in owners for item in owner.parts.get(kind, ())]
        return self._orders[kind]

    def _find(self, kind: str, name: str | SupportsIndex) -> _Item:
        if not isinstance(name, str):
            items = self._in_order(kind)
            return items[as_index(kind, name, len(items))]
        if name not in self._named[kind]:
            raise KeyError(f"there is no {kind} {name!r}; {hint(name, self._named[kind])}")
        # Colliders may share a name, which means the first. Other twins are a mistake, and most likely the last is.
        twins = self._named[kind][name]
        return next(iter(twins) if kind == "collider" else reversed(twins))

    def _insert(self, owner: _Item, kind: str, keys: Table) -> _Item:
        item = _Item(kind, owner)
        self._revise(item, (), keys)
        owner.parts.setdefault(kind, {})[item] = None
        self._orders.pop(kind, None)
        return item

    def _revise(self, item: _Item, keys: Collection[str], changes: Table) -> None:
        """Takes out some keys, and then puts in the changes."""
        parts = _parts(item.kind, changes)
        renames = changes.get("name", None if "name" in keys else item.name) != item.name
        if renames:
            self._unlist_name(item)
        self._unlist_references(item)
        for key in keys:
            item.keys.pop(key, None)
            for part in list(item.parts.get(key, ())):
                self._discard(part)
            item.parts.pop(key, None)
        item.keys |= {key: value for key, value in changes.items() if key not in parts}
        if renames:
            self._list_name(item)
        self._list_references(item)
        for kind, tables in parts.items():
            item.parts.setdefault(kind, {})
            for table in tables:
                self._insert(item, kind, table)

    def _prefixes(self, item: _Item) -> list[str]:
        words = (item.name or "").split("/") if item.kind != "keyframe" and item.owner is self._root else []
        return ["/".join(words[:length]) for length in range(1, len(words))]

    def _list_name(self, item: _Item) -> None:
        if item.name is not None:
            self._named[item.kind].setdefault(item.name, {})[item] = None
            for prefix in self._prefixes(item):
                self._within[prefix][item] = None
                self._assemblies[prefix] += item.kind in _MEMBERS

    def _unlist_name(self, item: _Item) -> None:
        if item.name is not None:
            twins = self._named[item.kind][item.name]
            del twins[item]
            if not twins:
                del self._named[item.kind][item.name]
            for prefix in self._prefixes(item):
                del self._within[prefix][item]
                self._assemblies[prefix] -= item.kind in _MEMBERS

    def _list_references(self, item: _Item) -> None:
        for kind, holder, place in item.references():
            if (target := _target(kind, holder[place])) is not None:
                self._users[target][item] = None
            elif type(holder[place]) is int:
                self._numbering.add(item)

    def _unlist_references(self, item: _Item) -> None:
        self._numbering.discard(item)
        for kind, holder, place in item.references():
            if (target := _target(kind, holder[place])) in self._users:
                self._users[target].pop(item, None)

    def _look_up_numbers(self) -> None:
        """Ties each number to the item that it stands for now, before an edit shifts the numbers."""
        for item in self._numbering:
            for kind, holder, place in item.references():
                if type(holder[place]) is int:
                    order = self._in_order(kind)
                    if 0 <= holder[place] < len(order):
                        holder[place] = order[holder[place]]
                        self._users[holder[place]][item] = None
        self._numbered |= self._numbering
        self._numbering = set()

    def _discard(self, item: _Item) -> None:
        """Takes it out with its parts, and leaves what refers to them."""
        for part in [part for parts in item.parts.values() for part in parts]:
            self._discard(part)
        self._unlist_name(item)
        self._unlist_references(item)
        self._numbered.discard(item)
        if item.owner is not None:
            del item.owner.parts[item.kind][item]
            self._orders.pop(item.kind, None)
            item.owner = None

    def _remove(self, item: _Item) -> None:
        for collider in list(item.parts.get("collider", ())):
            self._remove(collider)
        gone: list[_Target] = [item]
        if item.name is not None:
            twins = self._named[item.kind][item.name]
            if len(twins) == 1 or (item.kind == "collider" and next(iter(twins)) is item):
                gone.append((item.kind, item.name))
        self._discard(item)
        for user in [user for target in gone for user in self._users.pop(target, ())]:
            owner = user.owner
            if owner is None:
                continue
            if user.kind == "particles" and item.kind == "body":
                self._revise(user, ["emitter"], {})
                continue
            self._remove(user)
            fewest = 2 if owner.kind == "exclusion" and not owner.keys.get("world") else 1
            if user.kind in _LISTS:
                side = [key for key in _LISTS if key.startswith("against") == user.kind.startswith("against")]
                if sum(len(owner.parts.get(key, ())) for key in side) < fewest:
                    self._remove(owner)
                elif not owner.parts[user.kind]:
                    del owner.parts[user.kind]
