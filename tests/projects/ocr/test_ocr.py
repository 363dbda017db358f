import subprocess
import sys

import numpy as np
import onnxruntime
import pymupdf
import pytest
from PIL import Image

from evaluation.readers.words_reader import rapidocr_record
from projects.ocr import detector, lines, reading
from projects.ocr.models.record import MODELS, model_path
from projects.ocr.networks import sessions
from projects.ocr.networks.rewriting import rewritten
from projects.ocr.recogniser import Recogniser, steps_of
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
        return steps_of(np.array([[0, 1, 0, 0], [0.9, 0, 0, 0.1], [0, 0, 1, 0]]), ["", *pair, " "])

    characters = lines._characters(recogniser, np.zeros((48, 24, 3), np.uint8), 24, lines.CAREFUL)
    assert "".join(character.text for character in characters) == read


def strip_of(text, font):
    with pymupdf.open() as document:
        page = document.new_page(width=320, height=32)
        page.insert_text((8, 24), text, fontname=font, fontsize=22)
        return np.asarray(page.get_pixmap(dpi=108).pil_image())


@pytest.mark.parametrize(("text", "font"), [("Total 458.78", "helv"), ("一口ロ 12円 ニエト", "china-s"), ("", "helv")])
def test_the_rewritten_recogniser_reads_as_the_published_one(text, font):
    strip, ours = strip_of(text, font), Recogniser()
    published = steps_of(sessions.run(onnxruntime.InferenceSession(model_path("recogniser")), strip), ours.alphabet)
    ours.session = onnxruntime.InferenceSession(rewritten("recogniser", integers=False))
    steps = ours(strip)
    assert [step.letter for step in steps] == [step.letter for step in published]
    assert [step.chance for step in steps] == pytest.approx([step.chance for step in published], abs=0.01)


@pytest.mark.parametrize("tint", [(1, 1, 1), (1, 0.3, 0.3), (0.3, 0.3, 1), (-1, -1, -1)])
def test_the_detector_in_integers_marks_what_the_published_one_does(printed, tint):
    page = np.asarray(printed().convert("RGB").resize((640, 320)))
    pixels = (page * tint + 255 * (np.array(tint) < 0)).astype(np.uint8)
    published = sessions.run(onnxruntime.InferenceSession(model_path("detector")), pixels) > detector.TEXT_PIXEL
    ours = sessions.run(detector.detector().session, pixels) > detector.TEXT_PIXEL
    assert (ours != published).sum() < 0.1 * published.sum()


def test_a_damaged_or_unwritable_model_cache_does_no_harm(monkeypatch, tmp_path):
    monkeypatch.setenv("TRUTHDESK_HOME", str(tmp_path))
    model = sessions.quick_model("recogniser", integers=True)
    (kept,) = (home() / "models").iterdir()
    whole = kept.read_bytes()
    kept.write_bytes(whole[:1000])
    assert sessions.quick_model("recogniser", integers=True) == model
    assert kept.read_bytes() == whole
    monkeypatch.setenv("TRUTHDESK_HOME", str(kept))
    assert sessions.quick_model("recogniser", integers=True) == model


@pytest.mark.parametrize("works", [True, False])
def test_a_gpu_is_tried_first_and_azure_never(works, monkeypatch):
    class Session:
        def __init__(self, model, options, providers):
            self.first = providers[0] if providers[0] == sessions.CPU else providers[0][0]
            if self.first != sessions.CPU and not works:
                raise RuntimeError("no driver")

        def get_providers(self):
            return [self.first]

    monkeypatch.setattr(sessions, "quick_model", lambda role, integers: b"")
    offered = ["AzureExecutionProvider", "CUDAExecutionProvider", sessions.CPU]
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: offered)
    monkeypatch.setattr(onnxruntime, "InferenceSession", Session)
    assert detector.Detector().session.first == offered[1 if works else 2]


def test_noise_and_slivers_do_not_fail():
    noise = np.random.default_rng(0).integers(0, 256, (200, 300, 3), np.uint8)
    for pixels in (noise, noise[:1], noise[:, :2], noise[:1, :1]):
        assert len(text_of(Image.fromarray(pixels))) < 5


def test_the_record_names_versions_and_loads_no_engine():
    record = rapidocr_record()
    assert record["packages"]["onnxruntime"] == onnxruntime.__version__
    assert all(record["models"][name].startswith("sha256:") for name in MODELS.values())
    code = "import sys, evaluation.readers.words_reader as reader; reader.rapidocr_record(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"cv2", "numpy", "onnxruntime", "rapidocr"} & set(loaded)
