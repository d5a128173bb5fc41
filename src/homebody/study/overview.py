"""One line about each recording, read in a few queries however many there are."""

import json
from datetime import datetime
from typing import Any, NamedTuple

from homebody.study import folder
from homebody.study.review import log
from homebody.study.review.stored import DIGEST
from homebody.study.study import Study

_RECORDINGS = """
SELECT name, json_extract(recording, '$.labels', '$.scene.sensor', '$.scene.duration_s')
FROM recordings ORDER BY rowid
"""
_TALLIES = """
SELECT recording, COUNT(DISTINCT person), COUNT(*), SUM(activity = 'fall') FROM events GROUP BY recording
"""
_WATCHED = """
SELECT name, json_extract(recording, '$.labels.camera', '$.scene.started', '$.scene.duration_s')
FROM recordings WHERE json_extract(recording, '$.scene.started') != '' ORDER BY rowid
"""
_KEPT = "SELECT recording, version, json_extract(text, '$.tally') FROM derived WHERE kind = ?"


def list_recordings(study: Study) -> list[dict[str, Any]]:
    revisions = study.revisions
    with folder.transaction(study.path) as database:
        recordings = database.execute(_RECORDINGS).fetchall()
        counts = {name: own for name, *own in database.execute(_TALLIES)}
        corrected = log.latest(database)
        kept = {name: own for name, *own in database.execute(_KEPT, DIGEST[:1])}
    lines = []
    for name, text in recordings:
        labels, sensor, duration_s = json.loads(text)
        tally = dict(zip(("people", "events", "falls"), counts.get(name, (0, 0, 0)), strict=True))
        if name in corrected:
            version, text = kept.get(name, ("", ""))
            is_fresh = version.startswith(f"{DIGEST[1]} {revisions.get(name)} ")
            tally = json.loads(text) if is_fresh else study.digest(name)["tally"]
        lines.append(
            {"name": name, "labels": labels or {}, "sensor": sensor, "duration_s": duration_s} | tally
        )
    return lines


class Watched(NamedTuple):
    """A recording that was made live. Its times count from the epoch."""

    name: str
    camera: str
    start_s: float
    end_s: float


def list_watched(study: Study) -> list[Watched]:
    with folder.transaction(study.path) as database:
        rows = [(name, *json.loads(text)) for name, text in database.execute(_WATCHED)]
    starts_s = [datetime.fromisoformat(started).timestamp() for _, _, started, _ in rows]
    return [
        Watched(name, camera, start_s, start_s + length_s)
        for (name, camera, _, length_s), start_s in zip(rows, starts_s, strict=True)
    ]
