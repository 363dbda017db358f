"""What the JSON of a chat completion says, in each way that endpoints write it."""

import json
from typing import Any

from projects.formats.answers_json import JsonNumber, json_text
from schema.limits import is_too_deep
from schema.text import storable

_THOUGHTS = ("thinking", "reasoning", "thought")
_ERROR_STATUSES = {
    "invalid_request": 400,
    "invalid_api_key": 401,
    "authentication": 401,
    "insufficient_quota": 429,
    "rate_limit": 429,
    "resource_exhausted": 429,
    "server_error": 500,
    "api_error": 500,
    "internal": 500,
    "unavailable": 503,
    "overloaded": 503,
    "timeout": 504,
}
"""For an error whose code is a word that holds one of these."""


def parsed_json(body: str, *, exact: bool = False) -> Any:
    """Returns None for what is no JSON. `exact` keeps each number as it was written."""
    number = JsonNumber if exact else None
    try:
        record = json.loads(body, parse_float=number, parse_int=number)
    except (ValueError, RecursionError):
        return None
    return None if is_too_deep(record) else record


def member_at(record: Any, *path: str | int) -> Any:
    for step in path:
        if isinstance(record, dict):
            record = record.get(step)
        else:
            record = record[0] if isinstance(record, list) and record and step == 0 else None
    return record


def text_at(record: Any, *path: str | int) -> str:
    """Returns a text as it can be stored, or "" for any other value.

    A cut-off reply may end in half of a surrogate pair.
    """
    value = member_at(record, *path)
    return storable(value) if isinstance(value, str) else ""


def answer_in(body: str) -> str:
    """Returns the arguments of the message's tool calls, or else its text. No request offers a tool."""
    message = member_at(parsed_json(body, exact=True), "choices", 0, "message")
    parts = _listed(member_at(message, "content"))
    spoken = [part for part in parts if member_at(part, "type") not in _THOUGHTS and not member_at(part, "thought")]
    text = text_at(message, "content") or "".join(text_at(part, "text") for part in spoken)
    return _arguments(message, parts) or text


def _arguments(message: Any, parts: list[Any]) -> str:
    calls = [member_at(call, "function", "arguments") for call in _listed(member_at(message, "tool_calls"))]
    calls += [member_at(message, "function_call", "arguments"), *(member_at(part, "input") for part in parts)]
    texts = [call if isinstance(call, str) else json_text(call) for call in calls if call not in (None, "", "{}", {})]
    return storable("\n".join(texts))


def error_in(record: Any) -> Any:
    """Returns the error of the whole reply or of its choice, if there is one. Gemini puts it in a list."""
    record = member_at(record, 0) or record
    if member_at(record, "object") == "error":  # vLLM's is the reply itself
        return record
    choice = member_at(record, "choices", 0)
    return member_at(record, "error") or member_at(choice, "error") or member_at(choice, "message", "error")


def status_of(error: Any) -> int | None:
    """Returns the HTTP status that an error's code stands for."""
    codes = [str(member_at(error, key)).lower() for key in ("code", "status", "status_code", "type")]
    stated = [int(code) for code in codes if len(code) == 3 and code.isdecimal() and 400 <= int(code) < 600]
    worded = [status for code in codes for word, status in _ERROR_STATUSES.items() if word in code]
    return next(iter(stated + worded), None)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
