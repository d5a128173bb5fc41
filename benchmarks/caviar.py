"""Activities of two people from CAVIAR's labelled tracks, with weights fitted across folds of scenes.

F1 is over frames and unordered pairs; a group of three is three pairs. The rules' form was written with all
scenes in view: only their weights are held out.

A dropped fact is unknown. Probabilistic rules are given its probability, from its last report. Deterministic
rules have the same clauses without weights, and take it as false; the `held` ones take its last report.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.support.lobby import FRAMES_IN_S, MOVEMENTS, NEW_PAIR, Pairs, read_pairs
from homebody.events.intervals import decide
from homebody.facts.soft import last_true
from homebody.logic import Rules
from homebody.logic.learning import Example, fit

RULES = Path(__file__).with_name("support") / "caviar.pl"
FOLDS = 5
DROPPED = 0.3
CORRELATION_S = 2.0


def run(data: Path, quick: bool) -> dict[str, object]:
    pairs = read_pairs(data / "caviar")
    exclusive = [[f"{movement}({who})" for movement in MOVEMENTS] for who in "ab"]
    rules = Rules.from_text(RULES.read_text(encoding="utf-8"), list(pairs.facts), exclusive)
    doubtful, absent, held = drop_facts(pairs)
    figures: dict[str, object] = {"pair_frames": len(pairs.scenes)}
    for query, truth in pairs.truths.items():
        own = rules.about([query])
        certain = own.reweighted(np.ones(len(own.parameters)))
        found = {
            "f1": cross_validate(own, pairs),
            "deterministic_f1": recognise(certain, pairs),
            "always_f1": np.ones_like(truth),
            "when_close_f1": pairs.facts["within(25)"] > 0,
            "dropped_f1": cross_validate(own, doubtful),
            "dropped_deterministic_f1": recognise(certain, absent),
            "dropped_deterministic_held_f1": recognise(certain, held),
        }
        figures |= {f"{query}_{name}": f1(answers, truth) for name, answers in found.items()}
    return figures


def recognise(rules: Rules, pairs: Pairs) -> np.ndarray:
    [probability] = rules.evaluate(pairs.facts, pairs.timeline.times_s).values()
    return decide(probability, pairs.timeline)


def cross_validate(rules: Rules, pairs: Pairs) -> np.ndarray:
    [query], found = rules.queries, np.zeros(len(pairs.scenes), bool)
    for fold in range(FOLDS):
        held_out = pairs.scenes % FOLDS == fold
        truths, weights = {query: pairs.truths[query]}, {query: ~held_out / FRAMES_IN_S}
        values = fit([Example(rules, pairs.facts, pairs.timeline.times_s, truths, weights)])
        found[held_out] = recognise(rules.reweighted(values), pairs)[held_out]
    return found


def drop_facts(pairs: Pairs) -> tuple[Pairs, ...]:
    """Facts are lost at random frames, a person's movements as one, and become doubtful, false or held."""
    random, times_s = np.random.default_rng(0), pairs.timeline.times_s
    moved = {who: random.random(len(times_s)) for who in "ab"}
    doubtful, absent, held = (dict(pairs.facts) for _ in range(3))
    for name in sorted(pairs.facts.keys() - {NEW_PAIR}):
        draws = moved[name[-2]] if name.partition("(")[0] in MOVEMENTS else random.random(len(times_s))
        kept = draws >= DROPPED
        absent[name], latest = pairs.facts[name] * kept, last_true(kept).clip(0)
        remembered = np.exp((times_s[latest] - times_s) / CORRELATION_S)
        doubtful[name] = remembered * absent[name][latest] + (1 - remembered) * absent[name][kept].mean()
        held[name] = doubtful[name].round()
    return tuple(replace(pairs, facts=facts) for facts in (doubtful, absent, held))


def f1(found: np.ndarray, truth: np.ndarray) -> float:
    return float(2 * (found & truth).sum() / (found.sum() + truth.sum()))
