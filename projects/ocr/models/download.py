"""Fetching one of RapidOCR's recognisers, when a person asks for it."""

from pathlib import Path

from projects.ocr.models import rapid
from projects.ocr.models.scripts import Script
from projects.system.hashing import file_hash
from projects.system.progress import Monitor
from projects.system.writing import written_aside
from schema.errors import Refusal

LARGEST_MB = 200
SILENCE_SECONDS = 30


def download(script: Script, monitor: Monitor, mirror: str | None = None) -> Path:
    """Downloads a script's model into the models' folder, whole and with the published hash, or not at all.

    `mirror` is the address of a folder to take it from instead.
    """
    if not script.model:
        raise Refusal(f"RapidOCR has no model for {script.name}. Tesseract reads it: see truthdesk scripts.")
    target = rapid.model_file(script.model)
    listed = rapid.published()[script.model]
    if rapid.model_state(target) == "sound":
        return target
    address = f"{mirror.rstrip('/')}/{target.name}" if mirror else listed.address
    try:
        with written_aside(target, monitor) as draft:
            _fetch(address, draft, monitor, f"Downloading the model for {script.name}")
            if file_hash(draft) != listed.sha256:
                raise Refusal(f"{address} is not the published model: its SHA-256 differs. Nothing was kept.")
    except OSError as error:
        raise Refusal(f"The model can't be kept in {target.parent}: {error.strerror}.") from None
    return target


def _fetch(address: str, draft: Path, monitor: Monitor, doing: str) -> None:
    """Saves what is at an address, reporting progress in kilobytes."""
    import httpx2

    try:
        with httpx2.stream("GET", address, follow_redirects=True, timeout=SILENCE_SECONDS) as response:
            if not response.is_success:
                raise Refusal(f"{address} answered with status {response.status_code}. Nothing was kept.")
            size = min(int(response.headers.get("Content-Length", 0)), LARGEST_MB * 2**20)
            with draft.open("wb") as file:
                for chunk in response.iter_bytes():
                    file.write(chunk)
                    if file.tell() > LARGEST_MB * 2**20:
                        raise Refusal(f"{address} is larger than {LARGEST_MB} MB, which no model is. Nothing was kept.")
                    monitor.report(file.tell() // 1024, size // 1024, doing)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise Refusal(f"The download from {address} failed: {str(error).rstrip('.')}. Nothing was kept.") from None
