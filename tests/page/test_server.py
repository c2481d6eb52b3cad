"""Whom the server answers, where it finds its files, and how it stops."""

import os
import signal
import socket
import subprocess
from contextlib import closing
from http.client import HTTPConnection
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from harness import serving

from shepherdabm.app.environment import WIDGET_PACKAGES, solara_assets

SOCKET = "/jupyter/api/kernels/test/channels?session_id=test"
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "c2hlcGhlcmRhYm0gdGVzdA==",
}
PICTURE = ".field canvas[data-frame]"


def status(url, method, path, **headers):
    """Of a request to our own server. `{port}` in a header is its port."""
    port = urlsplit(url).port
    with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        filled = {name: value.format(port=port) for name, value in headers.items()}
        connection.request(method, path, headers=filled)
        return connection.getresponse().status


@pytest.mark.parametrize(
    ("host", "answered"),
    [
        ("127.0.0.1:{port}", True),
        ("localhost:{port}", True),
        ("localhost:9000", True),  # through a tunnel
        ("other.example:{port}", False),
        ("localhost.other.example:{port}", False),
        ("127.0.0.1.other.example", False),
    ],
)
def test_only_its_own_host_is_answered(server, host, answered):
    for path in ("/", "/static/assets/style.css"):
        assert status(server[0], "GET", path, Host=host) == (200 if answered else 400)
    opened = status(server[0], "GET", SOCKET, Host=host, Origin=f"http://{host}", **UPGRADE)
    assert opened == (101 if answered else 400)


@pytest.mark.parametrize(
    ("origin", "answered"),
    [
        ("http://127.0.0.1:{port}", True),
        ("http://other.example", False),
        ("http://other.example:{port}", False),
        ("http://127.0.0.1:1", False),  # another program on this machine
        ("null", False),  # a file, or a sandboxed frame
        ("", False),
    ],
)
def test_only_its_own_origin_can_drive_it(server, origin, answered):
    opened = status(server[0], "GET", SOCKET, Origin=origin, **UPGRADE)
    closed = status(server[0], "POST", "/_solara/api/close/none?session_id=none", Origin=origin)
    assert (opened, closed) == ((101, 200) if answered else (403, 403))


@pytest.mark.skipif(os.name != "posix", reason="it makes links and sends signals")
@pytest.mark.parametrize(
    "site",
    ["", pytest.param("lib/python3/site-packages", marks=pytest.mark.slow)],
    ids=["target", "prefix"],
)
def test_it_is_served_from_an_odd_folder_and_stops_on_ctrl_c(browser, tmp_path, site):
    root, installed = tmp_path / "Smith, J; é 100% [1] #2", solara_assets().parents[2]
    for package in ("solara-assets", *WIDGET_PACKAGES):
        record = root / site / f"{package.replace('-', '_')}-1.dist-info"
        record.mkdir(parents=True)
        (record / "METADATA").write_text(distribution(package).read_text("METADATA"), "utf-8")
    (cdn := root / "share/solara/cdn").parent.mkdir(parents=True)
    subprocess.run(["cp", "-R", solara_assets(), cdn], check=True)
    (cdn / "here.txt").touch()
    for folder in ("share/jupyter", "etc"):
        (root / folder).symlink_to(installed / folder)
    path = os.pathsep.join([str(root / site), *filter(None, [os.environ.get("PYTHONPATH")])])

    with (
        serving(env=os.environ | {"PYTHONPATH": path}, stderr=subprocess.PIPE) as (url, process),
        browser.new_page() as page,
    ):
        assert status(url, "GET", "/static/assets/here.txt") == 200
        page.goto(url.replace("127.0.0.1", "localhost"))
        page.wait_for_selector(PICTURE)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=30)[1] == b"shepherdabm: interrupted\n"
        assert process.returncode == 130


def test_missing_assets_are_named(command, monkeypatch):
    assert solara_assets().is_dir()
    monkeypatch.setattr(Path, "is_dir", lambda path: False)
    code, _, errors = command("app", "--no-open")
    assert code == 1 and "reinstall solara-assets" in errors


def test_a_port_in_use_is_refused(command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        code, _, errors = command("app", "--port", taken.getsockname()[1])
    assert code == 2 and "is in use" in errors
