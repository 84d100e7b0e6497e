"""Real processes, which are really killed."""

import json
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from contextlib import closing, contextmanager

import psutil
import pytest

from selshift import Cancelled, Job, SelShiftError
from selshift.scan import scanning
from selshift.scan.workers import LocalPool, WorkerDied, spread
from tests.scan.genomes import Genome, InProcess, digests

NO_QT = """
import sys
sys.modules["PySide6"] = None
from selshift.cli.main import main
sys.exit(main())
"""


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    genome = Genome.simulated(tmp_path_factory.mktemp("genome"), genes=1, sites=1500)
    for number in range(1, 60):
        rows = genome.sequences().items()
        genome.write(f"g{number:02}.fasta", [(name, row[3 * number :]) for name, row in rows])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scanning, "LocalPool", InProcess)
        genome.scan()
    return genome


@contextmanager
def started(*arguments):
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stderr=subprocess.PIPE)
    try:
        yield process
    finally:
        process.kill()
        process.wait()
        process.stderr.close()


def scan(genome, output, *options):
    return started("-c", NO_QT, *genome.command("--method", "multinomial", *options, output=output))


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.005)


def finished(output):
    return len(list(output.glob("*/*/*.results")))


def workers_of(process):
    children = psutil.Process(process.pid).children()
    return [child for child in children if "--multiprocessing-fork" in child.cmdline()]


def test_a_killed_scan_resumes_and_a_killed_worker_is_replaced(unbroken, tmp_path):
    with scan(unbroken, tmp_path, "--threads", "1") as process:
        wait_until(lambda: finished(tmp_path) >= 3, process)
        (orphan,) = workers_of(process)
    while orphan.is_running() and orphan.status() != psutil.STATUS_ZOMBIE:
        time.sleep(0.01)
    saved = finished(tmp_path)
    assert saved < 50
    with scan(unbroken, tmp_path, "--threads", "2") as process:
        wait_until(lambda: finished(tmp_path) > saved, process)
        workers_of(process)[0].kill()
        said = process.stderr.read().decode()
        assert f"Reusing {saved} finished" in said
        assert process.wait() == 0, said
    assert digests(tmp_path) == digests(unbroken.output)


def test_a_dask_worker_is_killed_midway_and_then_the_scheduler(unbroken, tmp_path):
    pytest.importorskip("distributed")
    card, output = tmp_path / "scheduler.json", tmp_path / "results"
    local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    dask = "-m", "dask"
    with started(*dask, "scheduler", "--port", 0, "--scheduler-file", card, *local) as scheduler:
        wait_until(lambda: card.exists() and card.read_text().endswith("}"), scheduler)
        address = json.loads(card.read_text())["address"]
        worker = *dask, "worker", address, "--nthreads", 1, "--no-nanny", *local
        with (
            started(*worker, "--local-directory", tmp_path) as first,
            scan(unbroken, output, "--scheduler", address) as process,
        ):
            wait_until(lambda: finished(output) >= 3, process)
            first.kill()
            assert finished(output) < 50
            with started(*worker, "--local-directory", tmp_path):
                assert process.wait() == 0, process.stderr.read()
        with scan(unbroken, tmp_path / "orphan", "--scheduler", address) as process:
            connections = psutil.Process(process.pid).net_connections
            wait_until(lambda: len(connections()) > 1, process)
            time.sleep(1)  # It is then usually past its greeting, and waiting for workers.
            scheduler.kill()
            said = process.stderr.read().decode()
    assert f"Dask scheduler at {address}" in said and "Traceback" not in said
    assert digests(output) == digests(unbroken.output)


def test_a_bad_scheduler_address_is_a_clear_error(genome):
    pytest.importorskip("distributed")
    with pytest.raises(SelShiftError, match="Cannot reach a Dask scheduler"):
        genome.scan(scheduler="nonsense://127.0.0.1:0")


def test_only_the_item_that_kills_its_workers_is_lost(monkeypatch):
    monkeypatch.setattr("selshift.scan.workers._ATTEMPTS_ALONE", 1)
    items = [signal.SIGINT] * 6  # Workers ignore it.
    items[2] = signal.SIGTERM
    with closing(LocalPool(1)) as pool:
        results = spread(pool, signal.raise_signal, items, Job(1))
    assert [isinstance(each, WorkerDied) for each in results] == [i == 2 for i in range(6)]


def test_cancelling_ends_busy_workers():
    job = Job(1, on_progress=lambda stage, done: done and job.cancel())
    with pytest.raises(Cancelled), closing(LocalPool(1)) as pool:
        worker = pool.submit(os.getpid).result()
        spread(pool, time.sleep, [0, 1000], job)
    assert not psutil.pid_exists(worker)


def test_workers_that_cannot_start_are_not_blamed_on_genes():
    class Stillborn(InProcess):
        def result(self, future):
            raise WorkerDied

    with pytest.raises(SelShiftError, match="__main__"):
        spread(Stillborn(1), abs, [1, 2], Job(1))


def test_ctrl_c_does_not_reach_a_worker_that_is_starting():
    with closing(LocalPool(1)) as pool:
        future = pool.submit(os.getpid)
        (worker,) = multiprocessing.active_children()
        os.kill(worker.pid, signal.SIGINT)
        assert future.result() == worker.pid
