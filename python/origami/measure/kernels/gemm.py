"""The Triton GEMM that Origami times and compiles: out[m, n] = a[m, k] @ b[k, n], row-major."""

from typing import Any, NamedTuple

import triton
import triton.language as tl

from .offline import Compilation, get_pointer_type

REDUCTION_BLOCK = 512
_WIDE_OUTPUT_TYPES = {"f64": "f64", "f32": "f32", "xf32": "f32", "i8": "i32"}


class GemmKernel(NamedTuple):
    """Everything that is fixed when `gemm` is compiled."""

    dtype: str
    block_m: int
    block_n: int
    block_k: int
    waves: int
    stages: int
    """0 for Triton's default."""
    a_is_k_major: bool = True
    b_is_k_major: bool = True
    splits_k: bool = False
    """Whether the output holds partial sums, in the accumulator's type, for `reduce_splits`."""
    scale_block: int = 0
    """Elements of k for each FP32 scale; 0 for no scales. block_k must divide it."""
    is_aligned: bool = True
    """Whether n, k and the leading dimensions are multiples of 16, and m too unless a is k-major."""
    has_bias: bool = False
    has_beta: bool = False
    waves_per_eu: int = 0
    kpack: int = 1
    instruction_size: int = 0
    """Triton's matrix_instr_nonkdim."""

    def get_output_type(self) -> str:
        return _WIDE_OUTPUT_TYPES.get(self.dtype, "f32" if self.splits_k else "bf16")

    def get_constants(self) -> dict[str, Any]:
        """The tl.constexpr arguments of `gemm`, in declaration order."""
        names = "block_m", "block_n", "block_k", "a_is_k_major", "b_is_k_major", "scale_block", "has_bias", "has_beta"
        return {
            **{name: getattr(self, name) for name in names},
            "precision": "tf32" if self.dtype == "xf32" else "ieee",
        }


@triton.jit(do_not_specialize=["group_m"])
def gemm(
    a: tl.tensor,
    b: tl.tensor,
    out: tl.tensor,
    a_scales: tl.tensor,
    b_scales: tl.tensor,
    bias: tl.tensor,
    m: tl.tensor,
    n: tl.tensor,
    k: tl.tensor,
    lda: tl.tensor,
    ldb: tl.tensor,
    ldd: tl.tensor,
    group_m: tl.tensor,
    block_m: tl.constexpr,
    block_n: tl.constexpr,
    block_k: tl.constexpr,
    a_is_k_major: tl.constexpr,
    b_is_k_major: tl.constexpr,
    scale_block: tl.constexpr,
    has_bias: tl.constexpr,
    has_beta: tl.constexpr,
    precision: tl.constexpr,
) -> None:
    """The grid is (tiles, splits of k, batch). Split s of batch item i writes output matrix i * splits + s.

    a_scales is [m, k / scale_block] and b_scales is [n / scale_block, k / scale_block], shared by the batch.
    Pointers that the constants leave unused may be any tensor.
    """
    tile_index, split_index, batch_index = tl.program_id(0), tl.program_id(1), tl.program_id(2)
    split_count = tl.num_programs(1)
    group_tiles = group_m * tl.cdiv(n, block_n)
    first_tile_m = tile_index // group_tiles * group_m
    group_height = tl.minimum(tl.cdiv(m, block_m) - first_tile_m, group_m)
    rows = (first_tile_m + tile_index % group_tiles % group_height) * block_m + tl.arange(0, block_m)
    columns = tile_index % group_tiles // group_height * block_n + tl.arange(0, block_n)
    step_count = tl.cdiv(tl.cdiv(k, block_k), split_count)
    first_step = split_index * step_count
    k_offsets = first_step * block_k + tl.arange(0, block_k)

    if a_is_k_major:
        a_pointers, a_step = a + batch_index * m * lda + (rows % m)[:, None] * lda + k_offsets[None, :], block_k
    else:
        a_pointers, a_step = a + batch_index * k * lda + (rows % m)[:, None] + k_offsets[None, :] * lda, block_k * lda
    if b_is_k_major:
        b_pointers, b_step = b + batch_index * n * ldb + (columns % n)[None, :] * ldb + k_offsets[:, None], block_k
    else:
        b_pointers = b + batch_index * k * ldb + (columns % n)[None, :] + k_offsets[:, None] * ldb
        b_step = block_k * ldb
    if scale_block > 0:
        tl.static_assert(scale_block % block_k == 0, "block_k must divide scale_block")
        a_scale_pointers = a_scales + rows % m * tl.cdiv(k, scale_block)
        b_scale_pointers = b_scales + columns % n // scale_block * tl.cdiv(k, scale_block)

    input_type: tl.constexpr = a.dtype.element_ty
    accumulator_type: tl.constexpr = (
        tl.int32 if input_type == tl.int8 else tl.float64 if input_type == tl.float64 else tl.float32
    )
    accumulator = tl.zeros((block_m, block_n), accumulator_type)
    for step in range(first_step, tl.minimum(first_step + step_count, tl.cdiv(k, block_k))):
        is_in_range = tl.arange(0, block_k) < k - step * block_k
        a_tile = tl.load(a_pointers, is_in_range[None, :], 0.0)
        b_tile = tl.load(b_pointers, is_in_range[:, None], 0.0)
        if scale_block > 0:
            a_scale = tl.load(a_scale_pointers + step * block_k // scale_block)
            b_scale = tl.load(b_scale_pointers + step * block_k // scale_block)
            accumulator += tl.dot(a_tile, b_tile) * a_scale[:, None] * b_scale[None, :]
        else:
            accumulator = tl.dot(a_tile, b_tile, accumulator, precision, out_dtype=accumulator_type)
        a_pointers += a_step
        b_pointers += b_step

    out_pointers = out + (batch_index * split_count + split_index) * m * ldd + rows[:, None] * ldd + columns[None, :]
    is_in_bounds = (rows[:, None] < m) & (columns[None, :] < n)
    if has_bias:
        accumulator += tl.load(bias + columns % n).to(accumulator_type)[None, :]
    result = accumulator.to(out.dtype.element_ty)
    if has_beta:
        result += tl.load(out_pointers, is_in_bounds, 0)
    tl.store(out_pointers, result, is_in_bounds)


@triton.jit
def reduce_splits(
    partial_sums: tl.tensor, out: tl.tensor, element_count: int, split_count: int, block: tl.constexpr
) -> None:
    offsets = tl.program_id(0) * block + tl.arange(0, block)
    total = tl.zeros((block,), partial_sums.dtype.element_ty)
    for split_index in tl.range(0, split_count, loop_unroll_factor=4):
        total += tl.load(partial_sums + split_index * element_count + offsets, offsets < element_count, 0)
    tl.store(out + offsets, total.to(out.dtype.element_ty), offsets < element_count)


def describe_gemm(kernel: GemmKernel, target: Any) -> Compilation:
    operand, output = (get_pointer_type(dtype, target) for dtype in (kernel.dtype, kernel.get_output_type()))
    pointers = {"a": operand, "b": operand, "out": output, "a_scales": "*fp32", "b_scales": "*fp32", "bias": output}
    sizes = dict.fromkeys(("m", "n", "k", "lda", "ldb", "ldd", "group_m"), "i32")
    options = {"num_warps": kernel.waves, "num_stages": kernel.stages or None}
    if target.backend == "hip":
        options |= {
            "waves_per_eu": kernel.waves_per_eu,
            "kpack": kernel.kpack,
            "matrix_instr_nonkdim": kernel.instruction_size,
        }
    unaligned = list(sizes) if not kernel.is_aligned else ["group_m", "m"] if kernel.a_is_k_major else ["group_m"]
    return Compilation(gemm, target, pointers | sizes, kernel.get_constants(), options, unaligned)


def describe_reduction(target: Any) -> Compilation:
    """Of `reduce_splits`, from FP32 to BF16."""
    types = {"partial_sums": "*fp32", "out": "*bf16", "element_count": "i32", "split_count": "i32"}
    return Compilation(reduce_splits, target, types, {"block": REDUCTION_BLOCK}, {}, unaligned=["split_count"])
