"""The cases of all the figures of a run's matrix, from one pass over its documents."""

from collections import defaultdict
from collections.abc import Sequence

from evaluation.scoring.cases import CaseKey, Selection
from evaluation.scoring.field_cases import rank_of, select, takes_verdict
from evaluation.scoring.scores import Scores
from schema.values.verdicts import Verdict


class FieldIndex:
    """Selects as `select` does, for scores that don't change. A pass for each figure took half of a report's time."""

    def __init__(self, scores: Scores) -> None:
        self._scores = scores
        self._keys: list[CaseKey] = []
        self._alike: defaultdict[tuple[str, Verdict, str | None, str], list[int]] = defaultdict(list)
        """Positions in `_keys`, by row, verdict, reason for absence and document type."""
        for key, document in scores.documents.items():
            reasons, slice = document.inputs.reasons, document.subject.type
            for name, verdict in document.verdicts.items():
                self._alike[document.row(name), verdict, reasons.get(name), slice].append(len(self._keys))
                self._keys.append(CaseKey(key, name))

    def select(self, selection: Selection) -> Sequence[CaseKey]:
        if selection.what != "values":
            return select(self._scores, selection)
        among = selection.among
        ranked = defaultdict(list)
        for (row, verdict, reason, slice), positions in self._alike.items():
            if takes_verdict(selection, row, verdict, reason) and (
                among is not None or selection.slice in (None, slice)
            ):
                ranked[rank_of(verdict)].extend(positions)
        keys = [self._keys[at] for rank in sorted(ranked) for at in sorted(ranked[rank])]
        return keys if among is None else [key for key in keys if key.document in among]
