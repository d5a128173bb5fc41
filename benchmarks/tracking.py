"""Tracks from MOT15's fixed detections, scored by TrackEval, beside BoT-SORT and a trivial baseline.

The baseline numbers each frame's boxes from left to right. Venice-2 has no video, so it runs over blank
pictures and tests place and size alone. The tracker's settings were chosen while looking at the other two.
"""

import configparser
import tempfile
from pathlib import Path

import av
import numpy as np
import pandas as pd

import homebody
from benchmarks.support.peers import peer_output, run_peer
from homebody.pipeline.export import export

SEQUENCES = {"PETS09-S2L1": "pets", "TUD-Campus": "tud", "Venice-2": "venice"}


def run(data, quick):
    mot15 = data / "mot15"
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        tracks = scratch / "tracks"
        for sequence in ["TUD-Campus"] if quick else SEQUENCES:
            detections = mot15 / sequence / "det" / "det.txt"
            video, fps = _video(mot15 / sequence, scratch)
            study = homebody.analyze(video, scratch / sequence, detections=detections, fps=fps)
            export(study, "mot", tracks / "homebody")
            others = {"botsort": peer_output("botsort", detections), "baseline": _left_to_right(detections)}
            for tracker, text in others.items():
                (tracks / tracker).mkdir(exist_ok=True)
                (tracks / tracker / f"{sequence}.txt").write_text(text)
        scores = run_peer("score_tracks", mot15, tracks)
    return {
        f"{SEQUENCES[sequence]}_{metric}{suffix}": trackers[tracker][metric]
        for sequence, trackers in scores.items()
        for metric in trackers["homebody"]
        for tracker, suffix in {"homebody": "", "botsort": "_botsort", "baseline": "_baseline"}.items()
    }


def _left_to_right(detections):
    rows = pd.read_csv(detections, header=None)
    rows[1] = rows.groupby(0)[2].rank(method="first").astype(int)
    return rows.to_csv(header=False, index=False)


def _video(folder, scratch):
    """The sequence's video and the rate at which it was filmed."""
    parser = configparser.ConfigParser()
    parser.read(folder / "seqinfo.ini")
    info = {key: int(parser["Sequence"][key]) for key in ("frameRate", "seqLength", "imWidth", "imHeight")}
    video = next(folder.glob(f"{folder.name}.*"), None)
    if video is None:
        video = scratch / f"{folder.name}.mp4"
        _write_blank(video, info)
    return video, info["frameRate"]


def _write_blank(path, info):
    picture = np.full((info["imHeight"], info["imWidth"]), 128, np.uint8)
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", info["frameRate"], {"preset": "ultrafast"})
        stream.cctx.height, stream.cctx.width = picture.shape
        for _ in range(info["seqLength"]):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="gray")))
        container.mux(stream.encode())
