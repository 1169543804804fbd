"""Kinematics and dynamics, in the order of MuJoCo's `qvel`. They follow each environment's own parameters."""

from dataclasses import dataclass
from typing import SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import read
from ._arguments import as_number, lasting, unless_none
from ._arrays import Flags, Floats, as_count, side_by_side
from ._batch import Envs, Mask
from ._libraries import exported
from ._names import Items
from ._observing import Observing
from ._readout import Readout
from ._shared import check_alike
from ._target import Arrays, Target

_One: TypeAlias = str | SupportsIndex | None


@dataclass(frozen=True, eq=False)
class IkSolution:
    """What `Simulation.solve_ik` has found, as arrays `[environment, ...]`."""

    axes: tuple[str, ...]
    """Those that were solved for. The setters take them as `joints`."""
    joint_positions: Floats
    """For each of `axes`. Where it has not converged, they are the nearest that it found."""
    converged: Flags
    position_error: Floats
    rotation_error: Floats


class Kinematics(Observing):
    @exported
    def jacobian(self, site: _One = None, *, body: _One = None, envs: Envs = None, mask: Mask = None) -> Floats:
        """`[environment, 6, nv]`: from `qvel` to the velocity and then the spin of a site or a body, in world axes."""
        return self._gather_one("jacobian", read.jacobian(site, body=body), envs, mask)

    @exported
    def mass_matrix(self, *, envs: Envs = None, mask: Mask = None) -> Floats:
        """`[environment, nv, nv]`, with the joints' armatures."""
        return self._gather_one("mass_matrix", read.mass_matrix(), envs, mask)

    @exported
    def bias_forces(self, *, envs: Envs = None, mask: Mask = None) -> Floats:
        """`[environment, nv]`: MuJoCo's `qfrc_bias`, which balances gravity and the Coriolis and centrifugal forces."""
        return self._gather_one("bias_forces", read.bias_forces(), envs, mask)

    def _gather_one(self, name: str, reading: read.Reading, envs: Envs, mask: Mask) -> Floats:
        target = self._target(envs, mask)
        return Readout(self, {name: reading}, target)._gather(target, np.zeros((), np.uint64))[name]

    @exported
    def solve_ik(
        self,
        site: _One = None,
        position: ArrayLike | None = None,
        rotation: ArrayLike | None = None,
        *,
        body: _One = None,
        joints: Items = None,
        tolerance: float | None = None,
        angle_tolerance: float = 1e-3,
        attempts: int = 16,
        envs: Envs = None,
        mask: Mask = None,
    ) -> IkSolution:
        """Finds joint positions, within their limits, that take a site or a body to a pose in the world. Nothing moves.

        Without a `rotation` (x, y, z, w), only the position counts. By default all the joints that lead to it may move,
        and the `tolerance` is 0.1 mm. The first attempt starts from where the joints are, and the others from random
        positions, so their solutions may be far away. Couplings and collisions are not considered.
        """
        target = self._target(envs, mask)
        if position is None:
            raise TypeError("solve_ik needs a position")
        problem = {
            "turns": rotation is not None,
            "tolerance": unless_none(as_number, "tolerance", tolerance),
            "angle_tolerance": as_number("angle_tolerance", angle_tolerance),
            "attempts": as_count("attempts", attempts, 1),
        }
        parts = [target.envs.fit("position", position, (), (3,))]
        parts += [] if rotation is None else [target.envs.fit("rotation", rotation, (), (4,))]
        goals, joints = side_by_side(*parts), lasting(joints)
        solved: dict[int, tuple[str, ...]] = {}

        def ask(part: Target) -> Arrays:
            chosen = None if joints is None else part.layout.names["joint"].indices(joints)
            if chosen == []:
                raise ValueError("joints is empty; leave it out for all that lead to the site")
            own = problem | {"frame": part.layout.one_frame(site, body), "joints": chosen}
            axes, data = self._sim.solve_ik(part.at(), own, target.share(part, goals, 1).flatten())
            solved[part.group] = tuple(part.layout.names["axis"][at] for at in axes)
            return {"rows": np.frombuffer(data, np.float32).reshape(-1, len(axes) + 3)}

        answers = target.each(ask)
        check_alike("the axes to solve for", solved)
        rows, axes = target.stacked(answers)["rows"], next(iter(solved.values()))
        return IkSolution(axes, rows[:, :-3], rows[:, -3] != 0, rows[:, -2], rows[:, -1])

    def release_effectors(self, effectors: Items = None, *, envs: Envs = None, mask: Mask = None) -> None:
        """Takes end effectors' targets away, so that their motors follow their own commands again."""
        target = self._target(envs, mask)
        picked = target.pick("effector", effectors)
        self._change(target, lambda part: self._sim.release_effectors(part.at(picked)))
