"""MuJoCo's `qpos` and `qvel`: quaternions have w first, and a free body's spin is in its own axes."""

from collections.abc import Sequence

import numpy as np

from ._arrays import Floats, Integers
from ._draws import Draw, Values, center_of, taken
from ._rotations import from_rotation_vectors, to_rotation_vectors, unrotate

# The entries of qpos and of qvel.
_WIDTHS = {"free": (7, 6), "ball": (4, 3), "axis": (1, 1)}
_W_LAST = np.array([1, 2, 3, 0])


class Coordinates:
    """Where each free body, ball joint and single axis is among them."""

    def __init__(self, coordinates: Sequence[tuple[str, int]], references: Sequence[float]) -> None:
        self._described = coordinates, references
        found: dict[str, list[tuple[int, int, int]]] = {kind: [] for kind in _WIDTHS}
        self.nq = self.nv = 0
        for kind, item in coordinates:
            found[kind].append((item, self.nq, self.nv))
            self.nq, self.nv = self.nq + _WIDTHS[kind][0], self.nv + _WIDTHS[kind][1]
        free, ball, single = (np.array(found[kind], np.int64).reshape(-1, 3) for kind in _WIDTHS)
        three = np.arange(3)
        self.bodies: Integers = free[:, 0]
        self._positions, self._rotations = free[:, 1:2] + three, free[:, 1:2] + 3 + _W_LAST
        self._velocities, self._spins = free[:, 2:3] + three, free[:, 2:3] + 3 + three
        self._ball_axes, self._ball_rotations = ball[:, 0:1] + three, ball[:, 1:2] + _W_LAST
        self._single_axes, self._single_positions = single[:, 0], single[:, 1]
        self._references = np.array(references, np.float32)[self._single_axes]
        self.axes: Integers = np.concatenate([self._single_axes, self._ball_axes.reshape(-1)])
        self._axis_velocities = np.concatenate([single[:, 2], (ball[:, 2:3] + three).reshape(-1)])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Coordinates) and self._described == other._described

    def qpos(self, position: Floats, rotation: Floats, joint_positions: Floats) -> Floats:
        qpos = np.empty((len(position), self.nq), np.float32)
        qpos[:, self._positions], qpos[:, self._rotations] = position[:, self.bodies], rotation[:, self.bodies]
        qpos[:, self._single_positions] = joint_positions[:, self._single_axes] + self._references
        if self._ball_axes.size:
            qpos[:, self._ball_rotations] = from_rotation_vectors(joint_positions[:, self._ball_axes])
        return qpos

    def qvel(self, rotation: Floats, velocity: Floats, spin: Floats, joint_velocities: Floats) -> Floats:
        qvel = np.empty((len(rotation), self.nv), np.float32)
        qvel[:, self._velocities] = velocity[:, self.bodies]
        qvel[:, self._spins] = unrotate(rotation[:, self.bodies], spin[:, self.bodies])
        qvel[:, self._axis_velocities] = joint_velocities[:, self.axes]
        return qvel

    def split_qpos(self, values: Values) -> tuple[Values, Values, Values]:
        """The positions and rotations of `bodies`, and the positions of `axes`."""
        qpos, columns = center_of(values), self._single_positions
        axes = qpos[:, columns] - self._references
        if self._ball_axes.size:
            if isinstance(values, Draw):
                raise TypeError("qpos cannot be a Draw in a scene with ball joints; draw joint_positions instead")
            if not qpos[:, self._ball_rotations].any(axis=-1).all():
                raise ValueError("qpos has a quaternion of zero length for a ball joint")
            turns = to_rotation_vectors(qpos[:, self._ball_rotations])
            axes = np.concatenate([axes, turns.reshape(len(qpos), self._ball_axes.size)], axis=1)
        return _part(values, self._positions), _part(values, self._rotations), taken(values, axes, columns)

    def split_qvel(self, qvel: Values) -> tuple[Values, Values, Values]:
        """The velocities and the spins in their own axes of `bodies`, and the velocities of `axes`."""
        return _part(qvel, self._velocities), _part(qvel, self._spins), _part(qvel, self._axis_velocities)

    def qpos_columns(self) -> tuple[Integers, Floats]:
        """Without ball joints: each entry's place among the `bodies`' positions, their rotations and the positions of
        `axes`, and what is added to it."""
        places = np.concatenate([self._positions.ravel(), self._rotations.ravel(), self._single_positions])
        references = np.zeros(self.nq, np.float32)
        references[self._single_positions] = self._references
        return np.argsort(places), references

    def qvel_columns(self) -> Integers:
        """Each entry's place among the `bodies`' velocities, their spins in their own axes, and those of `axes`."""
        return np.argsort(np.concatenate([self._velocities.ravel(), self._spins.ravel(), self._axis_velocities]))

    @property
    def has_balls(self) -> bool:
        return bool(self._ball_axes.size)


def _part(values: Values, columns: Integers) -> Values:
    return taken(values, center_of(values)[:, columns], columns)
