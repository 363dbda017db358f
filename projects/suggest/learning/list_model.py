"""Learning a list of plain values: a field whose answer is a set."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from projects.suggest.items.cells import apart_from
from projects.suggest.learning.candidate_set import ABSENT_ROW, CandidateSet, candidate_set_of, located
from projects.suggest.learning.document_text import DocumentText
from projects.suggest.learning.layouts import Layouts
from projects.suggest.learning.options import Option, is_free_text
from projects.suggest.ranking.example import Neighbours, TrainingExample
from projects.suggest.ranking.ranker import Ranker
from projects.suggest.ranking.starting_weights import starting_weights
from projects.suggest.softmax import softmax
from schema.fields import Schema, TableDef
from schema.labels import Row
from schema.values.stored import label_of, value_of

_MOST_VALUES = 30
"""Of one document, taught or proposed."""
_MOST_ANCHORS = 4
_BESIDE_THE_BEST = 0.05
"""With nothing taught, a value needs this share of the best one's chance."""


class ListModel:
    """Each value must beat every option that is no value, and "no more" must beat them once the values are gone."""

    def __init__(self, schema: Schema, table: TableDef) -> None:
        self._schema = schema
        self._column = table.columns[0]
        self._field = self._column.but(name=table.name, help=f"{table.help} {self._column.help}", required=False)
        self._examples: dict[int, list[TrainingExample]] = {}
        self._layouts = Layouts()
        self._chooser = Ranker(starting_weights())

    def teach(self, document_id: int, document: DocumentText, rows: Sequence[Row]) -> None:
        """Learns from all of a document's values. One that the page doesn't print teaches nothing."""
        self.forget(document_id)
        values = self._values(rows)
        schema = self._schema.in_locale(document.locale)
        wanted = list(values.values())[:_MOST_VALUES] if is_free_text(self._field) else []
        more = [option for value in wanted for option in located(schema, self._field, document, value)]
        candidates = candidate_set_of(schema, self._field, document, self._neighbours(document), more)
        keys = [option.value.key for option in candidates.options]
        keys += [""] * (candidates.features.shape[0] - len(keys))
        is_wrong = ~np.isin(keys, list(values))
        examples = []
        for key, value in list(values.items())[:_MOST_VALUES]:
            if found := [at for at, each in enumerate(keys) if each == key]:
                examples.append(self._example(candidates, is_wrong, found, value))
        examples.append(self._example(candidates, is_wrong, [ABSENT_ROW], None))
        self._examples[document_id] = examples
        self._layouts.add(document_id, document.layout)
        for number, example in enumerate(examples):
            self._chooser.add((document_id, number), example.choosing)

    def forget(self, document_id: int) -> None:
        self._layouts.remove(document_id)
        for number, _ in enumerate(self._examples.pop(document_id, ())):
            self._chooser.remove((document_id, number))

    def propose(self, document: DocumentText, given: Sequence[Row]) -> tuple[Row, ...] | None:
        """Returns the values besides those given, in reading order. None is no opinion."""
        if not (document.prose or self._examples):
            return None
        schema = self._schema.in_locale(document.locale)
        candidates = candidate_set_of(schema, self._field, document, self._neighbours(document))
        taken = list(self._values(given))
        chosen: list[Option] = []
        for option in self._likelier_than_no_more(candidates):
            if not any(self._says_the_same(option.value.key, key) for key in taken):
                taken.append(option.value.key)
                chosen.append(option)
        in_order = sorted(chosen[:_MOST_VALUES], key=_reading_position)
        return apart_from([self._row(option) for option in in_order], given) or None

    def _values(self, rows: Sequence[Row]) -> dict[str, str]:
        """Returns the rows' texts by their keys."""
        values = (value_of(self._column, row.cells.get(self._column.name)) for row in rows)
        return {value.key: value.text for value in values if value.text}

    def _neighbours(self, document: DocumentText) -> Neighbours:
        nearest = self._layouts.nearest(document.layout)
        return [(each, likeness) for other, likeness in nearest for each in self._examples[other] if each.value]

    def _example(
        self, candidates: CandidateSet, is_wrong: np.ndarray, found: list[int], value: str | None
    ) -> TrainingExample:
        """Returns the choice between these rows of features and the wrong ones. The other values stay out of it."""
        right = np.zeros(len(is_wrong), bool)
        right[found] = True
        rows = np.flatnonzero(right | is_wrong)
        choosing = self._chooser.example(candidates.features[rows], right[rows])
        printings = found[:_MOST_ANCHORS] if value else []
        places = candidates.options[found[0]].places if value else ()
        return TrainingExample(value, places, ("", ""), candidates.described[np.array(printings, int)], choosing, None)

    def _likelier_than_no_more(self, candidates: CandidateSet) -> Iterator[Option]:
        """Yields the best printing of each such value, the likeliest value first."""
        chances = softmax(self._chooser.scores(candidates.features))
        best: dict[str, Option] = {}
        summed: dict[str, float] = defaultdict(float)
        for at in np.argsort(-chances[: len(candidates.options)], kind="stable"):
            option = candidates.options[at]
            if option.parts:
                best.setdefault(option.value.key, option)
                summed[option.value.key] += chances[at]
        least = max(chances[ABSENT_ROW], _BESIDE_THE_BEST * max(summed.values(), default=0) * (not self._examples))
        for key in sorted(summed, key=lambda key: -summed[key]):
            if summed[key] > least:
                yield best[key]

    def _says_the_same(self, key: str, other: str) -> bool:
        """Returns whether two values are one, or for texts whether one is a piece of the other."""
        return key in other or other in key if is_free_text(self._field) else key == other

    def _row(self, option: Option) -> Row:
        source = "learned" if self._examples else "rules"
        label = label_of(option.value, printed=option.printed, places=option.places, origin="accepted", source=source)
        return Row(cells={self._column.name: label})


def _reading_position(option: Option) -> tuple[int, int, int]:
    first = option.parts[0]
    return first.line.page.page, first.line.number, first.start
