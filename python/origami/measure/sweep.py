"""Alternates between compiling the kernels of a batch of problems and timing them, within a time budget."""

import itertools
import random
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from tqdm import tqdm

from .errors import COMPILATION_TIMEOUT, CannotRunError
from .measurement_file import MeasurementFile
from .planning import choose_configs

if TYPE_CHECKING:
    from .timing import Benchmark

_BATCH_SIZE = 32
_MAX_COMPILE_SHARE = 0.5


class SweepOptions(NamedTuple):
    seconds: float
    """May be infinite if the problems are a sequence."""
    kernel_count: int
    """Of each problem."""
    seed: int


class Sweep:
    def __init__(self, benchmark: "Benchmark", output: MeasurementFile, options: SweepOptions) -> None:
        self._benchmark, self._output, self._options = benchmark, output, options
        self._start = time.monotonic()
        self._compile_seconds_left = options.seconds * _MAX_COMPILE_SHARE
        self._problem_count = 0
        self._rng = random.Random(options.seed)
        self.skip_causes: Counter[str] = Counter()

    def run(self, problems: Iterable[Any]) -> bool:
        """Times what the output lacks. Returns whether the budget was enough for all `problems`."""
        problem_total = len(problems) if isinstance(problems, Sequence) else None
        total = problem_total or self._options.seconds
        bar_format = "{desc} {percentage:3.0f}%|{bar}| {n:.0f}/{total:.0f} " + ("problems" if problem_total else "s")
        with tqdm(total=total, bar_format=bar_format) as bar:
            for activity in self._run_steps(iter(problems), is_endless=problem_total is None):
                seconds = time.monotonic() - self._start
                bar.set_description_str(activity, refresh=False)
                bar.update(min(self._problem_count if problem_total else seconds, total) - bar.n)
                if seconds >= self._options.seconds:
                    return False
        return COMPILATION_TIMEOUT not in self.skip_causes

    def _run_steps(self, problems: Iterator[Any], is_endless: bool) -> Iterator[str]:
        """Yields the current activity after each step."""
        while batch := list(itertools.islice(problems, _BATCH_SIZE)):
            plans = [self._plan_runs(problem) for problem in batch]
            yield from self._compile_plans(plans)
            for plan in plans:
                self._rng.shuffle(plan)  # A drifting clock then favours no config.
                for problem, config in plan:
                    try:
                        self._output.add_row(problem, config, self._benchmark.measure_us(problem, config))
                    except CannotRunError as cause:
                        self.skip_causes[str(cause)] += 1
                    yield f"timing: {self._output.added_row_count} rows"
                self._problem_count += 1
            yield f"timing: {self._output.added_row_count} rows"
            if is_endless and self._output.added_row_count == 0:
                return

    def _plan_runs(self, problem: Any) -> list[tuple[Any, Any]]:
        try:
            configs = choose_configs(problem, self._benchmark.gpu, self._options.kernel_count, self._options.seed)
        except CannotRunError as cause:
            self.skip_causes[str(cause)] += 1
            return []
        return [(problem, config) for config in configs if not self._output.has_row(problem, config)]

    def _compile_plans(self, plans: Sequence[Sequence[tuple[Any, Any]]]) -> Iterator[str]:
        """Every problem's first config comes first, so that an exhausted budget leaves each problem some."""
        runs = [run for rank in itertools.zip_longest(*plans) for run in rank if run]
        start = time.monotonic()
        for count, total in self._benchmark.compile_kernels(runs, start + self._compile_seconds_left):
            yield f"compiling: {count} of {total} kernels"
        self._compile_seconds_left -= time.monotonic() - start
