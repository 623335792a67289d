"""Times whichever `origami` package Python finds, ours or AMD's, on an MI300X in BF16.

It reads {"problems": [[m, n, k, batch]...], "kernels": [record...]}, with the GEMM records of pools.py, and prints the
nanoseconds of a call as JSON.
"""

import importlib
import itertools
import json
import sys
import time
import timeit
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

origami: Any = importlib.import_module("origami")
Records = list[list[int]]

TRITON_CONFIG_COUNT = 200


def measure_ns(call: Callable[..., object], arguments: list[Any]) -> float:
    times = timeit.repeat(lambda: [call(*each) for each in arguments], timer=time.thread_time, number=1, repeat=7)
    return min(times) * 1e9 / len(arguments)


def make_config(record: list[int]) -> Any:
    config = origami.config_t()
    config.mt, config.mi = origami.dim3_t(*record[:3]), origami.dim3_t(*record[3:6])
    config.occupancy = 1  # As tritonBLAS and TraceLens fill it.
    return config


def measure_select_config(gpu: Any, problems: Records, kernels: Records) -> float:
    problem = origami.problem_t()
    problem.a_transpose, problem.b_transpose = origami.transpose_t.T, origami.transpose_t.N
    for field in ("a_dtype", "b_dtype", "c_dtype", "d_dtype", "mi_dtype"):
        setattr(problem, field, origami.data_type_t.BFloat16)
    configs = [make_config(record) for record in kernels]

    def select(m: int, n: int, k: int, batch: int) -> Any:
        problem.size, problem.batch = origami.dim3_t(m, n, k), batch
        return origami.select_config(problem, gpu, configs)

    return measure_ns(select, problems)


def measure_top_configs(gpu: Any, problems: Records) -> float:
    """With stand-ins for Triton's configs and PyTorch's tensors that have the attributes which the pruner reads."""
    extents = (16, 32, 64, 128, 256)
    settings = itertools.islice(itertools.product(extents, extents, (32, 64), (4, 8), (2, 3)), TRITON_CONFIG_COUNT)
    configs = [
        SimpleNamespace(kwargs={"BLOCK_M": m, "BLOCK_N": n, "BLOCK_K": k}, num_warps=warps, num_stages=stages)
        for m, n, k, warps, stages in settings
    ]

    def make_tensor(rows: int, columns: int) -> SimpleNamespace:
        return SimpleNamespace(shape=(rows, columns), stride=lambda: (columns, 1), dtype="torch.bfloat16")

    launches = [
        (configs, {"a": make_tensor(m, k), "b": make_tensor(k, n), "c": make_tensor(m, n), "M": m, "N": n, "K": k})
        for m, n, k, _ in problems
    ]
    prune = origami.top_configs(8, hardware=gpu)["early_config_prune"]
    if len(prune(*launches[0])) != 8:
        raise SystemExit("top_configs did not prune the configs")
    return measure_ns(prune, launches)


def measure_calls(problems: Records, kernels: Records) -> dict[str, float]:
    gpu = origami.get_hardware_for_arch(origami.architecture_t.gfx942, 304, 65536, 4 << 20, 2_100_000)
    times_ns = {"select_config": measure_select_config(gpu, problems, kernels)}
    if hasattr(origami, "top_configs"):
        times_ns["top_configs"] = measure_top_configs(gpu, problems)
    return times_ns


if __name__ == "__main__":
    print(json.dumps(measure_calls(**json.load(sys.stdin))))
