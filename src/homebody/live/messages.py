"""What is said of an alert. Each message gives times of day, since it may arrive late."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from uuid import uuid4
from zoneinfo import ZoneInfo

from homebody.core.wording import format_duration
from homebody.live.dwell import Dwell, Episode, has_company

Kind = Literal["raised", "reminder", "acknowledged", "over", "test"]
SAME_DAY_S = 12 * 3600  # within which a time of day needs no date


@dataclass(frozen=True)
class Message:
    id: str  # the same in a message that is delivered twice
    event_type: Kind
    episode: str
    alert: str
    camera: str | None
    title: str
    message: str
    urgent: bool
    time: str
    since: str
    duration_s: float


def place_name(camera: str | None) -> str:
    return camera.replace("_", " ").capitalize() if camera else "Home"


def title_of(dwell: Dwell) -> str:
    return f"{place_name(dwell.camera)}: {dwell.rule.title}"


def local_time(time_s: float, zone: ZoneInfo) -> str:
    return datetime.fromtimestamp(time_s, zone).isoformat(timespec="seconds")


def is_urgent(dwell: Dwell, episode: Episode, time_s: float) -> bool:
    return dwell.rule.urgent and not has_company(episode, time_s)


def describe(episode: Episode, time_s: float, zone: ZoneInfo) -> str:
    remarks = {
        "A fall was seen.": episode.fell,
        f"It is true of {episode.most} people.": episode.most > 1,
        "Somebody else is there.": has_company(episode, time_s),
        f"Cause: {episode.cause}.": episode.cause,
        f"This was last seen at {_clock(episode.seen_s, time_s, zone)}, and no end to it since.": (
            episode.unseen
        ),
    }
    since = f"Since {_clock(episode.since_s, time_s, zone)} ({_length(episode, time_s)})."
    return " ".join([since, *(remark for remark, applies in remarks.items() if applies)])


def compose(kind: Kind, dwell: Dwell, episode: Episode, time_s: float, zone: ZoneInfo) -> Message:
    text, until_s = describe(episode, time_s, zone), time_s
    if kind == "over":
        until_s = episode.seen_s
        span = " to ".join(_clock(each, time_s, zone) for each in (episode.since_s, until_s))
        text = f"It was seen from {span} ({_length(episode, until_s)})."
    prefix = {"reminder": "Still on. ", "acknowledged": "Acknowledged. ", "over": "Over. "}.get(kind, "")
    return Message(
        uuid4().hex,
        kind,
        episode.id,
        dwell.name,
        dwell.camera,
        prefix + title_of(dwell),
        text,
        kind in ("raised", "reminder") and is_urgent(dwell, episode, time_s),
        local_time(time_s, zone),
        local_time(episode.since_s, zone),
        round(until_s - episode.since_s, 1),
    )


def trial_message(time_s: float, zone: ZoneInfo) -> Message:
    """As urgent as a real one, so that it shows how that would sound."""
    own, now = uuid4().hex, local_time(time_s, zone)
    text = "This is a test, and nothing has happened. Alerts will come this way."
    return Message(own, "test", own, "test", None, "Homebody: test alert", text, True, now, now, 0.0)


def _length(episode: Episode, until_s: float) -> str:
    return format_duration(round(max(until_s - episode.since_s, 0))).replace(".0 s", " s")


def _clock(time_s: float, now_s: float, zone: ZoneInfo) -> str:
    layout = "%H:%M:%S" if now_s - time_s < SAME_DAY_S else "%Y-%m-%d %H:%M"
    return datetime.fromtimestamp(time_s, zone).strftime(layout)
