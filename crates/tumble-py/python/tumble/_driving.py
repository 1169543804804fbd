"""Writing to a simulation. Calls are queued in order, and one that is refused changes nothing."""

from dataclasses import replace
from typing import SupportsIndex, Unpack

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Floats, as_count, as_floats, side_by_side
from ._batch import Envs, Mask
from ._draws import Draw, Values, center_of, joined, one_by_one
from ._keywords import lists_keywords
from ._layout import SomeParticles
from ._names import Items, Picked
from ._observing import Observing
from ._rotations import normalized, rotate
from ._target import Arrays, Target
from ._values import CONTROLS, PARAMETERS, STATES, Controls, Parameters, States
from ._writing import Writes, described


class Driving(Observing):
    @lists_keywords(described(CONTROLS))
    def set_controls(
        self,
        *,
        bodies: Items = None,
        joints: Items = None,
        effectors: Items = None,
        particles: SomeParticles = None,
        envs: Envs = None,
        mask: Mask = None,
        **values: Unpack[Controls],
    ) -> None:
        """Sets actions, forces, motors' commands and end effectors' targets, which act until they are changed or reset.

        An `effector_pose` is a position and a quaternion in the world. An `effector_action` is a displacement and a
        rotation vector in world axes, from where the effector's site is now.
        """
        items = {"bodies": bodies, "joints": joints, "effectors": effectors, "particles": particles}
        writes = Writes(self._target(envs, mask), **items)
        writes.add_all(values, CONTROLS)
        writes.make(self._sim)

    @lists_keywords(described(PARAMETERS))
    def set_parameters(
        self,
        *,
        bodies: Items = None,
        colliders: Items = None,
        contact_pairs: Items = None,
        joints: Items = None,
        particle_systems: Items = None,
        particles: Items = None,
        materials: Items = None,
        lights: Items = None,
        cameras: Items = None,
        envs: Envs = None,
        mask: Mask = None,
        **values: Unpack[Parameters],
    ) -> None:
        """Randomises. Each value is for the chosen items of its own kind, or else for all, and outlasts resets."""
        items = {"bodies": bodies, "colliders": colliders, "joints": joints, "particles": particles}
        items |= {"contact_pairs": contact_pairs, "particle_systems": particle_systems}
        items |= {"materials": materials, "lights": lights, "cameras": cameras}
        writes = Writes(self._target(envs, mask), **items)
        writes.add_all(values, PARAMETERS)
        writes.make(self._sim)

    @lists_keywords(described(STATES))
    def set_state(
        self,
        *,
        bodies: Items = None,
        joints: Items = None,
        particles: SomeParticles = None,
        envs: Envs = None,
        mask: Mask = None,
        **values: Unpack[States],
    ) -> None:
        """Moves things at once. With no choice of bodies, links are skipped: they follow their base and joints.

        `qpos` and `qvel` are whole rows in MuJoCo's convention. A `Draw`'s noise on a body's spin is in world axes.
        """
        writes = Writes(self._target(envs, mask), bodies=bodies, joints=joints, particles=particles)
        rest = writes.given(values, STATES)
        qpos, qvel = rest.pop("qpos", None), rest.pop("qvel", None)
        if qpos is not None or qvel is not None:
            self._add_coordinates(writes, qpos, qvel)
        rotation = rest.pop("rotation", None)
        if rotation is not None:
            picked = writes.pick("body")
            writes.check_reach("rotation", rotation, "body", picked)
            position = rest.pop("position") if "position" in rest else self._now(writes.target, picked, "position")
            pose = writes.fit("position", position, picked, (3,)), writes.fit("rotation", rotation, picked, (4,))
            writes.put("set_pose", picked, joined(*pose))
        writes.add_all(rest, STATES)
        writes.make(self._sim)

    def _now(self, target: Target, bodies: Picked, field: str) -> Floats:
        def ask(part: Target) -> Arrays:
            array = getattr(self._read(part).body(bodies.places_in(part.group)), field)
            return {field: array.reshape(len(array), *bodies.shape, array.shape[-1])}

        return target.gathered(ask)[field]

    def _add_coordinates(self, writes: Writes, qpos: object, qvel: object) -> None:
        envs, coordinates = writes.target.envs, writes.target.layout.coordinates
        bodies, axes = (Picked(places.tolist(), places.shape) for places in (coordinates.bodies, coordinates.axes))

        def rows(name: str, value: object, width: int) -> Values:
            fitted = envs.fit_draw(name, value, (), (width,))
            center = np.broadcast_to(center_of(fitted), (len(envs.indices), width))
            return replace(fitted, center=center) if isinstance(fitted, Draw) else center

        pose: list[Values] = []
        if qpos is not None:
            *pose, positions = coordinates.split_qpos(rows("qpos", qpos, coordinates.nq))
        if qvel is None:
            writes.put("set_joint_position", axes, positions)
            writes.put("set_pose", bodies, joined(*pose))
            return
        velocity, spin, velocities = coordinates.split_qvel(rows("qvel", qvel, coordinates.nv))
        if pose:
            writes.put("set_joint_state", axes, joined(one_by_one(positions), one_by_one(velocities)))
        else:
            writes.put("set_joint_velocity", axes, velocities)
        if center_of(spin).any():
            rotation = normalized(center_of(pose[1])) if pose else self._now(writes.target, bodies, "rotation")
            turned = rotate(rotation, center_of(spin))
            spin = replace(spin, center=turned) if isinstance(spin, Draw) else turned
        if pose:
            writes.put("set_state", bodies, joined(*pose, velocity, spin))
        else:
            writes.put("set_linear_velocity", bodies, velocity)
            writes.put("set_angular_velocity", bodies, spin)

    def apply_impulse(
        self,
        bodies: Items,
        impulse: ArrayLike | Draw | None = None,
        *,
        point: ArrayLike | None = None,
        angular: ArrayLike | Draw | None = None,
        envs: Envs = None,
        mask: Mask = None,
    ) -> None:
        """Changes velocities at once. The impulse acts at a point of the world, or else at the centre of mass."""
        writes = Writes(self._target(envs, mask), bodies=bodies)
        if point is not None:
            _add_at_point(writes, "apply_impulse_at_point", "impulse", impulse, point)
        elif impulse is not None or angular is None:
            writes.add("apply_impulse", "impulse", impulse)
        if angular is not None:
            writes.add("apply_angular_impulse", "angular", angular)
        writes.make(self._sim)

    def jump(self, characters: Items, speed: ArrayLike | Draw, *, envs: Envs = None, mask: Mask = None) -> None:
        """Has characters leave their ground at an upward speed in the next step, if they have a ground then."""
        writes = Writes(self._target(envs, mask), bodies=characters)
        writes.add("jump", "speed", speed)
        writes.make(self._sim)

    def add_force_at_point(
        self, bodies: Items, force: ArrayLike, point: ArrayLike, *, envs: Envs = None, mask: Mask = None
    ) -> None:
        """Adds a force, and its torque about where the centre of mass is now, to those of `set_controls`."""
        writes = Writes(self._target(envs, mask), bodies=bodies)
        _add_at_point(writes, "add_force_at_point", "force", force, point)
        writes.make(self._sim)

    def set_next_pose(
        self,
        bodies: Items,
        position: ArrayLike,
        rotation: ArrayLike,
        *,
        steps: int = 1,
        envs: Envs = None,
        mask: Mask = None,
    ) -> None:
        """Has kinematic bodies get there in so many steps, carrying and pushing what they touch, and stop."""
        target = self._target(envs, mask)
        picked, fit = target.pick("body", bodies), target.envs.fit
        poses = side_by_side(
            fit("position", position, picked.shape, (3,)), fit("rotation", rotation, picked.shape, (4,))
        )
        count = as_count("steps", steps, 1)

        def call(part: Target) -> None:
            self._sim.set_next_pose(part.at(picked), target.share(part, poses, len(picked.shape) + 1).flatten(), count)

        self._change(target, call)

    def emit_particles(
        self,
        particles: str | SupportsIndex,
        positions: ArrayLike,
        velocities: ArrayLike = 0,
        *,
        lifetime: ArrayLike = np.inf,
        envs: Envs = None,
        mask: Mask = None,
    ) -> None:
        """Makes particles of a set at `[point, xyz]` or `[environment, point, xyz]`, from the first that are off.

        A lifetime of 0 skips a point. Where too few are off, `State.out_of_particles` says so.
        """
        target, shape = self._target(envs, mask), as_floats("positions", positions).shape
        points, fit = shape[-2:-1] or (1,), target.envs.fit
        emissions = side_by_side(
            fit("positions", positions, points, (3,)),
            fit("velocities", velocities, points, (3,)),
            fit("lifetime", lifetime, points, ())[..., None],
        )
        sets = target.each(lambda part: Picked([part.layout.names["particles"]._one(particles)], ()))

        def call(part: Target) -> None:
            self._sim.emit_particles(part.at(sets[part.group]), points[0], target.share(part, emissions, 2).flatten())

        if emissions.size:
            self._change(target, call)

    def pin_particles(
        self,
        particles: SomeParticles = None,
        body: str | SupportsIndex | None = None,
        *,
        where: ArrayLike = True,
        envs: Envs = None,
        mask: Mask = None,
    ) -> None:
        """Has particles of cloth or a soft body keep the place at which they are now, on a body or in the world.

        `where` may differ by environment and particle. Where it is false, this holder lets go.
        """
        target = self._target(envs, mask)
        picked = target.pick_particles(particles)
        holders = target.each(lambda part: None if body is None else part.layout.names["body"]._one(body))
        flags = target.envs.fit("where", where, picked.shape, ())

        def call(part: Target) -> None:
            own = target.share(part, flags, len(picked.shape)).flatten()
            self._sim.pin_particles(part.at(picked), holders[part.group], own)

        if flags.size:
            self._change(target, call)

    def release_particles(self, particles: SomeParticles = None, *, envs: Envs = None, mask: Mask = None) -> None:
        """Frees particles from whatever holds them, until a reset."""
        target = self._target(envs, mask)
        picked = target.pick_particles(particles)
        self._change(target, lambda part: self._sim.release_particles(part.at(picked)))

    def wake(self, bodies: Items = None, *, envs: Envs = None, mask: Mask = None) -> None:
        """Wakes bodies that sleep."""
        target = self._target(envs, mask)
        picked = target.pick("body", bodies)
        self._change(target, lambda part: self._sim.wake(part.at(picked)))

    def put_to_sleep(self, bodies: Items = None, *, envs: Envs = None, mask: Mask = None) -> None:
        """Stops dynamic bodies and puts them to sleep, whatever their rules. They wake as any sleeper does."""
        target = self._target(envs, mask)
        picked = target.pick("body", bodies)
        self._change(target, lambda part: self._sim.put_to_sleep(part.at(picked)))

    def recompute_mass(self, bodies: Items = None, *, envs: Envs = None, mask: Mask = None) -> None:
        """Derives mass, centre of mass and inertia from the colliders again, in place of any that were given."""
        target = self._target(envs, mask)
        picked = target.pick("body", bodies)
        self._change(target, lambda part: self._sim.recompute_mass(part.at(picked)))


def _add_at_point(writes: Writes, call: str, name: str, vector: object, point: object) -> None:
    picked = writes.pick("body")
    writes.check_reach(name, vector, "body", picked)
    both = writes.fit(name, vector, picked, (3,)), writes.fit("point", point, picked, (3,))
    writes.put(call, picked, joined(*both))
