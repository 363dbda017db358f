"""The reader that asks a vision model."""

from base64 import b64decode
from hashlib import sha256
from typing import Any

from evaluation.readers.reader import Reader, versions
from evaluation.readers.vision import client, prompts
from evaluation.readers.vision.options import VisionOptions, vision_options
from evaluation.readers.vision.replies import parse_answers, parse_transcript
from evaluation.readers.vision.request import document_parts
from evaluation.readers.vision.respelling import Respelling
from projects.pages.source import Source
from schema.answers import Reading
from schema.errors import Refusal
from schema.fields import Schema
from schema.runs import Setup


class VisionReader(Reader):
    name = "vision"
    description = "A vision model behind any OpenAI-compatible endpoint, on this machine or elsewhere."
    Options = VisionOptions
    inputs = ("images", "pdf")

    def reach(self, setup: Setup) -> str:
        options = vision_options(setup.options)
        variable = f"the variable {options.key_variable} or " if options.key_variable else ""
        headers = "".join(f", header {name}: {value}" for name, value in sorted(options.headers.items()))
        return f"{options.base_url} (model {options.model}, key from {variable}the keyring{headers})"

    def waits(self, setup: Setup) -> bool:
        return True

    def record(self, schema: Schema, setup: Setup) -> dict[str, Any]:
        options = vision_options(setup.options)
        # A document with a class is asked for that class alone.
        classes = () if setup.name_class else schema.classes
        own = {name: schema.of_class(name).without_classes() for name in classes}
        texts = [f"=== {name} ===\n{prompts.render(options.prompt, each, options)}" for name, each in own.items()]
        formats = {name: prompts.response_format(each, options) for name, each in own.items()}
        return {
            "packages": versions("openai", "pillow", "pymupdf"),
            "models": {"vision": options.model},
            "prompt": "\n\n".join(texts) or prompts.render(options.prompt, schema, options),
            "response_format": formats or prompts.response_format(schema, options),
        }

    def check(self, setup: Setup) -> None:
        options = vision_options(setup.options)
        if options.boxes == "qwen2.5" and setup.input == "pdf":
            raise Refusal("Boxes in the qwen2.5 convention are in pixels, so they need images as the input.")
        used = prompts.placeholders(options.prompt)
        if options.boxes != "none" and "transcript" in used:
            raise Refusal("A prompt that transcribes gives no boxes. Set the boxes to none.")

    def prepare(self, source: Source, setup: Setup) -> bool:
        client.warm_up()
        return True

    def read(self, source: Source, schema: Schema, setup: Setup) -> Reading:
        parts: list[dict[str, Any]] = []
        reading = self._ask(source, schema.in_locale_named(source.locale), setup, parts)
        urls = (part["image_url"]["url"] for part in parts if part["type"] == "image_url")
        hashes = tuple(sha256(b64decode(url.partition(",")[2])).hexdigest() for url in urls)
        return reading.but(reply=reading.reply.but(image_hashes=hashes)) if reading.reply else reading

    def _ask(self, source: Source, schema: Schema, setup: Setup, parts: list[dict[str, Any]]) -> Reading:
        """Asks the model, and leaves what was sent in `parts`."""
        reply = None
        try:
            options = vision_options(setup.options)
            if not schema.names and not prompts.transcribes(options):
                raise Refusal("The schema has no fields to ask for. Add some, or use the prompt transcribe.")
            parts[:], sent = document_parts(source, setup, options)
            parts.append({"type": "text", "text": prompts.render(options.prompt, schema, options)})
            shape = prompts.response_format(schema, options)
            messages = [{"role": "user", "content": parts}]
            reply = client.chat(options, messages, timeout=setup.timeout, response_format=shape)
            if prompts.transcribes(options):
                return parse_transcript(reply.raw, len(sent)).but(reply=reply)
            strict = prompts.asked_schema(schema, options)
            respelling = Respelling(
                options.boxes, sent, options.confidence, bool(strict and strict.has_numbers_as_text)
            )
            return parse_answers(reply.raw, schema, respelling).but(reply=reply)
        except client.Failed as failure:
            return Reading(error=str(failure), reply=failure.reply)
        except Refusal as error:
            return Reading(error=str(error), reply=reply)
