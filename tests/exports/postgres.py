"""A throwaway PostgreSQL server, which listens only on a socket in a folder of its own."""

import atexit
import functools
import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psycopg

_PATIENCE = 60


def _programs():
    """Debian keeps them off the PATH."""
    found = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), shutil.which("initdb")]
    assert found[0], "PostgreSQL is not installed. `make test-postgres` installs it."
    return Path(found[0]).parent


@functools.cache
def connection():
    folder, programs = tempfile.mkdtemp(), _programs()
    atexit.register(shutil.rmtree, folder)
    how = {"cwd": folder}
    if os.geteuid() == 0:  # it refuses to run as root
        shutil.chown(folder, "nobody")
        how["user"] = "nobody"
    options = ["--username=test", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8", "-N"]
    subprocess.run([programs / "initdb", "data", *options], check=True, capture_output=True, **how)
    command = [programs / "postgres", "-D", "data", "-F", "-h", "", "-k", folder, "-p", "5432"]
    server = subprocess.Popen([*command, "--jit=off"], stderr=subprocess.DEVNULL, **how)
    atexit.register(lambda: (server.send_signal(signal.SIGINT), server.wait()))
    deadline = time.monotonic() + _PATIENCE
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(psycopg.OperationalError):
            return psycopg.connect(host=folder, port=5432, user="test", dbname="postgres")
        time.sleep(0.1)
    raise AssertionError("PostgreSQL did not start.")
