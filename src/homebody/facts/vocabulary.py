"""Checks a rules file against the ontology and the room, and works out which arguments are people."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches

from problog.errors import GroundingError
from problog.logic import Constant, Var

from homebody.core.errors import suggest
from homebody.core.ontology import FACTS, ZONE_KINDS, Fact
from homebody.facts.places import Place, atom_for, called
from homebody.logic.grounding import unknown_predicate
from homebody.logic.operators import goals, operators_left_to
from homebody.logic.program import Node, Program, body, heads, text_of, variable_names
from homebody.logic.sandbox import SealedEngine

PERSON, PLACE, THING = "Person", "Place", "Thing"
ACTION, OBJECT = "Action", "Object"
_WORDS = (PERSON, PLACE, THING, ACTION, OBJECT)  # the other roles are numbers
_UNKNOWN = {
    ACTION: "'{}' is not a taught action: teach it, then give the model to analyze with --actions",
    OBJECT: "'{}' is no pet, and the room file has no detector of that name under [detectors]",
}
_DECLARATIONS = ("query/1", "evidence/1", "evidence/2")
_FACTS = {(fact.name, len(fact.arguments)): fact for fact in FACTS}
_DECLARED_AS = {"near_zone": "close_to", "near_person": "close_to", "pointing_at": "reaching_towards"}
_DECLARED_AS |= {"facing_zone": "facing", "facing_person": "facing"}


def declared_fact(term: Node) -> Fact:
    """The ontology's entry for one of a circuit's inputs. Raises `LookupError` if it has none."""
    return _FACTS[_DECLARED_AS.get(term.functor, term.functor), term.arity]


def check_input(term: Node) -> None:
    """Raises what `Program.blaming` turns into a message, if perception could not answer it."""
    for role, argument in zip(declared_fact(term).arguments, term.args, strict=True):
        is_word = not argument.arity and not isinstance(argument, Constant)
        if role not in _WORDS and (is_word or not math.isfinite(float(argument))):
            raise GroundingError(f"'{argument}' should be a number ({role})")


class Vocabulary:
    """An argument has the role that the ontology gives it, or that of a variable which it shares."""

    def __init__(
        self,
        program: Program,
        places: dict[str, Place],
        names: Mapping[str, Collection[str]],
        replaced: Collection[str],
    ) -> None:
        """`names` are the actions and objects that are known. The user's rules define the `replaced`."""
        self._program, self._places, self._names = program, places, names
        self.operators = operators_left_to(program.clauses)
        self._defined = {head.signature for clause in program.clauses for head in heads(clause)}
        self._roles = {
            (f"{fact.name}/{len(fact.arguments)}", index): role
            for fact in FACTS
            if f"{fact.name}/{len(fact.arguments)}" not in replaced or names.keys().isdisjoint(fact.arguments)
            for index, role in enumerate(fact.arguments)
        }
        self._declared = set(self._roles)
        mentions = [list(self._variable_positions(clause)) for clause in program.clauses]
        while sum(map(self._spread_roles, mentions)):
            pass

    def people_in(self, term: Node) -> list[int]:
        return [index for index in range(term.arity) if self._roles.get((term.signature, index)) == PERSON]

    def subjects_in(self, term: Node) -> list[int]:
        """The arguments that a query ranges over people with: an open thing is taken to be a person."""
        things = [index for index in range(term.arity) if self._roles.get((term.signature, index)) == THING]
        return sorted(self.people_in(term) + [i for i in things if isinstance(term.args[i], Var)])

    def place_names(self, clauses: list[Node]) -> list[Node]:
        return [name for _, role, name in self._constants(clauses) if role in (PLACE, THING)]

    def check(self, clauses: list[Node]) -> None:
        """Refuse the first name in one file that means nothing here."""
        atoms = [atom for clause in clauses for atom in self._atoms(clause)]
        if not any(atom.functor == "use_module" for atom in atoms):  # then grounding finds what is unknown
            known = self._defined | {*self.operators, *SealedEngine().get_builtins(), "forall/2"}
            for atom in atoms:
                if atom.signature in self.operators:
                    self._check_order(atom)
                if atom.signature not in known:
                    raise self._program.error(unknown_predicate(atom.signature, self._defined), atom.location)
        optional = {text_of(atom.args[0]) for atom in atoms if atom.signature == "has_zone/1"}
        for atom, role, name in self._constants(clauses):
            if cause := self._objection(role, name, optional):
                raise self._program.error(cause, atom.location)
        for clause in clauses:
            self._check_variables(clause)

    def _check_order(self, use: Node) -> None:
        split = self.operators[use.signature].conditions
        if any(isinstance(condition, Constant) for condition in use.args[:split]):
            ordered = sorted(use.args, key=lambda argument: isinstance(argument, Constant))
            fix = f"{use.functor}({', '.join(map(str, ordered))})"
            hint = "" if isinstance(ordered[split - 1], Constant) else f": write {fix}"
            raise self._program.error(f"'{use.functor}' takes conditions before seconds{hint}", use.location)

    def _check_variables(self, clause: Node) -> None:
        """A variable mentioned once matches anything, which is seldom meant for a zone or a number."""
        mentions = Counter(
            name for part in (*heads(clause), body(clause)) if part for name in variable_names(part)
        )
        for goal in goals(body(clause), self.operators):
            for index, term in enumerate(goal.args):
                position = (goal.signature, index)
                if not isinstance(term, Var) or mentions[term.name] > 1 or position not in self._declared:
                    continue
                if (role := self._roles[position]) not in _WORDS:
                    raise self._program.error(f"'{term}' should be a number ({role})", goal.location)
                if role in (PLACE, THING) and term.name[0] != "_" and self._looks_like_a_zone(term.name):
                    cause = f"'{term}' begins with a capital, so it stands for any zone; write _ for that"
                    raise self._program.error(cause + suggest(term.name, self._places), goal.location)

    def _looks_like_a_zone(self, name: str) -> bool:
        names = {*self._places, *ZONE_KINDS} - {"zone", "area", "region", "room"}
        return bool(get_close_matches(atom_for(name), names, cutoff=0.85))

    def _objection(self, role: str, name: Node, optional: set[str]) -> str | None:
        text = text_of(name)
        is_number = isinstance(name, Constant) and not name.is_string()
        if role in self._names:
            known = self._names[role]
            return None if text in known else _UNKNOWN[role].format(text) + suggest(text, known)
        if role not in _WORDS:
            return None if is_number or name.arity else f"'{text}' should be a number ({role})"
        if role != PERSON and (called(self._places, text) or text in optional):
            return None
        if role == PERSON or (role == THING and is_number):
            example = f"numbered(P, {text})" if is_number else "P"
            return f"'{text}' is no person: people are variables, which begin with a capital, as in {example}"
        if not self._places:
            return f"'{text}' is not a zone: the room has none, so draw it in a room file"
        if atom_for(text) in ZONE_KINDS:
            return f"the room has no zone of the name or kind '{text}'{suggest(text, self._places)}"
        kinds = (place.kind for place in self._places.values() if place.kind != "zone")
        return f"no zone is named '{text}'{suggest(text, [*self._places, *kinds])}"

    def _atoms(self, clause: Node) -> Iterator[Node]:
        for head in heads(clause):
            yield head
            if head.signature in _DECLARATIONS:
                yield from goals(head.args[0], {})
        yield from goals(body(clause), self.operators)

    def _constants(self, clauses: list[Node]) -> Iterator[tuple[Node, str, Node]]:
        for clause in clauses:
            asked = [head.args[0] for head in heads(clause) if head.signature == "query/1"]
            for atom in self._atoms(clause):
                for index, argument in enumerate(atom.args):
                    role = self._roles.get((atom.signature, index))
                    by_number = role == PERSON and isinstance(argument, Constant) and argument.is_integer()
                    if role and not isinstance(argument, Var) and not (by_number and atom in asked):
                        yield atom, role, argument

    def _variable_positions(self, clause: Node) -> Iterator[tuple[str, tuple[str, int]]]:
        for atom in self._atoms(clause):
            for index, argument in enumerate(atom.args):
                if isinstance(argument, Var) and argument.name != "_" and atom.signature in self._defined:
                    yield argument.name, (atom.signature, index)

    def _spread_roles(self, mentions: list[tuple[str, tuple[str, int]]]) -> bool:
        """Whether anything was learnt. A person or a place says more than a thing, which may be either."""
        known = [(name, self._roles[position]) for name, position in mentions if position in self._roles]
        of_variable = dict(sorted(known, key=lambda pair: pair[1] != THING))
        learnt = {
            position: of_variable[name]
            for name, position in mentions
            if name in of_variable
            and position not in self._declared
            and self._roles.get(position) in (None, THING)
            and self._roles.get(position) != of_variable[name]
        }
        self._roles |= learnt
        return bool(learnt)
