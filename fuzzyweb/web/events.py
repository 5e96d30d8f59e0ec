"""Socket events: which connection holds which tab, and which request does what to it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from socketio import Server

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.web import green, messages
from fuzzyweb.web.edits import Edit
from fuzzyweb.web.failures import explained
from fuzzyweb.web.frames import questions
from fuzzyweb.web.frames.feed import Feed
from fuzzyweb.web.sources import catalogue
from fuzzyweb.web.sources.catalogue import Catalogue
from fuzzyweb.web.state.explained_row import Explain
from fuzzyweb.web.state.searches import Bounds, Counterfactuals
from fuzzyweb.web.state.tab import Tab
from fuzzyweb.web.state.tabs import ServerFullError, Tabs
from fuzzyweb.web.state.view import ChangeView
from fuzzyweb.web.state.workspace import Workspace
from fuzzyweb.web.turns import Turns
from fuzzyweb.web.wire import UNREADABLE

_BARE_REQUESTS: dict[str, Callable[[Tab], None]] = {
    "train": Tab.train,
    "pause": Tab.pause,
    "step": Tab.step,
    "reset": Tab.reset,
    "undo": Tab.go_back,
    "redo": Tab.go_forward,
    "keep_replayed": Tab.keep_replayed,
    "shrink": Tab.shrink,
    "sizes": Tab.chart_sizes,
}


class Connection(NamedTuple):
    token: str
    page: str | None
    feed: Feed


class Events:
    def __init__(self, server: Server, tabs: Tabs, datasets: Catalogue) -> None:
        self._server, self._tabs, self._datasets = server, tabs, datasets
        self._connections: dict[str, Connection] = {}
        self._requests: dict[str, tuple[Any, Callable[[Tab, Any], Any]]] = {
            "configure": (messages.Configure, self._configure),
            "return": (messages.ReturnTo, _return_to),
            "view": (ChangeView, Tab.change_view),
            "focus": (messages.Focus, Tab.focus),
            "explain": (Explain, Tab.explain),
            "counterfactuals": (Counterfactuals, Tab.seek_counterfactuals),
            "bounds": (Bounds, Tab.seek_bounds),
            "break_down": (messages.BreakDown, Tab.break_down),
            "rows": (questions.Rows, _rows),
            "replay": (messages.Replay, Tab.replay),
            "edit": (Edit, Tab.edit),
            "adopt": (messages.Adopt, Tab.adopt),
            "paint": (messages.Paint, Tab.paint),
        }
        server.on("*", self._reply)
        server.on("disconnect", lambda sid, _reason: self._leave(sid))
        self._turns = Turns(server)

    def _reply(self, event: str, sid: str, *arguments: Any) -> dict[str, Any]:
        try:
            with self._announced(event, sid), self._turns.of(sid):
                return self._handle(event, sid, arguments)
        except ServerFullError as error:
            return {"error": str(error), "busy": True}
        except Exception as error:
            return {"error": explained(error)}

    @contextmanager
    def _announced(self, event: str, sid: str) -> Iterator[None]:
        """A tab hears of a reset at once, so that it can drop the work before it."""
        is_reset = event == "reset" and sid in self._connections
        tabs = [self._connections[sid].feed.tab] if is_reset else []
        for tab in tabs:
            tab.resets_waiting += 1
        try:
            yield
        finally:
            for tab in tabs:
                tab.resets_waiting -= 1

    def _leave(self, sid: str) -> None:
        with self._turns.of(sid):  # what it has sent still counts
            self._release(sid)

    def _handle(self, event: str, sid: str, arguments: tuple[Any, ...]) -> dict[str, Any]:
        if event == UNREADABLE:
            raise FuzzywebError("This request cannot be read.")
        if event == "open":
            return self._open(sid, messages.from_event(arguments, messages.Open))
        if event not in _BARE_REQUESTS and event not in self._requests:
            raise FuzzywebError("There is no such request.")
        if sid not in self._connections:
            raise FuzzywebError("This connection has no run yet. Send open first.")
        tab, reply = self._connections[sid].feed.tab, None
        with tab.lock:
            if event in _BARE_REQUESTS:
                messages.from_event(arguments, messages.Message)
                _BARE_REQUESTS[event](tab)
            else:
                kind, handler = self._requests[event]
                reply = handler(tab, messages.from_event(arguments, kind))
        tab.revision += 1
        tab.wake()
        return {**(reply or {}), "revision": tab.revision}

    def _open(self, sid: str, opening: messages.Open) -> dict[str, Any]:
        if sid in self._connections:
            raise FuzzywebError("This connection already has a run.")
        token, tab = opening.token or "", self._tabs.find(opening.token)
        resumed = tab is not None
        holders = [held for held in self._connections.values() if held.token == token]
        if tab and all(held.page == opening.page for held in holders):
            self._take_over(token)
        else:
            self._tabs.require_seat()
            tab = tab.duplicate() if tab else self._new_tab(opening)
            token = self._tabs.add(tab)

        def send(frame: dict[str, Any], acknowledged: Callable[..., None]) -> None:
            self._server.emit("frame", frame, to=sid, callback=acknowledged)

        feed = Feed(tab, send, self._count_training)
        self._connections[sid] = Connection(token, opening.page, feed)
        if not self._server.manager.is_connected(sid, "/"):
            self._release(sid)  # it left while its first run was being made
        return {"token": token, "resumed": resumed}

    def _new_tab(self, opening: messages.Open) -> Tab:
        dataset = self._datasets.find(opening.dataset)
        settings, speed = catalogue.first_settings(dataset, opening.settings)
        heavy = dataset.is_heavy(settings.max_rules)
        return Tab(green.compute(lambda: Workspace.fresh(dataset, settings), heavy), speed)

    def _take_over(self, token: str) -> None:
        """After a dropped connection, the old one may not have timed out yet."""
        for sid in [sid for sid, held in self._connections.items() if held.token == token]:
            self._connections.pop(sid).feed.close()
        self._tabs.returned(token)

    def _release(self, sid: str) -> None:
        if connection := self._connections.pop(sid, None):
            connection.feed.close()
            self._tabs.left(connection.token)

    def _count_training(self) -> int:
        return sum(held.feed.tab.training for held in self._connections.values())

    def _configure(self, tab: Tab, change: messages.Configure) -> None:
        dataset = None if change.dataset is None else self._datasets.find(change.dataset)
        tab.configure(dataset, change.settings)


def _return_to(tab: Tab, wish: messages.ReturnTo) -> dict[str, Any]:
    return {"found": tab.return_to(wish.dataset)}


def _rows(tab: Tab, asked: questions.Rows) -> dict[str, Any]:
    return green.compute(
        partial(questions.rows, tab.workspace.dataset, tab.shown, asked), tab.workspace.heavy
    )
