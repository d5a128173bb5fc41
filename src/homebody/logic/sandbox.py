"""A ProbLog engine that treats a program as data: it reaches nothing outside, and it comes to an end."""

import ctypes
import math
import operator
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from problog.engine import DefaultEngine
from problog.errors import GroundingError
from problog.logic import Constant, _arithmetic_functions

from homebody.logic.program import Node

LIBRARIES = ("lists", "apply", "aggregate", "cut")  # ProbLog's own, which only compute
MAX_INTEGER_BITS = 4096
MAX_TERM_LENGTH = 100_000
AGAIN_AFTER_S = 1.0

_PURE = frozenset(
    r"""true fail false = \= == \== is > < =< >= =\= =:= @> @< @>= @=< =.. findall all all_or_none var atom
    atomic compound float rational integer nonvar number simple callable primitive ground is_list arg compare
    sort between succ plus once call call_nc possible atom_number numbervars varnumbers subsumes_term
    subsumes_chk sample_uniform1 clause nocache unknown module""".split()  # noqa: SIM905
)
_LOADABLE = {f"library({name})" for name in (*LIBRARIES, "'lists.py'")}  # the last is a part of `lists`


def _bounded(function: Callable, bits: Callable[[Any, Any], float]) -> Callable:
    """Arithmetic that refuses huge integers beforehand, since nothing can interrupt their computation."""

    def compute(first: Any, second: Any) -> Any:
        if isinstance(first, int) and isinstance(second, int) and bits(first, second) > MAX_INTEGER_BITS:
            raise GroundingError("a number grows without bound")
        return function(first, second)

    return compute


_POWER = _bounded(operator.pow, lambda base, exponent: math.log2(abs(base) or 1) * exponent)
# An engine's own functions cannot override this table, so the bounds go into it, for the whole process.
_arithmetic_functions |= {
    ("**", 2): _POWER,
    ("^", 2): _POWER,
    ("<<", 2): _bounded(operator.lshift, lambda first, second: first.bit_length() + second),
    ("*", 2): _bounded(operator.mul, lambda first, second: first.bit_length() + second.bit_length()),
}


def _objection(name: str, arguments: tuple[Node, ...]) -> str | None:
    if name in ("length", "functor"):
        sizes = [term.value for term in arguments if isinstance(term, Constant) and term.is_integer()]
        return f"'{name}' is asked for too long a term" if max(sizes, default=0) > MAX_TERM_LENGTH else None
    if name == "_use_module":
        only = ", ".join(LIBRARIES)
        return None if str(arguments[1]) in _LOADABLE else f"rules may load only the libraries {only}"
    shown = "consult" if name == "." else name.lstrip("_")
    return f"'{shown}' is not allowed: rules cannot load code, print, or use files or databases"


def _guarded(name: str, function: Callable, *arguments: Node, **context: Any) -> Any:
    if objection := _objection(name, arguments):
        raise GroundingError(objection, context["database"].lineno(context.get("location")))
    return function(*arguments, **context)


class SealedEngine(DefaultEngine):  # type: ignore[misc]
    """Built-ins are refused unless known to be pure, so one that ProbLog adds later is refused too."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.calls: Counter[tuple[str, Any]] = Counter()  # by name and location, to tell what ran away

    def add_builtin(self, predicate: str, arity: int, function: Callable) -> None:
        checked = function if predicate in _PURE else partial(_guarded, predicate, function)
        super().add_builtin(predicate, arity, checked)

    def eval_define(self, node: Node, **context: Any) -> Any:
        self.calls[node.functor, node.location] += 1
        return super().eval_define(node=node, **context)


class OutOfTime(BaseException):
    """Not an `Exception`, which ProbLog catches in places."""


def _own_cpu_clock() -> Callable[[], float]:
    """Other threads may be watching cameras. Only some systems let one thread read another's clock."""
    if hasattr(time, "pthread_getcpuclockid"):
        return partial(time.clock_gettime, time.pthread_getcpuclockid(threading.get_ident()))
    return time.process_time


@contextmanager
def time_limit(cpu_s: float) -> Iterator[None]:
    """Raise `OutOfTime` in this thread. A signal would do the same, but only in the main thread of POSIX."""
    thread, spent_s = ctypes.c_ulong(threading.get_ident()), _own_cpu_clock()
    finished = threading.Event()

    def watch(deadline_s: float) -> None:
        while not finished.wait(0.1):
            if spent_s() > deadline_s:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(OutOfTime))
                deadline_s = spent_s() + AGAIN_AFTER_S  # it is lost if it lands in a finaliser

    watcher = threading.Thread(target=watch, args=[spent_s() + cpu_s], daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
