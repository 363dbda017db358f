"""Self-contained pages. A template extends `base.html`, whose policy lets nothing load or run but what is inlined."""

import base64
import hashlib
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

from schema.model import now
from schema.nesting.titles import title_of


def save_page(
    path: Path,
    template: str,
    *,
    styles: Sequence[str] = (),
    scripts: Sequence[str] = (),
    images: str = "data:",
    filters: Mapping[str, Callable[..., str]] | None = None,
    **context: Any,
) -> None:
    """Writes the page piece by piece. Names are of files in `resources/reports`; data goes through `tojson`."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("resources", "reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {"number": "{:,}".format, "moment": _moment, "titled": title_of, **(filters or {})}
    style, script = _joined(["base.css", *styles]), _joined(["base.js", *scripts])
    policy = (
        f"default-src 'none'; img-src {images}; style-src {_allowed(style)}; script-src {_allowed(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    frame = {"style": style, "script": script, "policy": policy, "written": now(), "version": version("truthdesk")}
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        file.writelines(environment.get_template(template).generate(frame=frame, **context))


def data_uri(data: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


def _joined(names: Sequence[str]) -> str:
    return "\n".join((files("resources") / "reports" / name).read_text(encoding="utf-8") for name in names)


def _allowed(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _moment(time: str) -> str:
    return f"{datetime.fromisoformat(time):%Y-%m-%d %H:%M} UTC"
