"""Reading JSON into a pydantic model, with one clear line for a mistake."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from homebody.core.errors import InputError


def parse_json(text: str, path: Path, line: int | None = None) -> Any:
    """`line` is where the text stands in a file that has one value a line."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(path, f"not valid JSON: {error.msg.lower()}", line or error.lineno) from None
    except RecursionError, ValueError:
        raise InputError(path, "its JSON is nested too deeply, or holds too long a number", line) from None


def validated[Model: BaseModel](
    model: type[Model], value: Any, path: Path, kind: str, line: int | None = None
) -> Model:
    """`kind` names what the value should be, as in "a LabelMe file"."""
    try:
        return model.model_validate(value)
    except ValidationError as error:
        first = error.errors()[0]
        place = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in first["loc"])
        cause = first["msg"].removeprefix("Value error, ").lower()
        raise InputError(
            path, f"not {kind}: {place[1:]}: {cause}" if place else f"not {kind}", line
        ) from None
