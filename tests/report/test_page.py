import re
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest

from homebody.core.wording import format_clock, format_duration
from homebody.report import page, render_report
from homebody.report.event_list import Event
from homebody.report.shapes import svg_path, thin
from homebody.report.timeline import Axis, lay_lane
from tests.results import made_up, study_of


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data

    def values(self, *names):
        return [value for name, value in self.attributes if name in names]


def test_it_shows_people_zones_furniture_notices_and_unobserved_time(tmp_path):
    shown = Page(render_report(study_of(tmp_path, made_up())))
    for words in (
        "Person 1",
        "Person 2",
        "in_tea",
        "sofa",
        "lens was estimated",
        "1.0 s unobserved",
        "1 fall",
    ):
        assert words in shown.text
    assert "unobserved\n0:19.0 to 0:20.0\n1.0 s\nprobability 1.00" in shown.values("data-tip")
    assert not re.search(r"\b(nan|None|NA)\b", shown.text + str(shown.values("d", "style", "data-tip")))


def test_it_needs_nothing_from_outside_and_its_links_lead_somewhere(tmp_path):
    html = render_report(study_of(tmp_path, made_up("a"), made_up("b", people=0)))
    shown = Page(html)
    assert not shown.tags & {"script", "link", "img", "iframe"}
    assert not re.search(r"https?:|url\(|@import", html)
    assert shown.values("href", "src") == [f"#{anchor}" for anchor in shown.values("id")] != []


def test_users_text_stays_text(tmp_path):
    hostile = '"><script>{{ 7 * 7 }}</script>é'
    recording, findings, observations = made_up(hostile)
    events = findings.events.replace({"activity": {"sitting": hostile}})
    recording = replace(recording, scene=replace(recording.scene, faults=(hostile,)))
    findings = replace(findings, events=events, notices=(hostile,))
    shown = Page(
        render_report(study_of(tmp_path / "<script>", (recording, findings, observations), made_up()))
    )
    assert "script" not in shown.tags
    assert hostile in shown.text


def test_an_empty_study_says_so(tmp_path):
    assert "No recording" in render_report(study_of(tmp_path))


@pytest.mark.parametrize("people", [1, 100])
def test_a_whole_day_stays_small_and_keeps_its_fall(tmp_path, people):
    html = render_report(study_of(tmp_path, made_up(duration_s=86400, people=people, rate_hz=1)))
    assert len(html) < 1_000_000
    assert any(tip.startswith("fall\n") for tip in Page(html).values("data-tip"))


def test_only_a_changed_recording_is_drawn_again(tmp_path, monkeypatch):
    study = study_of(tmp_path, made_up("a"), made_up("b"))
    render_report(study)
    drawn, view = [], page.view_recording
    monkeypatch.setattr(page, "view_recording", lambda *given: drawn.append(given[0].name) or view(*given))
    assert "Person 3" in render_report(study_of(tmp_path, made_up("b", people=3)))
    assert drawn == ["b"]


def test_too_many_events_share_bars_across_the_narrowest_gaps():
    events = [Event("sitting", *span_s, 0.9) for span_s in ((0, 10), (11, 20), (80, 100))]
    lane = lay_lane("sitting", events, Axis(0, 100), max_bars=2)
    assert [(bar.left, bar.width, bar.merged) for bar in lane.bars] == [(0, 20, True), (80, 20, False)]
    assert lane.duration_s == 39


def test_a_thinned_line_breaks_where_the_person_was_away():
    times_s = np.r_[np.arange(0, 10, 0.1), np.arange(60, 70, 0.1)]
    runs = list(thin(times_s, np.ones((len(times_s), 1)), step_s=2))
    assert [len(values) for _, values in runs] == [5, 5]


def test_level_stretches_of_a_path_are_one_move():
    assert (
        svg_path(np.array([[0, 5], [1, 5], [2, 5], [2, 5], [3, 2], [4, 2], [3, 2]])) == "M0 5l2 0 1-3 1 0-1 0"
    )


@pytest.mark.parametrize(
    ("seconds", "duration", "clock"),
    [(4.24, "4.2 s", "0:04.2"), (59.97, "1 min 00 s", "1:00.0"), (3599.97, "1 h 00 min", "1:00:00.0")],
)
def test_rounding_carries_into_the_next_unit(seconds, duration, clock):
    assert (format_duration(seconds), format_clock(seconds)) == (duration, clock)
