"""Work shared over this machine's cores."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from importlib import import_module
from itertools import chain, islice
from multiprocessing import Pipe, resource_tracker
from multiprocessing.connection import Connection
from typing import Any, TypeVar

import loky
from tqdm import tqdm

from shepherdabm.core.checks import Range
from shepherdabm.core.progress import progress_bar
from shepherdabm.core.settings import MAX_BYTES

Result = TypeVar("Result")
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
ROOM = {"LOKY_MAX_MEMORY_LEAK_SIZE": str(MAX_BYTES)}  # or loky takes one large run for a leak


class WorkerDied(Exception):
    """A job took its process down with it each time that it was tried."""


def read_workers(workers: Any) -> int | None:
    """A user's number of processes. None is one for each core."""
    return None if workers is None else Range(1, 512, whole=True).check("workers", workers)


def in_parallel(
    job: Callable[[Any], Result],
    cases: Sequence[Any],
    title: str,
    progress: bool,
    n_workers: int | None = None,
) -> list[Result]:
    """`map(job, cases)`, in order, by default on every core. One worker is this process."""
    with progress_bar(title, cases, shown=progress) as bar:
        if n_workers == 1 or not cases:
            return [job(case) for case in bar]
        with _pool(min(n_workers or loky.cpu_count(), len(cases))) as pool:
            try:
                # Not `pool.map`: it cancels what is left, on which loky's shutdown can trip.
                futures = deque(pool.submit(job, case) for case in cases)
                return [futures.popleft().result() for _ in bar]
            except BrokenExecutor as error:
                raise ChildProcessError(
                    "a worker process died, perhaps for lack of memory"
                ) from error


def as_finished(
    job: Callable[[Any], Result],
    cases: Iterable[Any],
    n_workers: int | None = None,
    preload: Sequence[str] = (),
) -> Iterator[tuple[Any, Result | WorkerDied]]:
    """Each case with its result, as they finish. Only a few cases are held at a time.

    `preload` names slow modules that this process will need later. It imports them while the
    workers start, when it has nothing else to do.
    """
    cases = iter(cases)
    # No more workers than cases, as an idle one is slow to start too.
    first = list(islice(cases, n_workers or loky.cpu_count()))
    cases, n_workers = chain(first, cases), len(first)
    while n_workers:
        unfinished: dict[Future[Result], Any] = {}
        with _pool(n_workers) as pool:
            try:
                for future in feed(pool, job, cases, unfinished, lambda: 2 * n_workers, preload):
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


def feed(
    pool: Any,
    job: Any,
    cases: Iterator[Any],
    unfinished: dict[Future[Any], Any],
    capacity: Callable[[], int],
    preload: Sequence[str] = (),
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
        for module in preload:
            import_module(module)
        for future in wait(unfinished, timeout=5, return_when=FIRST_COMPLETED).done:
            yield future
            del unfinished[future]


@contextmanager
def _pool(n_workers: int) -> Iterator[Any]:
    """loky, unlike the standard pool, takes classes from a notebook and needs no `__main__` guard."""
    lifeline, our_end = Pipe(duplex=False)
    pool = loky.ProcessPoolExecutor(
        n_workers, initializer=_start_worker, initargs=(lifeline,), env=ONE_THREAD | ROOM
    )
    with lifeline, our_end:
        try:
            with ThreadPoolExecutor(1) as thread:  # where Ctrl-C cannot leave one half started
                thread.submit(_spawn_workers, pool).result()
            yield pool
        finally:
            pool.shutdown(kill_workers=True)


def _spawn_workers(pool: Any) -> None:
    """They inherit this thread's deafness to Ctrl-C, which covers the time that they take to load."""
    if os.name == "posix":
        resource_tracker.ensure_running()  # first, because starting it unblocks the signal
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    pool.submit(int)  # the first job starts them all


def _start_worker(lifeline: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops the workers
    tqdm.set_lock(threading.RLock())  # its own is a semaphore, which a stopped worker would leak
    threading.Thread(target=_exit_with_parent, args=[lifeline], daemon=True).start()


def _exit_with_parent(lifeline: Connection) -> None:
    """Nothing is sent on the pipe. It closes when the parent ends, however that happens."""
    with suppress(EOFError, OSError):
        lifeline.recv_bytes()
    os._exit(1)
