"""Adding to a running simulation, and removing from it. Keywords are the keys of the scene file."""

from typing import Literal, SupportsIndex, TypeAlias, Unpack, get_args

from ._arguments import as_word
from ._arrays import as_index
from ._batch import Batch, Envs, Mask
from ._keys import BodyKeys, ColliderKeys, JointKeys
from ._names import Picked
from ._tables import table
from ._target import Target

Removable: TypeAlias = Literal["body", "collider", "joint", "particles", "particle_system"]


class Editing(Batch):
    def add_body(
        self, name: str | None = None, *, envs: Envs = None, mask: Mask = None, **keys: Unpack[BodyKeys]
    ) -> str:
        """Adds a body with the keys of docs/scene-file.md. In its group's other environments, it is switched off.

        Returns its name. It may take the place of a removed body, so look indices up again.
        """
        return self._add("body", self._in_one_group(envs, mask), None, {"name": name, **keys})

    def add_collider(
        self,
        shape: str,
        *,
        body: str | SupportsIndex | None = None,
        envs: Envs = None,
        mask: Mask = None,
        **keys: Unpack[ColliderKeys],
    ) -> str:
        """Adds a collider to a body, or to the world."""
        target = self._in_one_group(envs, mask)
        parent = None if body is None else Picked([target.layout.names["body"]._one(body)], ())
        return self._add("collider", target, parent, {"shape": shape, **keys})

    def add_joint(
        self, kind: str, name: str | None = None, *, envs: Envs = None, mask: Mask = None, **keys: Unpack[JointKeys]
    ) -> str:
        """A free-form joint takes what it leaves unset from where its bodies are now, in each environment."""
        return self._add("joint", self._in_one_group(envs, mask), None, {"kind": kind, "name": name, **keys})

    def add_particle_system(self, name: str | None = None, *, group: int = 0, **keys: object) -> str:
        """Adds a `[[particle_system]]` to a group."""
        return self._add("particle_system", self._whole(group), None, {"name": name, **keys})

    def add_particles(self, name: str | None = None, *, envs: Envs = None, mask: Mask = None, **keys: object) -> str:
        """Adds a set with the keys of `[[particles]]`. In its group's other environments, its particles are off."""
        return self._add("particles", self._in_one_group(envs, mask), None, {"name": name, **keys})

    def replace_joint(
        self,
        joint: str | SupportsIndex,
        kind: str,
        *,
        name: str | None = None,
        group: int = 0,
        **keys: Unpack[JointKeys],
    ) -> None:
        """Describes a joint anew. It keeps its name unless it is given one."""
        target = self._whole(group)
        description = {"joint": [table({"kind": kind, "name": name, **keys})]}
        self._sim.replace_joint(target.at(), target.layout.names["joint"]._one(joint), description)
        self._relearn()

    def remove(self, kind: Removable, item: str | SupportsIndex, *, group: int = 0) -> None:
        """Removes an item, and what depends on it, from all of a group's environments. Later items move up."""
        as_word("kind", kind, get_args(Removable))
        target = self._whole(group)
        self._sim.remove(kind, target.at(), target.layout.names[kind]._one(item))
        self._relearn()

    def _in_one_group(self, envs: Envs, mask: Mask) -> Target:
        target = self._target(envs, mask)
        if target.parts:
            one, other = (part.group for part in target.parts[:2])
            raise ValueError(
                f"an item is added to one scene, but the environments are of groups {one} and {other}; "
                f"take one at a time, as with envs=sim.groups[{one}].envs"
            )
        return target

    def _whole(self, group: int) -> Target:
        return self._target(self._ranges[as_index("group", group, len(self._ranges))])

    def _add(self, kind: str, target: Target, parent: Picked | None, keys: dict[str, object]) -> str:
        place = self._sim.add(kind, target.at(parent), {kind: [table(keys)]})
        self._relearn()
        return self._layouts[target.group].names[kind][place]
