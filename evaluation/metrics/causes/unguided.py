"""Fields that the rules fail on because the schema doesn't say where to look."""

from collections import Counter

from evaluation.metrics.causes.groups import Causes
from evaluation.readers.combined import CombinedReader
from evaluation.readers.registry import READERS
from evaluation.readers.words_reader import WordsReader
from schema.runs import Run
from schema.wording import some


def unguided_note(run: Run, causes: Causes) -> str:
    """Returns a note that names them. It is empty if there are none, or if the reader doesn't go by the rules."""
    if not isinstance(READERS.get(run.setup.reader), WordsReader | CombinedReader):
        return ""
    failures = sum((group.fields for group in causes.by_cause if group.id in ("overlooked", "elsewhere")), Counter())
    names = [
        name
        for name, _ in failures.most_common()
        if (field := causes.schema.field(name)) and not (field.captions or field.position)
    ]
    if not names:
        return ""
    return (
        f"{some(names, 5)} {'has' if len(names) == 1 else 'have'} no captions or position in the schema, "
        "and this reader finds values by those. Add them, then run it again."
    )
