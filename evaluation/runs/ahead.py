"""Reading documents one by one into a stored run, before a person labels them, within a limit."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import count
from typing import NamedTuple

from evaluation.runs.figures import significant
from evaluation.runs.running import read_into, ready
from projects.project import Project
from projects.system.progress import Monitor
from schema.documents import Document
from schema.errors import Refusal
from schema.runs import Request, Setup
from schema.wording import plural


class SpendingLimit(NamedTuple):
    documents: int
    cost: Decimal | None = None
    """In the currency of the setup's prices. Without prices, only the documents can be limited."""


class Spending(NamedTuple):
    documents: int = 0
    pages: int = 0
    cost: Decimal = Decimal(0)
    currency: str = ""
    unpriced: int = 0
    """Answers whose cost is unknown."""

    def after(self, document: Document, requests: Sequence[Request]) -> "Spending":
        answered = [each for each in requests if each.error is None]
        return Spending(
            documents=self.documents + len(answered),
            pages=self.pages + len(answered) * len(document.pages),
            cost=self.cost + sum(each.cost or 0 for each in requests),
            currency=next((each.currency for each in requests if each.currency), self.currency),
            unpriced=self.unpriced + sum(each.cost is None for each in answered),
        )

    @property
    def text(self) -> str:
        read = f"{plural(self.documents, 'document')} read"
        if self.unpriced:
            return f"{read}, cost unknown"
        spent = f"{significant(self.cost)} {self.currency}".rstrip()
        if not self.documents:  # a reply that can't be used may be billed all the same
            return f"{read}: {spent} so far" if self.cost else read
        return f"{read}: {spent} so far, {significant(self.cost / self.documents)} each"


class ReadingAhead:
    """One setup, from when a person turns it on. Nothing of that is stored, so no project can start it."""

    def __init__(self, project: Project, name: str, setup: Setup, limit: SpendingLimit) -> None:
        """Refuses a setup that can't be run, or that this user has not approved."""
        self._project, self._setup = project, ready(setup)
        self.name, self.limit = name, limit
        self.run_name = self._free_or_own_name()
        self.spending = Spending()

    def _free_or_own_name(self) -> str:
        setups = {run.name: run.setup for run in self._project.runs if len(run.rounds) == 1}
        taken = self._project.runs.names()
        names = (f"{self.name}-ahead{f'-{number}' if number > 1 else ''}" for number in count(1))
        return next(name for name in names if name not in taken or setups.get(name) == self._setup)

    def next_of(self, documents: Sequence[Document]) -> Document | None:
        """Returns the first that is worth reading. The open document comes first, and is the only one tried again."""
        run = self._project.runs.named(self.run_name)
        failed = self._project.runs.errors(run.id) if run else {}
        tried = [*documents[:1], *(each for each in documents[1:] if each.id not in failed)]
        return next(filter(self._is_worth_reading, tried), None)

    def _is_worth_reading(self, document: Document) -> bool:
        if not document.progress.is_to_do or document.id in self._project.covered:
            return False
        runs, own = self._project.runs, (self._setup.reader, self._setup.options)
        answering = runs.answering(document.id)
        return not any(run.id in answering and (run.setup.reader, run.setup.options) == own for run in runs)

    def read(self, document: Document, monitor: Monitor) -> None:
        """Reads a document into the run. Refuses if that would pass the limit, or if it ends in an error."""
        self._require_room(document)
        requests = read_into(self._project.whole, self._setup, self.run_name, document.id, monitor)
        self.spending = self.spending.after(document, requests)
        if requests and (error := requests[-1].error):
            raise Refusal(f"{document.name} could not be read: {error}")

    def _require_room(self, document: Document) -> None:
        spent, limit, prices = self.spending, self.limit, self._setup.prices
        if spent.documents >= limit.documents:
            raise Refusal(f"It has read its limit of {plural(limit.documents, 'document')}.")
        if limit.cost is None or prices is None:
            return
        if spent.unpriced:
            raise Refusal("A reply gave no token counts, so the spending limit can't be kept.")
        a_page = spent.cost / spent.pages if spent.pages else prices.page
        if spent.cost + a_page * len(document.pages) > limit.cost:
            raise Refusal(f"Reading {document.name} would pass the limit of {limit.cost:f} {prices.currency}.")
