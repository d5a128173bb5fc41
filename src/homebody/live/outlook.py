"""How one camera's pictures are judged: its room and rules, with what alerts need added."""

from dataclasses import replace
from pathlib import Path

from homebody.core.coding import UNOBSERVED
from homebody.core.errors import InputError, suggest
from homebody.facts.places import list_places, of_class
from homebody.formats.rooms import format_of, read_room
from homebody.live.dwell import Dwell, While, Without
from homebody.live.problems import log
from homebody.live.settings import BED_HELPERS, HELPERS, SHIPPED_ALERTS, WatchSettings
from homebody.pipeline.scoring import Scoring
from homebody.pipeline.settings import PerceptionSettings
from homebody.room import Room
from homebody.study import RuleFile

SHORTEST_WINDOW_S, LONGEST_WINDOW_S = 30.0, 600.0
POSE_STEP_S = 0.35  # a pose at every instant would cost as much as finding the person
SETTLING_S = 10.0  # of a window, beyond what its rules remember


class Outlook:
    """Raises `InputError` if the room or the rules cannot be used."""

    def __init__(self, name: str, settings: WatchSettings) -> None:
        own = settings.cameras[name]
        self.name, self.zone = name, settings.timezone
        self.perception = PerceptionSettings(
            detector=settings.detector, pose_step_s=POSE_STEP_S, appearance_model=settings.appearance_model
        )
        by_name = name if own.room and format_of(own.room) == "Frigate" else None
        room = read_room(own.room, own.room_camera or by_name) if own.room else Room()
        self.scoring = scoring = Scoring(room, own.rules)
        setup = scoring.setup(None)
        # Each recording has its own start. This only tells the rules that there will be one.
        clocked = setup.room.camera.model_copy(update={"start_time": "00:00:00"})
        self.setup = replace(setup, room=setup.room.model_copy(update={"camera": clocked}))
        self.archivist = scoring.reasoner(self.setup)
        self.activities = self.archivist.activities
        helpers = HELPERS + (BED_HELPERS if of_class(list_places(setup.room), "bed") else ())
        queries = RuleFile("alerts.pl", "".join(f"query({each}(_)).\n" for each in helpers))
        self.reasoner = scoring.reasoner(replace(self.setup, rules=(*self.setup.rules, queries)))
        remembered_s = max(self.reasoner.rulebook.compiled(each, 1).memory_s for each in (True, False))
        self.window_s = min(max(remembered_s + SETTLING_S, SHORTEST_WINDOW_S), LONGEST_WINDOW_S)


def plan_alerts(path: Path, settings: WatchSettings, outlooks: dict[str, Outlook]) -> list[Dwell]:
    """Each alert at each camera whose rules have its activities. `path` is the watch file's."""
    known = {name: {UNOBSERVED, *outlook.reasoner.activities} for name, outlook in outlooks.items()}
    dwells: list[Dwell] = []
    for name, rule in settings.alerts.items():
        if not rule.enabled:
            continue
        needed = set(rule.activities.values())
        cameras = tuple(each for each in rule.cameras or outlooks if needed <= known[each])
        if not cameras and not rule.cameras and name in SHIPPED_ALERTS and needed <= {*BED_HELPERS}:
            log.info("%s is off, since no camera's room has a zone of the kind bed", name)
            continue
        for camera in (each for each in rule.cameras or outlooks if each not in cameras):
            if rule.cameras or not cameras:
                missing = min(needed - known[camera])
                hint = "; its room needs a bed" if missing in BED_HELPERS else suggest(missing, known[camera])
                raise InputError(path, f"alert '{name}': camera '{camera}' has no activity '{missing}'{hint}")
        kind = While if rule.when else Without
        places = [cameras] if rule.together else [(each,) for each in cameras]
        dwells += [kind(name, rule, place, settings.timezone) for place in places]
    return dwells
