"""Runs the loader code of vLLM and SGLang, taken from their wheels, on generated files."""

import shutil
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest

import origami
from origami.tune.layers import MoeLayer
from origami.tune.quantization import Quantization
from origami.tune.servers import SERVERS

MOCKED_PACKAGES = ("vllm", "sglang", "torch", "triton")
DEVICE_NAMES = {"mi300x": "AMD Instinct MI300X", "h200": "NVIDIA H200"}
TOKENS = (1, 64, 4096)
# Each model with its --tp, the shape of one rank's down weights, top-k, the type's label and the scale block.
DEPLOYMENTS = [
    ("mixtral", 2, (8, 4096, 7168), 2, None, None),
    ("qwen3_moe", 1, (128, 2048, 768), 8, None, None),
    ("deepseek_v3", 8, (256, 7168, 256), 8, "fp8_w8a8", [128, 128]),
]
DEEPSEEK_WEIGHTS = [
    (2112, 7168),
    (3072, 1536),
    (4096, 512),
    (7168, 2048),
    (4608, 7168),
    (7168, 2304),
    (512, 7168),
    (7168, 256),
]


@pytest.fixture
def server_source(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[3] / "bench" / "vllm")
    import server_source

    return server_source


def generate_all(generate, write_model, server, gpu):
    for model, tp, *_ in DEPLOYMENTS:
        result = generate(write_model(model), server, gpu, "--tp", tp, "--tokens", *TOKENS)
        assert result.status == 0, result.stderr
    return result


def assert_dense_files_load(load_configs, result, output_directory, package_configs):
    assert f'/{package_configs.parts[-2]}/configs/"' in result.stdout
    package_configs.mkdir(exist_ok=True)
    for path in output_directory.glob("N=*.json"):
        shutil.copy(path, package_configs)
    for n, k in DEEPSEEK_WEIGHTS:
        configs = load_configs(n, k, 128, 128)
        assert tuple(configs) == TOKENS
        assert {str(tokens): entry for tokens, entry in configs.items()} in result.files.values()


def assert_fallback_matches(server, get_default_config):
    for scheme, block_shape in (None, None), ("fp8_w8a8", None), ("fp8_w8a8", (128, 128)):
        layer = MoeLayer(8, 8, 2, 4096, 1024, Quantization(scheme=scheme, block_shape=block_shape))
        for tokens in server.token_counts:
            expected = get_default_config(tokens, scheme, block_shape)
            expected.pop("SPLIT_K", None)
            assert server.get_fallback(layer, tokens) == expected


def check_vllm(modules, server, result, output_directory):
    moe, dense = modules
    for _, _, (experts, hidden, n), top_k, label, block_shape in DEPLOYMENTS:
        document = result.files[moe.get_config_file_name(experts, n, label, block_shape)]
        for tokens in TOKENS:
            shapes = (experts, 2 * n, hidden), (experts, hidden, n)
            assert moe.try_get_optimal_moe_config(*shapes, top_k, label, tokens, block_shape) == document[str(tokens)]
    package_configs = Path(dense.__file__).with_name("configs")
    assert_dense_files_load(dense.get_w8a8_block_fp8_configs, result, output_directory, package_configs)
    assert_fallback_matches(server, lambda m, label, block: moe.get_default_config(m, 8, 1024, 4096, 2, label, block))


def test_vllm_loads_the_generated_files(server_source, generate, write_model, output_directory, tmp_path):
    paths = [
        f"vllm/model_executor/layers/{name}.py" for name in ("fused_moe/fused_moe", "quantization/utils/fp8_utils")
    ]
    server_source.extract_sources(server_source.VLLM_REQUIREMENT, paths, tmp_path)
    for gpu, device_name in DEVICE_NAMES.items():
        result = generate_all(generate, write_model, "vllm", gpu)
        assert f"export VLLM_TUNED_CONFIG_FOLDER='{output_directory}'" in result.stdout
        imported_names = {
            "envs": SimpleNamespace(VLLM_BATCH_INVARIANT=False, VLLM_TUNED_CONFIG_FOLDER=str(output_directory)),
            "get_device_name_as_file_name": MagicMock(return_value=device_name.replace(" ", "_")),
            "current_platform": MagicMock(**{"is_rocm.return_value": gpu == "mi300x"}),
            "get_config": lambda: None,
        }
        modules = [server_source.load_module(tmp_path / path, MOCKED_PACKAGES, **imported_names) for path in paths]
        check_vllm(modules, SERVERS["vllm"](origami.find_gpu(gpu)), result, output_directory)


def check_sglang(modules, server, result, output_directory):
    moe, dense = modules
    documents = {Path(path).name: document for path, document in result.files.items()}
    fused_deepseek = ("deepseek_v3", 8, (257, 7168, 256), 9, "fp8_w8a8", [128, 128])
    for _, _, (experts, hidden, n), top_k, label, block_shape in [*DEPLOYMENTS, fused_deepseek]:
        names = [moe.get_config_file_name(experts, n, label, block_shape, down_moe=down) for down in (False, True)]
        for tokens in TOKENS:
            shapes = (experts, 2 * n, hidden), (experts, hidden, n)
            entry, (down_entry, _) = moe.try_get_optimal_moe_config(
                *shapes, top_k, label, tokens, block_shape=block_shape, return_down_config=True
            )
            assert [entry, down_entry] == [documents[name][str(tokens)] for name in names]
    package_configs = Path(dense.__file__).with_name("configs")
    assert_dense_files_load(dense.get_w8a8_block_fp8_configs, result, output_directory, package_configs)
    assert_fallback_matches(
        server, lambda m, label, block: moe.get_default_config(m, 8, 1024, 4096, 2, label, False, block)
    )


def test_sglang_loads_the_generated_files(
    server_source, generate, write_model, output_directory, tmp_path, monkeypatch
):
    paths = [
        "sglang/srt/layers/moe/moe_runner/triton_utils/fused_moe_triton_config.py",
        "sglang/kernels/ops/gemm/fp8_kernel.py",
    ]
    server_source.extract_sources(server_source.SGLANG_REQUIREMENT, paths, tmp_path)
    monkeypatch.setenv("SGLANG_MOE_CONFIG_DIR", str(output_directory))
    for gpu, device_name in DEVICE_NAMES.items():
        result = generate_all(generate, write_model, "sglang", gpu)
        assert f"export SGLANG_MOE_CONFIG_DIR='{output_directory}'" in result.stdout
        imported_names = {
            "__version__": "3.8.0",  # Triton's, which differs from the directory's.
            "_dynamo": SimpleNamespace(is_compiling=lambda: False),
            "cuda": SimpleNamespace(is_available=lambda: False),
            "get_device_name": MagicMock(return_value=device_name),
            "is_hip": MagicMock(return_value=gpu == "mi300x"),
            "is_cuda": MagicMock(return_value=gpu == "h200"),
            "is_xpu": lambda: False,
            "get_exec": lambda: SimpleNamespace(deterministic=SimpleNamespace(enable_deterministic_inference=False)),
            **dict.fromkeys(("get_config", "get_config_lookup"), lambda: None),
        }
        modules = [server_source.load_module(tmp_path / path, MOCKED_PACKAGES, **imported_names) for path in paths]
        check_sglang(modules, SERVERS["sglang"](origami.find_gpu(gpu)), result, output_directory)
