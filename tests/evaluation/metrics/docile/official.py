"""Runs in docile-benchmark's environment: prints its figures for each folder of predictions."""

import json
import sys
from pathlib import Path

if __name__ == "__main__":
    from docile.dataset import Dataset, load_predictions
    from docile.evaluation import evaluate_dataset

    dataset, figures = Dataset("all", Path(sys.argv[1])), {}
    for folder in Path(sys.argv[2]).iterdir():
        predictions = {task: load_predictions(folder / f"{task}.json") for task in ("kile", "lir")}
        result = evaluate_dataset(dataset, predictions["kile"], predictions["lir"])
        for task, listed in predictions.items():
            for type in {"", *(field.fieldtype for fields in listed.values() for field in fields)}:
                for text in (False, True):
                    key = f"{folder.name} {task} {type} {text}"
                    figures[key] = result.get_metrics(task, same_text=text, fieldtype=type)
    Path(sys.argv[3]).write_text(json.dumps(figures))
