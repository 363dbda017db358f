"""One column of one document: its labels, the reader's answers, and which of them are the same."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from schema.values.compare import LocaleSource
from schema.values.loose import NearKeys
from schema.values.slim import AnyAnswer, AnyRow
from schema.values.verdicts import FieldScorer, Verdict, bare_answer, bare_label

AnyReadRow = Mapping[str, AnyAnswer]


class ColumnCells:
    """Rows go by their index in their table."""

    def __init__(
        self, scorer: FieldScorer, true: Sequence[AnyRow], read: Sequence[AnyReadRow], shown: LocaleSource
    ) -> None:
        self.field = scorer.field
        self.name = name = scorer.field.name
        self._scorer, self._shown = scorer, shown
        self._labels = [row.cells.get(name) for row in true]
        self._answers = [row.get(name) for row in read]
        key_of = scorer.comparator.true_key
        self.true_keys = [key_of(each.value, each.two_ways) if each and each.value else "" for each in self._labels]
        """What likeness is measured on. Empty for no value."""
        self.by_context = False
        """Whether any verdict so far followed from how the page or the reader writes values."""

    @cached_property
    def read_keys(self) -> list[str]:
        given = self._scorer.comparator.given
        return [given(each.value, each.number).key if each else "" for each in self._answers]

    def verdict(self, true: int | None, read: int | None) -> Verdict:
        """Returns the verdict on two rows' cells. None stands for no row."""
        label = None if true is None else self._labels[true]
        verdict = self._scorer.of_label(label, None if read is None else self._answers[read], self._shown)
        if verdict.by_context:
            self.by_context = True
        return verdict

    def candidates(self, true: Sequence[int], read: Sequence[int]) -> Iterator[Collection[int]]:
        """Yields, for each row of `read`, the positions in `true` of all the rows whose cell could be the same."""
        by_key = self._by_key(true)
        comparator = self._scorer.comparator
        near = NearKeys(self.field, by_key) if comparator.is_loose else None
        for row in read:
            answer = self._answers[row]
            if not (answer and answer.value):
                yield ()
            elif (key := comparator.only_key(answer.value, answer.number)) is not None:
                yield by_key.get(key, ())
            else:
                keys = comparator.possible_keys(answer.value, answer.number)
                yield {at for key in (near.around(keys) if near else keys) for at in by_key.get(key, ())}

    def _by_key(self, true: Sequence[int]) -> dict[str, list[int]]:
        """Returns the positions in `true` under their labels' own keys, and under those of their accepted values."""
        by_key: dict[str, list[int]] = {}
        for at, row in enumerate(true):
            label, own = self._labels[row], self.true_keys[row]
            if not (label and label.value):
                continue
            for key in {own, *map(self._scorer.comparator.true_key, label.also)} if label.also else (own,):
                by_key.setdefault(key, []).append(at)
        return by_key

    def same(self, true: Sequence[int], read: Sequence[int]) -> Iterator[tuple[list[int], list[int], Verdict]]:
        """Yields positions in `true` and in `read` whose cells are all the same or undecided, with that verdict.

        Cells that are written alike are judged together, since a long column may hold one value throughout.
        """
        labels = _alike(bare_label(self._labels[row]) for row in true)
        answers = _alike(bare_answer(self._answers[row]) for row in read)
        found = self.candidates([true[rows[0]] for rows in labels], [read[rows[0]] for rows in answers])
        for others, candidates in zip(answers, found, strict=True):
            for rows in map(labels.__getitem__, candidates):
                verdict = self.verdict(true[rows[0]], read[others[0]])
                if verdict.outcome in ("correct", "undecided"):
                    yield rows, others, verdict


def _alike(cells: Iterable[Hashable]) -> list[list[int]]:
    """Returns the positions of the cells, in groups of equal ones."""
    groups: dict[Hashable, list[int]] = {}
    for at, cell in enumerate(cells):
        groups.setdefault(cell, []).append(at)
    return list(groups.values())
