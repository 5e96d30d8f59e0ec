"""On a phone, a finger that is scrolling the page does nothing else."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import PHONE

HANDLE = "#curves-x-handles .centre >> nth=0"


@pytest.fixture
def phone(new_tab):
    return new_tab(viewport=PHONE, has_touch=True, is_mobile=True)


def swipe(tab, selector, *moves):
    """From the middle of an element, by each (across, down) in turn. Gives the scroll."""
    tab(selector).evaluate("element => element.scrollIntoView({ block: 'center' })")
    box, top = tab(selector).bounding_box(), tab.page.evaluate("scrollY")
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    screen = tab.page.context.new_cdp_session(tab.page)

    def touch(kind, *points):
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    touch("touchStart", {"x": x, "y": y})
    for across, down in moves:
        # Slowly at first, as a real finger does: these moves reach the page before any scrolling.
        for share in (0.03, 0.04, 0.05, 0.18, 0.7):
            x, y = x + share * across, y + share * down
            touch("touchMove", {"x": x, "y": y})
    tab.page.wait_for_timeout(150)  # a finger that has come to rest flings nothing
    touch("touchEnd")
    return tab.page.evaluate("scrollY") - top


def requests_of(tab):
    sent = []
    tab.page.on("websocket", lambda line: line.on("framesent", lambda text: sent.append(text)))
    return sent


def test_a_vertical_swipe_on_any_chart_only_scrolls(phone):
    sent = requests_of(phone)
    phone.visit(steps_per_frame=100).train()
    phone("#sizes").scroll_into_view_if_needed()
    expect(phone(".size-point").first).to_be_attached()
    sent.clear()
    charts = ["#target", "#surface", HANDLE, "#switches", "#loss", "#fit", ".size-point >> nth=0"]
    for chart in charts:
        assert swipe(phone, chart, (12, -90)) > 30, chart
    asked = [text.split('"')[1] for text in sent if text.startswith("42")]
    assert set(asked) <= {"sizes"}
    expect(phone.status).to_have_text("Finished")


def test_a_tap_or_a_sideways_drag_still_acts(phone):
    phone.visit(steps_per_frame=100).train()
    assert swipe(phone, "#loss", (-60, 5)) == 0
    phone.press("Back to the present")
    phone("#surface").tap()
    expect(phone("#explanation")).to_be_visible()

    centre = phone(HANDLE).get_attribute("aria-valuenow")
    assert swipe(phone, HANDLE, (40, 5)) == 0
    expect(phone(HANDLE)).not_to_have_attribute("aria-valuenow", centre)


def test_a_stroke_that_sets_off_sideways_may_then_go_anywhere(phone):
    sent = requests_of(phone)
    phone.visit(dataset="draw")
    assert swipe(phone, "#target", (5, -70)) > 30
    assert not [text for text in sent if '["paint"' in text]
    assert swipe(phone, "#target", (30, 0), (0, -50)) == 0
    phone.until(lambda: len([text for text in sent if '["paint"' in text]) >= 3)
