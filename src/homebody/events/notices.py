"""What a reader of the events should know, in plain words."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd

from homebody.calibration.result import GOOD_SCALE_SD, Calibration
from homebody.core.observations import BOX_COLUMNS, Observations, Scene
from homebody.core.view import camera_moved, describe_move, homographies
from homebody.core.wording import format_clock
from homebody.events.intervals import spells
from homebody.facts.coverage import NOTABLE_S, Coverage
from homebody.facts.person import PersonFacts, Setting
from homebody.facts.places import of_class
from homebody.room import Room

MOST_OF_A_KIND = 5
HAND_HELD_SHARE = 0.25  # of the instants, at which the view changes
LONG_UNSEEN_S = 10.0
NEAR_EXIT = 0.06  # picture units
TYPICAL_LENS = (
    "The lens is not known, so a typical one is assumed and metres are approximate. "
    "With a much wider lens, standing reads as bending: state fx in a room file."
)
_PERSON = "Person"  # begins each notice about one
_clock = partial(format_clock, tenths=False)


def is_about_a_person(notice: str) -> bool:
    return notice.startswith(_PERSON)


def _first_few(notices: list[str]) -> list[str]:
    shown, more = notices[:MOST_OF_A_KIND], len(notices) - MOST_OF_A_KIND
    return [*shown[:-1], f"{shown[-1]} Others like it: {more}."] if more > 0 else shown


def camera_notices(calibration: Calibration, scene: Scene) -> Iterator[str]:
    lens, mount = calibration.camera.intrinsics, calibration.camera.mount
    described = {
        "height_m": f"height ({mount.height_m:.2f} ± {calibration.height_sd_m:.2f} m)",
        "pitch_deg": f"pitch ({mount.pitch_deg:z.1f} ± {calibration.pitch_sd_deg:.1f}°)",
        "roll_deg": f"roll ({mount.roll_deg:z.1f} ± {calibration.roll_sd_deg:.1f}°)",
        "fx": f"focal length ({lens.fx:.0f} ± {calibration.focal_sd_px:.0f} pixels)",
    }
    if scene.mount and "fx" in calibration.estimated and not scene.fitted_lens:
        del described["fx"]
        yield TYPICAL_LENS
    if not (estimates := ", ".join(text for key, text in described.items() if key in calibration.estimated)):
        return
    if scene.mount:
        yield f"Estimated from the floor that the depth shows: the camera's {estimates}."
        return
    error = f"Lengths and speeds are good to ± {100 * calibration.scale_sd:.0f} % (one standard deviation)."
    advice = " Stating [scale] or the camera's height in a room file narrows that."
    could_help = "height_m" in calibration.estimated and calibration.scale_sd > GOOD_SCALE_SD
    yield f"Estimated from the picture and the people: the camera's {estimates}. {error}{advice * could_help}"


def proposal_notices(room: Room) -> Iterator[str]:
    if room.zones:
        yield f"No room file was given, so these zones were proposed, to be checked: {', '.join(room.zones)}."


def detector_notices(room: Room, finds: pd.DataFrame) -> list[str]:
    return [
        f"The detector '{kind}' has not looked at this recording, so its facts are false. "
        "It needs colour pictures, and analyze rather than reason."
        for kind in sorted(room.detectors.keys() - set(finds["kind"]))
    ]


def movement_notices(observations: Observations) -> list[str]:
    if not camera_moved(observations):
        return []
    scene, views = observations.scene, homographies(observations.instants)
    changed = np.diff(views, axis=0, prepend=np.eye(3)[None]).any(axis=(1, 2))
    extent = describe_move(views, scene.width / scene.height)
    if changed.mean() > HAND_HELD_SHARE:
        return [f"The camera moved throughout, as if hand-held (up to {extent}), and was stabilised."]
    when = _clock(observations.instants["time_s"].iloc[changed.argmax()])
    return [f"The camera moved, first at {when} (up to {extent}). The zones follow it."]


def blind_notices(coverage: Coverage) -> list[str]:
    spans = coverage.unobserved.itertuples(index=False, name=None)
    return _first_few(
        [f"Nothing was observed from {_clock(a)} to {_clock(b)} ({cause})." for a, b, cause in spans]
    )


def identity_notices(scene: Scene, people: Sequence[PersonFacts]) -> list[str]:
    kept, notices = {person.number for person in people}, []
    for doubt in scene.doubts:
        if {doubt.person, doubt.other} <= kept:
            joined = doubt.person == doubt.other
            guess = "was taken to be the same as before" if joined else f"may be person {doubt.other}"
            who = f"{_PERSON} {doubt.person}, at {_clock(doubt.time_s)},"
            notices.append(f"{who} {guess} (probability {doubt.probability:.2f}).")
    return _first_few(notices)


def lost_notices(people: Sequence[PersonFacts], coverage: Coverage, setting: Setting) -> list[str]:
    lost, unseen = [], []
    for person in people:
        line, who = person.timeline, f"{_PERSON} {person.number}"
        for time_s in line.ends_s[line.lasts][_ends_in_the_open(person, coverage, setting)]:
            lost.append(f"{who} was lost at {_clock(time_s)}, away from any exit, and may have stayed.")
        firsts, lasts = spells(person.seen() == 0, line)
        for start_s, end_s in zip(line.times_s[firsts], line.ends_s[lasts], strict=True):
            if end_s - start_s >= LONG_UNSEEN_S:
                span = f"from {_clock(start_s)} to {_clock(end_s)}"
                unseen.append(f"{who} was out of sight {span}, and is taken to have stayed as they were.")
    return _first_few(lost) + _first_few(unseen)


def _ends_in_the_open(person: PersonFacts, coverage: Coverage, setting: Setting) -> np.ndarray:
    """For each stretch, whether it ends at no edge of the picture, at no door, and while observed."""
    line = person.timeline
    boxes, ends_s = person.rows.iloc[line.lasts][BOX_COLUMNS].to_numpy(), line.ends_s[line.lasts]
    explained = (boxes.min(axis=1) < NEAR_EXIT) | (boxes.max(axis=1) > 1 - NEAR_EXIT)
    explained |= ends_s > setting.scene.duration_s - NOTABLE_S
    explained |= coverage.interrupted(line.times_s[line.lasts], ends_s + NOTABLE_S)
    for door in of_class(setting.places, "passage"):
        explained |= (
            setting.depth_inside(person.body.anchors[door.anchor][line.lasts], door.polygon) > -NEAR_EXIT
        )
    return ~explained
