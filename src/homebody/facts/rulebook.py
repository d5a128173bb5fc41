"""The shipped rules and the user's, joined for one room.

Rules are compiled for seats, not for people. The subject has one, and as many more are added as there are
other people with them at once, if any rule asks about others. So one circuit serves everybody.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from problog.logic import And, Constant, Term, Var

from homebody.core.errors import InputError, suggest
from homebody.core.ontology import FACTS, PET_KINDS, POSTURE_FACTS, ZONE_KINDS, is_a
from homebody.facts.carriers import Carrier, list_carriers
from homebody.facts.places import Place, atom_for, called
from homebody.facts.vocabulary import ACTION, OBJECT, Vocabulary, check_input
from homebody.logic import Rules
from homebody.logic.operators import OPERATORS, conjuncts, goals
from homebody.logic.program import Node, Program, body, heads, make_clause, sensed, text_of
from homebody.logic.sandbox import OutOfTime, time_limit
from homebody.logic.temporal import CHANGE_S
from homebody.room.file import read_typed_file

FACTS_FILE = "facts.pl"
EVERYDAY_FILE = "everyday.pl"
SHIPPED = (FACTS_FILE, EVERYDAY_FILE, "daily_living.pl")
TAUGHT = "doing"  # the fact whose actions are also activities
_SEAT = "'$seat"  # no zone can be called this
MAX_PEOPLE_IN_QUERY = 2
MAX_CURVES = 1000  # facts and activities of one person, each of which is held for the whole recording
READING_LIMIT_S = 3.0
CHANGE_DWELL_SHARE = 0.25  # of the time for which a change holds
_AFTER_LEAVING = (
    "nothing is reported of a person who has left. Make leaving an activity of the room, with these three: "
    "gone(P) :- ends(present(P)). departure :- gone(_). query(departure)."
)


@dataclass(frozen=True, slots=True)
class Activity:
    """What one answer of the circuit is about."""

    name: str
    seats: tuple[str, ...]  # none for the room as a whole, else the subject's and perhaps a partner's
    numbers: frozenset[tuple[int | None, ...]]  # whom it was asked about; None is anyone

    def is_asked_of(self, people: Sequence[int]) -> bool:
        return any(
            all(number in (None, person) for number, person in zip(numbers, people, strict=False))
            for numbers in self.numbers
        )


def seat_name(index: int) -> str:
    return f"{_SEAT}{index}'"


SUBJECT = seat_name(0)


def _atom(text: str) -> Node:
    """Built as a term and never parsed, so that a name stays a name whatever it holds."""
    return Term(text if text.isidentifier() and text[0].islower() else f"'{text}'")


def _queried(clause: Node) -> str | None:
    head = heads(clause)[0]
    return text_of(head.args[0]) if head.signature == "query/1" else None


class Rulebook:
    def __init__(
        self,
        places: dict[str, Place],
        rule_files: Sequence[Path],
        knows_clock: bool,
        actions: Iterable[str] = (),
        objects: Iterable[str] = (),
    ) -> None:
        self.places, self.program = places, Program()
        self.actions = {atom_for(name): name for name in actions}
        self._objects = list(dict.fromkeys(map(atom_for, (*PET_KINDS, *objects))))
        self.dwell_s: dict[str, float] = {}
        try:
            with time_limit(READING_LIMIT_S):
                shipped, own_files = self._shipped(), [self._read(path) for path in dict.fromkeys(rule_files)]
                with self.program.blaming():
                    self._join(shipped, own_files, knows_clock)
        except OutOfTime:
            raise self.program.error(f"has too many rules to be read in {READING_LIMIT_S:g} s") from None
        self.compiled = cache(self._compile)
        self.carriers = cache(self._carriers)
        self.applying = cache(self._applying)
        for personal in (True, False):  # so that a fault in the rules shows on loading
            self._check(self.compiled(personal, 1))

    def _shipped(self) -> list[Node]:
        texts = [((files("homebody") / "rules" / name).read_text(encoding="utf-8"), name) for name in SHIPPED]
        shipped = [clause for text, name in texts for clause in self.program.parse(text, name)]
        return shipped + self._personal_facts(shipped) + list(self._zone_activities())

    def _join(self, shipped: list[Node], own_files: list[list[Node]], knows_clock: bool) -> None:
        own = [clause for clauses in own_files for clause in clauses]
        replaced = {head.signature for clause in own for head in heads(clause)} - {"query/1", "dwell/2"}
        kept = [clause for clause in shipped if heads(clause)[0].signature not in replaced]
        replaces_any = len(kept) < len(shipped)
        kept = self._with_actions(kept, replaced)
        self.program.clauses = kept + own
        names = {ACTION: list(self.actions), OBJECT: self._objects}
        self._vocabulary = Vocabulary(self.program, self.places, names, replaced)
        for clauses in own_files:
            self._vocabulary.check(clauses)
        self.implied = [query for clauses in own_files for query in self._implied_queries(clauses)]
        self.replaced = [clause for clause in shipped if heads(clause)[0].signature in replaced]
        own += self.implied
        self.program.clauses = kept + own
        if not replaces_any:
            self._refuse_if_idle(own)
        if not knows_clock:
            self._refuse_clock(own)
        self._numbers: dict[str, set[tuple[int | None, ...]]] = {}
        self._queries: dict[bool, list[Node]] = {True: [], False: []}  # by whether they are about a person
        self._rules = list(self._room_facts())
        for clause in self.program.clauses:
            self._file_away(clause)
        for clause in own:
            self._heed_changes(clause)

    def _with_actions(self, shipped: list[Node], replaced: set[str]) -> list[Node]:
        """A taught action is reported in place of a shipped activity of its name, but not of the user's."""
        taught = [atom for atom in self.actions if f"{atom}/1" not in replaced]
        kept = [clause for clause in shipped if _queried(clause) not in taught]
        return kept + [Term("query", Term(TAUGHT, Var("_"), _atom(atom))) for atom in taught]

    def _check(self, rules: Rules) -> None:
        if (curves := len(rules.inputs) + len(rules.queries)) > MAX_CURVES:
            raise self.program.error(f"comes to {curves:,} facts and activities; the limit is {MAX_CURVES:,}")
        with self.program.blaming():
            for term in rules.inputs.values():
                check_input(term)

    def activities(self, rules: Rules) -> dict[str, Activity]:
        return {name: self._activity(term) for name, term in rules.queries.items() if term.is_ground()}

    def _read(self, path: Path) -> list[Node]:
        clauses = self.program.parse(read_typed_file(path), str(path))
        if not clauses:
            raise InputError(path, "holds no rules")
        return clauses

    def _refuse_if_idle(self, own: list[Node]) -> None:
        if own and not any(heads(clause)[0].signature in ("query/1", "dwell/2") for clause in own):
            cause = "reports nothing: write an activity of a person, as in tea(P), or ask for one with query"
            raise self.program.error(cause)

    def _refuse_clock(self, own: list[Node]) -> None:
        for goal in (goal for clause in own for goal in goals(body(clause), OPERATORS)):
            if goal.signature == "clock_between/2":
                cause = 'the time of day is not known: give the room file start_time = "22:30" under [camera]'
                raise self.program.error(cause, goal.location)

    def _personal_facts(self, shipped: list[Node]) -> list[Node]:
        defined = {heads(clause)[0].functor for clause in shipped}
        facts = [Term(fact.name, *map(Var, fact.arguments)) for fact in FACTS if fact.name not in defined]
        return [make_clause([sensed(fact)], Term("present", fact.args[0])) for fact in facts]

    def _zone_activities(self) -> Iterator[Node]:
        person = Var("P")
        for atom, place in self.places.items():
            if not is_a(place.kind, "ignore"):
                yield Term("zone", _atom(atom))
                inside = And(Term("present", person), Term("'$inside'", person, _atom(atom)))
                yield make_clause([Term(f"in_{atom}", person)], inside)
                yield Term("query", Term(f"in_{atom}", Var("_")))

    def _room_facts(self) -> Iterator[Node]:
        yield from (Term("'$action'", _atom(atom)) for atom in self.actions)
        yield from (Term("'$object'", _atom(atom)) for atom in self._objects)
        written = self._vocabulary.place_names(self.program.clauses)
        for name in {
            str(name): name for name in (*written, *map(_atom, (*self.places, *ZONE_KINDS)))
        }.values():
            yield from (Term("'$names'", name, _atom(atom)) for atom in called(self.places, text_of(name)))

    def _implied_queries(self, clauses: list[Node]) -> list[Node]:
        """A file without queries reports all that it defines about one or two people."""
        defined = {head.signature: head for clause in clauses for head in heads(clause)}
        if "query/1" in defined:
            return []
        return [
            Term("query", head.with_args(*[Var("_")] * head.arity).with_probability())
            for head in defined.values()
            if 0 < head.arity <= MAX_PEOPLE_IN_QUERY
            and self._vocabulary.people_in(head)
            and len(self._vocabulary.subjects_in(head)) == head.arity
        ]

    def _file_away(self, clause: Node) -> None:
        head = heads(clause)[0]
        if head.signature == "query/1":
            self._add_query(head.args[0], body(clause), head.location)
        elif head.signature == "dwell/2":
            self._add_dwell(head.args[0], head.args[1], head.location)
        else:
            self._rules.append(clause)

    def _heed_changes(self, clause: Node) -> None:
        """A rule that needs `starts` or `ends` holds only briefly, and never after its person has left."""
        head = heads(clause)[0]
        for goal in conjuncts(body(clause)):
            if goal.functor not in ("starts", "ends") or goal.signature not in self._vocabulary.operators:
                continue
            stated = [float(s) for s in goal.args[1:] if isinstance(s, Constant) and not s.is_string()]
            self.dwell_s.setdefault(self._label(text_of(head)), CHANGE_DWELL_SHARE * min([CHANGE_S, *stated]))
            people = [str(head.args[index]) for index in self._vocabulary.people_in(head)]
            leaving = [f"{fact}({person})" for fact in ("present", "person") for person in people]
            if goal.functor == "ends" and str(goal.args[0]) in leaving and head.signature in self._numbers:
                raise self.program.error(_AFTER_LEAVING, goal.location)

    def _add_dwell(self, activity: Node, seconds: Node, location: Node) -> None:
        names = {head.functor for clause in self.program.clauses for head in heads(clause)} | {*self.actions}
        if (name := text_of(activity)) not in names:
            raise self.program.error(f"no activity is named '{name}'{suggest(name, names)}", location)
        if not isinstance(seconds, Constant) or seconds.is_string() or seconds.value < 0:
            raise self.program.error("'dwell' needs a number of seconds, 0 or more", location)
        self.dwell_s[self._label(name)] = float(seconds.value)

    def _add_query(self, asked: Node, condition: Node | None, location: Node) -> None:
        if isinstance(asked, Var) or asked.is_negated():
            raise self.program.error("a query must name an activity, as in query(tea(_))", location)
        positions = self._vocabulary.subjects_in(asked)
        if len(positions) > MAX_PEOPLE_IN_QUERY:
            raise self.program.error("an activity may be about two people at most", location)
        arguments, conditions = list(asked.args), [condition or Term("true")]
        numbers = tuple(None if isinstance(arguments[i], Var) else int(arguments[i]) for i in positions)
        self._numbers.setdefault(asked.signature, set()).add(numbers)
        for position, seat in zip(positions, (Term(SUBJECT), Var("Partner_")), strict=False):
            if isinstance(arguments[position], Var):
                conditions.insert(0, Term("'='", arguments[position], seat))
            arguments[position] = seat
        if len(positions) > 1:
            conditions.append(Term("'$other'", Var("Partner_")))
        query = Term("query", asked.with_args(*arguments), location=location)
        self._queries[bool(positions)].append(make_clause([query], And.from_list(conditions)))

    def _compile(self, personal: bool, others: int) -> Rules:
        return self._seated(
            [*self._rules, *self._queries[personal]] if self._queries[personal] else [], others
        )

    def _carriers(self, signature: str) -> list[Carrier]:
        """The rules that somebody wrote for an activity. A fact has none."""
        carriers = list_carriers(self.program, self._rules, signature)
        return [carrier for carrier in carriers if carrier.citation.file != FACTS_FILE]

    def _applying(self, personal: bool, others: int) -> Rules:
        """A circuit that asks, of each activity with several rules, whether each of them applies."""
        signatures = dict.fromkeys(
            term.signature for term in self.compiled(personal, others).queries.values()
        )
        rivals = [
            each for carriers in map(self.carriers, signatures) if len(carriers) > 1 for each in carriers
        ]
        asking = [clause for each in rivals for clause in each.clauses(self._queries[personal])]
        return self._seated(self._rules + asking, others)

    def _seated(self, clauses: list[Node], others: int) -> Rules:
        seats = [seat_name(index) for index in range(others + 1)]
        postures = [[f"{posture}({seat})" for posture in POSTURE_FACTS] for seat in seats]
        taken = (Term("'$seat'", Term(seat)) for seat in seats)
        return Rules(self.program.with_clauses([*clauses, *taken]), postures)

    def _label(self, functor: str) -> str:
        place = self.places.get(functor[3:]) if functor.startswith("in_") else None
        return f"in_{place.name}" if place else self.actions.get(functor, functor)

    def _activity(self, term: Node) -> Activity:
        seats = tuple(str(argument) for argument in term.args if str(argument).startswith(_SEAT))
        details = [text_of(argument) for argument in term.args if str(argument) not in seats]
        name = self._label(text_of(term)) + (f"({', '.join(details)})" if details else "")
        if term.signature == f"{TAUGHT}/2" and details and details[0] in self.actions:
            name = self.actions[details[0]]
        return Activity(name, seats, frozenset(self._numbers[term.signature]))
