from fuzzyweb.settings import Settings
from fuzzyweb.web.frames.plan import CROWD, Planner
from fuzzyweb.web.sources.catalogue import Catalogue
from fuzzyweb.web.state.tab import Tab
from fuzzyweb.web.state.workspace import Workspace


def test_in_a_crowd_only_a_moving_draft_lags_behind_its_surface():
    tab = Tab(Workspace.fresh(Catalogue().find("xor"), Settings()), speed=1)
    planner = Planner(tab, lambda: None)

    def shown(section, n_training, mode="training"):
        tab.mode = mode
        return planner.plan(n_training)[section].build()

    for _ in range(4):
        tab.step()
    book, surface = shown("book", CROWD + 1), shown("surface", CROWD + 1)
    tab.step()
    assert shown("book", CROWD + 1) == book != shown("book", 1)
    assert (shown("surface", CROWD + 1)["cells"] != surface["cells"]).any()
    assert shown("surface", CROWD + 1)["width"] < shown("surface", 1)["width"]
    for section in ("book", "status"):
        assert shown(section, CROWD + 1, "paused") == shown(section, 0, "paused")
