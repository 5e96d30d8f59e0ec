"""Start the server, say where it is, and stop it on a signal."""

import errno
import gc
import os
import signal
import threading
import webbrowser
from collections.abc import Sequence
from pathlib import Path

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.web import green
from fuzzyweb.web.application import create_app
from fuzzyweb.web.limits import LIMITS, Limits

_EVERY_INTERFACE = ("", "0.0.0.0", "::")


def serve(
    file: Path | str | None = None,
    host: str = "127.0.0.1",
    port: int = 5000,
    open_browser: bool = True,
    allowed_hosts: Sequence[str] = (),
    limits: Limits = LIMITS,
) -> None:
    """Serve until Ctrl-C or SIGTERM. Port 0 takes any free port."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, _exit)
    try:
        listener = green.listen(host, port)
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise FuzzywebError(f"Port {port} is in use. Choose another with --port.") from None
        raise FuzzywebError(f"Cannot listen on {host}, port {port}: {error}") from None
    with listener:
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


def _exit(*_: object) -> None:
    """The server holds no files, and an ordinary exit would wait for threads that are mid-fit."""
    os._exit(0)
