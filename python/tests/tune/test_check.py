import json

import pytest

ENTRY = {
    "BLOCK_SIZE_M": 64,
    "BLOCK_SIZE_N": 128,
    "BLOCK_SIZE_K": 128,
    "GROUP_SIZE_M": 1,
    "num_warps": 4,
    "num_stages": 2,
}
AITER_ENTRY = ENTRY | {"NUM_KSPLIT": 1}
MOE = "E=8,N=3584,device_name=X.json"
VLLM_BLOCK_MOE = "E=256,N=256,device_name=X,dtype=fp8_w8a8,block_shape=[128,128].json"
SGLANG_BLOCK_MOE = VLLM_BLOCK_MOE.replace("128,128", "128, 128")
VLLM_DENSE = "N=4096,K=7168,device_name=X,dtype=fp8_w8a8,block_shape=[128,128].json"
AITER = "gfx942-GEMM-A8W8_BLOCKSCALE-N=4096-K=7168.json"


@pytest.fixture
def check(run_tune, tmp_path):
    def run(name, document, gpu, *arguments):
        path = tmp_path / name
        path.write_text(document if isinstance(document, str) else json.dumps(document), encoding="utf-8")
        return run_tune("check", "--gpu", gpu, path, *arguments)

    return run


@pytest.mark.parametrize(
    ("name", "gpu", "changes", "expected"),
    [
        (MOE, "mi300x", {"BLOCK_SIZE_N": 256, "BLOCK_SIZE_K": 256}, "does not fit"),
        (MOE, "h200", {"BLOCK_SIZE_M": 256, "BLOCK_SIZE_N": 256, "BLOCK_SIZE_K": 64, "num_warps": 8}, "spills"),
        (MOE, "h200", {"BLOCK_SIZE_M": 96}, "cannot run"),
        (MOE, "h200", {"BLOCK_SIZE_M": "64"}, "illegal: BLOCK_SIZE_M is '64'"),
        (MOE, "h200", {"kpack": 2}, "raises KeyError for kpack"),
        (VLLM_BLOCK_MOE, "h200", {"BLOCK_SIZE_K": 256}, "overridden: BLOCK_SIZE_K 256"),
        (SGLANG_BLOCK_MOE, "h200", {"BLOCK_SIZE_K": 256}, "illegal: BLOCK_SIZE_K 256 does not divide the scale block"),
        (VLLM_DENSE, "h200", {"BLOCK_SIZE_K": 256}, "illegal: BLOCK_SIZE_K 256 does not divide the scale block"),
    ],
)
def test_faulty_entry_is_reported_with_its_key(check, name, gpu, changes, expected):
    result = check(name, {"16": ENTRY, "32": ENTRY | changes}, gpu, "--threshold", "inf")
    finding, summary = result.stdout.splitlines()
    assert result.status == 1
    assert 'entry "32"' in finding
    assert expected in finding
    assert summary.endswith("1 findings")


def test_slow_entry_is_reported_with_a_better_one(check, write_model):
    document = {"4096": ENTRY | {"BLOCK_SIZE_M": 16, "BLOCK_SIZE_N": 32}}
    assert (
        "slow: 16x32x128 GROUP_SIZE_M=1 num_warps=4 num_stages=2 is predicted to take at least"
        in check(MOE, document, "h200").stdout
    )
    with_model = check(MOE, document, "h200", "--model", write_model("mixtral"))
    assert "slow:" in with_model.stdout
    assert "at least" not in with_model.stdout


def test_only_vllm_moe_files_may_state_a_triton_version(check):
    document = {"triton_version": "3.6.0", "16": ENTRY}
    assert check(VLLM_BLOCK_MOE, document, "h200", "--threshold", "inf").status == 0
    for name in SGLANG_BLOCK_MOE, VLLM_DENSE:
        assert 'entry "triton_version": illegal' in check(name, document, "h200").stdout


def test_entries_that_vllm_runs_correctly_or_ignores_are_not_illegal(check):
    single_block = check(VLLM_DENSE.replace("K=7168", "K=128"), {"1": ENTRY | {"BLOCK_SIZE_K": 256}}, "h200")
    assert "overridden" in single_block.stdout
    assert "illegal" not in single_block.stdout
    assert check(VLLM_BLOCK_MOE.replace(".json", "_down.json"), {"1": {"USE_TMA": False}}, "h200").status == 0


def test_aiter_constraints(check):
    document = {
        "M_LEQ_2": AITER_ENTRY,
        "M_LEQ_4": AITER_ENTRY | {"BLOCK_SIZE_K": 64},
        "M_LEQ_8": AITER_ENTRY | {"NUM_KSPLIT": 16},
        "M_LEQ_16": ENTRY,
        "any": AITER_ENTRY | {"cache_modifier": ".cg"},
    }
    *findings, _ = check(AITER, document, "mi300x", "--threshold", "inf").stdout.splitlines()
    for finding, expected in zip(
        findings, ["ignores this key", "assertion", "overlap", "NUM_KSPLIT is missing"], strict=True
    ):
        assert expected in finding


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("tuned.json", "{}", "the name is not that of a config file"),
        (MOE, "{}", "no entries"),
        (MOE, '{"1": }', "line 1 column 7"),
        (MOE, '{"1": {}}', "missing BLOCK_SIZE_M"),
        (MOE, "\ufeff" + json.dumps({"1": ENTRY}), "byte-order mark"),
    ],
)
def test_unusable_file_names_the_cause(check, name, content, message):
    result = check(name, content, "h200")
    assert result.status == 1
    assert message in result.stdout + result.stderr
