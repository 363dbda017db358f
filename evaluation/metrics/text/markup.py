"""Taking parsers' control tokens, HTML and LaTeX out of a reading's text."""

from html import unescape

import regex

from schema.text import clean

_COORDINATES = regex.compile(
    r"<\|ref\|>(?:text|title|sub_title|table|image|equation|formula|\w+_(?:caption|footnote))<\|/ref\|>(?=<\|det)"
    r"|<\|det\|>[^<]*<\|/det\|>|<\|(?:box|quad)_start\|>[^<]*<\|(?:box|quad)_end\|>"
)
_CONTROL = regex.compile(r"<[|｜][^<>\n]{1,60}[|｜]>|\[(?:MISSING_PAGE\w*(?::\d+)?|/?INST|PAD|CLS|SEP|UNK)\]")
_UNSEEN = regex.compile(r"<!--.*?(?:-->|\Z)|<(style|script)\b.*?(?:</\1>|\Z)", regex.DOTALL | regex.IGNORECASE)
_PICTURE = regex.compile(r"!\[[^\]\n]{0,300}\]\([^)\n]*+(*SKIP)\)|^[ \t]*```\w*[ \t]*$", regex.MULTILINE)
_TAG = regex.compile(r"</?([A-Za-z][\w-]*(?:\.\d+)?)(?:\s+[\w:-]+\s*=[^<>]*+|\s*/?)>")
_INLINE = frozenset(("b", "i", "u", "em", "strong", "font", "mark", "small", "sub", "code"))
_INPUT = r"<input\b(?=[^<>]*+>)"  # its end is looked for once, not again for each word in it
_BOXES = (
    (regex.compile(rf"{_INPUT}(?=[^<>]*(?:checkbox|radio))[^<>]*\bchecked\b[^<>]*>", regex.IGNORECASE), " ☒ "),
    (regex.compile(rf"{_INPUT}[^<>]*(?:checkbox|radio)[^<>]*>", regex.IGNORECASE), " ☐ "),
    (regex.compile(r":selected:|<checkbox_selected>|\\(?:boxtimes|checkmark|CheckedBox)\b"), " ☒ "),
    (regex.compile(r":unselected:|<checkbox_unselected>|\\(?:square|Box)\b"), " ☐ "),
)
# Two prices on one line are no formula, so dollars enclose one only if it hugs them and no digit follows.
_FORMULA = regex.compile(
    r"(?<!\\)\$\$([^$]{1,2000})\$\$|(?<![\\\w])\$(?=\S)((?:\\\$|[^$\n|]){1,500}?)(?<=[^\s\\])\$(?!\d)"
)
_BRACKETED = regex.compile(r"\\\((.{1,500}?)\\\)|\\\[(?![ xX]?\\\])(.{1,2000}?)\\\]", regex.DOTALL)
_SPANNING = regex.compile(r"\\multi(?:column|row)\{[^{}]*\}\{[^{}]*\}")
_SETTING = regex.compile(
    r"\\begin\{(?:tabular|array)\}\{(?:[^{}]|\{[^{}]*\})*\}"
    r"|\\(?:begin|end|[hv]space|cline|label|color|textcolor)\*?\{[^{}]*\}"
)
_COMMAND = regex.compile(r"\\[A-Za-z]+\*?\s*\{((?:[^{}]++|\{[^{}]*+\})*+)\}(?:\{([^{}]*+)\})?")
_BARE_COMMAND = regex.compile(r"(?<![\w:])\\[A-Za-z]{2,}|\\\\|\\[,;! ]")
_ESCAPED = regex.compile(r"\\([$%&#_{}*|.\[\]()+-])")
_EMPHASIS = regex.compile(r"\*\*(?=[^\s*])([^*\n]{1,500})\*\*|^[ \t]*#{1,6}[ \t]+", regex.MULTILINE)
_ENDLESS_ENTITY = regex.compile(r"&#[0-9]{100,};?")
_DEEPEST = 4


def without_controls(text: str) -> str:
    for pattern, mark in _BOXES:
        text = pattern.sub(mark, text)
    for pattern in (_COORDINATES, _CONTROL, _UNSEEN, _PICTURE):
        text = pattern.sub(" ", text)
    return text


def without_tags(text: str, between: str = " ") -> str:
    return _TAG.sub(lambda tag: "" if tag[1].lower() in _INLINE else between, text)


def without_formatting(text: str) -> str:
    """Returns the text with what its LaTeX commands, Markdown emphasis and HTML entities stand for."""
    for pattern in (_FORMULA, _BRACKETED):
        text = pattern.sub(lambda formula: regex.sub(r"(?<!\\)[\^_]", " ", _formula(formula[1] or formula[2])), text)
    text = _ENDLESS_ENTITY.sub(" ", text)  # Python refuses to read a number of thousands of digits
    return unescape(_ESCAPED.sub(r"\1", _EMPHASIS.sub(lambda found: found[1] or "", _without_commands(text))))


def _formula(text: str) -> str:
    return regex.sub(r"\\[A-Za-z]+", " ", _without_commands(text)).replace("{", "").replace("}", "")


def _without_commands(text: str) -> str:
    if "\\" not in text:
        return text
    text = _SETTING.sub(" ", _SPANNING.sub(r"\\text", text))
    for _ in range(_DEEPEST):
        text = _COMMAND.sub(lambda command: " ".join(filter(None, command.groups())), text)
    return _BARE_COMMAND.sub(" ", text)


def bare(text: str) -> str:
    """Returns only what the page says, on one line."""
    return clean(without_formatting(without_tags(without_controls(text))))
