"""Times one Triton GEMM under eight workgroup mappings on a Hopper GPU, with operands far larger than its L2.

usage: sweep.py OUT.csv SEED SECONDS

The kernel is row-major, C[M,N] = A[M,K] B[K,N]. Rows are written in BLAS's column-major convention, so m = N and n = M.
"""

import functools
import itertools
import math
import random
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import torch
import triton

import origami
from origami.measure.kernels.gemm import GemmKernel, gemm
from origami.measure.timer import Timer

HEADER = (
    "arch,cus,family,pool,m,n,k,batch,trans_a,trans_b,a_type,b_type,d_type,mi_type,mx_block,"
    "mt_m,mt_n,mt_k,mi_m,mi_n,mi_k,waves,stages,split_k,wgm,lds_bytes,time_us"
)
TYPES = {"bf16": torch.bfloat16, "f8": torch.float8_e4m3fn}
TILES = ((64, 64), (128, 128), (128, 256))
TILE_ROW_BYTES = 128
STAGES = 4
GROUPS = (1, 2, 4, 8, 16, 32, 64, 128)
ROUNDS = 3
MAX_ELEMENTS = 1 << 30  # The kernel's offsets are 32 bits wide.
MAX_FLOPS = 4e12
MIN_INPUT_BYTES = 200 << 20  # Four times an H100's L2.


class Problem(NamedTuple):
    dtype: str
    m: int
    n: int
    k: int


def draw_problems(rng: random.Random) -> Iterator[Problem]:
    """An endless sequence. Each k is drawn first, or the limits would leave few short ones."""

    def draw_extent(lowest: int, highest: int) -> int:
        return round(math.exp(rng.uniform(math.log(lowest), math.log(highest))) / 128) * 128

    while True:
        dtype, k = rng.choice(("bf16", "bf16", "f8")), draw_extent(512, 32768)
        for _ in range(100):
            m, n = draw_extent(2048, 262144), draw_extent(2048, 262144)
            fits = max(m * k, n * k, m * n) <= MAX_ELEMENTS and 2 * m * n * k <= MAX_FLOPS
            if fits and (m + n) * k * TYPES[dtype].itemsize >= MIN_INPUT_BYTES:
                yield Problem(dtype, m, n, k)
                break


class Bench:
    def __init__(self) -> None:
        self.inputs = {
            name: [torch.randn(MAX_ELEMENTS, device="cuda", dtype=torch.bfloat16).to(dtype) for _ in "ab"]
            for name, dtype in TYPES.items()
        }
        self.output = torch.empty(MAX_ELEMENTS, device="cuda", dtype=torch.bfloat16)
        torch.cuda.set_stream(torch.cuda.Stream())
        self.timer = Timer(MIN_INPUT_BYTES)

    def launch(self, problem: Problem, tile: tuple[int, int], group: int) -> Any:
        dtype, m, n, k = problem
        grid = (triton.cdiv(m, tile[0]) * triton.cdiv(n, tile[1]),)
        block_k, waves = TILE_ROW_BYTES // TYPES[dtype].itemsize, 8 if math.prod(tile) >= 128 * 128 else 4
        a, b = self.inputs[dtype]
        constants = GemmKernel(dtype, *tile, block_k, waves, STAGES).get_constants()
        tensors = a, b, self.output, self.output, self.output, self.output  # The scales and the bias are unused.
        return gemm[grid](*tensors, m, n, k, k, k, n, group, **constants, num_warps=waves, num_stages=STAGES)

    def compile_and_check(self, dtype: str, tile: tuple[int, int]) -> Any:
        m, n, k = 1301, 528, 1104
        result = self.output[: m * n].fill_(math.nan).view(m, n)
        kernel = self.launch(Problem(dtype, m, n, k), tile, 4)
        a, b = self.inputs[dtype]
        expected = a[: m * k].float().view(m, k) @ b[: n * k].float().view(n, k).T
        if not (result.float() - expected).norm() < 0.02 * expected.norm():
            raise RuntimeError(f"the {dtype} kernel with tile {tile} computes a wrong product")
        return kernel

    def time_groups_us(self, problem: Problem, tile: tuple[int, int], rng: random.Random) -> dict[int, float]:
        """By group. Each round has its own order, so that a drifting clock favours none."""
        rounds = [
            {
                group: self.timer.measure_us(functools.partial(self.launch, problem, tile, group))
                for group in rng.sample(GROUPS, len(GROUPS))
            }
            for _ in range(ROUNDS)
        ]
        return {group: statistics.median(times[group] for times in rounds) for group in GROUPS}


def format_row(problem: Problem, tile: tuple[int, int], kernel: Any, group: int, time_us: float) -> str:
    dtype, m, n, k = problem
    element_bytes = TYPES[dtype].itemsize
    gpu = origami.get_hardware_for_device(0)
    return (
        f"{gpu.name},{gpu.N_CU},triton,mapping,{n},{m},{k},1,T,N,{dtype},{dtype},bf16,{dtype},0,"
        f"{tile[1]},{tile[0]},{TILE_ROW_BYTES // element_bytes},{tile[1]},64,{32 // element_bytes},"
        f"{kernel.metadata.num_warps},{STAGES},1,{group},{kernel.metadata.shared},{time_us:.2f}"
    )


def main(path: Path, seed: int, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    bench, order = Bench(), random.Random(seed)
    kernels = {key: bench.compile_and_check(*key) for key in itertools.product(TYPES, TILES)}
    with path.open("x") as file:
        print(HEADER, file=file)
        for problem_count, problem in enumerate(draw_problems(random.Random(seed)), 1):
            for tile in TILES:
                for group, time_us in bench.time_groups_us(problem, tile, order).items():
                    print(
                        format_row(problem, tile, kernels[problem.dtype, tile], group, time_us), file=file, flush=True
                    )
            if time.monotonic() > deadline:
                print(problem_count, "problems on", torch.cuda.get_device_name())
                return


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3]))
