"""What Home Assistant is told: one device, with entities for each room and never for a person."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, get_args

import homebody
from homebody.core.coding import PRESENT, UNOBSERVED
from homebody.live.dwell import Dwell
from homebody.live.messages import Kind, place_name

PAYLOADS = {True: "ON", False: "OFF", None: "None"}  # the last is read as unknown
_ATTRIBUTES = ("episode", "since", "urgent", "company", "acknowledged", "snoozed_until")


def base_topic(name: str) -> str:
    return f"homebody/{name}"


class Entities:
    """`activities` are those of each camera."""

    def __init__(self, name: str, activities: Mapping[str, Sequence[str]], dwells: Sequence[Dwell]) -> None:
        self.id, self.base = f"homebody_{name}", base_topic(name)
        self._name, self._activities, self._dwells = name, activities, dwells

    def discovery(self) -> str:
        shared = {"availability_topic": f"{self.base}/availability", "qos": 1}
        components = {}
        for path, keys in self._components():
            own = "-".join(map(_slug, path))
            entity = f"{keys['platform']}.{self.id}_{own}".replace("-", "_").lower()
            components[own] = {"unique_id": f"{self.id}-{own}", "default_entity_id": entity, **shared, **keys}
        return json.dumps(
            {
                "device": {"identifiers": [self.id], "name": f"Homebody {self._name}"},
                "origin": {"name": "Homebody", "sw_version": homebody.__version__},
                "components": components,
            }
        )

    def states(self, status: Mapping[str, Any]) -> dict[str, str]:
        """By topic. What a blind camera cannot see is unknown, and never clear."""
        states = {
            self._topic("away"): PAYLOADS[status["away"]],
            self._topic("problem"): PAYLOADS[bool(status["problems"])],
            self._topic("problem", "attributes"): json.dumps({"parts": sorted(status["problems"])}),
        }
        for camera, activities in self._activities.items():
            view = status["cameras"].get(camera)
            sees = view and not view["blind"]
            states[self._topic("rooms", camera, "people")] = str(view["people"]) if sees else PAYLOADS[None]
            for activity in activities:
                on = activity in view["doing"] if sees else None
                states[self._topic("rooms", camera, "activities", activity)] = PAYLOADS[on]
        for alert in status["alerts"]:
            path = ("alerts", *alert["key"].split("/"))
            states[self._topic(*path, "attributes")] = json.dumps(
                {key: alert.get(key) for key in _ATTRIBUTES}
            )
            states[self._topic(*path, "state")] = PAYLOADS[alert["on"]]
        return states

    def _components(self) -> Iterator[tuple[tuple[str, ...], dict[str, Any]]]:
        for dwell in self._dwells:
            place = dwell.key.split("/")
            name = f"{place_name(dwell.camera)} {dwell.name.replace('_', ' ')} alert"
            kind = "problem" if dwell.rule.when == UNOBSERVED else "safety"
            keys = self._sensor(name, "alerts", *place, "state") | {"device_class": kind}
            yield (
                (*place, "alert"),
                keys | {"json_attributes_topic": self._topic("alerts", *place, "attributes")},
            )
        for camera, activities in self._activities.items():
            count = self._sensor(f"{place_name(camera)} people", "rooms", camera, "people")
            yield (camera, "people", "count"), count | {"platform": "sensor", "state_class": "measurement"}
            for activity in activities:
                name = f"{place_name(camera)} {activity.replace('_', ' ')}"
                keys = self._sensor(name, "rooms", camera, "activities", activity)
                yield (
                    (camera, activity),
                    keys | ({"device_class": "occupancy"} if activity == PRESENT else {}),
                )
        orders = {"command_topic": self._topic("command")}
        for order in ("acknowledge", "snooze"):
            yield (
                (order,),
                {"platform": "button", "name": order.capitalize(), "payload_press": order, **orders},
            )
        away = {"payload_on": "away", "payload_off": "home", "state_on": "ON", "state_off": "OFF"}
        yield ("away",), self._sensor("Away", "away") | {"platform": "switch", **orders, **away}
        yield (
            ("alert",),
            self._sensor("Alert", "events") | {"platform": "event", "event_types": get_args(Kind)},
        )
        last = {"platform": "sensor", "device_class": "timestamp", "value_template": "{{ value_json.time }}"}
        last["json_attributes_topic"] = self._topic("last_alert")
        yield ("last_alert",), self._sensor("Last alert", "last_alert") | last
        fault = {"device_class": "problem", "json_attributes_topic": self._topic("problem", "attributes")}
        yield ("problem",), self._sensor("Problem", "problem") | fault

    def _sensor(self, name: str, *path: str) -> dict[str, Any]:
        return {"platform": "binary_sensor", "name": name, "state_topic": self._topic(*path)}

    def _topic(self, *path: str) -> str:
        return "/".join([self.base, *map(_slug, path)])


def _slug(name: str) -> str:
    """Ids allow few characters. A digest keeps apart two names that differ only in the others."""
    plain = re.sub(r"[^a-zA-Z0-9_]", "_", name)
    return plain if plain == name else f"{plain.strip('_')}_{hashlib.sha256(name.encode()).hexdigest()[:6]}"
