"""The reference of facts and classes, as Markdown: `python -m homebody.facts.reference > docs/facts.md`."""

from collections.abc import Iterator

from homebody.core.ontology import CLASSES, FACTS, POSTURE_FACTS, SYNONYMS

_INTRODUCTION = f"""\
# Facts

What a [rule](rules.md) can ask. Each fact has a probability at every analysed instant. This page is written
from the ontology by `python -m homebody.facts.reference > docs/facts.md`.

`Person` is a variable, `Place` is the name or the class of a zone, and `Thing` is either. `Action` is
[taught](actions.md). `Object` is `pet`, `cat`, `dog`, or one of the room's [detectors](detectors.md).
The other arguments are numbers.
At most one of {", ".join(f"`{name}`" for name in POSTURE_FACTS)} is true of a person.
`in_zone` goes by the zone's anchor on the body. A person who is not `seen` is held where they last were.
`facing`, `leaning` and `reaching_towards` come from the [joints](pose.md#facts), and so, with a colour
camera, do `reaching`, `handling` and `hand_at_head`. They are too unsure there for `arms_seen`, which is
false. Without joints each has a constant prior.
Rules can also use the [shipped activities](rules.md#shipped-activities), such as `standing` and `on_floor`.

| Fact | True when |
|---|---|"""

_CLASSES = """
## Classes of zones

A zone's `kind` is one of these, by any of its names. A class takes in those beneath it, so
`in_zone(P, furniture)` is true in a zone of kind `bed`. A zone without a `kind` that is named after a class
is of that class. People who live inside a zone of the class `ignore` are dropped.
"""


def _tree(name: str, depth: int = 0) -> Iterator[str]:
    others = ", ".join(other for other, meant in SYNONYMS.items() if meant == name)
    yield f"{'  ' * depth}- `{name}`" + (f" ({others})" if others else "")
    for child in (child for child, parent in CLASSES.items() if parent == name):
        yield from _tree(child, depth + 1)


def format_reference() -> str:
    rows = [
        f"| `{fact.name}({', '.join(fact.arguments)})` | "
        + fact.meaning.format_map({argument: f"`{argument}`" for argument in fact.arguments})
        + " |"
        for fact in FACTS
    ]
    return "\n".join([_INTRODUCTION, *rows, _CLASSES, *_tree("zone")]) + "\n"


if __name__ == "__main__":
    print(format_reference(), end="")
