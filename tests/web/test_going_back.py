"""Going on from a replayed step rebuilds the run that came to it."""

import numpy as np
import pytest


def shown(tab):
    return tab.status["step"], tab.status["loss"], tab.rules, tab.state["switches"]


@pytest.mark.parametrize("requests", [["keep_replayed", "step"], ["step"]])
def test_step_8_is_followed_by_step_9_and_by_the_same_book(open_tab, requests):
    tab = open_tab("iris").advance_to(4).act("configure", settings={"learning_rate": 0.01})
    ninth = shown(tab.advance_to(9))
    book, losses = tab.finish().state["book"], tab.losses
    tab.act("replay", step=8)
    for request in requests:
        tab.act(request)
    assert (shown(tab), tab.status["state"]) == (ninth, "Paused")
    np.testing.assert_array_equal(tab.losses, losses[:10])
    assert tab.finish().state["book"] == book


def test_a_step_of_any_run_in_the_history_can_be_gone_on_from(open_tab):
    tab = open_tab("iris")
    third = shown(tab.advance_to(3))
    last = tab.finish().status["step"]
    tab.edit("delete", rule=min(tab.numbered))
    later = shown(tab.advance_to(last + 3))
    tab.advance_to(last + 6)
    assert shown(tab.act("replay", step=last + 2).act("step")) == later
    assert tab.losses[:, 0].tolist() == list(range(last + 4))
    assert tab.state["work"]["edited"]
    assert shown(tab.act("replay", step=2).act("step")) == third
    assert tab.state["edits"]["undo_restores_edits"]
    assert shown(tab.act("undo")) == later
