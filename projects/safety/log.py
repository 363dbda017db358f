"""The log of unexpected errors, in the person's data folder."""

import logging
import platform
import re
import traceback
from contextlib import closing, suppress
from datetime import datetime
from importlib.metadata import PackageNotFoundError, version
from logging.handlers import RotatingFileHandler
from pathlib import Path

from projects.system.api_keys import HIDDEN, hide, refuse_keys
from projects.system.paths import home
from schema.errors import Refusal

MOST_BYTES = 1024**2
_OLDER_LOGS = 3
_LONGEST_LINE = 2000
_LONGEST_ENTRY = 50_000
_TOKEN = re.compile(r"(?<![\w-])(?=[\w-]*\d)(?=[\w-]*[A-Za-z])[\w-]{20,}")


def log_path() -> Path:
    return home() / "logs" / "truthdesk.log"


def headline(error: BaseException) -> str:
    return _without_keys(f"{type(error).__name__}: {error}".splitlines()[0]).removesuffix(": ")[:300]


def details(error: BaseException) -> str:
    lines = "".join(traceback.format_exception(error)).splitlines()
    return "\n".join(line if line.startswith('  File "') else _without_keys(line) for line in lines)[-_LONGEST_ENTRY:]


def log_failure(error: BaseException, where: str) -> Path | None:
    """Adds the error to the log, and returns the log's path, or None if it can't be written."""
    release = "unknown"
    with suppress(PackageNotFoundError):
        release = version("truthdesk")
    at = datetime.now().astimezone().isoformat(" ", "seconds")
    head = f"{at} in {where} (Truthdesk {release}, Python {platform.python_version()}, {platform.system()})"
    record = logging.makeLogRecord({"msg": f"{head}\n{details(error)}\n"})
    try:
        log_path().parent.mkdir(parents=True, exist_ok=True)
        # Opened for each entry, since several processes share it.
        with closing(_Handler(log_path(), "a", MOST_BYTES, _OLDER_LOGS, "utf-8", errors="backslashreplace")) as handler:
            handler.handle(record)
    except OSError:
        return None
    return log_path()


class _Handler(RotatingFileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        raise  # the error that logging has just caught


def _without_keys(line: str) -> str:
    """Returns the line without whatever could be a key. One from the keyring may have any shape."""
    line = _TOKEN.sub(HIDDEN, hide(line)[:_LONGEST_LINE])
    try:
        refuse_keys(line)
    except Refusal:
        error_name = re.match(r"([A-Za-z_.]+): ", line)
        return f"{error_name[1]} {HIDDEN}" if error_name else HIDDEN
    return line
