"""Step 2: run the image tower on augmented crops of the dataset, and store its outputs.

    python -m training.appearance.extract_features DATASET_DIRECTORY STUDIES_DIRECTORY OUTPUT_DIRECTORY

`STUDIES_DIRECTORY` has a study of each set of home clips, whose boxes say where to crop their frames. Each
output file has the `tokens`, the `features`, the `people` boxes if known, and the `box` that was cropped.
"""

import json
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from homebody.core.body_classes import BODY_CLASSES, NO_PERSON
from homebody.core.detection import box_areas, box_overlaps
from homebody.core.observations import BOX_COLUMNS, Observations
from homebody.core.view import as_filmed
from homebody.networks.siglip import WEIGHTS, ImageEncoder
from homebody.study import Study
from training.appearance.augmentation import sample_crop

MIN_BOX_SIDE = 0.2  # Normalized.
TOTAL_CROP_COUNT = 3547  # Drawn at random from the groups below.
# The number of candidate crops in each group.
CROP_COUNTS = {
    "coco-standing": 350,
    "coco-upright": 200,
    "coco-sitting": 520,
    "coco-down": 380,
    "coco-rotated": 450,
    "coco-whole": 300,
    "coco-background": 300,
    "ward": 450,
    "ward-whole": 120,
    "ward-background": 80,
    "gmdcsa24": 620,
    "gmdcsa24-background": 60,
    "tapaswi": 300,
    "tapaswi-background": 40,
    "intel": 70,
    "urfd": 120,
    "kaggle-fall": 150,
    "kaggle-har15": 80,
    "home-scenes-background": 60,
}

type Candidate = tuple[dict, np.ndarray | None, list[str]]  # A record, the box to crop, and its classes.


@cache
def load_observations(study_directory: Path, recording_name: str) -> Observations:
    return as_filmed(Study.open(study_directory).observations(recording_name, joints=False))


def find_tracked_boxes(studies_directory: Path, record: dict) -> np.ndarray:
    observations = load_observations(studies_directory / record["source"], record["clip"])
    instant = np.abs(observations.instants.time_s - record["time_s"]).argmin()
    return (
        observations.people.query(f"instant == {instant} and seen > 0")[BOX_COLUMNS]
        .to_numpy(float)
        .clip(0, 1)
    )


def get_coco_group(classes: list[str]) -> str:
    if "standing" in classes:
        return "coco-standing" if "sitting" not in classes else "coco-upright"
    return "coco-sitting" if "sitting" in classes and "lying_raised" not in classes else "coco-down"


def list_candidates(
    record: dict, studies_directory: Path, rng: np.random.Generator
) -> Iterator[tuple[str, Candidate]]:
    """Yield each possible crop of `record` with its group."""
    source = record["source"]
    people = np.reshape([person["box"] for person in record.get("people", ())], (-1, 4))
    if "people" in record:
        yield f"{source}-whole", (record, None, [])
        for person, box in zip(record["people"], people, strict=True):
            if (box[2:] - box[:2]).max() > MIN_BOX_SIDE and tuple(person["classes"]) != BODY_CLASSES:
                yield (
                    get_coco_group(person["classes"]) if source == "coco" else source,
                    (record, box, person["classes"]),
                )
                if "standing" in person["classes"] and "sitting" not in person["classes"]:
                    yield f"{source}-rotated", (record, box if rng.random() < 0.6 else None, [])
    else:
        if (studies_directory / source).exists():
            people = find_tracked_boxes(studies_directory, record)
        candidate = record, people[box_areas(people).argmax()] if len(people) else None, record["classes"]
        yield from [(source, candidate)] * (1 + (len(record["classes"]) <= 2))
    corners, sizes = rng.uniform(0, 0.7, (2, 2)), rng.uniform(0.2, 0.6, (2, 2))
    objects = np.vstack(
        [np.reshape(record.get("objects", ()), (-1, 4)), np.hstack([corners, corners + sizes]).clip(0, 1)]
    )
    overlaps = box_overlaps(objects, people) / np.minimum.outer(box_areas(objects), box_areas(people))
    is_background = (overlaps < 0.1).all(axis=1) & (
        (objects[:, 2:] - objects[:, :2]).min(axis=1) > MIN_BOX_SIDE
    )
    if "people" in record or len(people):
        for box in objects[is_background][:1].tolist() * (1 if len(people) else 4):
            yield f"{source}-background", (record, np.array(box), [NO_PERSON])


def main() -> None:
    dataset_directory, studies_directory, output_directory = map(Path, sys.argv[1:4])
    output_directory.mkdir(parents=True, exist_ok=True)
    rng, groups = np.random.default_rng(0), {name: [] for name in CROP_COUNTS}
    for record in json.loads((dataset_directory / "examples.json").read_text()):
        for group, candidate in list_candidates(record, studies_directory, rng):
            groups.get(group, []).append(candidate)
    selected = [
        (group, candidates[index % len(candidates)])
        for group, candidates in groups.items()
        for index in rng.permutation(max(len(candidates), CROP_COUNTS[group]))[: CROP_COUNTS[group]]
    ]
    encoder = ImageEncoder(WEIGHTS.fetch())
    for index in rng.permutation(len(selected))[:TOTAL_CROP_COUNT]:
        group, (record, box, classes) = selected[index]
        rgb = cv2.imread(str(dataset_directory / record["file"]), cv2.IMREAD_COLOR_RGB)
        boxes = np.array(
            [(0, 0, 1, 1) if box is None else box, *(person["box"] for person in record.get("people", ()))]
        )
        if group.endswith("rotated"):
            rgb, boxes = (
                cv2.rotate(rgb, cv2.ROTATE_90_CLOCKWISE),
                boxes[:, [3, 0, 1, 2]] * (-1, 1, -1, 1) + (1, 0, 1, 0),
            )
        crop_rng = np.random.default_rng(index) if "clip" not in record or index % 2 else None
        crop, boxes = sample_crop(
            rgb, boxes * np.tile(rgb.shape[1::-1], 2), None if box is None else 0, crop_rng
        )
        tokens, features = encoder.encode_image(crop)
        np.savez(
            output_directory / f"{index:05}.npz",
            tokens=tokens.astype(np.float16),
            features=features.astype(np.float16),
            box=boxes[0],
            people=boxes[1:],
            crop=crop,
            description=json.dumps({"group": group, "classes": classes, "record": record}),
        )


if __name__ == "__main__":
    main()
