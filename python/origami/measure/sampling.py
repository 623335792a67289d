"""Random problems of each operation, with the sizes of language models and some irregular ones."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import origami

# A longer kernel adds no information to a fit, and uses up the time budget.
_MAX_PEAK_SECONDS = 1e-3
_MAX_OPERAND_BYTES = 1 << 30
_SCALE_BLOCK = 128


class Sample(NamedTuple):
    problem: Any
    flops: float
    max_operand_elements: int


def _sample_size(rng: random.Random, lowest: int, highest: int, multiple: int = 16) -> int:
    """Log-uniform."""
    return max(1, round(math.exp(rng.uniform(math.log(lowest), math.log(highest))) / multiple)) * multiple


def _sample_gemm(rng: random.Random, dtype: str) -> Sample:
    """Column-major, so n is the token count."""
    kind = rng.choices(("layer", "square", "irregular", "long k", "batch"), weights=(3, 2, 3, 1, 1))[0]
    batch = 1
    if kind == "layer":
        m, n, k = _sample_size(rng, 256, 32768, 256), 2 ** rng.randrange(14), _sample_size(rng, 512, 16384, 256)
    elif kind == "square":
        m, n, k = (128 * rng.randint(1, 64) for _ in range(3))
    elif kind == "irregular":
        m, n, k = _sample_size(rng, 64, 16384), _sample_size(rng, 16, 16384, 1), _sample_size(rng, 64, 16384)
    elif kind == "long k":
        m, n, k = _sample_size(rng, 32, 1024), _sample_size(rng, 16, 1024), _sample_size(rng, 4096, 65536)
    else:
        m, n, k = (_sample_size(rng, 32, 2048) for _ in range(3))
        batch = _sample_size(rng, 2, 256, 1)
    # FP8 matrix instructions need k to be contiguous in both operands.
    scale_block, a_transpose = (rng.choice((0, _SCALE_BLOCK)), "T") if dtype == "f8" else (0, rng.choice("TN"))
    problem = origami.problem_t(
        size=(m, n, k),
        batch=batch,
        a_transpose=a_transpose,
        b_transpose="N",
        a_dtype=dtype,
        b_dtype=dtype,
        a_mx_block_size=scale_block,
        b_mx_block_size=scale_block,
    )
    return Sample(problem, 2 * m * n * k * batch, batch * max(m * k, n * k, m * n))


def _sample_group_sizes(rng: random.Random, tokens: int, experts: int, top_k: int) -> list[int]:
    """A stated routing removes the routing's variance from the fit. An expert has at most one row for each token."""
    skew = rng.choice((0, 0, 0.5, 1))
    popularities = [math.exp(rng.gauss(0, skew)) for _ in range(experts)]
    sizes = [0] * experts
    while missing_count := tokens * top_k - sum(sizes):
        weights = [popularity * (size < tokens) for popularity, size in zip(popularities, sizes, strict=True)]
        for expert in rng.choices(range(experts), weights, k=missing_count):
            sizes[expert] = min(sizes[expert] + 1, tokens)
    return sizes


def _sample_moe(rng: random.Random, dtype: str) -> Sample:
    experts = 2 ** rng.randint(3, 8)
    top_k, tokens = rng.choice((1, 2, 4, 6, 8)), _sample_size(rng, 1, 8192, 1)
    hidden, intermediate = _sample_size(rng, 1024, 8192, 128), _sample_size(rng, 128, 8192, 128)
    problem = origami.moe_problem_t(
        tokens=tokens,
        experts=experts,
        top_k=top_k,
        hidden=hidden,
        intermediate=intermediate,
        a_type=dtype,
        b_type=dtype,
        scale_block=_SCALE_BLOCK if dtype == "f8" else 0,
        stage=rng.choice(("up", "down")),
        group_sizes=_sample_group_sizes(rng, tokens, experts, top_k),
    )
    weights, slots = 2 * intermediate * hidden, tokens * top_k
    return Sample(problem, 2 * slots * weights, max(experts * weights, slots * max(2 * intermediate, hidden)))


def _sample_attention(rng: random.Random, dtype: str) -> Sample:
    kv_heads = rng.choice((1, 2, 4, 8, 16))
    q_heads, head_dim = kv_heads * rng.choice((1, 2, 4, 5, 8)), rng.choice((64, 128, 128, 256))
    kind = rng.choices(("prefill", "chunk", "decode"), weights=(3, 1, 3))[0]
    if kind == "prefill":
        batch, q_length = _sample_size(rng, 1, 32, 1), _sample_size(rng, 64, 16384, 1)
        kv_length = q_length
    elif kind == "chunk":
        batch, q_length = _sample_size(rng, 1, 8, 1), _sample_size(rng, 32, 2048)
        kv_length = q_length + _sample_size(rng, 256, 32768, 1)
    else:
        batch, q_length = _sample_size(rng, 1, 256, 1), rng.choice((1, 1, 1, 2, 4, 8))
        kv_length = _sample_size(rng, 128, 65536, 1)
    causal = kind != "prefill" or rng.random() < 0.6
    problem = origami.attention_problem_t(
        batch=batch,
        q_heads=q_heads,
        kv_heads=kv_heads,
        q_length=q_length,
        kv_length=kv_length,
        head_dim=head_dim,
        type=dtype,
        causal=causal,
        window=rng.choice((0, 0, 0, 0, 128, 4096)) if causal else 0,
    )
    flops = 4 * batch * q_heads * q_length * kv_length * head_dim
    return Sample(problem, flops, batch * max(kv_length * kv_heads, q_length * q_heads) * head_dim)


SAMPLERS: dict[str, Callable[[random.Random, str], Sample]] = {
    "gemm": _sample_gemm,
    "moe": _sample_moe,
    "attention": _sample_attention,
}


def list_default_types(operation: str, gpu: origami.hardware_t) -> list[str]:
    return ["bf16", "f8"] if operation != "attention" and gpu.peak_tflops("f8") > 0 else ["bf16"]


def sample_problems(
    operation: str, gpu: origami.hardware_t, dtypes: Sequence[str], max_operand_bytes: int, seed: int
) -> Iterator[Any]:
    """Never ends."""
    rng = random.Random(seed)
    max_flops = gpu.peak_tflops("f16") * 1e12 * _MAX_PEAK_SECONDS or math.inf
    max_elements = min(max_operand_bytes, _MAX_OPERAND_BYTES) // 2
    while True:
        problem, flops, elements = SAMPLERS[operation](rng, rng.choice(dtypes))
        if flops <= max_flops and elements <= max_elements:
            yield origami.resolve_defaults(problem)
