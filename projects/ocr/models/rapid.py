"""RapidOCR's recognisers for other scripts: its list of them, and the person's folder of them."""

from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from projects.ocr.models.record import model_path
from projects.system.hashing import file_hash
from projects.system.paths import home
from projects.system.writing import written_aside
from schema.errors import Refusal

ModelState = Literal["absent", "damaged", "sound"]


class Published(NamedTuple):
    address: str
    sha256: str


@cache
def published() -> dict[str, Published]:
    """Returns the recognisers by name, as the installed rapidocr package lists them."""
    import yaml

    text = (model_path("recogniser").parents[1] / "default_models.yaml").read_text(encoding="utf-8")
    listed = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))["onnxruntime"]
    return {
        name: Published(facts["model_dir"], facts["SHA256"])
        for generation in listed.values()
        for name, facts in generation.get("rec", {}).items()
    }


def models_folder() -> Path:
    with suppress(OSError, ValueError):
        if chosen := _setting().read_text(encoding="utf-8"):
            return Path(chosen)
    return home() / "script-models"


def choose_models_folder(folder: Path | None) -> None:
    """Keeps the person's choice of a folder. None goes back to the one among their settings."""
    if folder and not folder.is_dir():
        raise Refusal(f"{folder} is not a folder.")
    try:
        with written_aside(_setting()) as draft:
            draft.write_text(str(folder.resolve()) if folder else "", encoding="utf-8")
    except OSError as error:
        raise Refusal(f"The choice can't be kept in {home()}: {error.strerror}.") from None


def model_file(name: str, folder: Path | None = None) -> Path:
    return (folder or models_folder()) / f"{name}.onnx"


def model_state(path: Path) -> ModelState:
    """Says whether a model's file is there and has the published hash. Only then is it ever loaded."""
    try:
        if not path.is_file():
            return "absent"
        status = path.stat()
        found = _hash(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except OSError:
        return "damaged"
    return "sound" if found == published()[path.stem].sha256 else "damaged"


@lru_cache(maxsize=64)
def _hash(path: Path, *signs_of_change: int) -> str:
    return file_hash(path)


def _setting() -> Path:
    return home() / "script-models-folder.txt"
