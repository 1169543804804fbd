"""Quaternions as x, y, z, w, in arrays of any shape."""

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Floats, as_floats

_CONJUGATE = np.array([-1, -1, -1, 1], np.float32)
_NEXT, _LAST = np.array([[1, 2, 0], [2, 0, 1]])


def cross(first: Floats, second: Floats) -> Floats:
    """Several times as quick as `np.cross` on short arrays."""
    ahead, behind = first.take(_NEXT, -1) * second.take(_LAST, -1), first.take(_LAST, -1) * second.take(_NEXT, -1)
    return np.asarray(ahead - behind)


def rotate(rotations: ArrayLike, vectors: ArrayLike) -> Floats:
    """Turns vectors by unit quaternions: from a body's axes to the world's. They broadcast."""
    turns, given = as_floats("rotations", rotations), as_floats("vectors", vectors)
    if turns.shape[-1:] != (4,) or given.shape[-1:] != (3,):
        raise ValueError(f"the shapes are {turns.shape} and {given.shape}; they must be (..., 4) and (..., 3)")
    twice = 2 * cross(turns[..., :3], given)
    return np.asarray(given + turns[..., 3:] * twice + cross(turns[..., :3], twice), np.float32)


def unrotate(rotations: ArrayLike, vectors: ArrayLike) -> Floats:
    """The reverse of `rotate`: from the world's axes to a body's."""
    turns = as_floats("rotations", rotations)
    return rotate(turns * _CONJUGATE if turns.shape[-1:] == (4,) else turns, vectors)


def normalized(rotations: Floats) -> Floats:
    """One of zero length stays so, to be refused by name."""
    lengths = np.linalg.norm(rotations, axis=-1, keepdims=True)
    return np.asarray(rotations / np.where((lengths > 0) & np.isfinite(lengths), lengths, 1), np.float32)


def from_rotation_vectors(vectors: Floats) -> Floats:
    half = 0.5 * np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.concatenate([0.5 * np.sinc(half / np.pi) * vectors, np.cos(half)], axis=-1, dtype=np.float32)


def to_rotation_vectors(rotations: Floats) -> Floats:
    """The shorter way round, for quaternions of any length."""
    sine, cosine = np.linalg.norm(rotations[..., :3], axis=-1, keepdims=True), rotations[..., 3:]
    angle = np.copysign(2 * np.arctan2(sine, np.abs(cosine)), cosine)
    return np.asarray(rotations[..., :3] * angle / np.where(sine > 0, sine, 1), np.float32)


def compose(second: Floats, first: Floats) -> Floats:
    """One turn and then another. They broadcast."""
    a, b = np.broadcast_arrays(second, first)
    vector = a[..., 3:] * b[..., :3] + b[..., 3:] * a[..., :3] + cross(a[..., :3], b[..., :3])
    return np.concatenate([vector, a[..., 3:] * b[..., 3:] - (a[..., :3] * b[..., :3]).sum(-1, keepdims=True)], axis=-1)
