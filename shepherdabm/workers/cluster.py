"""A connection to a Dask cluster whose workers can do our runs."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from shepherdabm.core.checks import InputError
from shepherdabm.core.source import source_digest
from shepherdabm.workers.local import Result, WorkerDied, feed

PACKAGE = "shepherdabm"
WAIT_SECONDS = 5  # for the scheduler, and then for its first worker
RESTART_SECONDS = 30  # for a worker to come back, once all have been lost


class Cluster:
    """A client, and the workers that are known to run this code."""

    def __init__(self, client: Any) -> None:
        self.client = client
        self._source = source_digest()
        self._checked: set[str] = set()

    def check_workers(self, patience: float = RESTART_SECONDS) -> int:
        """Refuse a cluster with no workers, or with a wrong one. Returns its number of threads."""
        while not (threads := self.client.nthreads()):
            try:
                self.client.wait_for_workers(1, timeout=patience)
            except TimeoutError:
                raise InputError(
                    f"the Dask scheduler has had no workers for {patience:g} seconds; start "
                    f"one with `dask worker {self.client.scheduler.address}`, and try again"
                ) from None
        if new := sorted(threads.keys() - self._checked):
            for worker, theirs in self._ask(new, version, PACKAGE).items():
                _check_version(f"worker at {worker}", theirs)
            for worker, theirs in self._ask(new, source_digest).items():
                if theirs != self._source:
                    raise InputError(
                        f"the Dask worker at {worker} has this version of {PACKAGE}, but with "
                        "other code; install the same copy there as here"
                    )
                self._checked.add(worker)
        return sum(threads.values())

    def _ask(self, workers: list[str], question: Callable[..., str], *args: str) -> dict[str, Any]:
        """Each worker's answer or exception. One that has just left gives neither."""
        answers = self.client.run(question, *args, workers=workers, on_error="return")
        return {worker: each for worker, each in answers.items() if not isinstance(each, OSError)}

    def check_scheduler(self) -> None:
        """It unpickles each job, so it needs the package too."""
        try:
            theirs = self.client.run_on_scheduler(version, PACKAGE)
        except PackageNotFoundError as error:
            theirs = error
        _check_version("scheduler", theirs)


@contextmanager
def cluster(address: str) -> Iterator[Cluster]:
    """The cluster of the Dask scheduler at an address, once it is ready for work."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError('--scheduler needs Dask: pip install ".[dask]" in the clone') from None
    try:
        with ThreadPoolExecutor(1) as thread:  # a notebook's own thread has an event loop already
            thread.submit(asyncio.run, _greet(address)).result()
        client = Client(address, timeout=WAIT_SECONDS, set_as_default=False)
    except Exception as error:  # of any kind, if some other program answers
        why = f"no answer in {WAIT_SECONDS} seconds" if isinstance(error, TimeoutError) else error
        raise InputError(f"cannot reach a Dask scheduler at {address}: {why}") from None
    with client:
        connected = Cluster(client)
        connected.check_scheduler()
        connected.check_workers(WAIT_SECONDS)
        yield connected


def on_cluster(
    remote: Cluster, job: Callable[[Any], Result], cases: Iterable[Any]
) -> Iterator[tuple[Any, Result | WorkerDied]]:
    """`as_finished` on a cluster. Dask itself moves the work of a lost worker to the others."""
    from distributed import KilledWorker

    def capacity() -> int:
        return 2 * remote.check_workers()

    unfinished: dict[Future[Result], Any] = {}
    pool = remote.client.get_executor(pure=False)
    for future in feed(pool, job, iter(cases), unfinished, capacity):
        if future.cancelled():
            raise ConnectionError("the Dask scheduler has gone; the same command resumes")
        remote.check_workers()  # the result may come from one that has only just joined
        if isinstance(future.exception(), KilledWorker):
            yield unfinished[future], WorkerDied("it took down every worker that tried it")
        else:
            yield unfinished[future], future.result()


async def _greet(address: str) -> None:
    """A client waits for ever, whatever its timeout, on a port that is open but says nothing."""
    from distributed import Security, rpc

    security = Security().get_connection_args("client")
    async with asyncio.timeout(WAIT_SECONDS), rpc(address, connection_args=security) as peer:
        if (await peer.identity())["type"] != "Scheduler":
            raise ConnectionError("another part of the cluster is there")


def _check_version(who: str, theirs: str | Exception) -> None:
    ours = version(PACKAGE)
    if theirs != ours:
        has = f"no {PACKAGE}" if isinstance(theirs, Exception) else f"{PACKAGE} {theirs}"
        raise InputError(f"the Dask {who} has {has}; install version {ours} there, as here")
