from fuzzyweb.settings import Settings
from fuzzyweb.web.frames.plan import CROWD, FRAMES_A_DRAFT, FRAMES_A_WORDING, Planner
from fuzzyweb.web.sources.catalogue import Catalogue
from fuzzyweb.web.state.tab import Tab
from fuzzyweb.web.state.workspace import Workspace


def test_only_a_moving_draft_lags_behind_its_surface():
    tab = Tab(Workspace.fresh(Catalogue().find("xor"), Settings()), speed=1)
    planner = Planner(tab, lambda: None)

    def shown(section, n_training, mode="training"):
        tab.mode = mode
        return planner.plan(n_training)[section].build()

    for _ in range(4):
        tab.step()
    book, surface = shown("book", 1), shown("surface", CROWD + 1)
    tab.step()
    books = [shown("book", CROWD + 1) for _ in range(FRAMES_A_WORDING)]
    assert books[0] == book != books[-1] == shown("book", 1)
    assert (shown("surface", CROWD + 1)["cells"] != surface["cells"]).any()
    assert shown("surface", CROWD + 1)["width"] < shown("surface", 1)["width"]
    tab.step()
    alone = [shown("book", 1) for _ in range(FRAMES_A_DRAFT)]
    assert alone[-1]["terms"] != books[-1]["terms"]
    for section in ("book", "status"):
        assert shown(section, CROWD + 1, "paused") == shown(section, 0, "paused")


def test_the_surface_of_a_commit_is_drawn_again_only_when_a_change_is_kept():
    tab = Tab(Workspace.fresh(Catalogue().find("xor"), Settings(form="cases")), speed=1)
    planner, redrawn, changed = Planner(tab, lambda: None), [], []
    while tab.shown.phase != "commit":
        tab.step()
    while tab.shown.phase == "commit":
        tab.mode = "training"
        before, surface = tab.shown, planner.plan(1)["surface"]
        tab.step()
        tab.mode = "training"
        redrawn.append(planner.plan(1)["surface"] != surface)
        changed.append(tab.shown.loss != before.loss or tab.shown.phase != "commit")
    assert redrawn == changed
    assert set(changed) == {False, True}
