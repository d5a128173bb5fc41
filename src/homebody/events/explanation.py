"""Why an activity has its probability at some instants, by asking the circuit what else might have been.

A fact is changed over all the time that the rules look back on, so the answers hold through operators too.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from homebody.core.explanation import Cause, Citation, Explanation
from homebody.core.ontology import POSTURE_FACTS
from homebody.facts.person import PersonFacts
from homebody.facts.rulebook import SUBJECT
from homebody.facts.seating import Seating
from homebody.facts.vocabulary import declared_fact
from homebody.logic.program import Node, text_of

NOTABLE = 0.05  # the least change of probability that is worth a mention
MOST_MISSING = 4
_NEVER_SURE = 0.01  # while searching for what is missing, so that two impossible facts can be told apart

Changes = frozenset[tuple[str, bool]]  # facts, each made surely true or surely false


class Moments:
    """One query at some instants of a timeline. Every question is put for all of them at once."""

    def __init__(self, seating: Seating, query: str, indices: Sequence[int] | np.ndarray) -> None:
        self._seating, self._query, self._indices = seating, query, np.asarray(indices)
        self._rules, times_s = seating.rules.about([query]), seating.timeline.times_s
        memory_s = np.inf if self._rules.has_lasting_states else self._rules.memory_s
        firsts = np.maximum(np.searchsorted(times_s, times_s[self._indices] - memory_s) - 1, 0)
        marks = np.zeros(self._indices.max() + 2, np.int32)
        np.add.at(marks, firsts, 1)
        np.add.at(marks, self._indices + 1, -1)
        self._chosen = np.flatnonzero(marks.cumsum())
        self._excerpt = seating.excerpt(self._rules, self._chosen)
        real = np.flatnonzero(self._excerpt.real)
        self._firsts, self._places = (
            real[np.searchsorted(self._chosen, at)] for at in (firsts, self._indices)
        )
        # Being there at all, and the kind of camera, are no reasons that anybody could act on.
        self._open = [
            name
            for name, term in self._rules.inputs.items()
            if name != f"present({SUBJECT})" and term.functor != "arms_seen"
        ]
        self._answers: dict[tuple[Changes, float], np.ndarray] = {}

    def explain(self) -> Iterator[Explanation]:
        seating, probabilities = self._seating, self._answer()
        activity = seating.activities[self._query]
        rules = self._carrying_rules() if probabilities.max() > 0.5 else []
        for moment, (index, probability) in enumerate(zip(self._indices, probabilities, strict=True)):
            seated, likely = seating.seated_at(index), probability > 0.5
            partner = seated.get(activity.seats[1]) if len(activity.seats) > 1 else None
            yield Explanation(
                person=seating.subject.number if seating.subject else None,
                activity=activity.name,
                other_person=partner.number if partner else None,
                time_s=float(seating.timeline.times_s[index]),
                probability=float(probability),
                timed=bool(self._rules.evaluator.lookbacks),
                rule=rules[moment] if likely else None,
                supports=self._supports(moment, seated) if likely else (),
                missing=self._missing(moment, seated),
            )

    def _answer(self, changes: Changes = frozenset(), doubt: float = 0.0) -> np.ndarray:
        if (changes, doubt) not in self._answers:
            excerpt = self._excerpt
            kept = 1 - (len(POSTURE_FACTS) + 1) * doubt  # so that the postures still sum to less than 1
            facts = excerpt.facts | {name: excerpt.facts[name] * kept + doubt for name in self._open if doubt}
            for name, truth in changes:
                facts |= dict.fromkeys(self._rivals(name) if truth else (), np.zeros(len(excerpt.real)))
                facts[name] = excerpt.real * float(truth)
            answers = self._rules.stream().update(facts, excerpt.times_s, excerpt.observed)
            self._answers[changes, doubt] = answers[self._query][self._places]
        return self._answers[changes, doubt]

    def _rivals(self, name: str) -> list[str]:
        term = self._rules.inputs[name]
        postures = [f"{posture}({term.args[0]})" for posture in POSTURE_FACTS]
        return [other for other in postures if other in self._rules.inputs] if name in postures else []

    def _supports(self, moment: int, seated: dict[str, PersonFacts]) -> tuple[Cause, ...]:
        """If a posture helps, the others are not named, since each of them would harm."""
        floor = self._answer()[moment] - NOTABLE
        without = {
            (name, truth): self._answer(frozenset({(name, not truth)}))[moment]
            for name in self._open
            for truth in (True, False)
        }
        helping = [change for change, otherwise in without.items() if otherwise < floor]
        implied = {(rival, False) for name, truth in helping if truth for rival in self._rivals(name)}
        causes = [
            self._cause(*change, without[change], moment, seated, recall=True)
            for change in helping
            if change not in implied
        ]
        distinct = {cause.text: cause for cause in causes}.values()  # empty seats all say the same
        return tuple(sorted(distinct, key=lambda cause: (" not " in cause.text, round(cause.otherwise, 2))))

    def _missing(self, moment: int, seated: dict[str, PersonFacts]) -> tuple[Cause, ...]:
        changes: Changes = frozenset()
        causes: list[Cause] = []
        while self._answer(changes)[moment] <= 0.5:
            settled = {
                other for name, truth in changes for other in (name, *(self._rivals(name) if truth else ()))
            }
            options = [(name, truth) for name in self._open if name not in settled for truth in (True, False)]
            if len(causes) == MOST_MISSING or not options:
                return ()
            best = max(options, key=lambda option: self._answer(changes | {option}, _NEVER_SURE)[moment])
            changes |= {best}
            causes.append(self._cause(*best, self._answer(changes)[moment], moment, seated))
        return tuple(causes)

    def _carrying_rules(self) -> list[Citation | None]:
        """At each moment, the activity's rule that would give the most on its own."""
        seating, asked = self._seating, self._rules.queries[self._query]
        carriers = seating.rulebook.carriers(asked.signature)
        if len(carriers) < 2:
            return [carriers[0].citation if carriers else None] * len(self._indices)
        rules = seating.rulebook.applying(seating.subject is not None, seating.others)
        rules = rules.about(rules.queries.keys() & {str(each.applies(asked)) for each in carriers})
        excerpt = seating.excerpt(rules, self._chosen)
        applies = rules.stream().update(excerpt.facts, excerpt.times_s, excerpt.observed)
        never = np.zeros(len(excerpt.real))
        worth = [
            each.weight * applies.get(str(each.applies(asked)), never)[self._places] for each in carriers
        ]
        return [carriers[best].citation for best in np.argmax(worth, axis=0)]

    def _cause(
        self,
        name: str,
        truth: bool,
        otherwise: float,
        moment: int,
        seated: dict[str, PersonFacts],
        recall: bool = False,
    ) -> Cause:
        """With `recall`, what is unlikely now but was likely in the time looked back on is given as then."""
        term = self._rules.inputs[name]
        fact = declared_fact(term)
        nouns = (self._noun(argument, seated) for argument in term.args)
        text = fact.meaning.format_map(dict(zip(fact.arguments, nouns, strict=True)))
        window = slice(self._firsts[moment], self._places[moment] + 1)
        values = abs(self._excerpt.facts[name][window][self._excerpt.real[window]] - float(not truth))
        earlier = bool(recall and values[-1] < 0.5 < values.max())
        said = text if truth else _deny(text)
        return Cause(said, float(values.max() if earlier else values[-1]), float(otherwise), earlier)

    def _noun(self, term: Node, seated: dict[str, PersonFacts]) -> str:
        if person := seated.get(str(term)):
            return f"person {person.number}"
        text, places = text_of(term), self._seating.rulebook.places
        if text.startswith("$"):  # an empty seat
            return "somebody else" if seated else "somebody"
        return f"the zone “{places[text].name}”" if text in places else text


def _deny(text: str) -> str:
    return (
        text.replace("somebody", "nobody", 1)
        if text.startswith("somebody")
        else text.replace(" is ", " is not ", 1)
    )


def explain_instant(seating: Seating, time_s: float) -> Iterator[Explanation]:
    index = int(np.searchsorted(seating.timeline.times_s, time_s, side="right")) - 1
    if index < 0 or time_s >= seating.timeline.ends_s[index]:
        return
    seated = seating.seated_at(index)
    for query, activity in seating.activities.items():
        people = [seated[seat].number for seat in activity.seats if seat in seated]
        if len(people) == len(activity.seats) and activity.is_asked_of(people):
            yield from Moments(seating, query, [index]).explain()
