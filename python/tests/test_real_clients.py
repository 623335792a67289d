"""Clients' own code, unchanged, with only the GPU faked. Each test is skipped unless its client is installed."""

import importlib.util
from pathlib import Path
from types import SimpleNamespace

import pytest

import origami

torch = pytest.importorskip("torch", minversion="2.13")

SIZES = [(4096, 4096, 4096), (1, 14336, 4096), (333, 1280, 8192), (8192, 64, 512)]


@pytest.fixture(params=["mi300x", "mi355x"])
def gpu(request, install_gpu, monkeypatch):
    install_gpu(request.param)
    hardware = origami.find_gpu(request.param)
    properties = SimpleNamespace(
        name=hardware.name,
        gcnArchName=hardware.arch.name,
        major=9,
        minor=4,
        warp_size=64,
        multi_processor_count=hardware.N_CU,
        shared_memory_per_block=hardware.lds_capacity,
    )
    monkeypatch.setattr(torch.version, "hip", "7.1.0")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "current_device", lambda: 0)
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda device=None: properties)
    return hardware


@pytest.fixture
def heuristics(gpu, monkeypatch):
    """Inductor decides whether to import origami when this module of its own is imported."""
    from torch._inductor import config
    from triton.backends.compiler import GPUTarget
    from triton.runtime import driver

    target = GPUTarget("hip", gpu.arch.name, 64)
    monkeypatch.setattr(driver, "_active", SimpleNamespace(get_current_target=lambda: target))
    with config.patch({"max_autotune": True, "rocm.origami": True, "rocm.origami_topk": 6}):
        module = pytest.importorskip("torch._inductor.heuristics.template.triton")
        assert module.origami is origami
        yield module


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32])
def test_inductor_tunes_six_distinct_tiles(heuristics, gpu, size, dtype):
    import sympy
    from torch._dynamo.utils import counters
    from torch._inductor import graph, ir, kernel_inputs, virtualized

    def make_operand(name, shape, strides):
        layout = ir.FixedLayout(torch.device("cuda", 0), dtype, *([*map(sympy.Integer, s)] for s in (shape, strides)))
        return ir.Buffer(name=name, layout=layout)

    m, n, k = size
    with virtualized.V.set_graph_handler(graph.GraphLowering(torch.fx.symbolic_trace(lambda x: x))):
        inputs = kernel_inputs.MMKernelInputs([make_operand("a", (m, k), (k, 1)), make_operand("b", (k, n), (1, k))])
        heuristic = heuristics.ROCmMMTemplateConfigHeuristic()
        choices = [choice.to_kwargs() for choice in heuristic.get_template_configs(inputs, "mm")]
    assert counters["inductor"]["origami_fallback"] == 0
    assert len({(choice["BLOCK_M"], choice["BLOCK_N"], choice["BLOCK_K"]) for choice in choices}) == len(choices) == 6
    assert all(choice["GROUP_M"] >= 1 for choice in choices)


def test_inductor_ranks_flex_attention_tiles(heuristics):
    if not hasattr(heuristics, "_origami_flex_attention_tiles"):
        pytest.skip("this torch does not ask Origami about attention")
    tiles = tuple((m, n) for m in (16, 64, 128, 256) for n in (16, 32, 64, 128))
    chosen = heuristics._origami_flex_attention_tiles(64, 4096, 4096, 128, 128, torch.bfloat16, 0, tiles, 1, 2)
    assert 2 <= len(chosen) <= 3
    assert (16, 16) not in chosen


def test_the_selector_lists_torch_types():
    assert dict(origami.OrigamiMatmulSelector.dtype_to_str)[torch.float8_e5m2fnuz] == "f8"


@pytest.fixture(scope="module")
def tritonblas():
    """Its selector's module alone: the rest of the package allocates on a GPU when it is imported."""
    package = importlib.util.find_spec("tritonblas") or pytest.skip("tritonblas is not installed")
    spec = importlib.util.spec_from_file_location("tritonblas_origami", Path(package.origin).with_name("origami.py"))
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("dtype", [torch.float16, torch.float32, torch.float8_e4m3fn])
@pytest.mark.parametrize("streamk", [False, True])
def test_tritonblas_gets_a_launch(tritonblas, gpu, size, dtype, streamk):
    device = torch.device("cuda", 0)
    selector = tritonblas.OrigamiMatmulSelector(*size, dtype, dtype, torch.float16, device, streamk=streamk)
    assert (selector.block_m + selector.block_n) * selector.block_k * dtype.itemsize <= gpu.lds_capacity
    assert min(selector.group_m, selector.sk_grid) >= 1
    assert 1 <= selector.num_sms <= selector.sk_grid
