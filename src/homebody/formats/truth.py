"""A person's coding, in whichever format they keep it."""

from pathlib import Path

from homebody.core.coding import Coding
from homebody.core.errors import InputError
from homebody.formats.boris import read_boris
from homebody.formats.truth_table import read_table

ELAN_SUFFIX, BORIS_SUFFIX = ".eaf", ".boris"


def read_truth(path: Path) -> Coding:
    """Names stay as they were written: `truth_names.fit_names` gives them a study's spelling."""
    coding = _read_folder(path) if path.is_dir() else _read_file(path)
    if not coding.events and not coding.unpaired:
        raise InputError(path, "holds no events")
    return coding


def _read_file(path: Path) -> Coding:
    if path.suffix.lower() == ELAN_SUFFIX:
        from homebody.formats.elan import read_elan

        return read_elan(path)
    return read_boris(path) if path.suffix.lower() == BORIS_SUFFIX else read_table(path)


def _read_folder(folder: Path) -> Coding:
    """ELAN keeps a file for each recording."""
    files = sorted(folder.rglob("[!.]*"))
    codings = [_read_file(path) for path in files if path.suffix.lower() == ELAN_SUFFIX]
    if not codings:
        raise InputError(folder, f"is a folder without {ELAN_SUFFIX} files")
    return Coding(str(folder), tuple(event for coding in codings for event in coding.events))
