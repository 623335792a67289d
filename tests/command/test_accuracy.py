"""Guards the shipped profile against a change to the model that was not fitted again, or that made it worse."""

from pathlib import Path

import pytest
import scores

SWEEPS = Path(scores.__file__).parent


@pytest.mark.parametrize(
    ("gpu", "file", "min_efficiency", "max_error"),
    [("h200", "h200-slice.sweep.csv.xz", 0.965, 0.055), ("h100", "h100-triton.sweep.csv.xz", 0.97, 0.07)],
)
def test_picks_and_times_match_measurements(origami, gpu, file, min_efficiency, max_error):
    rows = scores.read_rows(SWEEPS / file)[:12_000]
    result = scores.score_sweep(scores.predict_rows([origami.path, "predict", "--gpu", gpu, "-"], rows))
    assert result["problems"] > 100
    assert result["eff@1"] >= min_efficiency
    assert result["eff@4"] >= 0.99
    assert result["error"] <= max_error
