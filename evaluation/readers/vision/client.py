"""One request to an OpenAI-compatible endpoint."""

import json
import math
import os
import re
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from evaluation.limits import MAX_REPLY_MB
from evaluation.readers.vision.keys import key_for
from evaluation.readers.vision.options import Endpoint
from schema.answers import Reply
from schema.errors import Refusal
from schema.runs import DEFAULT_TIMEOUT

if TYPE_CHECKING:
    from openai import APIStatusError

USUAL_WAIT = 1.0
_QUOTED_CHARACTERS = 300
_KEPT_OF_ERROR = 20_000
_SHORTEST_KEY, _SHORTEST_KEY_IN_ANSWERS = 4, 12
"""Local servers take any word for a key, and the document may print that word."""
_STATUSES = {
    400: "rejected the request",
    401: "didn't accept the key",
    403: "doesn't allow this key to do that",
    404: "has no such model or path",
    413: "finds the request too large",
    429: "limits the rate of requests",
}


class Failed(Refusal):
    """A request that gave no whole answer, with whatever did come back."""

    def __init__(self, cause: str, reply: Reply | None = None) -> None:
        super().__init__(cause)
        self.reply = reply


def chat(
    options: Endpoint,
    messages: Sequence[Mapping[str, Any]],
    *,
    timeout: float = DEFAULT_TIMEOUT,
    response_format: Mapping[str, Any] | None = None,
) -> Reply:
    """Makes one request, and returns a reply whose `raw` is the model's whole text.

    Anything less raises `Failed`. Neither holds the key.
    """
    try:
        key = key_for(options)
    except Refusal as error:
        raise Failed(str(error)) from None
    request: dict[str, Any] = {"model": options.model, "messages": messages}
    request[options.token_limit_name] = options.token_limit
    if options.temperature is not None:
        request["temperature"] = options.temperature
    if response_format:
        request["response_format"] = response_format
    return _completion(_post(options, key, request, timeout), options, key)


def warm_up() -> None:
    """Loads the libraries, so that the first request is not charged for them."""
    import keyring
    import openai.resources.chat  # noqa: F401

    keyring.get_keyring()


def _post(options: Endpoint, key: str | None, request: dict[str, Any], timeout: float) -> str:
    import httpx2
    import openai

    late = Failed("timeout", Reply(retry_after=USUAL_WAIT))
    deadline = time.monotonic() + timeout
    body = bytearray()
    # No redirect, and no proxy for this machine: pages go only where the setup says.
    http = openai.DefaultHttpxClient(follow_redirects=False, trust_env=not options.is_local)
    try:
        with (
            openai.OpenAI(
                base_url=options.base_url, api_key=key or "none", timeout=timeout, max_retries=0, http_client=http
            ) as client,
            client.chat.completions.with_streaming_response.create(
                **request, extra_headers=_headers(options, key)
            ) as response,
        ):
            for chunk in response.iter_bytes():
                body += chunk
                if time.monotonic() > deadline:  # the client's timeout starts again with every byte
                    raise late
                if len(body) > MAX_REPLY_MB * 2**20:
                    raise Failed(f"The reply is larger than {MAX_REPLY_MB} MB.", Reply(status=response.status_code))
    except (openai.APITimeoutError, httpx2.TimeoutException):
        raise late from None
    except openai.APIStatusError as error:
        raise _status_failure(error, key) from None
    except (openai.APIConnectionError, httpx2.HTTPError) as error:
        cause = _hidden(str(error.__cause__ or error), key).rstrip(".")
        raise Failed(f"The connection to {options.base_url} failed: {cause}.", Reply(retry_after=USUAL_WAIT)) from None
    return body.decode(errors="replace")


def _headers(options: Endpoint, key: str | None) -> dict[str, Any]:
    import openai

    headers: dict[str, Any] = {}
    if urlsplit(options.base_url).hostname != "api.openai.com":
        # The client adds what the environment holds for OpenAI, whoever the endpoint belongs to.
        ambient = re.findall(r"^\s*([\w-]+)\s*:", os.environ.get("OPENAI_CUSTOM_HEADERS", ""), re.MULTILINE)
        headers = dict.fromkeys(("OpenAI-Organization", "OpenAI-Project", *ambient), openai.omit)
    headers["Authorization"] = f"Bearer {key}" if key else openai.omit
    return headers | options.headers


def _status_failure(error: "APIStatusError", key: str | None) -> Failed:
    status, headers = error.status_code, error.response.headers
    raw = _hidden(error.response.text, key)[:_KEPT_OF_ERROR]
    worth_retrying = headers.get("x-should-retry", str(status in (408, 409, 429) or status >= 500)).lower() == "true"
    what = _STATUSES.get(status, "failed")
    if status == 429 and "insufficient_quota" in raw:
        what, worth_retrying = "says that the account has no credit left (insufficient_quota)", False
    elif status < 400:
        what = f"redirects to {_hidden(headers.get('location', 'another address'), key)}, and nothing was sent there"
    reply = Reply(raw=raw, status=status, retry_after=_wait(headers) if worth_retrying else None)
    return Failed(f"HTTP {status}: the endpoint {what}. {_complaint(raw, key)}".strip(), reply)


def _wait(headers: Mapping[str, str]) -> float:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        with suppress(ValueError):
            if math.isfinite(seconds := float(headers.get(name, "")) * unit):
                return max(0.0, seconds)
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time())
    return USUAL_WAIT


def _completion(body: str, options: Endpoint, key: str | None) -> Reply:
    record = _json(body)
    choice = _at(record, "choices", 0)
    content = _at(choice, "message", "content")
    if isinstance(content, list):
        content = "".join(_text(_at(part, "text")) for part in content)
    content = _hidden(_text(content), key, is_answer=True)
    reply = Reply(
        raw=content if content.strip() else _hidden(body, key),
        status=200,
        finish_reason=_hidden(_text(_at(choice, "finish_reason")), key, is_answer=True) or None,
        model=_hidden(_text(_at(record, "model")), key, is_answer=True) or None,
        input_tokens=_tokens(record, "prompt_tokens"),
        output_tokens=_tokens(record, "completion_tokens"),
    )
    _require_whole(choice, reply, options, key)
    if not content.strip():
        raise Failed("The reply is empty.", reply)
    return reply


def _tokens(record: Any, name: str) -> int | None:
    count = _at(record, "usage", name)
    return count if isinstance(count, int) and 0 <= count < 2**31 else None


def _require_whole(choice: Any, reply: Reply, options: Endpoint, key: str | None) -> None:
    """Raises `Failed` if the model refused, or its reply was stopped before its end."""
    if not isinstance(_at(choice, "message"), dict):
        raise Failed(f"The reply is unparsable: it is no chat completion. {_complaint(reply.raw, key)}".strip(), reply)
    if refusal := _text(_at(choice, "message", "refusal")):
        raise Failed(f"The model refused: {_short(_hidden(refusal, key))}", reply)
    if reply.finish_reason in ("length", "max_tokens"):
        limit = options.token_limit
        raise Failed(f"The reply was cut off. Raise the token limit ({limit}), or the server's context size.", reply)
    if reply.finish_reason in ("content_filter", "refusal"):
        raise Failed("The endpoint's content filter stopped the reply.", reply)
    if reply.finish_reason in ("error", "abort"):
        raise Failed("The reply was cut off by a fault in the server.", reply.but(retry_after=USUAL_WAIT))


def _complaint(body: str, key: str | None) -> str:
    record = _json(body)
    record = _at(record, 0) or record  # Gemini puts it in a list
    said = (_at(record, "error", "message"), _at(record, "error"), _at(record, "message"), _at(record, "detail"), body)
    return _short(_hidden(next(filter(None, map(_text, said)), ""), key))


def _hidden(text: str, key: str | None, *, is_answer: bool = False) -> str:
    if not key or len(key) < (_SHORTEST_KEY_IN_ANSWERS if is_answer else _SHORTEST_KEY):
        return text
    text = re.sub("".join(rf"(?:\\?{re.escape(each)}|(?i:\\u{ord(each):04x}))" for each in key), "[key]", text)
    # Some endpoints quote its two ends around a row of stars.
    return text if is_answer else re.sub(rf"{re.escape(key[:3])}[\w-]{{0,40}}\*{{3,}}[\w-]*", "[key]", text)


def _short(text: str) -> str:
    return " ".join(text.split())[:_QUOTED_CHARACTERS]


def _text(value: Any) -> str:
    """Returns a text as it can be stored, or "" for any other value.

    A cut-off reply may end in half of a surrogate pair.
    """
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def _json(body: str) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None


def _at(record: Any, *path: str | int) -> Any:
    for step in path:
        if isinstance(record, dict):
            record = record.get(step)
        else:
            record = record[0] if isinstance(record, list) and record and step == 0 else None
    return record
