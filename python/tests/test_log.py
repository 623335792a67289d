"""The debug log, switched on from outside and from inside a program."""

import csv
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import origami

SCRIPT = """
import origami
tiles = [origami.config_t(mt=(extent, extent, 32)) for extent in (32, 64, 128)]
origami.select_config_mnk(512, 256, 128, origami.gpus.mi300x, tiles)
"""


def run_logged(path):
    environment = {**os.environ, "ANALYTICAL_GEMM_DEBUG": "1", "ORIGAMI_LOG_FILE": str(path)}
    return subprocess.run([sys.executable, "-c", SCRIPT], env=environment, check=True, capture_output=True, text=True)


def read_rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.fixture
def log_path(tmp_path):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ANALYTICAL_GEMM_DEBUG", "1")
        patch.setenv("ORIGAMI_LOG_FILE", str(tmp_path / "log.csv"))
        origami.Logger.instance().update_from_env()
        yield tmp_path / "log.csv"
    origami.Logger.instance().update_from_env()


def test_each_run_appends_a_row_for_each_config(tmp_path):
    run_logged(tmp_path / "log.csv")
    run_logged(tmp_path / "log.csv")
    rows = read_rows(tmp_path / "log.csv")
    assert [(row["M"], row["N"], row["K"], row["MT_M"]) for row in rows] == 2 * [
        ("512", "256", "128", extent) for extent in ("32", "64", "128")
    ]
    assert all(float(row[term]) >= 0 for row in rows for term in ("L_mem", "L_compute", "H_mem_l2_A"))


def test_any_other_name_gets_text(tmp_path):
    run_logged(tmp_path / "log.txt")
    assert (tmp_path / "log.txt").read_text().count(" - total_latency: ") == 3


def test_an_unwritable_path_is_reported_once(tmp_path):
    assert run_logged(tmp_path / "absent" / "log.csv").stderr.count("cannot write") == 1


def test_the_log_holds_what_selection_returned(log_path, problem, gpu, configs):
    assert origami.Logger.instance().is_enabled()
    best = origami.select_config(problem, gpu, configs)
    origami.Logger.instance().flush()
    assert min(float(row["total_latency"]) for row in read_rows(log_path)) == pytest.approx(best.latency)


def test_threads_lose_no_rows(log_path, problem, gpu, configs):
    selector = origami.selector_t(problem, gpu, configs)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(selector.select_indices, [[(64, 64, 64)] * 5] * 8))
    assert len(read_rows(log_path)) == 8 * 5 * len(configs)
