"""Each subcommand on each operation."""

import os
import subprocess
from pathlib import Path

import pytest

INCLUDE = Path(__file__).resolve().parents[2] / "include"
MOE = {"tokens": 64, "experts": 8, "top_k": 2, "hidden": 4096, "intermediate": 1024, "type": "f8"}
ATTENTION = {"batch": 4, "q_heads": 32, "kv_heads": 8, "q_length": 4096, "kv_length": 4096, "head_dim": 128}
ATTENTION |= {"causal": 1, "type": "bf16"}

# For each operation: a problem, and changes to it that keep and that alter its class of kernels.
PROBLEMS = {
    "gemm": ({"m": 4096, "n": 48, "k": 2048, "type": "bf16"}, {"n": 4000}, {"type": "f8"}),
    "grouped_gemm": ({"sizes": "128x256x512 0x256x512", "type": "f16"}, {"sizes": "4096x4096x512"}, {"type": "i8"}),
    "moe": (MOE | {"group_sizes": "100 28 0 0 0 0 0 0"}, {"tokens": 4096, "group_sizes": ""}, {"type": "bf16"}),
    "attention": (ATTENTION, {"q_length": 1}, {"head_dim": 64}),
}


def make_rows(operation):
    problem, *changes = PROBLEMS[operation]
    return [problem | change for change in ({}, *changes, {})]


def select_by_options(origami, row, command="select"):
    fields = {name: value for name, value in row.items() if value != ""}
    return origami.get_json(command, "--gpu", "mi300x", *origami.format_options(fields))


@pytest.mark.parametrize("operation", PROBLEMS)
def test_each_row_of_a_file_gets_the_kernel_that_its_options_get(origami, operation):
    rows = make_rows(operation)
    selected = origami.get_rows("select", "--gpu", "mi300x", "-", input=origami.format_csv(rows))
    for row, output in zip(rows, selected, strict=True):
        expected = select_by_options(origami, row)
        assert expected["operation"] == operation
        assert list(output.items())[: len(row)] == [(name, str(value)) for name, value in row.items()]
        assert float(output["predicted_us"]) == pytest.approx(expected["predicted_us"], rel=1e-6)
        tile = [int(cell) for name, cell in output.items() if name.startswith(("mt_", "block_"))]
        assert tile == list(expected["tile"].values())


@pytest.mark.parametrize("operation", PROBLEMS)
def test_predict_and_select_reproduce_the_output_of_select(origami, operation):
    selected = origami("select", "--gpu", "h200", "-", input=origami.format_csv(make_rows(operation))).stdout
    for command in ("predict", "select"):
        assert origami(command, "--gpu", "h200", "-", input=selected).stdout == selected


@pytest.mark.parametrize("operation", PROBLEMS)
def test_explain_splits_the_time_that_select_prints(origami, operation):
    problem = PROBLEMS[operation][0]
    answer = select_by_options(origami, problem, "explain")
    assert sum(answer["phases_us"].values()) == pytest.approx(answer["predicted_us"], rel=1e-4)
    output = origami("select", "--gpu", "mi300x", *origami.format_options(problem)).stdout
    assert output.startswith(operation)
    assert f"tile    {'x'.join(map(str, answer['tile'].values()))}\n" in output
    assert f"time    {answer['predicted_us']:.1f} us" in output


@pytest.mark.parametrize("operation", PROBLEMS)
def test_calibrate_recovers_a_uniform_slowdown(origami, tmp_path, operation):
    rows = origami.get_rows("select", "--gpu", "h200", "-", input=origami.format_csv(make_rows(operation)))
    timed = origami.format_csv([row | {"time_us": 1.3 * float(row["predicted_us"])} for row in rows])
    profile = tmp_path / "profile.json"
    origami("calibrate", "--gpu", "h200", "-", "-o", profile, input=timed)
    expected = [1.3 * float(row["predicted_us"]) for row in rows]
    assert origami.predict_times(rows, "--gpu", "h200", "--profile", profile) == pytest.approx(expected, rel=0.2)


def test_kernels_writes_a_header_with_a_set_for_each_class_of_problems(origami, tmp_path):
    source = []
    for operation in PROBLEMS:
        arguments = ["kernels", "--gpu", "h20-3e", "-", "-o", tmp_path / f"{operation}.hpp"]
        sets = origami.get_json(*arguments, input=origami.format_csv(make_rows(operation)))
        assert sorted(entry.get("problems") or entry["gemms"] for entry in sets.values()) == [1, 2]
        source.append(f'#include "{operation}.hpp"')
        for name, entry in sets.items():
            kernel, config = entry["kernels"][0], f"origami_kernels::h20_3e::{name}[0]"
            member = "block_n" if operation == "attention" else "mt.n"
            source.append(f"static_assert({config}.{member} == {kernel.get('block_n') or kernel['mt_n']});")
            source.append(f"static_assert({config}.stages == {kernel['stages']});")
    (tmp_path / "check.cpp").write_text("\n".join(source))
    compiler = [os.environ.get("CXX", "c++"), "-std=c++20", "-Wall", "-Wextra", "-Werror", "-fsyntax-only"]
    subprocess.run([*compiler, f"-I{INCLUDE}", tmp_path / "check.cpp"], check=True)


def test_explain_shows_the_terms_that_an_operation_adds(origami):
    answer = select_by_options(origami, PROBLEMS["moe"][0] | {"tile": "64x64x128"}, "explain")
    assert (answer["active_experts"], answer["group_sizes"][:3]) == (2, [100, 28, 0])
    assert answer["padding_waste"] == pytest.approx(1 - 128 / 192)


def test_kernel_options_constrain_the_generated_candidates(origami):
    answer = select_by_options(origami, ATTENTION | {"block_m": 32, "kv_splits": 3, "top": 1000})
    assert {(kernel["block_m"], kernel["kv_splits"]) for kernel in answer["ranking"]} == {(32, 3)}
    assert len({str(kernel) for kernel in answer["ranking"]}) == len(answer["ranking"]) > 1


def test_select_takes_the_gpu_and_the_family_from_each_row(origami):
    problem = PROBLEMS["gemm"][0]
    rows = [problem | {"gpu": gpu, "family": family} for gpu in ("mi300x", "h200") for family in ("tensile", "triton")]
    for row, output in zip(rows, origami.get_rows("select", "-", input=origami.format_csv(rows)), strict=True):
        expected = origami.get_json("select", *origami.format_options(row))
        assert output["family"] == row["family"]
        assert float(output["predicted_us"]) == pytest.approx(expected["predicted_us"], rel=1e-6)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (MOE | {"top_k": 9}, "top_k"),
        (MOE | {"group_sizes": "1 2"}, "group_sizes"),
        (MOE | {"stage": "middle"}, "layer up down"),
        (ATTENTION | {"kv_heads": 5}, "kv_heads"),
        ({"sizes": "128x256"}, "'128x256' is not a shape"),
    ],
)
def test_an_invalid_problem_is_an_error_that_names_the_field(origami, row, message):
    assert message in origami.get_error("select", "--gpu", "mi300x", *origami.format_options(row))
    error = origami.get_error("select", "--gpu", "mi300x", "-", input=origami.format_csv([row]))
    assert message in error
    assert "standard input, line 2" in error
