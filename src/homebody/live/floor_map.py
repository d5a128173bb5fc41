"""The spots of a camera's lie-down tests, kept in the study and drawn on the room's edges."""

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal, get_args

from jinja2 import Environment, PackageLoader, StrictUndefined
from pydantic import TypeAdapter, ValidationError

from homebody.core.errors import InputError
from homebody.live.floor_test import Light, Spot
from homebody.live.messages import place_name
from homebody.study.files import write_text

FOLDER = "floor-tests"


@dataclass(frozen=True)
class _Kept:
    format: Literal[1]
    spots: list[Spot]


_KEPT = TypeAdapter(_Kept)


class FloorMap:
    def __init__(self, study: Path, camera: str) -> None:
        self._camera, self._file = camera, study / FOLDER / f"{camera}.json"
        self.page = self._file.with_suffix(".html")
        try:
            self.spots = _KEPT.validate_json(self._file.read_bytes()).spots if self._file.exists() else []
        except ValidationError:
            raise InputError(self._file, "is damaged, or from a newer Homebody; move it away") from None

    def add(self, spot: Spot, view: dict[str, Any]) -> None:
        """In place of an earlier try of the same spot in the same light. `view` is the camera's."""
        earlier = [each for each in self.spots if (each.name, each.light) != (spot.name, spot.light)]
        self.spots = [*earlier, spot]
        write_text(self._file, _KEPT.dump_json(_Kept(1, self.spots), indent=1).decode())
        pages = Environment(
            loader=PackageLoader("homebody.live", ""), autoescape=True, undefined=StrictUndefined
        )
        page = pages.get_template("floor_map.html").render(
            camera=place_name(self._camera),
            style=(files("homebody.report") / "templates/page.css").read_text(encoding="utf-8"),
            lights={light: [each for each in self.spots if each.light == light] for light in get_args(Light)},
            view=view,
        )
        write_text(self.page, page)
