"""Compares the Triton kernels that Origami rejects for LDS with what Triton allocates. Needs no GPU.

It draws kernels near each GPU's limit, and fails if Origami accepts one that does not fit or rejects one that does.
"""

import argparse
import itertools
import random
import sys
from collections import Counter

import triton

import origami
from origami.measure.kernels.gemm import GemmKernel, describe_gemm
from origami.measure.kernels.gemm_model import explain_kernel
from origami.measure.kernels.offline import get_allocation, get_target

TARGETS = ("gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201", "sm_80", "sm_89", "sm_90", "sm_100", "sm_120")
EXTENTS = (16, 32, 64, 128, 256)
# Element type, bytes, whether B is k-major, scale block.
OPERANDS = (("bf16", 2, True, 0), ("bf16", 2, False, 0), ("f8", 1, True, 0), ("f8", 1, True, 128))


def list_kernels_near_limit(gpu: origami.hardware_t) -> list[GemmKernel]:
    """Those with 0 stages leave the count to Triton."""
    kernels = []
    choices = itertools.product(OPERANDS, EXTENTS, EXTENTS, (64, 128, 256, 512), (4, 8), range(5), (False, True))
    for (dtype, element_bytes, b_is_k_major, scale_block), m, n, row_bytes, waves, stages, splits_k in choices:
        tile = m, n, row_bytes // element_bytes
        kernel = GemmKernel(dtype, *tile, waves, stages, True, b_is_k_major, splits_k, scale_block)
        estimate = explain_kernel(kernel, gpu)
        is_legal = estimate.rejection in (None, origami.rejection_t.lds)
        if is_legal and 0.5 < estimate.least_lds_bytes / gpu.lds_capacity < 1.5:
            kernels.append(kernel)
    return kernels


def count_outcomes(target: str, kernel_count: int) -> Counter[tuple[bool, bool]]:
    """Keyed by whether Origami accepts the kernel and whether it fits."""
    gpu = origami.find_gpu(target)
    outcomes: Counter[tuple[bool, bool]] = Counter()
    for kernel in random.Random(0).sample(list_kernels_near_limit(gpu), kernel_count):
        is_accepted = explain_kernel(kernel, gpu).rejection is None
        lds_bytes = get_allocation(describe_gemm(kernel, get_target(target))).lds_bytes
        fits = lds_bytes <= gpu.lds_capacity
        if is_accepted != fits:
            print(f"{target}: {kernel} has lds_bytes {lds_bytes} of {gpu.lds_capacity}", file=sys.stderr)
        outcomes[is_accepted, fits] += 1
    return outcomes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kernels", type=int, default=40, help="for each target (default: %(default)s)")
    parser.add_argument("--targets", nargs="+", default=TARGETS)
    options = parser.parse_args()
    print(f"| Triton {triton.__version__} | Accepted, fits | Accepted, too big | Rejected, too big | Rejected, fits |")
    print("| --- | --- | --- | --- | --- |")
    error_count = 0
    for target in options.targets:
        counts = count_outcomes(target, options.kernels)
        cells = target, counts[True, True], counts[True, False], counts[False, False], counts[False, True]
        print("| {} | {} | {} | {} | {} |".format(*cells), flush=True)
        error_count += counts[True, False] + counts[False, True]
    return 1 if error_count else 0


if __name__ == "__main__":
    sys.exit(main())
