"""OpenVINO, imported without its telemetry and set up to give the same answers on every CPU."""

import os
import sys
import threading
from typing import Any

import numpy as np

# Importing OpenVINO's model converter reports usage over the network. OpenVINO runs without it.
sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]

import openvino as ov  # noqa: E402
from openvino import opset13 as ops  # noqa: E402

__all__ = ["Network", "compile_network", "ops", "ov"]


class Network:
    """Called with a list of input arrays, it gives a mapping of outputs. Threads may share it."""

    def __init__(self, compiled: Any) -> None:
        self.inputs, self.outputs = compiled.inputs, compiled.outputs
        self._compiled, self._own = compiled, threading.local()

    def __call__(self, inputs: list[np.ndarray]) -> Any:
        if not hasattr(self._own, "request"):
            self._own.request = self._compiled.create_infer_request()
        return self._own.request.infer(inputs, share_inputs=True)


def compile_network(model: Any) -> Network:
    settings = {"PERFORMANCE_HINT": "LATENCY", "INFERENCE_PRECISION_HINT": "f32", "ENABLE_CPU_PINNING": False}
    if (threads := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        settings["INFERENCE_NUM_THREADS"] = int(threads)
    return Network(ov.Core().compile_model(model, "CPU", settings))
