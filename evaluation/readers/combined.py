"""The reader that takes each page's best words, and asks a vision model only about what they leave open."""

from importlib import import_module
from typing import Any

from pydantic import Field, ValidationError, field_validator

from evaluation.readers.ocr_prepared import PreparedReader
from evaluation.readers.reader import Reader
from evaluation.readers.vision import prompts
from evaluation.readers.vision.options import vision_options
from evaluation.readers.vision_reader import VisionReader
from evaluation.readers.words_reader import with_remarks
from projects.pages.prepared import Prepared, prepared_page
from projects.pages.source import Source
from projects.pages.words import page_words, seen_text
from schema.answers import Reading, Reply
from schema.errors import Refusal, explain
from schema.fields import Schema
from schema.geometry import WHOLE_PAGE
from schema.model import Model
from schema.runs import Prices, Setup

_OCR, _VISION = PreparedReader(), VisionReader()
_NOT_ASKED = Reply(input_tokens=0, output_tokens=0)
"""Its cost is then nothing, not unknown."""


class CombinedOptions(Model):
    vision: Setup | None = Field(
        default=None,
        title="Vision setup",
        description="Asked only about documents with gaps or disagreements. Without one, nothing leaves this machine.",
    )

    @field_validator("vision")
    @classmethod
    def _is_vision(cls, setup: Setup | None) -> Setup | None:
        if setup and setup.reader != "vision":
            raise ValueError(f"it must be a setup of the reader vision, not of {setup.reader}")
        return setup


class CombinedReader(Reader):
    name = "combined"
    description = "The text layer or prepared OCR, the rules and sums, and a vision setup for what they leave open."
    Options = CombinedOptions
    inputs = ("pdf", "images")

    def reach(self, setup: Setup) -> str | None:
        return _VISION.reach(vision) if (vision := _vision(setup)) else None

    def prices(self, setup: Setup) -> Prices | None:
        """Returns its own prices, or else its vision setup's.

        A price for each page would also be put on those never sent.
        """
        inherited = vision.prices if (vision := _vision(setup)) else None
        return setup.prices or (inherited if inherited and not inherited.page else None)

    def record(self, schema: Schema, setup: Setup) -> dict[str, Any]:
        own = _OCR.record(schema, setup)
        model = _VISION.record(schema, vision) if (vision := _vision(setup)) else {}
        return model | {key: own[key] | model.get(key, {}) for key in ("packages", "models")}

    def check(self, setup: Setup) -> None:
        if vision := _vision(setup):
            _VISION.check(vision)
            if prompts.transcribes(vision_options(vision.options)):
                raise Refusal("The vision setup only transcribes. Choose one whose prompt asks for the fields.")

    def prepare(self, source: Source, setup: Setup) -> bool:
        if vision := _vision(setup):
            _VISION.prepare(source, vision)
        import_module("evaluation.readers.weighing")
        scanned = (page for page in source.page_numbers if _is_picture(source, page, setup))
        cached = [_OCR.is_cached(source, page, setup) for page in scanned]
        if not all(cached):
            _OCR.warm_up()
        return not any(cached)

    def read(self, source: Source, schema: Schema, setup: Setup) -> Reading:
        from evaluation.readers.from_words import on_original
        from evaluation.readers.weighing import Weighing

        pages = [_best_words(source, page, setup) for page in source.page_numbers]
        words = [page.words for page in pages]
        weighing, vision = Weighing(schema, words, source.locale), _vision(setup)
        reply = _NOT_ASKED if vision else None
        if vision and weighing.is_open():
            asked = _VISION.read(source, schema, vision.but(timeout=min(vision.timeout, setup.timeout)))
            if asked.error is not None:
                return asked
            weighing.hear(asked)
            reply = asked.reply
        return with_remarks(on_original(weighing.reading, pages), words).but(reply=reply)


def _vision(setup: Setup) -> Setup | None:
    try:
        return CombinedOptions.model_validate(setup.options).vision
    except ValidationError as error:
        raise Refusal(f"The combined reader's settings can't be used: {explain(error)}.") from None


def _is_picture(source: Source, page: int, setup: Setup) -> bool:
    """Tells whether all of the page is to be read by OCR."""
    choice = source.page(page).words_from
    if not source.is_pdf or setup.input == "images" or choice == "ocr":
        return True
    return choice != "text" and WHOLE_PAGE in seen_text(source, page).unread


def _best_words(source: Source, page: int, setup: Setup) -> Prepared:
    if _is_picture(source, page, setup):
        return prepared_page(source, page, setup.dpi)
    return Prepared(page_words(source, page))
