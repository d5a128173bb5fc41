"""Parsed ProbLog from any number of files, which remembers the line that each term came from."""

import re
import warnings
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from problog.errors import GroundingError, ParseError, ProbLogError
from problog.logic import AnnotatedDisjunction, Clause, Or, Term, Var
from problog.program import DefaultPrologFactory, PrologString, SimpleProgram

from homebody.core.errors import InputError
from homebody.logic.typos import find_typo

type Node = Any  # a ProbLog term, clause or formula; the library has no type annotations

MAX_CHARACTERS = 500_000
_REST_OF_CLAUSE = re.compile(r"(%.*+|[^%])*?\.(?=\s|%|$)")


class _Factory(DefaultPrologFactory):  # type: ignore[misc]
    """ProbLog refuses a bad head without saying where it is."""

    def build_clause(self, *parts: Node, location: int | None = None, **named: Node) -> Node:
        try:
            return super().build_clause(*parts, location=location, **named)
        except GroundingError as error:
            raise GroundingError(error.base_message, (self.loc_id, location)) from error


class Program:
    """`clauses` is what gets compiled. `parse` leaves it alone, so that a caller can choose what to add."""

    def __init__(self) -> None:
        self.clauses: list[Node] = []
        self.texts: dict[str, str] = {}  # by the name of each file, in the order read
        self._names = ["rules"]  # ProbLog keeps file number 0 for text without a name
        self._line_ends: list[list[int] | None] = [None]

    def parse(self, text: str, name: str) -> list[Node]:
        if len(text) > MAX_CHARACTERS:
            raise InputError(name, f"is longer than the {MAX_CHARACTERS:,} characters that rules may have")
        source = PrologString(text + "\n", factory=_Factory(), identifier=len(self._names))
        self._names.append(name)
        self.texts[name] = text
        self._line_ends.append(source.line_info[0])
        with self.blaming(name), warnings.catch_warnings(action="ignore", category=UserWarning):  # on style
            try:
                return list(source)
            except ParseError as error:
                raise InputError(name, *find_typo(text, error.location[1])) from error
            except GroundingError as error:  # a bad head
                raise InputError(name, *find_typo(text, self.place(error.location)[1])) from error

    def with_clauses(self, clauses: Iterable[Node]) -> Program:
        """The same files, holding these clauses."""
        other = Program()
        other.clauses, other._names, other._line_ends = list(clauses), self._names, self._line_ends
        other.texts = self.texts
        return other

    def to_problog(self) -> Node:
        program = SimpleProgram()
        program.source_files, program.line_info = list(self._names), list(self._line_ends)
        for clause in self.clauses:
            program.add_clause(clause)
        return program

    def place(self, location: tuple[int, int] | None) -> tuple[str, int | None]:
        """The file and line of a term's `location`, or else the last file read."""
        if location and location[1] is not None and 0 < location[0] < len(self._names):
            line = bisect_left(self._line_ends[location[0]] or (), location[1])
            return self._names[location[0]], line
        return self._names[-1], None

    def lines(self, clause: Node) -> tuple[str, range] | None:
        """The file that a clause was written in, and the indices of its lines there."""
        name, line = self.place(location := heads(clause)[0].location)
        if line is None:
            return None
        rest = _REST_OF_CLAUSE.match(self.texts[name], location[1])
        return name, range(line - 1, line + (rest[0].count("\n") if rest else 0))

    def definition(self, signature: str) -> tuple[int, int] | None:
        """The location of a predicate's first clause."""
        found = (head for clause in self.clauses for head in heads(clause) if head.signature == signature)
        return next((head.location for head in found), None)

    def error(self, cause: str, location: tuple[int, int] | None = None) -> InputError:
        name, line = self.place(location)
        return InputError(name, cause, line)

    @contextmanager
    def blaming(self, name: str | None = None) -> Iterator[None]:
        """Turn whatever ProbLog raises on a bad program into one line."""
        name = name or self._names[-1]
        try:
            yield
        except ProbLogError as error:
            where = error.location if isinstance(error.location, tuple) else (None, None, None)
            file, line = where[:2] if len(where) == 3 else self.place(where)
            raise InputError(file or name, " ".join(error.base_message.split()), line) from error
        except RecursionError as error:
            raise InputError(
                name, "a term or a recursion is nested without end, or a list is too long"
            ) from error
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise InputError(name, f"is not a program that ProbLog can run ({error})") from error


def heads(clause: Node) -> list[Node]:
    if isinstance(clause, AnnotatedDisjunction):
        return clause.heads
    if isinstance(clause, Clause):
        return [clause.head]
    return clause.to_list() if isinstance(clause, Or) else [clause]


def body(clause: Node) -> Node | None:
    return clause.body if isinstance(clause, Clause | AnnotatedDisjunction) else None


def make_clause(new_heads: list[Node], new_body: Node | None) -> Node:
    if len(new_heads) > 1:
        return AnnotatedDisjunction(new_heads, new_body or Term("true"))
    return new_heads[0] if new_body is None else Clause(new_heads[0], new_body)


def variable_names(term: Node) -> list[str]:
    """Every mention of a named variable, in order."""
    if isinstance(term, Var):
        return [] if term.name == "_" else [term.name]
    return [name for argument in term.args for name in variable_names(argument)]


def text_of(term: Node) -> str:
    """What an atom or a string says, without its quotes."""
    text = str(term.functor)
    quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
    return text[1:-1].replace("\\" + text[0], text[0]) if quoted else text


def sensed(head: Node, name: Node | None = None) -> Node:
    """`head` as an input: its probability is supplied at each instant, under `name` or its own."""
    return head.with_probability(Term("sensed", head if name is None else name))
