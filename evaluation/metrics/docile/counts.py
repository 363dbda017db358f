"""Precision, recall, F1 and AP over matched documents, and the cases behind them."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from hashlib import sha1
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evaluation.metrics.docile.boxes import Boxed
from evaluation.metrics.docile.matching import Matched, Miss
from evaluation.metrics.ledger import Finding, Ledger
from evaluation.scoring.cases import Case, Pointer

FigureName = Literal["AP", "f1", "precision", "recall", "TP", "FP", "FN"]
FIGURES: dict[FigureName, str] = {
    "AP": "AP",
    "f1": "F1",
    "precision": "Precision",
    "recall": "Recall",
    "TP": "Matched",
    "FP": "False",
    "FN": "Missed",
}
_MADE_OF: dict[FigureName, tuple[str, ...]] = {
    "AP": ("FP", "FN", "TP"),
    "f1": ("FP", "FN", "TP"),
    "precision": ("FP", "TP"),
    "recall": ("FN", "TP"),
    "TP": ("TP",),
    "FP": ("FP",),
    "FN": ("FN",),
}


class _Kind(NamedTuple):
    """Of a prediction, or of a label that is missed."""

    type: str
    part: str
    """`TP`, `FP` or `FN`."""
    ap_only: bool
    """The prediction is marked so. Of a label: such a prediction has taken it, so to AP it is not missed."""


def tie_key(document: str, position: int) -> int:
    digest = sha1(document.encode() + position.to_bytes(8, "little"), usedforsecurity=False).digest()
    return int.from_bytes(digest[:8])


class _Ranking:
    """The predictions of a task or of one type, with what the official scorer ranks them by."""

    def __init__(self) -> None:
        self.labels = 0
        self._in_ledger, self._scores, self._positions, self._ties = array("I"), array("d"), array("I"), array("Q")

    def add(self, in_ledger: int, score: float, position: int, tie: int) -> None:
        self._in_ledger.append(in_ledger)
        self._scores.append(score)
        self._positions.append(position)
        self._ties.append(tie)

    def ranked(self, ap_only: NDArray[np.bool_]) -> NDArray[np.integer]:
        """Returns their positions in the ledger, from the most confident down."""
        in_ledger = np.asarray(self._in_ledger)
        last_first = np.asarray(self._ties), np.asarray(self._positions), -np.asarray(self._scores), ap_only[in_ledger]
        return in_ledger[np.lexsort(last_first)]


class MatchTally:
    """Takes one task's documents as they are matched, and keeps a few numbers for each prediction."""

    def __init__(self, same_text: bool, match_again: Callable[[int], Matched | None]) -> None:
        self._same_text = same_text
        self._ledger: Ledger[_Kind] = Ledger(lambda key: _findings(match_again(key), same_text))
        self._rankings: defaultdict[str | None, _Ranking] = defaultdict(_Ranking, {None: _Ranking()})
        """By type, and under None for all."""

    def add(self, document: Matched) -> None:
        ties = [tie_key(document.document, position) for position in range(len(document.predictions))]
        earlier: defaultdict[str | None, int] = defaultdict(int)
        for in_ledger, prediction in enumerate(document.predictions, len(self._ledger)):
            for type in (None, prediction.type):
                position = earlier[type]
                self._rankings[type].add(in_ledger, prediction.score, position, ties[position])
                earlier[type] += 1
        self._rankings[None].labels += len(document.labels)
        for label in document.labels:
            self._rankings[label.type].labels += 1
        self._ledger.add(document.document_id, [kind for kind, _ in _findings(document, self._same_text)])

    def counts(self) -> "MatchCounts":
        hits = self._ledger.mask(lambda kind: kind.part == "TP")
        ap_only = self._ledger.mask(lambda kind: kind.ap_only)

        def of_type(type: str | None) -> MatchCounts:
            ranked = self._rankings[type].ranked(ap_only)
            return MatchCounts(self._ledger, type, self._rankings[type].labels, ranked, hits[ranked], ap_only[ranked])

        whole = of_type(None)
        whole.by_type = {type: of_type(type) for type in sorted(each for each in self._rankings if each is not None)}
        return whole


@dataclass
class MatchCounts:
    """The figures of one task, or of one type in it. The arrays have an item for each prediction, in ranked order."""

    _ledger: Ledger[_Kind]
    _type: str | None
    labels: int
    _in_ledger: NDArray[np.integer]
    _hits: NDArray[np.bool_]
    _ap_only: NDArray[np.bool_]
    by_type: dict[str, "MatchCounts"] = field(default_factory=dict)

    @property
    def predictions(self) -> int:
        return len(self._hits)

    def curve(self, ranks: Sequence[int]) -> list[tuple[float, float]]:
        """Returns recall and precision after each of these numbers of predictions, from the most confident down."""
        found = np.cumsum(self._hits)
        return [(_share(int(found[rank - 1]), self.labels), int(found[rank - 1]) / rank) for rank in ranks]

    @cached_property
    def figures(self) -> dict[FigureName, float]:
        counted = self._hits[~self._ap_only]
        matched = int(counted.sum())
        precisions = np.cumsum(self._hits) / np.arange(1, self.predictions + 1)
        best_after = np.maximum.accumulate(precisions[::-1])[self._hits[::-1]]
        area = float(np.cumsum(best_after)[-1]) if len(best_after) else 0.0  # added in turn, as the official tool does
        precision, recall = _share(matched, len(counted)), _share(matched, self.labels)
        return {
            "AP": _share(area, self.labels),
            "f1": _share(2 * precision * recall, precision + recall),
            "precision": precision,
            "recall": recall,
            "TP": matched,
            "FP": len(counted) - matched,
            "FN": self.labels - matched,
        }

    def cases(self, figure: FigureName) -> Sequence[Case]:
        """Returns the cases behind a figure: failures first, the most confident of them leading."""

        def is_missed(kind: _Kind) -> bool:
            return kind.part == "FN" and self._type in (None, kind.type) and not (kind.ap_only and figure == "AP")

        counted = ~self._ap_only | (figure == "AP")
        parts = {
            "FP": self._in_ledger[counted & ~self._hits],
            "FN": np.flatnonzero(self._ledger.mask(is_missed)),
            "TP": self._in_ledger[counted & self._hits],
        }
        return self._ledger.cases(np.concatenate([parts[part] for part in _MADE_OF[figure]]))

    def cases_to(self, rank: int) -> Sequence[Case]:
        """Returns the predictions down to one point of the curve, the false ones nearest to it first."""
        in_ledger, hits = self._in_ledger[:rank][::-1], self._hits[:rank][::-1]
        return self._ledger.cases(np.concatenate([in_ledger[~hits], in_ledger[hits]]))


def _findings(document: Matched | None, same_text: bool) -> Iterator[Finding[_Kind]]:
    """Yields each prediction, and then each label that none has taken for more than AP."""
    if document is None:
        return
    held = {}
    for at, prediction in enumerate(document.predictions):
        hit = _is_hit(document, at, same_text)
        if hit:
            held[document.pairs[at]] = prediction
        kind = _Kind(prediction.type, "TP" if hit else "FP", prediction.ap_only)
        yield kind, partial(_of_prediction, document, at, hit)
    for index, label in enumerate(document.labels):
        if index not in held or held[index].ap_only:
            yield _Kind(label.type, "FN", index in held), partial(_of_missed, document, index, same_text)


def _is_hit(document: Matched, at: int, same_text: bool) -> bool:
    if at not in document.pairs:
        return False
    return not same_text or document.predictions[at].text == document.labels[document.pairs[at]].text


def _of_missed(document: Matched, index: int, same_text: bool) -> Case:
    """Returns a missed label's case, with the prediction that came closest."""
    label = document.labels[index]
    closest = {miss.near: at for at, miss in reversed(document.misses.items())}
    closest |= {taken: at for at, taken in document.pairs.items()}
    if index not in closest:
        why = f"The reader failed: {document.error}" if document.error else "Nothing was predicted here."
        return _case(document, "missed", label, None, why)
    tried = closest[index]
    fits = _is_hit(document, tried, same_text)
    why = "Only a prediction marked for AP alone fits it." if fits else _why(document, tried).why
    return _case(document, "missed", label, document.predictions[tried], why)


def _share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def _why(document: Matched, at: int) -> Miss:
    return document.misses.get(at) or Miss("The box fits, but the text differs.", document.pairs[at])


def _of_prediction(document: Matched, at: int, hit: bool) -> Case:
    prediction = document.predictions[at]
    why, index = ("", document.pairs[at]) if hit else _why(document, at)
    if prediction.score:
        why += f" Score {prediction.score:.3g}."
    if prediction.ap_only:
        why += " It counts for AP only."
    label = None if index is None else document.labels[index]
    return _case(document, "matched" if hit else "false", label, prediction, why.strip())


def _case(document: Matched, verdict: str, label: Boxed | None, prediction: Boxed | None, why: str) -> Case:
    subject = label or prediction
    assert subject
    failed = verdict != "matched"
    pointers = []
    if prediction and prediction.place:
        pointers.append(Pointer("predicted", (prediction.place,), failed))
    if label and label.place and failed:
        pointers.append(Pointer("true", (label.place,), False))
    true, read = _text(label), _text(prediction)
    return Case(
        document.document_id, document.document, subject.slot, verdict, failed, true, read, why, tuple(pointers)
    )


def _text(boxed: Boxed | None) -> str:
    return (boxed.text or "") if boxed else ""
