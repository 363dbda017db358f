"""Running a network on ONNX Runtime."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import onnxruntime

from projects.ocr.models.record import OCR_VERSION, model_hash
from projects.system.paths import home
from projects.system.worker_process import is_worker
from projects.system.writing import written_aside

CPU = "CPUExecutionProvider"
GPUS = ("CUDAExecutionProvider", "DmlExecutionProvider", "ROCMExecutionProvider", "MIGraphXExecutionProvider")


def run(session: onnxruntime.InferenceSession, pixels: np.ndarray) -> np.ndarray:
    return outputs(session, pixels)[0][0]


def outputs(session: onnxruntime.InferenceSession, pixels: np.ndarray) -> list[np.ndarray]:
    batch = np.ascontiguousarray(pixels.transpose(2, 0, 1)[None], np.float32)
    batch /= 127.5
    batch -= 1
    return session.run(None, {"x": batch})


def bundled_session(role: str) -> onnxruntime.InferenceSession:
    return new_session(lambda provider: quick_model(role, integers=provider == CPU))


def quick_model(role: str, *, integers: bool) -> bytes:
    """Returns a rewritten model. It is made on first use, and kept behind its checksum where that can be."""
    kind = "int8" if integers else "float"
    path = home() / "models" / f"{OCR_VERSION}-{model_hash(role)[:12]}-{onnxruntime.__version__}-{kind}.model"
    with suppress(OSError):
        kept = path.read_bytes()
        if kept[:4] == zlib.crc32(kept[4:]).to_bytes(4):
            return kept[4:]
    from projects.ocr.networks.rewriting import rewritten

    model = rewritten(role, integers=integers)
    # Several workers may get here at once, and Windows replaces no file that another is reading.
    with suppress(OSError), written_aside(path, durable=False) as draft:
        draft.write_bytes(zlib.crc32(model).to_bytes(4) + model)
    return model


def new_session(model_for: Callable[[str], Path | bytes]) -> onnxruntime.InferenceSession:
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
