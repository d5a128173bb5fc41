"""Scripts drawn from a seed: the BEHAVE paper's clinical visit, and ordinary life at home."""

from collections.abc import Callable

import numpy as np

from homebody.core.errors import InputError
from homebody.simulation.director import stage
from homebody.simulation.layout import Layout, draw_room
from homebody.simulation.script import Script

PAPER_DURATION_S = 900.0
SHORTEST_VISIT_S = 180.0
USUAL_LENGTHS_S = {"drink": 70.0, "phone": 75.0, "pills": 85.0, "pay": 80.0}
WORKPLACES = {"drink": "counter", "phone": "telephone", "pills": "medicine_cabinet", "pay": "tablet"}

# How often each difficulty arises.
OMITTED, REPEATED = 0.1, 0.25
PHONE_AT_EDGE, PILLS_AWAY, IDLE_IN_ZONE = 0.5, 0.4, 0.35
DARK_CLOTHES, EXAMINER = 0.25, 0.6

_WALK_S = 14.0  # allowed for getting to a task
_MOST_BUSY = 0.5  # the share of a visit that its tasks may take
_ATTEMPTS = 50


def participant(seed: int, duration_s: float = PAPER_DURATION_S) -> Script:
    """Person 1 does the four daily activities, in any order, among unscripted movement."""
    if duration_s < SHORTEST_VISIT_S:
        raise ValueError(f"a visit takes at least {SHORTEST_VISIT_S:g} s")
    return _playable(f"participant-{seed}", seed, lambda rng: _visit(rng, seed, duration_s))


def household(
    seed: int, people: int = 2, duration_s: float = 120.0, camera_heights_m: tuple[float, float] = (0.5, 2.6)
) -> Script:
    """People who potter about a furnished room from the first frame on, at times with a pet. Nobody falls."""
    return _playable(
        f"household-{seed}", seed, lambda rng: _home_life(rng, seed, people, duration_s, camera_heights_m)
    )


def _playable(name: str, seed: int, draw: Callable[[np.random.Generator], list[str] | None]) -> Script:
    """The first draw whose room holds what it must and lets everybody get about."""
    for attempt in range(_ATTEMPTS):
        if lines := draw(np.random.default_rng([seed, attempt])):
            script = Script("\n".join(lines) + "\n", name)
            try:
                stage(script)
            except InputError:
                continue
            return script
    raise RuntimeError(f"no playable script was found for {name}")


def _visit(rng: np.random.Generator, seed: int, duration_s: float) -> list[str] | None:
    layout = draw_room(rng, seed, (2.1, 2.6))
    # Drawn from the seed alone, so that a layout that is hard to furnish does not make the difficulty rarer.
    at_edge, seated_desk = np.random.default_rng(seed).random(2) < (PHONE_AT_EDGE, 0.6)
    furnished = (
        layout.add("telephone", layout.at_pictures_edge if at_edge else layout.in_full_view)
        and layout.add("counter", layout.in_full_view)
        and layout.add("tablet", layout.in_full_view, chairs=int(seated_desk))
        and layout.add("medicine_cabinet", layout.in_full_view)
        and layout.add("table", layout.in_full_view, free_standing=True, chairs=int(rng.random() < 0.4))
        and layout.add("armchair")
    )
    if not furnished:
        return None
    _decorate(layout, ("sofa", "shelf", "plant", "coat_stand", "cupboard"))
    manner = " dark" * (rng.random() < DARK_CLOTHES) + " left_handed" * (rng.random() < 0.1)
    lines = [*layout.lines, f"recording for {duration_s:g}", "", f"person participant{manner}"]
    lines += [
        "at 3 participant: enter",
        *_tasks(rng, duration_s),
        f"participant: potter until {duration_s:g}",
    ]
    if rng.random() < EXAMINER:
        lines += ["", "examiner nurse", f"at {rng.uniform(0.02, 0.75) * duration_s:.0f} nurse: enter"]
        lines += [f"nurse: attend participant for {rng.uniform(0.03, 0.12) * duration_s:.0f}", "nurse: leave"]
    return lines


def _decorate(layout: Layout, kinds: tuple[str, ...]) -> None:
    for kind in (*kinds, "rug"):
        if layout.rng.random() < 0.55:
            layout.add(kind, free_standing=kind == "rug")


def _tasks(rng: np.random.Generator, duration_s: float) -> list[str]:
    verbs = [verb for verb in USUAL_LENGTHS_S if rng.random() > OMITTED]
    verbs += [verb for verb in verbs if rng.random() < REPEATED]
    lengths_s = {verb: USUAL_LENGTHS_S[verb] * min(duration_s / PAPER_DURATION_S, 1) for verb in verbs}
    tasks = [(_task(rng, verb), max(lengths_s[verb] * rng.lognormal(0, 0.45), 12)) for verb in verbs]
    squeeze = min(_MOST_BUSY * duration_s / max(sum(for_s for _, for_s in tasks), 1), 1)
    tasks = [(line, for_s * squeeze) for line, for_s in tasks]
    for place in WORKPLACES.values():
        if rng.random() < IDLE_IN_ZONE * min(duration_s / PAPER_DURATION_S, 1):
            tasks.append((f"go to {place}\nparticipant: wait", rng.uniform(8, 30)))
    tasks = [tasks[index] for index in rng.permutation(len(tasks))]
    spare_s = max(duration_s - sum(for_s + _WALK_S for _, for_s in tasks) - _WALK_S, 0)
    lines, clock_s = [], _WALK_S / 2
    for (line, for_s), gap_s in zip(
        tasks, rng.dirichlet(np.full(len(tasks) + 1, 1.5)) * spare_s, strict=False
    ):
        lines += [f"participant: potter until {clock_s + gap_s:.0f}", f"participant: {line} for {for_s:.0f}"]
        clock_s += gap_s + for_s + _WALK_S
    return lines


def _task(rng: np.random.Generator, verb: str) -> str:
    extra, chance = {"pills": (" away table", PILLS_AWAY), "phone": (" pacing", 0.3)}.get(verb, ("", 0.0))
    return verb + extra * (rng.random() < chance)


def _home_life(
    rng: np.random.Generator, seed: int, people: int, duration_s: float, camera_heights_m: tuple[float, float]
) -> list[str] | None:
    layout = draw_room(rng, seed, camera_heights_m, longest_m=7.5)
    layout.add("table", free_standing=True, chairs=int(rng.integers(1, 3)))
    layout.add("armchair")
    _decorate(layout, ("bed", "sofa", "counter", "television", "shelf", "plant", "coat_stand", "cupboard"))
    lines = [*layout.lines, f"recording for {duration_s:g}"]
    places = layout.free_places(people + 2)
    if len(places) < people + 2:
        return None
    seats = [piece.name for piece in layout.world.home.pieces if piece.model.seats]
    for number, place in enumerate(places[:people], start=1):
        where, first = f"at {place}", ""
        if seats and rng.random() < 0.4:
            where, first = f"on {seats.pop()}", f"p{number}: wait for {rng.uniform(10, 60):.0f}\n"
        lines += [
            f"person p{number} {where}{' dark' * (rng.random() < 0.1)}",
            f"{first}p{number}: potter until {duration_s:g}",
        ]
    if rng.random() < 0.4:
        lines += [f"{rng.choice(('cat', 'dog'))} pet at {places[-2]}", f"pet: potter for {duration_s:g}"]
    if rng.random() < 0.3:
        lines.append(f"at {rng.uniform(0, duration_s):.0f} room: drop_coat at {places[-1]}")
    return lines
