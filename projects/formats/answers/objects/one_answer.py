"""One document's reading, from an object in the user's shape or in Truthdesk's own."""

from typing import Any

from projects.formats.answers.objects.envelope import Envelope, is_about_the_run
from projects.formats.answers.objects.own_shape import is_own_shape, own_reading
from projects.formats.answers.objects.roots import WHOLE, at_root, likely_root, opened
from projects.formats.answers_json import json_text
from projects.formats.shaped_answers import ClassShapes, flat_reading
from schema.answers import Reading, Reply
from schema.errors import Refusal
from schema.fields import Schema
from schema.nesting.flattening import flatten, member_of

_QUOTED_CHARACTERS = 40


class OneAnswer:
    """A document's object, parted into the values and what lies around them."""

    def __init__(self, shapes: ClassShapes, labelled: str | None, given: Any, root: str | None = None) -> None:
        """`labelled` is the document's class, if it has one."""
        self._shapes = shapes
        self._labelled = labelled
        self._root = None if root == WHOLE else root
        self.has_root, self._values, around = at_root(given, self._root or "")
        if not self._root and isinstance(given, dict):
            beside = self._beside_values(given)
            around.append(("", beside))
            if not is_own_shape(shapes, labelled, given):
                self._values = {key: value for key, value in given.items() if key not in beside}
        self.envelope = Envelope(around)

    def reading(self, reply: Reply) -> Reading:
        """Returns the values, or the failure that the object reports. Refuses an object that has neither."""
        failure = self.envelope.failure()
        reading = Reading(error=failure) if failure else self._read_values()
        return self.with_figures(reading, reply)

    def with_figures(self, reading: Reading, reply: Reply) -> Reading:
        return reading.but(reply=self.envelope.on(reply), spent=self.envelope.spent)

    def _beside_values(self, given: dict[str, Any]) -> dict[str, Any]:
        """Returns the members that speak of the run. A `cost` or a `status` that the schema has is a value."""
        tree = self._shapes.chosen(self._labelled, given).tree
        is_own = is_own_shape(self._shapes, self._labelled, given)
        others = {key: value for key, value in given.items() if is_own or not member_of(tree, key, given)}
        return {key: value for key, value in others.items() if is_about_the_run(key, value)}

    def _read_values(self) -> Reading:
        if not self.has_root:
            raise Refusal(f"it has no member {self._root}")
        values = opened(self._values) if self._root else self._values
        if is_own_shape(self._shapes, self._labelled, values):
            return own_reading(self._shapes, self._labelled, values)
        values = self._shapes.as_object(self._labelled, values)
        if not isinstance(values, dict):
            raise Refusal(f"{self._root or 'it'} is {json_text(values)[:_QUOTED_CHARACTERS]}, and not an object")
        shape = self._shapes.chosen(self._labelled, values)
        return flat_reading(shape.schema, flatten(shape.tree, values))


def replied_reading(schema: Schema, reply: Reply) -> Reading:
    """Returns the reading in what a program printed or a function returned. What can't be used is its error."""
    shapes = ClassShapes(schema)
    try:
        given = opened(reply.raw.removeprefix("\ufeff"))
    except Refusal as refusal:
        return Reading(error=f"The answers are not one JSON object: {refusal}.", reply=reply)
    answer = OneAnswer(shapes, None, given)
    try:
        if is_own_shape(shapes, None, given):
            return answer.with_figures(own_reading(shapes, None, given), reply)
        if root := likely_root(shapes, None, given):
            raise Refusal(f'the values are under {root}. Give that member alone, or call it "fields"')
        if isinstance(given, dict) and not shapes.known_members(None, given) and not answer.envelope.failure():
            return answer.with_figures(own_reading(shapes, None, given), reply)  # it may be a page's text
        return answer.reading(reply)
    except Refusal as refusal:
        return answer.with_figures(Reading(error=f"The answers can't be used: {refusal}."), reply)
