"""Compares Origami's register, spill and LDS estimates with what Triton's compiler reports. Needs no GPU.

By default it reads the reports on kernels that the register weights were not fitted to.
"""

import argparse
import itertools
import random
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import triton
from records import FITTED_PATH, HELD_OUT_PATH, Record, read_records, write_records

import origami
from origami.measure.kernels.gemm import GemmKernel, describe_gemm
from origami.measure.kernels.gemm_model import explain_kernel
from origami.measure.kernels.offline import compile_kernel, get_resource_usage, get_target

TARGETS = ("gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201", "sm_90")
EXTENTS = (16, 32, 64, 128, 256)
# Kernels that spill more take minutes to compile, and are easy to classify.
MAX_SPILLED_REGISTERS = 256
LDS_TOLERANCE = 0.05


class Agreement(NamedTuple):
    kernel_count: int
    median_register_error: float
    spill_count: int
    spill_accuracy: float
    """The share of kernels for which the estimate is right about whether they spill."""
    lds_accuracy: float
    """The share of kernels whose estimate is within LDS_TOLERANCE."""


def draw_kernels(gpu: origami.hardware_t, rng: random.Random) -> Iterator[GemmKernel]:
    """An endless sequence of kernels that can run."""
    variants: list[dict[str, Any]] = [{}] * 5
    variants += [{"b_is_k_major": False}] * 2 + [{"is_aligned": False}, {"dtype": "i8"}]
    if gpu.peak_tflops("f8") > 0:
        variants += [{"dtype": "f8"}] + [{"dtype": "f8", "scale_block": 128}] * 2
    while True:
        tile = rng.choice(EXTENTS), rng.choice(EXTENTS), rng.choice((32, 64, 128))
        kernel = GemmKernel("bf16", *tile, rng.choice((2, 4, 4, 8, 8)), rng.choice((1, 2, 2, 3)))
        kernel = kernel._replace(**rng.choice(variants))
        estimate = explain_kernel(kernel, gpu)
        if estimate.rejection is None and estimate.spilled_registers <= MAX_SPILLED_REGISTERS:
            yield kernel


def compile_records(target: str, kernel_count: int, seed: int) -> Iterator[Record]:
    """Of distinct kernels that are not among the fitted ones."""
    seen = {record.kernel for record in read_records(FITTED_PATH) if record.target == target}
    kernels = draw_kernels(origami.find_gpu(target), random.Random(f"{target} {seed}"))
    for kernel in itertools.islice((kernel for kernel in kernels if kernel not in seen), kernel_count):
        seen.add(kernel)
        usage = get_resource_usage(compile_kernel(describe_gemm(kernel, get_target(target))))
        yield Record(target, triton.__version__, kernel, usage)


def compute_agreement(records: Sequence[Record]) -> Agreement:
    pairs = [(explain_kernel(record.kernel, origami.find_gpu(record.target)), record.usage) for record in records]
    return Agreement(
        len(pairs),
        statistics.median(abs(estimate.registers / usage.registers - 1) for estimate, usage in pairs),
        sum(usage.spilled_registers > 0 for _, usage in pairs),
        statistics.mean((estimate.spilled_registers > 0) == (usage.spilled_registers > 0) for estimate, usage in pairs),
        statistics.mean(abs(estimate.lds_bytes / usage.lds_bytes - 1) <= LDS_TOLERANCE for estimate, usage in pairs),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", nargs="?", type=Path, default=HELD_OUT_PATH)
    parser.add_argument("--compile", type=int, metavar="N", help="first write RECORDS from N kernels for each target")
    parser.add_argument("--targets", nargs="+", default=TARGETS, help="to compile for")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.compile:
        compiled = (compile_records(target, options.compile, options.seed) for target in options.targets)
        write_records(options.records, (record for records in compiled for record in records))
    records = read_records(options.records)
    print("| Target | Kernels | Register error, median | Kernels that spill | Spill or not, right | LDS within 5% |")
    print("| --- | --- | --- | --- | --- | --- |")
    groups = {record.target: [each for each in records if each.target == record.target] for record in records}
    for name, group in (groups | {"all": records}).items():
        print("| {} | {} | {:.1%} | {} | {:.1%} | {:.1%} |".format(name, *compute_agreement(group)))


if __name__ == "__main__":
    main()
