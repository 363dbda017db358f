"""Runs commands and keeps what they print and write, without what differs from one run or machine to the next."""

import hashlib
import html
import json
import re
import shlex
import zipfile
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from click.testing import CliRunner

from labeler.cli import main

LINE_WIDTH = 200
SHOWN_LINES = 25
TEXT_SUFFIXES = {".json", ".jsonl", ".csv", ".md", ".toml", ".txt", ".xml"}
_VARYING_KEYS = re.compile(r"seconds|per_minute|^(bytes|backups|machine|python|truthdesk|pymupdf|median|p95)$")
_VARYING_TEXT = [
    (r"data:image/[\w+]+;base64,[\w+/=]+", "<picture>"),
    (r"(?!2024-)\d{4}-\d\d-\d\d([T _]\d\d[:.-]?\d\d([:.-]?\d\d)?(\.\d+)?(Z|\+00:00| UTC)?)?", "<time>"),
    (r"\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", "<id>"),
    (r"(?<![\w.])[0-9a-f]{12,64}\b", "<hex>"),
    (r"(?i)\b(truthdesk|python|pymupdf)([ ,\":]+(?:version )?)\d+(\.[\w+]+)+", r"\1\2<version>"),
    (r"(?m)^(Machine +).*cores?$", r"\1<varies>"),
    (r"\d+ backups?\b", "<some> backups"),
    (r"\b\d+(\.\d+)? ?(ms|s)\b", "<duration>"),
    (r"\b\d+(\.\d+)? ?(kB|KB|MB)\b", "<size>"),
    (r"(?<=\d\.\d{9})\d+", ""),
    (r"[ \t]+(?=\n|$)", ""),
]


def steady(text):
    for folder in (Path.cwd().as_posix(), str(Path.cwd())):
        text = text.replace(folder, "<here>")
    text = text.replace("\r\n", "\n")
    for pattern, replacement in _VARYING_TEXT:
        text = re.sub(pattern, replacement, text)
    return text


def _varies(key, value):
    return value is not None and _VARYING_KEYS.search(key)


def _masked(value):
    if isinstance(value, list):
        return [_masked(each) for each in value]
    if isinstance(value, dict):
        return {key: "<varies>" if _varies(key, each) else _masked(each) for key, each in value.items()}
    return round(value, 9) if isinstance(value, float) else value


def _folded(value, indent=""):
    """Returns JSON in which whatever is short or flat takes one line."""
    flat = json.dumps(value, ensure_ascii=False)
    members = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    if len(flat) <= 2 * LINE_WIDTH or not any(isinstance(each, dict | list) for each in members):
        return flat
    inner = indent + " "
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + _folded(each, inner) for each in value) + "]"
    return "{\n" + ",\n".join(f'{inner}"{key}": {_folded(each, inner)}' for key, each in value.items()) + "}"


def readable(text):
    """Returns the steady form of JSON, JSON Lines or plain text."""
    text = text.replace(json.dumps(str(Path.cwd()))[1:-1], "<here>")
    with suppress(ValueError):
        return _folded(json.loads(steady(json.dumps(_masked(json.loads(text)), ensure_ascii=False))))
    with suppress(ValueError):
        records = [_masked(json.loads(line)) for line in text.splitlines()]
        return steady("\n".join(json.dumps(record, ensure_ascii=False) for record in records))
    return steady(text)


def _digest(text):
    return f"{len(text.splitlines())} lines, sha256 {hashlib.sha256(text.encode()).hexdigest()[:10]}"


class Transcript:
    def __init__(self):
        self.chapters = defaultdict(str)
        self.chapter = ""
        self.commands = set()

    def note(self, heading, text):
        self.chapters[self.chapter] += f"{heading}\n{text.rstrip()}\n\n"

    def run(self, line, *, exits=0, brief=False, mask=None):
        """Runs a command. `brief` keeps only a digest of its output; `mask` is a pattern for what to leave out."""
        words = shlex.split(line)
        result = CliRunner().invoke(main, words, prog_name="truthdesk", terminal_width=100, catch_exceptions=False)
        assert result.exit_code == exits, f"truthdesk {line} exited with {result.exit_code}:\n{result.output}"
        if "--help" not in words:
            self.commands |= {words[0], " ".join(words[:2])}
        text = readable(result.stdout)
        text = re.sub(mask, "", text) if mask else text
        text = _digest(text) if brief else text
        errors = "".join(f"\n[stderr] {each}" for each in steady(result.stderr).splitlines())
        self.note(f"$ truthdesk {line}" + (f"  [exits {exits}]" if exits else ""), text.rstrip() + errors)

    def both(self, line, **how):
        self.run(line, **how)
        self.run(f"{line} --json", **how)

    def file(self, path):
        self.note(f"# {path}", readable(Path(path).read_text(encoding="utf-8")))

    def files(self, path):
        """Keeps the names of the files in a folder or zip, and a digest and the start of each that is text."""
        path = Path(path)
        if path.is_dir():
            found = {each.relative_to(path).as_posix(): each.read_bytes() for each in path.rglob("*") if each.is_file()}
        elif zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                found = {name: archive.read(name) for name in archive.namelist() if "/cache/" not in name}
        else:
            found = {path.name: path.read_bytes()}
        self.note(f"# {path.as_posix()}", "\n".join(sorted(_described(*each) for each in found.items())))

    def page(self, path):
        """Keeps an HTML page's words, the start of its data, and digests of the data and the markup."""
        source = steady(Path(path).read_text(encoding="utf-8"))
        for data in re.findall(r"<script[^>]*json[^>]*>(.*?)</script>", source, flags=re.DOTALL):
            for key, member in json.loads(data).items():
                text = readable(json.dumps(member))
                start = "\n".join(text.splitlines()[:SHOWN_LINES])
                self.note(f"# {path}: data, {key}: {_digest(text)}", start)
        markup = re.sub(
            r"<(script|style)\b.*?</\1>|<meta[^>]*Security-Policy[^>]*>|<img\b(<picture>|[^>])*>",
            "",
            source,
            flags=re.DOTALL,
        )
        lines = re.sub(r"</(p|tr|li|h\d|div|summary|caption|dd|title)>", "\n", markup.replace("\n", " "))
        words = html.unescape(re.sub(r"<(?!(time|hex|version|duration|here)>)[^>]+>", " ", lines))
        self.note(f"# {path}: text", "\n".join(" ".join(line.split()) for line in words.splitlines() if line.strip()))
        self.note(f"# {path}: markup", _digest(markup))


def _described(name, content):
    if Path(name).suffix not in TEXT_SUFFIXES:
        return steady(name)
    text = readable(content.decode())
    return f"{steady(name)}: {_digest(text)}\n    {' '.join(text.split())[:LINE_WIDTH].rstrip()}"
