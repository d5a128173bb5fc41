"""Reads the words after a verb by the signature of the function that carries it out.

A parameter's name, less its unit, is its word: `for_s` is written `for 20`. A flag or a choice stands alone,
and the first parameter's word may be left out.
"""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from homebody.core.errors import suggest
from homebody.simulation.script import ScriptError

LONGEST_S = 2 * 24 * 3600


@dataclass(frozen=True, slots=True)
class Numbers:
    low: float
    high: float
    count: int = 1


Seconds = Annotated[float, Numbers(0, LONGEST_S)]
Degrees = Annotated[float, Numbers(-360, 360)]
XY = Annotated[tuple[float, float], Numbers(0, 20, count=2)]

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)", re.ASCII)
_UNIT = re.compile(r"_(s|m|deg|hz|mps|)$")


@dataclass(frozen=True, slots=True)
class _Parameter:
    name: str
    forms: tuple[Any, ...]
    required: bool

    @property
    def choices(self) -> tuple[str, ...]:
        return tuple(word for form in self.forms if get_origin(form) is Literal for word in get_args(form))


def bind(verb: Callable[..., object], words: Sequence[str], names: Mapping[str, object]) -> dict[str, object]:
    """The arguments that the words give to a verb. `names` holds the furniture and the people."""
    parameters = _parameters(verb)
    choices = {word: key for key, parameter in parameters.items() for word in parameter.choices}
    arguments: dict[str, object] = {}
    left = list(words)
    while left:
        if left[0] in parameters:
            key = left.pop(0)
        elif left[0] in choices:
            key = choices[left[0]]
        elif len(left) == len(words) and _could_begin(parameters, left[0], names):
            key = next(iter(parameters))
        else:
            raise ScriptError(f"'{left[0]}' has no meaning here{suggest(left[0], [*parameters, *choices])}")
        if parameters[key].name in arguments:
            raise ScriptError(f"'{key}' is given twice")
        arguments[parameters[key].name] = _take(key, parameters[key], left, names)
    for key, parameter in parameters.items():
        if parameter.required and parameter.name not in arguments:
            raise ScriptError(f"'{key}' is missing")
    return arguments


def read_number(key: str, word: str, limits: Numbers) -> float:
    if not _NUMBER.fullmatch(word):
        wanted = "a number such as 1.5" if limits.count == 1 else f"{limits.count} numbers such as 1.5"
        raise ScriptError(f"'{key}' needs {wanted}" + (f", not '{word}'" if word else ""))
    if not limits.low <= float(word) <= limits.high:
        raise ScriptError(f"'{key}' must be from {limits.low:g} to {limits.high:g}, not {word}")
    return float(word)


@cache
def _parameters(verb: Callable[..., object]) -> dict[str, _Parameter]:
    """By their words. The subject, which comes first, is not among them."""
    parameters = {}
    for parameter in list(inspect.signature(verb).parameters.values())[1:]:
        annotation = parameter.annotation
        forms = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)
        forms = tuple(form for form in forms if form is not NoneType)
        required = parameter.default is parameter.empty
        parameters[_UNIT.sub("", parameter.name)] = _Parameter(parameter.name, forms, required)
    return parameters


def _could_begin(parameters: dict[str, _Parameter], word: str, names: Mapping[str, object]) -> bool:
    """Whether a word that is no keyword is meant as the first parameter's value, rather than misspelt."""
    first = next(iter(parameters.values()), None)
    if first is None or first.forms == (bool,):
        return False
    if word in names or _NUMBER.match(word) or str in first.forms:
        return True
    keywords = [*parameters, *(choice for parameter in parameters.values() for choice in parameter.choices)]
    return suggest(word, [*keywords, *names]) != suggest(word, keywords)


def _take(key: str, parameter: _Parameter, left: list[str], names: Mapping[str, object]) -> object:
    if parameter.forms == (bool,):
        return True
    word = left.pop(0) if left else ""
    if word and (word in parameter.choices or str in parameter.forms):
        return word
    classes = tuple(form for form in parameter.forms if get_origin(form) is None)
    fitting = [name for name, thing in names.items() if isinstance(thing, classes)]
    if word in fitting:
        return names[word]
    numbers = next((form.__metadata__[0] for form in parameter.forms if get_origin(form) is Annotated), None)
    if numbers and not (classes and word[:1].isalpha()):
        given = [word, *(left.pop(0) if left else "" for _ in range(numbers.count - 1))]
        values = tuple(read_number(key, each, numbers) for each in given)
        return values if numbers.count > 1 else values[0]
    if not word:
        raise ScriptError(f"'{key}' needs a name after it")
    raise ScriptError(f"'{key}' cannot be '{word}'{suggest(word, [*fitting, *parameter.choices])}")
