"""What a run went through, in bounded memory: losses for the chart, and moments for replay."""

from collections import deque
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from fuzzyweb.web.state.moment import Moment

MOST_LOSSES = 2048
MOST_MOMENTS = 256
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
    def __init__(self, first: Moment) -> None:
        self.latest = self.checkpoint = first
        self.losses = Thinned(MOST_LOSSES, [first.losses])
        # A moment holds the terms of every input, so a wide table keeps fewer.
        capacity = max(16, min(MOST_MOMENTS, 4096 // len(first.book.inputs)))
        self.moments = Thinned(capacity, [first])
        self.phases = deque([(first.step, first.phase)], maxlen=MOST_PHASES)
        self.pruned_at: dict[int, int] = {}

    def continued_by(self, first: Moment) -> "History":
        """A copy for a run that goes on from this one. Undo may come back to the original."""
        history = History(first)
        history.losses, history.moments = self.losses.copy(), self.moments.copy()
        history.phases, history.pruned_at = self.phases.copy(), dict(self.pruned_at)
        return history

    def add(self, moment: Moment) -> None:
        new_phase = moment.phase != self.phases[-1][1]
        if new_phase:
            self.phases.append((moment.step, moment.phase))
        for id in set(self.latest.ids) - set(moment.ids):
            self.pruned_at[id] = moment.step
        for id in moment.ids:
            self.pruned_at.pop(id, None)
        self.losses.add(moment.step, moment.losses, new_phase)
        self.moments.add(moment.step, moment, new_phase)
        self.latest = moment
        if moment.is_checkpoint:
            self.checkpoint = moment

    def nearest(self, step: int) -> Moment:
        return min([self.latest, *self.moments.items], key=lambda moment: abs(moment.step - step))
