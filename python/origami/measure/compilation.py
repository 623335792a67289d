"""Compiles Triton kernels in parallel processes, which fill Triton's cache on disk."""

import concurrent.futures
import math
import multiprocessing
import os
import signal
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple

from .kernels.offline import Compilation, compile_kernel, get_pointer_type

_MAX_WORKERS = 32


class Variant(NamedTuple):
    """One compiled form of a kernel. Unlike a Compilation, it can be hashed and sent to another process."""

    describe: Callable[..., Compilation]
    arguments: tuple[Hashable, ...]
    """Those of `describe`, before the target."""
    pointer_types: tuple[tuple[str, str], ...] = ()
    """Parameters whose element type replaces the one that `describe` gives."""

    def compile(self, target: Any) -> Any:
        compilation = self.describe(*self.arguments, target)
        overrides = {name: get_pointer_type(dtype, target) for name, dtype in self.pointer_types}
        return compile_kernel(compilation._replace(argument_types={**compilation.argument_types, **overrides}))


def compile_variants(variants: Sequence[Variant], target: Any, deadline: float) -> Iterator[tuple[Variant, str]]:
    """Yields each variant that is done by `deadline`, in time.monotonic(), with the compiler's error or ""."""
    if not variants or time.monotonic() >= deadline:
        return
    worker_count = min(len(os.sched_getaffinity(0)), _MAX_WORKERS, len(variants))
    # The workers ignore Ctrl-C, which this process handles.
    executor = concurrent.futures.ProcessPoolExecutor(
        worker_count, multiprocessing.get_context("spawn"), signal.signal, (signal.SIGINT, signal.SIG_IGN)
    )
    try:
        futures = {executor.submit(_find_compile_error, variant, target): variant for variant in variants}
        timeout = deadline - time.monotonic() if deadline < math.inf else None
        for future in concurrent.futures.as_completed(futures, timeout):
            yield futures[future], future.result()
    except concurrent.futures.TimeoutError:
        return
    finally:
        executor.shutdown(cancel_futures=True)


def _find_compile_error(variant: Variant, target: Any) -> str:
    try:
        variant.compile(target)
    except Exception as error:  # Triton's front end and its passes raise many types.
        return f"Triton raised {type(error).__name__}: {str(error).strip().rpartition(chr(10))[2]}"
    return ""
