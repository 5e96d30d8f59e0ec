"""The way back: earlier workspaces, each under the name of the action that replaced it."""

from dataclasses import dataclass, replace

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.web.state.workspace import Workspace

MOST_STEPS = 200
MOST_RUNS = 4
"""Runs are large. From older ones only edits and paintings are kept, without the history."""


@dataclass(frozen=True)
class Step:
    action: str
    workspace: Workspace


class Undo:
    def __init__(self) -> None:
        self.past: list[Step] = []
        self.future: list[Step] = []

    @property
    def workspaces(self) -> list[Workspace]:
        return [step.workspace for step in (*self.past, *self.future)]

    def remember(self, action: str, workspace: Workspace) -> None:
        self.future.clear()
        self.past.append(Step(action, workspace))
        runs = list(
            dict.fromkeys(step.workspace.run for step in reversed(self.past) if step.workspace.run)
        )
        old = set(runs[MOST_RUNS:])
        self.past = [
            replace(step, workspace=step.workspace.without_run())
            if step.workspace.run in old
            else step
            for step in self.past[-MOST_STEPS:]
            if step.workspace.has_handiwork or step.workspace.run not in old
        ]

    def back(self, present: Workspace) -> Workspace:
        return _move(self.past, self.future, present, "undo")

    def forward(self, present: Workspace) -> Workspace:
        return _move(self.future, self.past, present, "redo")

    def release_tables(self, present: Workspace) -> None:
        """Let go of tables other than the present one. Edited books stay, without their rows."""

        def holds_other(step: Step) -> bool:
            return (
                step.workspace.dataset.key == "table"
                and step.workspace.dataset is not present.dataset
            )

        for steps in (self.past, self.future):
            steps[:] = [
                replace(
                    step,
                    workspace=Workspace.of_book(
                        step.workspace.present.book, step.workspace.settings
                    ),
                )
                if holds_other(step)
                else step
                for step in steps
                if step.workspace.steered or not holds_other(step)
            ]


def _move(source: list[Step], destination: list[Step], present: Workspace, verb: str) -> Workspace:
    if not source:
        raise FuzzywebError(f"There is nothing to {verb}.")
    step = source.pop()
    destination.append(Step(step.action, present))
    return step.workspace
