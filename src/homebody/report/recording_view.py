"""Everything that the report shows of one recording."""

import hashlib
from dataclasses import dataclass
from heapq import nlargest

from homebody.core.events import Findings
from homebody.core.explanation import Explanation
from homebody.report.activities import UNOBSERVED, URGENT, activity_rank
from homebody.report.detail import Detail
from homebody.report.event_list import Event, by_activity, grouped, list_events
from homebody.report.figures import Figure, MomentReader, draw_figures
from homebody.report.reasons import Account, list_accounts
from homebody.report.room_view import RoomView, draw_room
from homebody.report.timeline import Axis, Lane, Timeline, lay_lane, lay_timeline
from homebody.report.totals import Total, activity_totals
from homebody.study import Recording

STRIP_ACTIVITIES = ("present", UNOBSERVED, *URGENT)
STRIP_BARS = 30  # of each activity, in the overview's small timeline


@dataclass(frozen=True)
class RecordingView:
    recording: Recording
    anchor: str
    notices: list[str]
    totals: dict[str, Total]
    axis: Axis
    strip: list[Lane]  # everybody together
    presence: dict[int, Lane]
    room_lanes: list[Lane]  # what holds of the room and not of a person, such as unobserved time
    timelines: list[Timeline]
    people: int  # including those without a timeline
    room: RoomView
    figures: list[Figure]
    accounts: list[Account]
    unexplained: int  # events of the same activities that have no account here
    misses: tuple[Explanation, ...]
    rows: list[Event]  # of the event table
    events: int  # including those not in the table


def view_recording(
    recording: Recording, findings: Findings, detail: Detail, read_moments: MomentReader
) -> RecordingView:
    events, axis = list_events(findings.events), Axis(0.0, recording.scene.duration_s)
    own = grouped(events, lambda event: event.person)
    everybodys, nobodys = by_activity(events), by_activity(own.pop(None, []))
    people = _most_telling_people(findings, events, detail.people)
    bars_each = detail.bars // max(len(people), 1)
    rows = _most_telling_events(events, detail.table_rows)
    accounts = list_accounts(findings, events)
    accounts = [each for each in accounts if each.event in rows or len(accounts) <= detail.table_rows]
    explained = {why.activity for why in findings.reasons}
    return RecordingView(
        recording=recording,
        anchor="r-" + hashlib.sha256(recording.name.encode()).hexdigest()[:12],
        notices=list(findings.notices),
        totals=activity_totals(events),
        axis=axis,
        strip=[lay_lane(name, everybodys[name], axis, STRIP_BARS) for name in STRIP_ACTIVITIES],
        presence={
            person: lay_lane("present", by_activity(own[person])["present"], axis, bars_each)
            for person in people
        },
        room_lanes=[
            lay_lane(name, nobodys[name], axis, bars_each)
            for name in sorted({*nobodys, UNOBSERVED}, key=activity_rank)
        ],
        timelines=[
            lay_timeline(
                person,
                own[person],
                nobodys[UNOBSERVED],
                findings.people[person],
                bars_each,
                detail.curve_points,
            )
            for person in people
        ],
        people=len(own),
        room=draw_room(recording, findings, events, people, detail.path_points),
        figures=draw_figures(read_moments, recording.scene, events, detail.figures),
        accounts=accounts,
        unexplained=sum(len(everybodys[name]) for name in explained) - len(accounts),
        misses=findings.misses,
        rows=rows,
        events=len(events),
    )


def _most_telling_people(findings: Findings, events: list[Event], limit: int) -> list[int]:
    """Anybody who fell or was on the floor, then those who were there longest."""
    people = {event.person for event in events if event.person is not None}
    urgent = {event.person for event in events if event.activity in URGENT}
    return sorted(
        nlargest(limit, people, lambda person: (person in urgent, len(findings.people[person].times_s)))
    )


def _most_telling_events(events: list[Event], limit: int) -> list[Event]:
    """Falls and time on the floor, then the longest, in order of time."""
    chosen = nlargest(limit, events, lambda event: (event.activity in URGENT, event.duration_s))
    return sorted(chosen, key=lambda event: (event.start_s, activity_rank(event.activity)))
