"""Chooses the entry of each file for each token count, by prediction or by timing a shortlist."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from .layers import Layer, is_down_projection
from .selection import TimedEntry, explain_entry, predict_entry, select_entries
from .servers import Server

# Takes problems with their configs, and returns each config's time in microseconds, or None if it cannot run.
Timer = Callable[[list[tuple[Any, list[Any]]]], list[list[float | None]]]


class Choice(NamedTuple):
    selected: TimedEntry
    fallback: TimedEntry


def tune_layers(
    server: Server, layers: Sequence[Layer], token_counts: Sequence[int], count: int = 1, timer: Timer | None = None
) -> dict[Layer, dict[int, Choice]]:
    """Keeps the fastest of the `count` best candidates and the server's fallback, by `timer` or else by prediction."""
    choices: dict[Layer, dict[int, Choice]] = {layer: {} for layer in layers}
    down_layers = [layer for layer in layers if is_down_projection(layer)]
    for group in [layer for layer in layers if layer not in down_layers], down_layers:
        cases = [(layer, tokens) for layer in group for tokens in token_counts]
        shortlists = []
        for layer, tokens in cases:
            block_m = None
            if is_down_projection(layer):
                block_m = choices[replace(layer, is_down_only=False)][tokens].selected.entry["BLOCK_SIZE_M"]
            fallback = server.format_entry(layer, server.read_entry(server.get_fallback(layer, tokens)))
            shortlist = select_entries(server, layer, tokens, count, block_m)
            shortlists.append([*shortlist, predict_entry(server, layer, tokens, fallback)])
        if timer and cases:
            shortlists = _time_shortlists(server, cases, shortlists, timer)
        for (layer, tokens), (*shortlist, fallback_timing) in zip(cases, shortlists, strict=True):
            if _can_select_fallback(server, layer, tokens, fallback_timing, shortlist[0]):
                shortlist.append(fallback_timing)
            fastest = min(shortlist, key=TimedEntry.get_cost)
            if fastest.time_us is None:
                raise RuntimeError(f"no candidate compiled and ran correctly for {layer.make_problem(tokens)}")
            choices[layer][tokens] = Choice(fastest, fallback_timing)
    return choices


def _time_shortlists(
    server: Server, cases: Sequence[tuple[Layer, int]], shortlists: Sequence[Sequence[TimedEntry]], timer: Timer
) -> list[list[TimedEntry]]:
    requests = [
        (layer.make_problem(tokens), [server.read_entry(timing.entry) for timing in shortlist])
        for (layer, tokens), shortlist in zip(cases, shortlists, strict=True)
    ]
    return [
        [timing._replace(time_us=time_us) for timing, time_us in zip(shortlist, times_us, strict=True)]
        for shortlist, times_us in zip(shortlists, timer(requests), strict=True)
    ]


def _can_select_fallback(server: Server, layer: Layer, tokens: int, fallback: TimedEntry, best: TimedEntry) -> bool:
    if is_down_projection(layer) and fallback.entry["BLOCK_SIZE_M"] != best.entry["BLOCK_SIZE_M"]:
        return False
    spills = explain_entry(server, layer, tokens, fallback.entry).spilled_registers > 0
    return not spills and server.find_violation(layer, tokens, fallback.entry) is None
