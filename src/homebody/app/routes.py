"""The addresses under /api/review. A recording is given by `name` in the query, since it may hold slashes."""

import json
from pathlib import Path
from typing import Annotated, Any, get_args

from fastapi import FastAPI, Query, Request
from fastapi.responses import JSONResponse, Response
from starlette.concurrency import run_in_threadpool

from homebody.app import orders
from homebody.app.answers import new_api
from homebody.app.desk import NEW_RULES, Desk
from homebody.app.scored import pack_curves
from homebody.core.errors import InputError
from homebody.core.ontology import CLASSES, FACTS, is_a
from homebody.core.trial import TESTS
from homebody.pipeline.measure_rows import measure_recording
from homebody.pipeline.review_setup import same_room
from homebody.room.file import format_room
from homebody.room.room import Anchor
from homebody.study.measured import measured_tests
from homebody.study.review.spells import Spell

MAX_SPAN_S = 30.0  # of pictures, sound or figures in one answer
MAX_FRAMES = 60
MAX_POINTS = 8192
_REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'; sandbox"

Time = Annotated[float, Query(ge=0, le=1e9)]
Length = Annotated[float, Query(ge=0, le=MAX_SPAN_S)]


def make_api(desk: Desk) -> FastAPI:
    api = new_api()
    for add in (_add_study, _add_looking, _add_playing, _add_changing):
        add(api, desk)
    return api


def _add_study(api: FastAPI, desk: Desk) -> None:
    @api.get("/status")
    def status(name: str | None = None) -> dict[str, Any]:
        return {"revision": name and desk.study.revision(name), "problem": desk.keeper.problem}

    @api.get("/vocabulary")
    def vocabulary() -> dict[str, Any]:
        facts = {f"{fact.name}({', '.join(fact.arguments)})": fact.meaning for fact in FACTS}
        kinds = sorted(kind for kind in CLASSES if is_a(kind, "zone"))
        return {
            "kinds": kinds,
            "anchors": get_args(Anchor),
            "facts": facts,
            "tests": TESTS,
            "new_rules": NEW_RULES,
        }

    @api.get("/events.csv")
    def events() -> Response:
        desk.keeper.publish()
        return Response(_read(desk.study.events_path), media_type="text/csv")

    @api.get("/report.html")
    def report() -> Response:
        desk.keeper.publish()
        headers = {"Content-Security-Policy": _REPORT_POLICY}
        return Response(_read(desk.study.report_path), headers=headers, media_type="text/html")

    @api.post("/import")
    async def import_file(request: Request, filename: str, name: str | None = None) -> dict[str, int | None]:
        return await run_in_threadpool(desk.import_file, filename, await request.body(), name)


def _read(path: Path) -> bytes:
    if path.is_symlink() or not path.is_file():  # a link could lead out of the study
        raise InputError(path.name, "the study does not have this file; run homebody reason")
    return path.read_bytes()


def _add_looking(api: FastAPI, desk: Desk) -> None:
    @api.get("/recording")
    def recording(name: str) -> Response:
        return JSONResponse(desk.view(name))

    @api.get("/curves")
    def curves(
        name: str, start_s: Time, end_s: Time, points: Annotated[int, Query(ge=1, le=MAX_POINTS)]
    ) -> Response:
        people = desk.scored(name).curves(desk.snapshot(name).review)
        return JSONResponse(
            {person: pack_curves(own, start_s, end_s, points) for person, own in people.items()}
        )

    @api.get("/why")
    def why(name: str, activity: str, start_s: Time, end_s: Time, person: int | None = None) -> Response:
        with desk.reasoning:
            review = desk.snapshot(name).review
            return JSONResponse(desk.scored(name).why(review, Spell(person, activity, start_s, end_s)))

    @api.get("/measures")
    def measures(name: str) -> Response:
        trials = (*desk.study.recording(name).trials, *desk.snapshot(name).review.trials.values())
        asked = {trial.test for trial in trials} - {None} or measured_tests(desk.study)
        tests = [test for test in TESTS if test in asked]
        tables = {test: measure_recording(desk.study, name, test).to_json(orient="records") for test in tests}
        return JSONResponse([row | {"test": test} for test in tests for row in json.loads(tables[test])])

    @api.get("/same-room")
    def rooms(name: str) -> dict[str, bool]:
        desk.study.revision(name)  # which refuses an unknown one
        return same_room(desk.study, name)

    @api.get("/room.toml")
    def room(name: str) -> Response:
        return Response(format_room(desk.study.recording(name).setup.room), media_type="application/toml")


def _add_playing(api: FastAPI, desk: Desk) -> None:
    @api.get("/film")
    def film(name: str) -> dict[str, Any]:
        try:
            return {"missing": "", "has_sound": desk.perceived(name).film().has_sound}
        except InputError as error:
            return {"missing": str(error), "has_sound": False}

    @api.get("/frames")
    def frames(
        name: str, start_s: Time, length_s: Length, count: Annotated[int, Query(ge=1, le=MAX_FRAMES)]
    ) -> Response:
        pack = desk.perceived(name).film().frames(start_s, start_s + length_s, count)
        return Response(pack, media_type="application/octet-stream")

    @api.get("/sound")
    def sound(name: str, start_s: Time, length_s: Length) -> Response:
        return Response(
            desk.perceived(name).film().sound(start_s, start_s + length_s), media_type="audio/wav"
        )

    @api.get("/figures")
    def figures(name: str, start_s: Time, length_s: Length) -> Response:
        return JSONResponse(
            desk.perceived(name).instants(start_s, start_s + length_s, desk.snapshot(name).review)
        )


def _add_changing(api: FastAPI, desk: Desk) -> None:
    def answer(name: str, correction: int | None) -> Response:
        return JSONResponse({"correction": correction, "recording": desk.view(name)})

    @api.post("/correct")
    def correct(name: str, order: orders.Correct) -> Response:
        return answer(name, desk.correct(name, order))

    @api.post("/undo")
    def undo(name: str, order: orders.SetUndone) -> Response:
        return answer(name, desk.set_undone(name, order))

    @api.post("/zone")
    def zone(name: str, order: orders.SetZone) -> Response:
        return answer(name, desk.set_zone(name, order))

    @api.post("/rules")
    def rules(name: str, order: orders.SetRules) -> Response:
        return answer(name, desk.set_rules(name, order))

    @api.post("/adopt")
    def adopt(name: str, order: orders.Adopt) -> dict[str, int | None]:
        return {"correction": desk.adopt(name, order.source)}
