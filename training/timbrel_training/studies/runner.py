"""Run a study's jobs on this machine or on a Dask cluster, keeping each result so that a killed run resumes."""

import time
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

from timbrel.errors import TimbrelError
from timbrel.files import atomic_output
from timbrel_training.progress import say, track

Result = dict[str, np.ndarray]
INCOMPLETE = "incomplete"  # a result with this key is used, but a later run tries its job again
SECONDS = "cpu_seconds"
CONNECT_SECONDS = 10
WORKER_WAIT_SECONDS = 60


@dataclass(frozen=True)
class Job:
    """`function(shared, *arguments)`, on any worker.

    The result is kept under a hash of all three. Arguments too large to hold for every job, such as audio, come from
    `load`, which is called on this machine just before the job is sent; `arguments` must then describe them fully.
    """

    function: Callable[..., Result]
    arguments: tuple[Any, ...]
    load: Callable[[], tuple[Any, ...]] | None = None
    size: int = 1  # against the other jobs of its run, for the time left


def _work(index: int, function: Callable[..., Result], shared: Any, arguments: tuple[Any, ...]) -> tuple[int, Result]:
    # Threads would change the order of sums, and so make results depend on the machine.
    with threadpool_limits(1):
        start = time.thread_time()
        result = function(shared, *arguments)
        return index, result | {SECONDS: np.array(time.thread_time() - start)}


def _itself(value: Any) -> Any:
    return value


class Runner:
    """Only this process touches the disk, so a cluster's workers need share nothing with it."""

    def __init__(self, folder: Path, *, jobs: int = 1, scheduler: str | None = None) -> None:
        self.jobs = jobs
        self.cpu_seconds: dict[str, float] = {}  # by title, with the time of results from earlier runs
        self._folder = folder
        self._client = _connect(scheduler) if scheduler else None

    def close(self) -> None:
        if self._client:
            self._client.close()

    def run(self, title: str, shared: Any, jobs: Sequence[Job], *, workers: int | None = None) -> list[Result]:
        """The jobs' results, in order. `workers` further limits how many run at once on this machine."""
        common = joblib.hash((version("timbrel"), shared))
        paths = [self._folder / f"{joblib.hash((common, job.function, job.arguments))}.npz" for job in jobs]
        results = {index: result for index, path in enumerate(paths) if (result := _read(path))}
        waiting = [(index, job) for index, job in enumerate(jobs) if index not in results]
        calls = ((index, job.function, job.load() if job.load else job.arguments) for index, job in waiting)
        workers = max(1, min(self.jobs, workers or self.jobs, len(waiting)))
        if results:
            say(f"{title}: {len(results)} of {len(jobs)} kept from an earlier run")
        if waiting:
            finished = self._on_cluster(shared, calls) if self._client else _on_machine(shared, calls, workers)
            total = sum(job.size for _, job in waiting)
            for index, result in track(finished, title, total, lambda done: jobs[done[0]].size):
                with atomic_output(paths[index]) as scratch:
                    np.savez_compressed(scratch, allow_pickle=False, **result)
                results[index] = result
        self.cpu_seconds[title] = sum(float(result[SECONDS]) for result in results.values())
        return [results[index] for index in range(len(jobs))]

    def _on_cluster(self, shared: Any, calls: Iterable[Any]) -> Iterator[tuple[int, Result]]:
        from distributed import KilledWorker

        client = self._client
        assert client is not None
        # As a task, unlike scattered data, it is made again when the worker that held it dies.
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # "large graph"
            held = client.submit(_itself, shared, pure=False)
        sent = (client.submit(_work, index, function, held, rest, pure=False) for index, function, rest in calls)
        running: set[Any] = set()
        finished: SimpleQueue[Any] = SimpleQueue()
        try:
            while True:
                threads = sum(client.nthreads().values())
                for future in islice(sent, max(2 * max(threads, 1) - len(running), 0)):
                    running.add(future)
                    future.add_done_callback(finished.put)
                if not running:
                    return
                try:
                    future = finished.get(timeout=WORKER_WAIT_SECONDS)
                except Empty:
                    if not threads and not client.nthreads():
                        raise ConnectionError("it has no workers left") from None
                else:
                    running.remove(future)
                    yield future.result()
        except (KilledWorker, CancelledError, OSError) as error:
            raise TimbrelError(f"the Dask cluster failed ({error}); the same command resumes the study") from error


def _on_machine(shared: Any, calls: Iterable[Any], workers: int) -> Iterator[tuple[int, Result]]:
    parallel = joblib.Parallel(workers, return_as="generator_unordered", batch_size=1)
    try:
        yield from parallel(joblib.delayed(_work)(index, function, shared, rest) for index, function, rest in calls)
    except (BrokenExecutor, MemoryError) as error:
        raise TimbrelError("a worker was killed or ran out of memory; the same command resumes the study") from error


def _check_worker() -> None:
    import_module("timbrel_training.studies.engine")


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise TimbrelError("--scheduler needs Dask; install timbrel[cluster]") from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise TimbrelError(f"there is no Dask scheduler at {address}") from error
    try:
        client.wait_for_workers(1, timeout=WORKER_WAIT_SECONDS)
        client.submit(_check_worker, pure=False).result()
    except Exception as error:
        client.close()
        raise TimbrelError(f"the Dask scheduler at {address} has no worker that runs timbrel[cluster]") from error
    return client


def _read(path: Path) -> Result | None:
    try:
        with np.load(path) as stored:
            return None if INCOMPLETE in stored else dict(stored)
    except OSError, ValueError, EOFError, zipfile.BadZipFile:
        return None
