"""What every operation has: selection, selectors, explanations, kernel sets and CSV rows."""

import copy
import gc
import pickle

import pytest

import origami

MOE = {"tokens": 64, "experts": 8, "top_k": 2, "hidden": 4096, "intermediate": 1024}
ATTENTION = {"batch": 2, "q_heads": 32, "kv_heads": 8, "q_length": 1024, "kv_length": 1024, "head_dim": 128}
PROBLEMS = {
    "gemm": origami.problem_t(
        size=(2048, 3072, 1024), a_dtype="bf16", a_transpose="T", lda=1040, beta=0.5, cache="warm"
    ),
    "grouped_gemm": origami.grouped_problem_t(sizes=[(512, 256, 1024), (0, 256, 1024), (96, 256, 1024)]),
    "moe": origami.moe_problem_t(**MOE, group_sizes=[100, 28, 0, 0, 0, 0, 0, 0]),
    "attention": origami.attention_problem_t(**ATTENTION, causal=True),
}


@pytest.fixture(params=PROBLEMS)
def operation(request):
    return request.param


@pytest.fixture
def problem(operation):
    return PROBLEMS[operation]


@pytest.fixture
def configs(problem, gpu):
    return origami.candidates(problem, gpu)


def test_the_ways_to_select_agree(problem, gpu, configs):
    ranking = origami.rank_configs(problem, gpu, configs)
    best = ranking[0]
    assert len(ranking) == len(configs) > 10
    assert [result.latency for result in ranking] == sorted(result.latency for result in ranking)
    assert origami.select_topk_configs(problem, gpu, tuple(configs), 3) == ranking[:3]
    assert origami.select_config(problem, gpu, reversed(configs)) == best
    assert origami.select_index(problem, gpu, configs) == (configs.index(best.config), best.latency)
    assert origami.explain(problem, gpu, best.config).latency == best.latency
    selector = origami.selector_t(problem, gpu, configs)
    assert selector.select(problem) == pickle.loads(pickle.dumps(selector)).select(problem) == best
    expected = [(configs.index(result.config), result.latency) for result in ranking[:3]]
    assert selector.select_topk(problem, topk=3) == expected


def test_values_survive_pickling_and_repr(problem, gpu, configs):
    best = origami.select_config(problem, gpu, configs)
    for value in (problem, best, origami.explain(problem, gpu, best.config)):
        assert pickle.loads(pickle.dumps(value)) == copy.copy(value) == eval(repr(value), vars(origami)) == value


def test_one_kernel_serves_one_problem(problem, gpu, configs):
    (kernel_set,) = origami.kernel_sets([(problem, 2.0), problem], gpu, configs, 3)
    assert kernel_set.loss == 0
    best_latency = origami.select_config(problem, gpu, configs).latency
    assert [origami.explain(problem, gpu, configs[index]).latency for index in kernel_set.indices] == [best_latency]


def test_a_row_is_read_back(operation, problem, gpu, configs):
    cells = origami.format_row(problem, configs[0]) | {"comment": "x"}
    parser = origami.row_parser_t(list(cells), row_major=True)
    parsed_problem, parsed_config = parser.parse(list(cells.values()))
    assert (parser.operation, parser.unread_columns) == (operation, ["comment"])
    assert parsed_problem == origami.resolve_defaults(problem)
    assert origami.format_row(parsed_problem, parsed_config) | {"comment": "x"} == cells


def test_an_invalid_row_names_its_column():
    with pytest.raises(ValueError, match="no column mt_m"):
        origami.row_parser_t(["m", "n", "k", "type"])
    parser = origami.row_parser_t(["m", "n", "k", "type"], has_config=False)
    with pytest.raises(ValueError, match=r"column 2 \(n\): 'many'"):
        parser.parse(["1", "many", "3", "bf16"])
    with pytest.raises(ValueError, match="has 3 cells, but the header has 4"):
        parser.parse(["1", "2", "3"])


def test_a_selector_takes_the_size_of_its_operation(gpu):
    layer = origami.moe_problem_t(**MOE)
    configs = origami.candidates(layer, gpu)
    expected = origami.select_config(origami.moe_problem_t(**MOE | {"tokens": 4096}), gpu, configs)
    assert origami.selector_t(layer, gpu, configs).select(4096) == expected
    grouped = origami.grouped_problem_t(sizes=[(64, 64, 64), (4096, 512, 512)])
    selector = origami.selector_t(PROBLEMS["grouped_gemm"], gpu, configs)
    assert selector.select(grouped.sizes) == origami.select_config(grouped, gpu, configs)


def test_a_problem_owns_its_list():
    layer = origami.moe_problem_t(**MOE, group_sizes=[16] * 8)
    resolved = origami.resolve_defaults(layer)
    layer.group_sizes = [128] + [0] * 7
    del layer
    gc.collect()
    assert resolved.group_sizes == (16,) * 8


def test_a_moe_estimate_has_its_own_fields(gpu):
    estimate = origami.explain(PROBLEMS["moe"], gpu, origami.config_t(mt=(64, 64, 64)))
    assert (estimate.active_experts, estimate.row_tiles) == (2, 3)
    assert estimate.padding_waste == pytest.approx(1 / 3)


def test_a_config_of_another_operation_is_a_type_error(gpu):
    with pytest.raises(TypeError, match="expected attention_config_t"):
        origami.select_config(PROBLEMS["attention"], gpu, [origami.config_t(mt=(64, 64, 64))])
