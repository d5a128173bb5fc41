"""The link score: how much likelier it is that one path goes on as another than that they are two bodies.

It adds up the six descriptors of the BEHAVE tracker. Each is a log likelihood ratio, so they need no weights,
and one that the sensor does not give adds nothing.
"""

import math

from homebody.people.tracking.motion import log_density
from homebody.people.tracking.summary import Summary

NEWCOMER = -5.0  # log density of paths that begin in the open, for each squared body size
MISS_COST = 1.0  # for each e-fold of time without a detection
MISS_S = 0.3
FASTEST = 3.0  # body sizes a second

# How far a descriptor strays on one body: at once, and each second after. Then how far between two bodies.
AREA = (0.25, 0.2, 0.8)  # logarithm
SHAPE_RATIO = (0.2, 0.2, 0.45)  # logarithm
PLACE_M = (0.25, 0.6, 2.5)

# The distance that speaks neither for nor against, and the evidence for each unit nearer.
HISTOGRAM = (0.39, 26.0)
DOMINANT_COLOUR = (0.5, 1.0)
CROWDED_TRUST = 0.6  # in colours that were only seen mixed with another person's
COLOUR_LIMITS = (-9.0, 5.0)  # a match of plain clothes counts for less


def link_score(end: Summary, start: Summary) -> float:
    """The evidence of place and size. `start` is a path read backwards to its beginning."""
    gap_s = max(start.last.moment.clock_s - end.last.moment.clock_s, 0.0)
    size = (end.size + start.size) / 2
    if math.hypot(start.motion.x - end.motion.x, start.motion.y - end.motion.y) > size * (
        1 + FASTEST * gap_s
    ):
        return -math.inf
    wider, taller = start.log_width - end.log_width, start.log_height - end.log_height
    score = log_density(end.motion, start.motion.reversed(), gap_s, size) - NEWCOMER
    score -= MISS_COST * math.log1p(max(gap_s - start.last.moment.step_s, 0.0) / MISS_S)
    score += _agreement(wider + taller, gap_s, AREA) + _agreement(wider - taller, gap_s, SHAPE_RATIO)
    if end.place_m and start.place_m:
        score += 2 * _agreement(math.dist(end.place_m, start.place_m), gap_s, PLACE_M)
    return score


def colour_score(first: Summary, second: Summary) -> float:
    """The evidence of the histogram and the dominant colour together."""
    if not (first.look and second.look and (differences := first.look.differences(second.look))):
        return 0.0
    laws = zip(differences, (HISTOGRAM, DOMINANT_COLOUR), strict=True)
    score = sum(slope * (neutral - difference) for difference, (neutral, slope) in laws)
    if score > 0:
        score = min(score, COLOUR_LIMITS[1] * (1 - min(first.look.plainness, second.look.plainness) ** 2))
    trust = 1.0 if first.clear_view and second.clear_view else CROWDED_TRUST
    return trust * max(score, COLOUR_LIMITS[0])


def _agreement(difference: float, gap_s: float, spreads: tuple[float, float, float]) -> float:
    """The log ratio of two Student laws. Their heavy tails keep one wild descriptor from breaking a link."""
    at_once, each_second, strangers = spreads
    same = min(math.hypot(at_once, each_second * gap_s), strangers)
    tails = math.log1p((difference / strangers) ** 2 / 4) - math.log1p((difference / same) ** 2 / 4)
    return math.log(strangers / same) + 2.5 * tails
