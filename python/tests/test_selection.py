"""Selection, plans, explanations, candidates, contractions and profiles."""

import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import origami


def test_the_gemm_shortcuts_agree_with_selection(problem, gpu, configs):
    best = origami.select_config(problem, gpu, configs, origami.model_t.gemm)
    assert origami.selector_t(problem, gpu, configs).select(problem.size) == best
    assert origami.compute_total_latency(problem, gpu, best.config) == best.latency
    half = origami.problem_t(size=problem.size, a_dtype="f16", a_transpose="T")
    assert origami.select_config_mnk(*problem.size, gpu, configs) == origami.select_config(half, gpu, configs)


def test_a_result_holds_a_copy(problem, gpu, configs):
    result = origami.select_config(problem, gpu, configs)
    result.config.mt.m = 7
    assert configs[result.config.index].mt.m != 7


def test_latency_is_cycles(problem, gpu):
    assert origami.to_microseconds(gpu, 2100) == pytest.approx(1)
    assert origami.compute_perf_gflops(gpu, problem, 2.1e9) == pytest.approx(2 * problem.size.mnk() / 1e9)


def test_tiles_over_lds_are_ranked_only_if_none_fits_and_never_selected(problem, gpu):
    huge = [origami.config_t(mt=(256, 256, 128)), origami.config_t(mt=(128, 128, 256))]
    assert [result.latency for result in origami.rank_configs(problem, gpu, huge)] == [sys.float_info.max] * 2
    assert "LDS" in origami.explain(problem, gpu, huge[0]).rejection.reason
    with pytest.raises(RuntimeError, match="over LDS"):
        origami.select_config(problem, gpu, huge)


@pytest.mark.parametrize(
    ("configs", "error", "message"),
    [
        ([], RuntimeError, "empty"),
        ([origami.config_t()], RuntimeError, "config.mt is 0x0x0"),
        ([origami.config_t(mt=(16, 16, 16)), None], TypeError, r"configs\[1\] is None"),
        (5, TypeError, "incompatible"),
    ],
)
def test_an_invalid_list_names_its_cause(problem, gpu, configs, error, message):
    with pytest.raises(error, match=message):
        origami.select_config(problem, gpu, configs)


def test_an_explanation_adds_up(problem, gpu):
    estimate = origami.explain(problem, gpu, origami.config_t(mt=(128, 128, 64)))
    assert estimate.rejection is None
    assert (estimate.tiles, estimate.steps) == (16 * 24, 16)
    assert sum(estimate.phases().values()) == pytest.approx(estimate.latency, rel=1e-5)
    assert estimate.bottleneck() in {**estimate.phases(), **estimate.loop_limits()}


@pytest.mark.parametrize("columns", [3, 4])
def test_an_array_of_shapes_gets_what_each_would(problem, gpu, configs, columns):
    shapes = np.random.default_rng(1).integers(0, (5000, 5000, 5000, 9), (50, 4))[:, :columns]
    selector = origami.selector_t(problem, gpu, configs)
    expected = []
    for m, n, k, *batch in shapes:
        problem.size, problem.batch = (m, n, k), batch[0] if batch else 1
        best = origami.select_config(problem, gpu, configs)
        expected.append((best.config.index, best.latency))
        assert selector.select_index(problem.size, problem.batch) == expected[-1]
    for array in shapes, shapes.tolist(), shapes.astype(np.uint16), np.asfortranarray(shapes):
        assert list(zip(*selector.select_indices(array), strict=True)) == expected
    assert len(selector.select_indices(shapes[:0])[0]) == 0


@pytest.mark.parametrize(
    ("shapes", "error", "message"),
    [
        ([1, 2, 3], ValueError, r"its shape is \(3,\)"),
        ([[1, 2]], ValueError, r"rows of \(m, n, k\)"),
        ([[1, 2, 3], [4, -5, 6]], RuntimeError, r"shapes\[1, 1\] is -5"),
        ([[1.5, 2, 3]], TypeError, "float64"),
    ],
)
def test_an_invalid_array_names_its_cause(problem, gpu, configs, shapes, error, message):
    with pytest.raises(error, match=message):
        origami.selector_t(problem, gpu, configs).select_indices(shapes)


def test_other_threads_run_during_an_array_call(problem, gpu, configs):
    selector = origami.selector_t(problem, gpu, configs)
    shapes = np.full((20_000, 3), 512)
    is_started = threading.Event()

    def select():
        is_started.set()
        return selector.select_indices(shapes)

    # With no forced switch, this thread can continue before the worker ends only if the call releases the GIL.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        with ThreadPoolExecutor() as pool:
            future = pool.submit(select)
            is_started.wait()
            assert not future.done()
    finally:
        sys.setswitchinterval(interval)


def test_a_plan_covers_the_problem(gpu):
    problem = origami.problem_t(size=(256, 256, 16384), a_dtype="bf16")
    plain = origami.config_t(mt=(128, 128, 64))
    split = origami.config_t(mt=(128, 128, 64), split_k=8)
    assert origami.plan_launch(problem, gpu, plain).reduction is None
    plan = origami.plan_launch(problem, gpu, iter([plain, split]))
    assert (plan.config, plan.kind, plan.tiles, plan.grid) == (split, origami.launch_kind_t.split_k, 4, 32)
    assert plan.mapping == origami.select_workgroup_mapping(problem, gpu, split, plan.grid)
    assert plan.stagger == origami.select_staggerU(problem, gpu, split, plan.grid, plan.mapping.wgm)
    assert origami.compute_number_of_output_tiles(128, 128, 256, 256, 3) == 12


def test_candidates_can_all_run(problem, gpu):
    configs = origami.candidates(problem, gpu)
    assert len(origami.rank_configs(problem, gpu, configs)) == len(configs) > 50
    assert {config.target for config in configs} == {origami.target_t.triton}
    assert {config.family for config in configs} == {origami.family_t.triton}
    few = origami.candidates(problem, gpu, m=[128], n=(64, 128), k=[64, 512], stages=[2], waves=[4])
    assert [tuple(config.mt) for config in few] == [(128, 64, 64), (128, 128, 64)]
    with pytest.raises(RuntimeError, match="m has 99 choices"):
        origami.candidates(problem, gpu, m=range(1, 100))


def test_a_contraction_folds_into_a_gemm(gpu, configs):
    contraction = origami.einsum("abk,kc->abc", {"a": 8, "b": 64, "c": 256, "k": 512}, "bf16")
    assert contraction.a == origami.make_tensor("bf16", "abk", (8, 64, 512), (64 * 512, 512, 1))
    result = origami.select_contraction(contraction, gpu, configs)
    assert tuple(result.folding.problem.size) == (512, 256, 512)
    assert result.latency == origami.select_config(result.folding.problem, gpu, configs).latency


@pytest.fixture
def slow_launch():
    constants = origami.constants_for("cdna3", "triton")
    return [origami.profile_entry_t("cdna3", "triton", {**constants, "launch_ns": constants["launch_ns"] + 1000})]


def test_every_call_uses_the_given_or_default_profile(problem, gpu, configs, slow_launch, tmp_path, monkeypatch):
    calls = [
        lambda **profile: origami.select_config(problem, gpu, configs, **profile).latency,
        lambda **profile: origami.rank_configs(problem, gpu, configs, **profile)[0].latency,
        lambda **profile: origami.select_topk_configs(problem, gpu, configs, 1, **profile)[0].latency,
        lambda **profile: origami.explain(problem, gpu, configs[0], **profile).latency,
        lambda **profile: origami.compute_total_latency(problem, gpu, configs[0], **profile),
        lambda **profile: origami.plan_launch(problem, gpu, configs, **profile).latency,
        lambda **profile: (
            pickle.loads(pickle.dumps(origami.selector_t(problem, gpu, configs, **profile)))
            .select(problem.size)
            .latency
        ),
    ]
    origami.write_profile(tmp_path / "default.json", slow_launch)
    for call in calls:
        monkeypatch.setenv("ORIGAMI_PROFILE", "")
        shipped, slow = call(), call(profile=slow_launch)
        assert origami.to_microseconds(gpu, slow - shipped) == pytest.approx(1, rel=0.01)
        monkeypatch.setenv("ORIGAMI_PROFILE", str(tmp_path / "default.json"))
        assert (call(), call(profile=())) == (slow, shipped)
    monkeypatch.setenv("ORIGAMI_PROFILE", str(tmp_path / "absent.json"))
    with pytest.raises(RuntimeError, match=r"ORIGAMI_PROFILE: .*absent\.json"):
        calls[0]()


@pytest.mark.parametrize("name", ["profile.json", "profile.hpp"])
def test_a_profile_survives_its_file(tmp_path, slow_launch, name):
    origami.write_profile(tmp_path / name, slow_launch)
    assert origami.read_profile(str(tmp_path / name)) == slow_launch


def test_an_invalid_profile_names_its_cause(tmp_path):
    with pytest.raises(RuntimeError, match=r"absent\.json"):
        origami.read_profile(tmp_path / "absent.json")
    with pytest.raises(RuntimeError, match="launch_ns is -1"):
        origami.profile_entry_t("cdna3", "triton", {"launch_ns": -1})
    with pytest.raises(RuntimeError, match="'lunch_ns' is not a constant"):
        origami.profile_entry_t("cdna3", "triton", {"lunch_ns": 1})


def test_the_steps_are_those_of_the_explanation(problem, gpu):
    config = origami.config_t(mt=(128, 128, 64))
    estimate = origami.explain(problem, gpu, config)
    l2_hit = origami.estimate_l2_hit(problem, gpu, config)
    assert l2_hit == pytest.approx(1 - estimate.l2_missed_bytes / estimate.l2_read_bytes)
    assert origami.compute_l2_hit_rate_global(problem, gpu, config, gpu.L2_capacity) == l2_hit
    assert origami.estimate_mall_hit(problem, gpu, config) == pytest.approx(
        1 - estimate.dram_read_bytes / estimate.l2_missed_bytes
    )
    assert origami.compute_memory_latency(problem, gpu, config) == estimate.memory_cycles()
    assert 0 < origami.compute_tile_latency(problem, gpu, config) * estimate.rounds < estimate.latency
    assert origami.compute_cu_occupancy(problem, gpu, config) == (384, 304, estimate.rounds, 1)
    assert origami.compute_cvt_overhead(problem, gpu, config) == 0
    assert 0 < origami.compute_mem_bw_from_occupancy(gpu, 8) < origami.compute_mem_bw_from_occupancy(gpu, 304) <= 1


def test_the_steps_that_need_no_gpu():
    problem, config = origami.problem_t(size=(96, 64, 16)), origami.config_t(mt=(64, 64, 32))
    assert origami.calculate_output_utilization(problem, config) == 0.75
    assert origami.calculate_work_utilization(problem, config) == 0.375
    assert origami.round_elements_to_128B(65, 16) == 128
    assert origami.arithmetic_intensity(3, 3, 3, 2) == 1 < origami.emulated_tf32_arithmetic_intensity(3, 3, 3, 2)
