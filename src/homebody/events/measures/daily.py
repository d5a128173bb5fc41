"""The table of daily activities: how often, how long and in what order each task was done."""

import numpy as np

from homebody.core.coding import PRESENT, UNOBSERVED
from homebody.core.trial import Trial
from homebody.events.agreement import spans
from homebody.events.measures.footage import Footage, NotMeasuredError, Row

COLUMNS = ("tasks_done", "repetitions", "omissions", "order", "omitted", "unknown", "unobserved_s")
PAUSE_S = 15.0  # a task taken up again within this time, with no other between, is the same go at it
SHORTEST_TASK_S = 6.0  # unobserved for this long, a task could have been done
TOGETHER_S = 3.0  # two numbers that are in the room together for longer are two people
PROTOCOL = f"Daily activities; a task resumed within {PAUSE_S:g} s counts once; duration is the time on tasks"


def measure(footage: Footage, trial: Trial) -> list[Row]:
    tasks = footage.read_tasks()
    if not tasks:
        raise NotMeasuredError("no daily activity was looked for: give the room its zones, or give rules")
    window = np.array(footage.window_s(trial))
    people, notes = _participant(footage, trial, window)
    done = {task: _within(footage.spans(task, people=people), window) for task in tasks}
    blind = _within(footage.spans(UNOBSERVED), window)
    order = _order(done, blind)
    missing = [task for task in tasks if task not in order]
    could_hide = np.diff(blind).max(initial=0) >= SHORTEST_TASK_S
    omitted, unknown = ([], missing) if could_hide else (missing, [])
    row: Row = {"person": people[0], "start_s": window[0], "end_s": window[1]}
    row |= {
        "duration_s": spans.length(spans.union(done.values())),
        "tasks_done": len(set(order)),
        "repetitions": len(order) - len(set(order)),
        "omissions": len(omitted),
        "order": " > ".join(order),
        "omitted": " ".join(omitted),
        "unknown": " ".join(unknown),
        "unobserved_s": spans.length(blind),
    }
    for task in tasks:
        figures = (None, None) if task in unknown else (order.count(task), spans.length(done[task]))
        row |= zip((f"{task}_count", f"{task}_duration_s"), figures, strict=True)
    if could_hide:
        notes.append("part of the time was unobserved, so counts and durations may be short")
    return [row | {"protocol": PROTOCOL, "notes": notes}]


def _within(times: np.ndarray, window: np.ndarray) -> np.ndarray:
    clipped = times.clip(*window)
    return clipped[clipped[:, 1] > clipped[:, 0]]


def _participant(footage: Footage, trial: Trial, window: np.ndarray) -> tuple[list[int], list[str]]:
    """Whoever is there longest, with the numbers that they may have had while that one is away."""
    if trial.person is not None:
        return [trial.person], []
    stays = {person: _within(footage.spans(PRESENT, people=[person]), window) for person in footage.people}
    longest_first = sorted(
        (each for each in stays if len(stays[each])), key=lambda each: -spans.length(stays[each])
    )
    if not longest_first:
        raise NotMeasuredError("no participant was seen between the trial's start and end")
    own: list[int] = []
    for person in longest_first:
        if spans.shared(spans.union(stays[each] for each in own), stays[person]) <= TOGETHER_S:
            own.append(person)
    notes = [f"people {', '.join(map(str, own))} are taken as one"] if len(own) > 1 else []
    if len(own) < len(longest_first):
        notes.append(f"person {own[0]}, who is there longest, is taken as the participant")
    return own, notes


def _order(done: dict[str, np.ndarray], blind: np.ndarray) -> list[str]:
    """Time that was not observed is no proof of a break."""
    order: list[str] = []
    ends_s: dict[str, float] = {}
    goes = sorted((start_s, end_s, task) for task, own in done.items() for start_s, end_s in own.tolist())
    for start_s, end_s, task in goes:
        pause = np.array([[ends_s.get(task, 0.0), start_s]])
        resumed = order[-1:] == [task] and spans.length(pause) - spans.shared(blind, pause) <= PAUSE_S
        if not resumed:
            order.append(task)
        ends_s[task] = end_s
    return order
