import logging
from dataclasses import replace

import pytest

from homebody.people.lifecycle import Absence, TrackState, decide_absent_state
from tests.colour_rooms import follow, standing

AT_REST = Absence(duration_s=1.0, was_down=False, is_occluded=False, may_have_left=False)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, TrackState.HELD),
        ({"duration_s": 31}, TrackState.EXITED),
        ({"may_have_left": True}, TrackState.EXITED),
        ({"is_occluded": True, "duration_s": 600}, TrackState.OCCLUDED),
        ({"is_occluded": True, "may_have_left": True}, TrackState.OCCLUDED),
        ({"is_occluded": True, "may_have_left": True, "duration_s": 3}, TrackState.EXITED),
        ({"was_down": True, "may_have_left": True, "duration_s": 86_400}, TrackState.HELD),
        ({"was_down": True, "is_position_empty": True}, TrackState.EXITED),
    ],
    ids=str,
)
def test_state_of_an_unseen_track(changes, expected):
    assert decide_absent_state(replace(AT_REST, **changes)) is expected


def test_the_start_and_end_of_a_track_are_logged_with_their_reasons(caplog):
    with caplog.at_level(logging.DEBUG, "homebody.people.lifecycle"):
        follow(lambda time_s: [standing(0.6 + 0.3 * time_s)], 3)
    assert "new -> visible (object detector" in caplog.messages[0]
    assert "visible -> exited (no foreground)" in caplog.messages[-1]
