"""Converts between a GemmKernel and the problem and config by which Origami describes it."""

import origami

from .gemm import GemmKernel

_ALIGNED_SIZE = 4096


def make_problem(kernel: GemmKernel, size: tuple[int, int, int] | None = None) -> origami.problem_t:
    """The default size has the kernel's alignment."""
    extent = _ALIGNED_SIZE if kernel.is_aligned else _ALIGNED_SIZE + 1
    return origami.problem_t(
        size=size or (extent, extent, extent),
        a_dtype=kernel.dtype,
        mi_dtype=kernel.dtype,
        a_transpose="T" if kernel.a_is_k_major else "N",
        b_transpose="N" if kernel.b_is_k_major else "T",
        a_mx_block_size=kernel.scale_block,
        b_mx_block_size=kernel.scale_block,
    )


def explain_kernel(kernel: GemmKernel, gpu: origami.hardware_t) -> origami.estimate_t:
    config = origami.config_t(
        mt=(kernel.block_m, kernel.block_n, kernel.block_k),
        mi=(kernel.instruction_size, kernel.instruction_size, 0),
        target="triton",
        family="triton",
        waves=kernel.waves,
        stages=kernel.stages,
        waves_per_eu=kernel.waves_per_eu,
        kpack=kernel.kpack,
    )
    return origami.explain(make_problem(kernel), gpu, config)


def apply_config(kernel: GemmKernel, config: origami.config_t) -> GemmKernel:
    """`kernel` with the tile, waves, stages and instruction of a generated config."""
    return kernel._replace(
        block_m=config.mt.m,
        block_n=config.mt.n,
        block_k=config.mt.k,
        waves=config.waves,
        stages=config.stages,
        instruction_size=config.mi.n,
    )
