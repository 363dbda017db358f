"""A schema's fields, learned from the documents that were taught."""

from projects.editing.suggestions import Suggestion
from projects.suggest.learning.document_text import DocumentText
from projects.suggest.learning.field_model import FieldModel
from projects.suggest.learning.layouts import Layouts
from projects.suggest.ranking.example import TrainingExample
from schema.fields import Schema, applies
from schema.labels import Label


class Learner:
    """A model for each field. What a document taught plays no part in its own suggestions."""

    def __init__(self, schema: Schema) -> None:
        self.layouts = Layouts()
        self.models = {
            field.name: FieldModel(schema, field) for field in schema.fields if field.name != schema.class_field
        }

    def teach(self, document_id: int, document: DocumentText, labels: dict[str, Label]) -> dict[str, TrainingExample]:
        """Learns from a document's labels, and returns the examples that it made of them."""
        self.layouts.remove(document_id)
        nearest = self.layouts.nearest(document.layout)
        examples = {
            name: self.models[name].example_from(document_id, document, label, nearest)
            for name, label in labels.items()
        }
        self.add(document_id, document.layout, examples)
        return examples

    def add(self, document_id: int, layout: frozenset[str], examples: dict[str, TrainingExample]) -> None:
        self.layouts.add(document_id, layout)
        for name, example in examples.items():
            self.models[name].add(document_id, example._replace(layout=layout))

    def forget(self, document_id: int, *, still_true: bool = False) -> None:
        self.layouts.remove(document_id)
        for model in self.models.values():
            model.forget(document_id, still_true=still_true)

    def fit(self) -> None:
        for model in self.models.values():
            model.fit()

    def suggest(self, document_id: int, document: DocumentText) -> dict[str, tuple[Suggestion, ...]]:
        nearest = self.layouts.nearest(document.layout)
        own = (model for model in self.models.values() if applies(model.field, document.class_name))
        return {model.field.name: model.weigh(document_id, document, nearest).ranked for model in own}
