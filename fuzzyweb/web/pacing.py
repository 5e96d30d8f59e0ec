"""Loops that exist only while there is work, so that an idle server has nothing running."""

import time
from collections.abc import Callable

from fuzzyweb.web import green

FRAME_SECONDS = 1 / 60


class Loop:
    """Calls `turn` in a greenlet, at most once each `period`, for as long as `wanted` holds."""

    def __init__(
        self, wanted: Callable[[], bool], turn: Callable[[], None], period: float = FRAME_SECONDS
    ) -> None:
        self._wanted, self._turn, self._period = wanted, turn, period
        self._running = False
        self._due = 0.0

    def wake(self) -> None:
        if not self._running and self._wanted():
            self._running = True
            green.spawn(self._run)

    def _run(self) -> None:
        try:
            while self._wanted():
                green.sleep(max(0, self._due - time.monotonic()))
                # Counting from the last due time keeps timers' lateness from adding up.
                self._due = max(self._due + self._period, time.monotonic())
                if self._wanted():
                    self._turn()
        finally:
            self._running = False
