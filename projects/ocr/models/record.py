"""Which OCR models are installed, and which packages run them."""

from functools import cache
from importlib import util
from pathlib import Path

from projects.system.hashing import file_hash
from schema.errors import Refusal

OCR_VERSION = "rapidocr3.10.11"
"""Part of the cache's keys: raise it whenever the same picture would give other words."""
MODELS = {"detector": "PP-OCRv6_det_small.onnx", "recogniser": "PP-OCRv6_rec_small.onnx"}
_RUNTIMES = ("onnxruntime", "onnxruntime-gpu", "onnxruntime-directml", "onnxruntime-rocm", "onnxruntime-migraphx")
_OPENCV = ("opencv-python", "opencv-python-headless")
PACKAGES = ("numpy", "onnx", *_RUNTIMES, *_OPENCV, "pillow", "pi-heif", "pillow-heif", "rapidocr")


def ocr_record() -> dict[str, str]:
    """Returns, for a run's record, the version of our OCR code and each model's SHA-256."""
    hashes = {name: f"sha256:{model_hash(role)}" for role, name in MODELS.items()}
    return {"ocr": OCR_VERSION, **hashes}


def model_path(role: str) -> Path:
    """Finds a model inside the rapidocr package without importing that, which is slow."""
    package = util.find_spec("rapidocr")
    if package and package.origin:
        path = Path(package.origin).parent / "models" / MODELS[role]
        if path.is_file():
            return path
    raise Refusal(f"The OCR model {MODELS[role]} is missing. Install Truthdesk again to restore it.")


@cache
def model_hash(role: str) -> str:
    return file_hash(model_path(role))
