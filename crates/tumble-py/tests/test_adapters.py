import warnings

import pytest

import tumble
from tumble import _adapters

FOUND = [
    tumble.Adapter("A100", "discrete", "vulkan", "NVIDIA", "0000:3b:00.0"),
    tumble.Adapter("A100", "discrete", "vulkan", "NVIDIA", "0000:1a:00.0"),
    tumble.Adapter("llvmpipe", "software", "vulkan", "Mesa"),
]


@pytest.fixture
def without_a_gpu(monkeypatch):
    monkeypatch.setattr(_adapters._native, "software_adapter", lambda: "llvmpipe")
    monkeypatch.setattr(_adapters, "cuda_addresses", list)
    monkeypatch.setattr(_adapters, "_CHOICES", ("CHOSEN_ADAPTER",))


def test_a_software_adapter_is_known_as_one():
    best = tumble.adapters()[0]
    assert _adapters._native.software_adapter() == (best.name if best.kind == "software" else None)


def test_falling_back_to_software_warns_unless_it_was_chosen(without_a_gpu, monkeypatch, scene):
    with pytest.warns(tumble.SoftwareAdapterWarning, match="No GPU was found.*llvmpipe") as caught:
        tumble.Simulation(scene)
    assert caught[0].filename == __file__
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        tumble.Simulation(scene, adapter=0)
        monkeypatch.setenv("CHOSEN_ADAPTER", "llvmpipe")
        tumble.Simulation(scene)
    monkeypatch.setattr(_adapters, "cuda_addresses", lambda: ["0000:1A:00.0"])
    with pytest.warns(tumble.SoftwareAdapterWarning, match="CUDA has a GPU at 0000:1A:00.0, but Vulkan does not"):
        tumble.Simulation(scene)


def test_a_gpu_is_found_by_its_address():
    assert _adapters.at_address("00000000:1A:00.0", FOUND) == 1
    assert FOUND[0] == FOUND[1]
    with pytest.raises(tumble.DeviceError, match=r"the GPU at 0000:5e:00\.0 has no adapter"):
        _adapters.at_address("0000:5e:00.0", FOUND)


@pytest.mark.extras
def test_a_shard_takes_the_gpu_that_ray_gave_it_or_else_its_turn(monkeypatch):
    from tumble import sharding

    monkeypatch.setattr(sharding, "cuda_addresses", lambda: ["0000:1A:00.0"])
    assert [sharding._adapter_for(turn, FOUND, has_own_gpu=True) for turn in range(3)] == [1, 1, 1]
    assert [sharding._adapter_for(turn, FOUND, has_own_gpu=False) for turn in range(3)] == [0, 1, 0]
