import base64
import json
import zipfile

import cv2
import numpy as np
import pytest

from homebody.core.errors import InputError
from homebody.formats.marked_images import read_marked_images
from homebody.formats.marks import Mark
from homebody.pipeline.detector_examples import as_example
from tests.marked import rectangle, write_labelme
from tests.videos import room_picture

PICTURE = room_picture(160, 120)
PNG = cv2.imencode(".png", PICTURE)[1].tobytes()
CAT = Mark("cat", (10, 20, 50, 60))


def coco(**changes):
    return {
        "images": [{"id": 1, "file_name": "a.png"}, {"id": 2, "file_name": "b.png"}],
        "annotations": [{"image_id": 1, "category_id": 7, "bbox": [10, 20, 40, 40], "iscrowd": 0}],
        "categories": [{"id": 7, "name": "cat"}],
    } | changes


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())


@pytest.mark.parametrize(
    ("listing", "pictures"),
    [("c.json", "."), ("c.json", "images"), ("annotations/instances_train2017.json", "train2017")],
)
def test_coco_in_its_usual_layouts(tmp_path, listing, pictures):
    write(tmp_path, {listing: coco(), f"{pictures}/a.png": PNG, f"{pictures}/b.png": PNG})
    for given in (tmp_path, tmp_path / listing):
        images = read_marked_images(given)
        assert [image.marks for image in images] == [(CAT,), ()]
        assert images[0].grey().shape == (120, 160)


@pytest.mark.parametrize(
    "shape",
    [
        rectangle([50, 60, 10, 20], "cat"),
        {"label": "cat", "shape_type": "circle", "points": [[30, 40], [50, 40]]},
        {"label": "cat", "points": [[10, 40], [30, 20], [50, 60]]},
    ],
)
def test_any_labelme_shape_gives_its_box(tmp_path, shape):
    (image,) = read_marked_images(write_labelme(tmp_path / "a.json", PICTURE, [shape]))
    assert image.marks[0].box == pytest.approx(CAT.box)


def test_labelme_may_hold_its_picture_or_name_it_as_windows_does(tmp_path):
    held = {"shapes": [], "imagePath": "gone.png", "imageData": base64.b64encode(PNG).decode()}
    write(tmp_path, {"a.json": held, "b.json": {"shapes": [], "imagePath": "in\\b.png"}, "in/b.png": PNG})
    assert [image.grey().shape for image in read_marked_images(tmp_path)] == [(120, 160)] * 2


def test_a_body_goes_with_the_box_of_its_group(tmp_path):
    body = {"label": "body", "shape_type": "point", "points": [[70, 80]], "group_id": 2}
    shapes = [rectangle([90, 0, 130, 40], group_id=1), rectangle(list(CAT.box), group_id=2), body]
    (image,) = read_marked_images(write_labelme(tmp_path / "a.json", PICTURE, shapes))
    assert [mark.body for mark in image.marks] == [None, (70, 80)]
    assert as_example(image, "sign", 1.0).marks[1].tolist() == [30, 40, 40, 0, 1, 1]


def test_a_picture_that_was_not_annotated_is_not_taken_for_empty(tmp_path):
    with zipfile.ZipFile(tmp_path / "images.zip", "w") as archive:
        for name in "abc":
            archive.writestr(f"images/{name}.png", PNG)
    heads = {"a": [CAT.box], "b": None}
    lines = (json.dumps({"image": f"images/{n}.png", "species": "cat", "heads": h}) for n, h in heads.items())
    (tmp_path / "annotations.jsonl").write_text("\n".join(lines))
    assert [(image.path.name, image.marks) for image in read_marked_images(tmp_path)] == [("a.png", (CAT,))]


def test_an_index_groups_empty_rooms_by_house(tmp_path):
    write(tmp_path, {"index.csv": b"image,house\na.png,4\nb.png,4\n", "a.png": PNG, "b.png": PNG})
    assert [(image.group, image.marks) for image in read_marked_images(tmp_path)] == [("4", ())] * 2


def test_marks_follow_a_resized_copy_but_not_a_turned_one(tmp_path):
    path = tmp_path / "a.json"
    (image,) = read_marked_images(
        write_labelme(path, PICTURE, [rectangle([20, 40, 100, 120])], imageWidth=320, imageHeight=240)
    )
    assert as_example(image, "sign", 1.0).marks[0, :3].tolist() == [30, 40, 40]
    cv2.imwrite(str(image.path), np.rot90(PICTURE))
    with pytest.raises(InputError, match="is 120×160, but was marked at 320×240"):
        as_example(image, "sign", 1.0)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"c.json": coco()}, "its picture 'a.png' is not beside it"),
        (
            {"c.json": coco(categories=[])},
            r"annotations\[0\] is of a category or an image that is not listed",
        ),
        ({"c.json": coco(annotations=[{"image_id": 1, "category_id": 7}])}, r"annotations\[0\].bbox"),
        ({"c.json": b'{"shapes": ['}, "not valid JSON"),
        ({"a.png": PNG, "a.xml": b"<annotation/>"}, "a.xml: looks like marks in a format that is not read"),
        ({"images/a.png": PNG, "labels/a.txt": b"0 .5 .5 .2 .2"}, "a.txt: looks like marks"),
        ({"a.png": PNG, "export.json": [{"image": "a.png"}]}, "export.json: looks like marks"),
        ({"a.png": PNG, "export.csv": b"image,xmin\na.png,3"}, "export.csv: looks like marks"),
        ({"images.zip": b"no archive"}, "cannot be read as a zip archive"),
        ({"notes.md": b"cats"}, "holds no pictures"),
    ],
)
def test_what_cannot_be_used_is_named(tmp_path, files, cause):
    write(tmp_path, files)
    with pytest.raises(InputError, match=cause):
        read_marked_images(tmp_path)
