"""Someone's own program as a reader: it gets a document's path and prints one answers object."""

import os
import shlex
import shutil
import subprocess
import tempfile

from evaluation.readers.reader import Reader
from projects.pages.source import Source
from schema.answers import Reading
from schema.errors import Refusal
from schema.fields import Schema
from schema.runs import Setup

PLACEHOLDER = "{}"
MAX_OUTPUT_MB = 20
_COMPLAINT_BYTES = 300


class CommandReader(Reader):
    name = "command"
    description = "Your own program, which gets a document's path and prints its answers as JSON."

    def check(self, setup: Setup) -> None:
        program = _arguments(setup)[0]
        if not shutil.which(program):
            raise Refusal(f"The program {program} was not found, or is not executable. Give its full path.")

    def read(self, source: Source, schema: Schema, setup: Setup) -> Reading:
        from projects.formats.answers import parse_reading

        source.require_file()
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as complaints:
            arguments = [argument.replace(PLACEHOLDER, str(source.path)) for argument in _arguments(setup)]
            status = subprocess.call(arguments, stdin=subprocess.DEVNULL, stdout=output, stderr=complaints)
            if status:
                complaints.seek(max(0, complaints.seek(0, os.SEEK_END) - _COMPLAINT_BYTES))
                last_line = complaints.read().decode(errors="replace").strip().rpartition("\n")[2]
                raise Refusal(f"The command ended with status {status}. {last_line}".strip())
            if output.seek(0, os.SEEK_END) > MAX_OUTPUT_MB * 2**20:
                raise Refusal(f"The command printed more than {MAX_OUTPUT_MB} MB.")
            output.seek(0)
            return parse_reading(output.read().decode("utf-8-sig"))


def _arguments(setup: Setup) -> list[str]:
    lexer = shlex.shlex(str(setup.options.get("command") or ""), posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if os.name == "nt":
        lexer.escape = ""  # backslashes separate folders
    try:
        arguments = list(lexer)
    except ValueError as error:
        raise Refusal(f"The command can't be split into arguments: {str(error).lower()}.") from None
    if not any(PLACEHOLDER in argument for argument in arguments[1:]):
        raise Refusal("The command needs {} where the document's path goes, as in 'myreader {}'.")
    return arguments
