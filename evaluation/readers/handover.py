"""What someone's own program or function is given, and how its answer is taken."""

import hashlib
import json
import os
import shutil
from pathlib import Path
from typing import Any

from projects.pages.source import Source
from schema.answers import Reading, Reply
from schema.fields import FieldDef, Schema
from schema.runs import Setup


def scratch(source: Source) -> Path:
    """Returns a folder for this process's request about this document."""
    folder = source.cache / "handover" / f"{os.getpid()}-{source.path.stem[:16]}"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def clear_inputs(source: Source) -> None:
    shutil.rmtree(scratch(source), ignore_errors=True)


def inputs(source: Source, setup: Setup) -> list[Path]:
    """Returns the file itself, or what `write_inputs` makes: page images, or a locked PDF's unlocked copy."""
    if setup.input != "images":
        return [scratch(source) / source.path.name if source.password else source.path]
    return [scratch(source) / f"page-{page:04}.png" for page in source.page_numbers]


def write_inputs(source: Source, setup: Setup) -> None:
    if setup.input == "images":
        from projects.pages.render import page_image

        for page, path in enumerate(inputs(source, setup), 1):
            # Not turned, so that a box on the image is a box on the page.
            page_image(source, page, setup.dpi, upright=False).save(path, compress_level=1)
    elif source.password:
        from projects.privacy.copies import write_clean_copy

        write_clean_copy(source, inputs(source, setup)[0])


def image_hashes(source: Source, paths: list[Path]) -> tuple[str, ...]:
    return tuple(hashlib.sha256(path.read_bytes()).hexdigest() for path in paths if path.name != source.path.name)


def asked_json(schema: Schema) -> str:
    """Returns the fields and tables that are asked for, and nothing of any label."""
    tables = [{"name": table.name, "columns": list(map(_described, table.columns))} for table in schema.tables]
    return json.dumps({"fields": list(map(_described, schema.fields)), "tables": tables})


def _described(field: FieldDef) -> dict[str, Any]:
    return field.model_dump(mode="json", include={"name", "kind", "required", "help", "choices"})


def parsed(schema: Schema, reply: Reply) -> Reading:
    """Reads the answers in a reply, in the schema's shape or as an answers object."""
    from projects.formats.answers.objects.one_answer import replied_reading

    return replied_reading(schema, reply)
