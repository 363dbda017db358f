"""Changes to valid samples that keep most of their structure, so that a parser gets far before it meets one."""

import copy
import io
import json
import re
import sqlite3
import tomllib
import zipfile
from contextlib import closing, suppress

import tomli_w

NUMBERS = [
    *("0", "-1", "1", "2", "0.5", "-0.0", "1e-320", "1e308", "-1e308", "1e999", "1e999999999", "1e-999999999"),
    *("99999", str(2**31), str(2**63), str(-(10**30)), "9" * 400, "9" * 5000, "NaN", "Infinity", "-Infinity"),
]
TEXTS = [
    *("", " ", "\0", "\n", "\ud800", "\u200b", "\u202e", "²", "٣", "①", "İ", "ß", "茶", "😀", "é" * 400, "x" * 5_000),
    *(
        "..",
        "../a.png",
        "/",
        "C:\\a.png",
        "file:///a.png",
        "CON",
        ".",
        "a.b",
        "a/1/b",
        "-",
        "'",
        '"',
        "=1+1",
        "%s",
        "{}",
    ),
    *("total", "TOTAL", "items", "items.price", "Fee", "document", "a", "b", "choice", "absent", "array", "object"),
    *("31/02/2026", "1.234,5", "(9)", "None", "(unchecked)", "#N/A"),
]
SIGNS = [*",;\t|\"'\n\r()[]{}<>\\/.:-+*?^$#=&% 019eE", "\r\n", "&#", "</", "(?", "{9}", "{999}", "\\d", "```", "$$"]
_RAW = "\x01raw:"
_TOKEN = re.compile(r"\d+|\w+|\s+|.", re.DOTALL)


def text(random, original):
    tokens = _TOKEN.findall(original) or [""]
    for _ in range(random.choice((1, 1, 2, 4))):
        at = random.randrange(len(tokens))
        end = at + random.choice((1, 1, 1, 2, 5, 20))
        match random.randrange(8):
            case 0:
                tokens[at:end] = [""]
            case 1:
                stretch = "".join(tokens[at:end])
                tokens[at] = stretch * min(
                    random.choices((2, 3, 250, 20_000), (9, 9, 5, 1))[0], 1 + 200_000 // (len(stretch) + 1)
                )
            case 2:
                tokens[at] = random.choice(tokens)
            case 3 | 4:
                tokens.insert(at, random.choice(SIGNS))
            case 5:
                tokens[at] = random.choice(TEXTS)
            case _:
                numbers = [at for at, token in enumerate(tokens) if token.isdecimal()] or [at]
                tokens[random.choice(numbers)] = random.choice(NUMBERS)
    return "".join(tokens)


def tree(random, original, number=lambda spelt: _RAW + spelt):
    root = [copy.deepcopy(original)]
    for _ in range(random.choice((1, 1, 1, 2, 3))):
        slots = list(_slots(root))
        holder, key = random.choice(slots)
        value, choice = holder[key], random.randrange(12)
        if choice == 0 and holder is not root:
            del holder[key]
        elif choice == 1 and isinstance(holder, dict):
            holder[random.choice(TEXTS)] = holder.pop(key)
        elif choice == 2 and isinstance(holder, list) and holder is not root:
            holder += [copy.deepcopy(value) for _ in range(random.choice((1, 1, 30)))]
        elif choice == 3:
            other, name = random.choice(slots)
            holder[key] = copy.deepcopy(other[name])
        elif choice == 4:
            holder[key] = random.choice([True, False, [], {}, [value], {"value": value}, [[]], *[None] * 3])
        elif choice == 5 and random.random() < 0.3:
            depth = random.choice((150, 700, 50_000))
            holder[key] = number("[" * depth + "]" * depth)
        elif isinstance(value, str) != (choice == 6):
            holder[key] = text(random, value) if isinstance(value, str) and choice < 9 else random.choice(TEXTS)
        else:
            holder[key] = number(random.choice(NUMBERS))
    return root[0]


def _slots(holder):
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from _slots(holder[key])


def json_text(random, original):
    return re.sub(r'"\\u0001raw:([^"\\]*)"', r"\1", json.dumps(tree(random, json.loads(original))))


def toml_text(random, original):
    with suppress(TypeError):  # TOML has no null, and only a table at its top
        if isinstance(changed := tree(random, tomllib.loads(original)), dict):
            written = re.sub(r'"\\u0001raw:([^"\\]*)"', r"\1", tomli_w.dumps(changed))
            return written.replace("NaN", "nan").replace("Infinity", "inf")
    return text(random, original)


def content(random, name, data):
    """A file's bytes, changed as suits its kind."""
    suffix = name.rpartition(".")[2]
    if not data or suffix in ("png", "jpg", "pdf", "parquet") or random.random() < 0.05:
        return raw(random, data)
    if suffix in ("zip", "xlsx"):
        return archive(random, data)
    original, keeps_syntax = data.decode(errors="replace"), random.random() < 0.85
    with suppress(ValueError, RecursionError):  # an earlier change has broken it
        if keeps_syntax and suffix in ("json", "toml"):
            return (json_text if suffix == "json" else toml_text)(random, original).encode(errors="replace")
        if keeps_syntax and (suffix == "jsonl" or name.endswith("Label.txt")):
            lines = original.splitlines()
            key, tab, body = lines[at := random.randrange(len(lines))].rpartition("\t")
            lines[at] = key + tab + json_text(random, body)
            return "\n".join(lines).encode()
    return text(random, original).encode(errors="replace")


def raw(random, data):
    changed = bytearray(data)
    for _ in range(random.choice((1, 2, 8))):
        at = random.randrange(len(changed) + 1)
        new = random.choice((b"", b"\0", b"\xff", b"\xff\xff\xff\x7f", random.randbytes(1)))
        changed[at : at + max(1, len(new))] = new
    return bytes(changed if random.random() < 0.9 else changed[: random.randrange(len(changed) + 1)])


def archive(random, data):
    if random.random() < 0.3:
        return raw(random, data)
    with zipfile.ZipFile(io.BytesIO(data)) as packed:
        members = {name: packed.read(name) for name in packed.namelist() if not name.endswith("/")}
    name = random.choice([*members, *(name for name in members if "sheets/" in name for _ in range(20))])
    if random.random() < 0.1:
        members[text(random, name).encode(errors="replace")[:999].decode(errors="ignore") or "x"] = members.pop(name)
    else:
        members[name] = content(random, name, members[name])
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as packed:
        for name, member in members.items():
            packed.writestr(zipfile.ZipInfo(name), member)
    return out.getvalue()


def database(random, path):
    """Changes a cell, or removes a row or a table."""
    with closing(sqlite3.connect(path, isolation_level=None)) as connection, suppress(sqlite3.Error, ValueError):
        connection.execute("PRAGMA ignore_check_constraints = ON")
        listed = connection.execute("SELECT type, name FROM sqlite_master ORDER BY name").fetchall()
        for name in (name for type, name in listed if type == "trigger"):
            connection.execute(f'DROP TRIGGER "{name}"')
        tables = (name for type, name in listed if type == "table")
        table = random.choice([name for name in tables if connection.execute(f'SELECT 1 FROM "{name}"').fetchone()])
        rows = connection.execute(f'SELECT * FROM "{table}"')
        columns, row = [column[0] for column in rows.description], random.choice(rows.fetchall())
        where, choice = " AND ".join(f'"{column}" IS ?' for column in columns), random.random()
        if choice < 0.03:
            connection.execute(f'DROP TABLE "{table}"')
        elif choice < 0.15:
            connection.execute(f'DELETE FROM "{table}" WHERE {where}', row)
        else:
            bodies = [at for at, cell in enumerate(row) if str(cell).startswith(("{", "["))]
            if bodies and choice < 0.65:
                value = json_text(random, row[at := random.choice(bodies)])
            else:
                at, value = random.randrange(len(row)), random.choice([*TEXTS, None, 0, 1, 2, -1, 2**62, 0.5, b"\xff"])
            connection.execute(f'UPDATE "{table}" SET "{columns[at]}" = ? WHERE {where}', [value, *row])
