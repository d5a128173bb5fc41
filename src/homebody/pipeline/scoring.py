"""Which room and rules a recording is scored with: those just given, else its own."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from homebody.core.errors import HomebodyError, InputError
from homebody.formats.frigate import CameraNotChosenError
from homebody.formats.rooms import format_of, read_room
from homebody.pipeline.plan import digest_files
from homebody.pipeline.reason import Reasoner
from homebody.room.file import read_typed_file
from homebody.room.room import Room
from homebody.study import Recording, RuleFile, Setup
from homebody.study.recording import TaughtActions


class Scoring:
    """Reads the given files at once, so that editing them during a long run changes nothing."""

    def __init__(
        self,
        room: Path | Room | None,
        rules: Sequence[Path] | None,
        actions: Path | None = None,
        camera: str | None = None,
    ) -> None:
        """`camera` chooses among those of `room`, if that is Frigate's."""
        self._room, self._camera = room, camera
        self._read_room, self._format_of = cache(read_room), cache(format_of)
        if isinstance(room, Path):
            with suppress(CameraNotChosenError):  # a manifest may choose for each recording
                self._read_room(room, camera)
        elif camera is not None:
            raise HomebodyError("--camera chooses among the cameras of a Frigate file: give that with --room")
        self._rules = None if rules is None else _copy_rules(rules)
        self._actions = actions and _describe_actions(actions)
        self._reasoners: dict[str, Reasoner] = {}

    def setup(self, earlier: Recording | None, room: Path | None = None, camera: str | None = None) -> Setup:
        """`room` and `camera` are a manifest's, for this recording alone."""
        own = earlier.setup if earlier else Setup(proposed=True)
        given = self._given_room(room, camera)
        return Setup(
            given or own.room,
            own.rules if self._rules is None else self._rules,
            self._actions or own.actions,
            own.proposed and not given,
        )

    def _given_room(self, own: Path | None, camera: str | None) -> Room | None:
        room = own or self._room
        if not isinstance(room, Path):
            return room
        chosen = (camera if own else self._camera or camera) if self._format_of(room) == "Frigate" else None
        return self._read_room(room, chosen)

    def kept(self, earlier: Recording | None, room: Path | None = None) -> list[str]:
        """What a recording is scored with although it was not given this time."""
        own = earlier.setup if earlier else Setup()
        kept = {
            "room": not (room or self._room) and own.room != Room() and not own.proposed,
            "rules": self._rules is None and own.rules,
            "actions": not self._actions and own.actions,
        }
        return [name for name, is_kept in kept.items() if is_kept]

    def reasoner(self, setup: Setup) -> Reasoner:
        """Compiled once for rooms that differ only in shape. Raises `InputError` if the rules do not fit."""
        room, kinds = setup.room, {name: zone.kind for name, zone in setup.room.zones.items()}
        key = repr((kinds, room.camera.start_time, room.detectors, setup.rules, setup.actions))
        if key not in self._reasoners:
            self._reasoners[key] = self._compile(setup)
        return self._reasoners[key].in_room(room, setup.proposed)

    def _compile(self, setup: Setup) -> Reasoner:
        with TemporaryDirectory() as folder:
            originals = {}
            for number, rules in enumerate(setup.rules):
                copy = Path(folder, str(number), rules.name)
                copy.parent.mkdir()
                copy.write_text(rules.text, encoding="utf-8")
                originals[copy] = rules.path if self._rules else f"the study's copy of {rules.path}"
            try:
                return Reasoner(setup.room, list(originals), setup.actions.names if setup.actions else ())
            except InputError as error:
                raise InputError(
                    originals.get(Path(error.path), error.path), error.cause, error.line
                ) from None


def _copy_rules(paths: Sequence[Path]) -> tuple[RuleFile, ...]:
    """A file given twice counts once, since repeating a rule would raise its probability."""
    distinct = {path.resolve(): path for path in paths}
    return tuple(RuleFile(str(path), read_typed_file(path)) for path in distinct.values())


def _describe_actions(model: Path) -> TaughtActions:
    from homebody.pipeline.actions import action_names

    names = action_names(model)  # which refuses what is no model
    return TaughtActions(model.resolve(), digest_files([model]), names)


def model_to_apply(wanted: TaughtActions | None, applied: TaughtActions | None) -> Path | None:
    """The file of the taught model, unless the observations hold its answers already."""
    if wanted is None or (applied and applied.digest == wanted.digest):
        return None
    if not wanted.path.is_file() or digest_files([wanted.path]) != wanted.digest:
        raise InputError(wanted.path, "the taught model has been moved or changed; give it with --actions")
    return wanted.path
