"""Reading `watch.toml`. No message repeats a value, since any of them may be a password."""

import re
from collections.abc import Callable, Collection
from importlib.resources import files
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from pydantic import ValidationError
from tzlocal import get_localzone_name

from homebody.core.errors import InputError, suggest
from homebody.core.text import read_text
from homebody.live.notifier import check_address
from homebody.live.settings import (
    MAX_ALERTS,
    MAX_CAMERAS,
    SHIPPED_ALERTS,
    AlertRule,
    CameraSettings,
    MqttSettings,
    WatchSettings,
)
from homebody.room.checks import Mistake
from homebody.room.file import MAX_FILE_BYTES
from homebody.room.toml_file import check_known, entries, parse_toml
from homebody.room.toml_lines import Place, normal_name
from homebody.sources.streams.address import from_environment, parse_address


def load_settings(path: Path) -> WatchSettings:
    if not path.exists():
        raise InputError(path, "no such file; homebody watch --init writes one")
    return parse_toml(read_text(path, MAX_FILE_BYTES, "a watch file"), path, _build)


def write_example(path: Path) -> None:
    example = (files("homebody.live") / "watch.toml").read_text(encoding="utf-8")
    try:
        path.touch(0o600, exist_ok=False)  # it may come to hold passwords
    except FileExistsError:
        raise InputError(path, "is there already, and was left as it is") from None
    path.write_text(example.replace("LOCAL_ZONE", get_localzone_name() or "UTC"), encoding="utf-8")


def find_timezone(name: str) -> ZoneInfo:
    """Raises `ValueError`."""
    known = {each.lower(): each for each in available_timezones()}
    if (wanted := name.strip().lower().replace(" ", "_")) not in known:
        raise ValueError(f"no time zone has that name{suggest(wanted, known.values())}")
    return ZoneInfo(known[wanted])


def _build(document: dict[str, Any], folder: Path) -> WatchSettings:
    keys = _keys(document, (), WatchSettings.model_fields)
    keys["timezone"] = _parsed(
        {"timezone": get_localzone_name() or "UTC"} | keys, ("timezone",), find_timezone
    )
    _find_files(keys, (), folder, "study", "detector", "appearance_model")
    if (model_path := keys.get("appearance_model")) and not model_path.exists():
        raise Mistake(("appearance_model",), f"appearance_model: no such file or directory: {model_path}")
    cameras = _named(keys.get("cameras", {}), "cameras", MAX_CAMERAS)
    if not cameras:
        raise Mistake(("cameras",), "there is no camera: add a table [cameras.NAME] with an address")
    keys["cameras"] = {name: _camera(table, ("cameras", name), folder) for name, table in cameras.items()}
    alerts = {name: dict[str, Any]() for name in SHIPPED_ALERTS} | _named(
        keys.get("alerts", {}), "alerts", MAX_ALERTS
    )
    keys["alerts"] = {name: _alert(table, ("alerts", name), cameras) for name, table in alerts.items()}
    if "mqtt" in keys:
        keys["mqtt"] = _mqtt(keys["mqtt"], folder)
    services = dict(entries(keys.get("notify", {}), ("notify",)))
    keys["notify"] = {name: _parsed(services, ("notify", name), _service) for name in services}
    try:
        return WatchSettings.model_validate(keys)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        place = tuple(part for part in first["loc"] if isinstance(part, str))
        causes = {"missing": "is missing", "string_pattern_mismatch": "holds a character that it may not"}
        cause = causes.get(first["type"]) or re.sub(r"^(Value error,|\w+) ", "", first["msg"])
        raise Mistake(place, f"'{place[-1]}' {cause}") from None


def _keys(table: object, place: Place, known: Collection[str]) -> dict[str, Any]:
    keys = dict(entries(table, place))
    for key, value in keys.items():
        if place and key not in known and key in WatchSettings.model_fields:
            raise Mistake((*place, key), f"'{key}' belongs at the top of the file, above the first table")
        check_known((*place, key), value, known)
        if isinstance(value, bool) and key not in ("together", "urgent", "enabled", "tls"):
            raise Mistake((*place, key), f"'{key}' cannot be true or false")
    return keys


def _named(table: object, what: str, limit: int) -> dict[str, Any]:
    named = dict(entries(table, (what,)))
    if len(named) > limit:
        raise Mistake((what,), f"there are {len(named)} {what}; the limit is {limit}")
    for name in named:
        if not re.fullmatch(r"\w{1,60}", name):
            raise Mistake((what, name), f"the names of {what} are up to 60 letters, digits and _")
    return named


def _parsed[Value](keys: dict[str, Any], place: Place, parse: Callable[[str], Value]) -> Value:
    if not isinstance(keys.get(place[-1]), str):
        raise Mistake(place, f"'{place[-1]}' {'should be in quotes' if place[-1] in keys else 'is missing'}")
    try:
        return parse(keys[place[-1]])
    except ValueError as error:
        raise Mistake(place, f"'{place[-1]}' cannot be used: {error}") from None


def _find_files(keys: dict[str, Any], place: Place, folder: Path, *names: str) -> None:
    for name in keys.keys() & names:
        keys[name] = _parsed(keys, (*place, name), lambda text: _path(text, folder))


def _path(text: str, folder: Path) -> Path:
    if not text.strip() or not text.isprintable() or "://" in text:
        raise ValueError("it is not the path of a file")
    return folder / Path(text).expanduser()


def _as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _camera(table: object, place: Place, folder: Path) -> dict[str, Any]:
    keys = _keys(table, place, CameraSettings.model_fields)
    if type(keys.get("address")) is int:
        keys["address"] = str(keys["address"])  # of a USB camera
    keys["address"] = _parsed(keys, (*place, "address"), lambda text: parse_address(text, folder))
    _find_files(keys, place, folder, "room")
    keys["rules"] = [
        _parsed({"rules": each}, (*place, "rules"), lambda text: _path(text, folder))
        for each in _as_list(keys.get("rules", []))
    ]
    return keys


def _alert(table: object, place: Place, cameras: Collection[str]) -> dict[str, Any]:
    name, own = place[-1], _keys(table, place, AlertRule.model_fields)
    keys = {"title": name.replace("_", " ").capitalize()} | SHIPPED_ALERTS.get(name, {}) | own
    if ("when" in keys) == ("without" in keys):
        nearest = "" if "when" in keys else suggest(name, SHIPPED_ALERTS).replace("name", "shipped alert", 1)
        raise Mistake(place, f"alert '{name}' needs one of 'when' and 'without'{nearest}")
    for key, needed in (("until", "when"), ("following", "without"), ("together", "without")):
        if key in keys and needed not in keys:
            raise Mistake((*place, key), f"'{key}' is for an alert that has '{needed}'")
    if "cameras" in keys:
        keys["cameras"] = [normal_name(str(each)) for each in _as_list(keys["cameras"])]
        for each in (each for each in keys["cameras"] if each not in cameras):
            raise Mistake((*place, "cameras"), f"one of these cameras is not known{suggest(each, cameras)}")
    return keys


def _mqtt(table: object, folder: Path) -> dict[str, Any]:
    keys = _keys(table, ("mqtt",), MqttSettings.model_fields)
    for key in keys.keys() & {"host", "username", "password"}:
        keys[key] = _parsed(keys, ("mqtt", key), from_environment)
    if re.search(r"://|^[^:]+:\d+$", keys.get("host", "")):
        raise Mistake(("mqtt", "host"), "'host' is only a name or an IP address; the port goes in 'port'")
    if "password" in keys and "username" not in keys:
        raise Mistake(("mqtt", "password"), "'password' needs 'username' as well")
    _find_files(keys, ("mqtt",), folder, "ca_file")
    return {"tls": "ca_file" in keys or keys.get("port") == 8883} | keys


def _service(text: str) -> str:
    check_address(address := from_environment(text.strip()))
    return address
