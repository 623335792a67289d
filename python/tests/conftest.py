from types import SimpleNamespace

import pytest

import origami


@pytest.fixture(autouse=True)
def _ignore_default_profile(monkeypatch):
    monkeypatch.delenv("ORIGAMI_PROFILE", raising=False)


@pytest.fixture
def gpu():
    return origami.gpus.mi300x


@pytest.fixture
def problem():
    return origami.problem_t(size=(2048, 3072, 1024), a_dtype="bf16", a_transpose="T")


@pytest.fixture
def configs():
    extents = (32, 64, 128, 256)
    tiles = [(m, n, k) for m in extents for n in extents for k in (32, 64)]
    return [origami.config_t(mt=tile, index=index) for index, tile in enumerate(tiles)]


@pytest.fixture
def install_gpu(monkeypatch):
    """Makes the device query return a named GPU. Returns the list of the device indices that are queried."""

    def install(name):
        queried_devices = []

        def query_device(device):
            queried_devices.append(device)
            return origami.find_gpu(name)

        monkeypatch.setattr(origami, "get_hardware_for_device", query_device)
        return queried_devices

    return install


@pytest.fixture
def triton_config():
    """A constructor with the signature of triton.Config."""
    return lambda kwargs, num_warps=4, num_stages=2: SimpleNamespace(
        kwargs=kwargs, num_warps=num_warps, num_stages=num_stages
    )
