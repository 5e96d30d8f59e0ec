"""The way back: earlier desks, each under the name of the action that replaced it."""

from dataclasses import dataclass, replace

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.web.state.desk import Desk

MOST_STEPS = 200
MOST_RUNS = 4
"""Runs are large. From older ones only edits and paintings are kept, without the history."""


@dataclass(frozen=True)
class Step:
    action: str
    desk: Desk


class Undo:
    def __init__(self) -> None:
        self.past: list[Step] = []
        self.future: list[Step] = []

    @property
    def desks(self) -> list[Desk]:
        return [step.desk for step in (*self.past, *self.future)]

    def remember(self, action: str, desk: Desk) -> None:
        self.future.clear()
        self.past.append(Step(action, desk))
        runs = list(dict.fromkeys(step.desk.run for step in reversed(self.past) if step.desk.run))
        old = set(runs[MOST_RUNS:])
        self.past = [
            replace(step, desk=step.desk.without_run()) if step.desk.run in old else step
            for step in self.past[-MOST_STEPS:]
            if step.desk.has_handiwork or step.desk.run not in old
        ]

    def back(self, present: Desk) -> Desk:
        return _move(self.past, self.future, present, "undo")

    def forward(self, present: Desk) -> Desk:
        return _move(self.future, self.past, present, "redo")

    def release_tables(self, present: Desk) -> None:
        """Let go of tables other than the present one. Edited books stay, without their rows."""

        def holds_other(step: Step) -> bool:
            return step.desk.dataset.key == "table" and step.desk.dataset is not present.dataset

        for steps in (self.past, self.future):
            steps[:] = [
                replace(step, desk=Desk.of_book(step.desk.present.sheet, step.desk.settings))
                if holds_other(step)
                else step
                for step in steps
                if step.desk.steered or not holds_other(step)
            ]


def _move(source: list[Step], destination: list[Step], present: Desk, verb: str) -> Desk:
    if not source:
        raise FuzzywebError(f"There is nothing to {verb}.")
    step = source.pop()
    destination.append(Step(step.action, present))
    return step.desk
