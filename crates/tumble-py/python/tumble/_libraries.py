"""Results as arrays of other libraries."""

import functools
import importlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Concatenate, Literal, ParamSpec, Protocol, TypeAlias, TypeVar, cast

import numpy as np

from ._arguments import as_word

Library: TypeAlias = Literal["numpy", "torch", "jax"]
_P = ParamSpec("_P")
_T = TypeVar("_T")


class Exporter:
    """Turns the NumPy arrays in a result into those of a library, on one of its devices."""

    def __init__(self, library: object = "numpy", device: object = None) -> None:
        self.library = as_word("arrays", library, ("numpy", "torch", "jax"))
        self._device = device
        self._convert: Callable[[Any], Any] | None = None
        if self.library == "numpy":
            if device is not None:
                raise ValueError("array_device needs arrays='torch' or arrays='jax'")
            return
        module = importlib.import_module(self.library)
        if self.library == "torch":
            place = module.device("cpu" if device is None else device)
            self._convert = lambda array: module.from_numpy(np.require(array, requirements=["W", "C"])).to(place)
        else:
            place = module.devices(device)[0] if isinstance(device, str) else device
            self._convert = lambda array: module.device_put(array, place)
        # A device that is not there fails now, and not in the first step.
        self._convert(np.zeros(1, np.float32))

    def __reduce__(self) -> tuple[object, ...]:
        return Exporter, (self.library, self._device)

    def __call__(self, value: Any) -> Any:
        if self._convert is None:
            return value
        if isinstance(value, np.ndarray):
            if value.dtype != object:
                return self._convert(value) if value.dtype.kind in "biuf" else value
            entries = np.empty(value.shape, object)
            for place, entry in np.ndenumerate(value):
                entries[place] = self(entry)
            return entries
        if type(value) is dict:
            return {key: self(entry) for key, entry in value.items()}
        if type(value) is tuple:
            return tuple(map(self, value))
        if callable(value):
            return lambda *arguments, **keywords: self(value(*arguments, **keywords))
        if type(value).__module__.startswith("tumble."):
            return (_ExportedMapping if isinstance(value, Mapping) else _Exported)(value, self)
        return value


class _Exported:
    """A result whose arrays are converted as they are asked for."""

    def __init__(self, result: Any, export: Exporter) -> None:
        self._result, self._export = result, export

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        value = self.__dict__[name] = self._export(getattr(self._result, name))
        return value

    def __dir__(self) -> list[str]:
        return dir(self._result)

    def __repr__(self) -> str:
        return f"<{type(self._result).__name__} with {self._export.library} arrays>"


class _ExportedMapping(_Exported, Mapping[str, Any]):
    def __getitem__(self, name: str) -> Any:
        return self._export(self._result[name])

    def __iter__(self) -> Iterator[str]:
        yield from self._result

    def __len__(self) -> int:
        return len(self._result)


class _Exporting(Protocol):
    _export: Exporter


_S = TypeVar("_S", bound=_Exporting)


def exported(method: Callable[Concatenate[_S, _P], _T]) -> Callable[Concatenate[_S, _P], _T]:
    """For a method whose result has arrays of the library that its object was asked for."""

    @functools.wraps(method)
    def converted(self: _S, /, *arguments: _P.args, **keywords: _P.kwargs) -> _T:
        return cast(_T, self._export(method(self, *arguments, **keywords)))

    return converted
