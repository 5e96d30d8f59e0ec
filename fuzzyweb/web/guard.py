"""The outermost layer. It refuses foreign hosts, foreign origins and too many sockets.

Flask's own check of hosts never sees the requests that Socket.IO answers.
"""

import json
import re
from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")

_HEADERS = [
    (
        "Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; "
        "img-src 'self' data: blob:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("Cross-Origin-Opener-Policy", "same-origin"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("Referrer-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
]


def host_name(host: str) -> str:
    """The name in a Host header or an option, without its port or brackets."""
    with_port = re.fullmatch(r"\[(.+)\](?::\d+)?|([^:]+):\d+", host)
    return (with_port[1] or with_port[2] if with_port else host).lower()


class Guard:
    def __init__(
        self, app: WSGIApplication, allowed_hosts: Iterable[str], most_sockets: int
    ) -> None:
        self._app = app
        self._names = {host_name(host) for host in (*LOOPBACK_NAMES, *allowed_hosts)}
        self._free_sockets = most_sockets

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        def start_secured(status: str, headers: list[tuple[str, str]], *rest: Any) -> Any:
            return start_response(status, [*headers, *_HEADERS], *rest)

        def refuse(status: str, reason: str) -> list[bytes]:
            start_secured(status, [("Content-Type", "application/json")])
            return [json.dumps({"error": reason}).encode()]

        if refusal := self._refusal(environ):
            return refuse("403 Forbidden", refusal)
        is_socket = environ["PATH_INFO"].startswith("/socket.io")
        if is_socket and not self._free_sockets:
            return refuse("503 Service Unavailable", "Sorry, this server is full.")
        # Compressing frames costs more time than it saves, and inflated messages have no limit.
        environ.pop("HTTP_SEC_WEBSOCKET_EXTENSIONS", None)
        self._free_sockets -= is_socket
        try:
            return self._app(environ, start_secured)  # a socket's call lasts until it closes
        finally:
            self._free_sockets += is_socket

    def _refusal(self, environ: WSGIEnvironment) -> str | None:
        host = environ.get("HTTP_HOST", "").lower()
        if host_name(host) not in self._names:
            return "This server does not answer to that name. Start it with --allow-host NAME."
        origin = environ.get("HTTP_ORIGIN")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return "Requests from other sites are refused."
        return None
