"""The way back: earlier workspaces, each under the name of the action that replaced it."""

from dataclasses import dataclass, replace

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.web.state.workspace import Workspace

MOST_STEPS = 200
MOST_REPLAYS = 4
"""A run's history is large, so only this many earlier runs keep theirs."""


@dataclass(frozen=True)
class UndoStep:
    action: str
    workspace: Workspace


class Undo:
    def __init__(self) -> None:
        self.past: list[UndoStep] = []
        self.future: list[UndoStep] = []

    @property
    def workspaces(self) -> list[Workspace]:
        return [step.workspace for step in (*self.past, *self.future)]

    def remember(self, action: str, workspace: Workspace) -> None:
        self.future.clear()
        self.past = [*self.past, UndoStep(action, workspace)][-MOST_STEPS:]
        runs = dict.fromkeys(w.run for w in reversed(self.workspaces) if w.run)
        old = set(list(runs)[MOST_REPLAYS:])
        self.past = [
            UndoStep(step.action, step.workspace.shelved()) if step.workspace.run in old else step
            for step in self.past
        ]

    def back(self, present: Workspace) -> Workspace:
        return _move(self.past, self.future, present, "undo")

    def forward(self, present: Workspace) -> Workspace:
        return _move(self.future, self.past, present, "redo")

    def last_on(self, key: str) -> Workspace | None:
        """The workspace in which that data set was last left."""
        earlier = (step.workspace for step in reversed(self.past))
        return next((workspace for workspace in earlier if workspace.dataset.key == key), None)

    def release_tables(self, present: Workspace) -> None:
        """Let go of tables other than the present one. Their books stay, without the rows."""

        def released(step: UndoStep) -> UndoStep | None:
            old = step.workspace
            if old.dataset.key != "table" or old.dataset is present.dataset:
                return step
            if not old.result:
                return None
            return replace(step, workspace=Workspace.of_book(old.result.book, old.settings))

        for steps in (self.past, self.future):
            steps[:] = filter(None, map(released, steps))


def _move(
    source: list[UndoStep], destination: list[UndoStep], present: Workspace, verb: str
) -> Workspace:
    if not source:
        raise FuzzywebError(f"There is nothing to {verb}.")
    step = source.pop()
    destination.append(UndoStep(step.action, present))
    return step.workspace
