"""Writers of small recordings, awkward ones included, and the pictures to put in them."""

from fractions import Fraction

import av
import cv2
import numpy as np

MILLISECOND = Fraction(1, 1000)


def room_picture(width=160, height=120, seed=0):
    """A wall, a floor and a few pieces of furniture, as RGB."""
    random = np.random.default_rng(seed)
    picture = np.full((height, width, 3), (190, 185, 170), np.uint8)
    picture[height * 3 // 5 :] = (130, 105, 80)
    for _ in range(6):
        x, y = random.integers(0, (width * 5 // 6, height * 2 // 3))
        picture[y : y + height // 5, x : x + width // 8] = random.integers(40, 220, 3)
    return picture


def with_figure(picture, x, value=(20, 30, 120)):
    """A copy with an upright bar centred at `x`, in picture units. For depth, give `value` in millimetres."""
    height, width = picture.shape[:2]
    left = max(0, round((x - 0.05) * width))
    picture = picture.copy()
    picture[height // 4 : height * 9 // 10, left : max(0, round((x + 0.05) * width))] = value
    return picture


def with_noise(picture, sd, random):
    return np.clip(picture + random.normal(0, sd, picture.shape), 0, 255).round().astype(np.uint8)


def walk(count, width=160, height=120):
    """Pictures of a bar that crosses the room from left to right."""
    room = room_picture(width, height)
    return [with_figure(room, x) for x in np.linspace(0.1, 0.9, count)]


def depth_walk(count, width=160, height=120):
    """The same in millimetres: a bar at 2 m before a wall at 4 m."""
    wall = np.full((height, width), 4000, np.uint16)
    return [with_figure(wall, x, 2000) for x in np.linspace(0.1, 0.9, count)]


def write_video(
    path,
    pictures,
    fps=10,
    *,
    times_s=None,
    codec=None,
    pixel_format=None,
    container=None,
    rotation=0,
    mirrored=False,
    pixel_aspect=None,
    options=None,
    container_options=None,
):
    """RGB pictures as H.264, or uint16 ones as FFV1 depth, and returns the path.

    `times_s` gives each picture's timestamp, whatever the header's `fps` says. With a `rotation`
    (anticlockwise degrees) or `mirrored`, the pictures are stored so that the tag brings them back upright.
    """
    with av.open(str(path), "w", format=container, options=container_options) as output:
        stream = None
        for index, picture in enumerate(pictures):
            stored = np.rot90(picture[:, ::-1] if mirrored else picture, -rotation // 90)
            if stream is None:
                stream = add_track(output, stored, fps, codec, pixel_format, options)
                if times_s is not None:
                    stream.time_base = stream.cctx.time_base = MILLISECOND
                if rotation or mirrored:
                    stream.set_display_rotation(rotation, hflip=mirrored)
                if pixel_aspect:
                    stream.cctx.sample_aspect_ratio = pixel_aspect
            if times_s is None:
                output.mux(stream.encode(to_frame(stored, index, 1 / Fraction(fps))))
            else:
                output.mux(stream.encode(to_frame(stored, round(times_s[index] * 1000), MILLISECOND)))
        output.mux(stream.encode())
    return path


def write_tracks(path, tracks, fps=10):
    """A Matroska file with a track for each title in `tracks`, which maps titles to lists of pictures."""
    with av.open(str(path), "w") as output:
        streams = {title: add_track(output, pictures[0], fps) for title, pictures in tracks.items()}
        for title, stream in streams.items():
            stream.metadata["title"] = title
        for index in range(max(map(len, tracks.values()))):
            for title, pictures in tracks.items():
                for picture in pictures[index : index + 1]:
                    output.mux(streams[title].encode(to_frame(picture, index, 1 / Fraction(fps))))
        for stream in streams.values():
            output.mux(stream.encode())
    return path


def add_track(output, picture, fps, codec=None, pixel_format=None, options=None):
    depth = picture.dtype == np.uint16
    codec = codec or ("ffv1" if depth else "libx264")
    defaults = {"preset": "veryfast", "crf": "18"} if codec == "libx264" else {}
    stream = output.add_stream(codec, rate=Fraction(fps), options=defaults | (options or {}))
    stream.cctx.height, stream.cctx.width = picture.shape[:2]
    stream.cctx.pix_fmt = pixel_format or (
        "gray16le" if depth else "yuvj420p" if codec == "mjpeg" else "yuv420p"
    )
    stream.cctx.thread_count = 1
    return stream


def to_frame(picture, ticks, time_base):
    layout = "gray16le" if picture.dtype == np.uint16 else "rgb24"
    frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), layout)
    frame.pts, frame.time_base = ticks, time_base
    return frame


def write_pictures(folder, pictures, names=None):
    """A folder of `1.png`, `2.png` and so on, or of the given file names."""
    folder.mkdir(parents=True, exist_ok=True)
    for index, picture in enumerate(pictures):
        path = folder / (names[index] if names else f"{index + 1}.png")
        path.write_bytes(cv2.imencode(path.suffix, picture[..., ::-1] if picture.ndim == 3 else picture)[1])
    return folder


def cut_off(path, keep=0.5):
    """Truncates the file to this share of its bytes, as a full disk or a flat battery would."""
    content = path.read_bytes()
    path.write_bytes(content[: int(len(content) * keep)])
    return path
