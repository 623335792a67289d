"""A problem_t and a config_t as a launch of the row-major Triton GEMM."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from triton import cdiv

import origami

from ..buffers import Operand
from ..compilation import Variant
from ..errors import require
from ..kernels.gemm import REDUCTION_BLOCK, GemmKernel, describe_gemm, describe_reduction
from .launch import (
    ALIGNMENT,
    MAX_GRID_YZ,
    MAX_INT32,
    Launch,
    Tensors,
    expand_scales,
    get_output_type_name,
    get_type_name,
)


@dataclass(frozen=True)
class GemmLaunch:
    kernel: GemmKernel
    output_type: str
    m: int
    n: int
    k: int
    batch: int
    split_count: int
    group_m: int
    leading_dimensions: tuple[int, int, int] = (0, 0, 0)
    """Of a, b and out; 0 if packed."""

    def get_strides(self) -> tuple[int, int, int]:
        lda, ldb, ldd = self.leading_dimensions
        return (
            lda or (self.k if self.kernel.a_is_k_major else self.m),
            ldb or (self.k if self.kernel.b_is_k_major else self.n),
            ldd or self.n,
        )

    def list_variants(self) -> tuple[Variant, ...]:
        if not self.kernel.splits_k:
            return (Variant(describe_gemm, (self.kernel,), (("out", self.output_type), ("bias", self.output_type))),)
        reduction_types = ("partial_sums", self.kernel.get_output_type()), ("out", self.output_type)
        return Variant(describe_gemm, (self.kernel,)), Variant(describe_reduction, (), reduction_types)

    def list_operands(self) -> dict[str, Operand]:
        kernel, (lda, ldb, ldd) = self.kernel, self.get_strides()
        operands = {
            "a": Operand(kernel.dtype, self.batch * (self.m if kernel.a_is_k_major else self.k) * lda),
            "b": Operand(kernel.dtype, self.batch * (self.n if kernel.b_is_k_major else self.k) * ldb),
            "out": Operand(self.output_type, self.batch * self.m * ldd, is_output=True),
        }
        if block := kernel.scale_block:
            operands["a_scales"] = Operand("f32", self.m * cdiv(self.k, block))
            operands["b_scales"] = Operand("f32", cdiv(self.n, block) * cdiv(self.k, block))
        if kernel.has_bias:
            operands["bias"] = Operand(self.output_type, self.n)
        if kernel.splits_k:
            operands["partial"] = Operand(kernel.get_output_type(), self.split_count * self.m * ldd, is_output=True)
        return operands

    def run(self, kernels: Sequence[Any], tensors: Tensors) -> None:
        kernel, out = self.kernel, tensors["out"]
        grid = cdiv(self.m, kernel.block_m) * cdiv(self.n, kernel.block_n), self.split_count, self.batch
        kernels[0][grid](
            *(tensors.get(name, out) for name in ("a", "b", "partial", "a_scales", "b_scales", "bias")),
            *(self.m, self.n, self.k, *self.get_strides(), self.group_m),
            *kernel.get_constants().values(),
        )
        if kernel.splits_k:
            reduce_splits = kernels[1][cdiv(len(out), REDUCTION_BLOCK), 1, 1]
            reduce_splits(tensors["partial"], out, len(out), self.split_count, REDUCTION_BLOCK)

    def shrink(self) -> "GemmLaunch":
        n, k = (528, 1104) if self.kernel.is_aligned else (531, 1101)
        split_count, batch = (3, 1) if self.kernel.splits_k else (1, 2)
        return replace(self, m=304, n=n, k=k, batch=batch, split_count=split_count, leading_dimensions=(0, 0, 0))

    def compute_reference(self, tensors: Tensors) -> torch.Tensor:
        kernel, m, n, k = self.kernel, self.m, self.n, self.k
        a, b = tensors["a"].double(), tensors["b"].double()
        a = a.view(-1, m, k) if kernel.a_is_k_major else a.view(-1, k, m).mT
        b = b.view(-1, n, k) if kernel.b_is_k_major else b.view(-1, k, n).mT
        if block := kernel.scale_block:
            a = a * expand_scales(tensors["a_scales"], (m, k), (1, block))
            b = b * expand_scales(tensors["b_scales"], (n, k), (block, block))
        product = (a @ b.mT + tensors.get("bias", 0)).flatten()
        return product + tensors["out"] if kernel.has_beta else product


def make_gemm_launches(problem: origami.problem_t, config: origami.config_t) -> list[Launch]:
    dtype = get_type_name(problem.a_dtype)
    require(dtype == get_type_name(problem.b_dtype), "the GEMM kernel needs equal types for A and B")
    require(problem.a_mx_block_size == problem.b_mx_block_size, "the GEMM kernel needs equal scale blocks for A and B")
    require(problem.num_cus == 0, "the GEMM kernel cannot be limited to max_cus")
    # Size, tile extent, whether k is contiguous, and leading dimension.
    a = problem.size.m, config.mt.m, problem.a_transpose == origami.transpose_t.T, problem.lda
    b = problem.size.n, config.mt.n, problem.b_transpose == origami.transpose_t.N, problem.ldb
    # A column-major product is the row-major one with its operands exchanged.
    is_row_major = config.target == origami.target_t.triton
    (m, block_m, a_is_k_major, lda), (n, block_n, b_is_k_major, ldb) = (a, b) if is_row_major else (b, a)
    aligned_sizes = n, problem.size.k, lda, ldb, problem.ldd, 0 if a_is_k_major else m
    kernel = GemmKernel(
        "xf32" if dtype == "f32" and problem.mi_dtype == origami.data_type_t.XFloat32 else dtype,
        *(block_m, block_n, config.mt.k),
        waves=config.waves or 4,
        stages=config.stages,
        a_is_k_major=a_is_k_major,
        b_is_k_major=b_is_k_major,
        splits_k=config.split_k > 1,
        scale_block=problem.a_mx_block_size,
        is_aligned=all(size % ALIGNMENT == 0 for size in aligned_sizes),
        has_bias=problem.bias,
        has_beta=problem.beta != 0,
        waves_per_eu=config.waves_per_eu,
        kpack=config.kpack or 1,
        instruction_size=config.mi.m if config.mi.m == config.mi.n else 0,
    )
    launch = GemmLaunch(
        kernel,
        get_output_type_name(problem.d_dtype),
        *(m, n, problem.size.k, problem.batch),
        split_count=max(config.split_k, 1),
        group_m=max(abs(config.workgroup_mapping), 1),
        leading_dimensions=(lda, ldb, problem.ldd),
    )
    _check_limits(launch)
    return [launch]


def _check_limits(launch: GemmLaunch) -> None:
    kernel, operands = launch.kernel, launch.list_operands()
    packed_strides = replace(launch, leading_dimensions=(0, 0, 0)).get_strides()
    require(
        all(stride >= packed for stride, packed in zip(launch.get_strides(), packed_strides, strict=True)),
        "a leading dimension is less than its matrix's contiguous dimension",
    )
    require(launch.batch <= MAX_GRID_YZ, f"batch exceeds the grid limit of {MAX_GRID_YZ}")
    require(
        all(operand.element_count <= MAX_INT32 for operand in operands.values()),
        f"an operand exceeds the GEMM kernel's limit of {MAX_INT32} elements",
    )
    is_reducible = operands["out"].element_count % ALIGNMENT == 0 and launch.batch == 1
    require(
        not kernel.splits_k or (is_reducible and not kernel.has_bias and not kernel.has_beta),
        f"split_k needs batch 1, no bias, no beta and a multiple of {ALIGNMENT} outputs",
    )
