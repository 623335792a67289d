"""The pruner, called as Triton's autotuner calls it. Signatures are named after the public kernels that have them."""

import math
import sys
from types import SimpleNamespace

import pytest

import origami

M, N, K = 512, 4096, 1024
SIZES = {"M": M, "N": N, "K": K}

pytestmark = pytest.mark.filterwarnings("error")


def make_tensor(*shape, strides=None, dtype="float16"):
    strides = strides or tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
    return SimpleNamespace(shape=shape, stride=lambda: strides, dtype=f"torch.{dtype}", device=SimpleNamespace(index=2))


def make_arguments(**changes):
    return {"a_ptr": make_tensor(M, K), "b_ptr": make_tensor(K, N), "c_ptr": make_tensor(M, N), **SIZES, **changes}


def make_gemm(**changes):
    types = {"a_dtype": "f16", "b_dtype": "f16", "d_dtype": "f16"}
    return origami.problem_t(**{"size": (M, N, K), "a_transpose": "T", "b_transpose": "T", **types, **changes})


def prune(configs, positional, *count, keywords=None, **options):
    return origami.top_configs(*count, **options)["early_config_prune"](configs, positional, **(keywords or {}))


@pytest.fixture
def configs(triton_config):
    return [
        triton_config({"BLOCK_SIZE_M": m, "BLOCK_SIZE_N": n, "BLOCK_SIZE_K": 64, "GROUP_SIZE_M": 8}, warps, stages)
        for m in (16, 64, 128, 256)
        for n in (16, 64, 128, 256)
        for warps in (4, 8)
        for stages in (2, 3, 4)
    ]


@pytest.fixture(autouse=True)
def queried_devices(install_gpu):
    return install_gpu("mi300x")


@pytest.fixture
def infer_problem(configs, monkeypatch):
    """Returns the problem that the pruner ranks the configs for."""
    problems = []
    original = origami.origami._prune

    def record_problem(problem, *arguments):
        problems.append(problem)
        return original(problem, *arguments)

    def infer(arguments, **options):
        assert len(prune(configs, arguments, 3, **options)) == 3
        return problems[-1]

    monkeypatch.setattr(origami.origami, "_prune", record_problem)
    return infer


def test_keeps_the_fastest_configs_that_fit(configs, gpu, queried_devices):
    kept = prune(configs, make_arguments(), 5, keywords={"grid": (1,), "warmup": False})
    best = origami.select_config(make_gemm(), gpu, map(origami.read_triton_config, configs))
    assert queried_devices == [2]
    assert len(kept) == 5
    assert origami.read_triton_config(kept[0]) == best.config
    for config in kept:
        rows = config.kwargs["BLOCK_SIZE_M"] + config.kwargs["BLOCK_SIZE_N"]
        assert (config.num_stages - 1) * rows * 64 * 2 <= 65536


def test_each_call_reads_the_configs_again(triton_config):
    configs = [triton_config({"BM": 128, "BN": 128, "BK": 64}), triton_config({"BM": 16, "BN": 16, "BK": 16})]
    pruner = origami.top_configs(1)["early_config_prune"]
    assert pruner(configs, make_arguments())[0] is configs[0]
    configs[0].kwargs["BK"] = 4096
    assert pruner(configs, make_arguments())[0] is configs[1]


def test_variants_of_one_tile_do_not_displace_other_tiles(triton_config):
    configs = [triton_config({"BM": m, "BN": 64, "BK": 64, "variant": v}) for m in (32, 64, 128) for v in range(50)]
    assert {config.kwargs["BM"] for config in prune(configs, make_arguments(), 6)} == {32, 64, 128}
    assert len(prune(configs, make_arguments(), 20)) == 20


def test_a_config_that_triton_rejects_is_dropped(triton_config):
    configs = [triton_config({"BM": m, "BN": 128, "BK": 64}, warps) for m, warps in ((96, 4), (128, 3), (16, 4))]
    assert prune(configs, make_arguments()) == configs[2:]


def test_every_config_is_kept_if_none_fits(triton_config):
    configs = [triton_config({"BM": 256, "BN": 256, "BK": k}) for k in (256, 512)]
    assert prune(configs, make_arguments(), 1) == configs


def test_settings_come_from_the_launch_or_from_named_sources(triton_config):
    configs = [triton_config({"rows": rows, "TILE_N": 128}, None, None) for rows in (16, 128)]
    for source in ("rows", lambda arguments: arguments["rows"]):
        assert prune(configs, make_arguments(), 1, keywords={"TILE_K": 64}, block_m=source) == configs[1:]


def test_reads_every_setting(triton_config):
    kwargs = {"BLOCK_M": 64, "blk_n": 32, "TILE_K": 128, "GROUP_M": 8, "NUM_KSPLIT": 4, "EVEN_K": True}
    kwargs |= {"waves_per_eu": 2, "kpack": 2, "matrix_instr_nonkdim": 16}
    expected = origami.config_t(mt=(64, 32, 128), mi=(16, 16, 0), family="triton", workgroup_mapping=8, split_k=4)
    expected.waves, expected.stages, expected.waves_per_eu, expected.occupancy, expected.kpack = 8, 3, 2, 2, 2
    assert origami.read_triton_config(triton_config(kwargs, 8, 3)) == expected
    assert origami.read_triton_config({**kwargs, "num_warps": 8, "num_stages": 3}) == expected
    with pytest.raises(ValueError, match="different values of block_m"):
        origami.read_triton_config({**kwargs, "TILE_M": 16})


A, B, W, OUT = make_tensor(M, K), make_tensor(K, N), make_tensor(N, K), make_tensor(M, N, dtype="bfloat16")
BIAS, ADDEND = make_tensor(N, dtype="float32"), make_tensor(M, N, dtype="float32")
SCALE = make_tensor(M, 1, dtype="uint8")
GEMM_SIGNATURES = {
    "bias before the output": ({"a_ptr": A, "b_ptr": B, "bias_ptr": BIAS, "c_ptr": OUT}, {}),
    "absent bias": ({"a_ptr": A, "b_ptr": B, "bias_ptr": None, "c_ptr": OUT}, {}),
    "FlagGems addmm": ({"a_ptr": A, "b_ptr": B, "i_ptr": ADDEND, "c_ptr": OUT}, {}),
    "FLA matmul": ({"a": A, "b": B, "c": OUT, "input": ADDEND}, {}),
    "FlagGems scaled_mm": ({"c_ptr": OUT, "a_ptr": A, "b_ptr": B, "a_scale_ptr": SCALE}, {}),
    "vLLM scaled_mm": ({"a_ptr": A, "b_ptr": B, "scale_a_ptr": SCALE, "scale_b_ptr": BIAS, "c_ptr": OUT}, {}),
    "SGLang linear": ({"X": A, "W": W, "B": BIAS, "Y": OUT}, {"b_transpose": "N"}),
    "unconventional names": ({"first": A, "second": B, "residual": ADDEND, "third": OUT}, {}),
    "x, y, z": ({"x_ptr": A, "y_ptr": B, "z_ptr": OUT}, {}),
    "descriptors": (
        {"a_desc": SimpleNamespace(base=A), "b_desc": SimpleNamespace(base=W), "c_desc": OUT},
        {"b_transpose": "N"},
    ),
    "transposed view": ({"a": A, "b": make_tensor(K, N, strides=(1, K)), "c": OUT}, {"b_transpose": "N"}),
    "transposed a": ({"a": make_tensor(K, M), "b": B, "c": OUT}, {"a_transpose": "N"}),
    "stride arguments": (
        {"a": A, "b": B, "c": OUT, "stride_ak": M, "stride_bn": K},
        {"a_transpose": "N", "b_transpose": "N"},
    ),
    "padded rows": ({"a": make_tensor(M, K, strides=(K + 2, 1)), "b": B, "c": OUT}, {"lda": K + 2}),
    "flattened tokens": (
        {"x": make_tensor(4, M // 4, K), "w": B, "y": make_tensor(4, M // 4, N, dtype="bfloat16")},
        {},
    ),
    "vLLM bmm": (
        {
            "a_ptr": make_tensor(6, M, K),
            "b_ptr": make_tensor(6, K, N),
            "c_ptr": make_tensor(6, M, N, dtype="bfloat16"),
            "B": 6,
        },
        {"batch": 6},
    ),
    "batch inside the rows": (
        {"a_ptr": make_tensor(6, M, K), "b_ptr": B, "c_ptr": make_tensor(M, 6, N, dtype="bfloat16")},
        {"batch": 6, "ldd": 6 * N},
    ),
    "vLLM block FP8": (
        {
            "A": make_tensor(M, K, dtype="float8_e4m3fn"),
            "B": make_tensor(K, N, dtype="float8_e4m3fn"),
            "C": OUT,
            "As": SCALE,
            "group_n": 128,
            "group_k": 128,
        },
        {"a_dtype": "f8", "b_dtype": "f8", "a_mx_block_size": 128, "b_mx_block_size": 128},
    ),
    "packed FP4": (
        {"a": A, "b": make_tensor(N, K // 2, dtype="float4_e2m1fn_x2"), "c": OUT},
        {"b_dtype": "f4", "b_transpose": "N"},
    ),
}


@pytest.mark.parametrize(("tensors", "fields"), GEMM_SIGNATURES.values(), ids=GEMM_SIGNATURES)
def test_infers_a_gemm(infer_problem, tensors, fields):
    assert infer_problem({**tensors, **SIZES}) == make_gemm(d_dtype="bf16", **fields)


def test_a_bias_is_not_the_output_of_one_row(infer_problem):
    arguments = {"p": make_tensor(1, K), "q": B, "bias": BIAS, "r": make_tensor(1, N), **SIZES, "M": 1}
    assert infer_problem(arguments) == make_gemm(size=(1, N, K))


def test_sources_and_stated_fields_override_the_conventions(infer_problem):
    arguments = {"y": ADDEND, "x": A, "w": make_tensor(K // 2, N, dtype="uint8"), "tokens": M, "N": N, "heads": 3}
    sources = {"m": "tokens", "k": lambda values: values["x"].shape[1], "out": "y", "batch": "heads"}
    problem = infer_problem(arguments, problem={"b_dtype": "f4"}, **sources)
    assert problem == make_gemm(b_dtype="f4", d_dtype="f32", batch=3)


def make_moe_arguments(a, b, c, **changes):
    routing = dict.fromkeys(("sorted_token_ids_ptr", "expert_ids_ptr"), make_tensor(999, dtype="int32"))
    tensors = {"a_ptr": a, "b_ptr": b, "b_desc": None, "c_ptr": c, "b_bias_ptr": None, **routing}
    return {**tensors, "N": c.shape[-1], "K": a.shape[-1], "EM": 999, "num_valid_tokens": 512, "group_k": 0, **changes}


MOE_LAYER = {"tokens": 64, "experts": 32, "top_k": 8, "hidden": 2048, "intermediate": 768}


def test_infers_both_projections_of_fused_moe(infer_problem):
    types = dict.fromkeys(("a_type", "b_type", "d_type"), "f16")
    up = make_moe_arguments(make_tensor(64, 2048), make_tensor(32, 1536, 2048), make_tensor(64, 8, 1536), top_k=8)
    down = make_moe_arguments(make_tensor(512, 768), make_tensor(32, 2048, 768), make_tensor(64, 8, 2048), top_k=1)
    assert infer_problem(up) == origami.moe_problem_t(**MOE_LAYER, **types, stage="up")
    assert infer_problem(down) == origami.moe_problem_t(**MOE_LAYER, **types, stage="down")
    up |= {"b_ptr": make_tensor(32, 1536, 1024, dtype="uint8"), "use_int4_w4a16": True, "group_k": 128}
    assert infer_problem(up) == origami.moe_problem_t(
        **MOE_LAYER, **types | {"b_type": "i4"}, stage="up", scale_block=128
    )


def test_a_moe_layer_can_be_stated(infer_problem):
    constants = {name: value for name, value in MOE_LAYER.items() if name != "tokens"}
    problem = infer_problem(
        {"activations": make_tensor(64, 2048, dtype="bfloat16"), "T": 64}, problem=constants, tokens="T"
    )
    assert problem == origami.moe_problem_t(**MOE_LAYER)
    assert infer_problem({"x": A}, problem=problem) == problem


Q, KV = make_tensor(2, 32, 512, 128), make_tensor(2, 8, 4096, 128)
Q_BY_TOKEN, KV_BY_TOKEN = make_tensor(2, 512, 32, 128), make_tensor(2, 4096, 8, 128)
ATTENTION_SIGNATURES = {
    "Triton tutorial": (
        {
            "M": ADDEND,
            "Z": 2,
            "H": 32,
            "desc_q": SimpleNamespace(base=Q),
            "desc_k": KV,
            "desc_v": KV,
            "N_CTX": 512,
            "STAGE": 3,
        },
        {"causal": True},
    ),
    "FlagGems": ({"Q": Q, "K": KV, "V": KV, "q_head_num": 32, "Q_CTX": 512, "STAGE": 1}, {}),
    "FlashAttention": (
        {"Q": Q_BY_TOKEN, "K": KV_BY_TOKEN, "V": KV_BY_TOKEN, "nheads": 32, "IS_CAUSAL": True},
        {"causal": True},
    ),
    "strides only": (
        {"q_ptr": Q, "k_ptr": KV, "v_ptr": KV, "stride_qh": 512 * 128, "SLIDING_WINDOW": 256},
        {"window": 256},
    ),
}


@pytest.mark.parametrize(("arguments", "fields"), ATTENTION_SIGNATURES.values(), ids=ATTENTION_SIGNATURES)
def test_infers_attention(infer_problem, arguments, fields):
    sizes = {"batch": 2, "q_heads": 32, "kv_heads": 8, "q_length": 512, "kv_length": 4096}
    expected = origami.attention_problem_t(**sizes, head_dim=128, v_head_dim=128, type="f16", kv_type="f16", **fields)
    assert infer_problem(arguments) == expected


def test_infers_attention_with_the_batch_in_the_head_axis(infer_problem):
    problem = infer_problem({**dict.fromkeys("qkv", make_tensor(64, 512, 128)), "seq_len": 512, "H": 32})
    assert (problem.batch, problem.q_heads, problem.kv_heads, problem.kv_length) == (1, 64, 64, 512)


class SymInt(int):
    """Has the name of PyTorch's symbolic integer."""


UNDETERMINED_LAUNCHES = {
    "no m": (make_arguments(M=None), 'pass m="NAME"'),
    "no output": (make_arguments(c_ptr=0), 'pass out="NAME"'),
    "two values of m": (make_arguments(size_m=7), "m matches M, size_m"),
    "symbolic size": (make_arguments(M=SymInt(M)), "not a concrete integer"),
    "uint8": (make_arguments(b_ptr=make_tensor(K, N, dtype="uint8")), r'torch.uint8.*problem=\{"b_dtype"'),
    "packed int32": (make_arguments(b_ptr=make_tensor(K, N // 8, dtype="int32")), r"b_ptr is \(1024, 512\)"),
    "grouped weights": (make_arguments(b_ptr=make_tensor(8, K, N)), "batch is inconsistent"),
    "split-K partial tiles": (make_arguments(c_ptr=make_tensor(4, M, N)), "batch is inconsistent"),
    "batch without an axis": (make_arguments(batch_size=4), "batch is inconsistent"),
    "two outputs": (make_arguments(d_ptr=ADDEND), "ambiguous"),
    "input gradient": ({"grad": ADDEND, "packed": W, "dx": A, **SIZES}, "ambiguous"),
    "paged KV cache": ({"q": make_tensor(7, 32, 128), "k": KV, "v": KV}, "not dense"),
    "unknown head axis": ({"q": Q, "k": KV, "v": KV}, "head axis"),
    "attention backward": ({"Q": Q, "K": KV, "V": KV, "DQ": Q, "H": 32}, "backward"),
}


@pytest.mark.parametrize(("arguments", "message"), UNDETERMINED_LAUNCHES.values(), ids=UNDETERMINED_LAUNCHES)
def test_an_undetermined_problem_warns_and_keeps_every_config(configs, arguments, message):
    with pytest.warns(UserWarning, match=message):
        assert prune(configs, arguments) == configs


def test_a_config_without_a_tile_warns_and_keeps_every_config(triton_config):
    configs = [triton_config({"BLOCK_M": m, "BLOCK_N": 64}) for m in (32, 64)]
    with pytest.warns(UserWarning, match="no BLOCK_K"):
        assert prune(configs, make_arguments(), 1) == configs


def test_an_unknown_gpu_warns_and_keeps_every_config(configs, monkeypatch):
    def fail_query(device):
        raise RuntimeError("the architecture 'sm_35' has no table")

    monkeypatch.setattr(origami, "get_hardware_for_device", fail_query)
    with pytest.warns(UserWarning, match="sm_35"):
        assert prune(configs, make_arguments()) == configs
    assert len(prune(configs, make_arguments(), 3, hardware="h200")) == 3


def test_keeps_every_config_while_pytorch_traces(configs, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(compiler=SimpleNamespace(is_compiling=lambda: True)))
    assert prune(configs, make_arguments()) == configs


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"m": "rows"}, ValueError, r"m='rows'\) names no argument; the kernel has a_ptr"),
        ({"out": "M"}, ValueError, "gives 512, not a tensor"),
        ({"rows": "M"}, TypeError, "no argument 'rows'"),
        ({"m": "M", "q_length": "N"}, TypeError, "different operations"),
        ({"count": 0}, ValueError, "count is 0"),
        ({"problem": {"element_type": "f4"}}, TypeError, "no field 'element_type'"),
    ],
)
def test_an_invalid_option_raises(configs, options, error, message):
    with pytest.raises(error, match=message):
        prune(configs, make_arguments(), **options)
