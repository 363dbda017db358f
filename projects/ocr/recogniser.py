"""The network that reads one line of text."""

import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import onnxruntime

from projects.ocr.models.record import OCR_VERSION, model_hash, model_path
from projects.ocr.network import CPU, new_session, outputs, run
from projects.ocr.spotter import TAPS, features_of
from projects.system.paths import home
from projects.system.writing import written_aside

PUBLISHED_HEIGHT = 48


class Recogniser:
    def __init__(self) -> None:
        self.session = new_session(lambda provider: _quick_recogniser(integers=provider == CPU))
        self.alphabet = _alphabet(self.session)

    def __call__(self, strip: np.ndarray) -> np.ndarray:
        """Returns, for every 8 pixels along the strip, the probability of each letter of `alphabet`."""
        return run(self.session, strip)

    def look(self, strip: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Returns those probabilities, and for the same steps the features that tell scripts apart."""
        scores, *taps = outputs(self.session, strip)
        return scores[0], features_of(*taps)


class WatchedRecogniser(Recogniser):
    """The same network for one line, which keeps the features of its first look."""

    def __init__(self, shared: Recogniser) -> None:
        self.session, self.alphabet = shared.session, shared.alphabet
        self.first_features = np.empty(0)

    def __call__(self, strip: np.ndarray) -> np.ndarray:
        if self.first_features.size:
            return super().__call__(strip)
        scores, self.first_features = self.look(strip)
        return scores


class PublishedRecogniser(Recogniser):
    """One of RapidOCR's recognisers for another script, run as it is."""

    def __init__(self, path: Path) -> None:
        self.session = new_session(lambda provider: path)
        self.alphabet = _alphabet(self.session)

    def __call__(self, strip: np.ndarray) -> np.ndarray:
        scores = run(self.session, cv2.resize(strip, (strip.shape[1], PUBLISHED_HEIGHT)))
        scores[scores[:, -1] < scores.max(axis=1), -1] = 0  # only the bundled model is known to underrate spaces
        return scores


@cache
def recogniser() -> Recogniser:
    return Recogniser()


def _alphabet(session: onnxruntime.InferenceSession) -> list[str]:
    return ["", *session.get_modelmeta().custom_metadata_map["character"].splitlines(), " "]


def _quick_recogniser(*, integers: bool) -> bytes:
    """Returns the rewritten model. It is made on first use, and kept behind its checksum where that can be."""
    kind = "int8" if integers else "float"
    name = f"{OCR_VERSION}-{model_hash('recogniser')[:12]}-{onnxruntime.__version__}-{kind}-tapped"
    path = home() / "models" / f"{name}.model"
    with suppress(OSError):
        kept = path.read_bytes()
        if kept[:4] == zlib.crc32(kept[4:]).to_bytes(4):
            return kept[4:]
    from projects.ocr.graph import quick_recogniser

    model = quick_recogniser(model_path("recogniser"), integers=integers, taps=TAPS)
    # Several workers may get here at once, and Windows replaces no file that another is reading.
    with suppress(OSError), written_aside(path, durable=False) as draft:
        draft.write_bytes(zlib.crc32(model).to_bytes(4) + model)
    return model
