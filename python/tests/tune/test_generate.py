import json
import sys
from types import SimpleNamespace

import pytest

import origami

NVIDIA_KEYS = {"BLOCK_SIZE_M", "BLOCK_SIZE_N", "BLOCK_SIZE_K", "GROUP_SIZE_M", "num_warps", "num_stages"}
AMD_KEYS = NVIDIA_KEYS | {"waves_per_eu", "matrix_instr_nonkdim", "kpack"}
AWQ = {"quant_method": "awq", "bits": 4, "group_size": 128}
CHANNEL_GROUP = {
    "weights": {"num_bits": 8, "type": "float", "strategy": "channel"},
    "input_activations": {"num_bits": 8},
}
CHANNEL_FP8 = {"quant_method": "compressed-tensors", "config_groups": {"group_0": CHANNEL_GROUP}}
SGLANG_DIRECTORY = "configs/triton_3_5_1/"


def list_entries(result):
    assert result.status == 0, result.stderr
    return [entry for document in result.files.values() for entry in document.values()]


@pytest.mark.parametrize(
    ("server", "gpu", "fields", "arguments", "expected_name"),
    [
        ("vllm", "h100", {}, "--tp 4", "E=8,N=3584,device_name=NVIDIA_H100_80GB_HBM3"),
        ("vllm", "h200-nvl", {}, "--tp 4 --ep 4 --type fp8", "E=2,N=14336,device_name=NVIDIA_H200,dtype=fp8_w8a8"),
        ("vllm", "mi355x", {}, "", "E=8,N=14336,device_name=AMD_Instinct_MI355_OAM"),
        ("vllm", "r9700", {"torch_dtype": "float32"}, "", "E=8,N=14336,device_name=AMD_Radeon_R9700,dtype=float32"),
        ("vllm", "h200", {"quantization_config": AWQ}, "", "E=8,N=14336,device_name=NVIDIA_H200,dtype=int4_w4a16"),
        ("vllm", "h200", {}, "--type int8_w8a16 --device-name ../X", "E=8,N=14336,device_name=.._X,dtype=int8_w8a16"),
        ("sglang", "h200", {}, "--tp 8 --ep 2", "E=4,N=3584,device_name=NVIDIA_H200"),
        ("sglang", "h200", {"quantization_config": AWQ}, "", "E=8,N=7168,device_name=NVIDIA_H200,dtype=int4_w4a16"),
        (
            "sglang",
            "h200-nvl",
            {"quantization_config": CHANNEL_FP8},
            "",
            "E=8,N=14336,device_name=NVIDIA_H200_NVL,dtype=fp8_w8a8,per_channel_quant=True_down",
        ),
    ],
)
def test_moe_file_name(generate, write_model, server, gpu, fields, arguments, expected_name):
    options = ["--tokens", 1, "--triton-version", "3.5.1", *arguments.split()]
    result = generate(write_model("mixtral", **fields), server, gpu, *options)
    assert f"{SGLANG_DIRECTORY * (server == 'sglang')}{expected_name}.json" in result.files, result.stderr


@pytest.mark.parametrize(
    ("server", "gpu", "expected_keys"),
    [
        ("vllm", "h200", NVIDIA_KEYS),
        ("sglang", "mi300x", AMD_KEYS),
        ("aiter", "mi355x", AMD_KEYS | {"NUM_KSPLIT", "cache_modifier"}),
    ],
)
def test_entries_are_launch_options_that_pass_the_check(
    generate, run_tune, write_model, output_directory, server, gpu, expected_keys
):
    model = write_model("deepseek_v3")
    result = generate(model, server, gpu, "--tp", 8, "--tokens", 1, 128, 4096)
    assert all(set(entry) == expected_keys for entry in list_entries(result))
    for name, document in result.files.items():
        if "A16W16" not in name:
            assert all(entry["BLOCK_SIZE_K"] in (32, 64, 128) for entry in document.values())
    paths = [output_directory / name for name in result.files]
    for arguments in [], ["--model", model, "--threshold", 1.001]:
        report = run_tune("check", "--gpu", gpu, *arguments, *paths)
        assert report.status == 0, report.stdout + report.stderr


def test_report_has_a_time_and_a_gain_for_each_token_count(generate, write_model):
    result = generate(write_model("qwen3_moe"), "vllm", "h200")
    (document,) = result.files.values()
    rows = [line.split() for line in result.stdout.splitlines() if line.split()[:1] and line.split()[0] in document]
    assert [row[0] for row in rows] == list(document)
    for *_, time_us, fallback_us, gain in rows:
        assert float(gain.removesuffix("x")) == pytest.approx(float(fallback_us) / float(time_us), abs=0.02)
    assert document["1"]["BLOCK_SIZE_M"] < document["8192"]["BLOCK_SIZE_M"]


def test_4_bit_entries_suit_both_vllm_kernels(generate, write_model):
    result = generate(write_model("qwen3_moe", quantization_config=AWQ), "vllm", "h200", "--tp", 4)
    # The intermediate size is 192, so the weight group becomes 64.
    assert {(entry["BLOCK_SIZE_K"], entry["SPLIT_K"]) for entry in list_entries(result)} == {(64, 1)}


def test_aiter_files_cover_every_token_count_and_split_k_evenly(generate, write_model):
    result = generate(write_model("deepseek_v3"), "aiter", "mi300x", "--tp", 8)
    assert "gemm/gfx942-GEMM-A16W16-N=16160-K=7168.json" in result.files
    document = result.files["gemm/gfx942-GEMM-A8W8_BLOCKSCALE-N=512-K=7168.json"]
    assert list(document) == ["M_LEQ_1", *(f"M_LEQ_{1 << exponent}" for exponent in range(2, 14)), "any"]
    assert all(entry["BLOCK_SIZE_K"] == 128 and 56 % entry["NUM_KSPLIT"] == 0 for entry in document.values())
    assert document["M_LEQ_1"]["NUM_KSPLIT"] > 1


def test_aiter_family_directory_is_used_where_it_has_a_default_file(generate, write_model, output_directory):
    directory = output_directory / "gfx942/triton/gemm/gemm_a16w16"
    directory.mkdir(parents=True)
    (directory / "DEFAULT.json").write_text("{}")
    generate(write_model("llama"), "aiter", "mi300x", "--tokens", 16)
    assert (directory / "GEMM-A16W16-N=6144-K=4096.json").exists()
    assert not (output_directory / "gemm").exists()


def test_only_its_own_unchanged_files_are_replaced(generate, write_model, output_directory):
    model = write_model("deepseek_v3")
    first = generate(model, "vllm", "h200", "--tp", 8, "--tokens", 1)
    second = generate(model, "vllm", "h200", "--tp", 8, "--tokens", 2)
    assert (first.status, second.status) == (0, 0)
    assert all(list(document) == ["2"] for document in second.files.values())

    edited_name = max(second.files)
    (output_directory / edited_name).write_text(json.dumps({"edited": True}))
    blocked = generate(model, "vllm", "h200", "--tp", 8, "--tokens", 1)
    assert (blocked.status, blocked.files) == (1, second.files | {edited_name: {"edited": True}})
    assert edited_name in blocked.stderr
    assert generate(model, "vllm", "h200", "--tp", 8, "--tokens", 1, "--force").files == first.files

    (output_directory / ".origami-tune-manifest").unlink()
    assert "--force" in generate(model, "vllm", "h200", "--tp", 8).stderr


@pytest.mark.parametrize(
    ("model", "server", "gpu", "arguments", "message"),
    [
        ("qwen3_moe", "vllm", "h200", "--tp 4 --type f8 --block-shape 128 128", "192, is not a multiple of the scale"),
        ("mixtral", "vllm", "h200", "--tp 8 --ep 2", "--ep 2 is not a multiple of --tp 8"),
        ("mixtral", "sglang", "h200", "--tp 2 --ep 4", "--tp 2 is not divisible by --ep 4"),
        ("mixtral", "vllm", "h200", "--ep 3", "the expert count 8 is not divisible by --ep 3"),
        ("mixtral", "vllm", "h200", "--type mxfp4", "pass --type bf16"),
        ("mixtral", "vllm", "h200", "--type f64", "--type is 'f64'"),
        ("mixtral", "vllm", "h200", "--block-shape 128 128", "--block-shape needs --type f8"),
        ("mixtral", "aiter", "h200", "", "AMD GPUs only"),
        ("mixtral", "aiter", "mi300x", "--tokens 2", "--tokens has 2"),
        ("deepseek_v3", "vllm", "a100", "--tp 8", "a100"),
    ],
)
def test_invalid_request_writes_nothing(generate, write_model, model, server, gpu, arguments, message):
    result = generate(write_model(model), server, gpu, *arguments.split())
    assert (result.status, result.files) == (1, {})
    assert message in result.stderr


def test_unquantized_dense_model_needs_no_file(generate, write_model):
    result = generate(write_model("llama"), "vllm", "h200")
    assert (result.status, result.files) == (0, {})
    assert "only for MoE layers and block-FP8" in result.stdout


@pytest.fixture
def install_timer(monkeypatch, install_gpu):
    """Replaces the GPU timer with fixed times for each shortlist, and returns the list of timed shortlists."""

    def install(times_us):
        shortlists = []

        def time_configs(requests, device):
            shortlists.extend(configs for _, configs in requests)
            return [times_us for _ in requests]

        install_gpu("h200")
        monkeypatch.setitem(sys.modules, "origami.measure.timing", SimpleNamespace(time_configs=time_configs))
        return shortlists

    return install


@pytest.mark.parametrize(("times_us", "expected_index"), [([None, 9.0, 5.0, 7.0], 2), ([8.0, 9.0, 7.0, 5.0], 3)])
def test_measure_keeps_the_fastest_of_the_shortlist_and_the_fallback(
    generate, write_model, install_timer, times_us, expected_index
):
    shortlists = install_timer(times_us)
    result = generate(write_model("mixtral"), "vllm", "h200", "--tokens", 512, "--measure", 3)
    (entry,), (configs,) = list_entries(result), shortlists
    assert origami.read_triton_config(entry) == configs[expected_index]
    assert "measured us" in result.stdout


def test_measure_rejects_another_gpu_and_a_shortlist_that_cannot_run(generate, write_model, install_timer):
    install_timer([None, None])
    assert "device 0, which is h200" in generate(write_model("mixtral"), "vllm", "h100", "--measure", 1).stderr
    result = generate(write_model("mixtral"), "vllm", "h200", "--measure", 1)
    assert (result.status, result.files) == (1, {})
