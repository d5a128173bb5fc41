"""Where a live camera is. An address may hold a password anywhere, so no part of one is ever shown."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from urllib.parse import quote

SCHEMES = ("rtsp", "rtsps", "http", "https")
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_USB = re.compile(r"(?:usb:|/dev/video)?(\d+)|(/dev/v4l/.+)", re.IGNORECASE)
_REALSENSE = re.compile(r"realsense(?::(.+))?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Address:
    kind: Literal["network", "usb", "realsense", "file"]
    target: str = field(repr=False)


def from_environment(text: str) -> str:
    """With each `${NAME}` filled in. Raises `ValueError` if one is not set.

    Within an address a value is escaped, since a password may hold `@` or `#`.
    """

    def value(found: re.Match[str]) -> str:
        if found[1] not in os.environ:
            raise ValueError(f"the environment variable {found[1]} is not set")
        return quote(os.environ[found[1]], safe="") if "://" in text else os.environ[found[1]]

    return _VARIABLE.sub(value, text)


def is_stream(text: str) -> bool:
    """Whether a command's input names a camera, and not a recording."""
    return not Path(text).is_file() and bool(
        "://" in text or _USB.fullmatch(text) or _REALSENSE.fullmatch(text)
    )


def parse_address(written: str, folder: Path) -> Address:
    """A file's path is from `folder`. Raises `ValueError` with a cause that repeats no secret."""
    text = from_environment(written.strip())
    scheme, separator, rest = text.partition("://")
    if separator and scheme.lower() in SCHEMES:
        if re.search(r"\{FRIGATE_\w+\}", rest):
            raise ValueError("write a variable of Frigate's with a $ before it, as ${FRIGATE_PASSWORD}")
        return Address("network", f"{scheme.lower()}://{rest}")
    if usb := _USB.fullmatch(text):
        return Address("usb", usb[1] or usb[2])
    if device := _REALSENSE.fullmatch(text):
        named = device[1] or ""
        return Address("realsense", str(folder / named) if Path(named).suffix else named)
    if not separator and os.access(folder / text, os.R_OK):
        return Address("file", str(folder / text))
    raise ValueError("it is no file, and no address that begins with rtsp://, http://, usb: or realsense")
