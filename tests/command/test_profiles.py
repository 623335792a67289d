import os
import subprocess
from pathlib import Path

import pytest

SAMPLES = Path(__file__).parent / "samples"
ROOT = SAMPLES.parents[2]
KERNEL = ["--gpu", "h200", "--family", "triton", "-m", 512, "-n", 512, "-k", 512, "--type", "f16", "--tile", "64x64x64"]


@pytest.mark.parametrize("command", ["select", "explain"])
def test_both_forms_of_format_1_still_open_and_agree(origami, command):
    json, header = (
        origami.get_json(command, *KERNEL, "--profile", SAMPLES / f"format1.{form}") for form in ("json", "hpp")
    )
    assert json == header
    assert json["predicted_us"] > 15  # The sample's launch alone takes this long.
    assert origami.get_json(command, *KERNEL)["predicted_us"] < 15


def test_predict_takes_a_profile(origami):
    plain = ["predict", SAMPLES / "measurements.csv"]
    assert origami(*plain, "--profile", SAMPLES / "format1.hpp").stdout != origami(*plain).stdout


def test_the_environment_names_the_default_profile(origami, monkeypatch, tmp_path):
    shipped = origami.get_json("select", *KERNEL)
    expected = origami.get_json("select", *KERNEL, "--profile", SAMPLES / "format1.json")
    monkeypatch.setenv("ORIGAMI_PROFILE", str(SAMPLES / "format1.json"))
    assert origami.get_json("select", *KERNEL) == expected != shipped
    monkeypatch.setenv("ORIGAMI_PROFILE", str(tmp_path / "missing.json"))
    assert "ORIGAMI_PROFILE: " in origami.get_error("select", *KERNEL)
    assert origami.get_json("select", *KERNEL, "--profile", SAMPLES / "format1.json") == expected


def test_an_entry_changes_only_the_constants_that_it_sets(origami, tmp_path):
    path = tmp_path / "launch.json"
    entry = '{"generation": "hopper", "family": "triton", "constants": {"launch_ns": 9000}}'
    path.write_text(f'{{"origami_profile": 1, "entries": [{entry}]}}')
    shipped, changed = (origami.get_json("explain", *KERNEL, *option) for option in ([], ["--profile", path]))
    assert changed["phases_us"]["launch"] > shipped["phases_us"]["launch"]
    assert changed["loop_limits_us"] == shipped["loop_limits_us"]


def test_a_header_compiles_to_the_constants_that_the_command_reads(origami, tmp_path):
    program = """
        #include <cstdio>
        #include "format1.hpp"
        #include "origami/model.hpp"
        using namespace origami;
        constexpr problem_t problem{.size = {512, 512, 512}, .a_transpose = transpose_t::T};
        constexpr config_t kernel{.mt = {64, 64, 64}, .family = family_t::triton};
        constexpr estimate_t estimate = explain(problem, gpus::h200, kernel, profile);
        int main() { std::printf("%.9g", to_microseconds(gpus::h200, estimate.latency)); }
    """
    compiler = [os.environ.get("CXX", "c++"), "-std=c++20", "-I", ROOT / "include", "-I", SAMPLES]
    subprocess.run([*compiler, "-xc++", "-", "-o", tmp_path / "program"], input=program, text=True, check=True)
    read = origami.get_json("explain", *KERNEL, "--profile", SAMPLES / "format1.hpp")["predicted_us"]
    assert float(subprocess.check_output(tmp_path / "program")) == pytest.approx(read)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"origami_profile": 1', '"origami_profile": 7', "edited.json: profile format 7 is newer"),
        ("hopper", "hoper", "edited.json: no GPU is of generation 'hoper'"),
    ],
)
def test_a_profile_that_cannot_serve_is_an_error(origami, tmp_path, old, new, message):
    path = tmp_path / "edited.json"
    path.write_text((SAMPLES / "format1.json").read_text().replace(old, new))
    assert message in origami.get_error("select", *KERNEL, "--profile", path)
