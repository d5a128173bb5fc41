"""The file in which LabelMe saves the shapes drawn on one picture."""

from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, PositiveInt, field_validator

from homebody.core.text import read_text
from homebody.formats.json_file import parse_json, validated

MAX_FILE_BYTES = 100_000_000  # it may hold its photograph
CIRCLE_CORNERS = 24


class Shape(BaseModel):
    label: str
    points: list[tuple[FiniteFloat, FiniteFloat]] = Field(min_length=1)  # in pixels
    shape_type: str = "polygon"
    group_id: int | None = None

    @field_validator("shape_type", mode="before")
    @classmethod
    def _polygon_in_old_files(cls, shape_type: Any) -> Any:
        return shape_type or "polygon"

    def outline(self) -> np.ndarray | None:
        """The corners (n, 2) of a shape that encloses an area; None for a point or a line."""
        points = np.array(self.points)
        if self.shape_type in ("rectangle", "mask"):
            (left, top), (right, bottom) = points.min(axis=0), points.max(axis=0)
            return np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
        if self.shape_type == "circle":
            angles = np.linspace(0, 2 * np.pi, CIRCLE_CORNERS, endpoint=False)
            radius = np.linalg.norm(points[-1] - points[0])
            return points[0] + radius * np.column_stack([np.cos(angles), np.sin(angles)])
        return None if self.shape_type in ("point", "points", "line", "linestrip") else points


class Drawing(BaseModel):
    shapes: list[Shape]
    image_path: str | None = Field(
        None, alias="imagePath"
    )  # from the file's folder, perhaps with backslashes
    width: PositiveInt | None = Field(None, alias="imageWidth")
    height: PositiveInt | None = Field(None, alias="imageHeight")


def read_labelme(path: Path) -> Drawing:
    """The photograph that the file may hold is dropped."""
    return as_drawing(parse_json(read_text(path, MAX_FILE_BYTES, "a LabelMe file"), path), path)


def as_drawing(value: Any, path: Path) -> Drawing:
    return validated(Drawing, value, path, "a LabelMe file")
