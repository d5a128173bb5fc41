"""The real command, in real time: the delay of its alerts, and what kills and outages lose."""

import re
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.support import servers
from homebody.simulation.output import write_simulation
from homebody.simulation.script import Script
from homebody.simulation.simulation import Simulation

ROOM = "seed 4100\nroom 5 4.5\ncamera at 0.15 0.15 height 2.3 size {}\ndoor at 5 1.5\n"
FALLS = (
    "backward at 2.5 2",
    "forward at 2 3",
    "left at 3.2 2.6",
    "faint at 2.2 2.2",
    "trip at 3 3",
    "right at 2 2.5",
)
DWELL_S = 10
CHANNELS = '[mqtt]\nhost = "127.0.0.1"\nport = {}\n'
PASSWORD = "benchmark"


def delays(_: Path, quick: bool) -> dict[str, float]:
    """Simulated colour over RTSP, with no room file. Timed from the script's true moment of landing."""
    lines = [
        f"ann: fall {fall} for 12\nann: get_up\nann: go to 4 1.5\n" for fall in FALLS[: 2 if quick else None]
    ]
    simulation = Simulation(
        Script(ROOM.format("640 480") + "person ann\nat 15 ann: enter\n" + "".join(lines))
    )
    landings_s = simulation.truth.query("activity == 'on_floor'")["start_s"].to_numpy()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        video = servers.as_camera_sends(write_simulation(simulation, folder, "colour"), folder / "sent.mp4")
        with (
            servers.mosquitto(folder) as broker,
            servers.mediamtx(folder, PASSWORD) as relay,
            servers.Subscriber(broker.port) as home,
        ):
            address = servers.rtsp_address(relay, PASSWORD)
            camera = f'study = "study"\n[cameras.room]\naddress = "{address}"\n'
            (folder / "watch.toml").write_text(camera + CHANNELS.format(broker.port))
            with servers.watching(folder / "watch.toml"):
                servers.wait_for(lambda: home.heard)
                began_s = time.time()  # FFmpeg's own start-up counts against us
                with servers.ffmpeg(video, address) as sender:
                    sender.process.wait()
    heard_s = np.array([each["heard_s"] - began_s for each in home.events("raised")])
    late_s = [heard_s[heard_s > landed_s].min(initial=np.inf) - landed_s - DWELL_S for landed_s in landings_s]
    return {
        "alert_delay_s": max(late_s),
        "alert_delay_median_s": np.median(late_s),
        "alert_runs": len(late_s),
    }


def losses(_: Path, quick: bool) -> dict[str, float]:
    """A file in which somebody keeps falling, while the watch is killed and its two channels go down."""
    falls = "ann: fall backward at 2.5 2 for 1\nann: get_up\nann: wait for 3\n" * 5
    simulation = Simulation(Script(ROOM.format("256 192") + "person ann at 2.5 2\n" + falls))
    rng, faults = np.random.default_rng(0), Counter[str]()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        video = write_simulation(simulation, folder, "depth")
        with (
            servers.mosquitto(folder, "allow_anonymous true\npersistence true") as broker,
            servers.Phone() as phone,
            servers.Subscriber(broker.port) as home,
        ):
            alerts = (
                "[alerts.on_floor]\nafter_s = 1\nuntil = 'standing'\n[alerts.camera_blind]\nafter_s = 0\n"
            )
            settings = f'study = "study"\n[cameras.room]\naddress = "{video.name}"\n{alerts}'
            channels = CHANNELS.format(broker.port) + f'[notify]\nphone = "{phone.address}"\n'
            (folder / "watch.toml").write_text(settings + channels)
            with servers.watching(folder / "watch.toml") as watch:
                while faults.total() < (6 if quick else 50):
                    _strike(rng, faults, watch, broker, phone)
                _restore(broker, phone)
                watch.kill()
                watch.start()
                time.sleep(20)
                watch.stop()
            said = re.findall(
                r"^\S+ \S+ ((?:Over\. )?Room: (?:Somebody|The camera).*)$", watch.log.read_text(), re.M
            )
    heard = [
        home.events(kind, alert) for kind in ("raised", "over") for alert in ("on_floor", "camera_blind")
    ]
    by_channel = (
        Counter(f"{each['title']}. {each['message']}" for own in heard for each in own),
        Counter(f"{each['title']}. {each['message']}" for each in phone.received),
    )
    lost = sum(text not in channel for text in set(said) for channel in by_channel)
    return {"lost_alerts": lost, "messages": len(set(said)), **{f"{kind}s": n for kind, n in faults.items()}}


def _strike(
    rng, faults: Counter, watch: servers.Process, broker: servers.Process, phone: servers.Phone
) -> None:
    """An outage often lasts across the kill that follows it, which is what tries the stored outbox."""
    kind = rng.choice(["kill", "broker_outage", "phone_outage"], p=[0.5, 0.25, 0.25])
    if kind == "kill":
        starts = watch.log.read_text().count("receiving")
        watch.kill()
        watch.start()
        if rng.random() < 0.8:
            servers.wait_for(lambda: watch.log.read_text().count("receiving") > starts)
    elif kind == "broker_outage":
        broker.stop()
    else:
        phone.down = True
    faults[str(kind)] += 1
    time.sleep(rng.uniform(0, 8))
    if rng.random() < 0.35:
        _restore(broker, phone)


def _restore(broker: servers.Process, phone: servers.Phone) -> None:
    phone.down = False
    if broker.process.poll() is not None:
        broker.start()
