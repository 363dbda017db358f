"""Rewrites expected/ from what the commands print now: `python -m tests.pinned.renew`. Read the diff afterwards."""

from pathlib import Path
from tempfile import TemporaryDirectory

from tests.pinned.tour import EXPECTED, take_tour

if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        chapters = take_tour(Path(folder)).chapters
    for old in EXPECTED.glob("*.txt"):
        old.unlink()
    for name, text in chapters.items():
        (EXPECTED / f"{name}.txt").write_text(text, encoding="utf-8", newline="\n")
