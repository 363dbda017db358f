"""Reports on runs, as files to pass on."""

from pathlib import Path

SUFFIXES = {"html": (".html", ".htm"), "csv": (".csv",), "markdown": (".md", ".markdown")}
"""By format, the usual one first."""


def format_of(path: str | Path) -> str | None:
    return next((format for format, suffixes in SUFFIXES.items() if Path(path).suffix.lower() in suffixes), None)
