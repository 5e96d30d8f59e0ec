"""A connection's requests take turns in the order sent, while the next few are already read.

So a slow request holds up neither pings nor the news that it is no longer wanted.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from socketio import Server

from fuzzyweb.web import green

MOST_UNREAD_PACKETS = 100
MOST_WAITING = 16


@dataclass
class _Queue:
    turn: Any = field(default_factory=green.Semaphore)
    length: int = 0


class Turns:
    def __init__(self, server: Server) -> None:
        self._server, self._dispatch = server, server.eio.handlers["message"]
        self._queues: dict[str, _Queue] = {}
        server.eio.on("message", self._receive)

    @contextmanager
    def of(self, sid: str) -> Iterator[None]:
        queue = self._queues.setdefault(sid, _Queue())
        queue.length += 1
        try:
            with queue.turn:
                yield
        finally:
            queue.length -= 1
            if not queue.length:
                del self._queues[sid]

    def _receive(self, socket_id: str, message: Any) -> None:
        """Others get a turn between a client's packets. One that reads no replies has to wait."""
        with suppress(ValueError, TypeError, LookupError):  # no page sends such a packet
            self._dispatch(socket_id, message)
        green.sleep(0)
        socket = self._server.eio.sockets.get(socket_id)
        sid = self._server.manager.sid_from_eio_sid(socket_id, "/")
        while socket and not socket.closed and self._is_behind(sid, socket):
            green.sleep(0.02)

    def _is_behind(self, sid: str, socket: Any) -> bool:
        waiting = self._queues[sid].length if sid in self._queues else 0
        return bool(waiting > MOST_WAITING or socket.queue.qsize() > MOST_UNREAD_PACKETS)
