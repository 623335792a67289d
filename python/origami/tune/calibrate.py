"""`origami-tune calibrate`: fits a profile to measurement files, with SciPy's optimizer."""

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import origami

from .measurements import Measurement, has_extension, list_measurement_files, read_measurements


def add_parser(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    summary = "fit a profile to measured kernels"
    parser = subparsers.add_parser("calibrate", help=summary, description=summary)
    parser.add_argument(
        "files", nargs="+", type=Path, metavar="FILE", help="measurement files (.csv or .csv.gz), or directories"
    )
    parser.add_argument(
        "-o", "--output", required=True, type=Path, help="the profile to write: a header if it ends in .hpp, else JSON"
    )
    parser.add_argument("--gpu", help="the GPU of every row: a name or a description (default: from the files)")
    parser.add_argument(
        "--winners", action="store_true", help="each row beat the other kernels of its pool (as in *.winners.csv)"
    )
    start = parser.add_mutually_exclusive_group()
    start.add_argument(
        "--profile", type=Path, help="start from this profile, and keep its other entries (default: $ORIGAMI_PROFILE)"
    )
    start.add_argument(
        "--from-scratch", action="store_true", help="start from typical values, and fit the generic family too"
    )
    parser.add_argument(
        "--plot", type=Path, metavar="IMAGE", help="plot predicted against measured times, as .png, .svg or .pdf"
    )
    parser.set_defaults(run=run_calibrate)


def run_calibrate(options: argparse.Namespace) -> int:
    files = list(list_measurement_files(options.files))
    _check_output(options.output, files)
    if options.plot:
        from . import plot

        plot.check_plot_path(options.plot, options.output)
    start = _read_start_profile(options)
    gpu = origami.find_gpu(options.gpu) if options.gpu else None

    samples = origami.sample_set_t()
    plotted: list[Measurement] = []
    for source, path in enumerate(files):
        measurements = read_measurements(path, gpu)
        _add_samples(samples, measurements, path, source, options)
        plotted += measurements if options.plot else []

    calibration = _fit_profile(samples, start, options.from_scratch)
    origami.write_profile(options.output, calibration.profile)
    _print_report(calibration, files, options.output)
    if options.plot:
        plot.write_plot(options.plot, plotted, {"before": start, "after": calibration.profile})
        print(f"wrote {options.plot}")
    return 0


def _check_output(path: Path, files: Sequence[Path]) -> None:
    """Runs before the fit, so that an invalid path wastes no time."""
    if not os.access(path.resolve().parent, os.W_OK):
        raise ValueError(f"{path} cannot be written: its directory is missing or read-only")
    if not path.exists():
        return
    if any(file.exists() and file.samefile(path) for file in files):
        raise ValueError(f"the profile would overwrite the measurements in {path}")
    if not path.is_file():
        raise ValueError(f"{path} is not a regular file")
    try:
        if path.stat().st_size > 0:
            origami.read_profile(path)
    except RuntimeError:
        raise ValueError(f"{path} exists and is not a profile; remove it, or name another output file") from None


def _read_start_profile(options: argparse.Namespace) -> list[origami.profile_entry_t]:
    """ORIGAMI_PROFILE may name the profile that this run creates."""
    if options.profile:
        return origami.read_profile(options.profile)
    default = os.environ.get("ORIGAMI_PROFILE")
    if not default or options.from_scratch:
        return []
    is_created = not options.output.exists() and Path(default).resolve() == options.output.resolve()
    return [] if is_created else origami.read_profile(default)


def _add_samples(
    samples: origami.sample_set_t, rows: list[Measurement], path: Path, source: int, options: argparse.Namespace
) -> None:
    try:
        rejected_count = samples.add(
            rows,
            source=source,
            rows_are_winners=options.winners or has_extension(path, ".winners.csv"),
            fits_generic=options.from_scratch,
        )
    except RuntimeError as error:
        raise ValueError(f"{path}: {str(error).removeprefix('origami: ')}") from None
    if rejected_count:
        print(f"{path}: skipped {rejected_count} rows whose kernels the model rejects", file=sys.stderr)


def _fit_profile(
    samples: origami.sample_set_t, start: list[origami.profile_entry_t], from_scratch: bool
) -> origami.calibration_t:
    from scipy.optimize import minimize
    from tqdm import tqdm

    def run_lbfgs(objective: Callable[..., object], x: Sequence[float], max_evaluations: int) -> None:
        minimize(objective, x, jac=True, method="L-BFGS-B", options={"maxfun": max_evaluations})

    with tqdm(total=1, bar_format="fitting {percentage:3.0f}%|{bar}| {elapsed}", leave=False, disable=None) as bar:
        return origami.calibrate(
            samples,
            run_lbfgs,
            start=start,
            from_scratch=from_scratch,
            progress=lambda fraction: bar.update(min(fraction, 1) - bar.n),
        )


def _print_report(calibration: origami.calibration_t, files: Sequence[Path], output: Path) -> None:
    for report in calibration.reports:
        before, after = report.before, report.after
        kind = "held-out" if report.is_held_out else "fitted (none was held out)"
        print(f"{files[report.source]}, on {report.problems} {kind} problems:")
        print(f"  {'hit rate' if report.rows_are_winners else 'efficiency':<10} {before.pick:.3f} -> {after.pick:.3f}")
        if before.error is not None and after.error is not None:
            print(f"  {'error':<10} {before.error:.1%} -> {after.error:.1%}")
    kept = ", ".join(calibration.kept_start)
    if kept:
        print(f"{kept}: the fit has a higher held-out loss than its start", file=sys.stderr)
    print(f"wrote {output}, {f'with the starting constants for {kept}' if kept else 'fitted on all problems'}")
