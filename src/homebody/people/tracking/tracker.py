"""The sliding-window tracker of BEHAVE (section 3.2), with re-identification after an absence."""

import math
from collections import deque
from collections.abc import Sequence

from homebody.core.camera import Intrinsics
from homebody.core.detection import Detection
from homebody.core.observations import IdentityDoubt
from homebody.people.tracking.identities import Identities, in_place
from homebody.people.tracking.paths import best_joins, extend_tracks
from homebody.people.tracking.release import Release, TrackPoint
from homebody.people.tracking.sighting import Moment, Sighting, mark_overlaps
from homebody.people.tracking.track import HOLD_S, WINDOW_S, Track

LONGEST_STEP_S = 2.0  # a longer jump in time was not watched, and nobody is missed during it
SHORTEST_STEP_S = 1e-4
LONGEST_GAP_S = 10.0  # that is filled in
BATCH_S = 0.3  # paths that begin within this of each other are placed in one pass
STRAY_S = 1.0  # how long a path that is not yet a person waits to be continued


class Tracker:
    """Give it each instant's detections in order, and flush it at the end.

    `aspect` is the picture's width over its height. Points come late and out of order, each one once.
    """

    def __init__(self, aspect: float, intrinsics: Intrinsics | None = None) -> None:
        self._aspect, self._intrinsics = aspect, intrinsics
        self._moments: deque[Moment] = deque()
        self._tracks: list[Track] = []  # in view or lately lost
        self._identities = Identities()

    @property
    def doubts(self) -> list[IdentityDoubt]:
        """In order of time. They are complete only after `flush`."""
        return sorted(self._identities.doubts, key=lambda doubt: doubt.time_s)

    def update(self, instant: int, time_s: float, detections: Sequence[Detection]) -> list[TrackPoint]:
        now = self._advance(instant, time_s)
        if not detections and not self._tracks:
            return []
        sightings = [Sighting(now, detection, self._aspect, self._intrinsics) for detection in detections]
        mark_overlaps(sightings)
        self._tracks += map(Track, extend_tracks(self._tracks, sightings, now))
        next_s = now.clock_s + now.step_s
        if any(not track.placed and next_s - track.began_s > WINDOW_S + BATCH_S for track in self._tracks):
            self._place(now.clock_s)
        return self._settle(now.clock_s)

    def flush(self) -> list[TrackPoint]:
        """Decide everything that is still open, on the evidence so far."""
        for track in self._tracks:
            track.take_last_word()
        self._place(math.inf)
        return self._settle(math.inf)

    def _advance(self, instant: int, time_s: float) -> Moment:
        before = self._moments[-1] if self._moments else Moment(instant, time_s, 0.0, 0.0)
        step_s = min(max(time_s - before.time_s, SHORTEST_STEP_S), LONGEST_STEP_S)
        now = Moment(instant, time_s, before.clock_s + step_s, step_s)
        self._moments.append(now)
        while self._moments[0].clock_s < now.clock_s - HOLD_S - LONGEST_GAP_S - WINDOW_S:
            self._moments.popleft()
        return now

    def _place(self, now_s: float) -> None:
        """Keep the best paths' links that are leaving the window. The later ones are decided again."""
        joins = best_joins(self._tracks)
        absorbed: dict[Track, Track] = {}
        for later in self._tracks:
            if later.placed or now_s - later.began_s < WINDOW_S - SHORTEST_STEP_S:
                continue
            later.placed = True
            if join := joins.get(later):
                earlier = absorbed[later] = absorbed.get(join.earlier, join.earlier)
                if earlier.release and join.rival and join.rival.release:
                    people = earlier.release.person, join.rival.release.person
                    self._identities.flag(later.held[0].moment.time_s, *people, 1 - join.probability)
                earlier.absorb(later)
        self._tracks = [track for track in self._tracks if track not in absorbed]

    def _settle(self, now_s: float) -> list[TrackPoint]:
        for track in [each for each in self._tracks if each.placed and not each.release and each.confirmed]:
            self._identify(track)
        self._identities.review(now_s)
        points = [point for track in self._tracks if track.release for point in track.release.take(now_s)]
        self._tracks = [track for track in self._tracks if _may_go_on(track, now_s)]
        return points

    def _identify(self, track: Track) -> None:
        absent = [person for person in self._identities.people if person.track.precedes(track)]
        person = self._identities.recognise(track, absent)
        if person is None:
            track.number(Release(self._identities.enrol(track, absent).number, self._moments))
            return
        known = person.track
        stayed = in_place(known.end, track.start) > 0.5 and not known.end.walking
        known.absorb(track, fill=stayed and track.held[0].moment.clock_s - known.ended_s < LONGEST_GAP_S)
        self._tracks = [known, *(each for each in self._tracks if each not in (track, known))]


def _may_go_on(track: Track, now_s: float) -> bool:
    waited_s = now_s - track.ended_s - WINDOW_S - BATCH_S
    if track.release:
        return waited_s < LONGEST_GAP_S and not track.disowned
    return waited_s < max(STRAY_S, 2 * track.end.last.moment.step_s)
