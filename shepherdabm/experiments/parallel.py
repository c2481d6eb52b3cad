"""Work shared over this machine's cores, or over a Dask cluster."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar

import loky
from tqdm import tqdm

from shepherdabm.checks import InputError

Result = TypeVar("Result")
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
IDLE_SECONDS = 20  # after which a worker stops, so that none outlives a killed command for long


class WorkerDied(Exception):
    """A job took its process down with it each time that it was tried."""


def in_parallel(
    job: Callable[[Any], Result], cases: Sequence[Any], title: str, progress: bool
) -> Iterator[Result]:
    """`map(job, cases)`, in order, on every core."""
    with _pool(None) as pool:
        yield from tqdm(pool.map(job, cases), title, len(cases), leave=False, disable=not progress)


def as_finished(
    job: Callable[[Any], Result], cases: Iterable[Any], n_workers: int | None = None
) -> Iterator[tuple[Any, Result | WorkerDied]]:
    """Each case with its result, as they finish. Only a few cases are held at a time."""
    cases, n_workers = iter(cases), n_workers or loky.cpu_count()
    while True:
        unfinished: dict[Future[Result], Any] = {}
        with _pool(n_workers) as pool:
            try:
                for future in _feed(pool, job, cases, unfinished, lambda: 2 * n_workers):
                    yield unfinished[future], future.result()
                return
            except BrokenExecutor:
                pass
        # A worker died, and all the others with it. Alone, each case shows whether it was the cause.
        for case in unfinished.values():
            with _pool(1) as pool:
                try:
                    yield case, pool.submit(job, case).result()
                except BrokenExecutor:
                    yield case, WorkerDied("its process died twice")


@contextmanager
def cluster(address: str) -> Iterator[Any]:
    """A client of a Dask scheduler."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError('--scheduler needs Dask: pip install ".[dask]" in the clone') from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        yield client


def on_cluster(
    client: Any, job: Callable[[Any], Result], cases: Iterable[Any]
) -> Iterator[tuple[Any, Result | WorkerDied]]:
    """`as_finished` on a cluster. Dask itself moves the work of a lost worker to the others."""
    from distributed import KilledWorker

    def capacity() -> int:
        return 2 * max(sum(client.nthreads().values()), 1)

    unfinished: dict[Future[Result], Any] = {}
    for future in _feed(client.get_executor(pure=False), job, iter(cases), unfinished, capacity):
        if future.cancelled():
            raise ConnectionError("the Dask scheduler has gone; the same command resumes")
        if isinstance(future.exception(), KilledWorker):
            yield unfinished[future], WorkerDied("it took down every worker that tried it")
        else:
            yield unfinished[future], future.result()


def _feed(
    pool: Any,
    job: Any,
    cases: Iterator[Any],
    unfinished: dict[Future[Any], Any],
    capacity: Callable[[], int],
) -> Iterator[Future[Any]]:
    """Keep a pool busy, and yield each future that is done. Its case stays in `unfinished` until
    the next is asked for."""
    while True:
        for case in islice(cases, max(capacity() - len(unfinished), 0)):
            unfinished[placeholder := Future[Any]()] = case  # not lost if the pool has just broken
            future = pool.submit(job, case)
            unfinished[future] = unfinished.pop(placeholder)
        if not unfinished:
            return
        for future in wait(unfinished, timeout=5, return_when=FIRST_COMPLETED).done:
            yield future
            del unfinished[future]


@contextmanager
def _pool(n_workers: int | None) -> Iterator[Any]:
    """loky, unlike the standard pool, takes classes from a notebook and needs no `__main__` guard."""
    pool = loky.ProcessPoolExecutor(
        n_workers, timeout=IDLE_SECONDS, initializer=_start_worker, env=ONE_THREAD
    )
    try:
        yield pool
    finally:
        pool.shutdown(kill_workers=True)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops the workers
    tqdm.set_lock(threading.RLock())  # its own is a semaphore, which a stopped worker would leak
