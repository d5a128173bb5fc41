"""How long a user of `homebody serve` waits, in Chromium, with a simulated study of 1,000 recordings.

Two of them last 15 minutes: one in depth, and the same people as bare boxes from a camera that has to be
estimated. Each edit is timed from the key or click until the timeline shows its result. Beside it stands
`homebody reason` on that recording alone, which is what an edit costs without the app. `_cpu_s` is the
server's share, for a machine that is too busy for wall times.
"""

import shutil
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from playwright.sync_api import sync_playwright

from benchmarks.reason import RATE_HZ, SCRIPT, repeated
from homebody.core.observations import PEOPLE_COLUMNS
from homebody.pipeline.publish import publish
from homebody.pipeline.reason import Reasoner
from homebody.pipeline.review_editor import Editor
from homebody.room import Room
from homebody.simulation.script import Script
from homebody.simulation.simulation import Simulation
from homebody.study import Recording, Setup, Study

HOMEBODY = [sys.executable, "-m", "homebody"]
KINDS = ("depth", "boxes")
CORRECTED_EVERY = 10
ROUNDS = 3
PAUSE_S = 1.5  # between edits: long enough that events.csv and the report are being rewritten at the next


def write_studies(folder, recordings):
    """The large one, and one for each long recording alone."""
    simulation = Simulation(Script(SCRIPT))
    room, short = simulation.room, simulation.observations(RATE_HZ, missed=0.0)
    depth = repeated(short, hours=0.25)
    scene = replace(depth.scene, sensor="boxes", intrinsics=None, mount=None)
    boxes = replace(depth, scene=scene, people=depth.people[PEOPLE_COLUMNS])
    with Study.edit(folder / "study") as study:
        for name, observations, own in (("depth", depth, room), ("boxes", boxes, Room(zones=room.zones))):
            recording = Recording(name, (folder / "gone.mkv",), "", "{}", observations.scene, Setup(own))
            result = recording, Reasoner(own).reason(observations), observations
            study.save(*result)
            with Study.edit(folder / name) as alone:
                alone.save(*result)
        findings, brief = Reasoner(room).reason(short), repeated(short, hours=0.001)
        for number in range(recordings - len(KINDS)):
            name, labels = f"visit-{number}", {"participant": f"P{number // 4}", "visit": str(number % 4)}
            study.save(Recording(name, (), "", "{}", short.scene, Setup(room), labels), findings, brief)
            if number % CORRECTED_EVERY == 0:
                study.correct(name, *Editor(study.snapshot(name), short.scene.duration_s).name_person(1, "A"))
        publish(study)


class Watch:
    def __init__(self):
        self.times_s, self.process = defaultdict(list), None

    def cpu_s(self):
        return sum(self.process.cpu_times()[:2]) if self.process else 0.0

    @contextmanager
    def timing(self, name):
        started_s, used_s = time.perf_counter(), self.cpu_s()
        yield
        self.times_s[f"{name}_s"].append(time.perf_counter() - started_s)
        self.times_s[f"{name}_cpu_s"].append(self.cpu_s() - used_s)


def edit(page, watch, kind, turn):
    def shown(selector):
        page.locator(selector).first.wait_for(state="attached")

    page.get_by_role("tab", name="Zones").click()
    page.get_by_role("button", name="Draw a zone").click()
    page.keyboard.press("Enter")  # a rectangle in the middle
    page.get_by_role("dialog").get_by_label("Name").fill(f"new{turn}")
    time.sleep(PAUSE_S)
    with watch.timing(f"{kind}_zone"):
        page.keyboard.press("Enter")
        shown(f"[data-activity=in_new{turn}] .bar")

    page.get_by_role("tab", name="Rules").click()
    page.get_by_role("textbox", name="Rules").fill(f"rest{turn}(P) :- present(P), \\+ moving(P).")
    time.sleep(PAUSE_S)
    with watch.timing(f"{kind}_rule"):
        page.keyboard.press("Control+Enter")
        shown(f"[data-activity=rest{turn}] .bar")

    page.locator(f"[data-activity=rest{turn}] .bar").first.click()
    time.sleep(PAUSE_S)
    with watch.timing(f"{kind}_event"):
        page.keyboard.press("a")
        shown(f"[data-activity=rest{turn}] .bar.reviewed")


def use(page, study):
    watch, started_s = Watch(), time.perf_counter()
    with psutil.Popen(
        [*HOMEBODY, "serve", study, "--port", "0"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            address = server.stdout.readline().split()[1]
            page.goto(address)
            page.locator("tbody a").first.wait_for()
            watch.process = server
            watch.times_s |= {"open_s": [time.perf_counter() - started_s], "open_cpu_s": [watch.cpu_s()]}
            for kind in KINDS:
                page.wait_for_load_state("networkidle")
                with watch.timing("reopen"):
                    page.goto(address)
                    page.locator("tbody a").first.wait_for()
                with watch.timing("recording"):
                    page.get_by_role("link", name=kind).click()
                    page.locator(".bar").first.wait_for(state="attached")
                for turn in range(ROUNDS):
                    edit(page, watch, kind, turn)
        finally:
            server.terminate()
    return {name: max(times_s) for name, times_s in watch.times_s.items()}


def measure(folder):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(120_000)
        figures = use(page, folder / "study")
    for kind in KINDS:
        started_s = time.perf_counter()
        subprocess.run([*HOMEBODY, "reason", folder / kind], check=True, capture_output=True)
        figures[f"{kind}_reason_command_s"] = time.perf_counter() - started_s
    return figures


def run(data, quick):
    recordings = 50 if quick else 1000
    with TemporaryDirectory() as folder:
        write_studies(Path(folder), recordings)
        return {"recordings": recordings, **measure(Path(folder))}
