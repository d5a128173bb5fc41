"""A connection to an MQTT broker, which is made again whenever it is lost."""

import ssl
import sys
from collections.abc import Callable
from threading import Condition
from typing import Any

from paho.mqtt.client import Client, MQTTMessage, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from homebody.core.errors import InputError
from homebody.live.courier import DeliveryError
from homebody.live.settings import MqttSettings

KEEPALIVE_S = 15  # the broker tells of a dead process within 1.5 times this
RECONNECT_S = (1, 2)
RECEIPT_S = 5.0
REMEMBERED_RECEIPTS = 1000


class Broker:
    """`will` is a topic that is set to offline if the connection dies. Callbacks come on its own thread."""

    def __init__(self, settings: MqttSettings, client_id: str, will: str | None = None) -> None:
        self.on_connect: Callable[[], None] = lambda: None
        self.on_message: Callable[[MQTTMessage], None] = lambda _: None
        self.problem = "it has not answered"
        self._settings, self._news = settings, Condition()
        self._receipts: dict[int, ReasonCode] = {}
        self.client = client = Client(CallbackAPIVersion.VERSION2, client_id, protocol=MQTTv5)
        client.on_connect, client.on_connect_fail = self._connected, self._failed
        client.on_disconnect, client.on_publish = self._disconnected, self._received
        client.on_message = lambda _client, _data, message: self.on_message(message)
        client.reconnect_delay_set(*RECONNECT_S)
        if settings.username:
            password = settings.password.get_secret_value() if settings.password else None
            client.username_pw_set(settings.username, password)
        if settings.tls:
            try:
                client.tls_set_context(ssl.create_default_context(cafile=settings.ca_file))
            except OSError:
                raise InputError(str(settings.ca_file), "cannot be read as a certificate") from None
        if will:
            client.will_set(will, "offline", 1, retain=True)

    def start(self) -> None:
        port = self._settings.port or (8883 if self._settings.tls else 1883)
        self.client.connect_async(self._settings.host, port, KEEPALIVE_S, clean_start=True)
        self.client.loop_start()

    def stop(self) -> None:
        self.client.disconnect()
        self.client.loop_stop()

    def await_connection(self, timeout_s: float) -> None:
        with self._news:
            self._news.wait_for(lambda: not self.problem, timeout_s)

    def publish(self, topic: str, payload: str, retain: bool = False) -> None:
        """Returns once the broker has taken it. Raises `DeliveryError` otherwise."""
        if self.problem:
            raise DeliveryError(self.problem)
        number = self.client.publish(topic, payload, 1, retain).mid
        with self._news:
            self._news.wait_for(lambda: number in self._receipts or self.problem, RECEIPT_S)
            receipt = self._receipts.pop(number, None)
        if receipt is None or receipt.is_failure:
            raise DeliveryError(f"it refused the message: {receipt}" if receipt else "it gave no receipt")

    def _connected(self, _client: Client, _data: Any, _flags: Any, reason: ReasonCode, _more: Any) -> None:
        with self._news:
            self._note(f"it refused the connection: {str(reason).lower()}" if reason.is_failure else "")
            if not reason.is_failure:
                self.on_connect()

    def _failed(self, _client: Client, _data: Any) -> None:
        error = sys.exception()  # paho calls this while it handles the error
        cause = getattr(error, "verify_message", None) or getattr(error, "strerror", None) or "no answer"
        self._note(f"it cannot be reached: {cause.lower().rstrip('.')}")

    def _disconnected(self, *_: Any) -> None:
        if not self.problem.startswith("it refused"):
            self._note("the connection was closed")

    def _received(self, _client: Client, _data: Any, number: int, reason: ReasonCode, _more: Any) -> None:
        with self._news:
            self._receipts[number] = reason
            if len(self._receipts) > REMEMBERED_RECEIPTS:  # numbers are used again in time
                del self._receipts[next(iter(self._receipts))]
            self._news.notify_all()

    def _note(self, problem: str) -> None:
        with self._news:
            self.problem = problem
            self._news.notify_all()
