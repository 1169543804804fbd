"""This machine's adapters, and the choice among them."""

import ctypes
import os
import sys
import warnings
from dataclasses import dataclass, field

from . import _native
from ._arrays import as_count

# Whoever has set one of these has chosen the adapter.
_CHOICES = ("WGPU_ADAPTER_NAME", "VK_DRIVER_FILES", "VK_ICD_FILENAMES")


@dataclass(frozen=True)
class Adapter:
    """A GPU, or a software driver."""

    name: str
    kind: str
    """`"discrete"`, `"integrated"`, `"virtual"`, `"software"` or `"other"`."""
    backend: str
    driver: str
    pci_address: str = field(default="", compare=False)
    """Such as `"0000:01:00.0"`, where the driver gives one. Two adapters that differ only in this are equal."""


class SoftwareAdapterWarning(RuntimeWarning):
    """No GPU can be used, so a simulation runs on the CPU."""


def adapters() -> list[Adapter]:
    """This machine's adapters, best first. `Simulation` takes an index among them."""
    return [Adapter(**fields) for fields in _native.adapters()]


def cuda_addresses() -> list[str]:
    """The PCI address of each GPU that CUDA shows this process, in CUDA's order."""
    try:
        cuda = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return []
    count, device, address = ctypes.c_int(), ctypes.c_int(), ctypes.create_string_buffer(32)
    if cuda.cuInit(0) or cuda.cuDeviceGetCount(ctypes.byref(count)):
        return []
    found = []
    for number in range(count.value):
        if not (cuda.cuDeviceGet(ctypes.byref(device), number) or cuda.cuDeviceGetPCIBusId(address, 32, device)):
            found.append(address.value.decode())
    return found


def _numbers(address: str) -> list[int]:
    """Drivers differ in the case and the width of an address's digits."""
    return [int(part, 16) for part in address.replace(".", ":").split(":") if part]


def at_address(address: str, among: list[Adapter]) -> int:
    """The index of the best adapter for the GPU at a PCI address."""
    for index, adapter in enumerate(among):
        if _numbers(adapter.pci_address) == _numbers(address):
            return index
    listed = "; ".join(f"{adapter.name} at {adapter.pci_address or 'no address'}" for adapter in among)
    raise _native.DeviceError(f"the GPU at {address} has no adapter, and needs its Vulkan driver; there are: {listed}")


def chosen(adapter: int | None) -> int:
    """The index of the adapter that was asked for, or else of the best, with a warning if that is not a GPU."""
    if adapter is not None:
        return as_count("adapter", adapter)
    name = _native.software_adapter()
    if name is not None and (gpus := cuda_addresses()):
        cause = f"CUDA has a GPU at {gpus[0]}, but Vulkan does not"
        advice = "A container needs NVIDIA_DRIVER_CAPABILITIES=all. To accept the CPU, pass adapter=0"
    elif name is not None and not any(variable in os.environ for variable in _CHOICES):
        cause, advice = "No GPU was found", "To accept that, pass adapter=0 or set WGPU_ADAPTER_NAME"
    else:
        return 0
    message = f"{cause}, so Tumble runs on the CPU, on {name}. {advice}"
    warnings.warn(message, SoftwareAdapterWarning, stacklevel=3)
    return 0
