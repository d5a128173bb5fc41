"""What `watch.toml` says. Secrets are kept out of every `repr`."""

import re
from datetime import datetime, time
from pathlib import Path
from typing import Annotated, Any, NamedTuple
from zoneinfo import ZoneInfo

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, InstanceOf, SecretStr

from homebody.core.coding import UNOBSERVED
from homebody.sources.streams.address import Address

MAX_CAMERAS = 32
MAX_ALERTS = 50
_HOURS = re.compile(r"(\d\d?)(?:[:.h](\d\d))?\s*(?:-|–|to)\s*(\d\d?)(?:[:.h](\d\d))?")


class Hours(NamedTuple):
    start: time
    end: time

    def include(self, moment: datetime) -> bool:
        if self.start < self.end:
            return self.start <= moment.time() < self.end
        return not self.end <= moment.time() < self.start


def _hours(text: object) -> Hours:
    found = _HOURS.fullmatch(str(text).strip().lower())
    numbers = [int(part or 0) for part in found.groups()] if found else []
    if not numbers or max(numbers[::2]) > 24 or max(numbers[1::2]) > 59:
        raise ValueError('should be two times of day on the 24-hour clock, as "23:00-06:00"')
    return Hours(time(numbers[0] % 24, numbers[1]), time(numbers[2] % 24, numbers[3]))


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, hide_input_in_errors=True)


class CameraSettings(_Table):
    address: InstanceOf[Address]
    room: Path | None = None
    room_camera: str | None = None  # which of a Frigate file's cameras, if not the one of this name
    rules: tuple[Path, ...] = ()


class AlertRule(_Table):
    """Either an activity that goes on (`when`), or one that fails to come (`without`), for `after_s`."""

    title: Annotated[str, Field(min_length=1, max_length=200)]
    when: str | None = None
    until: str | None = None  # what must be seen of the person before a `when` alert is over
    without: str | None = None
    following: str | None = None  # what must be seen before a `without` alert starts counting
    after_s: Annotated[float, Field(ge=0)]
    repeat_s: Annotated[float, Field(ge=1)] = 900
    hours: Annotated[Hours, BeforeValidator(_hours)] = Hours(time(0), time(0))
    cameras: tuple[str, ...] | None = None
    together: bool = False  # whether the cameras count as one home, and not each by itself
    urgent: bool = False
    enabled: bool = True

    @property
    def activities(self) -> dict[str, str]:
        """By the key that names each."""
        return self.model_dump(include={"when", "until", "without", "following"}, exclude_none=True)


class MqttSettings(_Table):
    host: Annotated[str, Field(pattern=r"^[\w.:-]+$")]
    port: Annotated[int, Field(ge=1, le=65535)] | None = None
    username: str | None = None
    password: SecretStr | None = None
    tls: bool = False
    ca_file: Path | None = None
    discovery_prefix: Annotated[str, Field(pattern=r"^[\w/-]+$")] = "homeassistant"


class WatchSettings(_Table):
    study: Path
    timezone: InstanceOf[ZoneInfo]
    name: Annotated[str, Field(pattern=r"^[a-zA-Z0-9_-]{1,40}$")] = "home"
    keep_days: Annotated[float, Field(ge=1)] | None = None
    snooze_s: Annotated[float, Field(gt=0)] = 900
    detector: Path | None = None
    appearance_model: Path | None = None
    cameras: dict[str, CameraSettings]
    alerts: dict[str, AlertRule]
    mqtt: MqttSettings | None = None
    notify: dict[str, SecretStr] = {}


HELPERS, BED_HELPERS = ("off_floor", "moves_about"), ("on_bed", "left_bed")  # rules that only alerts ask for
SHIPPED_ALERTS: dict[str, dict[str, Any]] = {
    "on_floor": {
        "title": "Somebody is on the floor",
        "when": "on_floor",
        "until": "off_floor",
        "after_s": 10,
        "repeat_s": 120,
        "urgent": True,
    },
    "out_of_bed": {
        "title": "Somebody has not come back to bed",
        "without": "on_bed",
        "following": "left_bed",
        "after_s": 1800,
        "hours": "23:00-06:00",
    },
    "no_movement": {
        "title": "Nobody has moved about",
        "without": "moves_about",
        "after_s": 4 * 3600,
        "hours": "08:00-21:00",
        "repeat_s": 1800,
        "together": True,
    },
    "camera_blind": {"title": "The camera cannot see", "when": UNOBSERVED, "after_s": 60, "repeat_s": 3600},
}
