"""Chooses which of a problem's candidates to time."""

import random
import sys
import zlib
from collections import defaultdict
from typing import Any

import origami

from .errors import CannotRunError, require

_BEST_SHARE = 1 / 8
_COMPILED_COLUMNS = ("mt_m", "mt_n", "mt_k", "block_m", "block_n", "block_k", "waves", "stages")


def choose_configs(problem: Any, gpu: origami.hardware_t, count: int, seed: int) -> list[Any]:
    """Up to `count` configs: the best predicted, and pseudo-random others, which show the fit what it gets wrong.

    The others are ordered by a hash of what is compiled, so that different problems share their compilations.
    """
    ranking = _rank_candidates(problem, gpu)
    best_count = max(1, int(count * _BEST_SHARE))
    groups = defaultdict(list)
    for config in ranking[best_count:]:
        cells = origami.format_row(problem, config)
        groups[" ".join(cells.get(column, "") for column in _COMPILED_COLUMNS)].append(config)
    rng = random.Random(f"{seed} {origami.format_row(problem)}")
    keys = sorted(groups, key=lambda key: zlib.crc32(f"{key} {seed}".encode()))
    return ranking[:best_count] + [rng.choice(groups[key]) for key in keys[: count - best_count]]


def _rank_candidates(problem: Any, gpu: origami.hardware_t) -> list[Any]:
    # The rows of a GEMM measurement file are column-major, which target_t.triton is not.
    is_gemm = isinstance(problem, origami.problem_t)
    options: dict[str, Any] = {"base": origami.config_t(family="triton", target="generic")} if is_gemm else {}
    try:
        candidates = origami.candidates(problem, gpu, **options)
        results = origami.rank_configs(problem, gpu, candidates) if candidates else []
    except (RuntimeError, ValueError) as error:
        raise CannotRunError(str(error).removeprefix("origami: ")) from None
    ranking = [result.config for result in results if result.latency < sys.float_info.max]
    require(bool(ranking), "no Triton config can run the problem")
    return ranking
