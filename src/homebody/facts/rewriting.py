"""Rules written out again, as their authors laid them out, with other probabilities."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

from homebody.facts.rulebook import SHIPPED, Rulebook
from homebody.logic.grounding import Parameter

DECIMALS = 3
LEAST_CHANGE = 0.01  # a rule whose numbers move less is left as it was written
HEADING = "% Taught from "  # a later rewriting replaces this line
_NUMBER = re.compile(r"[^:\s)]+")
_REMARK = re.compile(r"  % was [\d., ]+$")


def list_changes(parameters: Sequence[Parameter], values: Sequence[float]) -> dict[Parameter, float]:
    """The numbers, as they will be written, of each rule that moved. Rounding keeps a disjunction's sum."""
    changes: dict[Parameter, float] = {}
    for _, pairs in groupby(zip(parameters, values, strict=True), key=lambda pair: pair[0].clause):
        fitted = dict(pairs)
        if any(abs(value - old.value) >= LEAST_CHANGE for old, value in fitted.items()):
            sums = np.cumsum([0, *fitted.values()]).round(DECIMALS)
            changes |= zip(fitted, np.diff(sums).round(DECIMALS).tolist(), strict=True)
    return changes


def rewrite(rulebook: Rulebook, changes: dict[Parameter, float], source: str) -> str:
    """One file that takes the place of all the user's: theirs, and any shipped one with a changed number."""
    changed = {parameter.file for parameter in changes}
    names = [name for name in rulebook.program.texts if name not in SHIPPED or name in changed]
    names = names or [SHIPPED[-1]]  # the tasks as they are, since a file must hold some rule
    parts = [_rewrite_file(rulebook, name, changes) for name in names]
    if len(parts) > 1:
        parts = [f"% From {Path(name).name}\n\n{part}" for name, part in zip(names, parts, strict=True)]
        # What a file reported for having no query must now be asked for.
        parts.append("\n".join(dict.fromkeys(f"{query}." for query in rulebook.implied)))
    title = HEADING + " ".join(source.split())
    return "\n\n".join(filter(None, [title, *parts])) + "\n"


def _rewrite_file(rulebook: Rulebook, name: str, changes: dict[Parameter, float]) -> str:
    text, were = rulebook.program.texts[name], defaultdict[int | None, list[str]](list)
    for parameter in sorted(changes, key=lambda parameter: -parameter.offset):
        if parameter.file == name:
            before, rest = text[: parameter.offset], text[parameter.offset :]
            text = before + _NUMBER.sub(f"{changes[parameter]:.{DECIMALS}f}", rest, count=1)
            were[parameter.line].insert(0, f"{parameter.value:g}")
    replaced = filter(None, map(rulebook.program.lines, rulebook.replaced))
    dropped = {index for file, indices in replaced if file == name for index in indices}
    return "\n".join(
        _REMARK.sub("", line) + (f"  % was {', '.join(were[index + 1])}" if index + 1 in were else "")
        for index, line in enumerate(text.split("\n"))
        if index not in dropped and not line.startswith(HEADING)
    ).strip()
