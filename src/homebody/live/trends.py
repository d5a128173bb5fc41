"""Each camera's days and weeks. They begin at local midnight, so a day may have 23 or 25 hours."""

import json
from collections import Counter, defaultdict
from datetime import date, datetime, time, timedelta
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from homebody.core.coding import UNOBSERVED
from homebody.events.agreement import spans
from homebody.live.journal import Journal
from homebody.study import Study, event_rows
from homebody.study.overview import Watched, list_watched

DAYS, WEEKS = 14, 12
VERSION = "1"  # of what is kept of each recording
OBSERVED, FALLS, ALERTS = "observed_s", "falls", "alerts"


def trends(study: Study, zone: ZoneInfo, now_s: float) -> dict[str, dict[str, list[dict[str, Any]]]]:
    """By camera, its `days` and `weeks` up to the last that was watched.

    An activity's time is that in which anybody did it. Time that no recording covers is unobserved.
    """
    recordings = list_watched(study)
    if not recordings:
        return {}
    last = _day(min(max(each.end_s for each in recordings), now_s), zone)
    first = last - timedelta(days=last.weekday(), weeks=WEEKS - 1)
    totals: dict[str, dict[date, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for each in (each for each in recordings if each.end_s > _midnight_s(first, zone)):
        kept = study.derive(each.name, "trend", f"{VERSION} {zone.key}", partial(_tally, study, each, zone))
        for day, tally in json.loads(kept).items():
            totals[each.camera][date.fromisoformat(day)].update(tally)
    for entry in Journal(study.path).alerts(_midnight_s(first, zone)):
        for camera in totals.keys() & {entry.camera} if entry.camera else totals:
            totals[camera][_day(entry.raised_s or 0, zone)][ALERTS] += 1
    began_s = {each.camera: each.start_s for each in sorted(recordings, key=lambda each: -each.start_s)}
    periods = {
        "days": [(last - timedelta(days=back), 1) for back in reversed(range(DAYS))],
        "weeks": [(first + timedelta(weeks=week), 7) for week in range(WEEKS)],
    }
    return {
        camera: {
            kind: [row for period in own if (row := _row(days, *period, zone, (began_s[camera], now_s)))]
            for kind, own in periods.items()
        }
        for camera, days in totals.items()
    }


def _tally(study: Study, recording: Watched, zone: ZoneInfo) -> str:
    events = event_rows.from_rows(study.rows(recording.name))
    times = {
        str(activity): spans.union([own[["start_s", "end_s"]].to_numpy() + recording.start_s])
        for activity, own in events.groupby("activity")
    }
    falls_s = events.loc[events["activity"] == "fall", "start_s"].to_numpy() + recording.start_s
    days, day = {}, _day(recording.start_s, zone)
    while (start_s := max(_midnight_s(day, zone), recording.start_s)) < recording.end_s:
        end_s = min(_midnight_s(day + timedelta(days=1), zone), recording.end_s)
        tally = {f"in:{name}": spans.shared(own, np.array([[start_s, end_s]])) for name, own in times.items()}
        tally[OBSERVED] = end_s - start_s - tally.pop(f"in:{UNOBSERVED}", 0.0)
        days[day.isoformat()] = tally | {FALLS: int(np.sum((start_s <= falls_s) & (falls_s < end_s)))}
        day += timedelta(days=1)
    return json.dumps(days)


def _row(
    days: dict[date, Counter[str]], first: date, count: int, zone: ZoneInfo, watched_s: tuple[float, float]
) -> dict[str, Any] | None:
    start_s, end_s = np.clip([_midnight_s(first + timedelta(days=n), zone) for n in (0, count)], *watched_s)
    total: Counter[str] = sum(
        (days.get(first + timedelta(days=n), Counter()) for n in range(count)), Counter()
    )
    if end_s <= start_s:
        return None
    return {
        "first": first.isoformat(),
        OBSERVED: total[OBSERVED],
        "unobserved_s": max(float(end_s - start_s) - total[OBSERVED], 0.0),
        FALLS: total[FALLS],
        ALERTS: total[ALERTS],
        "activities_s": {name[3:]: seconds for name, seconds in total.items() if name.startswith("in:")},
    }


def _day(time_s: float, zone: ZoneInfo) -> date:
    return datetime.fromtimestamp(time_s, zone).date()


def _midnight_s(day: date, zone: ZoneInfo) -> float:
    return datetime.combine(day, time(), zone).timestamp()
