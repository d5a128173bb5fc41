"""`homebody watch`: how soon it alerts, how many cameras it takes, and whether it loses, invents or grows.

It needs mosquitto, mediamtx and ffmpeg. Set LIVE_PARTS to some of delay, streams, outages, life and memory to
run only those.
"""

import os
from pathlib import Path

from benchmarks.support import live_life, live_load, live_outages

PARTS = {
    "delay": live_outages.delays,
    "streams": live_load.streams,
    "outages": live_outages.losses,
    "life": live_life.false_alerts,
    "memory": live_load.memory,
}


def run(data: Path, quick: bool) -> dict[str, float]:
    figures: dict[str, float] = {}
    for name in os.environ.get("LIVE_PARTS", " ".join(PARTS)).replace(",", " ").split():
        figures |= PARTS[name](data, quick)
    return figures
