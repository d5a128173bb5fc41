"""Step 1: collect the images and their partial labels in one directory.

    python -m training.appearance.build_dataset IMAGES_DIRECTORY DATA_DIRECTORY OUTPUT_DIRECTORY

`examples.json` lists, for each image: its `file` and `source`; the `people` with their normalized boxes
and allowed classes; and `objects`, the boxes of other things. Video frames and thumbnails have no boxes, so
they have `classes`, which holds for their main person.
"""

import csv
import json
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

import av
import cv2
import numpy as np
import pandas as pd

from homebody.core.body_classes import BODY_CLASSES
from homebody.core.detection import box_ious
from homebody.detectors.objects import corners
from training.appearance.coco_labels import infer_allowed_classes

type Example = tuple[np.ndarray, dict]  # A BGR image and its record.

PHOTO_SIDE, FRAME_SIDE, JPEG_QUALITY = 384, 512, 62
FRAME_INTERVAL_S, FLOOR_FRAME_INTERVAL_S = 1.0, 0.5
LABEL_MARGIN_S = 0.3
OFF_FLOOR = ("standing", "sitting", "bending", "lying_raised")
WARD_PERSON_IDS = (5, 6)
WARD_CLASSES = {
    1: OFF_FLOOR,
    2: ("bending", "lying_raised", "lying_on_floor", "sitting_on_floor"),
    3: ("lying_raised",),
    7: ("sitting",),
    8: ("standing",),
}
KAGGLE_FALL_CLASSES = {0: ("lying_on_floor", "sitting_on_floor"), 1: ("standing",), 2: ("sitting",)}
HAR_CLASSES = {"sleeping": ("lying_raised", "sitting"), "sitting": ("sitting", "sitting_on_floor")}


def read_table(path: Path, column_count: int) -> np.ndarray:
    return np.array(path.read_text().split() if path.exists() else [], float).reshape(-1, column_count)


def read_coco(directory: Path) -> Iterator[Example]:
    for path in sorted(directory.glob("images/*.jpg")):
        image, table = cv2.imread(str(path)), read_table(directory / f"boxes/{path.stem}.txt", 6)
        boxes, categories, size = corners(table[:, 2:]), table[:, 1], np.array(image.shape[1::-1])
        poses = read_table(directory / f"keypoints/{path.stem}.txt", 56)
        people = []
        for box in boxes[categories == 1]:
            ious, classes = box_ious(box[None], corners(poses[:, 1:5]))[0], BODY_CLASSES
            if ious.max(initial=0) > 0.8:
                keypoints = poses[ious.argmax(), 5:].reshape(17, 3) * (*size, 1)
                scale = np.tile(size, 2)
                classes = infer_allowed_classes(keypoints, box * scale, boxes * scale, categories)
            people.append({"box": box.tolist(), "classes": classes})
        yield image, {"source": "coco", "people": people, "objects": boxes[categories != 1].tolist()}


def read_ward(directory: Path) -> Iterator[Example]:
    """Yield one copy of each frame, at its original aspect ratio."""
    for path in {path.name.split(".rf")[0]: path for path in sorted(directory.glob("*/images/*"))}.values():
        table = read_table(path.parents[1] / f"labels/{path.stem}.txt", 5)
        boxes, class_ids, people = corners(table[:, 1:]), table[:, 0].astype(int), []
        for box in boxes[np.isin(class_ids, WARD_PERSON_IDS)]:
            matches = class_ids[box_ious(box[None], boxes)[0] > 0.7]
            classes = next((WARD_CLASSES[index] for index in matches if index in WARD_CLASSES), BODY_CLASSES)
            people.append({"box": box.tolist(), "classes": classes})
        image = cv2.resize(cv2.imread(str(path)), (640, 400), interpolation=cv2.INTER_AREA)
        objects = boxes[np.isin(class_ids, (0, 9, 10))].tolist()
        yield image, {"source": "ward", "people": people, "objects": objects}


def read_kaggle_fall(directory: Path) -> Iterator[Example]:
    for path in sorted(directory.glob("images/*/*")):
        table = read_table(directory / f"labels/{path.parent.name}/{path.stem}.txt", 5)
        people = [
            {"box": box.tolist(), "classes": KAGGLE_FALL_CLASSES[int(class_id)]}
            for class_id, box in zip(table[:, 0], corners(table[:, 1:]), strict=True)
        ]
        if (image := cv2.imread(str(path))) is not None:
            yield image, {"source": "kaggle-fall", "people": people, "objects": []}


def read_har(directory: Path) -> Iterator[Example]:
    for row in csv.DictReader((directory / "Training_set.csv").read_text().splitlines()[:6000]):
        if classes := HAR_CLASSES.get(row["label"]):
            image = cv2.imread(str(directory / "train" / row["filename"]))
            yield image, {"source": "kaggle-har15", "classes": classes}


def read_empty_rooms(directory: Path) -> Iterator[Example]:
    with zipfile.ZipFile(directory / "images.zip") as archive:
        for name in (name for name in archive.namelist() if name.endswith(".jpg")):
            image = cv2.imdecode(np.frombuffer(archive.read(name), np.uint8), cv2.IMREAD_COLOR)
            yield image, {"source": "home-scenes", "people": [], "objects": []}


def get_frame_classes(intervals: pd.DataFrame, time_s: float) -> tuple[str, ...]:
    """Return the classes that the label `intervals` of a home clip allow at `time_s`."""

    def has_label(label: str, margin_s: float) -> bool:
        rows = intervals[intervals.label == label]
        return bool(((rows.start_s - margin_s <= time_s) & (time_s <= rows.end_s + margin_s)).any())

    if has_label("on_floor", 0):
        return ("lying_on_floor",)
    if has_label("fall", LABEL_MARGIN_S):
        return BODY_CLASSES
    floor_allowed = has_label("floor_allowed", 1.0)
    if has_label("upright", -LABEL_MARGIN_S):
        return ("standing",)
    if has_label("sitting", -LABEL_MARGIN_S):
        return ("sitting", "sitting_on_floor") if floor_allowed else ("sitting",)
    if floor_allowed:
        return BODY_CLASSES
    return ("lying_raised",) if has_label("lying", -LABEL_MARGIN_S) else OFF_FLOOR


def read_home_clips(directory: Path) -> Iterator[Example]:
    for labels_path in sorted(directory.glob("*.csv")):
        for name, intervals in pd.read_csv(labels_path).groupby("recording"):
            with av.open(directory / labels_path.stem / f"{name}.mp4") as container:
                previous_s = -np.inf
                for frame in container.decode(video=0):
                    if frame.time - previous_s < FLOOR_FRAME_INTERVAL_S:
                        continue
                    classes = get_frame_classes(intervals, frame.time)
                    if frame.time - previous_s >= FRAME_INTERVAL_S or classes == ("lying_on_floor",):
                        previous_s = frame.time
                        record = {"source": labels_path.stem, "clip": name, "time_s": frame.time}
                        yield frame.to_ndarray(format="bgr24"), record | {"classes": classes}


def read_urfd(directory: Path) -> Iterator[Example]:
    for name, rows in pd.read_csv(directory / "labels.csv").groupby("sequence"):
        labels = dict(zip(rows.frame, rows.label, strict=True))
        lying = ("lying_on_floor",) if name.startswith("fall") else ("lying_on_floor", "lying_raised")
        classes = {1: lying, -1: ("standing", "sitting", "bending", "sitting_on_floor")}
        with av.open(directory / f"video/{name}-cam0.mp4") as container:
            for number, frame in enumerate(container.decode(video=0), 1):
                if number % 10 == 0 and labels.get(number) in classes:
                    record = {"source": "urfd", "clip": name, "time_s": frame.time}
                    yield (
                        frame.to_ndarray(format="bgr24")[:, 320:],
                        record | {"classes": classes[labels[number]]},
                    )


def main() -> None:
    images_directory, data_directory, output_directory = map(Path, sys.argv[1:4])
    output_directory.mkdir(parents=True, exist_ok=True)
    readers = (
        (read_coco(images_directory / "coco-people"), PHOTO_SIDE),
        (read_ward(images_directory / "ward-staged"), FRAME_SIDE),
        (read_kaggle_fall(images_directory / "kaggle-fall"), PHOTO_SIDE),
        (read_har(images_directory / "kaggle-har15"), PHOTO_SIDE),
        (read_empty_rooms(data_directory / "home-scenes"), PHOTO_SIDE),
        (read_home_clips(data_directory / "home-clips"), FRAME_SIDE),
        (read_urfd(data_directory / "urfd"), FRAME_SIDE),
    )
    records = []
    for examples, max_side in readers:
        for image, record in examples:
            scale = min(max_side / max(image.shape), 1)
            resized = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            file_name = f"{len(records):05}.jpg"
            options = [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
            cv2.imwrite(str(output_directory / file_name), resized, options)
            records.append(record | {"file": file_name})
    (output_directory / "examples.json").write_text(json.dumps(records))


if __name__ == "__main__":
    main()
