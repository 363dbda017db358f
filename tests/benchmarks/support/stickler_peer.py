"""Runs in stickler-eval's own environment: scores a file of pairs, and prints its CPU seconds and its matches."""

import gc
import json
import sys
import time
from pathlib import Path

from pydantic import create_model
from stickler import ComparableField, DateComparator, NormalizedComparator, NumericComparator, StructuredModel
from stickler.structured_object_evaluator.bulk_structured_model_evaluator import BulkStructuredModelEvaluator


def comparator(kind):
    if kind == "date":
        return DateComparator(dayfirst=True)
    return NumericComparator() if kind in ("money", "number") else NormalizedComparator()


def model_of(name, kinds):
    """A kind that is itself a dict of kinds stands for a list of objects, which the peer pairs."""
    fields = {}
    for field, kind in kinds.items():
        if isinstance(kind, dict):
            item = model_of(field, kind)
            item.match_threshold = 0.01  # or the right cells of a poor pair would not count
            fields[field] = (list[item], ComparableField(default=None))
        else:
            fields[field] = (str | None, ComparableField(comparator=comparator(kind), threshold=1.0, default=None))
    return create_model(name, __base__=StructuredModel, **fields)


def main(path):
    kinds, pairs = json.loads(Path(path).read_bytes())
    model = model_of("Document", kinds)
    models = [(model(**true), model(**answers)) for true, answers in pairs]
    evaluator = BulkStructuredModelEvaluator(model, document_non_matches=False)
    gc.freeze()
    start = time.process_time()
    for true, answers in models:
        evaluator.update(true, answers)
    result = evaluator.compute()
    seconds = time.process_time() - start
    lists = [name for name, kind in kinds.items() if isinstance(kind, dict)]
    correct = sum(counts["tp"] for path, counts in result.field_metrics.items() if path not in lists)
    print(json.dumps({"seconds": seconds, "errors": len(result.errors), "correct": correct}))


if __name__ == "__main__":
    main(sys.argv[1])
