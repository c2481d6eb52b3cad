"""Worker processes, here and on a Dask cluster."""

import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress

import psutil
import pytest

from shepherdabm import InputError
from shepherdabm.workers import cluster as clusters
from shepherdabm.workers import local
from shepherdabm.workers.cluster import cluster, on_cluster
from shepherdabm.workers.local import in_parallel

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it sends signals")

# Each job says that it has begun, waits to be told to go on, and returns more than a pipe holds.
PARENT = """
import os, pathlib, time
from shepherdabm.workers.local import as_finished

def job(case):
    pathlib.Path(f"{os.getpid()}.pid").touch()
    while not os.path.exists("go"):
        time.sleep(0.01)
    return bytes(10**7)

list(as_finished(job, range(100), 2))
"""


def soon(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize("stop", ["kill", "terminate"])
@pytest.mark.parametrize("sending", [False, True], ids=["working", "sending"])
def test_workers_end_with_their_parent(tmp_path, stop, sending):
    with psutil.Popen([sys.executable, "-c", PARENT], cwd=tmp_path) as parent:
        begun = soon(lambda: len(list(tmp_path.glob("*.pid"))) == 2)
        children = parent.children(recursive=True)
        try:
            assert begun and len(children) >= 2
            if sending:
                parent.suspend()  # so that nothing reads the results
                (tmp_path / "go").touch()
            time.sleep(0.3)
            assert all(map(is_alive, children))
            getattr(parent, stop)()
            parent.resume()
            assert soon(lambda: not any(map(is_alive, children)), 5)
        finally:
            for process in filter(is_alive, [parent, *children]):
                process.kill()


def test_a_worker_that_dies_is_reported():
    assert in_parallel(abs, [-3, 2, -1], "", progress=False) == [3, 2, 1]
    with pytest.raises(ChildProcessError, match="worker process died"):
        in_parallel(os._exit, [1], "", progress=False)


def test_no_more_workers_start_than_there_are_cases(monkeypatch):
    sizes = []

    def threads(n_workers):
        sizes.append(n_workers)
        return ThreadPoolExecutor(n_workers)

    monkeypatch.setattr(local, "_pool", threads)
    for cases in ([], [-1, -2], [-1, -2, -3, -4]):
        assert in_parallel(abs, cases, "", False, 3) == [-case for case in cases]
        assert dict(local.as_finished(abs, cases, 3)) == {case: -case for case in cases}
    assert sizes == [2, 2, 3, 3]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def dask(tmp_path):
    """Starts a scheduler or a worker on loopback, which seems to have a version of the package."""
    with ExitStack() as stack:

        def start(*words, version="ours"):
            pretence = {
                "ours": "",
                "edited": "import shepherdabm.core.source as s; s.ONLY_SHOWING = ()",
                "0.0.1": "m.version = lambda name: '0.0.1' if name == 'shepherdabm' else real(name)",
                None: "m.version = lambda name: real(name.replace('shepherdabm', 'not-installed'))",
            }[version]
            code = f"import importlib.metadata as m; real = m.version\n{pretence}\n"
            code += "from dask.__main__ import main; main()"
            flags = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            if words[0] == "worker":
                flags += ["--nthreads", "1", "--no-nanny"]
            process = subprocess.Popen([sys.executable, "-c", code, *words, *flags], cwd=tmp_path)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield start


def start_scheduler(dask, **how):
    port = free_port()

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    dask("scheduler", "--port", str(port), **how)
    assert soon(listens)
    return f"tcp://127.0.0.1:{port}"


@pytest.mark.parametrize("listening", [False, True], ids=["closed", "silent"])
def test_a_scheduler_that_cannot_be_reached(monkeypatch, listening):
    monkeypatch.setattr(clusters, "WAIT_SECONDS", 0.5)
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listening:
            port.listen()
        address = f"tcp://127.0.0.1:{port.getsockname()[1]}"
        with pytest.raises(InputError, match="cannot reach"), cluster(address):
            pass


def test_a_scheduler_without_the_package(dask):
    address = start_scheduler(dask, version=None)
    with pytest.raises(InputError, match="scheduler has no shepherdabm"), cluster(address):
        pass


@pytest.mark.slow
def test_a_cluster_needs_workers_of_this_version(dask, monkeypatch):
    address = start_scheduler(dask)
    monkeypatch.setattr(clusters, "WAIT_SECONDS", 4)
    with pytest.raises(InputError, match="no workers"), cluster(address):
        pass

    monkeypatch.setattr(clusters, "WAIT_SECONDS", 30)
    dask("worker", address)
    with cluster(address) as remote:
        assert dict(on_cluster(remote, abs, [-1, -2])) == {-1: 1, -2: 2}
        faults = {
            "0.0.1": "has shepherdabm 0.0.1",
            None: "has no shepherdabm",
            "edited": "other code",
        }
        for version, fault in faults.items():
            with closing(on_cluster(remote, abs, range(100))) as results:
                next(results)
                newcomer = dask("worker", address, version=version)
                remote.client.wait_for_workers(2, timeout=30)
                with pytest.raises(InputError, match=fault):
                    next(results)
            with pytest.raises(InputError, match=fault), cluster(address):
                pass
            newcomer.kill()
            assert soon(lambda: len(remote.client.nthreads()) == 1)
