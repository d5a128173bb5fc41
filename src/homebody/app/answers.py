"""How the app tells the page of a failure: as JSON with one line to show, and the place if it has one."""

from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from homebody.core.errors import HomebodyError, InputError


class ConflictError(HomebodyError):
    """Something else has changed the study, or is changing it. The same request may succeed later."""


def new_api(**options: Any) -> FastAPI:
    api = FastAPI(  # its telemetry would carry names and the token to wherever the environment says
        openapi_url=None,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
        **options,
    )
    api.exception_handler(HomebodyError)(_tell)
    api.exception_handler(RequestValidationError)(_tell_invalid)
    return api


def _tell(_: Request, error: HomebodyError) -> JSONResponse:
    place = (
        {"file": str(error.path), "line": error.line, "cause": error.cause}
        if isinstance(error, InputError)
        else {}
    )
    return JSONResponse({"error": str(error), **place}, 409 if isinstance(error, ConflictError) else 400)


def _tell_invalid(_: Request, error: RequestValidationError) -> JSONResponse:
    first = error.errors()[0]
    cause = first["msg"].removeprefix("Value error, ")
    field = next((part for part in reversed(first["loc"]) if isinstance(part, str)), "")
    return JSONResponse({"error": f"{field}: {cause.lower()}" if cause == first["msg"] else cause}, 400)
