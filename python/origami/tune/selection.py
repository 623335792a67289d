"""Ranks the entries that a server can run, using the library's predictions."""

import math
import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import origami

from .layers import Layer
from .servers import Server
from .servers.server import TILE_KEYS, Entry

# The model's error is correlated among the variants of one tile, so a shortlist spans several tiles.
MAX_VARIANTS_PER_TILE = 2
GROUP_SIZES = (8, 4, 16, 32, 1)  # A tie goes to the earlier one.


class TimedEntry(NamedTuple):
    """`time_us` is predicted or measured; None if the entry cannot run."""

    entry: Entry
    time_us: float | None

    def get_cost(self) -> float:
        return math.inf if self.time_us is None else self.time_us


def explain_entry(server: Server, layer: Layer, tokens: int, entry: Entry) -> origami.estimate_t:
    config = server.read_entry(server.get_effective_entry(layer, entry))
    return origami.explain(layer.make_problem(tokens), server.gpu, config)


def predict_entry(server: Server, layer: Layer, tokens: int, entry: Entry) -> TimedEntry:
    estimate = explain_entry(server, layer, tokens, entry)
    return TimedEntry(entry, None if estimate.rejection else origami.to_microseconds(server.gpu, estimate.latency))


def select_entries(
    server: Server, layer: Layer, tokens: int, count: int = 1, block_m: int | None = None
) -> list[TimedEntry]:
    """Up to `count` entries, the fastest first. `block_m` fixes BLOCK_SIZE_M."""
    shortlist: list[TimedEntry] = []
    surplus: list[TimedEntry] = []
    variant_counts: Counter[tuple[int, ...]] = Counter()
    for ranked in _rank_entries(server, layer, tokens, block_m):
        tile = tuple(ranked.entry[key] for key in TILE_KEYS)
        variant_counts[tile] += 1
        (shortlist if variant_counts[tile] <= MAX_VARIANTS_PER_TILE else surplus).append(ranked)
        if len(shortlist) == count:
            break
    if not shortlist:
        quantization = layer.quantization
        raise ValueError(
            f"no {server.name} kernel can run {quantization.scheme or quantization.base_type} on {server.gpu.name} "
            f"with these dimensions: {layer.make_problem(tokens)}"
        )
    return (shortlist + surplus)[:count]


def _rank_entries(server: Server, layer: Layer, tokens: int, block_m: int | None) -> Iterator[TimedEntry]:
    problem: Any = layer.make_problem(tokens)
    search_space: dict[str, Any] = server.get_search_space(layer) | ({"m": (block_m,)} if block_m else {})
    configs = origami.candidates(problem, server.gpu, **search_space)
    for result in origami.rank_configs(problem, server.gpu, configs) if configs else ():
        entry = server.format_entry(layer, result.config)
        if (
            result.latency < sys.float_info.max
            and server.find_violation(layer, tokens, entry) is None
            and server.get_effective_entry(layer, entry)["BLOCK_SIZE_K"] == entry["BLOCK_SIZE_K"]
        ):
            if result.config.workgroup_mapping:
                yield TimedEntry(entry, origami.to_microseconds(server.gpu, result.latency))
            else:  # GEMM candidates leave the tile order to the launch, but an entry must state it.
                variants = [
                    predict_entry(server, layer, tokens, entry | {"GROUP_SIZE_M": size}) for size in GROUP_SIZES
                ]
                yield min(variants, key=TimedEntry.get_cost)
