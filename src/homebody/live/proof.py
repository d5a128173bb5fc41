"""`homebody watch --test-alert`: one message through each channel, with or without a running watch."""

import time
from collections.abc import Iterator
from functools import partial
from uuid import uuid4

from homebody.live.broker import Broker
from homebody.live.courier import DeliveryError
from homebody.live.entities import base_topic
from homebody.live.home_assistant import CHANNEL, PATIENCE_S, send_message
from homebody.live.messages import Message, trial_message
from homebody.live.notifier import notify
from homebody.live.settings import MqttSettings, WatchSettings


def try_channels(settings: WatchSettings) -> Iterator[tuple[str, str]]:
    """Each channel's name, with the cause if it failed."""
    message = trial_message(time.time(), settings.timezone)
    senders = {CHANNEL: partial(_publish, settings.mqtt, settings.name)} if settings.mqtt else {}
    senders |= {name: partial(notify, each.get_secret_value()) for name, each in settings.notify.items()}
    for name, send in senders.items():
        try:
            send(message)
        except DeliveryError as error:
            yield name, str(error)
        else:
            yield name, ""


def _publish(settings: MqttSettings, name: str, message: Message) -> None:
    broker = Broker(settings, f"homebody_test_{uuid4().hex[:8]}")  # the watch's own id would cut it off
    broker.start()
    try:
        broker.await_connection(PATIENCE_S)
        send_message(broker, base_topic(name), message)
    finally:
        broker.stop()
