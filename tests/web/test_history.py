from dataclasses import replace

import numpy as np

from fuzzyweb.settings import Settings
from fuzzyweb.web.sources.catalogue import Catalogue
from fuzzyweb.web.state.history import MOST_LOSSES, MOST_STATES, History
from fuzzyweb.web.state.workspace import Workspace


def test_a_long_history_stays_bounded_and_covers_the_whole_run():
    first = Workspace.fresh(Catalogue().find("xor"), Settings()).present
    history, last = History(first), 20_000
    for step in range(1, last + 1):
        history.add(replace(first, step=step))
    assert MOST_LOSSES / 2 <= len(history.losses.items) <= MOST_LOSSES
    assert MOST_STATES / 2 <= len(history.states.items) <= MOST_STATES
    assert [history.nearest(step).step for step in (0, last)] == [0, last]
    assert np.diff([state.step for state in history.states.items]).max() < 3 * last / MOST_STATES
