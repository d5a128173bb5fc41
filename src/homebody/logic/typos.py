"""Plain words for a rules file that ProbLog could not parse."""

import re

_NOT_CODE = re.compile(r"""/\*.*?\*/|(?<!\d)%[^\n]*|%(?!\s*::)[^\n]*|'[^'\n]*'|"[^"\n]*\"""", re.DOTALL)
_WORDS = r"(?i:and|or|if)\b"
_TYPOS = {
    r"(?<![\d.])\d++(\.\d+)?\s*%\s*::": "write a probability from 0 to 1, as in 0.9::, with no % sign",
    r"\b0,\d+\s*::": "write a probability with a point, as in 0.9::",
    r"#|(?m:^[ \t]*//)": "a comment begins with %",
    r"\b(?i:and)\b|&": 'write a comma for "and", as in standing(P), moving(P)',
    r"\b(?i:or)\b": 'write a semicolon for "or", as in (sitting(P) ; lying(P))',
    r"\b(?i:if)\b": 'write :- for "if", as in rest(P) :- lying(P).',
    r"\d ?(s|secs?|seconds?|mins?|minutes?|h|hours?|c?m)\b": "write seconds and metres as plain numbers",
    rf"\)(?=[ \t\r]*+\n\s*+(?!{_WORDS})[\w\\])": "end this line with a full stop, or a comma if more follows",
    r"[^.\s](?=\s*+\Z)": "the last rule needs a full stop at its end",
}
_OTHERWISE = "this rule cannot be read: check its brackets, commas and full stop"


def find_typo(text: str, stopped_at: int | None) -> tuple[str, int | None]:
    """The first usual mistake and its line. ProbLog often stops at a later line than the one at fault."""
    code = _NOT_CODE.sub(lambda match: re.sub(r".", " ", match[0]), text)
    found = [(match.start(), fix) for typo, fix in _TYPOS.items() if (match := re.search(typo, code))]
    if found:
        offset, fix = min(found)
        line = code.count("\n", 0, offset) + 1
        if stopped_at is None or line <= stopped_at:
            return fix, line
    return _OTHERWISE, stopped_at and min(stopped_at, code.rstrip().count("\n") + 1)
