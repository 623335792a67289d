"""The plot of `origami-tune calibrate`: predicted against measured times."""

import importlib.util
import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import origami

from .measurements import Measurement

_MAX_POINTS = 20_000
_SUFFIXES = (".png", ".svg", ".pdf")


def check_plot_path(path: Path, profile_path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES or path.resolve() == profile_path.resolve():
        raise ValueError(f"--plot is {path}, but must end in one of {', '.join(_SUFFIXES)} and differ from -o")
    if not path.resolve().parent.is_dir():
        raise ValueError(f"--plot is {path}, whose directory does not exist")
    if importlib.util.find_spec("matplotlib") is None:
        raise RuntimeError("--plot needs matplotlib: pip install matplotlib")


def write_plot(
    path: Path, measurements: Sequence[Measurement], profiles: Mapping[str, list[origami.profile_entry_t]]
) -> None:
    """One panel for each of `profiles`, under its name."""
    from matplotlib.figure import Figure

    timed = [row for row in measurements if row.time_us > 0]
    if not timed:
        raise ValueError(f"{path} was not written: no row has a time_us")
    timed = timed[:: math.ceil(len(timed) / _MAX_POINTS)]
    figure = Figure(figsize=(5 * len(profiles), 5), layout="constrained")
    panels = figure.subplots(1, len(profiles), sharex=True, sharey=True, squeeze=False)[0]
    for panel, (name, profile) in zip(panels, profiles.items(), strict=True):
        estimates = ((row, origami.explain(row.problem, row.gpu, row.config, profile=profile)) for row in timed)
        points = [
            (row.time_us, origami.to_microseconds(row.gpu, estimate.latency))
            for row, estimate in estimates
            if not estimate.rejection
        ]
        measured_us, predicted_us = [point[0] for point in points], [point[1] for point in points]
        panel.scatter(measured_us, predicted_us, s=4, alpha=0.3, linewidths=0, rasterized=True)
        limits = min(row.time_us for row in timed), max(row.time_us for row in timed)
        panel.plot(limits, limits, color="black", linewidth=0.8)
        panel.set(title=name, xscale="log", yscale="log", xlabel="measured (us)", ylabel="predicted (us)")
    figure.savefig(path, dpi=150)
