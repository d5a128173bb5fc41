"""Keeping Home Assistant in step with the board, and taking its orders."""

import json
import time
from contextlib import suppress
from dataclasses import asdict
from threading import Event
from typing import cast, get_args

from paho.mqtt.client import MQTTMessage

from homebody.live.board import Board, Order
from homebody.live.broker import Broker
from homebody.live.courier import DeliveryError
from homebody.live.entities import Entities
from homebody.live.messages import Message
from homebody.live.problems import log
from homebody.live.settings import MqttSettings

CHANNEL = "MQTT"  # no name under [notify] has capitals
PART = "the MQTT broker"
PATIENCE_S = 5.0  # with a first connection


def send_message(broker: Broker, base: str, message: Message) -> None:
    """Home Assistant misses events while it is away, so the last alert is also kept by the broker."""
    payload = json.dumps(asdict(message))
    broker.publish(f"{base}/events", payload)
    if message.event_type == "raised":
        broker.publish(f"{base}/last_alert", payload, retain=True)


class HomeAssistant:
    def __init__(self, settings: MqttSettings, entities: Entities, board: Board) -> None:
        self.connected = Event()
        self._prefix, self._entities, self._board = settings.discovery_prefix, entities, board
        self._availability = f"{entities.base}/availability"
        self._broker = Broker(settings, entities.id, will=self._availability)
        self._broker.on_connect, self._broker.on_message = self._subscribe, self._hear
        self._forgotten = Event()  # whether all has to be said again
        self._shown: dict[str, str] = {}

    def send(self, message: Message) -> None:
        send_message(self._broker, self._entities.base, message)

    def run(self, stop: Event) -> None:
        """Publishes each state as it changes, until `stop`."""
        self._broker.start()
        self._broker.await_connection(PATIENCE_S)
        while not stop.is_set():
            if self._broker.problem:
                self._board.problems.report(PART, self._broker.problem)
            else:
                self._show()
            with self._board.changed:
                self._board.changed.wait(1.0)

    def close(self) -> None:
        with suppress(DeliveryError):
            self._broker.publish(self._availability, "offline", retain=True)
        self._broker.stop()

    def _show(self) -> None:
        self._board.problems.clear(PART)
        if self._forgotten.is_set():
            self._forgotten.clear()
            self._shown = {}
        wanted = {
            **({} if self._shown else {self._discovery_topic: self._entities.discovery()}),
            **self._entities.states(self._board.status(time.time())),
            self._availability: "online",  # last, so that no stale state is ever shown as true
        }
        for topic, payload in wanted.items():
            if self._shown.get(topic) != payload:
                self._broker.client.publish(topic, payload, 1, retain=True)
        self._shown = wanted

    @property
    def _discovery_topic(self) -> str:
        return f"{self._prefix}/device/{self._entities.id}/config"

    def _subscribe(self) -> None:
        self._broker.client.subscribe([(f"{self._entities.base}/command", 1), (f"{self._prefix}/status", 1)])
        self._forgotten.set()
        self.connected.set()

    def _hear(self, message: MQTTMessage) -> None:
        if message.retain:
            return  # an old order must not silence a new alert
        order, _, episode = message.payload.decode(errors="replace").strip().lower().partition(" ")
        if message.topic == f"{self._prefix}/status":
            if order == "online":
                self._forgotten.set()
        elif order in get_args(Order):
            self._board.obey(cast(Order, order), time.time(), episode or None)
        else:
            log.warning("%s: an order was not one of %s", PART, ", ".join(get_args(Order)))
