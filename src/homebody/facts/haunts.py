"""Zones that people's own movements suggest: where they come and go, and where they stay."""

from collections.abc import Iterator, Sequence

import numpy as np

from homebody.calibration.outlines import outline_of
from homebody.calibration.proposals import Proposal
from homebody.core.observations import BOX_COLUMNS
from homebody.core.wording import count_of, format_duration
from homebody.facts.coverage import NOTABLE_S, Coverage
from homebody.facts.person import PersonFacts, Setting

REACH_M, MARGIN_M = 0.6, 0.35  # of the spots that make one place, and of its zone around them
MOST_PLACES, MOST_TRIED = 4, 200
FARTHEST_M = 15.0
SHORTEST_VISIT_S, SHORTEST_WAY_M = 1.5, 0.8  # less may be a false track
FEWEST_PASSES, HANDOVER_S = 2, 5.0
NEAR_EDGE = 0.06  # picture units
LEAST_STAY_S = 20.0
CELL_M, CORE_SHARE = 0.1, 0.9  # the zone of a stay holds this much of its time


def entrances(people: Sequence[PersonFacts], coverage: Coverage, setting: Setting) -> Iterator[Proposal]:
    """Away from the picture's edge people must both appear and vanish, or it is only where they get lost."""
    passes = np.array([each for person in people for each in _passes(person, coverage, setting)])
    passes = passes.reshape(-1, 5)
    passes = passes[np.argsort(passes[:, 0])]
    (times_s, arrives, at_edge), spots_m = passes[:, :3].T, _on_floor(passes[:, 3:], setting)
    # A track that ends where and when another begins is one person, who went nowhere.
    close = (np.diff(times_s) < HANDOVER_S) & (np.hypot(*np.diff(spots_m, axis=0).T) < 2 * REACH_M)
    handovers, weights = np.flatnonzero(close & (np.diff(arrives) != 0)), np.ones(len(passes))
    weights[handovers] = weights[handovers + 1] = 0
    for members in _gather(spots_m, weights, FEWEST_PASSES):
        if at_edge[members].mean() >= 0.5 or 0 < arrives[members].mean() < 1:
            outline = outline_of(setting.camera, spots_m[members], MARGIN_M)
            reason = f"People came or went here {count_of(len(members), 'time')}."
            yield Proposal("entrance", "door", "feet", outline, reason)


def stays(people: Sequence[PersonFacts], setting: Setting) -> Iterator[Proposal]:
    """Outside the zones that the room has. Lying on the floor is not staying."""
    feet, seconds = [np.empty((0, 2))], [np.empty(0)]
    for person in people:
        still = (person.moving() < 0.5) & (person.floor_level() < 0.5) & (person.seen() > 0.5)
        for atom in setting.places:
            still &= person.in_zone(atom) < 0.5
        feet.append(person.body.anchors["feet"][still])
        seconds.append(((person.timeline.ends_s - person.timeline.times_s) * person.present())[still])
    spots_m = _on_floor(np.concatenate(feet), setting)
    cells, members = np.unique(np.rint(spots_m / CELL_M) @ (1, 1j), return_inverse=True)
    spots_m, times_s = (
        np.column_stack([cells.real, cells.imag]) * CELL_M,
        np.bincount(members, np.concatenate(seconds)),
    )
    for members in _gather(spots_m, times_s, LEAST_STAY_S):
        total_s, longest_first = times_s[members].sum(), members[np.argsort(-times_s[members])]
        core = longest_first[: times_s[longest_first].cumsum().searchsorted(CORE_SHARE * total_s) + 1]
        outline = outline_of(setting.camera, spots_m[core], MARGIN_M)
        yield Proposal("spot", "area", "feet", outline, f"People stayed here for {format_duration(total_s)}.")


def _passes(person: PersonFacts, coverage: Coverage, setting: Setting) -> Iterator[tuple[float, ...]]:
    """Each time that they come or go on foot: when, whether they arrive, whether at an edge, and the feet."""
    line, body, boxes = person.timeline, person.body, person.rows[BOX_COLUMNS].to_numpy()
    on_foot = np.flatnonzero((person.seen() > 0.5) & (body.floor_level < 0.5))
    for first, last in zip(line.firsts, line.lasts, strict=True):
        rows = on_foot[slice(*on_foot.searchsorted((first, last + 1)))]
        if not len(rows) or np.ptp(line.times_s[rows]) < SHORTEST_VISIT_S:
            continue
        if np.hypot(*np.ptp(body.position_m[rows], axis=0)) < SHORTEST_WAY_M:
            continue
        for row, end, arrives in ((rows[0], first, True), (rows[-1], last, False)):
            before_s, after_s = line.times_s[[end]] - NOTABLE_S, line.ends_s[[end]] + NOTABLE_S
            watched = before_s > 0 and after_s < setting.scene.duration_s
            if watched and not coverage.interrupted(before_s, after_s).any():
                at_edge = np.abs(boxes[row, [0, 2, 3]] - 0.5).max() > 0.5 - NEAR_EDGE
                yield line.times_s[row], arrives, at_edge, *body.anchors["feet"][row]


def _on_floor(feet: np.ndarray, setting: Setting) -> np.ndarray:
    """Feet outside the picture count at its edge, beyond which a zone that reaches it goes on."""
    return setting.camera.locate_at_height(np.nan_to_num(feet).clip(0, 1), far_m=FARTHEST_M)[:, :2]


def _gather(spots_m: np.ndarray, weights: np.ndarray, least: float) -> Iterator[np.ndarray]:
    """The spots around the weightiest place, then around the next that is clear of it."""
    spots, weights = spots_m @ (1, 1j), weights.copy()
    for _ in range(MOST_PLACES if len(spots) else 0):
        around = np.abs(spots - spots[np.argsort(-weights)[:MOST_TRIED], None]) < REACH_M
        members = np.flatnonzero(around[(around @ weights).argmax()] & (weights > 0))
        if weights[members].sum() < least:
            return
        yield members
        middle = np.average(spots[members], weights=weights[members])
        weights[np.abs(spots - middle) < REACH_M + MARGIN_M] = weights[members] = 0
