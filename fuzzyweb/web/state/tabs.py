"""Every tab on the server, found by its token, within the limits on their number and memory."""

import gc
import secrets
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.web.limits import MB, Limits
from fuzzyweb.web.sources.dataset import Dataset
from fuzzyweb.web.sources.uploads import Upload
from fuzzyweb.web.state.tab import Tab

_LARGE_TABLE_BYTES = 50 * MB
_TABS_PER_COLLECTION = 20


class ServerFullError(FuzzywebError):
    pass


class Tabs:
    """No timer runs: abandoned tabs go when others come or leave, or need the room."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._tabs: dict[str, Tab] = {}
        self._absent_since: dict[str, float] = {}
        self._reserved_bytes = self._n_forgotten = 0

    def find(self, token: str | None) -> Tab | None:
        return self._tabs.get(token or "")

    def require_seat(self) -> None:
        if len(self._tabs) - len(self._absent_since) >= self.limits.open_tabs:
            raise ServerFullError(
                f"Sorry, this server is full: it takes {self.limits.open_tabs} runs at a time. "
                "Please try again when someone has left."
            )

    def add(self, tab: Tab) -> str:
        self.require_seat()
        self._forget_abandoned()
        token = secrets.token_urlsafe(32)
        self._tabs[token] = tab
        return token

    def returned(self, token: str) -> None:
        """A tab that comes back is let in even when the server is full."""
        self._absent_since.pop(token, None)

    def left(self, token: str) -> None:
        self._absent_since[token] = time.time()
        self._forget_abandoned()

    @contextmanager
    def room_for(self, n_bytes: int, tab: Tab) -> Iterator[None]:
        """Hold memory for a table that is on its way to `tab`.

        Long-absent tabs give way first, then `tab`'s earlier tables, and neither does so in vain.
        """
        room = self.limits.all_tables_bytes - self._reserved_bytes - n_bytes
        waited = time.time() - self.limits.absent_table_seconds
        stale = [token for token, since in self._absent_since.items() if since <= waited]
        others = [
            held for token, held in self._tabs.items() if token not in stale and held is not tab
        ]
        if _bytes_of(_tables(others) | _tables([tab], with_undo=False)) > room:
            raise ServerFullError(
                "The server has no room for this table now: all tabs' tables together may hold "
                f"{self.limits.all_tables_bytes / MB:,.0f} MB."
            )
        for token in stale:
            if _tables([self._tabs[token]]) and self._held_bytes > room:
                self._forget(token)
        if self._held_bytes > room:
            tab.undo.release_tables(tab.workspace)
        if n_bytes > _LARGE_TABLE_BYTES:
            gc.collect()  # tables that were let go may linger in reference cycles
        self._reserved_bytes += n_bytes
        try:
            yield
        finally:
            self._reserved_bytes -= n_bytes

    @property
    def _held_bytes(self) -> int:
        return _bytes_of(_tables(self._tabs.values()))

    def _forget_abandoned(self) -> None:
        """Tabs with edits or tables are counted apart, so passers-by cannot push them out."""
        expired, kept = time.time() - self.limits.absent_seconds, Counter[bool]()
        for token, since in reversed(list(self._absent_since.items())):
            kind = _has_own_work(self._tabs[token])
            kept[kind] += 1
            if since < expired or kept[kind] > self.limits.absent_tabs:
                self._forget(token)

    def _forget(self, token: str) -> None:
        del self._tabs[token], self._absent_since[token]
        self._n_forgotten += 1
        # A tab is a reference cycle, and Python's own full collections come too seldom to free it.
        if self._n_forgotten % _TABS_PER_COLLECTION == 0:
            gc.collect()


def _has_own_work(tab: Tab) -> bool:
    return any(
        workspace.edited or workspace.dataset.is_users_own
        for workspace in (tab.workspace, *tab.undo.workspaces)
    )


def _tables(tabs: Iterable[Tab], with_undo: bool = True) -> set[Dataset | Upload]:
    """All that these tabs hold of uploaded tables, each thing once."""
    held: set[Dataset | Upload | None] = set()
    for tab in tabs:
        held.add(tab.previewed)
        for workspace in (tab.workspace, *(tab.undo.workspaces if with_undo else ())):
            if workspace.dataset.key == "table":
                held |= {workspace.dataset, workspace.dataset.upload}
    return {table for table in held if table}


def _bytes_of(tables: set[Dataset | Upload]) -> int:
    return sum(table.nbytes for table in tables)
