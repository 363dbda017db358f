"""Time, throughput and cost, from a run's stored requests."""

import math
import statistics
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from typing import Annotated, Self

from pydantic import PlainSerializer

from schema.model import Model
from schema.runs import FIRST, Request, Run

Cost = Annotated[Decimal, PlainSerializer(float, when_used="json")]


class Timing(Model):
    """None is unknown, and never zero."""

    median: float | None = None
    """Seconds a page, as is `p95`."""
    p95: float | None = None
    timed: int = 0
    """The requests behind those two. Failed, cached and warm-up requests are left out."""
    cached: int = 0
    requests: int = 0
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = None
    cost: Cost | None = None
    """Of all requests whose cost is known."""
    cost_per_page: Cost | None = None
    """For reading a page once, with its retries."""
    unpriced: int = 0
    """Requests whose cost is unknown."""
    currency: str | None = None

    @classmethod
    def of(cls, run: Run, requests: Sequence[Request]) -> Self:
        """Works out a run's time and cost. A measuring run's time is that of its lowest sweep."""
        timed = _timed(_of_sweep(requests, run.measure[0]) if run.measure else requests)
        median, p95 = _spread([(each.seconds or 0) / each.pages for each in timed])
        replies = [each.reply for each in requests if each.reply]
        priced, currency = _priced(run, requests)
        cost, cost_per_page = _costs(priced)
        return cls(
            median=median,
            p95=p95,
            timed=len(timed),
            cached=sum(each.cached for each in requests),
            requests=len(requests),
            input_tokens=_total([each.input_tokens for each in replies]),
            output_tokens=_total([each.output_tokens for each in replies]),
            cached_tokens=_total([each.cached_tokens for each in replies]),
            cost=cost,
            cost_per_page=cost_per_page,
            unpriced=len(requests) - len(priced),
            currency=currency,
        )

    @property
    def time_text(self) -> str:
        cached = f"{self.cached:,} from the cache, not timed"
        if self.median is None or self.p95 is None:
            return cached if self.cached else "not timed"
        median, p95 = significant(self.median), significant(self.p95)
        text = f"{median} s a page (median), {p95} s (95th percentile), {self.timed:,} timed"
        return f"{text}; {cached}" if self.cached else text

    @property
    def tokens_text(self) -> str | None:
        return tokens_in_words(self.input_tokens, self.output_tokens, self.cached_tokens)

    @property
    def page_cost_text(self) -> str:
        """The cost of a page, with its currency if that is known."""
        return f"{significant(self.cost_per_page)} {self.currency or ''}".rstrip()

    @property
    def cost_text(self) -> str:
        if self.cost is None or self.cost_per_page is None:
            return "unknown: " + ("no reply gave token counts" if self.currency else "no prices were given")
        text = f"{self.page_cost_text} a page, {significant(self.cost)} in all"
        return f"{text}; unknown for {self.unpriced:,} of {self.requests:,} requests" if self.unpriced else text


class Sweep(Model):
    concurrency: int
    requests: int
    errors: int
    unfinished: int
    median: float | None
    """Seconds a request, as is `p95`."""
    p95: float | None
    seconds: float
    """While at least one request was under way, so that loading and interruptions don't count."""
    pages_per_second: float | None
    """Of pages that were read without an error, as is `documents_per_second`."""
    documents_per_second: float | None

    @classmethod
    def of(cls, level: int, all_requests: Sequence[Request], unfinished: int) -> Self:
        requests = _of_sweep(all_requests, level)
        timed, seconds = _timed(requests), _busy_seconds(requests)
        median, p95 = _spread([each.seconds or 0 for each in timed])
        is_known = seconds > 0 and not any(each.cached for each in requests)
        return cls(
            concurrency=level,
            requests=len(requests),
            errors=sum(each.error is not None for each in requests),
            unfinished=unfinished,
            median=median,
            p95=p95,
            seconds=seconds,
            pages_per_second=sum(each.pages for each in timed) / seconds if is_known else None,
            documents_per_second=len(timed) / seconds if is_known else None,
        )


def phase(run: Run, request: Request) -> str:
    if request.sweep:
        return "sweep"
    return "warm-up" if run.measure and request.round == FIRST else "read"


def significant(number: float | Decimal | None) -> str:
    """Writes a number with at least three significant digits, and no exponent."""
    if number is None:
        return "unknown"
    return f"{number:,.{max(0, 2 - math.floor(math.log10(number)))}f}" if number > 0 else "0"


def tokens_in_words(sent: int | None, received: int | None, cached: int | None) -> str | None:
    if sent is None and received is None:
        return None
    counts = ["unknown" if count is None else f"{count:,}" for count in (sent, received)]
    return f"{counts[0]} in{f' ({cached:,} cached)' if cached else ''}, {counts[1]} out"


def _of_sweep(requests: Sequence[Request], level: int) -> list[Request]:
    return [each for each in requests if each.sweep == level]


def _priced(run: Run, requests: Sequence[Request]) -> tuple[list[Request], str | None]:
    """Returns the requests whose cost is known, and their currency. Costs in several currencies don't add up."""
    priced = [each for each in requests if each.cost is not None]
    currencies = {run.setup.prices.currency} if run.setup.prices else {each.currency for each in priced}
    return (priced, currencies.pop()) if len(currencies) == 1 else ([], None)


def _costs(priced: Sequence[Request]) -> tuple[Decimal | None, Decimal | None]:
    """Returns the cost in all, and that of reading a page once with its retries."""
    if not priced:
        return None, None
    pages = {(each.document_id, each.round): each.pages for each in priced}
    cost = sum((each.cost or Decimal(0) for each in priced), Decimal(0))
    return cost, cost / sum(pages.values())


def _timed(requests: Sequence[Request]) -> list[Request]:
    return [each for each in requests if each.error is None and not each.cached and each.seconds is not None]


def _spread(values: list[float]) -> tuple[float | None, float | None]:
    """Returns the median, and the 95th percentile by nearest rank."""
    if not values:
        return None, None
    return statistics.median(values), sorted(values)[math.ceil(len(values) * 95 / 100) - 1]


def _total(counts: list[int | None]) -> int | None:
    known = [count for count in counts if count is not None]
    return sum(known) if known else None


def _busy_seconds(requests: Sequence[Request]) -> float:
    busy, covered_until = 0.0, -math.inf
    spans = [(datetime.fromisoformat(each.started).timestamp(), each.seconds or 0) for each in requests]
    for start, seconds in sorted(spans):
        busy += max(0.0, start + seconds - max(start, covered_until))
        covered_until = max(covered_until, start + seconds)
    return busy
