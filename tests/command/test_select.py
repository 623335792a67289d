import json

import pytest

GEMM = ["--gpu", "mi300x", "-m", 4096, "-n", 4096, "-k", 4096, "--type", "bf16"]
TILES = ["32x32x32", "256x256x64", "16x16x64"]


def get_tile(answer):
    return "{m}x{n}x{k}".format(**answer["tile"])


@pytest.mark.parametrize("name", ["gpus", "select", "explain", "predict", "calibrate", "kernels"])
def test_every_command_has_help(origami, name):
    assert name in origami("--help").stdout
    assert f"origami {name} [OPTIONS]" in origami(name, "--help").stdout


def test_gpus_lists_the_same_products_in_both_forms(origami):
    gpus = {gpu["name"]: gpu for gpu in origami.get_json("gpus")}
    assert [line.split()[0] for line in origami("gpus").stdout.splitlines()[1:]] == list(gpus)
    assert gpus["mi300x"]["cus"] == 304
    assert gpus["mi300x"]["peak_tflops"]["f16"] == pytest.approx(1307, abs=1)


def test_without_a_tile_explain_shows_the_kernel_that_select_picks(origami):
    assert origami("explain", *GEMM).stdout.startswith(origami("select", *GEMM).stdout)


def test_options_have_the_aliases_of_other_tools(origami):
    aliased = [{"-m": "-M", "-n": "-N", "-k": "-K", "--type": "--dtype"}.get(word, word) for word in GEMM]
    assert origami.get_json("select", *aliased) == origami.get_json("select", *GEMM)


def test_select_picks_the_tile_that_explain_finds_fastest(origami):
    times = {tile: origami.get_json("explain", *GEMM, "--tile", tile)["predicted_us"] for tile in TILES}
    answer = origami.get_json("select", *GEMM, "--tile", ",".join(TILES), "--top", 5)
    assert get_tile(answer) == "256x256x64"
    assert answer["predicted_us"] == min(times.values())
    assert [get_tile(entry) for entry in answer["ranking"]] == sorted(times, key=times.get)


def test_tiles_may_be_repeated_or_come_from_a_file(origami, tmp_path):
    path = tmp_path / "tiles.csv"
    path.write_text("\n".join(["mt_m,mt_n,mt_k", *TILES]).replace("x", ","))
    repeated = [word for tile in TILES for word in ("--tile", tile)]
    assert (
        origami("select", *GEMM, "--tiles", path, "--top", 3).stdout
        == origami("select", *GEMM, *repeated, "--top", 3).stdout
    )


def test_every_option_reaches_the_model_as_its_column_does(origami):
    row = {"m": 3000, "n": 200, "k": 8192, "batch": 3, "trans_a": "N", "trans_b": "T", "b_type": "f4", "mx_block": 32}
    row |= {"family": "ck", "waves": 8, "stages": 2, "split_k": 2, "wgm": -4, "lds_bytes": 60000}
    row |= {"lda": 3001, "ldb": 256, "ldd": 3072, "beta": 0.5, "bias": 1, "cache": "warm", "cache_hints_a": 4}
    row |= {"cache_hints_b": 1, "waves_m": 4, "waves_n": 2, "waves_per_eu": 2, "kpack": 2}
    options = origami.format_options(row)
    options += ["--gpu", "mi355x", "--type", "f8", "--out-type", "f32", "--tile", "128x64x128", "--mi", "32x32x64"]
    row |= {"gpu": "mi355x", "a_type": "f8", "d_type": "f32", "mt_m": 128, "mt_n": 64, "mt_k": 128}
    row |= {"mi_m": 32, "mi_n": 32, "mi_k": 64}
    answer = origami.get_json("explain", *options)
    assert {name: answer[name] for name in row} == row
    assert origami.predict_times([row]) == [pytest.approx(answer["predicted_us"], rel=1e-6)]


@pytest.mark.parametrize(("words", "expected"), [([], False), (["--bias"], True), (["--bias", "0"], False)])
def test_a_boolean_option_takes_an_optional_value(origami, words, expected):
    assert origami.get_json("select", *words, *GEMM)["bias"] is expected


def test_the_summary_shows_the_problem(origami):
    output = origami("select", *GEMM, "--batch", 2, "--cache", "warm").stdout
    assert output.startswith("gemm    4096x4096x4096, batch 2, TN, bf16 x bf16 -> bf16, cache warm, on mi300x\n")


def test_row_major_selects_only_kernels_that_triton_compiles(origami):
    ranking = origami.get_json("select", *GEMM, "--row-major", "--top", 1000)["ranking"]
    assert {kernel["family"] for kernel in ranking} == {"triton"}
    assert all(size.bit_count() == 1 for kernel in ranking for size in (*kernel["tile"].values(), kernel["waves"]))
    assert "no config can run" in origami.get_error("select", *GEMM, "--row-major", "--tile", "96x128x64")
    assert origami.get_json("select", *GEMM, "--row-major", "--tile", "96x128x64", "--family", "ck")["family"] == "ck"


def test_a_gpu_may_be_a_json_file_in_the_form_that_gpus_prints(origami, tmp_path):
    path = tmp_path / "gpu.json"
    description = origami.get_json("gpus", "mi300x")
    assert description in origami.get_json("gpus")
    path.write_text(json.dumps(description))
    shipped = origami.get_json("select", *GEMM)
    assert origami.get_json("select", "--gpu", path, *GEMM[2:]) == shipped
    path.write_text(json.dumps(description | {"name": "slow", "dram_gb_per_s": 100}))
    assert origami.get_json("select", "--gpu", path, *GEMM[2:])["predicted_us"] > 2 * shipped["predicted_us"]


@pytest.mark.parametrize("name", ["NVIDIA H100 80GB HBM3", "NVIDIA_H100_80GB_HBM3"])
def test_a_driver_name_resolves_in_the_option_and_in_a_cell(origami, name):
    assert origami.get_json("select", "--gpu", name, *GEMM[2:])["gpu"] == "h100"
    row = {"m": 4096, "n": 16, "k": 4096, "type": "f16", "mt_m": 64, "mt_n": 16}
    by_name, h100, h200 = origami.predict_times([row | {"gpu": gpu} for gpu in (name, "h100", "h200")])
    assert by_name == h100 != h200


def test_fewer_cus_take_longer(origami):
    full, partition = (origami.get_json("explain", *GEMM, "--tile", "128x128x64", "--max-cus", cus) for cus in (0, 38))
    assert partition["predicted_us"] > 3 * full["predicted_us"]


def test_a_row_major_gemm_is_the_column_major_one_transposed(origami):
    common = ["explain", "--gpu", "h200", "-k", 4096, "--type", "f16"]
    by_rows = origami.get_json(*common, "-m", 48, "-n", 8192, "--tile", "16x128x64", "--row-major")
    by_columns = origami.get_json(*common, "-m", 8192, "-n", 48, "--tile", "128x16x64", "--family", "triton")
    assert by_rows["predicted_us"] == by_columns["predicted_us"]


def test_the_phases_add_up_and_the_chart_marks_the_bottleneck(origami):
    small = ["explain", "--gpu", "mi300x", "-m", 16, "-n", 16, "-k", 16, "--type", "half", "--tile", "16x16x16"]
    answer = origami.get_json(*small)
    assert sum(answer["phases_us"].values()) == pytest.approx(answer["predicted_us"], rel=1e-4)
    lines = origami(*small).stdout.splitlines()
    assert max(lines, key=lambda line: line.count("#")).split()[0] == answer["bottleneck"]


@pytest.mark.parametrize(
    ("alias", "name"),
    [("fp16", "f16"), ("half", "f16"), ("Float16", "f16"), ("bfloat16", "bf16"), ("FP8", "f8"), ("int8", "i8")],
)
def test_types_have_aliases(origami, alias, name):
    assert origami.get_json("explain", *GEMM[:-1], alias, "--tile", "64x64x64")["a_type"] == name


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["select", *GEMM[2:]], "--gpu is required"),
        (["select", *GEMM[:-2]], "--type is required"),
        (["select", *GEMM[:2], *GEMM[4:]], "-m is required"),
        (["select", "--gpu", "mi301", *GEMM[2:]], "--gpu: 'mi301' is not a known GPU"),
        (["select", *GEMM, "--batch", "-1"], "--batch: '-1' is not a whole number"),
        (["select", *GEMM, "--family", "tritn"], "--family: 'tritn' is not a family"),
        (["select", *GEMM, "--tile", "64x64"], "--tile: '64x64' is not a shape"),
        (["select", *GEMM, "--tile", "256x256x256"], "no config can run: over LDS"),
        (["explain", *GEMM, "--tile", "256x256x256"], "262144, which exceeds lds_capacity 65536"),
        (["select", *GEMM, "--tokens", 4], "--tokens does not apply to gemm"),
        (["select", *GEMM, "--a-type", "f16"], "sets the same field as an earlier option"),
        (["select", *GEMM, "--cache", "hot"], "--cache: 'hot' is not valid; the choices are cold warm"),
        (["select", *GEMM[:2], "--tokens", 4, "--type", "f8"], "--experts is required"),
    ],
)
def test_a_bad_request_is_an_error_with_its_cause(origami, arguments, message):
    assert message in origami.get_error(*arguments)


def test_without_tiles_select_generates_kernels_that_honour_the_options(origami):
    answer = origami.get_json("select", *GEMM, "--waves", 8, "--top", 20)
    assert [entry["waves"] for entry in answer["ranking"]] == [8] * 20
    assert answer["tile"]["m"] * answer["tile"]["n"] >= 128 * 128


def test_the_launch_shares_tiles_only_where_the_kernel_can(origami):
    long_k = ["select", "--gpu", "mi300x", "-m", 256, "-n", 256, "-k", 65536, "--type", "f16", "--tile", "128x128x64"]
    plain = origami.get_json(*long_k)["launch"]
    assert (plain["kind"], plain["grid"], plain["reduction"]) == ("data-parallel", 4, "none")
    split = origami.get_json(*long_k, "--split-k", 8)["launch"]
    assert (split["kind"], split["grid"], split["split"]) == ("split-k", 32, 8)
    shared = origami.get_json(*long_k, "--workspace", 2**22)["launch"]
    assert shared["grid"] > 4
    assert 0 < shared["workspace_bytes"] <= 2**22
    assert f"{shared['grid']} workgroups for 4 tiles" in origami(*long_k, "--workspace", 2**22).stdout
