"""What a run went through, in bounded memory: losses for the chart, and states for replay."""

from collections import deque
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from fuzzyweb.web.state.model_state import ModelState

MOST_LOSSES = 2048
MOST_STATES = 256
MOST_PHASES = 64

Item = TypeVar("Item")


@dataclass
class Thinned(Generic[Item]):
    """Evenly spaced items. When it is full, every second one goes and the spacing doubles."""

    capacity: int
    items: list[Item]
    spacing: int = 1

    def add(self, step: int, item: Item, landmark: bool) -> None:
        if landmark or step % self.spacing == 0:
            self.items.append(item)
        if len(self.items) > self.capacity:
            # A new list, so that a reader of the old one can tell that it is out of date.
            self.items = [*self.items[:-1:2], self.items[-1]]
            self.spacing *= 2

    def copy(self) -> "Thinned[Item]":
        return replace(self, items=list(self.items))


class History:
    def __init__(self, first: ModelState) -> None:
        self.latest = self.checkpoint = first
        self.losses = Thinned(MOST_LOSSES, [first.losses])
        # A state holds the terms of every input, so a wide table keeps fewer.
        capacity = max(16, min(MOST_STATES, 4096 // len(first.book.inputs)))
        self.states = Thinned(capacity, [first])
        self.phases = deque([(first.step, first.phase)], maxlen=MOST_PHASES)
        self.pruned_at: dict[int, int] = {}

    def continued_by(self, first: ModelState) -> "History":
        """A copy for a run that goes on from this one. Undo may come back to the original."""
        history = History(first)
        history.losses, history.states = self.losses.copy(), self.states.copy()
        history.phases, history.pruned_at = self.phases.copy(), dict(self.pruned_at)
        return history

    def until(self, step: int) -> "History":
        """A copy without what came after this step."""
        states = [state for state in self.states.items if state.step <= step]
        history = self.continued_by(states[-1])
        history.states.items = states
        history.losses.items = [losses for losses in self.losses.items if losses[0] <= step]
        history.phases = deque((each for each in self.phases if each[0] <= step), MOST_PHASES)
        history.pruned_at = {number: at for number, at in self.pruned_at.items() if at <= step}
        return history

    def add(self, state: ModelState) -> None:
        new_phase = state.phase != self.phases[-1][1]
        if new_phase:
            self.phases.append((state.step, state.phase))
        for id in set(self.latest.numbers) - set(state.numbers):
            self.pruned_at[id] = state.step
        for id in state.numbers:
            self.pruned_at.pop(id, None)
        self.losses.add(state.step, state.losses, new_phase)
        self.states.add(state.step, state, new_phase)
        self.latest = state
        if state.is_checkpoint:
            self.checkpoint = state

    def nearest(self, step: int) -> ModelState:
        return min([self.latest, *self.states.items], key=lambda state: abs(state.step - step))
