"""The Triton flash attention kernel that Origami times and checks its resource estimates against.

Tensors are contiguous, as (batch, sequence, head, dimension). A causal mask is aligned to the last key.
"""

from typing import Any, NamedTuple

import triton
import triton.language as tl

from .offline import Compilation, get_pointer_type

NO_WINDOW = 1 << 30
"""The `window` argument that leaves every key visible."""

_SIZES = "q_length", "kv_length", "q_heads", "kv_heads", "packed_heads", "causal", "window", "kv_splits"


class AttentionKernel(NamedTuple):
    """Everything that is fixed when `attention` is compiled."""

    dtype: str
    head_dim: int
    v_head_dim: int
    block_m: int
    block_n: int
    waves: int
    stages: int
    """0 for Triton's default."""
    kv_dtype: str = ""
    """The type of K and V in memory; empty for dtype."""
    waves_per_eu: int = 0

    def get_output_type(self) -> str:
        return self.dtype if self.dtype in ("f16", "f32") else "bf16"

    def get_constants(self) -> dict[str, Any]:
        """The tl.constexpr arguments of `attention`, in declaration order. Head sizes are padded to powers of two."""
        return {
            **{name: getattr(self, name) for name in ("block_m", "block_n", "head_dim", "v_head_dim")},
            "block_qk": triton.next_power_of_2(max(self.head_dim, 16)),
            "block_v": triton.next_power_of_2(max(self.v_head_dim, 16)),
            "precision": "ieee" if self.dtype == "f32" else None,
        }


@triton.jit
def _load_rows(
    row_pointers: tl.tensor, is_valid: tl.tensor, width: tl.constexpr, block: tl.constexpr, is_masked: tl.constexpr
) -> tl.tensor:
    columns = tl.arange(0, block)[None, :]
    pointers = row_pointers[:, None] + columns
    if width < block:
        tile = tl.load(pointers, is_valid[:, None] & (columns < width), 0.0)
    elif is_masked:
        tile = tl.load(pointers, is_valid[:, None], 0.0)
    else:
        tile = tl.load(pointers)
    return tile


@triton.jit
def _accumulate_tile(
    state: tl.tuple,
    inputs: tl.tuple,
    tile_index: tl.tensor,
    block_n: tl.constexpr,
    head_dim: tl.constexpr,
    v_head_dim: tl.constexpr,
    precision: tl.constexpr,
    is_masked: tl.constexpr,
) -> tl.tuple:
    """One step of the online softmax: returns the rows' running maximum, their sum and the unnormalized output."""
    maximum, total, accumulator = state
    queries, k, v, kv_length, kv_heads, positions, window = inputs
    keys = tile_index * block_n + tl.arange(0, block_n)
    is_valid = keys < kv_length
    k_tile = _load_rows(k + keys * (kv_heads * head_dim), is_valid, head_dim, queries.shape[1], is_masked)
    v_tile = _load_rows(v + keys * (kv_heads * v_head_dim), is_valid, v_head_dim, accumulator.shape[1], is_masked)
    scores = tl.dot(queries, tl.trans(k_tile).to(queries.dtype), input_precision=precision) * (
        1.44269504 / head_dim**0.5
    )
    if is_masked:
        is_visible = (keys[None, :] <= positions[:, None]) & (keys[None, :] > positions[:, None] - window)
        scores = tl.where(is_visible, scores, float("-inf"))
    new_maximum = tl.maximum(maximum, tl.max(scores, 1))
    probabilities = tl.exp2(scores - new_maximum[:, None])
    correction = tl.exp2(maximum - new_maximum)
    accumulator = tl.dot(
        probabilities.to(queries.dtype),
        v_tile.to(queries.dtype),
        accumulator * correction[:, None],
        input_precision=precision,
    )
    return new_maximum, total * correction + tl.sum(probabilities, 1), accumulator


@triton.jit(do_not_specialize=_SIZES)
def attention(
    q: tl.tensor,
    k: tl.tensor,
    v: tl.tensor,
    out: tl.tensor,
    partial_out: tl.tensor,
    partial_lse: tl.tensor,
    q_length: tl.tensor,
    kv_length: tl.tensor,
    q_heads: tl.tensor,
    kv_heads: tl.tensor,
    packed_heads: tl.tensor,
    causal: tl.tensor,
    window: tl.tensor,
    kv_splits: tl.tensor,
    block_m: tl.constexpr,
    block_n: tl.constexpr,
    head_dim: tl.constexpr,
    v_head_dim: tl.constexpr,
    block_qk: tl.constexpr,
    block_v: tl.constexpr,
    precision: tl.constexpr,
) -> None:
    """The grid is (ceil(q_length * packed_heads / block_m), batch * q_heads / packed_heads, kv_splits).

    With kv_splits above 1 it writes FP32 partial_out[row, split, v_head_dim] and partial_lse[row, split], not `out`.
    """
    head_groups = q_heads // packed_heads
    batch_index = (tl.program_id(1) // head_groups).to(tl.int64)
    first_head = tl.program_id(1) % head_groups * packed_heads
    first_row, split_index = tl.program_id(0) * block_m, tl.program_id(2)
    rows = first_row + tl.arange(0, block_m)
    is_valid = rows < q_length * packed_heads
    query_indices = tl.minimum(rows // packed_heads, q_length - 1)
    output_rows = (batch_index * q_length + query_indices) * q_heads + first_head + rows % packed_heads
    queries = _load_rows(q + output_rows * head_dim, is_valid, head_dim, block_qk, True)
    kv_row = batch_index * kv_length * kv_heads + first_head // (q_heads // kv_heads)

    # Tiles in [full_begin, full_end) are visible to every row, and need no mask.
    positions = kv_length - 1 - causal * (q_length - 1 - query_indices)
    first_position = kv_length - 1 - causal * (q_length - 1 - first_row // packed_heads)
    last_position = kv_length - 1 - causal * tl.maximum(q_length - 1 - (first_row + block_m - 1) // packed_heads, 0)
    begin = tl.maximum(first_position - window + 1, 0) // block_n
    end = last_position // block_n + 1
    tiles_per_split = tl.cdiv(end - begin, kv_splits)
    begin = tl.minimum(begin + split_index * tiles_per_split, end)
    end = tl.minimum(begin + tiles_per_split, end)
    full_begin = tl.minimum(tl.maximum(tl.cdiv(tl.maximum(last_position - window + 1, 0), block_n), begin), end)
    full_end = tl.maximum(tl.minimum((first_position + 1) // block_n, end), full_begin)

    inputs = queries, k + kv_row * head_dim, v + kv_row * v_head_dim, kv_length, kv_heads, positions, window
    state = (
        tl.full((block_m,), -1e30, tl.float32),
        tl.zeros((block_m,), tl.float32),
        tl.zeros((block_m, block_v), tl.float32),
    )
    for tile_index in range(full_begin, full_end):
        state = _accumulate_tile(state, inputs, tile_index, block_n, head_dim, v_head_dim, precision, False)
    for index in range(begin, end - (full_end - full_begin)):
        masked_index = tl.where(index < full_begin, index, index + full_end - full_begin)
        state = _accumulate_tile(state, inputs, masked_index, block_n, head_dim, v_head_dim, precision, True)

    maximum, total, accumulator = state
    total = tl.maximum(total, 1e-30)
    result = accumulator / total[:, None]
    columns = tl.arange(0, block_v)[None, :]
    is_stored = is_valid[:, None] & (columns < v_head_dim)
    if kv_splits == 1:
        tl.store(out + output_rows[:, None] * v_head_dim + columns, result.to(out.dtype.element_ty), is_stored)
    else:
        partial_rows = output_rows * kv_splits + split_index
        tl.store(partial_out + partial_rows[:, None] * v_head_dim + columns, result, is_stored)
        tl.store(partial_lse + partial_rows, maximum + tl.log2(total), is_valid)


@triton.jit(do_not_specialize=["kv_splits"])
def reduce_splits(
    partial_out: tl.tensor,
    partial_lse: tl.tensor,
    out: tl.tensor,
    kv_splits: tl.tensor,
    block_splits: tl.constexpr,
    v_head_dim: tl.constexpr,
    block_v: tl.constexpr,
) -> None:
    """The grid is (batch * q_length * q_heads,). block_splits is kv_splits rounded up to a power of two."""
    row = tl.program_id(0).to(tl.int64)
    splits, columns = tl.arange(0, block_splits), tl.arange(0, block_v)
    partial_rows, is_valid = row * kv_splits + splits, splits < kv_splits
    lse = tl.load(partial_lse + partial_rows, is_valid, float("-inf"))
    weights = tl.exp2(lse - tl.max(lse))
    values = _load_rows(partial_out + partial_rows * v_head_dim, is_valid, v_head_dim, block_v, True)
    result = tl.sum(values * weights[:, None], 0) / tl.sum(weights)
    tl.store(out + row * v_head_dim + columns, result.to(out.dtype.element_ty), columns < v_head_dim)


def describe_attention(kernel: AttentionKernel, target: Any) -> Compilation:
    query, cache, output = (
        get_pointer_type(dtype, target)
        for dtype in (kernel.dtype, kernel.kv_dtype or kernel.dtype, kernel.get_output_type())
    )
    pointers = {"q": query, "k": cache, "v": cache, "out": output, "partial_out": "*fp32", "partial_lse": "*fp32"}
    options = {"num_warps": kernel.waves, "num_stages": kernel.stages or None}
    if target.backend == "hip":
        options["waves_per_eu"] = kernel.waves_per_eu
    argument_types = pointers | dict.fromkeys(_SIZES, "i32")
    return Compilation(attention, target, argument_types, kernel.get_constants(), options, unaligned=_SIZES)


def describe_reduction(kernel: AttentionKernel, kv_splits: int, target: Any) -> Compilation:
    output = get_pointer_type(kernel.get_output_type(), target)
    argument_types = {"partial_out": "*fp32", "partial_lse": "*fp32", "out": output, "kv_splits": "i32"}
    constants = {
        "block_splits": triton.next_power_of_2(kv_splits),
        "v_head_dim": kernel.v_head_dim,
        "block_v": kernel.get_constants()["block_v"],
    }
    return Compilation(reduce_splits, target, argument_types, constants, {}, unaligned=["kv_splits"])
