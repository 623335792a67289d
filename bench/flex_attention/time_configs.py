"""Times PyTorch's FlexAttention on a GPU, with its default config and with each config of a list.

Every timing is a separate torch.compile with static shapes. Worker processes compile in parallel and hold one lock
while they use the GPU. Configs run in list order on all problems, so a timeout drops the last configs, not problems.
A row with empty config columns is the default config. score_selection.py reads the output.
"""

import argparse
import csv
import functools
import multiprocessing
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from multiprocessing.synchronize import RLock
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch._inductor.compile_fx import compile_fx
from torch.nn.attention.flex_attention import create_block_mask, flex_attention


class Problem(NamedTuple):
    batch: int
    q_heads: int
    kv_heads: int
    q_length: int
    kv_length: int
    head_dim: int
    v_head_dim: int
    causal: int
    window: int = 0
    type: str = "bf16"


class Config(NamedTuple):
    block_m: int
    block_n: int
    waves: int
    stages: int
    kv_splits: int = 1
    packed_heads: int = 1


PROBLEMS = [
    Problem(4, 32, 8, 4096, 4096, 128, 128, 1),
    Problem(1, 32, 8, 512, 512, 128, 128, 1),
    Problem(1, 64, 8, 2048, 2048, 128, 128, 1),
    Problem(1, 8, 1, 16384, 16384, 128, 128, 1),
    Problem(16, 28, 4, 777, 777, 128, 128, 1),
    Problem(2, 16, 16, 1024, 1024, 128, 128, 0, 0, "f16"),
    Problem(1, 24, 24, 4608, 4608, 128, 128, 0),
    Problem(32, 32, 8, 256, 256, 128, 128, 1),
    Problem(1, 32, 8, 8192, 8192, 128, 128, 1, 4096),
    Problem(2, 32, 16, 3000, 3000, 128, 128, 1, 1024),
    Problem(1, 40, 8, 512, 12800, 128, 128, 1),
    Problem(2, 8, 2, 256, 6000, 128, 128, 1),
    Problem(1, 12, 12, 8192, 512, 128, 128, 0),
    Problem(8, 12, 12, 1024, 1024, 64, 64, 1),
    Problem(32, 12, 12, 512, 512, 64, 64, 0, 0, "f16"),
    Problem(64, 16, 16, 197, 197, 64, 64, 0),
    Problem(4, 20, 20, 1500, 1500, 64, 64, 0, 0, "f16"),
    Problem(1, 64, 8, 4096, 4096, 64, 64, 1, 128),
    Problem(1, 64, 8, 8192, 8192, 64, 64, 1),
    Problem(2, 10, 10, 4096, 4096, 64, 64, 0, 0, "f16"),
    Problem(1, 14, 2, 2048, 2048, 64, 64, 1),
    Problem(1, 32, 8, 384, 8576, 64, 64, 1),
    Problem(1, 16, 8, 4096, 4096, 256, 256, 1),
    Problem(4, 8, 4, 2048, 2048, 256, 256, 1, 1024),
    Problem(1, 8, 1, 1024, 1024, 256, 256, 0),
    Problem(8, 16, 2, 640, 640, 256, 256, 1),
    Problem(1, 16, 2, 1000, 9000, 256, 256, 1),
    Problem(1, 16, 16, 4096, 4096, 192, 128, 1),
    Problem(2, 128, 128, 1024, 1024, 192, 128, 1),
    Problem(2, 32, 32, 2048, 2048, 96, 96, 1),
    Problem(4, 16, 16, 1024, 1024, 80, 80, 0),
    Problem(1, 4, 1, 2048, 2048, 128, 128, 1),
    Problem(1, 32, 8, 1, 32768, 128, 128, 1),
    Problem(8, 64, 8, 1, 8192, 128, 128, 1),
    Problem(64, 32, 8, 1, 2048, 128, 128, 1),
    Problem(4, 16, 2, 4, 16384, 128, 128, 1),
    Problem(16, 64, 8, 1, 4096, 64, 64, 1),
    Problem(4, 12, 12, 1, 10000, 64, 64, 1),
    Problem(2, 16, 8, 1, 12288, 256, 256, 1),
    Problem(32, 8, 1, 2, 4096, 256, 256, 1),
]

# block_m, block_n, waves, stages. Includes all of Inductor's max-autotune list. The block mask limits tiles to 128.
PREFILL_CONFIGS = [
    (64, 64, 4, 3), (128, 64, 8, 3), (64, 32, 4, 3), (128, 128, 8, 2), (64, 64, 4, 2), (128, 64, 4, 3),
    (64, 128, 4, 3), (128, 128, 4, 3), (128, 128, 8, 1), (128, 32, 8, 3), (128, 64, 8, 2), (64, 128, 4, 2),
    (64, 32, 4, 4), (128, 128, 8, 3), (128, 32, 4, 3), (64, 32, 4, 2), (64, 64, 4, 4), (128, 64, 8, 4),
    (64, 64, 4, 1), (32, 64, 4, 3), (128, 64, 4, 2), (64, 16, 4, 4), (64, 64, 8, 3), (128, 32, 8, 4),
    (16, 64, 4, 3), (64, 128, 4, 1), (128, 32, 4, 4), (128, 64, 8, 1),
]  # fmt: skip

# block_n, waves, stages, and the approximate workgroup count that determines kv_splits.
DECODE_CONFIGS = [
    (block_n, waves, stages, workgroup_count)
    for block_n, waves, stages in [(64, 4, 3), (32, 2, 3), (64, 2, 2), (128, 4, 2), (32, 4, 4), (64, 2, 3), (64, 4, 1)]
    for workgroup_count in (128, 256, 512, 1024)
]

DTYPES = {"bf16": torch.bfloat16, "f16": torch.float16}
MAX_DECODE_LENGTH = 16
REPEAT_COUNT = 9
FLUSH_BYTES = 128 << 20
HOST_LEAD_CYCLES = 4_000_000
MAX_LEADING_FAILURES = 30

gpu_lock: RLock


def list_configs(problem: Problem) -> list[Config]:
    if problem.q_length > MAX_DECODE_LENGTH:
        return [Config(*config) for config in PREFILL_CONFIGS]
    packed_heads = problem.q_heads // problem.kv_heads
    block_m = max(16, problem.q_length * packed_heads)
    configs = (
        Config(block_m, block_n, waves, stages, 1 << (count // (problem.batch * problem.kv_heads) >> 1).bit_length())
        for block_n, waves, stages, count in DECODE_CONFIGS
    )
    return list(dict.fromkeys(config._replace(packed_heads=packed_heads) for config in configs))


def list_jobs() -> Iterator[tuple[Problem, Config | None]]:
    yield from ((problem, None) for problem in PROBLEMS)
    for index in range(len(PREFILL_CONFIGS)):
        yield from ((problem, config) for problem in PROBLEMS for config in list_configs(problem)[index : index + 1])


def get_kernel_options(problem: Problem, config: Config | None) -> dict[str, int] | None:
    if config is None:
        return None
    options = {
        "BLOCK_M": config.block_m,
        "BLOCK_N": config.block_n,
        "num_warps": config.waves,
        "num_stages": config.stages,
    }
    return options | {"SPLIT_KV": config.kv_splits} if problem.q_length <= MAX_DECODE_LENGTH else options


def make_mask_function(problem: Problem) -> Callable[..., torch.Tensor]:
    offset, window = problem.kv_length - problem.q_length, problem.window

    def is_causal(_batch: Any, _head: Any, query: torch.Tensor, key: torch.Tensor) -> torch.Tensor:
        return key <= query + offset if offset else key <= query

    def is_in_window(batch: Any, head: Any, query: torch.Tensor, key: torch.Tensor) -> torch.Tensor:
        return is_causal(batch, head, query, key) & (key > query + (offset - window))

    return is_in_window if window else is_causal


def compute_error(problem: Problem, inputs: list[torch.Tensor], output: torch.Tensor) -> float:
    """Returns the relative error of the last query of the last head, which sees the last `window` keys or all."""
    queries, keys, values = (tensor[-1, -1].float() for tensor in inputs)
    scores = (keys[-problem.window :] * queries[-1]).sum(1) / problem.head_dim**0.5
    expected = (scores.softmax(0)[:, None] * values[-problem.window :]).sum(0)
    return float((output[-1, -1, -1].float() - expected).norm() / expected.norm())


def measure_time_us(launch: Callable[[], object]) -> float:
    """Returns the median time of a CUDA graph of one launch, with the L2 flushed before each replay."""
    flush_buffer = torch.empty(FLUSH_BYTES, device="cuda", dtype=torch.int8)
    graph = torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    graph.capture_begin()
    launch()
    graph.capture_end()
    graph.replay()
    events = [[torch.cuda.Event(enable_timing=True) for _ in range(2)] for _ in range(REPEAT_COUNT)]
    torch.cuda._sleep(HOST_LEAD_CYCLES)  # Keeps the stream busy until the host has queued every replay.
    for start, stop in events:
        flush_buffer.zero_()
        start.record()
        graph.replay()
        stop.record()
    torch.cuda.synchronize()
    return float(statistics.median(start.elapsed_time(stop) for start, stop in events)) * 1e3


def compile_with_lock(graph: torch.fx.GraphModule, example_inputs: list[Any]) -> Callable[..., Any]:
    """The Inductor backend, with gpu_lock held while the compiled function runs."""
    compiled = compile_fx(graph, example_inputs)

    def run_compiled(*arguments: Any) -> Any:
        with gpu_lock:
            return compiled(*arguments)

    return run_compiled


def measure_job(problem: Problem, config: Config | None) -> dict[str, object]:
    with gpu_lock:
        torch.cuda.empty_cache()
        inputs = [
            torch.randn(problem.batch, *shape, device="cuda", dtype=DTYPES[problem.type])
            for shape in (
                (problem.q_heads, problem.q_length, problem.head_dim),
                (problem.kv_heads, problem.kv_length, problem.head_dim),
                (problem.kv_heads, problem.kv_length, problem.v_head_dim),
            )
        ]
        mask = None
        if problem.causal:
            mask = create_block_mask(
                make_mask_function(problem), None, None, problem.q_length, problem.kv_length, device="cuda"
            )
        torch.cuda.synchronize()
    torch.compiler.reset()
    launch = functools.partial(
        torch.compile(flex_attention, backend=compile_with_lock, dynamic=False, fullgraph=True),
        *inputs,
        block_mask=mask,
        enable_gqa=problem.q_heads != problem.kv_heads,
        kernel_options=get_kernel_options(problem, config),
    )
    output = launch()
    with gpu_lock:
        error = compute_error(problem, inputs, output)
        time_us = measure_time_us(launch)
    return {
        "gpu": torch.cuda.get_device_name().split()[1].lower(),
        **problem._asdict(),
        **(config._asdict() if config else {}),
        "relative_error": f"{error:.4f}",
        "time_us": f"{time_us:.2f}",
    }


def run_job(job: tuple[Problem, Config | None]) -> dict[str, object] | None:
    """Returns None for a config that does not compile or exceeds the GPU's shared memory."""
    try:
        return measure_job(*job)
    except Exception as error:
        print("failed:", tuple(job[0]), job[1] and tuple(job[1]), repr(error)[:300], file=sys.stderr, flush=True)
    try:
        torch.cuda.synchronize()
    except RuntimeError:
        os._exit(1)  # The CUDA context is unusable. The pool starts another worker.
    return None


def initialize_worker(lock: RLock) -> None:
    global gpu_lock
    gpu_lock = lock
    torch._inductor.config.compile_threads = 1
    torch._inductor.config.fx_graph_cache = False
    torch.cuda.set_stream(torch.cuda.Stream())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the CSV file to write")
    parser.add_argument("--timeout", type=float, default=3600, help="seconds")
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    deadline = time.monotonic() + arguments.timeout
    jobs = list(list_jobs())
    context = multiprocessing.get_context("spawn")
    row_count = 0
    with (
        arguments.output.open("w", newline="", buffering=1) as file,
        context.Pool(arguments.workers, initialize_worker, (context.RLock(),)) as pool,
    ):
        columns = ["gpu", *Problem._fields, *Config._fields, "relative_error", "time_us"]
        writer = csv.DictWriter(file, columns, lineterminator="\n")
        writer.writeheader()
        results = pool.imap_unordered(run_job, jobs)
        for job_count in range(len(jobs)):
            try:
                row = results.next(max(deadline - time.monotonic(), 0))
            except multiprocessing.TimeoutError:
                break
            if row:
                writer.writerow(row)
                row_count += 1
            elif row_count == 0 and job_count >= MAX_LEADING_FAILURES:
                sys.exit(f"the first {job_count} jobs failed")
    print(f"{row_count} of {len(jobs)} jobs timed with PyTorch {torch.__version__}")


if __name__ == "__main__":
    main()
