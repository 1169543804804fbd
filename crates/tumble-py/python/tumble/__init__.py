"""Batched physics for robots, rigid bodies and fluids, on any GPU or on a software Vulkan driver.

    scene = tumble.load("ant.xml")
    sim = tumble.Simulation(scene, num_envs=1024)
    sim.step(actions, steps=5)
    state = sim.read()

Importing it registers the environments of `tumble.envs` with Gymnasium.
"""

from . import _native, envs, read
from ._adapters import Adapter, SoftwareAdapterWarning, adapters
from ._batch import Group
from ._camera import Camera
from ._draws import Draw
from ._kinematics import IkSolution
from ._loading import load, loads
from ._names import Names
from ._native import DeviceError
from ._probing import Overlaps, RayHits, Rays
from ._readout import Readings, Readout
from ._results import (
    Accelerations,
    Bounds,
    Contacts,
    Events,
    ImuReadings,
    MassProperties,
    MergedGroups,
    Particles,
    Wrenches,
)
from ._rotations import rotate, unrotate
from ._scene import LoadWarning, Scene
from ._simulation import Simulation
from ._snapshot import Snapshot
from ._state import BodyState, JointState, State
from ._terrain import Terrain
from ._view import View, view

__version__ = _native.VERSION

__all__ = [
    "Accelerations",
    "Adapter",
    "BodyState",
    "Bounds",
    "Camera",
    "Contacts",
    "DeviceError",
    "Draw",
    "Events",
    "Group",
    "IkSolution",
    "ImuReadings",
    "JointState",
    "LoadWarning",
    "MassProperties",
    "MergedGroups",
    "Names",
    "Overlaps",
    "Particles",
    "RayHits",
    "Rays",
    "Readings",
    "Readout",
    "Scene",
    "Simulation",
    "Snapshot",
    "State",
    "Terrain",
    "View",
    "Wrenches",
    "SoftwareAdapterWarning",
    "adapters",
    "envs",
    "load",
    "loads",
    "read",
    "rotate",
    "unrotate",
    "view",
]
