"""A Python callable as a reader. It runs in the caller's process, so lambdas, closures and loaded models all work."""

import inspect
import json
import threading
import traceback
from collections.abc import Callable
from importlib import import_module
from typing import Any

from evaluation.readers.handover import asked_json, clear_inputs, image_hashes, inputs, parsed, write_inputs
from evaluation.readers.reader import Reader
from projects.pages.source import Source
from schema.answers import Reading, Reply
from schema.errors import Refusal
from schema.fields import Schema
from schema.model import Model
from schema.runs import Setup

FUNCTION = "function"
_RENDERING = threading.Lock()  # PyMuPDF is not thread-safe
_CANCEL_AFTER_SECONDS = 0.1
"""Past the deadline, so that the runner has stored the timeout first."""


class FunctionOptions(Model):
    function: str


class FunctionReader(Reader):
    name = FUNCTION
    description = "A Python callable, which gets a document's path and returns its answers."
    Options = FunctionOptions
    inputs = ("pdf", "images")
    in_process = True

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        named = function if hasattr(function, "__qualname__") else type(function)
        self.setup = Setup(reader=self.name, options={"function": f"{named.__module__}.{named.__qualname__}"})
        try:
            self._takes_asked = "asked" in inspect.signature(function).parameters
        except ValueError:
            self._takes_asked = False

    def at_once(self, setup: Setup) -> int:
        return 1  # it may not be thread-safe

    def prepare(self, source: Source, setup: Setup) -> bool:
        import_module("projects.formats.answers.objects.one_answer")
        with _RENDERING:
            write_inputs(source, setup)
        return True

    def read(self, source: Source, schema: Schema, setup: Setup) -> Reading:
        paths = inputs(source, setup)
        reply = Reply(image_hashes=image_hashes(source, paths))
        more = {"asked": json.loads(asked_json(schema))} if self._takes_asked else {}
        try:
            answer = self._function(paths if setup.input == "images" else paths[0], **more)
            if inspect.isawaitable(answer):
                from evaluation.readers.awaiting import awaited

                answer = awaited(answer, setup.timeout + _CANCEL_AFTER_SECONDS)
        except Exception as error:
            failure = reply.but(stderr=traceback.format_exc(), retry_after=0.0)
            return Reading(error=f"{type(error).__name__}: {error}", reply=failure)
        finally:
            clear_inputs(source)
        return _returned(schema, answer, reply)


def _returned(schema: Schema, answer: Any, reply: Reply) -> Reading:
    from projects.formats.answers_json import as_decoded, json_text

    try:
        raw = answer if isinstance(answer, str) else json_text(as_decoded(answer))
    except Refusal as refusal:
        return Reading(error=f"The answers can't be used: {refusal}.", reply=reply)
    return parsed(schema, reply.but(raw=raw))
