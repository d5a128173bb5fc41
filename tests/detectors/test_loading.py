import subprocess
import sys

import av
import huggingface_hub
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from homebody.core.detection import box_ious
from homebody.core.errors import HomebodyError, InputError
from homebody.detectors.loading import load_detector
from homebody.networks.hub import HubFile

PICTURE = np.zeros((240, 320, 3), np.uint8)


def write_onnx(path, outputs, shape=(1, 3, 640, 640), mask=None):
    """A network that takes a picture and always gives these outputs."""
    inputs = [helper.make_tensor_value_info("images", TensorProto.FLOAT, shape)]
    if mask:
        inputs.append(helper.make_tensor_value_info("pixel_mask", TensorProto.INT64, mask))
    nodes = [helper.make_node("ReduceMin", ["images"], ["least"], keepdims=0)]
    nodes += [helper.make_node("Sub", ["least", "least"], ["zero"])]
    nodes += [helper.make_node("Add", [f"{name}_value", "zero"], [name]) for name in outputs]
    values = [numpy_helper.from_array(np.float32(value), f"{name}_value") for name, value in outputs.items()]
    results = [
        helper.make_tensor_value_info(name, TensorProto.FLOAT, np.shape(outputs[name])) for name in outputs
    ]
    graph = helper.make_graph(nodes, "fixed", inputs, results, values)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)]), path)
    return path


def detr_outputs():
    logits = np.zeros((1, 2, 92))
    logits[0, 0, 1] = logits[0, 1, 91] = 12
    return {"logits": logits, "pred_boxes": [[[0.25, 0.5, 0.125, 0.5], [0.5, 0.5, 0.1, 0.1]]]}


def raw_yolo_outputs():
    table = np.zeros((1, 84, 50))
    table[0, :5, 7] = 160, 240, 80, 240, 0.85
    return {"output0": table}


@pytest.mark.parametrize(
    "model",
    [
        {"outputs": detr_outputs(), "shape": (1, 3, "height", "width")},
        {"outputs": detr_outputs(), "shape": ("batch", 3, "height", "width"), "mask": ("batch", 64, 64)},
        {"outputs": raw_yolo_outputs()},
        {"outputs": {"output0": [[[120, 120, 200, 360, 0.85, 0], [0, 0, 9, 9, 0.9, 2]]]}},
    ],
    ids=["detr", "detr with a mask", "raw yolo", "finished boxes"],
)
def test_each_onnx_layout_gives_the_same_person(tmp_path, model):
    write_onnx(tmp_path / "mine.onnx", **model)
    found = load_detector(tmp_path).detect(PICTURE, (256, 192))
    assert found.of_kind("person").boxes.tolist() == [pytest.approx([60, 60, 100, 180])]
    assert len(found) == 1 and found.scores[0] > 0.97


def test_a_detector_that_cannot_be_used_is_named_with_the_cause(tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "text.onnx").write_text("hello")
    (tmp_path / "model.safetensors").write_text("hello")
    write_onnx(tmp_path / "classifier.onnx", {"scores": np.zeros((1, 1000))})
    causes = {
        "absent": "no such",
        "empty": "must hold model.safetensors",
        "text.onnx": "cannot be read",
        "model.safetensors": "not the weights of DETR",
        "classifier.onnx": "neither DETR's nor YOLO's",
    }
    for name, cause in causes.items():
        with pytest.raises(InputError, match=f"{name}: .*{cause}"):
            load_detector(tmp_path / name)


def test_a_failed_download_says_what_to_fetch_and_where_to_put_it(monkeypatch):
    def offline(*arguments, **options):
        raise OSError

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", offline)
    with pytest.raises(HomebodyError, match=r"huggingface.co/some/model/resolve/abc/weights.*--detector"):
        HubFile("some/model", "abc", "weights").fetch()


def test_the_runtime_is_loaded_without_its_telemetry():
    code = (
        "import sys, homebody.networks.runtime; print([name for name in sys.modules if 'telemetry' in name])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_detr_finds_a_person_and_a_bed(data, detr):
    with av.open(data / "gmdcsa24/Subject_3/ADL/18.mp4") as video:
        found = detr.detect(next(video.decode(video=0)).to_ndarray(format="rgb24"), (384, 288))
    for kind, box in (("person", (382, 50, 497, 381)), ("bed", (124, 171, 428, 346))):
        assert (
            box_ious(found.of_kind(kind).boxes[:1], np.array([box]))[0, 0] > 0.5
        )  # the usual measure of a hit
