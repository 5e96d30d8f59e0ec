"""Start the server, say where it is, and stop it on a signal."""

import errno
import gc
import os
import signal
import socket
import sys
import threading
import webbrowser
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.web import green
from fuzzyweb.web.application import create_app
from fuzzyweb.web.limits import LIMITS, Limits

DEFAULT_PORT = 5000

_EVERY_INTERFACE = ("", "0.0.0.0", "::")
_NEARBY_PORTS = 20
_TAKEN = (errno.EADDRINUSE, errno.EACCES)  # Windows denies access to a port that it has reserved


def serve(
    file: Path | str | None = None,
    host: str = "127.0.0.1",
    port: int | None = None,
    open_browser: bool = True,
    allowed_hosts: Sequence[str] = (),
    limits: Limits = LIMITS,
) -> None:
    """Serve until Ctrl-C or SIGTERM. Port 0 is any free port, and None the default or one near."""
    green.share_one_heap()
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, _exit)
    # Half of the connections stay free for HTTP.
    limits = replace(limits, sockets=min(limits.sockets, green.most_connections() // 2))
    with _listen(host, port) as listener:
        name = "localhost" if host in _EVERY_INTERFACE else host
        app = create_app(Path(file) if file else None, [name, *allowed_hosts], limits)
        address = f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}/"
        print(f"fuzzyweb is at {address} (Ctrl-C stops it)", flush=True)
        if open_browser:
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        # Every tab waits for a collection, so they are kept rare, and skip the libraries.
        gc.freeze()
        gc.set_threshold(20_000)
        green.run_server(listener, app)


def _listen(host: str, port: int | None) -> socket.socket:
    try:
        return _listen_near_default(host) if port is None else green.listen(host, port)
    except (OSError, OverflowError) as error:
        port = DEFAULT_PORT if port is None else port
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise FuzzywebError(f"Port {port} is in use. Choose another with --port.") from None
        raise FuzzywebError(f"Cannot listen on {host}, port {port}: {error}") from None


def _listen_near_default(host: str) -> socket.socket:
    """Ports are tried in order, since a browser keeps recent books for each port apart."""
    for port in range(DEFAULT_PORT, DEFAULT_PORT + _NEARBY_PORTS):
        try:
            listener = green.listen(host, port)
            break
        except OSError as error:
            if error.errno not in _TAKEN:
                raise
    else:
        listener = green.listen(host, 0)
    if (port := listener.getsockname()[1]) != DEFAULT_PORT:
        print(f"Port {DEFAULT_PORT} is in use, so fuzzyweb took port {port}.", file=sys.stderr)
    return listener


def _exit(*_: object) -> None:
    """The server holds no files, and an ordinary exit would wait for threads that are mid-fit."""
    os._exit(0)
