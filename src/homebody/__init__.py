"""Who did what, for how long, how sure and why, from one fixed colour or depth camera.

Everything is imported on first use, so that the command line starts at once.
"""

import warnings
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from homebody.core.errors import HomebodyError, InputError
    from homebody.pipeline.api import IncompleteError, analyze, reason
    from homebody.pipeline.evaluate import evaluate
    from homebody.pipeline.export import export
    from homebody.pipeline.measure import measure
    from homebody.pipeline.teach import teach
    from homebody.study import Study

__all__ = [
    "HomebodyError",
    "IncompleteError",
    "InputError",
    "Study",
    "analyze",
    "evaluate",
    "export",
    "measure",
    "reason",
    "teach",
]

# Python warns of ProbLog's docstrings wherever the installer has not compiled them.
warnings.filterwarnings("ignore", category=SyntaxWarning, module=r"(.*[/\\])?problog\b")

_HOMES = {
    "HomebodyError": "core.errors",
    "IncompleteError": "pipeline.api",
    "InputError": "core.errors",
    "Study": "study",
    "analyze": "pipeline.api",
    "evaluate": "pipeline.evaluate",
    "export": "pipeline.export",
    "measure": "pipeline.measure",
    "reason": "pipeline.api",
    "teach": "pipeline.teach",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    if not name.startswith("_") and find_spec(f"{__name__}.{name}"):
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
