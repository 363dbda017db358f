"""Precision, recall, F1 and AP over matched documents, and the cases behind them."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from hashlib import sha1
from itertools import accumulate, chain
from typing import Literal, NamedTuple

from evaluation.metrics.docile.boxes import Boxed
from evaluation.metrics.docile.matching import Matched, Miss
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


class _Ranked(NamedTuple):
    document: Matched
    at: int
    hit: bool

    @property
    def ap_only(self) -> bool:
        return self.document.predictions[self.at].ap_only


@lru_cache(maxsize=65536)
def tie_key(document: str, position: int) -> str:
    return sha1(document.encode() + position.to_bytes(8, "little"), usedforsecurity=False).hexdigest()[:16]


class MatchCounts:
    """The figures of matched documents. Its filters apply after matching, so nothing is matched again."""

    def __init__(self, documents: Sequence[Matched], same_text: bool = False, type: str | None = None) -> None:
        self._documents = documents
        self._same_text = same_text
        self._type = type
        keyed = []
        for document in documents:
            own = ((at, each) for at, each in enumerate(document.predictions) if type in (None, each.type))
            for position, (at, each) in enumerate(own):
                hit = at in document.pairs and (not same_text or each.text == document.labels[document.pairs[at]].text)
                key = each.ap_only, -each.score, position, tie_key(document.document, position)
                keyed.append((key, _Ranked(document, at, hit)))
        self._ranked = [ranked for _, ranked in sorted(keyed, key=lambda each: each[0])]
        self.labels = sum(type in (None, label.type) for document in documents for label in document.labels)
        self.predictions = len(self._ranked)

    @cached_property
    def by_type(self) -> dict[str, "MatchCounts"]:
        holding: dict[str, list[Matched]] = {}
        for document in self._documents:
            for type in {each.type for each in (*document.labels, *document.predictions)}:
                holding.setdefault(type, []).append(document)
        return {type: MatchCounts(holding[type], self._same_text, type) for type in sorted(holding)}

    @cached_property
    def curve(self) -> list[tuple[float, float]]:
        """Recall and precision after each prediction, from the most confident down."""
        hits = accumulate(int(ranked.hit) for ranked in self._ranked)
        return [(_share(found, self.labels), found / rank) for rank, found in enumerate(hits, 1)]

    @cached_property
    def figures(self) -> dict[FigureName, float]:
        counted = [ranked.hit for ranked in self._ranked if not ranked.ap_only]
        matched = sum(counted)
        area = best = 0.0
        for ranked, (_, precision) in zip(reversed(self._ranked), reversed(self.curve), strict=True):
            best = max(best, precision)
            if ranked.hit:
                area += best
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

    def cases(self, figure: FigureName) -> list[Case]:
        """Returns the cases behind a figure: failures first, the most confident of them leading."""
        counted = [ranked for ranked in self._ranked if figure == "AP" or not ranked.ap_only]
        false = (_of_prediction(ranked) for ranked in counted if not ranked.hit)
        matched = (_of_prediction(ranked) for ranked in counted if ranked.hit)
        cases = {"FP": false, "FN": self._missed(counted), "TP": matched}
        return list(chain.from_iterable(cases[part] for part in _MADE_OF[figure]))

    def cases_to(self, rank: int) -> list[Case]:
        """Returns the predictions down to one point of the curve, the false ones nearest to it first."""
        found = [_of_prediction(ranked) for ranked in reversed(self._ranked[:rank])]
        return sorted(found, key=lambda case: not case.failed)

    def _missed(self, counted: list[_Ranked]) -> Iterator[Case]:
        held = {(each.document.document_id, each.document.pairs[each.at]) for each in counted if each.hit}
        for document in self._documents:
            tried = {miss.near: at for at, miss in reversed(document.misses.items())}
            tried |= {index: at for at, index in document.pairs.items()}
            for index, label in enumerate(document.labels):
                if self._type in (None, label.type) and (document.document_id, index) not in held:
                    yield self._of_missed(document, label, tried.get(index))

    def _of_missed(self, document: Matched, label: Boxed, tried: int | None) -> Case:
        """Returns a missed label's case. `tried` is the index of the prediction that came closest."""
        if tried is None:
            why = f"The reader failed: {document.error}" if document.error else "Nothing was predicted here."
            return _case(document, "missed", label, None, why)
        prediction = document.predictions[tried]
        fits = tried in document.pairs and not (self._same_text and prediction.text != label.text)
        why = "Only a prediction marked for AP alone fits it." if fits else _why(document, tried).why
        return _case(document, "missed", label, prediction, why)


def _share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def _why(document: Matched, at: int) -> Miss:
    return document.misses.get(at) or Miss("The box fits, but the text differs.", document.pairs[at])


def _of_prediction(ranked: _Ranked) -> Case:
    document, prediction = ranked.document, ranked.document.predictions[ranked.at]
    why, index = ("", document.pairs[ranked.at]) if ranked.hit else _why(document, ranked.at)
    if prediction.score:
        why += f" Score {prediction.score:.3g}."
    if prediction.ap_only:
        why += " It counts for AP only."
    label = None if index is None else document.labels[index]
    return _case(document, "matched" if ranked.hit else "false", label, prediction, why.strip())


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
