"""Reading a file that a person typed or saved."""

from pathlib import Path

from homebody.core.errors import InputError


def read_text(path: Path, max_bytes: int, kind: str, saved_as: str = "UTF-8") -> str:
    """`kind` names what the file should be, and `saved_as` the choice to make in a Save dialog."""
    try:
        if path.stat().st_size > max_bytes:
            raise InputError(path, f"over {max_bytes:,} bytes, too large for {kind}")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(path, (error.strerror or "cannot be read").lower()) from None
    except UnicodeDecodeError:
        raise InputError(path, f"not UTF-8 text; save it as {saved_as}") from None
