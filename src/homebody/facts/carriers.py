"""Which of an activity's rules gives it the most."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from problog.logic import Constant, Term

from homebody.core.explanation import Citation
from homebody.logic.program import Node, Program, body, heads, make_clause

_APPLIES = "'$applies'"


@dataclass(frozen=True, slots=True)
class Carrier:
    """One head of one rule."""

    number: int
    head: Node
    body: Node | None
    citation: Citation

    @property
    def weight(self) -> float:
        written = self.head.probability
        return float(written) if isinstance(written, Constant) else 1.0

    def applies(self, atom: Node) -> Node:
        """The atom that is true when this rule's body is, for one instance of its head."""
        return Term(_APPLIES, Constant(self.number), atom.with_probability())

    def clauses(self, queries: list[Node]) -> Iterator[Node]:
        """Those that ask whether it applies, wherever `queries` ask for its activity."""
        yield make_clause([self.applies(self.head)], self.body)
        for query in queries:
            if (asked := heads(query)[0].args[0]).signature == self.head.signature:
                yield make_clause([Term("query", self.applies(asked))], body(query))


def list_carriers(program: Program, clauses: list[Node], signature: str) -> list[Carrier]:
    carriers: list[Carrier] = []
    for clause in clauses:
        for head in heads(clause):
            if head.signature == signature and (written := program.lines(clause)):
                file, lines = written
                words = [
                    line.partition("%")[0]
                    for line in program.texts[file].split("\n")[lines.start : lines.stop]
                ]
                citation = Citation(Path(file).name, lines.start + 1, " ".join(" ".join(words).split()))
                carriers.append(Carrier(len(carriers), head, body(clause), citation))
    return carriers
