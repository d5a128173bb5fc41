import shutil
from contextlib import contextmanager
from threading import Thread

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from homebody.app.server import Server
from tests.reviewing import SIZE, analysed, visit
from tests.videos import write_video


@pytest.fixture(scope="session")
def video(tmp_path_factory):
    """MPEG-4 in AVI, which no browser plays. Its grey level tells the second: 5 for each."""
    levels = 5 * visit()[1].frame_times_s.astype(int)
    pictures = (np.full((*SIZE[::-1], 3), level, np.uint8) for level in levels)
    fps = round(1 / np.diff(visit()[1].frame_times_s).mean())
    return write_video(tmp_path_factory.mktemp("video") / "visit.avi", pictures, fps, codec="mpeg4")


@pytest.fixture
def study(tmp_path, video):
    return analysed(tmp_path / "study", video=video)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@contextmanager
def serving(study):
    server = Server(study, port=0)
    thread = Thread(target=server.run)
    thread.start()
    try:
        yield server
    finally:
        server.stop()
        thread.join()


@pytest.fixture
def server(study):
    with serving(study) as running:
        yield running
