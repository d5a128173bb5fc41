"""Which recordings an `analyze` is about: those among its inputs, or those in a manifest."""

from collections.abc import Sequence
from pathlib import Path

from homebody.core.errors import HomebodyError, InputError, check_exists
from homebody.formats.manifest import Entry, read_manifest
from homebody.pipeline.outcome import Outcome
from homebody.sources import expand_inputs
from homebody.study import Study
from homebody.study.naming import identify, locate


def list_entries(
    inputs: Sequence[Path], manifest: Path | None, join: bool, study: Study
) -> tuple[list[Entry], list[Outcome]]:
    """The recordings, and a failure for each input that holds none."""
    if manifest and inputs:
        raise HomebodyError("give recordings or a manifest, not both")
    if manifest and join:
        raise HomebodyError("a manifest joins parts by itself: write them in one cell, as a.mp4 + b.mp4")
    if manifest:
        return _in_manifest(manifest), []
    if not inputs:
        raise HomebodyError("no recordings were given, and no manifest")
    paths, failures = _expand(inputs, study)
    if join:
        return [Entry(tuple(paths))] if paths and not failures else [], failures
    return [Entry((path,)) for path in paths], failures


def _in_manifest(manifest: Path) -> list[Entry]:
    entries, by_place = read_manifest(manifest), dict[object, Entry]()
    for entry in entries:
        if (first := by_place.setdefault(identify(locate(entry.paths[0])), entry)) is not entry:
            raise InputError(
                manifest, f"{first.paths[0]} and {entry.paths[0]} are one file; spell it one way"
            )
    if not any(entry.paths[0].exists() for entry in entries):
        cause = (
            f"none of its files exist, such as {entries[0].paths[0]}; paths are from the manifest's folder"
        )
        raise InputError(manifest, cause)
    return entries


def _expand(inputs: Sequence[Path], study: Study) -> tuple[list[Path], list[Outcome]]:
    paths: list[Path] = []
    failures = []
    overlays = study.overlays_path.resolve()  # the study may be the very folder that it is about
    for given in inputs:
        outcome = Outcome(str(given))
        with outcome.catching(given):
            check_exists(given)
            found = expand_inputs([given])
            paths += [path for path in found if path == given or overlays not in locate(path).parents]
        if outcome.errors:
            failures.append(outcome)
    return list({identify(locate(path)): path for path in paths}.values()), failures
