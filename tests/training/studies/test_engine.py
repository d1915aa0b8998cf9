import socket
import subprocess
import sysconfig
import threading
import tracemalloc
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
import pytest

from support.daemon import free_port, wait_for
from timbrel.errors import TimbrelError
from timbrel_training.learners.catalog import GROUP_LEARNERS, lda
from timbrel_training.learners.resampling import random_split
from timbrel_training.studies import runner as runner_module
from timbrel_training.studies.comparison import compare_resamples
from timbrel_training.studies.engine import SPARE_MATRICES, WORKER_BYTES, Table, Trial, most_rows, run_trials
from timbrel_training.studies.runner import Runner

LABELS = np.arange(150) % 3
NOISE = np.random.default_rng(0).normal(size=(150, 8)).astype(np.float32)
TABLE = Table({"good": NOISE[:, :4] + LABELS[:, None], "noise": NOISE[:, 4:]}, LABELS, np.arange(150))
SUBSETS = {"good": ("good",), "noise": ("noise",), "both": ("good", "noise")}


def trials(count, learners=GROUP_LEARNERS):
    splits = (random_split(LABELS, 0.2, np.random.default_rng(seed)) for seed in range(count))
    return [Trial(split, False, SUBSETS, learners, seed) for seed, split in enumerate(splits)]


def run(folder, some, table=TABLE, **options):
    folder.mkdir(exist_ok=True)
    with closing(Runner(folder, **options)) as runner:
        return run_trials(runner, "Trials", table, some, 8e9)


def plain(outcomes):
    return [{cell: (fit.predicted.tolist(), fit.settings) for cell, fit in each.fits.items()} for each in outcomes]


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    return plain(run(tmp_path_factory.mktemp("alone"), trials(16)))


def test_the_number_of_workers_changes_nothing(tmp_path, expected):
    assert plain(run(tmp_path, trials(4), jobs=2)) == expected[:4]


def test_only_missing_damaged_or_changed_work_is_redone(tmp_path, expected):
    run(tmp_path, trials(3))
    kept, damaged, lost = tmp_path.iterdir()
    stamp = kept.stat().st_mtime_ns
    damaged.write_bytes(damaged.read_bytes()[:100])
    lost.unlink()
    assert plain(run(tmp_path, trials(4))) == expected[:4]
    assert kept.stat().st_mtime_ns == stamp
    other = Table(TABLE.features | {"good": NOISE[:, :4]}, LABELS, TABLE.sources)
    assert plain(run(tmp_path, trials(1), other)) != expected[:1]


BROKEN = set()


def fragile(space, subset):
    if (space.seed, subset) in BROKEN:
        raise np.linalg.LinAlgError("singular")
    return lda(space, subset)


def test_a_failed_fit_loses_nothing_else_and_is_retried(tmp_path):
    some = trials(4, {"fragile": fragile, "LDA": lda})
    BROKEN.add((1, ("noise",)))
    outcomes = run(tmp_path, some)
    assert outcomes[1].failures == ["fragile on noise failed: LinAlgError: singular"]
    assert [len(outcome.fits) for outcome in outcomes] == [6, 5, 6, 6]
    compared = compare_resamples(LABELS, some, outcomes)
    assert [len(compared[name]["errors"]["good"]) for name in ("fragile", "LDA")] == [3, 4]
    assert ["good", "noise"] in compared["LDA"]["tukey"]["edges"]
    BROKEN.clear()
    assert [len(outcome.fits) for outcome in run(tmp_path, some)] == [6] * 4


def test_the_largest_table_fits_its_memory(tmp_path):
    rows = most_rows(3 * WORKER_BYTES + 60e6, 2)
    rng, labels = np.random.default_rng(0), np.arange(rows) % 2
    features = {name: (rng.normal(size=(rows, 4)) + labels[:, None]).astype(np.float32) for name in ("good", "noise")}
    trial = Trial(random_split(labels, 0.2, rng), False, SUBSETS, {"SVM": GROUP_LEARNERS["SVM"]}, 0)
    run(tmp_path, trials(1))  # so that compiling is not counted
    tracemalloc.start()
    run(tmp_path, [trial], Table(features, labels, labels))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 4 * (2 + SPARE_MATRICES) * rows**2 == pytest.approx(30e6, rel=0.01)
    assert 15e6 < peak < 30e6


@pytest.mark.needs("distributed")
def test_a_cluster_that_loses_a_worker_gives_the_same_results(tmp_path, expected):
    from distributed import Client

    dask, port = Path(sysconfig.get_path("scripts")) / "dask", free_port()
    address, kept = f"tcp://127.0.0.1:{port}", tmp_path / "client"
    with ExitStack() as stack:

        def start(name, *arguments):
            (tmp_path / name).mkdir()
            options = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command = [dask, *arguments, *options]
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path / name, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        start("scheduler", "scheduler", "--port", str(port))
        workers = [start(name, "worker", address, "--nthreads", "1", "--no-nanny") for name in ("first", "second")]
        with Client(address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        done_at_kill = []

        def kill_one():
            done_at_kill.append(len(wait_for(lambda: list(kept.glob("[!.]*.npz")), patience=240)))
            workers[0].kill()

        killer = threading.Thread(target=kill_one)
        killer.start()
        assert plain(run(kept, trials(16), scheduler=address)) == expected
        killer.join()
        assert done_at_kill[0] < 16


@pytest.mark.needs("distributed")
def test_a_missing_scheduler_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(runner_module, "CONNECT_SECONDS", 0.3)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, but not listening
        with pytest.raises(TimbrelError, match="no Dask scheduler at"):
            Runner(tmp_path, scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}")
