"""The device query, against runtimes that are built here."""

import importlib.util
import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import origami


def find_header_directories():
    """The system's HIP, and the newer one that comes with Triton: ROCm 6 changed the layout of the properties."""
    directories = [Path("/usr/include"), Path("/opt/rocm/include")]
    if triton := importlib.util.find_spec("triton"):
        directories.append(Path(triton.origin).parent / "backends/amd/include")
    return [directory for directory in directories if (directory / "hip/hip_runtime_api.h").exists()]


@pytest.fixture(scope="module", params=find_header_directories(), ids=str)
def query(request, tmp_path_factory):
    directory = tmp_path_factory.mktemp("runtimes")
    source = Path(__file__).with_name("fake_runtimes.cpp")
    flags = ["-std=c++17", "-shared", "-fPIC", f"-I{request.param}"]
    subprocess.run(["c++", *flags, source, "-o", directory / "libamdhip64.so"], check=True)
    (directory / "libcuda.so.1").symlink_to(directory / "libamdhip64.so")

    def run(device=0, before="", **settings):
        script = f"""{before}
import origami, pickle, sys
try: result = origami.get_hardware_for_device({device})
except RuntimeError as error: result = str(error)
pickle.dump(result, sys.stdout.buffer)"""
        fakes = {f"FAKE_{name.upper()}": str(value) for name, value in settings.items()}
        environment = {**os.environ, "LD_LIBRARY_PATH": str(directory), **fakes}
        return pickle.loads(subprocess.check_output([sys.executable, "-c", script], env=environment))

    return run


def test_an_instinct_is_known_by_its_name(query):
    gpu = query(target="gfx942:sramecc+:xnack-", processors=304, rocm=6)
    assert (gpu.name, gpu.arch.name, gpu.N_CU, gpu.NUM_XCD) == ("mi325x", "gfx942", 304, 8)
    assert (gpu.lds_capacity, gpu.compute_clock_ghz) == (60_000, 3)


def test_rocm_7_is_queried_for_the_xcds(query):
    assert query(target="gfx942", processors=304, rocm=7).NUM_XCD == 4


def test_a_radeon_counts_pairs_of_cus(query):
    gpu = query(target="gfx1151", processors=20, rocm=6)
    assert (gpu.N_CU, gpu.L2_capacity) == (40, 3 << 20)


def test_cuda_is_queried_if_hip_fails(query):
    assert query() == origami.gpus.h100


def test_a_cuda_build_of_torch_means_the_nvidia_card(query):
    before = "import sys, types; sys.modules['torch.version'] = types.SimpleNamespace(cuda='13.0')"
    assert query(before=before, target="gfx1151", processors=20, rocm=6).name == "h100"


def test_a_failure_gives_both_causes(query):
    assert "(HIP reports 'invalid device ordinal'; CUDA reports 'no such card')" in query(device=3)
