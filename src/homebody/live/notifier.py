"""Sending through Apprise, which reaches phones, chats and mail."""

import logging
from functools import cache
from typing import Any

from homebody.live.courier import DeliveryError
from homebody.live.messages import Message

TIMEOUT_S = 30


def check_address(address: str) -> None:
    """Raises `ValueError`."""
    if not _service(address):
        raise ValueError("Apprise does not know this kind of address, or a part of it is missing")


def notify(address: str, message: Message) -> None:
    kinds = {"over": "success", "acknowledged": "info"}
    kind = "failure" if message.urgent else kinds.get(message.event_type, "warning")
    if not _service(address).notify(message.message, message.title, kind, "text", timeout=TIMEOUT_S):
        raise DeliveryError("it cannot be reached, or refused the message")


@cache
def _service(address: str) -> Any:
    import apprise

    logging.getLogger("apprise").disabled = True  # its lines may hold the address, which is a secret
    # By default some services are sent the address of a logo, which the phone would then fetch.
    asset = apprise.AppriseAsset(
        app_id="Homebody", app_desc="Homebody", app_url="", image_url_mask="", image_url_logo=""
    )
    service = apprise.Apprise(asset=asset)
    service.add(address)
    return service
