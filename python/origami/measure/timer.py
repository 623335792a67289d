"""The GPU timer of every measurement and benchmark."""

import statistics
from collections.abc import Callable

import torch

MAX_REPEATS = 24
_REPLAY_US = 1000
_REPLAY_COUNT = 3
_MAX_REPEATED_US = 10_000


class Timer:
    """Times work on the current stream, which must not be the default stream: a graph cannot be captured on that."""

    def __init__(self, cache_bytes: int) -> None:
        self._flush_buffer = torch.empty(2 * cache_bytes, dtype=torch.int8, device="cuda")
        self._start, self._stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)

    def measure_us(self, launch: Callable[[], object], is_warm: bool = False) -> float:
        """The median time of one `launch` over replays of a graph of several, which excludes the host's overhead.

        The caches are flushed before each replay, so a `launch` that uses new operands on each call finds them cold.
        With `is_warm`, the graph runs once more between the flush and the timing.
        """
        first_us = self._time_once_us(launch, is_warm)
        if first_us > _MAX_REPEATED_US:
            return first_us
        repeats = max(1, min(MAX_REPEATS, int(_REPLAY_US / first_us)))
        graph = torch.cuda.CUDAGraph()
        graph.capture_begin()
        try:
            for _ in range(repeats):
                launch()
        finally:
            graph.capture_end()
        graph.replay()
        return statistics.median(self._time_once_us(graph.replay, is_warm) for _ in range(_REPLAY_COUNT)) / repeats

    def _time_once_us(self, work: Callable[[], object], is_warm: bool) -> float:
        self._flush_buffer.zero_()  # It also keeps the queue busy while the host launches.
        if is_warm:
            work()
        self._start.record()
        work()
        self._stop.record()
        self._stop.synchronize()
        return float(self._start.elapsed_time(self._stop)) * 1000
