"""origami-tune measure and python -m origami.measure, with a mock GPU and a mock clock."""

import csv
import sys
from types import SimpleNamespace

import pytest

import origami
from origami.measure import __main__ as measure_module
from origami.measure import sweep
from origami.measure.errors import CannotRunError
from origami.tune import cli
from origami.tune.measurements import read_measurements

WORKLOAD = """m,n,k,batch,trans_a,trans_b,a_type,b_type,d_type,calls
4096,16,4096,1,T,N,bf16,bf16,bf16,3
1024,512,2048,1,N,N,f16,f16,f16,1
4096,16,4096,1,T,N,bf16,bf16,bf16,5
"""
OLD_FILE = (
    "arch,cus,m,n,k,batch,trans_a,trans_b,a_type,b_type,d_type,"
    "family,pool,mt_m,mt_n,mt_k,waves,stages,split_k,wgm,lds_bytes,time_us\n"
    "mi325x,304,256,64,512,1,T,N,bf16,bf16,bf16,triton,tiles,64,32,64,4,2,1,8,12288,5.25\n"
)


class MockBenchmark:
    """Each timing takes one second."""

    max_operand_bytes = 1 << 28

    def __init__(self):
        self.gpu, self.now, self.timed, self.interrupt_at = origami.gpus.mi325x, 0, [], None
        self.can_run = lambda config: True

    def compile_kernels(self, runs, deadline):
        yield len(runs), len(runs)

    def measure_us(self, problem, config):
        if len(self.timed) == self.interrupt_at:
            raise KeyboardInterrupt
        if not self.can_run(config):
            raise CannotRunError("the kernel computes a WRONG result")
        self.now += 1
        self.timed.append(origami.format_row(problem, config))
        return 12.345


@pytest.fixture
def benchmark_mock(monkeypatch):
    mock = MockBenchmark()
    monkeypatch.setattr(sweep, "time", SimpleNamespace(monotonic=lambda: mock.now))
    monkeypatch.setattr(sweep, "_BATCH_SIZE", 4)
    monkeypatch.setitem(sys.modules, "origami.measure.timing", SimpleNamespace(Benchmark=lambda device, gpu: mock))
    return mock


@pytest.fixture
def path(tmp_path):
    return tmp_path / "my rows.csv"


def run_measure(path, *arguments):
    return cli.main(["measure", "-o", str(path), *map(str, arguments)])


def read_rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


@pytest.mark.parametrize("operation", ["gemm", "moe", "attention"])
def test_a_run_fills_its_budget_with_rows_that_read_back(benchmark_mock, path, capsys, operation):
    assert run_measure(path, "--operation", operation, "--seconds", 60, "--kernels", 8) == 0
    assert "100%" in capsys.readouterr().err
    measurements = read_measurements(path, None)
    assert len(measurements) == 60
    assert [origami.format_row(row.problem, row.config) for row in measurements] == benchmark_mock.timed
    for row in measurements:
        assert (row.gpu.name, row.time_us, row.config.family) == ("mi325x", 12.35, origami.family_t.triton)
        assert not origami.explain(row.problem, row.gpu, row.config).rejection


def test_a_workload_resumes_after_an_interruption(benchmark_mock, path, tmp_path):
    workload = tmp_path / "workload.csv"
    workload.write_text(WORKLOAD)
    benchmark_mock.interrupt_at = 5
    assert run_measure(path, workload, "--kernels", 8) == 130
    first_rows = read_rows(path)
    # As a spreadsheet saves it.
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().strip().replace(b"\n", b"\r\n"))
    benchmark_mock.interrupt_at = None
    for _ in range(2):
        assert run_measure(path, workload, "--kernels", 8) == 0
        rows = read_rows(path)
        assert (len(first_rows), rows[:5], len(rows)) == (5, first_rows, 16)
    assert len({tuple(row.values()) for row in rows}) == 16
    assert {(row["m"], row["n"], row["trans_a"]) for row in rows} == {("4096", "16", "T"), ("1024", "512", "N")}


def test_a_second_sampled_run_adds_new_problems(benchmark_mock, path):
    for _ in range(2):
        assert measure_module.main([str(path), "--seconds", "6", "--kernels", "4", "--type", "f16"]) == 0
    sizes = [(row["m"], row["n"], row["k"]) for row in read_rows(path)]
    assert len(sizes) == 12
    assert not set(sizes[:6]) & set(sizes[6:])


def test_a_file_of_release_0_1_is_continued(benchmark_mock, path):
    path.write_text(OLD_FILE)
    old_row = read_rows(path)[0]
    assert measure_module.main([str(path), "--seconds", "3"]) == 0
    assert old_row.items() <= read_rows(path)[0].items()
    assert len(read_measurements(path, None)) == 4


@pytest.mark.parametrize("text", ["notes\n", WORKLOAD, OLD_FILE])
def test_a_file_of_another_kind_is_unchanged(benchmark_mock, path, capsys, text):
    path.write_text(text)
    assert run_measure(path, "--operation", "moe") == 1
    assert path.read_text() == text
    assert "name another output file" in capsys.readouterr().err


def test_an_unlisted_gpu_is_described_beside_the_rows(benchmark_mock, path):
    benchmark_mock.gpu = origami.find_gpu("l40s", 92)
    benchmark_mock.gpu.name = "l20"
    assert run_measure(path, "--seconds", 2) == 0
    assert read_rows(path)[0]["arch"] == str(path.with_name("l20.gpu.json"))
    assert read_measurements(path, None)[0].gpu == benchmark_mock.gpu


def test_wrong_kernels_are_counted_and_not_written(benchmark_mock, path, capsys):
    benchmark_mock.can_run = lambda config: False
    assert run_measure(path, "--kernels", 2) == 1
    assert read_rows(path) == []
    assert "skipped 8: the kernel computes a WRONG result" in capsys.readouterr().err


@pytest.mark.parametrize("seconds", ["0", "nan", "inf", "ten"])
def test_the_budget_must_be_positive_and_finite(seconds, capsys):
    with pytest.raises(SystemExit):
        measure_module.main(["--seconds", seconds])
    assert "--seconds" in capsys.readouterr().err


def test_a_missing_package_is_named(monkeypatch, path, capsys):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "origami.measure.timing", raising=False)
    assert run_measure(path) == 1
    assert "torch is not installed" in capsys.readouterr().err
    assert not path.exists()
