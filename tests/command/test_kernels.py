import itertools
import os
import subprocess
from pathlib import Path

import pytest

INCLUDE = Path(__file__).resolve().parents[2] / "include"
KERNELS = ["kernels", "--gpu", "mi300x", "--type", "bf16"]
TILES = ["16x16x128", "64x64x64", "256x128x64", "32x256x32"]
SIZES = [(8192, 8192, 8192), (16, 16, 4096), (1024, 1024, 1024), (32, 65536, 512)]


def write_workload(tmp_path, header, rows):
    path = tmp_path / "workload.csv"
    path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))
    return path


def choose_kernels(origami, path, count, tiles=TILES):
    return origami.get_json(*KERNELS, "--count", count, "--tile", ",".join(tiles), path)["bf16_tn"]


def get_tiles(answer):
    return ["{mt_m}x{mt_n}x{mt_k}".format(**kernel) for kernel in answer["kernels"]]


@pytest.fixture(scope="module")
def times(origami):
    def time_us(size, tile):
        dimensions = itertools.chain(*zip(("-m", "-n", "-k"), size, strict=True))
        return origami.get_json("explain", *KERNELS[1:], *dimensions, "--tile", tile)["predicted_us"]

    return [{tile: time_us(size, tile) for tile in TILES} for size in SIZES]


def test_the_loss_is_the_mean_slowdown(origami, tmp_path, times):
    answer = choose_kernels(origami, write_workload(tmp_path, "m,n,k", SIZES), 2)
    slowdowns = [min(entry[tile] for tile in get_tiles(answer)) / min(entry.values()) - 1 for entry in times]
    assert answer["losses"][0] > answer["losses"][1] == pytest.approx(sum(slowdowns) / len(SIZES), abs=1e-5)
    assert sum(kernel["gemms"] for kernel in answer["kernels"]) == len(SIZES)


@pytest.mark.parametrize("column", ["calls", "num_calls"])
def test_with_calls_the_loss_is_the_extra_total_time(origami, tmp_path, times, column):
    calls = [1, 500, 20, 7]
    answer = choose_kernels(
        origami, write_workload(tmp_path, f"m,n,k,{column}", [(*s, c) for s, c in zip(SIZES, calls, strict=True)]), 1
    )
    totals = {tile: sum(count * entry[tile] for count, entry in zip(calls, times, strict=True)) for tile in TILES}
    min_total = sum(count * min(entry.values()) for count, entry in zip(calls, times, strict=True))
    assert get_tiles(answer) == [min(totals, key=totals.get)]
    assert answer["losses"] == [pytest.approx(min(totals.values()) / min_total - 1, abs=1e-5)]


def test_a_weight_is_as_good_as_repeated_rows(origami, tmp_path):
    repeated = choose_kernels(origami, write_workload(tmp_path, "m,n,k", [SIZES[1], SIZES[0], SIZES[1], SIZES[1]]), 1)
    rows = [(*SIZES[0], ""), (*SIZES[1], 3), (*SIZES[2], 0), (*SIZES[3], "0.00e+00")]
    assert choose_kernels(origami, write_workload(tmp_path, "M,N,K,Weight", rows), 1) == repeated


def test_it_stops_once_nothing_is_lost(origami, tmp_path):
    answer = choose_kernels(origami, write_workload(tmp_path, "m,n,k", SIZES[:1]), 1000)
    assert answer["losses"] == [0]


def test_splits_given_at_launch_count_as_one_kernel(origami, tmp_path):
    tiles = tmp_path / "tiles.csv"
    tiles.write_text("mt_m,mt_n,split_k\n64,64,1\n64,64,4\n64,64,64\n")
    path = write_workload(tmp_path, "m,n,k", [(64, 64, 1 << 20), (512, 512, 16384)])
    arguments = [*KERNELS, "--count", 1, "--tiles", tiles, path]
    separate, merged = (origami.get_json(*arguments, *flag)["bf16_tn"] for flag in ([], ["--split-at-launch"]))
    assert len(separate["kernels"]) == 1
    assert [kernel["split_k"] for kernel in merged["kernels"]] == [4, 64]
    assert merged["losses"][0] < separate["losses"][0]


def test_the_header_compiles_and_holds_each_type_and_layout(origami, tmp_path):
    rows = [(*size, *kind) for size in SIZES for kind in [("bf16", "T"), ("f8", "N")]]
    path = write_workload(tmp_path, "m,n,k,type,trans_a", rows)
    arguments = ["kernels", "--gpu", "gfx942", "--family", "tensile-streamk", "--count", 2, path]
    report = origami(*arguments, "-o", tmp_path / "kernels.hpp").stdout
    assert "bf16_tn: 4 GEMMs" in report
    assert "f8_to_bf16_nn: 4 GEMMs" in report

    checks = ['#include "kernels.hpp"']
    for name, answer in origami.get_json(*arguments).items():
        for index, kernel in enumerate(answer["kernels"]):
            config = f"origami_kernels::mi300x::{name}[{index}]"
            same = "{0}.mt == origami::dim3_t{{{mt_m}, {mt_n}, {mt_k}}} && {0}.waves == {waves}".format(
                config, **kernel
            )
            checks.append(f"static_assert({same} && origami::can_stream_k({config}));")
    assert len(checks) == 5
    (tmp_path / "check.cpp").write_text("\n".join(checks))
    compiler = [os.environ.get("CXX", "c++"), "-std=c++20", "-Wall", "-Wextra", "-Werror", "-fsyntax-only"]
    subprocess.run([*compiler, f"-I{INCLUDE}", tmp_path / "check.cpp"], check=True)


def test_the_header_replaces_only_a_generated_header(origami, tmp_path):
    header = tmp_path / "kernels.hpp"
    arguments = [*KERNELS, write_workload(tmp_path, "m,n,k", SIZES), "-o", header]
    header.write_text("int main();")
    assert "is not a header that `origami kernels` generated" in origami.get_error(*arguments)
    assert header.read_text() == "int main();"
    header.unlink()
    for count in (1, 2):
        origami(*arguments, "--count", count)
        assert f"std::array<origami::config_t, {count}>" in header.read_text()


@pytest.mark.parametrize(
    ("header", "row", "options", "cause"),
    [
        ("m,n,k,weight", (1, 1, 1, -2), [], "weight"),
        ("m,n,k,calls", (1, 1, 1, 0), [], "every row weighs 0"),
        ("m;n;k;calls", ("1;1;1;2.000",), [], "line 2, column 4 ('calls'): '2.000' is ambiguous"),
        ("m;n;k;calls", ("1;1;1;2,000",), [], "'2,000' is ambiguous"),
        ("m;n;k;weight", ("1;1;1;1.500",), [], "'1.500' is ambiguous"),
        ("m,n,k,calls", (1, 1, 1, '"2,000"'), [], "'2,000' is ambiguous"),
        ("m,n", (1, 1), [], "no column k"),
        ("m,n,k", (1, 1, 1), ["--count", 0], "--count"),
        ("m,n,k", (1, 1, 1), ["--tile", "512x512x512"], "no config can run"),
        ("m,n,k", (1, 1, 1), ["-o", "workload.csv"], "does not end in .hpp"),
    ],
)
def test_bad_input_is_named(origami, tmp_path, header, row, options, cause):
    assert cause in origami.get_error(*KERNELS, *options, write_workload(tmp_path, header, [row]))
