"""Someone's own program as a reader: it gets a document's path and prints one answers object."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from pydantic import Field

from evaluation.limits import MAX_OUTPUT_MB
from evaluation.readers.handover import asked_json, clear_inputs, image_hashes, inputs, parsed, scratch, write_inputs
from evaluation.readers.reader import Reader
from projects.pages.source import Source
from projects.system.worker_loan import THREAD_SETTINGS
from projects.system.worker_process import kill_tree
from schema.answers import Reading, Reply
from schema.errors import Refusal
from schema.fields import Schema
from schema.model import Model
from schema.runs import Setup

PLACEHOLDER = "{}"
FIELDS_VARIABLE = "TRUTHDESK_FIELDS"
_KEPT_BYTES = 10_000
_COMPLAINT_LENGTH = 300
_SIZE_POLL_SECONDS = 0.02


class CommandOptions(Model):
    command: str = Field(
        default="",
        title="Command",
        description="Such as myreader {}, where {} is the document's path. No shell is used.",
    )


class CommandReader(Reader):
    name = "command"
    description = "Your own program, which gets a document's path and prints its answers as JSON."
    Options = CommandOptions
    inputs = ("pdf", "images")

    def __init__(self) -> None:
        self._threads: dict[str, str] = {}

    def __getstate__(self) -> dict[str, Any]:
        # On the way to a worker, whose limit of one thread is not meant for the person's program.
        return {"_threads": {name: os.environ[name] for name in THREAD_SETTINGS if name in os.environ}}

    def reach(self, setup: Setup) -> str | None:
        command = setup.options.get("command")
        return f"Runs this command on your computer, once for each document:\n{command}" if command else None

    def check(self, setup: Setup) -> None:
        program = _arguments(setup)[0]
        if not shutil.which(program):
            raise Refusal(f"The program {program} was not found, or is not executable. Give its full path.")

    def prepare(self, source: Source, setup: Setup) -> bool:
        import_module("projects.formats.answers.objects.one_answer")
        write_inputs(source, setup)
        return True

    def read(self, source: Source, schema: Schema, setup: Setup) -> Reading:
        paths = inputs(source, setup)
        asked = scratch(source) / "fields.json"
        environment = {name: value for name, value in os.environ.items() if name not in THREAD_SETTINGS}
        environment |= self._threads | {FIELDS_VARIABLE: str(asked)}
        environment.setdefault("PYTHONIOENCODING", "utf-8")  # or on Windows a Python program prints its code page
        try:
            asked.write_text(asked_json(schema), encoding="utf-8")
            hashes = image_hashes(source, paths)
            with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as complaints:
                status = _call(_filled(_arguments(setup), paths), environment, output, complaints)
                complaints.seek(max(0, _size(complaints) - _KEPT_BYTES))
                stderr = complaints.read().decode(errors="replace")
                output.seek(0)
                printed = output.read(_KEPT_BYTES if status is None else -1)
        finally:
            clear_inputs(source)
        raw = printed.decode("utf-8-sig", errors="replace")
        reply = Reply(raw=raw, status=status, stderr=stderr or None, image_hashes=hashes)
        if status is None:
            return Reading(error=f"The command printed more than {MAX_OUTPUT_MB} MB.", reply=reply)
        if status:
            last_line = stderr.strip().rpartition("\n")[2][-_COMPLAINT_LENGTH:]
            error = f"The command ended with status {status}. {last_line}".strip()
            return Reading(error=error, reply=reply.but(retry_after=0.0))
        if raw != printed.decode("utf-8-sig", errors="ignore"):
            return Reading(error="The command's output is not UTF-8.", reply=reply)
        return parsed(schema, reply)


def _call(arguments: list[str], environment: dict[str, str], output: IO[bytes], complaints: IO[bytes]) -> int | None:
    """Runs the program and returns its exit status, or None if it printed too much."""
    arguments = [shutil.which(arguments[0]) or arguments[0], *arguments[1:]]  # Windows wouldn't find a .cmd itself
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW
    process = subprocess.Popen(
        arguments, stdin=subprocess.DEVNULL, stdout=output, stderr=complaints, env=environment, creationflags=flags
    )
    # Waiting with a timeout polls, which would add to the time measured.
    ending = threading.Thread(target=process.wait, daemon=True)
    ending.start()
    while True:
        ending.join(_SIZE_POLL_SECONDS)
        has_ended = not ending.is_alive()
        if max(_size(output), _size(complaints)) > MAX_OUTPUT_MB * 2**20:
            if not has_ended:
                kill_tree(process.pid)
                process.kill()
            return None
        if has_ended:
            return process.returncode


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _filled(arguments: list[str], paths: list[Path]) -> list[str]:
    """Puts the paths into the arguments. An argument that holds {} is given once for each path."""
    return [
        filled
        for argument in arguments
        for filled in (
            [argument.replace(PLACEHOLDER, str(path)) for path in paths] if PLACEHOLDER in argument else [argument]
        )
    ]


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
