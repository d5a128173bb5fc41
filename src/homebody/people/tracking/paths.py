"""The two rounds of linking: detections to tracks at once, and tracks to each other over the window."""

import math
from dataclasses import dataclass

from homebody.people.tracking.assignment import Scores, best_pairs, margin
from homebody.people.tracking.links import COLOUR_LIMITS, colour_score, link_score
from homebody.people.tracking.motion import UNKNOWN_SPEED
from homebody.people.tracking.sighting import Moment, Sighting
from homebody.people.tracking.summary import Summary
from homebody.people.tracking.track import Track

CLEAR_MARGIN = 3.0  # a link this much better than its rivals is made at once
OPEN_S = 0.3  # after this long without a detection, only the window may continue a track
CLASH = -1.5  # a colour score below this leaves a link to the window, however clear its place
ECHO_COST = 2.0
# What is gained by leaving out a path with no sign of being a person, on the scale of the link score.
FLICKER_GAIN, LASTING_GAIN, ECHO_GAIN = 7.0, 3.0, 4.0
FLICKER_S = 0.5
OUTSIDE_S = 1.0  # whoever is out of the picture for longer must be recognised anew


@dataclass(frozen=True, slots=True)
class Join:
    earlier: Track
    rival: Track | None  # the next best track to continue
    probability: float  # of `earlier` as against `rival`


def extend_tracks(tracks: list[Track], sightings: list[Sighting], now: Moment) -> list[Sighting]:
    """Make the links that are beyond doubt, and return the sightings that must begin new paths."""
    traced = {track.trace: track for track in tracks if track.trace is not None}
    loose, left = [], []
    for sighting in sightings:
        if sighting.detection.trace is None:
            loose.append(sighting)
        elif track := traced.pop(sighting.detection.trace, None):
            track.add(sighting)
        else:
            left.append(sighting)
    return left + _extend_untraced(tracks, loose, now) if loose else left


def _extend_untraced(tracks: list[Track], sightings: list[Sighting], now: Moment) -> list[Sighting]:
    """People who were lost a while ago take part as rivals, so that nobody else takes over their body."""
    since_s = now.clock_s - now.step_s - OPEN_S
    ends = [
        each
        for each in tracks
        if each.open and each.trace is None and (each.release or each.ended_s > since_s)
    ]
    alone = len(ends) == len(sightings) == 1
    scores: Scores = {}
    clashes = set()
    for column, sighting in enumerate(sightings):
        start = Summary(sighting, UNKNOWN_SPEED)
        for row, track in enumerate(ends):
            score = link_score(track.end, start) - ECHO_COST * sighting.echo
            if not (alone and score > CLEAR_MARGIN):  # colours cost more than all the rest together
                score += (colours := _colours_if_near(score, track.end, start))
                if colours < CLASH:
                    clashes.add((row, column))
            if score > 0:
                scores[row, column] = score
    pairs = best_pairs(scores)
    left = []
    for column, sighting in enumerate(sightings):
        if column in pairs:
            track = ends[pairs[column]]
            clear = margin(scores, pairs, column) > CLEAR_MARGIN and (pairs[column], column) not in clashes
            track.open = clear and track.ended_s > since_s
            if track.open:
                track.add(sighting)
                continue
        left.append(sighting)
    return left


def best_joins(tracks: list[Track]) -> dict[Track, Join]:
    """What each unplaced track continues, in the set of paths through the window with the highest score."""
    scores = _path_scores(tracks)
    pairs = best_pairs(scores)
    joins = {}
    for column, row in pairs.items():
        if column == row:
            continue
        rivals = [other for other, track in enumerate(tracks) if track.release and (other, column) in scores]
        rival = max(set(rivals) - {row}, key=lambda other: scores[other, column], default=None)
        probability = 1 / (1 + math.exp(-margin(scores, pairs, column)))
        joins[tracks[column]] = Join(tracks[row], None if rival is None else tracks[rival], probability)
    return joins


def _path_scores(tracks: list[Track]) -> Scores:
    """Rows are ends and columns are starts. Pairing a track with itself leaves it out, as a false alarm."""
    scores: Scores = {}
    for column, later in enumerate(tracks):
        if later.release is None and later.support < 1:
            scores[column, column] = _false_alarm_gain(later)
        if later.placed:
            continue
        for row, earlier in enumerate(tracks):
            if earlier.precedes(later) and not earlier.disowned and not _went_out(earlier, later):
                score = link_score(earlier.end, later.start)
                if (score := score + _colours_if_near(score, earlier.end, later.start)) > 0:
                    scores[row, column] = score
    return scores


def _false_alarm_gain(track: Track) -> float:
    flicker = track.trace is None and track.ended_s - track.began_s < FLICKER_S
    gain = (FLICKER_GAIN if flicker else LASTING_GAIN) + ECHO_GAIN * track.end.last.echo
    return gain * (1 - track.support)


def _colours_if_near(score: float, end: Summary, start: Summary) -> float:
    return colour_score(end, start) if score > -COLOUR_LIMITS[1] else 0.0


def _went_out(earlier: Track, later: Track) -> bool:
    began = later.held[0].moment
    return began.clock_s - began.step_s - earlier.seen_s > OUTSIDE_S and earlier.end.leaving
