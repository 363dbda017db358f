"""The two OCR networks on ONNX Runtime. For workers only."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import cv2
import numpy as np
import onnxruntime

from projects.home import home
from projects.pages.ocr_record import model_hash, model_path
from projects.pages.words import OCR_VERSION
from projects.worker_process import is_worker

CPU = "CPUExecutionProvider"
GPUS = ("CUDAExecutionProvider", "DmlExecutionProvider", "ROCMExecutionProvider", "MIGraphXExecutionProvider")

# The thresholds that the detector is published with.
TEXT_PIXEL = 0.3
TEXT_LINE = 0.5
GROWTH = 1.6

BAND_AREA = 1_000_000
"""The detector needs some 200 bytes a pixel, so it takes a large picture in bands."""
BAND_OVERLAP = 64


class Detector:
    def __init__(self) -> None:
        self.session = _session(lambda provider: model_path("detector"))

    def __call__(self, pixels: np.ndarray) -> list[np.ndarray]:
        """The corners of each line, clockwise from the top left. Both sides must be multiples of 32."""
        likelihood = self._likelihood(pixels)
        cores = cv2.dilate((likelihood > TEXT_PIXEL).view(np.uint8), np.ones((2, 2), np.uint8))
        lines = []
        for contour in cv2.findContours(cores, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
            centre, (width, height), angle = core = cv2.minAreaRect(contour)
            if min(width, height) >= 3 and _mean_within(likelihood, cv2.boxPoints(core)) >= TEXT_LINE:
                # The network marks only a line's core, shrunk by this rule.
                margins = GROWTH * width * height / (width + height)
                corners = cv2.boxPoints((centre, (width + margins, height + margins), angle))
                lines.append(_clockwise(corners).clip(0, pixels.shape[1::-1]))
        return lines

    def _likelihood(self, pixels: np.ndarray) -> np.ndarray:
        height, width = pixels.shape[:2]
        bands = -(-height * width // BAND_AREA)
        step = -(-height // (32 * bands)) * 32
        parts = []
        for top in range(0, height, step):
            first = max(0, top - BAND_OVERLAP)
            parts.append(_run(self.session, pixels[first : top + step + BAND_OVERLAP])[0, top - first :][:step])
        return np.concatenate(parts)


class Recogniser:
    def __init__(self) -> None:
        self.session = _session(lambda provider: _quick_recogniser(integers=provider == CPU))
        self.alphabet = ["", *self.session.get_modelmeta().custom_metadata_map["character"].splitlines(), " "]

    def __call__(self, strip: np.ndarray) -> np.ndarray:
        """For every 8 pixels along the strip, the probability of each letter of `alphabet`."""
        return _run(self.session, strip)


def _run(session: onnxruntime.InferenceSession, pixels: np.ndarray) -> np.ndarray:
    batch = np.ascontiguousarray(pixels.transpose(2, 0, 1)[None], np.float32)
    batch /= 127.5
    batch -= 1
    return session.run(None, {"x": batch})[0][0]


def _session(model_for: Callable[[str], Path | bytes]) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # there is a worker for each core
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # no two inputs have the same size
    if is_worker():  # it changes the arithmetic of the whole thread, which elsewhere isn't ours
        options.add_session_config_entry("session.set_denormal_as_zero", "1")
    for gpu in GPUS:
        if gpu in onnxruntime.get_available_providers():
            # A build offers its provider even where the driver or the card is missing.
            with suppress(Exception):
                tuning = {"cudnn_conv_algo_search": "HEURISTIC"} if gpu == "CUDAExecutionProvider" else {}
                session = onnxruntime.InferenceSession(model_for(gpu), options, providers=[(gpu, tuning), CPU])
                if gpu in session.get_providers():
                    return session
    return onnxruntime.InferenceSession(model_for(CPU), options, providers=[CPU])


def _quick_recogniser(*, integers: bool) -> bytes:
    """Made on first use, and kept behind its checksum if the person's folder can be written."""
    kind = "int8" if integers else "float"
    name = f"{OCR_VERSION}-{model_hash('recogniser')[:12]}-{onnxruntime.__version__}-{kind}"
    path = home() / "models" / f"{name}.model"
    with suppress(OSError):
        kept = path.read_bytes()
        if kept[:4] == zlib.crc32(kept[4:]).to_bytes(4):
            return kept[4:]
    from projects.pages.ocr_graph import quick_recogniser

    model = quick_recogniser(model_path("recogniser"), integers=integers)
    draft = path.with_name(uuid4().hex)  # several workers may get here at once
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(zlib.crc32(model).to_bytes(4) + model)
        draft.replace(path)
    with suppress(OSError):  # Windows replaces no file that another worker is reading
        draft.unlink()
    return model


def _mean_within(values: np.ndarray, corners: np.ndarray) -> float:
    left, top = np.maximum(corners.min(axis=0), 0).astype(int)
    right, bottom = np.ceil(corners.max(axis=0)).astype(int) + 1
    part = values[top:bottom, left:right]
    inside = np.zeros(part.shape, np.uint8)
    cv2.fillPoly(inside, [(corners - (left, top)).astype(np.int32)], (1,))
    return cv2.mean(part, inside)[0]


def _clockwise(corners: np.ndarray) -> np.ndarray:
    by_x = corners[np.argsort(corners[:, 0])]
    (top_left, bottom_left), (top_right, bottom_right) = (side[np.argsort(side[:, 1])] for side in (by_x[:2], by_x[2:]))
    return np.array([top_left, top_right, bottom_right, bottom_left])
