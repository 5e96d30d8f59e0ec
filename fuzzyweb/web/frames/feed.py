"""Frames for one connection. A client that stops reading is sent nothing more."""

from collections.abc import Callable
from typing import Any, TypeAlias

from fuzzyweb.web import green
from fuzzyweb.web.failures import explained
from fuzzyweb.web.frames import status
from fuzzyweb.web.frames.plan import Planner
from fuzzyweb.web.frames.recipes import Recipe
from fuzzyweb.web.pacing import Loop
from fuzzyweb.web.state.tab import Tab

MOST_UNACKNOWLEDGED = 2
_NO_LOSSES: list[tuple[int, float, float]] = []

Send: TypeAlias = Callable[[dict[str, Any], Callable[..., None]], None]


class Feed:
    """Skipped frames lose nothing, since each frame has all that changed since the last one."""

    def __init__(self, tab: Tab, send: Send, count_training: Callable[[], int]) -> None:
        self.tab, self._send, self._count_training = tab, send, count_training
        self._open, self._behind = True, False
        self._unacknowledged = 0
        self._sent: dict[str, Recipe] = {}
        self._sent_losses: tuple[object, int] = (None, 0)
        self._sent_marks: object = None
        self._planner = Planner(tab, self._wake)
        self._loop = Loop(self._owes_frame, self._send_frame)
        tab.on_change = self._wake
        tab.wake()

    def close(self) -> None:
        self._open = False
        self._planner.stop()
        self.tab.on_change = None

    def _wake(self) -> None:
        self._behind = True
        self._loop.wake()

    def _owes_frame(self) -> bool:
        return self._open and self._behind and self._unacknowledged < MOST_UNACKNOWLEDGED

    def _acknowledged(self, *_: object) -> None:
        self._unacknowledged -= 1
        self._loop.wake()

    def _send_frame(self) -> None:
        self._behind = False
        workspace, plan = self.tab.workspace, self._planner.plan(self._count_training())
        changed = {name: recipe for name, recipe in plan.items() if recipe != self._sent.get(name)}
        history = self._history_news()
        self._sent = plan
        frame, errors = green.compute(lambda: _built(changed), workspace.heavy)
        if errors:
            self.tab.fail(workspace.run, explained(errors[0]))
            self._behind = self.tab.workspace is not workspace
        if self._open and (frame or history):
            self._unacknowledged += 1
            self._send(frame | history, self._acknowledged)

    def _history_news(self) -> dict[str, Any]:
        run = self.tab.workspace.run
        losses = run.history.losses.items if run else _NO_LOSSES
        marks = status.marks(run.history) if run else None
        (sent_losses, sent_count), sent_marks = self._sent_losses, self._sent_marks
        self._sent_losses, self._sent_marks = (losses, len(losses)), marks
        start = sent_count if losses is sent_losses else 0
        if losses is sent_losses and start == len(losses) and marks == sent_marks:
            return {}
        if not marks:
            return {"history": None}
        # Not as an array, which would be a message of its own in every frame.
        return {"history": {"start": start, "points": losses[start:], **marks}}


def _built(recipes: dict[str, Recipe]) -> tuple[dict[str, Any], list[Exception]]:
    """A section that fails is null, so that the rest can still say what happened."""
    frame, errors = dict.fromkeys(recipes), []
    for name, recipe in recipes.items():
        try:
            frame[name] = recipe.build()
        except Exception as error:
            errors.append(error)
    return frame, errors
