"""The library's calibration, with SciPy's optimizer."""

import itertools

import pytest
import scipy.optimize

import origami

LAUNCH_NS = 9000


def minimize(objective, x, max_evaluations):
    scipy.optimize.minimize(objective, x, jac=True, method="L-BFGS-B", options={"maxfun": max_evaluations})


def predict_us(problem, config, profile):
    gpu = origami.gpus.mi300x
    return origami.to_microseconds(gpu, origami.explain(problem, gpu, config, profile=profile).latency)


@pytest.fixture(scope="module")
def rows():
    """Times that the model gives with a slower launch. Each row has a temporary hardware_t."""
    profile = [origami.profile_entry_t("cdna3", "triton", {"launch_ns": LAUNCH_NS})]
    problems = [origami.problem_t(size=size, a_dtype="bf16") for size in itertools.product((128, 1024), repeat=3)]
    configs = [origami.config_t(mt=(extent, extent, 64), family="triton") for extent in (32, 128)]
    return [
        (origami.gpus.mi300x, problem, config, predict_us(problem, config, profile), 0)
        for problem in problems
        for config in configs
    ]


@pytest.fixture
def samples(rows):
    sample_set = origami.sample_set_t()
    assert sample_set.add(rows, source=7) == 0
    return sample_set


def test_a_fit_recovers_the_times(rows, samples):
    fractions = []
    result = origami.calibrate(samples, minimize, progress=fractions.append, max_evaluations=30)
    (report,) = result.reports
    assert (report.source, result.kept_start) == (7, [])
    assert report.after.error < report.before.error / 2
    assert fractions == sorted(fractions)
    assert 0 < fractions[-1] <= 1
    for _, problem, config, time_us, _ in rows:
        assert predict_us(problem, config, result.profile) == pytest.approx(time_us, rel=0.15)


def test_an_exception_of_the_optimizer_propagates_and_ends_its_objective(samples):
    objectives = []

    def interrupt(objective, x, max_evaluations):
        objectives.append(objective)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        origami.calibrate(samples, interrupt)
    with pytest.raises(RuntimeError, match="after the optimizer returned"):
        objectives[0]([0.0])
