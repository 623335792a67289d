"""The classes as Python values."""

import copy
import importlib.metadata
import pickle
import subprocess
import sys

import numpy as np
import pytest
import sympy

import origami


def make_examples():
    gpu = origami.gpus.mi355x
    problem = origami.problem_t(size=(512, 256, 8192), batch=2, a_dtype="f4", a_mx_block_size=32, b_transpose="T")
    config = origami.config_t(mt=(128, 64, 256), split_k=4, family="ck", backend=origami.tensile_params_t(depth_u=3))
    contraction = origami.einsum("akb,kc->abc", {"a": 8, "b": 64, "c": 256, "k": 512}, "bf16")
    return [
        origami.dim3_t(1, 2, 3),
        problem,
        config,
        gpu,
        origami.gpus.h200,
        origami.select_config(problem, gpu, [config]),
        origami.explain(problem, gpu, config),
        origami.plan_launch(problem, gpu, config),
        contraction,
        origami.select_contraction(contraction, gpu, [origami.config_t(mt=(64, 64, 64))]),
        origami.profile_entry_t("cdna3", "triton", {"launch_ns": 4321}),
    ]


@pytest.mark.parametrize("value", make_examples(), ids=lambda value: type(value).__name__)
def test_values_survive_pickling_and_copying(value):
    for duplicate in pickle.loads(pickle.dumps(value)), copy.copy(value), copy.deepcopy(value):
        assert duplicate == value
        assert duplicate is not value
    assert value not in [None, 0, *(other for other in make_examples() if repr(other) != repr(value))]


def test_a_repr_rebuilds_its_value():
    for value in make_examples():
        if not repr(value).startswith("<"):
            assert eval(repr(value), vars(origami)) == value
    assert repr(origami.config_t(mt=(1, 2, 3), waves=4)) == "config_t(mt=dim3_t(1, 2, 3), waves=4)"
    assert "304 CUs" in repr(origami.gpus.mi300x)


@pytest.mark.parametrize("gpu", origami.gpu_names())
def test_an_unpickled_gpu_predicts_the_same(gpu, problem, configs):
    hardware = origami.find_gpu(gpu)
    duplicate = pickle.loads(pickle.dumps(hardware))
    assert origami.rank_configs(problem, duplicate, configs) == origami.rank_configs(problem, hardware, configs)


def test_equal_values_hash_alike():
    assert len({origami.config_t(mt=(1, 2, 3)), origami.config_t(mt=(1, 2, 3)), origami.config_t(mt=(3, 2, 1))}) == 2
    assert len({origami.gpus.mi300x, origami.gpus.mi300x, origami.gpus.mi325x}) == 2


def test_reading_gives_a_live_view_and_assigning_copies():
    result, tile = origami.prediction_result_t(), origami.dim3_t(1, 2, 3)
    result.config.mt = tile
    result.config.mt.m = 256
    view = result.config.mt
    del result
    assert (tuple(view), tuple(tile)) == ((256, 2, 3), (1, 2, 3))


@pytest.mark.parametrize(
    "set_params",
    [
        lambda config: config.tensile(),
        lambda config: config.set_tensile_params(origami.tensile_params_t()),
        lambda config: setattr(config, "backend", origami.tensile_params_t()),
    ],
)
def test_tensile_parameters_make_a_tensile_kernel(problem, gpu, set_params):
    config = origami.config_t(mt=(224, 128, 64))
    assert config.backend is None
    set_params(config)
    config.tensile().wave_num = 8
    expected = origami.config_t(mt=(224, 128, 64), target="tensilelite", family="tensile")
    expected.backend = origami.tensile_params_t(wave_num=8)
    assert config.target == origami.target_t.tensilelite
    assert origami.explain(problem, gpu, config) == origami.explain(problem, gpu, expected)


def test_tritons_rules_apply_only_to_its_family(problem, gpu):
    assert origami.explain(problem, gpu, origami.config_t(mt=(224, 256, 32))).rejection is None
    assert origami.explain(problem, gpu, origami.config_t(mt=(224, 256, 32), family="triton")).rejection is not None


def test_a_gpu_is_read_from_its_json_description(tmp_path):
    path = tmp_path / "gpu.json"
    path.write_text(origami.gpu_to_json(origami.gpus.mi325x))
    assert origami.find_gpu(path) == origami.find_gpu(str(path)) == origami.gpus.mi325x
    path.write_text("{")
    with pytest.raises(ValueError, match=r"gpu\.json: "):
        origami.find_gpu(path)


def test_a_named_gpu_is_a_fresh_copy():
    origami.gpus.mi300x.N_CU = 1
    assert origami.gpus.mi300x.N_CU == 304
    assert "h200" in dir(origami.gpus)
    assert origami.find_gpu("gfx942", cus=80).name == "mi308x"
    assert origami.gpus.h200.arch is None


def test_the_default_kernel_is_tritons(problem, gpu):
    config = origami.config_t(mt=(128, 64, 64), stages=2)
    assert config.target == origami.target_t.triton
    named = origami.config_t(mt=(128, 64, 64), stages=2, family="triton")
    assert origami.explain(problem, gpu, config) == origami.explain(problem, gpu, named)


def test_any_integer_is_a_size():
    assert origami.dim3_t(sympy.Integer(3), np.int32(2), 1) == origami.dim3_t(3, 2, 1)


def test_types_have_names():
    assert origami.string_to_datatype("bf16") == origami.data_type_t.BFloat16
    assert origami.problem_t(a_dtype="bfloat16").a_dtype.short_name == "bf16"
    assert origami.string_to_datatype("fp32") == origami.problem_t(a_dtype=np.dtype("float32")).a_dtype
    assert origami.resolve_defaults(origami.problem_t(a_dtype="i8")).d_dtype.short_name == "i32"
    assert origami.problem_t().a_dtype is None
    assert [origami.datatype_to_bits(each) for each in (origami.data_type_t.Float6, "f4", None)] == [6, 4, -1]
    assert origami.datatype_to_string(origami.int_to_data_type(4)) == "Half"
    assert origami.int_to_reduction_t(2) == origami.reduction_t.Parallel
    assert origami.hybrid_mode_to_string(origami.hybrid_mode_t.static_) == "static"
    assert origami.origami.gfx942 == origami.architecture_t.gfx942


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: origami.problem_t(sise=1), TypeError, "no field 'sise'; it has size"),
        (lambda: origami.problem_t(size=(-1, 2, 3)), TypeError, r"problem_t.size cannot be \(-1, 2, 3\)"),
        (lambda: origami.problem_t(a_transpose=True), TypeError, "problem_t.a_transpose cannot be True"),
        (lambda: origami.problem_t(a_dtype=1), TypeError, "problem_t.a_dtype cannot be 1"),
        (lambda: origami.config_t(waves=2.5), TypeError, "config_t.waves cannot be 2.5"),
        (lambda: origami.config_t(family="cutlass"), ValueError, "'cutlass' is no family_t; choose from generic"),
        (lambda: origami.string_to_datatype("f17"), ValueError, "'f17' is no data_type_t.*bf16"),
        (lambda: origami.dim3_t("1", 2, 3), TypeError, "incompatible"),
        (lambda: origami.find_gpu("mi300z"), ValueError, "'mi300z' is no GPU.*mi300x"),
        (lambda: origami.gpus.mi300z, AttributeError, "mi300x"),
        (lambda: origami.hardware_t(name="x" * 40), RuntimeError, "longer than"),
    ],
)
def test_invalid_values_name_their_cause(make, error, message):
    with pytest.raises(error, match=message):
        make()


def test_the_package_imports_no_large_dependency():
    script = "import origami, sys; print(sorted({'numpy', 'torch', 'triton'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_an_installed_package_has_its_version_and_stubs():
    installed = next(iter(importlib.metadata.distributions(name="origami-gemm")), None)
    if installed is None:
        pytest.skip("the package is in a build directory")
    assert installed.version == origami.__version__
    assert {"origami/origami.pyi", "origami/py.typed"} <= {str(file) for file in installed.files}
