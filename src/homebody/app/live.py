"""The addresses under /api/live: a running watch, past alerts and trends."""

import time
from dataclasses import asdict
from typing import Annotated, Any

import numpy as np
from fastapi import FastAPI, Query
from pydantic import BaseModel, Field

from homebody.app.answers import ConflictError, new_api
from homebody.app.perceived import figure_of
from homebody.core.errors import HomebodyError
from homebody.live import hatch
from homebody.live.board import Order
from homebody.live.journal import Journal
from homebody.live.messages import local_time
from homebody.live.settings_file import find_timezone
from homebody.live.trends import trends
from homebody.study import Study
from homebody.study.overview import list_watched

MOST_ALERTS = 200


class Given(BaseModel):
    order: Order
    episode: Annotated[str, Field(max_length=32)] | None = None


def make_live_api(study: Study) -> FastAPI:
    api, journal = new_api(), Journal(study.path)

    @api.get("/title")
    def title() -> dict[str, str]:
        return {"title": study.path.resolve().name}

    @api.get("/status")
    def status() -> dict[str, Any]:
        return _with_figures(hatch.ask(study.path, {}))

    @api.post("/order")
    def order(given: Given) -> dict[str, Any]:
        if not (answer := hatch.ask(study.path, given.model_dump())):
            raise ConflictError("homebody watch is not running for this study")
        return _with_figures(answer)

    @api.get("/history")
    def history(timezone: Annotated[str | None, Query(max_length=100)] = None) -> dict[str, Any]:
        try:
            zone = find_timezone(timezone or journal.load().timezone)
        except ValueError as error:
            raise HomebodyError(str(error)) from None
        recordings, alerts = list_watched(study), []
        for entry in journal.alerts(0)[:MOST_ALERTS]:
            raised_s = entry.raised_s or 0.0
            own = (each for each in recordings if each.camera == entry.camera)
            name = next((each.name for each in own if each.start_s <= raised_s <= each.end_s + 1), None)
            alerts.append(asdict(entry) | {"since": local_time(entry.since_s, zone), "recording": name})
        return {"timezone": zone.key, "alerts": alerts, "trends": trends(study, zone, time.time())}

    return api


def _with_figures(status: dict[str, Any] | None) -> dict[str, Any]:
    for camera in status["cameras"].values() if status else ():
        camera["figures"] = [
            {"person": each["person"]}
            | figure_of(np.array(each["box"]), each["seen"], np.array(each["joints"], float), camera["size"])
            for each in camera["figures"]
        ]
    return {"watching": bool(status), **(status or {})}
