import gzip
import json
import signal
import statistics
import subprocess

import pytest

TILES = [(32, 32), (64, 64), (128, 64), (128, 128)]


def make_rows(problem_count, first_problem=0):
    problem = {"gpu": "h200", "type": "bf16", "family": "triton", "mt_k": 64, "waves": 4, "stages": 3}
    return [
        problem | {"m": 512 + 256 * index, "n": 16 << index % 8, "k": 1024 << index % 3, "mt_m": mt_m, "mt_n": mt_n}
        for index in range(first_problem, first_problem + problem_count)
        for mt_m, mt_n in TILES
    ]


@pytest.fixture
def write_times(origami, tmp_path):
    """Writes rows whose time_us is `convert` of the shipped prediction."""

    def write_file(rows, convert=lambda time_us: time_us, name="rows.csv"):
        times = origami.predict_times(rows)
        timed = [{"time_us": convert(time_us)} | row for row, time_us in zip(rows, times, strict=True)]
        (tmp_path / name).write_text(origami.format_csv(timed))
        return tmp_path / name

    return write_file


def read_entries(path):
    entries = json.loads(path.read_text())["entries"]
    return {(entry["generation"], entry["family"]): entry["constants"] for entry in entries if "family" in entry}


def compute_slowdown(origami, rows, profile):
    pairs = zip(origami.predict_times(rows, "--profile", profile), origami.predict_times(rows), strict=True)
    return statistics.median(fitted / shipped for fitted, shipped in pairs)


def test_a_fit_generalizes_to_other_problems(origami, tmp_path, write_times):
    profile = tmp_path / "profile.hpp"
    result = origami("calibrate", write_times(make_rows(24), lambda time_us: 1.5 * time_us), "-o", profile, "--json")
    (report,) = json.loads(result.stdout)["files"]
    assert report["held_out"]
    assert report["after"]["error"] < report["before"]["error"] / 2
    assert "fitting: 100%" in result.stderr
    assert compute_slowdown(origami, make_rows(24, first_problem=24), profile) == pytest.approx(1.5, rel=0.1)


def test_one_row_leaves_other_predictions_near_the_defaults(origami, tmp_path, write_times):
    profile = tmp_path / "profile.json"
    output = origami("calibrate", write_times(make_rows(1)[:1], lambda time_us: 1.1 * time_us), "-o", profile).stdout
    assert "none was held out" in output
    assert compute_slowdown(origami, make_rows(24), profile) == pytest.approx(1, abs=0.12)


def test_a_fit_that_is_worse_on_the_held_out_problems_keeps_the_start(origami, tmp_path, write_times):
    """One problem at a time is slowed until the fit, which that problem then misleads, loses to the exact start."""
    profile = tmp_path / "profile.json"
    exact = write_times(make_rows(12), name="exact.csv")
    slow_files = (write_times(make_rows(1, index), lambda time_us: 3 * time_us) for index in range(12, 17))
    results = (origami("calibrate", exact, slow, slow, slow, "-o", profile) for slow in slow_files)
    result = next(result for result in results if "starting constants are kept" in result.stderr)
    assert "with the starting constants for hopper" in result.stdout
    assert origami.predict_times(make_rows(12), "--profile", profile) == origami.predict_times(make_rows(12))


@pytest.mark.parametrize(
    "convert",
    [
        pytest.param(lambda time_us: time_us / 1000, id="milliseconds"),
        pytest.param(lambda time_us: time_us * 1000, id="nanoseconds"),
        pytest.param(lambda time_us: 3000 / time_us, id="a throughput"),
    ],
)
def test_times_in_another_unit_are_an_error(origami, tmp_path, write_times, convert):
    error = origami.get_error("calibrate", write_times(make_rows(12), convert), "-o", tmp_path / "profile.json")
    assert "rows.csv: time_us" in error
    assert "implausible rate" in error
    assert not (tmp_path / "profile.json").exists()


@pytest.mark.parametrize(
    ("cells", "is_ambiguous"),
    [(("12.500", "9,5"), True), (("12.500", "9"), True), (("12.500", "9.250"), False), (("12,500", "9"), False)],
)
def test_a_time_that_may_have_a_thousands_separator_is_an_error(origami, tmp_path, cells, is_ambiguous):
    rows = [row | {"time_us": "@"} for row in make_rows(1)[:2]]
    text = origami.format_csv(rows).replace(",", ";").replace("@", "{}").format(*cells)
    result = origami.run("calibrate", "-", "-o", tmp_path / "profile.json", input=text)
    assert result.returncode == is_ambiguous
    assert ("line 2: time_us '12.500' is ambiguous" in result.stderr) == is_ambiguous


def test_the_file_name_marks_winners_and_gzip(origami, tmp_path):
    (tmp_path / "tuned.winners.csv.gz").write_bytes(gzip.compress(origami.format_csv(make_rows(8)[::3]).encode()))
    (report,) = origami.get_json("calibrate", tmp_path, "-o", tmp_path / "profile.json")["files"]
    assert (report["measure"], report["before"]["error"]) == ("hit rate", None)


@pytest.mark.parametrize("text", ["gpu,type,m,n,k,mt_m,mt_n,time_us\nh200,bf16,8,8,8,,,5\n", "m,n,k\n8,8,8\n"])
def test_a_file_without_tiles_is_skipped_only_in_a_directory(origami, tmp_path, write_times, text):
    profile, other = tmp_path / "profile.json", tmp_path / "other.csv"
    other.write_text(text)
    assert "no .csv or .csv.gz file with tiles" in origami.get_error("calibrate", tmp_path, "-o", profile)
    path = write_times(make_rows(1))
    assert "other.csv, line" in origami.get_error("calibrate", path, other, "-o", profile)
    result = origami("calibrate", tmp_path, "-o", profile)
    assert "other.csv: skipped, because no row has a tile" in result.stderr
    assert "rows.csv" in result.stdout
    assert "other.csv" not in result.stdout


def test_a_file_in_a_directory_that_lacks_some_tiles_is_an_error(origami, tmp_path):
    rows = [row | {"time_us": 10} for row in make_rows(1)]
    rows[0] |= {"mt_m": "", "mt_n": "", "mt_k": ""}
    (tmp_path / "rows.csv").write_text(origami.format_csv(rows))
    assert "rows.csv, line 2" in origami.get_error("calibrate", tmp_path, "-o", tmp_path / "profile.json")


def test_row_major_rows_fit_as_their_transposes_do(origami, tmp_path, write_times):
    path = write_times(make_rows(3), lambda time_us: 1.2 * time_us)
    origami("calibrate", path, "-o", tmp_path / "columns.json")
    transposed = path.read_text().replace(",m,n,k,mt_m,mt_n", ",n,m,k,mt_n,mt_m").replace("triton", "")
    origami("calibrate", "--row-major", "-", "-o", tmp_path / "rows.json", input=transposed)
    slowdowns = [compute_slowdown(origami, make_rows(3), tmp_path / name) for name in ("columns.json", "rows.json")]
    assert slowdowns == pytest.approx([1.2, 1.2], abs=0.05)


def test_a_starting_profile_keeps_its_other_entries(origami, tmp_path, write_times):
    profile = tmp_path / "profile.json"
    entry = {"generation": "cdna3", "family": "ck", "constants": {"launch_ns": 4321}}
    profile.write_text(json.dumps({"origami_profile": 1, "entries": [entry]}))
    origami("calibrate", write_times(make_rows(1)), "--profile", profile, "-o", profile)
    assert set(read_entries(profile)) == {("cdna3", "ck"), ("hopper", "triton")}
    assert read_entries(profile)["cdna3", "ck"]["launch_ns"] == 4321


def test_the_default_profile_may_be_the_one_to_create(origami, tmp_path, write_times, monkeypatch):
    path = write_times(make_rows(1))
    monkeypatch.setenv("ORIGAMI_PROFILE", str(tmp_path / "profile.json"))
    origami("calibrate", path, "-o", tmp_path / "profile.json")
    assert ("hopper", "triton") in read_entries(tmp_path / "profile.json")


def test_a_fit_from_scratch_has_a_generic_entry_and_is_reproducible(origami, tmp_path, write_times):
    write_times(make_rows(1))
    for name in ("first.json", "second.json"):
        origami("calibrate", tmp_path, "--from-scratch", "-o", tmp_path / name)
    assert set(read_entries(tmp_path / "first.json")) == {("hopper", "generic"), ("hopper", "triton")}
    assert (tmp_path / "first.json").read_text() == (tmp_path / "second.json").read_text()


@pytest.mark.parametrize(
    ("change", "output", "message"),
    [
        ({"time_us": ""}, "new.json", "no row has a time_us"),
        ({"time_us": "-3"}, "new.json", "time_us"),
        ({"mt_k": 4096, "time_us": 10}, "new.json", "can run"),
        ({}, "rows.csv", "would overwrite the measurements"),
        ({}, "config.json", "config.json exists and is not a profile"),
        ({}, "kernel.hpp", "kernel.hpp exists and is not a profile"),
        ({}, "missing/new.json", "cannot be written"),
        ({}, ".", "is a directory"),
    ],
)
def test_an_error_precedes_the_fit_and_changes_no_file(origami, tmp_path, change, output, message):
    (tmp_path / "rows.csv").write_text(origami.format_csv([row | {"time_us": 10} | change for row in make_rows(1)]))
    (tmp_path / "config.json").write_text('{"hidden_size": 4096}')
    (tmp_path / "kernel.hpp").write_text("int main();")
    before = {path: path.read_text() for path in tmp_path.iterdir()}
    error = origami.get_error("calibrate", tmp_path / "rows.csv", "-o", tmp_path / output)
    assert message in error
    assert "fitting" not in error
    assert {path: path.read_text() for path in tmp_path.iterdir()} == before


def test_an_interrupted_fit_leaves_the_old_profile(origami, tmp_path, write_times):
    profile = tmp_path / "profile.json"
    old_text = '{"origami_profile": 1, "entries": []}'
    profile.write_text(old_text)
    command = [origami.path, "calibrate", write_times(make_rows(120), lambda time_us: 1.5 * time_us), "-o", profile]
    with subprocess.Popen([*command, "--from-scratch"], stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr.readline().startswith("fitting")
        process.send_signal(signal.SIGTERM)
    assert process.returncode == -signal.SIGTERM
    assert profile.read_text() == old_text
