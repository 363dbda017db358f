"""Built-in schemas, word lists, prompts, templates and icons."""

from pathlib import Path


def manual_folder() -> Path:
    """The manual's pages: inside this package when it is installed, and beside it in a clone."""
    here = Path(__file__).parent
    return here / "docs" if (here / "docs").is_dir() else here.parent / "docs"
