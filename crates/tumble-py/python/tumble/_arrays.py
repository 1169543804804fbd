"""From whatever the caller has to NumPy, with errors that state the expected shape."""

import operator
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float32]
Flags: TypeAlias = NDArray[np.bool_]
Integers: TypeAlias = NDArray[np.int64]
Shape: TypeAlias = tuple[int, ...]


_DLPACK_HOST = 1


def _on_host(name: str, value: Any) -> object:
    """Another library's array in a form that NumPy takes."""
    if hasattr(value, "detach") and hasattr(value, "cpu"):
        # NumPy has no bfloat16, and torch exports nothing that needs gradients.
        return (value.detach().float() if value.is_floating_point() else value).cpu()
    try:
        if value.__dlpack_device__()[0] != _DLPACK_HOST:
            return np.from_dlpack(value, device="cpu", copy=True)
        if not hasattr(value, "__array__"):
            return np.from_dlpack(value)
    except (BufferError, RuntimeError, TypeError, ValueError) as cause:
        if not hasattr(value, "__array__"):
            raise TypeError(f"{name} cannot be copied to the host by DLPack: {cause}") from None
    array = np.asarray(value)
    # The types that JAX adds to NumPy, such as bfloat16, count as raw bytes there.
    return array.astype(np.float32) if array.dtype.kind == "V" else array


def as_array(name: str, value: object) -> NDArray[Any]:
    if isinstance(value, np.ndarray):
        return np.asarray(value)
    if hasattr(value, "__dlpack__"):
        value = _on_host(name, value)
    try:
        return np.asarray(value)
    except ValueError as cause:
        raise ValueError(f"{name} is not an array: {cause}") from None


def _contents(value: object, array: NDArray[Any]) -> str:
    if array.dtype.kind == "O" and not array.ndim:
        return "None" if value is None else f"a {type(value).__name__}"
    return "text" if array.dtype.kind in "US" else array.dtype.name


def as_floats(name: str, value: object) -> Floats:
    array = as_array(name, value)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold real numbers, not {_contents(value, array)}")
    if array.dtype == np.float32:
        return array
    # What overflows is refused by name, as an infinity.
    with np.errstate(over="ignore"):
        return array.astype(np.float32)


def shaped(name: str, value: ArrayLike, shape: Shape) -> Floats:
    array = as_floats(name, value)
    if array.shape != shape:
        raise ValueError(f"{name} has shape {array.shape}; it must be {shape}")
    return array


def as_mask(name: str, value: object, count: int) -> Flags:
    mask = as_array(name, value)
    if mask.dtype != np.bool_:
        raise TypeError(f"{name} must hold bools, not {_contents(value, mask)}")
    if mask.shape != (count,):
        raise ValueError(f"{name} has shape {mask.shape}; it must be ({count},)")
    return mask


def as_count(name: str, value: SupportsIndex, least: int = 0, most: int = 2**32 - 1) -> int:
    try:
        count = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {type(value).__name__}") from None
    if not least <= count <= most:
        raise ValueError(f"{name} is {count}; it must be from {least} to {most}")
    return count


def as_indices(what: str, value: object, count: int) -> Integers:
    """One index or a list of them, with negative ones counted from the end."""
    if isinstance(value, slice):
        try:
            value = range(count)[value]
        except TypeError:
            raise TypeError(f"a slice of {what} indices must have whole numbers, not {value}") from None
    indices = as_array(what, value)
    if indices.ndim > 1 or (indices.size and indices.dtype.kind not in "iu"):
        raise TypeError(f"{what} indices must be one whole number or a flat list of them")
    outside = indices[(indices < -count) | (indices >= count)]
    if outside.size:
        raise IndexError(f"there is no {what} {outside[0]}; there are {count}")
    return np.where(indices < 0, indices.astype(np.int64) + count, indices).astype(np.int64)


def as_index(what: str, value: object, count: int) -> int:
    indices = as_indices(what, value, count)
    if indices.ndim:
        raise TypeError(f"one {what} is needed, not {value!r}")
    return int(indices)


def side_by_side(*parts: Floats) -> Floats:
    """Joins arrays along their last axis, and broadcasts the others."""
    if all(part.shape[:-1] == parts[0].shape[:-1] for part in parts):
        return np.concatenate(parts, axis=-1)
    lead = np.broadcast_shapes(*(part.shape[:-1] for part in parts))
    return np.concatenate([np.broadcast_to(part, (*lead, part.shape[-1])) for part in parts], axis=-1)


def unpack(columns: list[tuple[str, str, list[int], bytearray]]) -> dict[str, NDArray[Any]]:
    """Arrays that own the bytes of a native answer, with an entry for each result."""
    return {name: np.frombuffer(data, code).reshape(-1, *shape) for name, code, shape, data in columns}
