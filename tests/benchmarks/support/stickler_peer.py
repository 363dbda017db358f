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
    return NumericComparator() if kind == "money" else NormalizedComparator()


def main(path):
    kinds, pairs = json.loads(Path(path).read_bytes())
    fields = {
        name: (str | None, ComparableField(comparator=comparator(kind), threshold=1.0, default=None))
        for name, kind in kinds.items()
    }
    model = create_model("Receipt", __base__=StructuredModel, **fields)
    models = [(model(**true), model(**answers)) for true, answers in pairs]
    evaluator = BulkStructuredModelEvaluator(model, document_non_matches=False)
    gc.freeze()
    start = time.process_time()
    for true, answers in models:
        evaluator.update(true, answers)
    result = evaluator.compute()
    print(json.dumps({"seconds": time.process_time() - start, "errors": len(result.errors), **result.metrics}))


if __name__ == "__main__":
    main(sys.argv[1])
