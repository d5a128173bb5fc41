"""Which recording a file is, and what a new one is called."""

import os
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path


def locate(path: Path) -> Path:
    """An absolute path that keeps the name the user knows, even where the file is a link."""
    return path.resolve() if path.name in ("", "..") else path.parent.resolve() / path.name


def identify(path: Path) -> tuple[str, int | None]:
    """Equal for two spellings of one located path, also where the disk ignores letter case."""
    return fold(str(path)), path.stat().st_ino if os.access(path, os.F_OK) else None


def fold(name: str) -> str:
    """Names become file names, so those that some disks cannot tell apart count as one."""
    return unicodedata.normalize("NFC", name).casefold()


def name_recordings(paths: Sequence[Path], existing: Iterable[tuple[str, Path]] = ()) -> list[str]:
    """The stem of each path, with parent folders added until it differs from all others.

    `existing` recordings keep their names, which the user's own files may already refer to.
    """
    known = dict(existing)
    taken = {fold(name) for name in known}
    claims = Counter(name for path in [*known.values(), *paths] for name in {*map(fold, _candidates(path))})
    names = []
    for path in paths:
        unclaimed = (name for name in _candidates(path) if claims[fold(name)] == 1)
        name = next(name for name in _then_numbered(unclaimed, path) if fold(name) not in taken)
        taken.add(fold(name))
        names.append(name)
    return names


def _candidates(path: Path) -> list[str]:
    """`01`, `a/01`, `visits/a/01`, ..., then the same with the extension, for neighbours of one stem."""
    folders = path.parent.parts[1:]
    return [
        _printable("/".join([*folders[len(folders) - depth :], last]))
        for last in (_stem(path), path.name)
        for depth in range(len(folders) + 1)
    ]


def _then_numbered(names: Iterable[str], path: Path) -> Iterator[str]:
    yield from names
    yield from (f"{_printable(_stem(path))} ({number})" for number in count(1))


def _stem(path: Path) -> str:
    return path.name if os.path.isdir(path) else path.stem  # noqa: PTH112 - this one never raises


def _printable(name: str) -> str:
    """Without control characters, or bytes that are not text in the file system's encoding."""
    return "".join("\ufffd" if unicodedata.category(letter) in ("Cc", "Cs") else letter for letter in name)
