"""The live page in Chromium, beside a running watch."""

from threading import Event, Thread

import pytest
from playwright.sync_api import expect

from benchmarks.support.servers import wait_for
from homebody.core.errors import InputError
from homebody.live.watch import Watch
from homebody.study import Study
from tests.app.conftest import serving
from tests.live.films import FALL, film

expect.set_options(timeout=60_000)


def test_an_alert_is_shown_and_acknowledged(tmp_path, browser):
    video, file, stop = film(tmp_path, FALL.format(25), "depth"), tmp_path / "watch.toml", Event()
    file.write_text(
        f'study = "study"\n[cameras.hall]\naddress = "{video.name}"\n[alerts.on_floor]\nafter_s = 2'
    )
    page, watch = browser.new_page(), Thread(target=Watch(file).run, args=[stop])
    watch.start()
    try:
        wait_for((tmp_path / "study/watch.sqlite").exists)
        with pytest.raises(InputError, match="another homebody watch is running"):
            Watch(file).run(stop)
        with serving(Study.open(tmp_path / "study")) as server:
            page.goto(server.address)
            expect(page.locator(".alert.urgent h2")).to_have_text("Hall: Somebody is on the floor")
            expect(page.locator(".figure.down circle")).to_be_visible()
            page.get_by_role("button", name="Acknowledge").click()
            expect(page.locator(".alert.heeded")).to_contain_text("Acknowledged")
            stop.set()
            watch.join()
            expect(page.locator(".alert.urgent h2")).to_have_text("Nothing is watching")
            page.reload()
            expect(page.locator(".trend thead")).to_contain_text("On floor")
            page.locator(".past a").click()
            expect(page.locator("[data-activity='on_floor'] .bar")).to_be_visible()
    finally:
        stop.set()
        page.close()
