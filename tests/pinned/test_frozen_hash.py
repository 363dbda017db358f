"""People cite a frozen set by its hash, so the same documents and labels must give the same one for ever."""

import struct
import zlib

from labeler import api
from tests.pinned.sample import check, write_set

HASH = "3a1308131818b41db89b1b71511c2e086ade6fbff9207001b42792c809639202"
SPLIT_HASH = "d063043a617d8747a5d1076374b75ce21f33d4413f962975214fde0195079403"
SCHEMA = """name = "pinned"
field = [{name = "vendor", kind = "text"}, {name = "date", kind = "date"}, {name = "total", kind = "money"}]
table = [{name = "items", column = [{name = "description", kind = "text"}, {name = "amount", kind = "money"}]}]
"""


def _png(shade, side=64):
    """Returns a grey square. Its pixels are stored uncompressed, so the bytes are the same with any zlib."""
    pixels = (b"\0" + bytes([shade]) * side) * side
    lengths = struct.pack("<HH", len(pixels), len(pixels) ^ 0xFFFF)
    stored = b"\x78\x01\x01" + lengths + pixels + struct.pack(">I", zlib.adler32(pixels))
    chunks = (b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0), b"IDAT" + stored, b"IEND")
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def _record(number):
    checks = [check(place=False)]
    placed = {"places": [{"page": 1, "box": [0.1, 0.2, 0.5, 0.25]}], "checks": [check()]}
    cells = {"description": {"value": "Thé", **placed}, "amount": {"value": "2.50", "checks": checks}}
    return {
        "document": f"d{number}",
        "file": f"documents/d{number}.png",
        "type": "scan_image",
        "tags": ["odd"] if number % 2 else [],
        "locale": "fr-FR" if number == 1 else None,
        "fields": {
            "vendor": {"state": "inferred", "value": f"Café {number}", "checks": checks},
            "date": {"state": "absent", "reason": "not_printed", "checks": checks},
            "total": {"value": f"{number}.50", "printed": f"{number},50 €", **placed},
        },
        "tables": {"items": {"rows": [{"id": f"row{number}", "cells": cells}], "checks": checks}},
    }


def test_the_same_documents_and_labels_freeze_to_the_same_hash(tmp_path):
    numbers, project = range(1, 5), tmp_path / "project"
    write_set(tmp_path / "set", SCHEMA, [_record(each) for each in numbers], [_png(50 * each) for each in numbers])
    assert api.import_set(project, tmp_path / "set", "native")["documents"] == 4

    whole = api.freeze(project, tmp_path / "whole", "v1")
    split = api.freeze(project, tmp_path / "split", "v2", split={"train": 0.5, "test": 0.5}, seed=7)

    assert (whole["hash"], split["hash"]) == (HASH, SPLIT_HASH)
    assert api.verify(tmp_path / "whole", hash=HASH)["intact"]
