import json
import traceback

import numpy as np
import pytest

from homebody.core.errors import InputError
from homebody.formats.rooms import read_room
from homebody.formats.zone_names import kind_named_by

SECRET = "hunter2"
SQUARE = ((0.25, 0.5), (0.75, 0.5), (0.75, 1.0), (0.25, 1.0))
FRIGATE = f"""\
mqtt:
  user: {{FRIGATE_MQTT_USER}}
  password: {SECRET}
detect: {{width: 1280, height: 720}}
cameras:
  lounge:
    ffmpeg:
      inputs:
        - path: rtsp://ann:{SECRET}@camera.invalid/main
    zones:
      sofa:
        coordinates: 0.25,0.5,0.75,0.5,0.75,1,0.25,1
      unused:
        enabled: false
        coordinates: 0,0,1,0,1,1
  hall: &old
    detect:
      width: 640
      height: 480
    zones:
      front-door:
        coordinates: 160,240,480,240,480,480,160,480
  kitchen:
    zones:
      no:
        coordinates:
          - 320,360
          - "960,360"
          - 960, 720
          - 320,720
  landing:
    <<: *old
  yard:
    enabled: true
"""


def saved(folder, text, name="config.yml"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def labelme(*shapes, **keys):
    listed = [{"label": label, "shape_type": kind, "points": points} for label, kind, points in shapes]
    return json.dumps({"shapes": listed, "imageWidth": 640, "imageHeight": 480, "imageData": "/9j/"} | keys)


@pytest.mark.parametrize(
    ("camera", "name", "kind"),
    [
        ("lounge", "sofa", "sofa"),
        ("Hall", "front_door", "door"),
        ("kitchen", "no", "auto"),
        ("landing", "front_door", "door"),
    ],
)
@pytest.mark.parametrize("file", ["config.yml", "config.yaml.bak"])
def test_every_spelling_of_frigates_coordinates_gives_the_same_zone(tmp_path, file, camera, name, kind):
    zones = read_room(saved(tmp_path, FRIGATE, file), camera).zones
    assert {name: (zone.kind, zone.polygon) for name, zone in zones.items()} == {name: (kind, SQUARE)}


def test_a_lone_camera_needs_no_choosing_and_a_corner_may_pass_the_edge(tmp_path):
    config = {"cameras": {"a": {"zones": {"bed": {"coordinates": "0,0,1.002,0,1,1"}}}}}
    path = saved(tmp_path, json.dumps(config, indent="\t"), "config.json")
    assert read_room(path).zones["bed"].polygon == ((0, 0), (1.002, 0), (1, 1))


@pytest.mark.parametrize(
    ("old", "new", "camera", "message"),
    [
        ("", "", None, "--camera: lounge, hall, kitchen, landing, yard"),
        ("", "", "longe", "the nearest name is 'lounge'"),
        ("", "", f"rtsp://ann:{SECRET}@camera.invalid", "chosen by its name"),
        ("", "", "yard", "has no zones"),
        ("detect: {width: 1280, height: 720}", "", "kitchen", "line 27: zone 'no' is in pixels"),
        ("0.25,0.5,0.75,0.5,", f"{SECRET},0.5,0.75,0.5,", "lounge", "line 12: zone 'sofa' needs coordinates"),
        ("0.25,0.5,0.75,0.5,", "0.25,0.5,0.75,", "lounge", "line 12: zone 'sofa' needs coordinates"),
        ("0.25,0.5,0.75,0.5,", "0.75,0.5,0.25,0.5,", "lounge", "line 12: the polygon of zone 'sofa' crosses"),
        ("  unused:", "  sofa:", "lounge", "line 13: not valid YAML: this key is given twice"),
        ("  unused:", f"  rtsp://ann:{SECRET}@camera.invalid:", "lounge", "a zone needs a name"),
        (f"password: {SECRET}", f"password: *{SECRET}", "lounge", "line 3: not valid YAML"),
        (f"password: {SECRET}", f"password: @{SECRET}: x", "lounge", "line 3: not valid YAML"),
        ("  hall: &old\n", "  hall: &old\n    <<: *old\n", "hall", "takes in itself"),
        ("cameras:", "camera:", "lounge", "not a Frigate configuration"),
    ],
)
def test_a_mistake_in_frigates_file_is_named_without_its_passwords(tmp_path, old, new, camera, message):
    with pytest.raises(InputError) as error:
        read_room(saved(tmp_path, FRIGATE.replace(old, new)), camera)
    assert message in str(error.value)
    assert SECRET not in "".join(traceback.format_exception(error.value))


def test_labelme_shapes_with_an_area_are_zones(tmp_path):
    text = labelme(
        ("Chair", "rectangle", [[480, 480], [160, 240]]),
        ("chair", "polygon", [[160, 240], [480, 240], [480, 480], [160, 480]]),
        ("Ann's corner (left)", "circle", [[320, 240], [320, 288]]),
        ("nail", "point", [[3, 4]]),
    )
    zones = read_room(saved(tmp_path, text, "frame.json")).zones
    assert {name: zone.kind for name, zone in zones.items()} == {
        "chair": "chair",
        "chair_2": "chair",
        "anns_corner_left": "auto",
    }
    assert zones["chair"].polygon == zones["chair_2"].polygon == SQUARE
    assert np.ptp(zones["anns_corner_left"].polygon, axis=0) == pytest.approx((0.15, 0.2))


def test_labelme_may_hold_a_large_photograph(tmp_path):
    text = labelme(("bed", "rectangle", [[160, 240], [480, 480]]), imageData="A" * 2_000_000)
    assert read_room(saved(tmp_path, text, "frame.json")).zones["bed"].polygon == SQUARE


@pytest.mark.parametrize(
    ("text", "camera", "message"),
    [
        (labelme(("nail", "point", [[3, 4]])), None, "has no polygon"),
        (labelme(("bed", "rectangle", [[1, 1], [9, 9]]), imageWidth=None), None, "needs imageWidth"),
        (labelme(("bed", "polygon", [[1, 1], [90, 90]])), None, "zone 'bed' has no area"),
        (labelme(*[("bed", "rectangle", [[1, 1], [9, 9]])] * 201), None, "the limit is 200 zones"),
        ('{"images": []}', None, "not a LabelMe file"),
        ("[camera]\nheight_m = 2", "lounge", "a Frigate file, which this is not"),
    ],
    ids=["points", "no size", "two corners", "too many", "other JSON", "camera"],
)
def test_other_files_that_give_no_zones_say_why(tmp_path, text, camera, message):
    with pytest.raises(InputError, match=message):
        read_room(saved(tmp_path, text, "zones.txt"), camera)


@pytest.mark.parametrize(
    ("label", "kind"),
    [
        ("Grandma's bed", "bed"),
        ("couch_2", "sofa"),
        ("bed_zone", "bed"),
        ("LivingRoom", "living_room"),
        ("chair left", "chair"),
        ("bedside-table", "bedside_table"),
        ("chair_by_bed", "chair"),
        ("bed_area", "area"),
        ("next_to_bed", "zone"),
        ("in front of TV", "zone"),
        ("tv_zone", "auto"),
        ("bed_side", "auto"),
        ("zone_0", "auto"),
    ],
)
def test_a_name_gives_a_kind_only_if_it_is_the_thing_itself(label, kind):
    assert kind_named_by(label) == kind
