"""Compiles random default attention candidates with Triton, and compares its reports with Origami's estimates.

It needs no GPU. A kernel takes a few seconds to compile.
"""

import argparse
import random
import statistics
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import origami
from origami.measure.kernels.attention import AttentionKernel, describe_attention
from origami.measure.kernels.offline import ResourceUsage, compile_kernel, get_resource_usage, get_target

TARGETS = ("gfx942", "gfx950", "gfx1201", "sm_90")
HEAD_DIMS = (64, 128, 256, 512)
LDS_TOLERANCE = 0.05


class Comparison(NamedTuple):
    estimate: origami.estimate_t
    usage: ResourceUsage


def compile_candidates(target: str, head_dim: int, kernel_count: int, seed: int) -> Iterator[Comparison]:
    gpu = origami.find_gpu(target)
    problem = origami.attention_problem_t(q_heads=1, kv_heads=1, q_length=1, kv_length=1, head_dim=head_dim)
    configs = origami.candidates(problem, gpu, kv_splits=[1])
    for config in random.Random(f"{target} {head_dim} {seed}").sample(configs, min(kernel_count, len(configs))):
        kernel = AttentionKernel(
            "bf16", head_dim, head_dim, config.block_m, config.block_n, config.waves, config.stages
        )
        usage = get_resource_usage(compile_kernel(describe_attention(kernel, get_target(target))))
        yield Comparison(origami.explain(problem, gpu, config), usage)


def print_agreement(target: str, comparisons: Sequence[Comparison]) -> None:
    lds_capacity = origami.find_gpu(target).lds_capacity
    fit_count = sum(usage.lds_bytes <= lds_capacity for _, usage in comparisons)
    lds_count = sum(abs(estimate.lds_bytes / usage.lds_bytes - 1) <= LDS_TOLERANCE for estimate, usage in comparisons)
    error = statistics.median(abs(estimate.registers / usage.registers - 1) for estimate, usage in comparisons)
    max_spills = max(usage.spilled_registers for _, usage in comparisons)
    print(f"| {target} | {len(comparisons)} | {fit_count} | {lds_count} | {error:.1%} | {max_spills} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kernels", type=int, default=4, help="for each target and head size")
    parser.add_argument("--targets", nargs="+", default=TARGETS)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("| Target | Kernels | Fit LDS | LDS within 5% | Register error, median | Most spilled registers |")
    print("| --- | --- | --- | --- | --- | --- |")
    for target in options.targets:
        groups = (compile_candidates(target, head_dim, options.kernels, options.seed) for head_dim in HEAD_DIMS)
        print_agreement(target, [comparison for group in groups for comparison in group])


if __name__ == "__main__":
    main()
