"""One request to an OpenAI-compatible endpoint."""

import json
import math
import os
import re
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

from evaluation.limits import MAX_REPLY_MB
from evaluation.readers.vision.completions import answer_in, error_in, member_at, parsed_json, status_of, text_at
from evaluation.readers.vision.keys import key_for
from evaluation.readers.vision.options import Endpoint
from projects.formats.usage import with_usage
from schema.answers import Reply
from schema.errors import Refusal
from schema.runs import DEFAULT_TIMEOUT
from schema.text import storable

USUAL_WAIT = 1.0
_QUOTED_CHARACTERS = 300
_KEPT_OF_ERROR = 20_000
_SHORTEST_KEY, _SHORTEST_KEY_IN_ANSWERS = 4, 12
"""Local servers take any word for a key, and the document may print that word."""
_SERVER_FAULTS = ("error", "abort")
_STATUSES = {
    400: "rejected the request",
    401: "didn't accept the key",
    402: "says that the account has no credit left",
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
    body, headers = _post(options, key, request, timeout)
    return _completion(body, headers, options, key)


def warm_up() -> None:
    """Loads the libraries, so that the first request is not charged for them."""
    import keyring
    import openai.resources.chat  # noqa: F401

    keyring.get_keyring()


def _post(options: Endpoint, key: str | None, request: dict[str, Any], timeout: float) -> tuple[str, Mapping[str, str]]:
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
        said = _hidden(error.response.text, key)[:_KEPT_OF_ERROR]
        raise _failure(
            error.status_code, Reply(raw=said, status=error.status_code), error.response.headers, key
        ) from None
    except (openai.APIConnectionError, httpx2.HTTPError) as error:
        cause = _hidden(str(error.__cause__ or error), key).rstrip(".")
        raise Failed(f"The connection to {options.base_url} failed: {cause}.", Reply(retry_after=USUAL_WAIT)) from None
    return body.decode(errors="replace"), response.headers


def _headers(options: Endpoint, key: str | None) -> dict[str, Any]:
    import openai

    headers: dict[str, Any] = {}
    if urlsplit(options.base_url).hostname != "api.openai.com":
        # The client adds what the environment holds for OpenAI, whoever the endpoint belongs to.
        ambient = re.findall(r"^\s*([\w-]+)\s*:", os.environ.get("OPENAI_CUSTOM_HEADERS", ""), re.MULTILINE)
        headers = dict.fromkeys(("OpenAI-Organization", "OpenAI-Project", *ambient), openai.omit)
    headers["Authorization"] = f"Bearer {key}" if key else openai.omit
    return headers | options.headers


def _failure(status: int, reply: Reply, headers: Mapping[str, str], key: str | None) -> Failed:
    """Returns the failure that a status stands for, which is the reply's own or that of an error inside it."""
    worth_retrying = headers.get("x-should-retry", str(status in (408, 409, 429) or status >= 500)).lower() == "true"
    what = _STATUSES.get(status, "failed")
    if status == 429 and "insufficient_quota" in reply.raw:
        what, worth_retrying = "says that the account has no credit left (insufficient_quota)", False
    elif status < 400:
        what = f"redirects to {_hidden(headers.get('location', 'another address'), key)}, and nothing was sent there"
    code = f"HTTP {status}" if status == reply.status else f"Error {status}, inside HTTP {reply.status}"
    reply = reply.but(retry_after=_wait(headers) if worth_retrying else None)
    return Failed(f"{code}: the endpoint {what}. {_complaint(reply.raw, key)}".strip(), reply)


def _wait(headers: Mapping[str, str]) -> float:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        with suppress(ValueError):
            if math.isfinite(seconds := float(headers.get(name, "")) * unit):
                return max(0.0, seconds)
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time())
    return USUAL_WAIT


def _completion(body: str, headers: Mapping[str, str], options: Endpoint, key: str | None) -> Reply:
    record = parsed_json(body)
    choice = member_at(record, "choices", 0)
    error = error_in(record)
    content = "" if error else _hidden(answer_in(body), key, is_answer=True)
    reply = Reply(
        raw=content if content.strip() else _hidden(body, key),
        status=200,
        finish_reason=_hidden(text_at(choice, "finish_reason"), key, is_answer=True) or None,
        model=_hidden(text_at(record, "model"), key, is_answer=True) or None,
        usage=_usage(record, key),
    )
    reply = with_usage(reply, member_at(record, "usage"))
    if error and (status := status_of(error)):
        raise _failure(status, reply, headers, key)
    if error:
        wait = USUAL_WAIT if reply.finish_reason in _SERVER_FAULTS else None
        raise Failed(f"The endpoint reports an error: {_complaint(reply.raw, key)}", reply.but(retry_after=wait))
    _require_whole(choice, reply, options, key)
    if not content.strip():
        raise Failed("The reply is empty.", reply)
    return reply


def _usage(record: Any, key: str | None) -> dict[str, Any] | None:
    """Returns the reply's `usage` as it can be stored."""
    text = _hidden(storable(json.dumps(member_at(record, "usage"), ensure_ascii=False)), key, is_answer=True)
    usage = parsed_json(text[:_KEPT_OF_ERROR])
    return usage if isinstance(usage, dict) else None


def _require_whole(choice: Any, reply: Reply, options: Endpoint, key: str | None) -> None:
    """Raises `Failed` if the model refused, or its reply was stopped before its end."""
    if not isinstance(member_at(choice, "message"), dict):
        raise Failed(f"The reply is unparsable: it is no chat completion. {_complaint(reply.raw, key)}".strip(), reply)
    if refusal := text_at(choice, "message", "refusal"):
        raise Failed(f"The model refused: {_short(_hidden(refusal, key))}", reply)
    if reply.finish_reason in ("length", "max_tokens"):
        limit = options.token_limit
        raise Failed(f"The reply was cut off. Raise the token limit ({limit}), or the server's context size.", reply)
    if reply.finish_reason in ("content_filter", "refusal"):
        raise Failed("The endpoint's content filter stopped the reply.", reply)
    if reply.finish_reason in _SERVER_FAULTS:
        raise Failed("The reply was cut off by a fault in the server.", reply.but(retry_after=USUAL_WAIT))


def _complaint(body: str, key: str | None) -> str:
    record = parsed_json(body)
    error = error_in(record)
    said = (text_at(error, "message"), text_at(error), text_at(record, "message"), text_at(record, "detail"), body)
    return _short(_hidden(next(filter(None, said), ""), key))


def _hidden(text: str, key: str | None, *, is_answer: bool = False) -> str:
    if not key or len(key) < (_SHORTEST_KEY_IN_ANSWERS if is_answer else _SHORTEST_KEY):
        return text
    text = re.sub("".join(rf"(?:\\?{re.escape(each)}|(?i:\\u{ord(each):04x}))" for each in key), "[key]", text)
    # Some endpoints quote its two ends around a row of stars.
    return text if is_answer else re.sub(rf"{re.escape(key[:3])}[\w-]{{0,40}}\*{{3,}}[\w-]*", "[key]", text)


def _short(text: str) -> str:
    return " ".join(text.split())[:_QUOTED_CHARACTERS]
