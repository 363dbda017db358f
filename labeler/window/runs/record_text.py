"""A run's record and a request's, in words."""

import json
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from evaluation.runs.figures import phase, significant, tokens_in_words
from evaluation.runs.run_summary import RunSummary
from schema.answers import Reply
from schema.nesting.titles import title_of
from schema.runs import Request, Run

_LONGEST_REPLY = 100_000
_CAPTIONS = {"dpi": "DPI", "timeout": "Deadline in seconds", "base_url": "Endpoint"}
"""As the Setups dialog has them."""


def run_facts(summary: RunSummary) -> dict[str, dict[str, str]]:
    run, timing = summary.run, summary.timing
    setup = run.setup.model_dump(mode="json")
    options, prices = setup.pop("options"), setup.pop("prices") or {}
    priced = {f"price_of_{name}": each for name, each in prices.items() if name != "currency"}
    facts = {
        "State": f"{run.state}, {run.finished:,} of {run.planned:,} documents read",
        "Started": f"{datetime.fromisoformat(run.started).astimezone():%Y-%m-%d %H:%M:%S}",
        "Machine": run.record.get("machine"),
        "Requests": f"{timing.requests:,}",
        "At once": run.concurrency,
        "Time": timing.time_text,
        "Tokens": timing.tokens_text,
        "Cost": timing.cost_text,
    }
    return _sections(
        {
            "Run": facts,
            "Setup": {_CAPTIONS.get(name) or title_of(name): each for name, each in (setup | options | priced).items()},
            "Packages": summary.packages,
            "Models": summary.models,
            **{f"Resumed at {later['at']}": _without(later, "at") for later in run.record.get("resumed", [])},
        }
    )


def prompt_text(summary: RunSummary) -> str:
    shape = summary.run.record.get("response_format")
    held = f"\n\n\nThe reply was held to:\n{json.dumps(shape, indent=2, ensure_ascii=False)}" if shape else ""
    return f"{summary.prompt}{held}"


def request_text(run: Run, request: Request) -> str:
    reply = request.reply or Reply()
    facts = {
        "Started": request.started,
        "Error": request.error,
        "Status": reply.status,
        "Model": reply.model,
        "Usage": reply.usage and json.dumps(reply.usage, ensure_ascii=False),
        "File (SHA-256)": request.file_hash,
        **{f"Page image {number}": digest for number, digest in enumerate(reply.image_hashes, 1)},
    }
    raw = reply.raw or ("(empty)" if request.reply else f"(none came from {run.setup.reader})")
    if len(raw) > _LONGEST_REPLY:
        raw = (
            f"{raw[:_LONGEST_REPLY]}\n\n(The first {_LONGEST_REPLY:,} of {len(raw):,} characters. The export has all.)"
        )
    complaints = f"\n\nStandard error\n{reply.stderr}" if reply.stderr else ""
    return f"{_pairs(facts)}\n\nRaw reply\n{raw}{complaints}"


def round_name(run: Run, request: Request) -> str:
    name = f"sweep at {request.sweep}" if request.sweep else phase(run, request)
    name = f"repeat {request.repeat}" if name == "read" and run.repeats > 1 else name
    return f"{name}, try {request.attempt}" if request.attempt > 1 else name


def tokens(request: Request) -> str | None:
    reply = request.reply or Reply()
    return tokens_in_words(reply.input_tokens, reply.output_tokens, reply.cached_tokens)


def seconds(request: Request) -> str:
    return "cached" if request.cached else significant(request.seconds)


def _without(values: Mapping[str, Any], key: str) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name != key}


def _sections(sections: Mapping[str, Mapping[str, Any]]) -> dict[str, dict[str, str]]:
    return {title: _given(values) for title, values in sections.items() if values}


def _given(values: Mapping[str, Any]) -> dict[str, str]:
    return {name: _plain(value) for name, value in values.items() if value is not None}


def _pairs(values: Mapping[str, Any]) -> str:
    shown = _given(values)
    width = max(map(len, shown), default=0) + 2
    return "\n".join(f"{name:<{width}}{value}" for name, value in shown.items())


def _plain(value: Any) -> str:
    return value if isinstance(value, str) and "\n" not in value else json.dumps(value, ensure_ascii=False)
