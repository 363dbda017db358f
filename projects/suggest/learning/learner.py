"""A schema's fields, learned from the documents that were taught."""

from projects.editing.suggestions import Suggestion
from projects.suggest.learning.example import TrainingExample
from projects.suggest.learning.field_model import FieldModel
from projects.suggest.learning.layouts import Layouts
from projects.suggest.learning.printed import DocumentText
from schema.fields import Schema
from schema.labels import Label


class Learner:
    """A document is known by a key, and what it taught plays no part in its own suggestions."""

    def __init__(self, schema: Schema) -> None:
        self.layouts = Layouts()
        self.models = {field.name: FieldModel(schema, field) for field in schema.fields}

    def teach(self, key: int, printed: DocumentText, labels: dict[str, Label]) -> dict[str, TrainingExample]:
        self.layouts.remove(key)
        nearest = self.layouts.nearest(printed.layout)
        examples = {name: self.models[name].study(key, printed, label, nearest) for name, label in labels.items()}
        self.recall(key, printed.layout, examples)
        return examples

    def recall(self, key: int, layout: frozenset[str], examples: dict[str, TrainingExample]) -> None:
        self.layouts.add(key, layout)
        for name, example in examples.items():
            self.models[name].add(key, example)

    def forget(self, key: int, *, still_true: bool = False) -> None:
        self.layouts.remove(key)
        for model in self.models.values():
            model.forget(key, still_true=still_true)

    def fit(self) -> None:
        for model in self.models.values():
            model.fit()

    def suggest(self, key: int, printed: DocumentText) -> dict[str, tuple[Suggestion, ...]]:
        nearest = self.layouts.nearest(printed.layout)
        return {name: model.suggest(key, printed, nearest) for name, model in self.models.items()}
