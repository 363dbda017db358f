"""Keeping API keys and passwords out of a project."""

import os
import re
from typing import Any

from schema.errors import Refusal

HIDDEN = "[key hidden]"
_SHORTEST_KEY = 12
_NAME = r"(?:api[-_ ]?key|(?:access|secret|subscription)[-_ ]?key|token|secret|password|authorization)"
_SETTING = re.compile(rf"(?i)(?:^key|{_NAME})$")
_VARIABLE = re.compile(r"(?i)(?:key|token|secret|password)$")
_ISSUED = re.compile(r"(?<![\w/.-])(?:sk-[\w-]{16,}|(?:hf|gsk|ghp)_\w{20,}|AKIA[A-Z0-9]{16}|AIza[\w-]{30,})")
_WRITTEN = re.compile(
    rf"""(?ix)
    ://[^/\s@:]*:[^/\s@]+@ | https?://[^/\s@]+@
    | [?&](?:key|sig|code|[\w-]{{0,20}}{_NAME})=[^&\s]
    | \bbearer\s+(?=\S*\d)[\w.~+/-]{{8,}}
    | (?:--(?:key|[\w-]{{0,20}}{_NAME})[=\s]+ | {_NAME}(?:=|:\s*)) ["']? (?=[\w-]*\d)[\w-]{{12,}}(?![\w./-])
    """
)
_PASSWORD = r"(?:pass(?:word|wd|phrase|code)|secret|(?:api|access|secret|subscription)[-_]?key)"
# In a command a password is known by its name, since it may be as short and plain as a birth date.
_IN_COMMAND = re.compile(
    rf"""(?ix)
    (?: (?<![\w-]) (?: --?(?!no-|ask-|prompt-)[\w-]{{0,20}}{_PASSWORD}
                     | --?(?:[\w-]{{0,20}}-)?(?:pwd?|[uo]pw|pass(?![=\s]+\d\b))
                     | --(?:(?:auth|access|api|bearer|hf)[-_])?token
                     | (?:input|owner|user)_pw ) [=\s]+
      | (?:{_PASSWORD}|_token) \\?["']? (?:=|:\s*)
      | \bcurl\b.*\s(?:-u|--user)\s*["']?[^\s:]+:
    )
    \\?["']? (?! (?-i:\$[{{(]?[A-Z_]) | \$\( | %\w+% | \{{\}} | --?[a-z] | (?:env|file): ) [^\s"'\\]
    """
)


def refuse_keys(value: Any, name: str = "The setup") -> None:
    """Refuses settings, nested to any depth, that hold something like a key. The message never repeats it."""
    if isinstance(value, dict):
        for inner, each in value.items():
            refuse_keys(each, str(inner))
    elif isinstance(value, list | tuple):
        for each in value:
            refuse_keys(each, name)
    elif isinstance(value, str) and value and _holds_key(name, value):
        message = (
            f"{name} seems to hold a key or a password, and none is ever stored in a project. "
            "Take it out, and keep it in an environment variable or the system's keyring."
        )
        if name == "command":
            message += " A locked PDF needs no password here: the command gets an unlocked copy."
        raise Refusal(message)


def _holds_key(name: str, text: str) -> bool:
    if name == "command" and _IN_COMMAND.search(text):
        return True
    return bool(_SETTING.search(name) or _WRITTEN.search(text)) or hide(text) != text


def hide(text: str) -> str:
    """Returns the text without the keys that a program or a server may have echoed."""
    for variable, value in os.environ.items():
        if len(value) >= _SHORTEST_KEY and _VARIABLE.search(variable):
            text = text.replace(value, HIDDEN)
    return _ISSUED.sub(HIDDEN, text)
