"""origami-tune calibrate, on times that the model predicts for the GPU, scaled by a factor."""

import csv
import gzip
import io
import itertools

import pytest

import origami
from origami.measure.planning import choose_configs
from origami.measure.sampling import sample_problems
from origami.tune import cli
from origami.tune.measurements import list_measurement_files, read_measurements

GPU = origami.gpus.h100


def make_csv(operation, time_factor=1.3):
    rows = []
    for problem in itertools.islice(sample_problems(operation, GPU, ["bf16"], 1 << 28, seed=0), 25):
        for config in choose_configs(problem, GPU, 4, seed=0):
            time_us = time_factor * origami.to_microseconds(GPU, origami.explain(problem, GPU, config).latency)
            rows.append({"gpu": "h100", **origami.format_row(problem, config), "time_us": f"{time_us:.6g}"})
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text(make_csv("gemm"))
    return path


def run_calibrate(*arguments):
    return cli.main(["calibrate", *map(str, arguments)])


def compute_mean_error(path, profile):
    errors = [
        abs(origami.to_microseconds(gpu, origami.explain(problem, gpu, config, profile=profile).latency) / time_us - 1)
        for gpu, problem, config, time_us, _ in read_measurements(path, None)
    ]
    return sum(errors) / len(errors)


@pytest.mark.parametrize("text", ["type,m,n,k,mt_m,mt_n,time_us\nbf16,8,8,8,,,5\n", "type,m,n,k\nbf16,8,8,8\n"])
def test_a_file_without_tiles_is_skipped_only_in_a_directory(tmp_path, path, capsys, text):
    other = tmp_path / "other.csv"
    other.write_text(text)
    assert list(list_measurement_files([tmp_path])) == [path]
    assert "other.csv: skipped, because no row has a tile" in capsys.readouterr().err
    assert list(list_measurement_files([other])) == [other]
    path.unlink()
    with pytest.raises(ValueError, match="file with tiles"):
        list(list_measurement_files([tmp_path]))


def test_a_fit_of_three_operations_lowers_the_error_of_each(tmp_path, capsys):
    paths = [tmp_path / f"{operation}.csv.gz" for operation in ("attention", "gemm", "moe")]
    for path in paths:
        path.write_bytes(gzip.compress(make_csv(path.name.partition(".")[0]).encode()))
    output = tmp_path / "profile.json"
    assert run_calibrate(tmp_path, "-o", output) == 0
    assert capsys.readouterr().out.count("efficiency") == 3
    for path in paths:
        assert compute_mean_error(path, origami.read_profile(output)) < compute_mean_error(path, []) / 2


def test_a_described_gpu_and_a_new_default_profile_are_accepted(path, tmp_path, monkeypatch):
    description, output = tmp_path / "gpu.json", tmp_path / "profile.hpp"
    description.write_text('{"target": "sm_90", "generation": "custom", "cus": 132}')
    monkeypatch.setenv("ORIGAMI_PROFILE", str(output))
    with pytest.warns(UserWarning, match="gpu.json"):
        assert run_calibrate(path, "--gpu", description, "-o", output) == 0
    assert {entry.generation for entry in origami.read_profile(output)} == {"custom"}


def test_the_plot_is_written(path, tmp_path):
    pytest.importorskip("matplotlib")
    assert run_calibrate(path, "-o", tmp_path / "profile.json", "--plot", tmp_path / "fit.png") == 0
    assert (tmp_path / "fit.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("time_factor", [1e-3, 1e3])
def test_times_in_another_unit_are_an_error(tmp_path, capsys, time_factor):
    path, output = tmp_path / "rows.csv", tmp_path / "profile.json"
    path.write_text(make_csv("gemm", time_factor))
    assert run_calibrate(path, "-o", output) == 1
    assert "time_us" in capsys.readouterr().err
    assert not output.exists()


def test_a_file_of_another_kind_is_not_overwritten(path, tmp_path, capsys):
    notes = tmp_path / "notes.json"
    notes.write_text("{}")
    for output, message in (notes, "is not a profile"), (path, "would overwrite the measurements"):
        content = output.read_text()
        assert run_calibrate(path, "-o", output) == 1
        assert message in capsys.readouterr().err
        assert output.read_text() == content


def test_a_spreadsheet_export_gives_the_same_rows(path, tmp_path):
    export = tmp_path / "export.csv"
    table = path.read_text().replace(",", ";").replace(".", ",").replace("\n", "\r\n")
    export.write_bytes(f"\ufeffTimings, by GPU\r\n\r\n{table};;;\r\n".encode())
    assert read_measurements(export, None) == read_measurements(path, None)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("h100;64;64;64;f16;16;16;fast", "line 2: time_us is 'fast'"),
        ("h100;64;x;64;f16;16;16;5", r"line 2: column 3 \(n\)"),
        ("h101;64;64;64;f16;16;16;5", "line 2: .*h101"),
        ("h100;64;64;64;f16;16;16;5\nh100;64;64;64;f16;32;16;1.250", "line 3: time_us '1.250' is ambiguous"),
    ],
)
def test_an_invalid_cell_is_located(tmp_path, rows, message):
    path = tmp_path / "rows.csv"
    path.write_text(f"gpu;m;n;k;type;mt_m;mt_n;time_us\n{rows}\n")
    with pytest.raises(ValueError, match=message):
        read_measurements(path, None)
