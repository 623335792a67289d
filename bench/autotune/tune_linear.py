"""Autotunes a fused Linear layer on the GPU, in full and pruned, and saves every config's timings for score_pruning.py.

No profile was fitted to this kernel: it is FP16, takes any strides, and adds a bias and a GELU.
"""

import argparse
import csv
import functools
import itertools
import math
import multiprocessing
import random
import time
from collections.abc import Callable, Iterator
from typing import Any

import torch
import triton
import triton.language as tl

import origami

# (n, k) of layers of GPT-2, BERT-large, Llama-2-7B, Gemma-2-9B, Phi-3-mini and Qwen2.5-3B.
WEIGHTS = [(3072, 768), (1024, 4096), (11008, 4096), (3584, 14336), (9216, 3072), (2048, 11008), (256, 2048)]
CONFIGS = [
    triton.Config({"BLOCK_M": m, "BLOCK_N": n, "BLOCK_K": k, "GROUP_M": 8}, num_warps=warps, num_stages=stages)
    for m, n, k, warps, stages in itertools.product(
        (16, 32, 64, 128, 256), (32, 64, 128, 256), (32, 64, 128), (4, 8), (3, 4)
    )
    if 4 <= m * n // (32 * warps) <= 128  # Accumulators of one thread: nobody would tune what must spill.
]
RETIMED_WITHIN = 1.3
COLUMNS = [
    "gpu",
    "m",
    "n",
    "k",
    "block_m",
    "block_n",
    "block_k",
    "warps",
    "stages",
    "compile_s",
    "tune_us",
    "retime_us",
]


@triton.jit(do_not_specialize=["M"])
def linear(
    x: tl.tensor,
    w: tl.tensor,
    y: tl.tensor,
    bias: tl.tensor,
    M: int,
    N: int,
    K: int,
    stride_xm: tl.tensor,  # Not `int`, with which Triton overlooks a stride of 1.
    stride_xk: tl.tensor,
    stride_wn: tl.tensor,
    stride_wk: tl.tensor,
    BLOCK_M: tl.constexpr,
    BLOCK_N: tl.constexpr,
    BLOCK_K: tl.constexpr,
    GROUP_M: tl.constexpr,
) -> None:
    tiles_m, tiles_n = tl.cdiv(M, BLOCK_M), tl.cdiv(N, BLOCK_N)
    tile_m, tile_n = tl.swizzle2d(tl.program_id(0) // tiles_n, tl.program_id(0) % tiles_n, tiles_m, tiles_n, GROUP_M)
    rows = tile_m * BLOCK_M + tl.arange(0, BLOCK_M)[:, None]
    columns = tile_n * BLOCK_N + tl.arange(0, BLOCK_N)[None, :]
    total = tl.zeros((BLOCK_M, BLOCK_N), tl.float32)
    for first in range(0, K, BLOCK_K):
        depths = first + tl.arange(0, BLOCK_K)
        a_depths, b_depths = depths[None, :], depths[:, None]
        inputs = tl.load(x + rows * stride_xm + a_depths * stride_xk, (rows < M) & (a_depths < K), 0.0)
        weights = tl.load(w + columns * stride_wn + b_depths * stride_wk, (columns < N) & (b_depths < K), 0.0)
        total = tl.dot(inputs, weights, total)
    total += tl.load(bias + columns, columns < N, 0.0)
    total *= tl.sigmoid(1.702 * total)
    tl.store(y + rows * N + columns, total.to(tl.float16), (rows < M) & (columns < N))


def time_compilation(index: int) -> float:
    """Leaves the kernel in Triton's cache, so that tuning does not wait for one compilation after another."""
    torch.cuda.init()
    start = time.perf_counter()
    linear.warmup(*[torch.float16] * 4, 7, 256, 256, 256, 1, 256, 1, grid=(1,), **CONFIGS[index].all_kwargs())
    return time.perf_counter() - start


def draw_shapes(seed: int) -> Iterator[tuple[int, int, int]]:
    """Each weight in turn, with 8 to 8,192 tokens."""
    rng = random.Random(seed)
    return ((round(2 ** rng.uniform(3, 13)), n, k) for n, k in itertools.cycle(WEIGHTS))


def run_short_benchmark(call: Callable[[], None], quantiles: Any) -> Any:
    """Triton's own timer, at a twentieth of its default duration."""
    return triton.testing.do_bench(call, warmup=1, rep=5, quantiles=quantiles)


def tune_problem(m: int, n: int, k: int, configs: list[Any], **options: Any) -> dict[Any, float]:
    """The microseconds of each config that the autotuner timed; infinite for one that does not fit."""
    torch.manual_seed(0)
    x, w, bias = (torch.randn(shape, dtype=torch.float16, device="cuda") for shape in ((m, k), (n, k), (n,)))
    w /= math.sqrt(k)
    y = x.new_empty(m, n)
    tuner = triton.autotune(configs, key=["M", "N", "K"], do_bench=run_short_benchmark, **options)(linear)
    launch = tuner[lambda tile: (triton.cdiv(m, tile["BLOCK_M"]) * triton.cdiv(n, tile["BLOCK_N"]),)]
    launch(x, w, y, bias, m, n, k, *x.stride(), *w.stride())
    expected = torch.nn.functional.linear(x, w, bias)
    torch.testing.assert_close(y, expected * torch.sigmoid(1.702 * expected), rtol=0.02, atol=0.02)
    return {config: 1000 * median_ms for config, (median_ms, *_) in tuner.configs_timings.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", help="the CSV to write; it must not exist")
    parser.add_argument("--seconds", type=float, default=150, help="no new shape is begun after so long")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    deadline = time.monotonic() + options.seconds
    with open(options.output, "x", newline="", buffering=1) as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(COLUMNS)
        with multiprocessing.get_context("fork").Pool() as pool:
            compile_s = pool.map(time_compilation, range(len(CONFIGS)), chunksize=1)
        print(f"{len(CONFIGS)} configs took {sum(compile_s):.0f} s to compile, in sum")
        gpu = origami.get_hardware_for_device(torch.cuda.current_device())
        for shape in itertools.takewhile(lambda _: time.monotonic() < deadline, draw_shapes(options.seed)):
            tune_shape = functools.partial(tune_problem, *shape)
            full = tune_shape(CONFIGS)
            pruned = tune_shape(CONFIGS, prune_configs_by=origami.top_configs())
            # The least of many noisy timings is too low, so picks are judged by a second one.
            close = [config for config in CONFIGS if full[config] <= RETIMED_WITHIN * min(full.values())]
            retimed = tune_shape(list(dict.fromkeys([*close, *pruned])))
            for config, seconds in zip(CONFIGS, compile_s, strict=True):
                kernel = *(config.kwargs[f"BLOCK_{axis}"] for axis in "MNK"), config.num_warps, config.num_stages
                times_us = (f"{timings[config]:.2f}" if config in timings else "" for timings in (full, retimed))
                table.writerow([gpu.name, *shape, *kernel, f"{seconds:.2f}", *times_us])
            full_us, pruned_us = (retimed[min(timings, key=timings.__getitem__)] for timings in (full, pruned))
            print(f"{shape}: {full_us:.1f} us from {len(full)} configs, {pruned_us:.1f} us from {len(pruned)}")


if __name__ == "__main__":
    main()
