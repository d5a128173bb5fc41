"""The zones in Frigate's configuration.

The file also holds passwords. So no value from it is ever quoted, not even by way of the parser's messages,
and only the names and corners of zones are kept.
"""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import yaml

from homebody.core.errors import InputError, suggest
from homebody.room.checks import EDGE_TOLERANCE

_NAME = re.compile(r"[\w '-]{1,100}")  # which no address matches
_MERGE = "tag:yaml.org,2002:merge"
_OFF = ("false", "no", "off")


class CameraNotChosenError(InputError):
    """The file has several cameras."""


class Frigate:
    """Read as YAML's nodes, which know their lines, and in which `no` and `010` are only text."""

    def __init__(self, text: str, path: Path) -> None:
        self._path, self._entries = path, cache(self._merged)
        try:
            self._root = yaml.compose(text.expandtabs(2), yaml.SafeLoader)
        except (yaml.YAMLError, RecursionError) as error:
            mark = getattr(error, "problem_mark", None)
            raise InputError(path, "not valid YAML", mark and mark.line + 1) from None
        self._cameras = self._named(self._entries(self._root).get("cameras"), "camera")
        if not self._cameras:
            raise InputError(path, "not a Frigate configuration: it lists nothing under 'cameras:'")

    def zones(self, camera: str | None) -> Iterator[tuple[str, np.ndarray, int]]:
        """Each enabled zone's name, its corners (n, 2) in picture units, and their line."""
        settings = self._entries(self._cameras[self._choose(camera)])
        detect = self._entries(self._entries(self._root).get("detect")) | self._entries(
            settings.get("detect")
        )
        for name, node in self._named(settings.get("zones"), "zone").items():
            zone = self._entries(node)
            if _text(zone.get("enabled")).lower() not in _OFF:
                line = zone.get("coordinates", node).start_mark.line + 1
                corners = self._corners(name, zone.get("coordinates"), line)
                in_pixels = corners.max() > 1 + EDGE_TOLERANCE and not (corners % 1).any()
                yield name, corners / self._size(name, detect, line) if in_pixels else corners, line

    def _choose(self, camera: str | None) -> str:
        names = list(self._cameras)
        if camera is None and len(names) > 1:
            cause = f"choose one of its cameras with --camera: {', '.join(names)}"
            raise CameraNotChosenError(self._path, cause)
        if camera is None or camera in names:
            return camera or names[0]
        if not _NAME.fullmatch(camera):
            raise InputError(self._path, f"a camera is chosen by its name: {', '.join(names)}")
        alike = [name for name in names if name.lower() == camera.lower()]
        if len(alike) != 1:
            raise InputError(self._path, f"no camera is called '{camera}'{suggest(camera, names)}")
        return alike[0]

    def _corners(self, name: str, node: yaml.Node | None, line: int) -> np.ndarray:
        parts = node.value if isinstance(node, yaml.SequenceNode) else [node]
        try:
            corners = np.array(" ".join(map(_text, parts)).replace(",", " ").split(), float).reshape(-1, 2)
        except ValueError:
            corners = np.empty((0, 2))
        if len(corners) < 3 or not np.isfinite(corners).all():
            cause = f"zone '{name}' needs coordinates of three or more points, as x1,y1,x2,y2,x3,y3"
            raise InputError(self._path, cause, line)
        return corners

    def _size(self, name: str, detect: dict[str, yaml.Node], line: int) -> list[int]:
        sides = [_text(detect.get(side)) for side in ("width", "height")]
        if not all(re.fullmatch(r"[1-9][0-9]{1,4}", side) for side in sides):
            cause = f"zone '{name}' is in pixels, so its camera needs a width and a height under 'detect:'"
            raise InputError(self._path, cause, line)
        return list(map(int, sides))

    def _named(self, node: yaml.Node | None, what: str) -> dict[str, yaml.Node]:
        entries = self._entries(node)
        for name, entry in entries.items():
            if not _NAME.fullmatch(name):
                cause = f"a {what} needs a name of only letters, digits, _ and -"
                raise InputError(self._path, cause, entry.start_mark.line + 1)
        return entries

    def _merged(self, node: yaml.Node | None) -> dict[str, yaml.Node]:
        """A mapping's entries, with those that `<<` brings in. Anything else has none."""
        merged: dict[str, yaml.Node] = {}
        own: dict[str, yaml.Node] = {}
        for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
            if key.tag == _MERGE:
                for other in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    try:
                        merged = self._entries(other) | merged
                    except RecursionError:
                        raise InputError(self._path, "not valid YAML: a '<<' takes in itself") from None
            elif own.setdefault(_text(key), value) is not value:
                cause = "not valid YAML: this key is given twice"
                raise InputError(self._path, cause, key.start_mark.line + 1)
        return merged | own


def _text(node: yaml.Node | None) -> str:
    return str(node.value).strip() if isinstance(node, yaml.ScalarNode) else ""
