"""All that the page shows of one recording, but for its pictures and curves."""

from dataclasses import asdict
from typing import Any

from homebody.app.zone_frame import ZoneFrame
from homebody.core.coding import PRESENT, UNOBSERVED
from homebody.core.events import PersonCurves
from homebody.pipeline.review_doubts import find_doubts
from homebody.pipeline.review_setup import holds, setup_changes
from homebody.report.activities import activity_colour, activity_rank, person_colour
from homebody.study import Recording
from homebody.study.review.changes import Correction, Rezone
from homebody.study.review.result import Review
from homebody.study.review.stored import Snapshot

NOTABLE = 0.25  # an activity that is never this likely gets a lane only on request
_EVENT_FIELDS = ("person", "activity", "start_s", "end_s", "probability", "partner", "review")


def view_recording(
    recording: Recording, snapshot: Snapshot, curves: dict[int, PersonCurves]
) -> dict[str, Any]:
    review, scene = snapshot.review, recording.scene
    activities = {PRESENT, UNOBSERVED, *(spell.activity for spell in review.spells)}
    activities |= {activity for own in curves.values() for activity in own.probabilities}
    replaced, frame = _replaced(recording, snapshot.corrections), ZoneFrame.of(recording)
    return {
        "name": recording.name,
        "labels": recording.labels,
        **{field: getattr(scene, field) for field in ("sensor", "width", "height", "duration_s")},
        **{field: getattr(snapshot, field) for field in ("revision", "observations", "latest")},
        "activities": {name: activity_colour(name) for name in sorted(activities, key=activity_rank)},
        "people": _people(review, curves),
        "events": [{field: getattr(spell, field) for field in _EVENT_FIELDS} for spell in review.spells],
        "doubts": list(map(asdict, find_doubts(curves, review))),
        "zones": {name: frame.shown(zone).model_dump() for name, zone in recording.setup.room.zones.items()},
        "rules": list(map(asdict, recording.setup.rules)),
        "trials": {key: asdict(trial) for key, trial in review.trials.items()},
        "listed_trials": list(map(asdict, recording.trials)),
        "finished": review.finished,
        "history": [
            {field: getattr(each, field) for field in ("number", "made", "summary", "undone")}
            | {"unmatched": each.number in review.unmatched, "replaced": each.number in replaced}
            for each in snapshot.corrections
        ],
    }


def _people(review: Review, curves: dict[int, PersonCurves]) -> list[dict[str, Any]]:
    """Those who have an event or a name. The other tracks were never believed to be people."""
    done: dict[int, set[str]] = {person: set() for person in review.names}
    for spell in review.spells:
        if spell.person:
            done.setdefault(spell.person, set()).add(spell.activity)
    people = []
    for person, activities in sorted(done.items()):
        own = curves[person].probabilities if person in curves else {}
        activities |= {name for name, values in own.items() if values.max(initial=0) >= NOTABLE}
        people.append(
            {
                "number": person,
                "name": review.names.get(person, ""),
                "colour": person_colour(person),
                "examiner": person in review.examiners,
                "tracked": bool(review.pieces_of(person)),
                "activities": sorted(activities),
            }
        )
    return people


def _replaced(recording: Recording, corrections: list[Correction]) -> set[int]:
    """The latest edits of a zone or of the rules that a file has since taken the place of."""
    latest = {
        change.name if isinstance(change, Rezone) else None: (correction.number, change)
        for correction in corrections
        for change in setup_changes([correction])
    }
    return {number for number, change in latest.values() if not holds(recording.setup, change)}
