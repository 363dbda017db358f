"""The readers on other OCR engines, which may not be installed."""

import sys
from abc import abstractmethod
from functools import partial
from importlib.util import find_spec
from typing import Any

from pydantic import Field

from evaluation.readers.reader import versions
from evaluation.readers.words_reader import WordsReader
from projects.ocr import rapid_v4
from projects.ocr.models import tesseract
from projects.ocr.models.scripts import language_and_script, scripts, writing_of
from projects.pages.engine_words import Engine
from projects.pages.source import Source
from schema.errors import Refusal
from schema.fields import Schema
from schema.locales import language_data
from schema.model import Model
from schema.runs import Setup
from schema.words import PageWords

V4_PACKAGE = "rapidocr-onnxruntime"
ENGLISH = "eng"


class EngineReader(WordsReader):
    @abstractmethod
    def engine(self, source: Source, setup: Setup) -> Engine: ...

    def is_cached(self, source: Source, page: int, setup: Setup) -> bool:
        return self.engine(source, setup).has_cache(source, page, setup.dpi)

    def words(self, source: Source, page: int, setup: Setup) -> PageWords:
        return self.engine(source, setup).words(source, page, setup.dpi)


class OcrV4Reader(EngineReader):
    name = "ocr-v4"
    description = "OCR by the older RapidOCR (PP-OCRv4), then the schema's rules. It often loses spaces."

    def missing(self) -> str | None:
        if find_spec(rapid_v4.MODULE):
            return None
        python = ", with Python 3.12 or older" if sys.version_info >= (3, 13) else ""
        return f"{V4_PACKAGE} isn't installed. In Truthdesk's folder{python}, run: uv pip install \".[ocr-v4]\""

    def record(self, schema: Schema, setup: Setup) -> dict[str, Any]:
        models = {
            "detector": "ch_PP-OCRv4_det",
            "classifier": "ch_ppocr_mobile_v2.0_cls",
            "recogniser": "ch_PP-OCRv4_rec",
        }
        return {"packages": versions(V4_PACKAGE, "onnxruntime", "pymupdf"), "models": models}

    def warm_up(self) -> None:
        rapid_v4.engine()

    def engine(self, source: Source, setup: Setup) -> Engine:
        return Engine(f"rapidocr-v4-{versions(V4_PACKAGE).get(V4_PACKAGE)}", rapid_v4.recognise)


class TesseractOptions(Model):
    language: str = Field(
        default="",
        pattern=r"^(\w[\w/-]*(\+\w[\w/-]*)*)?$",
        max_length=80,
        title="Language",
        description="Installed languages joined by +, such as eng+deu. Left empty, each document's locale chooses.",
    )
    psm: int = Field(
        default=4,
        ge=3,
        le=13,
        title="Page segmentation mode",
        description="3 finds columns, 4 takes one column, 6 takes one block, and 11 finds scattered text.",
    )


class TesseractReader(EngineReader):
    name = "tesseract"
    description = "OCR by the Tesseract program, then the schema's rules."
    Options = TesseractOptions

    def missing(self) -> str | None:
        return None if tesseract.program() else tesseract.HOW_TO_GET

    def check(self, setup: Setup) -> None:
        installed = tesseract.languages()
        for language in filter(None, _options(setup).language.split("+")):
            if language not in installed:
                raise Refusal(
                    f"Tesseract has no language {language}. Choose from {', '.join(installed)}, "
                    f"or install it (Debian and Ubuntu: apt install {tesseract.debian_package(language)})."
                )

    def record(self, schema: Schema, setup: Setup) -> dict[str, Any]:
        packages = {"tesseract": tesseract.version(), **versions("pymupdf")}
        return {"packages": packages, "models": {"language": _options(setup).language or "by locale"}}

    def engine(self, source: Source, setup: Setup) -> Engine:
        options = _options(setup)
        language, psm = options.language or _language_for(source.locale), options.psm
        dpi = setup.dpi if source.is_pdf else None
        recognise = partial(tesseract.recognise, language=language, psm=psm, dpi=dpi, timeout=setup.timeout)
        key = f"tesseract{tesseract.version()}-{language.replace('/', '.')}-psm{psm}"
        return Engine(key, recognise, f"Tesseract {language}")


def _language_for(tag: str | None) -> str:
    """Chooses the locale's pack, with English for codes and amounts.

    English alone would make rubbish of another script.
    """
    if not tag:
        return ENGLISH
    installed, packs = tesseract.packs(), language_data("tesseract")
    language, code = language_and_script(tag)
    script = scripts().get(writing_of(tag).script)
    needed = script.pack_for(language) if script else packs["ideographs"].get(code)
    if needed and needed not in installed:
        raise Refusal(
            f"Tesseract has no language {needed}. The locale {tag} needs it "
            f"(Debian and Ubuntu: apt install {tesseract.debian_package(needed)})."
        )
    wanted = (needed or packs["latin"].get(language), ENGLISH)
    return "+".join(pack for pack in wanted if pack in installed) or ENGLISH


def _options(setup: Setup) -> TesseractOptions:
    return TesseractOptions.model_validate(setup.options)
