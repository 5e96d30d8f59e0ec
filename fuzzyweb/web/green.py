"""The one module that imports eventlet, so that another scheduler could take its place.

Nothing is monkey-patched: a greenlet gives way only in the calls offered here, and on sockets.
"""

import ctypes
import io
import platform
import socket
import sys
import warnings
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # eventlet announces its retirement when imported
    import eventlet
    from eventlet import hubs, tpool, wsgi
    from eventlet.hubs import selects

Result = TypeVar("Result")

Semaphore = eventlet.Semaphore
sleep: Callable[[float], None] = eventlet.sleep
spawn: Callable[[Callable[[], None]], object] = eventlet.spawn_n

_SILENT_REQUEST_SECONDS = 60
_KEEP_ALIVE_SECONDS = 5
_OPEN_FILES = 4096
_CONNECTIONS = 1024
_M_ARENA_MAX = -8

# Windows waits with select(), which takes 512 sockets. One that is both read and written counts
# twice. Ctrl-C does not interrupt it, so it must never be left to wait for long.
_CONNECTIONS_WITH_SELECT = 250
_LONGEST_SELECT_SECONDS = 0.2

_turn = Semaphore()
_turn_in_thread = Semaphore(2)
_light_background, _heavy_background = Semaphore(), Semaphore(2)
_spare_time = Semaphore()


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def offload(job: Callable[[], Result]) -> Result:
    """Run a long job in a thread, while other greenlets go on."""

    def on_one_core() -> Result:
        _thread_pools().limit(limits=1)  # OpenMP keeps this limit for each thread apart
        return job()

    return tpool.execute(on_one_core)


def in_background(job: Callable[[], Result], heavy: bool) -> Result:
    """Offload a job that no request waits for. Few run at once, as they slow every tab.

    Light jobs have a queue of their own, so that nobody's large table holds them up.
    """
    with _heavy_background if heavy else _light_background:
        return offload(job)


def in_spare_time(job: Callable[[], Result]) -> Result:
    """Offload a slice of long work. All such work takes turns in one thread, in its own queue."""
    with _spare_time:
        return offload(job)


def compute(job: Callable[[], Result], heavy: bool) -> Result:
    """Answer a request: at once if the job is light."""
    return offload(job) if heavy else job()


def work(job: Callable[[], Result], heavy: bool) -> Result:
    """Do a slice of training. Slices take turns, and sockets are read between any two."""
    if heavy:
        with _turn_in_thread:
            return offload(job)
    with _turn:
        result = job()
        sleep(0)
    return result


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # With SO_REUSEPORT a second server would share the port in silence.
    listener: socket.socket = eventlet.listen((host, port), family, backlog=256, reuse_port=False)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def most_connections() -> int:
    """Further connections wait until one of these closes."""
    return _CONNECTIONS_WITH_SELECT if _uses_select() else _CONNECTIONS


def run_server(listener: socket.socket, app: Any) -> None:
    _thread_pools().limit(limits=1)
    # NumPy lets go of the interpreter lock in most calls. While a thread is at work, the greenlets
    # would wait Python's default of 5 ms to get it back after each.
    sys.setswitchinterval(0.0002)
    _allow_open_files()
    if _uses_select():
        spawn(_keep_waking)

    def quietly(environ: dict[str, Any], start_response: Any) -> Any:
        # If a page leaves while it connects, its socket is closed twice, which eventlet would log.
        if environ["PATH_INFO"].startswith("/socket.io/"):
            environ["wsgi.errors"] = io.StringIO()
        return app(environ, start_response)

    wsgi.server(
        listener,
        quietly,
        max_size=most_connections(),
        log_output=False,
        debug=False,
        socket_timeout=_SILENT_REQUEST_SECONDS,
        keepalive=_KEEP_ALIVE_SECONDS,
    )


def _uses_select() -> bool:
    return isinstance(hubs.get_hub(), selects.Hub)


def _keep_waking() -> None:
    while True:
        sleep(_LONGEST_SELECT_SECONDS)


def share_one_heap() -> None:
    """glibc keeps a heap for each thread, and slices of a run would grow every one in turn.

    Heaps that exist stay in use, so this must come before any thread starts.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _allow_open_files() -> None:
    """eventlet ends when it has no file left for a connection, and macOS allows only 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
