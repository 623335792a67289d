"""The calls that real clients make, without torch. test_real_clients.py runs their own code."""

import itertools
import pickle
import random
import sys
from types import MappingProxyType, SimpleNamespace

import pytest
import sympy

import origami

DEVICE = SimpleNamespace(index=1)
EXTENTS = (16, 32, 64, 128, 256)
TILES = [(m, n, k) for m in EXTENTS for n in EXTENTS for k in (32, 64, 128)]


@pytest.fixture
def select(install_gpu, triton_config):
    """OrigamiMatmulSelector as Inductor builds it: from a generator that repeats each tile, and sympy integers."""

    def build(size=(2048, 4096, 512), tiles=TILES, dtypes=("torch.bfloat16",) * 3, **keywords):
        configs = (
            triton_config({"BLOCK_M": m, "BLOCK_N": n, "BLOCK_K": k, "waves_per_eu": per_eu, "kpack": kpack}, warps)
            for m, n, k in tiles
            for warps in (4, 8)
            for per_eu in (0, 2)
            for kpack in (1, 2)
        )
        return origami.OrigamiMatmulSelector(configs, *map(sympy.Integer, size), *dtypes, DEVICE, **keywords)

    build.queried_devices = install_gpu("mi300x")
    return build


def test_inductor_gets_distinct_tiles_that_it_can_launch(select):
    selector = select(a_stride=[sympy.Integer(512), sympy.Integer(1)], b_stride=[sympy.Integer(4096), sympy.Integer(1)])
    problem, hardware = selector._problem, selector._hardware
    top = origami.select_topk_configs(problem, hardware, selector._configs, 10)
    assert select.queried_devices == [1]
    assert len({tuple(result.config.mt) for result in top}) == 10
    assert top[0] == selector._result
    assert not hasattr(hardware, "mfma_m")
    for config in (result.config for result in top):
        grid = origami.select_grid_size(
            problem, hardware, config, origami.grid_selection_t.data_parallel, hardware.N_CU
        )
        assert grid == (2048 // config.mt.m) * (4096 // config.mt.n)
        assert origami.select_workgroup_mapping(problem, hardware, config, grid).wgm >= 1
        assert config.occupancy == (0, 0, 2, 2)[config.index % 4]


def test_the_selector_shows_its_choice(select):
    selector = select(size=(1000, 512, 96), tiles=[(128, 64, 64)], batch=3)
    assert (selector.macrotile_m, selector.macrotile_n, selector.macrotile_k) == (128, 64, 64)
    assert (selector.grid_size, selector.number_of_cus, selector.even_k) == (192, 304, False)
    assert selector.occupancy == (0, 0, 2, 2)[selector.config_index % 4]
    mapping = selector._workgroup_mapping
    assert (selector.wgm, selector.wgmxcc, selector.wgmxccchunk) == (mapping.wgm, mapping.wgmxcc, mapping.wgmxccchunk)
    assert "128x64x64" in repr(selector)


def test_the_selector_survives_pickling(select):
    selector = select()
    duplicate = pickle.loads(pickle.dumps(selector))
    assert (duplicate._configs, duplicate._result, duplicate.mi_dtype) == (selector._configs, selector._result, "bf16")
    assert len(duplicate._configs) == len(TILES)


def test_stream_k_fills_idle_cus(select):
    grids = [select((256, 256, 32768), [(128, 128, 64)], streamk=streamk).grid_size for streamk in (False, True)]
    assert grids[0] == 4 < grids[1]


@pytest.mark.parametrize(
    ("a_stride", "b_stride", "expected"),
    [
        (None, None, "TN"),
        ((512, 1), (4096, 1), "TT"),
        ((1, 2048), (1, 512), "NN"),
        ((99999, 512, 1), (99999, 1, 512), "TN"),
        ((1, 1), (1, 1), "TN"),
    ],
)
def test_strides_say_where_k_is_contiguous(select, a_stride, b_stride, expected):
    problem = select(a_stride=a_stride, b_stride=b_stride)._problem
    assert problem.a_transpose.name + problem.b_transpose.name == expected


def test_the_selector_reads_types(select):
    selector = select(dtypes=("torch.float8_e4m3fnuz", "f4", "torch.float16"), mx_block_size=32)
    problem = selector._problem
    assert [dtype.short_name for dtype in (problem.a_dtype, problem.b_dtype, problem.d_dtype)] == ["f8", "f4", "f16"]
    assert (selector.mi_dtype, problem.b_mx_block_size) == ("f4", 32)
    assert selector.dtype_to_str["torch.complex64"] == "c32"


def test_of_one_tile_the_selector_keeps_the_variant_that_can_run(gpu, triton_config):
    tile = {"BLOCK_M": 256, "BLOCK_N": 128, "BLOCK_K": 64, "matrix_instr_nonkdim": 32}
    configs = [triton_config(tile, 8, stages) for stages in (4, 2, 3)]
    selector = origami.OrigamiMatmulSelector(configs, 4096, 4096, 4096, "f16", "f16", "f16", gpu)
    assert [(config.stages, config.waves, config.mi.m) for config in selector._configs] == [(2, 8, 32)]
    assert selector.config_index == 1


def test_a_config_needs_only_its_tile(gpu):
    config = SimpleNamespace(kwargs={"BLOCK_M": sympy.Integer(64), "BLOCK_N": 32, "BLOCK_K": 16})
    assert origami.OrigamiMatmulSelector([config], 0, 64, 64, "f16", "f16", "f16", gpu).macrotile_m == 64
    del config.kwargs["BLOCK_N"]
    with pytest.raises(ValueError, match="no BLOCK_N among its kwargs"):
        origami.OrigamiMatmulSelector([config], 64, 64, 64, "f16", "f16", "f16", gpu)


def test_kwargs_may_be_any_mapping_with_keys_made_at_run_time(gpu):
    config = SimpleNamespace(kwargs=MappingProxyType({f"BLOCK_{axis}": 32 for axis in "MNK"} | {0: "unrelated"}))
    assert origami.OrigamiMatmulSelector([config], 64, 64, 64, "f16", "f16", "f16", gpu).macrotile_k == 32


def test_the_selector_reads_split_k(gpu, triton_config):
    configs = [triton_config({"BLOCK_M": 64, "BLOCK_N": 64, "BLOCK_K": 64, "SPLIT_K": split}) for split in (1, 16)]
    selector = origami.OrigamiMatmulSelector(configs, 64, 128, 32768, "f16", "f16", "f16", gpu)
    assert (selector.config_index, selector.split_k, selector.grid_size, selector.even_k) == (1, 16, 32, True)


@pytest.mark.parametrize("tiles", [[(256, 256, 128), (64, 64, 512)], [(96, 160, 64)]])
def test_the_selector_derives_a_tile_if_none_can_run(select, tiles):
    selector = select(tiles=tiles)
    m, n, k = selector._result.config.mt
    assert selector._result.latency < sys.float_info.max
    assert (m + n) * k * 2 <= 65536
    assert (m * n * k).bit_count() == 1
    assert origami.select_topk_configs(selector._problem, selector._hardware, selector._configs, 1) == [
        selector._result
    ]


def test_the_selector_returns_the_smallest_tile_if_none_can_be_derived(gpu, triton_config):
    configs = [triton_config({"BLOCK_M": m, "BLOCK_N": 64, "BLOCK_K": 64}, num_warps=64) for m in (128, 32, 256)]
    selector = origami.OrigamiMatmulSelector(configs, 512, 512, 512, "f16", "f16", "f16", gpu)
    assert (selector.macrotile_m, selector.config_index, selector._result.latency) == (32, 1, sys.float_info.max)


def test_the_attention_selector_has_amds_members(gpu, triton_config):
    configs = [triton_config({"BLOCK_M": m, "BLOCK_N": 64, "BLOCK_K": 128, "waves_per_eu": 2}) for m in (16, 128)]
    selector = origami.OrigamiAttentionSelector(configs, 4096, 4096, 128, 32, 8, "torch.bfloat16", gpu, batch=2)
    assert (selector.macrotile_m, selector.macrotile_n, selector.occupancy, selector.mi_dtype) == (128, 64, 2, "bf16")
    assert (selector._kv_heads, selector._problem.q_heads, selector._problem.batch) == (8, 32, 2)
    assert min(selector.grid_size, selector.wgm) >= 1
    arguments = selector._problem, selector._hardware
    assert origami.select_config(*arguments, selector._configs, origami.model_t.attention) == selector._result
    assert origami.att_compute_total_latency(*arguments, selector._result.config, 0) == selector._result.latency


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"a_stride": (1024, 2)}, ValueError, r"strides of a must be 1.*\(1024, 2\)"),
        ({"dtypes": ("torch.bool",) * 3}, ValueError, "bool' is no data_type_t"),
        ({"tiles": []}, RuntimeError, "empty"),
        ({"tiles": [(64, -64, 64)]}, ValueError, "BLOCK_N is -64"),
    ],
)
def test_the_selector_names_invalid_input(select, keywords, error, message):
    with pytest.raises(error, match=message):
        select(**keywords)


def build_by_field(size, dtype, out_dtype, tiles, instruction, occupancies=(1,)):
    """A problem and its configs, built as tritonBLAS, TraceLens and Primus build them."""
    problem = origami.problem_t()
    problem.size = origami.dim3_t(*size)
    problem.batch = 1
    problem.a_transpose, problem.b_transpose = origami.transpose_t.T, origami.transpose_t.N
    problem.a_dtype = problem.b_dtype = dtype
    problem.c_dtype = problem.d_dtype = problem.mi_dtype = out_dtype
    problem.a_mx_block_size = problem.b_mx_block_size = 0
    configs = []
    for tile in tiles:
        for occupancy in occupancies:
            config = origami.config_t()
            config.mt, config.mi, config.occupancy = origami.dim3_t(*tile), instruction, occupancy
            config.grid_selection = origami.grid_selection_t.data_parallel
            configs.append(config)
    return problem, configs


@pytest.mark.parametrize("size", [(8192, 8192, 8192), (16, 16, 4096), (1, 30000, 512)])
def test_tritonblas_changes_hardware_and_results_in_place(size):
    hardware = origami.find_gpu("gfx942", cus=200)
    hardware.N_CU = 304
    f8, f32 = origami.string_to_datatype("f8"), origami.string_to_datatype("f32")
    problem, configs = build_by_field(size, f8, f32, TILES * 2, origami.dim3_t(16, 16, 32))
    configs = [config for config in configs if origami.check_lds_capacity(hardware, config.mt, f8, f8)]
    result = origami.select_config(problem, hardware, configs)
    assert origami.explain(problem, hardware, result.config).instruction_dtype == f8
    result.config.mt.m = result.config.mt.n = 256
    mapping = origami.select_workgroup_mapping(problem, hardware, result.config, hardware.N_CU)
    assert (result.config.mt.m, hardware.arch.name) == (256, "gfx942")
    assert mapping.wgm >= 1
    assert 1 <= mapping.wgmxcc <= hardware.N_CU


def test_tritonblas_states_no_stages_and_gets_tiles_that_fit_twice_on_gfx950():
    bf16 = origami.data_type_t.BFloat16
    extents = (16, 32, 64, 128, 256)
    tiles = itertools.product(extents, extents, (*extents, 512))
    problem, configs = build_by_field((1, 1, 1), bf16, bf16, tiles, origami.dim3_t(16, 16, 32))
    selector = origami.selector_t(problem, origami.gpus.mi355x, configs)
    rng = random.Random(0)
    for _ in range(2000):
        tile = selector.select(tuple(int(2 ** rng.uniform(minimum, 16)) for minimum in (0, 0, 8))).config.mt
        assert 2 * (tile.m + tile.n) * tile.k * 2 <= origami.gpus.mi355x.lds_capacity


def test_tracelens_sees_each_change_to_its_hardware():
    hardware = origami.get_hardware_for_arch(
        arch=origami.architecture_t.gfx950, N_CU=256, lds_capacity=65536, L2_capacity=4 << 20, compute_clock_khz=2100000
    )
    types = origami.data_type_t.Float8_fnuz, origami.data_type_t.BFloat16
    tiles = [(128, 128, 64), (256, 256, 256)]
    problem, configs = build_by_field((8192, 8192, 8192), *types, tiles, origami.dim3_t(16, 16, 128))
    unrestricted = origami.select_config(problem, hardware, configs)
    assert 200 < unrestricted.latency / hardware.compute_clock_ghz / 1000 < 5000
    assert len(origami.rank_configs(problem, hardware, configs)) == 1
    hardware.N_CU = 64
    assert origami.select_config(problem, hardware, configs).latency > 1.5 * unrestricted.latency
    missed_bytes = origami.explain(problem, hardware, configs[0]).l2_missed_bytes
    hardware.lds_capacity = hardware.L2_capacity = 2**40
    assert len(origami.rank_configs(problem, hardware, configs)) == 2
    assert origami.explain(problem, hardware, configs[0]).l2_missed_bytes < missed_bytes


@pytest.mark.parametrize("dtype", ["bf16", "bf8_fnuz"])
def test_primus_models_one_cu_of_eight_xcds(dtype):
    architecture = origami.architecture_t["gfx942"]
    hardware = origami.get_hardware_for_arch(architecture, 1, 65536, 512 * 1024, 4 << 20, 2_100_000)
    assert hardware == origami.get_hardware_for_arch(architecture, 1, 65536, 4 << 20, 2_100_000)
    assert (hardware.N_CU, hardware.NUM_XCD, hardware.CU_per_L2) == (1, 8, 0)
    data_type = origami.string_to_datatype(dtype)
    instruction = hardware.get_recommended_matrix_instruction(data_type)
    assert instruction in hardware.get_valid_matrix_instructions(data_type)
    problem, configs = build_by_field((256, 64, 128), data_type, data_type, TILES, instruction, occupancies=(1, 2, 4))
    result = origami.select_config(problem, hardware, configs, origami.model_t.gemm)
    assert result.config.occupancy in (1, 2, 4)
    assert 0 < origami.compute_perf_gflops(hardware, problem, result.latency) < 1000 * hardware.peak_tflops(data_type)
