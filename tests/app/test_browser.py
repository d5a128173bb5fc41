"""The app as its users work it, in one Chromium."""

import re
import time

import pandas as pd
import pytest
from playwright.sync_api import expect

from homebody.pipeline.export import export
from homebody.pipeline.review import reviewed
from homebody.study.review.spells import Spell
from tests.reviewing import analysed, do, event, visit
from tests.scripted import near, spans

PATIENCE_MS = 30_000
GREY = "canvas => canvas.getContext('2d').getImageData(canvas.width - 2, canvas.height - 2, 1, 1).data[1]"
# In one step, since another tab's change may redraw the lanes at any moment.
TOP = """selector => {
    const lane = document.querySelector(selector);
    lane.scrollIntoView({block: "nearest"});
    return lane.getBoundingClientRect().y;
}"""

expect.set_options(timeout=PATIENCE_MS)


class Tab:
    def __init__(self, page):
        self.page, self.duration_s = page, visit()[1].scene.duration_s

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def settle(self):
        expect(self.page.locator(".state")).not_to_have_text("Saving…")

    def bars(self, activity, person=1):
        return self.page.locator(f"[data-person='{person}'][data-activity='{activity}'] .bar")

    def x(self, time_s):
        ruler = self.page.locator(".ruler").bounding_box()
        return ruler["x"] + ruler["width"] * time_s / self.duration_s

    def seek(self, time_s):
        self.page.mouse.click(self.x(time_s), self.page.locator(".ruler").bounding_box()["y"] + 10)

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=2)
        self.page.mouse.up()

    def drag_in_lane(self, activity, from_s, to_s):
        y = self.page.evaluate(TOP, f"[data-person='1'][data-activity='{activity}']") + 12
        self.drag((self.x(from_s), y), (self.x(to_s), y))
        self.settle()

    def on_picture(self, x, y):
        box = self.page.locator(".screen").bounding_box()
        return box["x"] + x * box["width"], box["y"] + y * box["height"]

    def panel(self, name):
        self.page.get_by_role("tab", name=name).click()

    def answer(self, label, text):
        self.page.get_by_role("dialog").get_by_label(label).fill(text)
        self.press("Enter")
        expect(self.page.locator("dialog")).to_have_count(0)
        self.settle()


@pytest.fixture
def open_tab(browser, server):
    """Any script error, and anything that the page's policy blocks, fails the test."""
    context, faults = browser.new_context(viewport={"width": 1366, "height": 740}), []
    context.on("weberror", lambda fault: faults.append(fault.error))
    context.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))

    def opened(name="visit"):
        page = context.new_page()
        page.goto(server.address)
        page.get_by_role("link", name=name).click()
        page.wait_for_selector(".bar")
        return Tab(page)

    yield opened
    context.close()
    assert faults == []


def test_the_video_plays_in_step_and_privacy_hides_it(open_tab):
    tab = open_tab()
    page, canvas = tab.page, tab.page.locator("canvas")
    assert "token" not in page.url
    tab.seek(20.5)
    expect(canvas).to_have_attribute("data-frame-s", re.compile(r"^20\.[45]"))
    assert canvas.evaluate(GREY) == pytest.approx(100, abs=3)
    tab.press(" ")
    expect(canvas).to_have_attribute("data-frame-s", re.compile(r"^2[1-9]"))
    tab.press(" ", "+", "+")
    assert 0 < float(page.locator(".playhead").evaluate("line => line.style.getPropertyValue('--x')")) < 1
    expect(page.locator("[data-person='1'][data-activity=sitting] path")).to_have_attribute(
        "d", re.compile("^M")
    )
    tab.press("v")
    expect(canvas).to_have_attribute("data-frame-s", "")


def test_events_are_explained_and_corrected_by_keyboard(open_tab, study):
    tab, sitting = open_tab(), event(study, "sitting")
    tab.bars("sitting").click()
    expect(tab.page.locator(".reasons")).to_contain_text("person 1 is seated")
    tab.seek(15)
    tab.press("s", "r")
    tab.answer("Activity", "ly")
    assert spans(study.events, "lying") == near((15, sitting.end_s))
    tab.press("ArrowRight", "ArrowRight", "[", "ArrowRight", "]")
    tab.settle()
    assert spans(study.events, "lying") == near((17, 18))
    tab.press("Control+z", "Control+z", "Control+z", "Control+z", "Control+Shift+z")
    tab.settle()
    assert spans(study.events, "sitting") == near((sitting.start_s, 15), (15, sitting.end_s))

    tab.bars("walking").first.click()
    tab.press("a", "x", "e", "ArrowRight", "e")
    tab.answer("Activity", "<b>tea</b>")
    assert study.events.query("activity == 'walking' and person == 1")["review"].tolist() == ["accepted"]
    expect(tab.page.locator(".label", has_text="<b>tea</b>")).to_be_visible()
    tab.press("u")
    expect(tab.page.locator(".doubt")).to_be_visible()
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while not (study.events_path.exists() and "tea" in study.events_path.read_text()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    assert len(pd.read_csv(study.events_path)) == len(study.events)


def test_events_are_dragged_and_two_tabs_lose_nothing(open_tab, study):
    first, second, sitting = open_tab(), open_tab(), event(study, "sitting")
    second.page.get_by_role("button", name="All activities").click()
    first.drag_in_lane("sitting", sitting.end_s - 0.06, 19)
    second.drag_in_lane("fall", 27.5, 29.5)
    assert spans(study.events, "sitting") == near((sitting.start_s, 19), within_s=0.2)
    expect(first.bars("fall")).to_have_count(1)
    first.drag_in_lane("fall", 28.5, 13)
    second.press("Control+z")  # its own step, though the other tab's came later
    second.settle()
    assert [each.undone for each in study.corrections("visit")] == [False, True, False]


def test_people_are_named_split_merged_and_set_aside(open_tab, study):
    tab = open_tab()
    page = tab.page
    tab.panel("People")
    page.get_by_label("Name of person 1").fill("Ann")
    tab.press("Enter")
    page.get_by_label("Examiner: person 2").check()
    tab.seek(15)
    page.get_by_label("Split person 1").click()
    expect(tab.bars("sitting", 3)).to_have_count(1)
    page.get_by_label("Merge person 3").select_option(label="Ann")
    expect(tab.bars("sitting", 3)).to_have_count(0)
    assert set(study.events["person_name"]) == {"Ann"}
    assert len(spans(study.events, "sitting")) == 1

    tab.press("Escape", "g")
    page.get_by_role("button", name="Place the marks").click()
    page.mouse.click(*tab.on_picture(0.2, 0.8))
    page.mouse.click(*tab.on_picture(0.7, 0.6))
    expect(page.get_by_role("button", name="Move the marks")).to_be_visible()
    expect(page.locator(".result")).to_contain_text("Timed Up and Go")
    (trial,) = reviewed(study, "visit").trials
    assert (trial.go_s, *trial.marks[1]) == pytest.approx((15, 0.7, 0.6), abs=0.05)
    for time_s in (16, 3):  # near the first, which it moves; and far from it
        tab.seek(time_s)
        tab.press("g")
        tab.settle()
    assert [trial.go_s for trial in reviewed(study, "visit").trials] == pytest.approx([16, 3], abs=0.05)


def test_zones_are_drawn_and_dragged_and_a_rules_mistake_shows_at_its_line(open_tab, study):
    tab = open_tab()
    page = tab.page
    tab.panel("Zones")
    page.get_by_role("button", name="Draw a zone").click()
    tab.drag(tab.on_picture(0.05, 0.3), tab.on_picture(0.6, 0.9))
    tab.answer("Name", "left side")
    expect(tab.bars("in_left_side").first).to_be_attached()
    tab.drag(tab.on_picture(0.6, 0.9), tab.on_picture(0.7, 0.95))
    tab.settle()
    assert study.recording("visit").setup.room.zones["left_side"].polygon[2] == pytest.approx(
        (0.7, 0.95), abs=0.01
    )

    tab.panel("Rules")
    editor = page.get_by_role("textbox", name="Rules")
    editor.fill("% mine\nrest(P) :- siting(P).")
    tab.press("Control+Enter")
    expect(page.locator("#rule-problem")).to_contain_text(re.compile("Line 2: .*'sitting"))
    expect(page.locator(".faulty")).to_have_text("2")
    editor.fill("rest(P) :- sitting(P).")
    tab.press("Control+Enter")
    expect(tab.bars("rest")).to_have_count(1)
    tab.press("Escape", "Control+z")
    expect(tab.bars("rest")).to_have_count(0)
    expect(editor).to_have_value("")


def test_a_coding_is_imported_into_a_recording_whose_video_is_gone(open_tab, study, tmp_path):
    name = "a/<i>é & 1"
    analysed(study.path, name=name)
    edited = analysed(tmp_path / "edited", name=name)
    do(edited, "replace_event", None, [Spell(1, "reading", 9.0, 14.0)], name=name)
    tab = open_tab(name)
    expect(tab.page.locator(".hint")).to_contain_text("No video")
    tab.panel("History")
    tab.page.locator("[type=file]").set_input_files(export(edited, "eaf", tmp_path / "out"))
    expect(tab.page.locator(".entry")).to_contain_text("1 event added, 0 removed")
    expect(tab.bars("reading")).to_have_count(1)
