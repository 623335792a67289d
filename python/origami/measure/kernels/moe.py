"""The Triton kernel of a mixture-of-experts layer that Origami times, with the host code that routes its tokens.

The layout is that of vLLM and SGLang. A slot is one (token, expert) pair. Slots are sorted by expert and padded to
block_m, the grid is sized for the worst routing, and surplus workgroups exit at once.
"""

import heapq
import math
import random
from collections.abc import Sequence
from typing import Any, NamedTuple

import triton
import triton.language as tl

from .offline import Compilation, get_pointer_type

_UNSPECIALIZED = ["max_row_tiles", "slot_count", "slots_per_row", "group_m"]


class MoeKernel(NamedTuple):
    """Everything that is fixed when `moe_gemm` is compiled."""

    dtype: str
    block_m: int
    block_n: int
    block_k: int
    waves: int
    stages: int
    scale_block: int = 0
    """Elements of k for each FP32 scale; 0 for no scales. block_k must divide it."""
    weight_dtype: str = ""
    """A narrower type, such as "i8", that the loop converts to `dtype`; empty if the weights are `dtype`."""
    swaps_operands: bool = False
    """Whether the loop computes the transposed tile, so that block_n fills the rows of the matrix instruction."""
    has_scalar_weight_scale: bool = False
    """Whether a step loads one weight scale, not one for each column. block_n must divide scale_block."""

    def get_constants(self) -> dict[str, Any]:
        """The tl.constexpr arguments of `moe_gemm`, in declaration order."""
        names = "block_m", "block_n", "block_k", "scale_block", "swaps_operands", "has_scalar_weight_scale"
        return {name: getattr(self, name) for name in names}


class SlotLayout(NamedTuple):
    """The routing arguments of `moe_gemm` for one block_m. The lists become int32 tensors."""

    sorted_slots: list[int]
    """block_m entries for each row tile; padding holds the slot count."""
    tile_experts: list[int]
    """The expert of each row tile in use. Its length is the value behind `used_row_tiles`."""
    max_row_tiles: int


@triton.jit(do_not_specialize=_UNSPECIALIZED)
def moe_gemm(
    a: tl.tensor,
    b: tl.tensor,
    out: tl.tensor,
    sorted_slots: tl.tensor,
    tile_experts: tl.tensor,
    used_row_tiles: tl.tensor,
    routing_weights: tl.tensor,
    a_scales: tl.tensor,
    b_scales: tl.tensor,
    n: tl.tensor,
    k: tl.tensor,
    max_row_tiles: tl.tensor,
    slot_count: tl.tensor,
    slots_per_row: tl.tensor,
    group_m: tl.tensor,
    block_m: tl.constexpr,
    block_n: tl.constexpr,
    block_k: tl.constexpr,
    scale_block: tl.constexpr,
    swaps_operands: tl.constexpr,
    has_scalar_weight_scale: tl.constexpr,
) -> None:
    """out[slot] = routing_weights[slot] * a[slot // slots_per_row] @ b[expert of slot].T, where b is [experts, n, k].

    The grid is (max_row_tiles * cdiv(n, block_n),). slots_per_row is top_k in the up stage and 1 in the down stage.
    a_scales is [rows of a, k / scale_block] and b_scales is [experts, n / scale_block, k / scale_block].
    """
    tile_index = tl.program_id(0)
    group_tiles = group_m * tl.cdiv(n, block_n)
    first_row_tile = tile_index // group_tiles * group_m
    group_height = tl.minimum(max_row_tiles - first_row_tile, group_m)
    row_tile = first_row_tile + tile_index % group_tiles % group_height
    if row_tile >= tl.load(used_row_tiles):
        return
    slots = tl.load(sorted_slots + row_tile * block_m + tl.arange(0, block_m)).to(tl.int64)
    is_used = slots < slot_count
    expert = tl.load(tile_experts + row_tile).to(tl.int64)
    rows = slots // slots_per_row
    first_column = tile_index % group_tiles // group_height * block_n
    columns = first_column + tl.arange(0, block_n)
    wrapped_columns = (columns % n).to(tl.int64)
    k_offsets = tl.arange(0, block_k)
    # `broadcast_axis` expands a vector over rows to the accumulator's shape; the other axis expands one over columns.
    broadcast_axis: tl.constexpr = 0 if swaps_operands else 1
    a_k_offsets = tl.expand_dims(k_offsets, 1 - broadcast_axis)
    b_k_offsets = tl.expand_dims(k_offsets, broadcast_axis)
    a_pointers = a + tl.expand_dims(rows, broadcast_axis) * k + a_k_offsets
    b_pointers = b + expert * n * k + tl.expand_dims(wrapped_columns, 1 - broadcast_axis) * k + b_k_offsets
    if scale_block > 0:
        tl.static_assert(scale_block % block_k == 0, "block_k must divide scale_block")
        scales_per_row = tl.cdiv(k, scale_block)
        a_scale_pointers = a_scales + rows * scales_per_row
        scale_columns = first_column if has_scalar_weight_scale else wrapped_columns
        b_scale_rows = expert * tl.cdiv(n, scale_block) + scale_columns // scale_block
        b_scale_pointers = b_scales + b_scale_rows * scales_per_row

    accumulator = tl.zeros((block_n, block_m) if swaps_operands else (block_m, block_n), tl.float32)
    for step in range(tl.cdiv(k, block_k)):
        remaining_k = k - step * block_k
        a_tile = tl.load(a_pointers, tl.expand_dims(is_used, broadcast_axis) & (a_k_offsets < remaining_k), 0.0)
        b_tile = tl.load(b_pointers, b_k_offsets < remaining_k, 0.0).to(a_tile.dtype)
        lhs, rhs = (b_tile, a_tile) if swaps_operands else (a_tile, b_tile)
        if scale_block > 0:
            a_scale = tl.load(a_scale_pointers + step * block_k // scale_block, is_used, 0.0)
            b_scale = tl.load(b_scale_pointers + step * block_k // scale_block)
            if not has_scalar_weight_scale:
                b_scale = tl.expand_dims(b_scale, 1 - broadcast_axis)
            accumulator += tl.dot(lhs, rhs) * tl.expand_dims(a_scale, broadcast_axis) * b_scale
        else:
            accumulator = tl.dot(lhs, rhs, accumulator)
        a_pointers += block_k
        b_pointers += block_k

    if swaps_operands:
        accumulator = tl.trans(accumulator)
    accumulator *= tl.load(routing_weights + slots, is_used, 0.0)[:, None]
    is_in_bounds = is_used[:, None] & (columns[None, :] < n)
    tl.store(out + slots[:, None] * n + columns[None, :], accumulator.to(out.dtype.element_ty), is_in_bounds)


def apply_serving_options(kernel: MoeKernel, target: Any) -> MoeKernel:
    """Returns `kernel` with the options that vLLM derives from the tile, the type and the target."""
    is_f8_on_hopper = kernel.dtype == "f8" and (target.backend, target.arch) == ("cuda", 90)
    return kernel._replace(
        swaps_operands=is_f8_on_hopper and kernel.block_m < 64 <= kernel.block_n,
        has_scalar_weight_scale=kernel.scale_block > 0 and kernel.scale_block % kernel.block_n == 0,
    )


def describe_moe_gemm(kernel: MoeKernel, target: Any) -> Compilation:
    types = {
        "a": get_pointer_type(kernel.dtype, target),
        "b": get_pointer_type(kernel.weight_dtype or kernel.dtype, target),
        "out": "*bf16",
        **dict.fromkeys(("sorted_slots", "tile_experts", "used_row_tiles"), "*i32"),
        **dict.fromkeys(("routing_weights", "a_scales", "b_scales"), "*fp32"),
        **dict.fromkeys(("n", "k", *_UNSPECIALIZED), "i32"),
    }
    options = {"num_warps": kernel.waves, "num_stages": kernel.stages}
    return Compilation(moe_gemm, target, types, kernel.get_constants(), options, _UNSPECIALIZED)


def sample_routing(tokens: int, experts: int, top_k: int, skew: float, rng: random.Random) -> list[int]:
    """Returns the expert of each slot: top_k distinct ones for each token, in token order.

    The experts' log popularity is normal with standard deviation `skew`.
    """
    if skew == 0:
        return [expert for _ in range(tokens) for expert in rng.sample(range(experts), top_k)]
    popularities = [math.exp(rng.gauss(0, skew)) for _ in range(experts)]
    slot_experts: list[int] = []
    for _ in range(tokens):
        # The earliest of exponential arrivals are a weighted sample without replacement.
        arrivals = list(map(rng.expovariate, popularities))
        slot_experts += heapq.nsmallest(top_k, range(experts), key=arrivals.__getitem__)
    return slot_experts


def sort_slots(slot_experts: Sequence[int], experts: int, block_m: int) -> SlotLayout:
    slot_count = len(slot_experts)
    expert_slots: list[list[int]] = [[] for _ in range(experts)]
    for slot, expert in enumerate(slot_experts):
        expert_slots[expert].append(slot)
    sorted_slots: list[int] = []
    tile_experts: list[int] = []
    for expert, slots in enumerate(expert_slots):
        sorted_slots += slots + [slot_count] * (-len(slots) % block_m)
        tile_experts += [expert] * math.ceil(len(slots) / block_m)
    max_row_tiles = min(math.ceil((slot_count + experts * (block_m - 1)) / block_m), slot_count)
    return SlotLayout(sorted_slots, tile_experts, max_row_tiles)
