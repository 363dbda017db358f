import subprocess
import sys

import numpy as np
import onnxruntime
import pymupdf
import pytest
from PIL import Image

from projects.ocr import detector, lines, network, reading, recogniser
from projects.ocr.models.record import MODELS, model_path, ocr_record
from projects.system.paths import home


def text_of(image):
    return " ".join(word.text for word in reading.read_picture(image).words)


@pytest.mark.parametrize(
    ("font", "text"),
    [("china-s", "发票号码合计金额"), ("japan", "領収書ありがとうございます"), ("helv", "Größe café año 1.234,56")],
)
def test_other_scripts_are_read(font, text):
    with pymupdf.open() as document:
        page = document.new_page(width=400, height=100)
        page.insert_text((20, 50), text, fontname=font, fontsize=18)
        assert text_of(page.get_pixmap(dpi=150).pil_image()) == text


def test_bands_of_a_large_page_lose_and_repeat_nothing(printed):
    items = [f"Item {number}" for number in range(100, 140)]
    pixels = np.asarray(printed(items, (1024, 1280), 20, 30).convert("RGB"))
    assert pixels[..., 0].size > detector.BAND_AREA
    tops = sorted(corners[:, 1].mean() for corners in detector.detector()(pixels))
    assert np.diff(tops) == pytest.approx([30] * 39, abs=4)


@pytest.mark.parametrize(("pair", "read"), [("ab", "a b"), ("a1", "a 1"), ("12", "12"), (".5", ".5"), ("合计", "合计")])
def test_a_faint_space_parts_words_but_not_numbers(pair, read):
    def recogniser(strip):
        return np.array([[0, 1, 0, 0], [0.9, 0, 0, 0.1], [0, 0, 1, 0]])

    recogniser.alphabet = ["", *pair, " "]
    characters = lines._characters(recogniser, np.zeros((48, 24, 3), np.uint8), 24, lines.CAREFUL)
    assert "".join(character.text for character in characters) == read


def test_the_rewritten_recogniser_scores_as_the_published_one(printed):
    strip = np.asarray(printed().convert("RGB").crop((30, 24, 254, 72)))
    published = network.run(onnxruntime.InferenceSession(model_path("recogniser")), strip)
    rewritten = onnxruntime.InferenceSession(recogniser._quick_recogniser(integers=False))
    assert np.abs(network.run(rewritten, strip) - published).max() < 1e-3


def test_a_damaged_or_unwritable_model_cache_does_no_harm(monkeypatch, tmp_path):
    monkeypatch.setenv("TRUTHDESK_HOME", str(tmp_path))
    model = recogniser._quick_recogniser(integers=True)
    (kept,) = (home() / "models").iterdir()
    whole = kept.read_bytes()
    kept.write_bytes(whole[:1000])
    assert recogniser._quick_recogniser(integers=True) == model
    assert kept.read_bytes() == whole
    monkeypatch.setenv("TRUTHDESK_HOME", str(kept))
    assert recogniser._quick_recogniser(integers=True) == model


@pytest.mark.parametrize("works", [True, False])
def test_a_gpu_is_tried_first_and_azure_never(works, monkeypatch):
    class Session:
        def __init__(self, model, options, providers):
            self.first = providers[0] if providers[0] == network.CPU else providers[0][0]
            if self.first != network.CPU and not works:
                raise RuntimeError("no driver")

        def get_providers(self):
            return [self.first]

    offered = ["AzureExecutionProvider", "CUDAExecutionProvider", network.CPU]
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: offered)
    monkeypatch.setattr(onnxruntime, "InferenceSession", Session)
    assert detector.Detector().session.first == offered[1 if works else 2]


def test_noise_and_slivers_do_not_fail():
    noise = np.random.default_rng(0).integers(0, 256, (200, 300, 3), np.uint8)
    for pixels in (noise, noise[:1], noise[:, :2], noise[:1, :1]):
        assert len(text_of(Image.fromarray(pixels))) < 5


def test_the_record_names_versions_and_loads_no_engine():
    record = ocr_record()
    assert record["onnxruntime"] == onnxruntime.__version__
    assert all(record[name].startswith("sha256:") for name in MODELS.values())
    code = "import sys; from projects.ocr.models.record import ocr_record; ocr_record(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"cv2", "numpy", "onnxruntime", "rapidocr"} & set(loaded)
