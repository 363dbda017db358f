"""The manual's Markdown files as pages and sections, and searching them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
_LISTED = re.compile(r"^- \[[^\]]+\]\(([^)#]+\.md)\)", re.MULTILINE)
_AROUND = 45


class Section(NamedTuple):
    title: str
    anchor: str
    level: int
    text: str


@dataclass(frozen=True)
class Page:
    path: Path
    sections: tuple[Section, ...]

    @property
    def title(self) -> str:
        return self.sections[0].title if self.sections else self.path.stem


class Found(NamedTuple):
    page: Page
    section: Section
    excerpt: str


def read_pages(folder: Path) -> list[Page]:
    """Returns the README, the pages in the order in which it lists them, and then any others."""
    readme = folder / "README.md"
    listed = _LISTED.findall(readme.read_text("utf-8")) if readme.is_file() else []
    paths = dict.fromkeys([readme, *(folder / name for name in listed), *sorted(folder.glob("*.md"))])
    return [Page(path, _sections(parsed(path))) for path in paths if path.is_file()]


def parsed(path: Path) -> list[Token]:
    """Returns a page's tokens. Each heading has the `id` that GitHub gives it."""
    tokens = MARKDOWN.parse(path.read_text("utf-8"))
    taken = Counter[str]()
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            slug = re.sub(r"[^\w\- ]", "", _plain(tokens[index + 1]).lower()).replace(" ", "-")
            token.attrSet("id", f"{slug}-{taken[slug]}" if taken[slug] else slug)
            taken[slug] += 1
    return tokens


def _plain(token: Token) -> str:
    if token.children is None:
        return token.content
    return "".join(" " if child.type == "softbreak" else child.content for child in token.children)


def _sections(tokens: Sequence[Token]) -> tuple[Section, ...]:
    starts = [index for index, token in enumerate(tokens) if token.type == "heading_open"]
    sections = []
    for start, end in zip(starts, [*starts[1:], len(tokens)], strict=False):
        heading = tokens[start]
        text = " ".join(" ".join(map(_plain, tokens[start + 2 : end])).split())
        sections.append(Section(_plain(tokens[start + 1]), str(heading.attrGet("id")), int(heading.tag[1]), text))
    return tuple(sections)


def search(pages: Sequence[Page], query: str) -> list[Found]:
    """Returns the sections that have every word: first those with them in the heading, then those with the phrase."""
    words = query.lower().split()
    ranked = []
    for page in pages:
        for section in page.sections:
            title, text = section.title.lower(), section.text.lower()
            if words and all(word in title or word in text for word in words):
                rank = sum(word in title for word in words), " ".join(words) in text
                ranked.append((rank, Found(page, section, _excerpt(section.text, words))))
    return [found for _, found in sorted(ranked, key=lambda each: each[0], reverse=True)]


def _excerpt(text: str, words: list[str]) -> str:
    places = (text.lower().find(wanted) for wanted in (" ".join(words), *words))
    at = next((place for place in places if place >= 0), 0)
    start = text.rfind(" ", 0, max(at - _AROUND // 2, 0)) + 1
    return f"{'…' if start else ''}{text[start : at + _AROUND]}…"
