"""What the stored runs say of one document."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from projects.pairing.names import match_parts
from projects.pairing.row_pairing import rows_given
from projects.pairing.row_weights import ReadRow
from projects.project import Project
from projects.suggest.weighing.voters import Voter, adds_to_the_learner, voter_of
from schema.answers import Answer, Reading
from schema.fields import FieldDef, Schema
from schema.labels import Label
from schema.normalise import normalise
from schema.runs import Run
from schema.values.compare import is_no_answer
from schema.values.stored import label_of
from schema.values.unasked import Unasked

Say = Literal["value", "none", "omitted", "row"]
"""What a reader may do: give a value, say that there is none, leave a field out, or say which rows there are."""


class Heard(NamedTuple):
    """One run's answers for one document, under the schema's names."""

    voter: Voter
    reading: Reading
    fields: Mapping[str, Answer]
    tables: Mapping[str, Sequence[ReadRow]]
    unasked: Unasked

    def on(self, schema: Schema, field: FieldDef) -> tuple[Say, Answer] | None:
        """Returns what it says of a field, unless it has no say there."""
        answer = self.fields.get(field.name)
        if answer is None:
            has_no_say = field.name in self.unasked.names or field.name == schema.class_field
            return None if has_no_say else ("omitted", Answer())
        return None if answer.wrong_shape else (say_of(schema, field, answer), answer)


def say_of(schema: Schema, field: FieldDef, answer: Answer) -> Say:
    return "none" if is_no_answer(schema, field, answer.value) else "value"


def label_from(schema: Schema, field: FieldDef, answer: Answer) -> Label:
    """Returns an answer as a label. The schema is in the document's locale."""
    if is_no_answer(schema, field, answer.value):
        return Label.absent()
    return label_of(normalise(schema, field, answer.value or "", number=answer.number), places=answer.places)


def weighed_runs(project: Project) -> list[Run]:
    return [run for run in project.runs if adds_to_the_learner(run.setup)]


def hear(project: Project, runs: Sequence[Run], document_id: int, schema: Schema) -> Iterator[Heard]:
    """Yields the answers of each run that has read the document. The schema is that of its class."""
    earlier: list[tuple[Run, Heard]] = []
    for run in runs:
        reading = project.runs.reading(run.id, document_id)
        if reading is None or reading.error is not None:
            continue
        voter = voter_of(run)
        for other, heard in earlier:
            if (other.setup, heard.reading) == (run.setup, reading):  # one file that was imported twice
                voter = heard.voter._replace(name=run.name)
        spellings = match_parts(schema.fields, reading.fields, ()).spellings
        fields = {name: reading.fields[written] for name, written in spellings.items()}
        unasked = project.runs.unasked(run.id)(document_id, reading).in_class(schema, reading)
        earlier.append((run, Heard(voter, reading, fields, rows_given(schema, reading)[0], unasked)))
        yield earlier[-1][1]
