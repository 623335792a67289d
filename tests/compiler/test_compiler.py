"""The compiler model against Triton's offline compiler: a seeded part of the checks in bench/compiler."""

import os
import random
from pathlib import Path

import pytest
import triton
from check_resources import compute_agreement
from check_selection import TARGETS, draw_sizes, find_fault, list_templates, select_in_python, select_with_command
from records import HELD_OUT_PATH, read_records
from triton_lds import count_outcomes

import origami
from origami.measure.kernels.gemm import GemmKernel, describe_gemm
from origami.measure.kernels.gemm_model import explain_kernel
from origami.measure.kernels.offline import get_allocation, get_target

COMMAND = os.environ.get("ORIGAMI_COMMAND", str(Path(__file__).resolve().parents[2] / "build/bin/origami"))


@pytest.mark.parametrize("target", TARGETS)
def test_selected_kernels_compile_and_fit_without_spills(target):
    gpu, sizes = origami.find_gpu(target), draw_sizes(20, seed=0)
    for template in list_templates(gpu):
        kernels = select_in_python(template, gpu, sizes)
        assert select_with_command(COMMAND, template, target, sizes) == kernels
        assert find_fault(random.Random(0).choice(sorted(kernels)), target) is None


@pytest.mark.parametrize("target", ["gfx942", "gfx950", "gfx1201", "sm_89", "sm_90"])
def test_a_kernel_near_the_lds_limit_is_accepted_exactly_if_it_fits(target):
    outcomes = count_outcomes(target, 4)
    assert outcomes[True, True] + outcomes[False, False] == 4


@pytest.mark.parametrize(
    ("target", "kernel"),
    [
        ("sm_90", GemmKernel("bf16", 96, 128, 64, 4, 2)),
        ("gfx942", GemmKernel("bf16", 128, 128, 48, 4, 2)),
        ("gfx942", GemmKernel("bf16", 128, 128, 64, 3, 2)),
        ("sm_90", GemmKernel("f8", 64, 64, 16, 4, 2)),
        ("sm_90", GemmKernel("bf16", 64, 64, 8, 4, 2)),
        ("sm_90", GemmKernel("xf32", 64, 64, 4, 4, 2)),
        ("sm_80", GemmKernel("f8", 64, 64, 64, 4, 2)),
        ("sm_90", GemmKernel("f8_fnuz", 64, 64, 64, 4, 2)),
    ],
)
def test_a_kernel_that_triton_refuses_is_rejected(target, kernel):
    with pytest.raises((triton.CompilationError, AssertionError)):
        get_allocation(describe_gemm(kernel, get_target(target)))
    assert explain_kernel(kernel, origami.find_gpu(target)).rejection is not None


@pytest.mark.parametrize(
    ("target", "kernel"),
    [
        ("sm_90", GemmKernel("f8", 1, 8, 32, 4, 2)),
        ("sm_90", GemmKernel("xf32", 16, 16, 8, 4, 2)),
        ("sm_90", GemmKernel("f64", 16, 16, 4, 4, 2)),
        ("gfx942", GemmKernel("bf16", 4, 16, 4, 1, 2)),
    ],
)
def test_the_smallest_tiles_that_triton_compiles_are_accepted(target, kernel):
    gpu = origami.find_gpu(target)
    assert get_allocation(describe_gemm(kernel, get_target(target))).lds_bytes <= gpu.lds_capacity
    assert explain_kernel(kernel, gpu).rejection is None


def test_registers_and_spills_agree_with_held_out_reports():
    records = read_records(HELD_OUT_PATH)
    assert compute_agreement(records).spill_accuracy >= 0.95
    for target in {record.target for record in records}:
        agreement = compute_agreement([record for record in records if record.target == target])
        assert agreement.median_register_error <= 0.1, target
