"""Numba's decorators, as this package uses them."""

from collections.abc import Callable
from typing import Any

from numba import njit

type Compiler = Callable[[Callable[..., Any]], Callable[..., Any]]

compiled: Compiler = njit(cache=True, nogil=True)
# Without reference counts, which would cost more than the work does. It cannot make arrays.
kernel: Compiler = njit(cache=True, nogil=True, error_model="numpy", _nrt=False)
inlined: Compiler = njit(inline="always", error_model="numpy")
