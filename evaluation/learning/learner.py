"""A schema's fields, learned from the documents that were taught."""

from evaluation.learning.field_model import FieldModel
from evaluation.learning.layouts import Layouts
from evaluation.learning.lesson import Lesson
from evaluation.learning.printed import Printed
from schema.fields import Schema
from schema.labels import Label
from schema.suggestions import Suggestion


class Learner:
    """A document is known by a key, and what it taught plays no part in its own suggestions."""

    def __init__(self, schema: Schema) -> None:
        self.layouts = Layouts()
        self.models = {field.name: FieldModel(schema, field) for field in schema.fields}

    def teach(self, key: int, printed: Printed, labels: dict[str, Label]) -> dict[str, Lesson]:
        self.layouts.remove(key)
        nearest = self.layouts.nearest(printed.layout)
        lessons = {name: self.models[name].study(key, printed, label, nearest) for name, label in labels.items()}
        self.recall(key, printed.layout, lessons)
        return lessons

    def recall(self, key: int, layout: frozenset[str], lessons: dict[str, Lesson]) -> None:
        self.layouts.add(key, layout)
        for name, lesson in lessons.items():
            self.models[name].add(key, lesson)

    def forget(self, key: int, *, still_true: bool = False) -> None:
        self.layouts.remove(key)
        for model in self.models.values():
            model.forget(key, still_true=still_true)

    def fit(self) -> None:
        for model in self.models.values():
            model.fit()

    def suggest(self, key: int, printed: Printed) -> dict[str, tuple[Suggestion, ...]]:
        nearest = self.layouts.nearest(printed.layout)
        return {name: model.suggest(key, printed, nearest) for name, model in self.models.items()}
