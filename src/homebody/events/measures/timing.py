"""Where the stopwatch starts for a test that begins on a chair."""

from homebody.core.trial import Trial
from homebody.events.measures.transfers import Transfer

LONGEST_WAIT_S = 20.0  # from "Go" until half risen
FALSE_START_S = 0.7
TRIES_S = 2.3


def follows_go(rise: Transfer, trial: Trial) -> bool:
    return trial.go_s is None or rise.middle_s - trial.go_s < LONGEST_WAIT_S


def stopwatch_start(rise: Transfer, trial: Trial) -> tuple[float, str, list[str]]:
    """The time, what it is in the protocol's words, and any doubts about it."""
    if trial.go_s is None:
        notes = ["first seen already rising, so the time may be short"] if rise.cut_short else []
        if (before_s := rise.seat_off_s - rise.seated_s) > TRIES_S:
            notes.append(f"{before_s:.1f} s of movement on the seat is taken as tries to rise")
        return rise.seated_s, "movement onset", notes
    early_s = trial.go_s - rise.seated_s
    return trial.go_s, "Go", [f"moved {early_s:.1f} s before Go"] if early_s > FALSE_START_S else []
