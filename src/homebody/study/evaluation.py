"""The study's copy of a person's coding, and the figures that come of it."""

from dataclasses import dataclass

from pydantic import TypeAdapter, ValidationError

from homebody.core.coding import Coding
from homebody.core.errors import InputError
from homebody.events.agreement import Agreement, Scope
from homebody.study import folder
from homebody.study.files import storage_errors, write_text
from homebody.study.study import Study

FIGURES = "evaluation.json"
_REFERENCE = f"{folder.TABLES}/coding.json"


@dataclass(frozen=True, slots=True)
class Reference:
    """What the study is judged against, whenever it changes."""

    coding: Coding
    scope: Scope


def load_reference(study: Study) -> Reference | None:
    path = study.path / _REFERENCE
    try:
        return TypeAdapter(Reference).validate_json(path.read_bytes()) if path.exists() else None
    except ValidationError:
        raise InputError(path, "the study's copy of the coding is damaged") from None


def save_reference(study: Study, reference: Reference) -> None:
    if (study.path / FIGURES).exists() and not (study.path / _REFERENCE).exists():
        raise InputError(study.path / FIGURES, "was not written by Homebody, and would be replaced; move it")
    write_text(study.path / _REFERENCE, TypeAdapter(Reference).dump_json(reference).decode())


def format_figures(agreement: Agreement) -> str:
    return TypeAdapter(Agreement).dump_json(agreement, indent=1).decode() + "\n"


def save_figures(study: Study, agreement: Agreement) -> None:
    write_text(study.path / FIGURES, format_figures(agreement))


def drop_figures(study: Study) -> None:
    with storage_errors(study.path / FIGURES, "removed"):
        (study.path / FIGURES).unlink(missing_ok=True)
