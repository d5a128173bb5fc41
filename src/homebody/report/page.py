"""`report.html`: one file with no script, no picture and nothing fetched from anywhere."""

import hashlib
import json
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from homebody.core import wording
from homebody.core.errors import InputError
from homebody.events.agreement import Agreement
from homebody.report import activities, days, reasons
from homebody.report.agreement_view import view_agreement
from homebody.report.detail import Detail, detail_for
from homebody.report.event_list import list_events
from homebody.report.label_next import doubtful_stretches, most_doubtful
from homebody.report.recording_view import view_recording
from homebody.report.totals import activity_totals
from homebody.report.trends import view_trend
from homebody.study import Recording, Study

MAX_OPEN_RECORDINGS = 6  # with more, each starts folded away


def render_report(
    study: Study,
    evaluation: Agreement | InputError | None = None,
    measures: Mapping[str, pd.DataFrame] | None = None,
) -> str:
    """Each recording's part is kept in the study, so adding one recording draws only that one.

    `evaluation` is the agreement with a person's coding, or why there is no longer any. `measures` are the
    tables of clinical tests.
    """
    recordings = study.recordings
    detail = detail_for(len(recordings))
    version = f"{_drawing_version()} {detail}"
    parts = [
        json.loads(study.derive(name, "report", version, partial(_render_part, study, recording, detail)))
        for name, recording in recordings.items()
    ]
    events = list_events(study.events)
    return _render(
        "report.html",
        title=study.path.resolve().name,
        parts=parts,
        evaluation=view_agreement(evaluation) if isinstance(evaluation, Agreement) else None,
        dropped=evaluation.cause if isinstance(evaluation, InputError) else "",
        unfolded=len(parts) <= MAX_OPEN_RECORDINGS,
        duration_s=sum(recording.scene.duration_s for recording in recordings.values()),
        totals=activity_totals(events),
        calendar=days.view_days(recordings, events),
        shown=days.SHOWN,
        anchors={name: part["anchor"] for name, part in zip(recordings, parts, strict=True)},
        doubtful=most_doubtful(
            {name: part["doubtful"] for name, part in zip(recordings, parts, strict=True)}
        ),
        trends=[view_trend(test, table) for test, table in (measures or {}).items() if len(table)],
    )


def _render_part(study: Study, recording: Recording, detail: Detail) -> str:
    name, taught = recording.name, recording.setup.actions
    findings = study.findings(name)
    doubtful = doubtful_stretches(findings.people, taught.names) if taught else []
    view = view_recording(recording, findings, detail, partial(study.moments, name))
    pieces = {piece: _render(f"{piece}.html", view=view) for piece in ("row", "heading", "recording")}
    return json.dumps({"anchor": view.anchor, "people": view.people, "doubtful": doubtful, **pieces})


def _render(template: str, **values: object) -> str:
    return _templates().get_template(template).render(values)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("homebody.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {
        "duration": wording.format_duration,
        "clock": wording.format_clock,
        "count_of": wording.count_of,
        "percent": reasons.percent,
        "state": reasons.state,
        "wish": reasons.wish,
        "colour": activities.activity_colour,
        "person_colour": activities.person_colour,
    }
    templates.globals["format_range"] = wording.format_range
    return templates


@cache
def _drawing_version() -> str:
    """Changes with the code and templates, so that no kept part outlives them."""
    folder = Path(__file__).parent
    files = sorted([Path(wording.__file__), *folder.glob("*.py"), *folder.glob("templates/*")])
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
