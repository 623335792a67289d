"""Compiles, checks and times the kernels of any operation on one GPU."""

import functools
import math
import statistics
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import torch
import triton

import origami

from .buffers import RingBuffers
from .compilation import Variant, compile_variants
from .errors import COMPILATION_TIMEOUT, CannotRunError, require
from .kernels.offline import has_fnuz_f8
from .launches.attention import make_attention_launches
from .launches.gemm import make_gemm_launches
from .launches.launch import MAX_INT32, Launch, Tensors
from .launches.moe import make_moe_launches
from .timer import Timer

# Of the largest element of the result. An FP8 attention rounds its probabilities to 3 bits.
_TOLERANCE = 0.02
_F8_TOLERANCE = 0.1
_OUTPUT_FILL = 100
_ROUND_COUNT = 3


class Benchmark:
    """Makes `device` and a new stream current. `gpu` replaces the device query's description."""

    def __init__(self, device: int = 0, gpu: origami.hardware_t | None = None) -> None:
        if not 0 <= device < torch.cuda.device_count():
            raise RuntimeError(
                f"there is no GPU {device}: PyTorch {torch.__version__} sees {torch.cuda.device_count()}"
            )
        torch.cuda.set_device(device)
        torch.cuda.set_stream(torch.cuda.Stream())
        self.gpu = gpu or origami.get_hardware_for_device(device)
        self._target = triton.runtime.driver.active.get_current_target()
        self._timer = Timer(self.gpu.L2_capacity * self.gpu.NUM_XCD + self.gpu.llc_capacity)
        free_bytes = torch.cuda.mem_get_info()[0]
        self._buffers = RingBuffers(free_bytes // 10, has_fnuz_f8(self._target))
        # On AMD GPUs the kernels are compiled for buffer loads, whose offsets have 32 bits.
        self.max_operand_bytes = min(free_bytes // 4, MAX_INT32 if self._target.backend == "hip" else free_bytes)
        self._compile_errors: dict[Variant, str] = {}
        self._kernels: dict[tuple[Variant, ...], list[Any] | str] = {}
        """The checked kernels of a launch, or why they cannot be used."""

    def compile_kernels(self, runs: Iterable[tuple[Any, Any]], deadline: float = math.inf) -> Iterator[tuple[int, int]]:
        """Compiles for pairs of a problem and a config, in order, and yields the variants done and their total."""
        variants: dict[Variant, None] = {}
        for problem, config in runs:
            try:
                launches = self._make_launches(problem, config)
            except CannotRunError:
                continue  # measure_us reports it.
            variants |= dict.fromkeys(variant for launch in launches for variant in launch.list_variants())
        missing = [variant for variant in variants if variant not in self._compile_errors]
        for count, (variant, error) in enumerate(compile_variants(missing, self._target, deadline), 1):
            self._compile_errors[variant] = error
            yield count, len(missing)

    def measure_us(self, problem: Any, config: Any) -> float:
        """Needs compile_kernels first. Raises CannotRunError, also if the kernel computes a wrong result."""
        launches = [(launch, self._get_kernels(launch)) for launch in self._make_launches(problem, config)]
        is_warm = isinstance(problem, origami.problem_t) and problem.cache == origami.cache_state_t.warm
        warm_tensors = _take_tensors(self._buffers, launches[0][0]) if is_warm else None

        def run_launches() -> None:
            for launch, kernels in launches:
                launch.run(kernels, warm_tensors or _take_tensors(self._buffers, launch))

        run_launches()  # Allocates and uploads, which must be neither timed nor captured.
        return self._timer.measure_us(run_launches, is_warm)

    def _make_launches(self, problem: Any, config: Any) -> list[Launch]:
        problem = origami.resolve_defaults(problem)
        if isinstance(problem, origami.problem_t):
            launches = make_gemm_launches(problem, config)
        elif isinstance(problem, origami.moe_problem_t):
            launches = make_moe_launches(problem, config, self._target)
        elif isinstance(problem, origami.attention_problem_t):
            launches = make_attention_launches(problem, config)
        else:
            raise CannotRunError(f"there is no kernel for a {type(problem).__name__}")
        sizes = [operand.count_bytes() for launch in launches for operand in launch.list_operands().values()]
        require(min(sizes) > 0, "the problem is empty")
        require(max(sizes) <= self.max_operand_bytes, f"an operand exceeds {self.max_operand_bytes >> 20} MiB")
        return launches

    def _get_kernels(self, launch: Launch) -> list[Any]:
        variants = launch.list_variants()
        if variants not in self._kernels:
            for variant in variants:
                error = self._compile_errors.get(variant, COMPILATION_TIMEOUT)
                require(not error, error)
            kernels = [variant.compile(self._target) for variant in variants]
            try:
                is_correct = has_correct_result(launch, kernels, self._buffers)
                self._kernels[variants] = kernels if is_correct else "the kernel computes a WRONG result"
            except triton.OutOfResources as error:
                self._kernels[variants] = f"the kernel exceeds the GPU's {error.name}"
        if isinstance(kernels_or_cause := self._kernels[variants], str):
            raise CannotRunError(kernels_or_cause)
        return kernels_or_cause


def has_correct_result(launch: Launch, kernels: Sequence[Any], buffers: RingBuffers) -> bool:
    """Runs the kernels of `launch` on a small problem, and compares the result with PyTorch's."""
    small_launch = launch.shrink()
    tensors = _take_tensors(buffers, small_launch)
    tensors["out"].fill_(_OUTPUT_FILL)
    expected = small_launch.compute_reference(tensors)
    small_launch.run(kernels, tensors)
    has_f8_queries = "q" in tensors and tensors["q"].element_size() == 1
    tolerance = _F8_TOLERANCE if has_f8_queries else _TOLERANCE
    return bool((tensors["out"] - expected).abs().max() <= tolerance * expected.abs().max())


def _take_tensors(buffers: RingBuffers, launch: Launch) -> Tensors:
    return {name: buffers.take_slice(operand) for name, operand in launch.list_operands().items()}


@functools.cache
def _get_benchmark(device: int) -> Benchmark:
    return Benchmark(device)


def time_configs(requests: Sequence[tuple[Any, Sequence[Any]]], device: int = 0) -> list[list[float | None]]:
    """For each problem and its configs, their times in microseconds; None, with a warning, if one cannot run.

    A problem's configs are timed in alternation, so that a drifting clock affects all of them alike.
    """
    benchmark = _get_benchmark(device)
    for _ in benchmark.compile_kernels((problem, config) for problem, configs in requests for config in configs):
        pass
    times_us = []
    for problem, configs in requests:
        samples: list[list[float]] = [[] for _ in configs]
        for config, config_samples in list(zip(configs, samples, strict=True)) * _ROUND_COUNT:
            try:
                config_samples.append(benchmark.measure_us(problem, config))
            except CannotRunError as cause:
                warnings.warn(f"a config was not timed: {cause}", stacklevel=2)
        times_us.append([statistics.median(config_samples) if config_samples else None for config_samples in samples])
    return times_us
