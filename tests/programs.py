"""Running real programs, such as redis-server, beside the tests."""

import contextlib
import os
import shutil
import socket
import subprocess
import time

import pytest


def free_port():
    """A closed port. It is left in TIME_WAIT, so that a server can ask for it but no other test is handed it."""
    with socket.create_server(("127.0.0.1", 0)) as server, socket.create_connection(server.getsockname()):
        server.accept()[0].close()
        return server.getsockname()[1]


def need(program):
    """Skip where the program is absent, but never in CI."""
    if not shutil.which(program):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")


def wait_until(condition, seconds=60):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end, "the condition never came true"
        time.sleep(0.02)


def _listens(port):
    with socket.socket() as sock:
        return sock.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def running(command, port, **options):
    """Run a server until the block ends, entering it once the port is open."""
    need(command[0])
    process = subprocess.Popen(list(map(str, command)), **{"stdout": subprocess.DEVNULL, **options})
    try:
        wait_until(lambda: process.poll() is not None or _listens(port))
        assert process.poll() is None, f"{command[0]} ended at once"
        yield process
    finally:
        process.kill()
        process.wait()
