"""Agreement on events that call for help. What counts is that one is noticed, whoever it is ascribed to."""

from collections.abc import Sequence

import numpy as np

from homebody.events.agreement import spans
from homebody.events.agreement.results import AlertAgreement
from homebody.events.agreement.statistics import ratio
from homebody.events.agreement.subjects import Pairing, anybodys

TOLERANCE_S = 2.0
DAY_S = 86_400


def compare_alerts(activity: str, pairings: Sequence[Pairing]) -> AlertAgreement:
    """An event in time that Homebody did not observe is missed: nobody was told."""
    coded_count, false_alarms, delays_s = 0, 0, []
    for pairing in pairings:
        coded, found = (anybodys(side.values(), activity) for side in (pairing.coded, pairing.found))
        first = _first_near(coded, found)
        delays_s += (found[first[first >= 0], 0] - coded[first >= 0, 0]).tolist()
        coded_count += len(coded)
        false_alarms += int(np.sum(_first_near(found, spans.union([coded, pairing.uncoded])) < 0))
    return AlertAgreement(
        activity=activity,
        coded=coded_count,
        detected=len(delays_s),
        sensitivity=ratio(len(delays_s), coded_count),
        median_delay_s=float(np.median(delays_s)) if delays_s else None,
        false_alarms=false_alarms,
        false_alarms_per_day=ratio(false_alarms * DAY_S, sum(pairing.observed_s for pairing in pairings)),
    )


def _first_near(events: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each event, the first of the others that comes within the tolerance of it, or -1."""
    first = np.searchsorted(others[:, 1], events[:, 0] - TOLERANCE_S)
    return np.where(np.append(others[:, 0], np.inf)[first] <= events[:, 1] + TOLERANCE_S, first, -1)
